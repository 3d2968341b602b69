/* Child processes, temporary folders, and ending tidily on a signal. */
#pragma once

#include "aecute/ir/arena.h"

/* From now on the signals that ask a command to end are only noted, and passed on to the child being waited for. */
void process_defer_signals(void);
bool process_is_interrupted(void);
/* Dies of the deferred signal, if one came. */
void process_end_if_interrupted(void);

/* It is removed, with the files in it, when the arena is freed. Reports a failure and returns NULL. */
const char *temporary_folder(Ir *ir);

/* Paths for a child's streams. NULL leaves one as ours is. */
typedef struct {
    const char *input, *output, *errors;
    char **environment;
    const char *executable; /* if it is not the command's first word */
} Surroundings;

/* `command` is a list of words. Reports a failure and returns 0. */
GPid process_start(const GPtrArray *command, Surroundings surroundings);
/* The status as waitpid gives it; for 0, that of a failure. */
int process_wait(GPid child);
/* The same for a child that tidies up, and so gets no signal. */
int process_wait_to_end(GPid child);
/* "exit status 2", "a signal: Killed" */
const char *process_describe_end(Ir *ir, int status);
