/* Frees the start of a row from memory where it reads back a border of its own making, as in
 * `diagonal = h[0]; h[0] = -i * gap;`. The stores stay. */
#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

typedef enum { PLACES_APART, PLACES_SAME, PLACES_UNKNOWN } Relation;

typedef struct {
    const Sweep *sweep;
    const GPtrArray *statements;
    guint position; /* of the one in hand */
    int most_back;  /* rows */
} Forwarder;

static bool is_store(const Stmt *stmt)
{
    return stmt->target && stmt->target->kind == EXPR_ACCESS;
}

static Expr *in_row_before(const Sweep *sweep, Expr *expr, int back)
{
    return sweep_at(sweep, expr, expr_plus(sweep->counters[ROWS], -back), NULL);
}

/* Between a load and what a store meant `back` rows before. */
static Relation relate(const Sweep *sweep, Expr *store, int back, Expr *load)
{
    store = after_turns(sweep, store, back ? turns_of(sweep, store) - back : 0);
    if (!effects_may_meet(sweep->model->effects, store, load))
        return PLACES_APART;
    store = sweep_closed_form(sweep, store);
    load = sweep_closed_form(sweep, load);
    if (!store || !load || store->type != load->type || !expr_equal(access_shape(store), access_shape(load)))
        return PLACES_UNKNOWN;
    Expr *stored[MAX_RANK] = {0}, *loaded[MAX_RANK] = {0};
    access_indices(in_row_before(sweep, store, back), stored);
    access_indices(load, loaded);
    Relation relation = PLACES_SAME;
    for (int d = 0; d < MAX_RANK && stored[d]; d++) {
        if (expr_may_trap(stored[d]) || expr_may_trap(loaded[d]))
            return PLACES_UNKNOWN;
        const Expr *gap = expr_collected(expr_subtract(stored[d], loaded[d]));
        bool is_constant = gap->kind == EXPR_INTEGER;
        if (is_constant ? gap->integer : holds_in_rows(sweep, OP_NOT_EQUAL, stored[d], loaded[d], back))
            return PLACES_APART;
        if (!is_constant && !holds_in_rows(sweep, OP_EQUAL, stored[d], loaded[d], back))
            relation = PLACES_UNKNOWN;
    }
    return relation;
}

static Expr *forward_load(Expr *load, void *context)
{
    const Forwarder *forwarder = context;
    const Sweep *sweep = forwarder->sweep;
    for (int back = 0; load->kind == EXPR_ACCESS && back <= forwarder->most_back; back++)
        for (guint i = back ? forwarder->statements->len : forwarder->position; i-- > 0;) {
            const Stmt *store = forwarder->statements->pdata[i];
            Relation relation = is_store(store) ? relate(sweep, store->target, back, load) : PLACES_APART;
            if (relation == PLACES_APART)
                continue;
            Expr *value = relation == PLACES_SAME ? sweep_closed_form(sweep, store->value) : NULL;
            if (!value || expr_may_trap(value))
                return load;
            Expr *is_first = expr_binary(OP_EQUAL, sweep->counters[ROWS], sweep->first[ROWS]);
            return back ? expr_select(is_first, load, in_row_before(sweep, value, back)) : value;
        }
    return load;
}

static bool stores_under_a_branch(const Stmt *block)
{
    FOR_EACH_STMT (stmt, block)
        if (is_store(stmt) && !list_has(block->statements, stmt))
            return true;
    return false;
}

void forward_row_starts(const Sweep *sweep, Stmt *enter_row)
{
    if (stores_under_a_branch(enter_row))
        return;
    /* The first round settles the copies that the second passes on. */
    Forwarder forwarder = {sweep, enter_row->statements, 0, 0};
    for (; forwarder.most_back < 2; forwarder.most_back++)
        for (forwarder.position = 0; forwarder.position < enter_row->statements->len; forwarder.position++) {
            Stmt *stmt = enter_row->statements->pdata[forwarder.position];
            if (is_store(stmt))
                stmt->value = expr_rewrite(stmt->value, forward_load, &forwarder);
            else
                stmt_rewrite(stmt, forward_load, &forwarder);
        }
}

static Expr *settle_select(Expr *expr, void *counter)
{
    const Expr *test = expr->kind == EXPR_SELECT ? expr->operands[0] : NULL;
    if (!test || !expr_is_binary(test, OP_EQUAL) || !expr_is_variable(test->operands[0], counter))
        return expr;
    Expr *then = expr_replace(expr->operands[1], counter, test->operands[1]), *otherwise = expr->operands[2];
    return expr_equal(then, expr_replace(otherwise, counter, test->operands[1]))
               ? otherwise
               : expr_select(expr->operands[0], then, otherwise);
}

void settle_first_turns(Stmt *part, Variable *counter)
{
    stmt_rewrite(part, settle_select, counter);
}
