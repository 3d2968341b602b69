/* A summation over rows and columns in which each operand lacks one of the two: a matrix product, or the like of one.
 */
#pragma once

#include "backends/cpu/summation.h"

/* A panel is this many turns of a strip this wide, and stays in the second-level cache while the rows pass by. */
enum { PANEL_TURNS = 1024, STRIP_BYTES = 256 };

/* A value of one turn that holds a load, and is the same along a row or down a column. */
typedef struct {
    Expr *value;
    bool of_column;
    const Array *packed; /* NULL if it is read where it is */
} Operand;

typedef struct {
    Summation *summation;
    const Stmt *rows, *columns;
    GPtrArray *operands;
    int widest, lanes, strip; /* the bytes of a lane, and the columns of a vector and of a strip */
    int block_rows, block_vectors;
} Product;

/* Where the operands and the running values lie. */
typedef struct {
    Span rows, columns; /* of the planes */
    Span turns, strip;
    Expr *plane_pitch, *row_pitch; /* the latter of packed operands of rows */
    Expr *has_few_rows;
} Frame;

/* product_operands.c: NULL if the summation is no such product, or cannot run in lanes. */
Product *product_of(Summation *summation);
bool is_read_in_place(const Product *product, const Operand *operand);
Expr *plane_index(const Product *product, const Frame *frame, Expr *row);
/* Of an operand's packed array. */
Expr *packed_element(const Product *product, const Frame *frame, const Operand *operand, Expr *row);
/* Vector code for a block of `vectors` at the column counter, and of rows from the row counter to at most `last_row`.
 */
Stmt *block_code(const Product *product, const Frame *frame, int vectors, Expr *last_row);
