/* The builds of one corpus program, with a stopwatch around each kernel. */
#ifndef BENCH_CORPUS_BUILDS_H
#define BENCH_CORPUS_BUILDS_H

#include <glib.h>

/* PLAIN has the same compiler and flags as OURS. The peers may also fuse multiplications with additions. */
typedef enum { OURS, PLAIN, GCC, CLANG, WITH_POLLY, BUILDS } Build;

typedef struct {
    GPtrArray *kernels;         /* their names, in the order in which they first ran */
    GArray *seconds, *launches; /* double */
    double total, wall;
    char *output;
} Timing;

/* Whether this machine has its compiler. */
gboolean build_exists(Build build);
/* Does nothing if the build is newer than the program and, for ours, than the tools. */
void build_program(const char *path, Build build);
/* NULL if the program fails at this size. */
Timing *time_program(const char *path, Build build, int size, int runs);
void timing_free(Timing *timing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timing, timing_free)
/* Runs `aecute-gen --tune` on a program that has been built. Returns its value for AECUTE_TILE. */
char *tune_program(const char *path, int size);
/* Of the plain `aecute-cc -O2`, in seconds. */
double time_compilation(const char *path);

#endif
