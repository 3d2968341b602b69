/* The promise is true, but an iteration reads an element between its own that a later one writes. */
/* may fall back */
#include <aecute.h>

#include "../support.h"

static void smooth(int count, const int *start, int *a)
{
    AE_KERNEL(smooth)
    for (int r = 0; r < count; r++) {
        AE_SPACE(r);
        AE_INDEPENDENT();
        int *own = a + start[r];
        own[0] = r;
        for (int i = 1; i < 50; i++)
            own[2 * i] = own[2 * i - 2] + (r % 2 ? 1 : own[2 * i - 1]);
    }
}

int main(void)
{
    int *a = random_ints(400, 100);
    smooth(6, (const int[]){200, 201, 0, 1, 100, 101}, a);
    PRINT_ARRAY(a, 400);
}
