/* Chooses tiles, lines of PEs and a length of panel that fit together. */
#include "panels.h"

/* In turns of the loop. */
enum { LONGEST_PANEL = 32, SHORTEST_PANEL = 4 };

/* The passes take turns with these PEs, and the last may use fewer. */
static int shortest_line(const Job *job, int axis, int positions)
{
    return (int)((job->tiling.count[axis] - 1) % positions + 1);
}

double ae_panel_elements(const Job *job, int region, const AeSpan *spans)
{
    int lengths[FABRIC_AXES] = {1, (int)(job->tiling.count[job->y_axis] / job->width)};
    if (job->x_axis != NO_AXIS) {
        lengths[ALONG_X] = shortest_line(job, job->x_axis, job->width);
        lengths[ALONG_Y] = shortest_line(job, job->y_axis, job->height);
    }
    double elements = ae_deal_panels(job, region, lengths).loaded + SPARE_PANELS;
    for (int d = 0; d < region_array(job, region)->rank; d++)
        elements *= (double)spans[d].last - (double)spans[d].first + 1;
    return elements;
}

/* The passes get equal numbers of lines, so that no line is too short to hold its panels. A single axis is
 * folded into long columns, in one pass. */
static bool fit_panels(Job *job, const Job *spread_out, AeSpan *spans)
{
    ae_job_count_tiles(job);
    ae_index rows = job->tiling.count[job->y_axis];
    if (job->x_axis == NO_AXIS) {
        if (rows > (ae_index)spread_out->width * spread_out->height)
            return false;
        job->width = (int)parts(rows, spread_out->height);
    } else {
        ae_index columns = job->tiling.count[job->x_axis];
        job->width = (int)parts(columns, parts(columns, spread_out->width));
        job->height = (int)parts(rows, parts(rows, spread_out->height));
    }
    for (job->panel = LONGEST_PANEL; job->panel >= SHORTEST_PANEL; job->panel /= 2)
        if (job->panel < span_length(job->panel_loop) && ae_job_probe(job, &job->tiling, spans) >= 0)
            return true;
    return false;
}

bool ae_try_panels(Job *job, const Job *spread_out, double least_work, AeSpan *spans)
{
    if (!job->stage->panels || job->y_axis == NO_AXIS || (job->x_axis == NO_AXIS && job->tiling.band->rank > 1))
        return false;
    Job trial = *spread_out;
    AeSpan all[job->span_count + 1];
    job->stage->panels(job->inputs, &job->whole, all);
    trial.panel_loop = all[job->span_count];
    ae_index *size = trial.tiling.size;
    while (ae_tile_work(&trial.tiling) > least_work) {
        if (fit_panels(&trial, spread_out, spans)) {
            *job = trial;
            return true;
        }
        int longer = job->x_axis != NO_AXIS && size[job->x_axis] > size[job->y_axis] ? job->x_axis : job->y_axis;
        if (size[longer] == 1)
            break;
        size[longer] = parts(size[longer], 2);
    }
    return false;
}
