/* What code generated for the fabric needs: a stage's layout, its launch, and what its PE program is given. Like
 * core.h, it includes no header of the C library. */
#ifndef AECUTE_FABRIC_STAGE_H
#define AECUTE_FABRIC_STAGE_H

#include <aecute/core.h>
#include <aecute/pe_work.h>

/* On a PE */

/* A region in the PE's memory. Element (i0, i1, ...) of the array is data[origin + the sum of i[d] * pitch[d]], and the
 * last pitch is 1. */
typedef struct {
    void *data;
    _Bool *stored; /* of a region that is AE_REGION_MARKED: set for each element that the tile stores */
    ae_index origin, pitch[AE_MAX_RANK];
    struct AePanels *panels; /* of a region that is AE_REGION_PANELED, unless the PE holds it whole */
} AeView;

/* Waits for the next panel of all such regions, and moves their views' origins to it. Returns how many turns of the
 * loop a panel serves. */
typedef struct AePanels AePanels;
ae_index ae_next_panel(AePanels *panels);
#define AE_HAS_PANELS(region) (ae_views[region].panels != 0)
#define AE_NEXT_PANEL(region) (AE_HAS_PANELS(region) ? ae_next_panel(ae_views[region].panels) : AE_FAR)
#define AE_ORIGIN(region) (ae_views[region].origin)

/* Runs a tile on the regions in the PE's memory, and leaves its partial results in `partials`. */
typedef void AeExecute(AePe *pe, const void *inputs, const AeTile *tile, const AeView *views, void *partials);

/* Of either kind of function that runs a tile, which need not use them all. */
#define AE_TILE_PARAMETERS(data)                                                                             \
    AePe *ae_pe AE_UNUSED, const void *ae_inputs AE_UNUSED, const AeTile *ae_tile AE_UNUSED, data AE_UNUSED, \
        void *ae_partials AE_UNUSED
#define AE_UNUSED __attribute__((__unused__))

/* A rectangle of the lanes of a block that has `pitch` columns. */
typedef struct {
    ae_index first_row, end_row, first_column, end_column, pitch;
} AeLanes;

AE_INLINE AeLanes ae_lanes(ae_index first_row, ae_index end_row, ae_index first_column, ae_index end_column,
                           ae_index pitch)
{
    return (AeLanes){first_row, end_row, first_column, end_column, pitch};
}

/* One vector operation: the statement, for each ae_row and ae_column of the lanes. ae_lane is their place in the block.
 */
#define AE_VECTOR(lanes, width, ...) \
    AE_IN_LANES(lanes, ae_charge_vector(ae_pe, AE_LANE_COUNT(lanes), width), __VA_ARGS__)
/* The same for an operation that has no instruction, and takes `cycles` in each lane. */
#define AE_EMULATED_VECTOR(lanes, cycles, ...) \
    AE_IN_LANES(lanes, ae_charge(ae_pe, AE_VECTOR_SETUP + AE_LANE_COUNT(lanes) * (cycles)), __VA_ARGS__)

