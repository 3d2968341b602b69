/* Filters a picture. The same source gives convolve-plain and the program of each target. */
#include "../common/image.h"
#include "../common/program.h"
#include "convolve.h"
#include "filter.h"

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *input, *output, *kernel;
    bool shows_time;
} Options;

static void print_help(void)
{
    printf("usage: %s IN OUT [--kernel NAME|FILE] [--time]\n"
           "Filters the PNG or JPEG picture IN and writes the PNG file OUT.\n"
           "  --kernel NAME  %s; the default is gaussian\n"
           "  --kernel FILE  a square of weights, one row to a line\n"
           "  --time         say on stderr how long the convolution itself took\n",
           program_invocation_short_name, filter_names());
}

static Options parse_options(int argc, char **argv)
{
    const struct option known[] = {{"kernel", required_argument, NULL, 'k'},
                                   {"time", no_argument, NULL, 't'},
                                   {"help", no_argument, NULL, 'h'},
                                   {0}};
    Options options = {.kernel = "gaussian"};
    for (int option; (option = next_option(argc, argv, known, NULL, print_help)) != -1;)
        switch (option) {
        case 'k':
            options.kernel = optarg;
            break;
        case 't':
            options.shows_time = true;
            break;
        default:
            break;
        }
    if (argc - optind != 2)
        errx(EXIT_USAGE, "expected two files, IN and OUT; see --help");
    options.input = argv[optind];
    options.output = argv[optind + 1];
    return options;
}

/* Both margins are as wide as the radius, so the loops need no case for the border and still cover the picture. */
static void apply(const Filter *filter, const Image *in, Image *out)
{
    int k = filter->radius, h = in->height + 2 * k, w = in->width + 2 * k;
    const void *pixels = in->values, *weights = filter->weights;
    if (in->channels == 1)
        convolve_grey(h, w, k, pixels, weights, (void *)out->values);
    else
        convolve_rgb(h, w, k, pixels, weights, (void *)out->values);
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    Filter filter;
    filter_load(&filter, options.kernel);
    Image in = image_read(options.input, filter.radius);
    Image out = image_new(in.height, in.width, in.channels, in.margin);
    memcpy(out.values, in.values, image_bytes(&in));
    out.alpha = in.alpha;
    in.alpha = NULL;

    double start = seconds_now();
    apply(&filter, &in, &out);
    double milliseconds = 1e3 * (seconds_now() - start);

    image_write(&out, filter.offset, options.output);
    if (options.shows_time)
        fprintf(stderr, "%.2f ms\n", milliseconds);
    image_free(&in);
    image_free(&out);
    return 0;
}
