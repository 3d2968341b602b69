/* Prints vector loads and stores. */
#include "backends/common/vector_text.h"
#include "backends/common/vector_tidy.h"

#include <inttypes.h>

enum { MAX_DISPLACEMENT = 1 << 12 };

/* Returns the address without its constant part, which goes to `*bytes`. Compilers then keep one pointer for a row. */
static const char *row_text(const Dialect *dialect, const Expr *access, int64_t *bytes)
{
    Place place = place_of(access);
    *bytes = 0;
    for (Subscript *subscript = place.subscripts; subscript < place.subscripts + place.rank; subscript++) {
        int64_t constant = index_constant(subscript->index);
        if (expr_is_integer(subscript->pitch, 1) && constant > -MAX_DISPLACEMENT && constant < MAX_DISPLACEMENT &&
            subscript->bytes < MAX_DISPLACEMENT) {
            subscript->index = expr_collected(expr_plus(subscript->index, -constant));
            *bytes += constant * subscript->bytes;
        }
    }
    return c_address(dialect->printer, expr_access(access->type, &place));
}

static const char *displaced_text(const Dialect *dialect, const char *address, int64_t bytes)
{
    return bytes ? TEXT(dialect, "AE_WITHIN(%s, %" PRId64 ")", address, bytes) : address;
}

const char *address_text(const Dialect *dialect, const Expr *access, int elements)
{
    int64_t bytes;
    const char *row = row_text(dialect, access, &bytes);
    return displaced_text(dialect, row, bytes + (int64_t)elements * access->type->bytes);
}

/* A bool is moved as the byte that it is. */
static Format moved_format(const Dialect *dialect, const Type *type)
{
    return type->kind == TYPE_BOOL ? (Format){'u', word_bytes(dialect->mask_bytes)} : held_format(dialect, type);
}

static const char *list_text(const Dialect *dialect, const int *numbers)
{
    GString *list = g_string_new(NULL);
    for (int lane = 0; lane < dialect->lanes; lane++)
        g_string_append_printf(list, lane ? ", %d" : "%d", numbers[lane]);
    return ir_own_string(dialect->ir, list);
}

/* Lane i of the result is lane sources[i] of `first` and `second` joined. */
static const char *shuffled_text(const Dialect *dialect, Format format, const char *first, const char *second,
                                 const int *sources)
{
    const char *name = format_name(dialect, format);
    return TEXT(dialect, "ae_shuffle(%s, %s, %s, %s, %s)", name, format_name(dialect, (Format){'u', format.bytes}),
                first, second ? second : TEXT(dialect, "(%s){0}", name), list_text(dialect, sources));
}

const char *shuffle_text(const Dialect *dialect, const Expr *shuffle)
{
    int lanes = dialect->lanes, sources[lanes], from_second[lanes];
    for (int lane = 0; lane < lanes; lane++) {
        sources[lane] = (int)shuffle->operands[2 + lane]->integer;
        from_second[lane] = -(sources[lane] >= lanes);
    }
    Format format = held_format(dialect, shuffle->type);
    const char *first = vector_text(dialect, shuffle->operands[0]),
               *second = vector_text(dialect, shuffle->operands[1]);
    if (dialect->unit->isa != ISA_PORTABLE || vector_op(shuffle->operands[1]) != VECTOR_SPLAT)
        return shuffled_text(dialect, format, first, second, sources);
    /* With SSE2 alone, gcc shifts a scalar in lane by lane, but zeros at once. */
    const char *bits = format_name(dialect, (Format){'i', format.bytes});
    return TEXT(dialect, "((%s)((%s)%s | ((%s)%s & (%s){%s})))", format_name(dialect, format), bits,
                shuffled_text(dialect, format, first, NULL, sources), bits, second, bits,
                list_text(dialect, from_second));
}

static const char *reversed_text(const Dialect *dialect, Format format, const char *text)
{
    int sources[dialect->lanes];
    for (int lane = 0; lane < dialect->lanes; lane++)
        sources[lane] = dialect->lanes - 1 - lane;
    return shuffled_text(dialect, format, text, NULL, sources);
}

/* A mask as the unit's masked moves take it; NULL if all lanes are set. */
static const char *move_mask(const Dialect *dialect, const Expr *operation)
{
    if (vector_is_all(operation->operands[0]))
        return NULL;
    const char *mask = vector_text(dialect, operation->operands[0]);
    if (movement_of(dialect->unit, operation) == MOVE_REVERSED)
        mask = reversed_text(dialect, (Format){'i', dialect->mask_bytes}, mask);
    if (dialect->unit->isa == ISA_AVX512)
        return mask_bits(dialect, mask);
    return resized_mask(dialect, operation->operands[1]->type->bytes, mask);
}

