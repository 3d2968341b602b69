/* Lets a plate come to its steady temperatures, and draws them. The same source gives heat-plain and a program for each
 * target. */
#include "../common/image.h"
#include "../common/program.h"
#include "heat.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_SIDE = 3, LARGEST_SIDE = 8192, SMALLEST_PICTURE = 512, CHANNELS = 3, WHITE = 255 };

/* In degrees. */
static const float HOT_EDGE = 100, HOTTEST_SHOWN = 120;

typedef struct {
    const char *output;
    int side, most_steps;
    float tolerance;
} Options;

static void print_help(void)
{
    printf("usage: %s OUT [--size N] [--tolerance T] [--max-steps N]\n"
           "Lets heat diffuse through a plate until it settles, and draws the plate in the PNG file OUT.\n"
           "  --size N       the plate's side in points; the default is 64\n"
           "  --tolerance T  it has settled when no point changes by more degrees in a step; the default is 0.002\n"
           "  --max-steps N  stop there at the latest; the default is 1000000\n",
           program_invocation_short_name);
}

static float tolerance_in(const char *text)
{
    char *end;
    float tolerance = strtof(text, &end);
    if (end == text || *end || !isfinite(tolerance) || tolerance < 0)
        errx(EXIT_USAGE, "--tolerance is '%s', but must be a number of 0 or more", text);
    return tolerance;
}

static Options parse_options(int argc, char **argv)
{
    const struct option known[] = {{"size", required_argument, NULL, 's'},
                                   {"tolerance", required_argument, NULL, 't'},
                                   {"max-steps", required_argument, NULL, 'm'},
                                   {"help", no_argument, NULL, 'h'},
                                   {0}};
    Options options = {.side = 64, .most_steps = 1000000, .tolerance = 0.002f};
    for (int option; (option = next_option(argc, argv, known, NULL, print_help)) != -1;)
        switch (option) {
        case 's':
            options.side = number_for("--size", optarg, SMALLEST_SIDE, LARGEST_SIDE);
            break;
        case 't':
            options.tolerance = tolerance_in(optarg);
            break;
        case 'm':
            options.most_steps = number_for("--max-steps", optarg, 1, INT_MAX);
            break;
        default:
            break;
        }
    options.output = output_operand(argc, argv);
    return options;
}

/* At 0 degrees, but for its left edge. */
static Image new_plate(int side, float left_edge)
{
    Image plate = image_new(side, side, 1, 0);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *image_pixel(&plate, y, x) = x ? 0 : left_edge;
    return plate;
}

/* A disc towards the lower right. Its power falls with the square of the side, so its temperature does not depend on
 * that. */
static Image new_heater(int side)
{
    const float centre_x = 0.68f, centre_y = 0.62f, radius = 0.1f, power = 2400;
    Image heating = new_plate(side, 0);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            if (hypotf((float)x / (float)side - centre_x, (float)y / (float)side - centre_y) < radius)
                *image_pixel(&heating, y, x) = power / (float)(side * side);
    return heating;
}

/* From black through red and yellow to white. */
static void draw(int side, const float *temperatures, const char *path)
{
    int scale = (SMALLEST_PICTURE + side - 1) / side, pixels = scale * side;
    Image picture = image_new(pixels, pixels, CHANNELS, 0);
    for (int at = 0; at < pixels * pixels; at++)
        for (int channel = 0; channel < CHANNELS; channel++) {
            int y = at / pixels, x = at % pixels;
            float glow = CHANNELS * temperatures[y / scale * side + x / scale] / HOTTEST_SHOWN - (float)channel;
            image_pixel(&picture, y, x)[channel] = WHITE * fminf(fmaxf(glow, 0), 1);
        }
    image_write(&picture, 0, path);
    image_free(&picture);
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    int side = options.side;
    Image grid = new_plate(side, HOT_EDGE), spare = new_plate(side, HOT_EDGE), heating = new_heater(side);
    Outcome outcome = diffuse(side, grid.values, spare.values, heating.values, options.tolerance, options.most_steps);
    draw(side, outcome.temperatures, options.output);
    printf("%s after %d steps: the last change was %.9g, and the centre is at %.9g degrees\n",
           outcome.change > options.tolerance ? "not settled" : "settled", outcome.steps, outcome.change,
           outcome.temperatures[side / 2 * side + side / 2]);
    image_free(&grid);
    image_free(&spare);
    image_free(&heating);
    return 0;
}
