/* The smallest and the largest launches: the overhead of one, and an array of more than 2^31 elements. */
#include "tests/bench/convolution.h"
#include "tests/bench/race.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <omp.h>

void section_launch(const Settings *settings)
{
    (void)settings;
    Table *table = table_new("Small launches: grey convolution of radius 1, ns",
                             "Image|Plain `gcc -O2`|One thread|Two threads allowed");
    const int sides[] = {3, 8, 16, 32, 64, 128};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        Convolution grey = convolution_new(&(Picture){sides[i], sides[i], NULL}, 1, GREY);
        Contender all[] = {
            {"plain", plain.grey, EXACT, 1, &grey, 0},
            {"one thread", gcc_strict.grey, EXACT, 1, &grey, 0},
            {"two threads", gcc_strict.grey, EXACT, 2, &grey, 0},
        };
        convolution_race(all, G_N_ELEMENTS(all));
        table_text(table, "%dx%d", sides[i], sides[i]);
        for (size_t contender = 0; contender < G_N_ELEMENTS(all); contender++)
            table_number(table, all[contender].seconds * 1e9, "");
        convolution_free(&grey);
    }
    table_finish(table);
}

enum { LARGE_HEIGHT = 46351, LARGE_WIDTH = 46349 };
static const int64_t LARGE_COUNT = (int64_t)LARGE_HEIGHT * LARGE_WIDTH;
_Static_assert((int64_t)LARGE_HEIGHT *LARGE_WIDTH > INT32_MAX, "the array must outgrow 32-bit indices");

static uint8_t initial_byte(int64_t index)
{
    return (uint8_t)(index >> 3);
}

static void scramble_as_row(void *bytes)
{
    scramble_row(LARGE_COUNT, bytes);
}

static void scramble_as_grid(void *bytes)
{
    scramble_grid(LARGE_HEIGHT, LARGE_WIDTH, bytes);
}

static void add_large_row(Table *table, const char *name, void (*scramble)(void *), uint8_t *bytes)
{
    for (int64_t i = 0; i < LARGE_COUNT; i++)
        bytes[i] = initial_byte(i);
    double start = seconds_now();
    scramble(bytes);
    double seconds = seconds_now() - start;
    for (int64_t i = 0; i < LARGE_COUNT; i++)
        if (bytes[i] != scrambled(initial_byte(i), i))
            fail("%s: element %" G_GINT64_FORMAT " is wrong", name, i);
    table_text(table, "%s", name);
    table_text(table, "%" G_GINT64_FORMAT, LARGE_COUNT);
    table_number(table, seconds, "");
}

void section_large(const Settings *settings)
{
    (void)settings;
    g_autofree uint8_t *bytes = g_try_malloc(LARGE_COUNT);
    if (!bytes)
        fail("the large array needs 2 GiB of memory");
    omp_set_num_threads(2);
    Table *table = table_new("More than 2^31 elements, on two threads", "Loops|Elements, all checked|Time, s");
    add_large_row(table, "one, with a 64-bit counter", scramble_as_row, bytes);
    add_large_row(table, "two, with `int` counters", scramble_as_grid, bytes);
    table_finish(table);
}
