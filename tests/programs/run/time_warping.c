/* Online dynamic time warping. The window only moves forward, so nothing tests its lower end. */
#include <aecute.h>

#include "../support.h"

enum { W = 64, TRACKS = 4 };

static float least(float a, float b)
{
    return a < b ? a : b;
}

static void warp(const int *x_start, const int *y_start, const float *x, const float *y, int *tops, float *costs)
{
    AE_KERNEL(time_warping)
    for (int t = 0; t < TRACKS; t++) {
        AE_SPACE(t);
        AE_INDEPENDENT();
        int steps = x_start[t + 1] - x_start[t], length = y_start[t + 1] - y_start[t], top = 0;
        float one[W + 4], other[W + 4], *previous = one, *row = other;
        for (int j = 0; j < W + 4; j++)
            one[j] = other[j] = j == 2 ? 0 : 1e30f;
        for (int i = 0; i < steps; i++) {
            int shift = previous[W / 4] > previous[3 * W / 4] ? 2 : previous[W / 4] == previous[3 * W / 4];
            if (i < W)
                shift = 0;
            top += shift;
            for (int j = 0; j < W; j++) {
                if (top + j >= length) {
                    row[j + 2] = 1e30f;
                    continue;
                }
                const float *above = &previous[j + shift];
                row[j + 2] =
                    fabsf(x[x_start[t] + i] - y[y_start[t] + top + j]) + least(above[2], least(above[1], above[0]));
            }
            tops[x_start[t] + i] = top;
            float *done = row;
            row = previous;
            previous = done;
        }
        costs[t] = previous[W / 2];
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 150), x_start[TRACKS + 1] = {0}, y_start[TRACKS + 1] = {0};
    for (int t = 0; t < TRACKS; t++) {
        int steps = 1 + n / 2 + t * n / 4;
        x_start[t + 1] = x_start[t] + steps;
        y_start[t + 1] = y_start[t] + steps + steps / 5;
    }
    float *x = random_floats(x_start[TRACKS]), *y = random_floats(y_start[TRACKS]), costs[TRACKS];
    int *tops = allocate(x_start[TRACKS], sizeof *tops);
    warp(x_start, y_start, x, y, tops, costs);
    PRINT_ARRAY(tops, x_start[TRACKS]);
    PRINT_ARRAY(costs, TRACKS);
}
