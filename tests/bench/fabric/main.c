/* The modelled cycles of generated programs on the fabric, beside the bounds that its rules give. */
#include "tests/bench/report.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <aecute/fabric_model.h>

enum { POINTS_ALONG_A_PE = 64, FEW_STEPS = 2, MANY_STEPS = 6, MATRIX = 1024, PRODUCT_SIDE = 32 };

typedef struct {
    double cycles, bytes_in, bytes_out;
} Cost;

/* On a square fabric, after checking the result against the plain build's. */
static Cost measure(const char *kernel, int side, int size, int steps)
{
    const char *path = SCRATCH_DIR "/fabric.json";
    g_autofree char *fabric = g_strdup_printf("AECUTE_FABRIC=%dx%d", side, side);
    g_autofree char *report_setting = g_strconcat("AECUTE_REPORT=", path, NULL);
    g_autofree char *size_text = g_strdup_printf("%d", size), *steps_text = g_strdup_printf("%d", steps);
    const char *tiles = g_str_equal(kernel, "sum") ? "AECUTE_TILE=sum:1" : "AECUTE_TILE=";
    g_autofree char *expected = run_command(COMMAND(PLAIN, kernel, size_text, steps_text));
    g_autofree char *found = run_command(COMMAND("env", fabric, report_setting, "AECUTE_FALLBACK=error", tiles,
                                                 ON_FABRIC, kernel, size_text, steps_text));
    if (!g_str_equal(expected, found))
        fail("%s on %dx%d PEs differs from the plain build", kernel, side, side);
    json_t *report = read_report(path);
    Cost cost = {reported(report, "cycles"), reported(report, "bytes_in"), reported(report, "bytes_out")};
    json_decref(report);
    return cost;
}

static void add_time_loop(Table *table, const char *kernel, const char *about, int side)
{
    int size = side * POINTS_ALONG_A_PE;
    Cost few = measure(kernel, side, size, FEW_STEPS), many = measure(kernel, side, size, MANY_STEPS);
    double step = (many.cycles - few.cycles) / (MANY_STEPS - FEW_STEPS);
    table_text(table, "%s", about);
    table_text(table, "%dx%d", side, side);
    table_text(table, "%.0f", step);
    table_number(table, step / (POINTS_ALONG_A_PE * POINTS_ALONG_A_PE), "");
    table_text(table, "%.0f",
               (many.bytes_in + many.bytes_out - few.bytes_in - few.bytes_out) / (MANY_STEPS - FEW_STEPS));
}

static void time_loops(void)
{
    Table *table = table_new("A resident 5-point float stencil with 64x64 points on each PE, in modelled cycles",
                             "Loop|Fabric|Cycles a step|Cycles a point a step|Host bytes a step");
    for (int side = 4; side <= 64; side *= 4)
        add_time_loop(table, "stencil", "a fixed number of steps", side);
    for (int side = 4; side <= 16; side *= 4)
        add_time_loop(table, "converging", "with a test of the largest change", side);
    table_finish(table);
}

static void products(void)
{
    static const char *const orders[] = {"ijk", "ikj"};
    const double terms = (double)MATRIX * MATRIX * MATRIX / (PRODUCT_SIDE * PRODUCT_SIDE);
    const double bound = terms / AE_WIDTH_SINGLE + terms / AE_WIDTH_WORD;
    Table *table = table_new("A 1024 float matrix product on 32x32 PEs, in modelled cycles",
                             "Loop order|Cycles|Share of the arithmetic bound|Matrices loaded");
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        Cost cost = measure(orders[i], PRODUCT_SIDE, MATRIX, 1);
        table_text(table, "%s", i ? "i-k-j, C += A B" : "i-j-k, C = A B");
        table_text(table, "%.0f", cost.cycles);
        table_number(table, 100 * bound / cost.cycles, "%");
        table_number(table, cost.bytes_in / (sizeof(float) * MATRIX * MATRIX), "");
    }
    table_finish(table);
}

static void sums(void)
{
    Table *table = table_new("The sum of one integer from each PE, in modelled cycles",
                             "Fabric|The whole launch|A wavelet from corner to corner|Ratio");
    for (int side = 64; side <= 256; side *= 2) {
        double cycles = measure("sum", side, side, 1).cycles;
        double crossing = 2 * (side - 1) * AE_HOP_CYCLES + 2 * AE_RAMP_CYCLES;
        table_text(table, "%dx%d", side, side);
        table_text(table, "%.0f", cycles);
        table_text(table, "%.0f", crossing);
        table_number(table, cycles / crossing, "x");
    }
    table_finish(table);
}

int main(void)
{
    time_loops();
    products();
    sums();
    return 0;
}
