/* Tries the ways in which a loop that counts may be written, and what its variables hold afterwards. */
#include <aecute.h>
#include <stddef.h>

#include "../support.h"

#define FROM_HERE(i, n) for (; (i) < (n); (i)++)

static int global_counter;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static void headers(int n, const int *in, int *out)
{
    int i, j, k = 2, m = n;
    AE_KERNEL(headers)
    {
        for (i = 0, j = n - 1; i < n; i++, j--)
            out[i] += in[j];
        FROM_HERE(k, n) out[k] += k;
        for (int block = 0; block < n; block += 8)
            for (int x = block; smaller(block + 8, n) > x; x = x + 1)
                out[x] += block;
        for (j = 0; j + 4 <= n; j += 4)
            out[j + 3] ^= in[j];
        for (global_counter = n - 1; global_counter >= 0; global_counter -= 3)
            out[global_counter] *= 3;
        i = 0;
        while (i < n && in[i] != 7) {
            out[i] += 5;
            i++;
        }
        while (m--)
            out[m] -= m;
    }
    printf("%d %d %d %d %d\n", i, j, k, m, global_counter);
}

static void unsigned_counters(size_t n, const int *in, int *out)
{
    size_t down, pair, left = n;
    unsigned char narrow = (unsigned char)n;
    AE_KERNEL(unsigned_counters)
    {
        for (down = n; down-- > 0;) {
            AE_SPACE(down);
            AE_AFTER(down + 1);
            out[down] += down + 1 < n ? out[down + 1] % 16 : 0;
        }
        for (pair = 0; pair + 1 < n; pair += 2)
            out[pair] += in[pair + 1];
        for (int i = 0; i + sizeof(int) <= n; i++)
            out[i] += 1;
        while (left--)
            if (in[left] == 3)
                break;
        for (; narrow--;)
            out[narrow] ^= narrow;
    }
    printf("%zu %zu %zu %d\n", down, pair, left, narrow);
}

static void pointers(int n, const int *in, int *out)
{
    const int *p;
    int sum = 0;
    AE_KERNEL(pointers)
    {
        for (int *q = out, *end = out + n; q != end; q++) {
            AE_INDEPENDENT();
            *q += (int)(q - out);
        }
        for (p = in; p < in + n; p++)
            sum += *p;
        const int *middle = p - n / 2;
        for (p = in; p < middle; p++)
            sum ^= *p;
    }
    printf("%d %td\n", sum, p - in);
}

int main(void)
{
    static const int sizes[] = {0, 1, 5, 67};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        int n = sizes[i], *in = random_ints(n + 1, 20), *out = random_ints(n + 1, 20);
        headers(n, in, out);
        unsigned_counters(n, in, out);
        pointers(n, in, out);
        print_hash("out", out, n * sizeof *out);
    }
    return 0;
}
