/* Moves the panels while the PE works on the one before. The panels that a PE passes on take turns in a ring of slots.
 */
#include "orders.h"

enum { TRANSFERS_FOR_A_REGION = 3, RING_SPARE = 2 };

typedef struct {
    AeView *view;
    const Deal *deal;
    size_t bytes;                     /* of a panel */
    ae_index elements, origin, moved; /* of a panel; the view's for the first; and how far that moves for each */
    AeTransfer *transfers[TRANSFERS_FOR_A_REGION];
} Queue;

struct AePanels {
    AePe *pe;
    ae_index next;
    int count;
    Queue queues[];
};

size_t ae_panels_bytes(int region_count)
{
    return sizeof(AePanels) + (size_t)region_count * sizeof(Queue);
}

void ae_open_panels(AePe *pe, AeView *views)
{
    const Layout *layout = pe->parameters;
    AePanels *panels = ae_reserve(pe, ae_panels_bytes(layout->region_count));
    panels->pe = pe;
    for (int i = 0; i < layout->region_count; i++) {
        const RegionShape *shape = &layout->shapes[i];
        if (!shape->deal.loaded)
            continue;
        ae_index elements = ((char *)views[i].stored - (char *)views[i].data) / shape->element_bytes;
        Queue *queue = &panels->queues[panels->count++];
        *queue = (Queue){
            .view = &views[i], &shape->deal, (size_t)(elements * shape->element_bytes), elements, views[i].origin};
        for (int d = 0; d < shape->rank; d++)
            queue->moved += shape->deal.step[d] * views[i].pitch[d];
        ae_charge(pe, shape->rank * (AE_INTEGER_MULTIPLY + 3LL * AE_SCALAR));
        views[i].panels = panels;
    }
}

static int position_in(const AePe *pe, const Queue *queue)
{
    return queue->deal->axis == ALONG_X ? pe->x : pe->y;
}

static ae_index ring_slot(const Queue *queue, ae_index turn)
{
    return turn % (queue->deal->loaded + RING_SPARE);
}

/* Where the PE finds a panel to work on. */
static ae_index working_slot(const AePe *pe, const Queue *queue, ae_index panel)
{
    return position_in(pe, queue) ? queue->deal->loaded + RING_SPARE + panel % 2 : ring_slot(queue, panel);
}

static AeBlock slot_block(const Queue *queue, ae_index slot)
{
    return ae_run((char *)queue->view->data + (size_t)slot * queue->bytes, queue->bytes);
}

static void start_moving(AePe *pe, Queue *queue, ae_index panel)
{
    const Layout *layout = pe->parameters;
    int axis = queue->deal->axis, position = position_in(pe, queue), back = 2 * axis + 1;
    ae_index loaded = queue->deal->loaded, passed = position * loaded + panel;
    ae_charge(pe, 16LL * AE_SCALAR);
    if (line_length(&layout->mesh, axis, axis == ALONG_X ? pe->y : pe->x) == 1)
        return;
    queue->transfers[0] = (position ? ae_start_receive : ae_start_send)(
        pe, SOCKET_ROW + axis, AE_BYTES, slot_block(queue, working_slot(pe, queue, panel)));
    if (position && passed < layout->panel_count)
        queue->transfers[1] = ae_start_send(pe, back, AE_BYTES, slot_block(queue, ring_slot(queue, panel)));
    if (passed + loaded < layout->panel_count)
        queue->transfers[2] = ae_start_receive(pe, back, AE_BYTES, slot_block(queue, ring_slot(queue, panel + loaded)));
}

static void finish_moving(AePe *pe, Queue *queue)
{
    for (int i = 0; i < TRANSFERS_FOR_A_REGION; i++) {
        ae_wait(pe, queue->transfers[i]);
        queue->transfers[i] = NULL;
    }
}

/* Only so many regions can be on their way beside the work; any others move when they are needed. */
ae_index ae_next_panel(AePanels *panels)
{
    AePe *pe = panels->pe;
    const Layout *layout = pe->parameters;
    ae_index panel = panels->next++;
    int ahead = (int)ae_min(panels->count, AE_TRANSFERS / TRANSFERS_FOR_A_REGION);
    for (int i = 0; panel == 0 && i < ahead; i++)
        start_moving(pe, &panels->queues[i], panel);
    for (int i = 0; i < panels->count; i++) {
        Queue *queue = &panels->queues[i];
        if (i >= ahead)
            start_moving(pe, queue, panel);
        finish_moving(pe, queue);
        queue->view->origin = queue->origin - panel * queue->moved + working_slot(pe, queue, panel) * queue->elements;
        ae_charge(pe, 2LL * AE_INTEGER_MULTIPLY + 6LL * AE_SCALAR);
    }
    for (int i = 0; panel + 1 < layout->panel_count && i < ahead; i++)
        start_moving(pe, &panels->queues[i], panel + 1);
    return layout->panel;
}
