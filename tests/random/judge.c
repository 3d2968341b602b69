/* Building and running a file of random kernels, and deciding whether the tools served it. */
#include "judge.h"

#include <sys/wait.h>

#include "kernel.h"

/* OpenCL has one more setting: the shape `group` with the tiles that it chooses itself. */
enum {
    SETTINGS = 4,
    EXTRA_SETTING = SETTINGS,
    FIRST_GROUPS = 2,
    TIMED_OUT = 124,
    BUILD_SECONDS = 300,
    RUN_SECONDS = 60
};

typedef struct {
    char *command, *out, *err;
    int status; /* 128 and more for a signal */
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    g_free(outcome->command);
    g_free(outcome->out);
    g_free(outcome->err);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

const char *fault_name(Fault fault)
{
    static const char *const names[] = {
        [FAULT_NONE] = "passed",
        [FAULT_TESTER] = "the plain build failed",
        [FAULT_REFUSED] = "a legal kernel was refused",
        [FAULT_CRASHED] = "the generator crashed",
        [FAULT_BAD_CODE] = "the generated code does not compile cleanly",
        [FAULT_STOPPED] = "the program crashed, stopped or fell back",
        [FAULT_WRONG] = "wrong result",
        [FAULT_HUNG] = "out of time",
        [FAULT_ACCEPTED] = "a false annotation was accepted",
        [FAULT_WRONG_LINE] = "an error stands at an innocent line",
    };
    return names[fault];
}

static void add_word(GStrvBuilder *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_word(GStrvBuilder *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(words, word);
}

/* The words may start with NAME=value. */
static Outcome execute(const Setup *setup, GStrvBuilder *builder, int seconds)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GStrvBuilder) limited = g_strv_builder_new();
    g_strv_builder_add(limited, "timeout");
    add_word(limited, "%d", seconds);
    g_strv_builder_add(limited, "env");
    g_strv_builder_addv(limited, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(limited);

    Outcome outcome = {.command = g_strjoinv(" ", words)};
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(setup->folder, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome.out, &outcome.err, &status,
                      &error))
        g_error("%s", error->message);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return outcome;
}

static Verdict failed(Fault fault, const Outcome *outcome, const char *remark)
{
    return (Verdict){
        outcome->status == TIMED_OUT && fault != FAULT_TESTER ? FAULT_HUNG : fault,
        g_strdup_printf("$ %s\nstatus %d\n%s%.1500s", outcome->command, outcome->status, remark, outcome->err)};
}

static void add_compiler_arguments(GStrvBuilder *words, const Setup *setup, int optimisation, const char *program)
{
    g_strv_builder_add_many(words, "-Wall", "-Wextra", "-Werror", NULL);
    if (setup->flags)
        g_strv_builder_addv(words, (const char **)setup->flags);
    add_word(words, "-O%d", optimisation);
    g_strv_builder_add_many(words, "-std=c11", "kernels.c", "-lm", "-o", program, NULL);
}

static Outcome generate(const Setup *setup)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_word(words, "%s/aecute-gen", setup->tools);
    add_word(words, "--target=%s", setup->target);
    g_strv_builder_add_many(words, "kernels.c", "-o", "generated.c", NULL);
    return execute(setup, words, BUILD_SECONDS);
}

static Verdict build_plain(const Setup *setup)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, setup->compiler, "-ffp-contract=off", NULL);
    add_word(words, "-I%s/../include", setup->tools);
    add_compiler_arguments(words, setup, 0, "plain");
    g_auto(Outcome) outcome = execute(setup, words, BUILD_SECONDS);
    return outcome.status ? failed(FAULT_TESTER, &outcome, "") : (Verdict){0};
}

static Verdict build_generated(const Setup *setup)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *instruction_set = g_ascii_strup(setup->instruction_set, -1);
    add_word(words, "AECUTE_CC=%s", setup->compiler);
    add_word(words, "%s/aecute-cc", setup->tools);
    add_word(words, "--target=%s", setup->target);
    add_word(words, "-DAECUTE_ISA_%s", instruction_set);
    add_compiler_arguments(words, setup, setup->optimisation, "generated");
    g_auto(Outcome) outcome = execute(setup, words, BUILD_SECONDS);
    if (outcome.status == 0 && !*outcome.err)
        return (Verdict){0};
    if (outcome.status == TIMED_OUT)
        return failed(FAULT_HUNG, &outcome, "");
    g_auto(Outcome) alone = generate(setup);
    return alone.status ? failed(alone.status == 1 ? FAULT_REFUSED : FAULT_CRASHED, &alone, "")
                        : failed(FAULT_BAD_CODE, &outcome, "");
}

