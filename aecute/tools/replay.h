/* Lets a program run many times with the effect of one. Every run gets the same standard input, and finds the files
 * that its arguments name as the first run did. When the arena is freed, those files are as the first run left them. */
#pragma once

#include "aecute/tools/process.h"

typedef struct Replay Replay;

/* `arguments` is NULL-terminated. `folder` takes the copies, and must be older in the arena. NULL after an error. */
Replay *replay_new(Ir *ir, char *const *arguments, const char *folder);
/* Runs the command, and gives its status as waitpid does. Returns false if it could not, or was interrupted. */
bool replay_run(Replay *replay, const GPtrArray *command, Surroundings surroundings, int *status);
/* The paths of those files that the last run left otherwise than the first. */
GPtrArray *replay_differing_files(const Replay *replay);
