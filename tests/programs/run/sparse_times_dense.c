/* A compressed sparse matrix times a dense one; the regions use a declaration that stands before them. */
#include <aecute.h>

#include "../support.h"

typedef struct {
    int rows;
    int *start, *column;
    double *value;
} Sparse;

static void multiply(const Sparse *a, int width, const double *b, double *c)
{
    AE_KERNEL(sparse_times_dense)
    AE_SPECIALIZE(width, 4, 16)
    for (int i = 0; i < a->rows; i++) {
        const int first = a->start[i], end = a->start[i + 1];
        AE_SPACE(i);
        AE_READS(a->column[AE_SPAN(first, end - 1)], a->value[AE_SPAN(first, end - 1)]);
        AE_WRITES(c[i * width + AE_SPAN(0, width - 1)]);
        for (int e = first; e < end; e++)
            for (int j = 0; j < width; j++)
                c[i * width + j] += a->value[e] * b[a->column[e] * width + j];
    }
}

int main(int argc, char **argv)
{
    Sparse a = {.rows = size_argument(argc, argv, 97)};
    a.start = random_offsets(a.rows, 9);
    a.column = random_ints(a.start[a.rows] + 1, a.rows);
    a.value = random_doubles(a.start[a.rows] + 1);
    for (int width = 4; width <= 16; width += 6) {
        size_t count = (size_t)a.rows * width;
        double *b = random_doubles(count), *c = random_doubles(count);
        multiply(&a, width, b, c);
        PRINT_ARRAY(c, count);
    }
}
