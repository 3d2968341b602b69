/* Chooses the loops of a tile that become lanes. */
#include "backends/fabric/nests.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/fusion.h"
#include "backends/common/vector_tile.h"
#include "backends/fabric/dialect.h"
#include "backends/fabric/frames.h"
#include "backends/fabric/guards.h"
#include "backends/fabric/windows.h"

/* A loop that is known to be shorter does not repay the set-up of vector operations. */
enum { SHORTEST_STRIP = 12 };

static const char *lane_obstacle(Ir *ir, const Nest *nest, const GPtrArray *partials)
{
    FOR_EACH_STMT (stmt, nest->inner->body) {
        const Array *array = vector_stored(stmt) ? stmt->target->layout->array : NULL;
        if (array && array->summed)
            return ir_format(ir, "several iterations may add to one element of `%s`", array->name);
    }
    Lanes lanes = {
        1 + (nest->outer != nest->inner), {nest->outer->variable, nest->inner->variable}, ir_table(ir), NULL};
    for (guint i = 0; partials && i < partials->len; i++)
        g_hash_table_add(lanes.spread, partials->pdata[i]);
    return vector_obstacle(ir, nest->inner->body, &lanes);
}

/* Adds the innermost loops within `stmt` that can run in strips. */
static void find_strips(Ir *ir, Stmt *stmt, GPtrArray *nests)
{
    guint before = nests->len;
    for (guint i = 0; stmt->statements && i < stmt->statements->len; i++)
        find_strips(ir, stmt->statements->pdata[i], nests);
    if (stmt->body)
        find_strips(ir, stmt->body, nests);
    if (stmt->otherwise)
        find_strips(ir, stmt->otherwise, nests);
    if (nests->len > before || !stmt->parallel || !stmt->canonical || stmt->stop)
        return;
    const Expr *turns = expr_collected(loop_trips(stmt));
    Nest *nest = IR_NEW(ir, Nest, .outer = stmt, .inner = stmt);
    if ((turns->kind != EXPR_INTEGER || turns->integer >= SHORTEST_STRIP) && !lane_obstacle(ir, nest, NULL))
        g_ptr_array_add(nests, nest);
}

/* Turns the loop, where it stands, into an empty block; and returns what it was. */
static Stmt *take_loop(Ir *ir, Stmt *loop)
{
    Stmt *taken = ir_copy(ir, loop, sizeof *loop);
    *loop = *stmt_block(ir);
    return taken;
}

static void cut_into_strips(Ir *ir, Nest *nest)
{
    Stmt *block = nest->outer, *loop = nest->outer = nest->inner = take_loop(ir, block);
    nest->strip = stmt_append(block, stmt_declare(variable_new(type_index(ir), "strip"), NULL));
    Variable *start = variable_new(type_index(ir), ir_format(ir, "%s_strip", loop->variable->name));
    Expr *end = stmt_let(block, "end", loop->limit);
    Stmt *strips = stmt_append(block, stmt_for(start, loop->value, end, loop));
    strips->step = expr_variable(nest->strip->variable);
    strips->canonical = false;
    loop->value = expr_variable(start);
    loop->limit = expr_binary(OP_MIN, expr_add(loop->value, strips->step), end);
}

static Expr *tile_extent(const Stage *stage, int axis)
{
    return expr_subtract(expr_variable(stage->axes[axis].tile_end), expr_variable(stage->axes[axis].tile_first));
}

/* The innermost independent loop of the band, with the one around it if they form a box; or NULL. `extents` are the
 * most rows and columns that they have. */
static Nest *band_nest(Ir *ir, const Stage *stage, Stmt *const *band, Expr **extents)
{
    int axis = stage->rank - 1;
    while (axis >= 0 && !band[axis]->parallel)
        axis--;
    if (axis < 0)
        return NULL;
    Stmt *inner = band[axis], *outer = axis ? band[axis - 1] : inner;
    bool is_box = axis && outer->parallel && !expr_uses(inner->value, outer->variable) &&
                  !expr_uses(inner->limit, outer->variable);
    extents[0] = is_box ? tile_extent(stage, axis - 1) : expr_index(ir, 1);
    extents[1] = tile_extent(stage, axis);
    return IR_NEW(ir, Nest, .outer = is_box ? outer : inner, .inner = inner, .has_partials = true);
}

/* Roughly, the operands that would be contiguous if the counter were the innermost. */
static int count_contiguous(Ir *ir, Stmt *body, const Variable *counter)
{
    Effects *effects = effects_of(ir, body, body);
    int count = 0;
    FOR_EACH_EXPR (expr, body) {
        int rank = expr->kind == EXPR_ACCESS ? expr->layout->rank : 0;
        count += rank && expr_uses(effects_expand(effects, place_of(expr).subscripts[rank - 1].index), counter);
    }
    return count;
}

