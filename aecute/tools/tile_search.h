/* Searches for the tiles with which each kernel of a built program costs least. */
#pragma once

#include "aecute/tools/trial.h"

enum { MAX_EXTENTS = 12 };

typedef struct {
    int count;
    int64_t extents[MAX_EXTENTS]; /* as in AECUTE_TILE */
} TileSize;

/* One name in AECUTE_TILE. Costs are modelled cycles where the target has them, and else seconds. */
typedef struct {
    const char *name;
    bool is_modelled;
    TileSize space, usual, best; /* of its heaviest stage; `count` is 0 if it has no tiles */
    double usual_cost, best_cost;
    bool has_gained; /* otherwise `best` is `usual` */
} Tuned;

/* Tuned, for each kernel that was launched. Returns NULL after an error. */
GPtrArray *tile_search(const Trial *trial, const char *target);
/* "32x256" */
const char *tile_size_text(Ir *ir, TileSize size, const char *separator);