static const char *masked_move(const Dialect *dialect, int bytes)
{
    if (dialect->unit->isa == ISA_AVX512)
        return TEXT(dialect, "vmovdqu%d", 8 * bytes);
    return bytes == 4 ? "vmaskmovps" : "vmaskmovpd";
}

static const char *isa_suffix(const Dialect *dialect)
{
    return dialect->unit->isa == ISA_AVX512 ? "avx512" : "avx2";
}

/* The elements from `skipped` past the access. */
static const char *run_text(const Dialect *dialect, const Expr *access, int skipped, const char *mask)
{
    Format stored = stored_format(access->type), moved = moved_format(dialect, access->type);
    const char *address = address_text(dialect, access, skipped);
    if (stored.bytes == moved.bytes)
        stored = moved;
    if (!mask)
        return converted_text(dialect, moved, stored,
                              TEXT(dialect, "ae_load(%s, %s)", format_name(dialect, stored), address));
    const char *instruction = stored.bytes == moved.bytes
                                  ? masked_move(dialect, stored.bytes)
                                  : TEXT(dialect, "vpmov%cx%c%c", stored.kind == 'i' ? 's' : 'z',
                                         size_letter(stored.bytes), size_letter(moved.bytes));
    return TEXT(dialect, "ae_load_%s(\"%s\", %s, %s, %s)", isa_suffix(dialect), instruction,
                format_name(dialect, moved), address, mask);
}

/* Those lanes of the `piece`th vector of memory that hold the element of an active lane. */
static const char *piece_mask(const Dialect *dialect, int stride, int piece, const char *mask)
{
    int lanes = dialect->lanes;
    unsigned bits = 0;
    for (int lane = 0; lane < lanes; lane++)
        bits |= (unsigned)((piece * lanes + lane) % stride == 0) << lane;
    return mask ? TEXT(dialect, "ae_spread_bits(%s >> %d, %#xu)", mask, (piece * lanes + stride - 1) / stride, bits)
                : TEXT(dialect, "%#xu", bits);
}

/* Whether each lane of a register lies over its own element in memory, as with one byte of a pixel of four. */
static bool lies_over_lanes(const Dialect *dialect, const Expr *operation)
{
    const Type *type = operation->operands[1]->type;
    return dialect->unit->isa == ISA_AVX512 && type->kind == TYPE_INTEGER &&
           movement_step(operation)->integer == moved_format(dialect, type).bytes;
}

/* The arguments of a masked move of those elements, after its type. The vector starts `*phase` bytes before the first,
 * at the start of its pixel, so that it shares no byte with the next. */
static const char *covering_text(const Dialect *dialect, const Expr *operation, int *phase)
{
    const Expr *access = operation->operands[1];
    Place place = place_of(access);
    int step = (int)movement_step(operation)->integer, bytes = access->type->bytes;
    *phase = (int)(index_constant(place_byte_offset(&place)) & (step - bytes));
    uint64_t bits = 0;
    for (int lane = 0; lane < dialect->lanes; lane++)
        bits |= UINT64_C(1) << (lane * step + *phase) / bytes;
    const char *mask = move_mask(dialect, operation), *all = TEXT(dialect, "%#" PRIx64 "ull", bits);
    return TEXT(dialect, "%s, %s", address_text(dialect, access, -*phase / bytes),
                mask ? TEXT(dialect, "ae_spread_bits(%s, %s)", mask, all) : all);
}

static const char *covered_text(const Dialect *dialect, const Expr *load)
{
    const Type *type = load->operands[1]->type;
    Format moved = moved_format(dialect, type), seen = {type->is_signed ? 'i' : 'u', moved.bytes};
    int phase, spare = 8 * (moved.bytes - type->bytes);
    const char *place = covering_text(dialect, load, &phase), *name = format_name(dialect, moved);
    const char *text = TEXT(dialect, "ae_load_avx512(\"%s\", %s, %s)", masked_move(dialect, type->bytes), name, place);
    if (!type->is_signed)
        return TEXT(dialect, "(%s >> %d)", text, 8 * phase);
    return TEXT(dialect, "((%s)((%s)(%s << %d) >> %d))", name, format_name(dialect, seen), text, spare - 8 * phase,
                spare);
}

