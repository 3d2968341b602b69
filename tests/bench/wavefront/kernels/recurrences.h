/* Recurrences as textbooks write them, built by Æcute and by gcc alone. */
#pragma once

#include <stdbool.h>

/* All the arrays are large enough for any of the recurrences. */
typedef struct {
    int m, n;
    const char *a, *b;
    const float *x, *y;
    const void *image; /* m x n, of bytes or of floats */
    void *rows;        /* working space for three */
    void *matrix;      /* m + 1 rows of n + 1, which start as zeros */
} Problem;

typedef struct {
    const char *name;
    double (*run)(const Problem *problem);
    bool stores_matrix;
} Recurrence;

/* These end with an entry that has no name. */
extern const Recurrence recurrences_ours[], recurrences_native[];
