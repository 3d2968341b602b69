/* Tries __LINE__, __FILE__ and __func__ inside a kernel and after it, and a kernel that is the arm of an `if`. */
#include <aecute.h>
#include <string.h>

#include "../support.h"

static void mark(int n, int *a)
{
    /* clang-format off */
    if (n > 3)
        AE_KERNEL(mark)
        for (int i = 0; i < n; i++)
            a[i] = __LINE__ * i + (int)sizeof __func__ + "0123456789"[i % 10];
    else
        a[0] = -__LINE__;
    /* clang-format on */
    printf("%s %s %d\n", strrchr("/" __FILE__, '/'), __func__, __LINE__);
}

int main(void)
{
    int a[40];
    mark(40, a);
    mark(2, a);
    PRINT_ARRAY(a, 40);
}
