/* What stays the same in all iterations of an inner loop. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_core.h"
#include "backends/common/vector_tidy.h"

typedef struct {
    Effects *loop, *whole;
    GHashTable *hoisted; /* from each load or pointer to its variable */
    Stmt *out;
    bool has_integers;
} Hoister;

static bool is_invariant(const Hoister *hoister, const Expr *expr)
{
    return !expr_uses_any(expr, hoister->loop->changed) && effects_is_stable(hoister->loop, expr) &&
           effects_is_stable(hoister->whole, expr);
}

static Expr *use_hoisted(Expr *expr, void *hoisted)
{
    Expr *variable = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(hoisted, expr) : NULL;
    return variable ? variable : expr;
}

static void hoist_loads(Hoister *hoister, Expr *expr, bool of_check);

/* A check that fails stops the program, so each part of its condition is as good as evaluated. */
static void hoist_from_operands(Hoister *hoister, const Expr *expr, bool of_check)
{
    int count = expr->kind == EXPR_CHECKED                                          ? 2
                : expr_is_lazy(expr) && !(of_check && expr_is_binary(expr, OP_AND)) ? 1
                                                                                    : expr->count;
    for (int i = 0; i < count; i++)
        hoist_loads(hoister, expr->operands[i], of_check || expr->kind == EXPR_CHECKED);
}

static void hoist_loads(Hoister *hoister, Expr *expr, bool of_check)
{
    hoist_from_operands(hoister, expr, of_check);
    if (expr->kind != EXPR_ACCESS || expr->type->kind == TYPE_POINTER)
        return;
    Expr *load = expr_rewrite(expr, use_hoisted, hoister->hoisted);
    if (load->kind != EXPR_ACCESS || !is_invariant(hoister, load))
        return;
    g_hash_table_insert(hoister->hoisted, load, stmt_let(hoister->out, "shared", load));
    hoister->has_integers |= load->type->kind == TYPE_INTEGER;
}

/* A choice among arrays does no harm where the source skips it. Equal ones share a variable. */
static void hoist_pointers(const Hoister *hoister, Stmt *loop)
{
    FOR_EACH_STMT (block, loop)
        for (guint at = 0; block->kind == STMT_BLOCK && at < block->statements->len; at++) {
            Stmt *stmt = block->statements->pdata[at];
            if (stmt->kind != STMT_DECLARE || stmt->variable->type->kind != TYPE_POINTER ||
                !g_hash_table_contains(hoister->loop->definitions, stmt->variable) || expr_may_trap(stmt->value) ||
                !is_invariant(hoister, stmt->value))
                continue;
            g_ptr_array_remove_index(block->statements, at--);
            Expr *known = g_hash_table_lookup(hoister->hoisted, stmt->value);
            if (!known) {
                known = expr_variable(
                    stmt_append(hoister->out, stmt_declare(stmt->variable, expr_speculated(stmt->value)))->variable);
                g_hash_table_insert(hoister->hoisted, stmt->value, known);
                g_hash_table_remove(hoister->loop->changed, stmt->variable);
            }
            stmt_replace(block, stmt->variable, known);
        }
}

bool hoist_invariants(Effects *tile, const Stmt *whole, Stmt *loop, Stmt *out)
{
    Ir *ir = tile->ir;
    Hoister hoister = {effects_of(ir, loop, tile->root), effects_of(ir, whole, tile->root), expr_table(ir), out, false};
    hoist_pointers(&hoister, loop);
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (stmt->target)
            hoist_from_operands(&hoister, stmt->target, false);
        if (stmt->value)
            hoist_loads(&hoister, stmt->value, false);
        stmt_rewrite(stmt, use_hoisted, hoister.hoisted);
        if (stmt->kind == STMT_DECLARE && g_hash_table_contains(hoister.loop->definitions, stmt->variable) &&
            is_invariant(&hoister, stmt->value)) {
            g_ptr_array_remove(loop->body->statements, stmt);
            g_hash_table_remove(hoister.loop->changed, stmt_append(out, stmt)->variable);
        }
    }
    return hoister.has_integers;
}
