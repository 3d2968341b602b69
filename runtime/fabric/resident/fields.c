/* Finds the fields of a stay. Regions are told apart by address, so pointers that swap, and the row that a border stage
 * sees as a vector, need no cases of their own. */
#include "stay.h"

#include "runtime/core/footprint.h"

#include <stdio.h>

static const AeSpan nothing = {0, -1};

AeTile ae_whole_tile(const Phase *phase)
{
    AeTile tile = {0};
    for (int axis = 0; axis < phase->band.rank; axis++) {
        tile.first[axis] = phase->band.axes[axis].first;
        tile.end[axis] = phase->band.axes[axis].end;
    }
    return tile;
}

/* In the dimensions of the region's own array. False if it is empty. */
static bool region_spans(const Phase *phase, const Use *use, const AeTile *tile, bool stored, AeSpan *spans)
{
    const AeFabricStage *stage = phase->cue.stage;
    AeSpan all[phase->span_count + 1];
    (stored && stage->stores ? stage->stores : stage->access)(phase->cue.inputs, tile, all);
    for (int d = 0; d < use->kept.array.rank; d++) {
        bool wraps = use->region->wrapped >> d & 1;
        spans[d] = all[use->first_span + d];
        if (!wraps)
            spans[d] = spans_met(spans[d], (AeSpan){use->kept.box[d].first, use->kept.box[d].last});
        if (span_is_empty(spans[d]))
            return false;
        spans[d] = (AeSpan){spans[d].first + use->wrap_shift[d], spans[d].last + use->wrap_shift[d]};
    }
    return true;
}

static void move_into_field(const Use *use, int rank, const AeSpan *own, AeSpan *spans)
{
    for (int d = 0; d < rank; d++) {
        AeSpan span = use->along[d] == NONE ? (AeSpan){0, 0} : own[use->along[d]];
        spans[d] = (AeSpan){span.first + use->shift[d], span.last + use->shift[d]};
    }
}

void ae_use_spans(const Phase *phase, const Use *use, const AeTile *tile, bool stored, AeSpan *spans)
{
    AeSpan own[FIELD_RANK];
    int rank = use->field->kept.array.rank;
    for (int d = 0; d < FIELD_RANK; d++)
        spans[d] = nothing;
    if (region_spans(phase, use, tile, stored, own))
        move_into_field(use, rank, own, spans);
}

static ae_index origin_of(const AeArray *array)
{
    return (intptr_t)array->base + array->offset;
}

static bool is_same_array(const AeArray *a, const AeArray *b)
{
    if (a->rank != b->rank || origin_of(a) != origin_of(b) || !a->table != !b->table)
        return false;
    for (int d = 0; d < a->rank; d++)
        if (a->dimensions[d].stride != b->dimensions[d].stride)
            return false;
    return !a->table || is_same_array(a->table, b->table);
}

/* Whether they start from one place, or lie among each other. */
static bool are_related(const AeArray *a, const AeArray *b)
{
    Hull one, other;
    if (a->table || b->table || ae_array_hull(a, &one) != HULL_FOUND || ae_array_hull(b, &other) != HULL_FOUND)
        return false;
    ae_index distance = (intptr_t)b->base - (intptr_t)a->base;
    return origin_of(a) == origin_of(b) || (one.begin < other.end + distance && other.begin + distance < one.end);
}

/* Matches dimensions by their strides, and finds the field's indices of the array's first element. A view's innermost
 * pitch is 1, so the innermost dimensions must match. */
static bool find_embedding(Use *use, const AeArray *array, const AeArray *whole)
{
    ae_index bytes = origin_of(array) - origin_of(whole);
    for (int d = 0; d < array->rank; d++)
        bytes += array->dimensions[d].first * array->dimensions[d].stride;
    int next = 0;
    for (int d = 0; d < whole->rank; d++) {
        ae_index stride = whole->dimensions[d].stride;
        if (stride <= 0)
            return false;
        bool matches = next < array->rank && array->dimensions[next].stride == stride &&
                       (next == array->rank - 1) == (d == whole->rank - 1);
        use->along[d] = matches ? next++ : NONE;
        use->shift[d] = ae_floor_divide(bytes, stride);
        bytes -= use->shift[d] * stride;
        use->shift[d] -= matches ? array->dimensions[next - 1].first : 0;
    }
    return next == array->rank && bytes == 0;
}

