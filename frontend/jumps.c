/* Turns forward jumps into structured control: what a jump skips moves into the arm that does not jump, or, where
 * there is no such arm, under a flag. Nothing is duplicated. */
#include "frontend/jumps.h"

#include "aecute/ir/walk.h"
#include "frontend/effects.h"

/* The front end makes no other STMT_EVALUATE. */
typedef struct {
    Stmt stmt;
    Label *label;
    bool is_jump;
} Marker;

/* What a jump must set: the innermost flag, which tells the rest of its block not to run, and those around it. */
typedef struct Flags {
    Expr *flag;
    const struct Flags *outer;
} Flags;

Label *label_new(Ir *ir)
{
    return IR_NEW(ir, Label, 0, false);
}

Stmt *stmt_label(Ir *ir, Label *label)
{
    return &IR_NEW(ir, Marker, {.kind = STMT_EVALUATE}, label, false)->stmt;
}

Stmt *stmt_jump(Ir *ir, Label *label)
{
    label->jumps++;
    return &IR_NEW(ir, Marker, {.kind = STMT_EVALUATE}, label, true)->stmt;
}

static Label *marker_label(const Stmt *stmt, bool is_jump)
{
    const Marker *marker = (const Marker *)stmt;
    return stmt->kind == STMT_EVALUATE && marker->is_jump == is_jump ? marker->label : NULL;
}

Label *stmt_placed_label(const Stmt *stmt)
{
    return marker_label(stmt, false);
}

Label *stmt_jump_target(const Stmt *stmt)
{
    return marker_label(stmt, true);
}

void jump_redirect(Stmt *jump, Label *label)
{
    Marker *marker = (Marker *)jump;
    marker->label->jumps--;
    marker->label = label;
    label->jumps++;
}

bool stmt_has_jumps_or_labels(const Stmt *stmt)
{
    return stmt_contains(stmt, STMT_EVALUATE);
}

bool has_free_labels(const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        if (stmt_placed_label(inner) && stmt_placed_label(inner)->is_free)
            return true;
    return false;
}

int count_jumps(const Stmt *stmt, const Label *label)
{
    int jumps = 0;
    FOR_EACH_STMT (inner, stmt)
        jumps += stmt_jump_target(inner) == label;
    return jumps;
}

bool block_ends_with_jump(const Stmt *block)
{
    const Stmt *last = block_last(block);
    if (last && last->kind == STMT_IF)
        return block_ends_with_jump(last->body) && block_ends_with_jump(last->otherwise);
    return last && stmt_jump_target(last);
}

Expr *declare_flag(Ir *ir, Stmt *block, guint index, const char *name)
{
    Variable *flag = variable_new(type_bool(ir), name);
    block_insert(block, index, stmt_declare(flag, expr_bool(ir, false)));
    return expr_variable(flag);
}

/* if (a) { if (b) jump; } is if (a && b) jump; which needs no flag. */
static void merge_conditions(Stmt *branch)
{
    while (stmt_is_empty(branch->otherwise) && branch->body->statements->len == 1) {
        const Stmt *inner = block_at(branch->body, 0);
        if (inner->kind != STMT_IF || !stmt_is_empty(inner->otherwise))
            return;
        branch->value = expr_and(branch->value, inner->value);
        branch->body = inner->body;
    }
}

static void absorb_rest(Stmt *branch, Stmt *rest)
{
    merge_conditions(branch);
    if (block_ends_with_jump(branch->body)) {
        if (!block_ends_with_jump(branch->otherwise))
            stmt_extend(branch->otherwise, rest);
    } else if (block_ends_with_jump(branch->otherwise)) {
        stmt_extend(branch->body, rest);
    } else {
        return;
    }
    g_ptr_array_set_size(rest->statements, 0);
}

static void leave_block(Ir *ir, Stmt *block, const Label *label, const Flags *flags);

static void leave_branch(Ir *ir, Stmt *branch, const Label *label, const Flags *flags)
{
    leave_block(ir, branch->body, label, flags);
    leave_block(ir, branch->otherwise, label, flags);
    if (stmt_is_empty(branch->body)) {
        Stmt *empty = branch->body;
        branch->value = expr_not(branch->value);
        branch->body = branch->otherwise;
        branch->otherwise = empty;
    }
}

/* Rewrites `block` so that each jump to `label` sets the flags and skips the rest of the block. */
static void leave_block(Ir *ir, Stmt *block, const Label *label, const Flags *flags)
{
    guint index = 0;
    while (index < block->statements->len && !count_jumps(block_at(block, index), label))
        index++;
    if (index == block->statements->len)
        return;
    Stmt *stmt = block_at(block, index);
    Stmt *rest = block_take(ir, block, index + 1, block->statements->len);
    if (stmt_jump_target(stmt)) {
        g_ptr_array_remove_index(block->statements, index);
        for (; flags; flags = flags->outer)
            stmt_append(block, stmt_assign(flags->flag, expr_bool(ir, true)))->at = stmt->at;
        return;
    }
    if (stmt->kind == STMT_IF)
        absorb_rest(stmt, rest);
    Flags own = {0};
    const Flags *needed = flags;
    if (!flags && !stmt_is_empty(rest)) {
        own.flag = declare_flag(ir, block, index++, "skip");
        needed = &own;
    }
    if (stmt->kind == STMT_IF) {
        leave_branch(ir, stmt, label, needed);
    } else {
        if (!stmt->stop)
            stmt->stop = declare_flag(ir, block, index, "stop");
        leave_block(ir, stmt->body, label, &(Flags){stmt->stop, needed});
    }
    if (needed && !stmt_is_empty(rest)) {
        leave_block(ir, rest, label, flags);
        stmt_append(block, stmt_if(expr_not(needed->flag), rest, NULL))->at = stmt->at;
    }
}

/* The label stands at the end of `block`, and `later` follows it. */
static void resolve_label(Ir *ir, Stmt *block, const Label *label, const Stmt *later)
{
    guint first = block->statements->len;
    for (int found = 0; first > 0 && found < label->jumps;)
        found += count_jumps(block_at(block, --first), label);
    Stmt *skipped = block_take(ir, block, first, block->statements->len);
    hoist_declarations(ir, skipped, block, later);
    leave_block(ir, skipped, label, NULL);
    stmt_extend(block, skipped);
}

/* Inner labels first, and then in order, so that what a jump skips holds no label. */
static void resolve_labels(Ir *ir, Stmt *block)
{
    Stmt *later = block_take(ir, block, 0, block->statements->len);
    FOR_EACH (Stmt, stmt, later->statements) {
        if (stmt->body)
            resolve_labels(ir, stmt->body);
        if (stmt->otherwise)
            resolve_labels(ir, stmt->otherwise);
        if (stmt_placed_label(stmt)) {
            guint index;
            g_ptr_array_find(later->statements, stmt, &index);
            g_ptr_array_remove_range(later->statements, 0, index + 1);
            resolve_label(ir, block, stmt_placed_label(stmt), later);
        } else {
            stmt_append(block, stmt);
        }
    }
}

void resolve_jumps(Ir *ir, Stmt *block)
{
    if (has_free_labels(block))
        untangle_jumps(ir, block);
    if (stmt_has_jumps_or_labels(block))
        resolve_labels(ir, block);
}
