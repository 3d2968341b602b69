/* A view that slides along a region while a tile runs. following.c decides where it goes, and windows.c moves it. */
#pragma once

#include "spe.h"

/* At the most. Fewer are left to the cache, until enough misses in a row have moved along. */
enum { FEW_ELEMENTS = 32 };

typedef struct {
    int dimension;
    int direction; /* 1 or -1; 0 if the box lies within the one before */
    bool is_near;
} Move;

struct Window {
    Fetch fetch;
    int leader;
    bool is_open, is_ahead; /* the views hold their boxes; and the next ones are planned */
    bool is_filled;         /* with what memory held, and not only with what has been stored since */
    bool is_on_trial;       /* it was opened for few elements, and has not yet shown that it beats the cache */
    bool in_cache;          /* which may hold some of the region */
    bool has_put;           /* since the cache was its home; the last puts, from `left`, may be in flight */
    Move move;
    ae_index kept, step, most; /* along that dimension: what the next place shares, what it adds, and the capacity */
    ae_index streak, patience; /* how many have, and how many are enough: that doubles when it proves wrong */
    ae_index travelled, uses;  /* since it last jumped: bytes, and elements asked for */
    int chances; /* in tests: how often it still moves wherever it can, even where the cache would do better */
    AeBounds missed[AE_MAX_RANK], left[AE_MAX_RANK];
};

_Static_assert(sizeof(Window) + 4 * (size_t)QUADWORD <= WINDOW_STATE_BYTES, "the PPE counts on this");

static inline int few_elements(const JobRegion *region)
{
    return ae_min_int(region->window / 8, FEW_ELEMENTS);
}

static inline int first_patience(const JobRegion *region)
{
    return few_elements(region) / 8;
}

static inline bool can_take(const JobRegion *region, const AeBounds *box, bool fills)
{
    return !fills || !(region->use & USE_UNSURE) || box_exists(region, box);
}

/* Adds the window's `step` at the leading end of `box`, as far as the tile goes. False if that adds nothing, or memory
 * that may not exist. */
bool ae_window_extend(const AeSpe *spe, const Window *window, AeBounds *box);
/* Makes `box` the next place, and starts its gets. */
void ae_window_aim(AeSpe *spe, Window *window, const AeBounds *box);
/* Goes there; and if it is on the move, aims further. */
void ae_window_advance(AeSpe *spe, Window *window);
void ae_window_close(AeSpe *spe, Window *window);
