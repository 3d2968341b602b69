/* Cuts a tile of a recurrence into blocks, and runs each in the best way that suits it. In outline:
 *
 *     enter the rows and the columns that start in the tile, into the edges
 *     for each band of rows, for each block in it:
 *         a border or a sliver runs as scalars; any other block in 16-bit lanes if its guard holds, else in full ones
 *     leave from the edges */
#include "backends/common/wavefront.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/wavefront_block.h"

enum {
    MOST_ROWS = 1024,
    MOST_COLUMNS = 8192,
    FEWEST_NARROW_COLUMNS = 512, /* a narrower block would lose more to starting its strips than 16 bits gain */
    FEWEST_IN_LANES = 8,

};

typedef struct {
    Ir *ir;
    const Stage *stage;
    const Recurrence *recurrence;
    Block wide, narrow; /* either may have no graph */
    const Narrowed *narrowed;
    bool sums_rows; /* so the wide way has its lanes along the row */
    int most_rows, fewest;
    Expr *first[2], *end[2]; /* of the block at hand */
    Expr *inner[2];          /* where the border ends, and the cells begin that lanes may run */
} Tiler;

static Expr *number(const Tiler *tiler, int64_t value)
{
    return expr_index(tiler->ir, value);
}

static int fewest_in_lanes(const VectorUnit *unit)
{
    return MAX(sweep_lanes(unit), FEWEST_IN_LANES);
}

static Stmt *scalar_block(const Tiler *tiler)
{
    Stmt *row = cells_of_row(tiler->stage, tiler->recurrence->cell, tiler->first[ALONG], tiler->end[ALONG]);
    Stmt *rows = stmt_for(tiler->recurrence->row, tiler->first[DOWN], tiler->end[DOWN], row);
    return reductions_share(tiler->ir, tiler->stage->reductions, stmt_as_block(tiler->ir, rows));
}

/* How far a block may reach, so that a border is a block of its own. */
static Expr *limit_of(const Tiler *tiler, int axis)
{
    const Axis *own = &tiler->stage->axes[axis];
    Expr *first = tiler->first[axis], *end = expr_variable(own->tile_end);
    if (tiler->recurrence->after[axis]) {
        Expr *last = expr_plus(expr_variable(own->end), -1);
        end = expr_select(expr_binary(OP_LESS, first, last), expr_binary(OP_MIN, last, end), end);
    }
    return expr_select(expr_binary(OP_LESS, first, tiler->inner[axis]),
                       expr_binary(OP_MIN, tiler->inner[axis], expr_variable(own->tile_end)), end);
}

/* Ends the block so that the rest up to `limit` comes in equal pieces, which fit `most` and the way's tables. */
static void choose_columns(const Tiler *tiler, Stmt *into, const Block *way, Expr *limit, Expr *most)
{
    if (way->keys)
        most = stmt_let(
            into, "most",
            expr_binary(OP_MIN, most, expr_binary(OP_DIVIDE, number(tiler, way->table_elements), way->keys->count)));
    Expr *rest = expr_plus(expr_subtract(limit, tiler->first[ALONG]), -1);
    Expr *pieces = expr_plus(expr_binary(OP_DIVIDE, rest, most), 1);
    stmt_append(into, stmt_assign(tiler->end[ALONG],
                                  expr_add(tiler->first[ALONG], expr_plus(expr_binary(OP_DIVIDE, rest, pieces), 1))));
}

