/* `aecute-gen --suggest`: the annotations that a file's loops lack, as a patch. */
#pragma once

#include "aecute/plan/plan.h"

/* How the file was read, for reading it again with the annotations. */
typedef struct {
    char *const *compiler_flags;
    const char *include_directory;
} ReadOptions;

/* `plans` has one for each kernel. The patch is empty if there is nothing to add. The caller frees it. */
GString *suggest_annotations(Ir *ir, const SourceFile *file, const GPtrArray *plans, ReadOptions options);
/* Whether a stage's band is its outermost loops as written. If not, an AE_SPACE would pin the loops to their order. */
bool band_can_be_declared(const Stage *stage);
