/* aecute-gen --tune. */
#pragma once

#include "aecute/ir/arena.h"

/* `words` is the command line after the command's name. Prints the advice; returns false after an error. */
bool tune(Ir *ir, char **words);