static void append_scans(const Tiler *tiler, Stmt *into)
{
    Ir *ir = tiler->ir;
    const Source sources[] = {[DOWN] = SOURCE_ROW, [ALONG] = SOURCE_COLUMN, SOURCE_TABLE};
    FOR_EACH (Scan, scan, tiler->narrowed->scans) {
        const Type *type = scan->low->type;
        stmt_append(into, stmt_declare(scan->low, expr_integer(type, type->is_signed ? type_max(type) : -1)));
        stmt_append(into, stmt_declare(scan->high, expr_integer(type, type_min(type))));
    }
    for (int axis = 0; axis < (int)G_N_ELEMENTS(sources); axis++) {
        GPtrArray *scans = ir_list(ir);
        Stmt *body = stmt_block(ir);
        FOR_EACH (Scan, scan, tiler->narrowed->scans)
            if (scan->along == sources[axis]) {
                g_ptr_array_add(scans, scan);
                update_scan(body, scan, stmt_let(body, "value", scan->expr));
            }
        if (sources[axis] == SOURCE_TABLE)
            fill_tables(into, &tiler->narrow, scans);
        else
            stmt_append(into, sweep_block(&tiler->narrow, axis, body, scans));
    }
}

/* If the guard fails, the next turn tries half as many columns; after the last try, `is_due` is still set. */
static Stmt *narrow_attempt(const Tiler *tiler, Expr *limit, Expr *most, Expr *is_due)
{
    Stmt *into = stmt_block(tiler->ir);
    choose_columns(tiler, into, &tiler->narrow, limit, most);
    append_scans(tiler, into);
    stmt_extend(into, tiler->narrowed->guard);
    Stmt *branch = append_branch(into, tiler->narrowed->fits);
    branch->reason = "In 16-bit lanes";
    append_block(branch->body, &tiler->narrow);
    stmt_append(branch->body, stmt_assign(is_due, expr_bool(tiler->ir, false)));

    Expr *half = expr_binary(OP_DIVIDE, block_extent(&tiler->narrow, ALONG), number(tiler, 2));
    Stmt *retry =
        append_branch(branch->otherwise, expr_binary(OP_GREATER_EQUAL, half, number(tiler, FEWEST_NARROW_COLUMNS)))
            ->body;
    stmt_append(retry, stmt_assign(most, half));
    stmt_append(retry, stmt_assign(tiler->end[ALONG], tiler->first[ALONG]));
    stmt_append(retry, stmt_assign(is_due, expr_bool(tiler->ir, false)));
    return into;
}

/* Appends the loop over the blocks along an axis, and returns its body, which must move the block's end. */
static Stmt *for_blocks(const Tiler *tiler, Stmt *into, int axis)
{
    const Axis *own = &tiler->stage->axes[axis];
    stmt_append(into, stmt_declare(tiler->end[axis]->variable, expr_variable(own->tile_first)));
    Stmt *body =
        stmt_append(into, stmt_while(expr_binary(OP_LESS, tiler->end[axis], expr_variable(own->tile_end)), NULL))->body;
    stmt_append(body, stmt_declare(tiler->first[axis]->variable, tiler->end[axis]));
    return body;
}

static void append_band(Tiler *tiler, Stmt *into, const Graph *graph)
{
    Ir *ir = tiler->ir;
    Expr *most = tiler->narrowed ? stmt_let(into, "most_columns", number(tiler, tiler->narrow.most_columns)) : NULL;
    Stmt *body = for_blocks(tiler, into, ALONG);
    Expr *limit = stmt_let(body, "limit", limit_of(tiler, ALONG)),
         *is_due = stmt_let(body, "is_due", expr_bool(ir, true));
    stmt_append(body, stmt_assign(tiler->end[ALONG], limit));
    Expr *shorter = expr_binary(OP_MIN, block_extent(&tiler->wide, DOWN), block_extent(&tiler->wide, ALONG));
    Stmt *in_lanes = append_branch(body, expr_binary(OP_GREATER_EQUAL, shorter, number(tiler, tiler->fewest)))->body;
    if (graph->keys->len)
        tiler->wide.keys = tiler->narrow.keys =
            find_block_keys(in_lanes, tiler->stage, graph, tiler->first[DOWN], tiler->end[DOWN], tiler->most_rows);
    if (tiler->narrowed)
        stmt_append(in_lanes, narrow_attempt(tiler, limit, most, is_due));
    if (tiler->wide.graph) {
        Stmt *wide = tiler->narrowed ? append_branch(in_lanes, is_due)->body : in_lanes;
        if (tiler->sums_rows) {
            append_summed_rows(wide, &tiler->wide);
        } else {
            choose_columns(tiler, wide, &tiler->wide, limit, number(tiler, tiler->wide.most_columns));
            fill_tables(wide, &tiler->wide, NULL);
            append_block(wide, &tiler->wide);
        }
        stmt_append(wide, stmt_assign(is_due, expr_bool(ir, false)));
    }
    stmt_append(body, stmt_if(is_due, scalar_block(tiler), NULL));
}

