/* Writes the two versions of a resident control: the one that every PE runs, and the host's rehearsal. */
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "backends/fabric/control.h"
#include "backends/fabric/dialect.h"

static Stmt *stmt_marker(Ir *ir, const char *name, const GPtrArray *operands)
{
    return stmt_evaluate(expr_call(type_void(ir), name, (int)operands->len, (Expr *const *)operands->pdata));
}

static GPtrArray *numbered(Ir *ir, guint number)
{
    GPtrArray *operands = ir_list(ir);
    g_ptr_array_add(operands, expr_index(ir, number));
    return operands;
}

static void add_variables(GPtrArray *operands, const GPtrArray *variables)
{
    FOR_EACH (Variable, variable, variables)
        g_ptr_array_add(operands, expr_variable(variable));
}

/* What describes the arrays and the band, beside the variables of the setup. */
static void add_description(GPtrArray *operands, const Stage *stage)
{
    if (stage->work)
        g_ptr_array_add(operands, stage->work);
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->axes[axis].requested)
            g_ptr_array_add(operands, stage->axes[axis].requested);
    FOR_EACH (Array, array, stage->arrays) {
        if (array->base)
            g_ptr_array_add(operands, array->base);
        for (int d = array->table != NULL; d < array->rank; d++)
            g_ptr_array_add(operands, array->strides[d]);
    }
}

/* `setup` is taken over. */
static Stmt *launch_code(Ir *ir, const Control *control, const Visit *visit, Stmt *setup, bool is_rehearsed)
{
    const Stage *stage = visit->stage;
    list_add_once(control->launches, (void *)visit);
    guint position = 0;
    g_ptr_array_find(control->launches, visit, &position);
    GPtrArray *operands = numbered(ir, position);
    FOR_EACH (Expr, key, visit->key)
        g_ptr_array_add(operands, key->kind == EXPR_VARIABLE ? key : stmt_let(setup, "key", key));
    add_variables(operands, stage->inputs);
    add_variables(operands, stage->reductions->totals);
    if (is_rehearsed)
        add_description(operands, stage);
    if (is_rehearsed && visit->inspect)
        add_variables(operands, stmt_free_variables(ir, visit->inspect));
    stmt_extend(setup, stmt_duplicate(ir, stage->reductions->before));
    stmt_append(setup, stmt_marker(ir, LAUNCH_STAGE, operands));
    stmt_extend(setup, stmt_duplicate(ir, stage->reductions->after));
    stmt_extend(setup, stmt_duplicate(ir, stage->finish));
    return setup;
}

/* No test has shown that such a cell lies apart from what the stage, or the rest of its loop, stores. */
static Expr *keep_apart(Expr *expr, void *context)
{
    const Visit *visit = context;
    bool untested = expr->kind == EXPR_ACCESS && (visit->is_part || expr_uses_any(expr, visit->unkeyed));
    return untested ? expr_call(expr->type, LOAD_APART, 1, &expr) : expr;
}

/* The rehearsal has tested what the key fixes. */
static Stmt *launch_on_pes(Ir *ir, const Control *control, const Visit *visit)
{
    Stmt *setup = stmt_duplicate(ir, visit->stage->setup);
    FOR_EACH (Stmt, stmt, setup->statements)
        if (stmt->kind == STMT_REQUIRE && !expr_uses_any(stmt->value, visit->unkeyed) &&
            !expr_contains(stmt->value, EXPR_ACCESS))
            g_ptr_array_remove(setup->statements, stmt);
    stmt_rewrite(setup, keep_apart, (void *)visit);
    Stmt *code = launch_code(ir, control, visit, setup, false);
    drop_dead_code(ir, code, NULL);
    return code;
}

/* A branch that holds a stage may be taken in a turn that the rehearsal does not reach. */
static bool is_guessed(const Residence *residence, const Stmt *branch)
{
    return is_unknown(residence, branch->value) ||
           (stmt_contains(branch, STMT_STAGE) && expr_uses_any(branch->value, residence->varying));
}

/* Takes both arms of the branches that it cannot decide, and goes on with such loops, for a few turns. */
static void guess(Ir *ir, const Residence *residence, Stmt *code)
{
    guint loops = 0;
    FOR_EACH_STMT (stmt, code) {
        if (stmt->kind == STMT_IF && is_guessed(residence, stmt)) {
            Stmt *both = stmt_block(ir);
            FOR_EACH_BLOCK (arm, stmt)
                stmt_append(both, arm);
            *stmt = *both;
        }
        if (!stmt_is_loop(stmt))
            continue;
        if (stmt->stop && is_unknown(residence, stmt->stop))
            stmt->stop = NULL;
        if (stmt->kind == STMT_WHILE && is_unknown(residence, stmt->value))
            stmt->value = expr_bool(ir, true);
        g_ptr_array_insert(stmt->body->statements, 0, stmt_marker(ir, TAKE_TURN, numbered(ir, ++loops)));
        Stmt *counted = stmt_block(ir);
        stmt_append(counted, stmt_marker(ir, COUNT_TURNS, numbered(ir, loops)));
        stmt_append(counted, ir_copy(ir, stmt, sizeof *stmt));
        *stmt = *counted;
    }
}

static Expr *never_stop(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind == EXPR_CHECKED)
        return expr->operands[0];
    bool divides = expr->kind == EXPR_BINARY && expr->op >= OP_DIVIDE && expr->op <= OP_FLOOR_DIVIDE;
    return divides ? expr_speculated(expr) : expr;
}

Stmt *rehearsed_inspection(Ir *ir, const Visit *visit)
{
    Stmt *code = visit->inspect ? stmt_duplicate(ir, visit->inspect) : stmt_block(ir);
    stmt_rewrite(code, never_stop, NULL);
    return code;
}

void write_control(Ir *ir, Control *control)
{
    const Residence *residence = control->residence;
    control->launches = ir_list(ir);
    control->on_pes = stmt_duplicate(ir, residence->code);
    FOR_EACH_STMT (stmt, control->on_pes)
        if (stmt->kind == STMT_STAGE)
            *stmt = *launch_on_pes(ir, control, g_hash_table_lookup(residence->visits, stmt->stage));
    charge_pe_code(ir, control->on_pes);

    control->rehearsal = stmt_duplicate(ir, residence->code);
    guess(ir, residence, control->rehearsal);
    FOR_EACH_STMT (stmt, control->rehearsal)
        if (stmt->kind == STMT_STAGE)
            *stmt = *launch_code(ir, control, g_hash_table_lookup(residence->visits, stmt->stage),
                                 stmt_duplicate(ir, stmt->stage->setup), true);
    stmt_rewrite(control->rehearsal, never_stop, NULL);
}