static void stretch(AeDimension *dimension, AeSpan span)
{
    span = spans_joined(span, (AeSpan){dimension->first, dimension->last});
    *dimension = (AeDimension){span.first, span.last, dimension->stride};
}

/* `array` has the box of the region, whose spans are `own`. */
static bool join(Field *field, Use *use, const AeArray *array, const AeSpan *own, const AeSpan *reach)
{
    AeArray *whole = &field->kept.array;
    bool same = is_same_array(array, whole);
    for (int d = 0; d < FIELD_RANK; d++) {
        use->along[d] = d;
        use->shift[d] = 0;
    }
    if (array->bytes != whole->bytes ||
        !(same || (!use->region->wrap && are_related(array, whole) && find_embedding(use, array, whole))))
        return false;
    move_into_field(use, whole->rank, own, use->used);
    KeptArray grown;
    ae_keep_array(&grown, whole);
    for (int d = 0; d < whole->rank; d++)
        stretch(&grown.box[d], use->used[d]);
    if (array->table)
        stretch(&grown.table_box, (AeSpan){array->table->dimensions->first, array->table->dimensions->last});
    if (!same && !ae_array_nests(&grown.array))
        return false;
    ae_keep_array(&field->kept, &grown.array);
    use->field = field;
    field->is_needed |= !(array->flags & AE_ARRAY_SCRATCH);
    whole->flags |= use_is(use, AE_REGION_WRITTEN) ? AE_ARRAY_WRITTEN : 0;
    field->marked |= use_is(use, AE_REGION_MARKED);
    for (int d = 0; use_is(use, AE_REGION_READ) && d < whole->rank; d++)
        field->read[d] = spans_joined(field->read[d], use->used[d]);
    whole->flags |= use_is(use, AE_REGION_READ) ? AE_ARRAY_READ : 0;
    move_into_field(use, whole->rank, reach, use->used);
    return true;
}

static Field *add_field(Stay *stay, const AeArray *array)
{
    Field *field = stay->fields[stay->field_count++] = stay_allocate(stay, 1, sizeof *field);
    ae_keep_array(&field->kept, array);
    field->kept.array.flags = AE_ARRAY_EXACT;
    field->kept.array.family = 0;
    for (int d = 0; d < FIELD_RANK; d++)
        field->read[d] = nothing;
    snprintf(field->symbol, sizeof field->symbol, "field %d, %s", stay->field_count, array->name);
    return field;
}

/* Turns the region's spans into those of the array's elements, and gives their `reach`, with the ghosts. */
static bool unwrap(const Phase *phase, Use *use, AeSpan *own, AeSpan *reach)
{
    for (int d = 0; d < use->kept.array.rank; d++) {
        if ((use->region->wrapped >> d & 1) && !ae_find_period(phase, use, d, own[d]))
            return false;
        reach[d] = (AeSpan){own[d].first + use->wrap_shift[d], own[d].last + use->wrap_shift[d]};
        own[d] = use->period[d] ? (AeSpan){0, use->period[d] - 1} : reach[d];
        reach[d] = spans_joined(reach[d], own[d]);
    }
    return true;
}

