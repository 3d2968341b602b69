/* Prints the host's half of a stage: which regions a tile has, where they lie, and how PEs share them. */
#include "backends/fabric/stage.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/weights.h"
#include "backends/fabric/unplanned.h"

static const char *movement(const Region *region, Sharing sharing, bool is_paneled)
{
    static const char *const movements[] = {
        [SHARING_PRIVATE] = "each PE has its own block",
        [SHARING_HALO] = "each PE is loaded with its own block, and neighbours shift the halo to it",
        [SHARING_INVARIANT] = "the first PE is loaded, and multicasts it",
        [SHARING_CARRIED] = "the host passes it from wave to wave",
        [SHARING_REDUCED] = "each PE adds to a copy of its own",
        [SHARING_IRREGULAR] = "each PE has its own box",
    };
    if (is_paneled && sharing == SHARING_INVARIANT)
        return "it is multicast, in panels if no PE can hold it";
    bool is_loaded = region->read || (sharing != SHARING_HALO && sharing != SHARING_INVARIANT);
    return movements[is_loaded ? sharing : SHARING_IRREGULAR];
}

static const char *c_use(Ir *ir, const Region *region, bool is_paneled)
{
    const char *flags = ir_format(
        ir, "%s%s%s%s", region->read ? " | AE_REGION_READ" : "", region->written ? " | AE_REGION_WRITTEN" : "",
        region_is_marked(region) ? " | AE_REGION_MARKED" : "", is_paneled ? " | AE_REGION_PANELED" : "");
    return flags + sizeof " |";
}

/* Opens PREFIX_name, and declares what `code` uses of its arguments. */
static void open_host_function(const FabricStage *stage, const char *result, const char *name, const char *parameter,
                               const Stmt *code)
{
    const StageSite *site = stage->site;
    print_blank(site->printer);
    print_open(site->printer,
               "static %s %s_%s(const void *ae_inputs AE_UNUSED, const AeTile *ae_tile AE_UNUSED, %s AE_UNUSED)",
               result, site->prefix, name, parameter);
    print_arguments(stage, code);
}

/* Returns the function's name, or a null pointer. */
static const char *print_uses(const FabricStage *stage, const Region *region, guint number)
{
    const StageSite *site = stage->site;
    if (!region->uses || stage->only_resides)
        return "0";
    const char *name = ir_format(site->ir, "uses%u_%s", number, c_identifier(site->ir, region->array->name));
    open_host_function(stage, "_Bool", name, "const ae_index *ae_indices", stmt_if(region->uses, NULL, NULL));
    for (int d = 0; d < region->array->rank; d++)
        print_variable(site->printer, region->indices[d], ir_format(site->ir, "ae_indices[%d]", d));
    print_line(site->printer, "return %s;", c_expr(site->printer, region->uses));
    print_close(site->printer);
    return ir_format(site->ir, "%s_%s", site->prefix, name);
}

/* Returns the fields of the AeRegion that say how it wraps. */
static const char *print_wrap(const FabricStage *stage, const Region *region, guint number)
{
    const StageSite *site = stage->site;
    Stmt *used = stmt_block(site->ir);
    unsigned wrapped = 0;
    for (int d = 0; d < region->array->rank; d++)
        if (region->actual[d]) {
            stmt_append(used, stmt_evaluate(region->actual[d]));
            wrapped |= 1U << d;
        }
    if (!wrapped)
        return "0, 0";
    const char *name = ir_format(site->ir, "%s_wrap%u", site->prefix, number);
    print_blank(site->printer);
    print_open(site->printer, "static void %s(const void *ae_inputs AE_UNUSED, ae_index *ae_indices)", name);
    print_arguments(stage, used);
    for (int d = 0; d < region->array->rank; d++)
        if (region->actual[d]) {
            print_variable(site->printer, region->indices[d], ir_format(site->ir, "ae_indices[%d]", d));
            print_line(site->printer, "ae_indices[%d] = %s;", d, c_expr(site->printer, region->actual[d]));
        }
    print_close(site->printer);
    return ir_format(site->ir, "%u, %s", wrapped, name);
}