/* The columns of a block are the loop that runs along the arrays' rows, whichever the user wrote first. */
static void orient(Ir *ir, const Nest *nest, Expr **extents)
{
    Stmt *outer = nest->outer, *inner = nest->inner, was_outer = *outer;
    if (count_contiguous(ir, inner->body, outer->variable) <= count_contiguous(ir, inner->body, inner->variable))
        return;
    *outer = *inner;
    outer->body = was_outer.body;
    was_outer.body = inner->body;
    *inner = was_outer;
    Expr *rows = extents[0];
    extents[0] = extents[1];
    extents[1] = rows;
}

static void use_band(Ir *ir, const Stage *stage, Stmt *tile, Nest *nest, Expr **extents, Nests *result)
{
    orient(ir, nest, extents);
    Windows windows = open_windows(ir, tile, nest);
    result->has_rectangles = guards_to_rectangles(ir, tile, nest);
    Stmt *block = nest->outer;
    nest->outer = take_loop(ir, block);
    nest->inner = nest->inner == block ? nest->outer : nest->inner;
    stmt_extend(block, windows.before);
    stmt_append(block, nest->outer);
    if (windows.sizes->len)
        stmt_append(block, stmt_release(((Window *)windows.sizes->pdata[0])->data));

    nest->lanes = result->block_lanes = expr_multiply(extents[0], extents[1]);
    for (guint i = 0; i < windows.fills->len; i++) {
        const Window *window = windows.sizes->pdata[i];
        Nest *fill = windows.fills->pdata[i];
        fill->lanes = expr_multiply(expr_add(extents[0], window->margins[0]), expr_add(extents[1], window->margins[1]));
        result->window_bytes =
            expr_add(result->window_bytes, expr_multiply(fill->lanes, expr_index(ir, window->data->element->bytes)));
        if (window->gathers)
            split_gather(ir, stage, fill, nest, result->nests);
        else
            g_ptr_array_add(result->nests, fill);
    }
    Nest *rest = result->has_rectangles ? nest : split_off_interior(ir, stage, nest, result->nests);
    g_ptr_array_add(result->nests, rest);
}

/* The parts of a fused stage run one after another. */
static Nests choose_in_parts(Ir *ir, const Stage *stage, Stmt *tile, bool may_use_band)
{
    Nests all = {.nests = ir_list(ir), .window_bytes = expr_index(ir, 0)};
    GHashTable *bounds = widest_parts(ir, tile);
    for (guint i = 0; i < stage->parts->len; i++) {
        Nests own = choose_nests(ir, stage->parts->pdata[i], tile_of_part(stage, tile, i), may_use_band);
        FOR_EACH (Nest, nest, own.nests) {
            nest->lanes = nest->lanes ? expr_substitute(nest->lanes, bounds) : NULL;
            nest->has_partials &= i + 1 == stage->parts->len;
            g_ptr_array_add(all.nests, nest);
        }
        all.window_bytes = expr_binary(OP_MAX, all.window_bytes, expr_substitute(own.window_bytes, bounds));
        all.block_lanes =
            own.block_lanes && !all.block_lanes ? expr_substitute(own.block_lanes, bounds) : all.block_lanes;
        all.obstacle = own.obstacle;
    }
    return all;
}

Nests choose_nests(Ir *ir, const Stage *stage, Stmt *tile, bool may_use_band)
{
    if (stage->parts)
        return choose_in_parts(ir, stage, tile, may_use_band);
    Stmt **band = ir_alloc(ir, MAX_AXES * sizeof *band), *iteration = tile;
    for (int axis = 0; axis < stage->rank; iteration = band[axis++]->body)
        band[axis] = iteration->statements->pdata[0];
    Nests result = {.nests = ir_list(ir), .window_bytes = expr_index(ir, 0)};
    GPtrArray *strips = ir_list(ir);
    find_strips(ir, iteration, strips);

    Expr *extents[2];
    Nest *nest = band_nest(ir, stage, band, extents);
    result.obstacle =
        nest ? lane_obstacle(ir, nest, stage->reductions->partials) : "its iterations depend on each other";
    /* A single axis is spread over all the PEs, which leaves each few lanes. */
    if (nest && !result.obstacle && may_use_band && (nest->outer != nest->inner || !strips->len)) {
        use_band(ir, stage, tile, nest, extents, &result);
        return result;
    }
    FOR_EACH (Nest, strip, strips)
        cut_into_strips(ir, strip);
    result.nests = strips;
    return result;
}

const char *describe_nests(Ir *ir, const Nests *nests)
{
    if (nests->block_lanes)
        return "vector operations whose lanes are its iterations";
    const char *how = nests->nests->len ? "vector operations on strips of its inner loops" : "scalar operations";
    return nests->obstacle ? ir_format(ir, "%s, since %s", how, nests->obstacle) : how;
}
