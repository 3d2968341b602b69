/* A stage on its way to OpenCL. Its tile is lowered once, and each shape then wraps that in code of its own. */
#pragma once

#include "aecute/plan/regions.h"
#include "backends/common/backend.h"

/* A team is a group whose work-items share out the loops within an iteration, not the iterations. */
typedef enum { FORM_WIDE_VECTORS, FORM_VECTORS, FORM_GROUP, FORM_TEAM, FORM_SINGLE, FORMS } Form;

/* As AeClLocalBytes. */
typedef struct {
    int64_t fixed, each;
} LocalBytes;

typedef struct {
    const Version *version;
    const char *name;
    /* For each form, what a work-item runs once the partials are started. It leaves its results in them. There may be
     * no team. */
    Stmt *code[FORMS];

    Stmt *tile_arrays; /* declarations that follow those of a tile's bounds; empty unless the stage has parts */

    bool is_batch; /* its vector code takes what local memory there is */
    int lanes, multiples[MAX_AXES], largest[MAX_AXES];
    GPtrArray *notes; /* char *: the vectoriser's, on wide vectors */
    int rows;
    Stmt *staging_sizes; /* declares `staged_bytes` from the inputs and the tile's bounds; NULL if nothing is staged */
    Expr *staged_bytes;
    LocalBytes group_bytes, team_bytes; /* besides those */
    bool prefers_team;
    int line;
} DeviceVersion;

/* As AeClUse. */
typedef struct {
    int view, row_view;
    bool stored, whole;
    int regions;
    unsigned stored_regions;
} ArrayUse;

typedef struct {
    Ir *ir;
    Stage *stage;
    const char *name;
    const char *declined; /* why it cannot run on any device, or NULL */
    int needs;            /* AE_CL_FLOAT and the like */
    bool approximates;
    bool uneven;                         /* its tiles may differ much in their work */
    Variable *weighed;                   /* the counter of `weight` */
    Expr *weight;                        /* as iteration_weight gives it, for the host; or NULL */
    const struct Recurrence *recurrence; /* the stage's, if the shapes use it */

    GPtrArray *regions;
    GPtrArray *views; /* Variable: pointers into buffers */
    ArrayUse *uses;
    GPtrArray *checks;  /* Check */
    int labels;         /* so far */
    GHashTable *spaces; /* from a Variable that is a pointer on the device to its address space */
    /* If set, the arrays that the tile declares are in global memory, and each has so many bytes there. */
    Variable *object_bytes;
    int cut_axes, column_axis, row_axis; /* as in AeClStage */

    GPtrArray *versions; /* DeviceVersion */
    GPtrArray *inputs;   /* Variable */
} DeviceStage;

/* As in <aecute/opencl.h>. */
enum {
    NEEDS_FLOAT = 1,
    NEEDS_FLOAT_DIVISION = 2,
    NEEDS_DOUBLE = 4,
    NEEDS_COMPLEX = 8,
    NEEDS_STRICT = 16,
    NEEDS_WIDE = 32
};

DeviceStage *device_stage_new(Ir *ir, Stage *stage, const char *name);

/* arithmetic.c */

/* Sets `needs` and `approximates`. Returns what no device can compute, or NULL. */
const char *survey_arithmetic(DeviceStage *stage, const Stmt *code);

/* Whether a store leaves some of its bytes alone. */
bool has_padding(const Type *type);

/* buffers.c */

/* In place: accesses to the stage's arrays go through views, which this adds to the stage. */
void use_buffers(DeviceStage *stage, Stmt *tile);

/* checks.c */

/* In place, in a block of scalar or vector code: a check becomes a statement that records a failure and jumps out. */
void lower_checks(DeviceStage *stage, Stmt *code);
/* A jump to the end of the code that `guarded` wraps next. */
Stmt *jump_out(Ir *ir);
bool is_jump_out(const Stmt *stmt);
Stmt *guarded(DeviceStage *stage, Stmt *code);

/* sums.c */

int count_summed_arrays(const Stage *stage);
void add_atomically(Stmt *tile);

/* The tile is run as: sizes; if (fit) { start; tile; merge; } */
typedef struct {
    Stmt *sizes;
    Expr *fit;
    Stmt *start, *merge;
} PrivateSums;

PrivateSums sum_privately(const DeviceStage *stage, Stmt *tile);

/* local_memory.c */

/* What a group has in local memory at one time. If it does not fit, the code must read global memory instead. */
typedef struct {
    Stmt *sizes, *pointers, *fill;
    Expr *bytes, *fits;
} Staging;

Staging staging_new(Ir *ir);
/* Whether its bounds are known, and without reading data. */
bool has_box(const Region *region);
bool can_be_staged(const Region *region);
/* By several of a group's work-items. */
bool is_reused(const DeviceStage *stage, const Region *region);
/* Adds an inclusive box of a region, and has `user` read it there. */
void stage_box(const DeviceStage *stage, Staging *staging, const Region *region, Expr *const *first, Expr *const *last,
               Stmt *user);
