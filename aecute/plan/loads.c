/* Finds the loads that a block makes under no condition. */
#include "aecute/plan/loads.h"

#include "aecute/ir/walk.h"

static void add_loads(Effects *effects, GHashTable *loads, Expr *expr)
{
    bool is_lazy = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
    if (expr->kind == EXPR_ACCESS)
        g_hash_table_add(loads, effects_expand(effects, expr));
    for (int i = 0; i < (is_lazy || expr->kind == EXPR_CHECKED ? 1 : expr->count); i++)
        add_loads(effects, loads, expr->operands[i]);
}

GHashTable *certain_loads(Effects *effects, const Stmt *block)
{
    GHashTable *loads = expr_table(effects->ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->value)
            add_loads(effects, loads, stmt->value);
        if (stmt->canonical)
            add_loads(effects, loads, stmt->limit);
    }
    return loads;
}

bool loads_only(const Expr *expr, GHashTable *loads)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_CHECKED || (part->kind == EXPR_ACCESS && !g_hash_table_contains(loads, part)))
            return false;
    return true;
}
