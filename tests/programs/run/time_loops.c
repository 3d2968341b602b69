/* Iterated stencils as people write them: the ways to alternate buffers, to set borders and to stop. argv[2] multiplies
 * the steps. */
#include <aecute.h>

#include "../support.h"

#define AVERAGE(a, at, pitch) (0.25f * (a[(at) - 1] + a[(at) + 1] + a[(at) - (pitch)] + a[(at) + (pitch)]))
#define FOR_INTERIOR(h, w)            \
    for (int y = 1; y < (h) - 1; y++) \
        for (int x = 1; x < (w) - 1; x++)

enum { SIDE = 40 };

static void copy_back(int steps, int h, int w, float *u, float *v)
{
    AE_KERNEL(copy_back)
    for (int t = 0; t < steps; t++) {
        FOR_INTERIOR(h, w)
        v[y * w + x] = AVERAGE(u, y * w + x, w);
        for (int i = 0; i < h * w; i++)
            u[i] = v[i];
    }
}

static void insulated(int steps, int h, int w, float *u, float *v)
{
    AE_KERNEL(insulated)
    for (int t = 0; t < steps; t++) {
        FOR_INTERIOR(h, w)
        v[y * w + x] = AVERAGE(u, y * w + x, w);
        for (int y = 1; y < h - 1; y++) {
            v[y * w] = v[y * w + 1];
            v[y * w + w - 1] = v[y * w + w - 2];
        }
        for (int x = 0; x < w; x++) {
            v[x] = v[w + x];
            v[(h - 1) * w + x] = v[(h - 2) * w + x];
        }
        v[h / 2 * w + w / 2] += sinf(0.3f * t);
        float *old = u;
        u = v;
        v = old;
    }
}

static void fixed_size(int steps, float *u, float *v)
{
    AE_KERNEL(fixed_size)
    for (int t = 0; t < steps; t++) {
        FOR_INTERIOR(SIDE, SIDE)
        v[y * SIDE + x] = AVERAGE(u, y * SIDE + x, SIDE);
        for (int i = 0; i < SIDE; i++) {
            v[i] = 1;
            v[(SIDE - 1) * SIDE + i] = 1;
            v[i * SIDE] = 1;
            v[(i + 1) * SIDE - 1] = 1;
        }
        for (int i = 0; i < SIDE * SIDE; i++)
            u[i] = v[i];
    }
}

static void by_rows(int steps, int h, int w, float **u, float **v)
{
    AE_KERNEL(by_rows)
    while (steps-- > 0) {
        for (int y = h - 2; y > 0; y--)
            for (int x = 1; x < w - 1; x++)
                v[y][x] = 0.25f * (u[y - 1][x - 1] + u[y + 1][x + 1] + u[y][x - 1] + u[y][x + 1]);
        float **old = u;
        u = v;
        v = old;
    }
}

static void with_obstacles(int steps, int h, int w, float *u, float *v, const uint8_t open[h][w])
{
    AE_KERNEL(with_obstacles)
    for (int t = 0; t < steps; t++) {
        const float *from = t % 2 ? v : u;
        float *to = t % 2 ? u : v;
        FOR_INTERIOR(h, w)
        if (open[y][x])
            to[y * w + x] = AVERAGE(from, y * w + x, w);
    }
}

typedef struct {
    float u, v;
} Pair;

static void border_within(int steps, int h, int w, Pair a[h][w], Pair b[h][w])
{
    AE_KERNEL(border_within)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                if (y == 0 || x == 0 || y == h - 1 || x == w - 1)
                    b[y][x] = a[y][x];
                else
                    b[y][x] = (Pair){0.5f * (a[y - 1][x].v + a[y][x - 1].v), 0.5f * (a[y + 1][x].u + a[y][x + 1].u)};
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                a[y][x] = b[y][x];
    }
}

struct plate {
    int h, w, sweeps;
    float *now, *next;
};

static void in_a_struct(int steps, struct plate *plate)
{
    AE_KERNEL(in_a_struct)
    for (int t = 0; t < steps; t++) {
        FOR_INTERIOR(plate->h, plate->w)
        plate->next[y * plate->w + x] = AVERAGE(plate->now, y * plate->w + x, plate->w);
        float *old = plate->now;
        plate->now = plate->next;
        plate->next = old;
        plate->sweeps++;
    }
}

static int checkerboard(int steps, int h, int w, float *u)
{
    int t, changed = 0;
    AE_KERNEL(checkerboard)
    for (t = 0; t < steps; t++) {
        FOR_INTERIOR(h, w)
        if ((x + y + t) % 2 == 0)
            u[y * w + x] = AVERAGE(u, y * w + x, w);
        if (t % 3 != 2)
            continue;
        changed = 0;
        FOR_INTERIOR(h, w)
        changed += fabsf(u[y * w + x] - AVERAGE(u, y * w + x, w)) > 1e-7f;
        if (!changed)
            break;
    }
    return 1000 * t + changed;
}

static void flipped_levels(int steps, int h, int w, float u[2][h][w])
{
    int level = 0;
    AE_KERNEL(flipped_levels)
    for (int t = 0; t < steps; t++, level ^= 1)
        for (int y = 2; y < h - 2; y++)
            for (int x = 2; x < w - 2; x++)
                u[1 - level][y][x] =
                    0.25f * (u[level][y - 2][x] + u[level][y + 2][x] + u[level][y][x - 2] + u[level][y][x + 2]);
}

static void two_grids(int steps, int h, int w, float fine[h][w], float coarse[h / 2][w / 2])
{
    AE_KERNEL(two_grids)
    for (int t = 0; t < steps; t++) {
        for (int y = 0; y < h / 2; y++)
            for (int x = 0; x < w / 2; x++)
                coarse[y][x] = 0.5f * (fine[2 * y][2 * x] + fine[2 * y + 1][2 * x + 1]);
        for (int y = 0; y < h / 2 * 2; y++)
            for (int x = 0; x < w / 2 * 2; x++)
                fine[y][x] = 0.75f * fine[y][x] + 0.25f * coarse[y / 2][x / 2];
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 45) + 2, w = h + 14, steps = 6 * (argc > 2 ? atoi(argv[2]) : 1);
    size_t points = (size_t)h * w < SIDE * SIDE ? SIDE * SIDE : (size_t)h * w;
    float *u = random_floats(2 * points), *v = random_floats(points);
    float **u_rows = allocate(h, sizeof *u_rows), **v_rows = allocate(h, sizeof *v_rows);
    for (int y = 0; y < h; y++) {
        u_rows[y] = u + y * w;
        v_rows[y] = v + (h - 1 - y) * w;
    }
    struct plate plate = {h, w, 0, u, v};

    copy_back(steps, h, w, u, v);
    PRINT_ARRAY(u, points);
    insulated(steps, h, w, u, v);
    PRINT_ARRAY(u, points);
    fixed_size(steps, u, v);
    PRINT_ARRAY(u, points);
    by_rows(steps, h, w, u_rows, v_rows);
    with_obstacles(steps, h, w, u, v, random_bytes(points, 5));
    in_a_struct(steps + 1, &plate);
    printf("%d %d\n", plate.sweeps, plate.now == v);
    PRINT_ARRAY(v, points);
    u = random_floats(2 * points);
    printf("%d\n", checkerboard(steps, h, w, u));
    flipped_levels(steps, h, w, (void *)u);
    border_within(steps, h, w, (void *)u, random_floats(2 * points));
    two_grids(steps, h, w, (void *)u, (void *)v);
    PRINT_ARRAY(u, 2 * points);
    PRINT_ARRAY(v, points);
}
