/* The runtime on an SPE. It has no static variable, which the model could not give each SPE. */
#pragma once

#include "../boxes.h"

#include <aecute/cell_spe.h>
#include <spu_mfcio.h>

enum { TAG_GET, TAG_PUT, TAG_LINE, TAG_CONTROL, TAG_WINDOWS };

/* DMA lists and the buffer that they fill or drain. A list's side in the local store has no stride, and rows lie at any
 * alignment; so views are dense, and are copied from and to this. It is also the second buffer of every region. */
typedef struct {
    char *data;
    mfc_list_element_t *list;
    uint32_t *uppers; /* the upper word of each element's address */
    BatchSize capacity, used;
    unsigned tag;
    bool is_sent;
} Batch;

/* Elements that a get in flight brings. */
typedef struct {
    char *image;
    ae_address address;
    int bytes, skipped; /* of the image; those before the first element */
    int region, position, count, stride;
} Run;

/* Gets into views, and how far they have come. */
typedef struct {
    Batch batch;
    Run *runs;
    int run_count, region;
    ae_index row, element;
} Fetch;

typedef struct Window Window;

typedef struct {
    char *data;
    bool *stored;
    ae_address base;
    bool is_resident[2];  /* its view holds the whole box of the tile at hand, and of the next */
    int moved;            /* see fresh_part */
    const Fetch *fetcher; /* that is to bring its fresh part, or NULL */
    Window *window;       /* shared by the members of a struct; or NULL */
} RegionState;

/* Bytes of one object, as offsets from `base`. */
typedef struct {
    ae_address base;
    ae_index *first, *end;
} Existing;

typedef struct {
    ae_address address;
    uint64_t valid[2], dirty[2]; /* a bit for each byte */
    uint64_t last_use;
} Line;

typedef struct {
    Line *lines;
    char *data;
    Batch fill;
    uint64_t uses, cleared; /* counts of accesses: now, and when it was last emptied */
    uint64_t leaving[16];   /* a bit for the hash of each line among the puts */
} Cache;

/* The source of a signal lies as its register does: in the last word of a quadword. */
typedef struct {
    _Alignas(QUADWORD) uint32_t unused[3];
    uint32_t value;
} SignalWord;

typedef struct {
    char *slots;
    SignalWord *emptied; /* for each slot */
    int slot_bytes;      /* 0 if no edge goes to another SPE */
    unsigned taken, given;
} Edges;

enum { NOW, NEXT };

struct AeSpe {
    const Job *job;
    const AeSpeStage *stage;
    int number;
    char *arena_free, *arena_end;
    ae_address scratch_free;
    char *near_scratch; /* the part of the scratch that is in the local store */
    ae_index near_used; /* of that, before the first array that did not fit */

    JobRegion *regions;
    const void *inputs;
    RegionState *states;
    AeCellView *views;
    AeBounds *tile_boxes[2];    /* what the tile at hand uses, and the next */
    AeBounds *boxes[2], *fresh; /* what each view holds, what it will hold next, and the part of that which is new */
    AeTile whole;

    Batch puts;
    Fetch fetch; /* of whole tiles */
    Cache cache;
    Edges edges;
    uint32_t signalled; /* the bits of signal 2 that have been read, and not yet waited for */
};

static inline AeBounds *box_of(const AeSpe *spe, int when, int region)
{
    return spe->boxes[when] + spe->regions[region].bounds;
}

static inline void wait_for_tag(unsigned tag)
{
    mfc_write_tag_mask(1U << tag);
    (void)mfc_read_tag_status_all();
}

static inline void charge_copy(ae_index bytes)
{
    AE_WORK(0, (bytes + QUADWORD - 1) / QUADWORD * COPY_CYCLES);
}

/* What is known of the object that holds a region, or else its table. */
static inline Existing existing_of(const AeSpe *spe, int number)
{
    JobRegion *region = &spe->regions[number];
    return (Existing){region->table ? region->table : spe->states[number].base, &region->existing_first,
                      &region->existing_end};
}

/* batch.c */

void ae_batch_start(AeSpe *spe, Batch *batch, BatchSize capacity, unsigned tag);
/* The most bytes that ae_batch_add would take; 0 or less if it is full. */
int ae_batch_room(const Batch *batch);
/* Adds exactly these bytes, as legal transfers. Returns their image: where they lie, in order, in the buffer. */
char *ae_batch_add(Batch *batch, ae_address address, int bytes);
/* The ragged ends of an image travel in quadwords of their own. Copies them there before a put, or back after a get. */
void ae_batch_mirror(const Batch *batch, char *image, ae_address address, int bytes);
void ae_batch_send(Batch *batch);
/* Sends it if need be, waits for it and empties it. The images last until the next ae_batch_add. */
void ae_batch_complete(Batch *batch);

