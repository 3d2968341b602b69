/* Windows whose first iterations prepare the rest, whose maxima tie, and whose narrow extremes start at a type's end.
 */
#define _DEFAULT_SOURCE
#include <aecute.h>

#include "../pages.h"
#include "../support.h"

enum { W = 48, STEPS = 90, READS = 3, N = 60 };

/* The iterations before the samples start leave a value that the others load. */
static void lead_in(const int *tops, const float *samples, float (*out)[W], float *level)
{
    AE_KERNEL(lead_in)
    for (int r = 0; r < READS; r++)
        for (int step = 0; step < STEPS; step++) {
            int top = tops[step];
            for (int j = 0; j < W; j++) {
                if (top + j < 0)
                    level[r] = (float)(step + j);
                else
                    out[r * STEPS + step][j] = samples[top + j] * samples[top + j + 1] + level[r];
            }
        }
}

/* The first cell is the offset of the others. */
static void first_cell(const int *tops, const int *samples, int (*out)[W])
{
    AE_KERNEL(first_cell)
    for (int r = 0; r < READS; r++) {
        int row[W + 1] = {0};
        for (int step = 0; step < STEPS; step++) {
            int top = tops[step];
            for (int j = 0; j < W; j++) {
                int k = top + j;
                if (k < 0) {
                    row[W] = (row[W] + r + 1) % 7;
                    continue;
                }
                row[j] = samples[k + row[W]] + samples[k] * 3;
                out[r * STEPS + step][j] = row[j];
            }
        }
    }
}

static void follow_peak(const int *samples, int (*path)[STEPS], int (*last)[STEPS])
{
    AE_KERNEL(follow_peak)
    for (int r = 0; r < READS; r++) {
        int top = r;
        for (int step = 0; step < STEPS; step++) {
            int best = -1, at = 0, worst = 99, worst_at = 0;
            for (int j = 0; j < W - 5; j++) {
                int value = samples[top + j] / 30;
                if (value > best)
                    best = value, at = j;
                if (value <= worst)
                    worst = value, worst_at = j;
            }
            path[r][step] = at;
            last[r][step] = worst_at;
            top = (top + at + 7) % N;
        }
    }
}

/* The tested value changes within the guard. */
static void moved_in_guard(const int *tops, const int *samples, int (*out)[W])
{
    AE_KERNEL(moved_in_guard)
    for (int r = 0; r < READS; r++)
        for (int step = 1; step < STEPS; step++)
            for (int j = 0; j < W; j++) {
                int k = tops[step] + j;
                unsigned u = (unsigned)k;
                k -= 3;
                if (u < N)
                    out[r * STEPS + step][j] = samples[u] + k + out[r * STEPS + step - 1][j];
            }
}

static void narrow_extremes(int n, const uint8_t *bytes)
{
    uint16_t least = UINT16_MAX;
    uint8_t lowest = UINT8_MAX;
    int8_t highest = INT8_MIN;
    AE_KERNEL(narrow_extremes)
    {
        for (int i = 0; i < n; i++)
            least = least < bytes[i] + 3 ? least : (uint16_t)(bytes[i] + 3);
        for (int i = 0; i < n; i++)
            lowest = (bytes[i] & 63) + 5 < lowest ? (uint8_t)((bytes[i] & 63) + 5) : lowest;
        for (int i = 0; i < n; i++)
            highest = (bytes[i] & 63) > highest ? (int8_t)(bytes[i] & 63) : highest;
    }
    printf("%d %d %d\n", least, lowest, highest);
}

/* The window wanders over both ends of memory, and its table is gathered. */
static void wander(int n, const int *tops, const uint8_t *codes, const float *table, float (*out)[W])
{
    AE_KERNEL(wander)
    for (int r = 0; r < READS; r++) {
        float total = (float)r;
        for (int step = 0; step < STEPS; step++) {
            int top = tops[step] + (total > 3);
            float *row = out[r * STEPS + step];
            for (int j = 0; j < W; j++) {
                int k = top + j;
                if (k < 0 || k + 1 >= n)
                    continue;
                row[j] = table[codes[k] * 4 + codes[k + 1]] / (total + 1) + (k > 0 ? table[codes[k - 1]] : 0);
            }
            total = row[W / 2] * 4;
        }
    }
}

int main(void)
{
    int *tops = allocate(STEPS, sizeof *tops), *samples = random_ints(N + 2 * W, 100);
    for (int step = 0; step < STEPS; step++)
        tops[step] = step % 9 ? tops[step - 1] + random_below(5) - 2 : random_below(N) - 30;
    float(*reals)[W] = allocate((size_t)READS * STEPS, sizeof *reals), *levels = random_floats(READS);
    lead_in(tops, random_floats(N + 2 * W), reals, levels);
    PRINT_ARRAY(reals, READS * STEPS);
    int(*cells)[W] = allocate((size_t)READS * STEPS, sizeof *cells), path[READS][STEPS], last[READS][STEPS];
    first_cell(tops, samples, cells);
    PRINT_ARRAY(cells, READS * STEPS);
    follow_peak(samples, path, last);
    PRINT_ARRAY(path, READS);
    PRINT_ARRAY(last, READS);
    moved_in_guard(tops, samples, cells);
    PRINT_ARRAY(cells, READS * STEPS);
    narrow_extremes(777, random_bytes(777, 256));
    uint8_t *codes = before_fence(N);
    for (int i = 0; i < N; i++)
        codes[i] = (uint8_t)random_below(4);
    wander(N, tops, codes, random_floats(16), reals);
    PRINT_ARRAY(reals, READS * STEPS);
}
