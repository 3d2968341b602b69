/* The runtime on an SPE. It has no static variable, which the model could not give each SPE. */
#pragma once

#include "../boxes.h"

#include <aecute/cell_spe.h>
#include <spu_mfcio.h>

enum { TAG_GET, TAG_PUT, TAG_LINE, TAG_CONTROL };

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

typedef struct {
    char *data;
    bool *stored;
    ae_address base;
    bool is_resident[2]; /* in the tile at hand, and in the next */
    int moved;           /* see fresh_part */
} RegionState;

/* How far the gets of a tile have come. */
typedef struct {
    bool is_late;
    int region;
    ae_index row, element;
    int run_count;
} Fetch;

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

enum { NOW, NEXT };

struct AeSpe {
    const Job *job;
    const AeSpeStage *stage;
    int number;
    char *arena_free, *arena_end;
    ae_address scratch_free;

    const JobRegion *regions;
    const void *inputs;
    RegionState *states;
    AeCellView *views;
    AeBounds *boxes[2], *fresh; /* the last is of the next tile */
    AeTile whole;

    Batch gets, puts;
    Run *runs;
    Fetch fetch;
    Cache cache;
};

static inline void wait_for_tag(unsigned tag)
{
    mfc_write_tag_mask(1U << tag);
    (void)mfc_read_tag_status_all();
}

static inline void charge_copy(ae_index bytes)
{
    AE_WORK(0, (bytes + QUADWORD - 1) / QUADWORD * COPY_CYCLES);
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

/* gets.c */

/* Finds the next tile's boxes, and starts to fetch what no earlier tile can change. */
void ae_prefetch_tile(AeSpe *spe, const AeTile *tile, bool *has_room);
/* Makes that tile the one at hand, and fills its views with what was kept and fetched. */
void ae_adopt_tile(AeSpe *spe);
/* The rest, once the tiles before it are complete. */
void ae_fetch_late(AeSpe *spe);

/* puts.c */

void ae_puts_complete(AeSpe *spe);
/* Returns how many bytes the batch has room for, which is at least a line. */
int ae_puts_make_room(AeSpe *spe);
/* Adds what the tile at hand has stored in its views. */
void ae_put_tile(AeSpe *spe);

/* cache.c */

void ae_cache_start(AeSpe *spe);
/* A miss fetches as much of the line as lies from `first` to `end`, or else only the value. */
void ae_cache_read(AeSpe *spe, ae_address address, void *value, int bytes, ae_address first, ae_address end);
void ae_cache_write(AeSpe *spe, ae_address address, const void *value, int bytes);
/* Adds all that was written to the puts, and forgets every line. */
void ae_cache_empty(AeSpe *spe);
