/* The part of the runtime that all targets share: launches, guards, tiles and verification. It comes before the user's
 * text, so it includes no header of the C library, and all its names start with ae_, Ae or AE_. */
#ifndef AECUTE_CORE_H
#define AECUTE_CORE_H

#include <aecute/scalar.h>

enum { AE_MAX_RANK = 12, AE_MAX_AXES = 4 };

/* Launches */

/* One static object for each kernel. */
typedef struct {
    const char *name, *target, *file;
    int line;
    struct AeRecord *record; /* the runtime's, from the first launch */
} AeKernel;

/* One entry into a kernel, on the stack of the thread that entered it. */
typedef struct {
    struct AeRecord *record;
    _Bool reporting, verifying, tracing, fell_back;
    _Bool surveying; /* a stage must end before `run` returns, so that its events lie between survey.h's marks */
    _Bool retiled;   /* AECUTE_TILE names the kernel */
    int saved_errno;
    double started;
    ae_index whole_tiles;              /* from ae_report_whole_tile, until the clock has stopped */
    struct AeLog *log;                 /* of stores, while a stage is verified */
    const struct AeArray *culprits[2]; /* of the last failed overlap test */
    struct AeTemporary *temporaries;
    ae_index tile_size[AE_MAX_AXES]; /* from ae_report_tiling; unset unless reporting or tracing */
} AeLaunch;

void ae_launch_begin(AeLaunch *launch, AeKernel *kernel);
/* Gives errno the value that it had at the beginning. */
void ae_launch_end(AeLaunch *launch);
/* Memory for one of the plan's own arrays, which each have a `slot`, until the launch ends; or a null pointer. */
void *ae_launch_temporary(AeLaunch *launch, int slot, ae_index bytes);
/* Counts a fallback and acts on AECUTE_FALLBACK. The caller then runs the original code. */
__attribute__((__cold__)) void ae_fall_back(AeLaunch *launch, const char *reason);
/* Add to, or raise, a field of the kernel's entry in AECUTE_REPORT: "bytes_in", "cycles", or any of the target's own.
 * `field` must last until exit. They do nothing unless launch->reporting. */
void ae_report_add(AeLaunch *launch, const char *field, ae_index amount);
void ae_report_max(AeLaunch *launch, const char *field, ae_index value);

AE_INLINE void ae_report_tiles(AeLaunch *launch, ae_index tiles)
{
    if (launch->reporting)
        ae_report_add(launch, "tiles", tiles);
}

/* Prints "aecute: error: " and the message, flushes all streams and exits with status 1. Safe from any thread. */
__attribute__((__noreturn__, __cold__, __format__(__printf__, 1, 2))) void ae_stop(const char *format, ...);
/* The position of an environment variable's value among the NULL-terminated `choices`, or -1 if it is unset or empty.
 * Any other value stops the program. */
int ae_setting_choice(const char *variable, const char *const *choices);

/* Arrays */

typedef enum { AE_SIGNED, AE_UNSIGNED, AE_REAL, AE_COMPLEX, AE_POINTER } AeKind;

enum {
    AE_ARRAY_READ = 1,
    AE_ARRAY_WRITTEN = 2,
    AE_ARRAY_EXACT = 4, /* the whole box exists; otherwise it is only a bound */
    AE_ARRAY_SCRATCH = 8,
    AE_ARRAY_SUMMED = 16,
    AE_ARRAY_DIAGONALS = 32, /* with a table: two more dimensions follow, which bound i1 - i0 and i1 + i0 */
    AE_ARRAY_REACH = 64,     /* one more dimension follows, which bounds the elements' byte offsets from the base */
    AE_ARRAY_TEMPORARY = 128 /* the plan's own: what it holds matters neither before the stage nor after */
};

typedef struct {
    ae_index first, last; /* inclusive */
    ae_index stride;      /* in bytes */
} AeDimension;

/* The box of an array that a stage uses. Element (i0, i1, ...) lies at base + offset + the sum of i[d] * stride[d]. */
typedef struct AeArray {
    const char *name;
    void *base;
    ae_index offset;
    unsigned char kind, bytes; /* of an element */
    unsigned char rank, flags;
    int family; /* arrays of one family, other than 0, are known not to overlap */
    const AeDimension *dimensions;
    /* If set, element i0 of this array of rank 1 is the base of row i0, and dimension 0 has no stride. */
    const struct AeArray *table;
} AeArray;

/* Whether it is certain that no written array overlaps another, or itself. */
_Bool ae_arrays_disjoint(AeLaunch *launch, const AeArray *arrays, int count);
/* Falls back, naming the arrays for which ae_arrays_disjoint has just failed. */
__attribute__((__cold__)) void ae_fall_back_on_overlap(AeLaunch *launch);