/* A kernel's tiles depend on its seed alone, so they stay while it is shrunk. */
static void add_tiles(GStrvBuilder *words, const Recipe *recipes, int count, int setting)
{
    static const int extents[] = {1, 1, 2, 3, 4, 5, 7, 8, 16, 17, 33, 100};
    g_autoptr(GString) tiles = g_string_new("AECUTE_TILE=");
    for (int i = 0; i < count; i++) {
        g_string_append_printf(tiles, "%skernel_%u:", i ? "," : "", recipes[i].seed);
        for (int axis = 0; axis < 3; axis++)
            g_string_append_printf(tiles, "%s%d", axis ? "x" : "",
                                   extents[mix(recipes[i].seed, 3 * setting + axis) % G_N_ELEMENTS(extents)]);
    }
    g_strv_builder_add(words, tiles->str);
}

/* Setting 0 is what a user gets by default. */
static void add_setting(GStrvBuilder *words, const Setup *setup, const Recipe *recipes, int count, int setting)
{
    static const char *const fabrics[] = {NULL, "4x2", "3x5", "7x3", [EXTRA_SETTING] = "1x1"};
    static const char *const shapes[] = {NULL, "vector", "group", "single", [EXTRA_SETTING] = "group"};
    static const int spes[EXTRA_SETTING + 1] = {0, 1, 6, 8};
    g_strv_builder_add_many(words, "AECUTE_FALLBACK=error", "OMP_WAIT_POLICY=passive",
                            "POCL_WORK_GROUP_SPECIALIZATION=0", NULL);
    add_word(words, "AECUTE_CPU=%s", setup->instruction_set);
    if (g_str_equal(setup->target, "opencl") && setup->optimisation == 0)
        g_strv_builder_add(words, "POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable");
    if (setting == 0)
        return;
    if (g_str_equal(setup->target, "opencl"))
        add_word(words, "AECUTE_OPENCL_SHAPE=%s", shapes[setting]);
    if (setting == EXTRA_SETTING && g_str_equal(setup->target, "opencl"))
        return;
    if (g_str_equal(setup->target, "cell")) {
        add_word(words, "AECUTE_SPES=%d", spes[setting]);
        add_word(words, "AECUTE_CELL_SEED=%d", setting);
        add_word(words, "AECUTE_CELL_CACHE_ONLY=%d", setting == SETTINGS - 1 && setup->optimisation == 1);
        add_word(words, "AECUTE_CELL_TINY_WINDOWS=%d", setting == SETTINGS - 1 && setup->optimisation != 1);
    }
    if (setting == 1)
        g_strv_builder_add(words, "AECUTE_VERIFY=1");
    if (g_str_equal(setup->target, "fabric")) {
        add_word(words, "AECUTE_FABRIC=%s", fabrics[setting]);
        if (setting == SETTINGS - 1)
            g_strv_builder_add(words, "AECUTE_FABRIC_DEPTH=1");
    } else {
        add_word(words, "OMP_NUM_THREADS=%d", setting);
        g_strv_builder_add_many(words, "AECUTE_THREADS=all", "AECUTE_TIME_TILING=always", NULL);
        add_tiles(words, recipes, count, setting);
    }
}

static char *first_difference(const char *actual, const char *expected)
{
    g_auto(GStrv) got = g_strsplit(actual, "\n", -1), wanted = g_strsplit(expected, "\n", -1);
    const char *trial = "";
    int i = 0;
    for (; got[i] && wanted[i] && g_str_equal(got[i], wanted[i]); i++)
        if (*got[i] != ' ')
            trial = got[i];
    return g_strdup_printf("%s: got '%s', expected '%s'\n", trial, got[i] ? got[i] : "", wanted[i] ? wanted[i] : "");
}

