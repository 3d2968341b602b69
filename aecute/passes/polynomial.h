/* Integer polynomials whose unknowns, the *leaves*, are expressions of the index type. They are immutable. */
#pragma once

#include "aecute/ir/stmt.h"

enum { MAX_DEGREE = 6 };

/* The leaves that some polynomials share, numbered in order of appearance. */
typedef struct {
    Ir *ir;
    GPtrArray *leaves;
    GHashTable *numbers;
} Ring;

typedef struct {
    int64_t coefficient;
    int degree;
    int leaves[MAX_DEGREE]; /* ascending */
} Term;

/* Terms by falling degree, so a constant comes last. NULL stands for one that grew too large, and spreads. */
typedef struct {
    Ring *ring;
    int count;
    const Term *terms;
} Polynomial;

Ring *ring_new(Ir *ir);
const Polynomial *polynomial_constant(Ring *ring, int64_t value);
const Polynomial *polynomial_leaf(Ring *ring, Expr *leaf);
const Polynomial *polynomial_term(Ring *ring, Term term);
/* a + factor * b */
const Polynomial *polynomial_add(const Polynomial *a, int64_t factor, const Polynomial *b);
const Polynomial *polynomial_multiply(const Polynomial *a, const Polynomial *b);
/* Every coefficient must be a multiple of `divisor`. */
const Polynomial *polynomial_divide(const Polynomial *polynomial, int64_t divisor);
bool polynomial_equal(const Polynomial *a, const Polynomial *b);
/* The greatest common divisor of `start` and the coefficients. */
int64_t polynomial_content(const Polynomial *polynomial, int64_t start);
/* Whether `divisor` divides `term`, coefficient and all. */
bool term_divide(const Term *term, const Term *divisor, Term *quotient);

/* Of an expression of the index type, opening only its own sums and products. Never NULL. */
const Polynomial *polynomial_of(Ring *ring, Expr *expr);
Expr *polynomial_expr(const Polynomial *polynomial);
/* Collects like terms. */
Expr *expr_collected(Expr *expr);
/* Collects like terms in every subscript, so that equal places are written alike. */
void tidy_subscripts(Stmt *stmt);
/* What `expr` gains when `variable` grows by 1, if that does not depend on `variable`; else NULL. */
Expr *expr_slope(Expr *expr, Variable *variable);
