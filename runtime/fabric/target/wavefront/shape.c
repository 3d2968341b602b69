/* Cuts a recurrence into strips and passes, in the way that an estimate of its modelled cycles favours. */
#include "chain.h"

#include <float.h>

const char *const ae_home_symbols[HOMES] = {"rows", "rows", "strip", "cells"};

enum { ALIGNMENT = _Alignof(max_align_t) };

static ae_index parts(ae_index whole, ae_index size)
{
    return (whole + size - 1) / size;
}

static size_t aligned(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

size_t ae_chain_totals_offset(const Chain *chain)
{
    return aligned((size_t)chain->code->pe_inputs_bytes, ALIGNMENT);
}

bool ae_chain_keeps_rows(const Chain *chain, const Shape *shape, ae_index first_strip, const AeField *field)
{
    return (field->flags & AE_FIELD_RESULT) || first_strip + chain->most_strips < shape->strips;
}

static ae_index elements_in(const Chain *chain, const Shape *shape, ae_index first_strip, Home home,
                            const AeField *field)
{
    switch (field->role) {
    case AE_OF_ROW:
        return home == IN_LEFT_MOAT ? shape->rows : 0;
    case AE_ACROSS:
        if (home == IN_LEFT_MOAT)
            return first_strip || (field->flags & AE_FIELD_GIVEN) ? shape->rows : 0;
        if (home != IN_RIGHT_MOAT)
            return 0;
        return ae_chain_keeps_rows(chain, shape, first_strip, field) ? shape->rows
                                                                     : !!(field->flags & AE_FIELD_LAST_RESULT);
    case AE_OF_COLUMN:
    case AE_DOWN:
        return home == IN_STRIP ? shape->width : 0;
    case AE_LOADED:
    case AE_STORED:
        return home == IN_CELLS ? shape->rows * shape->width : 0;
    case AE_TABLE:
        return home == IN_STRIP ? ae_max(ae_table_elements(&chain->arrays[field->array]), 1) : 0;
    default:
        return 0;
    }
}

size_t ae_chain_lay_out(const Chain *chain, const Shape *shape, ae_index first_strip, Home home, ptrdiff_t *offsets)
{
    size_t bytes = home == IN_LEFT_MOAT || home == IN_STRIP ? ae_chain_totals_offset(chain) : 0;
    bytes += home == IN_STRIP ? (size_t)chain->code->totals_bytes : 0;
    FOR_EACH_FIELD(f, field, chain->code)
    {
        ae_index elements = elements_in(chain, shape, first_strip, home, field);
        if (elements)
            bytes = aligned(bytes, (size_t)ae_min(field->bytes, ALIGNMENT));
        if (offsets)
            offsets[f] = elements ? (ptrdiff_t)bytes : -1;
        bytes += (size_t)(elements * field->bytes);
    }
    return bytes;
}

ae_index ae_chain_lane_elements(const AeField *field, ae_index width, bool narrow)
{
    bool is_in_symbol =
        field->role == AE_OF_COLUMN || field->role == AE_DOWN || (field->role >= AE_LOADED && field->role <= AE_TABLE);
    if (narrow ? !(field->flags & AE_FIELD_NARROWS) : is_in_symbol)
        return 0;
    return field->role <= AE_ROW_NUMBER ? width + SLIDING_STEPS : width;
}

static bool fits(const Chain *chain, const Shape *shape)
{
    size_t strip =
        ae_chain_lay_out(chain, shape, 0, IN_STRIP, NULL) + ae_chain_lay_out(chain, shape, 0, IN_CELLS, NULL);
    FOR_EACH_FIELD(f, field, chain->code)
    if (shape->is_vector)
        strip += (size_t)(ae_chain_lane_elements(field, shape->width, false) * field->bytes) +
                 (size_t)ae_chain_lane_elements(field, shape->width, true) * sizeof(int16_t);
    ae_index later_strip = shape->strips > chain->most_strips ? chain->most_strips : 0;
    return strip <= AE_PE_DATA_BYTES &&
           ae_chain_lay_out(chain, shape, later_strip, IN_LEFT_MOAT, NULL) <= AE_PE_DATA_BYTES &&
           ae_chain_lay_out(chain, shape, 0, IN_RIGHT_MOAT, NULL) <= AE_PE_DATA_BYTES;
}

/* With as many rows in a pass as fit, up to `most_rows`; none if the width is too much. In a vector shape the first
 * column has a PE of its own, which keeps the border's sentinels, such as INT_MIN / 2, out of the 16-bit lanes. */
static Shape shape_of(const Chain *chain, bool is_vector, ae_index width, ae_index most_rows)
{
    ae_index columns = extent_of(&chain->whole, 1), first_width = is_vector ? 1 : width;
    Shape shape = {is_vector, width, first_width, 1 + parts(ae_max(columns - first_width, 0), width), most_rows};
    if (fits(chain, &shape))
        return shape;
    ae_index fitting = 0;
    for (ae_index too_many = most_rows; too_many - fitting > 1;) {
        shape.rows = (fitting + too_many) / 2;
        *(fits(chain, &shape) ? &fitting : &too_many) = shape.rows;
    }
    shape.rows = fitting;
    return shape;
}

/* The cycles that a strip takes for each row, and by which it lags behind the strip before it. */
typedef struct {
    double row, lag;
} Pace;

static Pace pace_of(const Chain *chain, const Shape *shape)
{
    enum { LONE_COLUMN_LAG = 14, STEP_OVERHEAD = 48 };
    const AeWavefront *code = chain->code;
    double width = (double)shape->width, messages = 0, cell = code->cell_operations * AE_SCALAR;
    FOR_EACH_FIELD(f, field, code)
    messages += travels(field) ? 2.0 * AE_SCALAR * (double)parts(field->bytes, AE_WAVELET_BYTES) : 0;
    if (!shape->is_vector)
        return (Pace){width * cell + messages, shape->width == 1 ? LONE_COLUMN_LAG : width * cell + messages};
    const AeStepCost *cost = chain->may_narrow ? &code->narrow_step_cost : &code->step_cost;
    double fixed = AE_VECTOR_SETUP * (cost->narrow + cost->word + cost->single) + messages + STEP_OVERHEAD;
    double lanes = width * ((double)cost->narrow / AE_WIDTH_NARROW + (double)cost->word / AE_WIDTH_WORD + cost->single);
    return (Pace){fixed + lanes, width * (fixed + lanes)};
}

/* Merging may take longer than a strip lags behind the one before. Then the strips form runs, each as long as can be
 * merged before the last strip has finished, so that their number grows with the logarithm of the chain's length. */
bool ae_chain_passes_totals(const Chain *chain, int position)
{
    enum { OPERATIONS_FOR_A_WAVELET = 3 }; /* it is received, compared or added, and kept */
    double lag = pace_of(chain, &chain->shape).lag;
    double merge = (double)parts(chain->code->totals_bytes, AE_WAVELET_BYTES) * OPERATIONS_FOR_A_WAVELET * AE_SCALAR;
    if (merge <= lag)
        return position < chain->strips;
    int last = chain->strips;
    while (last > position)
        last -= 1 + (int)((chain->strips - last) * lag / (merge - lag));
    return last != position;
}

static double estimate(const Chain *chain, const Shape *shape)
{
    if (!shape->rows)
        return DBL_MAX;
    const AeWavefront *code = chain->code;
    Pace pace = pace_of(chain, shape);
    double rows = (double)extent_of(&chain->whole, 0), strips = (double)shape->strips;
    double passes = (double)parts(extent_of(&chain->whole, 0), shape->rows);
    double chains = (double)parts(shape->strips, chain->most_strips);
    double transactions = chains * (2 + passes * (1 + (code->gather != NULL) + (code->scatter != NULL) + (chains > 1)));
    double first_row = shape->is_vector ? (double)extent_of(&chain->whole, 1) * code->cell_operations * AE_SCALAR : 0;
    return chains * rows * pace.row + passes * strips * pace.lag + first_row +
           transactions * AE_HOST_TRANSACTION_CYCLES;
}

static void consider(Chain *chain, ae_index width, ae_index most_rows)
{
    for (int is_vector = 0; is_vector <= (width > 1); is_vector++) {
        Shape shape = shape_of(chain, is_vector, width, most_rows);
        if (estimate(chain, &shape) < estimate(chain, &chain->shape))
            chain->shape = shape;
    }
}

/* Widths that fill each chain, and others at a few per cent from each other. */
static void consider_widths(Chain *chain, ae_index most_rows)
{
    enum { TRIED_CHAINS = 32 };
    ae_index columns = extent_of(&chain->whole, 1), widest = ae_min(columns, AE_PE_DATA_BYTES);
    for (ae_index width = 1; width <= widest; width += 1 + width / 8)
        consider(chain, width, most_rows);
    for (ae_index strips = chain->most_strips;
         strips <= (ae_index)TRIED_CHAINS * chain->most_strips && strips < 2 * columns; strips += chain->most_strips) {
        consider(chain, ae_min(parts(columns, strips), widest), most_rows);
        consider(chain, ae_min(parts(columns, ae_max(strips - 1, 1)), widest), most_rows);
    }
}

bool ae_chain_choose_shape(Chain *chain, AeMachine machine, const ae_index *requests)
{
    chain->machine = machine;
    chain->has_host_moats = machine.width * machine.height < 2 * MOATS;
    chain->most_strips = chain->has_host_moats ? machine.width : machine.width * machine.height - MOATS;
    ae_index most_rows =
        ae_min(extent_of(&chain->whole, 0), requests[0] ? ae_min(requests[0], LONGEST_PASS) : LONGEST_PASS);
    ae_index width = ae_min(ae_min(requests[1], extent_of(&chain->whole, 1)), AE_PE_DATA_BYTES);
    for (; width && !chain->shape.rows; width /= 2)
        consider(chain, width, most_rows);
    if (!chain->shape.rows)
        consider_widths(chain, most_rows);
    return chain->shape.rows;
}

AeTile ae_chain_box(const Chain *chain, int position)
{
    const Shape *shape = &chain->shape;
    ae_index strip = chain->first_strip + position - 1;
    ae_index end = chain->whole.first[1] + shape->first_width + strip * shape->width;
    return (AeTile){.first = {chain->first_row, strip ? end - shape->width : chain->whole.first[1]},
                    .end = {chain->end_row, ae_min(end, chain->whole.end[1])}};
}

AeRectangle ae_chain_site(const Chain *chain, int position)
{
    if (chain->has_host_moats)
        return (AeRectangle){position - 1, 0, 1, 1};
    int width = chain->machine.width, y = position / width;
    return (AeRectangle){y % 2 ? width - 1 - position % width : position % width, y, 1, 1};
}

int ae_chain_position(const Chain *chain, int x, int y)
{
    int width = chain->machine.width;
    return chain->has_host_moats ? x + 1 : y * width + (y % 2 ? width - 1 - x : x);
}
