/* Holds all the integers of a cell in 16 bits, behind a guard for each block of cells.
 *
 * Values that pass from cell to cell are *levels*: they are only compared, chosen among, and moved by amounts that do
 * not depend on them. So they may all be held as distances from one base, however large they are. The guard takes the
 * range of the levels that enter the block, and widens it by the most that each cell on a path can move one. */
#pragma once

#include "backends/common/wavefront_graph.h"

/* The guard needs the least and the greatest value that an expression has in the block. */
typedef struct {
    Source along; /* SOURCE_ROW, SOURCE_COLUMN or SOURCE_TABLE */
    Expr *expr;
    Variable *low, *high; /* of its type, or int if that is narrower */
} Scan;

typedef struct {
    Graph *graph;     /* it uses what the guard declares, except in its tables */
    GPtrArray *scans; /* Scan; those of the tables are in the tables' order */
    Stmt *guard;      /* may use the scans */
    Expr *fits;       /* then whether the graph is exact */
} Narrowed;

/* For a block in which no path has more than `depth` cells. NULL if the cell can never be narrowed. */
Narrowed *narrow_graph(Ir *ir, const Graph *wide, Expr *depth);
