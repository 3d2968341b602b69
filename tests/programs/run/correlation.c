/* The correlation matrix of the columns of a table: means, deviations, scaling, and a mirrored triangle. */
#include <aecute.h>

#include "../support.h"

static void correlation(int m, int n, float data[n][m], float corr[m][m], float mean[m], float deviation[m])
{
    const float count = (float)n, eps = 0.1f;

    AE_KERNEL(correlation)
    {
        for (int j = 0; j < m; j++) {
            mean[j] = 0;
            for (int i = 0; i < n; i++)
                mean[j] += data[i][j];
            mean[j] /= count;
        }
        for (int j = 0; j < m; j++) {
            deviation[j] = 0;
            for (int i = 0; i < n; i++)
                deviation[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
            deviation[j] = sqrtf(deviation[j] / count);
            deviation[j] = deviation[j] <= eps ? 1.0f : deviation[j];
        }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                data[i][j] = (data[i][j] - mean[j]) / (sqrtf(count) * deviation[j]);
        for (int i = 0; i < m - 1; i++) {
            corr[i][i] = 1;
            for (int j = i + 1; j < m; j++) {
                corr[i][j] = 0;
                for (int k = 0; k < n; k++)
                    corr[i][j] += data[k][i] * data[k][j];
                corr[j][i] = corr[i][j];
            }
        }
        corr[m - 1][m - 1] = 1;
    }
}

int main(int argc, char **argv)
{
    size_t m = size_argument(argc, argv, 41), n = m + 19;
    float *data = random_floats(n * m), *corr = random_floats(m * m), *mean = random_floats(m);
    correlation(m, n, (void *)data, (void *)corr, mean, random_floats(m));
    PRINT_ARRAY(data, n * m);
    PRINT_ARRAY(corr, m * m);
}