static Stmt *tile_code(Tiler *tiler, const Graph *graph)
{
    Stmt *code = stmt_block(tiler->ir);
    tiler->inner[DOWN] = enter_tile(code, tiler->stage, ALONG, tiler->narrowed);
    tiler->inner[ALONG] = enter_tile(code, tiler->stage, DOWN, tiler->narrowed);
    Stmt *band = for_blocks(tiler, code, DOWN);
    stmt_append(band, stmt_assign(tiler->end[DOWN], expr_binary(OP_MIN, expr_plus(tiler->first[DOWN], tiler->most_rows),
                                                                limit_of(tiler, DOWN))));
    append_band(tiler, band, graph);
    leave_tile(code, tiler->stage, DOWN);
    leave_tile(code, tiler->stage, ALONG);
    return stmt_copy(tiler->ir, code);
}

/* Enough rows in a lane to hide the time that a cell waits for its neighbours, while they fit the registers. */
static int vectors_for(const Graph *graph, const VectorUnit *unit)
{
    enum { SPARE_REGISTERS = 4, FEWEST = 2 };

    int fitting = (unit->registers - SPARE_REGISTERS) / MAX(registers_in_row(graph), 1);
    /* The caches can follow only so many rows of matrices at once. */
    guint matrices = graph_values(graph, SOURCE_STREAM)->len + graph_flows(graph, FLOW_STORE)->len;
    return matrices > 1 ? FEWEST : CLAMP(fitting, FEWEST, MOST_VECTORS);
}

static Block plan_way(Tiler *tiler, const Graph *graph, const VectorUnit *unit, int buffer_bytes)
{
    Block way = {tiler->ir,
                 tiler->stage,
                 unit,
                 graph,
                 MIN(unit->bytes / graph->widest, MOST_LANES),
                 vectors_for(graph, unit),
                 .steps_in_turn = 1,
                 .first = {tiler->first[0], tiler->first[1]},
                 .end = {tiler->end[0], tiler->end[1]},
                 .buffers = ir_table(tiler->ir)};
    int column_bytes = 0, table_bytes = 0, least = 2 * tiler->fewest;
    FOR_EACH (Value, value, graph->values) {
        column_bytes += lies_along_columns(graph, value) ? value->variable->type->bytes : 0;
        table_bytes += value->source == SOURCE_TABLE ? value->variable->type->bytes : 0;
    }
    way.most_columns = CLAMP(buffer_bytes / (table_bytes ? 4 : 2) / MAX(column_bytes, 1), least, MOST_COLUMNS);
    if (!table_bytes)
        return way;
    /* However many entries the rows have, each must have room for a block that lanes can run. */
    int rows = way.lanes * way.vectors;
    way.table_elements = MAX(buffer_bytes * 3 / 4 / table_bytes, least * rows);
    bool has_few_keys = graph->keys->len == 1 && ((Expr *)graph->keys->pdata[0])->type->bytes == 1;
    while (MIN(tiler->most_rows, has_few_keys ? 256 : MOST_ROWS) * least > way.table_elements)
        tiler->most_rows /= 2;
    return way;
}

