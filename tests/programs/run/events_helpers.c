/* Adaptive banded event alignment in helpers and structs. Bands are copied along, each cell ranks its k-mer and takes a
 * logarithm, shapes are checked, and the traceback is part of the kernel. */
/* opencl has its own math */
#include <aecute.h>

#include "../nanopore.h"

typedef struct {
    int event, kmer;
    float score[W];
} Band;

typedef struct {
    const char *bases;
    const float *events;
    int n_kmers, n_events;
    float scale, shift;
    double step, stay;
} Read;

typedef struct {
    float score;
    uint8_t move;
} Cell;

static int rank_of(const char *kmer)
{
    int rank = 0;
    for (int i = 0; i < K; i++)
        switch (kmer[i]) {
        case 'C':
            rank = rank << 2 | 1;
            break;
        case 'G':
            rank = rank << 2 | 2;
            break;
        case 'T':
            rank = rank << 2 | 3;
            break;
        default:
            rank <<= 2;
        }
    return rank;
}

static float emission(const Read *read, const Level *model, int event, int kmer)
{
    Level level = model[rank_of(read->bases + kmer)];
    float z = (read->events[event] - (read->scale * level.mean + read->shift)) / level.stdv;
    return -0.918938f - logf(level.stdv) + -0.5f * z * z;
}

static float score_at(const Band *band, int kmer)
{
    unsigned slot = (unsigned)(kmer - band->kmer);
    return slot < W ? band->score[slot] : -INFINITY;
}

static Cell better(Cell cell, float score, uint8_t move)
{
    return score >= cell.score ? (Cell){score, move} : cell;
}

static void fill_band(const Read *read, const Level *model, const Band *older, const Band *old, Band *band,
                      uint8_t *moves)
{
    for (int j = 0; j < W; j++) {
        int event = band->event - j, kmer = band->kmer + j;
        Cell cell = {-INFINITY, 0};
        if (event >= 0 && event < read->n_events && kmer >= 0 && kmer < read->n_kmers) {
            float emitted = emission(read, model, event, kmer);
            cell.score = (float)(score_at(older, kmer - 1) + read->step + emitted);
            cell = better(cell, (float)(score_at(old, kmer) + read->stay + emitted), 1);
            cell = better(cell, (float)(score_at(old, kmer - 1) + LP_SKIP), 2);
        } else if (kmer == -1 && event >= 0 && event < read->n_events) {
            cell.score = (float)(LP_TRIM * (event + 1));
        }
        band->score[j] = cell.score;
        moves[j] = cell.move;
    }
}

/* Returns the event at which the best path ends, or -1. */
static int fill(const Read *read, const Level *model, uint8_t (*moves)[W], int *corners)
{
    Band older = {W / 2 - 1, -1 - W / 2, {0}}, old = {W / 2, -1 - W / 2, {0}}, band;
    for (int j = 0; j < W; j++)
        older.score[j] = old.score[j] = -INFINITY;
    older.score[W / 2] = 0;
    old.score[W / 2] = (float)LP_TRIM;
    float best = -INFINITY;
    int end = -1;
    for (int b = 2; b < read->n_events + read->n_kmers + 2; b++) {
        int right = isinf(old.score[0]) && isinf(old.score[W - 1]) ? b % 2 : old.score[0] < old.score[W - 1];
        band.event = old.event + 1 - right;
        corners[b] = band.kmer = old.kmer + right;
        fill_band(read, model, &older, &old, &band, moves[b]);
        int event = b - 1 - read->n_kmers;
        float total = (float)(score_at(&band, read->n_kmers - 1) + (read->n_events - event) * LP_TRIM);
        if (event >= 0 && total > best) {
            best = total;
            end = event;
        }
        older = old;
        old = band;
    }
    return end;
}

static void align(Reads in, int n_bases, int n_events, int n_bands, uint8_t (*moves)[W], int *corners, int *skips)
{
    const char *bases = in.bases;
    const float *events = in.events;
    const Level *model = in.model;
    AE_KERNEL(align)
    AE_SHAPE(bases, n_bases)
    AE_SHAPE(events, n_events)
    AE_SHAPE(model, RANKS)
    AE_SHAPE(moves, n_bands, W)
    AE_SHAPE(corners, n_bands)
    for (int r = 0; r < READS; r++) {
        int first = in.band_offsets[r], last = in.band_offsets[r + 1] - 1, count = 0;
        AE_SPACE(r);
        AE_INDEPENDENT();
        AE_READS(moves[AE_SPAN(first, last)], corners[AE_SPAN(first, last)]);
        AE_WRITES(moves[AE_SPAN(first, last)], corners[AE_SPAN(first, last)], skips[r]);
        Read read = {bases + in.base_offsets[r],
                     events + in.event_offsets[r],
                     in.base_offsets[r + 1] - in.base_offsets[r] - K + 1,
                     in.event_offsets[r + 1] - in.event_offsets[r],
                     in.scale[r],
                     in.shift[r],
                     in.step[r],
                     in.stay[r]};
        for (int event = fill(&read, model, moves + first, corners + first), kmer = read.n_kmers - 1;
             event >= 0 && kmer >= 0;) {
            int band = first + event + kmer + 2, move = moves[band][kmer - corners[band]];
            count += move == 2;
            event -= move != 2;
            kmer -= move != 1;
        }
        skips[r] = count;
    }
}

int main(int argc, char **argv)
{
    Reads reads = simulate_reads(size_argument(argc, argv, 230));
    int n_bands = reads.band_offsets[READS], *corners = allocate(n_bands, sizeof *corners), skips[READS];
    uint8_t(*moves)[W] = allocate(n_bands, W);
    align(reads, reads.base_offsets[READS], reads.event_offsets[READS], n_bands, moves, corners, skips);
    PRINT_ARRAY(moves, n_bands);
    PRINT_ARRAY(skips, READS);
}
