#include <aecute.h>

#include "driver.h"

/* Kernel 201 */
static void kernel_201(SIZES, uint8_t p, int16_t q, uint8_t a[width], int *b, uint8_t c[width],
                       uint8_t d[height][width], uint8_t e[width])
{
    USE_SIZES, (void)p, (void)q, (void)a, (void)b, (void)c, (void)d, (void)e;
    int u4 = 77;
    AE_KERNEL(kernel_201)
    {
        for (int j1 = 1; j1 < m - 3; j1++) {
            for (int i2 = 1; i2 < n - 1; i2++) {
                AE_SPACE(j1, i2);
                AE_INDEPENDENT();
                AE_READS(d[i2][j1 + 1]);
                AE_READS(d[i2][j1]);
                uint8_t v3 = 1;
                for (u4 = -1; u4 <= 1; u4++) {
                    switch ((q + 1) % 4) {
                    case 1:
                    case -2: {
                        uint8_t v5 = d[i2][j1 + 1];
                        v3 ^= (v5 ^ 6);
                    } break;
                    case 0: {
                    } break;
                    }
                }
                d[i2][j1] ^= v3;
            }
        }
    }
    show("u4", u4);
}
static void run_201(SIZES)
{
    void *a = input(NULL, BITS, sizeof(uint8_t), 1 * width, 1);
    void *b = input(NULL, SMALL, sizeof(int), 1 * width, 1);
    void *c = input(NULL, BITS, sizeof(uint8_t), 1 * width, 1);
    void *d = input(NULL, BITS, sizeof(uint8_t), 1 * height * width, 1);
    void *e = input(NULL, BITS, sizeof(uint8_t), 1 * width, 1);
    kernel_201(PASS_SIZES, (uint8_t)2.5, -3, a, b, c, d, e);
}
static void try_201(void)
{
    trial(run_201, 201, 3, 67, 1, 4, 2);
}

int main(int argc, char **argv)
{
    if (chosen(argc, argv, 0))
        try_201();
}
