/* The longest common subsequence, with its borders set inside the nest, and the walk back through the table. */
#include <aecute.h>

#include "../support.h"

static int longest(int m, int n, const char *a, const char *b, unsigned short L[m + 1][n + 1], char *common)
{
    int length;

    AE_KERNEL(common_subsequence)
    AE_SHAPE(a, m)
    AE_SHAPE(b, n)
    AE_SHAPE(common, m)
    {
        for (int i = 0; i <= m; i++)
            for (int j = 0; j <= n; j++) {
                if (i == 0 || j == 0)
                    L[i][j] = 0;
                else if (a[i - 1] == b[j - 1])
                    L[i][j] = L[i - 1][j - 1] + 1;
                else
                    L[i][j] = L[i - 1][j] > L[i][j - 1] ? L[i - 1][j] : L[i][j - 1];
            }
        length = L[m][n];
        int i = m, j = n, left = length;
        while (i > 0 && j > 0) {
            if (a[i - 1] == b[j - 1])
                common[--left] = a[--i], j--;
            else if (L[i - 1][j] > L[i][j - 1])
                i--;
            else
                j--;
        }
    }
    return length;
}

int main(int argc, char **argv)
{
    size_t m = size_argument(argc, argv, 77), n = m + 30;
    char *a = random_bytes(m, 4), *b = random_bytes(n, 4), *common = allocate(m, 1);
    unsigned short *L = allocate((m + 1) * (n + 1), sizeof *L);
    printf("length %d\n", longest(m, n, a, b, (void *)L, common));
    PRINT_ARRAY(L, (m + 1) * (n + 1));
    PRINT_ARRAY(common, m);
}
