/* Tries loops whose bound is far beyond their array, because a sentinel ends them first. */
/* may fall back */
#define _DEFAULT_SOURCE
#include "../pages.h"
#include <aecute.h>

#include "../support.h"

static int shout(int limit, const char *text, char *out)
{
    int i;
    AE_KERNEL(shout)
    for (i = 0; i < limit && text[i]; i++)
        out[i] = (char)(text[i] & ~32);
    return i;
}

static void lengths(int n, int limit, const char *text, int *length)
{
    AE_KERNEL(lengths)
    for (int i = 0; i < n; i++) {
        int k;
        for (k = 0; k < limit; k++)
            if (text[i + k] == 0)
                break;
        length[i] = k;
    }
}

int main(void)
{
    enum { N = 77 };
    char *text = before_fence(N + 1), *out = before_fence(N);
    int length[N];
    for (int i = 0; i < N; i++)
        text[i] = (char)('a' + i % 26);
    printf("%d\n", shout(1 << 20, text, out));
    lengths(N, 1 << 20, text, length);
    PRINT_ARRAY(out, N);
    PRINT_ARRAY(length, N);
}
