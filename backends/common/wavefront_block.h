/* What the files that build the code for a block of a recurrence share. */
#pragma once

#include "backends/common/pieces.h"
#include "backends/common/vector_unit.h"
#include "backends/common/wavefront_narrow.h"

enum { DOWN = 0, ALONG = 1 }; /* the axes */
enum { MOST_LANES = 32, MOST_VECTORS = 4 };

/* The rows of a block that have the same keys share an entry in each table. */
typedef struct {
    Variable *entries; /* a buffer, by row within the block */
    Variable *rows;    /* a buffer: for each entry, one such row */
    Expr *count;       /* of the entries */
} Keys;

/* The flows that wavefront_chains.c computes, and the values that they take from each cell. */
typedef struct {
    GPtrArray *flows, *inputs;
} Chains;

/* One way to run a block. */
typedef struct {
    Ir *ir;
    const Stage *stage;
    const VectorUnit *unit;
    const Graph *graph;
    int lanes, vectors; /* a strip has `lanes` times `vectors` rows */
    int steps_in_turn;  /* of the main loop: 1, or 2, which saves copying registers */

    int most_columns, table_elements;
    Expr *first[2], *end[2];
    const Keys *keys;
    const Chains *chains; /* or NULL */
    GHashTable *buffers;  /* by the Value or the Flow that each holds */
} Block;

/* The matrix whose stores are aligned. */
typedef struct {
    Expr *access;  /* NULL if there is none */
    Expr *streams; /* whether they bypass the cache; NULL if they never do */
} Output;

/* One strip. Its rows are numbered from 0, and row k is at column `step` - k of the block. The last row is always one
 * of the block's; in a short strip, the first are idle and hand down what they get. */
typedef struct {
    const Block *block;
    Expr *top;   /* what row 0 is, or would be */
    Expr *idle;  /* how many rows are */
    Expr *width; /* of the block */
    Output output;
} Strip;

/* wavefront_parts.c */

Expr *block_extent(const Block *block, int axis);
Expr *block_number(const Block *block, int64_t value);
Expr *axis_counter(const Stage *stage, int axis);
Expr *load_vector(const Variable *buffer, Expr *index);
Stmt *store_vector(const Variable *buffer, Expr *index, Expr *vector);
/* An operation on constants and on variables, for which `vectors` has what stands for them. */
Expr *expr_in_lanes(GHashTable *vectors, Expr *scalar);
/* Fetches each matrix that `body` walks along, in the next row if it can, or else `bytes` ahead. */
void prefetch_matrices(Stmt *into, const Block *block, const Stmt *body, bool in_next_row, int bytes);
/* Lane i of the result is lane sources[i] of the two joined. */
Expr *shuffle_vectors(Expr *first, Expr *second, int lanes, const int *sources);
/* Of 16 bytes, within which shuffles are cheapest. */
int lanes_in_piece(const Block *block);
/* Transposes each piece of as many vectors as a piece has lanes, or the pieces of as many as a vector has. */
void transpose_vectors(Stmt *into, const Block *block, Expr **vectors, bool within_pieces);
/* Runs `cells`, which keep source order among themselves, as a share of the reductions. */
Stmt *reductions_share(Ir *ir, const Reductions *reductions, const Stmt *cells);
bool is_x86(const VectorUnit *unit);
/* The fewest rows and columns that sweep_block can take. */
int sweep_lanes(const VectorUnit *unit);
/* Runs `body` for each row or each column of the block, in lanes where it can; maybe twice for some. Of the outer
 * variables it assigns only those of the scans, if any. */
Stmt *sweep_block(const Block *block, int axis, Stmt *body, const GPtrArray *scans);
/* Appends to `body` the statements that take `value` into account. */
void update_scan(Stmt *body, const Scan *scan, Expr *value);

/* wavefront_edges.c */

