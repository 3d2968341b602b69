/* Which values differ between iterations that run together: as lanes, or as the copies of a jammed body. */
#pragma once

#include "backends/common/vector.h"

typedef struct {
    GHashTable *varying; /* the set of variables that differ */
    GHashTable *depths;  /* for each variable of the body, how many divergent statements enclose its declaration */
} Varying;

/* `roots` are the variables that are known to differ. */
Varying varying_find(Ir *ir, const Stmt *body, const GPtrArray *roots);
/* The roots are the counters and the variables that are spread. */
Varying varying_in_lanes(Ir *ir, const Stmt *body, const Lanes *lanes);

bool variable_varies(const Varying *varying, const Variable *variable);
bool expr_varies(const Varying *varying, const Expr *expr);
/* Whether iterations may take different ways through this branch or loop. */
bool stmt_diverges(const Varying *varying, const Stmt *stmt);
/* 0 for a variable from outside the body. */
int variable_depth(const Varying *varying, const Variable *variable);

/* The set of variables that `body` assigns other than by declaring them. */
GHashTable *vector_assigned(Ir *ir, const Stmt *body);
