/* Vector loads and stores of every pattern, on arrays that end or begin at a page that cannot be touched. */
#define _DEFAULT_SOURCE
#include "../pages.h"
#include "../support.h"
#include <aecute.h>

static void strided(int n, const float *thirds, const uint8_t *halves, float *out)
{
    AE_KERNEL(strided)
    for (int i = 0; i < n; i++)
        out[2 * i] = (thirds[3 * i] * 0.5f + 1) * (halves[2 * i] * 0.25f - 3) / (thirds[3 * i] + 2);
}

static void reversed(int n, const short *in, float *out)
{
    AE_KERNEL(reversed)
    for (int i = 0; i < n; i++)
        if (in[n - 1 - i] % 3)
            out[n - 1 - i] += (float)in[i];
}

static void shortened(int n, const int *length, const float *weights, float *out)
{
    AE_KERNEL(shortened)
    for (int i = 0; i < n; i++) {
        float value = (float)i;
        for (int step = 0; step < length[i]; step++) {
            value = value * 0.5f + weights[step];
            if (value < 1)
                break;
        }
        out[i] = value;
    }
}

enum { PAGES = 2 };

/* The `bytes` at one end of fenced pages. */
static void *at_fence(void *pages, size_t bytes, int at_end)
{
    return (char *)pages + (at_end ? PAGES * page_size() - bytes : 0);
}

int main(int argc, char **argv)
{
    size_t count = PAGES * page_size() / sizeof(float);
    float *floats = fenced_pages(PAGES), *results = fenced_pages(PAGES);
    short *shorts = fenced_pages(PAGES);
    for (size_t i = 0; i < count; i++) {
        floats[i] = random_unit();
        shorts[2 * i] = (short)random_below(999);
        shorts[2 * i + 1] = (short)-random_below(999);
    }
    for (int n = size_argument(argc, argv, 100); n > 0; n--)
        for (int at_end = 0; at_end < 2; at_end++) {
            size_t last = n - 1;
            float *out = at_fence(results, n * sizeof *out, at_end);
            strided(n, at_fence(floats, (3 * last + 1) * sizeof *floats, at_end),
                    at_fence(shorts, 2 * last + 1, at_end),
                    at_fence(results, (2 * last + 1) * sizeof *results, at_end));
            reversed(n, at_fence(shorts, n * sizeof *shorts, at_end), out);
            PRINT_ARRAY(results, count);
            shortened(n, random_ints(n, 8), at_fence(floats, 7 * sizeof *floats, at_end), out);
            PRINT_ARRAY(results, count);
        }
    return 0;
}
