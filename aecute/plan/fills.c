/* Finds the fills before each recurrence of the control, and puts in front of them a stage that needs none. */
#include "aecute/plan/fills.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/pipeline.h"
#include "aecute/plan/sweep.h"

/* The statements from `first` to `last` of a block: fills, scalars that could as well come first, and a recurrence. */
typedef struct {
    Plan *plan;
    Stmt *block;
    guint first, last;
    bool repeats;
} Run;

static Stmt *statement_at(const Stmt *block, guint position)
{
    return block->statements->pdata[position];
}

static const Stmt *as_written(const Run *run, const Stmt *stmt)
{
    const Stmt *loop = g_hash_table_lookup(run->plan->planner->unplanned, stmt);
    return loop ? loop : stmt;
}

static bool is_scalar_step(const Stmt *stmt)
{
    return (stmt->kind == STMT_DECLARE || (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_VARIABLE)) &&
           !(stmt->value && expr_may_trap(stmt->value));
}

/* Whether it stores to nothing but what the recurrence does. */
static bool may_be_fill(const Run *run, const Stmt *stmt)
{
    const Planner *planner = run->plan->planner;
    const Stmt *written = as_written(run, stmt), *rows = as_written(run, statement_at(run->block, run->last));
    if (stmt->kind != STMT_ASSIGN && (stmt->kind != STMT_STAGE || written == stmt || stmt->stage->recurrence))
        return false;
    const GPtrArray *own = effects_of(planner->ir, written, written)->stores;
    FOR_EACH (Expr, store, own) {
        bool meets = false;
        FOR_EACH (Expr, other, effects_of(planner->ir, rows, rows)->stores)
            meets |= effects_may_meet(planner->effects, store, other);
        if (!meets)
            return false;
    }
    return own->len;
}

static bool can_pass(Ir *ir, const Stmt *step, const Stmt *fill)
{
    const GPtrArray *used = stmt_free_variables(ir, fill);
    return !list_has(used, stmt_defined(step)) && !(step->value && expr_uses_any(step->value, stmt_changed(ir, fill)));
}

static void find_first(Run *run)
{
    Ir *ir = run->plan->planner->ir;
    GPtrArray *steps = ir_list(ir);
    run->first = run->last;
    for (guint i = run->last; i-- > 0;) {
        Stmt *stmt = statement_at(run->block, i);
        if (is_scalar_step(stmt)) {
            g_ptr_array_add(steps, stmt);
            continue;
        }
        if (!may_be_fill(run, stmt))
            return;
        FOR_EACH (Stmt, step, steps)
            if (!can_pass(ir, step, as_written(run, stmt)))
                return;
        run->first = i;
    }
}

/* Loops that count, around stores that always happen. */
static bool are_plain(const Stmt *fills)
{
    FOR_EACH_STMT (stmt, fills) {
        bool is_plain = stmt->kind == STMT_BLOCK || (stmt->kind == STMT_FOR && stmt->canonical && !stmt->stop) ||
                        (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_VALUE) ||
                        (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_ACCESS);
        if (!is_plain || (stmt->value && expr_may_trap(stmt->value)))
            return false;
    }
    return true;
}

static Draft *with_core(const Draft *draft, Stmt *core)
{
    const Planner *planner = draft->planner;
    Draft *other = ir_copy(planner->ir, draft, sizeof *draft);
    other->core = core;
    other->model = model_build(planner->isl, planner->ir, core, planner->assumptions, false);
    return other;
}

/* Drafted together, the fills and the recurrence have their subscripts in one form. Returns the recurrence's draft, and
 * sets `*whole` to one of the fills and its nest; or returns NULL. */
static Draft *draft_after_fills(const Planner *planner, const Stmt *loops, Draft **whole)
{
    Ir *ir = planner->ir;
    const Draft *together = draft_stage(planner, loops);
    Stmt *fills = stmt_duplicate(ir, together->core);
    if (fills->statements->len < 2)
        return NULL;
    Stmt *rows = g_ptr_array_remove_index(fills->statements, fills->statements->len - 1);
    Draft *draft = with_core(together, stmt_as_block(ir, rows));
    if (!are_plain(fills) || !draft_recurrence(draft))
        return NULL;
    stmt_extend(fills, stmt_duplicate(ir, draft->core));
    *whole = with_core(draft, fills);
    return draft;
}

