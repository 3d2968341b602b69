/* The target `cell`. The host file is the PPE program. Each stage has a file of SPE code, and one more file makes of
 * them the SPE program, which the host file includes only for the model. */
#include "backends/cell/cell.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/promises.h"
#include "aecute/plan/single.h"
#include "aecute/plan/weights.h"
#include "aecute/plan/windows.h"
#include "backends/cell/settling.h"
#include "backends/cell/stage.h"

#include <string.h>

static const char spe_suffix[] = "_spe.c";

static void prepare(StageSite *site)
{
    insert_settling(site->ir, site->plan);
}

/* The cache reaches any memory, so what has no plan runs as it is, on one SPE. */
static const Stage *replan(Ir *ir, const Stage *stage)
{
    return single_tile(ir, stage, unsettled_original(ir, stage));
}

static const char *program_name(Ir *ir, const char *stem)
{
    return ir_format(ir, "ae_%s_spe", c_identifier(ir, stem));
}

static const char *c_use(const CellStage *stage, const Region *region, const Region *before)
{
    bool is_windowed = false, is_stored_in_window = false;
    FOR_EACH (Window, window, stage->streamed) {
        is_windowed |= window->region == region && window->is_bounded;
        is_stored_in_window |= window->region == region && window->written;
    }
    int axis = edge_axis(stage->site->stage, region);
    const struct {
        bool holds;
        const char *name;
    } uses[] = {{region->read, "READ"},
                {region->written, "WRITTEN"},
                {region_is_marked(region), "MARKED"},
                {region_is_irregular(region), "IRREGULAR"},
                {region->uses, "TRIMMED"},
                {before && regions_are_alike(before, region), "FOLLOWS"},
                {is_windowed, "WINDOWED"},
                {is_stored_in_window, "LOOP_MARKS"},
                {axis == 0, "PASSED_DOWN"},
                {axis == 1, "PASSED_ACROSS"},
                {is_read_at_border(stage->site->stage, region), "READ_AT_BORDER"}};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i].holds)
            g_string_append_printf(text, "%sAE_USE_%s", text->len ? " | " : "", uses[i].name);
    return ir_own_string(stage->site->ir, text);
}

/* Returns the table's name, or a null pointer. */
static const char *print_regions(const CellStage *stage)
{
    const StageSite *site = stage->site;
    const GPtrArray *regions = stage->regions;
    if (!regions->len)
        return "0";
    print_line(site->printer, "static const AeCellRegion %s_regions[] = {", site->prefix);
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        const char *about = region->name;
        for (int axis = 0; axis < site->stage->rank; axis++)
            about = ir_format(site->ir, "%s%s %s along %s", about, axis ? "," : ":",
                              sharing_name(region->sharing[axis]), site->stage->axes[axis].name);
        guint array = 0;
        g_ptr_array_find(site->stage->arrays, region->array, &array);
        print_line(site->printer, "    {%u, %s}, %s", array, c_use(stage, region, i ? regions->pdata[i - 1] : NULL),
                   c_comment(site->ir, about));
    }
    print_line(site->printer, "};");
    return ir_format(site->ir, "%s_regions", site->prefix);
}

static void define(StageSite *site)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const CellStage *stage = cell_stage_new(site);
    guint number = site->device_files->len;
    const char *file = ir_format(ir, "%s_%s%s", c_identifier(ir, site->stem), site->prefix + strlen("ae_"), spe_suffix);
    const char *text = spe_stage_text(stage, ir_format(ir, "ae_spe_stage%u", number));
    g_ptr_array_add(site->device_files, IR_NEW(ir, DeviceFile, file, text));

    if (!number) {
        print_blank(printer);
        print_line(printer, "AE_DECLARE_PROGRAM(%s);", program_name(ir, site->stem));
    }
    Side side = print_shared(stage, printer, site->prefix);
    site->data = ir_copy(ir, &side, sizeof side);
    print_blank(printer);
    const char *regions = print_regions(stage);
    const int *multiples = stage->multiples;
    print_line(printer, "static const AeCellStage %s = {", site->prefix);
    print_line(printer, "    &%s, %u, %s, %u, %u, %s_access,", program_name(ir, site->stem), number, regions,
               stage->regions->len, site->stage->arrays->len, site->prefix);
    print_line(printer, "    sizeof(%s), sizeof(%s), %d, %d, {.multiple = {%d, %d, %d, %d}},", side.inputs->type,
               side.totals->type, stage->needs_scratch, side.totals->variables->len > 0, multiples[0], multiples[1],
               multiples[2], multiples[3]);
    print_line(printer, "};");
}

static const Variable *original_of(const Side *side, const Variable *variable)
{
    const Variable *original = g_hash_table_lookup(side->stage->lowering.originals, variable);
    return original ? original : variable;
}

