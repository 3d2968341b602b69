/* Walks back from a hit. Only a block of rows has its moves in memory at a time: the scores above each block are kept
 * on the way down, and its moves are computed again on the way up. */
#include "traceback.h"

#include "../common/program.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 20 };

typedef struct {
    int row, column;
    int gap; /* FROM_LEFT or FROM_ABOVE within one, else 0 */
    bool done;
    char *steps; /* last first */
    size_t length;
} Walk;

/* A gap that costs more than all the rows could gain is in no alignment, which bounds the columns to look at. */
static int columns_needed(const Scheme *scheme, Hit hit)
{
    long long rows = hit.row + 1, spare = rows * scheme->highest - hit.score;
    int extend = scheme->scoring.extend;
    return extend && rows + spare / extend <= hit.column ? (int)(rows + spare / extend) : hit.column + 1;
}

/* Where the moves of a block would take less memory than the kept scores, it has more rows. */
static int rows_in_block(int m, int n)
{
    return (int)fmin(m, ceil(fmax((double)BLOCK_BYTES / n, sqrt(2.0 * sizeof(int) * m))));
}

static void take_step(Walk *walk, int move)
{
    int source = walk->gap ? walk->gap : move & SOURCE;
    if (source != FROM_NOWHERE)
        walk->steps[walk->length++] = " MDI"[source];
    walk->row -= source != FROM_LEFT;
    walk->column -= source != FROM_ABOVE;
    bool extends = (source == FROM_LEFT && move & LEFT_EXTENDS) || (source == FROM_ABOVE && move & ABOVE_EXTENDS);
    walk->gap = extends ? source : 0;
    walk->done = source == FROM_NOWHERE || walk->row < 0 || walk->column < 0;
}

static void walk_back(Walk *walk, const Scheme *scheme, const char *query, const char *ref)
{
    int n = walk->column + 1, rows = rows_in_block(walk->row + 1, n), last = walk->row / rows;
    int(*above)[2][n] = allocate((size_t)last + 1, sizeof *above);
    unsigned char *moves = allocate((size_t)rows, (size_t)n);
    for (int block = 1; block <= last; block++) {
        memcpy(above[block], above[block - 1], sizeof *above);
        align_moves(rows, n, query + (size_t)(block - 1) * rows, ref, scheme->scoring, scheme->matrix, above[block][0],
                    above[block][1], (void *)moves);
    }
    for (int block = last; !walk->done; block--) {
        int top = block * rows, width = walk->column + 1;
        align_moves(walk->row + 1 - top, width, query + top, ref, scheme->scoring, scheme->matrix, above[block][0],
                    above[block][1], (void *)moves);
        while (!walk->done && walk->row >= top)
            take_step(walk, moves[(size_t)(walk->row - top) * width + walk->column]);
    }
    free(moves);
    free(above);
}

void print_cigar(const Scheme *scheme, const char *query, const char *ref, Hit hit)
{
    if (hit.score <= 0) {
        putchar('*');
        return;
    }
    int n = columns_needed(scheme, hit);
    Walk walk = {hit.row, n - 1, .steps = allocate((size_t)hit.row + 1 + n, 1)};
    walk_back(&walk, scheme, query, ref + hit.column + 1 - n);
    for (size_t end = walk.length, start = end; end; end = start) {
        while (start && walk.steps[start - 1] == walk.steps[end - 1])
            start--;
        printf("%zu%c", end - start, walk.steps[start]);
    }
    free(walk.steps);
}
