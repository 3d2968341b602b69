/* Sorts pairs into those that gain from a batch and those that do not. */
#include "pairs.h"

#include "../common/program.h"

enum { SMALLEST_BATCH = 16, BATCH_ROWS = 1024 };

static Hit align_pair(const Scheme *scheme, int m, int n, const char *query, const char *ref)
{
    Scoring s = scheme->scoring;
    int *h = allocate((size_t)n, sizeof *h), *f = allocate((size_t)n, sizeof *f);
    Hit hit = scheme->matrix_path  ? align_with_matrix(m, n, query, ref, s, scheme->matrix, h, f)
              : s.open == s.extend ? align_linear(m, n, query, ref, s, h)
                                   : align_affine(m, n, query, ref, s, h, f);
    free(h);
    free(f);
    return hit;
}

static bool is_short(Pair pair)
{
    return pair.m <= BATCH_ROWS && pair.n <= BATCH_COLUMNS;
}

void align_pairs(const Scheme *scheme, int count, const Pair *pairs, const char *queries, const char *refs, Hit *hits)
{
    Pair *batch = allocate((size_t)count, sizeof *batch);
    Hit *found = allocate((size_t)count, sizeof *found);
    int batched = 0;
    for (int p = 0; p < count; p++)
        if (is_short(pairs[p]))
            batch[batched++] = pairs[p];
    bool has_batch = batched >= SMALLEST_BATCH;
    if (has_batch && scheme->matrix_path)
        align_batch_with_matrix(batched, batch, queries, refs, scheme->scoring, scheme->matrix, found);
    else if (has_batch)
        align_batch(batched, batch, queries, refs, scheme->scoring, found);

    for (int p = 0, next = 0; p < count; p++) {
        Pair pair = pairs[p];
        hits[p] = has_batch && is_short(pair)
                      ? found[next++]
                      : align_pair(scheme, pair.m, pair.n, queries + pair.query, refs + pair.ref);
    }
    free(batch);
    free(found);
}
