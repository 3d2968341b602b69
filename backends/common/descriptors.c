/* Prints the AeArrays and the AeBand of a launch. */
#include "backends/common/descriptors.h"

#include "backends/common/printer_state.h"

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

bool is_inspected(const Stage *stage, const Array *array)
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

void print_arrays(StageSite *site, bool after_inspection)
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

void print_narrowed_boxes(StageSite *site)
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

/* By assignment: an initialiser would also clear the unused axes, which is slow beside a tiny launch. */
void print_band(StageSite *site)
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

void print_arrays_and_band(StageSite *site)
{
    print_arrays(site, false);
    print_band(site);
}
