/* The section on wavefronts. */
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"
#include "tests/bench/wavefront/alignment.h"
#include "tests/bench/wavefront/kernels/recurrences.h"

#include <omp.h>
#include <string.h>

typedef struct {
    const Recurrence *recurrence;
    Problem problem;
    int threads;
    double result;
} Run;

static size_t matrix_bytes(const Problem *problem)
{
    return sizeof(int) * (problem->m + 1) * (problem->n + 1);
}

static void run_recurrence(void *context)
{
    Run *run = context;
    omp_set_num_threads(run->threads);
    run->result = run->recurrence->run(&run->problem);
}

static Run first_run(const Recurrence *recurrence, Problem problem)
{
    problem.rows = g_new0(double, 3 * ((size_t)problem.n + 1));
    problem.matrix = recurrence->stores_matrix ? g_malloc0(matrix_bytes(&problem)) : NULL;
    Run run = {recurrence, problem, 1, 0};
    run_recurrence(&run);
    return run;
}

static void add_row(Table *table, int index, Problem problem)
{
    Run native = first_run(&recurrences_native[index], problem), ours = first_run(&recurrences_ours[index], problem);
    if (ours.result != native.result ||
        (ours.problem.matrix && memcmp(ours.problem.matrix, native.problem.matrix, matrix_bytes(&problem)) != 0))
        fail("%s: Æcute's result is not gcc's", ours.recurrence->name);
    Run shared = ours;
    shared.threads = 2;
    Job jobs[] = {{run_recurrence, &native, 0}, {run_recurrence, &ours, 0}, {run_recurrence, &shared, 0}};
    race(jobs, G_N_ELEMENTS(jobs));

    table_text(table, "%s", ours.recurrence->name);
    table_text(table, "%d x %d", problem.m, problem.n);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        table_number(table, 1e-9 * problem.m * problem.n / jobs[i].seconds, "");
    table_number(table, jobs[0].seconds / jobs[1].seconds, "x");
    g_free(ours.problem.rows);
    g_free(ours.problem.matrix);
    g_free(native.problem.rows);
    g_free(native.problem.matrix);
}

static float *random_floats(GRand *random, size_t count)
{
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double(random);
    return values;
}

static void compare_recurrences(void)
{
    enum { LONG = 3000, SIDE = 4000, SHORT = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *a = random_letters(random, SIDE, DNA), *b = mutated(random, a, SIDE, DNA);
    g_autofree float *series = random_floats(random, (size_t)2 * LONG),
                     *image = random_floats(random, (size_t)SIDE * SIDE);
    Table *table = table_new("Recurrences, billions of cells a second",
                             "Recurrence|Cells|gcc -O3 -march=native|Æcute|Æcute, 2 threads|Gain on 1 thread");
    for (int index = 0; recurrences_ours[index].name; index++) {
        int side = recurrences_ours[index].stores_matrix ? SIDE : LONG;
        add_row(table, index, (Problem){side, side, a, b, series, series + LONG, image, NULL, NULL});
        add_row(table, index, (Problem){SHORT, SHORT, a, b, series, series + LONG, image, NULL, NULL});
    }
    table_finish(table);
}

int main(int argc, char **argv)
{
    compare_aligners(argc > 1 ? argv[1] : NULL);
    compare_recurrences();
    return 0;
}
