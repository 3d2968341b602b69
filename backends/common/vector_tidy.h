/* Clean-ups that the steps of the vectoriser share. Each works in place, on vector code or scalar. */
#pragma once

#include "backends/common/vector.h"

enum { MAX_SUM_TERMS = 12 };

/* An index as a constant plus multiples of distinct atoms, which are whatever is not a sum or a small multiple. */
typedef struct {
    int64_t constant;
    int count;
    Expr *atoms[MAX_SUM_TERMS];
    int64_t factors[MAX_SUM_TERMS];
} IndexSum;

IndexSum index_sum(Expr *index);
int64_t index_sum_factor(const IndexSum *sum, const Variable *variable);
/* The index with its like terms collected. */
Expr *index_tidied(Expr *index);

/* Collects like terms in every subscript, so that equal places are written alike. */
void tidy_subscripts(Stmt *stmt);
/* Drops all that serves no store, no check and no variable from outside. */
void remove_dead_code(Ir *ir, Stmt *block);
/* Within a stage, distinct arrays do not overlap if one is written. */
bool accesses_may_overlap(const Expr *a, const Expr *b);
/* Keeps in a variable each element that a loop updates again and again. */
void promote_elements(Ir *ir, Stmt *block);
/* Gives each vector load a variable, which later loads of the same elements reuse. */
void share_loads(Ir *ir, Stmt *block);
/* Whether each iteration of `loop` has its own elements of the array that `store` writes, as its subscripts alone show.
 */
bool has_elements_of_its_own(const Stmt *loop, const Expr *store);
