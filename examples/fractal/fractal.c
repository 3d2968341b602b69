/* The kernel: ordinary loops, annotated. This is the only file of the example that goes through the generator. */
#include "fractal.h"

#include <aecute.h>

point *fractal_expand(int levels, int parts, const point pattern[parts], int segments, point *line, point *spare)
{
    AE_KERNEL(fractal)
    AE_SPECIALIZE(parts, 4)
    for (int level = 0; level < levels; level++) {
        for (int s = 0; s < segments; s++) {
            AE_SPACE(s);
            AE_READS(line[AE_SPAN(s, s + 1)], pattern[AE_ALL]);
            point start = line[s];
            float dx = line[s + 1].x - start.x, dy = line[s + 1].y - start.y;
            for (int p = 0; p < parts; p++) {
                spare[s * parts + p].x = start.x + pattern[p].x * dx - pattern[p].y * dy;
                spare[s * parts + p].y = start.y + pattern[p].x * dy + pattern[p].y * dx;
            }
        }
        point last = line[segments];
        segments *= parts;
        spare[segments] = last;

        point *old = line;
        line = spare;
        spare = old;
    }
    return line;
}