/* Without a mask, loads what lies from the first lane's element to the last's, and nothing beyond. Narrow elements
 * that fit 16 bytes are shuffled before they are widened, which takes no instruction that crosses those. */
static const char *deinterleaved_text(const Dialect *dialect, const Expr *access, int stride, const char *mask)
{
    int lanes = dialect->lanes, sources[lanes];
    Format moved = moved_format(dialect, access->type), stored = stored_format(access->type);
    bool is_narrow = !mask && stored.bytes < moved.bytes && lanes * stored.bytes == 16;
    const char *text = NULL;
    for (int piece = 0; piece < stride; piece++) {
        int start = mask ? piece * lanes : MIN(piece * lanes, (lanes - 1) * (stride - 1));
        for (int lane = 0; lane < lanes; lane++) {
            int element = lane * stride;
            if (element >= piece * lanes && element < start + lanes)
                sources[lane] = lanes + element - start;
            else
                sources[lane] = piece == 1 && element < lanes ? element : lane;
        }
        const char *next =
            is_narrow
                ? TEXT(dialect, "ae_load(%s, %s)", format_name(dialect, stored), address_text(dialect, access, start))
                : run_text(dialect, access, start, mask ? piece_mask(dialect, stride, piece, mask) : NULL);
        text = piece ? shuffled_text(dialect, is_narrow ? stored : moved, text, next, sources) : next;
    }
    return is_narrow ? converted_text(dialect, moved, stored, text) : text;
}

static const char *element_text(const Dialect *dialect, const Expr *operation)
{
    const Expr *access = operation->operands[1];
    return TEXT(dialect, "AE_AT(%s, AE_ADDRESS(%s, ae_lane * %s), 0)", access->type->spelling,
                c_address(dialect->printer, access), c_operand(dialect->printer, movement_step(operation)));
}

static int stride_of(const Expr *operation)
{
    return (int)movement_step(operation)->integer / operation->operands[1]->type->bytes;
}

const char *load_text(const Dialect *dialect, const Expr *load)
{
    const Expr *access = load->operands[1];
    Format moved = moved_format(dialect, access->type);
    const char *text;
    switch (movement_of(dialect->unit, load)) {
    case MOVE_CONTIGUOUS:
        text = run_text(dialect, access, 0, move_mask(dialect, load));
        break;
    case MOVE_REVERSED:
        text = reversed_text(dialect, moved, run_text(dialect, access, 1 - dialect->lanes, move_mask(dialect, load)));
        break;
    case MOVE_SHUFFLED:
        text = lies_over_lanes(dialect, load)
                   ? covered_text(dialect, load)
                   : deinterleaved_text(dialect, access, stride_of(load), move_mask(dialect, load));
        break;
    default:
        return each_lane_text(dialect, access->type, load->operands[0], element_text(dialect, load), true);
    }
    return access->type->kind == TYPE_BOOL ? nonzero_mask(dialect, moved, text) : text;
}

const char *pick_text(const Dialect *dialect, const Expr *pick)
{
    const Expr *access = pick->operands[1];
    const Type *type = access->type;
    const char *number = vector_text(dialect, pick->operands[0]);
    int count = (int)pick->operands[2]->integer;
    if (dialect->unit->isa != ISA_PORTABLE && 4 * dialect->lanes == dialect->unit->bytes && type->bytes == 4)
        return TEXT(dialect, "ae_pick%d_%s(%s, %s, %s)", count, isa_suffix(dialect), held_name(dialect, type), number,
                    c_address(dialect->printer, access));
    const char *text = NULL;
    for (int member = count - 1; member >= 0; member--) {
        const char *element = TEXT(dialect, "ae_splat(%s, %sAE_AT(%s, %s, %d))", held_name(dialect, type),
                                   type->kind == TYPE_BOOL ? "-" : "", type->spelling,
                                   c_address(dialect->printer, access), member * type->bytes);
        Expr *is_member =
            expr_binary(OP_EQUAL, pick->operands[0], vector_splat(expr_integer(pick->operands[0]->type->lane, member)));
        text = text ? selected_text(dialect, type, vector_text(dialect, is_member), element, text) : element;
    }
    return text;
}

