/* The default tiles against those that `aecute-gen --tune` finds, on one thread. BENCH_PROGRAMS, a regular expression,
 * picks some of the programs. */
#include "tests/bench/corpus/builds.h"
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <math.h>

enum { ROUNDS = 7, RUNS = 2 };
static const double NEAR_ENOUGH = 1.15, SHORTEST_TIMED = 100e-6;

/* Each size takes the program's arrays out of the second-level cache, or its work to some milliseconds. */
static const struct {
    const char *name;
    int size;
} PROGRAMS[] = {
    {"adi", 853},
    {"atax", 2863},
    {"blur_pipeline", 2429},
    {"common_subsequence", 8573},
    {"convolution_layer", 833},
    {"convolve_rgb", 853},
    {"correlation", 575},
    {"doitgen", 101},
    {"fdtd", 1821},
    {"floyd_warshall", 425},
    {"fused_pipelines", 479},
    {"gemm", 767},
    {"harris", 1821},
    {"heat_3d", 161},
    {"jacobi", 601},
    {"lattice_boltzmann", 1137},
    {"life", 1079},
    {"matvec", 2863},
    {"multigrid_transfer", 1365},
    {"n_body", 2429},
    {"recursive_blur", 1821},
    {"red_black", 1821},
    {"resize", 1821},
    {"seidel", 1023},
    {"smith_waterman", 2729},
    {"sobel", 2729},
    {"sparse_times_dense", 54157},
    {"stencil_shapes", 455},
    {"syrk", 681},
    {"thomas_batch", 1821},
    {"time_borders", 853},
    {"time_tiles", 681},
    {"transpose", 2857},
    {"trmm", 511},
    {"vector_blocks", 455},
    {"wave_1d", 1140407},
};

typedef struct {
    char *name, *tiles; /* those that tuning chose */
    int size;
    double usual, tuned; /* seconds */
} Row;

/* The extents that a value of AECUTE_TILE gives a kernel, or NULL. */
static char *tiles_in(const char *setting, const char *kernel)
{
    g_auto(GStrv) entries = g_strsplit(setting, ",", -1);
    for (char **entry = entries; *entry; entry++)
        if (g_str_has_prefix(*entry, kernel) && (*entry)[strlen(kernel)] == ':')
            return g_strdup(*entry + strlen(kernel) + 1);
    return NULL;
}

/* An extent of 0 is left to the runtime, whatever AE_TILE says. */
static char *with_default_extents(const char *setting)
{
    g_autoptr(GRegex) extent = g_regex_new("(?<=[:x])\\d+(?=(x\\d+)*(,|$))", 0, 0, NULL);
    return g_regex_replace_literal(extent, setting, -1, 0, "0", 0, NULL);
}

static Timing *time_with_tiles(const char *path, int size, const char *setting)
{
    g_setenv("AECUTE_TILE", setting, TRUE);
    Timing *timing = time_program(path, OURS, size, RUNS);
    if (!timing)
        fail("%s fails at size %d with AECUTE_TILE=%s", path, size, setting);
    return timing;
}

/* Of the kernel's times in each round. */
static double median_time(GPtrArray *timings, guint kernel)
{
    double seconds[ROUNDS];
    for (guint round = 0; round < ROUNDS; round++)
        seconds[round] = g_array_index(((Timing *)timings->pdata[round])->seconds, double, kernel);
    return median(seconds, ROUNDS);
}

/* The search has picked the least of many noisy times, so its winner is timed afresh. */
static void measure_program(const char *name, int size, GArray *rows)
{
    g_autofree char *path = g_strdup_printf(SOURCE_DIR "/tests/programs/run/%s.c", name);
    build_program(path, OURS);
    g_autofree char *setting = tune_program(path, size), *defaults = with_default_extents(setting);
    g_autoptr(GPtrArray) usual = g_ptr_array_new_with_free_func((GDestroyNotify)timing_free);
    g_autoptr(GPtrArray) tuned = g_ptr_array_new_with_free_func((GDestroyNotify)timing_free);
    for (int round = 0; round < ROUNDS; round++) {
        g_ptr_array_add(usual, time_with_tiles(path, size, defaults));
        g_ptr_array_add(tuned, time_with_tiles(path, size, setting));
    }
    const Timing *first = usual->pdata[0];
    if (!g_str_equal(first->output, ((Timing *)tuned->pdata[0])->output))
        fail("%s gives another output with AECUTE_TILE=%s", path, setting);
    for (guint i = 0; i < first->kernels->len; i++) {
        const char *kernel = first->kernels->pdata[i];
        Row row = {NULL, NULL, size, median_time(usual, i), median_time(tuned, i)};
        if (row.usual < SHORTEST_TIMED || !(row.tiles = tiles_in(setting, kernel)))
            continue;
        row.name = first->kernels->len > 1 ? g_strdup_printf("%s: %s", name, kernel) : g_strdup(name);
        g_array_append_val(rows, row);
    }
}

static double gain(const Row *row)
{
    return row->usual / row->tuned;
}

static int greatest_gain_first(const void *a, const void *b)
{
    return (gain(a) < gain(b)) - (gain(a) > gain(b));
}

static void print_rows(const GArray *rows)
{
    Table *table = table_new("Default tiles against tuned ones on one thread, the greatest gain first",
                             "Kernel|Size|Default, ms|Tuned tiles|Tuned, ms|Gain");
    double logarithms = 0;
    int far = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        table_text(table, "%s", row->name);
        table_text(table, "%d", row->size);
        table_number(table, 1e3 * row->usual, "");
        table_text(table, "%s", row->tiles);
        table_number(table, 1e3 * row->tuned, "");
        table_number(table, gain(row), "x");
        logarithms += log(gain(row));
        far += gain(row) > NEAR_ENOUGH;
    }
    table_finish(table);
    table = table_new("What tuning gains over those kernels", "Kernels|By more than 15%|Geometric mean");
    table_text(table, "%u", rows->len);
    table_text(table, "%d", far);
    table_number(table, exp(logarithms / rows->len), "x");
    table_finish(table);
}

int main(void)
{
    const char *chosen = g_getenv("BENCH_PROGRAMS");
    g_autofree char *pattern = g_strdup_printf("^(%s)$", chosen ? chosen : ".*");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_setenv("OMP_NUM_THREADS", "1", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAMS); i++)
        if (g_regex_match_simple(pattern, PROGRAMS[i].name, 0, 0))
            measure_program(PROGRAMS[i].name, PROGRAMS[i].size, rows);
    if (!rows->len)
        fail("BENCH_PROGRAMS matches no program that is tuned");
    g_array_sort(rows, greatest_gain_first);
    print_rows(rows);
    for (guint i = 0; i < rows->len; i++) {
        g_free(g_array_index(rows, Row, i).name);
        g_free(g_array_index(rows, Row, i).tiles);
    }
}
