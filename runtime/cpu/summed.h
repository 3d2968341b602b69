/* Copies of the arrays that tiles only add to, one set for each thread but the first. */
#pragma once

#include "runtime/cpu/job.h"

/* The work of starting and merging one thread's copies, in scalar operations; infinite if they cannot be made. */
double ae_copy_work(const Job *job);
/* Of one thread's inputs together with its copies; a whole number of cache lines. */
size_t ae_copy_bytes(const Job *job);
/* Fills `memory` with inputs that lead to copies, which start at zero. It may then be passed to the tile function. */
void ae_copy_start(const Job *job, char *memory);
/* Adds the elements that changed to the user's arrays. */
void ae_copy_merge(const Job *job, const char *memory);
