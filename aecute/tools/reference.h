/* What the plain build prints and writes, for other runs to be held against. */
#pragma once

#include "aecute/tools/trial.h"

typedef struct {
    const Trial *trial;
    Run *run;
    Run *delayed;         /* with slower kernels; made at the first difference */
    const char *unstable; /* says what has been left out for differing between the two; or NULL */
} Reference;

/* Sets `*difference` to a description of the first one, or to NULL. Returns false after an error. */
bool reference_compare(Reference *reference, const Run *run, const char **difference);
void reference_release(Reference *reference);
