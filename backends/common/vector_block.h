/* Runs one parallel loop in blocks of vectors, with the loops that deal with its borders and ragged ends. */
#pragma once

#include "aecute/model/reductions.h"
#include "aecute/passes/effects.h"
#include "backends/common/vector_interior.h"
#include "backends/common/vector_jam.h"
#include "backends/common/vector_members.h"
#include "backends/common/vector_unit.h"

/* The loop's body for the interior, with one member of one iteration in each lane. */
typedef struct {
    Members members; /* with a count of 1, `position` is the loop's counter */
    /* With several members: which of an iteration's worth of vectors this is, and the member in each of its lanes if
     * the body asks. */
    Variable *phase, *member_lanes;
    /* If its own arrays are spread over the lanes: their declarations, and what the body calls the first lane's
     * position. */
    Stmt *arrays;
    Variable *first_lane;
} LaneBody;

typedef struct {
    Ir *ir;
    Effects *tile;          /* of all the code around it */
    Costs costs;            /* its `lanes` are 1 if the iterations are jammed as scalars */
    int widest, mask_bytes; /* of the lanes, and of those of masks */
    const Stmt *loop;
    const Stmt *row_loop; /* the loop around it, if `rows` is above 1 */
    int rows, vectors;    /* of a block */
    bool shifts;          /* its loads along a row become shuffles */
    bool alternates;      /* every other block runs first, since each would wait for the stores of the one before */
    bool holds_ends; /* the vectors at the ends are computed first and stored last, so an update in place needs no mask
                      */
    Interior interior;
    LaneBody block, single;
    /* A short loop runs again and again within one that is in order, so its ends matter more than its middle. If its
     * vectors overlap, `repeats` is the condition for that. */
    bool is_short, merges_repeats;
    Expr *repeats;
    const Stmt *outer; /* the loop around it, or NULL */
    bool may_turn;     /* rows into lanes, which never beats lanes along them, whatever the costs say */
    bool approximates; /* the user lets <math.h> differ in its last bits */

    const Reductions *reductions;  /* of the scalars that the loop assigns; NULL if there are none */
    GPtrArray *shares[MAX_COPIES]; /* for each vector of a block, Variable: its own partials */
    GPtrArray *unpacked;           /* if the shares are packed sums: the wide Variable that each replaces; else NULL */
    Expr *streaming;               /* whether results should bypass the cache */
} Blocking;

/* Fills in all but `streaming`, given `ir`, `tile`, `costs`, `loop`, `reductions`, the `row_loop` that may be jammed,
 * `is_short`, and `merges_repeats`: whether the reductions come out the same if an iteration is taken twice. Returns
 * why there can be no lanes, or NULL. */
const char *plan_lanes(Blocking *blocking);
/* Likewise, for chains of dependent operations that would not gain from lanes. Returns whether jamming pays. */
bool plan_scalar_jam(Blocking *blocking);
/* Whether the interior may be less than the whole loop. */
bool has_borders(const Blocking *blocking);
/* Of one iteration. */
double lane_cost(const Blocking *blocking);

/* A new copy of the body as vector code, for the first share of the partials. `active` may be NULL. */
Stmt *vector_body(const Blocking *blocking, const LaneBody *body, Expr *active);
/* Whether another form of the body was narrowed as far as the one that was planned for. */
bool fits_lanes(const Blocking *blocking, const Stmt *code);
/* Whether running an iteration twice changes nothing, so that blocks may overlap. */
bool is_repeatable(const Blocking *blocking);

/* Has vector code load only once what is dear to load and does not change in an inner loop. */
void keep_fixed_loads(Ir *ir, const VectorUnit *unit, Stmt *code);
/* Declares in `into` the values and pointers to rows that every block would load again after its stores. One block must
 * run. */
void name_common_loads(const Blocking *blocking, Stmt *code, Stmt *into);
/* Has the block's vector code load from tables what it would pick. Appends their declarations, and what fills them for
 * one phase. */
void tabulate_picks(const Blocking *blocking, Stmt *code, Stmt *declarations, Stmt *fill);

/* Whether the vector code is a short update in place, which may load all before it stores. */
bool can_hold_ends(const Blocking *blocking, const Stmt *code);
/* Returns whether the body declared arrays that could be. The interior is then empty where they are too large. */
bool spread_arrays(Blocking *blocking, LaneBody *body);
/* Whether a load or a store is of adjacent elements that fill a register, with no mask. */
bool moves_whole_vectors(const Blocking *blocking, const Expr *operation);
/* The vector code of a block, after the prefetches that it needs. */
Stmt *with_prefetches(const Blocking *blocking, Stmt *code);
/* Appends those for the stores of a short loop. */
void prefetch_later_rows(const Blocking *blocking, const Stmt *code, Stmt *into);

/* Whether all partials are sums that lanes of `bytes`, 1 or 2, could add to, if their terms are small. */
bool can_pack_sums(const Blocking *blocking, int bytes);
/* Turns the updates of `unpacked` into a VECTOR_ADD_UP of the first share, which narrow_lanes must then accept. */
void pack_sums(const Blocking *blocking, Stmt *code);

/* Has the loads that share_loads left with several uses stay in registers. */
void keep_shared_loads(Stmt *code);

/* Replaces `row_loop` if there is one, and else `loop`. It must stand within what with_shares returns. */
Stmt *blocked_loops(const Blocking *blocking);
/* Declares the shares ahead of `code`, and merges them into the partials after it. */
Stmt *with_shares(const Blocking *blocking, Stmt *code);
