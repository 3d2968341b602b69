/* The loops around a product's blocks. In outline:
 *
 *     for each piece of the rows and of the columns {
 *         start its sums
 *         for each piece of the turns {
 *             pack the operands of the rows, unless they lie well already
 *             for each strip of the columns { pack its panel; for each block of rows: advance the block's sums }
 *         }
 *         finish its sums
 *     } */
#include "backends/cpu/product.h"

#include "aecute/ir/walk.h"

/* Each panel serves this many rows, and each packed row this many strips. */
enum { PIECE_ROWS = 1032, PACKED_PIECE_ROWS = 516, STRIPS_FOR_PACKED_ROWS = 16 };
/* So few would not repay a panel. */
enum { FEW_ROWS = 2 };
/* Elements in a cache line, at least. */
enum { LINE = 16 };

static Expr *length_of(Span span)
{
    return expr_subtract(span.end, span.first);
}

static bool is_triangular(const Product *product)
{
    return expr_uses(product->columns->value, product->rows->variable) ||
           expr_uses(product->columns->limit, product->rows->variable);
}

/* The columns of one row that lie in a span. */
static Span columns_within(const Product *product, Span span)
{
    if (!is_triangular(product))
        return span;
    return (Span){expr_binary(OP_MAX, product->columns->value, span.first),
                  expr_binary(OP_MIN, product->columns->limit, span.end)};
}

/* Narrows both to the box of the iterations in them, so that no operand is read that the loop does not read. */
static void narrow_to_used(const Product *product, Span *rows, Span *columns, Stmt *into)
{
    if (!is_triangular(product))
        return;
    Span own = columns_within(product, *columns), all_rows = *rows;
    Span used[] = {{stmt_let(into, "top", rows->end), stmt_let(into, "bottom", rows->first)},
                   {stmt_let(into, "left", columns->end), stmt_let(into, "right", columns->first)}};
    Expr *row = expr_variable(product->rows->variable);
    Span reached[] = {{row, expr_plus(row, 1)}, own};
    Stmt *has_columns = stmt_if(expr_binary(OP_LESS, own.first, own.end), NULL, NULL);
    for (int i = 0; i < 2; i++) {
        stmt_append(has_columns->body,
                    stmt_assign(used[i].first, expr_binary(OP_MIN, used[i].first, reached[i].first)));
        stmt_append(has_columns->body, stmt_assign(used[i].end, expr_binary(OP_MAX, used[i].end, reached[i].end)));
    }
    stmt_append(into, stmt_for(product->rows->variable, all_rows.first, all_rows.end, has_columns));
    *rows = used[0];
    *columns = used[1];
}

static bool lies_along(Expr *value, const Variable *counter)
{
    FOR_EACH_PART (part, value) {
        const Expr *step = part->kind == EXPR_ACCESS && expr_uses(part, counter) ? access_step(part, counter) : NULL;
        if (step && expr_is_integer(step, part->type->bytes))
            return true;
    }
    return false;
}

static Stmt *free_loop(const Stmt *like, Span span, Stmt *body)
{
    Stmt *loop = loop_over(like, span, body);
    loop->parallel = true;
    return loop;
}

/* `element` lies along `inner`. An operand that lies the other way is turned a cache line at a time. */
static void append_packing(const Product *product, Expr *element, Expr *value, const Stmt *outer, Span outer_span,
                           const Stmt *inner, Span inner_span, Stmt *into)
{
    Stmt *copy = stmt_assign(element, value);
    if (lies_along(value, inner->variable) || !lies_along(value, outer->variable)) {
        append_vectorized(product->summation, free_loop(outer, outer_span, free_loop(inner, inner_span, copy)), into);
        return;
    }
    Span line;
    Stmt *body = in_pieces(into, "line", outer_span, expr_index(element->type->ir, LINE), &line);
    Stmt *whole =
        loop_over(outer, (Span){line.first, expr_plus(line.first, LINE)}, stmt_duplicate(element->type->ir, copy));
    stmt_append(body, stmt_if(expr_binary(OP_EQUAL, whole->limit, line.end), loop_over(inner, inner_span, whole),
                              loop_over(inner, inner_span, loop_over(outer, line, copy))));
}

static Expr *zero_like(const Expr *element)
{
    return expr_convert(element->type, expr_index(element->type->ir, 0));
}

/* Idle lanes would otherwise compute on what was left there, which may be slow or raise exceptions. */
static void append_zeros(Expr *element, const Stmt *outer, Span outer_span, const Stmt *columns, Span span, Stmt *into)
{
    Stmt *nest = loop_over(outer, outer_span, loop_over(columns, span, stmt_assign(element, zero_like(element))));
    stmt_append(into, stmt_if(expr_binary(OP_LESS, span.first, span.end), nest, NULL));
}

