/* The access half of a plan: the boxes of memory that one tile of a stage uses, and how neighbouring tiles share them.
 * It names no target: a back end with memories of its own turns it into its own kind of movement. */
#pragma once

#include "aecute/plan/plan.h"

/* How a region relates to that of the next tile along an axis. */
typedef enum {
    SHARING_PRIVATE,   /* they do not overlap */
    SHARING_HALO,      /* one dimension follows the axis, and the two may overlap at their ends */
    SHARING_INVARIANT, /* they are the same */
    SHARING_CARRIED,   /* the array is written and the axis carries: the next tile may use what this one stores */
    SHARING_REDUCED,   /* the array is summed */
    SHARING_IRREGULAR, /* several dimensions follow the axis, or one follows several axes */
} Sharing;

/* A group of references to one array. Within a tile, no element that one region writes is used through another. */
typedef struct {
    const Array *array;
    const char *name; /* the array's, and a number if it has several regions */
    bool read, written;
    bool follows_data;  /* data decides some of its indices, so `tile_inspector` may find a smaller box */
    bool written_whole; /* every tile certainly stores every element of its box */
    /* Inclusive, from the stage's inputs and the tile's bounds; empty if any last < first. They cover what the tile
     * uses and may reach further, so clip them to the array's box. NULL where only that box bounds them. */
    Expr *first[MAX_RANK], *last[MAX_RANK];
    Expr *first_stored[MAX_RANK], *last_stored[MAX_RANK]; /* the same for what it may store, if it is written */
    bool stored_whole;                                    /* every tile certainly stores every element of that box */
    /* A box has corners that no tile uses, and at the ends of an array or of a table's rows those may not exist. Of a
     * region that is read, `uses` says whether the tile uses the element at `indices`; the part of a row between two
     * such elements exists. It is NULL if that cannot be said, or if the array is one exact row anyway. */
    Expr *uses;
    Variable *indices[MAX_RANK];
    /* Only from wraps.h. Where it is set, the region counts a dimension in its own way, and must not be clipped there:
     * this is the array's index for that in `indices`. */
    Expr *actual[MAX_RANK];
    Sharing sharing[MAX_AXES];
    GPtrArray *origins; /* of its accesses (Place.origin) */
} Region;

/* Region, in order of first use, for a stage without an obstacle. They serve all its versions. */
GPtrArray *stage_regions(Ir *ir, const Stage *stage);
/* The same, but what is only read stays apart from what is stored far from it, even if the two might meet. The caller
 * must test that they do not. */
GPtrArray *stage_regions_apart(Ir *ir, const Stage *stage);
/* Code that reads data to find the boxes that one tile uses, for the arrays of the regions that follow data; it clears
 * that flag where it cannot. It uses the stage's inputs and the tile's bounds, and assigns the arrays' `first` and
 * `last`, which the caller declares. NULL if there is no such region. */
Stmt *tile_inspector(Ir *ir, const Stage *stage, const GPtrArray *regions);
/* NULL for an access to what the tile declares itself. */
const Region *region_of(const GPtrArray *regions, const Expr *access);
/* The index on each dimension of the access's array. The row of a table is one of them, so the table has no region
 * unless the tile uses it otherwise. */
void access_indices(const Expr *access, Expr **indices);
/* "halo" */
const char *sharing_name(Sharing sharing);
