/* A loop whose parts are lowered but not yet put together. */
#pragma once

#include "frontend/lowering.h"

/* One of the conditions that && joins. */
typedef struct {
    Stmt *prelude;
    Expr *holds;
} Test;

typedef struct {
    const Node *node;
    guint initializers; /* where they start in the current block; they end with it */
    GPtrArray *tests;   /* Test */
    Stmt *body;         /* with the steps at its end */
    Label *end;
} LoopParts;

/* Moves the tests to the top of the body, where each leaves the loop if it fails. */
void move_tests_to_body(Lowering *l, LoopParts *parts);
/* If the loop counts, emits it as a STMT_FOR, with its end label, and returns true. */
bool emit_counting_loop(Lowering *l, LoopParts *parts);
/* If `sum` is the variable plus something else, as its type wraps, returns that in the index type; else NULL. */
Expr *added_to(const Variable *variable, Expr *sum);
