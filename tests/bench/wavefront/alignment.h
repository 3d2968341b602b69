/* The alignment example beside the libraries that are written for that job. */
#pragma once

#include "examples/align/scheme.h"

#include <glib.h>

#define DNA "ACGT"

/* Pairs of sequences, in the example's codes. */
typedef struct {
    const Scheme *scheme;
    int count;
    const Pair *pairs;
    const char *queries, *refs;
} Workload;

/* One way to find the best score of each pair. */
typedef struct {
    const char *name;
    void (*align)(const Workload *workload, const void *kernel, int *scores);
    const void *kernel;
} Aligner;

char *random_letters(GRand *random, int length, const char *alphabet);
/* As long as the original, and about nine tenths alike. */
char *mutated(GRand *random, const char *original, int length, const char *alphabet);

/* `data` is the folder of real inputs, or NULL. */
void compare_aligners(const char *data);

/* From peers/. The first ends with an entry that has no name. */
extern const Aligner parasail_aligners[], ssw_aligner;
/* Puts BLOSUM62 into the scheme's matrix. */
void load_blosum62(Scheme *scheme);
