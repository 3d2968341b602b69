/* Which bytes of the user's file a kernel occupies. */
#pragma once

#include "aecute/ir/kernel.h"
#include "frontend/syntax.h"

/* Sets `begin` and `end`. Reports an error and returns false if the kernel is no piece of the main file's text. */
bool find_kernel_text(const Unit *unit, const Node *node, Kernel *kernel, Diagnostics *diagnostics);
/* On one line, without its semicolon; NULL in an included file. */
const char *annotation_spelling(const Unit *unit, const Node *call);
/* `captured` maps each Variable that the kernel captures to its Symbol, and may still grow. */
const LoopText *loop_text(const Unit *unit, const Node *node, bool is_own, GHashTable *captured);
