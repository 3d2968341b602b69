/* The kernel: ordinary loops, annotated, and the same for every target.
 *
 * Cell (e, k) scores event e against k-mer k, and lies on the anti-diagonal e + k + 2. Only a band of WIDTH cells of
 * each anti-diagonal is computed: slot j is cell (event - j, kmer + j). The scores at the two ends of a band decide
 * whether the next lies one k-mer to the right or one event further down. */
#include "abea.h"

#include <aecute.h>
#include <math.h>
#include <stdbool.h>

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int max(int a, int b)
{
    return a > b ? a : b;
}

static int rank_of(const char *kmer)
{
    int rank = 0;
    for (int i = 0; i < KMER; i++)
        rank = 4 * rank + base_code(kmer[i]);
    return rank;
}

/* The rule of Suzuki and Kasahara. */
static bool goes_right(int band, float lower, float upper)
{
    return lower == -INFINITY && upper == -INFINITY ? band % 2 : lower < upper;
}

void abea_fill(int count, const Read reads[count], const char *bases, const float *events, const Level model[RANKS],
               float *mean, float *deviation, float *peak, int *anchors, unsigned char (*moves)[WIDTH], End ends[count])
{
    AE_KERNEL(abea)
    {
        for (int r = 0; r < count; r++) {
            Read read = reads[r];
            AE_SPACE(r);
            AE_INDEPENDENT();
            for (int k = read.first_base; k < read.first_base + read.kmers; k++) {
                Level level = model[rank_of(&bases[k])];
                mean[k] = read.scale * level.mean + read.shift;
                deviation[k] = level.deviation;
                peak[k] = -0.918938f - level.log_deviation;
            }
        }

        for (int r = 0; r < count; r++) {
            Read read = reads[r];
            // NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): only the regions use the last ones
            int last_event = read.first_event + read.events - 1, last_kmer = read.first_base + read.kmers - 1;
            int bands = band_count(&read), last_band = read.first_band + bands - 1;
            // NOLINTEND(clang-analyzer-deadcode.DeadStores)
            AE_SPACE(r);
            AE_INDEPENDENT();
            AE_READS(events[AE_SPAN(read.first_event, last_event)], mean[AE_SPAN(read.first_base, last_kmer)],
                     deviation[AE_SPAN(read.first_base, last_kmer)], peak[AE_SPAN(read.first_base, last_kmer)]);
            AE_WRITES(moves[AE_SPAN(read.first_band, last_band)], anchors[AE_SPAN(read.first_band, last_band)],
                      ends[r]);

            /* The last three bands take turns. Slot j is element j + 1, between two that no path can use. */
            float score[3][WIDTH + 2];
            for (int b = 0; b < 3; b++)
                for (int j = 0; j < WIDTH + 2; j++)
                    score[b][j] = -INFINITY;
            int event = WIDTH / 2, kmer = -1 - WIDTH / 2;
            score[0][-kmer] = 0;
            score[1][-kmer] = (float)read.trim;
            bool went_right = false;
            End end = {-INFINITY, 0};

            for (int b = 2; b < bands; b++) {
                float *band = score[b % 3] + 1;
                const float *previous = score[(b - 1) % 3] + 1, *before = score[(b - 2) % 3] + 1;
                bool right = goes_right(b, previous[0], previous[WIDTH - 1]);
                event += !right;
                kmer += right;
                anchors[read.first_band + b] = kmer;

                /* Only the slots from `first` to `last` are cells of the matrix. The one before the first k-mer drops
                 * all events so far. */
                int first = max(0, max(-kmer, event - (read.events - 1)));
                int last = min(WIDTH - 1, min(read.kmers - 1 - kmer, event));
                for (int j = 0; j < WIDTH; j++)
                    band[j] = -INFINITY;
                if (kmer < 0 && kmer >= -WIDTH && b <= read.events)
                    band[-1 - kmer] = (float)(read.trim * b);

                for (int j = first; j <= last; j++) {
                    int e = read.first_event + event - j, k = read.first_base + kmer + j;
                    AE_SPACE(j);
                    AE_INDEPENDENT();
                    AE_READS(events[e], mean[k], deviation[k], peak[k]);
                    AE_WRITES(moves[read.first_band + b][j]);
                    float emitted = emission(events[e], mean[k], deviation[k], peak[k]);
                    float step = (float)(before[j + right + went_right - 1] + read.step + emitted);
                    float stay = (float)(previous[j + right] + read.stay + emitted);
                    float skip = (float)(previous[j + right - 1] + read.skip);

                    float best = step;
                    unsigned char move = STEP;
                    if (stay >= best) {
                        best = stay;
                        move = STAY;
                    }
                    if (skip >= best) {
                        best = skip;
                        move = SKIP;
                    }
                    band[j] = best;
                    moves[read.first_band + b][j] = move;
                }
                went_right = right;

                /* A path may end at the last k-mer, and drop the events that are left. */
                if (first <= last && kmer + last == read.kmers - 1) {
                    float total = (float)(band[last] + (read.events - (event - last)) * read.trim);
                    if (total > end.score)
                        end = (End){total, event - last};
                }
            }
            ends[r] = end;
        }
    }
}