Staging stage_regions_of_tile(const DeviceStage *stage, Stmt *tile);
/* Declares `fits` and loads the boxes, up to the barrier. */
Stmt *staging_code(Ir *ir, const Staging *staging);

/* objects.c */

/* Decides where the tile's own arrays are, and has the setup measure them. Returns why it cannot, or NULL. */
const char *measure_objects(DeviceStage *stage);
void place_objects(const DeviceStage *stage, Stmt *tile);
/* Whether it reaches them through pointers that are values. */
bool follows_pointers(const Stmt *tile);
/* The most that any form keeps in global memory. */
int count_scratch_objects(const DeviceStage *stage);

/* parts.c */

/* The nest of the last part, or the tile itself if the stage has none. */
Stmt *last_nest(const Stage *stage, Stmt *tile);
/* Whether it declares an array that parts share. */
bool is_tile_array(const Stage *stage, const Stmt *tile, const Stmt *stmt);
/* Moves those, and the scalars beside them, out of the tile and into the version's `tile_arrays`. */
void place_tile_arrays(const DeviceStage *stage, DeviceVersion *version, Stmt *tile);

/* The shapes. Each takes its own copy of the lowered tile. */

Stmt *vector_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile, Form form);
/* NULL if the tile suits no team. Its objects and checks are not lowered yet. */
Stmt *team_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile);
/* A recurrence's tile, as a chain of rows in a work-item, or in all those of a group if `local` is given. */
Stmt *systolic_code(DeviceStage *stage, int rows, LocalBytes *local);
void choose_group_axes(DeviceStage *stage);
Stmt *group_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile);
/* Turns the tile into a group's code, or returns false and leaves it unfit for use. */
bool run_in_strips(const DeviceStage *stage, DeviceVersion *version, Stmt *tile);
Stmt *single_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile);
/* Has the tile read windows from shift registers, which it declares in `outside`. Returns the longest line, or 0. */
int use_line_buffers(DeviceStage *stage, Stmt *tile, Stmt *outside);

/* idioms.c */

void set_space(const DeviceStage *stage, Variable *pointer, const char *space);
/* A macro of <aecute/opencl_c/stage.h> that takes a number and gives an index. */
Expr *device_index(Ir *ir, const char *name, int number);
Stmt *device_effect(Ir *ir, const char *name);
bool is_device_effect(const Stmt *stmt, const char *name);
Stmt *general_tile(const Stage *stage);
Stmt *band_loop(Stmt *tile, int axis);
bool is_rectangular(const Stmt *loop, const Axis *axis);
Stmt *strided_for(Variable *counter, Expr *first, Expr *end, Expr *step, Stmt *body);
/* Runs `code` with partials of its own and merges them into the work-item's, so that it need not come in order. */
Stmt *as_share(const DeviceStage *stage, Stmt *code);
/* NULL unless it is an access to one of the stage's arrays. */
const Region *accessed_region(const DeviceStage *stage, const Expr *expr);
/* The same element of the array as `example` has, but at other indices. */
Expr *access_at(const Expr *example, Expr *const *indices);
/* To a power of two. */
Expr *rounded_up(Expr *bytes, int alignment);
/* These append a declaration, or a loop from 0. */
Expr *private_array(const Type *element, const char *name, int64_t count, Stmt *into);
Expr *local_array(const DeviceStage *stage, LocalBytes *taken, const Type *element, const char *name, LocalBytes bytes,
                  Stmt *into);
Stmt *counting_loop(Ir *ir, const char *name, int64_t count, Stmt *into);
/* The start of all that a tile has. A pointer that is declared as an address from there leads into local memory. */
Expr *local_memory(Ir *ir);
bool is_local_memory(const Expr *pointer);
/* Of a private or a local array. */
Expr *element_at(Expr *array, Expr *index);
/* Each variable has an array of its own. */
void declare_from_arrays(Stmt *into, const GPtrArray *variables, const GPtrArray *arrays, Expr *index);
void store_in_arrays(Stmt *into, const GPtrArray *variables, const GPtrArray *arrays, Expr *index);
/* The access that a scalar statement itself stores to or adds to, or NULL. */
const Expr *stored_by(const Stmt *stmt);

/* kernel_source.c */

/* The OpenCL C of a kernel's stages, those that are declined left out. */
const char *kernel_source(Ir *ir, const Plan *plan, const GPtrArray *stages, int needs);

/* explain.c */

GPtrArray *explain_shapes(Ir *ir, const Stage *source);

/* host_access.c */

/* With each load made known to the runtime. */
Expr *with_announced_loads(Expr *expr);
/* Has the host's part of the plan take the device, and keep its own view of memory right. */
void share_memory_with_device(Ir *ir, const Plan *plan);
