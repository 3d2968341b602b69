/* Tries a checked region whose bounds read an optional array, and a long chain of flags around an access. */
#include <aecute.h>
#include <stdbool.h>

#include "../support.h"

enum { N = 100, WINDOW = 4 };

static void windows(int n, const int *start, const int *pick, const float *in, float *out)
{
    AE_KERNEL(windows)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_SPAN(start[i], start[i] + WINDOW - 1)]);
        out[i] += start ? in[start[i] + pick[i]] : 1;
    }
}

#define FLAG(before, name) const bool name = (before && i > 5) || (!before && i < n - 9);
#define FLAGS_4(before, name) FLAG(before, name##a) FLAG(name##a, name##b) FLAG(name##b, name##c) FLAG(name##c, name)
#define FLAGS_16(before, name) \
    FLAGS_4(before, name##e) FLAGS_4(name##e, name##f) FLAGS_4(name##f, name##g) FLAGS_4(name##g, name)

static void flags(int n, float *out)
{
    AE_KERNEL(flags)
    for (int i = 0; i < n; i++) {
        const bool p = i % 3 == 0;
        FLAGS_16(p, q)
        FLAGS_16(q, r)
        FLAGS_16(r, s)
        if (s)
            out[i] += 2;
    }
}

int main(void)
{
    const int *start = random_ints(N, N), *pick = random_ints(N, WINDOW);
    float *in = random_floats(N + WINDOW), *out = random_floats(N);
    windows(N, start, pick, in, out);
    windows(N, NULL, NULL, NULL, out);
    flags(N, out);
    PRINT_ARRAY(out, N);
}
