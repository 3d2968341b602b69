/* Times several jobs in turn, round after round, so that a drift in the machine's speed touches them all alike. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include <stddef.h>

typedef struct {
    void (*run)(void *context); /* Null for a job that is left out. */
    void *context;
    double seconds; /* The result: the median time of one run, or NaN if left out. */
} Job;

void race(Job *jobs, size_t count);

double seconds_now(void);

/* Sorts the values. */
double median(double *values, size_t count);

#endif
