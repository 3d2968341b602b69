/* Prints what a PE runs for one tile: a function for each version, in vector operations where it can be; a scalar one
 * for tiles of few lanes; and one that streams its data. */
#include "aecute/ir/walk.h"
#include "backends/common/hoist.h"
#include "backends/common/locals.h"
#include "backends/fabric/dialect.h"
#include "backends/fabric/lanes.h"
#include "backends/fabric/stage.h"
#include "backends/fabric/unplanned.h"

/* Fewer lanes than this do not repay the set-up of vector operations. */
enum { FEWEST_LANES = 4 };

static const char resident_data[] = "const AeView *ae_views", streamed_data[] = "AeStream *ae_stream";

static void print_if_used(const FabricStage *stage, const GPtrArray *used, const Variable *variable, const char *value)
{
    if (variable && list_has(used, variable))
        print_variable(stage->site->printer, variable, value);
}

void print_arguments(const FabricStage *stage, const Stmt *code)
{
    Ir *ir = stage->site->ir;
    const GPtrArray *used = stmt_free_variables(ir, code);
    FOR_EACH (Variable, input, stage->inputs->variables)
        print_if_used(
            stage, used, input,
            ir_format(ir, "((const %s *)ae_inputs)->%s", stage->inputs->type, record_field(stage->inputs, input)));
    for (int i = 0; i < stage->site->stage->rank; i++) {
        const Axis *axis = &stage->site->stage->axes[i];
        print_if_used(stage, used, axis->tile_first, ir_format(ir, "ae_tile->first[%d]", i));
        print_if_used(stage, used, axis->tile_end, ir_format(ir, "ae_tile->end[%d]", i));
    }
    for (guint i = 0; i < stage->view_count; i++) {
        const View *view = &stage->views[i];
        print_if_used(stage, used, view->data, ir_format(ir, "ae_views[%u].data", i));
        print_if_used(stage, used, view->stored, ir_format(ir, "ae_views[%u].stored", i));
        print_if_used(stage, used, view->origin, ir_format(ir, "ae_views[%u].origin", i));
        for (int d = 0; view->pitch[d]; d++)
            print_if_used(stage, used, view->pitch[d], ir_format(ir, "ae_views[%u].pitch[%d]", i, d));
    }
}

static void open_function(const FabricStage *stage, const char *attributes, const char *name, const char *data)
{
    print_open(stage->site->printer, "%sstatic void %s(AE_TILE_PARAMETERS(%s))", attributes, name, data);
}

/* Takes `tile` over. */
static void print_function(const FabricStage *stage, const char *name, const char *about, Stmt *tile, bool is_vector,
                           const char *data)
{
    StageSite *site = stage->site;
    Stmt *code = stmt_duplicate(site->ir, site->stage->reductions->start);
    allocate_locals(tile, &(Allocator){stmt_allocate, stmt_release, NULL});
    stmt_extend(code, tile);
    hoist_indices(site->ir, code);
    charge_pe_code(site->ir, code);
    Record partials = *stage->totals;
    partials.variables = site->stage->reductions->partials;

    print_blank(site->printer);
    print_comment(site->printer, "%s", about);
    open_function(stage, is_vector ? "AE_VECTOR_CODE " : "", name, data);
    print_arguments(stage, code);
    PrinterHooks outer = printer_set_hooks(site->printer, dialect_hooks(data == streamed_data ? site->stage : NULL));
    print_stmt(site->printer, code);
    printer_set_hooks(site->printer, outer);
    print_record_store(site->printer, &partials, ir_format(site->ir, "((%s *)ae_partials)->", partials.type));
    print_close(site->printer);
}

/* A function, and when to call it. */
typedef struct {
    Expr *when;
    const char *name;
} Choice;

/* `most` may be NULL, or the result of earlier calls. */
static Expr *larger(Expr *most, Expr *bytes)
{
    for (const Expr *rest = most; rest; rest = expr_is_binary(rest, OP_MAX) ? rest->operands[0] : NULL)
        if (expr_equal(expr_is_binary(rest, OP_MAX) ? rest->operands[1] : rest, bytes))
            return most;
    return most ? expr_binary(OP_MAX, most, bytes) : bytes;
}

/* Each panel comes once, so scalar code can take them only for a single iteration, and only if it keeps the loop. */
static Expr *needs_block(const FabricStage *stage, const Version *version, Expr *lanes)
{
    Ir *ir = stage->site->ir;
    bool keeps_loop = !choose_nests(ir, stage->site->stage, stmt_duplicate(ir, version->tile), false).nests->len;
    return expr_and(expr_has_panels(ir, stage->panels),
                    keeps_loop ? expr_binary(OP_GREATER, lanes, expr_index(ir, 1)) : expr_bool(ir, true));
}

