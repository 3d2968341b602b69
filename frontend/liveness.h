/* Whether anything can read the value that a kernel leaves in a variable. */
#pragma once

#include "frontend/syntax.h"

/* False only where that is certain. */
bool is_live_after(const Symbol *variable, const Node *kernel);