/* Where the blocks that cover `span` end. They start at `origin` or whole vectors after it. */
static Expr *end_of_blocks(const Product *product, Expr *origin, Span span)
{
    Expr *lanes = expr_index(origin->type->ir, product->lanes);
    Expr *vectors = expr_binary(OP_FLOOR_DIVIDE, expr_plus(expr_subtract(span.end, origin), product->lanes - 1), lanes);
    return expr_add(origin, expr_multiply(vectors, lanes));
}

static void append_panels(const Product *product, const Frame *frame, Span used, Stmt *into)
{
    const Stmt *sum = product->summation->sum;
    FOR_EACH (Operand, operand, product->operands) {
        if (!operand->of_column)
            continue;
        Expr *element = packed_element(product, frame, operand, NULL);
        append_packing(product, element, operand->value, sum, frame->turns, product->columns, used, into);
        Span idle = {used.end, end_of_blocks(product, frame->strip.first, used)};
        append_zeros(element, sum, frame->turns, product->columns, idle, into);
        if (is_triangular(product))
            append_zeros(element, sum, frame->turns, product->columns, (Span){frame->strip.first, used.first}, into);
    }
}

/* Whole blocks while they fit, then blocks of one vector. */
static void append_blocks(const Product *product, const Frame *frame, Span rows, Span used, Stmt *into)
{
    Ir *ir = product->summation->ir;
    Expr *end = stmt_let(into, "blocks_end", end_of_blocks(product, frame->strip.first, used));
    Expr *last_row = stmt_let(into, "last_row", expr_plus(rows.end, -1));
    Stmt *down = stmt_append(into, stmt_for(product->rows->variable, rows.first, rows.end, NULL));
    down->step = expr_index(ir, product->block_rows);
    down->canonical = false;
    Expr *column = expr_variable(product->columns->variable);
    stmt_append(down->body, stmt_declare(column->variable, frame->strip.first));
    for (int vectors = product->block_vectors; vectors; vectors = vectors > 1 ? 1 : 0) {
        Expr *next = expr_plus(column, (int64_t)vectors * product->lanes);
        Stmt *along = stmt_append(down->body, stmt_while(expr_binary(OP_LESS_EQUAL, next, end),
                                                         block_code(product, frame, vectors, last_row)));
        stmt_append(along->body, stmt_assign(column, next));
        along->reason = ir_format(ir, "Blocks of %d by %d vectors", product->block_rows, vectors);
    }
}

static void append_turns(const Product *product, Frame *frame, Stmt *into)
{
    const Stmt *sum = product->summation->sum;
    Expr *row = expr_variable(product->rows->variable);
    Stmt *body =
        in_pieces(into, "turns", (Span){sum->value, sum->limit}, expr_index(row->type->ir, PANEL_TURNS), &frame->turns);
    Span rows = frame->rows, columns = frame->columns;
    bool narrowed = false;
    FOR_EACH (Operand, operand, product->operands) {
        if (operand->of_column || !operand->packed)
            continue;
        if (!narrowed)
            narrow_to_used(product, &rows, &columns, body);
        narrowed = true;
        append_packing(product, packed_element(product, frame, operand, row), operand->value, product->rows, rows, sum,
                       frame->turns, body);
    }
    body = in_pieces(body, "strip", frame->columns, expr_index(row->type->ir, product->strip), &frame->strip);
    rows = frame->rows;
    columns = frame->strip;
    narrow_to_used(product, &rows, &columns, body);
    if (is_triangular(product))
        body = stmt_append(body, stmt_if(expr_binary(OP_LESS, rows.first, rows.end), NULL, NULL))->body;
    append_panels(product, frame, columns, body);
    append_blocks(product, frame, rows, columns, body);
}

static void append_piece(const Product *product, Frame *frame, Stmt *into)
{
    const Summation *summation = product->summation;
    Expr *index = plane_index(product, frame, expr_variable(product->rows->variable));
    Span columns = columns_within(product, frame->columns);
    Span idle = {is_triangular(product) ? frame->columns.first : frame->columns.end,
                 end_of_blocks(product, frame->columns.first, frame->columns)};
    FOR_EACH (Array, plane, summation->planes)
        append_zeros(array_at(plane, index), product->rows, frame->rows, product->columns, idle, into);
    append_vectorized(
        summation,
        loop_over(product->rows, frame->rows, loop_over(product->columns, columns, run_before(summation, index))),
        into);
    Stmt *choice = stmt_append(into, stmt_if(frame->has_few_rows, NULL, NULL));
    append_sweeps(summation, product->rows, frame->rows, product->columns, columns, index, choice->body);
    append_turns(product, frame, choice->otherwise);
    append_vectorized(
        summation,
        loop_over(product->rows, frame->rows, loop_over(product->columns, columns, run_after(summation, index))), into);
}

