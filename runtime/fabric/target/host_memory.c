/* Copies boxes of the user's arrays, storing no byte that the plain program does not. */
#include "host_memory.h"

#include "peek.h"
#include "runtime/core/footprint.h"
#include "runtime/fabric/simulator/memory.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ELEMENT = sizeof(long double _Complex), X87_BYTES = 10 };

typedef struct Undo {
    struct Undo *earlier;
    char *address;
    size_t bytes;
    char old[];
} Undo;

/* Walks the rows of `part`: its runs along the last dimension. */
typedef struct {
    const AeArray *array;
    const AeSpan *held, *part;
    ae_index index[AE_MAX_RANK];
    size_t length;   /* of a row */
    ae_index stride; /* within it */
} Rows;

static bool rows_begin(Rows *rows, const AeArray *array, const AeSpan *held, const AeSpan *part)
{
    *rows = (Rows){array, held, part, .length = 1, .stride = array->bytes};
    for (int d = 0; d < array->rank; d++) {
        if (part[d].last < part[d].first)
            return false;
        rows->index[d] = part[d].first;
    }
    if (array->rank > ae_first_strided(array)) {
        rows->length = (size_t)span_length(part[array->rank - 1]);
        rows->stride = array->dimensions[array->rank - 1].stride;
    }
    return true;
}

static bool rows_next(Rows *rows)
{
    int rank = rows->array->rank;
    for (int d = rank - 1 - (rank > ae_first_strided(rows->array)); d >= 0; d--) {
        if (rows->index[d]++ < rows->part[d].last)
            return true;
        rows->index[d] = rows->part[d].first;
    }
    return false;
}

/* Of the row's first element, in elements from the view's. */
static size_t row_position(const Rows *rows)
{
    ae_index position = 0;
    for (int d = 0; d < rows->array->rank; d++)
        position = position * span_length(rows->held[d]) + (rows->index[d] - rows->held[d].first);
    return (size_t)position;
}

char *ae_element_address(const AeArray *array, const ae_index *index)
{
    void *base = array->table ? ae_row_base(array, index[0]) : array->base;
    uintptr_t offset = (uintptr_t)array->offset;
    for (int d = ae_first_strided(array); d < array->rank; d++)
        offset += (uintptr_t)index[d] * (uintptr_t)array->dimensions[d].stride;
    return AE_ADDRESS(base, offset);
}

/* Cuts the row down to the part between the first and the last element that any tile uses. False if there is none. */
static bool trim(const Usage *usage, Rows *row)
{
    ae_index *index = &row->index[row->array->rank - 1], first = *index;
    for (*index += (ae_index)row->length - 1;
         *index >= first && !usage->region->uses(usage->inputs, usage->band, row->index);)
        --*index;
    ae_index last = *index;
    for (*index = first; *index < last && !usage->region->uses(usage->inputs, usage->band, row->index);)
        ++*index;
    row->length = (size_t)(last - *index + 1);
    return row->length;
}

static bool has_row(const AeArray *array, ae_index row)
{
    const AeDimension *rows = array->table ? array->table->dimensions : NULL;
    return !rows || (rows->first <= row && row <= rows->last);
}

static void copy_run(char *to, const char *from, size_t bytes, Peeker *peeker)
{
    if (!peeker)
        memcpy(to, from, bytes);
    else
        ae_peek_bytes(peeker, to, from, bytes);
}

static void copy_wrapped(const Usage *usage, const Rows *row, char *to, Peeker *peeker)
{
    const AeArray *array = row->array;
    for (size_t i = 0; i < row->length; i++) {
        ae_index index[AE_MAX_RANK];
        memcpy(index, row->index, array->rank * sizeof *index);
        index[array->rank - 1] += (ae_index)i;
        usage->region->wrap(usage->inputs, index);
        bool is_used = has_row(array, index[0]);
        for (int d = 0; d < array->rank; d++)
            is_used &= array->dimensions[d].first <= index[d] && index[d] <= array->dimensions[d].last;
        if (is_used)
            ae_peek_bytes(peeker, to + i * array->bytes, ae_element_address(array, index), array->bytes);
    }
}