static Expr *look_up(Expr *expr, void *values)
{
    Expr *value = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(values, expr) : NULL;
    return value ? value : expr;
}

static Draft *with_values(const Draft *draft, GHashTable *values)
{
    Stmt *core = stmt_duplicate(draft->planner->ir, draft->core);
    FOR_EACH_STMT (stmt, core)
        FOR_EACH_SLOT (slot, stmt)
            if (slot != &stmt->target)
                *slot = expr_rewrite(*slot, look_up, values);
    settle_first_turns(core, draft->rolled->recurrence->row);
    Draft *forwarded = with_core(draft, core);
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        forwarded->band[axis] = forwarded->model->loops->pdata[axis];
    return forwarded;
}

/* What the fills store must still overlap nothing else, whether or not they run. */
static bool guard_fills(Stage *stage, Draft *whole, const Loop *nest)
{
    Ir *ir = whole->planner->ir;
    Stage boxes = {.setup = stmt_block(ir)};
    if (measure_arrays(whole, &boxes) || stmt_has_loop(boxes.setup))
        return false;
    strip_for_printing(boxes.setup);
    tidy(ir, boxes.setup);
    stmt_extend(stage->setup, boxes.setup);
    GPtrArray *names = ir_list(ir);
    for (guint i = 0; i < nest->first_access; i++) {
        Array *array = ((const Access *)whole->model->accesses->pdata[i])->array;
        if (array->table)
            return false;
        array->hoisted = array->scratch = true;
        list_add_once(stage->arrays, array);
        add_text(names, describe_whole_array(ir, array->name));
    }
    stage->remarks = ir_list(ir);
    add_text(stage->remarks, ir_format(ir, "the recurrence computes what the loops before it store to '%s'",
                                       join_texts(ir, names, "', '")));
    return true;
}

/* A pointer that the recurrence swaps starts as a copy of another, by which the fills have come to name its row. */
static void name_rows_alike(const Run *run, Stmt *fills)
{
    const Planner *planner = run->plan->planner;
    const Stmt *rows = as_written(run, statement_at(run->block, run->last));
    GHashTable *changed = ir_table(planner->ir);
    for (guint i = run->last; i-- > 0;) {
        const Stmt *stmt = as_written(run, statement_at(run->block, i));
        Variable *pointer = stmt_defined(stmt);
        if (is_scalar_step(stmt) && pointer->type->kind == TYPE_POINTER && !g_hash_table_contains(changed, pointer) &&
            stmt->value && stmt->value->kind == EXPR_VARIABLE &&
            !expr_uses_any(stmt->value, planner->effects->assigned) &&
            list_has(stmt_assigned_variables(planner->ir, rows), pointer))
            stmt_replace(fills, stmt->value->variable, expr_variable(pointer));
        if (stmt_contains(stmt, STMT_STAGE))
            return;
        FOR_EACH (Variable, variable, stmt_assigned_variables(planner->ir, stmt))
            g_hash_table_add(changed, variable);
    }
}

static bool stores_one_value(const Stage *fill)
{
    FOR_EACH_STMT (stmt, fill->draft->core)
        if (stmt->kind != STMT_FOR && stmt->value && expr_uses_any(stmt->value, fill->draft->model->effects->changed))
            return false;
    return true;
}

/* The run without its scalar steps. With a `setup`, a single loop over a whole matrix is cut into the recurrence's
 * rows, and what that needs is appended there. */
