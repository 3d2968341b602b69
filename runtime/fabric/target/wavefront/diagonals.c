/* Runs a strip in vector operations, with a lane for each column and a step for each anti-diagonal. A row's values stay
 * where they are, and the lanes slide over them. Integers have 16 bits for as long as they are certain to fit. */
#include "chain.h"

#include <string.h>

/* A partial result beyond this, such as a maximum that starts at INT_MIN, is held as an end of the range. */
enum { LARGEST_NARROW = INT16_MAX - 1 };

typedef struct {
    AePe *pe;
    const Chain *chain;
    ae_index rows, width;
    ae_index step;
    ae_index first_lane, end_lane; /* that have a cell at this step */
    ae_index head;                 /* where the fields of rows have lane 0 */
    void **wide, **narrow;         /* by field */
    bool is_narrow;
    ae_index bound; /* on the magnitudes of what passes across and down, while narrow */
} Lanes;

static const AeField narrow_field = {.bytes = sizeof(int16_t), .flags = AE_FIELD_SIGNED};

/* It leaves room for enough steps to repay measuring the magnitudes. */
bool ae_range_suits_16_bits(AeRange range, ae_index magnitude)
{
    enum { FEWEST_STEPS = 32 };
    return magnitude + range.reach + FEWEST_STEPS * range.growth <= LARGEST_NARROW;
}

static bool slides(const AeField *field)
{
    return field->role <= AE_ROW_NUMBER;
}

static bool is_narrow(const Lanes *lanes, const AeField *field)
{
    return lanes->is_narrow && (field->flags & AE_FIELD_NARROWS);
}

static void charge(const Lanes *lanes, int operations)
{
    ae_charge(lanes->pe, (long long)operations * AE_SCALAR);
}

/* The elements of a field that hold values from earlier steps. */
static AeSpan live_elements(const Lanes *lanes, const AeField *field)
{
    if (!slides(field))
        return (AeSpan){0, lanes->width - 1};
    return (AeSpan){lanes->head + ae_max(lanes->first_lane, 1), lanes->head + lanes->end_lane - 1};
}

/* The maximum and the minimum each fold the elements in halves. */
static ae_index measure(const Lanes *lanes, const AeField *field, const void *elements, AeSpan span)
{
    int width = field->bytes <= narrow_field.bytes ? AE_WIDTH_NARROW : AE_WIDTH_SINGLE;
    for (ae_index left = span.last - span.first + 1; left > 1; left = (left + 1) / 2)
        for (int extreme = 0; extreme < 2; extreme++)
            ae_charge_vector(lanes->pe, left / 2, width);
    return ae_field_magnitude(field, (const char *)elements + span.first * field->bytes, span.last - span.first + 1);
}

static ae_index measure_carried(const Lanes *lanes)
{
    ae_index magnitude = 0;
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    if ((field->role == AE_ACROSS || field->role == AE_DOWN) && (field->flags & AE_FIELD_NARROWS))
        magnitude = ae_max(magnitude,
                           measure(lanes, lanes->is_narrow ? &narrow_field : field,
                                   (lanes->is_narrow ? lanes->narrow : lanes->wide)[f], live_elements(lanes, field)));
    return magnitude;
}

static void convert(Lanes *lanes, bool to_narrow)
{
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    {
        int16_t *narrow = lanes->narrow[f];
        if (!narrow)
            continue;
        AeSpan span = live_elements(lanes, field);
        for (ae_index at = span.first; at <= span.last; at++)
            if (to_narrow)
                narrow[at] = (int16_t)ae_max(ae_min(ae_field_get(field, lanes->wide[f], at), INT16_MAX), INT16_MIN);
            else if (narrow[at] != INT16_MAX && narrow[at] != INT16_MIN)
                ae_field_put(field, lanes->wide[f], at, narrow[at]);
        for (int operation = 0; operation < (field->role == AE_PARTIAL ? 3 : 1); operation++)
            ae_charge_vector(lanes->pe, ae_max(span.last - span.first + 1, 0), AE_WIDTH_SINGLE);
    }
    lanes->is_narrow = to_narrow;
}

/* Every row moves on by a lane. When the head reaches the start of the arrays, the rows are copied back to their end.
 */
static void slide(Lanes *lanes)
{
    charge(lanes, 2);
    if (lanes->head-- > 0)
        return;
    lanes->head = SLIDING_STEPS;
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    {
        if (!slides(field))
            continue;
        size_t bytes = (size_t)(is_narrow(lanes, field) ? narrow_field.bytes : field->bytes);
        char *elements = (is_narrow(lanes, field) ? lanes->narrow : lanes->wide)[f];
        memmove(elements + (SLIDING_STEPS + 1) * bytes, elements, (size_t)(lanes->width - 1) * bytes);
        ae_charge_vector(lanes->pe, (lanes->width - 1) * (ae_index)((bytes + 3) / 4),
                         bytes < 4 ? AE_WIDTH_NARROW : AE_WIDTH_WORD);
    }
}

