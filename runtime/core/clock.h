/* The time, for measuring intervals. */
#pragma once

#include <time.h>

static inline double ae_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
