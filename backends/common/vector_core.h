/* The core of an inner loop: the iterations in which its guards pass and its checks hold, as a loop without them.
 * Unlike an interior, a core is found from values that the tile computes, just before the loop runs. */
#pragma once

#include "aecute/passes/effects.h"
#include "backends/common/vector_unit.h"

typedef struct {
    Effects *tile;  /* of the tile together with `code`; NULL for a paired core */
    Stmt *code;     /* does what the whole loop does */
    Stmt *loop;     /* the core, within `code`; it is parallel */
    Stmt *before;   /* declares what must stand ahead of the enclosing loop */
    bool is_paired; /* it takes two iterations at a time */
    bool is_whole;  /* the core is all of the loop */
    bool slides;    /* it keeps values from one turn of that loop to the next */
} Core;

/* Of a canonical loop within `tile`. `outer` is the innermost loop around it, or NULL. False if that
 * would gain nothing, or is not parallel. */
bool find_core(Effects *tile, const VectorUnit *unit, const Stmt *loop, const Stmt *outer, Core *core);

/* Appends the iterations of `loop` from `first` up to `end`, which are few or none, as scalars. */
void append_as_written(Ir *ir, const Stmt *loop, Expr *first, Expr *end, Stmt *into);

/* vector_guards.c. Both narrow the bounds of `loop`, simplify its body to suit, and return what else must hold. */
Expr *assume_guards(Ir *ir, const VectorUnit *unit, Stmt *loop);
Expr *assume_checks(Ir *ir, Stmt *loop);
/* Narrows only the bounds, to those outside which `condition`, in the loop's body, never has this outcome. */
void narrow_to_outcome(Ir *ir, Stmt *loop, Expr *condition, bool outcome);
/* Turns `(unsigned)x < 100` into two comparisons, and the subscript that it guards into x. */
void open_unsigned_guards(Ir *ir, Stmt *loop);

/* vector_invariants.c. Moves to `out` the values and loads that each iteration of `loop` has alike, so it must run at
 * least once. `out` stands ahead of all iterations of `whole`, of which `loop` may be a part. Returns whether that took
 * a load out of a subscript. */
bool hoist_invariants(Effects *tile, const Stmt *whole, Stmt *loop, Stmt *out);

/* vector_sliding.c. Has the core, of at most `turns`, load from arrays what is dear and depends only on the position in
 * a window that `outer` slides. Appends to `into`, which is in the core's code, what extends those arrays. */
bool keep_sliding_values(Effects *tile, const Stmt *outer, int64_t turns, Core *core, Stmt *into);

/* vector_overlap.c. Conditions to test ahead of a loop, or NULL if there is none that could hold. Under the first, no
 * iteration touches what another stores. Under the second, no iteration of a parallel loop loads what it stores. */
Expr *independence_condition(Effects *tile, const Stmt *loop);
Expr *repeatability_condition(Effects *tile, const Stmt *loop);
