/* aecute-cc: a C compiler that passes each source with kernels through aecute-gen, and links the runtime. */
#include "aecute/tools/cc_arguments.h"
#include "aecute/tools/output.h"
#include "aecute/tools/process.h"
#include "aecute/tools/tool.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] = "Usage:\n"
                            "  aecute-cc [OPTION...] [COMPILER ARGUMENTS]\n\n"
                            "Compiles and links like cc, generating the code for each source's kernels.\n\n"
                            "Options:\n"
                            "  --target=TARGET  cpu (the default), fabric, cell, opencl, or plain to generate nothing\n"
                            "  --fp=MODE        strict (the default), contract (fuse multiply and add) or fast "
                            "(reorder too)\n"
                            "  --cc=COMMAND     The C compiler; else $AECUTE_CC, or cc\n"
                            "  --version        Print the version, and the compiler's\n"
                            "  --help           Print this\n";

typedef struct {
    Ir *ir;
    const CommandLine *line;
    const char *target, *fp, *compiler_option, *help, *version;
    const Backend *backend; /* NULL for the plain build */
    FloatMode float_mode;
    char **compiler;
} Driver;

static int run_with(GPtrArray *command, Surroundings surroundings)
{
    int status = process_wait(process_is_interrupted() ? 0 : process_start(command, surroundings));
    if (WIFSIGNALED(status) && !process_is_interrupted())
        tool_error("'%s' was ended by a signal: %s", (char *)command->pdata[0], g_strsignal(WTERMSIG(status)));
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

/* Returns the command's exit status. */
static int run(GPtrArray *command)
{
    return run_with(command, (Surroundings){0});
}

static GPtrArray *compiler_command(const Driver *driver)
{
    GPtrArray *command = ir_list(driver->ir);
    for (char **word = driver->compiler; *word; word++)
        g_ptr_array_add(command, *word);
    /* The code around the kernels then matches the plain build too, unless the user's own flags say otherwise. */
    if (driver->float_mode == FP_STRICT)
        command_add(command, "-ffp-contract=off", NULL);
    command_add(command, ir_format(driver->ir, "-I%s", tool_path(driver->ir, "include")), NULL);
    return command;
}

/* A macro from a header may hide AE_KERNEL, so a file that does not name it is asked for its headers. */
static bool may_have_kernels(const Driver *driver, const Argument *source)
{
    g_autofree char *text = NULL, *headers = NULL;
    /* A pipe can be read only once, and the compiler will say why another file cannot be read. */
    if (!g_file_test(source->text, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(source->text, &text, NULL, NULL))
        return false;
    if (strstr(text, "AE_KERNEL"))
        return true;
    const char *folder = temporary_folder(driver->ir);
    if (!folder)
        return true;
    const char *list = ir_format(driver->ir, "%s/headers", folder);
    GPtrArray *command = compiler_command(driver);
    command_add_roles(command, driver->line, ROLE_COMPILE);
    command_add(command, "-M", NULL);
    command_add_argument(command, source);
    return run_with(command, (Surroundings){.output = list, .errors = "/dev/null"}) == 0 &&
           g_file_get_contents(list, &headers, NULL, NULL) && strstr(headers, "aecute.h");
}

/* Under the source's own name, from which the compiler derives those of its outputs. Returns NULL after a failure. */
static const char *generate(Driver *driver, const Argument *source)
{
    Ir *ir = driver->ir;
    const char *directory = temporary_folder(ir);
    if (!directory)
        return NULL;
    g_autofree char *name = g_path_get_basename(source->text);
    const char *generated = ir_format(ir, "%s/%s", directory, name);

    GPtrArray *command = ir_list(ir);
    command_add(command, tool_path(driver->ir, "bin/aecute-gen"), "--target", driver->backend->name, "--fp",
                driver->fp ? driver->fp : "strict", "--keep-includes", source->text, "-o", generated, "--", NULL);
    command_add_roles(command, driver->line, ROLE_COMPILE);
    return run(command) == 0 ? generated : NULL;
}

/* From the source itself, so that the file of dependencies names no temporary. */
static int write_dependencies(const Driver *driver, const Argument *source)
{
    if (!command_line_count(driver->line, ROLE_DEPENDENCIES))
        return 0;
    GPtrArray *command = compiler_command(driver);
    command_add_roles(command, driver->line, ROLE_COMPILE | ROLE_DEPENDENCIES | ROLE_OUTPUT);
    /* Without -c, gcc names the file as it would for a link. */
    command_add(command, "-fsyntax-only", "-w", command_line_count(driver->line, ROLE_STOP) ? "-c" : NULL, NULL);
    command_add_argument(command, source);
    return run(command);
}

/* The generated code is C99, so a project that is compiled as C90 gets that for these files. */
static void raise_standard(const Driver *driver, GPtrArray *command)
{
    const char *standard = "";
    FOR_EACH (Argument, argument, driver->line->arguments)
        if (g_regex_match_simple("^--?(std=|ansi$)", argument->text, G_REGEX_RAW, 0))
            standard = argument->text;
    if (g_regex_match_simple("ansi|89$|90$|199409$", standard, G_REGEX_RAW, 0))
        command_add(command, strstr(standard, "gnu") ? "-std=gnu99" : "-std=c99", "-fgnu89-inline", NULL);
}

/* To `object`, or if that is NULL as the command line says. */
static int compile_generated(const Driver *driver, const Argument *source, const char *generated, const char *object)
{
    g_autofree char *home = g_path_get_dirname(source->text), *temporary = g_path_get_dirname(generated);
    GPtrArray *command = compiler_command(driver);
    command_add(command, "-iquote", home, ir_format(driver->ir, "-ffile-prefix-map=%s=%s", temporary, home), NULL);
    command_add_roles(command, driver->line, object ? ROLE_COMPILE : ROLE_COMPILE | ROLE_STOP | ROLE_OUTPUT);
    raise_standard(driver, command);
    if (object)
        command_add(command, "-c", "-o", object, NULL);
    command_add(command, "-x", "c", generated, NULL);
    return run(command);
}

/* Compiles a source with kernels. For a link, its object then takes its place; otherwise nothing is left of it. */
static int compile_kernels(Driver *driver, Argument *source, bool links)
{
    const char *generated = generate(driver, source);
    if (!generated)
        return EXIT_FAILURE;
    const char *object = links ? ir_format(driver->ir, "%s.o", generated) : NULL;
    int status = write_dependencies(driver, source);
    if (!status)
        status = compile_generated(driver, source, generated, object);
    if (links)
        *source = (Argument){.role = ROLE_INPUT, .text = object};
    else
        g_ptr_array_remove(driver->line->arguments, source);
    return status;
}

static void add_runtime(const Driver *driver, GPtrArray *command)
{
    command_add(command, ir_format(driver->ir, "-L%s", tool_path(driver->ir, "lib")), "-Wl,--push-state,--as-needed",
                NULL);
    for (const char *const *library = driver->backend ? tool_link_flags(driver->backend) : NULL; library && *library;
         library++)
        command_add_argument(command, &(Argument){.role = ROLE_INPUT, .text = *library});
    command_add(command, "-laecute_core", "-lm", "-Wl,--pop-state", "-pthread", NULL);
}

static const char *output_name(const Argument *output)
{
    return output->value ? output->value : output->text + 2;
}

/* A linker removes its output before it can fail. A second name keeps the old file, and with it the time by which
 * make knows that it is stale. */
static int link_keeping_old_output(const Driver *driver, GPtrArray *command)
{
    const char *output = "a.out";
    FOR_EACH (Argument, argument, driver->line->arguments)
        if (argument->role == ROLE_OUTPUT)
            output = output_name(argument);
    const char *kept = ir_format(driver->ir, "%s.aecute-%d", output, (int)getpid());
    bool is_kept = g_file_test(output, G_FILE_TEST_IS_REGULAR) && link(output, kept) == 0;
    int status = run(command);
    if (is_kept && status)
        g_rename(kept, output);
    if (is_kept)
        g_unlink(kept);
    return status;
}

/* The compiler never sees the source itself, so it cannot make these checks. */
static bool check_output(const Driver *driver)
{
    const CommandLine *line = driver->line;
    FOR_EACH (Argument, output, line->arguments) {
        if (output->role != ROLE_OUTPUT)
            continue;
        if (command_line_count(line, ROLE_STOP) && command_line_count(line, ROLE_SOURCE) > 1)
            return tool_error("-o cannot name the outputs of several sources, with -c, -S or -E");
        FOR_EACH (Argument, source, line->arguments)
            if (source->role == ROLE_SOURCE && !output_is_allowed(output_name(output), source->text))
                return false;
    }
    return true;
}

static bool check_runtime(const Driver *driver)
{
    return !driver->backend || tool_has_runtime(driver->ir, driver->backend) ||
           tool_error("cannot link for the target %s, since Aecute was built without its runtime",
                      driver->backend->name);
}

static int compile(Driver *driver)
{
    const CommandLine *line = driver->line;
    bool only_reads = command_line_has(line, "-M") || command_line_has(line, "-MM") || command_line_has(line, "-###");
    bool has_inputs = command_line_count(line, ROLE_SOURCE | ROLE_INPUT);
    bool links =
        has_inputs && !only_reads && !command_line_count(line, ROLE_STOP) && !command_line_has(line, "-fsyntax-only");
    if (!check_output(driver) || (links && !check_runtime(driver)))
        return EXIT_FAILURE;
    int status = 0;
    FOR_EACH (Argument, argument, line->arguments)
        if (argument->role == ROLE_SOURCE && driver->backend && !only_reads && may_have_kernels(driver, argument) &&
            compile_kernels(driver, argument, links) != 0)
            status = EXIT_FAILURE;
    if (status || (has_inputs && !command_line_count(line, ROLE_SOURCE | ROLE_INPUT)))
        return status;

    GPtrArray *command = compiler_command(driver);
    command_add_roles(command, line, ~0);
    if (links && !command_line_has(line, "-r"))
        add_runtime(driver, command);
    return links ? link_keeping_old_output(driver, command) : run(command);
}

static bool choose_compiler(Driver *driver)
{
    const char *command = driver->compiler_option ? driver->compiler_option : g_getenv("AECUTE_CC");
    command = command && *command ? command : "cc";
    /* A path with spaces is one word; anything else may be a command with arguments, such as "ccache gcc". */
    g_autofree char *quoted = g_file_test(command, G_FILE_TEST_IS_REGULAR) ? g_shell_quote(command) : NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(quoted ? quoted : command, NULL, &driver->compiler, &error))
        return tool_error("the compiler '%s' is not a command: %s", command, error->message);
    g_autofree char *found = g_find_program_in_path(driver->compiler[0]);
    if (found && g_str_has_suffix(found, "/aecute-cc"))
        return tool_error("aecute-cc cannot be its own compiler; name another with --cc or AECUTE_CC");
    return found || tool_error("cannot find the compiler '%s'; name one with --cc or AECUTE_CC", driver->compiler[0]);
}

/* Build systems read the compiler's part, to learn which it is. */
static int print_versions(const Driver *driver)
{
    tool_print_version();
    fflush(stdout);
    GPtrArray *command = compiler_command(driver);
    command_add(command, "--version", NULL);
    return run(command);
}

static int drive(Driver *driver)
{
    if (driver->help)
        return tool_print(usage, strlen(usage)) ? EXIT_SUCCESS : EXIT_FAILURE;
    bool is_plain = driver->target && g_ascii_strcasecmp(driver->target, "plain") == 0;
    if ((!is_plain && !(driver->backend = tool_backend(driver->target))) ||
        !tool_float_mode(driver->fp, &driver->float_mode) || !choose_compiler(driver))
        return EXIT_FAILURE;
    process_defer_signals();
    return driver->version ? print_versions(driver) : compile(driver);
}

int main(int count, char **arguments)
{
    (void)count;
    g_set_prgname("aecute-cc");
    Driver driver = {.ir = ir_new()};
    const OwnOption options[] = {{"--target", &driver.target, false},      {"--fp", &driver.fp, false},
                                 {"--cc", &driver.compiler_option, false}, {"--help", &driver.help, true},
                                 {"--version", &driver.version, true},     {0}};
    driver.line = command_line_parse(driver.ir, arguments + 1, options);
    int status = driver.line ? drive(&driver) : EXIT_FAILURE;
    g_strfreev(driver.compiler);
    ir_free(driver.ir);
    process_end_if_interrupted();
    return status;
}
