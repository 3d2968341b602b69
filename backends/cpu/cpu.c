/* The target `cpu`: describes each stage to <aecute/cpu.h>, which runs its tile functions. */
#include "backends/cpu/cpu.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/whole_loops.h"
#include "backends/cpu/branchless.h"
#include "backends/cpu/ragged.h"
#include "backends/cpu/tile.h"
#include "backends/cpu/time_loops.h"

/* The `data` of the kernel's site; that of a stage's is a copy, with its records. */
typedef struct {
    TimeLoops *loops;
    const GPtrArray *whole_loops; /* Stage */
    TileRecords records;
} CpuStage;

static bool runs_in_line(const Stage *stage)
{
    if (stage->obstacle)
        return true;
    if (stage->rank)
        return false;
    FOR_EACH (Version, version, stage->versions)
        FOR_EACH_STMT (stmt, version->tile)
            if (stmt->parallel)
                return false;
    Ir *ir = stage->work->type->ir;
    return !free_loops(ir, stage, stmt_duplicate(ir, ((Version *)stage->versions->pdata[0])->tile));
}

static const char *owner(const StageSite *site, const Record *record, const char *pointer)
{
    return ir_format(site->ir, "((%s *)%s)->", record->type, pointer);
}

/* Returns the names of the two functions, for an AeCpuStage. */
static const char *print_reduction_functions(StageSite *site, const TileRecords *records)
{
    Printer *printer = site->printer;
    const Reductions *reductions = site->stage->reductions;
    if (!reductions->totals->len || !site->stage->rank)
        return "0, 0";
    Record partials = *records->totals;
    partials.variables = reductions->partials;

    print_blank(printer);
    print_open(printer, "static void %s_clear(const void *ae_inputs, void *ae_totals)", site->prefix);
    print_inputs_of(site, records->inputs, reductions->start);
    print_stmt(printer, reductions->start);
    print_record_store(printer, &partials, owner(site, &partials, "ae_totals"));
    print_close(printer);

    print_blank(printer);
    print_open(printer, "static void %s_merge(const void *ae_inputs, void *ae_totals, const void *ae_partials)",
               site->prefix);
    print_inputs_of(site, records->inputs, reductions->merge);
    print_record_unpack(printer, records->totals, owner(site, records->totals, "ae_totals"));
    print_record_unpack(printer, &partials, ir_format(site->ir, "((const %s *)ae_partials)->", partials.type));
    print_stmt(printer, reductions->merge);
    print_record_store(printer, records->totals, owner(site, records->totals, "ae_totals"));
    print_close(printer);
    return ir_format(site->ir, "%s_clear, %s_merge", site->prefix, site->prefix);
}

/* Returns the table's name, or a null pointer if no array is summed. */
static const char *print_base_offsets(StageSite *site, const Record *inputs)
{
    g_autoptr(GString) offsets = g_string_new(NULL);
    bool any_summed = false;
    FOR_EACH (Array, array, site->stage->arrays) {
        any_summed |= array->summed;
        bool has_variable = array->summed && array->base && array->base->kind == EXPR_VARIABLE;
        const char *field = has_variable ? record_field(inputs, array->base->variable) : NULL;
        if (field)
            g_string_append_printf(offsets, "__builtin_offsetof(%s, %s), ", inputs->type, field);
        else
            g_string_append(offsets, "-1, ");
    }
    if (!any_summed)
        return "0";
    g_string_truncate(offsets, offsets->len - 2);
    print_line(site->printer, "static const int %s_bases[] = {%s};", site->prefix, offsets->str);
    return ir_format(site->ir, "%s_bases", site->prefix);
}

static void define(StageSite *site)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    CpuStage *own = site->data = ir_copy(ir, site->data, sizeof(CpuStage));
    TileRecords *records = &own->records;
    records->inputs = print_record(printer, ir_format(ir, "%s_inputs", site->prefix), stage->inputs);
    records->totals = print_record(printer, ir_format(ir, "%s_totals", site->prefix), stage->reductions->totals);
    const char *code = print_tile_functions(site, records);
    if (list_has(own->whole_loops, stage))
        site->pays = "!ae_cpu_needs_tiles(&ae_launch)";
    keep_in_queue(own->loops, site);
    const char *reduction = print_reduction_functions(site, records);
    records->weight = print_weight(site, records->inputs);
    print_blank(printer);
    const char *bases = print_base_offsets(site, records->inputs);
    print_line(printer, "static const AeCpuStage %s = {%s, sizeof(%s), sizeof(%s), %s, %u, %s};", site->prefix, code,
               records->inputs->type, records->totals->type, reduction, stage->arrays->len, bases);
}

static void run(StageSite *site)
{
    Printer *printer = site->printer;
    const CpuStage *own = site->data;
    const TileRecords *records = &own->records;
    print_line(printer, "%s ae_inputs = %s;", records->inputs->type, c_record_value(printer, records->inputs));
    print_line(printer, "%s ae_totals = %s;", records->totals->type, c_record_value(printer, records->totals));
    /* Its tiles copy what they hand on to memory, which only the traffic that they save can pay for. */
    if (site->stage->parts && !has_contracted_arrays(site->stage))
        print_fall_back_if(
            site, ir_format(site->ir, "ae_cpu_stays_cached(&ae_launch, ae_arrays, %u)", site->stage->arrays->len),
            "\"its arrays stay in the cache\"");
    if (list_has(own->whole_loops, site->stage))
        print_fall_back_if(site, ir_format(site->ir, "!ae_cpu_keeps_whole(&%s, &ae_band)", site->prefix),
                           "\"its launches are worth sharing\"");
    bool may_queue = print_queueing(own->loops, site, records->inputs);
    print_line(printer, "ae_cpu_run%s(&ae_launch, &%s, &ae_band, ae_arrays, &ae_inputs, &ae_totals%s%s);",
               records->weight ? "_ragged" : "", site->prefix, records->weight ? ", " : "",
               records->weight ? records->weight : "");
    if (may_queue)
        print_close(printer);
    print_record_load(printer, records->totals, "ae_totals.");
}

static void prepare(StageSite *site)
{
    Plan *plan = (Plan *)site->plan;
    FOR_EACH (Stage, stage, plan->stages)
        if (stage->original)
            choose_offsets(stage->original);
    CpuStage *own = site->data = IR_NEW(site->ir, CpuStage, .whole_loops = add_whole_loops(plan, WHOLE_ROWS));
    prepare_time_loops(own->loops = find_time_loops(site->ir, plan), plan);
}

static bool print_control(StageSite *site, const Stmt *stmt)
{
    return print_time_loop(((const CpuStage *)site->data)->loops, site->printer, stmt);
}

static void leave_remarks(Ir *ir, const Plan *plan)
{
    find_time_loops(ir, plan);
}

const Backend cpu_backend = {
    .name = "cpu",
    .headers = (const char *const[]){"aecute/cpu_queue.h", "aecute/cpu_turn.h", "aecute/cpu_workspace.h",
                                     "aecute/vector.h", NULL},
    .fusion = FUSE_CACHED,
    .takes_passed_constants = true,
    .runs_in_line = runs_in_line,
    .prepare = prepare,
    .define = define,
    .run = run,
    .print_control = print_control,
    .leave_remarks = leave_remarks,
    .explain = explain_tile_functions,
};
