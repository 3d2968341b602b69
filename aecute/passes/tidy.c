/* Local rewrites that bring the many ways of writing one thing to a single form. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

/* How far a declaration looks ahead for the statement that it could join. */
enum { WINDOW = 64 };

/* `a > b ? a : b` of integers. */
static Expr *recognise_extreme(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_SELECT || expr->type->kind != TYPE_INTEGER || expr->operands[0]->kind != EXPR_BINARY)
        return expr;
    const Expr *test = expr->operands[0];
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL)
        return expr;
    bool first_is_greater = test->op >= OP_GREATER;
    Expr *then = expr->operands[1], *otherwise = expr->operands[2];
    if (expr_equal(then, test->operands[0]) && expr_equal(otherwise, test->operands[1]))
        return expr_binary(first_is_greater ? OP_MAX : OP_MIN, then, otherwise);
    if (expr_equal(then, test->operands[1]) && expr_equal(otherwise, test->operands[0]))
        return expr_binary(first_is_greater ? OP_MIN : OP_MAX, otherwise, then);
    return expr;
}

static Stmt *only_scalar_assignment(const Stmt *block)
{
    Stmt *stmt = block->statements->len == 1 ? block->statements->pdata[0] : NULL;
    return stmt && stmt->kind == STMT_ASSIGN && stmt_defined(stmt) ? stmt : NULL;
}

static void append_branch(Stmt *out, Stmt *branch)
{
    if (branch->value->kind == EXPR_INTEGER) {
        stmt_extend(out, branch->value->integer ? branch->body : branch->otherwise);
        return;
    }
    Stmt *then = only_scalar_assignment(branch->body), *otherwise = only_scalar_assignment(branch->otherwise);
    if (then && otherwise && stmt_defined(then) == stmt_defined(otherwise) && then->regroups == otherwise->regroups) {
        then->value = recognise_extreme(expr_select(branch->value, then->value, otherwise->value), NULL);
        stmt_append(out, then);
        return;
    }
    if (stmt_is_empty(branch->body)) {
        Stmt *empty = branch->body;
        branch->body = branch->otherwise;
        branch->otherwise = empty;
        branch->value = expr_not(branch->value);
    }
    if (!stmt_is_empty(branch->body))
        stmt_append(out, branch);
}

static bool mentions(const Stmt *stmt, const Variable *variable)
{
    FOR_EACH_STMT (inner, stmt) {
        if (inner->variable == variable)
            return true;
        FOR_EACH_SLOT (slot, inner)
            if (expr_uses(*slot, variable))
                return true;
    }
    return false;
}

static bool disturbs(const Stmt *stmt, const Expr *value)
{
    FOR_EACH_STMT (inner, stmt)
        if (stmt_defined(inner) ? expr_uses(value, stmt_defined(inner))
                                : inner->kind == STMT_ASSIGN && expr_contains(value, EXPR_ACCESS))
            return true;
    return false;
}

/* `T v; ... v = e;` is `T v = e;`, and `T t = e; ... v = t;` is `v = e;` if that is all that t is for. Returns whether
 * the declaration at `index` was joined to a later statement. */
static bool join_declaration(const Stmt *block, guint index)
{
    Stmt **statements = (Stmt **)block->statements->pdata;
    const Stmt *declaration = statements[index];
    Variable *variable = declaration->variable;
    guint next = index + 1, end = block->statements->len;
    for (; next < end && !mentions(statements[next], variable); next++)
        if (next > index + WINDOW || (declaration->value && disturbs(statements[next], declaration->value)))
            return false;
    Stmt *use = next < end ? statements[next] : NULL;
    if (!use || use->kind != STMT_ASSIGN)
        return false;
    if (!declaration->value) {
        if (stmt_defined(use) != variable || expr_uses(use->value, variable))
            return false;
        *use = (Stmt){.kind = STMT_DECLARE, .at = use->at, .variable = variable, .value = use->value};
        return true;
    }
    if (!expr_is_variable(use->value, variable) || expr_uses(use->target, variable))
        return false;
    for (guint later = next + 1; later < end; later++)
        if (mentions(statements[later], variable))
            return false;
    use->value = declaration->value;
    return true;
}

/* `for (; i < a && i < b; i++)` reaches here as a loop that stops at `i >= b`; its limit is the lesser of the two. */
static void join_limits(const Stmt *block, Stmt *loop)
{
    Stmt *branch = loop->stop && loop->body->statements->len == 1 ? loop->body->statements->pdata[0] : NULL;
    if (!branch || branch->kind != STMT_IF || branch->value->kind != EXPR_BINARY || branch->value->op < OP_LESS ||
        branch->value->op > OP_GREATER_EQUAL || loop->compare == OP_NOT_EQUAL)
        return;
    const Stmt *stops = only_scalar_assignment(branch->body);
    if (!stops || !expr_equal(stops->target, loop->stop) || !expr_is_integer(stops->value, true) ||
        mentions(branch->otherwise, loop->stop->variable) || stmt_reads(block, loop->stop->variable) != 1)
        return;
    Expr **sides = branch->value->operands;
    int side = expr_uses(sides[0], loop->variable);
    Expr *limit = sides[side];
    Op compare = op_negated(side ? branch->value->op : op_mirrored(branch->value->op));
    bool up = compare <= OP_LESS_EQUAL;
    if (limit->type->kind != TYPE_INTEGER ||
        !expr_equal(sides[!side], expr_convert(limit->type, expr_variable(loop->variable))) ||
        expr_uses(limit, loop->variable) || expr_may_trap(limit) || up != (loop->compare <= OP_LESS_EQUAL))
        return;
    if (compare != loop->compare || limit->type != loop->limit->type) {
        const Type *wide = type_integer(limit->type->ir, sizeof(int), true);
        if (limit->type != wide || loop->limit->type != wide)
            return;
        bool strict = compare == OP_LESS || compare == OP_GREATER;
        limit = expr_plus(expr_as_index(limit), compare == loop->compare ? 0 : strict == up ? -1 : 1);
        loop->limit = expr_as_index(loop->limit);
    }
    loop->limit = expr_binary(up ? OP_MIN : OP_MAX, loop->limit, limit);
    loop->body = branch->otherwise;
    loop->stop = NULL;
}

static bool does_nothing(const Stmt *stmt)
{
    if (stmt->kind == STMT_REQUIRE)
        return expr_is_integer(stmt->value, true);
    return stmt->kind == STMT_ASSIGN && stmt_defined(stmt) && expr_equal(stmt->target, stmt->value);
}

static void tidy_block(Ir *ir, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        FOR_EACH_BLOCK (inner, stmt)
            tidy_block(ir, inner);
        if (stmt->kind == STMT_BLOCK)
            stmt_extend(block, stmt);
        else if (stmt->kind == STMT_IF)
            append_branch(block, stmt);
        else if (!does_nothing(stmt))
            stmt_append(block, stmt);
    }
    for (guint i = block->statements->len; i-- > 0;) {
        Stmt *stmt = block->statements->pdata[i];
        if (stmt->kind == STMT_FOR && !stmt->canonical && i > 0 && stmt->stop &&
            expr_is_variable(stmt->stop, ((Stmt *)block->statements->pdata[i - 1])->variable))
            join_limits(block, stmt);
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_VALUE && !stmt->variable->fits &&
            join_declaration(block, i))
            g_ptr_array_remove_index(block->statements, i);
    }
}

void tidy(Ir *ir, Stmt *block)
{
    stmt_rewrite(block, recognise_extreme, NULL);
    tidy_block(ir, block);
}
