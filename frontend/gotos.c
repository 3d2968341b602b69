/* Reduces any goto to jumps that go forward and outward. A backward jump becomes a loop. A jump into a statement goes
 * to just before it and sets a flag, which steers the statement to the label. */
#include "aecute/ir/walk.h"
#include "frontend/effects.h"
#include "frontend/jumps.h"

typedef struct {
    Stmt *block;
    guint index;
} Spot;

static bool find_in(Stmt *block, const Stmt *wanted, GArray *path)
{
    for (guint i = 0; block && i < block->statements->len; i++) {
        Stmt *stmt = block_at(block, i);
        if (stmt == wanted || find_in(stmt->body, wanted, path) || find_in(stmt->otherwise, wanted, path)) {
            Spot spot = {block, i};
            g_array_append_val(path, spot);
            return true;
        }
    }
    return false;
}

/* Where `stmt` stands, then where the statement around it does, and so on. */
static GArray *path_to(Stmt *root, const Stmt *stmt)
{
    GArray *path = g_array_new(false, false, sizeof(Spot));
    find_in(root, stmt, path);
    return path;
}

static Spot spot_of(Stmt *root, const Stmt *stmt, guint levels_out)
{
    g_autoptr(GArray) path = path_to(root, stmt);
    return g_array_index(path, Spot, levels_out);
}

static void redirect_jumps(Stmt *within, const Label *from, Label *to)
{
    FOR_EACH_STMT (stmt, within)
        if (stmt_jump_target(stmt) == from)
            jump_redirect(stmt, to);
}

static void set_before_jumps(Ir *ir, Stmt *root, const Label *label, Expr *flag)
{
    FOR_EACH_STMT (block, root)
        for (guint i = 0; block->kind == STMT_BLOCK && i < block->statements->len; i++)
            if (stmt_jump_target(block_at(block, i)) == label)
                block_insert(block, i++, stmt_assign(flag, expr_bool(ir, true)));
}

/* Moves the label to just before the statement that holds it. Unless `for_all`, jumps in its block keep their goal. */
static void lift_once(Ir *ir, Stmt *root, Stmt *marker, Expr *entering, bool for_all)
{
    Spot inner = spot_of(root, marker, 0), outer = spot_of(root, marker, 1);
    Stmt *holder = block_at(outer.block, outer.index);
    Label *goal = label_new(ir);
    inner.block->statements->pdata[inner.index] = stmt_label(ir, goal);
    if (!for_all)
        redirect_jumps(inner.block, stmt_placed_label(marker), goal);
    block_insert(inner.block, 0, stmt_if(entering, stmt_jump(ir, goal), NULL));
    holder->value =
        inner.block == holder->body ? expr_or(entering, holder->value) : expr_and(expr_not(entering), holder->value);
    block_insert(outer.block, outer.index, marker);

    /* A jump that never left the block in C leaves it here, and its variables must keep their values. */
    Stmt *declarations = stmt_block(ir);
    hoist_declarations(ir, inner.block, declarations, NULL);
    block_insert_all(root, 0, declarations);
}

/* Moves the label outward until its block holds all its jumps. */
static void lift(Ir *ir, Stmt *root, Stmt *marker, bool for_all)
{
    const Label *label = stmt_placed_label(marker);
    Expr *entering = NULL;
    while (count_jumps(spot_of(root, marker, 0).block, label) < count_jumps(root, label)) {
        if (!entering) {
            entering = declare_flag(ir, root, 0, "entering");
            set_before_jumps(ir, root, label, entering);
            Spot spot = spot_of(root, marker, 0);
            block_insert(spot.block, spot.index + 1, stmt_assign(entering, expr_bool(ir, false)));
        }
        lift_once(ir, root, marker, entering, for_all);
    }
}

/* label: A; goto label; B   becomes   while (true) { A; goto again; B; goto done; again: } done: */
static void make_loop(Ir *ir, Stmt *root, Stmt *marker)
{
    Spot spot = spot_of(root, marker, 0);
    Label *again = stmt_placed_label(marker), *done = label_new(ir);
    Stmt *body = block_take(ir, spot.block, spot.index, spot.block->statements->len);
    g_ptr_array_remove_index(body->statements, 0);
    guint end = body->statements->len;
    while (!count_jumps(block_at(body, end - 1), again))
        end--;
    bool has_labels = false;
    for (guint i = 0; i < end; i++) {
        has_labels |= stmt_placed_label(block_at(body, i)) != NULL;
        if (declares_run_time_object(block_at(body, i)))
            end = body->statements->len;
    }
    Stmt *later = block_take(ir, body, end, body->statements->len);
    hoist_declarations(ir, body, spot.block, has_labels ? NULL : later);
    stmt_append(body, stmt_jump(ir, done));
    stmt_append(body, marker);
    stmt_append(spot.block, stmt_while(expr_bool(ir, true), body))->at = marker->at;
    stmt_append(spot.block, stmt_label(ir, done));
    stmt_extend(spot.block, later);
}

/* Gives the jumps that do not come from an earlier statement a label of their own. Returns it, or NULL. */
static Stmt *split_backward_jumps(Ir *ir, Stmt *root, const Stmt *marker)
{
    Label *forward = stmt_placed_label(marker), *backward = label_new(ir);
    redirect_jumps(root, forward, backward);
    g_autoptr(GArray) path = path_to(root, marker);
    for (guint level = 0; level < path->len; level++) {
        Spot spot = g_array_index(path, Spot, level);
        for (guint i = 0; i < spot.index; i++)
            redirect_jumps(block_at(spot.block, i), backward, forward);
    }
    if (!backward->jumps)
        return NULL;
    Stmt *split = stmt_label(ir, backward);
    split->at = marker->at;
    Spot spot = g_array_index(path, Spot, 0);
    block_insert(spot.block, spot.index + 1, split);
    return split;
}

void untangle_jumps(Ir *ir, Stmt *root)
{
    FOR_EACH_STMT (marker, root) {
        const Label *label = stmt_placed_label(marker);
        Stmt *backward = label && label->is_free ? split_backward_jumps(ir, root, marker) : NULL;
        if (backward) {
            lift(ir, root, backward, true);
            make_loop(ir, root, backward);
        }
    }
    /* The new loops may have taken in any label. */
    FOR_EACH_STMT (marker, root)
        if (stmt_placed_label(marker))
            lift(ir, root, marker, false);
}
