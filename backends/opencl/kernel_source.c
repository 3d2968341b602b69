/* The OpenCL C of a kernel. It holds every shape, and a macro chooses one when it is built. */
#include "aecute/ir/walk.h"
#include "backends/opencl/dialect.h"

typedef struct {
    const Record *inputs, *totals;
} Records;

static const struct {
    const char *condition, *description;
} forms[FORMS] = {
    [FORM_WIDE_VECTORS] = {"defined(AE_LONG_VECTORS)", "vector: a work-item for each tile, with vectors of 64 bytes"},
    [FORM_VECTORS] = {"defined(AE_SHAPE_VECTOR)", "vector: a work-item for each tile, with vectors of 32 bytes"},
    [FORM_GROUP] = {"defined(AE_SHAPE_GROUP)", "group: a work-group for each tile"},
    [FORM_TEAM] = {NULL, "group, for few iterations with long loops: a work-group for each iteration"},
    [FORM_SINGLE] = {"defined(AE_SHAPE_SINGLE)", "single: one work-item for all tiles"},
};

static bool is_for_groups(Form form)
{
    return form == FORM_GROUP || form == FORM_TEAM;
}

static void print_head(Dialect *dialect, const DeviceVersion *version, const Records *records, Form form)
{
    const DeviceStage *stage = dialect->stage;
    g_autoptr(GString) views = g_string_new(NULL);
    for (guint view = 0; view < stage->views->len; view++)
        g_string_append_printf(views, ", AE_VIEW(%u)", view);
    print_blank(dialect->printer);
    print_comment(dialect->printer, "Stage %d, line %d%s%s.", stage->stage->number, stage->stage->at.line,
                  version->version->name ? ", for " : "", version->version->name ? version->version->name : "");
    if (!is_for_groups(form))
        print_line(dialect->printer, "__attribute__((reqd_work_group_size(1, 1, 1)))");
    print_open(dialect->printer, "__kernel void %s%s(AE_STAGE(%s, %s)%s)", version->name,
               form == FORM_TEAM ? "_team" : "", records->inputs->type, records->totals->type, views->str);
}

static void print_tile(const Dialect *dialect, Form form)
{
    const Stage *stage = dialect->stage->stage;
    int carrying = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        carrying |= stage->axes[axis].carries << axis;
    if (dialect->stage->uneven && form < FORM_GROUP)
        print_line(dialect->printer, "AE_CLAIMS(%d);", stage->rank);
    else if (stage->rank)
        print_line(dialect->printer, "AE_FIND_TILE(%d, %d);", stage->rank, carrying);
}

/* A group's size is a power of two. */
static void print_results(const Dialect *dialect, const Records *records, Form form)
{
    Printer *printer = dialect->printer;
    const Reductions *reductions = dialect->stage->stage->reductions;
    const char *slot = "ae_partials[ae_grid.slot + get_group_id(0)]";
    Record partials = *records->totals;
    partials.variables = reductions->partials;
    if (form != FORM_GROUP || dialect->stage->column_axis < 0) {
        if (form == FORM_TEAM)
            print_open(printer, "if (AE_ITEM == 0)");
        print_record_store(printer, &partials, ir_format(dialect->ir, "%s.", slot));
        if (form == FORM_TEAM)
            print_close(printer);
        return;
    }
    print_record_store(printer, &partials, "ae_shares[AE_ITEM].");
    print_open(printer, "for (size_t ae_half = AE_ITEMS / 2; ae_half > 0; ae_half /= 2)");
    print_line(printer, "ae_barrier();");
    print_open(printer, "if (AE_ITEM < ae_half)");
    print_record_merge(printer, records->totals, reductions, "ae_shares[AE_ITEM].", "ae_shares[AE_ITEM + ae_half].");
    print_close(printer);
    print_close(printer);
    print_line(printer, "if (AE_ITEM == 0)");
    print_line(printer, "    %s = ae_shares[0];", slot);
}

static void print_kernel(Dialect *dialect, const DeviceVersion *version, const Records *records, Form form)
{
    Ir *ir = dialect->ir;
    Printer *printer = dialect->printer;
    const DeviceStage *stage = dialect->stage;
    const Reductions *reductions = stage->stage->reductions;
    Stmt *all = stmt_block(ir);
    stmt_append(all, reductions->start);
    stmt_append(all, version->code[form]);
    stmt_append(all, reductions->merge);

    print_head(dialect, version, records, form);
    if (!is_for_groups(form))
        print_line(printer, "AE_RETURN_IF_IDLE;");
    for (guint i = 0; i < stage->views->len; i++) {
        const Variable *view = stage->views->pdata[i];
        print_variable(printer, view, ir_format(ir, "AE_BASE(%s, %u)", element_name(dialect, view), i));
    }
    print_record_unpack_for(printer, records->inputs, "ae_inputs.", all);
    if (form != FORM_SINGLE)
        print_tile(dialect, form);
    dialect->scratch_objects = 0;
    dialect->has_long_vectors = form == FORM_WIDE_VECTORS;
    print_stmt(printer, reductions->start);
    print_stmt(printer, version->code[form]);
    if (reductions->totals->len)
        print_results(dialect, records, form);
    print_close(printer);
}

static void print_includes(Printer *printer, int needs)
{
    print_line(printer, "#ifndef AE_EMBEDDED");
    if (needs & NEEDS_STRICT)
        print_line(printer, "#pragma OPENCL FP_CONTRACT OFF");
    const char *headers[] = {"scalar",
                             "grid",
                             "stage",
                             "long_vectors",
                             needs & NEEDS_COMPLEX ? "complex" : NULL,
                             needs & NEEDS_WIDE ? "wide" : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i])
            print_line(printer, "#include <aecute/opencl_c/%s.h>", headers[i]);
    print_line(printer, "#endif");
}

static void print_form(Dialect *dialect, const GPtrArray *stages, const Records *records, Form form)
{
    bool is_open = false;
    for (guint i = 0; i < stages->len; i++) {
        dialect->stage = stages->pdata[i];
        FOR_EACH (DeviceVersion, version, dialect->stage->versions) {
            if (!version->code[form])
                continue;
            if (!is_open) {
                print_blank(dialect->printer);
                if (forms[form].condition)
                    print_line(dialect->printer, "#%s %s", form ? "elif" : "if", forms[form].condition);
                print_comment(dialect->printer, "The shape %s.", forms[form].description);
            }
            is_open = true;
            print_kernel(dialect, version, &records[i], form);
        }
    }
}

const char *kernel_source(Ir *ir, const Plan *plan, const GPtrArray *stages, int needs)
{
    Dialect *dialect = dialect_new(ir, needs & NEEDS_STRICT);
    Printer *printer = dialect->printer;
    print_comment(printer, "The kernel %s in OpenCL C. Generated by aecute-gen; the program holds a copy.",
                  plan->kernel->name);
    print_includes(printer, needs);
    Records *records = ir_alloc(ir, stages->len * sizeof *records);
    for (guint i = 0; i < stages->len; i++) {
        const DeviceStage *stage = dialect->stage = stages->pdata[i];
        if (stage->declined)
            continue;
        records[i].inputs = print_record(printer, ir_format(ir, "%s_inputs", stage->name), stage->inputs);
        records[i].totals =
            print_record(printer, ir_format(ir, "%s_totals", stage->name), stage->stage->reductions->totals);
        FOR_EACH (DeviceVersion, version, stage->versions)
            print_tables(dialect, version->code[FORM_SINGLE]);
    }
    for (Form form = 0; form < FORMS; form++)
        print_form(dialect, stages, records, form);
    print_line(printer, "#endif");
    return printer_text(printer);
}
