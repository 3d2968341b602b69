/* Smith-Waterman local alignment. The query runs down the rows, the reference along the columns. */
#pragma once

enum {
    LETTERS = 32,         /* a sequence holds codes below this */
    BATCH_COLUMNS = 1024, /* the longest reference in a batch */
};

typedef struct {
    int match, mismatch;
    int open, extend; /* the costs of a gap's first cell, and of each further one */
} Scoring;

/* The first best cell in row order, counted from 0. If no cell is above 0, its row and column are -1. */
typedef struct {
    int score, row, column;
} Hit;

/* Where the two sequences of a pair lie among all the queries and all the references. */
typedef struct {
    int query, m, ref, n;
} Pair;

/* How a cell got its score, and whether the gaps that end in it began earlier. */
enum { FROM_NOWHERE, FROM_DIAGONAL, FROM_LEFT, FROM_ABOVE, SOURCE = 3, LEFT_EXTENDS = 4, ABOVE_EXTENDS = 8 };

/* In all of these, h and f are working space for n scores each, and a matrix replaces `match` and `mismatch`. */

/* Every cell of a gap costs `open`. */
Hit align_linear(int m, int n, const char *query, const char *ref, Scoring s, int *h);
Hit align_affine(int m, int n, const char *query, const char *ref, Scoring s, int *h, int *f);
Hit align_with_matrix(int m, int n, const char *query, const char *ref, Scoring s, const int matrix[LETTERS][LETTERS],
                      int *h, int *f);

void align_batch(int count, const Pair *pairs, const char *queries, const char *refs, Scoring s, Hit *hits);
void align_batch_with_matrix(int count, const Pair *pairs, const char *queries, const char *refs, Scoring s,
                             const int matrix[LETTERS][LETTERS], Hit *hits);

/* Records the moves of m more rows. h and f hold the row above them, and end as their last. */
void align_moves(int m, int n, const char *query, const char *ref, Scoring s, const int matrix[LETTERS][LETTERS],
                 int *h, int *f, unsigned char moves[m][n]);
