/* What the iterations of a loop hand on to one another in scalars, and whether their order matters. */
#pragma once

#include "aecute/ir/stmt.h"

typedef enum {
    ROLE_CARRIED,   /* an iteration needs the value that the one before left */
    ROLE_LAST,      /* none reads another's value; the last assignment wins */
    ROLE_FOLD,      /* only combined with other values by `op`, which regroups: + * & | ^ */
    ROLE_EXTREME,   /* only passed through `op`, OP_MIN or OP_MAX, which here also stand for fmin and fmax */
    ROLE_RECORD,    /* replaced under `if (candidate op record)` */
    ROLE_COMPANION, /* assigned along with its `record`, as the index of an arg-max is */
} Role;

typedef struct Scalar Scalar;
struct Scalar {
    Variable *variable;
    Role role;
    Op op;
    GPtrArray *updates; /* Stmt: the assignments; for a record, the ifs */
    Scalar *record;
};

/* A Scalar for each variable that the loop body assigns and does not declare. */
GPtrArray *classify_scalars(Ir *ir, Stmt *body);
/* The first of them that is carried, or NULL. */
const Scalar *carried_scalar(const GPtrArray *scalars);
/* The arguments of an AE_REDUCE, "sum, total", that would leave none carried; NULL if there is no such, or no need. */
const char *scalars_to_reduce(Ir *ir, Stmt *body);
/* The role that the elements of an array play in `body`, given all the accesses to it there. */
Scalar classify_elements(Ir *ir, const Stmt *body, const GPtrArray *accesses);

/* The type in which partial results of a fold are kept: integers cannot overflow in it. */
const Type *fold_type(const Type *type);
/* `value`, which folds other values into `running`, as the same fold into `partial`, of that type. */
Expr *refold(Expr *value, const Expr *running, Expr *partial);
