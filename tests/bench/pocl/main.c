/* The examples `align` and `abea` on OpenCL beside `cpu`, by their own reports. */
#include "tests/bench/race.h"
#include "tests/bench/report.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

enum { ROUNDS = 5, MOST_WORDS = 8 };

typedef struct {
    const char *title, *example, *kernel;
    const char *arguments[MOST_WORDS - 1];
} Case;

typedef struct {
    double work, startup;
} Times;

/* Returns what it prints. */
static char *run_case(const Case *trial, const char *target, Times *times)
{
    g_autofree char *program = g_strdup_printf("%s/%s-%s", EXAMPLES, trial->example, target);
    const char *words[MOST_WORDS] = {program};
    memcpy(words + 1, trial->arguments, sizeof trial->arguments);
    char *output = run_command(words);
    json_t *report = read_report(g_getenv("AECUTE_REPORT")), *kernels = json_object_get(report, "kernels");
    *times = (Times){0, 0};
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        if (!g_str_has_prefix(json_string_value(json_object_get(kernel, "name")), trial->kernel))
            continue;
        double startup = json_number_value(json_object_get(kernel, "startup_ns")) * 1e-9;
        times->startup += startup;
        times->work += json_number_value(json_object_get(kernel, "seconds")) - startup;
    }
    json_decref(report);
    return output;
}

static void add_case(Table *table, const Case *trial)
{
    double opencl[ROUNDS], cpu[ROUNDS], startup[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        Times ours, host;
        g_autofree char *found = run_case(trial, "opencl", &ours), *expected = run_case(trial, "cpu", &host);
        if (!g_str_equal(found, expected))
            fail("%s: opencl and cpu print different results", trial->title);
        opencl[round] = ours.work;
        startup[round] = ours.startup;
        cpu[round] = host.work;
    }
    table_text(table, "%s", trial->title);
    table_number(table, 1e3 * median(opencl, ROUNDS), "");
    table_number(table, 1e3 * median(cpu, ROUNDS), "");
    table_number(table, 100 * median(cpu, ROUNDS) / median(opencl, ROUNDS), "%");
    table_number(table, 1e3 * median(startup, ROUNDS), "");
}

static char *write_sequences(const char *name, int count, int length)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    g_autoptr(GString) text = g_string_new(NULL);
    for (int record = 0; record < count; record++) {
        g_string_append_printf(text, ">%s%d\n", name, record);
        for (int i = 0; i < length; i++)
            g_string_append_c(text, "ACGT"[g_rand_int_range(random, 0, 4)]);
        g_string_append_c(text, '\n');
    }
    char *path = g_strdup_printf("%s/%s.fa", SCRATCH_DIR, name);
    if (!g_file_set_contents(path, text->str, -1, NULL))
        fail("cannot write %s", path);
    return path;
}

int main(int argc, char **argv)
{
    g_setenv("AECUTE_REPORT", SCRATCH_DIR "/pocl.json", TRUE);
    g_setenv("AECUTE_FALLBACK", "error", TRUE);
    g_autofree char *query = write_sequences("query", 1, 16000), *ref = write_sequences("ref", 1, 16000);
    g_autofree char *queries = write_sequences("queries", 64, 150), *refs = write_sequences("refs", 32, 1000);
    Table *table = table_new("The examples' kernels on OpenCL, ms",
                             "Work|`opencl`|`cpu`|Speed against `cpu`|OpenCL's start-up, once in a process");
    add_case(table, &(Case){"16,000 x 16,000, linear gaps", "align", "align", {query, ref}});
    add_case(table, &(Case){"16,000 x 16,000, affine gaps", "align", "align", {query, ref, "--gap-open", "3"}});
    add_case(table, &(Case){"2,048 pairs of 150 x 1,000", "align", "align", {queries, refs, "--gap-open", "3"}});

    g_autoptr(GPtrArray) reads = argc > 1 ? find_files(argv[1], "^events\\.tsv$") : NULL;
    g_autofree char *folder = reads && reads->len ? g_path_get_dirname(reads->pdata[0]) : NULL;
    add_case(table,
             &(Case){folder ? "ABEA's fill, real reads" : "ABEA's fill, synthetic reads", "abea", "abea", {folder}});
    table_finish(table);
    return 0;
}
