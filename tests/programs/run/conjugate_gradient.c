/* Conjugate gradients, written with small vector routines that the kernel calls. */
#include <aecute.h>

#include "../support.h"

static double dot(int n, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static void axpy(int n, double alpha, const double *x, double *y)
{
    for (int i = 0; i < n; i++)
        y[i] += alpha * x[i];
}

/* On entry x is zero, and r and p hold the right-hand side. */
static void solve(int n, const double *A, double *x, double *r, double *p, double *Ap)
{
    double residual = dot(n, r, r);
    int iteration;

    AE_KERNEL(conjugate_gradient)
    for (iteration = 0; iteration < 25; iteration++) {
        for (int i = 0; i < n; i++)
            Ap[i] = dot(n, &A[i * n], p);
        double alpha = residual / dot(n, p, Ap), previous = residual;
        axpy(n, alpha, p, x);
        axpy(n, -alpha, Ap, r);
        residual = dot(n, r, r);
        if (sqrt(residual) < 1e-9)
            break;
        for (int i = 0; i < n; i++)
            p[i] = r[i] + residual / previous * p[i];
    }
    printf("iterations %d residual %a\n", iteration, residual);
}

int main(int argc, char **argv)
{
    size_t n = size_argument(argc, argv, 73);
    double *A = random_definite_matrix(n), *r = random_doubles(n);
    double *x = allocate(n, sizeof *x), *p = allocate(n, sizeof *p), *Ap = allocate(n, sizeof *Ap);
    for (size_t i = 0; i < n; i++)
        p[i] = r[i];
    solve(n, A, x, r, p, Ap);
    PRINT_ARRAY(x, n);
}
