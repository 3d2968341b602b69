/* Tries guards that hold on entry and fail later: after pointers rotate, after one moves, and after a pitch shrinks. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

enum { N = 150 };

static void rotate(unsigned *a, unsigned *b, unsigned *c)
{
    AE_KERNEL(rotate)
    for (int t = 0; t < 7; t++) {
        for (int i = 1; i < N; i++)
            b[i] = a[i - 1] * 3 + a[i];
        unsigned *first = a;
        a = b;
        b = c;
        c = first;
    }
}

static void approach(const unsigned *in, unsigned *out)
{
    AE_KERNEL(approach)
    for (int t = 0; t < 9; t++) {
        for (int i = 0; i < N; i++)
            out[i] = in[i] * 5 + 1;
        out -= 31;
    }
}

static void squeeze(int pitch, unsigned *a)
{
    AE_KERNEL(squeeze)
    while (pitch > 0) {
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 40; x++)
                a[y * pitch + x] = a[y * pitch + x] * 3 + (unsigned)y;
        pitch -= 9;
    }
}

static void assume(int n, int step, unsigned *a)
{
    AE_KERNEL(assume)
    AE_ASSUME(step >= n)
    for (int i = 0; i < n; i++)
        a[i + step] = a[i] * 9 + 2;
}

int main(void)
{
    unsigned *memory = random_ints(3 * N, 1000);
    rotate(memory, memory + N, memory + 1);
    PRINT_ARRAY(memory, 3 * N);
    approach(memory, &memory[2 * N]);
    PRINT_ARRAY(memory, 3 * N);
    squeeze(55, memory);
    PRINT_ARRAY(memory, 3 * N);
    assume(N, N, memory);
    assume(N, 2, memory);
    PRINT_ARRAY(memory, 3 * N);
}
