/* Finds the control's loops whose stages can be queued, and prints the calls of <aecute/cpu_queue.h>. */
#include "backends/cpu/time_loops.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "backends/common/announce.h"
#include "backends/common/locals.h"
#include "backends/cpu/touches.h"

struct TimeLoops {
    Ir *ir;
    GPtrArray *loops;       /* Stmt */
    GHashTable *footprints; /* from the stages that may be queued to their Footprint */
    GHashTable *queued;     /* those of them that are in such a loop, and the fused stages that give way to them */
};

static bool has_arrays_of_its_own(const Stmt *code)
{
    FOR_EACH_STMT (stmt, code)
        if (declares_array(stmt))
            return true;
    return false;
}

static bool has_contracted_arrays(const Stage *stage)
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

static const Footprint *footprint_for(TimeLoops *loops, const Stage *stage)
{
    if (!g_hash_table_contains(loops->footprints, stage))
        g_hash_table_insert(loops->footprints, (void *)stage, footprint_of(loops->ir, stage));
    return g_hash_table_lookup(loops->footprints, stage);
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
    int rank = 0;
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE && !why_not_queued(stmt->stage))
            rank = MAX(rank, stmt->stage->rank);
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
    TimeLoops *loops = IR_NEW(ir, TimeLoops, ir, ir_list(ir), ir_table(ir), ir_table(ir));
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

static void prepare_stage(TimeLoops *loops, Stage *stage)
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
    wait_before(loops->ir, stage->inspect = stage->inspect ? stmt_as_block(loops->ir, stage->inspect) : NULL);
    announce(stage->setup);
    announce(stage->finish);
}

void prepare_time_loops(TimeLoops *loops)
{
    FOR_EACH (Stmt, loop, loops->loops) {
        announce(loop);
        FOR_EACH_STMT (stmt, loop)
            if (stmt->kind == STMT_STAGE)
                prepare_stage(loops, stmt->stage);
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
    if (site->pays && g_hash_table_contains(loops->queued, site->stage))
        site->pays = ir_format(site->ir, "(ae_queue.pending || %s)", site->pays);
}

static void print_touch(StageSite *site, const Touch *touch)
{
    guint array = 0;
    g_ptr_array_find(site->stage->arrays, touch->array, &array);
    g_autoptr(GString) reaches = g_string_new(touch->array->rank ? NULL : "{0, 0, 0, 0}");
    for (int d = 0; d < touch->array->rank; d++)
        g_string_append_printf(reaches, "%s{%d, %d, %s, %s}", d ? ", " : "", touch->axes[d], touch->scales[d],
                               c_expr(site->printer, touch->reach[d].least),
                               c_expr(site->printer, touch->reach[d].most));
    print_line(site->printer, "    {%u, %d, {%s}}, %s", array, touch->writes, reaches->str,
               c_comment(site->ir, touch->array->name));
}

bool print_queueing(const TimeLoops *loops, StageSite *site)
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
    print_open(printer, "if (%s)", wanted);
    print_line(printer, "const AeTouch ae_touches[] = {");
    FOR_EACH (Touch, touch, footprint->touches)
        print_touch(site, touch);
    print_line(printer, "};");
    const int *axes = footprint->axes;
    print_line(printer,
               "ae_cpu_enqueue(&ae_queue, &(AeSweep){&%s, &ae_band, ae_arrays, &ae_inputs, ae_touches, %u, {%d, %d, "
               "%d, %d, %d}});",
               site->prefix, footprint->touches->len, axes[0], axes[1], axes[2], axes[3], axes[4]);
    print_reopen(printer, "else");
    return true;
}
