/* A stage on its way to OpenCL. Its tile is lowered once, and each shape then wraps that in code of its own. */
#pragma once

#include "aecute/plan/regions.h"
#include "backends/common/backend.h"

typedef enum { FORM_WIDE_VECTORS, FORM_VECTORS, FORM_GROUP, FORM_SINGLE, FORMS } Form;

typedef struct {
    const Version *version;
    const char *name;
    /* For each form, what a work-item runs once the partials are started. It leaves its results in them. */
    Stmt *code[FORMS];

    int lanes, multiples[MAX_AXES], largest[MAX_AXES];
    GPtrArray *notes; /* char *: the vectoriser's, on wide vectors */
    int rows;
    Stmt *staging_sizes; /* declares `staged_bytes` from the inputs and the tile's bounds; NULL if nothing is staged */
    Expr *staged_bytes;
    int line;
} DeviceVersion;

/* As AeClUse. */
typedef struct {
    int view, row_view;
    bool whole;
} ArrayUse;

typedef struct {
    Ir *ir;
    Stage *stage;
    const char *name;
    const char *declined; /* why it cannot run on any device, or NULL */
    int needs;            /* AE_CL_FLOAT and the like */
    bool approximates;

    GPtrArray *regions;
    GPtrArray *views; /* Variable: pointers into buffers */
    ArrayUse *uses;
    GPtrArray *checks;  /* Check */
    GHashTable *spaces; /* from a Variable that is a pointer on the device to its address space */
    /* If set, the arrays that the tile declares are in global memory, and each has so many bytes there. */
    Variable *object_bytes;
    int column_axis, row_axis;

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

/* lower.c: each changes a copy of a version's tile in place. */

/* Accesses to the stage's arrays go through views, which this adds to the stage. */
void use_buffers(DeviceStage *stage, Stmt *tile);
/* A check becomes a statement that jumps to the end of what `guarded` wraps. */
void lower_checks(DeviceStage *stage, Stmt *tile);
Stmt *guarded(const DeviceStage *stage, Stmt *code);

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
bool declares_object(const Stmt *stmt);
/* The most that any form keeps in global memory. */
int count_scratch_objects(const DeviceStage *stage);

/* The shapes. Each takes its own copy of the lowered tile. */

void choose_group_axes(DeviceStage *stage);
Stmt *group_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile);
/* Turns the tile into a group's code, or returns false and leaves it unfit for use. */
bool run_in_strips(const DeviceStage *stage, DeviceVersion *version, Stmt *tile);
Stmt *single_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile);
/* Has the tile read windows from shift registers, which it declares in `outside`. Returns the longest line, or 0. */
int use_line_buffers(DeviceStage *stage, Stmt *tile, Stmt *outside);

/* What the shapes share. */

void set_space(const DeviceStage *stage, Variable *pointer, const char *space);
/* A macro of <aecute/opencl_c/stage.h> that takes a number and gives an index. */
Expr *device_index(Ir *ir, const char *name, int number);
Stmt *device_effect(Ir *ir, const char *name);
bool is_device_effect(const Stmt *stmt, const char *name);
Stmt *band_loop(Stmt *tile, int axis);
bool is_rectangular(const Stmt *loop, const Axis *axis);
Stmt *strided_for(Variable *counter, Expr *first, Expr *end, Expr *step, Stmt *body);
/* Runs `code` with partials of its own and merges them into the work-item's, so that it need not come in order. */
Stmt *as_share(const DeviceStage *stage, Stmt *code);
/* NULL unless it is an access to one of the stage's arrays. */
const Region *accessed_region(const DeviceStage *stage, const Expr *expr);
/* The same element of the array as `example` has, but at other indices. */
Expr *access_at(const Expr *example, Expr *const *indices);

/* kernel_source.c */

/* The OpenCL C of a kernel's stages, those that are declined left out. */
const char *kernel_source(Ir *ir, const Plan *plan, const GPtrArray *stages, int needs);

/* explain.c */

GPtrArray *explain_shapes(Ir *ir, const Stage *source);

/* host_access.c */

/* Has the host's part of the plan take the device, and keep its own view of memory right. */
void share_memory_with_device(Ir *ir, const Plan *plan);
