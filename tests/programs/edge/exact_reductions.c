/* Tries sums that fit in source order but overflow in any lane, narrow accumulators, and ties across tiles. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

enum { H = 19, W = 64, N = H * W };

static void wrapping(const int *huge, const uint8_t *bytes)
{
    int sum = 0;
    uint8_t low = 200, product = 1, all = 255;
    short difference = 0;
    AE_KERNEL(wrapping)
    for (int i = 0; i < N; i++) {
        sum += huge[i];
        low += bytes[i];
        product *= bytes[i] | 1;
        all &= bytes[i] | 0x90;
        difference -= bytes[i];
    }
    printf("%d %d %d %d %d\n", sum, low, product, all, difference);
}

static void ties(const uint8_t a[H][W])
{
    int first = -1, first_y = -1, first_x = -1, last = 99, last_y = -1, last_x = -1, never = 1000, never_at = -7;
    AE_KERNEL(ties)
    for (int y = H - 1; y >= 0; y--)
        for (int x = 0; x < W; x++) {
            AE_SPACE(y, x);
            AE_TILE(4, 24);
            if (a[y][x] > first)
                first = a[y][x], first_y = y, first_x = x;
            if (last >= a[y][x])
                last = a[y][x], last_y = y, last_x = x;
            if (a[y][x] > never)
                never = a[y][x], never_at = x;
        }
    printf("%d %d %d, %d %d %d, %d %d\n", first, first_y, first_x, last, last_y, last_x, never, never_at);
}

int main(void)
{
    int huge[N];
    for (int i = 0; i < N; i++)
        huge[i] = i % 2 ? i - INT_MAX : INT_MAX - N * N;
    wrapping(huge, random_bytes(N, 256));
    ties(random_bytes(N, 40));
}
