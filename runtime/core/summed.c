/* Copies of the arrays that tiles only add to. Members of one struct share a base, and so a copy. */
#include "runtime/core/summed.h"

#include "runtime/core/footprint.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static bool is_used(const Summing *summing, int index, Hull *hull)
{
    const AeArray *array = &summing->arrays[index];
    return array->flags & AE_ARRAY_SUMMED && array->base && ae_array_hull(array, hull) == HULL_FOUND;
}

/* The hull of all the arrays that share a base with this one. False unless it is the first of them. */
static bool leads_copy(const Summing *summing, int leader, Hull *whole)
{
    const int *offsets = summing->base_offsets;
    if (!is_used(summing, leader, whole))
        return false;
    for (int i = 0; i < summing->array_count; i++) {
        Hull hull;
        if (offsets[i] != offsets[leader] || !is_used(summing, i, &hull))
            continue;
        if (i < leader)
            return false;
        *whole = (Hull){ae_min(whole->begin, hull.begin), ae_max(whole->end, hull.end)};
    }
    /* The copy's base is then aligned as well as any object's. */
    whole->begin = ae_floor_divide(whole->begin, CACHE_LINE) * CACHE_LINE;
    return true;
}

static bool can_add(const AeArray *array)
{
    return array->kind == AE_REAL ? array->bytes >= sizeof(float) : array->kind <= AE_UNSIGNED && array->bytes <= 8;
}

double ae_copy_work(const Summing *summing)
{
    enum { WORK_FOR_AN_ELEMENT = 8 };
    double work = 0;
    for (int i = 0; summing->base_offsets && i < summing->array_count; i++) {
        const AeArray *array = &summing->arrays[i];
        Hull hull;
        if (array->flags & AE_ARRAY_SUMMED && (summing->base_offsets[i] < 0 || !can_add(array)))
            return INFINITY;
        if (leads_copy(summing, i, &hull))
            work += (double)(hull.end - hull.begin) / array->bytes * WORK_FOR_AN_ELEMENT;
    }
    return work;
}

size_t ae_copy_bytes(const Summing *summing)
{
    size_t bytes = ae_whole_lines(summing->inputs_bytes);
    Hull hull;
    for (int i = 0; i < summing->array_count; i++)
        if (leads_copy(summing, i, &hull))
            bytes += ae_whole_lines(hull.end - hull.begin);
    return bytes;
}

/* A run of elements along an array's last dimension, in the user's array and in a copy. */
typedef struct {
    const AeArray *array;
    char *original, *copy;
    ae_index count, stride;
} Row;

static void visit_rows(Row row, int dimension, void visit(Row row))
{
    if (dimension == row.array->rank) {
        visit(row);
        return;
    }
    const AeDimension *range = &row.array->dimensions[dimension];
    bool is_last = dimension == row.array->rank - 1;
    if (is_last) {
        row.count = range->last - range->first + 1;
        row.stride = range->stride;
    }
    for (ae_index i = range->first; i <= (is_last ? range->first : range->last); i++) {
        Row inner = row;
        inner.original = AE_ADDRESS(row.original, i * range->stride);
        inner.copy = AE_ADDRESS(row.copy, i * range->stride);
        visit_rows(inner, dimension + 1, visit);
    }
}

static void visit_copies(const Summing *summing, const char *inputs, void visit(Row row))
{
    Hull hull;
    for (int i = 0; i < summing->array_count; i++) {
        if (!is_used(summing, i, &hull))
            continue;
        const AeArray *array = &summing->arrays[i];
        void *copy = AE_AT(void *, inputs, summing->base_offsets[i]);
        visit_rows((Row){array, AE_ADDRESS(array->base, array->offset), AE_ADDRESS(copy, array->offset), 1, 0}, 0,
                   visit);
    }
}

/* Runs `action(T)` for the type of the row's elements. Integers are added as unsigned, which wraps. */
#define WITH_ELEMENT_TYPE(row, action) \
    if (row.array->kind == AE_REAL)    \
        switch (row.array->bytes) {    \
        case sizeof(float):            \
            action(float) break;       \
        case sizeof(double):           \
            action(double) break;      \
        default:                       \
            action(long double)        \
        }                              \
    else                               \
        switch (row.array->bytes) {    \
        case 1:                        \
            action(uint8_t) break;     \
        case 2:                        \
            action(uint16_t) break;    \
        case 4:                        \
            action(uint32_t) break;    \
        default:                       \
            action(uint64_t)           \
        }

/* -0.0 is the identity of floating-point addition, and converts to the integers' own. */
#define CLEAR(T)                             \
    for (ae_index i = 0; i < row.count; i++) \
        AE_AT(T, row.copy, i *row.stride) = (T) - 0.0;

/* The box may be only a bound, so the user's array is touched only where the copy changed. */
#define ADD(T)                                                                       \
    for (ae_index i = 0; i < row.count; i++) {                                       \
        T addend = AE_AT(T, row.copy, i * row.stride);                               \
        if (addend != 0 || (row.array->kind == AE_REAL && !signbit((double)addend))) \
            AE_AT(T, row.original, i *row.stride) += addend;                         \
    }

static void clear_row(Row row)
{
    WITH_ELEMENT_TYPE(row, CLEAR)
}

static void add_row(Row row)
{
    WITH_ELEMENT_TYPE(row, ADD)
}

void ae_copy_start(const Summing *summing, char *memory)
{
    memcpy(memory, summing->inputs, summing->inputs_bytes);
    char *next = memory + ae_whole_lines(summing->inputs_bytes);
    Hull hull;
    for (int i = 0; i < summing->array_count; i++)
        if (leads_copy(summing, i, &hull)) {
            AE_AT(void *, memory, summing->base_offsets[i]) = AE_ADDRESS(next, -hull.begin);
            next += ae_whole_lines(hull.end - hull.begin);
        }
    visit_copies(summing, memory, clear_row);
}

void ae_copy_merge(const Summing *summing, const char *memory)
{
    visit_copies(summing, memory, add_row);
}
