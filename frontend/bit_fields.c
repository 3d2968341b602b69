/* Reads and writes bit-fields one byte at a time, so that no byte of another member is touched. */
#include "frontend/lowering.h"

int bit_field_bytes(Location field)
{
    return (field.first_bit + field.width + 7) / 8;
}

Location bit_field_byte(Location field, int byte)
{
    field.type = c_type_of_scalar(type_integer(field.type->scalar->ir, 1, false));
    field.width = field.first_bit = 0;
    field.place.offset += byte;
    return field;
}

static const Type *carrier_type(Lowering *l, Location field, bool is_signed)
{
    return type_integer(l->ir, MAX(field.type->scalar->bytes, (int)sizeof(int)), is_signed);
}

/* To the left, or to the right if `count` is negative. */
static Expr *shifted(Expr *value, int count)
{
    Expr *amount = expr_integer(type_integer(value->type->ir, sizeof(int), true), ABS(count));
    return count ? expr_binary(count > 0 ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, value, amount) : value;
}

/* Which bit of the field's value the lowest bit of that byte is, or would be. */
static int lowest_bit(const Lowering *l, Location field, int byte)
{
    return type_is_big_endian(l->ir) ? field.first_bit + field.width - 8 * (byte + 1) : 8 * byte - field.first_bit;
}

Expr *load_bit_field(Lowering *l, Location field)
{
    const Type *carrier = carrier_type(l, field, false);
    Expr *bits = NULL;
    for (int byte = 0; byte < bit_field_bytes(field) || !bits; byte++) {
        Expr *piece = shifted(expr_convert(carrier, load(l, bit_field_byte(field, byte))), lowest_bit(l, field, byte));
        bits = bits ? expr_binary(OP_BIT_OR, bits, piece) : piece;
    }
    int spare = 8 * carrier->bytes - field.width;
    bits = expr_convert(carrier_type(l, field, field.type->scalar->is_signed), shifted(bits, spare));
    return converted(field.type->scalar, shifted(bits, -spare));
}

void store_bit_field(Lowering *l, Location field, Expr *value)
{
    const Type *carrier = carrier_type(l, field, false);
    field = location_pinned(l, field);
    value = shared(l, "bits", expr_convert(carrier, value));
    for (int byte = 0; byte < bit_field_bytes(field); byte++) {
        int mask = 0, lowest = lowest_bit(l, field, byte);
        for (int bit = 0; bit < 8; bit++)
            mask |= (lowest + bit >= 0 && lowest + bit < field.width) << bit;
        Expr *bits = shifted(value, -lowest);
        if (mask != 0xff) {
            Expr *old = expr_convert(carrier, load(l, bit_field_byte(field, byte)));
            bits = expr_binary(OP_BIT_OR, expr_binary(OP_BIT_AND, old, expr_integer(carrier, 0xff & ~mask)),
                               expr_binary(OP_BIT_AND, bits, expr_integer(carrier, mask)));
        }
        store(l, bit_field_byte(field, byte), bits);
    }
}
