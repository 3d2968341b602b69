/* A dense copy of a box of an array, in a faster memory. */
#pragma once

#include "backends/opencl/device_stage.h"

typedef struct {
    const Array *array;
    const Array *stand_in; /* what accesses to the copy name as their array */
    Expr *data, *elements, *first[MAX_RANK], *count[MAX_RANK], *pitch[MAX_RANK];
} Copy;

/* Declares in `sizes` the part of the inclusive box that is within the array's, which is all that the buffer has. It is
 * empty if the array is absent. Without a box, that is the array's. The caller declares `data`. */
Copy *copy_new(const Array *array, const char *suffix, Expr *const *first, Expr *const *last, Stmt *sizes);
Expr *copy_bytes(const Copy *copy);
/* The copy's element for an access to the array. */
Expr *copy_element(const Copy *copy, const Expr *access);
/* A loop over every `step`th element from `first`, with the declarations that `*element` needs in its body. That is an
 * access to the array, made from the `example` of one. */
Stmt *copy_loop(const Copy *copy, Expr *first, Expr *step, const Expr *example, Expr **element);
