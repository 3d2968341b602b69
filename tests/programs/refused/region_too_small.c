/* Tries a read region of radius 1 around a body that reaches two elements to the right. */
#include <aecute.h>
#include <stdio.h>

static void slope(int n, const int in[n], int out[n])
{
    AE_KERNEL(slope)
    for (int i = 2; i < n - 2; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_AROUND(i, 1)]);
        AE_WRITES(out[i]);
        out[i] = in[i + 2] - in[i - 1]; /* refused: AE_READS */
    }
}

int main(void)
{
    int in[16] = {1, 4, 9, 16, 25, 36}, out[16] = {0};
    slope(16, in, out);
    printf("%d\n", out[3]);
    return 0;
}
