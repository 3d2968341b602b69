/* A kernel as a function of the host file: its control, around the launches of its stages. */
#include "backends/common/kernel_function.h"

#include "aecute/ir/walk.h"
#include "backends/common/launch.h"
#include "backends/common/printer_state.h"

typedef struct {
    StageSite site;
    bool in_line;
    const char *declined; /* why the stage always falls back, or NULL */
} Placement;

typedef struct {
    Ir *ir;
    Printer *printer;
    const Plan *plan;
    const Backend *backend;
    const char *name;
    GHashTable *placements; /* Stage -> Placement */
    StageSite *site;        /* of the kernel as a whole */
    const Record *captures;
    bool has_assumptions;
} KernelFunction;

static void place_stage(KernelFunction *function, Stage *stage, const StageSite *kernel_site)
{
    const Backend *backend = function->backend;
    Placement *placement = IR_NEW(function->ir, Placement, .site = *kernel_site);
    placement->site.stage = stage;
    placement->site.prefix = ir_format(function->ir, "%s_stage%d", function->name, stage->number);
    g_hash_table_insert(function->placements, stage, placement);
    placement->in_line = backend->runs_in_line && backend->runs_in_line(stage);
    if (placement->in_line)
        return;
    if (stage->obstacle && backend->replan)
        placement->site.stage = backend->replan(function->ir, stage);
    placement->declined = placement->site.stage->obstacle;
    if (!placement->declined && backend->decline)
        placement->declined = backend->decline(&placement->site);
    if (!placement->declined)
        backend->define(&placement->site);
    if (!placement->declined && backend->replan && !stage->optional && has_loose_guard(placement->site.stage)) {
        StageSite *unplanned = ir_copy(function->ir, &placement->site, sizeof *unplanned);
        unplanned->stage = backend->replan(function->ir, stage);
        unplanned->prefix = ir_format(function->ir, "%s_unplanned", unplanned->prefix);
        backend->define(unplanned);
        placement->site.unplanned = unplanned;
    }
}

static bool print_stage(Printer *printer, const Stmt *stmt, void *context)
{
    KernelFunction *function = context;
    if (stmt->kind != STMT_STAGE)
        return function->backend->print_control && function->backend->print_control(function->site, stmt);
    Placement *placement = g_hash_table_lookup(function->placements, stmt->stage);
    PrinterHooks outer = printer_set_hooks(printer, (PrinterHooks){0});
    print_comment(printer, "Stage %d, line %d%s.", stmt->stage->number, stmt->stage->at.line,
                  placement->in_line ? ": a single tile, in source order" : "");
    if (placement->in_line) {
        print_line(printer, "ae_report_tiles(&ae_launch, 1);");
        print_original(&placement->site);
    } else if (placement->declined) {
        if (!stmt->stage->optional)
            print_line(printer, "ae_fall_back(&ae_launch, %s);", c_string(function->ir, placement->declined));
        print_original(&placement->site);
    } else {
        const char *precondition = placement->site.pays;
        if (placement->site.surely_pays)
            precondition =
                ir_format(function->ir, "((%s) || %s)", c_expr(printer, placement->site.surely_pays), precondition);
        if (function->has_assumptions)
            precondition = precondition ? ir_format(function->ir, "ae_assumed && %s", precondition) : "ae_assumed";
        print_launch(&placement->site, function->backend, precondition);
    }
    printer_set_hooks(printer, outer);
    return true;
}

static void print_entry(KernelFunction *function)
{
    Printer *printer = function->printer;
    if (!stmt_contains(function->plan->entry, STMT_REQUIRE))
        return;
    print_open_block(printer);
    function->has_assumptions = print_requirements(printer, function->plan->entry, "ae_entered", false);
    print_close(printer);
    if (function->has_assumptions) {
        print_line(printer, "ae_entered:;");
        print_line(printer, "__attribute__((__unused__)) const _Bool ae_assumed = !ae_launch.fell_back;");
    }
}

static bool is_returned(const Capture *capture)
{
    return capture->assigned && capture->live;
}

