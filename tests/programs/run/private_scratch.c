/* Scratch rows that every iteration of an outer loop reuses, of which each gets a copy. */
#include <aecute.h>

#include "../support.h"

static void in_place(int nr, int nq, int np, double a[nr][nq][np], const double c[np][np], double *sum)
{
    AE_KERNEL(in_place)
    AE_SCRATCH(sum)
    for (int r = 0; r < nr; r++)
        for (int q = 0; q < nq; q++) {
            for (int p = 0; p < np; p++) {
                sum[p] = 0;
                for (int s = 0; s < np; s++)
                    sum[p] += a[r][q][s] * c[s][p];
            }
            for (int p = 0; p < np; p++)
                a[r][q][p] = sum[p];
        }
}

/* Running sums in a row that the kernel declares, and counts in one that it is given. */
static void rows(int h, int w, const uint8_t *in, int *counts, int *out)
{
    AE_KERNEL(rows)
    AE_SCRATCH(counts)
    {
        int running[w + 1];
        for (int y = 0; y < h; y++) {
            for (int value = 0; value < 256; value++)
                counts[value] = 0;
            running[0] = 0;
            for (int x = 0; x < w; x++) {
                running[x + 1] = running[x] + in[y * w + x];
                counts[in[y * w + x]]++;
            }
            for (int x = 0; x < w; x++)
                out[y * w + x] = running[w - x] * counts[in[y * w + x]];
        }
    }
}

/* The last element keeps what the row before left there, so the loop stays in order. */
static void leaking(int h, int w, const int *in, int *row, int *out)
{
    AE_KERNEL(leaking)
    AE_SCRATCH(row)
    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++)
            if (x < w - 1 || in[y * w + x] % 2)
                row[x] = in[y * w + x];
        for (int x = 0; x < w; x++)
            out[y * w + x] = row[w - 1 - x];
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 11), w = 3 * h + 4;
    size_t n = (size_t)h * w;
    double *a = random_doubles(2 * n), *sum = random_doubles(w);
    in_place(2, h, w, (void *)a, random_doubles((size_t)w * w), sum);
    PRINT_ARRAY(a, 2 * n);
    int *out = random_ints(n, 9), *counts = random_ints(256, 9), *row = random_ints(w, 100);
    rows(h, w, random_bytes(n, 256), counts, out);
    PRINT_ARRAY(out, n);
    leaking(h, w, random_ints(n, 100), row, out);
    PRINT_ARRAY(out, n);
}
