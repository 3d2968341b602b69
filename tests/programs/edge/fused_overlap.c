/* Pipelines whose arrays share memory in ways that no single stage minds, so none of this is a fallback. */
#include <aecute.h>

#include "../support.h"

enum { H = 23, W = 61, N = H * W };

static void smooth(int h, int w, const int in[h][w], int rows[h][w], int both[h][w], int out[h][w])
{
    AE_KERNEL(smooth)
    AE_SCRATCH(rows)
    {
        for (int y = 0; y < h; y++)
            for (int x = 1; x < w; x++)
                rows[y][x] = in[y][x] + in[y][x - 1];
        for (int y = 1; y < h; y++)
            for (int x = 1; x < w; x++)
                both[y][x] = rows[y][x] + rows[y - 1][x];
        for (int y = 2; y < h; y++)
            for (int x = 1; x < w - 1; x++)
                out[y][x] = both[y - 1][x] - both[y][x + 1];
    }
}

/* `later` may be the scratch array under another name. */
static int then_reads(int n, const int *in, int *tmp, int *out, const int *later)
{
    int last = 0;
    AE_KERNEL(then_reads)
    AE_SCRATCH(tmp)
    {
        for (int i = 0; i < n; i++)
            tmp[i] = 3 * in[i];
        for (int i = 1; i < n; i++)
            out[i] = tmp[i] - tmp[i - 1];
        for (int i = 0; i < n; i++)
            last = last / 2 + later[i];
    }
    return last;
}

/* The border of the scratch array is never stored, and a later turn reads what only an earlier one stored. */
static void old_values(int n, const int *in, int *tmp, int *out)
{
    AE_KERNEL(old_values)
    AE_SCRATCH(tmp)
    for (int turn = 0; turn < 3; turn++) {
        for (int i = 0; i < n - 5 * turn; i++)
            tmp[i] = in[i] + turn;
        for (int i = 1; i < n; i++)
            out[i] += tmp[i] * tmp[i - 1];
    }
}

int main(void)
{
    void *a = random_ints(N, 1000), *b = random_ints(N, 1000), *c = random_ints(N, 1000), *d = random_ints(N, 1000);
    smooth(H, W, a, b, c, d);
    print_hash("apart", c, N * sizeof(int));
    print_hash("apart", d, N * sizeof(int));
    smooth(H, W, a, b, c, a);
    print_hash("in place", a, N * sizeof(int));
    smooth(H, W, a, b, a, d);
    print_hash("through the input", a, N * sizeof(int));
    print_hash("through the input", d, N * sizeof(int));

    printf("%d\n", then_reads(N, a, b, c, c));
    printf("%d\n", then_reads(N, d, b, c, b));
    print_hash("read later", c, N * sizeof(int));

    old_values(N, random_ints(N, 1000), b, d);
    print_hash("old values", d, N * sizeof(int));
}
