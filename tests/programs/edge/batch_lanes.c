/* Batches whose iterations have rows of their own: near the limits of 16 bits, with sentinels, look-ups, swaps and
 * early exits. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
enum { LONGEST = 140 };

static void affine(int count, const int *start, const char *text, int match, int *score, int *gap)
{
    AE_KERNEL(affine)
    for (int p = 0; p < count; p++) {
        const char *a = text + start[p], *b = text + start[p + 1];
        int m = start[p + 1] - start[p], n = start[p + 2] - start[p + 1];
        int h[n + 1], f[n + 1];
        for (int j = 0; j <= n; j++) {
            h[j] = -j;
            f[j] = INT_MIN / 2;
        }
        for (int i = 1; i <= m; i++) {
            int diagonal = h[0], e = INT_MIN / 2;
            h[0] = -i;
            for (int j = 1; j <= n; j++) {
                e = MAX(e, h[j - 1] - 2) - 1;
                f[j] = MAX(f[j] - 1, i > 3 ? h[j] - 3 : INT_MIN / 2);
                int paired = diagonal + (a[i - 1] == b[j - 1] ? match : -1);
                diagonal = h[j];
                h[j] = MAX(paired, MAX(e, f[j]));
            }
        }
        score[p] = h[n];
        gap[p] = f[n];
    }
}

/* The end of each row starts the next, so a value passes through every cell. */
static void chained(int count, const int *start, const char *text, int *total)
{
    AE_KERNEL(chained)
    for (int p = 0; p < count; p++) {
        int m = start[p + 1] - start[p], n = start[p + 2] - start[p + 1], row[LONGEST + 1];
        for (int j = 0; j <= n; j++)
            row[j] = 0;
        for (int i = 0; i < m; i++) {
            row[0] = row[n];
            for (int j = 1; j <= n; j++)
                row[j] = MAX(row[j], row[j - 1] + 5 + (text[start[p] + i] == text[start[p + 1] + j - 1]));
        }
        total[p] = row[n];
    }
}

static long swapped(int count, const int *start, const char *text, const int table[4][4], int *score)
{
    long sum = 0;
    AE_KERNEL(swapped)
    for (int p = 0; p < count; p++) {
        int m = start[p + 1] - start[p], n = start[p + 2] - start[p + 1];
        int one[LONGEST + 1] = {0}, other[LONGEST + 1] = {0}, *above = one, *here = p % 5 ? other : one;
        for (int i = 0; i < m; i++) {
            for (int j = 1; j <= n; j++)
                here[j] = MAX(above[j - 1] + table[text[start[p] + i] & 3][text[start[p + 1] + j - 1] & 3],
                              MAX(above[j], here[j - 1]) - 2);
            int *spare = above;
            above = here;
            here = spare;
        }
        score[p] = above[n];
        sum += above[n / 2];
    }
    return sum;
}

static void warped(int count, const int *start, const float *signal, float *cost)
{
    AE_KERNEL(warped)
    for (int p = 0; p < count; p++) {
        int m = start[p + 1] - start[p], n = start[p + 2] - start[p + 1];
        float row[LONGEST + 1];
        for (int j = 0; j <= n; j++)
            row[j] = j ? INFINITY : 0;
        for (int i = 0; i < m; i++) {
            float diagonal = row[0];
            row[0] = INFINITY;
            for (int j = 1; j <= n; j++) {
                float least = fminf(diagonal, fminf(row[j], row[j - 1]));
                diagonal = row[j];
                row[j] = least + fabsf(signal[start[p] + i] - signal[start[p + 1] + j - 1]);
            }
        }
        cost[p] = row[n];
    }
}

/* Its row could not hold the strings that it turns down. */
static int short_distance(int m, int n, const char *a, const char *b)
{
    if (m == 0)
        return n;
    if (n > LONGEST / 2)
        return -1;
    int row[LONGEST / 2 + 1];
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (int i = 0; i < m; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            int least = MIN(diagonal + (a[i] != b[j - 1]), MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = least;
        }
    }
    return row[n];
}

static void leaving_early(int count, const int *start, const char *text, int *distance)
{
    AE_KERNEL(leaving_early)
    for (int p = 0; p < count; p++)
        distance[p] =
            short_distance(start[p + 1] - start[p], start[p + 2] - start[p + 1], text + start[p], text + start[p + 1]);
}

int main(void)
{
    enum { COUNT = 150 };
    int *start = random_offsets(COUNT + 1, LONGEST + 1), *scores = allocate(COUNT, sizeof(int)),
        *gaps = allocate(COUNT, sizeof(int));
    char *text = random_bytes(start[COUNT + 1], 2);
    static const int matches[] = {2, 18, 19, 60, 300, 100000};
    for (int i = 0; i < 6; i++) {
        affine(i % 2 ? COUNT : 5, start, text, matches[i], scores, gaps);
        PRINT_ARRAY(scores, COUNT);
        PRINT_ARRAY(gaps, COUNT);
    }
    chained(COUNT, start, text, scores);
    PRINT_ARRAY(scores, COUNT);
    printf("%ld\n", swapped(COUNT, start, text, random_ints(16, 9), scores));
    PRINT_ARRAY(scores, COUNT);
    leaving_early(COUNT, start, text, scores);
    PRINT_ARRAY(scores, COUNT);
    float *costs = allocate(COUNT, sizeof *costs);
    warped(COUNT, start, random_floats(start[COUNT + 1]), costs);
    PRINT_ARRAY(costs, COUNT);
}
