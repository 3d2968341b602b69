/* Finds the control's loops whose stages can be queued, and prints the calls of <aecute/cpu_queue.h>. */
#include "backends/cpu/time_loops.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "backends/common/announce.h"
#include "backends/common/locals.h"
#include "backends/cpu/enqueue.h"
#include "backends/cpu/points.h"

struct TimeLoops {
    Ir *ir;
    GPtrArray *loops;       /* Stmt */
    GHashTable *footprints; /* from the stages that may be queued to their Footprint */
    GHashTable *queued;     /* those of them that are in such a loop, and the fused stages that give way to them */
    GHashTable *sides;      /* from some of the former to their Sides */
    GPtrArray *points;      /* Stage: those of points.h */
};

static bool has_arrays_of_its_own(const Stmt *code)
{
    FOR_EACH_STMT (stmt, code)
        if (declares_array(stmt))
            return true;
    return false;
}

bool has_contracted_arrays(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->scratch && (array->hoisted || !stage->draft))
            return true;
    return false;
}

static const char *why_not_queued(const Stage *stage)
{
    if (stage->obstacle || !stage->rank)
        return "runs in order";
    if (!stage->draft || has_contracted_arrays(stage))
        return "keeps its scratch arrays in its tiles";
    if (stage->reductions->totals->len)
        return "has a reduction";
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->axes[axis].carries)
            return "is a wavefront";
    if (stmt_has_loop(stage->setup) || has_arrays_of_its_own(stage->setup))
        return "must read data to find the extent of an array";
    FOR_EACH (Array, array, stage->arrays)
        if (array->summed || array->temporary || array->rank > QUEUE_LEVELS || array->diagonals ||
            (array->written && array->element->kind == TYPE_POINTER))
            return ir_format(array->element->ir, "does not use '%s' as a grid", array->name);
    return NULL;
}

/* Sharing tiles between many steps saves more than fusing two stages of one does. */
static bool gives_way(const Stage *stage)
{
    return !stage->draft && !has_contracted_arrays(stage);
}

static Footprint *footprint_for(TimeLoops *loops, const Stage *stage)
{
    if (!g_hash_table_contains(loops->footprints, stage))
        g_hash_table_insert(loops->footprints, (void *)stage,
                            footprint_of(loops->ir, stage, stage->draft->model->accesses));
    return g_hash_table_lookup(loops->footprints, stage);
}

/* That of the stages which sweep the grid. Those of a lower one set its borders. */
static int rank_of_sweeps(const Stmt *loop)
{
    int rank = 0;
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE && !why_not_queued(stmt->stage))
            rank = MAX(rank, stmt->stage->rank);
    return rank;
}

/* A stage under a condition, such as a test of convergence now and then, may be of any kind. */
static const char *why_not_tiled(TimeLoops *loops, const Stmt *loop)
{
    Ir *ir = loops->ir;
    if (has_arrays_of_its_own(loop))
        return "it declares an array";
    FOR_EACH (Stmt, stmt, loop->body->statements)
        if (stmt->kind == STMT_STAGE && !gives_way(stmt->stage) && why_not_queued(stmt->stage))
            return ir_format(ir, "stage %d %s", stmt->stage->number, why_not_queued(stmt->stage));
    int rank = rank_of_sweeps(loop);
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE && stmt->stage->rank == rank && !why_not_queued(stmt->stage) &&
            !footprint_for(loops, stmt->stage)->is_local)
            return ir_format(ir, "an iteration of stage %d uses distant elements", stmt->stage->number);
    FOR_EACH_STMT (stmt, loop)
        if (!rank && stmt->kind == STMT_STAGE && !stmt->stage->optional)
            return ir_format(ir, "stage %d %s", stmt->stage->number, why_not_queued(stmt->stage));
    return NULL;
}

static void remark(Ir *ir, const Stmt *loop, const char *obstacle)
{
    const char *text =
        obstacle ? ir_format(ir, "the loop at line %d is not tiled in time, since %s", loop->at.line, obstacle)
                 : ir_format(ir, "the loop at line %d is tiled in time if its arrays outgrow the cache", loop->at.line);
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE) {
            stmt->stage->remarks = stmt->stage->remarks ? stmt->stage->remarks : ir_list(ir);
            add_text(stmt->stage->remarks, text);
            return;
        }
}

