/* Gives a name to each value of a changing integer that an inner loop's subscripts or bounds use. With
 *
 *     top += moves_down;  first = max(0, -top);  for (j = first; ...) a[top + j]
 *
 * nothing says that the two uses of `top` see the same value, until both read a variable that is never assigned. The
 * same goes for `corner[b].top`. */
#include "aecute/passes/snapshots.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"

enum { MAX_WANTED = 32 };

typedef struct {
    Ir *ir;
    Effects *effects;
    GPtrArray *wanted;     /* Expr: variables and loads */
    GHashTable *snapshots; /* the set of their variables */
} Snapper;

static void want_sources(const Snapper *snapper, Expr *index, Effects *loop, GHashTable *seen);

/* A clamp by `if` makes a bound change, though it follows from one value of something else. */
static void want_assigned_values(const Snapper *snapper, const Variable *variable, Effects *loop, GHashTable *seen)
{
    FOR_EACH_STMT (stmt, snapper->effects->root)
        if (stmt_defined(stmt) == variable && stmt->value && !stmt_is_loop(stmt))
            want_sources(snapper, stmt->value, loop, seen);
}

static void want_sources(const Snapper *snapper, Expr *index, Effects *loop, GHashTable *seen)
{
    FOR_EACH_PART (part, index) {
        if ((part->kind != EXPR_VARIABLE && part->kind != EXPR_ACCESS) || !type_is_integral(part->type) ||
            !g_hash_table_add(seen, part))
            continue;
        Expr *definition =
            part->kind == EXPR_VARIABLE ? g_hash_table_lookup(snapper->effects->definitions, part->variable) : NULL;
        if (definition) {
            want_sources(snapper, definition, loop, seen);
        } else if (!effects_is_stable(snapper->effects, part) && !expr_uses_any(part, loop->changed) &&
                   effects_is_stable(loop, part) && snapper->wanted->len < MAX_WANTED &&
                   !g_ptr_array_find_with_equal_func(snapper->wanted, part, expr_equal, NULL)) {
            g_ptr_array_add(snapper->wanted, part);
            if (part->kind == EXPR_VARIABLE)
                want_assigned_values(snapper, part->variable, loop, seen);
        }
    }
}

static void find_wanted(const Snapper *snapper, const Stmt *loop)
{
    Effects *effects = effects_of(snapper->ir, loop, snapper->effects->root);
    GHashTable *seen = expr_table(snapper->ir);
    want_sources(snapper, loop->value, effects, seen);
    want_sources(snapper, loop->limit, effects, seen);
    FOR_EACH_EXPR (expr, loop->body)
        for (int i = 1; expr->kind == EXPR_ACCESS && i < expr->count; i++)
            want_sources(snapper, expr->operands[i], effects, seen);
}

static bool certainly_evaluates(const Expr *expr, const Expr *value)
{
    bool lazy = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
    for (int i = 0; i < (lazy ? 1 : expr->count); i++)
        if (certainly_evaluates(expr->operands[i], value))
            return true;
    return expr_equal(expr, value);
}

/* A loop may read a variable that it never uses. A load must be one that the statement makes. */
static bool may_snap_before(const Stmt *stmt, const Expr *value)
{
    if (value->kind == EXPR_VARIABLE && stmt->kind != STMT_IF)
        return stmt_reads(stmt, value->variable);
    return stmt->value && certainly_evaluates(stmt->value, value);
}

static Expr *use_snapshot(Expr *expr, void *pair)
{
    Expr **exprs = pair;
    return expr_equal(expr, exprs[0]) ? exprs[1] : expr;
}

/* `snapshot` has the value on entry, or is NULL. */
static void snap_block(const Snapper *snapper, Stmt *block, Expr *value, Expr *snapshot)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(snapper->ir);
    FOR_EACH (Stmt, stmt, statements) {
        Effects *effects = effects_of(snapper->ir, stmt, snapper->effects->root);
        bool changes = expr_uses_any(value, effects->changed) || !effects_is_stable(effects, value);
        if (!changes && !snapshot && may_snap_before(stmt, value)) {
            snapshot = stmt_let(block, value->kind == EXPR_VARIABLE ? value->variable->name : "loaded", value);
            g_hash_table_add(snapper->snapshots, snapshot->variable);
        }
        if (!changes && snapshot) {
            stmt_rewrite(stmt, use_snapshot, (Expr *[]){value, snapshot});
        } else if (stmt->kind != STMT_ANNOTATION) {
            FOR_EACH_BLOCK (inner, stmt)
                snap_block(snapper, inner, value, stmt_is_loop(stmt) ? NULL : snapshot);
            snapshot = NULL;
        } else if (changes) {
            snapshot = NULL;
        }
        stmt_append(block, stmt);
    }
}

/* Names the loads that are factors or terms of a product. */
static Expr *with_named_factors(Expr *expr, bool in_product, Stmt *out)
{
    bool is_product = expr_is_binary(expr, OP_MULTIPLY);
    if (expr->type->kind != TYPE_INTEGER)
        return expr;
    if (expr->kind == EXPR_ACCESS && in_product)
        return stmt_let(out, "loaded", expr);
    if (!is_product && expr->kind != EXPR_CONVERT && !expr_is_binary(expr, OP_ADD))
        return expr;
    Expr *operands[2];
    for (int i = 0; i < expr->count; i++)
        operands[i] = with_named_factors(expr->operands[i], in_product || is_product, out);
    return expr_with_operands(expr, operands);
}

static bool is_in_inner_subscript(const Stmt *block, const Variable *variable)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if (stmt_has_loop(stmt))
            FOR_EACH_EXPR (access, stmt)
                if (access->kind == EXPR_ACCESS && expr_uses(access, variable))
                    return true;
    return false;
}

/* `rows = all + start[r] * w` then shows that `rows[y * w + x]` lies in row `start[r] + y`. */
static void name_row_offsets(Ir *ir, Stmt *root)
{
    FOR_EACH_STMT (block, root) {
        if (block->kind != STMT_BLOCK || block == root)
            continue;
        Stmt *rebuilt = stmt_block(ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (stmt->kind == STMT_DECLARE && stmt->value && stmt->value->type->kind == TYPE_INTEGER &&
                expr_contains(stmt->value, EXPR_ACCESS) && is_in_inner_subscript(block, stmt->variable))
                stmt->value = with_named_factors(stmt->value, false, rebuilt);
            stmt_append(rebuilt, stmt);
        }
        block->statements = rebuilt->statements;
    }
}

void take_snapshots(Ir *ir, Stmt *block)
{
    name_row_offsets(ir, block);
    Snapper snapper = {ir, effects_of(ir, block, block), ir_list(ir), ir_table(ir)};
    FOR_EACH_STMT (loop, block)
        if (loop->canonical)
            find_wanted(&snapper, loop);
    FOR_EACH (Expr, value, snapper.wanted)
        snap_block(&snapper, block, value, NULL);
    if (!g_hash_table_size(snapper.snapshots))
        return;
    name_values_keeping(ir, block, snapper.snapshots);
    drop_dead_code(ir, block, NULL);
    tidy(ir, block);
}
