/* The pipelines, one loop nest for each stage. VARIANT ends the names of this build. */
#include "tests/bench/pipelines/kernels/pipelines.h"

#include <aecute.h>
#include <stddef.h>

#define JOIN(name, variant) name##_##variant
#define NAMED(name, variant) JOIN(name, variant)
#define PLANE(number) (void *)(scratch + (size_t)(number) * h * w)
#define EACH_PIXEL(border)                    \
    for (int y = border; y < h - border; y++) \
        for (int x = border; x < w - border; x++)

static const float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

void NAMED(blur, VARIANT)(int h, int w, const void *source, float *scratch, void *result)
{
    const float(*in)[w] = source;
    float(*across)[w] = PLANE(0), (*blurred)[w] = PLANE(1), (*out)[w] = result;
    AE_KERNEL(blur)
    AE_SCRATCH(across, blurred)
    {
        EACH_PIXEL(0)
        {
            float sum = 0;
            for (int t = -2; t <= 2; t++)
                sum += taps[t + 2] * in[y][clamp(x + t, 0, w - 1)];
            across[y][x] = sum;
        }
        EACH_PIXEL(0)
        {
            float sum = 0;
            for (int t = -2; t <= 2; t++)
                sum += taps[t + 2] * across[clamp(y + t, 0, h - 1)][x];
            blurred[y][x] = sum;
        }
        EACH_PIXEL(0)
        {
            out[y][x] = in[y][x] + 0.7f * (in[y][x] - blurred[y][x]);
        }
    }
}

#define WINDOW(a)                                                                                              \
    (a[y - 1][x - 1] + a[y - 1][x] + a[y - 1][x + 1] + a[y][x - 1] + a[y][x] + a[y][x + 1] + a[y + 1][x - 1] + \
     a[y + 1][x] + a[y + 1][x + 1])

void NAMED(harris, VARIANT)(int h, int w, const void *source, float *scratch, void *result)
{
    const float(*in)[w] = source;
    float(*ix)[w] = PLANE(0), (*iy)[w] = PLANE(1), (*xx)[w] = PLANE(2), (*yy)[w] = PLANE(3), (*xy)[w] = PLANE(4);
    float(*sxx)[w] = PLANE(5), (*syy)[w] = PLANE(6), (*sxy)[w] = PLANE(7), (*out)[w] = result;
    AE_KERNEL(harris)
    AE_SCRATCH(ix, iy, xx, yy, xy, sxx, syy, sxy)
    {
        EACH_PIXEL(1)
        {
            ix[y][x] = (in[y - 1][x + 1] - in[y - 1][x - 1] + 2 * (in[y][x + 1] - in[y][x - 1]) +
                        (in[y + 1][x + 1] - in[y + 1][x - 1])) *
                       0.125f;
            iy[y][x] = (in[y + 1][x - 1] - in[y - 1][x - 1] + 2 * (in[y + 1][x] - in[y - 1][x]) +
                        (in[y + 1][x + 1] - in[y - 1][x + 1])) *
                       0.125f;
        }
        EACH_PIXEL(1)
        {
            xx[y][x] = ix[y][x] * ix[y][x];
            yy[y][x] = iy[y][x] * iy[y][x];
            xy[y][x] = ix[y][x] * iy[y][x];
        }
        EACH_PIXEL(2)
        {
            sxx[y][x] = WINDOW(xx);
            syy[y][x] = WINDOW(yy);
            sxy[y][x] = WINDOW(xy);
        }
        EACH_PIXEL(2)
        {
            float trace = sxx[y][x] + syy[y][x];
            out[y][x] = sxx[y][x] * syy[y][x] - sxy[y][x] * sxy[y][x] - 0.04f * trace * trace;
        }
    }
}
