/* How long generating and compiling take, and how that grows with the number of kernels in a file. */
#include "tests/bench/race.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <string.h>

static const char *const TARGETS[] = {"--target=cpu", "--target=fabric"};

static void run_job(void *command)
{
    g_free(run_command(command));
}

#define COMMAND_JOB(...) ((Job){.run = run_job, .context = (void *)COMMAND(__VA_ARGS__)})

static double median_of_three(Job job)
{
    double seconds[3];
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++) {
        double start = seconds_now();
        job.run(job.context);
        seconds[i] = seconds_now() - start;
    }
    return median(seconds, G_N_ELEMENTS(seconds));
}

static void add_corpus_row(Table *table, const char *target, const GPtrArray *programs, const char *output)
{
    g_autofree double *seconds = g_new(double, programs->len);
    guint slowest = 0;
    for (guint i = 0; i < programs->len; i++) {
        seconds[i] = median_of_three(COMMAND_JOB(AECUTE_GEN, target, programs->pdata[i], "-o", output));
        if (seconds[i] > seconds[slowest])
            slowest = i;
    }
    table_text(table, "`%s`", target);
    table_text(table, "%u", programs->len);
    table_number(table, median(seconds, programs->len), "");
    table_number(table, seconds[programs->len - 1], "");
    table_text(table, "%s", (char *)programs->pdata[slowest] + strlen(SOURCE_DIR "/tests/programs/"));
}

static void measure_corpus(const char *output)
{
    g_autoptr(GPtrArray) programs = find_files(SOURCE_DIR "/tests/programs/run", "\\.c$");
    g_ptr_array_extend_and_steal(programs, find_files(SOURCE_DIR "/tests/programs/edge", "\\.c$"));
    Table *table = table_new("`aecute-gen` on the test programs", "Target|Programs|Median, s|Worst, s|The worst");
    for (size_t i = 0; i < G_N_ELEMENTS(TARGETS); i++)
        add_corpus_row(table, TARGETS[i], programs, output);
    table_finish(table);
}

/* No two of the kernels are the same, so that nothing can be reused from one to the next. */
static char *write_kernels(const char *folder, int count)
{
    g_autoptr(GString) text = g_string_new("#include <aecute.h>\n");
    for (int i = 1; i <= count; i++)
        g_string_append_printf(text,
                               "void smooth%1$d(int h, int w, const float in[h][w], float out[h][w])\n"
                               "{\n"
                               "    AE_KERNEL(smooth%1$d)\n"
                               "    for (int y = 1; y < h - 1; y++)\n"
                               "        for (int x = %1$d; x < w - 1; x++)\n"
                               "            out[y][x] = in[y - 1][x] + in[y + 1][x] + in[y][x - %1$d] + in[y][x + 1];\n"
                               "}\n",
                               i);
    char *path = g_strdup_printf("%s/kernels%d.c", folder, count);
    GError *error = NULL;
    if (!g_file_set_contents(path, text->str, -1, &error))
        fail("%s", error->message);
    return path;
}

static void measure_growth(const char *scratch, const char *output)
{
    g_autofree char *ten = write_kernels(scratch, 10), *hundred = write_kernels(scratch, 100);
    Table *table = table_new("`aecute-gen` on many kernels in a file", "Target|10 kernels, s|100 kernels, s|Ratio");
    for (size_t i = 0; i < G_N_ELEMENTS(TARGETS); i++) {
        Job jobs[] = {COMMAND_JOB(AECUTE_GEN, TARGETS[i], ten, "-o", output),
                      COMMAND_JOB(AECUTE_GEN, TARGETS[i], hundred, "-o", output)};
        race(jobs, G_N_ELEMENTS(jobs));
        table_text(table, "`%s`", TARGETS[i]);
        table_number(table, jobs[0].seconds, "");
        table_number(table, jobs[1].seconds, "");
        table_number(table, jobs[1].seconds / jobs[0].seconds, "x");
    }
    table_finish(table);
}

static void measure_compiling(const char *scratch, const char *output)
{
    const char *source = SOURCE_DIR "/tests/bench/kernels/convolve.c";
    g_autofree char *object = g_build_filename(scratch, "out.o", NULL);
    Table *table = table_new("Building the grey and colour convolutions, five versions of each",
                             "Target|`aecute-gen`, s|`aecute-cc -O2 -c` with gcc, s|With clang, s");
    for (size_t i = 0; i < G_N_ELEMENTS(TARGETS); i++) {
        const Job jobs[] = {
            COMMAND_JOB(AECUTE_GEN, TARGETS[i], source, "-o", output),
            COMMAND_JOB("env", "AECUTE_CC=gcc", AECUTE_CC, TARGETS[i], "-O2", "-c", source, "-o", object),
            COMMAND_JOB("env", "AECUTE_CC=clang-19", AECUTE_CC, TARGETS[i], "-O2", "-c", source, "-o", object),
        };
        table_text(table, "`%s`", TARGETS[i]);
        for (size_t job = 0; job < G_N_ELEMENTS(jobs); job++)
            table_number(table, median_of_three(jobs[job]), "");
    }
    table_finish(table);
}

void section_generation(const Settings *settings)
{
    g_autofree char *output = g_build_filename(settings->scratch, "out.c", NULL);
    measure_corpus(output);
    measure_growth(settings->scratch, output);
    measure_compiling(settings->scratch, output);
}
