/* A kernel as sequential control around stages. It names no target: back ends turn it into their own movement. */
#pragma once

#include "aecute/ir/kernel.h"
#include "aecute/model/array.h"
#include "aecute/model/reductions.h"

typedef enum { FP_STRICT, FP_CONTRACT, FP_FAST } FloatMode;

enum { MAX_AXES = 4 };

/* One loop of a stage's band. */
typedef struct {
    const char *name;                /* the user's counter */
    Variable *first, *end;           /* of the band's bounding box, `end` excluded; declared by the setup */
    Variable *tile_first, *tile_end; /* of one tile, within those; the back end gives them values */
    Expr *requested;                 /* AE_TILE's extent, valid after the setup; 0 or less leaves the choice open */
    int tile_position;               /* which of the extents in AECUTE_TILE is this axis's */
    bool carries;                    /* a tile must wait for the tile before it on this axis, even an empty one */
} Axis;

/* The tile's code, for some of the values that AE_SPECIALIZE lists. */
typedef struct {
    Expr *when;       /* of the inputs; true in the last version, which serves all values */
    const char *name; /* "k = 3"; NULL in the last */
    /* A block of one statement if the rank is above 0: a canonical loop for each axis, each alone in the body of the
     * one before, over the part of the tile that is in the space. It uses the stage's inputs, the tile's bounds and the
     * partials, and assigns no other variable that it does not declare. With rank 0, it is the whole stage, and it
     * assigns the partials too. It holds no annotation and no requirement. */
    Stmt *tile;
} Version;

/* A launch of a stage is:
 *
 *     setup;                          falls back if a requirement fails
 *     test the arrays' boxes;         if a written array overlaps another, or itself because its rows are longer than
 *                                     their pitch: run `inspect`, if any, and test again; then fall back
 *     reductions->before;
 *     for each tile { reductions->start; a version's tile; reductions->merge; }
 *     reductions->after; finish;
 *
 * All of these share one scope within the control's. A fallback runs `original` in place of the rest; nothing that the
 * control can see has changed by then. */
typedef struct Stage {
    int number; /* from 1 within the kernel */
    Position at;
    Stmt *original; /* right however the pointers overlap */

    /* Why nothing below was worked out, or NULL. It names the AE_SHAPE to add, if one would help. A target that shares
     * the host's memory runs `original` as the stage's only tile, as it may whenever the rank is 0; others run
     * what Backend.replan gives, or fall back.
     */
    const char *obstacle;

    Stmt *setup;
    GPtrArray *arrays;    /* Array */
    Stmt *inspect;        /* reads data to narrow some boxes; NULL if it could narrow none */
    GPtrArray *inspected; /* Array: those whose boxes are exact after `inspect` */
    /* A box rests on data that the program may never read. If the guard fails, that is treated as an obstacle. */
    bool guesses;

    int rank; /* 0: the stage is a single tile */
    Axis axes[MAX_AXES];
    Expr *work; /* a rough count of the operations in one iteration of the band: a double, valid after the setup */
    GPtrArray *inputs;      /* Variable: what the versions and reductions->start read, besides bounds and partials */
    GPtrArray *versions;    /* Version */
    Reductions *reductions; /* with rank 0: the scalars that the stage assigns, which `merge` just copies */
    Stmt *finish;
    const struct Recurrence *recurrence; /* the same tile in the form of recurrence.h; or NULL */
    const struct Draft *draft;           /* the analysis behind it, for explanations */

    /* It stands in for code that follows it in the control (fusion.h), and may have no draft. Where another stage would
     * fall back it does nothing, and `original` serves only to verify it. */
    bool optional;
    /* Stage, or NULL. If set, a tile is not one nest but one for each of these, over that part's own axes: see
     * tile_of_part. Only back ends that ask for it get such a stage. A part has no versions and no inputs. */
    GPtrArray *parts;
    GPtrArray *remarks; /* char *, or NULL: for explanations, what was fused or why not */
} Stage;

typedef struct {
    Kernel *kernel;
    FloatMode float_mode;
    /* Requirements, with the statements that they need, for AE_ASSUME and for passed constants. If one fails, the
     * launch is a fallback, in which the control runs the original of every stage. */
    Stmt *entry;
    /* NULL, or an optional stage with no tiles. Unless it has an obstacle it is launched after `entry`, and its finish
     * sets one bool, which is otherwise false, for the control to read. */
    Stage *probe;
    /* Runs on the host, on the captured variables. It holds no annotation, and each of its loops holds a stage. */
    Stmt *control;
    GPtrArray *stages;
    /* For explanations. */
    const struct Planner *planner;
    GPtrArray *findings; /* about shapes */
} Plan;

/* Proves the kernel's annotations and plans it. Returns NULL after reporting those that are false. */
Plan *plan_kernel(Ir *ir, Kernel *kernel, FloatMode float_mode, Diagnostics *diagnostics);
