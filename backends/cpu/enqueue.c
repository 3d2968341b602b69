/* Prints the calls that queue a launch, with the elements that it touches. */
#include "backends/cpu/enqueue.h"

static void print_touch(StageSite *site, const Touch *touch)
{
    guint array = 0;
    g_ptr_array_find(site->stage->arrays, touch->array, &array);
    g_autoptr(GString) reaches = g_string_new(touch->array->rank ? NULL : "{0, 0, 0, 0}");
    for (int d = 0; d < touch->array->rank; d++)
        g_string_append_printf(reaches, "%s{%d, %d, %s, %s}", d ? ", " : "", touch->axes[d], touch->scales[d],
                               c_expr(site->printer, touch->reach[d].least),
                               c_expr(site->printer, touch->reach[d].most));
    print_line(site->printer, "    {%u, %d, {%s}}, %s", array, touch->writes, reaches->str,
               c_comment(site->ir, touch->array->name));
}

void print_enqueue(StageSite *site, const Footprint *footprint)
{
    Printer *printer = site->printer;
    print_line(printer, "const AeTouch ae_touches[] = {");
    FOR_EACH (Touch, touch, footprint->touches)
        print_touch(site, touch);
    print_line(printer, "};");
    const int *axes = footprint->axes;
    print_line(printer,
               "ae_cpu_enqueue(&ae_queue, &(AeSweep){&%s, &ae_band, ae_arrays, &ae_inputs, ae_touches, %u, {%d, %d, "
               "%d, %d, %d}});",
               site->prefix, footprint->touches->len, axes[0], axes[1], axes[2], axes[3], axes[4]);
}

void print_sides(StageSite *site, const Sides *sides, const Record *inputs)
{
    for (guint i = 0; i < sides->footprints->len; i++) {
        const Footprint *footprint = sides->footprints->pdata[i];
        if (!footprint->touches->len)
            continue;
        print_open_block(site->printer);
        print_line(site->printer, "ae_inputs.%s = %u;", record_field(inputs, sides->chosen), 1U << i);
        print_enqueue(site, footprint);
        print_close(site->printer);
    }
}
