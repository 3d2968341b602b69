/* Tries work that is harmless only where the source does it: endless loops, wild indices, and invariant traps. */
#include <aecute.h>
#include <limits.h>

#include "../support.h"

enum { N = 203 };

static void halvings(const unsigned *a, int *count)
{
    AE_KERNEL(halvings)
    for (int i = 0; i < N; i++) {
        int zeros = -1;
        if (a[i] != 0) {
            zeros = 0;
            for (unsigned x = a[i]; x % 2 == 0; x /= 2)
                zeros++;
        }
        count[i] = zeros;
    }
}

static void look_up(const int *index, const int *table, int *out)
{
    AE_KERNEL(look_up)
    AE_SHAPE(table, 8)
    for (int i = 0; i < N; i++)
        out[i] += index[i] >= 0 && index[i] < 8 ? table[index[i]] : -1;
}

static void invariants(int rounds, int top, int bottom, int shift, const int *a, int *out)
{
    AE_KERNEL(invariants)
    for (int i = 0; i < N; i++) {
        for (int round = 0; round < rounds; round++)
            out[i] += top / bottom;
        if (a[i] > 1000)
            out[i] += top % bottom + (1 << shift);
        out[i] += a[i] != 0 && 100 / a[i] > 20;
    }
}

int main(void)
{
    int *a = random_ints(N, 9), *index = random_ints(N, 8), out[N];
    halvings((unsigned *)a, out);
    for (int i = 0; i < N; i += 3)
        index[i] = i % 2 ? INT_MAX : -(1 << 28);
    look_up(index, random_ints(8, 50), out);
    invariants(0, 5, 0, 99, a, out);
    invariants(0, INT_MIN, -1, -1, a, out);
    invariants(2, 9, 2, 3, a, out);
    PRINT_ARRAY(out, N);
}
