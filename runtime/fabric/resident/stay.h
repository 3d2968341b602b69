/* One stay of a kernel's control on the PEs, as the host plans it. The PEs have its structure as constants of their
 * code, and are sent the numbers that differ between them.
 *
 * Each array is a *field*, cut along at most two of its dimensions, one for each axis of the fabric. A PE *owns* one
 * block of each, stores nowhere else, and *holds* copies of what it reads beyond. All is planned for each position
 * along an axis and never for each PE, so the host's tables grow with the side of the fabric only. */
#pragma once

#include <aecute/fabric_residence.h>

#include "runtime/fabric/target/device.h"
#include "runtime/fabric/target/host_memory.h"
#include "runtime/fabric/target/strips.h"

enum {
    FIELD_RANK = AE_BLOCK_LEVELS + 1,
    MOST_PHASES = 128,
    MOST_FIELDS = 64,
    MOST_GHOSTS = 16,
    LARGEST_CELL = 16,
    NONE = -1
};

/* A copy of an AeArray that outlasts the launch which described it. */
typedef struct {
    AeArray array, table;
    AeDimension box[FIELD_RANK], table_box;
} KeptArray;

typedef struct {
    KeptArray kept;
    char symbol[64];
    bool marked;
    bool is_needed;            /* one of the arrays that lie in it is not AE_SCRATCH */
    bool has_cells, straddled; /* the control has used an element; or bytes that are not one, from the host's copy */
    AeSpan read[FIELD_RANK];
    AeSpan extent[FIELD_RANK]; /* the box, and its ghosts */
    bool has_ghosts;

    /* Along an axis without a dimension, position 0 owns all of it, and the others hold copies. */
    int dimension[FABRIC_AXES];
    ae_index *cuts[FABRIC_AXES]; /* position p owns from cuts[p] up to cuts[p + 1] */
    AeSpan *held[FABRIC_AXES];
    int word[FABRIC_AXES]; /* first and length of what is held, and the piece that is owned */
} Field;

enum { HELD_FIRST, HELD_LENGTH, OWNED_PIECE, FIELD_WORDS };

/* One region of one phase. Its spans are in the field's dimensions. */
typedef struct {
    const AeRegion *region;
    KeptArray kept;
    int first_span;             /* among those of the stage */
    Field *field;               /* NULL if the region is empty */
    int along[FIELD_RANK];      /* for each of the field's dimensions, that of the region's array, or NONE */
    ae_index shift[FIELD_RANK]; /* from the array's index, or from 0, to the field's */
    AeSpan used[FIELD_RANK];    /* by the whole band */
    /* Of the array's dimensions that wrap: what to add to the region's index, and the period if that leaves the array.
     */
    ae_index wrap_shift[FIELD_RANK], period[FIELD_RANK];
    /* A slab that is read far from its owner is relayed to a ghost, which the use reads instead. */
    struct {
        int dimension;
        ae_index distance; /* from the slab to the ghost; 0 if there is none */
    } far;
    int number; /* among all uses */

    AeSpan *wanted[FABRIC_AXES][2]; /* what must reach a position or lies beyond it, forwards and back */
    AeSpan *needed[FABRIC_AXES];
    int rounds[FABRIC_AXES];
    bool multicast[FABRIC_AXES];
    bool gathered;         /* every PE gets all of it */
    int word[FABRIC_AXES]; /* the piece that is needed, then the pieces of each round */
} Use;

/* How a phase is spread along one axis of the fabric. */
typedef struct {
    int axis;      /* of the band; with NONE, one position has it all */
    bool falling;  /* later iterations lie at lower positions */
    AeSpan *tiles; /* the iterations at each position; without an axis, any span that is not empty */
    int word;      /* their first and end */
} Track;

typedef struct {
    AeCue cue;
    AeBand band;
    int loop; /* of which it is a part, or 0 */
    bool empty;
    int span_count;
    Use *uses;
    bool placed;
    Track tracks[FABRIC_AXES];
    Strips strips;
    int key_word;
} Phase;

typedef struct Stay {
    AeLaunch *launch;
    const AeResidence *residence;
    Device *device;
    Phase *phases[MOST_PHASES];
    Field *fields[MOST_FIELDS];
    int phase_count, field_count, use_count;

    bool folded; /* the positions along x snake through the mesh, and y has only one */
    int positions[FABRIC_AXES];
    const Phase *heaviest;           /* NULL if all are empty */
    ae_index tile_size[AE_MAX_AXES]; /* of that */
    Mesh mesh;
    int word_count[FABRIC_AXES], key_words;
    int most_regions, most_totals_bytes, cell_capacity;

    Stores stores;
    struct Note *notes;
    char refusal[256];
} Stay;

