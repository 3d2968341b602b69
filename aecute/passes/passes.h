/* The passes that bring a block of IR to the form that the model can read. Each works in place. */
#pragma once

#include "aecute/ir/stmt.h"

/* Which loads are known to give the same value throughout a block. */
typedef enum {
    TRUST_NOTHING,
    TRUST_TABLES, /* those of pointers, unless the block stores any */
    TRUST_FIXED,  /* also those that no store through the same pointer can reach */
} Trust;

/* These keep the meaning however pointers overlap, as far as their `trust` is earned. */

/* Gives each integer value a variable of its own, propagates constants and copies, and turns accesses through derived
 * pointers into accesses to the array that they lead to. */
void name_values(Ir *ir, Stmt *block, Trust trust);
/* Turns declared objects that are only used at constant places into scalars. Returns whether there were any. */
bool split_objects(Ir *ir, Stmt *block);
/* Drops what has no effect on memory or on the variables in `live` (NULL: all that the block does not declare), and
 * declares each scalar in the innermost loop that can hold it. */
void drop_dead_code(Ir *ir, Stmt *block, const GPtrArray *live);
/* Local rewrites: opens nested blocks, folds constant branches, joins declarations to their first assignments. */
void tidy(Ir *ir, Stmt *block);
/* Turns each declared pointer that moves within one array into an index. Returns whether there were any. */
bool replace_walking_pointers(Ir *ir, Stmt *block);
/* All of the above but that, until no object is left to split. */
void simplify(Ir *ir, Stmt *block, const GPtrArray *live, Trust trust);

/* The set of variables that the block may read before it has assigned them. */
GHashTable *exposed_variables(Ir *ir, const Stmt *block);

/* These take memory behind different outside pointers to be distinct. */

/* Makes counting loops canonical, and gives closed forms to what they step and to the counters that outlive them.
 * One that is canonical only if a bound does not wrap gets a requirement with the loop's origin, unless that origin
 * is in `unassuming`, which may be NULL. */
void make_loops_canonical(Ir *ir, Stmt *block, const GPtrArray *unassuming);
/* Unrolls short constant inner loops that index a declared object, so that it can be split, or a table of
 * known integers. */
void unroll_for_objects(Ir *ir, Stmt *block);
/* Moves the pure declarations that stand between a loop and the only loop in its body into that one. */
void tighten_nest(Ir *ir, Stmt *loop);

/* The iterations of a canonical loop; possibly negative. */
Expr *loop_trips(const Stmt *loop);
/* A requirement that `value`, of the index type, is not negative: the only kind that the passes make. */
Stmt *require_not_negative(Expr *value, const char *reason);
