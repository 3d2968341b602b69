/* A loop over rows around a loop over columns, on its way to becoming a recurrence (recurrence.h). */
#pragma once

#include "aecute/plan/draft.h"
#include "aecute/plan/recurrence.h"

enum { ROWS, COLUMNS };
/* How far back a cell may read, along each axis. Every step costs a carried value. */
enum { FARTHEST_READ = 4 };

typedef enum { PART_PROLOGUE, PART_CELL, PART_EPILOGUE } Part;

/* An element that each cell stores. */
typedef struct {
    Expr *own;        /* that access */
    Expr *above;      /* with two rows that take turns: where the row before lies, in the same terms; else NULL */
    bool copied;      /* `above` gets a copy of each row, and is not exchanged with it */
    int dimension[2]; /* the one that follows each axis, or -1 */
    int64_t slope[2];
    int parity;       /* the dimension that alternates with the rows, or -1 */
    GPtrArray *reads; /* Read */
    bool exists;      /* every cell certainly stores or loads it */
} Channel;

/* A use of a channel's element from `distance` cells back. Those in the epilogue count from the end of the row. */
typedef struct {
    const Access *access;
    int distance[2];
} Read;

typedef struct {
    Ir *ir;
    const Planner *planner;
    Stmt *core; /* the loop over the rows, without its swaps and copies */
    Model *model;
    Loop *loops[2];
    Expr *counters[2], *first[2], *end[2]; /* the bounds are fixed throughout */
    Stmt *parts[3];                        /* by Part; they share their statements with the core */
    GPtrArray *swapped;                    /* Variable: pointers that every row exchanges, in pairs */
    GPtrArray *copies;                     /* Stmt: the loops that end each row by copying it */
    Stmt *toggles;                         /* what an odd number of rows does to the integers that take turns */
    Stmt *border_copies;                   /* what those copy before the first column */
    GPtrArray *channels;
} Sweep;

/* sweep.c: NULL unless the draft is two loops over a rectangle. */
Sweep *sweep_of(const Draft *draft);
Part sweep_part(const Sweep *sweep, const Access *access);
/* The pointer that `pointer` is exchanged with, or NULL. */
Variable *sweep_partner(const Sweep *sweep, const Expr *pointer);
/* `expr` at another row and column; NULL leaves one as it is. Its accesses get origins of their own. */
Expr *sweep_at(const Sweep *sweep, Expr *expr, Expr *row, Expr *column);

/* toggles.c: gives closed forms to the integers that return to their values after two rows. Returns what one row does
 * to them. */
Stmt *close_toggles(const Planner *planner, Stmt *rows);
/* Whether an odd number of rows come before `row`. */
Expr *is_odd_row(const Stmt *rows, Expr *row);

/* channels.c: false unless all that cells hand on in memory goes a short, constant way down or across. */
bool find_channels(Sweep *sweep);

/* borders.c: what the element `back` cells before a row's first cell (axis COLUMNS) or a column's (ROWS) holds, if any
 * cell reads it. NULL if it cannot be loaded ahead. */
Expr *border_value(const Sweep *sweep, const Channel *channel, int axis, const int back[2]);
/* Sets `interior` and its margins. */
void find_interior(Model *model, const Loop *columns, Recurrence *recurrence);

/* later_uses.c: which of the elements that the cells store can be read once the loop is over. With
 * `loads_inside`, the cells themselves read what those elements held before it. */
enum { NEEDS_LAST_ROW = 1, NEEDS_LAST_COLUMN = 2, NEEDS_ALL = 4 };
unsigned later_needs(const Sweep *sweep, const Channel *channel, bool loads_inside);

/* roll.c: NULL if some element cannot become a value. Adds to `unstored` the origins of the stores that nobody needs.
 */
Recurrence *roll_sweep(const Sweep *sweep, GPtrArray *unstored);

/* recurrence.c: blocks for the values that pass along an axis. */
Stmt *declare_carried(Ir *ir, const Recurrence *recurrence, int axis);
Stmt *fetch_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_first);
Stmt *deliver_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_end);
