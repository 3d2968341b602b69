/* Finds the runs of stages in the control that can be fused, and puts the fused stage in front of each. */
#include "aecute/plan/fusion.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/plan/fills.h"
#include "aecute/plan/pipeline.h"
#include "aecute/plan/privates.h"

enum { MAX_MEMBERS = 24 };

typedef struct {
    Ir *ir;
    Plan *plan;
    FusionStyle style;
    bool is_spare; /* a stage with private arrays stands in for the code in hand */
} Fuser;

/* The statements from `first` to `last` of a block: stages, with declarations between them. */
typedef struct {
    Stmt *block;
    guint first, last;
    GPtrArray *stages;
    Whereabouts where;
} Run;

static Stmt *statement_at(const Stmt *block, guint position)
{
    return block->statements->pdata[position];
}

static bool can_be_fused(const Stmt *stmt)
{
    return stmt->kind == STMT_STAGE && !why_never_fused(stmt->stage);
}

/* By C's rules on the types through which an object may be used. */
static bool may_change(const Expr *store, const Expr *load)
{
    const Type *a = store->type, *b = load->type;
    return a->bytes == 1 || b->bytes == 1 || a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX ||
           (a->kind == b->kind && a->bytes == b->bytes);
}

/* Whether it has the same value throughout the kernel, as a helper's `int w = image->w` may. */
static bool is_settled(const Planner *planner, const Expr *value)
{
    FOR_EACH_PART (part, value) {
        if (part->kind == EXPR_CHECKED)
            return false;
        for (guint i = 0; part->kind == EXPR_ACCESS && i < planner->effects->stores->len; i++)
            if (may_change(planner->effects->stores->pdata[i], part))
                return false;
    }
    return !expr_uses_any(value, planner->effects->assigned);
}

/* Among the declarations of a block, up to `end`. */
static GHashTable *find_same_values(const Planner *planner, const Stmt *block, guint end)
{
    GHashTable *same = ir_table(planner->ir), *holders = expr_table(planner->ir);
    for (guint i = 0; i < end; i++) {
        const Stmt *stmt = statement_at(block, i);
        if (stmt->kind != STMT_DECLARE || !g_hash_table_contains(planner->effects->definitions, stmt->variable) ||
            !is_settled(planner, stmt->value))
            continue;
        Expr *value = expr_substitute(stmt->value, same), *holder = g_hash_table_lookup(holders, value);
        g_hash_table_insert(holder ? same : holders, holder ? (void *)stmt->variable : value,
                            holder ? holder : expr_variable(stmt->variable));
    }
    return same;
}

/* Whether it could as well stand before the stages. */
static bool is_movable(const Planner *planner, const Stmt *stmt, const GPtrArray *stages)
{
    Ir *ir = planner->ir;
    if (stmt->kind != STMT_DECLARE || (stmt->value && expr_may_trap(stmt->value) && !is_settled(planner, stmt->value)))
        return false;
    FOR_EACH (Stage, stage, stages)
        if (stmt->value && expr_uses_any(stmt->value, stmt_changed(ir, stage->original)))
            return false;
    return true;
}

/* Of at most `most` stages. `outer` is where the block stands. */
static Run run_from(Ir *ir, Stmt *block, guint first, guint most, const Whereabouts *outer)
{
    Run run = {block, first, first, ir_list(ir), *outer};
    for (guint i = first; i < block->statements->len && run.stages->len < most; i++) {
        const Stmt *stmt = statement_at(block, i);
        if (can_be_fused(stmt)) {
            g_ptr_array_add(run.stages, stmt->stage);
            run.last = i;
        } else if (!run.stages->len || !is_movable(outer->plan->planner, stmt, run.stages)) {
            break;
        }
    }
    return run;
}

/* Where the statements from `first` to `last` of a block stand. */
static Whereabouts whereabouts(Ir *ir, const Stmt *block, guint first, guint last, const Whereabouts *outer)
{
    Whereabouts where = {outer->plan, ir_list(ir), outer->repeats};
    g_ptr_array_extend(where.later_loads, outer->later_loads, NULL, NULL);
    for (guint i = 0; i < block->statements->len; i++)
        if (i > last || (i < first && outer->repeats))
            collect_loads(statement_at(block, i), where.later_loads);
    return where;
}

/* Where a block of `stmt` stands, given where that does. */
static Whereabouts within(Ir *ir, Whereabouts where, const Stmt *stmt, const Stmt *block)
{
    where.repeats |= stmt_is_loop(stmt);
    Stmt rest = *stmt;
    *(block == stmt->body ? &rest.body : &rest.otherwise) = stmt_block(ir);
    if (where.repeats && block != stmt)
        collect_loads(&rest, where.later_loads);
    return where;
}

