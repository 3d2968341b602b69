/* What generated code depends on, for make and ninja. */
#pragma once

#include "aecute/ir/kernel.h"

/* A rule for `output`, and an empty one for each header, so that removing a header breaks no build. */
const char *depfile_text(Ir *ir, const char *output, const SourceFile *source);
