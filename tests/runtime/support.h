/* What the runtime's tests share. */
#pragma once

#include <aecute/core.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* From `least` to `most`, in the same sequence on every run. */
static inline int random_between(int least, int most)
{
    static uint64_t state = 20250;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return least + (int)((state >> 33) % (uint64_t)(most - least + 1));
}

static inline AeLaunch begin_launch(void)
{
    static AeKernel kernel = {"test", "cpu", __FILE__, __LINE__, NULL};
    AeLaunch launch;
    ae_launch_begin(&launch, &kernel);
    return launch;
}

/* Up to three axes that may start below zero, with any mixture of requests and carrying. */
static inline AeBand random_band(int longest)
{
    AeBand band = {.rank = random_between(1, 3), .work = 1e6};
    for (int axis = 0; axis < band.rank; axis++) {
        ae_index first = random_between(-5, 5), end = first + random_between(1, longest);
        band.axes[axis] = (AeAxis){first, end, random_between(-6, 6), axis, random_between(0, 1)};
    }
    return band;
}