static void print_region(const StageSite *site, const Region *region, bool is_paneled, const char *uses)
{
    const Stage *stage = site->stage;
    const char *sharing = stage->rank ? "" : "AE_PRIVATE";
    for (int axis = 0; axis < stage->rank; axis++) {
        g_autofree char *name = g_ascii_strup(sharing_name(region->sharing[axis]), -1);
        sharing = ir_format(site->ir, "%s%sAE_%s", sharing, axis ? ", " : "", name);
        const char *about = ir_format(site->ir, "%s along %s: %s.", region->name, stage->axes[axis].name,
                                      movement(region, region->sharing[axis], is_paneled));
        print_line(site->printer, "    %s", c_comment(site->ir, about));
    }
    guint array = 0;
    g_ptr_array_find(stage->arrays, region->array, &array);
    print_line(site->printer, "    {%s, %u, %s, {%s}, %s},", c_string(site->ir, region->name), array,
               c_use(site->ir, region, is_paneled), sharing, uses);
}

static const char *print_regions(const FabricStage *stage)
{
    const StageSite *site = stage->site;
    if (!stage->regions->len)
        return "0";
    const char **uses = ir_alloc(site->ir, stage->regions->len * sizeof *uses);
    for (guint i = 0; i < stage->regions->len; i++) {
        const char *trims = print_uses(stage, stage->regions->pdata[i], i);
        uses[i] = ir_format(site->ir, "%s, %s", trims, print_wrap(stage, stage->regions->pdata[i], i));
    }
    print_blank(site->printer);
    print_line(site->printer, "static const AeRegion %s_regions[] = {", site->prefix);
    for (guint i = 0; i < stage->regions->len; i++)
        print_region(site, stage->regions->pdata[i], stage->panels && stage->panels->regions->pdata[i], uses[i]);
    print_line(site->printer, "};");
    return ir_format(site->ir, "%s_regions", site->prefix);
}

static void print_span(const FabricStage *stage, int span, const Region *region, const Expr *first, const Expr *last)
{
    Printer *printer = stage->site->printer;
    print_line(printer, "ae_spans[%d] = (AeSpan){%s, %s}; %s", span, first ? c_expr(printer, first) : "-AE_UNBOUNDED",
               last ? c_expr(printer, last) : "AE_UNBOUNDED", c_comment(stage->site->ir, region->name));
}

/* Of what the tile uses, or else of what it stores. */
static const char *print_access(const FabricStage *stage, const char *name, bool stored)
{
    const StageSite *site = stage->site;
    Expr *allocated = stored ? expr_index(site->ir, 0) : stage->allocated;
    Stmt *uses = stmt_block(site->ir);
    stmt_let(uses, "bytes", allocated);
    FOR_EACH (Region, region, stage->regions)
        for (int d = 0; d < region->array->rank; d++)
            if ((stored ? region->first_stored : region->first)[d]) {
                stmt_let(uses, "bound", (stored ? region->first_stored : region->first)[d]);
                stmt_let(uses, "bound", (stored ? region->last_stored : region->last)[d]);
            }
    open_host_function(stage, "ae_index", name, "AeSpan *ae_spans", uses);
    int span = 0;
    FOR_EACH (Region, region, stage->regions)
        for (int d = 0; d < region->array->rank; d++)
            print_span(stage, span++, region, (stored ? region->first_stored : region->first)[d],
                       (stored ? region->last_stored : region->last)[d]);
    print_line(site->printer, "return %s;", c_expr(site->printer, allocated));
    print_close(site->printer);
    return ir_format(site->ir, "%s_%s", site->prefix, name);
}

