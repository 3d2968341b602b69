/* Moves a branch's condition onto each of its statements. */
#include "backends/opencl/flatten.h"

#include "aecute/ir/walk.h"

typedef struct {
    Ir *ir;
    bool (*is_chosen)(const Stmt *loop);
} Flattener;

static bool holds_chosen(const Flattener *flattener, const Stmt *code)
{
    FOR_EACH_STMT (stmt, code)
        if (flattener->is_chosen(stmt))
            return true;
    return false;
}

/* False if its header does more than decide whether to go on. */
static bool make_conditional(Stmt *loop, Expr *taken)
{
    Expr *zero = expr_index(taken->type->ir, 0);
    if (loop->kind == STMT_WHILE) {
        loop->value = expr_and(taken, loop->value);
    } else if (loop->canonical) {
        loop->value = expr_select(taken, loop->value, zero);
        loop->limit = expr_select(taken, loop->limit, zero);
    }
    return loop->kind == STMT_WHILE || loop->canonical;
}

static void append_if(const Flattener *flattener, Stmt *out, const Stmt *block, Expr *taken);

static void append_around(const Flattener *flattener, Stmt *out, Stmt *stmt, Expr *taken)
{
    Ir *ir = flattener->ir;
    if (stmt->kind == STMT_BLOCK) {
        append_if(flattener, stmt_append(out, stmt_block(ir)), stmt, taken);
    } else if (stmt->kind == STMT_IF) {
        Expr *first = stmt_let(out, "taken", expr_and(taken, stmt->value));
        append_if(flattener, stmt_append(out, stmt_block(ir)), stmt->body, first);
        append_if(flattener, stmt_append(out, stmt_block(ir)), stmt->otherwise, expr_and(taken, expr_not(first)));
    } else {
        if (!flattener->is_chosen(stmt))
            flatten_branches(ir, stmt->body, flattener->is_chosen);
        stmt_append(out,
                    expr_is_integer(taken, true) || make_conditional(stmt, taken) ? stmt : stmt_if(taken, stmt, NULL));
    }
}

static void append_if(const Flattener *flattener, Stmt *out, const Stmt *block, Expr *taken)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (holds_chosen(flattener, stmt)) {
            append_around(flattener, out, stmt, taken);
        } else if (expr_is_integer(taken, true) ||
                   (stmt->kind == STMT_DECLARE && (!stmt->value || stmt->variable->storage == STORAGE_OBJECT))) {
            stmt_append(out, stmt);
        } else if (stmt->kind == STMT_DECLARE) {
            stmt_append(out, stmt_declare(stmt->variable, NULL));
            stmt_append(out, stmt_if(taken, stmt_assign(expr_variable(stmt->variable), stmt->value), NULL));
        } else {
            stmt_append(out, stmt_if(taken, stmt, NULL));
        }
    }
}

void flatten_branches(Ir *ir, Stmt *block, bool is_chosen(const Stmt *loop))
{
    Stmt *flat = stmt_block(ir);
    append_if(&(Flattener){ir, is_chosen}, flat, block, expr_bool(ir, true));
    block->statements = flat->statements;
}
