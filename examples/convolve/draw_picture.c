/* Draws the demo's picture: a Julia set, whose spirals have detail at every scale for a filter to work on. */
#include "../common/image.h"

#include <complex.h>
#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { HEIGHT = 600, WIDTH = 960, MOST_STEPS = 600, SAMPLES_A_SIDE = 2 };

/* How many steps the point takes to escape, with a fraction that keeps the colours from forming bands. */
static double escape_time(double complex z)
{
    for (int step = 0; step < MOST_STEPS; step++) {
        double square = creal(z) * creal(z) + cimag(z) * cimag(z);
        if (square > 1e4)
            return fmax(0, step + 1 - log2(log2(square) / 2));
        z = z * z + (-0.7746 + 0.1242 * I);
    }
    return MOST_STEPS;
}

static double shade(double time, int channel)
{
    static const double stops[][3] = {{4, 6, 28},     {14, 42, 104}, {36, 140, 196}, {236, 246, 240},
                                      {252, 178, 44}, {190, 52, 36}, {60, 10, 52},   {8, 4, 20}};
    const int last = sizeof stops / sizeof *stops - 1;
    double position = last * pow(time / MOST_STEPS, 0.55);
    int below = (int)fmin(position, last - 1);
    return stops[below][channel] + (position - below) * (stops[below + 1][channel] - stops[below][channel]);
}

static void draw_pixel(float *pixel, int y, int x)
{
    double sums[3] = {0};
    for (int v = 0; v < SAMPLES_A_SIDE; v++)
        for (int u = 0; u < SAMPLES_A_SIDE; u++) {
            double across = x + (u + 0.5) / SAMPLES_A_SIDE - WIDTH / 2.0;
            double down = y + (v + 0.5) / SAMPLES_A_SIDE - HEIGHT / 2.0;
            double time = escape_time((across - down * I) * (3.1 / WIDTH));
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += shade(time, channel);
        }
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] = (float)(sums[channel] / (SAMPLES_A_SIDE * SAMPLES_A_SIDE));
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-')
        errx(EXIT_FAILURE, "usage: draw-picture OUT");
    Image image = image_new(HEIGHT, WIDTH, 3, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            draw_pixel(image_pixel(&image, y, x), y, x);
    image_write(&image, 0, argv[1]);
    image_free(&image);
    return 0;
}
