/* Adaptive banded event alignment that keeps every band, and each band's corner, in memory. Conditions stand in for
 * padding, and the model is gathered for every cell. */
#include <aecute.h>

#include "../nanopore.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define VALID(offset) ((offset) >= 0 && (offset) < W)
#define AT(array, band, offset) array[(size_t)(band) * W + (offset)]

typedef struct {
    int event, kmer;
} Corner;

static void fill(const Reads *in, float *all_bands, uint8_t *all_moves, Corner *all_corners)
{
    AE_KERNEL(fill)
    for (int r = 0; r < READS; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        const float *events = in->events + in->event_offsets[r];
        const int *ranks = in->ranks + in->base_offsets[r];
        int n_events = in->event_offsets[r + 1] - in->event_offsets[r];
        int n_kmers = in->base_offsets[r + 1] - in->base_offsets[r] - K + 1;
        float *bands = all_bands + (size_t)in->band_offsets[r] * W;
        uint8_t *moves = all_moves + (size_t)in->band_offsets[r] * W;
        Corner *corner = all_corners + in->band_offsets[r];

        for (int i = 0; i < 2 * W; i++)
            bands[i] = -INFINITY;
        corner[0] = (Corner){W / 2 - 1, -1 - W / 2};
        corner[1] = (Corner){W / 2, -1 - W / 2};
        AT(bands, 0, W / 2) = 0;
        AT(bands, 1, W / 2) = (float)LP_TRIM;
        for (int b = 2; b < n_events + n_kmers + 2; b++) {
            float low = AT(bands, b - 1, 0), high = AT(bands, b - 1, W - 1);
            corner[b] = corner[b - 1];
            if (low == -INFINITY && high == -INFINITY ? b % 2 == 1 : low < high)
                corner[b].kmer++;
            else
                corner[b].event++;
            for (int offset = 0; offset < W; offset++)
                AT(bands, b, offset) = -INFINITY;
            int trim = -1 - corner[b].kmer;
            if (VALID(trim) && corner[b].event - trim < n_events)
                AT(bands, b, trim) = (float)(LP_TRIM * (corner[b].event - trim + 1));

            int first = MAX(-corner[b].kmer, corner[b].event - (n_events - 1));
            first = MAX(first, 0);
            int end = MIN(n_kmers - corner[b].kmer, corner[b].event + 1);
            end = MIN(end, W);
            for (int offset = first; offset < end; offset++) {
                int event = corner[b].event - offset, kmer = corner[b].kmer + offset;
                int above = corner[b - 1].event - (event - 1), left = kmer - 1 - corner[b - 1].kmer;
                int diagonal = kmer - 1 - corner[b - 2].kmer;
                float from_above = VALID(above) ? AT(bands, b - 1, above) : -INFINITY;
                float from_left = VALID(left) ? AT(bands, b - 1, left) : -INFINITY;
                float from_diagonal = VALID(diagonal) ? AT(bands, b - 2, diagonal) : -INFINITY;

                const Level *level = &in->model[ranks[kmer]];
                float z = (events[event] - (in->scale[r] * level->mean + in->shift[r])) / level->stdv;
                float emission = -0.918938f - level->log_stdv + -0.5f * z * z;
                float step = (float)(from_diagonal + in->step[r] + emission);
                float stay = (float)(from_above + in->stay[r] + emission);
                float skip = (float)(from_left + LP_SKIP);

                float best = stay > step ? stay : step;
                uint8_t move = best == stay ? 1 : 0;
                best = skip > best ? skip : best;
                move = best == skip ? 2 : move;
                AT(bands, b, offset) = best;
                AT(moves, b, offset) = move;
            }
        }
    }
}

int main(int argc, char **argv)
{
    Reads reads = simulate_reads(size_argument(argc, argv, 230));
    size_t count = reads.band_offsets[READS];
    float *bands = allocate(count * W, sizeof *bands);
    uint8_t *moves = allocate(count * W, 1);
    Corner *corners = allocate(count, sizeof *corners);
    fill(&reads, bands, moves, corners);
    PRINT_ARRAY(bands, count * W);
    PRINT_ARRAY(moves, count * W);
    PRINT_ARRAY(corners, count);
}
