/* Parallel rows whose cells are in order: forwards and backwards, in place, with neighbours, and of two widths. */
#include <aecute.h>

#include "../support.h"

static void smooth_in_place(int h, int w, float a[h][w])
{
    AE_KERNEL(smooth_in_place)
    for (int y = 0; y < h; y++) {
        for (int x = 2; x < w - 1; x++)
            a[y][x] = 0.25f * (a[y][x - 2] + a[y][x - 1] + a[y][x] + a[y][x + 1]);
        for (int x = w - 2; x >= 0; x--)
            a[y][x] = 0.5f * (a[y][x] - a[y][x + 1]);
    }
}

static void running_peak(int h, int w, int from, const float level[h][w], double peak[h][w], int *where)
{
    AE_KERNEL(running_peak)
    for (int y = 0; y < h; y++) {
        double held = 0;
        int at = -1;
        for (int x = 0; x < w - 3; x++) {
            held *= 0.9;
            if (level[y][x] > held) {
                held = level[y][x];
                at = x;
            }
            if (x >= from)
                held += 0.01 * level[y][x + 3];
            peak[y][x + 1] = held;
        }
        where[y] = at;
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 37), w = 4 * h - 1;
    size_t points = (size_t)h * w;
    float *a = random_floats(points);
    double *peak = random_doubles(points);
    int *where = allocate(h, sizeof *where);
    smooth_in_place(h, w, (void *)a);
    PRINT_ARRAY(a, points);
    running_peak(h, w, h, random_floats(points), (void *)peak, where);
    PRINT_ARRAY(peak, points);
    PRINT_ARRAY(where, h);
}
