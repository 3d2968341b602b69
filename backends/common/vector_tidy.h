/* Clean-ups that the steps of the vectoriser share. Each works in place, on vector code or scalar. */
#pragma once

#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/vector_unit.h"

/* The constant term of an index. */
int64_t index_constant(Expr *index);

/* Within a stage, distinct arrays do not overlap if one is written. */
bool accesses_may_overlap(const Expr *a, const Expr *b);
/* Whether a store to `stored` may change the value of `expr`. */
bool reads_what_is_stored(const Expr *expr, const Expr *stored);
/* The constant number of bytes from one access to the other; NULL if there is none. */
const Expr *access_distance(const Expr *from, const Expr *to);
/* Whether working it out reads no memory, cannot trap and takes none of the `changed` variables. */
bool has_known_address(const Expr *access, GHashTable *changed);
/* Whether two vector loads or stores move alike, and their first lanes lie so many `*elements` apart. */
bool lie_in_step(const Expr *operation, const Expr *other, int64_t *elements);
/* Keeps in a variable each element that a loop updates again and again. */
void promote_elements(Ir *ir, Stmt *block);
/* The same for one, which `block` certainly stores to, and reaches in no other way. */
void promote_element(Expr *element, Stmt *block);
/* Has a branch whose arms end by storing to one element choose the value, so that the store needs no mask. */
void merge_stores(Ir *ir, Stmt *block);
/* Gives each vector load a variable, which later loads of the same elements reuse. */
void share_loads(Ir *ir, Stmt *block);
/* With AVX-512, has shared loads along a row be shuffles of a few of them: most would span two cache lines. `lanes`
 * holds until the code states another number. */
void shift_loads(Ir *ir, const VectorUnit *unit, int lanes, Stmt *code);
/* Stores whole vectors, shuffled, where strided stores leave no gap between them. With `packs_words`, narrow members
 * that fill a little-endian word are shifted into one. */
void group_stores(Ir *ir, int lanes, bool packs_words, Stmt *code);
/* Loads whole vectors, to be shuffled, where strided loads take the first and the last member of an element. */
void group_loads(Ir *ir, int lanes, Stmt *code);
/* Has the inner loops in which each lane walks along a row work on transposed copies of those rows. */
void turn_rows(Ir *ir, const VectorUnit *unit, int lanes, Stmt *code);
bool turns_rows(const Stmt *code);
/* Declares the value of a VECTOR_STORE, and returns the store of that. */
Stmt *store_of_named_value(const Stmt *store, Stmt *into);
/* A load cannot take its elements from a recent store that is masked or strided, and waits until that is in the cache.
 * The first moves such stores after the loads that lie in their gaps. The second says whether the next vector's loads
 * would span one. */
void sink_stores(Ir *ir, const VectorUnit *unit, Stmt *code);
bool next_vector_waits(const VectorUnit *unit, int lanes, const Stmt *code);
/* Whether the code's only store comes last, and goes to an array that the stage also reads, as `u[1 - t][y][x]` does.
 * Independent copies of it can share loads once delay_stores has moved their stores to the end of their block. */
bool ends_in_sole_update(Ir *ir, const Stmt *code);
void delay_stores(Ir *ir, Stmt *block);
/* Tests the checks of gathers and scatters in vectors. First, in the scalar code, the loads that they test need names.
 */
void name_checked_indices(Ir *ir, Stmt *body);
void check_in_lanes(Ir *ir, const VectorUnit *unit, Stmt *code);
/* Has gathers of neighbouring bytes share gathers of words, on a little-endian machine. */
void gather_words(Ir *ir, Stmt *code);
/* Gathers neighbouring scatters with one mask into a block that holds nothing else, for one loop over the lanes to
 * make: the members of a struct share a cache line, which may be gone after the other lanes. */
void group_scatters(Ir *ir, Stmt *code);
/* Whether each iteration of `loop` has its own elements of the array that `store` writes, as its subscripts alone show.
 */
bool has_elements_of_its_own(const Stmt *loop, const Expr *store);
