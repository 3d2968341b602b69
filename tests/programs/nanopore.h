/* Simulated nanopore reads, for the programs that each align them to their k-mers in a way of their own. */
#ifndef NANOPORE_H
#define NANOPORE_H

#include "support.h"

enum { K = 6, RANKS = 4096, W = 100, READS = 5 };

typedef struct {
    float mean, stdv, log_stdv;
} Level;

/* Read r has the elements from offset r up to offset r + 1. */
typedef struct {
    int base_offsets[READS + 1], event_offsets[READS + 1], band_offsets[READS + 1];
    char *bases;
    int *ranks; /* of the k-mer that starts at each base */
    float *events;
    Level *model;
    float scale[READS], shift[READS];
    double step[READS], stay[READS];
} Reads;

#define LP_SKIP (-23.025850929940457)
#define LP_TRIM (-4.605170185988091)

static inline void simulate_read(Reads *reads, int r, int kmers)
{
    int first = reads->base_offsets[r], events = reads->event_offsets[r], rank = 0;
    reads->scale[r] = 0.95f + 0.1f * random_unit();
    reads->shift[r] = 10 * random_unit();
    for (int i = 0; i < kmers + K - 1; i++) {
        int code = random_below(4);
        reads->bases[first + i] = "ACGT"[code];
        rank = (4 * rank + code) % RANKS;
        if (i < K - 1)
            continue;
        reads->ranks[first + i - (K - 1)] = rank;
        for (int stays = i == K - 1 ? 1 : (random_below(i / 64 % 2 ? 40 : 20) + 9) / 10; stays > 0; stays--)
            reads->events[events++] = reads->scale[r] * reads->model[rank].mean + reads->shift[r] + random_unit();
    }
    reads->base_offsets[r + 1] = first + kmers + K - 1;
    reads->event_offsets[r + 1] = events;
    events -= reads->event_offsets[r];
    reads->band_offsets[r + 1] = reads->band_offsets[r] + events + kmers + 2;
    reads->stay[r] = log(1 - 1 / ((double)events / kmers + 1));
    reads->step[r] = log(1 - 1e-10 - exp(reads->stay[r]));
}

/* The longest has `longest` k-mers. */
static inline Reads simulate_reads(int longest)
{
    size_t room = (size_t)READS * (longest + K);
    Reads reads = {.bases = allocate(room, 1),
                   .ranks = allocate(room, sizeof(int)),
                   .events = allocate(4 * room, sizeof(float)),
                   .model = allocate(RANKS, sizeof(Level))};
    for (int rank = 0; rank < RANKS; rank++) {
        reads.model[rank].mean = 60 + 60 * random_unit();
        reads.model[rank].stdv = 1.5f + random_unit();
        reads.model[rank].log_stdv = logf(reads.model[rank].stdv);
    }
    for (int r = 0; r < READS; r++)
        simulate_read(&reads, r, 1 + (longest - 1) / (1 + r * 3 % READS));
    return reads;
}

#endif
