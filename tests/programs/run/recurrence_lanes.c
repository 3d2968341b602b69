/* Recurrences that are wide enough for several blocks and strips, each aimed at one part of their vectoriser. */
/* not on fabric */
#include <aecute.h>
#include <limits.h>
#include <math.h>

#include "../support.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Equal letters make the scores climb as fast as the guard allows for. The last of equal cells wins. */
static void climbing(int m, int n, const char *a, const char *b, int gain, int offset, int *row)
{
    int best = INT_MIN, best_i = -1, best_j = -1;
    for (int j = 0; j < n; j++)
        row[j] = offset;
    AE_KERNEL(climbing)
    for (int i = 0; i < m; i++) {
        int left = offset;
        for (int j = 0; j < n; j++) {
            row[j] = left = MAX(MAX(row[j], left) + (a[i] == b[j] ? gain : -gain), 0);
            if (left >= best) {
                best = left;
                best_i = i;
                best_j = j;
            }
        }
    }
    printf("%d at %d %d\n", best, best_i, best_j);
    PRINT_ARRAY(row, n);
}

/* Sentinels outlast the first row and the first column. */
static void three_states(int m, int n, const char *a, const char *b, int *paired, int *above, int *beside)
{
    enum { NONE = INT_MIN / 2 };
    for (int j = 0; j <= n; j++) {
        paired[j] = j ? NONE : 0;
        above[j] = NONE;
        beside[j] = j ? -4 - j : NONE;
    }
    AE_KERNEL(three_states)
    for (int i = 1; i <= m; i++) {
        int diagonal = MAX(paired[0], MAX(above[0], beside[0]));
        paired[0] = beside[0] = NONE;
        above[0] = -4 - i;
        for (int j = 1; j <= n; j++) {
            int next = MAX(paired[j], MAX(above[j], beside[j]));
            above[j] = MAX(paired[j] - 5, above[j] - 1);
            paired[j] = diagonal + (a[i - 1] == b[j - 1] ? 2 : -3);
            beside[j] = MAX(paired[j - 1] - 5, beside[j - 1] - 1);
            diagonal = next;
        }
    }
    PRINT_ARRAY(above, n + 1);
}

/* The words are many and share their low bits. Only some cells store their move. */
static void words(int m, int n, const int *x, const int *y, const short gain[4096], long *row,
                  unsigned char moves[m][n])
{
    AE_KERNEL(words)
    AE_SHAPE(gain, 4096)
    for (int i = 0; i < m; i++) {
        long diagonal = 0, left = 0;
        for (int j = 0; j < n; j++) {
            long up = row[j], score = diagonal + (x[i] == y[j] ? 9 : gain[x[i] ^ y[j]]);
            if (MAX(up, left) - 2 > score) {
                score = MAX(up, left) - 2;
                moves[i][j] = up > left ? 1 : 2;
            }
            diagonal = up;
            row[j] = left = score;
        }
    }
    PRINT_ARRAY(row, n);
    print_hash("moves", moves, (size_t)m * n);
}

/* NOLINTBEGIN(performance-type-promotion-in-math-fn): the doubles must not cost any lanes. */
static void curves(int m, int n, const float x[m][2], const float y[n][2], float cost[m + 1][n + 1])
{
    AE_KERNEL(curves)
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            float squares = 0;
            for (int k = 0; k < 2; k++)
                squares += (x[i - 1][k] - y[j - 1][k]) * (x[i - 1][k] - y[j - 1][k]);
            float distance = sqrt(squares);
            cost[i][j] = fabs(distance) + fmin(cost[i - 1][j - 1], fmin(cost[i - 1][j], cost[i][j - 1]));
        }
    PRINT_ARRAY(cost, m + 1);
}
/* NOLINTEND(performance-type-promotion-in-math-fn) */

static void summed(int m, int n, const unsigned char image[m][n], unsigned sums[m][n], uint16_t wrapped[m + 1][n + 1])
{
    AE_KERNEL(summed)
    {
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
                sums[i][j] = image[i][j] + (i ? sums[i - 1][j] : 0) + (j ? sums[i][j - 1] : 0) -
                             (i && j ? sums[i - 1][j - 1] : 0);
        for (int i = 1; i <= m; i++)
            for (int j = 1; j <= n; j++)
                wrapped[i][j] += wrapped[i - 1][j] + wrapped[i][j - 1] - wrapped[i - 1][j - 1];
    }
    PRINT_ARRAY(sums, m);
    PRINT_ARRAY(wrapped, m + 1);
}

/* Floats that run along the row in an order that must be kept: a sum, and a filter with two of them. */
static void chained(int m, int n, const unsigned char image[m][n], float areas[m][n], double smooth[m + 1][n])
{
    AE_KERNEL(chained)
    {
        for (int i = 0; i < m; i++) {
            float running = 0;
            for (int j = 0; j < n; j++) {
                running += 0.1f * (float)image[i][j];
                areas[i][j] = running + (i > 0 ? areas[i - 1][j] : 0);
            }
        }
        for (int i = 1; i <= m; i++) {
            double last = i, before = 0;
            for (int j = 0; j < n; j++) {
                double next = areas[i - 1][j] + 0.5 * last - 0.2 * before;
                smooth[i][j] = 0.7 * smooth[i - 1][j] + next - before;
                before = last;
                last = next;
            }
        }
    }
    PRINT_ARRAY(areas, m);
    PRINT_ARRAY(smooth, m + 1);
}

int main(int argc, char **argv)
{
    int m = size_argument(argc, argv, 141), n = m < 1000 ? 8 * m - 3 : m + 5;
    size_t cells = (size_t)(m + 1) * (n + 1);
    char *a = random_bytes(m, 4), *b = random_bytes(n, 4), *same = allocate(n, 1);
    int *rows = allocate(3 * ((size_t)n + 1), sizeof *rows);
    static const int gains[] = {1, 25, 26, 46, 47, 200}, offsets[] = {0, 40000, 1000000000};
    for (size_t k = 0; k < sizeof gains / sizeof *gains; k++) {
        climbing(m, n, same, same, gains[k], offsets[k % 3], rows);
        climbing(m, n, a, b, gains[k], offsets[(k + 1) % 3], rows);
    }
    three_states(m, n, a, b, rows, rows + n + 1, rows + 2 * (n + 1));

    int *x = random_ints(m, 128), *y = random_ints(n, 4096);
    short *gain = allocate(4096, sizeof *gain);
    for (int i = 0; i < m; i++)
        x[i] *= 32;
    for (int scale = 1; scale <= 1000; scale *= 1000) {
        for (int k = 0; k < 4096; k++)
            gain[k] = (short)((random_below(9) - 6) * scale);
        words(m, n, x, y, gain, allocate(n, sizeof(long)), allocate(cells, 1));
    }
    float(*points)[2] = random_floats(2 * ((size_t)m + n));
    curves(m, n, (void *)points, (void *)(points + m), allocate(cells, sizeof(float)));
    void *image = random_bytes(cells, 256);
    summed(m, n, image, allocate(cells, sizeof(unsigned)), random_bytes(2 * cells, 256));
    chained(m, n, image, allocate(cells, sizeof(float)), allocate(cells, sizeof(double)));
}
