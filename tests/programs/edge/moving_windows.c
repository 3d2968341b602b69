/* Short inner loops whose windows the data moves: up, down and by leaps, over memory that ends where they do, and
 * through pointers that are sometimes the same. */
#include <aecute.h>

#include "../support.h"

enum { W = 37, N = 900, STEPS = 700 };

/* What is kept from one step to the next must follow every kind of move, and a table that changes must not be kept. */
static void wander(const int *leaps, const int *keys, const float *table, float *changing, float (*out)[W])
{
    AE_KERNEL(wander)
    {
        int top = -5;
        for (int step = 0; step < STEPS; step++) {
            top += leaps[step];
            changing[step % 16] += 1;
            for (int j = 0; j < W; j++) {
                int at = top + j;
                if (at >= 0 && at < N)
                    out[step][j] = table[keys[at]] / 3 + changing[keys[at] % 16] + (float)j;
                else
                    out[step][j] = -1;
            }
        }
    }
}

/* Running an iteration twice would add twice, and a shift within one array is a recurrence. */
static void sometimes_the_same(const int *choices, int *out)
{
    AE_KERNEL(sometimes_the_same)
    {
        int one[W + 1], two[W + 1], *from = one, *to = two, total = 0, best = -1, best_at = 0;
        for (int j = 0; j <= W; j++)
            one[j] = two[j] = j % 5;
        for (int step = 0; step < STEPS; step++) {
            int shift = choices[step] % 2, end = W - choices[step] % 29;
            for (int j = 0; j < (end < W ? end : W); j++) {
                to[j + 1] = (from[j + shift] + step) % 101;
                total += to[j + 1];
                if (to[j + 1] > best) {
                    best = to[j + 1];
                    best_at = 100 * step + j;
                }
            }
            from = to;
            to = choices[step] % 3 ? one : two;
        }
        for (int j = 0; j <= W; j++)
            out[j] = one[j] - 3 * two[j];
        out[0] = total + best_at;
    }
}

static void rows_in_turn(const int *choices, short rows[3][W], int *greatest)
{
    AE_KERNEL(rows_in_turn)
    for (int step = 0, now = 0; step < STEPS; step++) {
        int before = now, top = 0;
        now = choices[step] % 3;
        for (int j = choices[step] % 7 > 0 ? choices[step] % 7 : 0; j < W; j++) {
            rows[now][j] = (short)((rows[before][j] + j) & 1023);
            top = rows[now][j] > top ? rows[now][j] : top;
        }
        greatest[step] = top;
    }
}

/* Two entries of the table are the same array. */
static void table_of_rows(const int *choices, int *out)
{
    AE_KERNEL(table_of_rows)
    {
        int one[W + 1] = {1}, two[W + 1] = {2}, *rows[3] = {one, two, one};
        for (int step = 0; step < STEPS; step++)
            for (int j = 0; j < W; j++)
                if (j != step)
                    rows[step % 3][j + 1] = (rows[(step + 1) % 3][j + choices[step] % 2] + j) % 97;
        for (int j = 0; j <= W; j++)
            out[j] = one[j] - two[j];
    }
}

/* Each iteration reads back its own slice; the slices are in no order. */
static void slices(int count, const size_t *start, const int *length, int *sums)
{
    AE_KERNEL(slices)
    for (int r = 0; r < count; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        int *own = sums + start[r];
        own[0] = r;
        for (int i = 1; i < length[r]; i++)
            own[i] = own[i - 1] + i;
    }
}

int main(void)
{
    int *leaps = allocate(STEPS, sizeof *leaps), *keys = random_ints(N, 50), *choices = random_ints(STEPS, 1000);
    for (int step = 0; step < STEPS; step++)
        leaps[step] = step % 97 == 96 ? random_below(160) - 80 : random_below(7) * (step < 360 ? 1 : -1) - step % 2;
    float *table = random_floats(50), *changing = random_floats(16), (*out)[W] = allocate(STEPS, sizeof *out);
    wander(leaps, keys, table, changing, out);
    PRINT_ARRAY(out, STEPS);

    int same[W + 1], greatest[STEPS];
    sometimes_the_same(choices, same);
    PRINT_ARRAY(same, W + 1);
    table_of_rows(choices, same);
    PRINT_ARRAY(same, W + 1);
    short rows[3][W] = {{1, 2, 3}};
    rows_in_turn(choices, rows, greatest);
    PRINT_ARRAY(rows, 3);
    PRINT_ARRAY(greatest, STEPS);

    int *sums = allocate(100, sizeof *sums);
    slices(4, (const size_t[]){60, 0, 99, 20}, (const int[]){39, 20, 1, 7}, sums);
    PRINT_ARRAY(sums, 100);
}
