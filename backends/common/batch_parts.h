/* What the files behind batch.h share. */
#pragma once

#include "aecute/passes/effects.h"
#include "backends/common/batch.h"
#include "backends/common/pieces.h"
#include "backends/common/vector_varying.h"

/* A value that is fixed in each iteration, with its extremes over the lanes of a group. */
typedef struct {
    Expr *value; /* of the index type, in terms of the opening's variables */
    Variable *least, *most;
    bool counts_turns; /* of a loop, which the lanes count in `Batch.turn` */
} Spread;

/* An array that the lanes hold side by side: one row for each element, one column for each lane. */
typedef struct {
    Variable *base;
    const Type *element;
    Expr *rows;
    /* It is an iteration's own array; or else a copy of `value`, which is made ahead because the lanes would gather it
     * again and again. That is needed for `counter` from `first` up to `end`, where `reached` holds. */
    Variable *object, *counter;
    Expr *value, *first, *end, *reached;
} Buffer;

/* One iteration: `opening` and `closing` run lane by lane, and `core` in vectors. */
typedef struct {
    Ir *ir;
    const Stmt *loop;
    Effects *effects;
    Stmt *opening, *core, *closing;
    GHashTable *opened; /* the set of the counter and the opening's variables */
    GPtrArray *spreads, *buffers;
    Variable *lane;
    int width; /* of a group, in lanes */
    const Type *turn;
    bool has_half_words;
    Expr *sentinel;
    GHashTable *halves; /* from the variables of the core to those that stand for them */
    const Stmt *ragged; /* the core before its loops were evened out */
} Batch;

/* batch_parts.c: NULL if the loop is no batch. The core and the closing use buffers for its own arrays. */
Batch *batch_of(Ir *ir, const Stmt *loop, int width);
Spread *batch_spread(Batch *batch, Expr *value);
/* With the definitions of the core written out. */
Expr *batch_expanded(const Batch *batch, Expr *value);
/* The value in terms of the opening's variables that never change; NULL if it has no such form, or that may trap. */
Expr *batch_fixed(const Batch *batch, Expr *value);
Buffer *buffer_of(const Batch *batch, const Expr *access);
Expr *buffer_element(const Batch *batch, const Buffer *buffer, Expr *row);

/* batch_exits.c: the same loop, if it can be with no branch around the loops of its body. */
const Stmt *with_exits_opened(Ir *ir, const Stmt *loop);

/* batch_loops.c: stages what the lanes would gather, and evens out their loops. False if the loops differ too much. */
bool even_out(Batch *batch);

/* What differs between the lanes of the core. */
Varying batch_varying(const Batch *batch);

/* In 16 bits, one constant such as INT_MIN / 2 may stand in as SENTINEL_AT, with its sign. Nothing may then move
 * further than SENTINEL_REACH from that or from 0. */
enum { SENTINEL_REACH = INT16_MAX / 3 - 1, SENTINEL_AT = INT16_MAX - SENTINEL_REACH };

/* batch_ranges.c: a condition on the spreads under which no word of the core needs more than 16 bits; NULL if that
 * cannot be shown. */
Expr *fits_half_words(Batch *batch, Expr **sentinel);
/* batch_chains.c: the most steps through which one value can pass in the core; a double. */
Expr *longest_chain(Batch *batch);

/* batch_halves.c */
bool is_word(const Type *type);
bool is_sentinel(const Expr *expr);
/* A copy of the batch whose core has 16-bit integers for its words. */
Batch *in_half_words(const Batch *batch, Expr *sentinel);
/* The value of the type `type` that the core holds as `held`, and the reverse. */
Expr *batch_restored(const Batch *batch, Expr *held, const Type *type);
Expr *batch_held(const Batch *batch, Expr *value);

/* The iterations that run together. */
typedef struct {
    Expr *iteration; /* the one in Batch.lane */
    Expr *count;
} Group;

typedef struct {
    Batch *batch; /* with all the buffers that `run` uses */
    Stmt *run;
    int lanes;
    double cost; /* of one iteration */
} GroupCode;

/* batch_group.c: `form` is `plain`, or that in half words. False if the core cannot run in lanes. */
bool plan_group(GroupCode *code, const Batch *form, const Batch *plain, const Group *group, const VectorUnit *unit);
/* A loop that runs `rest`, after what it needs of the opening, in each lane before `end`. */
Stmt *for_lanes(const Batch *batch, const Group *group, Expr *end, const Stmt *rest);
/* Declares the buffers within `memory`, unless that is NULL; and says how many bytes they take. */
Stmt *group_memory(const Batch *batch, Expr *memory, Expr **bytes);
