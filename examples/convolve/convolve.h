/* Convolution with a square of 2k + 1 weights a side. Pixels of out that are nearer than k to an edge are left alone.
 */
#ifndef CONVOLVE_H
#define CONVOLVE_H

typedef struct {
    float r, g, b;
} rgb;

void convolve_grey(int h, int w, int k, const float in[h][w], const float c[2 * k + 1][2 * k + 1], float out[h][w]);
void convolve_rgb(int h, int w, int k, const rgb in[h][w], const float c[2 * k + 1][2 * k + 1], rgb out[h][w]);

#endif
