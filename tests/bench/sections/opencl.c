/* The target `opencl`, which a program of its own measures, so that it can be carried to another machine. */
#include "tests/bench/sections/sections.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <stdio.h>

void section_opencl(const Settings *settings)
{
    (void)settings;
#ifdef OPENCL_BENCH
    g_autofree char *tables = run_command(COMMAND(OPENCL_BENCH));
    table_reprint(tables);
#else
    fputs("bench: skipping opencl, since this build lacks OpenCL\n", stderr);
#endif
}