static void search(TimeLoops *loops, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt_is_loop(stmt)) {
            const char *obstacle = why_not_tiled(loops, stmt);
            remark(loops->ir, stmt, obstacle);
            if (!obstacle) {
                g_ptr_array_add(loops->loops, stmt);
                continue;
            }
        }
        FOR_EACH_BLOCK (inner, stmt)
            search(loops, inner);
    }
}

TimeLoops *find_time_loops(Ir *ir, const Plan *plan)
{
    TimeLoops *loops = IR_NEW(ir, TimeLoops, ir, ir_list(ir), ir_table(ir), ir_table(ir), ir_table(ir), ir_list(ir));
    search(loops, plan->control);
    return loops;
}

static void wait_before(Ir *ir, Stmt *code)
{
    if (code)
        g_ptr_array_insert(code->statements, 0,
                           stmt_evaluate(expr_call(type_void(ir), "ae_cpu_before_stage", 0, NULL)));
}

static void announce(Stmt *code)
{
    announce_accesses(code, "ae_cpu_before_load", "ae_cpu_before_store");
}

static void prepare_stage(TimeLoops *loops, Stage *stage, int sweep_rank)
{
    wait_before(loops->ir, stage->original);
    if (stage->obstacle)
        return;
    if (!gives_way(stage) && why_not_queued(stage)) {
        wait_before(loops->ir, stage->setup);
        return;
    }
    g_hash_table_add(loops->queued, stage);
    if (stage->draft)
        footprint_for(loops, stage);
    if (stage->draft && stage->rank < sweep_rank)
        g_hash_table_insert(loops->sides, stage, split_into_sides(loops->ir, stage));
    wait_before(loops->ir, stage->inspect = stage->inspect ? stmt_as_block(loops->ir, stage->inspect) : NULL);
    announce(stage->setup);
    announce(stage->finish);
}

/* A point walks no level: it lies where its slant puts it. */
static void add_points(TimeLoops *loops, Plan *plan, Stmt *loop)
{
    FOR_EACH (Stage, point, stand_in_for_points(loops->ir, plan, loop)) {
        g_ptr_array_add(loops->points, point);
        for (int level = 0; level < QUEUE_LEVELS && !why_not_queued(point); level++)
            footprint_for(loops, point)->axes[level] = -1;
    }
}

void prepare_time_loops(TimeLoops *loops, Plan *plan)
{
    FOR_EACH (Stmt, loop, loops->loops) {
        int sweep_rank = rank_of_sweeps(loop);
        add_points(loops, plan, loop);
        announce(loop);
        FOR_EACH_STMT (stmt, loop)
            if (stmt->kind == STMT_STAGE)
                prepare_stage(loops, stmt->stage, sweep_rank);
    }
}

bool print_time_loop(const TimeLoops *loops, Printer *printer, const Stmt *stmt)
{
    if (!list_has(loops->loops, stmt))
        return false;
    print_open_block(printer);
    print_comment(printer, "Launches on large arrays are queued, and then tiled in time.");
    print_line(printer, "AeCpuQueue ae_queue = {&ae_launch, 0, 0, 0};");
    print_plain_stmt(printer, stmt);
    print_line(printer, "ae_cpu_close_queue(&ae_queue);");
    print_close(printer);
    return true;
}

void keep_in_queue(const TimeLoops *loops, StageSite *site)
{
    if (list_has(loops->points, site->stage))
        site->pays = "ae_queue.pending";
    else if (site->pays && g_hash_table_contains(loops->queued, site->stage))
        site->pays = ir_format(site->ir, "(ae_queue.pending || %s)", site->pays);
}

bool print_queueing(const TimeLoops *loops, StageSite *site, const Record *inputs)
{
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    if (!g_hash_table_contains(loops->queued, stage))
        return false;
    const char *wanted = ir_format(site->ir, "ae_cpu_should_queue(&ae_queue, ae_arrays, %u)", stage->arrays->len);
    if (!stage->draft) {
        print_fall_back_if(site, wanted, "\"its stages are tiled in time\"");
        return false;
    }
    const Footprint *footprint = g_hash_table_lookup(loops->footprints, stage);
    if (!footprint->touches->len)
        return false;
    if (stage->optional)
        print_fall_back_if(site, ir_format(site->ir, "!%s", wanted), "\"it only serves time tiling\"");
    print_open(printer, "if (%s)", wanted);
    const Sides *sides = g_hash_table_lookup(loops->sides, stage);
    if (sides)
        print_sides(site, sides, inputs);
    else
        print_enqueue(site, footprint);
    print_reopen(printer, "else");
    return true;
}