static const char *print_panels(const FabricStage *stage)
{
    const Panels *panels = stage->panels;
    if (!panels)
        return "0";
    StageSite site = *stage->site;
    site.stage = panels->stage;
    FabricStage paneled = *stage;
    paneled.site = &site;
    paneled.allocated = expr_index(site.ir, 0);
    paneled.regions = ir_list(site.ir);
    for (guint i = 0; i < stage->regions->len; i++) {
        const Region *whole = stage->regions->pdata[i];
        Region *part = panels->regions->pdata[i];
        g_ptr_array_add(paneled.regions, part ? part : IR_NEW(site.ir, Region, .array = whole->array, whole->name));
    }
    g_ptr_array_add(paneled.regions,
                    IR_NEW(site.ir, Region, .array = IR_NEW(site.ir, Array, .rank = 1), .name = "all the turns",
                           .first = {panels->first}, .last = {expr_plus(panels->end, -1)}));
    return print_access(&paneled, "panels", false);
}

static const char *print_inspect(const FabricStage *stage)
{
    const StageSite *site = stage->site;
    Stmt *slice = tile_inspector(site->ir, site->stage, stage->regions), *code = stmt_block(site->ir);
    if (!slice)
        return "0";
    FOR_EACH (Array, array, site->stage->arrays)
        for (int d = 0; d < array->rank; d++)
            if (list_has(stmt_assigned_variables(site->ir, slice), array->first[d])) {
                stmt_append(code, stmt_declare(array->first[d], NULL));
                stmt_append(code, stmt_declare(array->last[d], NULL));
            }
    stmt_extend(code, slice);
    open_host_function(stage, "void", "inspect", "AeSpan *ae_spans", code);
    print_stmt(site->printer, code);
    int span = 0;
    FOR_EACH (Region, region, stage->regions)
        for (int d = 0; d < region->array->rank; d++, span++)
            if (region->follows_data)
                print_span(stage, span, region, expr_variable(region->array->first[d]),
                           expr_variable(region->array->last[d]));
    print_close(site->printer);
    return ir_format(site->ir, "%s_inspect", site->prefix);
}

static const char *print_weigh(const FabricStage *stage)
{
    const StageSite *site = stage->site;
    Variable *counter = variable_new(type_index(site->ir), "counter");
    Expr *weight = stage->only_resides || !site->stage->draft ? NULL : iteration_weight(site->ir, site->stage, counter);
    if (!weight)
        return "0";
    print_blank(site->printer);
    print_open(site->printer, "static double %s_weigh(const void *ae_inputs AE_UNUSED, ae_index ae_counter)",
               site->prefix);
    print_arguments(stage, stmt_evaluate(weight));
    print_variable(site->printer, counter, "ae_counter");
    print_line(site->printer, "return %s;", c_expr(site->printer, weight));
    print_close(site->printer);
    return ir_format(site->ir, "%s_weigh", site->prefix);
}

void print_layout(const FabricStage *stage)
{
    const StageSite *site = stage->site;
    Printer *printer = site->printer;
    const char *name = ir_format(site->ir, "%s, stage %d", site->plan->kernel->name, site->stage->number);
    print_blank(printer);
    print_comment(printer, "The layout of %s: one tile on each PE, with its regions in the PE's memory.", name);
    const char *regions = print_regions(stage);
    const char *access = print_access(stage, "access", false), *panels = print_panels(stage);
    const char *stores = stage->stores_less ? print_access(stage, "stores", true) : "0";
    const char *inspect = stage->only_resides ? "0" : print_inspect(stage);
    const char *weigh = print_weigh(stage);
    const char *streamed = stage_streams(stage) ? ir_format(site->ir, "%s_execute_streamed", site->prefix) : "0";
    const char *merge = stage->totals->fields->len ? ir_format(site->ir, "%s_merge", site->prefix) : "0";
    print_blank(printer);
    print_line(printer, "static const AeFabricStage %s = {", site->prefix);
    print_line(printer, "    %s, %s, %u, %s, %s, %s, %s,", c_string(site->ir, name), regions, stage->regions->len,
               access, stores, panels, inspect);
    print_line(printer, "    %s, %s, %s,", weigh,
               is_one_stream(site->stage) ? "0" : ir_format(site->ir, "%s_execute", site->prefix), streamed);
    print_line(printer, "    sizeof(%s), sizeof(%s), %s, %d,", stage->inputs->type, stage->totals->type, merge,
               stage->allocates_more);
    print_line(printer, "};");
}
