/* Adaptive banded event alignment: the example's kernels against their plain build. The reads are those of the folder
 * `abea` in the data folder, or else synthetic. Then other ways to write it, and an aligner of bases. */
#include "examples/abea/batch.h"
#include "examples/abea/synthetic.h"
#include "tests/bench/corpus/builds.h"
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <omp.h>
#include <string.h>

enum { SYNTHETIC_READS = 16, SYNTHETIC_LONGEST = 12000, BATCH_BYTES = 256 << 20, WINDOW_SIZE = 6001 };

typedef __typeof__(abea_fill) Fill;
typedef __typeof__(abea_trace) Trace;
Fill native_fill, opencl_fill;
Trace native_trace;

typedef struct {
    const char *name;
    Fill *fill;
    Trace *trace;
    int threads;
    const Batch *batch;
    const Level *model;
} Contender;

static void align(void *context)
{
    const Contender *contender = context;
    const Batch *batch = contender->batch;
    omp_set_num_threads(contender->threads);
    contender->fill(batch->count, batch->reads, batch->bases, batch->events, contender->model, batch->mean,
                    batch->deviation, batch->peak, batch->anchors, batch->moves, batch->ends);
    contender->trace(batch->count, batch->reads, batch->events, batch->mean, batch->deviation, batch->peak,
                     batch->anchors, (const unsigned char(*)[WIDTH])batch->moves, batch->ends, batch->pairs,
                     batch->paths);
}

/* Of a run that can take nothing from the one before. */
static char *digest_of_run(Contender *contender)
{
    const Batch *batch = contender->batch;
    memset(batch->moves, 0, batch->touched * sizeof *batch->moves);
    memset(batch->ends, 0, batch->count * sizeof *batch->ends);
    align(contender);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    for (int r = 0; r < batch->count; r++) {
        g_checksum_update(digest, (const guchar *)&batch->ends[r], sizeof(End));
        g_checksum_update(digest, (const guchar *)batch_pairs(batch, r), batch->paths[r].pairs * (gssize)sizeof(Pair));
    }
    return g_strdup(g_checksum_get_string(digest));
}

static void race_example(const Batch *batch, const Level *model, const char *kind)
{
    Contender contenders[] = {
        {"gcc -O3 -march=native", native_fill, native_trace, 1, batch, model},
        {"cpu, one thread", abea_fill, abea_trace, 1, batch, model},
        {"cpu, two threads", abea_fill, abea_trace, 2, batch, model},
#ifdef HAVE_OPENCL
        {"opencl, the whole device; traceback on one thread", opencl_fill, native_trace, 1, batch, model},
#endif
    };
    Job jobs[G_N_ELEMENTS(contenders)];
    g_autofree char *expected = digest_of_run(&contenders[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_autofree char *found = digest_of_run(&contenders[i]);
        if (!g_str_equal(found, expected))
            fail("%s does not give the plain build's alignments", contenders[i].name);
        jobs[i] = (Job){.run = align, .context = &contenders[i]};
    }
    race(jobs, G_N_ELEMENTS(jobs));

    double cells = 0;
    for (int r = 0; r < batch->count; r++)
        cells += (double)batch_cells(batch, r);
    g_autofree char *title =
        g_strdup_printf("Adaptive banded event alignment: fill and traceback of %d %s reads", batch->count, kind);
    Table *table = table_new(title, "Build|ms|Million cells a second|Against gcc");
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        table_text(table, "%s", contenders[i].name);
        table_number(table, 1e3 * jobs[i].seconds, "");
        table_number(table, 1e-6 * cells / jobs[i].seconds, "");
        table_number(table, jobs[0].seconds / jobs[i].seconds, "x");
    }
    table_finish(table);
}

static void race_other_windows(void)
{
    g_setenv("OMP_NUM_THREADS", "1", TRUE);
    g_autoptr(GPtrArray) programs = find_files(SOURCE_DIR "/tests/programs/run", "(adaptive_band|events_.*)\\.c$");
    Table *table = table_new("Other programs with a moving window, on one thread",
                             "Program|gcc -O3 -march=native, ms|cpu, ms|Against gcc");
    for (guint i = 0; i < programs->len; i++) {
        const char *path = programs->pdata[i];
        build_program(path, GCC);
        build_program(path, OURS);
        g_autoptr(Timing) plain = time_program(path, GCC, WINDOW_SIZE, 3),
                          ours = time_program(path, OURS, WINDOW_SIZE, 3);
        if (!plain || !ours)
            fail("%s does not run", path);
        table_text(table, "%s", strrchr(path, '/') + 1);
        table_number(table, 1e3 * plain->total, "");
        table_number(table, 1e3 * ours->total, "");
        table_number(table, plain->total / ours->total, "x");
    }
    table_finish(table);
}

int main(int argc, char **argv)
{
    g_autofree char *path = argc > 1 ? g_build_filename(argv[1], "abea", NULL) : NULL;
    bool is_real = path && g_file_test(path, G_FILE_TEST_IS_DIR);
    Folder folder;
    if (is_real)
        folder_open(&folder, path, (FILE *[FILE_COUNT]){0});
    else
        synthetic_open(&folder, SYNTHETIC_READS, SYNTHETIC_LONGEST);
    Batch batch = {0};
    if (batch_load(&batch, &folder, BATCH_BYTES))
        race_example(&batch, folder.model, is_real ? "real" : "synthetic");
    batch_free(&batch);
    folder_close(&folder);
    race_other_windows();
    return 0;
}
