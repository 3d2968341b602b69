/* What the host and the device tell each other. This is both C and OpenCL C, given ae_index. */
#ifndef AECUTE_OPENCL_C_GRID_H
#define AECUTE_OPENCL_C_GRID_H

/* The tiles of one enqueued kernel: those from number `skipped` on, of those in a wave. */
typedef struct {
    ae_index first[4], end[4], size[4], count[4];
    ae_index wave; /* the sum of a tile's places along the axes that carry */
    ae_index skipped;
    ae_index queued; /* tiles, if there is a queue */
    ae_index slot;   /* of the first work-group's partial results */
    ae_index scratch_bytes, staged_bytes;
    ae_index streaming; /* the results are too large to stay in a cache */
    ae_index idle;      /* the kernel is started only to have the driver compile it */
} AeGrid;

#define AE_SHOWN_VALUES 16

typedef struct {
    ae_index shown[AE_SHOWN_VALUES];
    int check; /* from 1; 0 until one fails */
} AeFailure;

#endif
