/* Adaptive banded event alignment with a kernel for each read: once with padded rows and the inner loop as a space, and
 * once with pointers that rotate and bounds that branches clamp. */
#include <aecute.h>

#include "../nanopore.h"

typedef struct {
    int n_kmers, n_events;
    const Level *levels;
    const float *events;
    double step, stay;
} Read;

static inline float cell(const Read *read, int e, int k, float diagonal, float up, float left, uint8_t *move)
{
    float z = (read->events[e] - read->levels[k].mean) / read->levels[k].stdv;
    float emission = -0.918938f - read->levels[k].log_stdv + -0.5f * z * z;
    float step = (float)(diagonal + read->step + emission), stay = (float)(up + read->stay + emission);
    float skip = (float)(left + LP_SKIP), best = fmaxf(step, fmaxf(stay, skip));
    *move = best == skip ? 2 : best == stay;
    return best;
}

static void fill_rows(Read read, float rows[][W + 2], uint8_t moves[][W])
{
    int p = W / 2, q = -1 - W / 2, last_step = 0;
    AE_KERNEL(rows)
    for (int b = 2; b < read.n_events + read.n_kmers + 2; b++) {
        int step = rows[b - 1][1] == rows[b - 1][W] ? b % 2 : rows[b - 1][1] < rows[b - 1][W];
        p += 1 - step;
        q += step;
        for (int j = 0; j < W; j++) {
            AE_SPACE(j);
            AE_INDEPENDENT();
            int inside = j <= p && p - j < read.n_events && q + j >= 0 && q + j < read.n_kmers;
            if (inside)
                rows[b][j + 1] = cell(&read, p - j, q + j, rows[b - 2][j + step + last_step], rows[b - 1][j + step + 1],
                                      rows[b - 1][j + step], &moves[b][j]);
        }
        last_step = step;
    }
}

static void fill_rotating(Read read, uint8_t *moves)
{
    AE_KERNEL(rotating)
    {
        float one[W + 2], two[W + 2], three[W + 2], *older = one, *old = two, *now = three;
        for (int j = 0; j < W + 2; j++)
            one[j] = two[j] = three[j] = -INFINITY;
        older[W / 2 + 1] = 0;
        int p = W / 2, q = -1 - W / 2, last_step = 0;
        for (int b = 2; b < read.n_events + read.n_kmers + 2; b++) {
            int step = old[1] == old[W] ? b % 2 : old[1] < old[W];
            if (step)
                q++;
            else
                p++;
            int first = -q, end = read.n_kmers - q;
            if (first < p - read.n_events + 1)
                first = p - read.n_events + 1;
            if (first < 0)
                first = 0;
            if (end > p + 1)
                end = p + 1;
            if (end > W)
                end = W;
            for (int j = 1; j <= W; j++)
                now[j] = -INFINITY;
            for (int j = first; j < end; j++)
                now[j + 1] = cell(&read, p - j, q + j, older[j + step + last_step], old[j + step + 1], old[j + step],
                                  moves + b * W + j);
            float *free_band = older;
            older = old;
            old = now;
            now = free_band;
            last_step = step;
        }
    }
}

int main(int argc, char **argv)
{
    Reads in = simulate_reads(size_argument(argc, argv, 230));
    int n_kmers = in.base_offsets[1] - K + 1, n_bands = in.band_offsets[1];
    Level *levels = allocate(n_kmers, sizeof *levels);
    for (int k = 0; k < n_kmers; k++) {
        levels[k] = in.model[in.ranks[k]];
        levels[k].mean = in.scale[0] * levels[k].mean + in.shift[0];
    }
    Read read = {n_kmers, in.event_offsets[1], levels, in.events, in.step[0], in.stay[0]};
    float(*rows)[W + 2] = allocate(n_bands, sizeof *rows);
    uint8_t(*moves)[W] = allocate(n_bands, W), *flat_moves = allocate(n_bands, W);
    for (int b = 0; b < n_bands; b++)
        for (int j = 0; j < W + 2; j++)
            rows[b][j] = b == 0 && j == W / 2 + 1 ? 0 : -INFINITY;
    fill_rows(read, rows, moves);
    fill_rotating(read, flat_moves);
    PRINT_ARRAY(rows, n_bands);
    PRINT_ARRAY(moves, n_bands);
    PRINT_ARRAY(flat_moves, n_bands * W);
}
