/* For a target whose stages may still be at work, or hold newer data, while the host's code runs. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place: the address of each access goes through one of two functions of the runtime, which take it and a number of
 * bytes, and return it. `code` may be NULL. */
void announce_accesses(Stmt *code, const char *before_load, const char *before_store);
