/* A region that a line of PEs shares, but that is too large for one, is dealt out among them in panels. The line is a
 * queue: at each step its first PE multicasts one panel, and every other passes one towards it. So each element is
 * loaded once, and two colors serve however long the line is. */
#pragma once

#include "job.h"

/* Beside those that a PE is loaded with: two for the queue to move up into, and two for what is multicast. */
enum { SPARE_PANELS = 4 };

/* How one region is dealt out. */
typedef struct {
    int axis;                   /* of the fabric, along which the line lies */
    int loaded;                 /* panels in each PE; 0 if the region is held whole */
    ae_index step[AE_MAX_RANK]; /* from the box of one panel to the next */
} Deal;

static inline bool is_paneled(const Job *job, int region)
{
    return job->panel && (job->stage->regions[region].use & AE_REGION_PANELED);
}

static inline ae_index panel_count(const Job *job)
{
    return parts(span_length(job->panel_loop), job->panel);
}

/* panel_fit.c */

/* Takes panels if they allow tiles of more than `least_work`. `spread_out` is the job before any tile was shrunk. */
bool ae_try_panels(Job *job, const Job *spread_out, double least_work, AeSpan *spans);
/* All that a PE holds of a region, whose first panel has these spans. */
double ae_panel_elements(const Job *job, int region, const AeSpan *spans);

/* panels.c, on the host */

/* For lines of so many PEs along each axis. */
Deal ae_deal_panels(const Job *job, int region, const int lengths[FABRIC_AXES]);
/* Replaces the spans of the regions that are dealt out by those of their first panels. False if a later panel is not
 * that one moved on. */
bool ae_first_panels(const Job *job, const AeTile *tile, AeSpan *spans);
/* Loads the panels of the PE at `position` in its line, whose first panel has the box `first`. */
size_t ae_load_panels(const Job *job, int region, const Deal *deal, const AeSpan *first, int position, char *memory);

/* panel_queue.c, on a PE. Its parameters are the pass's Layout. */

/* Has the views follow the panels. They have been opened on the first. */
void ae_open_panels(AePe *pe, AeView *views);
/* Of a PE's memory. */
size_t ae_panels_bytes(int region_count);
