/* Cuts the border off a nest. */
#include "backends/fabric/frames.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/vector_interior.h"
#include "backends/common/vector_tile.h"
#include "backends/fabric/windows.h"

/* Of one axis: where the interior starts and ends, between the loop's own bounds. */
typedef struct {
    Expr *first, *inner_first, *inner_end, *end;
} Cuts;

static Cuts cuts_of(Stmt *block, const InteriorRange *range, Expr *holds)
{
    Ir *ir = holds->type->ir;
    if (!range->loop)
        return (Cuts){0};
    const char *name = range->loop->variable->name;
    Cuts cuts = {.first = range->loop->value, .end = range->loop->limit};
    cuts.inner_first =
        stmt_let(block, ir_format(ir, "%s_inner_from", name), expr_binary(OP_MIN, range->first, cuts.end));
    cuts.inner_end = stmt_let(block, ir_format(ir, "%s_inner_to", name),
                              expr_select(holds, expr_binary(OP_MAX, range->end, cuts.inner_first), cuts.inner_first));
    return cuts;
}

/* A copy of the nest's loops around `body`, within other bounds. */
static Nest *nest_over(Ir *ir, const Nest *like, Stmt *body, Expr *const rows[2], Expr *const columns[2])
{
    Stmt *inner = stmt_for(like->inner->variable, columns[0], columns[1], body);
    Stmt *outer = like->outer == like->inner ? inner : stmt_for(like->outer->variable, rows[0], rows[1], inner);
    return IR_NEW(ir, Nest, .outer = outer, .inner = inner, .lanes = like->lanes, .has_partials = like->has_partials);
}

/* Declares the bound that `side`, from 0 to 3, chooses: that of the left, right, lower or upper part of a frame. */
static Expr *by_side(Stmt *block, const char *name, Expr *side, Expr *const choices[4])
{
    Expr *bound = choices[3];
    for (int i = 2; i >= 0; i--)
        if (choices[i] != bound)
            bound = expr_select(expr_binary(OP_LESS_EQUAL, side, expr_index(side->type->ir, i)), choices[i], bound);
    return stmt_let(block, name, bound);
}

/* Appends a loop over the sides of the frame, and returns the nest within it. */
static Nest *add_frame(Ir *ir, Stmt *block, const Nest *nest, Cuts y, Cuts x)
{
    Expr *side = expr_variable(variable_new(type_index(ir), "side"));
    Expr *sides = expr_index(ir, nest->outer == nest->inner ? 2 : 4);
    Stmt *body = stmt_append(block, stmt_for(side->variable, expr_index(ir, 0), sides, NULL))->body;
    Expr *rows[2] = {0}, *columns[2];
    if (nest->outer != nest->inner) {
        rows[0] = by_side(body, "row_from", side, (Expr *[]){y.inner_first, y.inner_first, y.first, y.inner_end});
        rows[1] = by_side(body, "row_to", side, (Expr *[]){y.inner_end, y.inner_end, y.inner_first, y.end});
    }
    columns[0] = by_side(body, "column_from", side, (Expr *[]){x.first, x.inner_end, x.first, x.first});
    columns[1] = by_side(body, "column_to", side, (Expr *[]){x.inner_first, x.end, x.end, x.end});
    Nest *frame = nest_over(ir, nest, stmt_duplicate(ir, nest->inner->body), rows, columns);
    stmt_append(body, frame->outer);
    return frame;
}

typedef struct {
    Ir *ir;
    const Stage *stage;
    const Stmt *body;           /* that does what the nest's does */
    const Stmt *taps;           /* the body of the band's nest */
    const Stmt *rows, *columns; /* the band's loops that match the nest's */
    Variable *line;             /* the counter of a loop around the nest that runs along a border; may be NULL */
    GPtrArray *nests;
} Splitter;

static InteriorRange whole_range(const Costs *costs, const Stmt *loop, const Stmt *of_band)
{
    return (InteriorRange){loop, resolved(costs, of_band->value), resolved(costs, of_band->limit), loop->value,
                           loop->limit};
}

static Nest *split(const Splitter *splitter, Nest *nest)
{
    Ir *ir = splitter->ir;
    const Costs costs = {.definitions = stage_definitions(ir, splitter->stage)};
    Interior interior = {.columns = whole_range(&costs, nest->inner, splitter->columns),
                         .holds = expr_bool(ir, true),
                         .changed = stmt_changed(ir, nest->outer),
                         .taps = splitter->taps};
    if (nest->outer != nest->inner)
        interior.rows = whole_range(&costs, nest->outer, splitter->rows);
    if (splitter->line)
        g_hash_table_add(interior.changed, splitter->line);
    FOR_EACH_STMT (stmt, splitter->body)
        if (stmt_defined(stmt))
            g_hash_table_add(interior.changed, stmt_defined(stmt));
    const Interior whole = interior;
    Stmt *simple = simplify_for_interior(ir, splitter->body, &interior), *block = stmt_block(ir);
    if (interior.columns.first == whole.columns.first && interior.columns.end == whole.columns.end &&
        interior.rows.first == whole.rows.first && interior.rows.end == whole.rows.end)
        return nest;
    Cuts y = cuts_of(block, &interior.rows, expr_bool(ir, true)), x = cuts_of(block, &interior.columns, interior.holds);
    Nest *inside =
        nest_over(ir, nest, simple, (Expr *[]){y.inner_first, y.inner_end}, (Expr *[]){x.inner_first, x.inner_end});
    stmt_append(block, inside->outer);
    g_ptr_array_add(splitter->nests, inside);
    Nest *frame = add_frame(ir, block, nest, y, x);
    *nest->outer = *block;
    return frame;
}

Nest *split_off_interior(Ir *ir, const Stage *stage, Nest *nest, GPtrArray *nests)
{
    return split(&(Splitter){ir, stage, nest->inner->body, nest->inner->body, nest->outer, nest->inner, NULL, nests},
                 nest);
}

/* A side of the frame, line by line. Along a line the other subscript does not change, so it has an interior again. */
static Stmt *side_by_lines(Splitter splitter, const Nest *frame, bool is_upright)
{
    const Stmt *along = is_upright ? frame->outer : frame->inner, *across = is_upright ? frame->inner : frame->outer;
    Stmt *line = stmt_for(along->variable, along->value, along->limit, stmt_duplicate(splitter.ir, frame->inner->body));
    Stmt *lines = stmt_for(across->variable, across->value, across->limit, line);
    splitter.columns = is_upright ? splitter.rows : splitter.columns;
    splitter.line = across->variable;
    split(&splitter, IR_NEW(splitter.ir, Nest, .outer = line, .inner = line, .lanes = frame->lanes));
    return lines;
}

void split_gather(Ir *ir, const Stage *stage, Nest *fill, const Nest *of_band, GPtrArray *nests)
{
    const Splitter splitter = {
        ir, stage, fill_for_interior(ir, fill), of_band->inner->body, of_band->outer, of_band->inner, NULL, nests};
    Nest *frame = split(&splitter, fill);
    if (frame == fill || frame->outer == frame->inner)
        return;
    Expr *is_upright = expr_binary(OP_LESS, loop_trips(frame->inner), loop_trips(frame->outer));
    Stmt *upright = side_by_lines(splitter, frame, true), *level = side_by_lines(splitter, frame, false);
    *frame->outer = *stmt_if(is_upright, upright, level);
}
