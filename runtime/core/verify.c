/* Compares what a stage's tiles left with what its original did. */
#include "runtime/core/footprint.h"
#include "runtime/core/store_log.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ELEMENT_BYTES = 2 * sizeof(long double), TEXT_BYTES = 512 };

typedef struct {
    AeKind kind;
    int bytes;
    const char *expected, *found;
} Pair;

static bool is_real(AeKind kind, int bytes)
{
    return kind == AE_REAL && bytes >= (int)sizeof(float);
}

static long double real_at(const char *value, int bytes)
{
    if (bytes == sizeof(float))
        return AE_AT(float, value, 0);
    return bytes == sizeof(double) ? AE_AT(double, value, 0) : AE_AT(long double, value, 0);
}

static Pair part_of_complex(Pair pair, int part)
{
    ae_index offset = (ae_index)part * pair.bytes / 2;
    return (Pair){AE_REAL, pair.bytes / 2, pair.expected + offset, pair.found + offset};
}

/* Loose values agree in the first third of the digits of `magnitude`, the largest value of their kind. */
static bool agree(Pair pair, bool loose, long double magnitude)
{
    if (pair.kind == AE_COMPLEX)
        return agree(part_of_complex(pair, 0), loose, magnitude) && agree(part_of_complex(pair, 1), loose, magnitude);
    if (!is_real(pair.kind, pair.bytes))
        return memcmp(pair.expected, pair.found, pair.bytes) == 0;
    long double expected = real_at(pair.expected, pair.bytes), found = real_at(pair.found, pair.bytes);
    if (isnan(expected) || isnan(found))
        return isnan(expected) && isnan(found);
    if (expected == found)
        return loose || !signbit(expected) == !signbit(found);
    long double tolerance = pair.bytes == sizeof(float) ? 4e-3L : 6e-6L;
    return loose && isfinite(expected) && fabsl(expected - found) <= tolerance * fmaxl(magnitude, fabsl(expected));
}

static unsigned long long bits_at(const char *value, int bytes)
{
    switch (bytes) {
    case 1:
        return AE_AT(uint8_t, value, 0);
    case 2:
        return AE_AT(uint16_t, value, 0);
    case 4:
        return AE_AT(uint32_t, value, 0);
    default:
        return AE_AT(uint64_t, value, 0);
    }
}

static void describe_value(char text[TEXT_BYTES], AeKind kind, int bytes, const char *value)
{
    int digits = bytes == sizeof(float) ? FLT_DECIMAL_DIG : bytes == sizeof(double) ? DBL_DECIMAL_DIG : DECIMAL_DIG;
    int spare_bits = 64 - 8 * bytes;
    if (is_real(kind, bytes))
        snprintf(text, TEXT_BYTES, "%.*Lg", digits, real_at(value, bytes));
    else if (kind == AE_COMPLEX)
        snprintf(text, TEXT_BYTES, "%.17Lg%+.17Lgi", real_at(value, bytes / 2), real_at(value + bytes / 2, bytes / 2));
    else if (kind == AE_SIGNED && spare_bits >= 0)
        snprintf(text, TEXT_BYTES, "%lld", (long long)(bits_at(value, bytes) << spare_bits) >> spare_bits);
    else if (spare_bits >= 0)
        snprintf(text, TEXT_BYTES, kind == AE_UNSIGNED ? "%llu" : "%#llx", bits_at(value, bytes));
    else
        snprintf(text, TEXT_BYTES, "{%#llx, %#llx}", bits_at(value, 8), bits_at(value + 8, 8));
}

static _Noreturn void stop_at_difference(AeLaunch *launch, const char *place, Pair pair)
{
    char expected[TEXT_BYTES], found[TEXT_BYTES];
    describe_value(expected, pair.kind, pair.bytes, pair.expected);
    describe_value(found, pair.kind, pair.bytes, pair.found);
    const AeKernel *kernel = launch->record->kernel;
    ae_report_add(launch, "differences", 1);
    ae_stop("%s:%d: AECUTE_VERIFY: kernel '%s' differs from the original code: %s is %s, but should be %s",
            kernel->file, kernel->line, kernel->name, place, found, expected);
}

void ae_verify_scalar(AeLaunch *launch, const char *name, AeKind kind, int bytes, bool loose, const void *expected,
                      const void *found)
{
    Pair pair = {kind, bytes, expected, found};
    if (!agree(pair, loose, launch->log->magnitude))
        stop_at_difference(launch, name, pair);
    ae_report_add(launch, "rounded", !agree(pair, false, 0));
}

