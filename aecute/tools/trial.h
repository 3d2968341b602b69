/* Builds the user's program in a temporary folder, and runs it with the user's arguments. */
#pragma once

#include "aecute/tools/cc_arguments.h"
#include "aecute/tools/json.h"
#include "aecute/tools/replay.h"

typedef struct {
    Ir *ir;
    const CommandLine *line;
    const char *fp, *compiler; /* for aecute-cc, or NULL */
    char *const *arguments;    /* the program's */
    /* Set by trial_open. */
    const char *folder;
    Replay *replay;
} Trial;

/* Cuts `words` at the first "--", and returns what followed. */
char *const *trial_split_arguments(char **words);
bool trial_open(Trial *trial);

/* Builds may go on side by side. `flags` are for the compiler, and NULL ends them. */
GPid trial_start_build(const Trial *trial, const char *target, const char *const *flags);
/* After a failure, prints what the compiler said. */
bool trial_finish_build(const Trial *trial, const char *target, GPid build);

typedef struct {
    int status; /* as waitpid gives it */
    GBytes *output;
    char *errors;               /* valid UTF-8 */
    json_t *kernels;            /* the report's list; empty if there is no report */
    GPtrArray *differing_files; /* see replay_differing_files */
} Run;

/* `variable` and `value` go into the environment, unless they are NULL. Returns NULL after an error or a signal. */
Run *trial_run(const Trial *trial, const char *target, const char *variable, const char *value);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Makes the first run, of which more is asked: it must launch a kernel and not crash. */
Run *trial_first_run(const Trial *trial, const char *target);

/* The entry of `kernels` with the name and file of `kernel`, or NULL. */
json_t *kernel_like(const json_t *kernels, const json_t *kernel);
