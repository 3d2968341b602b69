/* Each target runs once under AECUTE_VERIFY, which judges its kernels, and then as it is, for its figures and output.
 */
#include "aecute/tools/comparison.h"

#include "aecute/tools/reference.h"
#include "aecute/tools/tool.h"

#include <string.h>

enum { MOST_TIMED_RUNS = 5, MICROSECONDS_OF_TIMING = 1000000 };

typedef struct {
    const Trial *trial;
    Reference reference;
    json_t *targets, *plain_kernels;
    int step, steps;
} Comparison;

static void announce(Comparison *comparison, const char *action, const char *target)
{
    tool_progress("[%d/%d] %s %s", ++comparison->step, comparison->steps, action, target);
}

static void add_note(json_t *target, const char *note)
{
    json_array_append_new(json_object_get(target, "notes"), json_text(note));
}

static void conclude(json_t *target, const char *status, const char *note)
{
    json_object_set_new(target, "status", json_string(status));
    if (note)
        add_note(target, note);
}

static bool has_status(const json_t *target, const char *status)
{
    return g_str_equal(text_at(target, "status"), status);
}

static json_t *add_target(Comparison *comparison, const char *name)
{
    json_t *target = json_pack("{ss ss s[] s[]}", "name", name, "status", "agrees", "notes", "kernels");
    json_array_append_new(comparison->targets, target);
    return target;
}

static bool build_all(Comparison *comparison, bool surveys)
{
    const Trial *trial = comparison->trial;
    const char *const timed[] = {"-include", "aecute/timed.h", NULL};
    const char *const generated[] = {surveys ? "-DAECUTE_SURVEY" : NULL, NULL};
    GPid *builds = ir_alloc(trial->ir, json_array_size(comparison->targets) * sizeof *builds);
    FOR_EACH_JSON (target, comparison->targets)
        if (!has_status(target, "skipped"))
            builds[target_index] = trial_start_build(trial, text_at(target, "name"), target_index ? generated : timed);
    /* One build's errors are enough: the others' are most likely the same. */
    bool built = true;
    FOR_EACH_JSON (target, comparison->targets) {
        if (has_status(target, "skipped"))
            continue;
        if (!built) {
            process_wait(builds[target_index]);
            continue;
        }
        announce(comparison, "building", text_at(target, "name"));
        built = trial_finish_build(trial, text_at(target, "name"), builds[target_index]);
    }
    return built;
}

/* Copies the runtime's lines of this kind, "error" or "note", into the notes. Returns whether there were any. */
static bool note_messages(json_t *target, const Run *run, const char *kind)
{
    g_autofree char *pattern = g_strdup_printf("(?m)(?:aecute: %s: (.+)|^(.+:\\d+: %s: .+))$", kind, kind);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(regex, run->errors, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *message = g_match_info_expand_references(match, "\\1\\2", NULL);
        add_note(target, message);
    }
    return found;
}

/* Whether it ended as the plain build did. Otherwise the target differs. */
static bool judge_end(const Comparison *comparison, json_t *target, const Run *run)
{
    Ir *ir = comparison->trial->ir;
    int expected = comparison->reference.run->status;
    bool stopped = run->status && strstr(run->errors, "aecute: error: ");
    if (run->status == expected && !stopped)
        return true;
    bool explained = note_messages(target, run, "error");
    conclude(target, "differs",
             explained ? NULL
                       : ir_format(ir, "the program ended with %s, but its plain build with %s",
                                   process_describe_end(ir, run->status), process_describe_end(ir, expected)));
    return false;
}

static double total_of(const json_t *kernels, const char *field)
{
    double total = 0;
    FOR_EACH_JSON (kernel, kernels)
        total += number_at(kernel, field);
    return total;
}

/* Returns false after an error. */
static bool judge_output(Comparison *comparison, json_t *target, const Run *run, bool may_round)
{
    if (!has_status(target, "agrees") || !judge_end(comparison, target, run))
        return true;
    const char *difference;
    if (!reference_compare(&comparison->reference, run, &difference))
        return false;
    if (difference && !may_round)
        conclude(target, "differs", difference);
    else if (difference && !json_array_size(json_object_get(target, "notes")))
        add_note(target, ir_format(comparison->trial->ir, "as rounding may differ, %s", difference));
    return true;
}

static void keep_least_times(json_t *kernels, const json_t *others)
{
    FOR_EACH_JSON (kernel, kernels) {
        json_t *other = kernel_like(others, kernel);
        if (other && number_at(other, "seconds") < number_at(kernel, "seconds"))
            json_object_set(kernel, "seconds", json_object_get(other, "seconds"));
    }
}

/* Runs the program again while that is cheap, and leaves the least times in `first`. Modelled cycles do not vary. */
static bool repeat(Comparison *comparison, json_t *target, const Run *first, gint64 start, bool may_round)
{
    for (int runs = 1; runs < MOST_TIMED_RUNS && g_get_monotonic_time() - start < MICROSECONDS_OF_TIMING &&
                       total_of(first->kernels, "cycles") == 0;
         runs++) {
        g_autoptr(Run) run = trial_run(comparison->trial, text_at(target, "name"), NULL, NULL);
        if (!run || !judge_output(comparison, target, run, may_round))
            return false;
        keep_least_times(first->kernels, run->kernels);
    }
    return true;
}

