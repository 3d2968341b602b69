/* The functions that round to a whole number, at ties, just beside them, and at the ends of the range. */
#include <aecute.h>

#include "../support.h"

static void round_all(int n, const double *x, double *wide, float *narrow, long *whole)
{
    AE_KERNEL(reals)
    for (int i = 0; i < n; i++) {
        wide[2 * i] = round(x[i]);
        wide[2 * i + 1] = nearbyint(x[i]);
        narrow[i] = roundf((float)x[i]);
    }
    AE_KERNEL(integers)
    for (int i = 0; i < n; i++)
        if (fabs(x[i]) < 1e17)
            whole[i] = lround(x[i]) + 3 * lrint(x[i]) + 5 * llroundf((float)x[i]) + 7 * llrintf((float)x[i]);
}

int main(void)
{
    const double centres[] = {0, 0.5, 1.5, 2.5, 0x1p22 + 0.5, 0x1p23 + 1, 0x1p51 + 0.5, 0x1p52 + 1, 1e30, INFINITY};
    enum { CENTRES = sizeof centres / sizeof *centres, COUNT = 8 * CENTRES };
    double x[COUNT], wide[2 * COUNT];
    float narrow[COUNT];
    long whole[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        double centre = centres[i / 8];
        double near[] = {centre, nextafter(centre, 0), nextafter(centre, INFINITY), nextafterf((float)centre, 0)};
        x[i] = i % 2 ? -near[i / 2 % 4] : near[i / 2 % 4];
    }
    round_all(COUNT, x, wide, narrow, whole);
    PRINT_ARRAY(wide, 2 * COUNT);
    PRINT_ARRAY(narrow, COUNT);
    PRINT_ARRAY(whole, COUNT);
}
