/* C's conversions and operators, on values that are already lowered. */
#pragma once

#include "aecute/ir/place.h"

Expr *zero_of(const Type *type);
/* Whether it compares unequal to 0. */
Expr *truth_of(Expr *value);
/* As by assignment. Spans keep the index type. */
Expr *converted(const Type *type, Expr *value);
/* C's integer promotions. */
Expr *promoted(Expr *value);

Expr *complex_of(const Type *type, Expr *real, Expr *imaginary);
const Type *complex_part_type(const Type *type);
/* These two also take a real value. */
Expr *real_part(Expr *value);
Expr *imaginary_part(Expr *value);

/* The operands are converted as clang leaves them: alike, but a real one beside a complex one stays real. */
Expr *arithmetic(Op op, Expr *left, Expr *right);
/* Calls the version of a <math.h> function that suits the type of its first argument. */
Expr *math_call(const Type *result, const char *name, int count, Expr *const *arguments);

/* The address `index` elements on from `pointer`; `element` gives their stride. */
Expr *pointer_plus(Expr *pointer, Subscript element, Expr *index);
/* `to - from` in such elements. */
Expr *pointer_distance(Expr *to, Expr *from, Subscript element);