static json_t *row_for(const Comparison *comparison, json_t *kernel, const char *agreement)
{
    bool is_modelled = number_at(kernel, "cycles") > 0;
    double seconds = number_at(kernel, "seconds");
    double plain = number_at(kernel_like(comparison->plain_kernels, kernel), "seconds");
    json_int_t bytes = (json_int_t)(number_at(kernel, "bytes_in") + number_at(kernel, "bytes_out"));
    return json_pack("{sO sO sO ss so? so? sO? sI sO sO sO}", "name", json_object_get(kernel, "name"), "file",
                     json_object_get(kernel, "file"), "line", json_object_get(kernel, "line"), "agreement", agreement,
                     "seconds", is_modelled ? NULL : json_real(seconds), "speedup",
                     is_modelled || seconds <= 0 || plain <= 0 ? NULL : json_real(plain / seconds), "cycles",
                     is_modelled ? json_object_get(kernel, "cycles") : NULL, "bytes_moved", bytes, "launches",
                     json_object_get(kernel, "launches"), "fallbacks", json_object_get(kernel, "fallbacks"), "report",
                     kernel);
}

static const char *agreement_of(const json_t *target, const json_t *verified, bool was_completed)
{
    if (number_at(verified, "differences") > 0)
        return "differs";
    if (!verified || !was_completed)
        return "unchecked";
    if (has_status(target, "differs"))
        return "output differs";
    return number_at(verified, "rounded") > 0 ? "rounded" : "exact";
}

static bool run_plain(Comparison *comparison, json_t *target)
{
    announce(comparison, "running", "plain");
    conclude(target, "reference", NULL);
    gint64 start = g_get_monotonic_time();
    Run *run = comparison->reference.run = trial_first_run(comparison->trial, "plain");
    if (!run || !repeat(comparison, target, run, start, false))
        return false;
    if (run->status)
        add_note(target, ir_format(comparison->trial->ir, "the program ended with %s",
                                   process_describe_end(comparison->trial->ir, run->status)));
    comparison->plain_kernels = run->kernels;
    FOR_EACH_JSON (kernel, run->kernels)
        json_array_append_new(json_object_get(target, "kernels"), row_for(comparison, kernel, "reference"));
    return true;
}

static bool run_target(Comparison *comparison, json_t *target)
{
    const char *name = text_at(target, "name");
    announce(comparison, "verifying", name);
    g_autoptr(Run) verified = trial_run(comparison->trial, name, "AECUTE_VERIFY", "1");
    if (!verified)
        return false;
    if (g_regex_match_simple("aecute: error: (there is )?no OpenCL (platform|device can)", verified->errors, 0, 0)) {
        note_messages(target, verified, "error");
        conclude(target, "skipped", NULL);
        comparison->steps--;
        return true;
    }
    bool was_completed = judge_end(comparison, target, verified);
    bool may_round = total_of(verified->kernels, "rounded") > 0 ||
                     (comparison->trial->fp && g_ascii_strcasecmp(comparison->trial->fp, "strict") != 0);

    announce(comparison, "running", name);
    gint64 start = g_get_monotonic_time();
    g_autoptr(Run) run = trial_run(comparison->trial, name, NULL, NULL);
    if (!run || !judge_output(comparison, target, run, may_round) || !repeat(comparison, target, run, start, may_round))
        return false;
    note_messages(target, run, "note");
    double startup = 1e-9 * total_of(run->kernels, "startup_ns");
    if (startup > 0)
        add_note(target,
                 ir_format(comparison->trial->ir, "times leave out %s for starting the device and compiling its code",
                           tool_duration(comparison->trial->ir, startup)));
    if (!json_array_size(run->kernels) && has_status(target, "agrees"))
        conclude(target, "differs", "the program reported no kernel");
    FOR_EACH_JSON (kernel, run->kernels)
        json_array_append_new(
            json_object_get(target, "kernels"),
            row_for(comparison, kernel, agreement_of(target, kernel_like(verified->kernels, kernel), was_completed)));
    return true;
}

static bool run_all(Comparison *comparison)
{
    FOR_EACH_JSON (target, comparison->targets)
        if (!has_status(target, "skipped") && !(target_index ? run_target : run_plain)(comparison, target))
            return false;
    if (comparison->reference.unstable)
        add_note(json_array_get(comparison->targets, 0), comparison->reference.unstable);
    return true;
}

static json_t *summarise(const Comparison *comparison)
{
    const Trial *trial = comparison->trial;
    bool agrees = true;
    FOR_EACH_JSON (target, comparison->targets)
        agrees &= !has_status(target, "differs");
    GPtrArray *words = ir_list(trial->ir);
    command_add_roles(words, trial->line, ROLE_COMPILE | ROLE_LINK | ROLE_SOURCE | ROLE_INPUT);
    json_t *build = json_array(), *arguments = json_array();
    FOR_EACH (char, word, words)
        json_array_append_new(build, json_text(word));
    for (char *const *argument = trial->arguments; *argument; argument++)
        json_array_append_new(arguments, json_text(*argument));
    return json_pack("{sb so so ss sO}", "agrees", agrees, "compiler_arguments", build, "program_arguments", arguments,
                     "fp", trial->fp ? trial->fp : "strict", "targets", comparison->targets);
}

json_t *compare_targets(const Trial *trial, const GPtrArray *targets, bool surveys)
{
    g_autoptr(json_t) list = json_array();
    Comparison comparison = {.trial = trial, .reference = {.trial = trial}, .targets = list, .steps = 2};
    add_target(&comparison, "plain");
    FOR_EACH (Backend, backend, targets) {
        json_t *target = add_target(&comparison, backend->name);
        if (tool_has_runtime(trial->ir, backend))
            comparison.steps += 3;
        else
            conclude(target, "skipped", "Aecute was built without its runtime");
    }
    json_t *summary = build_all(&comparison, surveys) && run_all(&comparison) ? summarise(&comparison) : NULL;
    reference_release(&comparison.reference);
    return summary;
}
