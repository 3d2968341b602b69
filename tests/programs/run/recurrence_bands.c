/* Recurrences over a band and over a triangle, whose rows differ in length. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void warp(int m, int n, int window, const float *x, const float *y, float cost[m + 1][n + 1])
{
    AE_KERNEL(warp)
    for (int i = 1; i <= m; i++)
        for (int j = MAX(1, i - window); j <= MIN(n, i + window); j++)
            cost[i][j] = fabsf(x[i - 1] - y[j - 1]) + fminf(cost[i - 1][j], fminf(cost[i][j - 1], cost[i - 1][j - 1]));
}

static int palindrome(int n, const char *text, int *longest)
{
    int most = 0;
    AE_KERNEL(palindrome)
    for (int i = n - 2; i >= 0; i--)
        for (int j = i + 1; j < n; j++) {
            longest[i * n + j] = text[i] == text[j] ? longest[(i + 1) * n + j - 1] + 2
                                                    : MAX(longest[(i + 1) * n + j], longest[i * n + j - 1]);
            most = MAX(most, longest[i * n + j]);
        }
    return most;
}

/* INT_MAX marks a cell that no path reaches, and nothing may be added to it. */
static void cheapest_path(int n, const unsigned char toll[n][n], int cost[n][n])
{
    AE_KERNEL(cheapest_path)
    for (int i = 1; i < n; i++)
        for (int j = 1; j <= i; j++) {
            int least = MIN(cost[i - 1][j], cost[i][j - 1]);
            cost[i][j] = toll[i][j] == 0 || least == INT_MAX ? INT_MAX : least + toll[i][j];
        }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 210), m = n + 9, cells = (m + 1) * (n + 1);
    const float *x = random_floats(m), *y = random_floats(n);
    for (int window = 3; window < 200; window += 45) {
        float *cost = random_floats(cells);
        warp(m, n, window, x, y, (void *)cost);
        PRINT_ARRAY(cost, cells);
    }
    int *longest = allocate((size_t)n * n, sizeof *longest), *cost = random_ints((size_t)n * n, 1000);
    printf("%d\n", palindrome(n, random_bytes(n, 4), longest));
    PRINT_ARRAY(longest, n * n);
    cheapest_path(n, random_bytes((size_t)n * n, 6), (void *)cost);
    PRINT_ARRAY(cost, n * n);
}
