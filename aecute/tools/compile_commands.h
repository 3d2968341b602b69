/* Clang's compilation database, compile_commands.json. */
#pragma once

#include "aecute/ir/arena.h"

/* The flags with which the database compiles `source`, with their paths made absolute. `database` is the file or its
 * folder. Reports an error and returns NULL. */
GPtrArray *compile_commands_flags(Ir *ir, const char *database, const char *source);
