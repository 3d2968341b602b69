/* What the proofs of a kernel share. */
#pragma once

#include "aecute/model/model.h"
#include "aecute/model/spaces.h"

/* The accesses that the regions of one kind, in one space, are to be checked against while the program runs. */
typedef struct {
    int space; /* its origin; 0 for AE_SHAPE */
    AnnotationKind kind;
    GHashTable *origins;
} RuntimeCheck;

/* A model of the whole kernel in which each region is a loop nest over its spans. */
typedef struct {
    Model *model;
    GHashTable *flat_shapes; /* from split_subscripts */
    Diagnostics *diagnostics;
    GPtrArray *checks;   /* RuntimeCheck */
    GPtrArray *findings; /* about shapes */
    const Stmt *source;  /* the kernel before it was modelled, with the user's counters and subscripts */
} Prover;

/* One iteration of a space, in the model. */
typedef struct {
    Space *space;        /* NULL for the kernel as a whole */
    const Site *site;    /* of its AE_SPACE */
    GPtrArray *counters; /* Expr: the user's */
    GPtrArray *loops;    /* Loop: theirs */
    GPtrArray *accesses; /* Access: within its block */
} Iteration;

/* proofs.c */
Prover *prover_new(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions, Diagnostics *diagnostics);
/* For the space whose AE_SPACE stands at `marker`. */
Iteration *iteration_at(Model *model, const Site *marker, Space *space);

/* coverage.c */
void prove_regions(Prover *prover, const Iteration *iteration, AnnotationKind kind);
/* What the iteration wrote before it needs no region to be read. */
__isl_give isl_set *without_own_writes(const Model *model, const Iteration *iteration, const Access *read,
                                       __isl_take isl_set *cells);
/* precedence.c */
void prove_precedence(Prover *prover, const Iteration *iteration);
/* The arguments of each AE_AFTER that it takes to cover the flow of values, "i - 1, j", leaving out the pairs of
 * iterations in `ordered`, which may be NULL. NULL if data decides, or if predecessors lie at no fixed distance. */
GPtrArray *needed_predecessors(Model *model, const Iteration *iteration, __isl_keep isl_set *ordered);
/* checks.c: adds them to the kernel's own IR. */
void insert_checks(Ir *ir, Stmt *body, const GPtrArray *checks);
