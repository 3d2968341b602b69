/* Shares out pieces of work of unequal weights. */
#pragma once

/* Fills `order` with the numbers of the pieces, heaviest first; equal ones keep their order. */
void ae_heaviest_first(const double *weights, int count, int *order);
/* Gives each piece, heaviest first, to the worker that has the least so far. There are at most 255 workers, and if
 * the weights are above 0 and as many, each gets a piece. */
void ae_deal(const double *weights, int count, int workers, unsigned char *owners);
