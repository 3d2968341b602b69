/* Tries tables of rows that repeat a row or share one, flat rows longer than their pitch, and a global array. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

enum { H = 12, W = 70 };

static unsigned weights[W];

static void by_table(unsigned **in, unsigned **out)
{
    AE_KERNEL(by_table)
    for (int y = 0; y < H; y++)
        for (int x = 1; x < W; x++)
            out[y][x] = out[y][x] * 3 + in[y][x - 1] + weights[x - 1];
}

static void by_pitch(int h, int w, int pitch, unsigned *a)
{
    AE_KERNEL(by_pitch)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            AE_SPACE(y, x);
            AE_TILE(5, 8);
            a[y * pitch + x] = a[y * pitch + x] * 7 + (unsigned)(y ^ x);
        }
}

static void by_triangle(unsigned **rows)
{
    AE_KERNEL(by_triangle)
    for (int y = 0; y < H; y++)
        for (int x = 0; x <= y; x++)
            rows[y][x] = rows[y][x] * 5 + (unsigned)y;
}

/* Short enough to be unrolled, for the sake of its local array. */
static void by_scalar(unsigned *a, const unsigned *scalar)
{
    AE_KERNEL(by_scalar)
    for (int i = 0; i < 3; i++) {
        unsigned copies[3];
        copies[i] = *scalar;
        a[i] = copies[i] + 1;
    }
}

int main(void)
{
    unsigned *memory = random_ints(2 * H * W, 1000), *in[H], *out[H];
    for (int trial = 0; trial < 5; trial++) {
        for (int y = 0; y < H; y++) {
            in[y] = &memory[y * W];
            out[y] = &memory[(H + y) * W];
        }
        unsigned *const intruders[] = {out[7], out[2], in[7], out[3] + 9, weights};
        out[7] = intruders[trial];
        by_table(in, out);
        PRINT_ARRAY(memory, 2 * H * W);
        PRINT_ARRAY(weights, W);
    }
    for (int y = 0; y < H; y++)
        out[y] = &memory[y * (y + 1) / 2 - (y == H - 1)];
    by_triangle(out);
    by_scalar(memory, memory);
    static const int pitches[] = {W, W - 1, 3, 0, -W, -5};
    for (int p = 0; p < 6; p++) {
        by_pitch(H, W, pitches[p], &memory[H * W]);
        PRINT_ARRAY(memory, 2 * H * W);
    }
}
