/* Places in memory: base + sum of index * pitch * bytes over the subscripts + offset. */
#pragma once

#include "aecute/ir/expr.h"

enum { MAX_RANK = 12 };

/* The constant half of an EXPR_ACCESS or EXPR_ADDRESS, whose operands are the base, then index, pitch and extent of
 * each subscript. Read both halves through place_of. */
struct Layout {
    int rank;
    int64_t offset;
    int64_t bytes[MAX_RANK];
    const char *members[MAX_RANK + 1];
    int origin;
    const struct Array *array;
};

typedef struct {
    Expr *index;  /* these three have the index type */
    Expr *pitch;  /* the part of the stride known only at run time, such as a VLA's row length; else 1 */
    Expr *extent; /* as declared, or 0 */
    int64_t bytes;
} Subscript;

/* `p->m[i]` has subscripts 0 and i. An object has only those that the user writes: `s.m[i]` has i. */
typedef struct {
    Expr *base; /* a pointer */
    int rank;
    Subscript subscripts[MAX_RANK];
    int64_t offset;                    /* of all the members on the way */
    const char *members[MAX_RANK + 1]; /* ".position.x" as written before each subscript and after the last, or NULL */
    int origin;                        /* tells the accesses in the source apart, and survives rewriting */
    const struct Array *array;         /* in a stage's tile: which of the stage's arrays this is */
} Place;

Place place_of(const Expr *access_or_address);
/* If the base is itself an EXPR_ADDRESS the two places are joined, so `(a + i)[j]` is `a[i + j]`. An origin of 0 is
 * replaced by a new one. */
Expr *expr_access(const Type *type, const Place *place);
Expr *expr_address(const Place *place);
/* `base[index]`, for elements of `type`. */
Expr *expr_element(const Type *type, Expr *base, Expr *index);

/* In bytes, as expressions of the index type. */
Expr *subscript_stride(const Subscript *subscript);
Expr *place_byte_offset(const Place *place);
