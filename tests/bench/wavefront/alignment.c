/* Races the example's kernels against the fastest of parasail's that gives the right scores, and against SSW. */
#include "tests/bench/wavefront/alignment.h"

#include "tests/bench/race.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#define PROTEIN "ACDEFGHIKLMNPQRSTVWY"

typedef struct {
    const Aligner *aligner;
    const Workload *workload;
    int threads;
    int *scores;
} Run;

static char random_letter(GRand *random, const char *alphabet)
{
    return (char)code_of_letter(alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))]);
}

char *random_letters(GRand *random, int length, const char *alphabet)
{
    char *codes = g_malloc(length);
    for (int i = 0; i < length; i++)
        codes[i] = random_letter(random, alphabet);
    return codes;
}

char *mutated(GRand *random, const char *original, int length, const char *alphabet)
{
    char *codes = g_malloc(length);
    for (int i = 0, from = 0; i < length; i++) {
        int percent = g_rand_int_range(random, 0, 100);
        codes[i] = original[from % length];
        if (percent < 10)
            codes[i] = random_letter(random, alphabet);
        from += percent == 0 ? 0 : percent == 1 ? 2 : 1;
    }
    return codes;
}

static void align_with_aecute(const Workload *work, const void *unused, int *scores)
{
    (void)unused;
    const Scheme *scheme = work->scheme;
    Pair pair = work->pairs[0];
    g_autofree Hit *hits = g_new(Hit, work->count);
    g_autofree int *h = g_new(int, pair.n), *f = g_new(int, pair.n);
    if (work->count > 1)
        align_batch(work->count, work->pairs, work->queries, work->refs, scheme->scoring, hits);
    else if (scheme->matrix_path)
        hits[0] = align_with_matrix(pair.m, pair.n, work->queries, work->refs, scheme->scoring, scheme->matrix, h, f);
    else
        hits[0] = align_affine(pair.m, pair.n, work->queries, work->refs, scheme->scoring, h, f);
    for (int p = 0; p < work->count; p++)
        scores[p] = hits[p].score;
}

static void run_aligner(void *context)
{
    Run *run = context;
    omp_set_num_threads(run->threads);
    run->aligner->align(run->workload, run->aligner->kernel, run->scores);
}

/* The time of one run, or infinity if its scores are not the expected ones. */
static double trial(Run *run, const int *expected)
{
    double start = seconds_now();
    run_aligner(run);
    double seconds = seconds_now() - start;
    return memcmp(run->scores, expected, run->workload->count * sizeof *expected) ? INFINITY : seconds;
}

static const Aligner *fastest_correct(const Aligner *aligners, const Aligner *end, Run run, const int *expected)
{
    const Aligner *best = NULL;
    double least = INFINITY;
    for (run.aligner = aligners; run.aligner != end && run.aligner->name; run.aligner++) {
        double seconds = trial(&run, expected);
        best = seconds < least ? run.aligner : best;
        least = fmin(least, seconds);
    }
    return best;
}

static void add_row(Table *table, const char *name, const Workload *work)
{
    enum { PARASAIL, SSW, OURS, SHARED, RUNS };
    const Aligner aecute = {"Æcute", align_with_aecute, NULL};
    g_autofree int *expected = g_new(int, work->count), *scores = g_new(int, work->count);
    Run runs[RUNS] = {
        {NULL, work, 1, scores}, {NULL, work, 1, scores}, {&aecute, work, 1, scores}, {&aecute, work, 2, scores}};
    align_with_aecute(work, NULL, expected);
#ifdef HAVE_ALIGNERS
    runs[PARASAIL].aligner = fastest_correct(parasail_aligners, NULL, runs[PARASAIL], expected);
    runs[SSW].aligner = fastest_correct(&ssw_aligner, &ssw_aligner + 1, runs[SSW], expected);
    if (!runs[PARASAIL].aligner)
        fail("%s: no kernel of parasail gives Æcute's scores", name);
#else
    (void)fastest_correct;
#endif
    Job jobs[RUNS];
    for (int i = 0; i < RUNS; i++)
        jobs[i] = (Job){runs[i].aligner ? run_aligner : NULL, &runs[i], 0};
    race(jobs, RUNS);

    table_text(table, "%s", name);
    table_text(table, "%s", runs[PARASAIL].aligner ? runs[PARASAIL].aligner->name : "-");
    for (int i = 0; i < RUNS; i++)
        table_number(table, 1e-9 * work->count * work->pairs->m * work->pairs->n / jobs[i].seconds, "");
    table_number(table, fmin(jobs[PARASAIL].seconds, jobs[SSW].seconds) / jobs[OURS].seconds, "x");
    table_number(table, jobs[OURS].seconds / jobs[SHARED].seconds, "x");
}

