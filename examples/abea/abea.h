/* Adaptive banded event alignment: matches the events of a nanopore read to the k-mers of its bases. */
#ifndef ABEA_H
#define ABEA_H

enum { KMER = 6, RANKS = 1 << (2 * KMER), WIDTH = 100 };

/* How a cell was reached: from the event and the k-mer before, from the event before, or from the k-mer before. */
enum { STEP, STAY, SKIP };

/* The current that the pore shows for one k-mer. */
typedef struct {
    float mean, deviation, log_deviation;
} Level;

/* The reads of a batch lie one after the other in each array. A read has kmers + KMER - 1 bases, and events + kmers + 2
 * bands. */
typedef struct {
    int first_base, kmers;
    int first_event, events;
    int first_band;
    float scale, shift;            /* from the model's currents to this read's */
    double step, stay, skip, trim; /* the logarithms of the probabilities of the moves, and of dropping an event */
} Read;

/* Where the best path meets the last k-mer. The score is -INFINITY if none does. */
typedef struct {
    float score;
    int event;
} End;

typedef struct {
    int event, kmer;
} Pair;

/* The pairs lie at the end of as many elements as the read has bands. */
typedef struct {
    int pairs, longest_skip;
    double emissions;
} Path;

static inline int base_code(char base)
{
    return base == 'C' ? 1 : base == 'G' ? 2 : base == 'T' ? 3 : 0;
}

static inline int band_count(const Read *read)
{
    return read->events + read->kmers + 2;
}

/* The logarithm of a normal density. `peak` is that at the mean. */
static inline float emission(float event, float mean, float deviation, float peak)
{
    float z = (event - mean) / deviation;
    return peak + -0.5f * z * z;
}

/* Gives each k-mer, at the index of its first base, its mean, deviation and peak; each band the k-mer of its first
 * slot and the moves of its cells; and each read its end. */
void abea_fill(int count, const Read reads[count], const char *bases, const float *events, const Level model[RANKS],
               float *mean, float *deviation, float *peak, int *anchors, unsigned char (*moves)[WIDTH],
               End ends[count]);

/* Follows the moves back from each end. */
void abea_trace(int count, const Read reads[count], const float *events, const float *mean, const float *deviation,
                const float *peak, const int *anchors, const unsigned char (*moves)[WIDTH], const End ends[count],
                Pair *pairs, Path paths[count]);

#endif