/* Runs the kernel at `position` in the built programs, or all `count` of them if that is negative. */
static Verdict compare(const Setup *setup, const Recipe *recipes, int count, int position)
{
    g_autofree char *argument = position < 0 ? NULL : g_strdup_printf("%d", position);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "./plain", argument, NULL);
    g_auto(Outcome) plain = execute(setup, words, RUN_SECONDS);
    if (plain.status)
        return failed(FAULT_TESTER, &plain, "");
    int settings = SETTINGS + (g_str_equal(setup->target, "opencl") || g_str_equal(setup->target, "fabric"));
    for (int setting = setup->oclgrind ? FIRST_GROUPS : 0; setting < settings; setting++) {
        add_setting(words, setup, recipes + MAX(position, 0), position < 0 ? count : 1, setting);
        if (setup->oclgrind)
            g_strv_builder_add_many(words, "oclgrind", "--data-races", "--uniform-writes", "--check-api", NULL);
        g_strv_builder_add_many(words, "./generated", argument, NULL);
        /* An OpenCL program compiles its kernels when it runs. */
        g_auto(Outcome) outcome =
            execute(setup, words, g_str_equal(setup->target, "opencl") ? BUILD_SECONDS : RUN_SECONDS);
        bool stopped = outcome.status || *outcome.err;
        if (stopped || !g_str_equal(outcome.out, plain.out)) {
            g_autofree char *difference = first_difference(outcome.out, plain.out);
            return failed(stopped ? FAULT_STOPPED : FAULT_WRONG, &outcome, difference);
        }
    }
    return (Verdict){0};
}

/* Every kernel needs an error, and every error a marked line. */
static Verdict check_refusals(const Setup *setup, const char *source, int count)
{
    g_auto(Outcome) outcome = generate(setup);
    if (outcome.status != 1)
        return failed(outcome.status ? FAULT_CRASHED : FAULT_ACCEPTED, &outcome, "");
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    int refused = 0;
    bool has_error = false;
    for (int i = 0; lines[i]; i++) {
        g_autofree char *pattern = g_strdup_printf("kernels\\.c:%d:\\d+: error:", i + 1);
        has_error &= !g_str_has_prefix(lines[i], KERNEL_START);
        if (!g_regex_match_simple(pattern, outcome.err, 0, 0))
            continue;
        if (!g_str_has_suffix(lines[i], REFUSED_MARK))
            return failed(FAULT_WRONG_LINE, &outcome, "");
        refused += !has_error;
        has_error = true;
    }
    return refused == count ? (Verdict){0} : failed(FAULT_ACCEPTED, &outcome, "");
}

/* Returns the verdict on the file as a whole, after any on single kernels that the same build can show. */
static Verdict judge_file(const Setup *setup, const Recipe *recipes, int count, Verdict *verdicts)
{
    g_autoptr(GString) source = write_program(recipes, count);
    g_autofree char *path = g_build_filename(setup->folder, "kernels.c", NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, source->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error))
        g_error("%s", error->message);
    if (recipes->damaged)
        return check_refusals(setup, source->str, count);

    Verdict verdict = build_generated(setup), plain = build_plain(setup);
    if (plain.fault) {
        g_free(verdict.details);
        return plain;
    }
    if (verdict.fault)
        return verdict;
    verdict = compare(setup, recipes, count, -1);
    if (!verdict.fault || count == 1)
        return verdict;
    bool explained = false;
    for (int i = 0; i < count; i++) {
        verdicts[i] = compare(setup, recipes, count, i);
        explained |= verdicts[i].fault != FAULT_NONE;
    }
    if (!explained)
        return verdict;
    g_free(verdict.details);
    return (Verdict){0};
}

void judge(const Setup *setup, const Recipe *recipes, int count, Verdict *verdicts)
{
    memset(verdicts, 0, (gsize)count * sizeof *verdicts);
    Verdict whole = judge_file(setup, recipes, count, verdicts);
    if (!whole.fault)
        return;
    if (count > 1) {
        int half = count / 2;
        judge(setup, recipes, half, verdicts);
        judge(setup, recipes + half, count - half, verdicts + half);
        for (int i = 0; i < count; i++)
            if (verdicts[i].fault) {
                g_free(whole.details);
                return;
            }
    }
    /* A fault that neither half shows is still a fault: it needs several kernels, or it comes and goes. */
    verdicts[0] = whole;
}
