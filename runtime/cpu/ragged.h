/* Bands of one axis whose iterations differ in their work, as data decides. */
#pragma once

#include "runtime/cpu/job.h"

/* The mean of some iterations, spread over the band. */
double ae_sampled_work(const AeBand *band, AeWeight *weight, const void *inputs);
/* Runs the first few iterations, takes them out of the band, and raises its work to what they took. */
void ae_probe_band(AeBand *band, const AeCpuCode *code, const void *inputs);
/* The numbers of the shares, each of so many tiles, heaviest first; the caller frees them. NULL if the iterations are
 * too light to be worth weighing, or memory is short. */
int *ae_heaviest_shares(const Job *job, ae_index shares, ae_index tiles_in_share);