/* Into lane 0 of the wide fields. Returns the magnitude of what passes across, while the lanes are narrow. */
static ae_index receive_row(const Lanes *lanes, ae_index row)
{
    ae_index magnitude = 0;
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    {
        if (!slides(field))
            continue;
        char *element = (char *)lanes->wide[f] + lanes->head * field->bytes;
        if (travels(field))
            ae_chain_receive(lanes->pe, element, (size_t)field->bytes);
        else
            ae_field_put(field, element, 0, row);
        charge(lanes, !travels(field) + is_narrow(lanes, field));
        if (is_narrow(lanes, field))
            ((int16_t *)lanes->narrow[f])[lanes->head] = (int16_t)ae_field_get(field, element, 0);
        if (is_narrow(lanes, field) && field->role == AE_ACROSS) {
            magnitude = ae_max(magnitude, ae_field_magnitude(field, element, 1));
            charge(lanes, 2);
        }
    }
    return magnitude;
}

/* The bound grows with each step, whatever the values do, so it is measured afresh before the lanes give up. */
static void guard_step(Lanes *lanes, ae_index incoming)
{
    AeRange range = lanes->chain->range;
    lanes->bound = ae_max(lanes->bound, incoming);
    charge(lanes, 4);
    if (lanes->bound + range.reach > LARGEST_NARROW) {
        lanes->bound = ae_max(measure_carried(lanes), incoming);
        if (!ae_range_suits_16_bits(range, lanes->bound))
            convert(lanes, false);
    }
    lanes->bound += range.growth;
}

static void compute_step(const Lanes *lanes, const void *inputs)
{
    const AeWavefront *code = lanes->chain->code;
    void *fields[code->field_count + 1];
    ae_index lane = lanes->first_lane;
    FOR_EACH_FIELD(f, field, code)
    {
        bool is_of_cells = field->role == AE_LOADED || field->role == AE_STORED;
        ae_index at = slides(field)             ? lanes->head + lane
                      : is_of_cells             ? (lanes->step - lane) * lanes->width + lane
                      : field->role == AE_TABLE ? 0
                                                : lane;
        fields[f] = is_narrow(lanes, field) ? (char *)lanes->narrow[f] + at * narrow_field.bytes
                                            : (char *)lanes->wide[f] + at * field->bytes;
    }
    (lanes->is_narrow ? code->narrow_step : code->step)(lanes->pe, inputs, fields, lanes->end_lane - lane,
                                                        1 - lanes->width, (int)lanes->step + 1);
}

static void send_row(const Lanes *lanes)
{
    ae_index at = lanes->head + lanes->width - 1;
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    {
        if (!travels(field))
            continue;
        if (is_narrow(lanes, field))
            ae_field_put(field, lanes->wide[f], at, ((const int16_t *)lanes->narrow[f])[at]);
        ae_chain_send(lanes->pe, (const char *)lanes->wide[f] + at * field->bytes, (size_t)field->bytes);
    }
}

static void run_step(Lanes *lanes, const void *inputs, const AeTile *box)
{
    lanes->first_lane = ae_max(lanes->step - lanes->rows + 1, 0);
    lanes->end_lane = ae_min(lanes->step + 1, lanes->width);
    charge(lanes, 6); /* those two, the branches below, and the loop step */
    slide(lanes);
    ae_index incoming = lanes->first_lane ? 0 : receive_row(lanes, box->first[0] + lanes->step);
    if (lanes->is_narrow)
        guard_step(lanes, incoming);
    compute_step(lanes, inputs);
    if (lanes->end_lane == lanes->width)
        send_row(lanes);
}

static void reserve_lanes(const Lanes *lanes, const AeTile *box, void *const *fields)
{
    FOR_EACH_FIELD(f, field, lanes->chain->code)
    {
        size_t wide = (size_t)ae_chain_lane_elements(field, lanes->width, false);
        size_t narrow = (size_t)ae_chain_lane_elements(field, lanes->width, true);
        lanes->wide[f] = wide ? ae_reserve(lanes->pe, wide * (size_t)field->bytes) : fields[f];
        lanes->narrow[f] = narrow ? ae_reserve(lanes->pe, narrow * sizeof(int16_t)) : NULL;
        for (ae_index lane = 0; field->role == AE_COLUMN_NUMBER && lane < lanes->width; lane++) {
            ae_field_put(field, lanes->wide[f], lane, box->first[1] + lane);
            charge(lanes, 2);
        }
    }
}

void ae_run_diagonals(AePe *pe, const void *inputs, const AeTile *box, void *const *fields, void *totals)
{
    const Chain *chain = pe->parameters;
    const AeWavefront *code = chain->code;
    void *wide[code->field_count + 1], *narrow[code->field_count + 1];
    Lanes lanes = {pe,           chain,           extent_of(box, 0), extent_of(box, 1), .head = SLIDING_STEPS,
                   .wide = wide, .narrow = narrow};
    reserve_lanes(&lanes, box, fields);
    if (code->start_lanes)
        code->start_lanes(pe, inputs, box, wide, totals);
    lanes.bound = chain->may_narrow ? measure_carried(&lanes) : 0;
    if (chain->may_narrow && ae_range_suits_16_bits(chain->range, lanes.bound))
        convert(&lanes, true);
    for (; lanes.step < lanes.rows + lanes.width - 1; lanes.step++)
        run_step(&lanes, inputs, box);
    lanes.end_lane = 0;
    if (lanes.is_narrow)
        convert(&lanes, false);
    if (code->merge_lanes)
        code->merge_lanes(pe, inputs, box, wide, totals);
}
