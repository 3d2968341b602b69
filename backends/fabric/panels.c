/* Finds the loop that can run in panels, and cuts it. */
#include "backends/fabric/panels.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"

enum { PLANE = 2 };

static const Stmt *only_statement(const Stmt *block)
{
    return block->statements->pdata[0];
}

static Stmt *find_loop(const Stmt *code, int origin)
{
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_FOR && stmt->origin == origin)
            return stmt;
    return NULL;
}

static Stage *with_panel_axis(Ir *ir, const Stage *stage, const Stmt *loop)
{
    Stage *result = ir_copy(ir, stage, sizeof *stage);
    Version *version = ir_copy(ir, stage->versions->pdata[0], sizeof *version);
    version->tile = stmt_duplicate(ir, version->tile);
    result->versions = ir_list(ir);
    g_ptr_array_add(result->versions, version);
    result->draft = NULL;
    Axis *axis = &result->axes[result->rank++];
    *axis = (Axis){.name = loop->variable->name,
                   .tile_first = variable_new(type_index(ir), ir_format(ir, "%s_from", loop->variable->name)),
                   .tile_end = variable_new(type_index(ir), ir_format(ir, "%s_to", loop->variable->name))};
    Stmt *cut = find_loop(version->tile, loop->origin);
    cut->value = expr_variable(axis->tile_first);
    cut->limit = expr_variable(axis->tile_end);
    return result;
}

static int count_accesses(const Stmt *code, const Region *region)
{
    int count = 0;
    FOR_EACH_EXPR (expr, code)
        count += expr->kind == EXPR_ACCESS && expr->layout->array == region->array &&
                 list_has(region->origins, GINT_TO_POINTER(expr->layout->origin));
    return count;
}

static bool depends_on(const Region *region, const Axis *axis)
{
    for (int d = 0; d < 2 * region->array->rank; d++) {
        const Expr *bound = (d % 2 ? region->last : region->first)[d / 2];
        if (!bound || expr_uses(bound, axis->tile_first) || expr_uses(bound, axis->tile_end))
            return true;
    }
    return false;
}

/* A bit for each axis along which tiles have the same box. */
static unsigned invariant_axes(const Stage *stage, const Region *region)
{
    unsigned axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        axes |= (unsigned)(region->sharing[axis] == SHARING_INVARIANT) << axis;
    return axes;
}

/* The part of the region that a panel uses, if that too is the same for a line of tiles, and moves on with the loop. */
static Region *panel_of(const Stage *stage, const GPtrArray *parts, const Region *region)
{
    FOR_EACH (Region, part, parts) {
        bool fits = part->array == region->array && part->origins->len == region->origins->len &&
                    list_has(region->origins, part->origins->pdata[0]) && !part->follows_data &&
                    part->sharing[stage->rank] != SHARING_INVARIANT;
        for (int axis = 0; axis < stage->rank; axis++)
            fits &= region->sharing[axis] != SHARING_INVARIANT || !depends_on(part, &stage->axes[axis]);
        if (fits)
            return part;
    }
    return NULL;
}

static Expr *from_inputs(Effects *of_tile, Expr *bound)
{
    Expr *outside = effects_outside_form(of_tile, bound);
    return outside && !expr_may_trap(outside) && !expr_contains(outside, EXPR_ACCESS) ? outside : NULL;
}

static bool may_be_paneled(const Stage *stage, const Region *region, const Stmt *tile, const Stmt *loop)
{
    return !region->array->written && invariant_axes(stage, region) &&
           count_accesses(loop, region) == count_accesses(tile, region);
}

static Panels *try_loop(Ir *ir, const Stage *stage, const GPtrArray *regions, const Stmt *tile, const Stmt *loop)
{
    Effects *effects = effects_of(ir, tile, tile);
    Panels panels = {loop->origin, from_inputs(effects, loop->value), from_inputs(effects, loop->limit), NULL,
                     ir_list(ir)};
    int namesakes = 0;
    FOR_EACH_STMT (stmt, tile)
        namesakes += stmt->kind == STMT_FOR && stmt->origin == loop->origin;
    if (!panels.first || !panels.end || namesakes > 1)
        return NULL;
    const GPtrArray *parts = NULL;
    bool found = false;
    FOR_EACH (Region, region, regions) {
        bool may = may_be_paneled(stage, region, tile, loop);
        if (may && !parts)
            parts = stage_regions(ir, panels.stage = with_panel_axis(ir, stage, loop));
        Region *part = may ? panel_of(stage, parts, region) : NULL;
        g_ptr_array_add(panels.regions, part);
        found |= part != NULL;
    }
    return found ? ir_copy(ir, &panels, sizeof panels) : NULL;
}

/* Every PE must come to the loop exactly once, so the band must be a plain rectangle. */
static const Stmt *iteration_of(const Stage *stage, const Stmt *tile)
{
    if (stage->rank < 1 || stage->rank > PLANE || stage->versions->len > 1 || stage->parts)
        return NULL;
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        const Stmt *loop = only_statement(tile);
        if (axis->carries || !expr_is_variable(loop->value, axis->tile_first) ||
            !expr_is_variable(loop->limit, axis->tile_end))
            return NULL;
        tile = loop->body;
    }
    return tile;
}

Panels *find_panels(Ir *ir, const Stage *stage, const GPtrArray *regions)
{
    const Stmt *tile = ((const Version *)stage->versions->pdata[0])->tile, *iteration = iteration_of(stage, tile);
    Panels *panels = NULL;
    for (guint i = 0; iteration && !panels && i < iteration->statements->len; i++) {
        const Stmt *stmt = iteration->statements->pdata[i];
        panels = stmt->canonical && !stmt->stop ? try_loop(ir, stage, regions, tile, stmt) : NULL;
    }
    return panels;
}

static Expr *of_region(Ir *ir, const Type *type, const char *macro, guint region)
{
    return expr_call(type, macro, 1, (Expr *[]){expr_index(ir, region)});
}

static guint first_paneled(const Panels *panels)
{
    guint region = 0;
    while (!panels->regions->pdata[region])
        region++;
    return region;
}

Expr *expr_has_panels(Ir *ir, const Panels *panels)
{
    return of_region(ir, type_bool(ir), "AE_HAS_PANELS", first_paneled(panels));
}

void run_in_panels(Ir *ir, const Panels *panels, const View *views, Stmt *tile)
{
    Stmt *place = find_loop(tile, panels->origin), *loop = ir_copy(ir, place, sizeof *place);
    *place = *stmt_block(ir);
    const char *name = loop->variable->name;
    Expr *from = stmt_let(place, ir_format(ir, "%s_from", name), loop->value),
         *end = stmt_let(place, "end", loop->limit);
    Stmt *turn = stmt_append(place, stmt_while(expr_binary(OP_LESS, from, end), NULL))->body;
    Expr *length = of_region(ir, type_index(ir), "AE_NEXT_PANEL", first_paneled(panels));
    loop->value = from;
    loop->limit = stmt_let(turn, ir_format(ir, "%s_to", name), expr_binary(OP_MIN, expr_add(from, length), end));
    for (guint i = 0; i < panels->regions->len; i++)
        if (panels->regions->pdata[i])
            stmt_append(turn,
                        stmt_assign(expr_variable(views[i].origin), of_region(ir, type_index(ir), "AE_ORIGIN", i)));
    stmt_append(turn, loop);
    stmt_append(turn, stmt_assign(from, loop->limit));
}
