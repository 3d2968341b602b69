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
/* precedence.c */
void prove_precedence(Prover *prover, const Iteration *iteration);
/* Where the primed iteration is the last to write what the plain one reads at `read`, and is another one. */
__isl_give isl_set *flows_into(Model *model, const Iteration *iteration, const Access *read);
/* "i - 1, j", if that is the primed iteration in all of `pairs`; else NULL. */
const char *describe_distance(Model *model, const Iteration *iteration, __isl_keep isl_set *pairs);
/* Whether iterations only fold values into the array's elements, exactly or by the user's leave. */
bool is_accumulated(const Model *model, const Iteration *iteration, const Array *array);
/* Whether data decides which of the array's elements an iteration uses. */
bool data_decides(const Iteration *iteration, const Array *array);
/* checks.c: adds them to the kernel's own IR. */
void insert_checks(Ir *ir, Stmt *body, const GPtrArray *checks);
