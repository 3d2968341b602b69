/* What the PPE program of generated code needs. Like core.h, it includes no header of the C library. */
#ifndef AECUTE_CELL_H
#define AECUTE_CELL_H

#include <aecute/cell_stage.h>

enum {
    AE_USE_READ = 1,
    AE_USE_WRITTEN = 2,
    AE_USE_MARKED = 4,        /* the tile may leave elements alone, so it marks those that it stores */
    AE_USE_IRREGULAR = 8,     /* only the array's box bounds some dimension */
    AE_USE_TRIMMED = 16,      /* the stage's `uses` tells which corners of its box exist */
    AE_USE_FOLLOWS = 32,      /* it is the next member of the struct of the region before it, and has the same bounds */
    AE_USE_WINDOWED = 64,     /* loops say what they will use of it, so a window serves it as well as a whole box */
    AE_USE_LOOP_MARKS = 128,  /* such loops mark what they store, wherever it lies */
    AE_USE_PASSED_DOWN = 256, /* a recurrence's edge, which only the next tile along axis 0 reads */
    AE_USE_PASSED_ACROSS = 512,   /* the same along axis 1 */
    AE_USE_READ_AT_BORDER = 1024, /* only tiles at the sides of a band of two axes read it */
};

typedef struct {
    int array; /* its position among the stage's arrays */
    int use;
} AeCellRegion;

typedef struct {
    void *program; /* the spe_program_handle_t of the stage's file */
    int number;    /* of the stage within that program */
    const AeCellRegion *regions;
    int region_count, array_count;
    AeCellAccess *access;
    int inputs_bytes, totals_bytes;
    _Bool needs_scratch; /* main memory, for local arrays */
    _Bool has_totals;
    AeTileShape shape;
} AeCellStage;

/* What one launch has to do. */
typedef struct {
    const AeBand *band;
    const AeArray *arrays;
    const _Bool *promised; /* of each array: whether an AE_SHAPE covers its box */
    double *weights;       /* the work of each iteration of a ragged band, or NULL; the launch frees them */
} AeCellWork;

/* Room for the weights of a band of one axis; NULL if it has so many iterations that they even out. */
double *ae_cell_weights(const AeBand *band);
/* Has the SPEs run all the tiles, and merge their partials into `totals`. Unless the stage has any, that may happen
 * as late as the thread's next call of ae_cell_settle, which must come before the kernel ends. */
void ae_cell_launch(AeLaunch *launch, const AeCellStage *stage, const AeCellWork *work, const void *inputs,
                    void *totals);
void ae_cell_settle(void);
/* Before the PPE reads or writes these bytes: settles if a queued launch may write them, or read what it writes. */
void ae_cell_touch(const void *address, ae_index bytes, _Bool writes);

#define AE_EFFECTIVE(pointer) ((ae_address)(__UINTPTR_TYPE__)(pointer))
#define AE_POINTER_TO(address) ((void *)(__UINTPTR_TYPE__)(address))

#ifdef AECUTE_CELL_SDK
#define AE_DECLARE_PROGRAM(name) extern struct spe_program_handle name
#else
/* As spe_program_handle_t. */
typedef struct {
    unsigned handle_size;
    void *elf_image, *toe_shadow;
} AeProgramHandle;
#define AE_DECLARE_PROGRAM(name) static AeProgramHandle name
#endif

#endif
