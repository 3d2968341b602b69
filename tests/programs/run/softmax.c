/* Softmax of each row, with a space for the rows and another, nested, for the scaling of a row. */
/* opencl has its own math */
#include <aecute.h>

#include "../support.h"

static void softmax(int rows, int cols, const float in[rows][cols], float out[rows][cols])
{
    AE_KERNEL(softmax)
    for (int r = 0; r < rows; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        AE_READS(in[r][AE_ALL]);
        AE_WRITES(out[r][AE_SPAN(0, cols - 1)]);
        float top = -INFINITY, sum = 0;
        for (int c = 0; c < cols; c++)
            top = fmaxf(top, in[r][c]);
        for (int c = 0; c < cols; c++)
            sum += out[r][c] = expf(in[r][c] - top);
        for (int c = 0; c < cols; c++) {
            AE_SPACE(c);
            AE_READS(out[r][c]);
            AE_WRITES(out[r][c]);
            out[r][c] /= sum;
        }
    }
}

int main(int argc, char **argv)
{
    size_t rows = size_argument(argc, argv, 39), cols = rows + 28;
    float *in = random_floats(rows * cols), *out = random_floats(rows * cols);
    softmax(rows, cols, (void *)in, (void *)out);
    PRINT_ARRAY(out, rows * cols);
}
