/* The speed of convolution on the CPU: against the peers and the floor, on two threads, unspecialised and in colour. */
#include "tests/bench/convolution.h"
#include "tests/bench/floor.h"
#include "tests/bench/peers/peers.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/table.h"

#include <math.h>
#include <stdio.h>

/* Both lists end with 0. AE_SPECIALIZE in kernels/convolve.c names the first. */
static const int LISTED_RADII[] = {1, 2, 3, 7, 0}, UNLISTED_RADII[] = {4, 5, 0};

typedef void Measure(const Picture *picture, const Convolution *grey, Table **tables);

static void measure_cases(const Settings *settings, const int *radii, Measure *measure, Table **tables)
{
    for (guint i = 0; i < settings->pictures->len; i++)
        for (const int *radius = radii; *radius; radius++) {
            if (settings->radius && settings->radius != *radius)
                continue;
            const Picture *picture = &g_array_index(settings->pictures, Picture, i);
            Convolution grey = convolution_new(picture, *radius, GREY);
            g_autofree char *file = picture->path ? g_filename_display_basename(picture->path) : NULL;
            for (Table **table = tables; *table; table++) {
                table_text(*table, "%dx%d%s%s", picture->width, picture->height, file ? " " : "", file ? file : "");
                table_text(*table, "%d", *radius);
            }
            measure(picture, &grey, tables);
            convolution_free(&grey);
        }
    for (Table **table = tables; *table; table++)
        table_finish(*table);
}

static void add_milliseconds(Table *table, const Contender *contenders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_number(table, contenders[i].seconds * 1e3, "");
}

/* The time of the faster of two forms that stand side by side. */
static double faster(const Contender *forms)
{
    return fmin(forms[0].seconds, forms[1].seconds);
}

static void measure_peers(const Picture *picture, const Convolution *grey, Table **tables)
{
    enum { STRICT = 0, CONTRACT = 2, OPENCV = 4, HALIDE = 6, POLLY = 8, COPY = 10, ARITHMETIC = 12 };
    Contender all[] = {
        {"gcc, strict", gcc_strict.grey, EXACT, 1, grey, 0},
        {"clang, strict", clang_strict.grey, EXACT, 1, grey, 0},
        {"gcc, contract", gcc_contract.grey, ROUNDED, 1, grey, 0},
        {"clang, contract", clang_contract.grey, ROUNDED, 1, grey, 0},
        {"OpenCV, whole image", opencv_whole, ROUNDED, 1, grey, 0},
        {"OpenCV, interior", opencv_interior, ROUNDED, 1, grey, 0},
        {"Halide, reduction", halide_reduction, ROUNDED, 1, grey, 0},
        {"Halide, taps", halide_taps, ROUNDED, 1, grey, 0},
        {"Polly, late", picture->path ? NULL : polly_late, ROUNDED, 1, grey, 0},
        {"Polly, early", picture->path ? NULL : polly_early, ROUNDED, 1, grey, 0},
        {"copy", floor_copy, COPIED, 1, grey, 0},
        {"non-temporal copy", floor_stream, COPIED, 1, grey, 0},
        {"arithmetic", floor_arithmetic, NO_RESULT, 1, grey, 0},
    };
    convolution_race(all, G_N_ELEMENTS(all));
    Table *times = tables[0], *strict = tables[1], *contract = tables[2], *limits = tables[3];
    double least = fmax(faster(&all[COPY]), all[ARITHMETIC].seconds);

    add_milliseconds(times, all, COPY);
    table_number(times, least * 1e3, "");

    const double rivals[] = {faster(&all[OPENCV]), faster(&all[HALIDE]), faster(&all[POLLY])};
    for (size_t rival = 0; rival < G_N_ELEMENTS(rivals); rival++)
        for (int compiler = 0; compiler < 2; compiler++) {
            table_number(strict, rivals[rival] / all[STRICT + compiler].seconds, "x");
            table_number(contract, rivals[rival] / all[CONTRACT + compiler].seconds, "x");
        }
    for (int compiler = 0; compiler < 2; compiler++) {
        table_text(strict, "%.0f%%", 100 * least / all[STRICT + compiler].seconds);
        table_text(contract, "%.0f%%", 100 * least / all[CONTRACT + compiler].seconds);
    }

    double bytes = 2.0 * grey->h * grey->w * sizeof(float);
    table_number(limits, 2 * multiply_adds(grey->h, grey->w, grey->k) / all[ARITHMETIC].seconds * 1e-9, "");
    table_number(limits, bytes / all[COPY].seconds * 1e-9, "");
    table_number(limits, bytes / all[COPY + 1].seconds * 1e-9, "");
    table_text(limits, "%s", all[ARITHMETIC].seconds > faster(&all[COPY]) ? "arithmetic" : "copying");
}

