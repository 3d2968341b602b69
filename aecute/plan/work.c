/* A rough count of a block's operations, from which the runtime decides whether threads pay. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/loads.h"

enum { ASSUMED_TRIPS = 16, CALL_COST = 20, DIVISION_COST = 4 };

typedef struct {
    Effects *effects;
    const Type *real;
    GHashTable *loads;   /* the set of those that a bound may make */
    GHashTable *middles; /* from each enclosing counter to the middle of its range */
} Estimator;

static int operations(const Expr *expr)
{
    if (expr->kind == EXPR_ACCESS)
        return 1;
    int count = expr->kind == EXPR_CALL                                                 ? CALL_COST
                : expr_is_binary(expr, OP_DIVIDE) || expr_is_binary(expr, OP_REMAINDER) ? DIVISION_COST
                                                                                        : expr->count > 1;
    for (int i = 0; i < expr->count; i++)
        count += operations(expr->operands[i]);
    return count;
}

/* NULL if it is not known before the stage. */
static Expr *typical(const Estimator *estimator, Expr *bound)
{
    Expr *value = expr_substitute(effects_expand(estimator->effects, bound), estimator->middles);
    bool known = !expr_uses_any(value, estimator->effects->changed) && loads_only(value, estimator->loads) &&
                 effects_is_stable(estimator->effects, value);
    return known && expr_is_small(value) ? value : NULL;
}

static Expr *enter_loop(const Estimator *estimator, const Stmt *loop)
{
    Ir *ir = estimator->real->ir;
    Expr *first = loop->canonical ? typical(estimator, loop->value) : NULL,
         *end = first ? typical(estimator, loop->limit) : NULL;
    if (!end)
        return expr_real(estimator->real, ASSUMED_TRIPS);
    g_hash_table_insert(estimator->middles, loop->variable,
                        expr_binary(OP_DIVIDE, expr_add(first, end), expr_index(ir, 2)));
    return expr_convert(estimator->real,
                        expr_binary(OP_MAX, expr_speculated(expr_subtract(end, first)), expr_index(ir, 0)));
}

/* Adds what is the same in every run to `*straight`, and returns the rest. */
static Expr *add_loops(const Estimator *estimator, const Stmt *block, int *straight, Expr *sum);

static Expr *block_work(const Estimator *estimator, const Stmt *block)
{
    int straight = 1;
    Expr *loops = add_loops(estimator, block, &straight, NULL), *own = expr_real(estimator->real, straight);
    return loops ? expr_add(own, loops) : own;
}

static Expr *add_loops(const Estimator *estimator, const Stmt *block, int *straight, Expr *sum)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt_is_loop(stmt)) {
            Expr *trips = enter_loop(estimator, stmt);
            Expr *work = expr_multiply(trips, block_work(estimator, stmt->body));
            sum = sum ? expr_add(sum, work) : work;
        } else if (stmt->kind == STMT_IF) {
            sum = add_loops(estimator, stmt->otherwise, straight, add_loops(estimator, stmt->body, straight, sum));
        }
        *straight += stmt->value && !stmt_is_loop(stmt) ? operations(stmt->value) : 0;
    }
    return sum;
}

/* As the inner loops of a nest that is blocked by hand do. Those run in a small part of the band's box. */
static bool slides(Effects *effects, const Stmt *loop)
{
    return !effects_outside_form(effects, loop->value) && !effects_outside_form(effects, loop->limit);
}

Expr *estimate_work(const Draft *draft, const Axis *axes, const Stmt *block)
{
    Ir *ir = draft->planner->ir;
    Estimator estimator = {draft->model->effects, type_float(ir, sizeof(double)), expr_table(ir), ir_table(ir)};
    Expr *trips[MAX_AXES] = {0};
    for (int axis = 0; axis < draft->rank; axis++)
        trips[axis] = enter_loop(&estimator, draft->band[axis]->stmt);
    Expr *work = block_work(&estimator, block);
    for (int axis = 0; axis < draft->rank; axis++) {
        /* A wavefront's tiles are sized by the cost of a cell that runs. */
        if (axes[axis].carries || !slides(estimator.effects, draft->band[axis]->stmt))
            continue;
        Expr *extent = expr_subtract(expr_variable(axes[axis].end), expr_variable(axes[axis].first));
        extent = expr_convert(estimator.real, expr_binary(OP_MAX, extent, expr_index(ir, 1)));
        work = expr_binary(OP_DIVIDE, expr_multiply(work, trips[axis]), extent);
    }
    return work;
}

Expr *estimate_block_work(Effects *effects, const Stmt *block, GHashTable *loads)
{
    Ir *ir = effects->ir;
    return block_work(&(Estimator){effects, type_float(ir, sizeof(double)), loads, ir_table(ir)}, block);
}
