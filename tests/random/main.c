/* aecute-random: holds the tools against seeded random kernels, and saves a small file for each failure. */
#include <glib/gstdio.h>
#include <locale.h>

#include "kernel.h"
#include "shrink.h"

/* A file holds the seeds from a multiple of this to the next, and is built in a way that depends on that alone, so a
 * seed fails in the same way in a long run and by itself. */
enum { FILE_KERNELS = 25 };

typedef struct {
    int seed, count, damaged, jobs, optimisation, shrink_builds, max_failures;
    char *target, *compiler, *instruction_set, *flags, *tools, *save;
    gboolean oclgrind, print, recurrences;
} Options;

typedef struct {
    const Options *options;
    char **flags;
    char *driver;
    int tried, failures; /* atomic */
} Campaign;

typedef struct {
    Recipe recipes[FILE_KERNELS];
    int count;
} Batch;

static void write_file(const char *folder, const char *name, const char *contents)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents(path, contents, -1, &error))
        g_error("%s", error->message);
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

static const char *instruction_set_for(guint file)
{
    const char *sets[3] = {"baseline"};
    guint count = 1;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = "avx2";
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        sets[count++] = "avx512";
#endif
    return sets[file % count];
}

static Setup setup_for(const Campaign *campaign, guint seed, const char *folder)
{
    static const int levels[] = {0, 0, 1, 0, 0, 1, 0, 2};
    const Options *options = campaign->options;
    guint file = seed / FILE_KERNELS;
    return (Setup){
        .tools = options->tools,
        .target = options->target,
        .compiler = options->compiler,
        .instruction_set = options->instruction_set ? options->instruction_set : instruction_set_for(file),
        .optimisation = options->optimisation >= 0 ? options->optimisation : levels[file % G_N_ELEMENTS(levels)],
        .flags = campaign->flags,
        .folder = folder,
        .oclgrind = options->oclgrind,
    };
}

static void report_failure(const Campaign *campaign, const Setup *setup, Recipe recipe, Verdict *verdict)
{
    const Options *options = campaign->options;
    if (verdict->fault != FAULT_HUNG)
        shrink(setup, &recipe, verdict, options->shrink_builds);
    g_autoptr(GHashTable) muted = recipe.muted;
    g_autoptr(GString) source = write_program(&recipe, 1);
    g_autofree char *name = g_strdup_printf("%s_%u.c", recipe.damaged ? "damaged" : "kernel", recipe.seed);
    write_file(options->save, name, source->str);
    write_file(options->save, "driver.h", campaign->driver);
    g_print("%s/%s (%s, -O%d): %s\n%s\n", options->save, name, setup->instruction_set, setup->optimisation,
            fault_name(verdict->fault), verdict->details);
}

static void try_batch(void *batch_data, void *campaign_data)
{
    g_autofree Batch *batch = batch_data;
    Campaign *campaign = campaign_data;
    if (g_atomic_int_get(&campaign->failures) >= campaign->options->max_failures)
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("aecute-random-XXXXXX", &error);
    if (!folder)
        g_error("%s", error->message);
    write_file(folder, "driver.h", campaign->driver);

    Setup setup = setup_for(campaign, batch->recipes[0].seed, folder);
    Verdict verdicts[FILE_KERNELS];
    judge(&setup, batch->recipes, batch->count, verdicts);
    g_atomic_int_add(&campaign->tried, batch->count);
    for (int i = 0; i < batch->count; i++) {
        if (verdicts[i].fault && g_atomic_int_add(&campaign->failures, 1) < campaign->options->max_failures)
            report_failure(campaign, &setup, batch->recipes[i], &verdicts[i]);
        g_free(verdicts[i].details);
    }
    remove_folder(folder);
}

static void submit(GThreadPool *pool, const Options *options, int count, bool damaged)
{
    for (guint seed = options->seed, end = seed + count; seed < end;) {
        Batch *batch = g_new0(Batch, 1);
        do
            batch->recipes[batch->count++] = (Recipe){seed++, damaged, NULL, options->recurrences && !damaged};
        while (seed < end && seed % FILE_KERNELS != 0);
        if (options->print) {
            g_autoptr(GString) source = write_program(batch->recipes, batch->count);
            g_print("%s", source->str);
            g_free(batch);
        } else {
            g_thread_pool_push(pool, batch, NULL);
        }
    }
}

