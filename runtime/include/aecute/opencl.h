/* Runs the stages of a kernel on an OpenCL device. Like core.h, it includes no header of the C library. */
#ifndef AECUTE_OPENCL_H
#define AECUTE_OPENCL_H

#include <aecute/core.h>

typedef enum { AE_CL_VECTOR, AE_CL_GROUP, AE_CL_SINGLE, AE_CL_SHAPES } AeClShape;

/* What a program's source asks of the device. */
enum {
    AE_CL_FLOAT = 1,
    AE_CL_FLOAT_DIVISION = 2, /* or square root */
    AE_CL_DOUBLE = 4,
    AE_CL_COMPLEX = 8,
    AE_CL_STRICT = 16, /* subnormals and correct rounding */
    AE_CL_WIDE = 32    /* __int128 and long double */
};

/* One for each kernel. */
typedef struct {
    const char *source;
    int needs;
    void *built[AE_CL_SHAPES + 1]; /* the runtime's */
} AeClProgram;

/* How the device code reaches an array. A view is a pair of parameters: a buffer, and the offset in it of a base. */
typedef struct {
    int view;     /* or -1 if the device does not use the array */
    int row_view; /* of a table: holds where each row's base lies in the buffer of the rows; or -1 */
    _Bool stored; /* by the tiles */
    _Bool whole;  /* every element of its box is stored, and none is read */
    /* If only some boxes within the array's are used: how many, and a bit for each that is stored to. */
    int regions;
    unsigned stored_regions;
} AeClUse;

typedef struct {
    const char *where, *message; /* as for ae_check_failed */
} AeClCheck;

/* Of local memory: for a work-group, and for each of its work-items besides. */
typedef struct {
    int fixed, each;
} AeClLocalBytes;

/* An OpenCL kernel. */
typedef struct {
    const char *name;
    AeClLocalBytes local;      /* in the shape `group` */
    void *built[AE_CL_SHAPES]; /* the runtime's */
} AeClEntry;

/* A stage's code for some of the values that AE_SPECIALIZE lists. */
typedef struct {
    /* vector */
    int lanes;
    AeTileShape tile;
    _Bool is_batch; /* its lanes have their arrays in local memory, if there is enough */
    /* group: the rows that a work-item has at a time, and the bytes that a tile would stage */
    int rows;
    ae_index (*staged_bytes)(const void *inputs, const AeTile *tile);
    _Bool prefers_team; /* however many iterations there are, since their arrays are then in local memory */
    /* single: the longest tile along the last axis that the line buffers hold, or 0 */
    int line;
    AeClEntry usual;
    AeClEntry team; /* a group that shares out the loops within an iteration; its name is NULL if there is none */
} AeClVersion;

typedef enum {
    AE_CL_NEST,
    AE_CL_FUSED,     /* in every shape a tile must have its `staged_bytes` of local memory */
    AE_CL_WHOLE_LOOP /* it stands in for many launches with the band's `work` each, and runs only if those are tiny */
} AeClKind;

typedef struct {
    AeClProgram *program;
    AeClVersion *versions;
    int inputs_bytes, totals_bytes;
    void (*merge)(const void *inputs, void *totals, const void *partials); /* NULL if there are no totals */
    int array_count, view_count;
    const AeClUse *uses;     /* one for each array */
    const AeClCheck *checks; /* NULL if there are none */
    int cut_axes;            /* in `group`, a tile has the whole of any further axis */
    /* The axes that a group's work-items share out, or -1. If the first carries, they run it as a wavefront. */
    int column_axis, row_axis;
    _Bool uneven; /* tiles may differ much in their work, so in `vector` the work-items claim them in turn */
    /* The work of an iteration of a band of rank 1, if data decides it; else NULL. */
    double (*weight)(const void *inputs, ae_index iteration);
    AeClKind kind;
} AeClStage;

/* Around a kernel. In between the device is this thread's, and may hold newer data than the host's memory. */
void ae_cl_enter(AeLaunch *launch);
#define ae_cl_enter_kernel() ae_cl_enter(&ae_launch)
void ae_cl_leave(void);

/* Before the host touches memory within a kernel. They return `address`. */
void *ae_cl_before_load(void *address, ae_index bytes);
void *ae_cl_before_store(void *address, ae_index bytes);
/* Before a guard reads the elements of a table. */
void ae_cl_before_table(void *origin, ae_index first, ae_index last, ae_index stride);
/* An object's lifetime ends. */
void ae_cl_forget(void *address, ae_index bytes);
/* Before original code runs: brings the host's memory up to date, and drops the device's copies. */
void ae_cl_release(void);

/* Whether a box that is only a bound evidently reaches far beyond its array. */
_Bool ae_cl_wants_inspection(const AeArray *arrays, int count);
/* `regions` has the first and the last index on each dimension of each region that the uses count. Each work-item gets
 * `scratch_bytes` of global memory. Returns NULL, or before anything is changed, why the stage must fall back. */
const char *ae_cl_run(const AeClStage *stage, int version, const AeBand *band, const AeArray *arrays,
                      const ae_index *regions, const void *inputs, void *totals, ae_index scratch_bytes);

#endif
