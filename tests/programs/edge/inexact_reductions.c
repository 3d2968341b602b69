/* Tries accumulations that look like reductions but do not regroup, each in a kernel of its own. */
#include <aecute.h>
#include <stdbool.h>

#include "../support.h"

enum { N = 1003 };

static void into_other_types(const float *real, const int *whole)
{
    int truncated = 0;
    AE_KERNEL(truncated)
    for (int i = 0; i < N; i++)
        truncated += 6 * real[i] - 3;

    bool flag = false;
    AE_KERNEL(flag)
    for (int i = 0; i < N; i++)
        flag += whole[i] % 3 - 1;

    float rounded = 1e7f;
    AE_KERNEL(rounded)
    for (int i = 0; i < N; i++)
        rounded += real[i];

    signed char narrowed = 0;
    AE_KERNEL(narrowed)
    for (int i = 0; i < N; i++)
        if (whole[i] > narrowed)
            narrowed = (signed char)whole[i];
    printf("%d %d %a %d\n", truncated, flag, rounded, narrowed);
}

static void watched(const int *whole, int *running)
{
    int saturated = 0;
    AE_KERNEL(saturated)
    for (int i = 0; i < N; i++) {
        saturated += whole[i] - 500;
        saturated = saturated > 700 ? 700 : saturated;
    }

    int sum = 0;
    AE_KERNEL(running)
    for (int i = 0; i < N; i++)
        running[i] = sum += whole[i];

    int best = -1, records = 0;
    AE_KERNEL(records)
    for (int i = 0; i < N; i++)
        if (whole[i] > best) {
            best = whole[i];
            records++;
        }

    unsigned mixed = 1, alternating = 0;
    AE_KERNEL(mixed)
    for (int i = 0; i < N; i++) {
        mixed += (unsigned)whole[i];
        mixed ^= (unsigned)i;
    }
    AE_KERNEL(alternating)
    for (int i = 0; i < N; i++)
        alternating = (unsigned)whole[i] - alternating;
    printf("%d %d %d %d %u %u\n", saturated, sum, best, records, mixed, alternating);
}

int main(void)
{
    int *whole = random_ints(N, 1000), running[N];
    into_other_types(random_floats(N), whole);
    watched(whole, running);
    PRINT_ARRAY(running, N);
}
