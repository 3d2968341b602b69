/* Reads of the user's memory that cannot fault. A box has corners that the program never uses, and a resident loop is
 * loaded before anyone knows how far it will get, so parts of what is loaded may not exist. */
#pragma once

#include <aecute/core.h>

#include <stdbool.h>
#include <stddef.h>

/* Remembers the last page that could be read. It starts as zeros. */
typedef struct {
    ae_index page;
} Peeker;

/* Leaves in `to` what it cannot read, and returns whether there was none of that. */
bool ae_peek_bytes(Peeker *peeker, void *to, const void *from, size_t bytes);
