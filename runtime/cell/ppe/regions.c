/* Describes a stage's regions to the SPEs, and says which may be copied as boxes. */
#include "ppe.h"

#include "runtime/core/footprint.h"

static const AeArray *array_of(const Launch *launch, int region)
{
    return &launch->arrays[launch->stage->regions[region].array];
}

static bool is_copy(const Launch *launch, const AeArray *array)
{
    return launch->has_copies && array->flags & AE_ARRAY_SUMMED;
}

static bool is_padded(const AeArray *array)
{
    return array->kind == AE_REAL ? array->bytes > sizeof(double)
                                  : array->kind == AE_COMPLEX && array->bytes > 2 * sizeof(double);
}

/* Whether the rows of every box exist, or can be trimmed to what does. */
static bool can_fetch(const Launch *launch, const AeArray *array, int use)
{
    if (is_copy(launch, array) || ae_array_is_empty(array))
        return true;
    return use & AE_USE_TRIMMED || (array->flags & AE_ARRAY_EXACT && array->rank < 2 && !array->table);
}

static bool may_be_resident(const Launch *launch, const AeArray *array, int use)
{
    /* Each tile would search the whole array for its few marks. */
    bool scatters =
        use & AE_USE_IRREGULAR && use & AE_USE_WRITTEN && launch->band->rank && !(array->flags & AE_ARRAY_SUMMED);
    bool has_inner_boxes =
        array->flags & AE_ARRAY_EXACT && !array->table && !(use & AE_USE_IRREGULAR) && launch->band->rank;
    return !launch->cache_only && !scatters && !(use & AE_USE_WRITTEN && is_padded(array)) &&
           (!(use & USE_UNSURE) || has_inner_boxes);
}

static JobRegion described(const Launch *launch, const AeArray *array, int use)
{
    if (use & AE_USE_READ && !can_fetch(launch, array, use))
        use |= USE_UNSURE;
    JobRegion region = {.offset = array->offset,
                        .rank = array->rank,
                        .bytes = array->bytes,
                        .use = use | (is_padded(array) ? USE_PADDED : 0),
                        .capacity = may_be_resident(launch, array, use),
                        .members = 1};
    for (int i = 0; i < AE_CELL_SPES; i++)
        region.bases[i] = AE_EFFECTIVE(array->base);
    for (int d = 0; d < array->rank; d++)
        region.dimensions[d] = array->dimensions[d];
    Hull existing = {0, 0};
    if (is_copy(launch, array))
        ae_array_hull(array, &existing);
    else
        existing = ae_array_existing(array->table ? array->table : array);
    ae_index origin = array->table ? array->table->offset : 0;
    region.existing_first = existing.begin - origin;
    region.existing_end = existing.end - origin;
    if (array->table) {
        region.table = AE_EFFECTIVE(array->table->base) + (ae_address)origin;
        region.table_stride = array->table->dimensions[0].stride;
    }
    return region;
}

/* Members of a struct travel together. Those that are stored whole must leave no gap, which a put would overwrite. */
static bool can_join(const JobRegion *leader, const JobRegion *region)
{
    const JobRegion *last = region - 1;
    ae_index gap = region->offset - last->offset - last->bytes;
    bool is_put_whole = (region->use & (AE_USE_WRITTEN | AE_USE_MARKED)) == AE_USE_WRITTEN;
    return region->use & AE_USE_FOLLOWS && region->capacity && last->capacity && gap >= 0 && !(gap && is_put_whole) &&
           region->offset + region->bytes - leader->offset <= AE_CELL_LINE &&
           memcmp(region->dimensions, last->dimensions, sizeof region->dimensions) == 0;
}

void ae_describe_regions(const Launch *launch)
{
    JobRegion *leader = launch->regions;
    launch->job->bounds_count = 0;
    for (int i = 0; i < launch->stage->region_count; i++) {
        JobRegion *region = &launch->regions[i];
        *region = described(launch, array_of(launch, i), launch->stage->regions[i].use);
        region->bounds = launch->job->bounds_count;
        launch->job->bounds_count += region->rank;
        if (i && can_join(leader, region)) {
            region->members = 0;
            leader->members++;
        } else {
            leader = region;
        }
    }
}

static bool is_sole_region(const Launch *launch, int region)
{
    for (int i = 0; i < launch->stage->region_count; i++)
        if (i != region && array_of(launch, i) == array_of(launch, region))
            return false;
    return true;
}

void ae_order_regions(const Launch *launch)
{
    for (JobRegion *leader = launch->regions; leader < launch->regions + launch->stage->region_count;
         leader += leader->members) {
        int timing = USE_KEPT;
        for (int member = 0; launch->job->is_ordered && member < leader->members; member++) {
            int number = (int)(leader - launch->regions) + member, flags = array_of(launch, number)->flags;
            /* No other SPE stores to a summed array, so its only view is up to date. */
            bool is_current = flags & AE_ARRAY_SUMMED && is_sole_region(launch, number);
            if (flags & AE_ARRAY_WRITTEN)
                timing = USE_LATE | (is_current ? timing : 0);
        }
        for (int member = 0; member < leader->members; member++)
            leader[member].use =
                (leader[member].use & ~(USE_LATE | USE_KEPT)) | (leader->use & AE_USE_READ ? timing : 0);
    }
}
