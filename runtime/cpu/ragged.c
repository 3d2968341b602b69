/* Finds out how much work a ragged band holds, and where. */
#include "runtime/cpu/ragged.h"

#include "runtime/core/clock.h"
#include "runtime/core/dealing.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 8, PROBED_FRACTION = 32, MOST_PROBED = 16 };
/* In scalar operations. Weighing an iteration takes a few. */
static const double LEAST_WORK_TO_WEIGH = 2000, WORK_IN_A_SECOND = 2e9;

double ae_sampled_work(const AeBand *band, AeWeight *weight, const void *inputs)
{
    const AeAxis *axis = &band->axes[0];
    ae_index samples = ae_min(axis->end - axis->first, SAMPLES), stride = (axis->end - axis->first) / samples;
    double sum = 0;
    for (ae_index i = 0; i < samples; i++)
        sum += weight(inputs, axis->first + i * stride + stride / 2);
    return sum / (double)samples;
}

void ae_probe_band(AeBand *band, const AeCpuCode *code, const void *inputs)
{
    AeAxis *axis = &band->axes[0];
    ae_index count = ae_min((axis->end - axis->first) / PROBED_FRACTION + 1, MOST_PROBED);
    AeTile tile = {.first = {axis->first}, .end = {axis->first + count}};
    double start = ae_seconds();
    code->tile(inputs, &tile, NULL);
    double work = (ae_seconds() - start) * WORK_IN_A_SECOND / (double)count * fmax(code->lanes, 1);
    band->work = work > LEAST_WORK_TO_WEIGH ? fmax(band->work, work) : band->work;
    axis->first += count;
}

int *ae_heaviest_shares(const Job *job, ae_index shares, ae_index tiles_in_share)
{
    const AeBand *band = job->tiling.band;
    if (!job->weight || band->work < LEAST_WORK_TO_WEIGH)
        return NULL;
    double *weights = calloc(shares, sizeof *weights);
    int *order = weights ? malloc(shares * sizeof *order) : NULL;
    const AeAxis *axis = &band->axes[0];
    for (ae_index counter = axis->first; order && counter < axis->end; counter++)
        weights[(counter - axis->first) / job->tiling.size[0] / tiles_in_share] += job->weight(job->inputs, counter);
    if (order)
        ae_heaviest_first(weights, (int)shares, order);
    free(weights);
    return order;
}
