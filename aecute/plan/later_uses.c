/* What the rest of a kernel reads of an array that is not needed after it. */
#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/sweep.h"

typedef struct {
    const Sweep *sweep;
    const Channel *channel;
    Expr *corner; /* the last element that is stored */
    Effects *effects;
    bool passed, repeated, beside_corner;
    unsigned needs;
} Search;

static bool is_scratch(const Planner *planner, const Expr *access)
{
    const Expr *base = access->operands[0];
    base = base->kind == EXPR_ACCESS ? base->operands[0] : base;
    return g_ptr_array_find_with_equal_func(planner->scratch, base, expr_equal, NULL) ||
           (base->kind == EXPR_VARIABLE && base->variable->storage == STORAGE_OBJECT &&
            g_hash_table_contains(planner->effects->changed, base->variable));
}

static bool is_same(const Search *search, Expr *a, Expr *b)
{
    return expr_is_integer(expr_collected(expr_subtract(a, b)), 0) && !expr_uses_any(a, search->effects->assigned) &&
           !expr_contains(a, EXPR_ACCESS);
}

static unsigned needs_of(Search *search, const Expr *load)
{
    const Channel *channel = search->channel;
    if (channel->dimension[ROWS] < 0 || channel->dimension[COLUMNS] < 0)
        return NEEDS_ALL;
    if (!expr_equal(access_shape(load), access_shape(search->corner))) {
        Place place = place_of(load), corner = place_of(search->corner);
        bool is_corner = load->type == search->corner->type && place.base->kind == EXPR_VARIABLE &&
                         expr_equal(place.base, corner.base) &&
                         is_same(search, place_byte_offset(&place), place_byte_offset(&corner));
        return is_corner ? NEEDS_LAST_ROW : NEEDS_ALL;
    }
    Expr *indices[MAX_RANK], *last[MAX_RANK];
    access_indices(load, indices);
    access_indices(search->corner, last);
    bool is_last[2];
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        is_last[axis] = is_same(search, indices[channel->dimension[axis]], last[channel->dimension[axis]]);
    search->beside_corner |= !is_last[ROWS] || !is_last[COLUMNS];
    return is_last[ROWS] ? NEEDS_LAST_ROW : is_last[COLUMNS] ? NEEDS_LAST_COLUMN : NEEDS_ALL;
}

static bool holds_sweep(const Search *search, const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        if (stmt_is_loop(inner) && inner->origin == search->sweep->loops[ROWS]->stmt->origin)
            return true;
    return false;
}

static void search_block(Search *search, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (!search->passed && stmt_is_loop(stmt) && holds_sweep(search, stmt)) {
            search->passed = stmt->origin == search->sweep->loops[ROWS]->stmt->origin;
            if (search->passed)
                continue;
            search->repeated = true;
        }
        FOR_EACH_SLOT (slot, stmt)
            FOR_EACH_PART (load, *slot)
                if (load->kind == EXPR_ACCESS && load != stmt->target && load->type->kind != TYPE_POINTER &&
                    (search->passed || search->repeated) &&
                    effects_may_meet(search->effects, load, search->channel->own))
                    search->needs |= search->passed ? needs_of(search, load) : NEEDS_ALL;
        FOR_EACH_BLOCK (inner, stmt)
            search_block(search, inner);
    }
}

/* Whether another run of the sweep reads only a border that no run stores to. */
static bool repeats_alike(const Search *search, bool loads_inside)
{
    const Sweep *sweep = search->sweep;
    const Channel *channel = search->channel;
    if (loads_inside || channel->dimension[ROWS] < 0 || channel->dimension[COLUMNS] < 0)
        return false;
    Expr *first = sweep_at(sweep, channel->own, sweep->first[ROWS], sweep->first[COLUMNS]);
    FOR_EACH_PART (part, first)
        if (part->kind == EXPR_VARIABLE && (g_hash_table_contains(search->effects->changed, part->variable) ||
                                            !stmt_reads(sweep->planner->body, part->variable)))
            return false;
    /* The last row of a smaller run lies within a larger one's, and only its corner is certain to be stored anew. */
    return !search->beside_corner;
}

unsigned later_needs(const Sweep *sweep, const Channel *channel, bool loads_inside)
{
    const Planner *planner = sweep->planner;
    if (!is_scratch(planner, channel->own) || channel->above || channel->own->type->kind == TYPE_POINTER)
        return NEEDS_ALL;
    Stmt *body = stmt_duplicate(sweep->ir, planner->body);
    widen_indices(sweep->ir, body, &(IndexRules){0});
    Search search = {
        .sweep = sweep,
        .channel = channel,
        .corner = sweep_at(sweep, channel->own, expr_plus(sweep->end[ROWS], -1), expr_plus(sweep->end[COLUMNS], -1)),
        .effects = effects_of(sweep->ir, body, body)};
    search_block(&search, body);
    return search.passed && (!search.repeated || repeats_alike(&search, loads_inside)) ? search.needs : NEEDS_ALL;
}
