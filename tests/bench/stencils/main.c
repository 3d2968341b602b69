/* Iterated stencils on grids that outgrow the cache: time tiling against the compiler's best. */
#include "tests/bench/race.h"
#include "tests/bench/stencils/kernels/stencils.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <omp.h>
#include <string.h>

enum { GRIDS = 3 };

typedef struct {
    const StencilCase *stencil;
    char *grids;
    size_t grid_bytes;
    int threads;
} Run;

static void run(void *context)
{
    const Run *own = context;
    omp_set_num_threads(own->threads);
    own->stencil->run(own->stencil->steps, own->stencil->n, own->grids, own->grids + own->grid_bytes,
                      own->grids + 2 * own->grid_bytes);
}

static Run start(const StencilCase *stencil)
{
    size_t points = (size_t)stencil->n * stencil->n * (stencil->dimensions == 3 ? stencil->n : 1);
    Run own = {stencil, g_malloc(GRIDS * points * stencil->element_bytes), points * stencil->element_bytes, 1};
    for (size_t i = 0; i < GRIDS * points; i++) {
        unsigned value = (unsigned)i * 2654435761U >> 24;
        if (stencil->element_bytes == sizeof(float))
            ((float *)own.grids)[i] = (float)value;
        else
            ((double *)own.grids)[i] = value;
    }
    return own;
}

static void measure(Table *table, int number, int threads)
{
    Run alone = start(&ours[number]), expected = start(&plain[number]), together = alone, peer = alone;
    together.threads = threads;
    peer.stencil = &native[number];
    run(&together);
    run(&expected);
    if (memcmp(alone.grids, expected.grids, GRIDS * alone.grid_bytes) != 0)
        fail("the stencil '%s' differs from its plain build", alone.stencil->name);
    g_free(expected.grids);

    Job jobs[] = {{run, &peer, 0}, {run, &alone, 0}, {threads > 1 ? run : NULL, &together, 0}};
    race(jobs, G_N_ELEMENTS(jobs));
    const StencilCase *stencil = alone.stencil;
    table_text(table, "%s", stencil->name);
    table_text(table, "%d^%d %s", stencil->n, stencil->dimensions,
               stencil->element_bytes == sizeof(float) ? "float" : "double");
    table_text(table, "%d", stencil->steps);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        table_number(table, jobs[i].seconds * 1e3, "");
    table_number(table, jobs[0].seconds / jobs[1].seconds, "x");
    g_free(alone.grids);
}

int main(void)
{
    int threads = omp_get_max_threads();
    Table *table =
        table_new("Iterated stencils, ms", "Stencil|Grid|Steps|gcc -O3 -march=native|Æcute|on all threads|gcc / Æcute");
    for (int number = 0; ours[number].name; number++)
        measure(table, number, threads);
    table_finish(table);
}