static void note_if_missing(const char *name, Convolve *peer)
{
    if (!peer)
        printf("\nSkipped, because it is not installed: %s.\n", name);
}

void section_convolution(const Settings *settings)
{
    note_if_missing("OpenCV", opencv_whole);
    note_if_missing("Halide", halide_taps);
    note_if_missing("Polly", polly_late);
    const char *ratios = "Image|Radius|OpenCV, gcc|OpenCV, clang|Halide, gcc|Halide, clang|Polly, gcc|Polly, clang|"
                         "Floor, gcc|Floor, clang";
    Table *tables[] = {
        table_new("Convolution on one thread, ms",
                  "Image|Radius|Strict gcc|Strict clang|Contract gcc|Contract clang|OpenCV whole|OpenCV interior|"
                  "Halide reduction|Halide taps|Polly late|Polly early|Floor"),
        table_new("Bit-exact code: speed over each peer's faster form, and as a share of the floor's", ratios),
        table_new("With `--fp=contract`: speed over each peer's faster form, and as a share of the floor's", ratios),
        table_new("The floor", "Image|Radius|Multiply-add GFLOP/s|Copy GB/s|Non-temporal copy GB/s|Bound by"),
        NULL,
    };
    measure_cases(settings, LISTED_RADII, measure_peers, tables);
}

static void measure_threads(const Picture *picture, const Convolution *grey, Table **tables)
{
    (void)picture;
    Contender all[] = {
        {"gcc, one thread", gcc_strict.grey, EXACT, 1, grey, 0},
        {"gcc, two threads", gcc_strict.grey, EXACT, 2, grey, 0},
        {"clang, one thread", clang_strict.grey, EXACT, 1, grey, 0},
        {"clang, two threads", clang_strict.grey, EXACT, 2, grey, 0},
    };
    convolution_race(all, G_N_ELEMENTS(all));
    for (const Contender *pair = all; pair < all + G_N_ELEMENTS(all); pair += 2) {
        add_milliseconds(tables[0], pair, 2);
        table_number(tables[0], pair[0].seconds / pair[1].seconds, "x");
    }
}

void section_threads(const Settings *settings)
{
    Table *table = table_new("Two threads against one, bit-exact",
                             "Image|Radius|gcc, one, ms|gcc, two, ms|Gain|clang, one, ms|clang, two, ms|Gain");
    measure_cases(settings, LISTED_RADII, measure_threads, (Table *[]){table, NULL});
}

static void measure_unlisted(const Picture *picture, const Convolution *grey, Table **tables)
{
    (void)picture;
    Contender all[] = {
        {"gcc -O3 -march=native", gcc_native.grey, ROUNDED, 1, grey, 0},
        {"gcc, strict", gcc_strict.grey, EXACT, 1, grey, 0},
        {"clang, strict", clang_strict.grey, EXACT, 1, grey, 0},
    };
    convolution_race(all, G_N_ELEMENTS(all));
    add_milliseconds(tables[0], all, G_N_ELEMENTS(all));
    table_number(tables[0], all[0].seconds / all[1].seconds, "x");
    table_number(tables[0], all[0].seconds / all[2].seconds, "x");
}

void section_unlisted(const Settings *settings)
{
    Table *table = table_new("A radius that `AE_SPECIALIZE` does not list, bit-exact, on one thread",
                             "Image|Radius|Plain `gcc -O3 -march=native`, ms|gcc, ms|clang, ms|Gain, gcc|Gain, clang");
    measure_cases(settings, UNLISTED_RADII, measure_unlisted, (Table *[]){table, NULL});
}

static void measure_colour(const Picture *picture, const Convolution *grey, Table **tables)
{
    Convolution colour = convolution_new(picture, grey->k, COLOUR);
    Contender all[] = {
        {"gcc, grey", gcc_strict.grey, EXACT, 1, grey, 0},
        {"gcc, colour", gcc_strict.colour, EXACT, 1, &colour, 0},
        {"clang, grey", clang_strict.grey, EXACT, 1, grey, 0},
        {"clang, colour", clang_strict.colour, EXACT, 1, &colour, 0},
    };
    convolution_race(all, G_N_ELEMENTS(all));
    for (const Contender *pair = all; pair < all + G_N_ELEMENTS(all); pair += 2) {
        add_milliseconds(tables[0], pair, 2);
        table_number(tables[0], pair[1].seconds / pair[0].seconds, "x");
    }
    convolution_free(&colour);
}

void section_colour(const Settings *settings)
{
    Table *table = table_new("Colour pixels against grey, bit-exact, on one thread",
                             "Image|Radius|gcc, grey, ms|gcc, colour, ms|Cost|clang, grey, ms|clang, colour, ms|Cost");
    measure_cases(settings, LISTED_RADII, measure_colour, (Table *[]){table, NULL});
}