#define AE_LANE_COUNT(lanes) ((lanes.end_row - lanes.first_row) * (lanes.end_column - lanes.first_column))
#define AE_IN_LANES(lanes, charge, ...)                                                            \
    do {                                                                                           \
        charge;                                                                                    \
        for (ae_index ae_row = lanes.first_row; ae_row < lanes.end_row; ae_row++)                  \
            AE_LANES_ARE_INDEPENDENT                                                               \
        for (ae_index ae_column = lanes.first_column; ae_column < lanes.end_column; ae_column++) { \
            const ae_index ae_lane AE_UNUSED = ae_row * lanes.pitch + ae_column;                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Idle lanes may convert any value, and what they get is not used. At -O2, gcc vectorises such loops only if told to.
 */
#ifdef __clang__
#define AE_VECTOR_CODE __attribute__((__no_sanitize__("float-cast-overflow")))
#define AE_LANES_ARE_INDEPENDENT
#else
#define AE_VECTOR_CODE \
    __attribute__((__no_sanitize__("float-cast-overflow"), __optimize__("tree-vectorize", "vect-cost-model=dynamic")))
#define AE_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A tile whose data the PE cannot hold streams it from the host, through a cache. Addresses are then the host's, and to
 * the PE only numbers. `array` is a position among the stage's arrays. */
typedef struct AeStream AeStream;
typedef void AeExecuteStreamed(AePe *pe, const void *inputs, const AeTile *tile, AeStream *stream, void *partials);

/* Returns `value`. */
void *ae_stream_read(AeStream *stream, int array, const void *address, void *value, int bytes);
void ae_stream_write(AeStream *stream, int array, const void *address, const void *value, int bytes);
#define AE_STREAM_READ(T, array, address) (*(T *)ae_stream_read(ae_stream, array, address, &(T){0}, sizeof(T)))
#define AE_STREAM_WRITE(T, array, address, value) ae_stream_write(ae_stream, array, address, &(T){value}, sizeof(T))

/* On the host */

/* How a region relates to that of the next tile along an axis. */
typedef enum {
    AE_PRIVATE,   /* they are apart: the host loads each */
    AE_HALO,      /* they overlap: each PE is loaded with its own part, and neighbours shift the rest to it */
    AE_INVARIANT, /* they are the same: the first PE of the line is loaded, and multicasts it */
    AE_CARRIED,   /* the next tile runs in a later wave, and the host passes the values on */
    AE_REDUCED,   /* each tile adds to a copy of its own, and the host adds up the copies */
    AE_IRREGULAR  /* PEs share only what the boxes of a line happen to allow */
} AeSharing;

enum {
    AE_REGION_READ = 1,
    AE_REGION_WRITTEN = 2,
    AE_REGION_MARKED = 4, /* the tile may leave elements alone, so it marks those that it stores */
    AE_REGION_PANELED = 8 /* one loop of the tile can take it in panels */
};

/* Whether the tile uses the element of a region at these indices. */
typedef _Bool AeUses(const void *inputs, const AeTile *tile, const ae_index *indices);

typedef struct {
    const char *symbol;
    int array; /* its position among the stage's arrays */
    int use;
    AeSharing sharing[AE_MAX_AXES];
    AeUses *uses; /* keeps loads from the corners of a box that may not exist; may be NULL */
    /* A bit for each periodic dimension. The region's indices there run on past the array's ends, and `wrap` turns them
     * into the array's. */
    unsigned wrapped;
    void (*wrap)(const void *inputs, ae_index *indices);
} AeRegion;

/* Inclusive. */
typedef struct {
    ae_index first, last;
} AeSpan;

#define AE_UNBOUNDED __LONG_LONG_MAX__

/* Gives the span of each dimension of each region of a tile, in order. The launch clips them to the arrays' boxes.
 * Returns how many bytes the tile's code allocates. */
typedef ae_index AeAccess(const void *inputs, const AeTile *tile, AeSpan *spans);
/* Reads data to replace the spans that it decides by those that the tile really uses. */
typedef void AeInspect(const void *inputs, const AeTile *tile, AeSpan *spans);

/* Folds partial results into totals. The host passes a PE of its own to take the charges. */
typedef void AeMerge(AePe *pe, const void *inputs, void *totals, const void *partials);

typedef struct {
    const char *name;
    const AeRegion *regions;
    int region_count;
    AeAccess *access;
    AeAccess *stores; /* the same for what the tile stores; NULL if `access` will do */
    /* The same for one panel, whose turns are one more axis of the tile. One more span follows: all the turns. It is
     * NULL unless a region is AE_REGION_PANELED. */
    AeAccess *panels;
    AeInspect *inspect;                                    /* may be NULL */
    double (*weigh)(const void *inputs, ae_index counter); /* an iteration of a ragged batch; else NULL */
    AeExecute *execute;                                    /* NULL if the stage always streams */
    AeExecuteStreamed *execute_streamed;                   /* may be NULL */
    int inputs_bytes, totals_bytes;
    AeMerge *merge;       /* NULL if there are no totals */
    _Bool allocates_more; /* than `access` can tell: the size of a local array depends on the iteration */
} AeFabricStage;

/* Runs all the tiles. Returns NULL, or with memory and totals as they were, why the fabric cannot run them. */
const char *ae_fabric_launch(AeLaunch *launch, const AeFabricStage *stage, const AeBand *band, const AeArray *arrays,
                             const void *inputs, void *totals);

#endif