static bool find_field(Stay *stay, const Phase *phase, Use *use)
{
    AeSpan own[FIELD_RANK];
    AeTile whole = ae_whole_tile(phase);
    if (phase->empty || !region_spans(phase, use, &whole, false, own))
        return true;
    AeSpan reach[FIELD_RANK];
    if (!unwrap(phase, use, own, reach))
        return ae_stay_refuse(stay, "the subscripts of '%s' wrap in an unusual way", use->kept.array.name);
    KeptArray part;
    Hull hull;
    ae_keep_array(&part, &use->kept.array);
    for (int d = 0; d < part.array.rank; d++)
        part.box[d] = (AeDimension){own[d].first, own[d].last, part.box[d].stride};
    if (ae_array_hull(&part.array, &hull) != HULL_FOUND)
        return ae_stay_refuse(stay, "the extent of '%s' is not known", part.array.name);
    for (int i = 0; i < stay->field_count; i++)
        if (join(stay->fields[i], use, &part.array, own, reach))
            return true;
    if (stay->field_count == MOST_FIELDS)
        return ae_stay_refuse(stay, "it has too many arrays");
    return join(add_field(stay, &part.array), use, &part.array, own, reach);
}

/* Each launch has passed its own test, but here the arrays of all of them have copies at once. */
static bool are_disjoint(Stay *stay)
{
    AeArray *arrays = stay_allocate(stay, 2 * stay->field_count + 1, sizeof *arrays);
    int count = 0;
    for (int i = 0; i < stay->field_count; i++) {
        arrays[count++] = stay->fields[i]->kept.array;
        if (stay->fields[i]->kept.array.table) {
            arrays[count] = stay->fields[i]->kept.table;
            arrays[count++].family = 0;
        }
    }
    return ae_arrays_disjoint(stay->launch, arrays, count) ||
           ae_stay_refuse(stay, "stages see '%s' in shapes that differ, or it overlaps another array",
                          stay->launch->culprits[0]->name);
}

/* Whether one region of the parts of a loop may store what another uses. */
static bool disturbs(const Phase *phase, const Phase *other)
{
    if (!phase->loop || phase->loop != other->loop || (phase->cue.stage == other->cue.stage && phase != other))
        return false;
    AeTile whole = ae_whole_tile(phase);
    FOR_EACH_USE (store, phase) {
        if (!use_is(store, AE_REGION_WRITTEN))
            continue;
        AeSpan stored[FIELD_RANK];
        ae_use_spans(phase, store, &whole, true, stored);
        FOR_EACH_USE (use, other) {
            bool meets = use != store && use->field == store->field;
            for (int d = 0; meets && d < use->field->kept.array.rank; d++)
                meets = !span_is_empty(spans_met(stored[d], use->used[d]));
            if (meets)
                return true;
        }
    }
    return false;
}

/* Ghosts lie where the field has no elements of its own. */
static bool find_extents(Stay *stay)
{
    for (int i = 0; i < stay->field_count; i++)
        for (int d = 0; d < stay->fields[i]->kept.array.rank; d++)
            stay->fields[i]->extent[d] =
                (AeSpan){stay->fields[i]->kept.box[d].first, stay->fields[i]->kept.box[d].last};
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i])
            for (int d = 0; use->field && d < FIELD_RANK; d++) {
                if (!use->period[d])
                    continue;
                if (use->field->kept.box[d].first != 0 || use->field->kept.box[d].last != use->period[d] - 1)
                    return ae_stay_refuse(stay, "'%s' is used beyond its period", use->kept.array.name);
                use->field->extent[d] = spans_joined(use->field->extent[d], use->used[d]);
                use->field->has_ghosts = true;
            }
    return true;
}

/* Those with most dimensions come first, so that the others find a field to lie in. */
bool ae_stay_find_fields(Stay *stay)
{
    for (int rank = FIELD_RANK; rank >= 0; rank--)
        for (int i = 0; i < stay->phase_count; i++)
            FOR_EACH_USE (use, stay->phases[i])
                if (use->kept.array.rank == rank && !find_field(stay, stay->phases[i], use))
                    return false;
    for (int i = 0; i < stay->phase_count; i++)
        for (int j = 0; j < stay->phase_count; j++)
            if (disturbs(stay->phases[i], stay->phases[j]))
                return ae_stay_refuse(stay, "the borders of %s depend on each other", stay->phases[i]->cue.stage->name);
    return find_extents(stay) && are_disjoint(stay);
}
