/* Hoists integer arithmetic, from statements that every turn of a loop runs. */
#include "backends/common/hoist.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "backends/common/vector.h"

typedef struct {
    Stmt *before;        /* receives the declarations */
    GHashTable *changed; /* in the loop */
    GHashTable *hoisted; /* Expr to the variable that holds it */
    GHashTable *ours;    /* the variables that hoisting has made, which are never assigned */
} Hoister;

/* Sums, products and clamps of scalar integers. A vector has no meaning outside the block that gives its shape. */
static bool is_invariant(const Hoister *hoister, const Expr *expr)
{
    bool is_cheap = expr->kind == EXPR_BINARY ? expr->op <= OP_MULTIPLY || expr->op == OP_MIN || expr->op == OP_MAX ||
                                                    op_is_comparison(expr->op)
                    : expr->kind == EXPR_VARIABLE ? !g_hash_table_contains(hoister->changed, expr->variable)
                                                  : expr->kind == EXPR_INTEGER || expr->kind == EXPR_UNARY ||
                                                        expr->kind == EXPR_SELECT || expr->kind == EXPR_CONVERT;
    if (!is_cheap || !type_is_integral(expr->type) || expr->type->lane)
        return false;
    for (int i = 0; i < expr->count; i++)
        if (!is_invariant(hoister, expr->operands[i]))
            return false;
    return true;
}

/* The loop may not run at all. An index has room to spare, but a narrower integer must then not overflow. */
static Expr *safe_ahead(Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if ((part->kind == EXPR_BINARY || part->kind == EXPR_UNARY) && part->type->bytes < 8)
            return expr_speculated(expr);
    return expr;
}

static Expr *hoist(Hoister *hoister, Expr *expr)
{
    if ((expr->kind == EXPR_BINARY || expr->kind == EXPR_SELECT) && expr->type->kind == TYPE_INTEGER &&
        is_invariant(hoister, expr)) {
        Expr *variable = g_hash_table_lookup(hoister->hoisted, expr);
        if (!variable) {
            variable = stmt_let(hoister->before, "offset", safe_ahead(expr));
            g_hash_table_insert(hoister->hoisted, expr, variable);
            g_hash_table_add(hoister->ours, variable->variable);
        }
        return variable;
    }
    bool is_lazy = expr_is_lazy(expr) || expr->kind == EXPR_CHECKED;
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = is_lazy && i > 0 ? expr->operands[i] : hoist(hoister, expr->operands[i]);
    return expr_with_operands(expr, operands);
}

static void hoist_from(Hoister *hoister, Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->kind == STMT_BLOCK) {
            hoist_from(hoister, stmt);
        } else if (stmt->kind == STMT_DECLARE && g_hash_table_contains(hoister->ours, stmt->variable) &&
                   is_invariant(hoister, stmt->value)) {
            g_hash_table_remove(hoister->changed, stmt->variable);
            g_ptr_array_remove(block->statements, stmt_append(hoister->before, stmt));
        } else if (stmt->kind != STMT_EVALUATE || vector_op(stmt->value)) {
            FOR_EACH_SLOT (slot, stmt)
                *slot = hoist(hoister, *slot);
        }
    }
}

/* Inner loops first, so that what leaves one may leave the next. */
static void hoist_within(Ir *ir, Stmt *stmt, GHashTable *ours)
{
    if (stmt->body)
        hoist_within(ir, stmt->body, ours);
    if (stmt->otherwise)
        hoist_within(ir, stmt->otherwise, ours);
    if (stmt->kind != STMT_BLOCK)
        return;
    GPtrArray *statements = stmt->statements;
    stmt->statements = ir_list(ir);
    FOR_EACH (Stmt, inner, statements) {
        hoist_within(ir, inner, ours);
        if (stmt_is_loop(inner)) {
            Hoister hoister = {stmt, stmt_changed(ir, inner), expr_table(ir), ours};
            if (inner->limit)
                inner->limit = hoist(&hoister, inner->limit);
            hoist_from(&hoister, inner->body);
        }
        stmt_append(stmt, inner);
    }
}

void hoist_indices(Ir *ir, Stmt *block)
{
    hoist_within(ir, block, ir_table(ir));
}