/* The register to store. Its lanes may have more bits than the elements, which the store drops. */
static const char *stored_text(const Dialect *dialect, const Expr *value)
{
    Format moved = moved_format(dialect, value->type);
    if (value->type->kind == TYPE_BOOL)
        return TEXT(dialect, "((%s)-%s)", format_name(dialect, moved),
                    resized_mask(dialect, moved.bytes, vector_text(dialect, value)));
    const Expr *wider = value->kind == EXPR_CONVERT ? value->operands[0] : value;
    Format held = held_format(dialect, wider->type);
    if (value->type->kind != TYPE_INTEGER || wider->type->kind != TYPE_INTEGER || held.bytes < moved.bytes)
        return vector_text(dialect, value);
    return converted_text(dialect, moved, held, vector_text(dialect, wider));
}

static void print_run(const Dialect *dialect, const Expr *access, int skipped, const char *text, const char *mask)
{
    Format moved = moved_format(dialect, access->type), stored = {moved.kind, access->type->bytes};
    const char *address = address_text(dialect, access, skipped);
    if (!mask) {
        print_line(dialect->printer, "ae_store(%s, %s, %s);", format_name(dialect, stored), address,
                   converted_text(dialect, stored, moved, text));
        return;
    }
    const char *instruction = stored.bytes == moved.bytes
                                  ? masked_move(dialect, stored.bytes)
                                  : TEXT(dialect, "vpmov%c%c", size_letter(moved.bytes), size_letter(stored.bytes));
    print_line(dialect->printer, "ae_store_%s(\"%s\", %s, %s, %s, %s);", isa_suffix(dialect), instruction,
               format_name(dialect, moved), address, mask, text);
}

/* Masks keep the elements in between as they are. */
static void print_interleaved(const Dialect *dialect, const Expr *store, const char *text)
{
    const Expr *access = store->operands[1];
    int lanes = dialect->lanes, stride = stride_of(store), sources[lanes], phase;
    if (lies_over_lanes(dialect, store)) {
        const char *place = covering_text(dialect, store, &phase);
        print_line(dialect->printer, "ae_store_avx512(\"%s\", %s, %s, %s << %d);",
                   masked_move(dialect, access->type->bytes), format_name(dialect, moved_format(dialect, access->type)),
                   place, text, 8 * phase);
        return;
    }
    for (int piece = 0; piece < stride; piece++) {
        for (int lane = 0; lane < lanes; lane++)
            sources[lane] = (piece * lanes + lane) / stride;
        print_run(dialect, access, piece * lanes,
                  shuffled_text(dialect, moved_format(dialect, access->type), text, NULL, sources),
                  piece_mask(dialect, stride, piece, move_mask(dialect, store)));
    }
}

/* The vectors of a row make the same test of alignment, which compilers then make once. */
static void print_stream(const Dialect *dialect, const Expr *store, const char *text)
{
    int64_t bytes;
    const char *row = row_text(dialect, store->operands[1], &bytes);
    int64_t odd = bytes % dialect->unit->bytes;
    print_line(dialect->printer, "ae_stream(%s, %s, %" PRId64 ", %s, %s);",
               format_name(dialect, moved_format(dialect, store->operands[1]->type)), displaced_text(dialect, row, odd),
               bytes - odd, text, c_expr(dialect->printer, store->operands[4]));
}

void print_store(const Dialect *dialect, const Expr *store)
{
    const Expr *access = store->operands[1];
    Format moved = moved_format(dialect, access->type);
    const char *text = stored_text(dialect, store->operands[2]);
    Movement movement = movement_of(dialect->unit, store);
    if (vector_op(store) == VECTOR_STREAM) {
        print_stream(dialect, store, text);
    } else if (movement == MOVE_CONTIGUOUS) {
        print_run(dialect, access, 0, text, move_mask(dialect, store));
    } else if (movement == MOVE_REVERSED) {
        print_run(dialect, access, 1 - dialect->lanes, reversed_text(dialect, moved, text), move_mask(dialect, store));
    } else {
        print_open_block(dialect->printer);
        print_line(dialect->printer, "%s ae_stored = %s;", format_name(dialect, moved), text);
        if (movement == MOVE_SHUFFLED) {
            print_interleaved(dialect, store, "ae_stored");
        } else {
            print_open_lanes(dialect, store->operands[0]);
            print_line(dialect->printer, "%s = %s;", element_text(dialect, store),
                       lane_text(dialect, access->type, "ae_stored", "ae_lane"));
            print_close(dialect->printer);
        }
        print_close(dialect->printer);
    }
}
