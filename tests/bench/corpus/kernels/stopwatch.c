/* Runs a corpus program several times in one process, and prints on stderr the least time that each kernel took in a
 * run, and its launches in one. Its arguments are the program's size and the number of runs. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_KERNELS = 64 };

static struct {
    const char *name;
    double in_this_run, least;
    long launches;
} kernels[MAX_KERNELS];
static int kernel_count;

/* Other programs on the machine do not count on this clock. */
double stopwatch_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void stopwatch_add(const char *kernel, double started)
{
    double seconds = stopwatch_now() - started;
    int i = 0;
    while (i < kernel_count && strcmp(kernels[i].name, kernel) != 0)
        i++;
    if (i == MAX_KERNELS)
        abort();
    kernel_count += i == kernel_count;
    kernels[i].name = kernel;
    kernels[i].in_this_run += seconds;
    kernels[i].launches++;
}

void *stopwatch_calloc(size_t count, size_t size)
{
    enum { PAGE = 4096 };
    volatile char *block = calloc(count, size);
    for (size_t at = 0; block && at < count * size; at += PAGE)
        block[at] = 0;
    return (void *)block;
}

int main(int argc, char **argv)
{
    long runs = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    for (long run = 0; run < runs; run++) {
        program_main(2, argv);
        for (int i = 0; i < kernel_count; i++) {
            if (run == 0 || kernels[i].in_this_run < kernels[i].least)
                kernels[i].least = kernels[i].in_this_run;
            kernels[i].in_this_run = 0;
        }
    }
    for (int i = 0; runs > 0 && i < kernel_count; i++)
        fprintf(stderr, "%s %.9f %ld\n", kernels[i].name, kernels[i].least, kernels[i].launches / runs);
}
