/* Sets of addresses, as sorted runs. */
#include "runtime/opencl/runs.h"

#include <stdlib.h>

void ae_runs_clear(Runs *runs)
{
    free(runs->items);
    *runs = (Runs){0};
}

void ae_runs_append(Runs *runs, Hull run, ae_index slack)
{
    if (run.end <= run.begin)
        return;
    Hull *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && run.begin >= last->begin && run.begin <= last->end + slack) {
        last->end = ae_max(last->end, run.end);
        return;
    }
    if (runs->count == runs->room) {
        runs->room = 2 * runs->room + 4;
        Hull *items = realloc(runs->items, runs->room * sizeof run);
        if (!items)
            ae_stop("out of memory");
        runs->items = items;
    }
    runs->items[runs->count++] = run;
}

static int compare_runs(const void *left, const void *right)
{
    ae_index a = ((const Hull *)left)->begin, b = ((const Hull *)right)->begin;
    return (a > b) - (a < b);
}

void ae_runs_sort(Runs *runs)
{
    size_t sorted = 1;
    while (sorted < runs->count && runs->items[sorted - 1].end < runs->items[sorted].begin)
        sorted++;
    if (sorted >= runs->count)
        return;
    qsort(runs->items, runs->count, sizeof *runs->items, compare_runs);
    Runs joined = {0};
    FOR_EACH_RUN (run, runs)
        ae_runs_append(&joined, *run, 0);
    ae_runs_clear(runs);
    *runs = joined;
}

size_t ae_runs_find(const Runs *runs, ae_index address)
{
    size_t low = 0, high = runs->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (runs->items[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool ae_runs_meet(const Runs *runs, Hull run)
{
    size_t at = ae_runs_find(runs, run.begin);
    return at < runs->count && runs->items[at].begin < run.end;
}

/* The parts of `a` that are in `b`, or those that are not. */
static Runs parts(const Runs *a, const Runs *b, bool inside)
{
    Runs result = {0};
    size_t at = a->count ? ae_runs_find(b, a->items->begin) : 0;
    FOR_EACH_RUN (run, a) {
        ae_index next = run->begin;
        while (at < b->count && b->items[at].end <= next)
            at++;
        for (size_t i = at; i < b->count && b->items[i].begin < run->end; i++) {
            Hull common = {ae_max(next, b->items[i].begin), ae_min(run->end, b->items[i].end)};
            ae_runs_append(&result, inside ? common : (Hull){next, common.begin}, 0);
            next = common.end;
        }
        if (!inside)
            ae_runs_append(&result, (Hull){next, run->end}, 0);
    }
    return result;
}

Runs ae_runs_common(const Runs *a, const Runs *b)
{
    return parts(a, b, true);
}

Runs ae_runs_without(const Runs *a, const Runs *b)
{
    return parts(a, b, false);
}

void ae_runs_add(Runs *runs, const Runs *other)
{
    if (!other->count)
        return;
    Runs sum = {0};
    for (size_t i = 0, j = 0; i < runs->count || j < other->count;) {
        bool own = j == other->count || (i < runs->count && runs->items[i].begin < other->items[j].begin);
        ae_runs_append(&sum, own ? runs->items[i++] : other->items[j++], 0);
    }
    ae_runs_clear(runs);
    *runs = sum;
}

void ae_runs_remove(Runs *runs, const Runs *other)
{
    if (!other->count)
        return;
    Runs rest = ae_runs_without(runs, other);
    ae_runs_clear(runs);
    *runs = rest;
}

ae_index ae_runs_bytes(const Runs *runs)
{
    ae_index bytes = 0;
    FOR_EACH_RUN (run, runs)
        bytes += run->end - run->begin;
    return bytes;
}
