/* The formats of lanes, and conversions between them. */
#include "backends/common/vector_text.h"

Format stored_format(const Type *type)
{
    return (Format){(char)(type->kind == TYPE_FLOAT ? 'f' : type->is_signed ? 'i' : 'u'), type->bytes};
}

Format held_format(const Dialect *dialect, const Type *type)
{
    if (type->kind == TYPE_BOOL)
        return (Format){'i', dialect->mask_bytes};
    return (Format){type->kind == TYPE_FLOAT ? 'f' : 'u', MAX(type->bytes, word_bytes(dialect->mask_bytes))};
}

const char *format_name(const Dialect *dialect, Format format)
{
    return TEXT(dialect, "ae_%c%dx%d", format.kind, 8 * format.bytes, dialect->lanes);
}

const char *held_name(const Dialect *dialect, const Type *type)
{
    return format_name(dialect, held_format(dialect, type));
}

char size_letter(int bytes)
{
    return "bwdq"[g_bit_nth_lsf(bytes, -1)];
}

/* The x86 instruction for a conversion that gcc would take apart; or NULL. */
static const char *conversion_instruction(const Dialect *dialect, Format to, Format from)
{
    if (dialect->unit->isa == ISA_PORTABLE || to.bytes == from.bytes ||
        dialect->lanes * MAX(to.bytes, from.bytes) > dialect->unit->bytes)
        return NULL;
    if (to.kind == 'f' || from.kind == 'f')
        return to.kind != 'f' || to.bytes < from.bytes || from.kind == 'u' ? NULL
               : from.kind == 'f'                                          ? "vcvtps2pd"
                                                                           : "vcvtdq2pd";
    if (to.bytes > from.bytes)
        return TEXT(dialect, "vpmov%cx%c%c", from.kind == 'i' ? 's' : 'z', size_letter(from.bytes),
                    size_letter(to.bytes));
    return dialect->unit->isa == ISA_AVX512 ? TEXT(dialect, "vpmov%c%c", size_letter(from.bytes), size_letter(to.bytes))
                                            : NULL;
}

const char *converted_text(const Dialect *dialect, Format to, Format from, const char *text)
{
    bool integers = to.kind != 'f' && from.kind != 'f';
    if (to.bytes == from.bytes && (integers || to.kind == from.kind))
        return to.kind == from.kind ? text : TEXT(dialect, "((%s)%s)", format_name(dialect, to), text);
    const char *instruction = conversion_instruction(dialect, to, from);
    if (instruction)
        return TEXT(dialect, "ae_convert_by(\"%s\", %s, %s)", instruction, format_name(dialect, to), text);
    /* gcc keeps to vectors only if the size doubles or halves. */
    if (integers && (to.bytes > 2 * from.bytes || from.bytes > 2 * to.bytes)) {
        Format middle = {from.kind, to.bytes > from.bytes ? 2 * from.bytes : from.bytes / 2};
        return converted_text(dialect, to, middle, converted_text(dialect, middle, from, text));
    }
    return TEXT(dialect, "ae_convert(%s, %s)", format_name(dialect, to), text);
}

const char *resized_mask(const Dialect *dialect, int bytes, const char *text)
{
    return converted_text(dialect, (Format){'i', bytes}, (Format){'i', dialect->mask_bytes}, text);
}

const char *mask_bits(const Dialect *dialect, const char *text)
{
    return TEXT(dialect, "ae_bits%dx%d(%s)", 8 * dialect->mask_bytes, dialect->lanes, text);
}

const char *nonzero_mask(const Dialect *dialect, Format format, const char *text)
{
    Format own = {'i', format.bytes};
    const char *mask = TEXT(dialect, "((%s)(%s != 0))", format_name(dialect, own), text);
    return converted_text(dialect, (Format){'i', dialect->mask_bytes}, own, mask);
}

const char *selected_text(const Dialect *dialect, const Type *type, const char *mask, const char *then,
                          const char *otherwise)
{
    return TEXT(dialect, "ae_select(%s, %s, %s, %s)", held_name(dialect, type),
                resized_mask(dialect, held_format(dialect, type).bytes, mask), then, otherwise);
}

const char *each_lane_text(const Dialect *dialect, const Type *type, const Expr *mask, const char *text, bool unrolled)
{
    const char *name = held_name(dialect, type);
    if (type->kind == TYPE_BOOL)
        text = TEXT(dialect, "-(int)(%s)", text);
    if (mask && !vector_is_all(mask))
        return TEXT(dialect, "ae_each_active(%s, %s, %s)", name, vector_text(dialect, mask), text);
    return unrolled ? TEXT(dialect, "ae_gather(%s, %d, %s)", name, dialect->lanes, text)
                    : TEXT(dialect, "ae_each(%s, %s)", name, text);
}

const char *lane_text(const Dialect *dialect, const Type *type, const char *text, const char *lane)
{
    const char *element = TEXT(dialect, "%s[%s]", text, lane);
    return type->kind == TYPE_FLOAT ? element : TEXT(dialect, "((%s)%s)", type->spelling, element);
}

void print_open_lanes(const Dialect *dialect, const Expr *mask)
{
    if (vector_is_all(mask))
        print_open(dialect->printer, "AE_FOR_LANES(%d)", dialect->lanes);
    else
        print_open(dialect->printer, "AE_FOR_LANES(%d) if (%s[ae_lane])", dialect->lanes, vector_text(dialect, mask));
}
