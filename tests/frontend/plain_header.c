/* Uses every annotation, with parameters that nothing else uses. The plain build must neither warn nor call anything.
 */
#include <aecute.h>

float annotated(int n, int k, int tile, float a[n][n], float *spare, int capacity)
{
    float sum = 0;
    AE_KERNEL(annotated)
    AE_SHAPE(spare, capacity)
    AE_ASSUME(k >= 0)
    AE_SPECIALIZE(k, 1, 2)
    AE_SCRATCH(spare)
    for (int i = 1; i < n; i++) {
        AE_SPACE(i);
        AE_AFTER(i - 1);
        AE_TILE(tile);
        AE_READS(a[AE_AROUND(i, k)][AE_ALL]);
        AE_WRITES(a[i][AE_SPAN(0, n - 1)]);
        AE_REDUCE(sum);
        for (int j = 0; j < n; j++) {
            AE_INDEPENDENT();
            sum += a[i][j] = a[i - 1][j];
        }
    }
    return sum;
}
