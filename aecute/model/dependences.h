/* Which iterations of a loop touch the same memory. What cannot be decided counts as a dependence. */
#pragma once

#include "aecute/model/model.h"

/* Two accesses, at least one a write, that may touch one element in two iterations; `source` runs first. */
typedef struct {
    const Access *source, *sink;
} Conflict;

typedef struct {
    bool data_promised;       /* conflicts that data decides are known not to exist */
    const GPtrArray *ignored; /* Array; may be NULL */
} Leave;

/* Between iterations of `loop`, with the loops around it at one iteration. `source` is NULL if there is none. */
Conflict loop_conflict(Model *model, const Loop *loop, Leave leave);
/* At least the values of the inputs for which an outermost loop has such a conflict; NULL if data decides. The arena
 * owns it. */
isl_set *inputs_that_conflict(Model *model, const Loop *loop);
/* Whether no dependence runs backwards along any of `count` perfectly nested loops, so that they can be cut into boxes.
 * Sets `carries` for those along which some dependence runs forwards. */
bool band_is_permutable(Model *model, Loop *const *band, int count, Leave leave, bool *carries);
/* Whether an iteration of `outer` may run its body up to and into `inner`, which stands directly in it, ahead of
 * earlier iterations; as far as their own `inner` goes. That loop's limit grows by `growth` in each iteration. */
bool may_start_early(Model *model, const Loop *outer, const Loop *inner, int64_t growth);
/* Whether, in one run of the loop, only accesses that are spelled like `element` touch what it does. */
bool is_reached_only_so(Model *model, const Loop *loop, const Access *element);
/* Whether the loop only folds values into the array's elements, exactly or by the user's leave. */
bool is_accumulated(const Model *model, const Loop *loop, const Array *array);

/* Where the two touch one element; the symbols of `source` are primed from `depth` on. */
__isl_give isl_set *same_element(const Access *source, const Access *sink, int depth);
/* The same, where besides `source` runs first, the loops outside `depth` being at one iteration. */
__isl_give isl_set *precedes_on_element(const Model *model, const Access *source, const Access *sink, int depth);
/* Where the primed counter of `loop` stands in this relation to the plain one. */
__isl_give isl_set *counter_order(const Loop *loop, Op relation);
/* Where the primed iteration of the loops from `depth` down to `innermost` comes before the plain one, or with
 * `or_same` is that one. */
__isl_give isl_set *runs_before(const Model *model, const Loop *innermost, int depth, bool or_same);
