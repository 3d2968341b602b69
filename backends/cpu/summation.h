/* A tile whose iterations each run one long sum, taken apart so that the sums of many iterations can advance together.
 * Between their turns the running values wait in planes of the thread's workspace. Each sum keeps its order. */
#pragma once

#include "backends/common/pieces.h"
#include "backends/common/vector_tile.h"

/* Half-open. */
typedef struct {
    Expr *first, *end;
} Span;

typedef struct {
    Ir *ir;
    const Stage *stage;
    const VectorUnit *unit;
    Stmt *code;           /* the new tile; it starts as the old */
    Stmt *band[MAX_AXES]; /* its loops */
    Stmt *before, *after; /* the parts of an iteration */
    Stmt *sum;            /* and the loop between them, whose bounds are the same for all iterations */
    GPtrArray *kept;      /* Variable: what `before` hands on */
    GPtrArray *planes;    /* Array: one for each of those */
    Stmt *declarations;   /* of the arrays in the workspace */
} Summation;

/* NULL if the tile is not of that form. */
Summation *summation_of(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit);
/* Declares an array in the workspace. */
const Array *add_array(Summation *summation, const char *name, const Type *element, Expr *count);
void add_planes(Summation *summation, Expr *count);
/* Blocks that run a part of an iteration whose values lie at `index` in the planes. */
Stmt *run_before(const Summation *summation, Expr *index);
Stmt *run_turns(const Summation *summation, Expr *index, Span turns, Stmt *body);
Stmt *run_after(const Summation *summation, Expr *index);

/* A copy of a loop's head, with other bounds and another body. */
Stmt *loop_over(const Stmt *like, Span span, Stmt *body);
/* Appends a loop over pieces of `span`, and returns its body. */
Stmt *in_pieces(Stmt *into, const char *name, Span span, Expr *length, Span *piece);
/* Appends a nest of parallel loops as vector code, and returns its lanes. */
int append_vectorized(const Summation *summation, Stmt *nest, Stmt *into);
/* Puts `code` in place of a loop of the band, for when the sum is long. Returns the tile. */
Stmt *finish_summation(Summation *summation, int axis, Stmt *code);

/* column_sums.c: appends code that takes a row's sums through all their turns, a few at a time, and returns its lanes.
 * `rows` may be NULL. */
enum { SWEPT_COLUMNS = 4096 };
int append_sweeps(const Summation *summation, const Stmt *rows, Span row_span, const Stmt *columns, Span column_span,
                  Expr *index, Stmt *into);

/* product.c and column_sums.c: each fills in `tile`, or returns false. */
bool vectorize_product(Summation *summation, VectorTile *tile);
bool vectorize_column_sums(Summation *summation, VectorTile *tile);

/* A Vectorizer (vector_parts.h) that tries those before vectorize_version. */
VectorTile vectorize_with_sums(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                               Expr *streaming);
