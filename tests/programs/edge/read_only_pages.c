/* Tries conditional stores into an array of which half is constant: a store of the old value would fault. */
#define _DEFAULT_SOURCE
#include "../pages.h"
#include <aecute.h>

#include "../support.h"

static void rectify(int n, float *a, uint8_t *flags)
{
    AE_KERNEL(rectify)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_WRITES(a[i], flags[i]);
        if (a[i] < 0) {
            a[i] = 0;
            flags[i] = 1;
        }
    }
}

static void raise_to(int n, const float *a, float *largest)
{
    AE_KERNEL(raise_to)
    for (int i = 0; i < n; i++)
        if (a[i] > *largest)
            *largest = a[i];
}

int main(void)
{
    int half = (int)page_size(), n = 2 * half - 5;
    float *a = fenced_pages(2 * sizeof *a);
    uint8_t *flags = fenced_pages(2);
    float *largest = fenced_pages(1);
    for (int i = 0; i < 2 * half; i++)
        a[i] = random_unit() - (i < half ? 0.5f : 0);
    *largest = 2;
    protect(a + half, sizeof *a, PROT_READ);
    protect(flags + half, 1, PROT_READ);
    protect(largest, 1, PROT_READ);
    rectify(n, a + 5, flags + 5);
    raise_to(n, a, largest);
    PRINT_ARRAY(a, 2 * half);
    PRINT_ARRAY(flags, 2 * half);
}
