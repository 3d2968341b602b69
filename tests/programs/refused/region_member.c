/* Tries a region for a member of one element around a body that reads that member of the next. */
#include <aecute.h>

struct bead {
    float position, gap;
};

void measure(int n, struct bead *beads)
{
    AE_KERNEL(measure)
    for (int i = 0; i < n - 1; i++) {
        AE_SPACE(i);
        AE_READS(beads[i].position);
        beads[i].gap = beads[i + 1].position - beads[i].position; /* refused: beads[AE_SPAN(i, i + 1)].position */
    }
}
