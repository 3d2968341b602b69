/* Matrix products on one thread, against OpenBLAS. */
#include "tests/bench/products/kernels/products.h"
#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <omp.h>
#include <string.h>
#include <unistd.h>

#pragma weak openblas
#pragma weak openblas_kernels

/* Results are compared at a size that the plain build manages quickly. */
enum { CHECKED_SIZE = 203 };

typedef struct {
    const char *name;
    Form form;
    int n;
} Case;

static const Case cases[] = {
    {"i-j-k", IJK, 1024},
    {"i-j-k", IJK, 1001},
    {"i-j-k", IJK, 333},
    {"k-i-j, added to C", KIJ, 1024},
    {"i-k-j, alpha and beta", SCALED, 1024},
    {"A transposed", A_TRANSPOSED, 1024},
    {"B transposed", B_TRANSPOSED, 1024},
    {"syrk", TRIANGLE, 1024},
    {"batch of 32", BATCHED, 96},
    {"i-j-k, double", DOUBLES, 1024},
};

typedef struct {
    Multiply *multiply;
    int n;
    void *a, *b, *c;
} Run;

static void run(void *context)
{
    const Run *own = context;
    own->multiply(own->n, own->a, own->b, own->c);
}

static size_t elements(Form form, int n)
{
    return (size_t)n * n * (form == BATCHED ? BATCH : 1);
}

static void *matrices(Form form, int n, unsigned seed)
{
    void *values = g_malloc0(elements(form, n) * sizeof(double));
    for (size_t i = 0; i < elements(form, n); i++) {
        double value = (double)(((unsigned)i + seed) * 2654435761U >> 12) / (1 << 20) - 0.5;
        if (form == DOUBLES)
            ((double *)values)[i] = value;
        else
            ((float *)values)[i] = (float)value;
    }
    return values;
}

static void check(const Case *product)
{
    Form form = product->form;
    int n = MIN(product->n, CHECKED_SIZE);
    g_autofree void *a = matrices(form, n, 1), *b = matrices(form, n, 7);
    g_autofree void *found = matrices(form, n, 3), *expected = matrices(form, n, 3);
    strict[form](n, a, b, found);
    plain[form](n, a, b, expected);
    if (memcmp(found, expected, elements(form, n) * sizeof(double)) != 0)
        fail("the product '%s' differs from its plain build", product->name);
}

static void measure(Table *table, const Case *product)
{
    Form form = product->form;
    int n = product->n;
    g_autofree void *a = matrices(form, n, 1), *b = matrices(form, n, 7), *c = matrices(form, n, 3);
    Run runs[] = {{openblas_kernels ? openblas[form] : NULL, n, a, b, c},
                  {contracted[form], n, a, b, c},
                  {strict[form], n, a, b, c}};
    Job jobs[G_N_ELEMENTS(runs)];
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        jobs[i] = (Job){runs[i].multiply ? run : NULL, &runs[i], 0};
    race(jobs, G_N_ELEMENTS(jobs));
    double operations = (double)elements(form, n) * (form == TRIANGLE ? n + 1 : 2 * n);
    table_text(table, "%s", product->name);
    table_text(table, "%d", n);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
        table_number(table, operations / jobs[i].seconds * 1e-9, "");
    for (size_t i = 1; i < G_N_ELEMENTS(jobs); i++)
        table_number(table, 100 * jobs[0].seconds / jobs[i].seconds, "%");
}

/* OpenBLAS reads its settings as it is loaded. It gets its widest kernels, whatever the environment says. */
static void restart_with_settings(char **arguments)
{
    if (!openblas_kernels || g_getenv("BENCH_RESTARTED"))
        return;
    g_setenv("BENCH_RESTARTED", "1", TRUE);
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        g_setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", TRUE);
#endif
    execv("/proc/self/exe", arguments);
    fail("cannot start again with the settings for OpenBLAS");
}

int main(int count, char **arguments)
{
    (void)count;
    restart_with_settings(arguments);
    omp_set_num_threads(1);
    g_autofree char *title = g_strdup_printf("Matrix products, float, one thread, GFLOP/s (OpenBLAS kernels: %s)",
                                             openblas_kernels ? openblas_kernels() : "not installed");
    Table *table = table_new(title, "Form|n|OpenBLAS|Æcute, --fp=contract|Æcute, bit-exact|contract / OpenBLAS|"
                                    "bit-exact / OpenBLAS");
    for (const Case *product = cases; product < cases + G_N_ELEMENTS(cases); product++) {
        check(product);
        measure(table, product);
    }
    table_finish(table);
}
