/* Finds the loads that a block makes under no condition. */
#include "aecute/plan/loads.h"

#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"

static void add_loads(Effects *effects, GHashTable *loads, Expr *expr)
{
    if (expr->kind == EXPR_ACCESS)
        g_hash_table_add(loads, effects_expand(effects, expr));
    for (int i = 0; i < (expr->kind == EXPR_CHECKED ? 1 : expr->count) && !operand_guard(expr, i); i++)
        add_loads(effects, loads, expr->operands[i]);
}

GHashTable *certain_loads(Effects *effects, const Stmt *block)
{
    GHashTable *loads = expr_table(effects->ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->value)
            add_loads(effects, loads, stmt->value);
        for (int i = 0; stmt->target && i < stmt->target->count; i++)
            add_loads(effects, loads, stmt->target->operands[i]);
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
