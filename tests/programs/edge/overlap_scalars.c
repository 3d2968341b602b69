/* Tries written arrays that hold a scalar the kernel uses: a factor, a bound, a member, a global and the sum itself. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

struct vector {
    int length, *items;
};

static int offset = 3;

static void scale(int n, int *a, const int *factor)
{
    AE_KERNEL(scale)
    for (int i = 0; i < n; i++)
        a[i] = a[i] * *factor % 1000 + offset;
}

static void fill(struct vector *v, const int *limit)
{
    AE_KERNEL(fill)
    for (int i = 0; i < v->length && i < *limit; i++)
        v->items[i] = 30;
}

static void accumulate(int n, const int *a, int *sum)
{
    AE_KERNEL(accumulate)
    for (int i = 0; i < n; i++)
        *sum += a[i];
}

static int local_in_reach(int *a, int choice)
{
    int step = 2, *target = choice ? &step : a;
    AE_KERNEL(local_in_reach)
    for (int i = 0; i < 40; i++) {
        *target += 1;
        a[i + 1] = step;
    }
    return step;
}

int main(void)
{
    enum { N = 200 };
    int *a = random_ints(N, 100), one = 1, two = 2;
    scale(N, a, &a[70]);
    scale(1, &offset, &two);
    scale(N, a, &offset);
    accumulate(N, a, &a[120]);
    PRINT_ARRAY(a, N);
    a[9] = N;
    fill(&(struct vector){N, a}, &a[9]);
    struct vector own = {1, &own.length};
    fill(&own, &one);
    PRINT_ARRAY(a, N);
    printf("%d %d %d\n", offset, own.length, local_in_reach(a, 1));
    PRINT_ARRAY(a, N);
}
