/* The launch of one stage, as plan.h describes it. */
#include "backends/common/launch.h"

#include "backends/common/printer_state.h"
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
    return ir_format(ir, optional ? "(void)(%s)" : "ae_fall_back(&ae_launch, %s)", reason);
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
                  c_fall_back(printer->ir, requirements->optional, c_string(printer->ir, stmt->reason)),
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

const char *c_kind(const Type *type)
{
    switch (type->kind) {
    case TYPE_FLOAT:
        return "AE_REAL";
    case TYPE_COMPLEX:
        return "AE_COMPLEX";
    case TYPE_POINTER:
        return "AE_POINTER";
    default:
        return type->is_signed ? "AE_SIGNED" : "AE_UNSIGNED";
    }
}

static bool is_inspected(const Stage *stage, const Array *array)
{
    return stage->inspect && stage->inspected && list_has(stage->inspected, array);
}

static const char *c_flags(const StageSite *site, const Array *array, bool after_inspection)
{
    bool exact = array->extent == EXTENT_EXACT || (after_inspection && is_inspected(site->stage, array));
    const char *flags =
        ir_format(site->ir, "%s%s%s%s%s%s%s%s", array->read ? " | AE_ARRAY_READ" : "",
                  array->written ? " | AE_ARRAY_WRITTEN" : "", exact ? " | AE_ARRAY_EXACT" : "",
                  array->scratch ? " | AE_ARRAY_SCRATCH" : "", array->summed ? " | AE_ARRAY_SUMMED" : "",
                  array->diagonals ? " | AE_ARRAY_DIAGONALS" : "", array->reach ? " | AE_ARRAY_REACH" : "",
                  array->temporary ? " | AE_ARRAY_TEMPORARY" : "");
    return *flags ? flags + sizeof " |" : "0";
}

static const char *c_dimension(const StageSite *site, const Array *array, int d)
{
    Printer *printer = site->printer;
    const char *stride = array->table && d == 0 ? "0" : c_value_for(printer, NULL, array->strides[d]);
    return ir_format(site->ir, "{%s, %s, %s}", c_name(printer, array->first[d]), c_name(printer, array->last[d]),
                     stride);
}

static void print_box(StageSite *site, const Array *array, guint index)
{
    const char *dimensions = "";
    for (int d = 0; d < array->rank; d++)
        dimensions = ir_format(site->ir, "%s%s%s", dimensions, d ? ", " : "", c_dimension(site, array, d));
    if (array->diagonals)
        dimensions = ir_format(site->ir, "%s, %s, %s", dimensions, c_dimension(site, array->diagonals, 0),
                               c_dimension(site, array->diagonals, 1));
    if (array->reach)
        dimensions = ir_format(site->ir, "%s, %s", dimensions, c_dimension(site, array->reach, 0));
    if (array->rank)
        print_line(site->printer, "AeDimension ae_box%u[] = {%s};", index, dimensions);
}

static void print_array(StageSite *site, const Array *array, guint index, bool after_inspection)
{
    Ir *ir = site->ir;
    guint table = 0;
    if (array->table && !g_ptr_array_find(site->stage->arrays, array->table, &table))
        g_error("the table of %s is not among its stage's arrays", array->name);
    const char *base = array->table ? "0" : c_value_for(site->printer, NULL, array->base);
    print_line(site->printer, "    {%s, %s, %lld, %s, %d, %d, %s, %d, %s, %s},", c_string(ir, array->name), base,
               (long long)array->offset, c_kind(array->element), array->element->bytes, array->rank,
               c_flags(site, array, after_inspection), array->family,
               array->rank ? ir_format(ir, "ae_box%u", index) : "0",
               array->table ? ir_format(ir, "&ae_arrays[%u]", table) : "0");
}

static void print_arrays(StageSite *site, bool after_inspection)
{
    const GPtrArray *arrays = site->stage->arrays;
    if (!arrays->len) {
        print_line(site->printer, "AeArray *ae_arrays = 0;");
        return;
    }
    for (guint i = 0; i < arrays->len; i++)
        print_box(site, arrays->pdata[i], i);
    print_line(site->printer, "AeArray ae_arrays[%u] = {", arrays->len);
    for (guint i = 0; i < arrays->len; i++)
        print_array(site, arrays->pdata[i], i, after_inspection);
    print_line(site->printer, "};");
}

static void print_narrowed_boxes(StageSite *site)
{
    const GPtrArray *arrays = site->stage->arrays;
    for (guint i = 0; i < arrays->len; i++) {
        const Array *array = arrays->pdata[i];
        for (int d = 0; d < array->rank; d++)
            print_line(site->printer, "ae_box%u[%d] = (AeDimension)%s;", i, d, c_dimension(site, array, d));
        if (array->reach)
            print_line(site->printer, "ae_box%u[%d] = (AeDimension)%s;", i, array->rank,
                       c_dimension(site, array->reach, 0));
        if (is_inspected(site->stage, array))
            print_line(site->printer, "ae_arrays[%u].flags |= AE_ARRAY_EXACT;", i);
    }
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

/* By assignment: an initialiser would also clear the unused axes, which is slow beside a tiny launch. */
static void print_band(StageSite *site)
{
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    print_line(printer, "AeBand ae_band;");
    print_line(printer, "ae_band.rank = %d;", stage->rank);
    print_line(printer, "ae_band.work = %s;", stage->work ? c_expr(printer, stage->work) : "0");
    for (int i = 0; i < stage->rank; i++) {
        const Axis *axis = &stage->axes[i];
        const char *requested = axis->requested ? c_value_for(printer, NULL, axis->requested) : "0";
        print_line(printer, "ae_band.axes[%d] = (AeAxis){%s, %s, %s, %d, %d};", i, c_name(printer, axis->first),
                   c_name(printer, axis->end), requested, axis->tile_position, axis->carries);
    }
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

void print_arrays_and_band(StageSite *site)
{
    print_arrays(site, false);
    print_band(site);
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