static void print_packed(const Side *side, const Record *record, const char *name)
{
    g_autoptr(GString) values = g_string_new(NULL);
    FOR_EACH (Variable, variable, record->variables) {
        const Variable *original = original_of(side, variable);
        g_string_append_printf(values, original->type->kind == TYPE_POINTER ? "%sAE_EFFECTIVE(%s)" : "%s%s",
                               values->len ? ", " : "", c_name(side->printer, original));
    }
    print_line(side->printer, "%s %s = {%s};", record->type, name, values->len ? values->str : "0");
}

static void print_promises(const StageSite *site)
{
    print_line(site->printer, "_Bool ae_promised[%u] = {0};", MAX(site->stage->arrays->len, 1));
    for (guint i = 0; i < site->stage->arrays->len; i++) {
        const Expr *promised = box_is_promised(site->ir, site->plan, site->stage->arrays->pdata[i]);
        if (!expr_is_integer(promised, false))
            print_line(site->printer, "ae_promised[%u] = %s;", i, c_expr(site->printer, promised));
    }
}

/* Returns the table's name, or a null pointer. */
static const char *print_weights(const StageSite *site)
{
    Printer *printer = site->printer;
    Variable *counter = variable_new(type_index(site->ir), "iteration");
    const Expr *weight = iteration_weight(site->ir, site->stage, counter);
    if (!weight)
        return "0";
    print_line(printer, "double *ae_weights = ae_cell_weights(&ae_band);");
    print_open(printer,
               "for (ae_index ae_at = ae_band.axes[0].first; ae_weights && ae_at < ae_band.axes[0].end; ae_at++)");
    print_variable(printer, counter, "ae_at");
    print_line(printer, "ae_weights[ae_at - ae_band.axes[0].first] = %s;", c_expr(printer, weight));
    print_close(printer);
    return "ae_weights";
}

static void run(StageSite *site)
{
    const Side *side = site->data;
    print_packed(side, side->inputs, "ae_inputs");
    print_packed(side, side->totals, "ae_totals");
    print_promises(site);
    print_line(site->printer, "AeCellWork ae_work = {&ae_band, ae_arrays, ae_promised, %s};", print_weights(site));
    print_line(site->printer, "ae_cell_launch(&ae_launch, &%s, &ae_work, &ae_inputs, &ae_totals);", site->prefix);
    FOR_EACH (Variable, total, side->totals->variables) {
        const Variable *original = original_of(side, total);
        print_line(site->printer,
                   original->type->kind == TYPE_POINTER ? "%s = AE_POINTER_TO(ae_totals.%s);" : "%s = ae_totals.%s;",
                   c_name(site->printer, original), record_field(side->totals, total));
    }
}

static void finish(Printer *host, const char *stem, GPtrArray *device_files)
{
    if (!device_files->len)
        return;
    Ir *ir = printer_ir(host);
    Printer *printer = printer_new(ir);
    print_comment(printer, "The SPE program of %s. Generated by aecute-gen.", stem);
    print_line(printer, "#include <aecute/cell_spe.h>");
    print_blank(printer);
    FOR_EACH (DeviceFile, file, device_files)
        print_line(printer, "#include \"%s\"", file->name);
    print_blank(printer);
    print_line(printer, "static const AeSpeStage *const ae_spe_stages[] = {");
    for (guint i = 0; i < device_files->len; i++)
        print_line(printer, "    &ae_spe_stage%u,", i);
    print_line(printer, "};");
    print_line(printer, "AE_DEFINE_PROGRAM(%s, ae_spe_stages)", program_name(ir, stem));
    const char *name = ir_format(ir, "%s%s", c_identifier(ir, stem), spe_suffix);
    g_ptr_array_add(device_files, IR_NEW(ir, DeviceFile, name, printer_text(printer)));

    print_blank(host);
    print_line(host, "#ifndef AECUTE_CELL_SDK");
    print_line(host, "#include \"%s\"", name);
    print_line(host, "#endif");
}

static GPtrArray *explain(Ir *ir, const Stage *planned)
{
    const CellStage *stage = cell_stage_new(&(StageSite){.ir = ir, .stage = planned, .prefix = "ae"});
    if (stage->resident->len)
        return ((TileCode *)stage->resident->pdata[stage->resident->len - 1])->notes;
    GPtrArray *sentences = ir_list(ir);
    g_ptr_array_add(sentences,
                    ir_format(ir, "Some accesses go through the runtime, so only innermost loops may run as vectors."));
    return sentences;
}

const Backend cell_backend = {
    .name = "cell",
    .fusion = FUSE_TILES,
    .headers = (const char *const[]){"aecute/cell.h", NULL},
    .copies_arrays = true,
    .prepare = prepare,
    .replan = replan,
    .define = define,
    .run = run,
    .finish = finish,
    .explain = explain,
};