size_t ae_gather(const AeArray *array, const AeSpan *held, const AeSpan *part, char *view, Usage usage)
{
    size_t bytes = array->bytes, total = 0;
    bool trims = usage.region && usage.region->uses, wraps = usage.region && usage.region->wrap;
    Peeker *peeker = trims ? NULL : &(Peeker){0};
    Rows rows;
    for (bool more = rows_begin(&rows, array, held, part); more; more = rows_next(&rows)) {
        Rows row = rows;
        if (trims ? !trim(&usage, &row) : !wraps && !has_row(array, row.index[0]))
            continue;
        char *to = view + row_position(&row) * bytes;
        const char *from = wraps ? NULL : ae_element_address(array, row.index);
        if (wraps)
            copy_wrapped(&usage, &row, to, peeker);
        else if (row.stride == (ae_index)bytes)
            copy_run(to, from, row.length * bytes, peeker);
        else
            for (size_t i = 0; i < row.length; i++)
                copy_run(to + i * bytes, AE_ADDRESS(from, (ae_index)i * row.stride), bytes, peeker);
        total += row.length * bytes;
    }
    return total;
}

void ae_store_bytes(Stores *stores, char *address, const char *value, size_t bytes)
{
    if (stores->logged) {
        Undo *undo = ae_sim_allocate(sizeof *undo + bytes);
        *undo = (Undo){stores->newest, address, bytes};
        memcpy(undo->old, address, bytes);
        stores->newest = undo;
    }
    memcpy(address, value, bytes);
}

/* The bytes of a real number, or of one part of a complex one; 0 for other elements. */
static size_t real_bytes(const AeArray *array)
{
    return array->kind == AE_REAL ? array->bytes : array->kind == AE_COMPLEX ? array->bytes / 2U : 0;
}

/* A store of an x87 number leaves its padding alone. */
static bool has_padding(const AeArray *array)
{
    return LDBL_MANT_DIG == 64 && real_bytes(array) == sizeof(long double);
}

size_t ae_significant_bytes(const AeArray *array, size_t *part)
{
    if (has_padding(array))
        *part = sizeof(long double);
    return has_padding(array) ? X87_BYTES : *part;
}

void ae_store_element(Stores *stores, const AeArray *array, char *address, const char *value)
{
    size_t part = array->bytes, significant = ae_significant_bytes(array, &part);
    for (size_t at = 0; at < array->bytes; at += part)
        ae_store_bytes(stores, address + at, value + at, significant);
}

#define ADD_AS(T) (AE_AT(T, sum, 0) = (T)(AE_AT(T, sum, 0) + AE_AT(T, term, 0)))

static void add_real(char *sum, const char *term, size_t bytes)
{
    if (bytes == sizeof(float))
        ADD_AS(float);
    else if (bytes == sizeof(double))
        ADD_AS(double);
    else
        ADD_AS(long double);
}

static void add_integer(char *sum, const char *term, size_t bytes)
{
    if (bytes == sizeof(uint8_t))
        ADD_AS(uint8_t);
    else if (bytes == sizeof(uint16_t))
        ADD_AS(uint16_t);
    else if (bytes == sizeof(uint32_t))
        ADD_AS(uint32_t);
    else if (bytes == sizeof(uint64_t))
        ADD_AS(uint64_t);
    else
        ADD_AS(__uint128_t);
}

static void add(Stores *stores, const AeArray *array, char *address, const char *term)
{
    char sum[LARGEST_ELEMENT];
    memcpy(sum, address, array->bytes);
    size_t real = real_bytes(array);
    if (!real)
        add_integer(sum, term, array->bytes);
    for (size_t part = 0; real && part < array->bytes; part += real)
        add_real(sum + part, term + part, real);
    ae_store_element(stores, array, address, sum);
}

size_t ae_scatter(Stores *stores, const AeArray *array, const AeSpan *held, const AeSpan *part, const char *view,
                  const bool *stored)
{
    size_t bytes = array->bytes, total = 0;
    bool summed = array->flags & AE_ARRAY_SUMMED;
    Rows rows;
    for (bool more = rows_begin(&rows, array, held, part); more; more = rows_next(&rows)) {
        size_t position = row_position(&rows);
        const char *from = view + position * bytes;
        total += rows.length * (bytes + (stored != NULL));
        if (stored && !memchr(stored + position, true, rows.length))
            continue;
        char *to = ae_element_address(array, rows.index);
        if (!stored && !summed && rows.stride == (ae_index)bytes && !has_padding(array)) {
            ae_store_bytes(stores, to, from, rows.length * bytes);
            continue;
        }
        for (size_t i = 0; i < rows.length; i++)
            if (!stored || stored[position + i])
                (summed ? add : ae_store_element)(stores, array, AE_ADDRESS(to, (ae_index)i * rows.stride),
                                                  from + i * bytes);
    }
    return total;
}

void ae_stores_end(Stores *stores, bool take_back)
{
    while (stores->newest) {
        Undo *undo = stores->newest;
        stores->newest = undo->earlier;
        if (take_back)
            memcpy(undo->address, undo->old, undo->bytes);
        free(undo);
    }
}
