/* Tells the inner loops that are windows, and so probably short, from those that range over data of their own. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_interior.h"
#include "backends/common/vector_varying.h"

/* Its bounds move with the position, or its counter meets the position in a subscript. With no position, all are. */
static bool is_window(Ir *ir, const Varying *with_position, const Stmt *loop)
{
    if (!with_position || expr_varies(with_position, loop->value))
        return true;
    GPtrArray *roots = ir_list(ir);
    g_ptr_array_add(roots, loop->variable);
    Varying with_turn = varying_find(ir, loop->body, roots);
    FOR_EACH_EXPR (expr, loop->body)
        for (int i = 1; expr->kind == EXPR_ACCESS && i < expr->count; i++)
            if (expr_varies(with_position, expr->operands[i]) && expr_varies(&with_turn, expr->operands[i]))
                return true;
    return false;
}

/* Goes backwards, from the bounds to what they are computed from. */
static void find_radii(Ir *ir, const Varying *with_position, const Stmt *stmt, GHashTable *radii)
{
    for (guint i = stmt->statements ? stmt->statements->len : 0; i-- > 0;)
        find_radii(ir, with_position, stmt->statements->pdata[i], radii);
    if (stmt->body)
        find_radii(ir, with_position, stmt->body, radii);
    if (stmt->otherwise)
        find_radii(ir, with_position, stmt->otherwise, radii);
    if (stmt->kind == STMT_FOR ? is_window(ir, with_position, stmt) : g_hash_table_contains(radii, stmt_defined(stmt)))
        FOR_EACH_SLOT (slot, stmt)
            FOR_EACH_PART (part, *slot)
                if (part->kind == EXPR_VARIABLE)
                    g_hash_table_add(radii, part->variable);
}

GHashTable *window_radii(Ir *ir, const Stmt *body, const Interior *interior)
{
    GPtrArray *counters = ir_list(ir);
    g_ptr_array_add(counters, interior->columns.loop->variable);
    if (interior->rows.loop)
        g_ptr_array_add(counters, interior->rows.loop->variable);
    Varying with_position = varying_find(ir, body, counters);
    GHashTable *radii = ir_table(ir);
    find_radii(ir, interior->taps ? NULL : &with_position, interior->taps ? interior->taps : body, radii);
    return radii;
}
