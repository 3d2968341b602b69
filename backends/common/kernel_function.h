/* A kernel as a function of the host file, and the call that takes its place in the user's text. */
#pragma once

#include "backends/common/host_file.h"

/* Prints the function with all that it needs, and returns the call: a block on one line. `number` counts the file's
 * kernels. */
const char *print_kernel_function(Printer *printer, const Plan *plan, int number, const HostOptions *options);