static bool parse_options(Options *options, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &options->seed, "The first kernel's seed; the others follow it (0)", "N"},
        {"count", 0, 0, G_OPTION_ARG_INT, &options->count, "Legal kernels to try (100)", "N"},
        {"damaged", 0, 0, G_OPTION_ARG_INT, &options->damaged, "Kernels with a false annotation (count / 5)", "N"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &options->target, "The target (cpu)", "NAME"},
        {"cc", 0, 0, G_OPTION_ARG_FILENAME, &options->compiler, "The C compiler (gcc)", "PROGRAM"},
        {"cflags", 0, 0, G_OPTION_ARG_STRING, &options->flags, "More flags for both builds", "FLAGS"},
        {"optimise", 0, 0, G_OPTION_ARG_INT, &options->optimisation, "The -O of generated code (0 to 2 in turn)", "N"},
        {"cpu", 0, 0, G_OPTION_ARG_STRING, &options->instruction_set, "baseline, avx2 or avx512 (in turn)", "NAME"},
        {"jobs", 0, 0, G_OPTION_ARG_INT, &options->jobs, "Files built at once (one for each processor)", "N"},
        {"shrink", 0, 0, G_OPTION_ARG_INT, &options->shrink_builds, "Builds spent on shrinking a failure (150)", "N"},
        {"max-failures", 0, 0, G_OPTION_ARG_INT, &options->max_failures, "Stop after so many (5)", "N"},
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &options->save, "Where failures go (random-failures)", "FOLDER"},
        {"tools", 0, 0, G_OPTION_ARG_FILENAME, &options->tools, "Where aecute-cc is (this build's)", "FOLDER"},
        {"recurrences", 0, 0, G_OPTION_ARG_NONE, &options->recurrences, "Make the legal kernels recurrences", NULL},
        {"oclgrind", 0, 0, G_OPTION_ARG_NONE, &options->oclgrind, "With --target=opencl: look for races there", NULL},
        {"print", 0, 0, G_OPTION_ARG_NONE, &options->print, "Print the programs and run nothing", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- compare random kernels with their plain builds");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "unexpected argument '%s'", argv[1]);
    else if (options->seed < 0 || options->count < 0 || options->jobs < 1 || options->max_failures < 1)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--seed and --count must be at least 0, and --jobs and --max-failures at least 1");
    return !*error;
}

static char *or_default(char *given, const char *usual)
{
    return given ? given : g_strdup(usual);
}

static bool prepare(Campaign *campaign, Options *options, GError **error)
{
    g_autofree char *tools = or_default(options->tools, AECUTE_TOOLS);
    options->tools = g_canonicalize_filename(tools, NULL);
    options->target = or_default(options->target, "cpu");
    options->compiler = or_default(options->compiler, "gcc");
    options->save = or_default(options->save, "random-failures");
    if (options->damaged < 0)
        options->damaged = options->recurrences ? 0 : options->count / 5;
    return (!options->flags || g_shell_parse_argv(options->flags, NULL, &campaign->flags, error)) &&
           g_file_get_contents(AECUTE_DRIVER, &campaign->driver, NULL, error);
}

static int run_campaign(Campaign *campaign)
{
    const Options *options = campaign->options;
    GThreadPool *pool = g_thread_pool_new(try_batch, campaign, options->jobs, true, NULL);
    submit(pool, options, options->count, false);
    submit(pool, options, options->damaged, true);
    g_thread_pool_free(pool, false, true);
    if (!options->print)
        g_print("%d kernels tried, %d failed\n", campaign->tried, campaign->failures);
    return campaign->failures > 0;
}

int main(int argc, char **argv)
{
    Options options = {.count = 100,
                       .damaged = -1,
                       .jobs = (int)g_get_num_processors(),
                       .optimisation = -1,
                       .shrink_builds = 150,
                       .max_failures = 5};
    Campaign campaign = {.options = &options};
    g_autoptr(GError) error = NULL;
    int status = 2;
    setlocale(LC_CTYPE, "");
    if (parse_options(&options, argc, argv, &error) && prepare(&campaign, &options, &error))
        status = run_campaign(&campaign);
    else
        g_printerr("aecute-random: %s\n", error->message);

    char *owned[] = {options.target, options.compiler, options.instruction_set, options.flags,
                     options.tools,  options.save,     campaign.driver};
    for (gsize i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
    g_strfreev(campaign.flags);
    return status;
}