/* SSE2 and the SPU cannot compare 64-bit integers. */
static bool is_worth_lanes(const Graph *graph, const VectorUnit *unit)
{
    FOR_EACH (Value, value, graph->values)
        if (unit->isa == ISA_PORTABLE && value->variable->type->kind == TYPE_INTEGER &&
            value->variable->type->bytes > 4)
            return false;
    return true;
}

/* A CPU's tile takes long to fill its tables, or to get the rows of its matrices streaming. */
static int least_height(const Tiler *tiler, const Block *way)
{
    enum { ROWS_FOR_MATRICES = 256, ROWS_FOR_TABLES_AND_SUMS = 512 };
    if (!is_x86(way->unit) || !has_streams(way->graph))
        return tiler->sums_rows ? tiler->fewest : way->lanes * way->vectors;
    return tiler->sums_rows || way->graph->keys->len ? ROWS_FOR_TABLES_AND_SUMS : ROWS_FOR_MATRICES;
}

static char *describe(const Tiler *tiler, const Graph *graph)
{
    const Block *best = tiler->narrowed ? &tiler->narrow : &tiler->wide;
    if (tiler->sums_rows)
        return ir_format(tiler->ir, "The loop over '%s' runs in %d lanes, %s (line %d).",
                         tiler->stage->axes[ALONG].name, best->lanes,
                         best->chains ? "after as many rows have computed what runs along them side by side"
                                      : "which add up its running sums",
                         tiler->stage->at.line);
    GString *note = g_string_new(NULL);
    g_string_printf(note, "The anti-diagonals of '%s' and '%s' run in %d lanes, with %d rows in each",
                    tiler->stage->axes[DOWN].name, tiler->stage->axes[ALONG].name, best->lanes, best->vectors);
    if (tiler->narrowed)
        g_string_append_printf(note, ", where a block's values lie within 16 bits of each other, and elsewhere in %d",
                               tiler->wide.graph ? tiler->wide.lanes : 1);
    if (graph->keys->len)
        g_string_append(note, "; rows that look up the same entries share them");
    g_string_append_printf(note, " (line %d).", tiler->stage->at.line);
    return ir_own_string(tiler->ir, note);
}

static VectorTile scalar_tile(Ir *ir, const Stage *stage, const char *obstacle)
{
    const Axis *axes = stage->axes;
    VectorTile tile = {.lanes = 1, .notes = ir_list(ir)};
    tile.code =
        recurrence_box(ir, stage, (Expr *[]){expr_variable(axes[0].tile_first), expr_variable(axes[1].tile_first)},
                       (Expr *[]){expr_variable(axes[0].tile_end), expr_variable(axes[1].tile_end)});
    g_ptr_array_add(tile.notes, ir_format(ir, "The anti-diagonals of '%s' and '%s' are not vectorised: %s (line %d).",
                                          axes[DOWN].name, axes[ALONG].name, obstacle, stage->at.line));
    return tile;
}

