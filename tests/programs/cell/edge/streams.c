/* Regions that no local store holds, used in the ways that a window must follow or decline. Inputs end at a page that
 * faults, so nothing is fetched too far ahead. */
/* not on fabric */
#define _DEFAULT_SOURCE
#include <aecute.h>
#include <string.h>

#include "../../pages.h"
#include "../../support.h"

enum { N = 150001, ROWS = 9, LONG_ROW = 70001, NARROW = 77 };

typedef struct {
    float x, y;
    int tag;
} Sample;

static void there_and_back(int n, const float *in, float *out)
{
    float state = 0;
    AE_KERNEL(there_and_back)
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < n; i++)
            out[i] = state = state * 0.5f + in[i];
        for (int i = n - 1; i >= 3; i--)
            out[i] = state = state * 0.25f + out[i] - out[i - 3];
    }
}

static void long_rows(int rows, int n, const float *a, const float *x, float *y)
{
    AE_KERNEL(long_rows)
    for (int i = 0; i < rows; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[n - 1 - j];
        y[i] = sum;
    }
}

static int merge(int n, const int *a, const int *b, int *out)
{
    int count = 0;
    AE_KERNEL(merge)
    AE_SHAPE(a, n)
    AE_SHAPE(b, n)
    AE_SHAPE(out, 2 * n)
    for (int i = 0, j = 0; i < n && j < n;)
        if (a[i] == b[j])
            i++;
        else
            out[count++] = a[i] < b[j] ? a[i++] : b[j++];
    return count;
}

static void ragged_structs(int count, const int *start, const Sample *in, Sample *out)
{
    AE_KERNEL(ragged_structs)
    for (int r = 0; r < count; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        for (int k = start[r]; k < start[r + 1]; k++) {
            out[k].x = in[k].x + in[k].y;
            out[k].y = in[k].x * (float)r;
            if (in[k].tag % 500)
                out[k].tag = r;
        }
    }
}

static void chosen_rows(int count, const int *chosen, const short table[][NARROW], int sums[][NARROW])
{
    AE_KERNEL(chosen_rows)
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 20; k++)
            for (int j = 0; j < NARROW; j++)
                sums[i][j] += table[chosen[20 * i + k]][j] * k;
}

/* The band's place depends on its scores, and its rows are local arrays of a size that data decides. */
static void steered(int count, const int *start, const unsigned char *text, unsigned char (*trace)[64], int *ends)
{
    AE_KERNEL(steered)
    AE_SHAPE(text, start[count])
    AE_SHAPE(trace, start[count])
    for (int r = 0; r < count; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        int width = 33 + r % 30, length = start[r + 1] - start[r], at = start[r];
        int one[width], two[width], *old = one, *new = two;
        for (int j = 0; j < width; j++)
            old[j] = j;
        for (int b = 0; b + width < length; b++) {
            for (int j = 0; j < width; j++) {
                new[j] = (old[j] * 3 + text[at + j]) & 1023;
                trace[start[r] + b][j] = (unsigned char)new[j];
            }
            at += new[0] & 1;
            int *swap = old;
            old = new;
            new = swap;
        }
        ends[r] = at;
    }
}

/* Runs of a stream, with stores and loads far away between them. */
static void restless(int n, const int *jumps, int *a)
{
    AE_KERNEL(restless)
    AE_SHAPE(a, n)
    for (int i = 0, at = 0, step = 1; i < n; i++) {
        int jump = jumps[i];
        if (jump % 397 == 0)
            a[jump] ^= a[at];
        if (jump % 1021 == 0)
            at = jump;
        if (jump % 701 == 0 || at + step < 0 || at + step >= n)
            step = at == 0 ? 1 : at == n - 1 ? -1 : -step;
        at += step;
        a[at] = jump & 64 ? a[at] ^ i : i;
    }
}

static void columns_of_table(int rows, int n, double **a)
{
    double carry = 0;
    AE_KERNEL(columns_of_table)
    for (int j = 0; j < n; j++)
        for (int i = 1; i < rows; i++)
            a[i][j] = carry = carry / 2 + a[i - 1][j] + a[i][j];
}

static void *at_end(const void *values, size_t bytes)
{
    return memcpy(before_fence(bytes), values, bytes);
}

int main(void)
{
    float *in = at_end(random_floats(N), N * sizeof(float)), *out = before_fence(N * sizeof(float));
    there_and_back(N, in, out);
    PRINT_ARRAY(out, N);

    long_rows(ROWS, LONG_ROW, at_end(random_floats(ROWS * LONG_ROW), sizeof(float) * ROWS * LONG_ROW),
              in + N - LONG_ROW, out);
    PRINT_ARRAY(out, ROWS);

    int *merged = allocate(2 * N, sizeof *merged), *rising = at_end(random_offsets(N - 1, 4), N * sizeof(int));
    printf("%d\n", merge(N, rising, at_end(random_offsets(N - 1, 4), N * sizeof(int)), merged));
    PRINT_ARRAY(merged, 2 * N);

    int *start = random_offsets(21, 9000), total = start[21];
    Sample *samples = before_fence(total * sizeof *samples), *results = allocate(total, sizeof *results);
    for (int i = 0; i < total; i++)
        samples[i] = (Sample){in[i % N], in[i / 2], rising[i % N]};
    ragged_structs(21, start, samples, results);
    PRINT_ARRAY(results, total);

    int(*sums)[NARROW] = allocate(50, sizeof *sums), *chosen = random_ints(1000, 4000);
    chosen_rows(50, chosen, random_bytes(4000 * sizeof(short[NARROW]), 256), sums);
    PRINT_ARRAY(sums, 50);

    unsigned char(*trace)[64] = allocate(total, sizeof *trace);
    steered(21, start, at_end(random_bytes(total, 256), total), trace, merged);
    PRINT_ARRAY(trace, total);
    PRINT_ARRAY(merged, 21);

    restless(N, random_ints(N, N), rising);
    PRINT_ARRAY(rising, N);

    double *rows[700];
    for (int i = 0; i < 700; i++)
        rows[i] = random_doubles(61);
    columns_of_table(700, 61, rows);
    PRINT_ARRAY(rows[699], 61);
}