static Fate fate_of_flow(const Whereabouts *where, const Flow *flow)
{
    Fate fate = FATE_DEAD;
    FOR_EACH (Use, use, flow->uses)
        if (fate != FATE_NEEDED)
            fate = fate_of(where, use->member->stage->draft, use->array);
    return fate;
}

static const char *names_of(Ir *ir, const Pipeline *pipeline, bool dropped)
{
    GPtrArray *names = ir_list(ir);
    FOR_EACH (Flow, flow, pipeline->flows)
        if (flow->written && flow->uses->len > 1 && flow->dropped == dropped)
            add_text(names, describe_whole_array(ir, flow_array(flow)->name));
    return names->len ? join_texts(ir, names, "', '") : NULL;
}

static const char *halo_text(const Pipeline *pipeline, const Member *member)
{
    GPtrArray *sides = ir_list(pipeline->ir);
    for (int axis = 0; axis < pipeline->rank; axis++) {
        const Expr *width = expr_add(member->halo.before[axis], member->halo.after[axis]);
        if (!expr_is_integer(width, 0))
            add_text(sides, ir_format(pipeline->ir, "%s along %s",
                                      width->kind == EXPR_INTEGER ? describe_expr(width) : "the window's width",
                                      member->stage->axes[member->own_axis[axis]].name));
    }
    return join_texts(pipeline->ir, sides, ", ");
}

static void describe_fusion(Ir *ir, const Pipeline *pipeline, Stage *stage)
{
    const Member *first = pipeline->members->pdata[0], *last = pipeline->members->pdata[pipeline->members->len - 1];
    GPtrArray *remarks = stage->remarks;
    add_text(remarks, ir_format(ir, "stages %d to %d are fused into %s", first->stage->number, last->stage->number,
                                stage->parts ? "one tile" : "one loop nest"));
    FOR_EACH (Member, member, pipeline->members)
        if (!margins_are_zero(&member->halo, pipeline->rank))
            add_text(remarks, ir_format(ir, "each tile recomputes a halo of stage %d: %s", member->stage->number,
                                        halo_text(pipeline, member)));
    const char *dropped = names_of(ir, pipeline, true), *stored = names_of(ir, pipeline, false);
    if (dropped)
        add_text(remarks, ir_format(ir, "contracted, and never stored: '%s'", dropped));
    if (stored)
        add_text(remarks, ir_format(ir, "still stored, as not AE_SCRATCH or perhaps read later: '%s'", stored));
    add_text(remarks, "they run separately instead if a written array overlaps another");
    FOR_EACH (Stmt, stmt, stage->setup->statements)
        if (stmt->kind == STMT_REQUIRE)
            add_text(remarks, ir_format(ir, "or if %s", stmt->reason));
}

/* Returns NULL and sets `*obstacle` if the stages cannot be fused. */
static Stage *fuse(const Fuser *fuser, const Run *run, const char **obstacle)
{
    Ir *ir = fuser->ir;
    Pipeline *pipeline = pipeline_new(ir, with_rows_alike(ir, run->stages),
                                      find_same_values(fuser->plan->planner, run->block, run->last));
    if ((*obstacle = pipeline->obstacle))
        return NULL;
    Whereabouts where = whereabouts(ir, run->block, run->first, run->last, &run->where);
    Expr *apart = NULL;
    FOR_EACH (Flow, flow, pipeline->flows) {
        Fate fate = flow->buffered ? fate_of_flow(&where, flow) : FATE_NEEDED;
        flow->dropped = fate == FATE_DEAD || (fate == FATE_DEAD_IF_APART && (apart = scratch_is_apart(fuser->plan)));
        flow->buffered &= flow->dropped || !flow->only_if_dropped;
    }
    Stage *stage = build_fused_stage(pipeline, fuser->style, obstacle);
    if (stage && apart)
        g_ptr_array_insert(stage->setup->statements, 0,
                           stmt_require(apart, "a scratch array overlaps one that the kernel uses elsewhere"));
    if (stage)
        describe_fusion(ir, pipeline, stage);
    return stage;
}

/* Returns the position after what replaces the run. */
static guint replace_run(const Fuser *fuser, const Run *run, Stage *stage)
{
    Ir *ir = fuser->ir;
    Stmt *code = stmt_block(ir), *separately = stmt_block(ir);
    for (guint i = run->first; i <= run->last; i++)
        stmt_append(statement_at(run->block, i)->kind == STMT_DECLARE ? code : separately, statement_at(run->block, i));
    stand_in(fuser->plan, stage, separately, code);
    g_ptr_array_remove_range(run->block->statements, run->first, run->last - run->first + 1);
    for (guint i = 0; i < code->statements->len; i++)
        g_ptr_array_insert(run->block->statements, (int)(run->first + i), statement_at(code, i));
    return run->first + code->statements->len;
}