VectorTile vectorize_recurrence(Ir *ir, const Stage *stage, const VectorUnit *unit, int buffer_bytes)
{
    const char *obstacle;
    const Graph *graph = cell_graph(ir, stage, &obstacle);
    if (!graph)
        return scalar_tile(ir, stage, obstacle);
    Tiler tiler = {ir,
                   stage,
                   stage->recurrence,
                   .most_rows = MOST_ROWS,
                   .fewest = fewest_in_lanes(unit),
                   .first = {new_counter(ir, "block_top"), new_counter(ir, "block_left")},
                   .end = {new_counter(ir, "block_bottom"), new_counter(ir, "block_right")}};
    tiler.wide = plan_way(&tiler, graph, unit, buffer_bytes);
    tiler.sums_rows = sums_along_rows(graph, NULL);
    if (!tiler.sums_rows)
        tiler.narrowed =
            narrow_graph(ir, graph, expr_add(block_extent(&tiler.wide, DOWN), block_extent(&tiler.wide, ALONG)));
    const Chains *chains = tiler.sums_rows || tiler.narrowed ? NULL : find_chains(graph, unit);
    if (chains && sums_along_rows(graph, chains)) {
        tiler.sums_rows = true;
        tiler.wide.chains = chains;
        tiler.wide.most_columns = most_chained_columns(&tiler.wide, buffer_bytes);
    }
    if (tiler.narrowed)
        tiler.narrow = plan_way(&tiler, tiler.narrowed->graph, unit, buffer_bytes);
    if (!tiler.sums_rows && !is_worth_lanes(graph, unit))
        tiler.wide.graph = NULL;
    if (!tiler.narrowed && !tiler.wide.graph)
        return scalar_tile(ir, stage, "it needs integers of 64 bits");

    Block *best = tiler.narrowed ? &tiler.narrow : &tiler.wide;
    best->steps_in_turn = unit->registers > 16 ? 2 : 1;
    VectorTile tile = {.code = tile_code(&tiler, graph), .lanes = best->lanes, .notes = ir_list(ir)};
    tile.multiples[DOWN] = least_height(&tiler, best);
    tile.largest[ALONG] = tiler.sums_rows ? 0 : best->most_columns;
    g_ptr_array_add(tile.notes, describe(&tiler, graph));
    return tile;
}

/* Moving matrices in and out of the lanes takes as long in a strip's masked steps as in its full ones, and the less a
 * cell computes, the more that weighs. */
static int fewest_columns(const Graph *graph, const VectorUnit *unit)
{
    enum { MOST_OPERATIONS_IN_A_LIGHT_CELL = 4, FOR_LIGHT_CELLS = 64, FOR_OTHERS = 40 };
    if (!has_streams(graph))
        return fewest_in_lanes(unit);
    return graph_values(graph, SOURCE_OPERATION)->len <= MOST_OPERATIONS_IN_A_LIGHT_CELL ? FOR_LIGHT_CELLS : FOR_OTHERS;
}

/* Whether the setup makes all of the expression's loads before any of its tests. */
static bool is_always_evaluated(const Stmt *setup, Effects *effects, const Expr *expr)
{
    GHashTable *made = expr_table(effects->ir);
    FOR_EACH (Stmt, stmt, setup->statements) {
        if (stmt->kind != STMT_DECLARE)
            break;
        if (stmt->value)
            g_hash_table_add(made, effects_expand(effects, stmt->value));
    }
    FOR_EACH_PART (part, expr)
        if (expr_may_trap(part) && (part->kind == EXPR_ACCESS || !expr_contains(part, EXPR_ACCESS)) &&
            !g_hash_table_contains(made, part))
            return false;
    return true;
}

Expr *repays_lanes(Ir *ir, const Stage *stage, const VectorUnit *unit)
{
    enum { FEWEST_CELLS = 1024 };
    const Graph *graph = cell_graph(ir, stage, &(const char *){NULL});
    if (!graph)
        return NULL;
    Effects *setup = effects_of(ir, stage->setup, stage->setup);
    Expr *suffices = expr_bool(ir, true), *cells = expr_index(ir, 1);
    for (int axis = DOWN; axis <= ALONG; axis++) {
        const Axis *own = &stage->axes[axis];
        Expr *extent = effects_outside_form(setup, expr_subtract(expr_variable(own->end), expr_variable(own->first)));
        if (!extent || !expr_is_integer(own->requested, 0) || !is_always_evaluated(stage->setup, setup, extent))
            return NULL;
        extent = expr_collected(extent);
        int fewest = axis == DOWN ? fewest_in_lanes(unit) : fewest_columns(graph, unit);
        suffices = expr_and(suffices, expr_binary(OP_GREATER_EQUAL, extent, expr_index(ir, fewest)));
        cells = expr_multiply(cells, expr_binary(OP_MIN, extent, expr_index(ir, FEWEST_CELLS)));
    }
    return expr_and(suffices, expr_binary(OP_GREATER_EQUAL, cells, expr_index(ir, FEWEST_CELLS)));
}
