/* A scratch matrix is needed as long as its kernel runs: through another pointer, or by a later turn of a batch. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void common_subsequence(int m, int n, const char *a, const char *b, int h[][n + 1])
{
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++)
            h[i][j] = a[i - 1] == b[j - 1] ? h[i - 1][j - 1] + 1 : MAX(h[i - 1][j], h[i][j - 1]);
}

static int through_another_pointer(int m, int n, const char *a, const char *b, int h[][n + 1], const int *row)
{
    int sum = 0;
    AE_KERNEL(through_another_pointer)
    AE_SCRATCH(h)
    {
        common_subsequence(m, n, a, b, h);
        for (int j = 0; j <= n; j++)
            sum += row[j];
        sum += h[m][n];
    }
    return sum;
}

/* A prefix of the last string is looked up in the matrix that that string left. */
static void from_an_earlier_turn(int count, const int *lengths, int n, const char *a, const char *b, int h[][n + 1],
                                 int *scores)
{
    AE_KERNEL(from_an_earlier_turn)
    AE_SCRATCH(h)
    for (int p = 0; p < count; p++) {
        int m = lengths[p];
        if (p % 2 == 0)
            common_subsequence(m, n, a + p, b, h);
        scores[p] = h[m][n];
    }
}

/* With a pitch of n, what looks like the last row's border is the end of the row before. */
static unsigned along_the_last_lines(int m, int n, int pitch, const char *a, const char *b, int *h)
{
    unsigned sum = 0;
    AE_KERNEL(along_the_last_lines)
    AE_SCRATCH(h)
    {
        for (int i = 1; i <= m; i++) {
            int left = 0;
            for (int j = 1; j <= n; j++)
                h[i * pitch + j] = left = MAX(h[(i - 1) * pitch + j], left) + (a[i - 1] == b[j - 1]);
        }
        for (int j = 0; j <= n; j++)
            sum = sum * 3 + h[m * pitch + j];
        for (int i = 0; i < m - 1; i++)
            sum = sum * 3 + h[i * pitch + n];
    }
    return sum;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 70), m = n + 3, lengths[] = {m, m / 2, m - 1, m / 3}, scores[4];
    const char *a = random_bytes(m + 4, 4), *b = random_bytes(n, 4);
    int(*h)[n + 1] = allocate(m + 1, sizeof *h);
    printf("%d\n", through_another_pointer(m, n, a, b, h, h[m / 2]));
    printf("%d\n", through_another_pointer(m, n, a, b, h, random_ints(n + 1, 100)));
    from_an_earlier_turn(4, lengths, n, a, b, allocate(m + 1, sizeof *h), scores);
    PRINT_ARRAY(scores, 4);
    for (int pitch = n; pitch <= n + 1; pitch++)
        printf("%u\n", along_the_last_lines(m, n, pitch, a, b, allocate(m + 1, sizeof *h)));
}
