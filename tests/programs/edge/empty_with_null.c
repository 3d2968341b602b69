/* Tries kernels with no iterations, whose pointers are all null and whose invariant reads must not be hoisted. */
#include <aecute.h>

#include "../support.h"

struct gain {
    int count;
    float factor, *offsets;
};

static void amplify(int h, int w, const struct gain *gain, const float *scale, float **rows, int *total)
{
    AE_KERNEL(amplify)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            rows[y][x] = rows[y][x] * gain->factor * *scale + gain->offsets[x];
            *total += gain->count;
        }
}

static void gather(int n, int inner, const int *index, const int *table, int *out)
{
    AE_KERNEL(gather)
    for (int i = 0; i < n; i++) {
        out[i] = i;
        for (int k = 0; k < inner; k++)
            out[i] += table[index[k]] + table[0];
    }
}

int main(void)
{
    float row[2] = {1, 2}, offsets[2] = {3, 4}, scale = 5, *rows[1] = {row};
    int total = 0, out[50];
    amplify(0, 9, NULL, NULL, NULL, NULL);
    amplify(9, 0, NULL, NULL, NULL, NULL);
    amplify(-3, -3, NULL, NULL, NULL, NULL);
    amplify(1, 2, &(struct gain){7, 0.5f, offsets}, &scale, rows, &total);
    gather(0, 5, NULL, NULL, NULL);
    gather(50, 0, NULL, NULL, out);
    printf("%a %a %d\n", row[0], row[1], total);
    PRINT_ARRAY(out, 50);
}
