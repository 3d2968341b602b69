/* Tries a true region for an outer space around a false one for the space within it. */
#include <aecute.h>

void smooth(int h, int w, const float in[h][w], float out[h][w])
{
    AE_KERNEL(smooth)
    for (int y = 0; y < h; y++) {
        AE_SPACE(y);
        AE_READS(in[y][AE_ALL]);
        for (int x = 1; x < w; x++) {
            AE_SPACE(x);
            AE_READS(in[y][x]);
            out[y][x] = in[y][x] + in[y][x - 1]; /* refused: AE_READS(in[y][AE_SPAN(x - 1, x)]) would be right */
        }
    }
}
