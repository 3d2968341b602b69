/* Finds the guards that compare a lane's counter with a bound that all lanes share. */
#include "backends/fabric/guards.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/vector_varying.h"
#include "backends/fabric/dialect.h"

enum { MOST_FOLLOWED = 8 }; /* variables defined by one another */

typedef struct {
    Ir *ir;
    const Stmt *axes[2]; /* the loops of the rows, or NULL, and of the columns */
    Effects *effects;
    Varying varying;

} Finder;

/* A condition, as bounds on the lanes' counters and what is left of it. */
typedef struct {
    Expr *bounds[RECTANGLE_BOUNDS]; /* NULL where there is none */
    Expr *rest;
} Guard;

/* The same value as an index, with signed sums opened. */
static Expr *opened(const Finder *finder, Expr *expr, int followed)
{
    if (!expr_varies(&finder->varying, expr) || !expr->type->is_signed)
        return expr_as_index(expr);
    if (expr_is_binary(expr, OP_ADD) || expr_is_binary(expr, OP_SUBTRACT))
        return expr_binary(expr->op, opened(finder, expr->operands[0], followed),
                           opened(finder, expr->operands[1], followed));
    if (expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER &&
        type_contains(expr->type, expr->operands[0]->type))
        return opened(finder, expr->operands[0], followed);
    Expr *value =
        expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(finder->effects->definitions, expr->variable) : NULL;
    if (!value || followed == MOST_FOLLOWED || !effects_is_stable(finder->effects, value))
        return expr_as_index(expr);
    return opened(finder, expr->variable->fits && value->kind == EXPR_CONVERT ? value->operands[0] : value,
                  followed + 1);
}

static void tighten(Expr **bound, Op op, Expr *value)
{
    *bound = *bound ? expr_binary(op, *bound, value) : value;
}

/* Adds `left op right` to the guard's bounds, if it is one. */
static bool add_bound(const Finder *finder, Guard *guard, Op op, Expr *left, Expr *right)
{
    const Type *type = left->type;
    if (op > OP_GREATER_EQUAL || type->kind != TYPE_INTEGER || !type->is_signed || type->bytes > 8)
        return false;
    Expr *difference = expr_collected(expr_subtract(opened(finder, left, 0), opened(finder, right, 0)));
    for (ptrdiff_t axis = 0; axis < 2; axis++) {
        Expr *slope = finder->axes[axis] ? expr_slope(difference, finder->axes[axis]->variable) : NULL;
        if (!slope || !(expr_is_integer(slope, 1) || expr_is_integer(slope, -1)))
            continue;
        Expr *rest = expr_replace(difference, finder->axes[axis]->variable, expr_index(finder->ir, 0));
        if (expr_varies(&finder->varying, rest) || expr_may_trap(rest))
            return false;
        /* Now the counter `op` the bound. */
        Expr *bound = slope->integer > 0 ? expr_unary(OP_NEGATE, rest) : rest;
        op = slope->integer > 0 ? op : op_mirrored(op);
        bool is_first = op == OP_GREATER || op == OP_GREATER_EQUAL;
        tighten(&guard->bounds[2 * axis + !is_first], is_first ? OP_MAX : OP_MIN,
                expr_collected(expr_plus(bound, op == OP_GREATER || op == OP_LESS_EQUAL)));
        return true;
    }
    return false;
}

static void add_condition(const Finder *finder, Guard *guard, Expr *condition, bool outcome)
{
    Expr **operands = condition->operands;
    if (condition->kind == EXPR_UNARY) {
        add_condition(finder, guard, operands[0], !outcome);
    } else if (expr_is_binary(condition, outcome ? OP_AND : OP_OR)) {
        add_condition(finder, guard, operands[0], outcome);
        add_condition(finder, guard, operands[1], outcome);
    } else if (condition->kind != EXPR_BINARY || !op_is_comparison(condition->op) ||
               !expr_is_integer(guard->rest, true) ||
               !add_bound(finder, guard, outcome ? condition->op : op_negated(condition->op), operands[0],
                          operands[1])) {
        guard->rest = expr_and(guard->rest, outcome ? condition : expr_not(condition));
    }
}

/* Returns the block in which all lanes of a rectangle run, or NULL. */
static Stmt *convert_branch(const Finder *finder, Stmt *branch)
{
    bool outcome = !stmt_is_empty(branch->body);
    Guard guard = {.rest = expr_bool(finder->ir, true)};
    if (outcome && !stmt_is_empty(branch->otherwise))
        return NULL;
    add_condition(finder, &guard, branch->value, outcome);
    if (!guard.bounds[0] && !guard.bounds[1] && !guard.bounds[2] && !guard.bounds[3])
        return NULL;
    Stmt *taken = outcome ? branch->body : branch->otherwise;
    if (!expr_is_integer(guard.rest, true))
        taken = stmt_if(guard.rest, taken, NULL);
    *branch = *stmt_if(expr_within(finder->ir, guard.bounds), taken, NULL);

    return branch->body;
}

/* Only where no mask is in force. */
static void search(const Finder *finder, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        const Stmt *inner = stmt->kind == STMT_BLOCK ? stmt : stmt->body;
        if (stmt_diverges(&finder->varying, stmt))
            inner = stmt->kind == STMT_IF ? convert_branch(finder, stmt) : NULL;
        if (inner)
            search(finder, inner);
    }
}

/* Whether there is one, and what each assigns has a value in every lane, although its branch no longer shows that. */
static bool has_sound_rectangles(Ir *ir, const Stmt *body, const GPtrArray *roots)
{
    Varying varying = varying_find(ir, body, roots);
    bool found = false;
    FOR_EACH_STMT (stmt, body) {
        Expr *bounds[RECTANGLE_BOUNDS];
        if (!within_bounds(stmt->value, bounds))
            continue;
        found = true;
        FOR_EACH (Variable, variable, stmt_assigned_variables(ir, stmt))
            if (!variable_varies(&varying, variable))
                return false;
    }
    return found;
}

bool guards_to_rectangles(Ir *ir, const Stmt *tile, const Nest *nest)
{
    Stmt *body = stmt_duplicate(ir, nest->inner->body);
    GPtrArray *roots = stmt_assigned_variables(ir, body);
    g_ptr_array_add(roots, nest->outer->variable);
    g_ptr_array_add(roots, nest->inner->variable);
    Finder finder = {ir,
                     {nest->outer == nest->inner ? NULL : nest->outer, nest->inner},
                     effects_of(ir, nest->outer, tile),
                     varying_find(ir, body, roots)};
    search(&finder, body);
    drop_dead_code(ir, body, NULL);
    if (!has_sound_rectangles(ir, body, roots))
        return false;
    nest->inner->body = body;
    return true;
}
