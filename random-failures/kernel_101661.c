#include <aecute.h>

#include "driver.h"

/* Kernel 101661 */
float helper_101661(float real, int16_t whole)
{
    if ((!to_integer(real)))
        return ((float)whole / 0.1f);
    return ((1.25f + to_integer(real)) * ((float)whole - real)) + real * whole;
}
struct e_101661 {
    int pitch;
    int *data;
};
static void kernel_101661(SIZES, uint32_t p, int16_t q, uint8_t *a, int16_t *b, uint32_t c[height][width],
                          uint32_t d[width][height], struct e_101661 *e)
{
    USE_SIZES, (void)p, (void)q, (void)a, (void)b, (void)c, (void)d, (void)e;
    uint32_t last3 = 1;
    int u9;
    uint32_t carried12 = 1;
    int best16 = 0;
    AE_KERNEL(kernel_101661)
    {
        for (int j1 = 0; j1 < m - 1; j1++) {
            for (int i2 = 0; i2 < n; i2++) {
                AE_SPACE(j1, i2);
                AE_INDEPENDENT();
                AE_TILE(m / 2, 1000);
                AE_READS(a[i2]);
                AE_READS(b[(i2)*width + (j1)]);
                AE_READS(c[i2 + 2][j1 + 3]);
                AE_READS(c[i2 + 3][j1]);
                AE_READS(d[j1][i2]);
                AE_READS(e->data[(i2 + 4) * e->pitch + (i2 + 4)]);
                AE_READS(e->data[(i2)*e->pitch + (i2 + 4)]);
                if ((!(c[i2 + 2][j1 + 3] < c[i2 + 3][j1])))
                    last3 = (uint32_t)(e->data[(i2 + 4) * e->pitch + (i2 + 4)] | (b[(i2)*width + (j1)] >> 4));
                uint32_t *at4 = &d[j1][i2];
                *at4 += (-((uint32_t)b[(i2)*width + (j1)] + (uint32_t)e->data[(i2)*e->pitch + (i2 + 4)]));
                d[j1][i2] = (uint32_t)a[i2];
                d[j1][i2] = (uint32_t)(int8_t)p;
            }
        }
        m -= m / 3;
        for (int i5 = 3; i5 < n - 3; i5 += 2) {
            uint16_t v6 = (((int)(p % 97) ^ (int)(c[3][0] % 97)) % 101);
            for (int j7 = i5 + 1; j7 <= m - 2; j7++) {
                AE_SPACE(i5, j7);
                AE_INDEPENDENT();
                AE_READS(a[i5 / 4]);
                uint32_t v8 = (SMALLER(d[j7][i5], d[pick[j7]][i5 + 1]) % 2);
                for (u9 = 0; u9 <= k - 1; u9++) {
                    b[(i5)*width + (j7)] =
                        ((v6 >> 4) - ((b[(i5 - 1) * width + (j7 - 1)] * 2 + (int)(c[i5 + 3 + u9][1] % 97)) >> 4));
                    b[(i5)*width + (j7)] ^= i5;
                }
                double v10 = ((double)v8 - (double)b[(i5 + 2) * width + (j7 - 1)]);
                for (int t11 = 0; t11 <= k - 1; t11++) {
                    v10 += ((double)c[((int8_t)c[i5 % 2][j7 + 5] & 3)][j7 + 4] * 0.1);
                }
                if ((((uint32_t)to_integer(v10) < (uint32_t)b[(i5 + 3) * width + (j7 + 1)]) && ((float)d[j7][1] > 3)))
                    continue;
                b[(i5)*width + (j7)] =
                    ((a[i5 / 4] & 127) * QUOTIENT(((int)(c[i5 + 6][j7 + 5] % 97) - (int8_t)d[j7 + 2][i5]), q));
            }
        }
        a[2] = e->data[(1) * e->pitch + (3)];
        for (int j13 = m; j13-- > 0;) {
            for (int i14 = 0; i14 < n; i14++) {
                if (((float)p < (float)d[j13][i14 + 3]))
                    goto skip15;
                {
                    if ((((int)(d[j13][i14] % 97) > 1) && ((int8_t)c[i14][pick[j13]] % 3 == 0))) {
                        d[j13 + 4][i14] |= ((uint32_t)e->data[(i14)*e->pitch + (i14)] - last3);
                        carried12 = ((uint32_t)e->data[(i14)*e->pitch + (clamp(i14 + 1, 0, n - 1))] +
                                     (uint32_t)e->data[(3) * e->pitch + (i14 + 4)]);
                    }
                    b[(i14)*width + (j13)] = (a[i14] - (int8_t)c[LARGER(i14 - 1, 0)][pick[j13]]);
                    carried12 = ((uint32_t)a[i14 + 2] - (uint32_t)a[clamp(i14 + 3, 0, n - 1)]);
                }
            skip15:;
                c[i14][(b[(i14 + 2) * width + (j13 + 3)] & 3)] *= (last3 * (uint32_t)b[(i14 + 4) * width + (j13 + 2)]);
                switch ((q + ((int)(d[j13 + 3][i14 + 3] % 97) + a[LARGER(i14 - 2, 0)])) % 4) {
                case 1:
                case -2: {
                    e->data[(i14)*e->pitch + (i14 + 4)] =
                        ((((float)carried12 != (float)i14) ? b[(clamp(i14 + 1, 0, n - 1)) * width + (j13)]
                                                           : e->data[(LARGER(i14 - 3, 0)) * e->pitch + (i14 + 1)]) >>
                         4);
                }
                    __attribute__((fallthrough));
                case 0: {
                    carried12 = ((c[i14][j13] + (d[j13][i14 + 4] ^ carried12)) * 4 +
                                 ((uint32_t)e->data[(i14)*e->pitch + (i14)] *
                                  ((uint32_t)e->data[(i14 + 3) * e->pitch + (i14 + 1)] +
                                   (uint32_t)b[(i14 + 3) * width + (j13 + 4)])));
                } break;
                default: {
                    if ((a[i14 + 2] > e->data[(i14 + 1) * e->pitch + (n - 1 - i14)]))
                        continue;
                    int v17 = (((int)(e->data[(i14)*e->pitch + (i14)] % 97) * 7 + (~(int8_t)q)) >> 4);
                    best16 = best16 < v17 ? best16 : v17;
                    a[i14] = (+((int8_t)last3 < (uint32_t)b[(i14)*width + (j13)]));
                }
                }
                b[((i14 + 1) % n) * width + (j13 + 2)] ^=
                    ((a[i14] - (int)(carried12 % 97)) - (~(int)(e->data[(i14 + 2) * e->pitch + (i14)] % 97)));
            }
        }
    }
    show("last3", last3);
    show("carried12", carried12);
    show("best16", best16);
}
static void run_101661(SIZES)
{
    void *a = input(NULL, BITS, sizeof(uint8_t), 1 * height, 1);
    void *b = input(NULL, BITS, sizeof(int16_t), 1 * height * width, 1);
    void *c = input(NULL, BITS, sizeof(uint32_t), 1 * height * width, 1);
    void *d = input(NULL, BITS, sizeof(uint32_t), 1 * width * height, 1);
    void *e = &(struct e_101661){height, input(NULL, SMALL, sizeof(int), 1 * height * height, 1)};
    kernel_101661(PASS_SIZES, (uint32_t)2.5, -3, a, b, c, d, e);
}
static void try_101661(void)
{
    trial(run_101661, 101661, 0, 2, 0, 4, 0);
    trial(run_101661, 101661, 9, 31, 2, 4, 1);
    trial(run_101661, 101661, 5, 7, 3, 4, 2);
    trial(run_101661, 101661, 17, 37, 4, 4, 0);
    trial(run_101661, 101661, 1, 33, 1, 4, 1);
    trial(run_101661, 101661, 3, 5, 3, 4, 2);
}

int main(int argc, char **argv)
{
    if (chosen(argc, argv, 0))
        try_101661();
}
