/* The textbook loops of Smith and Waterman, and of Gotoh for affine gaps, in rolling rows. Each cell needs those above
 * it and to its left, so Æcute runs them as a wavefront. */
#include "align.h"

#include <aecute.h>
#include <stddef.h>

static int max(int a, int b)
{
    return a > b ? a : b;
}

Hit align_linear(int m, int n, const char *query, const char *ref, Scoring s, int *h)
{
    int best = 0, best_i = -1, best_j = -1;
    AE_KERNEL(align_linear)
    AE_SCRATCH(h)
    {
        for (int j = 0; j < n; j++)
            h[j] = 0;
        for (int i = 0; i < m; i++) {
            int diagonal = 0, left = 0;
            for (int j = 0; j < n; j++) {
                AE_SPACE(i, j);
                AE_AFTER(i - 1, j);
                AE_AFTER(i, j - 1);
                int up = h[j];
                int paired = diagonal + (query[i] == ref[j] ? s.match : s.mismatch);
                int score = max(max(paired, 0), max(up, left) - s.open);
                if (score > best) {
                    best = score;
                    best_i = i;
                    best_j = j;
                }
                diagonal = up;
                h[j] = left = score;
            }
        }
    }
    return (Hit){best, best_i, best_j};
}

/* e and f[j] are the best scores that end in a gap along the row, and down the column. */
static Hit gotoh(int m, int n, const char *query, const char *ref, Scoring s, const int matrix[][LETTERS], int *h,
                 int *f)
{
    Hit best = {0, -1, -1};
    for (int j = 0; j < n; j++)
        h[j] = f[j] = 0;
    for (int i = 0; i < m; i++) {
        int diagonal = 0, left = 0, e = 0;
        for (int j = 0; j < n; j++) {
            int up = h[j];
            int gain = matrix ? matrix[(int)query[i]][(int)ref[j]] : query[i] == ref[j] ? s.match : s.mismatch;
            e = max(e - s.extend, left - s.open);
            f[j] = max(f[j] - s.extend, up - s.open);
            int score = max(max(diagonal + gain, 0), max(e, f[j]));
            if (score > best.score)
                best = (Hit){score, i, j};
            diagonal = up;
            h[j] = left = score;
        }
    }
    return best;
}

Hit align_affine(int m, int n, const char *query, const char *ref, Scoring s, int *h, int *f)
{
    Hit best;
    AE_KERNEL(align_affine)
    AE_SCRATCH(h, f)
    {
        best = gotoh(m, n, query, ref, s, NULL, h, f);
    }
    return best;
}

Hit align_with_matrix(int m, int n, const char *query, const char *ref, Scoring s, const int matrix[LETTERS][LETTERS],
                      int *h, int *f)
{
    Hit best;
    AE_KERNEL(align_with_matrix)
    AE_SHAPE(matrix, LETTERS, LETTERS)
    AE_SCRATCH(h, f)
    {
        best = gotoh(m, n, query, ref, s, matrix, h, f);
    }
    return best;
}

void align_batch(int count, const Pair *pairs, const char *queries, const char *refs, Scoring s, Hit *hits)
{
    AE_KERNEL(align_batch)
    for (int p = 0; p < count; p++) {
        Pair pair = pairs[p];
        AE_SPACE(p);
        AE_READS(queries[AE_SPAN(pair.query, pair.query + pair.m - 1)], refs[AE_SPAN(pair.ref, pair.ref + pair.n - 1)]);
        int h[BATCH_COLUMNS], f[BATCH_COLUMNS];
        hits[p] = gotoh(pair.m, pair.n, queries + pair.query, refs + pair.ref, s, NULL, h, f);
    }
}

void align_batch_with_matrix(int count, const Pair *pairs, const char *queries, const char *refs, Scoring s,
                             const int matrix[LETTERS][LETTERS], Hit *hits)
{
    AE_KERNEL(align_batch_with_matrix)
    AE_SHAPE(matrix, LETTERS, LETTERS)
    for (int p = 0; p < count; p++) {
        Pair pair = pairs[p];
        AE_SPACE(p);
        AE_READS(queries[AE_SPAN(pair.query, pair.query + pair.m - 1)], refs[AE_SPAN(pair.ref, pair.ref + pair.n - 1)]);
        int h[BATCH_COLUMNS], f[BATCH_COLUMNS];
        hits[p] = gotoh(pair.m, pair.n, queries + pair.query, refs + pair.ref, s, matrix, h, f);
    }
}

void align_moves(int m, int n, const char *query, const char *ref, Scoring s, const int matrix[LETTERS][LETTERS],
                 int *h, int *f, unsigned char moves[m][n])
{
    AE_KERNEL(align_moves)
    AE_SHAPE(matrix, LETTERS, LETTERS)
    for (int i = 0; i < m; i++) {
        int diagonal = 0, left = 0, e = 0;
        for (int j = 0; j < n; j++) {
            int up = h[j];
            int paired = diagonal + matrix[(int)query[i]][(int)ref[j]];
            int extends = (e - s.extend >= left - s.open ? LEFT_EXTENDS : 0) |
                          (f[j] - s.extend >= up - s.open ? ABOVE_EXTENDS : 0);
            e = max(e - s.extend, left - s.open);
            f[j] = max(f[j] - s.extend, up - s.open);
            int score = max(max(paired, 0), max(e, f[j]));
            int source = score == 0        ? FROM_NOWHERE
                         : score == paired ? FROM_DIAGONAL
                         : score == e      ? FROM_LEFT
                                           : FROM_ABOVE;
            moves[i][j] = (unsigned char)(source | extends);
            diagonal = up;
            h[j] = left = score;
        }
    }
}