/* A box of a field that is certain to have been stored. */
typedef struct Note {
    struct Note *next;
    const Field *field;
    AeSpan box[FIELD_RANK];
} Note;

/* The symbols beside the fields'. COMMON holds the keys, the control's state, and then an Outcome. */
#define COMMON "the control's state"
#define TABLE(axis) ((axis) == ALONG_X ? "the orders along x" : "the orders along y")

typedef struct {
    uint32_t finished;
    uint32_t has_run[MOST_PHASES / 32]; /* a bit for each phase */
} Outcome;

static inline size_t state_offset(const Stay *stay)
{
    return (size_t)parts(stay->key_words + 1, 2) * 2 * sizeof(Word);
}

static inline size_t outcome_offset(const Stay *stay)
{
    return state_offset(stay) + (size_t)parts(stay->residence->state_bytes, sizeof(Word)) * sizeof(Word);
}

static inline void *stay_allocate(const Stay *stay, ae_index count, size_t bytes)
{
    return ae_pool_allocate(&stay->device->pool, (size_t)count * bytes);
}

static inline int position_of(const Stay *stay, int axis, int x, int y)
{
    if (!stay->folded)
        return axis == ALONG_X ? x : y;
    return axis == ALONG_X ? y * stay->mesh.width + (y % 2 ? stay->mesh.width - 1 - x : x) : 0;
}

static inline AeSpan owned_span(const Field *field, int axis, int position)
{
    return (AeSpan){field->cuts[axis][position], field->cuts[axis][position + 1] - 1};
}

static inline int owner_of(const Field *field, int axis, int positions, ae_index index)
{
    int low = 0;
    for (int high = positions - 1; low < high;) {
        int middle = (low + high) / 2;
        if (field->cuts[axis][middle + 1] > index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static inline ae_index wrapped(ae_index index, ae_index period)
{
    return period ? index - ae_floor_divide(index, period) * period : index;
}

static inline AeSpan spans_joined(AeSpan a, AeSpan b)
{
    if (span_is_empty(a) || span_is_empty(b))
        return span_is_empty(a) ? b : a;
    return (AeSpan){ae_min(a.first, b.first), ae_max(a.last, b.last)};
}

static inline bool use_is(const Use *use, int how)
{
    return use->field && (use->region->use & how);
}

#define FOR_EACH_USE(use, phase) \
    for (Use *use = (phase)->uses; use < (phase)->uses + (phase)->cue.stage->region_count; use++)

/* stay.c: keeps the first reason why the arrays cannot stay, for the report. Returns false. */
__attribute__((format(printf, 2, 3))) bool ae_stay_refuse(Stay *stay, const char *format, ...);

/* rehearsal.c: finds the phases. */
bool ae_stay_rehearse(Stay *stay, const void *state);
void ae_keep_array(KeptArray *kept, const AeArray *array);

/* fields.c: finds the fields that their regions lie in. */
bool ae_stay_find_fields(Stay *stay);
AeTile ae_whole_tile(const Phase *phase);
/* What a tile uses of a field, or what it stores. If that is nothing, all the spans are empty. */
void ae_use_spans(const Phase *phase, const Use *use, const AeTile *tile, bool stored, AeSpan *spans);

/* ghosts.c */
/* For a stay that is aligned: gives the slabs that are read far from their owners their ghosts; and takes those away.
 */
void ae_stay_add_ghosts(Stay *stay);
void ae_stay_remove_ghosts(Stay *stay);
/* False unless the region wraps as a torus does. */
bool ae_find_period(const Phase *phase, Use *use, int d, AeSpan span);

/* alignment.c: cuts the fields and the phases so that each PE stores only what it owns. */
bool ae_stay_align(Stay *stay, bool folded);
/* The whole band, but for what the track gives a position. False if that is nothing. */
bool ae_position_tile(const Phase *phase, int axis, int position, AeTile *tile);

/* halos.c: finds what each PE holds and how it gets it, and the strips that fit beside that. */
bool ae_stay_plan_halos(Stay *stay);
void ae_stay_write_table(const Stay *stay, int axis, int position, Word *words);

/* resident.c: the program of every PE. Its parameters are the Stay. */
void ae_resident_main(AePe *pe);
/* Of a PE's memory, beside the symbols and what tiles allocate. */
size_t ae_resident_bytes(const Stay *stay);

/* cell_server.c: the host's answers to the control's loads and stores. Its parameters point to a pointer to the Stay.
 */
extern const AeProgram ae_cell_server;
