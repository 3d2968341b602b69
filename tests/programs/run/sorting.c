/* Odd-even transposition sort, and a counting sort from its histogram, prefix sum and scatter. */
#include <aecute.h>

#include "../support.h"

static void odd_even_sort(int n, float *a)
{
    AE_KERNEL(odd_even_sort)
    for (int phase = 0; phase < n; phase++)
        for (int i = phase & 1; i + 1 < n; i += 2)
            if (a[i] > a[i + 1]) {
                float t = a[i];
                a[i] = a[i + 1];
                a[i + 1] = t;
            }
}

static void counting_sort(size_t n, const uint8_t *key, unsigned *order)
{
    size_t place[257] = {0};

    AE_KERNEL(counting_sort)
    AE_SHAPE(order, n)
    {
        for (size_t i = 0; i < n; i++)
            place[key[i] + 1]++;
        for (unsigned short k = 1; k < 257; k++)
            place[k] += place[k - 1];
        for (size_t i = 0; i < n; i++)
            order[place[key[i]]++] = (unsigned)i;
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 189);
    float *a = random_floats(n);
    unsigned *order = allocate(n, sizeof *order);
    odd_even_sort(n, a);
    counting_sort(n, random_bytes(n, 256), order);
    PRINT_ARRAY(a, n);
    PRINT_ARRAY(order, n);
}
