/* Calls aecute-cc, and collects what a run of its program leaves. */
#include "aecute/tools/trial.h"

#include "aecute/tools/tool.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

char *const *trial_split_arguments(char **words)
{
    while (*words && strcmp(*words, "--") != 0)
        words++;
    if (*words)
        *words++ = NULL;
    return words;
}

bool trial_open(Trial *trial)
{
    FloatMode mode;
    if (!tool_float_mode(trial->fp, &mode))
        return false;
    if (!command_line_count(trial->line, ROLE_SOURCE))
        return tool_error("no C source file; see --help");
    FOR_EACH (Argument, argument, trial->line->arguments)
        if (argument->role == ROLE_SOURCE && !tool_can_read(argument->text))
            return false;
        else if (argument->role == ROLE_INPUT && *argument->text != '-' &&
                 !g_file_test(argument->text, G_FILE_TEST_EXISTS))
            return tool_error("there is no file '%s'; the program's own arguments go after --", argument->text);
    process_defer_signals();
    return (trial->folder = temporary_folder(trial->ir)) &&
           (trial->replay = replay_new(trial->ir, trial->arguments, trial->folder));
}

static const char *file_of(const Trial *trial, const char *target, const char *suffix)
{
    return ir_format(trial->ir, "%s/%s%s", trial->folder, target, suffix);
}

GPid trial_start_build(const Trial *trial, const char *target, const char *const *flags)
{
    Ir *ir = trial->ir;
    GPtrArray *command = ir_list(ir);
    command_add(command, tool_path(ir, "bin/aecute-cc"), "--target", target, "-O2", NULL);
    if (trial->fp)
        command_add(command, "--fp", trial->fp, NULL);
    if (trial->compiler)
        command_add(command, "--cc", trial->compiler, NULL);
    for (; *flags; flags++)
        command_add(command, *flags, NULL);
    command_add_roles(command, trial->line, ROLE_COMPILE | ROLE_LINK | ROLE_SOURCE | ROLE_INPUT);
    command_add(command, "-o", file_of(trial, target, ""), NULL);
    return process_start(
        command, (Surroundings){.input = "/dev/null", .output = "/dev/null", .errors = file_of(trial, target, ".log")});
}

static char *text_of_file(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    return g_file_get_contents(path, &bytes, &length, NULL) ? g_utf8_make_valid(bytes, (gssize)length) : g_strdup("");
}

bool trial_finish_build(const Trial *trial, const char *target, GPid build)
{
    if (process_wait(build) == 0)
        return true;
    if (process_is_interrupted())
        return false;
    g_autofree char *messages = text_of_file(file_of(trial, target, ".log"));
    tool_end_progress();
    fputs(messages, stderr);
    return tool_error("the program does not build for the target %s", target);
}

static char **environment_for(const char *report, const char *variable, const char *value)
{
    static const char *const ours[] = {"AECUTE_VERIFY", "AECUTE_TRACE", "AECUTE_DELAY"};
    char **environment = g_environ_setenv(g_get_environ(), "AECUTE_REPORT", report, true);
    environment = g_environ_setenv(environment, "AECUTE_FALLBACK", "note", true);
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        environment = g_environ_unsetenv(environment, ours[i]);
    return variable ? g_environ_setenv(environment, variable, value, true) : environment;
}

/* A device's start-up is paid once, and says nothing of the kernel that happens to come first. */
static void leave_out_startup(json_t *kernels)
{
    FOR_EACH_JSON (kernel, kernels)
        json_object_set_new(kernel, "seconds",
                            json_real(number_at(kernel, "seconds") - 1e-9 * number_at(kernel, "startup_ns")));
}

Run *trial_run(const Trial *trial, const char *target, const char *variable, const char *value)
{
    Ir *ir = trial->ir;
    const char *output = file_of(trial, "run", ".out"), *errors = file_of(trial, "run", ".err");
    const char *report = file_of(trial, "run", ".json");
    /* An earlier run's output may still be mapped. */
    g_unlink(output);
    g_unlink(report);
    /* Every build gets one name, since a program may print it. */
    GPtrArray *command = ir_list(ir);
    command_add(command, "program", NULL);
    for (char *const *argument = trial->arguments; *argument; argument++)
        command_add(command, *argument, NULL);
    g_auto(GStrv) environment = environment_for(report, variable, value);
    int status;
    if (!replay_run(trial->replay, command,
                    (Surroundings){NULL, output, errors, environment, file_of(trial, target, "")}, &status))
        return NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) printed = g_mapped_file_new(output, false, &error);
    if (!printed) {
        tool_error("%s", error->message);
        return NULL;
    }
    g_autoptr(json_t) reported = json_load_file(report, 0, NULL);
    json_t *kernels = json_incref(json_object_get(reported, "kernels"));
    leave_out_startup(kernels);
    Run run = {status, g_mapped_file_get_bytes(printed), text_of_file(errors), kernels ? kernels : json_array(),
               replay_differing_files(trial->replay)};
    return g_memdup2(&run, sizeof run);
}

void run_free(Run *run)
{
    g_bytes_unref(run->output);
    g_free(run->errors);
    json_decref(run->kernels);
    g_free(run);
}

Run *trial_first_run(const Trial *trial, const char *target)
{
    g_autoptr(Run) run = trial_run(trial, target, NULL, NULL);
    if (!run || (json_array_size(run->kernels) && WIFEXITED(run->status)))
        return g_steal_pointer(&run);
    tool_end_progress();
    fputs(run->errors, stderr);
    if (run->status)
        tool_error("built for the target %s, the program ended with %s", target,
                   process_describe_end(trial->ir, run->status));
    else
        tool_error("the program launched no kernel; put AE_KERNEL(name) before a loop that it runs");
    return NULL;
}

json_t *kernel_like(const json_t *kernels, const json_t *kernel)
{
    FOR_EACH_JSON (other, kernels)
        if (g_str_equal(text_at(other, "name"), text_at(kernel, "name")) &&
            g_str_equal(text_at(other, "file"), text_at(kernel, "file")))
            return other;
    return NULL;
}
