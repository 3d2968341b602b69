/* A random kernel, as C text. */
#pragma once

#include "dice.h"

/* Appends the function kernel_SEED, which holds the kernel of that name, and try_SEED, which runs it at several sizes
 * and prints the results. In a damaged kernel, the lines where the error may stand end in a comment that says so. */
void write_kernel(GString *source, Dice *dice);

/* What that does if the recipe asks for a recurrence. */
void write_recurrence(GString *source, Dice *dice);

/* A whole program. Its optional argument is the position of the one kernel to run. */
GString *write_program(const Recipe *recipes, int count);

#define REFUSED_MARK "/* refused */"
#define KERNEL_START "/* Kernel "
