/* The memory that a stage uses. Each member of a struct is an array of its own. */
#pragma once

#include "aecute/ir/place.h"

/* The bound of an empty box, printed as the runtime's AE_FAR. Sums of a few do not overflow. */
#define FAR_INDEX (INT64_MAX / 4)

typedef enum {
    EXTENT_EXACT,   /* on each dimension the first and the last index are certainly used, so the memory exists */
    EXTENT_BOUND,   /* covers what is used, but may reach beyond the object: fit for overlap tests, not for copying */
    EXTENT_UNKNOWN, /* only while planning */
} ExtentKind;

/* Element (i0, i1, ...) lies at base + offset + the sum of i[d] * strides[d]. Flat indexing has been taken apart, so
 * `a[y * w + x]` has rank 2. Every access to the array has these same dimensions. */
typedef struct Array Array;
struct Array {
    const char *name; /* as the user writes it */
    const Type *element;
    Expr *base; /* a variable; NULL if `table` is set */
    /* For `float **`: the array, of rank 1, that holds the rows' addresses. Dimension 0 is then the index into it, has
     * no stride, and is not among the subscripts of an access, whose base is an access to the table. */
    const Array *table;
    int64_t offset;
    int rank;
    Expr *strides[MAX_RANK]; /* in bytes, fixed during the stage, of either sign */

    bool read, written;
    bool local;   /* declared within the stage: it has no extent and is not among the stage's arrays */
    bool hoisted; /* only the setup and the finish use it, so it matters to the overlap test alone */
    bool scratch; /* AE_SCRATCH */
    /* The plan's own, of rank 1 and from index 0: the launch declares `base` and finds the memory, after the setup. No
     * tile reads what none has stored, and nothing reads it after the stage. */
    bool temporary;
    /* Tiles only add to its elements, in an order that may change, and nothing else uses `base`. Tiles that run at the
     * same time need copies of their own, which start at 0 (-0.0) and are added to it where they changed. */
    bool summed;
    int family; /* arrays of one family are known not to overlap: members of one struct, or distinct objects */

    /* The box that the whole stage uses, inclusive, and empty if any last < first. The stage's setup declares these. */
    ExtentKind extent;
    bool exists; /* though only a bound, all of it may be read: the user's declarations say so */
    Variable *first[MAX_RANK], *last[MAX_RANK];
    /* Of a table's rows, which may be as short as a triangle's: the box of (column - row, column + row); or NULL. */
    Array *diagonals;
    /* Of rank 1, or NULL: the byte offsets of the lowest and the highest element, once the inspector has run. The
     * corners of a box may lie beyond them, in a neighbouring object. */
    Array *reach;
};