static void print_function(KernelFunction *function)
{
    Ir *ir = function->ir;
    Printer *printer = function->printer;
    const Kernel *kernel = function->plan->kernel;
    print_blank(printer);
    print_comment(printer, "The kernel %s, from line %d.", kernel->name, kernel->at.line);
    /* Inlined into the user's function, it would come under that function's rules for floating point. */
    print_open(printer, "__attribute__((__noinline__, __unused__)) static void %s(%s *ae_captures)", function->name,
               function->captures->type);
    print_line(printer, "static AeKernel ae_kernel = {%s, %s, %s, %d, 0};", c_string(ir, kernel->name),
               c_string(ir, function->backend->name), c_string(ir, kernel->at.file), kernel->at.line);
    if (!function->captures->fields->len)
        print_line(printer, "(void)ae_captures;");
    print_record_unpack(printer, function->captures, "ae_captures->");
    print_line(printer, "AeLaunch ae_launch;");
    print_line(printer, "ae_launch_begin(&ae_launch, &ae_kernel);");
    print_entry(function);
    const Stage *probe = function->plan->probe;
    if (probe && !probe->obstacle)
        print_probe(&(StageSite){.ir = ir, .printer = printer, .plan = function->plan, .stage = probe},
                    function->backend);

    PrinterHooks outer = printer_set_hooks(printer, (PrinterHooks){.stmt = print_stage, .context = function});
    print_stmt(printer, function->plan->control);
    printer_set_hooks(printer, outer);

    print_line(printer, "ae_launch_end(&ae_launch);");
    FOR_EACH (Capture, capture, kernel->captures)
        if (is_returned(capture))
            print_line(printer, "ae_captures->%s = %s;", record_field(function->captures, capture->variable),
                       c_name(printer, capture->variable));
    print_close(printer);
}

static void append_captures(GString *call, const KernelFunction *function)
{
    const char *separator = "";
    g_string_append_printf(call, "%s ae_captures = {", function->captures->type);
    FOR_EACH (Capture, capture, function->plan->kernel->captures) {
        if (capture->variable->constants)
            continue;
        TypeKind kind = capture->variable->type->kind;
        const char *conversion = kind == TYPE_POINTER ? "(void *)" : kind == TYPE_COMPLEX ? "" : "AE_NUMBER";
        g_string_append_printf(call, "%s%s(%s)", separator, conversion, capture->text);
        separator = ", ";
    }
    g_string_append(call, *separator ? "}; " : "0}; ");
}

static bool fits_register(const Type *type)
{
    return type->kind != TYPE_COMPLEX && type->bytes <= type_pointer(type->ir)->bytes;
}

static const char *c_call(const KernelFunction *function)
{
    const Kernel *kernel = function->plan->kernel;
    GString *call = g_string_new("{ AE_CAPTURE_BEGIN ");
    FOR_EACH (Capture, capture, kernel->captures)
        if (capture->assigned && fits_register(capture->variable->type))
            g_string_append_printf(call, "AE_MAY_BE_UNSET(%s); ", capture->text);
    append_captures(call, function);
    g_string_append_printf(call, "AE_CAPTURE_END %s(&ae_captures); ", function->name);
    FOR_EACH (Capture, capture, kernel->captures)
        if (is_returned(capture))
            g_string_append_printf(call, "%s = ae_captures.%s; ", capture->text,
                                   record_field(function->captures, capture->variable));
    FOR_EACH (char, mention, kernel->mentions)
        g_string_append_printf(call, "(void)%s; ", mention);
    return ir_own_string(function->ir, g_string_append_c(call, '}'));
}

const char *print_kernel_function(Printer *printer, const Plan *plan, int number, const HostOptions *options)
{
    Ir *ir = printer->ir;
    KernelFunction function = {.ir = ir,
                               .printer = printer,
                               .plan = plan,
                               .backend = options->backend,
                               .name = ir_format(ir, "ae_k%d_%s", number, c_identifier(ir, plan->kernel->name)),
                               .placements = ir_table(ir)};
    StageSite site = {.ir = ir,
                      .printer = printer,
                      .plan = plan,
                      .prefix = function.name,
                      .stem = options->stem,
                      .surveys = options->surveys,
                      .device_files = options->device_files};
    if (options->backend->prepare)
        options->backend->prepare(&site);
    FOR_EACH (Stage, stage, plan->stages)
        place_stage(&function, stage, &site);
    function.site = &site;
    if (options->backend->define_control)
        options->backend->define_control(&site);
    GPtrArray *captured = ir_list(ir);
    FOR_EACH (Capture, capture, plan->kernel->captures)
        g_ptr_array_add(captured, capture->variable);
    function.captures = print_record(printer, ir_format(ir, "%s_captures", function.name), captured);
    print_function(&function);
    return c_call(&function);
}
