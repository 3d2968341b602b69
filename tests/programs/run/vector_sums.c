/* Sums and products of small integers, which need no lanes as wide as they are, and some that look like them but do. */
#include <aecute.h>

#include "../support.h"

static void distances(int n, const uint8_t *a, const uint8_t *b)
{
    int absolute = 5, squared = 0;
    long long wide = -1;
    unsigned above = 0, bright = 0;
    AE_KERNEL(absolute_differences)
    for (int i = 0; i < n; i++)
        absolute += abs(a[i] - b[i]);
    AE_KERNEL(squared_differences)
    for (int i = 0; i < n; i++) {
        int difference = (a[i] - b[i]) / 16;
        squared += difference * difference;
    }
    AE_KERNEL(counts)
    for (int i = 0; i < n; i++) {
        above += a[i] > b[i];
        if (a[i] > 100)
            bright++;
        wide += a[i];
    }
    printf("%d %d %lld %u %u\n", absolute, squared, wide, above, bright);
}

static void products(int n, const int16_t *a, const int16_t *b, const int8_t *c)
{
    unsigned dot = 0, too_large = 0;
    int signs = 0;
    long long wide = 0;
    AE_KERNEL(dot)
    for (int i = 0; i < n; i++)
        if (c[i] < 50)
            dot += (unsigned)(a[i] * b[i]);
    AE_KERNEL(unsigned_factor)
    for (int i = 0; i < n; i++)
        too_large += (unsigned)((uint16_t)a[i] * c[i]);
    AE_KERNEL(signed_bytes)
    for (int i = 0; i < n; i++)
        signs = c[i] + signs + (c[i] < 0 ? 3 : -2);
    AE_KERNEL(wide_negative)
    for (int i = 0; i < n; i++)
        wide += c[i];
    printf("%u %u %d %lld\n", dot, too_large, signs, wide);
}

/* Products that are wide only until they are shifted. */
static void fixed_point(int n, int16_t gain, const int16_t *a, const int16_t *b, int16_t *out)
{
    AE_KERNEL(fixed_point)
    for (int i = 0; i < n; i++)
        out[i] = (int16_t)((a[i] * gain >> 15) + (a[i] * b[i] >> 3) - ((b[i] & 255) * 23170 >> 9 > 5000));
}

static void row_distances(int h, int w, const uint8_t *a, const uint8_t *b, int *out)
{
    AE_KERNEL(row_distances)
    for (int y = 0; y < h; y++) {
        int sum = y;
        for (int x = 0; x < w - y % 5; x++)
            sum += abs(a[y * w + x] - b[x]);
        out[y] = sum;
    }
}

int main(int argc, char **argv)
{
    int h = size_argument(argc, argv, 37), w = 9 * h + 20, n = h * w;
    uint8_t *a = random_bytes(n, 256), *b = random_bytes(n, 256);
    int16_t *left = random_bytes((size_t)2 * n, 256), *right = random_bytes((size_t)2 * n, 256);
    left[0] = left[1] = right[0] = right[1] = INT16_MIN;
    distances(n, a, b);
    products(n, left, right, (const int8_t *)a);
    int16_t *scaled = allocate(n, sizeof *scaled);
    fixed_point(n, -23170, left, right, scaled);
    PRINT_ARRAY(scaled, n);
    int *rows = allocate(h, sizeof *rows);
    row_distances(h, w, a, b, rows);
    PRINT_ARRAY(rows, h);
}
