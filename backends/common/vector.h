/* The vectoriser: turns the iterations of parallel loops into lanes, from IR to IR, whatever the number of lanes.
 *
 * In its result a value is uniform (a scalar, the same in all lanes) or varying (of a type_vector). Operators,
 * conversions, selects and calls on varying values work lane by lane, on operands that are all varying. They evaluate
 * every operand and never trap: integers wrap, and a divisor is a splat of a constant other than 0 and -1. A mask is a
 * varying bool. Branches and loops have uniform conditions, and variables are assigned in all lanes. Whatever could do
 * harm in an idle lane is one of the masked operations below, and uniform code runs only if some lane needs it. */
#pragma once

#include "aecute/ir/place.h"
#include "aecute/ir/stmt.h"

enum { MAX_LANE_AXES = 4, TURNED_COLUMNS = 64 };

/* Each is an EXPR_CALL with these operands; those with no value stand in a STMT_EVALUATE. */
typedef enum {
    VECTOR_NONE,
    VECTOR_SPLAT,   /* scalar: that in every lane */
    VECTOR_OFFSETS, /* axis, a constant: each lane's distance from the first along it, in the call's integer type */
    VECTOR_ANY,     /* mask: whether any lane is set, as a uniform bool */
    /* mask, access, then for each axis the bytes from a lane's element to the next lane's, a uniform index. The access
     * is the first lane's, and only names a place: that lane may be idle. */
    VECTOR_LOAD,
    VECTOR_STORE, /* mask, access, value, then the steps as for a load; no value */
    /* mask, scalar expression: that, evaluated in each active lane in turn. This is a gather, a division, a check, or a
     * call that has no vector form. */
    VECTOR_EACH,
    VECTOR_SCATTER, /* mask, access, scalar expression: stored in each active lane in turn; no value */
    VECTOR_LANE,    /* varying value: its scalar in the lane at hand. Only within VECTOR_EACH and VECTOR_SCATTER */

    /* vectorize makes none of the rest: they come from the steps that fit its result to a processor. */
    VECTOR_PICK, /* number, access, count: that one of `count` adjacent uniform elements, of which this is the first */
    VECTOR_EXTRACT, /* varying value, index: its scalar in that lane */
    /* first, second, then a constant for each lane: that lane of the two joined. They are not masks */
    VECTOR_SHUFFLE,
    /* sums, terms, and for 16-bit lanes factors: the sums with all terms added, as unsigned bytes or as signed
     * products. Sums have the type of the narrow lanes, but their bits are words that only VECTOR_TOTAL reads */
    VECTOR_ADD_UP,
    VECTOR_TOTAL,        /* sums: their total, a uniform integer */
    VECTOR_HIGH_PRODUCT, /* two factors in 16-bit lanes: the upper half of their product as signed numbers */
    VECTOR_QUOTIENT,     /* dividend, divisor: of 32-bit integers. It does not trap */
    VECTOR_STREAM,       /* as a store, then a uniform bool: whether to bypass the cache where alignment allows */
    VECTOR_PREFETCH,     /* access, and on x86 `true` for one to be stored: fetches that place, which need not exist; no
                            value */
    /* an access in a buffer, one in the first lane's row, the bytes between rows, the number of columns, and how far to
       prefetch: as in <aecute/cpu_turn.h>; no value */
    VECTOR_TURN_IN,
    VECTOR_TURN_OUT,
    VECTOR_KEEP,   /* variable: has it stay in a register rather than be loaded again; no value */
    VECTOR_RARELY, /* uniform bool: that, which is true about once for each entry into the loop around it */
    VECTOR_SHAPE,  /* two constants: the number of lanes from here on, and the bytes of a mask's; no value */
} VectorOp;

VectorOp vector_op(const Expr *expr);
Expr *vector_call(VectorOp op, const Type *type, int count, Expr *const *operands);
Expr *vector_splat(Expr *scalar);
Expr *vector_offsets(const Type *lane, int axis);
/* The mask in which every lane is set, and the test for it. */
Expr *vector_all(Ir *ir);
bool vector_is_all(const Expr *mask);
/* Whether its operands after the first are evaluated only if needed. */
bool expr_is_lazy(const Expr *expr);
/* The VECTOR_ANY, in its condition or negated in its `stop`, of a loop that runs until its last lane leaves it; else
 * NULL. */
Expr *any_lane_goes_on(const Stmt *loop);
bool stmt_is_scatter(const Stmt *stmt);
/* The access that this statement itself stores to, in vector code or scalar; or NULL. */
Expr *vector_stored(const Stmt *stmt);

typedef struct {
    int axes;
    /* Of the index type. The lanes are a box of their values; in the result they hold those of the first lane. */
    Variable *counters[MAX_LANE_AXES];
    /* Variable to Expr, or NULL: for each variable declared outside the body that differs between lanes, such as a
     * partial result, the varying variable that stands for it. The body assigns no other outer variable. */
    GHashTable *spread;
    Expr *active; /* a mask with at least one lane set, or NULL for all. What is stored or spread obeys it */
} Lanes;

/* Why the iterations of `body` cannot be lanes, as a clause in the user's names; or NULL. */
const char *vector_obstacle(Ir *ir, const Stmt *body, const Lanes *lanes);
/* A new block that runs `body` in all active lanes. There must be no obstacle. */
Stmt *vectorize(Ir *ir, const Stmt *body, const Lanes *lanes);

/* By how much an index grows when `counter` grows by 1, if that is the same for every value of `counter` and no other
 * variable depends on it; else NULL. */
Expr *index_step(Expr *index, const Variable *counter);
/* The same for the address of an access, in bytes. */
Expr *access_step(const Expr *access, const Variable *counter);
