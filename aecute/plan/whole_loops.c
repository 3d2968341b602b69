/* Plans a loop of the control a second time, as a single tile. */
#include "aecute/plan/whole_loops.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"

typedef struct {
    Effects *effects;
    GHashTable *counters; /* the set of those whose ranges are known */
} Sizer;

static bool is_known(const Sizer *sizer, Expr *bound)
{
    FOR_EACH_PART (part, effects_expand(sizer->effects, bound))
        if (part->kind == EXPR_ACCESS ||
            (part->kind == EXPR_VARIABLE && g_hash_table_contains(sizer->effects->changed, part->variable) &&
             !g_hash_table_contains(sizer->counters, part->variable)))
            return false;
    return true;
}

/* If the estimate had to guess the length of a parallel loop, a large problem might be taken for a tiny one. */
static bool can_be_sized(const Draft *draft)
{
    Sizer sizer = {draft->model->effects, ir_table(draft->planner->ir)};
    FOR_EACH (Loop, loop, draft->model->loops) {
        const Stmt *stmt = loop->stmt;
        if (stmt->canonical && is_known(&sizer, stmt->value) && is_known(&sizer, stmt->limit)) {
            g_hash_table_add(sizer.counters, stmt->variable);
            continue;
        }
        for (const Loop *around = loop; around; around = around->outer)
            if (around->stmt->parallel)
                return false;
    }
    return true;
}

static bool is_no_control(const Stmt *stmt, void *unused)
{
    (void)unused;
    FOR_EACH_STMT (inner, stmt)
        if (inner->parallel)
            return stmt->parallel;
    return true;
}

static Expr *work_of_a_launch(const Draft *draft, const Stage *stage)
{
    Stmt *skeleton = stmt_duplicate(draft->planner->ir, draft->core);
    stmt_remove(skeleton, is_no_control, NULL);
    return expr_binary(OP_DIVIDE, stage->work, estimate_work(draft, stage->axes, skeleton));
}

/* A stage that is cut into a wavefront has no parallel loop that would show its size. */
static bool has_plain_stages(const Stmt *control)
{
    FOR_EACH_STMT (stmt, control)
        if (stmt->kind == STMT_STAGE && (stmt->stage->obstacle || (stmt->stage->rank && stmt->stage->axes[0].carries)))
            return false;
    return true;
}

/* Tiles that the user asks for are the separate stages'. */
static bool has_only_rows(const Stmt *control)
{
    FOR_EACH_STMT (stmt, control) {
        if (stmt->kind != STMT_STAGE)
            continue;
        const Stage *stage = stmt->stage;
        if (stage->optional || stage->rank > 1 || (stage->rank && !expr_is_integer(stage->axes[0].requested, 0)))
            return false;
        FOR_EACH_STMT (loop, stage->original)
            if (stmt_is_loop(loop) && stmt_has_loop(loop->body))
                return false;
    }
    return true;
}

static Stage *plan_whole(const Planner *planner, const Stmt *control, WholeLoops which)
{
    const Stmt *loop = g_hash_table_lookup(planner->unplanned, control);
    if (!loop || !has_plain_stages(control) || (which == WHOLE_ROWS && !has_only_rows(control)))
        return NULL;
    Draft *draft = draft_stage(planner, loop);
    if (draft->rank)
        return NULL;
    Stage *stage = build_stage(draft, loop);
    if (stage->obstacle || stmt_has_loop(stage->setup) || !can_be_sized(draft))
        return NULL;
    stage->optional = true;
    stage->work = work_of_a_launch(draft, stage);
    return stage;
}

static void add_within(Plan *plan, Stmt *block, WholeLoops which, GPtrArray *added)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        Stage *stage = stmt_is_loop(stmt) ? plan_whole(plan->planner, stmt, which) : NULL;
        if (stage) {
            Stmt *choice = stmt_block(plan->planner->ir);
            stand_in(plan, stage, ir_copy(plan->planner->ir, stmt, sizeof *stmt), choice);
            *stmt = *choice;
            g_ptr_array_add(added, stage);
        } else if (which == WHOLE_ANY || !stmt_is_loop(stmt)) {
            FOR_EACH_BLOCK (inner, stmt)
                add_within(plan, inner, which, added);
        }
    }
}

GPtrArray *add_whole_loops(Plan *plan, WholeLoops which)
{
    GPtrArray *added = ir_list(plan->planner->ir);
    add_within(plan, plan->control, which, added);
    return added;
}
