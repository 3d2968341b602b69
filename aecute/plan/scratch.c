/* Whether what a stretch of the control stores to an array can ever be read. */
#include "aecute/plan/scratch.h"

#include "aecute/ir/walk.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/passes.h"

void collect_loads(const Stmt *control, GPtrArray *loads)
{
    FOR_EACH_STMT (stmt, control) {
        if (stmt->kind == STMT_STAGE)
            collect_loads(stmt->stage->original, loads);
        FOR_EACH_SLOT (slot, stmt)
            FOR_EACH_PART (part, *slot)
                if (part->kind == EXPR_ACCESS && !(slot == &stmt->target && part == *slot))
                    g_ptr_array_add(loads, part);
    }
}

/* With the places in memory that the draft holds in scalars. */
static Expr *as_written(const Draft *draft, Expr *expr)
{
    for (guint i = draft->cells->len; i-- > 0;) {
        const Cell *cell = draft->cells->pdata[i];
        expr = expr_replace(expr, cell->scalar, cell->access);
    }
    return expr;
}

static Expr *root_pointer(const Draft *draft, const Array *array)
{
    return array->table ? root_pointer(draft, array->table)
                        : effects_expand(draft->planner->effects, as_written(draft, array->base));
}

static bool is_declared_scratch(const Draft *draft, const Array *array)
{
    return g_ptr_array_find_with_equal_func(draft->planner->scratch, root_pointer(draft, array), expr_equal, NULL);
}

static bool is_kernels_own(const Draft *draft, const Array *array)
{
    const Expr *base = array->base;
    return base && base->kind == EXPR_VARIABLE && base->variable->storage == STORAGE_OBJECT &&
           g_hash_table_contains(draft->planner->effects->changed, base->variable);
}

bool may_store_scratch(const Planner *planner, const Stmt *loop)
{
    Effects *effects = effects_of(planner->ir, loop, loop);
    FOR_EACH (Expr, store, effects->stores) {
        if (effects_local_targets(planner->effects, store) && !effects_local_targets(effects, store))
            return true;
        FOR_EACH (Expr, pointer, planner->scratch)
            FOR_EACH_PART (part, effects_expand(planner->effects, store->operands[0]))
                if (expr_equal(part, pointer))
                    return true;
    }
    return false;
}

/* Otherwise a later turn of the loop around it might need elements that only an earlier one has stored. */
static bool is_same_in_every_turn(const Draft *draft, const Access *access)
{
    const Model *model = draft->model;
    model_renew_budget(model);
    isl_set *cells =
        model_keep(model, isl_set_gist_params(isl_set_copy(access->cells), isl_set_copy(model->outside.domain)));
    for (int i = 0; i < set_symbol_count(cells); i++) {
        const Symbol *symbol = set_symbol(cells, i);
        if (symbol && symbol->kind != SYMBOL_COUNTER &&
            !effects_outside_form(draft->planner->effects, as_written(draft, symbol->expr)))
            return false;
    }
    return cells;
}

Fate fate_of(const Whereabouts *where, const Draft *draft, const Array *array)
{
    bool is_own = is_kernels_own(draft, array);
    if (!is_own && !is_declared_scratch(draft, array))
        return FATE_NEEDED;
    Expr *example = NULL;
    FOR_EACH (Access, access, draft->model->accesses) {
        if (access->array != array)
            continue;
        if (where->repeats && !is_same_in_every_turn(draft, access))
            return FATE_NEEDED;
        example = access->expr;
    }
    example = as_written(draft, example);
    FOR_EACH (Expr, load, where->later_loads)
        if (effects_may_meet(draft->planner->effects, example, load))
            return FATE_NEEDED;
    return is_own || (!where->repeats && !where->later_loads->len) ? FATE_DEAD : FATE_DEAD_IF_APART;
}

/* The whole kernel as a stage, for the sake of its boxes. */
static Stage *build_probe(const Planner *planner)
{
    Ir *ir = planner->ir;
    Draft *draft = draft_stage(planner, planner->body);
    Stage *probe = IR_NEW(ir, Stage, .setup = stmt_duplicate(ir, draft->setup), .finish = stmt_block(ir),
                          .optional = true, .draft = draft);
    probe->obstacle = measure_arrays(draft, probe);
    if (!probe->obstacle && stmt_has_loop(probe->setup))
        probe->obstacle = "data would have to be read ahead";
    if (probe->obstacle)
        return probe;
    FOR_EACH (Array, array, probe->arrays)
        array->written = array->written && !array->hoisted && is_declared_scratch(draft, array);
    strip_for_printing(probe->setup);
    tidy(ir, probe->setup);
    stmt_append(probe->finish,
                stmt_assign(expr_variable(variable_new(type_bool(ir), "scratch_is_apart")), expr_bool(ir, true)));
    return probe;
}

Expr *scratch_is_apart(Plan *plan)
{
    if (!plan->probe) {
        /* The probe's own draft may ask too. */
        plan->probe = IR_NEW(plan->planner->ir, Stage, .obstacle = "it is still being planned");
        plan->probe = build_probe(plan->planner);
    }
    return plan->probe->obstacle ? NULL : ((const Stmt *)plan->probe->finish->statements->pdata[0])->target;
}
