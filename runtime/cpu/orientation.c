/* Renumbers a queued launch's iterations by the elements that they store. Loops that count down, or from an offset,
 * then meet their neighbours in the same tiles. */
#include "runtime/cpu/queued.h"

#include <stdlib.h>

static void renumber(const Queued *queued, Entry *entry, int axis, Numbering numbering)
{
    AeAxis *whole = &entry->band.axes[axis];
    ae_index first = whole->first + numbering.origin, end = whole->end + numbering.origin;
    if (numbering.descends) {
        first = numbering.origin - whole->end + 1;
        end = numbering.origin - whole->first + 1;
    }
    whole->first = first;
    whole->end = end;
    entry->numberings[axis] = numbering;
    for (AeTouch *touch = entry->touches; touch < entry->touches + entry->touch_count; touch++)
        for (AeReach *reach = touch->reach; reach < touch->reach + queued->arrays[touch->array].rank; reach++) {
            if (reach->axis != axis)
                continue;
            reach->scale *= numbering.descends ? -1 : 1;
            reach->least -= reach->scale * numbering.origin;
            reach->most -= reach->scale * numbering.origin;
            if (reach->scale < 0)
                *reach =
                    (AeReach){axis, 0, reach->scale * (end - 1) + reach->least, reach->scale * first + reach->most};
        }
}

static Numbering numbering_of(const Queued *queued, const Entry *entry, int axis)
{
    for (const AeTouch *touch = entry->touches; touch < entry->touches + entry->touch_count; touch++)
        for (const AeReach *reach = touch->reach; reach < touch->reach + queued->arrays[touch->array].rank; reach++)
            if (touch->writes && reach->scale && reach->axis == axis)
                return (Numbering){reach->scale < 0, ae_floor_divide(reach->least, abs(reach->scale))};
    return (Numbering){false, 0};
}

void ae_orient(const Queued *queued, Entry *entry)
{
    for (int axis = 0; axis < entry->band.rank; axis++)
        renumber(queued, entry, axis, numbering_of(queued, entry, axis));
}