static int axis_of(const Summation *summation, const Stmt *loop)
{
    return summation->stage->rank - (loop == summation->band[summation->stage->rank - 1] ? 1 : 2);
}

static Span tile_span(const Summation *summation, const Stmt *loop)
{
    const Axis *axis = &summation->stage->axes[axis_of(summation, loop)];
    return (Span){expr_variable(axis->tile_first), expr_variable(axis->tile_end)};
}

/* The length of a span, within 0 and `most`, rounded up to a multiple. */
static Expr *room_for(Span span, Expr *most, int64_t multiple)
{
    Ir *ir = span.first->type->ir;
    Expr *length = expr_binary(OP_MAX, expr_binary(OP_MIN, length_of(span), most), expr_index(ir, 0));
    Expr *factor = expr_index(ir, multiple);
    return expr_multiply(expr_binary(OP_FLOOR_DIVIDE, expr_plus(length, multiple - 1), factor), factor);
}

static void allocate(const Product *product, Frame *frame, Expr *piece_rows, Expr *piece_columns)
{
    Summation *summation = product->summation;
    Stmt *declarations = summation->declarations;
    Span turns = {summation->sum->value, summation->sum->limit};
    Expr *rows = stmt_let(declarations, "most_rows", room_for(tile_span(summation, product->rows), piece_rows, 1));
    Expr *columns = room_for(tile_span(summation, product->columns), piece_columns, product->lanes);
    frame->plane_pitch = stmt_let(declarations, "plane_pitch", columns);
    /* An odd number of lines keeps the rows of a block in different sets of the cache. */
    frame->row_pitch =
        stmt_let(declarations, "row_pitch",
                 expr_plus(room_for(turns, expr_index(summation->ir, PANEL_TURNS), (int64_t)2 * LINE), LINE));
    add_planes(summation, expr_multiply(rows, frame->plane_pitch));
    FOR_EACH (Operand, operand, product->operands) {
        Expr *count =
            expr_multiply(operand->of_column ? expr_index(summation->ir, product->strip) : rows, frame->row_pitch);
        if (!is_read_in_place(product, operand))
            operand->packed =
                add_array(summation, operand->of_column ? "panel" : "packed_rows", operand->value->type, count);
    }
}

bool vectorize_product(Summation *summation, VectorTile *tile)
{
    Ir *ir = summation->ir;
    const Product *product = product_of(summation);
    if (!product)
        return false;
    bool packs_rows = false;
    FOR_EACH (Operand, operand, product->operands)
        packs_rows |= !operand->of_column && !is_read_in_place(product, operand);
    Expr *rows_in_tile = length_of(tile_span(summation, product->rows));
    Frame frame = {.has_few_rows = stmt_let(summation->declarations, "has_few_rows",
                                            expr_binary(OP_LESS_EQUAL, rows_in_tile, expr_index(ir, FEW_ROWS)))};
    Expr *piece_rows = expr_index(ir, packs_rows ? PACKED_PIECE_ROWS : PIECE_ROWS);
    Expr *piece_columns =
        stmt_let(summation->declarations, "piece_columns",
                 expr_select(frame.has_few_rows, expr_index(ir, SWEPT_COLUMNS),
                             expr_index(ir, (int64_t)product->strip * (packs_rows ? STRIPS_FOR_PACKED_ROWS : 1))));
    allocate(product, &frame, piece_rows, piece_columns);

    const Stmt *rows = product->rows, *columns = product->columns;
    Stmt *code = stmt_block(ir);
    Stmt *body = in_pieces(code, "rows", (Span){rows->value, rows->limit}, piece_rows, &frame.rows);
    Span all_columns = is_triangular(product) ? tile_span(summation, columns) : (Span){columns->value, columns->limit};
    append_piece(product, &frame, in_pieces(body, "columns", all_columns, piece_columns, &frame.columns));

    g_ptr_array_add(tile->notes,
                    ir_format(ir,
                              "The loop over '%s' runs in %d lanes, %d vectors at a time, and %d rows of '%s' share "
                              "the packed operands of '%s' (line %d).",
                              columns->variable->name, product->lanes, product->block_vectors, product->block_rows,
                              rows->variable->name, summation->sum->variable->name, columns->at.line));
    tile->lanes = product->lanes;
    /* Each tile packs its own operands, so it should be large on both axes. */
    tile->multiples[axis_of(summation, columns)] = product->strip * (packs_rows ? 4 : 1);
    tile->multiples[axis_of(summation, rows)] = PACKED_PIECE_ROWS;
    tile->code = finish_summation(summation, summation->stage->rank - 2, code);
    return true;
}
