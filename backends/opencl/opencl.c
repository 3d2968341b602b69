/* The target `opencl`: embeds each kernel's source in the host file, and describes its stages to <aecute/opencl.h>. */
#include "backends/opencl/opencl.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/whole_loops.h"
#include "backends/opencl/device_stage.h"

#include <string.h>

typedef struct {
    const char *name;
    GPtrArray *stages;       /* DeviceStage */
    GPtrArray *whole_loops;  /* Stage */
    Record *inputs, *totals; /* of the stage at hand */
} Program;

static void print_program(StageSite *site, const Program *program, int needs)
{
    Ir *ir = site->ir;
    const char *source = kernel_source(ir, site->plan, program->stages, needs);
    const char *file = ir_format(ir, "%s_%s.cl", c_identifier(ir, site->stem), site->prefix + strlen("ae_"));
    g_ptr_array_add(site->device_files, IR_NEW(ir, DeviceFile, file, source));

    print_blank(site->printer);
    print_comment(site->printer, "The text of %s.", file);
    print_line(site->printer, "__extension__ static const char %s_source[] =", program->name);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (char **line = lines; line[1]; line++)
        print_line(site->printer, "    %s%s", c_string(ir, ir_format(ir, "%s\n", *line)), line[2] ? "" : ";");
    print_line(site->printer, "static AeClProgram %s = {%s_source, %d, {0}};", program->name, program->name, needs);
}

static void prepare(StageSite *site)
{
    Ir *ir = site->ir;
    Program *program = site->data =
        IR_NEW(ir, Program, ir_format(ir, "%s_program", site->prefix), .stages = ir_list(ir));
    program->whole_loops = add_whole_loops((Plan *)site->plan, WHOLE_ANY);
    int needs = site->plan->float_mode == FP_STRICT ? NEEDS_STRICT : 0;
    bool uses_device = false;
    FOR_EACH (Stage, stage, site->plan->stages) {
        DeviceStage *built = device_stage_new(ir, stage, ir_format(ir, "%s_stage%d", site->prefix, stage->number));
        g_ptr_array_add(program->stages, built);
        needs |= built->declined ? 0 : built->needs;
        uses_device |= !built->declined;
    }
    if (!uses_device)
        return;
    print_program(site, program, needs);
    share_memory_with_device(ir, site->plan);
}

static const DeviceStage *stage_at(const StageSite *site)
{
    return ((const Program *)site->data)->stages->pdata[site->stage->number - 1];
}

static const char *decline(StageSite *site)
{
    return stage_at(site)->declined;
}

static void print_inputs_of(StageSite *site, const Stmt *stmt)
{
    const Record *inputs = ((const Program *)site->data)->inputs;
    print_line(site->printer, "(void)ae_inputs;");
    print_record_unpack_for(site->printer, inputs, ir_format(site->ir, "((const %s *)ae_inputs)->", inputs->type),
                            stmt);
}

static const char *print_merge(StageSite *site, const Record *totals)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const Reductions *reductions = site->stage->reductions;
    if (!reductions->totals->len)
        return "0";
    print_blank(printer);
    print_open(printer, "static void %s_merge(const void *ae_inputs, void *ae_totals, const void *ae_partials)",
               site->prefix);
    print_inputs_of(site, reductions->merge);
    print_record_merge(printer, totals, reductions, ir_format(ir, "((%s *)ae_totals)->", totals->type),
                       ir_format(ir, "((const %s *)ae_partials)->", totals->type));
    print_close(printer);
    return ir_format(ir, "%s_merge", site->prefix);
}

static void print_staged_bytes(StageSite *site, const DeviceVersion *version)
{
    Printer *printer = site->printer;
    print_blank(printer);
    print_open(printer, "static ae_index %s_staged(const void *ae_inputs, const AeTile *ae_tile)", version->name);
    print_inputs_of(site, version->staging_sizes);
    for (int axis = 0; axis < site->stage->rank; axis++) {
        print_variable(printer, site->stage->axes[axis].tile_first, ir_format(site->ir, "ae_tile->first[%d]", axis));
        print_variable(printer, site->stage->axes[axis].tile_end, ir_format(site->ir, "ae_tile->end[%d]", axis));
    }
    print_stmt(printer, version->staging_sizes);
    print_line(printer, "return %s;", c_expr(printer, version->staged_bytes));
    print_close(printer);
}

