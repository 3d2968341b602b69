/* What takes a fresh process to measure: extra memory, and the fabric's modelled figures. */
#include "tests/bench/convolution.h"
#include "tests/bench/report.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

void section_memory(const Settings *settings)
{
    (void)settings;
    Table *table = table_new("Extra memory on the CPU, radius 3, two threads: the rise in the peak resident size",
                             "Image|Pixels|Input and output, KiB|Rise, KiB");
    for (int side = 512; side <= 4096; side *= 8)
        for (int channels = GREY; channels <= COLOUR; channels += COLOUR - GREY) {
            g_autofree char *side_text = g_strdup_printf("%d", side), *channels_text = g_strdup_printf("%d", channels);
            g_autofree char *rise =
                run_command(COMMAND("env", "OMP_NUM_THREADS=2", ONCE_ON_CPU, side_text, "3", channels_text));
            table_text(table, "%dx%d", side, side);
            table_text(table, "%s", channels == GREY ? "grey" : "colour");
            table_text(table, "%zu", 2 * sizeof(float) * side * side * channels / 1024);
            table_text(table, "%s", g_strstrip(rise));
        }
    table_finish(table);
}

enum { SIDE = 1024, RADIUS = 3, TAPS = (2 * RADIUS + 1) * (2 * RADIUS + 1), PES = 64 * 64 };

/* A vector multiply takes a cycle an element, and a vector add a quarter. */
static const double CYCLES_PER_MULTIPLY_ADD = 1.25;

static void add_fabric_row(Table *table, const Settings *settings, const char *depth_name, const char *depth_setting)
{
    g_autofree char *path = g_build_filename(settings->scratch, "report.json", NULL);
    g_autofree char *report_setting = g_strconcat("AECUTE_REPORT=", path, NULL);
    g_free(run_command(
        COMMAND("env", depth_setting, report_setting, "AECUTE_FABRIC=64x64", ONCE_ON_FABRIC, "1024", "3", "1")));
    json_t *report = read_report(path);
    double bytes = reported(report, "bytes_in"), needed_bytes = sizeof(float) * (SIDE * SIDE + TAPS);
    double cycles = reported(report, "cycles"), arithmetic = CYCLES_PER_MULTIPLY_ADD * TAPS * SIDE * SIDE / PES;
    table_text(table, "%s", depth_name);
    table_text(table, "%.0f", bytes);
    table_text(table, "%.0f", needed_bytes);
    table_text(table, "%.3fx", bytes / needed_bytes);
    table_text(table, "%.0f", cycles);
    table_text(table, "%.0f", arithmetic);
    table_text(table, "%.3fx", cycles / arithmetic);
    json_decref(report);
}

void section_fabric(const Settings *settings)
{
    Table *table = table_new("Fabric of 64x64 PEs, 1024x1024 grey pixels, radius 3: modelled, not measured",
                             "Queue depth|Bytes loaded|Image and coefficients|Ratio|Modelled cycles|"
                             "Vector arithmetic alone|Against the arithmetic");
    add_fabric_row(table, settings, "default", "--unset=AECUTE_FABRIC_DEPTH");
    add_fabric_row(table, settings, "1", "AECUTE_FABRIC_DEPTH=1");
    table_finish(table);
}