/* An element of one of the stage's arrays. */
typedef struct {
    const AeArray *array;
    ae_index indices[AE_MAX_RANK];
} Element;

static bool locate_from(const AeArray *array, const void *base, const char *address, ae_index *indices)
{
    Hull hull;
    return base && ae_array_hull(array, &hull) == HULL_FOUND &&
           ae_array_locate(array, (ae_index)((uintptr_t)address - (uintptr_t)base) - hull.begin, indices);
}

/* Rows are tried from the one in `indices` onwards, since the log meets them in the order of their stores. */
static bool locate(const AeArray *array, const char *address, ae_index *indices)
{
    if (!array->table)
        return locate_from(array, array->base, address, indices);
    const AeDimension *rows = &array->dimensions[0];
    ae_index row = indices[0];
    for (ae_index tried = rows->first; array->table->base && tried <= rows->last; tried++, row++) {
        row = row < rows->first || row > rows->last ? rows->first : row;
        if (locate_from(array, ae_row_base(array, row), address, indices)) {
            indices[0] = row;
            return true;
        }
    }
    return false;
}

/* `element` holds the last one that was found. Its array is NULL if the address is in none. */
static void find_element(Element *element, const AeArray *arrays, int count, const char *address)
{
    if (element->array && locate(element->array, address, element->indices))
        return;
    for (element->array = arrays; element->array < arrays + count; element->array++)
        if (element->array->flags & AE_ARRAY_WRITTEN && locate(element->array, address, element->indices))
            return;
    element->array = NULL;
}

/* The indices take the place of the "[]" in a name such as "points[].x", and otherwise follow it. */
static void describe_element(char text[TEXT_BYTES], const Element *element, const char *address)
{
    const AeArray *array = element->array;
    if (!array) {
        snprintf(text, TEXT_BYTES, "the value at %p", (const void *)address);
        return;
    }
    const char *gap = strstr(array->name, "[]"), *rest = gap ? gap : "";
    while (strncmp(rest, "[]", 2) == 0)
        rest += 2;
    snprintf(text, TEXT_BYTES, "%.*s", gap ? (int)(gap - array->name) : TEXT_BYTES / 2, array->name);
    for (int d = 0; d < array->rank; d++)
        snprintf(text + strlen(text), TEXT_BYTES - strlen(text), "[%lld]", element->indices[d]);
    snprintf(text + strlen(text), TEXT_BYTES - strlen(text), "%s", rest);
}

static void measure_stored_reals(AeLaunch *launch)
{
    char value[MAX_ELEMENT_BYTES] = {0};
    for (const LogPage *page = launch->log->first; page; page = page->next)
        for (int at = 0; at < LOG_PAGE_BYTES; at++) {
            Mark mark = page->marks[at];
            if (!is_real(mark.kind, mark.bytes))
                continue;
            ae_log_read(launch->log, page->address + at, mark.bytes, value);
            ae_verify_magnitude(launch, real_at(value, mark.bytes));
        }
}

void ae_verify_arrays(AeLaunch *launch, const AeArray *arrays, int count, bool loose)
{
    StoreLog *log = launch->log;
    Element element = {0};
    char expected[MAX_ELEMENT_BYTES] = {0}, place[TEXT_BYTES];
    ae_index rounded = 0;
    measure_stored_reals(launch);
    for (const LogPage *page = log->first; page; page = page->next)
        for (int at = 0; at < LOG_PAGE_BYTES; at++) {
            if (!page->marks[at].bytes)
                continue;
            Pair pair = {page->marks[at].kind, page->marks[at].bytes, expected, page->address + at};
            ae_log_read(log, pair.found, pair.bytes, expected);
            if (agree(pair, false, 0))
                continue;
            if (count)
                find_element(&element, arrays, count, pair.found);
            int flags = element.array ? element.array->flags : 0;
            rounded += !(flags & AE_ARRAY_SCRATCH);
            if (flags & AE_ARRAY_SCRATCH || agree(pair, loose || flags & AE_ARRAY_SUMMED, log->magnitude))
                continue;
            describe_element(place, &element, pair.found);
            stop_at_difference(launch, place, pair);
        }
    ae_report_add(launch, "rounded", rounded);
    ae_verify_discard(launch);
}