static Stmt *loops_of(const Run *run, Stmt *setup)
{
    Ir *ir = run->plan->planner->ir;
    const Stmt *rows = statement_at(run->block, run->last);
    GPtrArray *others = ir_list(ir);
    g_ptr_array_add(others, rows->stage);
    Stmt *loops = stmt_block(ir);
    loops->at = rows->at;
    for (guint i = run->first; i < run->last; i++) {
        const Stmt *stmt = statement_at(run->block, i);
        const Stage *cut = setup && stmt->kind == STMT_STAGE && stores_one_value(stmt->stage)
                               ? in_rows_like(ir, stmt->stage, others, 1)
                               : NULL;
        if (cut && stmt_is_empty(cut->draft->finish) && !cut->draft->cells->len) {
            stmt_extend(setup, stmt_duplicate(ir, cut->draft->setup));
            Stmt *nest = stmt_duplicate(ir, cut->draft->core);
            FOR_EACH_STMT (loop, nest)
                if (loop->limit && expr_may_trap(loop->limit)) /* a quotient, which the PEs must not be left to find */
                    loop->limit = stmt_let(setup, "count", loop->limit);
            stmt_extend(loops, nest);
        } else if (!is_scalar_step(stmt)) {
            stmt_append(loops, stmt_duplicate(ir, as_written(run, stmt)));
        }
    }
    name_rows_alike(run, loops);
    stmt_append(loops, stmt_duplicate(ir, as_written(run, rows)));
    return loops;
}

/* Sets `*drops` if the stage stands in for the fills as well. */
static Stage *build_without_fills(const Run *run, bool cuts, bool *drops)
{
    Ir *ir = run->plan->planner->ir;
    Stmt *setup = stmt_block(ir);
    Draft *whole, *draft = draft_after_fills(run->plan->planner, loops_of(run, cuts ? setup : NULL), &whole);
    if (!draft)
        return NULL;
    const Loop *nest = model_loop(whole->model, statement_at(whole->core, whole->core->statements->len - 1));
    stmt_extend(setup, draft->setup);
    draft->setup = setup;
    GHashTable *values = filled_values(whole->model, nest, draft->rolled, setup);
    if (!values || !g_hash_table_size(values))
        return NULL;
    *drops = fills_are_dead(whole->model, nest, draft->rolled, values, run->repeats);
    Rolled *rolled = ir_copy(ir, draft->rolled, sizeof *rolled);
    rolled->no_columns = NULL;
    draft->rolled = rolled;
    stmt_append(draft->setup, stmt_require(has_enough_cells(rolled), "there are too few cells"));
    Stage *stage = build_stage(with_values(draft, values), loops_of(run, NULL));
    if (stage->obstacle || !guard_fills(stage, whole, nest))
        return NULL;
    stage->optional = true;
    if (*drops)
        add_text(stage->remarks, "those loops do not run, since nothing else needs what they store");
    add_text(stage->remarks,
             "what follows runs instead if a written array overlaps another, or the loops cover too little");
    return stage;
}

/* Returns the position of the last statement that takes the run's place. */
static guint replace_run(const Run *run, Stage *stage)
{
    Ir *ir = run->plan->planner->ir;
    GPtrArray *statements = run->block->statements;
    Stmt *code = stmt_block(ir), *replaced = stmt_block(ir);
    for (guint i = run->first; i <= run->last; i++) {
        Stmt *stmt = g_ptr_array_remove_index(statements, run->first);
        stmt_append(is_scalar_step(stmt) ? code : replaced, stmt);
    }
    stand_in(run->plan, stage, replaced, code);
    for (guint i = 0; i < code->statements->len; i++)
        g_ptr_array_insert(statements, (int)(run->first + i), statement_at(code, i));
    return run->first + code->statements->len - 1;
}

static void forward_within(Plan *plan, Stmt *block, bool repeats)
{
    for (guint i = 0; i < block->statements->len; i++) {
        Stmt *stmt = statement_at(block, i);
        FOR_EACH_BLOCK (inner, stmt)
            forward_within(plan, inner, repeats || stmt_is_loop(stmt));
        Run run = {plan, block, i, i, repeats};
        if (stmt->kind != STMT_STAGE || !stmt->stage->recurrence || as_written(&run, stmt) == stmt)
            continue;
        find_first(&run);
        bool drops = false;
        Stage *stage = NULL;
        for (int cuts = 0; !stage && run.first < run.last && cuts < 2; cuts++)
            stage = build_without_fills(&run, cuts, &drops);
        run.first = stage && drops ? run.first : run.last;
        i = stage ? replace_run(&run, stage) : i;
    }
}

void forward_fills(Plan *plan)
{
    forward_within(plan, plan->control, false);
}
