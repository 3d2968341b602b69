/* Which bytes of the user's file a kernel occupies. */
#pragma once

#include "aecute/ir/kernel.h"
#include "frontend/syntax.h"

/* Sets `begin` and `end`. Reports an error and returns false if the kernel is no piece of the main file's text. */
bool find_kernel_text(const Unit *unit, const SourceFile *file, const Node *node, Kernel *kernel,
                      Diagnostics *diagnostics);
