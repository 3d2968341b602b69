/* A loop on its way to becoming a stage: normalised, modelled, and with its band chosen. */
#pragma once

#include "aecute/model/model.h"
#include "aecute/model/spaces.h"
#include "aecute/plan/plan.h"

/* What the stages of one kernel share. */
typedef struct Planner {
    Ir *ir;
    Plan *plan; /* NULL within a tile */
    isl_ctx *isl;
    FloatMode float_mode;
    Stmt *body;       /* the kernel's, simplified */
    Effects *effects; /* of that */
    GPtrArray *spaces;
    GPtrArray *assumptions;     /* Expr */
    GPtrArray *scratch;         /* Expr */
    GPtrArray *specializations; /* Stmt: the annotations */
    GPtrArray *counters;        /* Variable: of the control loops around the loop in hand */
    GHashTable *constants;      /* from the variables that every call gives one value to that Expr; or NULL */
    GHashTable *unplanned;      /* from each loop of the control to a copy from before it was planned */
} Planner;

/* What a draft keeps of the recurrence that its core has become. */
typedef struct {
    const struct Sweep *sweep;
    const struct Recurrence *recurrence;
    GPtrArray *unstored; /* origins of the stores that are there only to be measured */
    Expr *no_columns;    /* whether the rows have no cells, if they have work all the same; else NULL */
} Rolled;

typedef struct Draft {
    const Planner *planner;
    Stmt *setup, *core,
        *finish; /* together they do what the loop does, if the setup's requirements and the guards hold */
    GPtrArray *cells;
    Model *model; /* of the core */
    int rank;
    Loop *band[MAX_AXES];
    bool carries[MAX_AXES];
    GPtrArray *summed;     /* Array */
    GHashTable *summaries; /* from an Array to the Summary that inspectors use in place of its subscripts; or NULL */
    GPtrArray *sliced;     /* Array: the band is parallel if the iterations' slices of them are apart; or NULL */
    const Rolled *rolled;  /* or NULL */
} Draft;

/* plan.c: adds an optional stage to the plan, and appends the control that runs it or else `replaced`. */
void stand_in(Plan *plan, Stage *stage, Stmt *replaced, Stmt *into);

/* draft.c */
Draft *draft_stage(const Planner *planner, const Stmt *loop);

/* band.c */
void choose_band(Draft *draft);
/* Sets `parallel` on the core's loops, and on the others the `reason` why not. */
void mark_parallel_loops(Draft *draft);
/* Why the iterations of a loop of the core must run in order, or NULL if they need not. */
const char *why_in_order(Draft *draft, const Loop *loop);

/* Whether the annotations let one loop be the axis after another, and it is long enough. */
bool may_share_band(const Planner *planner, const Stmt *outer, const Stmt *inner);

/* skew.c: a copy of a draft of two nested loops, in which each row starts `factor` further right. It has no band. */
Draft *skewed_draft(const Draft *draft, int factor);

/* pivots.c: parallel loops that together are the drafted `loop`, which is not; or NULL. */
Stmt *cut_around_pivot(const Draft *draft, const Stmt *loop);

/* offsets.c: a condition on the control's variables under which the drafted loop, which has no band, should have one;
 * or NULL. */
Expr *when_parts_lie_apart(const Draft *draft);

/* rolled.c: makes the core a recurrence, if it is one. */
bool draft_recurrence(Draft *draft);
void drop_unstored(const Rolled *rolled, Stmt *tile);
/* From the body of the tile's nest, whose first `written` statements are the core's. */
struct Recurrence *recurrence_of_tile(const Draft *draft, const Stmt *body, guint written);

/* extents.c: fills in the stage's arrays, their boxes and the inspector. Returns the obstacle, if there is one. */
const char *measure_arrays(Draft *draft, Stage *stage);

/* inspection.c: settles the boxes that are not exact yet, by reading data. Returns the obstacle, if there is one. */
const char *inspect_arrays(const Draft *draft, Stage *stage);

/* inspector.c: the part of the core, or of a tile, that computes the subscripts of `arrays`, made to record their
 * boxes. NULL if that depends on memory which the core writes. */
Stmt *build_inspector(const Draft *draft, const Stmt *core, const GPtrArray *arrays);
/* The same for the whole core, past conditions on such memory; the boxes may then be too large. Peeking at the
 * indices that are loaded there is slow, but better than a fallback. */
Stmt *build_loose_inspector(const Draft *draft, const GPtrArray *arrays, bool may_peek);
/* Statements that make a box empty, and that stretch one dimension of it over first..last. */
void empty_box(Stmt *block, const Array *array);
void stretch_box(Stmt *block, const Array *array, int dimension, Expr *first, Expr *last);

/* scans.c: the index arrays, possibly none, whose greatest elements bound all the subscripts of `array`; or NULL. */
GPtrArray *arrays_to_scan_for(Model *model, const Array *array);
/* One end of the part of a box of rank 1 whose memory can be read. */
Expr *readable_end(const Array *list, bool last);
/* Appends the scans, and the boxes that follow. Each index array's box must be known by then. */
void bound_by_scans(Model *model, const GPtrArray *arrays, Stmt *out);

/* stage.c */
Stage *build_stage(Draft *draft, const Stmt *loop);
GPtrArray *find_inputs(Ir *ir, const Stage *stage);
/* Without annotations and declared extents, which no back end needs. */
void strip_for_printing(Stmt *block);

/* work.c: a rough count of the operations that `block`, which lies in the core, does for a typical point of the box
 * that `axes` span; a double. */
Expr *estimate_work(const Draft *draft, const Axis *axes, const Stmt *block);
/* The same for one run of the block of `effects`, whose loops' bounds may make these loads (loads.h). */
Expr *estimate_block_work(Effects *effects, const Stmt *block, GHashTable *loads);