/* Whether the arrays that a stage writes and does not read are too large to stay in a cache. */
_Bool ae_results_stream(const AeArray *arrays, int count);

/* Tiles */

typedef struct {
    ae_index first, end;
    ae_index requested; /* AE_TILE's extent; 0 or less leaves the choice open */
    int position;       /* among the extents in AECUTE_TILE */
    _Bool carries;      /* a tile must wait for the one before it on this axis */
} AeAxis;

/* The loops of a stage that are cut into tiles. */
typedef struct {
    int rank;
    double work; /* operations in one iteration, roughly */
    AeAxis axes[AE_MAX_AXES];
} AeBand;

typedef struct {
    ae_index first[AE_MAX_AXES], end[AE_MAX_AXES];
    _Bool streaming; /* the stage's results are too large to stay in a cache; false unless the target sets it */
} AeTile;

/* What suits a tile's code, where the user has not chosen. 0 means no preference. */
typedef struct {
    ae_index multiple[AE_MAX_AXES], largest[AE_MAX_AXES];
} AeTileShape;

typedef struct {
    const AeBand *band;
    ae_index size[AE_MAX_AXES], count[AE_MAX_AXES];
    ae_index total; /* 0 if the band is empty, 1 if its rank is 0 */
} AeTiling;

/* Of the bounding box. */
double ae_band_iterations(const AeBand *band);
/* Tells the report and the trace the extents of the tiles that run: one for each axis. */
void ae_report_tiling(AeLaunch *launch, const AeBand *band, const ae_index *size);
/* Reports a band that ran as one tile on the calling thread. As a rule it takes no lock, which a tiny launch would
 * feel. Only while launch->reporting. */
void ae_report_whole_tile(AeLaunch *launch, const AeBand *band);
/* The extent that AECUTE_TILE or else AE_TILE asks for on an axis, or 0. */
ae_index ae_tile_request(const AeLaunch *launch, const AeAxis *axis);
/* Follows requests and `shape`. Cuts the other axes so as to keep the workers evenly busy, but into not many more
 * tiles than are `affordable`. */
void ae_tiling_choose(AeTiling *tiling, const AeLaunch *launch, const AeBand *band, const AeTileShape *shape,
                      int workers, ae_index affordable);
/* The tile at `place[axis]` along each axis. */
void ae_tiling_tile(const AeTiling *tiling, const ae_index *place, AeTile *tile);
/* Steps `place` in source order, in which tiles may always run. False after the last. */
_Bool ae_tiling_next(const AeTiling *tiling, ae_index *place);

/* AECUTE_VERIFY. The original code runs first and announces its stores, which are then undone; the tiles run; and the
 * results are compared. `loose` values are floating point that the user allowed to be regrouped or contracted. */

void ae_verify_begin(AeLaunch *launch);
/* An object that the original code declares, whose stores do not count. Each declaration has its own `slot`. */
void ae_verify_local(AeLaunch *launch, int slot, const void *address, ae_index bytes);
/* Before each store. */
void ae_verify_store(AeLaunch *launch, void *address, AeKind kind, int bytes);
/* Each running value of a loose scalar: rounding errors are judged against the largest. */
void ae_verify_magnitude(AeLaunch *launch, long double value);
void ae_verify_undo(AeLaunch *launch);
/* For a stage that will not run after all. */
void ae_verify_discard(AeLaunch *launch);
/* These stop the program at a difference. The second ends the verification of the stage. */
void ae_verify_scalar(AeLaunch *launch, const char *name, AeKind kind, int bytes, _Bool loose, const void *expected,
                      const void *found);
void ae_verify_arrays(AeLaunch *launch, const AeArray *arrays, int count, _Bool loose);

/* Where a kernel stands, its variables are copied although some may have no value yet, such as counters that were
 * declared ahead. These keep compilers from warning of that, and from drawing conclusions. */
#define AE_MAY_BE_UNSET(variable) __asm__("" : "+g"(variable))
#define AE_CAPTURE_BEGIN                                                                 \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
        _Pragma("GCC diagnostic ignored \"-Wdeclaration-after-statement\"")              \
            _Pragma("GCC diagnostic ignored \"-Wcast-qual\"") AE_NOR_MAYBE
#define AE_CAPTURE_END _Pragma("GCC diagnostic pop")
#ifdef __clang__
#define AE_NOR_MAYBE
#define AE_NUMBER(value) (__real__(value)) /* which clang does not count as a use */
#else
#define AE_NOR_MAYBE _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#define AE_NUMBER(value) (value)
#endif

#endif
