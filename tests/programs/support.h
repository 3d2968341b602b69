/* What the test programs share: their size, seeded inputs that are freed at exit, and hashes of results. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int size_argument(int argc, char **argv, int usual)
{
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : usual;
}

static inline int power_of_two_from(int size)
{
    int power = 1;
    while (power < size)
        power *= 2;
    return power;
}

static void **allocations;
static size_t allocation_count;

static inline void free_allocations(void)
{
    while (allocation_count > 0)
        free(allocations[--allocation_count]);
    free(allocations);
}

/* Zeroed, and of exactly this size, so that a sanitizer sees any access beyond it. Call it from one thread only. */
static inline void *allocate(size_t count, size_t size)
{
    if (!allocations)
        atexit(free_allocations);
    void *block = calloc(count, size);
    void **longer = realloc(allocations, (allocation_count + 1) * sizeof *longer);
    if (!block || !longer)
        abort();
    allocations = longer;
    return allocations[allocation_count++] = block;
}

/* 24 bits. C leaves the order of a call's arguments open, so draw at most once in each statement. */
static inline uint32_t next_random(void)
{
    static uint32_t state = 2463534242u;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

static inline int random_below(int limit)
{
    return (int)((uint64_t)next_random() * (uint64_t)limit >> 24);
}

static inline float random_unit(void)
{
    return (float)next_random() / 16777216.0f;
}

/* The arrays are untyped, so that they convert to any pointer to rows. Real numbers lie in [0, 1). */
static inline void *random_floats(size_t count)
{
    float *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_unit();
    return values;
}

static inline void *random_doubles(size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = next_random() / 16777259.0;
    return values;
}

static inline void *random_ints(size_t count, int limit)
{
    int *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_below(limit);
    return values;
}

static inline void *random_bytes(size_t count, int limit)
{
    uint8_t *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (uint8_t)random_below(limit);
    return values;
}

/* Symmetric and diagonally dominant, hence positive definite: no solver needs to pivot on it. */
static inline void *random_definite_matrix(size_t n)
{
    double *matrix = random_doubles(n * n);
    for (size_t i = 0; i < n; i++) {
        matrix[i * n + i] += (double)n;
        for (size_t j = 0; j < i; j++)
            matrix[j * n + i] = matrix[i * n + j];
    }
    return matrix;
}

/* The n + 1 offsets of n compressed rows, each with fewer than `limit` entries. */
static inline int *random_offsets(size_t n, int limit)
{
    int *offsets = allocate(n + 1, sizeof *offsets);
    for (size_t i = 0; i < n; i++)
        offsets[i + 1] = offsets[i] + random_below(limit);
    return offsets;
}

static inline void print_hash(const char *name, const void *data, size_t bytes)
{
    const unsigned char *byte = data;
    unsigned long long hash = 14695981039346656037ull;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ byte[i]) * 1099511628211ull;
    printf("%s %016llx\n", name, hash);
}

/* Every bit counts, so the elements must hold no padding and no NaN. */
#define PRINT_ARRAY(array, count) print_hash(#array, array, (size_t)(count) * sizeof *(array))

#endif
