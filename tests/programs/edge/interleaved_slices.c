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
        for (int i = 0; i < 20; i++) {
            own[i] = r % 2 ? i : own[i + 20];
            own[i + 40] = own[i] + 1;
        }
    }
}

int main(void)
{
    int *a = random_ints(400, 100);
    smooth(6, (const int[]){200, 220, 0, 20, 100, 120}, a);
    PRINT_ARRAY(a, 400);
}
