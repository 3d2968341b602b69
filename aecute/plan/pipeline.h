/* Consecutive stages on their way to being fused: what they hand on to each other, and the halos that follow. */
#pragma once

#include "aecute/plan/draft.h"
#include "aecute/plan/fusion.h"

/* The widest that the two halos of an axis may be together. Beyond it, recomputing costs more than fusion saves. */
enum { WIDEST_HALOS = 24 };

/* Iterations on each of the pipeline's axes, before and after a point or a box. Never negative. */
typedef struct {
    Expr *before[MAX_AXES], *after[MAX_AXES];
} Margins;

typedef struct {
    const Stage *stage;
    int own_axis[MAX_AXES];                /* for each of the pipeline's */
    Expr *first[MAX_AXES], *end[MAX_AXES]; /* on the pipeline's axes */
    Margins halo;                          /* by which it runs beyond a tile */
    GPtrArray *uses;                       /* Use */
} Member;

/* On one dimension, iteration i owns the `scale` elements from scale * i + offset. Without an axis, i counts as 0. */
typedef struct {
    int axis; /* or -1 */
    int64_t scale, offset;
} Dimension;

/* One array, through all the members. */
typedef struct {
    Expr *shape;
    GPtrArray *uses; /* Use, in the members' order */
    bool written;
    bool regular; /* it has `dimensions` */
    Dimension dimensions[MAX_RANK];
    bool buffered;        /* the members use a copy that the tile declares */
    bool dropped;         /* nor is that ever stored */
    bool only_if_dropped; /* is the buffer of any use */
} Flow;

typedef struct Use Use;
struct Use {
    Flow *flow;
    Member *member;
    const Array *array; /* the member's */
    bool defines;       /* each iteration stores all the elements that it owns, and needs none of their old values */
    const Use *definer; /* otherwise: a use before it that does, or NULL */
    /* On each dimension, whether it may reach below and above what the definer stores, and must then read memory. */
    bool overreaches[MAX_RANK][2];
    Margins reach; /* the iterations whose elements one of its own touches; set only where that matters */
};

typedef struct {
    Ir *ir;
    int rank;
    GPtrArray *members, *flows;
    GHashTable *same_values; /* from a variable that holds a place in memory, to the first one that does */
    GPtrArray *shared_cells;
    Expr *first[MAX_AXES], *end[MAX_AXES]; /* of the fused stage's band, once that is built */
    const char *obstacle; /* why the stages cannot be fused, in the user's names; nothing else is then complete */
} Pipeline;

/* pipeline.c. It adds to `same_values`. The caller decides which of the buffered flows are dropped. */
Pipeline *pipeline_new(Ir *ir, const GPtrArray *stages, GHashTable *same_values);
/* Why a stage cannot be in any pipeline, or NULL. */
const char *why_never_fused(const Stage *stage);
const Array *flow_array(const Flow *flow);
bool margins_are_zero(const Margins *margins, int rank);

/* flat_loops.c: the stages, with each single loop over a whole image replaced by one over the others' rows and columns.
 */
GPtrArray *with_rows_alike(Ir *ir, const GPtrArray *stages);
/* One such replacement, which requires rows of at least this length; or NULL. */
Stage *in_rows_like(Ir *ir, const Stage *flat, const GPtrArray *others, int shortest_row);

/* footprints.c */
/* Gives the flow its dimensions from a use that writes it, if they are regular. */
void find_dimensions(const Pipeline *pipeline, const Use *writer);
/* Sets the member's axes from the way that it indexes a regular flow. */
bool match_axes(const Pipeline *pipeline, const Use *use);
/* Sets `reach` and `defines`. False if the reach is not bounded, or if it writes beyond what it owns. */
bool measure_use(const Pipeline *pipeline, Use *use);
/* The first element on a dimension that a definer stores, or the one after the last. */
Expr *defined_bound(const Use *definer, int dimension, bool end);
/* Sets `overreaches`. Where the bounds of the two cannot be compared, that is left to a test at run time. */
void find_overreach(const Pipeline *pipeline, Use *use);
bool reads_borders(const Use *use);
/* The loop of a member's tile, or of a copy of it, for one of its own axes. */
Stmt *loop_of_axis(const Stmt *tile, int axis);
/* Has `body` keep the elements that its iteration owns in an object that it declares. `arrays` are the flow's, and
 * `counters` those of the pipeline's axes. Returns the object, or NULL with nothing changed. */
Variable *keep_in_iteration(Ir *ir, Stmt *body, const Flow *flow, Variable *const *counters);
/* Turns such objects into scalars, where it can. */
void scalarise_objects(Ir *ir, Stmt *body);
int64_t owned_elements(const Flow *flow);
bool is_access_to(const Expr *expr, const Flow *flow);

/* fused_stage.c: NULL, with the `obstacle`, if the style does not allow it. */
Stage *build_fused_stage(Pipeline *pipeline, FusionStyle style, const char **obstacle);
/* fused_tile.c: fills in the stage's parts and versions. `merged` has the stage's Array for each of the members'. */
bool build_fused_tiles(const Pipeline *pipeline, Stage *stage, GHashTable *merged, FusionStyle style);
