/* What the two programs of a generated stage share. All that crosses between them has fields of fixed width. */
#ifndef AECUTE_CELL_STAGE_H
#define AECUTE_CELL_STAGE_H

#include <aecute/cell_model.h>
#include <aecute/core.h>

/* In main memory. To an SPE it is only a number. */
typedef unsigned long long ae_address;

/* Of a local store: what the program and its stack may take. The rest holds data. */
enum { AE_SPE_CODE = 48 * 1024, AE_SPE_STACK = 16 * 1024 };

/* Inclusive. */
typedef struct {
    ae_index first, last;
} AeBounds;

#define AE_NO_BOUND __LONG_LONG_MAX__
#define AE_MAY_GO_UNUSED __attribute__((__unused__))

/* Gives the bounds of each dimension of each region of a tile, in order; they are then clipped to the arrays' boxes.
 * Returns how many bytes of local arrays the tile wants in the local store. */
typedef ae_index AeCellAccess(const void *inputs, const AeTile *tile, AeBounds *bounds);

#define AE_OF_TILE const void *ae_inputs AE_MAY_GO_UNUSED, const AeTile *ae_tile AE_MAY_GO_UNUSED
#define AE_ACCESS_PARAMETERS AE_OF_TILE, AeBounds *ae_bounds AE_MAY_GO_UNUSED

#endif
