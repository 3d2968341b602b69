/* Gives a name to each value of a changing integer that an inner loop's subscripts or bounds use. With
 *
 *     top += moves_down;  first = max(0, -top);  for (j = first; ...) a[top + j]
 *
 * nothing says that the two uses of `top` see the same value, until both read a variable that is never assigned. */
#include "aecute/passes/snapshots.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"

typedef struct {
    Ir *ir;
    Effects *effects;
    GPtrArray *wanted; /* Variable */
} Snapper;

/* `seen` is a set of variables, and `changing` that of the ones which the loop assigns. */
static void want_sources(const Snapper *snapper, const Expr *index, GHashTable *changing, GHashTable *seen)
{
    FOR_EACH_PART (part, index) {
        if (part->kind != EXPR_VARIABLE || !type_is_integral(part->type) || !g_hash_table_add(seen, part->variable))
            continue;
        const Expr *definition = g_hash_table_lookup(snapper->effects->definitions, part->variable);
        if (definition)
            want_sources(snapper, definition, changing, seen);
        else if (g_hash_table_contains(snapper->effects->assigned, part->variable) &&
                 !g_hash_table_contains(changing, part->variable))
            list_add_once(snapper->wanted, part->variable);
    }
}

static void find_wanted(const Snapper *snapper, const Stmt *loop)
{
    GHashTable *changing = stmt_changed(snapper->ir, loop), *seen = ir_table(snapper->ir);
    want_sources(snapper, loop->value, changing, seen);
    want_sources(snapper, loop->limit, changing, seen);
    FOR_EACH_EXPR (expr, loop->body)
        for (int i = 1; expr->kind == EXPR_ACCESS && i < expr->count; i++)
            want_sources(snapper, expr->operands[i], changing, seen);
}

/* `snapshot` has the variable's value on entry, or is NULL. A branch takes its own, since the variable may have no
 * value where the branch is not taken. */
static void snap_block(Ir *ir, Stmt *block, Variable *variable, Expr *snapshot)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        bool changes = g_hash_table_contains(stmt_changed(ir, stmt), variable);
        bool waits = stmt->kind == STMT_IF && !snapshot && !expr_uses(stmt->value, variable);
        if (changes || waits) {
            FOR_EACH_BLOCK (inner, stmt)
                snap_block(ir, inner, variable, stmt_is_loop(stmt) ? NULL : snapshot);
            snapshot = NULL;
        } else if (stmt_reads(stmt, variable)) {
            snapshot = snapshot ? snapshot : stmt_let(block, variable->name, expr_variable(variable));
            stmt_replace(stmt, variable, snapshot);
        }
        stmt_append(block, stmt);
    }
}

void take_snapshots(Ir *ir, Stmt *block)
{
    Snapper snapper = {ir, effects_of(ir, block, block), ir_list(ir)};
    FOR_EACH_STMT (loop, block)
        if (loop->canonical)
            find_wanted(&snapper, loop);
    FOR_EACH (Variable, variable, snapper.wanted)
        snap_block(ir, block, variable, NULL);
}
