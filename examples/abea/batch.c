/* Gathers reads into batches, and judges their alignments. */
#include "batch.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { MOST_EVENTS_PER_BASE = 15, MOST_SKIPS = 50, LEAST_MEAN_EMISSION = -5 };
/* The shortest read has one event and one k-mer. */
enum { FEWEST_BANDS = 4 };
/* Its moves, anchor and pair, and its share of what the events and k-mers take. */
enum { BAND_BYTES = WIDTH + 28 };
enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *resized(void *memory, int count, size_t bytes)
{
    free(memory);
    bool is_huge = count * bytes >= (size_t)4 * HUGE_PAGE;
    errno = posix_memalign(&memory, is_huge ? HUGE_PAGE : CACHE_LINE, count * bytes);
    if (errno)
        err(EXIT_FAILURE, "no room for a batch; try a smaller --batch");
    if (is_huge)
        madvise(memory, count * bytes, MADV_HUGEPAGE);
    return memory;
}

#define RESIZE(array, count) ((array) = resized(array, count, sizeof *(array)))

/* The batch must be empty. Pages that no read comes to use cost nothing. */
static void reserve(Batch *batch, int bands)
{
    if (bands <= batch->capacity)
        return;
    batch->capacity = bands;
    batch->touched = 0;
    RESIZE(batch->reads, bands / FEWEST_BANDS);
    RESIZE(batch->numbers, bands / FEWEST_BANDS);
    RESIZE(batch->ends, bands / FEWEST_BANDS);
    RESIZE(batch->paths, bands / FEWEST_BANDS);
    RESIZE(batch->bases, bands);
    RESIZE(batch->events, bands);
    RESIZE(batch->mean, bands);
    RESIZE(batch->deviation, bands);
    RESIZE(batch->peak, bands);
    RESIZE(batch->anchors, bands);
    RESIZE(batch->moves, bands);
    RESIZE(batch->pairs, bands);
}

#define CLEAR(array, first, end) memset((array) + (first), 0, ((end) - (first)) * sizeof *(array))

/* The system supplies a page at its first use. That is part of loading, not of the alignment's time. */
static void touch_results(Batch *batch, int end)
{
    if (end <= batch->touched)
        return;
    CLEAR(batch->mean, batch->touched, end);
    CLEAR(batch->deviation, batch->touched, end);
    CLEAR(batch->peak, batch->touched, end);
    CLEAR(batch->anchors, batch->touched, end);
    CLEAR(batch->moves, batch->touched, end);
    CLEAR(batch->pairs, batch->touched, end);
    batch->touched = end;
}

void batch_free(Batch *batch)
{
    void *arrays[] = {batch->reads, batch->numbers,   batch->ends, batch->paths,   batch->bases, batch->events,
                      batch->mean,  batch->deviation, batch->peak, batch->anchors, batch->moves, batch->pairs};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
}

static bool can_align(const Entry *entry)
{
    if (entry->bases < KMER)
        warnx("read %d is left out: it has %d bases, and a k-mer needs %d", entry->number, entry->bases, KMER);
    else if (entry->events == 0)
        warnx("read %d is left out: it has no events", entry->number);
    else if ((float)entry->events / (float)entry->bases >= MOST_EVENTS_PER_BASE)
        warnx("read %d is left out: %d events for %d bases are %d or more for each", entry->number, entry->events,
              entry->bases, MOST_EVENTS_PER_BASE);
    else
        return true;
    return false;
}

/* The host works out the logarithms, since a device's may differ in the last bit. */
static void describe(Read *read, const Entry *entry)
{
    read->kmers = entry->bases - KMER + 1;
    read->events = entry->events;
    read->scale = entry->scale;
    read->shift = entry->shift;
    read->skip = log(1e-10);
    read->stay = log(1 - 1 / ((double)read->events / read->kmers + 1));
    read->step = log(1 - exp(read->skip) - exp(read->stay));
    read->trim = log(0.01);
}

bool batch_load(Batch *batch, Folder *folder, size_t bytes)
{
    int most = (int)(bytes / BAND_BYTES);
    Read next = {0};
    for (batch->count = 0; folder->has_entry;) {
        Entry entry = folder->entry;
        int needed = MAX(next.first_band, next.first_base) + entry.bases + entry.events + FEWEST_BANDS;
        if (batch->count && needed > most)
            break;
        reserve(batch, MAX(needed, most));
        folder_take(folder, batch->bases + next.first_base, batch->events + next.first_event);
        if (!can_align(&entry))
            continue;
        describe(&next, &entry);
        batch->numbers[batch->count] = entry.number;
        batch->reads[batch->count++] = next;
        next.first_base += entry.bases;
        next.first_event += entry.events;
        next.first_band += band_count(&next);
    }
    touch_results(batch, next.first_band);
    return batch->count > 0;
}

const Pair *batch_pairs(const Batch *batch, int r)
{
    return batch->pairs + batch->reads[r].first_band + band_count(&batch->reads[r]) - batch->paths[r].pairs;
}

bool batch_accepts(const Batch *batch, int r)
{
    const Path *path = &batch->paths[r];
    int number = batch->numbers[r];
    if (path->pairs == 0 || batch_pairs(batch, r)->kmer != 0)
        warnx("read %d is left out: no path within the bands joins its first k-mer to its last", number);
    else if (path->emissions / path->pairs < LEAST_MEAN_EMISSION)
        warnx("read %d is left out: its mean emission is %.4g, which is below %d", number,
              path->emissions / path->pairs, LEAST_MEAN_EMISSION);
    else if (path->longest_skip > MOST_SKIPS)
        warnx("read %d is left out: it skips %d k-mers in a row, which is more than %d", number, path->longest_skip,
              MOST_SKIPS);
    else
        return true;
    return false;
}

long batch_cells(const Batch *batch, int r)
{
    const Read *read = &batch->reads[r];
    long cells = 0;
    for (int band = 2; band < band_count(read); band++) {
        int kmer = batch->anchors[read->first_band + band];
        int first = MAX(MAX(kmer, 0), band - 1 - read->events), end = MIN(MIN(kmer + WIDTH, read->kmers), band - 1);
        cells += MAX(end - first, 0);
    }
    return cells;
}
