/* Tries a precedence that names the cell above and forgets the cell to the left. */
#include <aecute.h>

void paths(int n, unsigned a[n][n])
{
    AE_KERNEL(paths)
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) {
            AE_SPACE(i, j);
            AE_AFTER(i - 1, j); /* refused: add AE_AFTER(i, j - 1) */
            a[i][j] = a[i - 1][j] + a[i][j - 1];
        }
}
