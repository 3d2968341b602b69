/* The launch of one stage, as plan.h describes it. */
#include "backends/common/launch.h"

#include "backends/common/survey.h"

static const char *label_of(const StageSite *site, const char *what)
{
    return ir_format(site->ir, "ae_stage%d_%s", site->stage->number, what);
}

static void print_jump_if(Printer *printer, const char *condition, const char *action, const char *label)
{
    print_open(printer, "if (%s)", condition);
    if (*action)
        print_line(printer, "%s;", action);
    print_line(printer, "goto %s;", label);
    print_close(printer);
}

/* For an optional stage, giving way to the code after it is no fallback. */
static const char *c_fall_back(Ir *ir, bool optional, const char *reason)
{
    return ir_format(ir, optional ? "(void)(%s), ae_verify_discard(&ae_launch)" : "ae_fall_back(&ae_launch, %s)",
                     reason);
}

void print_fall_back_if(StageSite *site, const char *condition, const char *reason)
{
    site->may_fall_back = true;
    print_jump_if(site->printer, condition, c_fall_back(site->ir, site->stage->optional, reason),
                  label_of(site, "original"));
}

typedef struct {
    const char *label;
    bool optional, found;
} Requirements;

static bool print_requirement(Printer *printer, const Stmt *stmt, void *context)
{
    Requirements *requirements = context;
    if (stmt->kind != STMT_REQUIRE)
        return false;
    if (expr_is_integer(stmt->value, true))
        return true;
    requirements->found = true;
    print_jump_if(printer, c_expr(printer, expr_not(stmt->value)),
                  c_fall_back(printer_ir(printer), requirements->optional, c_string(printer_ir(printer), stmt->reason)),
                  requirements->label);
    return true;
}

bool print_requirements(Printer *printer, const Stmt *stmt, const char *label, bool optional)
{
    Requirements requirements = {label, optional, false};
    PrinterHooks outer =
        printer_set_hooks(printer, (PrinterHooks){.stmt = print_requirement, .context = &requirements});
    print_stmt(printer, stmt);
    printer_set_hooks(printer, outer);
    return requirements.found;
}

static void print_guarded(StageSite *site, const Stmt *stmt)
{
    site->may_fall_back |= print_requirements(site->printer, stmt, label_of(site, "original"), site->stage->optional);
}

static bool writes_memory(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->written)
            return true;
    return false;
}

/* Leaves the `if` open. */
static void print_inspection_if(StageSite *site, const char *condition)
{
    print_open(site->printer, "if (%s)", condition);
    print_comment(site->printer, "Read the data that decides the boxes.");
    print_guarded(site, site->stage->inspect);
    print_narrowed_boxes(site);
}

static void print_overlap_test(StageSite *site, const Backend *backend, bool may_inspect)
{
    Printer *printer = site->printer;
    const char *overlap =
        ir_format(site->ir, "!ae_arrays_disjoint(&ae_launch, ae_arrays, %u)", site->stage->arrays->len);
    if (may_inspect)
        print_inspection_if(site, overlap);
    if (site->unplanned) {
        print_line(printer, "if (%s)", overlap);
        print_line(printer, "    goto %s;", label_of(site, "unplanned"));
    } else {
        site->may_fall_back = true;
        bool is_only_tile = site->stage->guesses && backend->runs_in_line;
        const char *action = is_only_tile ? "ae_report_tiles(&ae_launch, 1)" : "ae_fall_back_on_overlap(&ae_launch)";
        print_jump_if(printer, overlap, site->stage->optional ? "" : action, label_of(site, "original"));
    }
    if (may_inspect)
        print_close(printer);
}

static void print_temporaries(StageSite *site)
{
    Printer *printer = site->printer;
    FOR_EACH (Array, array, site->stage->arrays) {
        if (!array->temporary)
            continue;
        Variable *base = array->base->variable;
        print_variable(
            printer, base,
            ir_format(site->ir, "ae_launch_temporary(&ae_launch, %d, (%s + 1) * %d)", base->id,
                      c_expr(printer, expr_binary(OP_MAX, expr_variable(array->last[0]), expr_index(site->ir, 0))),
                      array->element->bytes));
        print_fall_back_if(site, ir_format(site->ir, "!%s", c_name(printer, base)),
                           "\"there is no memory for the edges of its tiles\"");
    }
}

static void print_planned(StageSite *site, const Backend *backend)
{
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    bool inspects_first = stage->inspect && backend->copies_arrays;
    print_guarded(site, stage->setup);
    print_temporaries(site);
    if (inspects_first)
        print_guarded(site, stage->inspect);
    print_arrays(site, inspects_first);
    if (stage->inspect && backend->wants_inspection) {
        print_inspection_if(site,
                            ir_format(site->ir, "%s(ae_arrays, %u)", backend->wants_inspection, stage->arrays->len));
        print_close(printer);
    }
    if (writes_memory(stage))
        print_overlap_test(site, backend, stage->inspect && !inspects_first);
    print_band(site);
    GHashTable *expected = print_expected_results(site);
    print_stmt(printer, stage->reductions->before);
    if (site->surveys)
        print_survey_begin(site);
    backend->run(site);
    if (site->surveys)
        print_survey_end(site);
    print_stmt(printer, stage->reductions->after);
    print_stmt(printer, stage->finish);
    print_comparison(site, expected);
}

bool has_loose_guard(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->extent != EXTENT_EXACT && !array->hoisted && !is_inspected(stage, array))
            return writes_memory(stage);
    return false;
}

void print_original(StageSite *site)
{
    print_open_block(site->printer);
    if (!site->stage->optional)
        print_stmt(site->printer, site->stage->original);
    print_close(site->printer);
}

void print_probe(StageSite *site, const Backend *backend)
{
    Printer *printer = site->printer;
    const Stage *probe = site->stage;
    print_variable(printer, stmt_defined(probe->finish->statements->pdata[0]), "0");
    print_open_block(printer);
    print_guarded(site, probe->setup);
    print_arrays(site, false);
    print_overlap_test(site, backend, false);
    print_stmt(printer, probe->finish);
    print_close(printer);
    print_line(printer, "%s:;", label_of(site, "original"));
}

void print_launch(StageSite *site, const Backend *backend, const char *precondition)
{
    Printer *printer = site->printer;
    site->may_fall_back = false;
    if (precondition)
        print_open(printer, "if (%s)", precondition);
    else
        print_open_block(printer);
    print_planned(site, backend);
    bool needs_original = precondition || site->may_fall_back;
    if (needs_original || site->unplanned)
        print_line(printer, "goto %s;", label_of(site, "done"));
    print_close(printer);
    if (site->unplanned) {
        if (precondition)
            print_line(printer, "goto %s;", label_of(site, "original"));
        site->may_fall_back |= precondition != NULL;
        print_open(printer, "%s:", label_of(site, "unplanned"));
        print_planned(site->unplanned, backend);
        print_line(printer, "goto %s;", label_of(site, "done"));
        print_close(printer);
    }
    if (site->may_fall_back)
        print_line(printer, "%s:", label_of(site, "original"));
    if (needs_original)
        print_original(site);
    if (needs_original || site->unplanned)
        print_line(printer, "%s:;", label_of(site, "done"));
}
