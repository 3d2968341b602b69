/* Tries a read region whose subscripts are the wrong way round. */
#include <aecute.h>

void transpose(int n, const float in[n][n], float out[n][n])
{
    AE_KERNEL(transpose)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            AE_SPACE(y, x);
            AE_READS(in[y][x]);
            out[y][x] = in[x][y]; /* refused: AE_READS(in[x][y]) would be right */
        }
}
