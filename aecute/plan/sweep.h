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
    Expr *own; /* that access */
    /* How many rows take turns to hold it, or 1; and from 1 up, where the row that many before lies, in the same terms.
     */
    int turns;
    Expr *above[FARTHEST_READ + 1];
    bool copied;      /* `above[1]` gets a copy of each row, and is not exchanged with it */
    int dimension[2]; /* the one that follows each axis, or -1 */
    int64_t slope[2];
    int parity;       /* the dimension that says whose turn it is, or -1 */
    GPtrArray *reads; /* Read */
    bool exists;      /* every cell certainly stores or loads it */
    unsigned needs;   /* as later_needs says */
} Channel;

/* A use of a channel's element from `distance` cells back. Those in the epilogue count from the end of the row. */
typedef struct {
    const Access *access;
    int distance[2];
} Read;

typedef struct Sweep {
    Ir *ir;
    const Planner *planner;
    Stmt *core; /* the loop over the rows, without its swaps and copies */
    Model *model;
    Loop *loops[2];
    Expr *counters[2], *first[2], *end[2]; /* the bounds are fixed throughout */
    Stmt *parts[3];                        /* by Part; they share their statements with the core */
    GPtrArray *swapped;                    /* Variable: the pointers that take turns */
    GHashTable *successors;                /* from each of those to the one whose value it has in the next row */
    Expr *picker;                          /* if the rows pick their pointers: whether they pick the successors */
    GPtrArray *other_pickers;              /* Expr: the same in other words, it seems */
    bool fills;                            /* the cells have taken over a loop that filled the row ahead of them */
    Stmt *last_picks;                      /* assigns the picked pointers that outlive the rows */
    Stmt *setup;                           /* for the draft, should the sweep become a recurrence */
    GPtrArray *copies;                     /* Stmt: the loops that end each row by copying it */
    Stmt *toggles;                         /* what an odd number of rows does to the integers that take turns */
    Stmt *border_copies;                   /* what those copy before the first column */
    GPtrArray *channels;
} Sweep;

/* sweep.c: NULL unless the draft is two loops over a rectangle. */
Sweep *sweep_of(const Draft *draft);
Part sweep_part(const Sweep *sweep, const Access *access);
/* Whether `left op right` holds in every row but the first `skipped`. */
bool holds_in_rows(const Sweep *sweep, Op op, Expr *left, Expr *right, int skipped);
/* In terms of the counters and of what lies outside; NULL if it depends on more that changes. */
Expr *sweep_closed_form(const Sweep *sweep, Expr *expr);
/* Its accesses get origins of their own, and their subscripts are collected. */
Expr *with_new_origins(Expr *expr);
/* The same for `expr` at another row and column; NULL leaves one as it is. */
Expr *sweep_at(const Sweep *sweep, Expr *expr, Expr *row, Expr *column);

/* turns.c: rewrites the parts without the statements that exchange or pick pointers to rows. False if they move in
 * another way. */
bool take_pointer_turns(Sweep *sweep, Effects *effects, const Stmt *rows);
/* How many pointers take turns with the base of `access`, itself included. */
int turns_of(const Sweep *sweep, const Expr *access);
/* The access that means now what `access` will mean that many rows later. */
Expr *after_turns(const Sweep *sweep, Expr *access, int rows);
/* Rewrites a part, as it runs in `row`, for pointers that keep the values that they had before the first row. A store
 * whose origin is in `unstored` adds those of its copies. */
void resolve_turns(const Sweep *sweep, Stmt *part, Expr *row, GPtrArray *unstored);
/* Gives the pointers and the toggles the values that the rows leave in them. */
Stmt *final_turns(const Sweep *sweep);

/* row_fills.c: makes the cells do the work of the loops that first fill their row. Returns whether there were any. */
bool sink_row_fills(Ir *ir, Stmt *rows);

/* row_starts.c: gives the loads that start a row the values that this row's start, or the last one's, has stored. */
void forward_row_starts(const Sweep *sweep, Stmt *enter_row);
/* Simplifies each `counter == k ? a : b` for that value of the counter. */
void settle_first_turns(Stmt *part, Variable *counter);

/* float_extremes.c: turns each `best = best > x ? best : x` of floats in the rolled parts into carried values. */
void carry_float_extremes(const Sweep *sweep, Stmt *const parts[3], Recurrence *recurrence);

/* toggles.c: gives closed forms to the integers that return to their values after two rows. Returns what one row does
 * to them. */
Stmt *close_toggles(const Planner *planner, Stmt *rows);
/* Whether an odd number of rows come before `row`. */
Expr *is_odd_row(const Stmt *rows, Expr *row);

/* channels.c: false unless all that cells hand on in memory goes a short, constant way down or across. */
bool find_channels(Sweep *sweep);
/* Whether an access may touch one of the other rows that take turns in a channel. */
bool meets_rows_above(const Sweep *sweep, const Channel *channel, const Expr *access);

/* borders.c: what the element `back` cells before a row's first cell (axis COLUMNS) or a column's (ROWS) holds, if any
 * cell reads it. NULL if it cannot be loaded ahead. */
Expr *border_value(const Sweep *sweep, const Channel *channel, int axis, const int back[2]);
/* Sets `interior` and its margins. */
void find_interior(Model *model, const Loop *columns, Recurrence *recurrence);

/* later_uses.c: which of the elements that the cells store can be read once the loop is over. With
 * `loads_inside`, the cells themselves read what those elements held before it. A row that is used again has a
 * corner at its end, and so has each of those that take turns. */
enum { NEEDS_LAST_ROW = 1, NEEDS_LAST_COLUMN = 2, NEEDS_CORNER = 4, NEEDS_ALL = 8 };
unsigned later_needs(const Sweep *sweep, const Channel *channel, bool loads_inside);

/* roll.c: NULL if some element cannot become a value. Adds to `unstored` the origins of the stores that nobody needs.
 */
Recurrence *roll_sweep(const Sweep *sweep, GPtrArray *unstored);

/* Makes `value` pass along an axis, and returns it. */
Variable *carry(const Sweep *sweep, Recurrence *recurrence, int axis, Variable *value);

/* recurrence.c: blocks for the values that pass along an axis. */
Stmt *declare_carried(Ir *ir, const Recurrence *recurrence, int axis);
Stmt *fetch_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_first);
Stmt *deliver_carried(Ir *ir, const Recurrence *recurrence, int axis, Expr *is_end);
