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

/* Bytes that certainly exist, relative to the base. */
static Hull existing_bytes(const Launch *launch, const AeArray *array)
{
    Hull hull;
    if (array->table)
        return existing_bytes(launch, array->table);
    if ((is_copy(launch, array) || launch->promised[array - launch->arrays]) &&
        ae_array_hull(array, &hull) == HULL_FOUND)
        return hull;
    if (array->flags & AE_ARRAY_REACH && array->flags & AE_ARRAY_EXACT) {
        AeDimension reach = array->dimensions[array->rank];
        if (reach.first <= reach.last)
            return (Hull){reach.first, reach.last + array->bytes};
    }
    return ae_array_existing(array);
}

static bool exists_whole(const AeArray *array, Hull existing)
{
    Hull hull;
    return ae_array_is_empty(array) || (!array->table && ae_array_hull(array, &hull) == HULL_FOUND &&
                                        hull.begin >= existing.begin && hull.end <= existing.end);
}

static bool may_have_view(const Launch *launch, int use)
{
    return !launch->settings.cache_only && !(use & AE_USE_WRITTEN && use & USE_PADDED);
}

bool ae_may_stream(const Launch *launch, const JobRegion *region)
{
    return region->rank && may_have_view(launch, region->use);
}

static bool may_be_resident(const Launch *launch, const AeArray *array, int use)
{
    /* Each tile would search the whole array for its few marks. */
    bool scatters =
        use & AE_USE_IRREGULAR && use & AE_USE_WRITTEN && launch->band->rank && !(array->flags & AE_ARRAY_SUMMED);
    bool has_inner_boxes =
        array->flags & AE_ARRAY_EXACT && !array->table && !(use & AE_USE_IRREGULAR) && launch->band->rank;
    return may_have_view(launch, use) && !launch->settings.tiny_windows && !scatters &&
           (!(use & USE_UNSURE) || has_inner_boxes);
}

static JobRegion described(const Launch *launch, const AeArray *array, int use)
{
    Hull existing = existing_bytes(launch, array);
    if (exists_whole(array, existing) || use & (AE_USE_PASSED_DOWN | AE_USE_PASSED_ACROSS))
        use &= ~AE_USE_TRIMMED;
    else if (use & AE_USE_READ && !(use & AE_USE_TRIMMED))
        use |= USE_UNSURE;
    use |= is_padded(array) ? USE_PADDED : 0;
    JobRegion region = {.offset = array->offset,
                        .rank = array->rank,
                        .bytes = array->bytes,
                        .use = use,
                        .capacity = may_be_resident(launch, array, use),
                        .members = 1};
    for (int i = 0; i < AE_CELL_SPES; i++)
        region.bases[i] = AE_EFFECTIVE(array->base);
    for (int d = 0; d < array->rank; d++)
        region.dimensions[d] = array->dimensions[d];
    ae_index origin = array->table ? array->table->offset : 0;
    region.existing_first = existing.begin - origin;
    region.existing_end = existing.end - origin;
    if (array->table) {
        region.table = AE_EFFECTIVE(array->table->base) + (ae_address)origin;
        region.table_stride = array->table->dimensions[0].stride;
    }
    return region;
}

static bool have_strides_alike(const JobRegion *a, const JobRegion *b)
{
    bool alike = true;
    for (int d = 0; d < a->rank; d++)
        alike &= a->dimensions[d].stride == b->dimensions[d].stride;
    return alike;
}

/* Where marks say what is put and nothing is fetched, a larger box does no harm. */
static void share_box(JobRegion *leader, JobRegion *region)
{
    int use = AE_USE_FOLLOWS | AE_USE_MARKED;
    if ((region->use & (use | AE_USE_READ)) != use || !have_strides_alike(leader, region))
        return;
    for (int d = 0; d < region->rank; d++) {
        AeDimension whole = leader->dimensions[d];
        whole.first = ae_min(whole.first, region->dimensions[d].first);
        whole.last = ae_max(whole.last, region->dimensions[d].last);
        for (JobRegion *member = leader; member <= region; member++)
            member->dimensions[d] = whole;
    }
}

/* Members of a struct travel together. Those that are stored whole must leave no gap, which a put would overwrite. */
static bool can_join(const JobRegion *leader, const JobRegion *region)
{
    const JobRegion *last = region - 1;
    ae_index gap = region->offset - last->offset - last->bytes;
    bool is_put_whole = (region->use & (AE_USE_WRITTEN | AE_USE_MARKED)) == AE_USE_WRITTEN;
    return region->use & AE_USE_FOLLOWS &&
           !((region->use ^ leader->use) & (AE_USE_TRIMMED | AE_USE_READ_AT_BORDER | USE_UNSURE)) &&
           region->capacity == last->capacity && gap >= 0 && !(gap && is_put_whole) &&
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
        share_box(leader, region);
        if (i && can_join(leader, region)) {
            region->members = 0;
            leader->members++;
            leader->use |= region->use & AE_USE_WINDOWED;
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
