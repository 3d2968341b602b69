/* Every kernel of the corpus against gcc, clang and Polly, on one thread, at a small size and a large one; against its
 * plain build between them too. BENCH_PROGRAMS, a regular expression, picks some of the programs. */
#include "tests/bench/corpus/builds.h"
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <math.h>
#include <string.h>

/* Of a program's kernels together, under gcc; and of one whole run, where making the inputs takes most of it. */
static const double SMALL_SECONDS = 30e-6, LARGE_SECONDS = 0.03, LONGEST_RUN = 0.25;
/* The stopwatch itself takes too much of a shorter time. */
static const double SHORTEST_TIMED = 10e-6;

typedef enum { SMALL, MIDDLE, LARGE, SCALES } Scale;

/* The builds take turns, so that a disturbance cannot spoil all runs of one. */
enum { ROUNDS = 2 };
static const int RUNS[SCALES] = {30, 5, 2};

typedef struct {
    char *kernel;
    int size[SCALES];
    double seconds[SCALES][BUILDS], launches[SCALES];
} Row;

static void find_sizes(const char *path, int size[SCALES])
{
    size[SMALL] = size[LARGE] = 0;
    for (int tried = 8; tried < 1 << 26;) {
        g_autoptr(Timing) timing = time_program(path, GCC, tried, size[SMALL] ? 1 : 3);
        if (!timing)
            break;
        size[LARGE] = tried;
        size[SMALL] = size[SMALL] || timing->total < SMALL_SECONDS ? size[SMALL] : tried;
        if (timing->total >= LARGE_SECONDS || timing->wall >= LONGEST_RUN)
            break;
        /* Odd, so that no size is one that the code could have been tuned to. */
        tried = (tried + (timing->total < LARGE_SECONDS / 10 && size[SMALL] ? tried : tried / 3)) | 1;
    }
    size[SMALL] = size[SMALL] ? size[SMALL] : size[LARGE];
    size[MIDDLE] = (int)sqrt((double)size[SMALL] * size[LARGE]) | 1;
}

static void check_output(const char *path, int size)
{
    g_autoptr(Timing) ours = time_program(path, OURS, size, 1), reference = time_program(path, PLAIN, size, 1);
    if (!ours || !reference || !g_str_equal(ours->output, reference->output))
        fail("%s does not give its plain build's output at size %d", path, size);
}

/* The program's rows start at `first`, and each is at first a copy of `blank`. */
static void measure_build(const char *path, Build build, Scale scale, Row blank, GArray *rows, guint first)
{
    g_autoptr(Timing) timing = time_program(path, build, blank.size[scale], RUNS[scale]);
    g_autofree char *name = g_path_get_basename(path);
    for (guint i = 0; timing && i < timing->kernels->len; i++) {
        if (first + i == rows->len) {
            blank.kernel =
                g_strdup_printf("%.*s: %s", (int)strcspn(name, "."), name, (char *)timing->kernels->pdata[i]);
            g_array_append_val(rows, blank);
        }
        Row *row = &g_array_index(rows, Row, first + i);
        row->launches[scale] = g_array_index(timing->launches, double, i);
        double *least = &row->seconds[scale][build], seconds = g_array_index(timing->seconds, double, i);
        *least = *least > 0 ? fmin(*least, seconds) : seconds;
    }
}

static void measure_program(const char *path, GArray *rows)
{
    for (Build build = OURS; build < BUILDS; build++)
        if (build_exists(build))
            build_program(path, build);
    Row blank = {0};
    find_sizes(path, blank.size);
    check_output(path, blank.size[LARGE]);
    guint first = rows->len;
    for (Scale scale = SMALL; scale < SCALES; scale++)
        for (int round = 0; round < ROUNDS; round++)
            for (Build build = OURS; build <= (scale == MIDDLE ? PLAIN : WITH_POLLY); build++)
                if (build_exists(build))
                    measure_build(path, build, scale, blank, rows, first);
}

/* CLANG stands for the better of the two compilers. */
static double gain(const Row *row, Scale scale, Build peer)
{
    const double *seconds = row->seconds[scale];
    double theirs = peer == CLANG ? fmin(seconds[GCC], seconds[CLANG]) : seconds[peer];
    return theirs > 0 && seconds[PLAIN] >= SHORTEST_TIMED ? theirs / seconds[OURS] : NAN;
}

