/* Draws a snowflake. The same source gives fractal-plain and a program for each target. */
#include "../common/image.h"
#include "../common/program.h"
#include "fractal.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PARTS = 8, MOST_SEGMENTS = 1 << 26, MOST_PIXELS = 8192, WHITE = 255 };

typedef struct {
    const char *name;
    int parts;
    point points[MOST_PARTS];
} Pattern;

static const Pattern patterns[] = {
    {"koch", 4, {{0, 0}, {1.0f / 3, 0}, {0.5f, 0.28867513f}, {2.0f / 3, 0}}},
    {"cesaro", 4, {{0, 0}, {0.47f, 0}, {0.5f, -0.28f}, {0.53f, 0}}},
    {"minkowski",
     8,
     {{0, 0}, {0.25f, 0}, {0.25f, 0.25f}, {0.5f, 0.25f}, {0.5f, 0}, {0.5f, -0.25f}, {0.75f, -0.25f}, {0.75f, 0}}},
};

/* Within a circle of radius 1, and closed. */
static const point triangle[] = {{0, 1}, {0.8660254f, -0.5f}, {-0.8660254f, -0.5f}, {0, 1}};
enum { SIDES = 3 };

typedef struct {
    const char *output;
    const Pattern *pattern;
    int levels, size;
} Options;

static void print_help(void)
{
    printf("usage: %s OUT [--pattern NAME] [--levels N] [--size N]\n"
           "Draws a snowflake in the PNG file OUT.\n"
           "  --pattern NAME  koch (the default), cesaro or minkowski\n"
           "  --levels N      how often each segment is replaced; the default is 6\n"
           "  --size N        the picture's side in pixels; the default is 1024\n",
           program_invocation_short_name);
}

static const Pattern *pattern_named(const char *name)
{
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (strcasecmp(name, patterns[i].name) == 0)
            return &patterns[i];
    errx(EXIT_USAGE, "there is no pattern '%s'; see --help", name);
}

static Options parse_options(int argc, char **argv)
{
    const struct option known[] = {{"pattern", required_argument, NULL, 'p'},
                                   {"levels", required_argument, NULL, 'l'},
                                   {"size", required_argument, NULL, 's'},
                                   {"help", no_argument, NULL, 'h'},
                                   {0}};
    Options options = {.pattern = patterns, .size = 1024};
    const char *levels = "6";
    for (int option; (option = next_option(argc, argv, known, NULL, print_help)) != -1;)
        switch (option) {
        case 'p':
            options.pattern = pattern_named(optarg);
            break;
        case 'l':
            levels = optarg;
            break;
        case 's':
            options.size = number_for("--size", optarg, 1, MOST_PIXELS);
            break;
        default:
            break;
        }
    options.output = output_operand(argc, argv);
    int most_levels = (int)(log((double)MOST_SEGMENTS / SIDES) / log(options.pattern->parts));
    options.levels = number_for("--levels", levels, 0, most_levels);
    return options;
}

static void draw_segment(const Image *picture, point from, point to)
{
    const float reach = 1.25f; /* of every pattern, from the centre */
    float scale = (float)picture->width / (2 * reach);
    int steps = (int)(scale * fmaxf(fabsf(to.x - from.x), fabsf(to.y - from.y))) + 1;
    for (int step = 0; step < steps; step++) {
        float along = (float)step / (float)steps;
        int x = (int)(scale * (reach + from.x + along * (to.x - from.x)));
        int y = (int)(scale * (reach - from.y - along * (to.y - from.y)));
        if (x >= 0 && x < picture->width && y >= 0 && y < picture->height)
            *image_pixel(picture, y, x) = WHITE;
    }
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    size_t segments = SIDES;
    for (int level = 0; level < options.levels; level++)
        segments *= (size_t)options.pattern->parts;
    point *line = malloc((segments + 1) * sizeof *line), *spare = malloc((segments + 1) * sizeof *spare);
    if (!line || !spare)
        errx(EXIT_FAILURE, "not enough memory for %zu segments", segments);
    memcpy(line, triangle, sizeof triangle);

    const point *flake =
        fractal_expand(options.levels, options.pattern->parts, options.pattern->points, SIDES, line, spare);

    Image picture = image_new(options.size, options.size, 1, 0);
    memset(picture.values, 0, image_bytes(&picture));
    for (size_t s = 0; s < segments; s++)
        draw_segment(&picture, flake[s], flake[s + 1]);
    image_write(&picture, 0, options.output);
    image_free(&picture);
    free(line);
    free(spare);
    return 0;
}
