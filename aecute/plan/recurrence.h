/* A stage of rank 2 whose cells hand on nothing but scalars: to the next cell of the row, and to the cell below. A full
 * matrix, a rolling row with carried scalars and two rows that are swapped or copied all come to this one form. */
#pragma once

#include "aecute/plan/plan.h"

/* One value that passes from cell to cell. */
typedef struct {
    Variable *value;
    /* Where it waits between two tiles: an access to a temporary array, in terms of `row` if it passes across and of
     * `column` if it passes down. A target that hands the values on by itself need not touch that array. */
    Expr *edge;
} Carried;

/* Axis 0 is the rows and axis 1 the columns; the band is a rectangle, and both carry. The stage means:
 *
 *     for each column { enter_column; }
 *     for each row { enter_row; for each column { cell; } leave_row; }
 *     for each column { leave_column; }
 *
 * where each column has its own copy of the values that pass down. The parts declare none of the carried values. Like a
 * tile they use the stage's inputs, and their accesses name their arrays; only `cell` and `leave_row` use the partials.
 *
 * No part reads memory that another part, or another cell, has stored, and no two store different values to one place.
 * A cell may load what a cell further down or right stores, and must see the old value. So loads may be made early and
 * stores late. But the `enter_row`s may use what earlier ones stored, as may the `leave_row`s: each run in order.
 * If there are no rows or no columns, nothing runs. */
typedef struct Recurrence {
    Variable *row, *column;
    GPtrArray *across, *down; /* Carried */
    Stmt *enter_row;          /* assigns all that pass across; uses `row` */
    Stmt *enter_column;       /* assigns all that pass down; uses `column` */
    Stmt *cell;               /* reads both kinds, and leaves them as the next cells need them */
    Stmt *leave_row;          /* may read those that pass across; uses `row` */
    Stmt *leave_column;       /* may read those that pass down; uses `column` */

    /* The cell without its tests for the border, such as `i == 0`, or else the cell itself. It serves all but the first
     * `before[axis]` and the last `after[axis]` iterations of the band, each 0 or 1. */
    Stmt *interior;
    int before[2], after[2];
} Recurrence;

/* The stage's one version is a perfect nest that takes every value through its edge at every cell, which suits any
 * target. The functions below make faster code from the parts. Each returns a new block. */

/* Gives the values that pass across (axis 1) or down (axis 0) what they hold before `position` on that axis, from the
 * edges or by entering, for the row or the column at hand. */
Stmt *recurrence_fetch(Ir *ir, const Stage *stage, int axis, Expr *position);
/* Disposes of what they hold just before `position`, into the edges or by leaving. */
Stmt *recurrence_deliver(Ir *ir, const Stage *stage, int axis, Expr *position);
/* Runs the box of cells from `first` up to `end`, row by row, with what passes across held in scalars. It must lie in
 * the band, and may be empty. */
Stmt *recurrence_box(Ir *ir, const Stage *stage, Expr *const first[2], Expr *const end[2]);
