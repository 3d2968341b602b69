/* The bytes that the box of an array covers. */
#pragma once

#include <aecute/core.h>

#include <stdbool.h>

/* Addresses from `begin` up to but not including `end`. */
typedef struct {
    ae_index begin, end;
} Hull;

typedef enum { HULL_EMPTY, HULL_FOUND, HULL_TOO_LARGE } HullStatus;

/* So far from the limits of ae_index that a few hulls and addresses can be added without a check. */
#define HULL_LIMIT (1LL << 60)

/* For an array with a table, dimension 0 chooses a row and is no part of the box. */
static inline int ae_first_strided(const AeArray *array)
{
    return array->table != 0;
}

/* 0 if it has no table. */
static inline ae_index ae_table_rows(const AeArray *array)
{
    return array->table ? array->dimensions[0].last - array->dimensions[0].first + 1 : 0;
}

static inline bool ae_array_is_empty(const AeArray *array)
{
    for (int d = 0; d < array->rank; d++)
        if (array->dimensions[d].last < array->dimensions[d].first)
            return true;
    return false;
}

/* Relative to the base of the array, or of any of its rows. */
static inline HullStatus ae_array_hull(const AeArray *array, Hull *hull)
{
    ae_index begin = array->offset, end = array->offset + array->bytes;
    for (int d = 0; d < array->rank; d++) {
        const AeDimension *dimension = &array->dimensions[d];
        ae_index first, last;
        if (dimension->last < dimension->first || __builtin_mul_overflow(dimension->first, dimension->stride, &first) ||
            __builtin_mul_overflow(dimension->last, dimension->stride, &last) ||
            __builtin_add_overflow(begin, ae_min(first, last), &begin) ||
            __builtin_add_overflow(end, ae_max(first, last), &end))
            return ae_array_is_empty(array) ? HULL_EMPTY : HULL_TOO_LARGE;
    }
    *hull = (Hull){begin, end};
    return begin < -HULL_LIMIT || end > HULL_LIMIT ? HULL_TOO_LARGE : HULL_FOUND;
}

/* Bytes that certainly exist, relative to the base; there may be none. Each dimension's ends are used, but with any of
 * the other indices. So what is certain is the longest dimension, less what the others can add at each end. */
static inline Hull ae_array_existing(const AeArray *array)
{
    Hull hull;
    if (array->table || !(array->flags & AE_ARRAY_EXACT) || ae_array_hull(array, &hull) != HULL_FOUND)
        return (Hull){0, 0};
    ae_index longest = 0;
    for (int d = 0; d < array->rank; d++) {
        const AeDimension *range = &array->dimensions[d];
        longest = ae_max(longest, (range->last - range->first) * __builtin_llabs(range->stride));
    }
    ae_index others = hull.end - hull.begin - array->bytes - longest;
    return (Hull){hull.begin + others, ae_max(hull.end - others, hull.begin + others)};
}

/* Found without touching it. It may change errno. */
bool ae_is_readable(ae_index address);
/* What is read ahead of a stage, in case it is used, may lie in a neighbouring object. */
#define AE_READS_ANY_OBJECT __attribute__((no_sanitize_address))

/* The base of a row, which must be within the box of the array's table. */
AE_READS_ANY_OBJECT static inline char *ae_row_base(const AeArray *array, ae_index row)
{
    const AeArray *table = array->table;
    return AE_AT(void *, table->base, table->offset + row * table->dimensions[0].stride);
}

/* These take arrays whose hulls were found. */

/* Whether each dimension's stride is at least the length of all that lies within it, so no two elements overlap. */
bool ae_array_nests(const AeArray *array);
/* Whether two boxes share a byte, if the second one's hull begins `distance` bytes after the first one's. Each step of
 * the search is taken from `budget`; when that runs out the answer is true. */
bool ae_boxes_meet(const AeArray *first, const AeArray *second, ae_index distance, ae_index *budget);
/* Finds the element of a nesting array that starts `offset` bytes into its hull. Leaves a row's index alone. */
bool ae_array_locate(const AeArray *array, ae_index offset, ae_index *indices);
