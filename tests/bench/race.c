/* Interleaved timing. */
#include "tests/bench/race.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FEWEST_ROUNDS = 5, MOST_ROUNDS = 21 };
static const double SAMPLE_SECONDS = 0.004;  /* A short job is repeated until a sample takes this long. */
static const double LONG_JOB_SECONDS = 0.05; /* What the job before it left in the cache no longer matters. */
static const double RACE_SECONDS = 3;

typedef struct {
    long repeats;
    bool warms_up;
    double samples[MOST_ROUNDS];
} Lane;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double seconds_for(const Job *job, long repeats)
{
    double start = seconds_now();
    for (long i = 0; i < repeats; i++)
        job->run(job->context);
    return seconds_now() - start;
}

static Lane calibrate(const Job *job)
{
    Lane lane = {.repeats = 1};
    double seconds;
    while ((seconds = seconds_for(job, lane.repeats)) < SAMPLE_SECONDS)
        lane.repeats *= 2;
    lane.warms_up = seconds < LONG_JOB_SECONDS;
    return lane;
}

static double sample(const Job *job, const Lane *lane)
{
    if (lane->warms_up)
        job->run(job->context);
    return seconds_for(job, lane->repeats) / (double)lane->repeats;
}

void race(Job *jobs, size_t count)
{
    Lane lanes[count];
    memset(lanes, 0, sizeof lanes);
    for (size_t i = 0; i < count; i++)
        if (jobs[i].run)
            lanes[i] = calibrate(&jobs[i]);
    size_t rounds = 0;
    double end = seconds_now() + RACE_SECONDS;
    for (; rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && seconds_now() < end); rounds++)
        for (size_t i = 0; i < count; i++)
            if (jobs[i].run)
                lanes[i].samples[rounds] = sample(&jobs[i], &lanes[i]);
    for (size_t i = 0; i < count; i++)
        jobs[i].seconds = jobs[i].run ? median(lanes[i].samples, rounds) : NAN;
}
