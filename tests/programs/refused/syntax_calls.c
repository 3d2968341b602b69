/* Tries every kind of call that a kernel cannot make; all are reported together. */
#include <aecute.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

double y1(double x, double weight);

static int factorial(int n)
{
    return n < 2 ? 1 : n * factorial(n - 1); /* refused: 'factorial' is recursive */
}

static int noisy(int x)
{
    return x + rand(); /* refused: cannot call 'rand', whose body this file cannot see */
}

static int count_calls(void)
{
    static int calls;
    return ++calls; /* refused: the static variable 'calls' cannot be reached */
}

static int scaled(int x);

void calls(int n, int *a, int (*callback)(int))
{
    AE_KERNEL(calls)
    for (int i = 0; i < n; i++) {
        printf("%d\n", a[i]);            /* refused: cannot do I/O */
        int *row = malloc(4 * sizeof n); /* refused: allocate before the kernel */
        assert(row);                     /* refused: cannot use assert */
        if (a[i] < 0)
            exit(1);        /* refused: set a flag */
        a[i] = callback(i); /* refused: through a function pointer */
        a[i] += noisy(i);
        a[i] += (int)y1(i, 0.5); /* refused: cannot call 'y1' */
        a[i] += factorial(i) + count_calls() + scaled(i);
    }
}

int scale = 3; /* another file may change it */

static int scaled(int x)
{
    return x * scale; /* refused: move its declaration above 'calls' */
}
