/* Longest processing time first, which ends within a third of the best possible. */
#include "runtime/core/dealing.h"

#include "runtime/core/record.h"

#include <stdlib.h>

typedef struct {
    double weight;
    int number;
} Piece;

static int compare_pieces(const void *left, const void *right)
{
    const Piece *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : a->number - b->number;
}

void ae_heaviest_first(const double *weights, int count, int *order)
{
    Piece *pieces = ae_allocate((size_t)count + 1, sizeof *pieces);
    for (int i = 0; i < count; i++)
        pieces[i] = (Piece){weights[i], i};
    qsort(pieces, (size_t)count, sizeof *pieces, compare_pieces);
    for (int i = 0; i < count; i++)
        order[i] = pieces[i].number;
    free(pieces);
}

void ae_deal(const double *weights, int count, int workers, unsigned char *owners)
{
    int *order = ae_allocate((size_t)count + 1, sizeof *order);
    double *loads = ae_allocate((size_t)workers, sizeof *loads);
    ae_heaviest_first(weights, count, order);
    for (int i = 0; i < count; i++) {
        int least = 0;
        for (int worker = 1; worker < workers; worker++)
            least = loads[worker] < loads[least] ? worker : least;
        owners[order[i]] = (unsigned char)least;
        loads[least] += weights[order[i]];
    }
    free(order);
    free(loads);
}
