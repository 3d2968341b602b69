/* As many reads as are aligned at once, with all the memory that this takes. */
#ifndef BATCH_H
#define BATCH_H

#include "folder.h"

typedef struct {
    int count;
    int capacity, touched; /* of the arrays that have an element for each band, base or event */
    Read *reads;
    int *numbers;
    char *bases;
    float *events, *mean, *deviation, *peak;
    int *anchors;
    unsigned char (*moves)[WIDTH];
    End *ends;
    Pair *pairs;
    Path *paths;
} Batch;

/* Replaces the reads of a batch, which starts as zeros, by the folder's next: about `bytes` of them, and at least one.
 * Those that cannot be aligned are reported and left out. Returns false if there are no more. */
bool batch_load(Batch *batch, Folder *folder, size_t bytes);
void batch_free(Batch *batch);

/* Once read `r` is aligned: whether it passes the checks. If not, that is reported. */
bool batch_accepts(const Batch *batch, int r);
const Pair *batch_pairs(const Batch *batch, int r);
/* How many cells of the matrix lay in its bands. */
long batch_cells(const Batch *batch, int r);

#endif
