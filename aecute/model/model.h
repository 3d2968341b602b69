/* The isl model of a block: where each access runs and which elements it touches.
 *
 * Every integer that the model reasons about is a *symbol*, and every symbol is an isl parameter: inputs, loop
 * counters, and the values that are not affine. So one set describes an access for every question, and a question
 * about two iterations renames the symbols that differ between them. A NULL set means that isl ran out of its budget.
 */
#pragma once

#include "aecute/model/array.h"
#include "aecute/passes/effects.h"

#include <isl/aff.h>
#include <isl/set.h>
#include <isl/space.h>

/* 64-bit inputs beyond this are a fallback, so that no bound can overflow. */
#define INPUT_LIMIT (INT64_C(1) << 42)

typedef enum {
    SYMBOL_INPUT,   /* can be evaluated before the block */
    SYMBOL_COUNTER, /* of a canonical loop, or the number of turns of another */
    SYMBOL_DATA,    /* anything else */
} SymbolKind;

typedef struct {
    SymbolKind kind;
    Expr *expr;
    int depth;     /* how many of the loops around it, from the outermost, may change it */
    bool constant; /* over the whole block */
    isl_id *id, *primed;
} Symbol;

typedef struct Loop Loop;

typedef struct {
    Stmt *stmt;
    Loop *loop;      /* the innermost around it, or NULL */
    isl_set *domain; /* it is reached only there */
    int doubt;       /* the depth of the innermost condition that `domain` leaves out or that data decides; or -1 */
    bool ties;       /* a condition that is left out may tie counters together, as u * u + v * v < r does */
} Site;

struct Loop {
    Stmt *stmt;
    Loop *outer;
    int depth; /* 1 for the outermost */
    Symbol *counter;
    Site body;
    Effects *effects;
    bool data_bounds;
    guint first_access, end_access; /* those of its body */
};

typedef struct {
    Expr *expr;
    Array *array;
    bool writes;
    Site site;
    guint order;
    Stmt *annotation; /* if it is a declared region, not an access */
    isl_set *cells;   /* { [subscripts] } over the symbols, within the domain */
    int data_depth;   /* the greatest depth of a data symbol that decides its subscripts; or -1 */
    bool whole;       /* a region that is AE_ALL throughout */
} Access;

typedef struct {
    Ir *ir;
    isl_ctx *isl;
    Stmt *root;
    Effects *effects;
    GPtrArray *arrays, *accesses, *regions, *loops, *symbols;
    GPtrArray *marks;   /* Site: of the annotations and requirements, and of each EXPR_CHECKED */
    GHashTable *checks; /* from such a Site to its EXPR_CHECKED */

    Site outside;
    bool for_proofs; /* nothing will be evaluated, so inputs need no limit */
    GHashTable *shapes, *scopes, *variables, *addressing;
} Model;

/* Owned by the arena. */
isl_ctx *model_context(Ir *ir);
/* `assumptions` are conditions that hold throughout. The block's subscripts should be widened (passes/indices.h). */
Model *model_build(isl_ctx *isl, Ir *ir, Stmt *block, const GPtrArray *assumptions, bool for_proofs);

/* Gives isl a fresh budget of operations, for one question. */
void model_renew_budget(const Model *model);
/* Hands a set to the arena. */
isl_set *model_keep(const Model *model, __isl_take isl_set *set);
/* False if that is not known. */
bool set_is_empty(__isl_take isl_set *set);

/* Outside its subscripts. A variable that is assigned, or that was not expanded, may hide one. */
bool names_counter(const Model *model, const Expr *expr);
int site_depth(const Site *site);
Loop *model_loop(const Model *model, const Stmt *stmt);
bool loop_encloses(const Loop *loop, const Site *site);
/* The subscripts of an access, after those of the tables that lead to it. Returns how many. */
int access_subscripts(const Expr *access, Subscript subscripts[MAX_RANK]);
/* The depth up to which each turn of a loop has its own copy of what the access touches; -1 if the block shares it. */
int array_private_depth(const Model *model, const Access *access);