static const char *print_weight(StageSite *site, const DeviceStage *stage)
{
    Printer *printer = site->printer;
    if (!stage->weight)
        return "0";
    print_blank(printer);
    print_open(printer, "static double %s_weight(const void *ae_inputs, ae_index ae_iteration)", site->prefix);
    print_inputs_of(site, stmt_evaluate(stage->weight));
    print_variable(printer, stage->weighed, "ae_iteration");
    print_line(printer, "return %s;", c_expr(printer, stage->weight));
    print_close(printer);
    return ir_format(site->ir, "%s_weight", site->prefix);
}

static const char *c_kind_of_stage(const Program *program, const Stage *stage)
{
    return list_has(program->whole_loops, stage) ? "AE_CL_WHOLE_LOOP" : stage->parts ? "AE_CL_FUSED" : "AE_CL_NEST";
}

static const char *c_extents(Ir *ir, const int *extents)
{
    return ir_format(ir, "{%d, %d, %d, %d}", extents[0], extents[1], extents[2], extents[3]);
}

static const char *c_entry(Ir *ir, const char *name, LocalBytes bytes)
{
    return ir_format(ir, "{%s, {%d, %d}, {0}}", name ? c_string(ir, name) : "0", (int)bytes.fixed, (int)bytes.each);
}

static void print_versions(StageSite *site, const DeviceStage *stage)
{
    Ir *ir = site->ir;
    FOR_EACH (DeviceVersion, version, stage->versions)
        if (version->staging_sizes)
            print_staged_bytes(site, version);
    print_blank(site->printer);
    print_line(site->printer, "static AeClVersion %s_versions[] = {", site->prefix);
    FOR_EACH (DeviceVersion, version, stage->versions)
        print_line(site->printer, "    {%d, {%s, %s}, %d, %d, %s, %d, %d, %s, %s},", version->lanes,
                   c_extents(ir, version->multiples), c_extents(ir, version->largest), version->is_batch, version->rows,
                   version->staging_sizes ? ir_format(ir, "%s_staged", version->name) : "0", version->prefers_team,
                   version->line, c_entry(ir, version->name, version->group_bytes),
                   c_entry(ir, version->code[FORM_TEAM] ? ir_format(ir, "%s_team", version->name) : NULL,
                           version->team_bytes));
    print_line(site->printer, "};");
}

/* Each returns the name of its table, or a null pointer if that would be empty. */

static const char *print_uses(StageSite *site, const DeviceStage *stage)
{
    const GPtrArray *arrays = site->stage->arrays;
    if (!arrays->len)
        return "0";
    print_line(site->printer, "static const AeClUse %s_uses[] = {", site->prefix);
    for (guint i = 0; i < arrays->len; i++)
        print_line(site->printer, "    {%d, %d, %d, %d, %d, %#x}, %s", stage->uses[i].view, stage->uses[i].row_view,
                   stage->uses[i].stored, stage->uses[i].whole, stage->uses[i].regions, stage->uses[i].stored_regions,
                   c_comment(site->ir, ((Array *)arrays->pdata[i])->name));
    print_line(site->printer, "};");
    return ir_format(site->ir, "%s_uses", site->prefix);
}

static const char *print_checks(StageSite *site, const DeviceStage *stage)
{
    Ir *ir = site->ir;
    if (!stage->checks->len)
        return "0";
    print_line(site->printer, "static const AeClCheck %s_checks[] = {", site->prefix);
    FOR_EACH (Check, check, stage->checks) {
        Position at = check->at;
        const char *where = at.file ? ir_format(ir, "%s:%d:%d", at.file, at.line, at.column) : "aecute";
        print_line(site->printer, "    {%s, %s},", c_string(ir, where), c_string(ir, check->message));
    }
    print_line(site->printer, "};");
    return ir_format(ir, "%s_checks", site->prefix);
}

