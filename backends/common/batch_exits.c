/* Opens the branch that an early exit, such as one for an empty sequence, puts around the loops of an iteration. Those
 * loops then stand where the lanes can take them, and do not turn in a lane that has left. */
#include "aecute/ir/walk.h"
#include "backends/common/batch_parts.h"

/* Which arm of a branch has all its loops; NULL if neither has, or if they are not all canonical. */
static Stmt *arm_with_loops(const Stmt *stmt)
{
    if (stmt->kind != STMT_IF || stmt_has_loop(stmt->body) == stmt_has_loop(stmt->otherwise))
        return NULL;
    FOR_EACH_STMT (loop, stmt)
        if (stmt_is_loop(loop) && (!loop->canonical || loop->stop))
            return NULL;
    return stmt_has_loop(stmt->body) ? stmt->body : stmt->otherwise;
}

static Expr *or_zero(Expr *stays, Expr *value)
{
    return expr_select(stays, value, expr_convert(value->type, expr_index(value->type->ir, 0)));
}

/* The inner loops stop too, since their lengths would count towards those of the whole group. */
static void stop_loops(Stmt *outer, Expr *stays)
{
    FOR_EACH_STMT (loop, outer)
        if (loop->kind == STMT_FOR)
            loop->limit = expr_select(stays, loop->limit, loop->value);
}

/* Appends the statements of `block` so that they have an effect only if `stays`. */
static bool append_opened(Stmt *into, const Stmt *block, Expr *stays)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        Stmt *arm = arm_with_loops(stmt);
        if (arm) {
            Expr *takes = arm == stmt->body ? stmt->value : expr_not(stmt->value);
            Expr *goes_on = stmt_let(into, "goes_on", expr_and(stays, takes));
            if (!append_opened(into, arm, goes_on))
                return false;
            Stmt *other = arm == stmt->body ? stmt->otherwise : stmt->body;
            if (!stmt_is_empty(other))
                stmt_append(into, stmt_if(expr_and(stays, expr_not(goes_on)), other, NULL));
        } else if (stmt->kind == STMT_DECLARE) {
            bool is_safe = !stmt->value || !stmt->value->count;
            if (!is_safe && stmt->value->type->kind == TYPE_POINTER)
                return false;
            stmt->value = is_safe ? stmt->value : or_zero(stays, stmt->value);
            stmt_append(into, stmt);
        } else if (stmt->kind == STMT_FOR && stmt->canonical && !expr_may_trap(stmt->value)) {
            stop_loops(stmt, stays);
            stmt_append(into, stmt);
        } else {
            stmt_append(into, expr_is_integer(stays, true) ? stmt : stmt_if(stays, stmt, NULL));
        }
    }
    return true;
}

const Stmt *with_exits_opened(Ir *ir, const Stmt *loop)
{
    Stmt *opened = stmt_duplicate(ir, loop), *body = opened->body;
    opened->body = stmt_block(ir);
    return append_opened(opened->body, body, expr_bool(ir, true)) ? opened : loop;
}
