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

/* aecute-compare sets the variable to learn which of a program's output depends on how long its kernels take. Every
 * launch waits, so that the best of several shows it too, but ever less. The wait is busy, for the processor's clocks.
 */
static void delay(void)
{
    static const double FIRST_SECONDS = 1.1, LATER_SECONDS = 0.2;
    static _Thread_local double launches;
    static _Thread_local bool delays;
    if (launches++ == 0)
        delays = ae_setting_choice("AECUTE_DELAY", (const char *const[]){"0", "1", NULL}) == 1;
    if (delays)
        for (double end = ae_seconds() + (launches == 1 ? FIRST_SECONDS : LATER_SECONDS / launches);
             ae_seconds() < end;)
            continue;
}

bool ae_plain_begin(AeKernel *kernel)
{
    if (depth++)
        return true;
    delay();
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
