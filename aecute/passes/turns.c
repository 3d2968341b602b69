/* Bounds a loop's turns through the clamps on its bounds. */
#include "aecute/passes/turns.h"

#include "aecute/passes/polynomial.h"
#include "aecute/passes/widen.h"

/* Of the expressions that a bound is the least or the greatest of. */
enum { MAX_CANDIDATES = 16 };

/* Adds sums that are each at least `index` + `added` if `extreme` is OP_MIN, and at most that if it is OP_MAX. */
static void add_candidates(Effects *around, Expr *index, Expr *added, Op extreme, GPtrArray *candidates)
{
    if (candidates->len >= MAX_CANDIDATES)
        return;
    Ring *ring = ring_new(around->ir);
    const Polynomial *sum = polynomial_of(ring, expr_add(widened_index(around, index), added));
    g_ptr_array_add(candidates, polynomial_expr(sum));
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        Expr *leaf = term->degree == 1 && term->coefficient == 1 ? ring->leaves->pdata[term->leaves[0]] : NULL;
        Expr *value = leaf;
        while (value && (value->kind == EXPR_VARIABLE ||
                         (value->kind == EXPR_CONVERT && type_contains(value->type, value->operands[0]->type))))
            value = value->count ? value->operands[0] : g_hash_table_lookup(around->definitions, value->variable);
        for (int i = 0; value && expr_is_binary(value, extreme) && value->type->is_signed && i < 2; i++)
            add_candidates(around, value->operands[i], expr_subtract(polynomial_expr(sum), leaf), extreme, candidates);
    }
}

int64_t most_turns(Effects *around, const Stmt *loop)
{
    GPtrArray *firsts = ir_list(around->ir), *ends = ir_list(around->ir);
    add_candidates(around, loop->value, expr_index(around->ir, 0), OP_MAX, firsts);
    add_candidates(around, loop->limit, expr_index(around->ir, 0), OP_MIN, ends);
    int64_t most = -1;
    FOR_EACH (Expr, first, firsts)
        FOR_EACH (Expr, end, ends) {
            /* What changes may differ between the two definitions. */
            const Expr *turns = effects_is_stable(around, first) ? expr_collected(expr_subtract(end, first)) : NULL;
            if (turns && turns->kind == EXPR_INTEGER && (most < 0 || turns->integer < most))
                most = MAX(turns->integer, 0);
        }
    return most;
}