/* Puts into the edges the rows, or the columns, that start in the tile. Returns where the border ends on the other
 * axis. A sentinel would fail the guard but is gone after a cell or two, so the lines that meet one may join the
 * border. */
Expr *enter_tile(Stmt *into, const Stage *stage, int axis, bool avoids_sentinels);
void leave_tile(Stmt *into, const Stage *stage, int axis);
/* As scalars. */
Stmt *cells_of_row(const Stage *stage, const Stmt *cell, Expr *first, Expr *end);

/* wavefront_output.c */

Output plan_output(Stmt *into, const Block *block);
/* By how many elements a column of the row at hand lies past the start of an aligned vector. */
Expr *past_alignment(const Block *block, const Output *output, Expr *column);
/* Makes the output's unmasked store, among the statements of `code`, bypass the cache if `wanted`. */
void stream_output(const Output *output, Stmt *code, Expr *wanted);
void finish_output(Stmt *into, const Output *output);

/* wavefront_sums.c */

/* The graph's values for a vector of the columns of the row at hand. */
typedef struct {
    const Block *block;
    Stmt *before, *body; /* for what is the same all along the row, and for the rest */
    GHashTable *vectors; /* those so far, by the graph's variables */
    Stmt *loads;         /* the scalar forms of the loads so far */
    Expr *active;        /* a mask, or NULL */
} RowVectors;

/* Appends what the operand still needs. */
Expr *row_vector(const RowVectors *row, Expr *operand);
/* Whether append_summed_rows can run a block, in place of append_block. `chains` may be NULL. */
bool sums_along_rows(const Graph *graph, const Chains *chains);
void append_summed_rows(Stmt *into, const Block *block);

/* wavefront_chains.c */

/* NULL if there are none, or they would not pay. */
Chains *find_chains(const Graph *graph, const VectorUnit *unit);
int most_chained_columns(const Block *block, int buffer_bytes);
/* Declares and fills the buffers for a block with no more rows than lanes. The edges stay as they are. */
void append_chains(Stmt *into, const Block *block);
/* What leaves the cells of a vector, from the column at hand in the row at hand. */
Expr *load_chain(const Block *block, const Flow *flow);

/* wavefront_tables.c */

/* Declares the keys of the rows from `first` up to `end`, which are at most `most_rows`. */
Keys *find_block_keys(Stmt *into, const Stage *stage, const Graph *graph, Expr *first, Expr *end, int most_rows);
/* Declares and fills the block's tables. `scans` has one for each, or is NULL. */
void fill_tables(Stmt *into, const Block *block, const GPtrArray *scans);
/* What a table holds for the row and the column at hand. */
Expr *table_element(const Block *block, const Value *table);

/* wavefront_streams.c. Streams are read, and stores are made, for as many steps at a time as there are lanes. */

bool has_streams(const Graph *graph);
void declare_streams(Stmt *into, const Block *block);
/* Where a stream's buffer, or a store's, has a vector for the step that is `offset` after the first of these. */
Expr *stream_index(const Block *block, int vector, Expr *offset);
/* `is_full` says that every row has a cell in each of the steps from `first`. */
void read_streams(Stmt *into, const Strip *strip, Expr *first, Expr *is_full);
/* With an aligned output, some of the stores wait for the next call. */
void write_streams(Stmt *into, const Strip *strip, Expr *first);

/* wavefront_steps.c */

/* How many vectors live from step to step, for each vector of a strip. */
int registers_in_row(const Graph *graph);
/* Runs all the steps of a strip, from the buffers of its rows and its columns and back into them. */
void append_steps(Stmt *into, const Strip *strip);

/* wavefront_block.c */

/* Runs the block from the edges and back into them, once its tables are filled. */
void append_block(Stmt *into, const Block *block);
/* Whether the value has a buffer with an element for each column of the block; or one for each row of a strip. */
bool lies_along_columns(const Graph *graph, const Value *value);
bool lies_along_rows(const Graph *graph, const Value *value);
