/* Adaptive banded event alignment in three arrays whose pointers rotate. One loop visits every slot and tests what it
 * is, the end is found within that loop, and declared regions bound what the scores steer. */
#include <aecute.h>

#include "../nanopore.h"

static void fill(int n, const int *base_at, const int *event_at, const int *band_at, const int *ranks,
                 const float *events, const Level model[RANKS], const float *scale, const float *shift,
                 const double *lp_step, const double *lp_stay, uint8_t *moves, float *end_score, int *end_event)
{
    AE_KERNEL(fill)
    for (int r = 0; r < n; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        AE_READS(events[AE_SPAN(event_at[r], event_at[r + 1] - 1)], ranks[AE_SPAN(base_at[r], base_at[r + 1] - 1)]);
        AE_WRITES(moves[AE_SPAN(band_at[r] * W, band_at[r + 1] * W - 1)], end_score[r], end_event[r]);
        int n_events = event_at[r + 1] - event_at[r], n_kmers = base_at[r + 1] - base_at[r] - K + 1;
        float one[W], two[W], three[W], *older = one, *old = two, *now = three;
        for (int j = 0; j < W; j++) {
            older[j] = j == W / 2 ? 0 : -INFINITY;
            old[j] = j == W / 2 ? (float)LP_TRIM : -INFINITY;
        }
        int p = W / 2, q = -1 - W / 2, q_old = q, q_older, best_event = 0;
        float best_score = -INFINITY;
        for (int b = 2; b < n_events + n_kmers + 2; b++) {
            q_older = q_old;
            q_old = q;
            if (old[0] == -INFINITY && old[W - 1] == -INFINITY ? b & 1 : old[0] < old[W - 1])
                q++;
            else
                p++;
            int a = q - q_old, c = q - q_older;
            for (int j = 0; j < W; j++) {
                int e = p - j, k = q + j;
                if (e < 0 || e >= n_events || k < -1 || k >= n_kmers) {
                    now[j] = -INFINITY;
                    continue;
                }
                if (k == -1) {
                    now[j] = (float)(LP_TRIM * (e + 1));
                    continue;
                }
                Level level = model[ranks[base_at[r] + k]];
                float z = (events[event_at[r] + e] - (scale[r] * level.mean + shift[r])) / level.stdv;
                float emission = -0.918938f - level.log_stdv + -0.5f * z * z;
                float up = j + a < W ? old[j + a] : -INFINITY, left = j + a > 0 ? old[j + a - 1] : -INFINITY;
                float diagonal = j + c > 0 && j + c <= W ? older[j + c - 1] : -INFINITY;
                float d = (float)(diagonal + lp_step[r] + emission), u = (float)(up + lp_stay[r] + emission);
                float l = (float)(left + LP_SKIP);
                int move = l >= u && l >= d ? 2 : u >= d ? 1 : 0;
                now[j] = move == 2 ? l : move == 1 ? u : d;
                moves[(band_at[r] + b) * W + j] = (uint8_t)move;
                if (k == n_kmers - 1) {
                    float total = (float)(now[j] + (n_events - e) * LP_TRIM);
                    if (total > best_score) {
                        best_score = total;
                        best_event = e;
                    }
                }
            }
            float *free_band = older;
            older = old;
            old = now;
            now = free_band;
        }
        end_score[r] = best_score;
        end_event[r] = best_event;
    }
}

int main(int argc, char **argv)
{
    Reads in = simulate_reads(size_argument(argc, argv, 230));
    uint8_t *moves = allocate((size_t)in.band_offsets[READS] * W, 1);
    float end_score[READS];
    int end_event[READS];
    fill(READS, in.base_offsets, in.event_offsets, in.band_offsets, in.ranks, in.events, in.model, in.scale, in.shift,
         in.step, in.stay, moves, end_score, end_event);
    PRINT_ARRAY(moves, in.band_offsets[READS] * W);
    PRINT_ARRAY(end_score, READS);
    PRINT_ARRAY(end_event, READS);
}