static void remark_unfused(Ir *ir, Stage *stage, const Stage *next, const char *obstacle)
{
    stage->remarks = ir_list(ir);
    add_text(stage->remarks, ir_format(ir, "not fused with stage %d, since %s", next->number, obstacle));
}

/* Where a stage is followed by another that it cannot even be tried with. */
static void explain_lone_stage(Ir *ir, const Stmt *block, guint position)
{
    Stage *stage = statement_at(block, position)->stage;
    for (guint i = position + 1; i < block->statements->len; i++) {
        const Stmt *next = statement_at(block, i);
        if (next->kind != STMT_STAGE)
            continue;
        const Stage *culprit = why_never_fused(stage) ? stage : next->stage;
        const char *reason = why_never_fused(culprit);
        remark_unfused(ir, stage, next->stage,
                       reason ? ir_format(ir, "in stage %d %s", culprit->number, reason)
                              : "the code between them must stay there");
        return;
    }
}

/* A step's stages can share tiles in time only if they all walk the same rows, which a `memcpy` of the grid does not.
 */
static Stage *in_rows_of_step(const Fuser *fuser, const Stmt *block, const Stage *flat)
{
    enum { SHORTEST_ROW = 48 };
    GPtrArray *others = ir_list(fuser->ir);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_STAGE && !stmt->stage->optional && !stmt->stage->recurrence)
            g_ptr_array_add(others, stmt->stage);
    Stage *stage = in_rows_like(fuser->ir, flat, others, SHORTEST_ROW);
    if (!stage)
        return NULL;
    stage->optional = true;
    stage->remarks = ir_list(fuser->ir);
    add_text(stage->remarks,
             ir_format(fuser->ir, "stage %d, cut into the rows of its neighbours if they are long", flat->number));
    return stage;
}

/* Fuses the longest run that starts with the stage at `position`. Returns the position after it. */
static guint fuse_from(const Fuser *fuser, Stmt *block, guint position, const Whereabouts *outer)
{
    Run run = run_from(fuser->ir, block, position, MAX_MEMBERS, outer);
    if (run.stages->len < 2)
        explain_lone_stage(fuser->ir, block, position);
    for (; run.stages->len >= 2; run = run_from(fuser->ir, block, position, run.stages->len - 1, outer)) {
        const char *obstacle;
        Stage *stage = fuse(fuser, &run, &obstacle);
        for (guint i = 0; stage && i + 1 < run.stages->len; i++)
            ((Stage *)run.stages->pdata[i])->remarks = NULL;
        if (stage)
            return replace_run(fuser, &run, stage);
        remark_unfused(fuser->ir, run.stages->pdata[run.stages->len - 2], run.stages->pdata[run.stages->len - 1],
                       obstacle);
    }
    bool may_share_tiles = outer->repeats && fuser->style == FUSE_CACHED && run.stages->len;
    Stage *in_rows = may_share_tiles ? in_rows_of_step(fuser, block, run.stages->pdata[0]) : NULL;
    return in_rows ? replace_run(fuser, &run, in_rows) : position + 1;
}

static void fuse_in_block(const Fuser *fuser, Stmt *block, const Whereabouts *outer)
{
    for (guint i = 0; i < block->statements->len;) {
        Stmt *stmt = statement_at(block, i);
        if (!stmt_contains(stmt, STMT_STAGE) || (stmt->kind == STMT_STAGE && stmt->stage->optional)) {
            i++;
            continue;
        }
        Whereabouts here = whereabouts(fuser->ir, block, i, i, outer);
        Stage *private = fuser->is_spare ? NULL : with_private_scratch(&here, stmt);
        if (stmt->kind == STMT_STAGE && !private) {
            i = fuse_from(fuser, block, i, outer);
            continue;
        }
        FOR_EACH_BLOCK (inner, stmt) {
            Whereabouts inside = within(fuser->ir, whereabouts(fuser->ir, block, i, i, outer), stmt, inner);
            fuse_in_block(&(Fuser){fuser->ir, fuser->plan, fuser->style, fuser->is_spare || private}, inner, &inside);
        }
        i = private ? replace_run(fuser, &(Run){.block = block, .first = i, .last = i}, private) : i + 1;
    }
}

void fuse_stages(Ir *ir, Plan *plan, FusionStyle style)
{
    if (style == FUSE_BORDERS)
        forward_fills(plan);
    if (style != FUSE_NOTHING)
        fuse_in_block(&(Fuser){ir, plan, style, false}, plan->control, &(Whereabouts){plan, ir_list(ir), false});
}
