/* Where the elements of a region lie: in its view, in main memory, and in the image of a transfer. */
#include "spe.h"

int ae_row_position(const JobRegion *region, const AeBounds *box, const AeBounds *part, RowShape shape, ae_index row)
{
    ae_index position = 0, pitch = 1;
    for (int d = region->rank - 1; d >= 0; d--) {
        ae_index length = d < shape.dimension ? length_of(part[d]) : 1;
        position += (part[d].first - box[d].first + row % length) * pitch;
        row /= length;
        pitch *= length_of(box[d]);
    }
    return (int)position;
}

void ae_position_indices(const JobRegion *region, const AeBounds *box, int position, ae_index *indices)
{
    for (int d = region->rank - 1; d >= 0; d--) {
        indices[d] = box[d].first + position % (int)length_of(box[d]);
        position /= (int)length_of(box[d]);
    }
}

static ae_address row_base(AeSpe *spe, int number, ae_index row)
{
    const JobRegion *region = &spe->regions[number];
    union {
        uint32_t narrow;
        uint64_t wide;
    } pointer;
    ae_cache_read(spe, region->table + (ae_address)(row * region->table_stride), &pointer, spe->job->pointer_bytes,
                  existing_of(spe, number));
    return spe->job->pointer_bytes == sizeof pointer.wide ? pointer.wide : pointer.narrow;
}

/* In wrapping arithmetic, since the element need not exist. */
ae_address ae_element_address(AeSpe *spe, int number, const ae_index *indices)
{
    const JobRegion *region = &spe->regions[number];
    ae_address address = region->table ? row_base(spe, number, indices[0]) : spe->states[number].base;
    for (int d = 0; d < region->rank; d++)
        address += (ae_address)indices[d] * (ae_address)region->dimensions[d].stride;
    return address + (ae_address)region->offset;
}

void ae_copy_run(const AeSpe *spe, const Run *run, int members, bool to_views)
{
    const JobRegion *leader = &spe->regions[run->region];
    for (int member = 0; member < members; member++) {
        size_t bytes = (size_t)leader[member].bytes;
        char *view = spe->states[run->region + member].data + (size_t)run->position * bytes;
        char *image = run->image + run->skipped + (leader[member].offset - leader->offset);
        bool is_dense = (size_t)run->stride == bytes;
        size_t step = is_dense ? bytes * (size_t)run->count : bytes;
        for (int i = 0; i < (is_dense ? 1 : run->count); i++, view += step, image += run->stride)
            memcpy(to_views ? view : image, to_views ? image : view, step);
        /* A member is shuffled out of, or into, every quadword of the image. */
        charge_copy(run->bytes);
    }
}