static void define(StageSite *site)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const DeviceStage *stage = stage_at(site);
    Program *program = site->data = ir_copy(ir, site->data, sizeof *program);
    site->approximates = stage->approximates;
    program->inputs = print_record(printer, ir_format(ir, "%s_inputs", site->prefix), stage->inputs);
    program->totals = print_record(printer, ir_format(ir, "%s_totals", site->prefix), site->stage->reductions->totals);
    const char *merge = print_merge(site, program->totals), *weight = print_weight(site, stage);
    print_versions(site, stage);
    const char *uses = print_uses(site, stage), *checks = print_checks(site, stage);
    print_line(
        printer,
        "static const AeClStage %s = {&%s, %s_versions, sizeof(%s), sizeof(%s), %s, %u, %u, %s, %s, %d, %d, %d, %d, "
        "%s, %s};",
        site->prefix, program->name, site->prefix, program->inputs->type, program->totals->type, merge,
        site->stage->arrays->len, stage->views->len, uses, checks, stage->cut_axes, stage->column_axis, stage->row_axis,
        stage->uneven, weight, c_kind_of_stage(program, site->stage));
}

/* Of the regions that the uses count, with the whole band as the tile. Returns the name of the table. */
static const char *print_region_bounds(StageSite *site, const DeviceStage *stage)
{
    Ir *ir = site->ir;
    GHashTable *band = ir_table(ir);
    for (const Axis *axis = site->stage->axes; axis < site->stage->axes + site->stage->rank; axis++) {
        g_hash_table_insert(band, axis->tile_first, expr_variable(axis->first));
        g_hash_table_insert(band, axis->tile_end, expr_variable(axis->end));
    }
    g_autoptr(GString) bounds = g_string_new(NULL);
    for (guint i = 0; i < site->stage->arrays->len; i++)
        FOR_EACH (Region, region, stage->regions)
            for (int end = 0; stage->uses[i].regions && region->array == site->stage->arrays->pdata[i] &&
                              end < 2 * region->array->rank;
                 end++) {
                Expr *bound = expr_substitute((end % 2 ? region->last : region->first)[end / 2], band);
                g_string_append_printf(bounds, "%s%s", bounds->len ? ", " : "", c_expr(site->printer, bound));
            }
    if (!bounds->len)
        return "0";
    print_line(site->printer, "const ae_index ae_regions[] = {%s};", bounds->str);
    return "ae_regions";
}

static void run(StageSite *site)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const Program *program = site->data;
    const DeviceStage *stage = stage_at(site);
    const Type *number = type_integer(ir, 4, true);
    const GPtrArray *versions = site->stage->versions;
    Expr *version = expr_integer(number, versions->len - 1), *scratch = expr_index(ir, 0);
    for (guint i = versions->len - 1; i-- > 0;)
        version = expr_select(((Version *)versions->pdata[i])->when, expr_integer(number, i), version);
    if (stage->object_bytes)
        scratch = expr_multiply(expr_variable(stage->object_bytes), expr_index(ir, count_scratch_objects(stage)));

    const char *regions = print_region_bounds(site, stage);
    print_line(printer, "%s ae_inputs = %s;", program->inputs->type, c_record_value(printer, program->inputs));
    print_line(printer, "%s ae_totals = %s;", program->totals->type, c_record_value(printer, program->totals));
    print_line(printer,
               "const char *ae_refusal = ae_cl_run(&%s, %s, &ae_band, ae_arrays, %s, &ae_inputs, &ae_totals, %s);",
               site->prefix, c_expr(printer, version), regions, c_expr(printer, scratch));
    print_fall_back_if(site, "ae_refusal", "ae_refusal");
    print_record_load(printer, program->totals, "ae_totals.");
}

const Backend opencl_backend = {
    .name = "opencl",
    .fusion = FUSE_TILES,
    .headers = (const char *const[]){"aecute/opencl.h", NULL},
    .wants_inspection = "ae_cl_wants_inspection",
    .prepare = prepare,
    .explain = explain_shapes,
    .decline = decline,
    .define = define,
    .run = run,
};