/* Raises `block_bytes` to what the function's vector operations take. */
static Choice *print_version(FabricStage *stage, const Version *version, int number, bool is_small, Expr **block_bytes)
{
    const StageSite *site = stage->site;
    Ir *ir = site->ir;
    Stmt *tile = stmt_duplicate(ir, version->tile);
    Nests nests = choose_nests(ir, site->stage, tile, !is_small);
    bool is_one_block = nests.block_lanes && nests.nests->len == 1 && !nests.has_rectangles;
    if (is_one_block && !stage->only_resides && stage->on_views == site->stage)
        stage->panels = find_panels(ir, site->stage, stage->regions);
    use_views(ir, tile, stage->regions, stage->views);
    FOR_EACH (Nest, nest, nests.nests)
        *block_bytes = larger(*block_bytes, expr_add(nests.window_bytes, run_as_lanes(site, nest)));
    Choice *choice = IR_NEW(ir, Choice, version->when, ir_format(ir, "%s_tile%d", site->prefix, number));
    if (nests.block_lanes)
        choice->when =
            expr_and(choice->when, expr_binary(OP_GREATER_EQUAL, nests.block_lanes, expr_index(ir, FEWEST_LANES)));
    if (stage->panels && (is_one_block || !nests.nests->len))
        run_in_panels(ir, stage->panels, stage->views, tile);
    if (stage->panels && is_one_block)
        choice->when = expr_or(choice->when, needs_block(stage, version, nests.block_lanes));
    const char *which = is_small ? " of few iterations" : version->name ? ir_format(ir, " for %s", version->name) : "";
    print_function(stage, choice->name, ir_format(ir, "A tile%s: %s.", which, describe_nests(ir, &nests)), tile,
                   nests.nests->len, resident_data);
    return choice;
}

static void print_dispatch(const FabricStage *stage, const GPtrArray *choices)
{
    StageSite *site = stage->site;
    Stmt *conditions = stmt_block(site->ir);
    FOR_EACH (Choice, choice, choices)
        stmt_append(conditions, stmt_if(choice->when, NULL, NULL));
    print_blank(site->printer);
    open_function(stage, "", ir_format(site->ir, "%s_execute", site->prefix), resident_data);
    print_arguments(stage, conditions);
    PrinterHooks outer = printer_set_hooks(site->printer, dialect_hooks(NULL));
    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = choices->pdata[i];
        if (i + 1 < choices->len)
            print_line(site->printer, "%sif (%s)", i ? "else " : "", c_expr(site->printer, choice->when));
        else if (i)
            print_line(site->printer, "else");
        print_line(site->printer, "%s%s(ae_pe, ae_inputs, ae_tile, ae_views, ae_partials);",
                   choices->len > 1 ? "    " : "", choice->name);
    }
    printer_set_hooks(site->printer, outer);
    print_close(site->printer);
}

static void print_merge(const FabricStage *stage)
{
    const StageSite *site = stage->site;
    const Reductions *reductions = site->stage->reductions;
    if (!reductions->totals->len)
        return;
    Record partials = *stage->totals;
    partials.variables = reductions->partials;
    Stmt *merge = stmt_duplicate(site->ir, reductions->merge);
    charge_pe_code(site->ir, merge);
    const char *totals = ir_format(site->ir, "((%s *)ae_totals)->", stage->totals->type);
    print_blank(site->printer);
    print_comment(site->printer, "Joins two results, on their way along the tree.");
    print_open(
        site->printer,
        "static void %s_merge(AePe *ae_pe, const void *ae_inputs AE_UNUSED, void *ae_totals, const void *ae_partials)",
        site->prefix);
    print_arguments(stage, merge);
    print_record_unpack(site->printer, stage->totals, totals);
    print_record_unpack(site->printer, &partials, ir_format(site->ir, "((const %s *)ae_partials)->", partials.type));
    PrinterHooks outer = printer_set_hooks(site->printer, dialect_hooks(NULL));
    print_stmt(site->printer, merge);
    printer_set_hooks(site->printer, outer);
    print_record_store(site->printer, stage->totals, totals);
    print_close(site->printer);
}

static void find_local_bytes(FabricStage *stage, const Version *general)
{
    StageSite *site = stage->site;
    GHashTable *known = ir_table(site->ir);
    FOR_EACH (Variable, input, stage->inputs->variables)
        g_hash_table_add(known, input);
    for (const Axis *axis = site->stage->axes; axis < site->stage->axes + site->stage->rank; axis++) {
        g_hash_table_add(known, axis->tile_first);
        g_hash_table_add(known, axis->tile_end);
    }
    stage->allocated = local_bytes(site->ir, general->tile, known, &stage->allocates_more);
}

static const Version *general_version(const Stage *stage)
{
    return stage->versions->pdata[stage->versions->len - 1];
}

/* Returns the most bytes that their vector operations take, or NULL. */
static Expr *print_versions(FabricStage *stage)
{
    Ir *ir = stage->site->ir;
    GPtrArray *choices = ir_list(ir);
    Expr *block_bytes = NULL;
    FOR_EACH (Version, version, stage->on_views->versions)
        g_ptr_array_add(choices, print_version(stage, version, (int)choices->len + 1, false, &block_bytes));
    if (!expr_is_integer(((Choice *)choices->pdata[choices->len - 1])->when, true))
        g_ptr_array_add(
            choices, print_version(stage, general_version(stage->on_views), (int)choices->len + 1, true, &block_bytes));
    print_dispatch(stage, choices);
    return block_bytes;
}

void print_pe_program(FabricStage *stage)
{
    StageSite *site = stage->site;
    Ir *ir = site->ir;
    const Version *general = general_version(stage->on_views);
    stage->inputs = print_record(site->printer, ir_format(ir, "%s_inputs", site->prefix), site->stage->inputs);
    stage->totals =
        print_record(site->printer, ir_format(ir, "%s_totals", site->prefix), site->stage->reductions->totals);

    Expr *block_bytes = is_one_stream(site->stage) ? NULL : print_versions(stage);
    if (stage_streams(stage))
        print_function(stage, ir_format(ir, "%s_execute_streamed", site->prefix),
                       "A tile whose regions a PE cannot hold: it streams their elements from and to the host.",
                       stmt_duplicate(ir, general_version(site->stage)->tile), false, streamed_data);
    print_merge(stage);

    find_local_bytes(stage, general);
    if (block_bytes)
        stage->allocated = expr_add(stage->allocated, block_bytes);
}
