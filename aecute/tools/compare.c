/* aecute-compare: one program, plain and on each target, in one table. */
#include "aecute/tools/comparison.h"
#include "aecute/tools/output.h"
#include "aecute/tools/page.h"
#include "aecute/tools/table.h"
#include "aecute/tools/tool.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

static const char usage[] =
    "Usage:\n"
    "  aecute-compare [OPTION...] SOURCE.c [COMPILER ARGUMENTS] [-- PROGRAM ARGUMENTS]\n\n"
    "Builds a program plain and for each target, runs them, checks that they agree and prints one table.\n"
    "The exit status is 0 if they agree, 1 if they do not, and 2 after an error.\n\n"
    "Options:\n"
    "  --targets=LIST  Some of cpu, fabric, cell and opencl, with commas between; the default is all\n"
    "  --json[=FILE]   Print JSON in place of the table, or write it to FILE as well\n"
    "  --html=FILE     Write a page with the table, pictures of each kernel, and the generated code\n"
    "  --fp=MODE       strict (the default), contract (fuse multiply and add) or fast (reorder too)\n"
    "  --cc=COMMAND    The C compiler; else $AECUTE_CC, or cc\n"
    "  --version       Print the version\n"
    "  --help          Print this\n";

typedef struct {
    const char *targets, *json, *html, *help, *version;
} Options;

static GPtrArray *chosen_targets(Ir *ir, const char *list)
{
    GPtrArray *targets = ir_list(ir);
    for (const Backend *const *backend = tool_backends(); !list && *backend; backend++)
        g_ptr_array_add(targets, (Backend *)*backend);
    g_auto(GStrv) names = g_strsplit_set(list ? list : "", ", ", -1);
    for (char **name = names; *name; name++) {
        if (!**name || g_ascii_strcasecmp(*name, "plain") == 0)
            continue;
        const Backend *backend = tool_backend(*name);
        if (!backend)
            return NULL;
        list_add_once(targets, (Backend *)backend);
    }
    if (!targets->len)
        tool_error("--targets names no target to compare the plain build with");
    return targets->len ? targets : NULL;
}

/* The file need not exist yet. */
static bool is_one_file(const char *first, const char *second)
{
    g_autofree char *one = g_canonicalize_filename(first, NULL), *other = g_canonicalize_filename(second, NULL);
    return g_str_equal(one, other) || tool_is_same_file(first, second);
}

/* Found out before the runs rather than after them. */
static bool check_output(const Trial *trial, const char *option, const char *path)
{
    if (!path)
        return true;
    if (!*path || g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h"))
        return tool_error("%s needs the name of a file to write, and not that of C source", option);
    FOR_EACH (Argument, argument, trial->line->arguments)
        if (argument->role & (ROLE_SOURCE | ROLE_INPUT) && !output_is_allowed(path, argument->text))
            return false;
    for (char *const *argument = trial->arguments; *argument; argument++)
        if (is_one_file(path, *argument))
            return tool_error("%s names '%s', which is among the program's arguments", option, path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return tool_error("cannot write '%s': %s", path, g_strerror(EISDIR));
    g_autofree char *folder = g_path_get_dirname(path);
    return output_is_stream(path) || g_access(folder, W_OK) == 0 ||
           tool_error("cannot write '%s': %s", path, g_strerror(errno));
}

/* "--json out.json" is what one would expect to work, and no compiler takes such a file. */
static const char *json_path(const Trial *trial, const char *option)
{
    if (!option || *option)
        return option;
    FOR_EACH (Argument, argument, trial->line->arguments)
        if (argument->role == ROLE_INPUT && g_str_has_suffix(argument->text, ".json")) {
            g_ptr_array_remove(trial->line->arguments, argument);
            return argument->text;
        }
    return "-";
}

static bool present(const Trial *trial, const Options *options, json_t *comparison)
{
    Ir *ir = trial->ir;
    GPtrArray *outputs = ir_list(ir);
    const char *page = options->html ? page_text(trial, comparison) : NULL;
    tool_end_progress();
    if (process_is_interrupted())
        return false;
    if (g_strcmp0(options->json, "-") != 0 && g_strcmp0(options->html, "-") != 0)
        output_add(ir, outputs, "-", table_text(ir, comparison));
    if (options->json) {
        const char *text = ir_own(ir, json_dumps(comparison, JSON_INDENT(1) | JSON_REAL_PRECISION(9)), free);
        output_add(ir, outputs, options->json, ir_format(ir, "%s\n", text));
    }
    if (page)
        output_add(ir, outputs, options->html, page);
    return output_write(outputs) && (page || !options->html);
}

static int status_of(const json_t *comparison)
{
    if (!json_is_true(json_object_get(comparison, "agrees")))
        return EXIT_DIFFERENT;
    FOR_EACH_JSON (target, json_object_get(comparison, "targets"))
        if (g_str_equal(text_at(target, "status"), "agrees"))
            return EXIT_SUCCESS;
    tool_error("every target was skipped, so nothing was compared");
    return EXIT_TROUBLE;
}

static int compare(Trial *trial, Options *options)
{
    if (options->help)
        return tool_print(usage, strlen(usage)) ? EXIT_SUCCESS : EXIT_TROUBLE;
    if (options->version) {
        tool_print_version();
        return EXIT_SUCCESS;
    }
    options->json = json_path(trial, options->json);
    if (options->json && options->html && is_one_file(options->json, options->html)) {
        tool_error("--json and --html each need a file of their own");
        return EXIT_TROUBLE;
    }
    const GPtrArray *targets = chosen_targets(trial->ir, options->targets);
    if (!targets || !check_output(trial, "--html", options->html) || !check_output(trial, "--json", options->json) ||
        !trial_open(trial))
        return EXIT_TROUBLE;
    g_autoptr(json_t) comparison = compare_targets(trial, targets, options->html);
    return comparison && present(trial, options, comparison) ? status_of(comparison) : EXIT_TROUBLE;
}

int main(int count, char **arguments)
{
    (void)count;
    g_set_prgname("aecute-compare");
    Options options = {0};
    Trial trial = {.ir = ir_new(), .arguments = trial_split_arguments(arguments + 1)};
    const OwnOption known[] = {{"--targets", &options.targets, false},
                               {"--target", &options.targets, false},
                               {"--json", &options.json, true},
                               {"--html", &options.html, false},
                               {"--fp", &trial.fp, false},
                               {"--cc", &trial.compiler, false},
                               {"--help", &options.help, true},
                               {"-h", &options.help, true},
                               {"--version", &options.version, true},
                               {0}};
    trial.line = command_line_parse(trial.ir, arguments + 1, known);
    int status = trial.line ? compare(&trial, &options) : EXIT_TROUBLE;
    ir_free(trial.ir);
    process_end_if_interrupted();
    return status;
}