/* The time is that of many launches, each too short to be held against its plain build. */
static gboolean is_tiny(const Row *row, Scale scale)
{
    return row->seconds[scale][PLAIN] < SHORTEST_TIMED * row->launches[scale];
}

static double worst_gain(const Row *row)
{
    double worst = INFINITY;
    for (Scale scale = SMALL; scale < SCALES; scale++)
        worst = is_tiny(row, scale) ? worst : fmin(worst, gain(row, scale, PLAIN));
    return worst;
}

static void add_gain(Table *table, const Row *row, Scale scale, Build peer)
{
    double ratio = gain(row, scale, peer);
    if (is_tiny(row, scale) && !isnan(ratio))
        table_text(table, "(%.2fx)", ratio);
    else
        table_number(table, ratio, "x");
}

static int worst_first(const void *a, const void *b)
{
    return (worst_gain(a) > worst_gain(b)) - (worst_gain(a) < worst_gain(b));
}

static void print_rows(const GArray *rows)
{
    Table *table =
        table_new("The corpus on one thread: how many times as fast as each peer, the worst first",
                  "Kernel|Small size|Plain|Middle size|Plain|Large size|ms|Plain|gcc|The better compiler|Polly");
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        table_text(table, "%s", row->kernel);
        for (Scale scale = SMALL; scale < LARGE; scale++) {
            table_text(table, "%d", row->size[scale]);
            add_gain(table, row, scale, PLAIN);
        }
        table_text(table, "%d", row->size[LARGE]);
        table_number(table, 1e3 * row->seconds[LARGE][OURS], "");
        for (Build peer = PLAIN; peer < BUILDS; peer++)
            add_gain(table, row, LARGE, peer);
    }
    table_finish(table);
}

static void print_means(const GArray *rows)
{
    Table *table = table_new("Geometric means over those kernels",
                             "Size|Kernels|Below 0.9x plain|Plain|gcc|The better compiler|Polly");
    for (Scale scale = SMALL; scale <= LARGE; scale++) {
        double logarithms[BUILDS] = {0};
        int count = 0, slow = 0;
        for (guint i = 0; i < rows->len; i++) {
            const Row *row = &g_array_index(rows, Row, i);
            if (isnan(gain(row, scale, PLAIN)))
                continue;
            count++;
            slow += gain(row, scale, PLAIN) < 0.9 && !is_tiny(row, scale);
            for (Build peer = PLAIN; peer < BUILDS; peer++)
                logarithms[peer] += log(gain(row, scale, peer));
        }
        table_text(table, "%s", (const char *[]){"small", "middle", "large"}[scale]);
        table_text(table, "%d", count);
        table_text(table, "%d", slow);
        for (Build peer = PLAIN; peer < BUILDS; peer++)
            table_number(table, exp(logarithms[peer] / count), "x");
    }
    table_finish(table);
}

static void print_compilation(const GPtrArray *programs)
{
    g_autofree double *seconds = g_new(double, programs->len);
    guint slowest = 0;
    for (guint i = 0; i < programs->len; i++) {
        seconds[i] = time_compilation(programs->pdata[i]);
        slowest = seconds[i] > seconds[slowest] ? i : slowest;
    }
    g_autofree char *name = g_path_get_basename(programs->pdata[slowest]);
    Table *table = table_new("`aecute-cc -O2 -c` on those programs, for all three instruction sets",
                             "Programs|Median, s|Worst, s|The worst");
    table_text(table, "%u", programs->len);
    table_number(table, median(seconds, programs->len), "");
    table_number(table, seconds[programs->len - 1], "");
    table_text(table, "%s", name);
    table_finish(table);
}

int main(void)
{
    const char *chosen = g_getenv("BENCH_PROGRAMS");
    g_autofree char *pattern = g_strdup_printf("^(%s)\\.c$", chosen ? chosen : ".*");
    g_autoptr(GPtrArray) programs = find_files(SOURCE_DIR "/tests/programs/run", pattern);
    if (!programs->len)
        fail("BENCH_PROGRAMS matches no program");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_setenv("OMP_NUM_THREADS", "1", TRUE);
    for (guint i = 0; i < programs->len; i++)
        measure_program(programs->pdata[i], rows);
    g_array_sort(rows, worst_first);
    print_rows(rows);
    print_means(rows);
    if (!chosen)
        print_compilation(programs);
    for (guint i = 0; i < rows->len; i++)
        g_free(g_array_index(rows, Row, i).kernel);
}