/* rows.c */

/* The view position of the first element of a row of `part`, which lies within `box`. */
int ae_row_position(const JobRegion *region, const AeBounds *box, const AeBounds *part, RowShape shape, ae_index row);
void ae_position_indices(const JobRegion *region, const AeBounds *box, int position, ae_index *indices);
ae_address ae_element_address(AeSpe *spe, int region, const ae_index *indices);
/* Copies `count` elements of each member between their views and an image, in which they lie `stride` apart. */
void ae_copy_run(const AeSpe *spe, const Run *run, int members, bool to_views);

/* fetch.c */

void ae_fetch_start(AeSpe *spe, Fetch *fetch, BatchSize capacity, unsigned tag);
/* Starts on the fresh parts of the regions that name it as their fetcher. */
void ae_fetch_send(AeSpe *spe, Fetch *fetch);
/* Waits for all of them, and copies them to their places in the next boxes. */
void ae_fetch_receive(AeSpe *spe, Fetch *fetch);
/* Of a fetch for one region: waits for what is in flight, and drops it. */
void ae_fetch_abandon(AeSpe *spe, Fetch *fetch);

/* views.c */

/* With `keeps`, what the view shares with its next box need not be fetched. Sets the region's `moved` and fresh part.
 */
void ae_view_plan(AeSpe *spe, int region, bool keeps);
/* Makes the next box the view's, with what it keeps in place. */
void ae_view_advance(AeSpe *spe, int region);

/* windows.c */

void ae_window_start(AeSpe *spe, int leader);
/* After a tile: puts what it has stored in windows, and forgets what later tiles may change. */
void ae_windows_close(AeSpe *spe, bool is_last_tile);

/* following.c */

/* Whether the region's window holds this element, here or in its next place. */
bool ae_window_holds(AeSpe *spe, int region, const ae_index *indices, bool reads);
/* If not: whether it has moved there, as it does when the cache's misses form a stream. Otherwise use the cache. */
bool ae_window_follows(AeSpe *spe, int region, const ae_index *indices, bool reads, bool is_cached);

/* edges.c */

void ae_edges_start(AeSpe *spe);
/* Whether the tile gets the region from main memory, or with `is_put` puts it there, if it uses it so. */
bool ae_needs_memory(const AeSpe *spe, int region, const AeTile *tile, bool is_put);
/* Once the tile above is complete. */
void ae_edges_take(AeSpe *spe, const AeTile *tile);
/* Adds them to the puts. */
void ae_edges_give(AeSpe *spe, const AeTile *tile);
/* So that no signal is left for the next launch. */
void ae_edges_end(AeSpe *spe);
/* Until signal 2 has brought all these. */
void ae_wait_for_bits(AeSpe *spe, uint32_t bits);

/* gets.c */

/* Finds the next tile's boxes, and starts to fetch what no earlier tile can change. */
void ae_prefetch_tile(AeSpe *spe, const AeTile *tile, bool *has_room);
/* Makes that tile the one at hand, and fills its views with what was kept and fetched. */
void ae_adopt_tile(AeSpe *spe);
/* The rest, once the tiles before it are complete. */
void ae_fetch_late(AeSpe *spe, const AeTile *tile);

/* puts.c */

void ae_puts_complete(AeSpe *spe);
/* Returns how many bytes the batch has room for, which is at least a line. */
int ae_puts_make_room(AeSpe *spe);
/* Adds what has been stored in the views of a leader and its members. */
void ae_put_views(AeSpe *spe, int leader);
/* The same for all that is resident. */
void ae_put_tile(AeSpe *spe, const AeTile *tile);

/* cache.c */

void ae_cache_start(AeSpe *spe);
/* A miss fetches as much of the line as is known to exist. Since all between two bytes of an object does, it extends
 * that knowledge to the value. */
void ae_cache_read(AeSpe *spe, ae_address address, void *value, int bytes, Existing existing);
/* Whether it has the line. This is the look-up with which an access starts, and is charged there. */
bool ae_cache_holds(const AeSpe *spe, ae_address address);
void ae_cache_write(AeSpe *spe, ae_address address, const void *value, int bytes);
/* Adds all that was written to the puts, and forgets every line. */
void ae_cache_empty(AeSpe *spe);
