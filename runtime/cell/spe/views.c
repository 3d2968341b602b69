/* Moves a region's view from one box to the next. What the two share stays in the local store. */
#include "spe.h"

void ae_view_plan(AeSpe *spe, int number, bool keeps)
{
    const JobRegion *region = &spe->regions[number];
    const AeBounds *held = box_of(spe, NOW, number), *box = box_of(spe, NEXT, number);
    AeBounds *fresh = spe->fresh + region->bounds;
    copy_box(region, fresh, box);
    keeps = keeps && volume_of(region, box) > 0 && volume_of(region, held) > 0;
    spe->states[number].moved = keeps ? fresh_part(region, held, box, fresh) : -1;
}

/* Slices that move down go first, and those that move up from the last, so that none is overwritten before it moves. */
static void keep_overlap(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    int moved = spe->states[number].moved;
    const AeBounds *boxes = box_of(spe, NEXT, number), held = box_of(spe, NOW, number)[moved], box = boxes[moved];
    ae_index slices = 1, step = region->bytes;
    for (int d = 0; d < region->rank; d++)
        *(d < moved ? &slices : &step) *= d == moved ? 1 : length_of(boxes[d]);
    AeBounds kept = overlap_of(held, box);
    char *data = spe->states[number].data;
    for (ae_index turn = 0; turn < 2 * slices; turn++) {
        ae_index slice = turn < slices ? turn : 2 * slices - 1 - turn;
        char *from = data + (slice * length_of(held) + kept.first - held.first) * step;
        char *to = data + (slice * length_of(box) + kept.first - box.first) * step;
        if (turn < slices ? to < from : to > from) {
            memmove(to, from, (size_t)(length_of(kept) * step));
            charge_copy(length_of(kept) * step);
        }
    }
}

static void set_view(const AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    const RegionState *state = &spe->states[number];
    const AeBounds *box = box_of(spe, NOW, number);
    AeCellView *view = &spe->views[number];
    *view = (AeCellView){.data = state->data, .stored = state->stored};
    if (volume_of(region, box) == 0)
        return;
    ae_index pitch = 1;
    for (int d = region->rank - 1; d >= 0; d--) {
        view->pitch[d] = pitch;
        view->origin -= box[d].first * pitch;
        pitch *= length_of(box[d]);
    }
    if (has_marks(region)) {
        memset(view->stored, false, (size_t)pitch);
        AE_WORK(0, pitch / QUADWORD + 1);
    }
}

void ae_view_advance(AeSpe *spe, int number)
{
    const JobRegion *region = &spe->regions[number];
    int moved = spe->states[number].moved;
    if (moved >= 0 && moved < region->rank)
        keep_overlap(spe, number);
    copy_box(region, box_of(spe, NOW, number), box_of(spe, NEXT, number));
    set_view(spe, number);
}
