/* Launches a generated stage on the SPEs. */
#include "ppe.h"

#include "runtime/core/record.h"
#include "runtime/core/summed.h"

#include <stdlib.h>

enum { MOST_WEIGHTS = 1 << 16 };

/* The copies of summed arrays, one set for each SPE. What a copy takes for inputs is a base for each array. */
typedef struct {
    Summing summing;
    void **bases;
    int *offsets;
    char *memory;
    size_t bytes;
    int count;
} Copies;

static void *allocate_lines(size_t bytes)
{
    void *memory = aligned_alloc(AE_CELL_LINE, (size_t)round_up((ae_index)bytes + 1, AE_CELL_LINE));
    if (!memory)
        ae_stop("out of memory");
    return memory;
}

/* A sum is left to one SPE where the copies would cost the PPE more than they save. */
static Copies plan_copies(Launch *launch)
{
    int count = launch->stage->array_count;
    Copies copies = {.bases = (void **)ae_allocate((size_t)count + 1, sizeof(void *)),
                     .offsets = ae_allocate((size_t)count + 1, sizeof(int))};
    bool sums = false;
    for (int i = 0; i < count; i++) {
        sums |= (launch->arrays[i].flags & AE_ARRAY_SUMMED) != 0;
        int first = 0;
        while (launch->arrays[first].base != launch->arrays[i].base)
            first++;
        copies.offsets[i] = launch->arrays[i].table ? -1 : first * (int)sizeof(void *);
    }
    copies.summing =
        (Summing){launch->arrays, count, copies.offsets, (void *)copies.bases, (size_t)count * sizeof(void *)};
    launch->has_copies = sums && launch->spes > 1 && launch->stage->region_count &&
                         ae_copy_work(&copies.summing) < ae_band_work(launch->band);
    if (sums && !launch->has_copies)
        launch->spes = 1;
    return copies;
}

static void start_copies(const Launch *launch, Copies *copies)
{
    int workers = copies->count = launch->job->schedule.workers;
    copies->bytes = ae_copy_bytes(&copies->summing);
    copies->memory = allocate_lines(copies->bytes * (size_t)workers);
    for (int worker = 0; worker < workers; worker++) {
        char *memory = copies->memory + copies->bytes * (size_t)worker;
        ae_copy_start(&copies->summing, memory);
        for (int i = 0; i < launch->stage->region_count; i++) {
            int array = launch->stage->regions[i].array;
            if (launch->arrays[array].flags & AE_ARRAY_SUMMED)
                launch->regions[i].bases[worker] = AE_EFFECTIVE(AE_AT(void *, memory, copies->offsets[array]));
        }
    }
}

static void end_copies(const Copies *copies)
{
    for (int worker = 0; worker < copies->count; worker++)
        ae_copy_merge(&copies->summing, copies->memory + copies->bytes * (size_t)worker);
    free(copies->memory);
    free((void *)copies->bases);
    free(copies->offsets);
}

static void report_layout(const Launch *launch)
{
    int cached = 0, streamed = 0;
    for (const JobRegion *region = launch->regions; region < launch->regions + launch->job->region_count; region++)
        *(region->window && region->use & AE_USE_WINDOWED ? &streamed : &cached) += !region->capacity;
    ae_report_tiles(launch->launch, launch->job->schedule.tiles);
    ae_report_max(launch->launch, "spes", launch->job->schedule.workers);
    ae_report_max(launch->launch, "cached_regions", cached);
    ae_report_max(launch->launch, "streamed_regions", streamed);
}

double *ae_cell_weights(const AeBand *band)
{
    double count = ae_band_iterations(band);
    return count > 1 && count <= MOST_WEIGHTS ? ae_allocate((size_t)count, sizeof(double)) : NULL;
}

/* With the work that the weights show. */
static AeBand weighed_band(const AeCellWork *work)
{
    AeBand band = {.rank = work->band->rank, .work = work->weights ? 0 : work->band->work};
    memcpy(band.axes, work->band->axes, (size_t)band.rank * sizeof *band.axes);
    double count = ae_band_iterations(&band);
    for (int i = 0; work->weights && i < count; i++)
        band.work += work->weights[i] / count;
    return band;
}

void ae_cell_launch(AeLaunch *entry, const AeCellStage *stage, const AeCellWork *work, const void *inputs, void *totals)
{
    AeBand band = weighed_band(work);
    if (ae_band_iterations(&band) <= 0)
        return;
    CellSettings settings;
    Job *job = ae_queue_place(entry, stage->program, &settings);
    job->stage = stage->number;
    job->region_count = stage->region_count;
    job->inputs_bytes = (int)round_up(stage->inputs_bytes, QUADWORD);
    job->totals_bytes = (int)round_up(stage->totals_bytes, QUADWORD);
    job->pointer_bytes = sizeof(void *);
    job->scratch = stage->needs_scratch ? ae_pool_scratch() : 0;
    char *payload = allocate_lines((size_t)(payload_bytes(job) + (ae_index)settings.spes * job->totals_bytes));
    const char *results = payload + payload_bytes(job);
    job->payload = AE_EFFECTIVE(payload);
    memcpy(payload + regions_bytes(job), inputs, (size_t)stage->inputs_bytes);
    memcpy(payload + regions_bytes(job) + job->inputs_bytes, totals, (size_t)stage->totals_bytes);

    Launch launch = {.launch = entry,
                     .stage = stage,
                     .band = &band,
                     .arrays = work->arrays,
                     .promised = work->promised,
                     .weights = work->weights,
                     .inputs = inputs,
                     .settings = settings,
                     .spes = settings.spes,
                     .job = job,
                     .regions = (JobRegion *)payload};
    Copies copies = plan_copies(&launch);
    ae_describe_regions(&launch);
    ae_fit_job(&launch);
    ae_deal_chunks(&launch);
    if (launch.has_copies)
        start_copies(&launch, &copies);
    report_layout(&launch);
    free(work->weights);
    bool is_awaited = stage->has_totals || launch.has_copies || entry->verifying || entry->surveying;
    ae_queue_add(&launch, is_awaited ? NULL : payload);
    if (is_awaited) {
        ae_cell_settle();
        memcpy(totals, results, (size_t)stage->totals_bytes);
        free(payload);
    }
    end_copies(&copies);
}