static void add_made_up(Table *table, const char *name, const Scheme *scheme, int length, bool are_related)
{
    const char *alphabet = scheme->matrix_path ? PROTEIN : DNA;
    g_autoptr(GRand) random = g_rand_new_with_seed(length);
    g_autofree char *query = random_letters(random, length, alphabet);
    g_autofree char *ref =
        are_related ? mutated(random, query, length, alphabet) : random_letters(random, length, alphabet);
    add_row(table, name, &(Workload){scheme, 1, &(Pair){0, length, 0, length}, query, ref});
}

/* Each query is a changed piece of its reference. */
static void add_batch(Table *table, const Scheme *scheme)
{
    enum { PAIRS = 512, M = 150, N = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(PAIRS);
    g_autofree char *refs = random_letters(random, PAIRS * N, DNA), *queries = g_malloc((size_t)PAIRS * M);
    Pair pairs[PAIRS];
    for (int p = 0; p < PAIRS; p++) {
        pairs[p] = (Pair){p * M, M, p * N, N};
        g_autofree char *query = mutated(random, refs + pairs[p].ref + g_rand_int_range(random, 0, N - M), M, DNA);
        memcpy(queries + pairs[p].query, query, M);
    }
    add_row(table, "512 pairs of 150 x 1,000", &(Workload){scheme, PAIRS, pairs, queries, refs});
}

static void add_mitochondria(Table *table, const Scheme *scheme, const char *data)
{
    g_autoptr(GPtrArray) paths = data ? find_files(data, "^mt_.*\\.fa$") : NULL;
    if (!paths || paths->len < 2) {
        g_printerr("No two mitochondria, mt_*.fa, under --data; leaving them out.\n");
        return;
    }
    Sequences query = sequences_read(paths->pdata[0]), ref = sequences_read(paths->pdata[1]);
    Pair pair = {0, query.records->length, 0, ref.records->length};
    add_row(table, "Two mitochondria", &(Workload){scheme, 1, &pair, query.codes, ref.codes});
    sequences_free(&query);
    sequences_free(&ref);
}

void compare_aligners(const char *data)
{
    Scheme lenient = {.scoring = {2, -1, 3, 1}}, strict = {.scoring = {2, -3, 5, 2}};
    scheme_complete(&lenient);
    scheme_complete(&strict);
    Table *table =
        table_new("Smith-Waterman with affine gaps, score and end, billions of cells a second",
                  "Sequences|parasail's best|parasail|SSW|Æcute|Æcute, 2 threads|Gain on 1 thread|2 threads");
    add_mitochondria(table, &lenient, data);
    add_made_up(table, "10,000 x 10,000, 90% alike", &strict, 10000, true);
    add_made_up(table, "10,000 x 10,000, random", &strict, 10000, false);
    add_made_up(table, "1,000 x 1,000, random", &strict, 1000, false);
    add_batch(table, &strict);
#ifdef HAVE_ALIGNERS
    Scheme blosum = {.scoring = {.open = 11, .extend = 1}, .matrix_path = "BLOSUM62"};
    load_blosum62(&blosum);
    add_made_up(table, "Proteins of 3,000, BLOSUM62, 90% alike", &blosum, 3000, true);
    add_made_up(table, "Proteins of 3,000, BLOSUM62, random", &blosum, 3000, false);
#endif
    table_finish(table);
}
