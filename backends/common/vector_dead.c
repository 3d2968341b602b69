/* Removes code whose results nothing needs. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

/* `needed` holds both variables and statements. */
static bool has_effect(const Stmt *stmt, GHashTable *needed)
{
    if (stmt->kind > STMT_FOR || vector_stored(stmt) || g_hash_table_contains(needed, stmt_defined(stmt)))
        return true;
    FOR_EACH_SLOT (slot, stmt)
        if (expr_contains(*slot, EXPR_CHECKED))
            return true;
    return false;
}

/* Goes backwards, so that one pass finds nearly all. */
static bool mark(Stmt *stmt, GHashTable *needed)
{
    bool is_needed = stmt->body && mark(stmt->body, needed);
    is_needed |= stmt->otherwise && mark(stmt->otherwise, needed);
    for (guint i = stmt->statements ? stmt->statements->len : 0; i-- > 0;)
        is_needed |= mark(stmt->statements->pdata[i], needed);
    if (!is_needed && !has_effect(stmt, needed))
        return false;
    if (g_hash_table_add(needed, stmt)) {
        if (stmt->variable)
            g_hash_table_add(needed, stmt->variable);
        FOR_EACH_SLOT (slot, stmt)
            FOR_EACH_PART (part, *slot)
                if (part->kind == EXPR_VARIABLE)
                    g_hash_table_add(needed, part->variable);
    }
    return true;
}

static bool is_dead(const Stmt *stmt, void *needed)
{
    return !g_hash_table_contains(needed, stmt);
}

void remove_dead_code(Ir *ir, Stmt *block)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, block))
        g_hash_table_add(needed, variable);
    guint known;
    do {
        known = g_hash_table_size(needed);
        mark(block, needed);
    } while (g_hash_table_size(needed) > known);
    stmt_remove(block, is_dead, needed);
}
