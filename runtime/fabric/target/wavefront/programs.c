/* What the PEs of a chain run. Each has one socket, on which it receives from the PE before it and sends to the next.
 */
#include "chain.h"

enum { ROW, LARGEST_VALUE = sizeof(long double _Complex) };

void ae_chain_send_word(AePe *pe, unsigned word)
{
    ae_send(pe, ROW, AE_U32, &word);
}

unsigned ae_chain_receive_word(AePe *pe)
{
    unsigned word;
    ae_receive(pe, ROW, AE_U32, &word);
    return word;
}

typedef union {
    max_align_t alignment;
    char bytes[LARGEST_VALUE];
} Value;

/* Where a moat has a field of a row: in its symbol, or else in `spare`. */
static void *in_moat(const Chain *chain, Home home, char *symbol, int f, ae_index row, Value *spare)
{
    ptrdiff_t offset = chain->offsets[home][f];
    const AeField *field = &chain->code->fields[f];
    bool has_rows = home == IN_LEFT_MOAT || ae_chain_keeps_rows(chain, &chain->shape, chain->first_strip, field);
    return offset < 0 ? (void *)spare : symbol + offset + (has_rows ? row - chain->first_row : 0) * field->bytes;
}

static void feed_rows(AePe *pe)
{
    const Chain *chain = pe->parameters;
    const AeWavefront *code = chain->code;
    char *symbol = ae_symbol(pe, ae_home_symbols[IN_LEFT_MOAT]);
    Value spare[code->field_count + 1];
    void *fields[code->field_count + 1];
    for (ae_index row = chain->first_row; row < chain->end_row; row++) {
        FOR_EACH_FIELD(f, field, code)
        fields[f] = in_moat(chain, IN_LEFT_MOAT, symbol, f, row, &spare[f]);
        if (code->enter_row && !chain->first_strip)
            code->enter_row(pe, symbol, &(AeTile){.first = {row}, .end = {row + 1}}, fields, NULL);
        FOR_EACH_FIELD(f, field, code)
        if (travels(field))
            ae_chain_send(pe, fields[f], (size_t)field->bytes);
        ae_charge(pe, AE_SCALAR); /* the loop step */
    }
}

static void absorb_rows(AePe *pe)
{
    const Chain *chain = pe->parameters;
    char *symbol = ae_symbol(pe, ae_home_symbols[IN_RIGHT_MOAT]);
    Value spare;
    for (ae_index row = chain->first_row; row < chain->end_row; row++) {
        FOR_EACH_FIELD(f, field, chain->code)
        if (travels(field))
            ae_chain_receive(pe, in_moat(chain, IN_RIGHT_MOAT, symbol, f, row, &spare), (size_t)field->bytes);
        ae_charge(pe, AE_SCALAR); /* the loop step */
    }
}

/* The host gives what all strips share to the first, and each passes it on wavelet by wavelet. */
static void relay(AePe *pe, int position, char *memory, ae_index bytes, bool loops)
{
    const Chain *chain = pe->parameters;
    for (ae_index done = 0; chain->strips > 1 && done < bytes; done += AE_WAVELET_BYTES) {
        size_t part = (size_t)ae_min(bytes - done, AE_WAVELET_BYTES);
        if (position > 1)
            ae_chain_receive(pe, memory + done, part);
        if (position < chain->strips)
            ae_chain_send(pe, memory + done, part);
        if (loops)
            ae_charge(pe, AE_SCALAR);
    }
}

static void enter_strip(AePe *pe, int position, char *strip, void *const *fields)
{
    const Chain *chain = pe->parameters;
    const AeWavefront *code = chain->code;
    relay(pe, position, strip, code->pe_inputs_bytes, false);
    FOR_EACH_FIELD(f, field, code)
    if (field->role == AE_TABLE)
        relay(pe, position, strip + chain->offsets[IN_STRIP][f],
              ae_table_elements(&chain->arrays[field->array]) * field->bytes, true);
    AeTile box = ae_chain_box(chain, position);
    if (code->enter_strip)
        code->enter_strip(pe, strip, &box, fields, strip + ae_chain_totals_offset(chain));
}

static void leave_strip(AePe *pe, int position, char *strip)
{
    const Chain *chain = pe->parameters;
    void *totals = strip + ae_chain_totals_offset(chain);
    if (position > 1 && ae_chain_passes_totals(chain, position - 1))
        chain->code->receive_totals(pe, strip, NULL, NULL, totals);
    if (ae_chain_passes_totals(chain, position))
        chain->code->send_totals(pe, strip, NULL, NULL, totals);
}

/* The band's first row runs as scalar code, which keeps the border's sentinels out of the 16-bit lanes. */
static void run_strip(AePe *pe)
{
    const Chain *chain = pe->parameters;
    const AeWavefront *code = chain->code;
    char *strip = ae_symbol(pe, ae_home_symbols[IN_STRIP]), *cells = ae_symbol(pe, ae_home_symbols[IN_CELLS]);
    void *fields[code->field_count + 1], *totals = strip + ae_chain_totals_offset(chain);
    FOR_EACH_FIELD(f, field, code)
    {
        ptrdiff_t in_strip = chain->offsets[IN_STRIP][f], in_cells = chain->offsets[IN_CELLS][f];
        fields[f] = in_strip >= 0 ? strip + in_strip : in_cells >= 0 ? cells + in_cells : NULL;
    }
    int position = ae_chain_position(chain, pe->x, pe->y);
    if (chain->first_row == chain->whole.first[0])
        enter_strip(pe, position, strip, fields);
    AeTile scalar = ae_chain_box(chain, position), vector = scalar;
    ae_index width = extent_of(&scalar, 1);
    if (chain->shape.is_vector && width > 1)
        scalar.end[0] = scalar.first[0] + (scalar.first[0] == chain->whole.first[0]);
    if (extent_of(&scalar, 0))
        (width == 1 ? code->column : code->strip)(pe, strip, &scalar, fields, totals);
    vector.first[0] = scalar.end[0];
    FOR_EACH_FIELD(f, field, code)
    if (chain->offsets[IN_CELLS][f] >= 0)
        fields[f] = (char *)fields[f] + extent_of(&scalar, 0) * width * field->bytes;
    if (extent_of(&vector, 0))
        ae_run_diagonals(pe, strip, &vector, fields, totals);
    if (is_last_pass(chain) && code->send_totals)
        leave_strip(pe, position, strip);
}

const AeProgram ae_left_moat = {"left moat", feed_rows, &(const AeSocket){"row", AE_SENDS}, 1};
const AeProgram ae_strip = {"strip", run_strip, &(const AeSocket){"row", AE_RECEIVES_AND_SENDS}, 1};
const AeProgram ae_right_moat = {"right moat", absorb_rows, &(const AeSocket){"row", AE_RECEIVES}, 1};
