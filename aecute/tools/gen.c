/* aecute-gen: from an annotated C file to the C files of one target. */
#include "aecute/plan/explain.h"
#include "aecute/tools/compile_commands.h"
#include "aecute/tools/depfile.h"
#include "aecute/tools/output.h"
#include "aecute/tools/process.h"
#include "aecute/tools/suggest.h"
#include "aecute/tools/tool.h"
#include "aecute/tools/tune.h"
#include "backends/common/host_file.h"
#include "frontend/frontend.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *target, *fp, *output, *database, *depfile;
    char **inputs;
    gboolean keep_includes, explain, suggest, tune, version;
    char **compiler_flags;
    const Backend *backend;
    FloatMode float_mode;
} Options;

static bool parse_options(Options *options, char **arguments)
{
    /* As file names, values reach us byte for byte in any locale. */
    const GOptionEntry entries[] = {
        {"target", 0, 0, G_OPTION_ARG_FILENAME, &options->target, "cpu (the default), fabric, cell or opencl",
         "TARGET"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "The host file; device files go beside it", "FILE"},
        {"fp", 0, 0, G_OPTION_ARG_FILENAME, &options->fp,
         "strict (the default), contract (fuse multiply and add) or fast (reorder too)", "MODE"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &options->explain, "Print the metadata and the plan of each kernel", NULL},
        {"suggest", 0, 0, G_OPTION_ARG_NONE, &options->suggest, "Print the inferred annotations as a patch", NULL},
        {"tune", 0, 0, G_OPTION_ARG_NONE, &options->tune, "Search for tile sizes on the program's own run", NULL},
        {"compile-commands", 'p', 0, G_OPTION_ARG_FILENAME, &options->database,
         "Take the source's flags from compile_commands.json, or its folder", "PATH"},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &options->depfile, "List what the output depends on, for make",
         "FILE"},
        {"keep-includes", 0, 0, G_OPTION_ARG_NONE, &options->keep_includes,
         "Leave #include \"...\" as written; compile with -iquote SOURCE_FOLDER", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context =
        g_option_context_new("SOURCE.c -o OUTPUT.c [-- COMPILER FLAGS]\n"
                             "  aecute-gen --tune [--target=TARGET] [--fp=MODE] [--cc=COMMAND] SOURCE.c [COMPILER "
                             "ARGUMENTS] [-- PROGRAM ARGUMENTS]");
    g_option_context_set_summary(context,
                                 "Generates the code for a file's kernels. The output replaces the source in a "
                                 "build.\nFlags such as -I, -D and -std, which the source needs, follow --.");
    g_option_context_add_main_entries(context, entries, NULL);

    int count = 1;
    while (arguments[count] && strcmp(arguments[count], "--") != 0)
        count++;
    options->compiler_flags = arguments + count + (arguments[count] != NULL);
    g_autoptr(GError) error = NULL;
    return g_option_context_parse(context, &count, &arguments, &error) || tool_error("%s; see --help", error->message);
}

static bool check_options(Options *options)
{
    if (!(options->backend = tool_backend(options->target)) || !tool_float_mode(options->fp, &options->float_mode))
        return false;
    if (!options->inputs)
        return tool_error("no source file; see --help");
    if (options->inputs[1])
        return tool_error("one source file at a time, but there are '%s' and '%s'", options->inputs[0],
                          options->inputs[1]);
    if (!tool_can_read(options->inputs[0]))
        return false;
    if (options->explain + options->suggest + (g_strcmp0(options->output, "-") == 0) > 1)
        return tool_error("only one of --explain, --suggest and -o - can have the standard output");
    if (options->depfile && (!options->output || !*options->depfile || g_str_equal(options->output, "-") ||
                             g_str_equal(options->depfile, options->output)))
        return tool_error("--depfile and -o each need a file of their own");
    if ((options->explain || options->suggest) && !options->output)
        return true;
    if (!options->output)
        return tool_error("no output file; name it with -o, or use -o - for the standard output");
    return output_is_allowed(options->output, options->inputs[0]);
}

/* The database's flags come first, so that those after -- prevail. */
static bool add_database_flags(Ir *ir, Options *options)
{
    GPtrArray *flags =
        options->database ? compile_commands_flags(ir, options->database, options->inputs[0]) : ir_list(ir);
    if (!flags)
        return false;
    for (char **flag = options->compiler_flags; *flag; flag++)
        g_ptr_array_add(flags, *flag);
    g_ptr_array_add(flags, NULL);
    options->compiler_flags = (char **)flags->pdata;
    return true;
}

/* Names that start with _ or AECUTE_ are settings for the compiler and the runtime's headers, and are left alone. */
static GPtrArray *macros_of(Ir *ir, char *const *flags)
{
    GPtrArray *macros = ir_list(ir);
    for (; *flags; flags++) {
        if (!g_str_has_prefix(*flags, "-D"))
            continue;
        const char *definition = (*flags)[2] || !flags[1] ? *flags + 2 : *++flags;
        int length = (int)strspn(definition, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        if (g_ascii_isalpha(*definition) && !g_str_has_prefix(definition, "AECUTE_"))
            g_ptr_array_add(macros, ir_format(ir, "%.*s", length, definition));
    }
    return macros;
}

static const char *directory_of(Ir *ir, const char *path)
{
    /* Not simplified, since "link/.." need not be the folder that holds the link. */
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *current = g_get_current_dir();
    if (g_path_is_absolute(directory))
        return ir_format(ir, "%s", directory);
    return strcmp(directory, ".") == 0 ? ir_format(ir, "%s", current) : ir_format(ir, "%s/%s", current, directory);
}

/* Device files are named in #include lines, so their names must be plain. */
static const char *stem_of(Ir *ir, const char *output)
{
    char *stem = ir_own(ir, g_path_get_basename(output), g_free);
    if (g_str_has_suffix(stem, ".c"))
        stem[strlen(stem) - 2] = '\0';
    return g_strdelimit(stem, "\"'\\?\n\r", '_');
}

static bool spares_inputs(const GPtrArray *outputs, const SourceFile *source)
{
    FOR_EACH (Output, output, outputs) {
        if (!output_is_allowed(output->path, source->path))
            return false;
        FOR_EACH (char, header, source->headers)
            if (tool_is_same_file(output->path, header))
                return tool_error("the output '%s' is a file that the source includes; name another", output->path);
    }
    return true;
}

static bool write_code(Ir *ir, const Options *options, const SourceFile *source, const GPtrArray *plans)
{
    const char *source_directory = directory_of(ir, source->path);
    bool stays_beside = strcmp(source_directory, directory_of(ir, options->output)) == 0;
    HostOptions host = {.backend = options->backend,
                        .float_mode = options->float_mode,
                        .stem = stem_of(ir, strcmp(options->output, "-") == 0 ? source->path : options->output),
                        .macros = macros_of(ir, options->compiler_flags),
                        .source_directory = stays_beside || options->keep_includes ? NULL : source_directory,
                        .surveys = g_strv_contains((const char *const *)options->compiler_flags, "-DAECUTE_SURVEY"),
                        .device_files = ir_list(ir)};
    g_autoptr(GString) text = host_file_text(ir, source, plans, &host);
    g_autofree char *folder = g_path_get_dirname(options->output);
    GPtrArray *outputs = ir_list(ir);
    FOR_EACH (DeviceFile, file, host.device_files)
        if (!output_is_stream(options->output))
            output_add(ir, outputs, ir_format(ir, "%s/%s", folder, file->name), file->text);
    if (options->depfile)
        output_add(ir, outputs, options->depfile, depfile_text(ir, options->output, source));
    g_ptr_array_add(outputs, IR_NEW(ir, Output, options->output, text->str, text->len));
    return spares_inputs(outputs, source) && output_write(outputs);
}

static bool print_explanations(Ir *ir, const Options *options, const GPtrArray *plans)
{
    FOR_EACH (Plan, plan, plans) {
        if (options->backend->leave_remarks)
            options->backend->leave_remarks(ir, plan);
        const char *text = plan_explain(ir, plan, options->backend->explain);
        if (!tool_print(text, strlen(text)))
            return false;
    }
    return true;
}

static bool print_suggestions(Ir *ir, const SourceFile *source, const GPtrArray *plans, ReadOptions options)
{
    g_autoptr(GString) patch = suggest_annotations(ir, source, plans, options);
    if (!patch->len)
        fprintf(stderr, "%s: note: no annotation to add to '%s'\n", g_get_prgname(), source->path);
    return tool_print(patch->str, patch->len);
}

/* Suggested annotations must hold for any call. */
static Plan *plan_for_target(Ir *ir, Kernel *kernel, const Options *options, Diagnostics *diagnostics)
{
    FOR_EACH (Capture, capture, kernel->captures)
        if (options->suggest || !options->backend->takes_passed_constants)
            capture->passed = NULL;
    return plan_kernel(ir, kernel, options->float_mode, diagnostics);
}

static bool generate(Ir *ir, const Options *options)
{
    Diagnostics *diagnostics = diagnostics_new(ir);
    const char *include_directory = tool_path(ir, "include");
    SourceFile *source = frontend_read(ir, options->inputs[0], options->compiler_flags, include_directory, diagnostics);
    GPtrArray *plans = ir_list(ir);
    if (source)
        FOR_EACH (Kernel, kernel, source->kernels)
            g_ptr_array_add(plans, plan_for_target(ir, kernel, options, diagnostics));
    if (!source || diagnostics_count(diagnostics)) {
        diagnostics_print(diagnostics, stderr);
        return false;
    }
    if (!options->suggest)
        FOR_EACH (Plan, plan, plans)
            fuse_stages(ir, plan, options->backend->fusion);
    if (options->explain && !print_explanations(ir, options, plans))
        return false;
    if (options->suggest &&
        !print_suggestions(ir, source, plans, (ReadOptions){options->compiler_flags, include_directory}))
        return false;
    return !options->output || write_code(ir, options, source, plans);
}

/* Its arguments are a compiler's and a program's, which GLib's parser would take apart. */
static bool asks_for_tuning(char **arguments)
{
    bool tunes = false;
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        if (strcmp(*arguments, "--help") == 0)
            return false;
        tunes |= strcmp(*arguments, "--tune") == 0;
    }
    return tunes;
}

static bool run(Ir *ir, Options *options, char **arguments)
{
    if (asks_for_tuning(arguments + 1))
        return tune(ir, arguments + 1);
    if (!parse_options(options, arguments))
        return false;
    if (options->version)
        tool_print_version();
    return options->version || (check_options(options) && add_database_flags(ir, options) && generate(ir, options));
}

int main(int count, char **arguments)
{
    (void)count;
    /* Only for GLib's messages: numbers must be printed as in C. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname("aecute-gen");
    Options options = {0};
    Ir *ir = ir_new();
    bool succeeded = run(ir, &options, arguments);
    ir_free(ir);
    g_free(options.target);
    g_free(options.fp);
    g_free(options.output);
    g_free(options.database);
    g_free(options.depfile);
    g_strfreev(options.inputs);
    process_end_if_interrupted();
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
