/* What the files that build the loops along a row share. */
#pragma once

#include "backends/common/vector_block.h"

/* The variables that track the progress along a row. */
typedef struct {
    const Blocking *blocking;
    Expr *first, *end; /* of the interior; `first` is not the greater */
    Expr *done;        /* the interior is finished up to here */
} Row;

static inline Expr *number(const Blocking *blocking, int64_t value)
{
    return expr_index(blocking->ir, value);
}

static inline Stmt *with_comment(Stmt *stmt, const char *comment)
{
    stmt->reason = comment;
    return stmt;
}

/* Declares where the body's first lane is, when that is at iteration `at`. Returns the block for the body. With several
 * members it runs once for each vector of an iteration's worth, so that jammed vectors have the same members. */
Stmt *enter_lanes(const Blocking *blocking, const LaneBody *body, Expr *at, Stmt *into);

/* Declares by how many iterations the second block must overlap the first for `store`, which may be NULL, to be aligned
 * from then on. */
Expr *alignment_overlap(const Row *row, Expr *store, int fewest_blocks, Stmt *into);
/* Aligns blocks that may not overlap, by a masked vector or scalars ahead of them. */
void append_head(const Row *row, const Stmt *code, Stmt *into);
/* The whole interior, if `*requirement` holds. */
Stmt *between_held_ends(const Row *row, Stmt *code, Expr **requirement);
/* All that is not done. */
void append_rest_of_row(const Row *row, Stmt *into);
