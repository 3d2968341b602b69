/* Times the kernels of a plain build. */
#include "runtime/core/clock.h"
#include "runtime/core/record.h"

#include <errno.h>
#include <stdlib.h>

bool ae_plain_begin(AeKernel *kernel);
bool ae_plain_end(void);

/* A kernel that another one calls is part of its caller. */
static _Thread_local int depth;
static _Thread_local AeLaunch launch;

/* aecute-compare sets the variable to learn which of a program's output depends on how long its kernels take. The wait
 * is busy, so that it shows on the processor's clocks too. */
static void delay_first_launch(void)
{
    static const double DELAY_SECONDS = 1.1;
    if (ae_setting_choice("AECUTE_DELAY", (const char *const[]){"0", "1", NULL}) == 1)
        for (double end = ae_seconds() + DELAY_SECONDS; ae_seconds() < end;)
            continue;
}

bool ae_plain_begin(AeKernel *kernel)
{
    if (depth++)
        return true;
    if (!__atomic_load_n(&kernel->record, __ATOMIC_ACQUIRE))
        delay_first_launch();
    ae_launch_begin(&launch, kernel);
    return true;
}

bool ae_plain_end(void)
{
    if (--depth)
        return false;
    launch.saved_errno = errno;
    ae_launch_end(&launch);
    return false;
}
