/* What lowered statements do, and the edits to blocks that depend on it. */
#include "frontend/effects.h"

#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"

enum { MAX_SUBSTITUTED_NODES = 400 };

Stmt *block_at(const Stmt *block, guint index)
{
    return block->statements->pdata[index];
}

Stmt *block_last(const Stmt *block)
{
    return stmt_is_empty(block) ? NULL : block_at(block, block->statements->len - 1);
}

void block_insert(Stmt *block, guint index, Stmt *stmt)
{
    g_ptr_array_insert(block->statements, (int)index, stmt);
}

void block_insert_all(Stmt *block, guint index, const Stmt *statements)
{
    FOR_EACH (Stmt, stmt, statements->statements)
        block_insert(block, index++, stmt);
}

Stmt *block_take(Ir *ir, Stmt *block, guint first, guint end)
{
    Stmt *taken = stmt_block(ir);
    for (guint i = first; i < end; i++)
        stmt_append(taken, block_at(block, i));
    if (end > first)
        g_ptr_array_remove_range(block->statements, first, end - first);
    return taken;
}

static bool is_store(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_ACCESS;
}

bool stmt_affects(const Stmt *stmt, const Expr *expr)
{
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    bool stores = false;
    FOR_EACH_STMT (inner, stmt) {
        stores |= is_store(inner);
        if (stmt_defined(inner))
            g_hash_table_add(changed, stmt_defined(inner));
    }
    return (stores && expr_contains(expr, EXPR_ACCESS)) || expr_uses_any(expr, changed);
}

bool stmt_assigns(const Stmt *stmt, const Variable *variable)
{
    FOR_EACH_STMT (inner, stmt)
        if (stmt_defined(inner) == variable)
            return true;
    return false;
}

bool stmt_mentions(const Stmt *stmt, const Variable *variable)
{
    return stmt_reads(stmt, variable) || stmt_assigns(stmt, variable);
}

/* `declarations` maps the variables that the statement declares to their declarations. */
static bool is_local_address(const Expr *address, GHashTable *declarations)
{
    while (address->kind == EXPR_ADDRESS)
        address = place_of(address).base;
    const Stmt *declaration =
        address->kind == EXPR_VARIABLE ? g_hash_table_lookup(declarations, address->variable) : NULL;
    if (!declaration)
        return false;
    if (address->variable->storage == STORAGE_OBJECT)
        return true;
    return declaration->value && !expr_uses(declaration->value, address->variable) &&
           is_local_address(declaration->value, declarations);
}

bool stmt_has_effects(Ir *ir, const Stmt *stmt)
{
    g_autoptr(GHashTable) declarations = g_hash_table_new(NULL, NULL);
    FOR_EACH_STMT (inner, stmt) {
        if (inner->kind == STMT_DECLARE)
            g_hash_table_insert(declarations, inner->variable, inner);
        else if (is_store(inner) && !is_local_address(place_of(inner->target).base, declarations))
            return true;
    }
    return stmt_assigned_variables(ir, stmt)->len;
}

static bool fits(const Expr *expr, int *budget)
{
    bool is_within = --*budget >= 0;
    for (int i = 0; is_within && i < expr->count; i++)
        is_within = fits(expr->operands[i], budget);
    return is_within;
}

static Expr *substitute_if_small(Expr *expr, GHashTable *values)
{
    expr = expr_substitute(expr, values);
    return fits(expr, &(int){MAX_SUBSTITUTED_NODES}) ? expr : NULL;
}

Expr *without_prelude(const Stmt *prelude, Expr *expr)
{
    if (stmt_is_empty(prelude))
        return expr;
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    FOR_EACH (Stmt, stmt, prelude->statements) {
        if (stmt->kind != STMT_DECLARE || stmt->variable->storage != STORAGE_VALUE || !stmt->value)
            return NULL;
        Expr *value = substitute_if_small(stmt->value, values);
        if (!value || expr_uses(value, stmt->variable))
            return NULL;
        g_hash_table_insert(values, stmt->variable, value);
    }
    return substitute_if_small(expr, values);
}

bool declares_run_time_object(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && stmt->value->kind != EXPR_INTEGER;
}

void hoist_declarations(Ir *ir, Stmt *block, Stmt *to, const Stmt *users)
{
    const GPtrArray *used = NULL;
    Stmt *statements = block_take(ir, block, 0, block->statements->len);
    FOR_EACH (Stmt, stmt, statements->statements) {
        bool can_move = stmt->kind == STMT_DECLARE && !declares_run_time_object(stmt);
        if (can_move && users && !used)
            used = stmt_free_variables(ir, users);
        if (!can_move || (used && !list_has(used, stmt->variable))) {
            stmt_append(block, stmt);
            continue;
        }
        if (stmt->variable->storage == STORAGE_VALUE && stmt->value) {
            stmt_append(block, stmt_assign(expr_at(expr_variable(stmt->variable), stmt->at), stmt->value));
            stmt->value = NULL;
        }
        stmt_append(to, stmt);
    }
}
