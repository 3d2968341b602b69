/* Deals the panels of a region out to a line of PEs. */
#include "panels.h"

#include <string.h>

static void find_spans(const Job *job, AeTile tile, ae_index panel, AeSpan *spans)
{
    int axis = job->tiling.band->rank;
    tile.first[axis] = job->panel_loop.first + panel * job->panel;
    tile.end[axis] = ae_min(tile.first[axis] + job->panel, job->panel_loop.last + 1);
    job->stage->panels(job->inputs, &tile, spans);
}

/* From the first two turns of the loop. */
static void find_steps(const Job *job, ae_index *steps)
{
    AeSpan first[job->span_count + 1], second[job->span_count + 1];
    AeTile range = job->whole;
    int axis = job->tiling.band->rank;
    for (int i = 0; i < 2; i++) {
        range.first[axis] = job->panel_loop.first + i;
        range.end[axis] = range.first[axis] + 1;
        job->stage->panels(job->inputs, &range, i ? second : first);
    }
    for (int i = 0; i < job->span_count; i++)
        steps[i] = span_is_empty(first[i]) || span_is_empty(second[i]) || first[i].first == -AE_UNBOUNDED
                       ? 0
                       : (second[i].first - first[i].first) * job->panel;
}

static int first_span_of(const Job *job, int region)
{
    int span = 0;
    while (region-- > 0)
        span += region_array(job, region)->rank;
    return span;
}

Deal ae_deal_panels(const Job *job, int region, const int lengths[FABRIC_AXES])
{
    bool by_rows = job->x_axis != NO_AXIS && job->stage->regions[region].sharing[job->x_axis] == AE_INVARIANT;
    Deal deal = {.axis = by_rows ? ALONG_X : ALONG_Y};
    deal.loaded = (int)ae_min(parts(panel_count(job), lengths[deal.axis]), AE_PE_DATA_BYTES);
    ae_index steps[job->span_count + 1];
    find_steps(job, steps);
    for (int d = 0; d < region_array(job, region)->rank; d++)
        deal.step[d] = steps[first_span_of(job, region) + d];
    return deal;
}

static bool is_moved_on(const AeSpan *first, const AeSpan *later, const ae_index *steps, ae_index panel, int rank)
{
    bool within = true;
    for (int d = 0; d < rank; d++) {
        if (span_is_empty(later[d]))
            return true;
        within &= !span_is_empty(first[d]) && later[d].first >= first[d].first + panel * steps[d] &&
                  later[d].last <= first[d].last + panel * steps[d];
    }
    return within;
}

bool ae_first_panels(const Job *job, const AeTile *tile, AeSpan *spans)
{
    AeSpan own[job->span_count + 1];
    ae_index steps[job->span_count + 1];
    find_steps(job, memset(steps, 0, sizeof steps));
    for (ae_index panel = 0; panel < panel_count(job); panel++) {
        find_spans(job, *tile, panel, own);
        for (int region = 0, at = 0; region < job->stage->region_count; at += region_array(job, region++)->rank) {
            int rank = is_paneled(job, region) ? region_array(job, region)->rank : 0;
            for (int d = at; panel == 0 && d < at + rank; d++)
                spans[d] = span_is_empty(own[d]) ? (AeSpan){0, -1} : own[d];
            if (!is_moved_on(spans + at, own + at, steps + at, panel, rank))
                return false;
        }
    }
    return true;
}

size_t ae_load_panels(const Job *job, int region, const Deal *deal, const AeSpan *first, int position, char *memory)
{
    const AeArray *array = region_array(job, region);
    size_t total = 0;
    ae_index end = ae_min((position + 1LL) * deal->loaded, panel_count(job));
    for (ae_index panel = (ae_index)position * deal->loaded; panel < end; panel++) {
        AeSpan held[AE_MAX_RANK], part[AE_MAX_RANK];
        size_t bytes = array->bytes;
        for (int d = 0; d < array->rank; d++) {
            held[d] = (AeSpan){first[d].first + panel * deal->step[d], first[d].last + panel * deal->step[d]};
            part[d] = spans_met(held[d], (AeSpan){array->dimensions[d].first, array->dimensions[d].last});
            bytes *= (size_t)span_length(held[d]);
        }
        total += ae_gather(array, held, part, memory, (Usage){0});
        memory += bytes;
    }
    return total;
}
