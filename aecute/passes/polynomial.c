/* Integer polynomials over expressions. */
#include "aecute/passes/polynomial.h"

#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 64 };
/* Far enough from overflow that products with sizes stay exact; hashes have larger ones, and stay whole. */
#define MAX_COEFFICIENT (INT64_C(1) << 44)

Ring *ring_new(Ir *ir)
{
    return IR_NEW(ir, Ring, ir, ir_list(ir), expr_table(ir));
}

static int compare_terms(const void *left, const void *right)
{
    const Term *a = left, *b = right;
    if (a->degree != b->degree)
        return b->degree - a->degree;
    for (int i = 0; i < a->degree; i++)
        if (a->leaves[i] != b->leaves[i])
            return a->leaves[i] - b->leaves[i];
    return 0;
}

static const Polynomial *collect(Ring *ring, Term *terms, int count)
{
    qsort(terms, count, sizeof *terms, compare_terms);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (terms[i].coefficient > MAX_COEFFICIENT || terms[i].coefficient < -MAX_COEFFICIENT)
            return NULL;
        if (kept && compare_terms(&terms[kept - 1], &terms[i]) == 0)
            terms[kept - 1].coefficient += terms[i].coefficient;
        else
            terms[kept++] = terms[i];
        kept -= terms[kept - 1].coefficient == 0;
    }
    return kept > MAX_TERMS ? NULL
                            : IR_NEW(ring->ir, Polynomial, ring, kept, ir_copy(ring->ir, terms, kept * sizeof *terms));
}

const Polynomial *polynomial_term(Ring *ring, Term term)
{
    return collect(ring, &term, 1);
}

const Polynomial *polynomial_constant(Ring *ring, int64_t value)
{
    return polynomial_term(ring, (Term){.coefficient = value});
}

const Polynomial *polynomial_leaf(Ring *ring, Expr *leaf)
{
    if (!g_hash_table_contains(ring->numbers, leaf)) {
        g_hash_table_insert(ring->numbers, leaf, GINT_TO_POINTER(ring->leaves->len));
        g_ptr_array_add(ring->leaves, leaf);
    }
    return polynomial_term(ring, (Term){1, 1, {GPOINTER_TO_INT(g_hash_table_lookup(ring->numbers, leaf))}});
}

const Polynomial *polynomial_add(const Polynomial *a, int64_t factor, const Polynomial *b)
{
    if (!a || !b)
        return NULL;
    Term terms[2 * MAX_TERMS];
    memcpy(terms, a->terms, a->count * sizeof *terms);
    for (int i = 0; i < b->count; i++) {
        terms[a->count + i] = b->terms[i];
        if (__builtin_mul_overflow(factor, b->terms[i].coefficient, &terms[a->count + i].coefficient))
            return NULL;
    }
    return collect(a->ring, terms, a->count + b->count);
}

static bool term_multiply(const Term *a, const Term *b, Term *product)
{
    product->degree = a->degree + b->degree;
    if (product->degree > MAX_DEGREE || __builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient))
        return false;
    for (int i = 0, j = 0; i + j < product->degree;) {
        int *next = &product->leaves[i + j];
        *next = j == b->degree || (i < a->degree && a->leaves[i] < b->leaves[j]) ? a->leaves[i++] : b->leaves[j++];
    }
    return true;
}

const Polynomial *polynomial_multiply(const Polynomial *a, const Polynomial *b)
{
    if (!a || !b || a->count * b->count > 4 * MAX_TERMS)
        return NULL;
    Term terms[4 * MAX_TERMS];
    int count = 0;
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            if (!term_multiply(&a->terms[i], &b->terms[j], &terms[count++]))
                return NULL;
    return collect(a->ring, terms, count);
}

const Polynomial *polynomial_divide(const Polynomial *polynomial, int64_t divisor)
{
    Term terms[MAX_TERMS];
    for (int i = 0; i < polynomial->count; i++) {
        terms[i] = polynomial->terms[i];
        terms[i].coefficient /= divisor;
    }
    return collect(polynomial->ring, terms, polynomial->count);
}

bool polynomial_equal(const Polynomial *a, const Polynomial *b)
{
    const Polynomial *difference = polynomial_add(a, -1, b);
    return difference && difference->count == 0;
}

int64_t polynomial_content(const Polynomial *polynomial, int64_t start)
{
    for (int i = 0; i < polynomial->count; i++)
        for (int64_t other = llabs(polynomial->terms[i].coefficient); other;) {
            int64_t remainder = start % other;
            start = other;
            other = remainder;
        }
    return start;
}

bool term_divide(const Term *term, const Term *divisor, Term *quotient)
{
    *quotient = (Term){.coefficient = term->coefficient / divisor->coefficient};
    int matched = 0;
    for (int i = 0; i < term->degree; i++)
        if (matched < divisor->degree && term->leaves[i] == divisor->leaves[matched])
            matched++;
        else
            quotient->leaves[quotient->degree++] = term->leaves[i];
    return matched == divisor->degree && term->coefficient % divisor->coefficient == 0;
}

const Polynomial *polynomial_of(Ring *ring, Expr *expr)
{
    const Polynomial *opened = NULL;
    if (expr->kind == EXPR_INTEGER)
        opened = polynomial_constant(ring, expr->integer);
    else if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE)
        opened = polynomial_add(polynomial_constant(ring, 0), -1, polynomial_of(ring, expr->operands[0]));
    else if (expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY) {
        const Polynomial *left = polynomial_of(ring, expr->operands[0]),
                         *right = polynomial_of(ring, expr->operands[1]);
        opened = expr->op == OP_MULTIPLY ? polynomial_multiply(left, right)
                                         : polynomial_add(left, expr->op == OP_ADD ? 1 : -1, right);
    }
    return opened ? opened : polynomial_leaf(ring, expr);
}

static Expr *term_magnitude(const Ring *ring, const Term *term)
{
    Expr *product = expr_index(ring->ir, llabs(term->coefficient));
    for (int i = 0; i < term->degree; i++)
        product = expr_multiply(product, ring->leaves->pdata[term->leaves[i]]);
    return product;
}

Expr *polynomial_expr(const Polynomial *polynomial)
{
    Expr *sum = NULL;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < polynomial->count; i++) {
            /* What is added, what is subtracted, then the constant. */
            const Term *term = &polynomial->terms[i];
            if (pass != (term->degree == 0 ? 2 : term->coefficient < 0))
                continue;
            Expr *magnitude = term_magnitude(polynomial->ring, term);
            if (sum)
                sum = expr_binary(term->coefficient < 0 ? OP_SUBTRACT : OP_ADD, sum, magnitude);
            else
                sum = term->coefficient < 0 ? expr_unary(OP_NEGATE, magnitude) : magnitude;
        }
    return sum ? sum : expr_index(polynomial->ring->ir, 0);
}

Expr *expr_collected(Expr *expr)
{
    return polynomial_expr(polynomial_of(ring_new(expr->type->ir), expr));
}

Expr *expr_slope(Expr *expr, Variable *variable)
{
    Expr *next = expr_replace(expr, variable, expr_plus(expr_variable(variable), 1));
    Expr *slope = expr_collected(expr_subtract(next, expr));
    return expr_uses(slope, variable) ? NULL : slope;
}

static Expr *tidy_access(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_ACCESS)
        return expr;
    Place place = place_of(expr);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = expr_collected(place.subscripts[d].index);
    return expr_at(expr_access(expr->type, &place), expr->at);
}

void tidy_subscripts(Stmt *stmt)
{
    stmt_rewrite(stmt, tidy_access, NULL);
}
