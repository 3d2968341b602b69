/* What the rest of a kernel reads of an array that is not needed after it. */
#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/regions.h"
#include "aecute/plan/scratch.h"
#include "aecute/plan/sweep.h"

typedef struct {
    const Sweep *sweep;
    const Channel *channel;
    Effects *effects;
    GHashTable *flat;    /* the shapes of the arrays whose subscripts were taken apart */
    GPtrArray *counting; /* Stmt: the loops around the statement in hand that count up from a constant */
    Expr *holds;         /* what the needs rest on */
    bool passed, repeated;
    bool skipped;                        /* the search has left a branch around the sweep */
    bool sees_earlier_run;               /* a load after the sweep may want what this run of it has not stored */
    bool other_names, other_names_after; /* loads through other pointers follow: at all, and within the same turn */
    unsigned needs;
} Search;

/* The channel's own element, or the same in the row that many before, if rows take turns. */
static Expr *element_in_turn(const Channel *channel, int back)
{
    return back ? channel->above[back] : channel->own;
}

static bool leads_to_scratch(const Planner *planner, Expr *base)
{
    return g_ptr_array_find_with_equal_func(planner->scratch, effects_expand(planner->effects, base), expr_equal,
                                            NULL) ||
           (base->kind == EXPR_VARIABLE && base->variable->storage == STORAGE_OBJECT &&
            g_hash_table_contains(planner->effects->changed, base->variable));
}

static bool is_sweep(const Sweep *sweep, const Stmt *stmt)
{
    return stmt_is_loop(stmt) && stmt->origin == sweep->loops[ROWS]->stmt->origin;
}

static bool moves_after_sweep(const Sweep *sweep, const Stmt *body, const Variable *pointer)
{
    GHashTable *within = NULL;
    FOR_EACH_STMT (stmt, body) {
        if (within && stmt_defined(stmt) == pointer && !g_hash_table_contains(within, stmt))
            return true;
        if (within || !is_sweep(sweep, stmt))
            continue;
        within = ir_table(sweep->ir);
        FOR_EACH_STMT (inner, stmt)
            g_hash_table_add(within, inner);
    }
    return !within;
}

/* AE_SCRATCH means what the pointer leads to on exit. Only the kernel as it was written shows all its moves. */
static bool ends_as_scratch(const Sweep *sweep, const Expr *pointer)
{
    const Plan *plan = sweep->planner->plan;
    if (!plan || moves_after_sweep(sweep, plan->kernel->body, pointer->variable))
        return false;
    FOR_EACH (Stmt, prefix, plan->kernel->body->statements)
        if (stmt_is_annotation(prefix, ANNOTATION_SCRATCH) &&
            g_ptr_array_find_with_equal_func(prefix->arguments, pointer, expr_equal, NULL))
            return true;
    return false;
}

static bool is_scratch(const Sweep *sweep, const Expr *access)
{
    const Planner *planner = sweep->planner;
    Expr *base = access->operands[0];
    if (turns_of(sweep, access) == 1 || sweep->picker)
        return leads_to_scratch(planner, base->kind == EXPR_ACCESS ? base->operands[0] : base);
    bool all_sources = true;
    FOR_EACH (Expr, source, effects_sources(planner->effects, base))
        all_sources = all_sources && leads_to_scratch(planner, source);
    return !moves_after_sweep(sweep, planner->body, base->variable) && (all_sources || ends_as_scratch(sweep, base));
}

static bool is_same(const Search *search, Expr *a, Expr *b)
{
    return expr_is_integer(expr_collected(expr_subtract(a, b)), 0) && !expr_uses_any(a, search->effects->assigned) &&
           !expr_contains(a, EXPR_ACCESS);
}

/* The last element that is stored. */
static Expr *corner_of(const Sweep *sweep, const Channel *channel, int back)
{
    return sweep_at(sweep, element_in_turn(channel, back), expr_plus(sweep->end[ROWS], -1),
                    expr_plus(sweep->end[COLUMNS], -1));
}

/* However its subscripts are written. */
static bool is_corner(const Search *search, const Expr *load, const Expr *corner)
{
    Place place = place_of(load), last = place_of(corner);
    return load->type == corner->type && place.base->kind == EXPR_VARIABLE && expr_equal(place.base, last.base) &&
           is_same(search, place_byte_offset(&place), place_byte_offset(&last));
}

/* A constant that the index is never below, or NULL. */
static Expr *least_index(const Search *search, Expr *index)
{
    FOR_EACH (Stmt, loop, search->counting) {
        Expr *rest = expr_collected(expr_subtract(index, expr_as_index(expr_variable(loop->variable))));
        if (rest->kind == EXPR_INTEGER)
            return expr_add(rest, expr_as_index(loop->value));
    }
    return NULL;
}

/* In a flat array, `h[m * w + j]` lies in the row before if j is small enough. */
static bool stays_in_last_row(Search *search, const Channel *channel, const Expr *corner, Expr *column)
{
    Place place = place_of(corner);
    Expr *least = least_index(search, column);
    if (!least || place.rank != 2 || channel->dimension[ROWS] != 0 ||
        MIN(channel->slope[ROWS], channel->slope[COLUMNS]) < 0)
        return false;
    Expr *reach =
        expr_multiply(expr_subtract(place.subscripts[1].index, least), subscript_stride(&place.subscripts[1]));
    search->holds = expr_and(search->holds, expr_binary(OP_LESS, reach, subscript_stride(&place.subscripts[0])));
    return true;
}

/* Whether the load is certain to lie in a corner, or else in the last row or the last column of a matrix; or 0. */
static unsigned lines_of(Search *search, const Channel *channel, const Expr *load)
{
    if (channel->dimension[COLUMNS] < 0)
        return 0;
    for (int back = 0; back < channel->turns; back++)
        if (is_corner(search, load, corner_of(search->sweep, channel, back)))
            return NEEDS_CORNER;
    const Expr *corner = corner_of(search->sweep, channel, 0);
    int row = MAX(channel->dimension[ROWS], channel->parity), column = channel->dimension[COLUMNS];
    if (row < 0 || !expr_equal(access_shape(load), access_shape(corner)))
        return 0;
    Expr *indices[MAX_RANK], *last[MAX_RANK];
    access_indices(load, indices);
    access_indices(corner, last);
    bool in_row = channel->parity < 0 && is_same(search, indices[row], last[row]);
    bool in_column = is_same(search, indices[column], last[column]);
    if (in_row != in_column && g_hash_table_contains(search->flat, access_shape(load)) &&
        !(in_row ? stays_in_last_row(search, channel, corner, indices[column]) : row < column))
        return 0;
    if (!in_column)
        return in_row ? NEEDS_LAST_ROW : 0;
    if (channel->parity >= 0)
        return NEEDS_CORNER;
    return (in_row ? NEEDS_LAST_ROW : 0) | NEEDS_LAST_COLUMN;
}

/* Of rows that take turns, only the last is certain to have been stored. */
static bool is_in_box(Search *search, const Channel *channel, const Expr *load)
{
    const Sweep *sweep = search->sweep;
    if (channel->turns == 1 || channel->copied)
        return lines_of(search, channel, load);
    if (channel->parity >= 0)
        return is_corner(search, load, corner_of(sweep, channel, 0));
    return !sweep->picker && search->passed && is_corner(search, load, corner_of(sweep, channel, 1)) &&
           !moves_after_sweep(sweep, sweep->planner->body, load->operands[0]->variable);
}

/* The stage's own guard covers the other matrices that it stores, and C's rules of aliasing cover other types. */
static bool may_be_another_name(Search *search, const Expr *load)
{
    const Type *stored = search->channel->own->type;
    FOR_EACH (Channel, other, search->sweep->channels)
        if (is_in_box(search, other, load))
            return false;
    bool is_local = true;
    for (int back = 0; back < search->channel->turns; back++)
        is_local = is_local && effects_local_targets(search->effects, element_in_turn(search->channel, back));
    return !effects_local_targets(search->effects, load) && !is_local &&
           (MIN(load->type->bytes, stored->bytes) == 1 ||
            (load->type->kind == stored->kind && load->type->bytes == stored->bytes));
}

static void note_load(Search *search, const Expr *load)
{
    bool meets = false;
    for (int back = 0; back < search->channel->turns; back++)
        meets |= effects_may_meet(search->effects, load, element_in_turn(search->channel, back));
    if (!meets) {
        bool may_meet = may_be_another_name(search, load);
        search->other_names |= may_meet;
        search->other_names_after |= may_meet && search->passed;
        return;
    }
    unsigned lines = search->passed ? lines_of(search, search->channel, load) : 0;
    search->needs |= lines & NEEDS_LAST_ROW ? NEEDS_LAST_ROW : lines ? lines : NEEDS_ALL;
    /* The last row of a smaller run lies within a larger one's, and only its corner is certain to be stored anew. */
    search->sees_earlier_run |=
        search->skipped || !(lines == NEEDS_CORNER || lines == (NEEDS_LAST_ROW | NEEDS_LAST_COLUMN));
}

static bool holds_sweep(const Search *search, const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        if (is_sweep(search->sweep, inner))
            return true;
    return false;
}

static bool counts_up(const Stmt *loop)
{
    return loop->kind == STMT_FOR && loop->value->kind == EXPR_INTEGER && expr_is_integer(loop->step, 1) &&
           (loop->compare == OP_LESS || loop->compare == OP_LESS_EQUAL) &&
           loop->variable->type->bytes >= (int)sizeof(int);
}

static void search_block(Search *search, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (!search->passed && stmt_is_loop(stmt) && holds_sweep(search, stmt)) {
            search->passed = is_sweep(search->sweep, stmt);
            if (search->passed)
                continue;
            search->repeated = true;
        }
        FOR_EACH_SLOT (slot, stmt)
            FOR_EACH_PART (load, *slot)
                if (load->kind == EXPR_ACCESS && load != stmt->target && load->type->kind != TYPE_POINTER &&
                    (search->passed || search->repeated))
                    note_load(search, load);
        if (counts_up(stmt))
            g_ptr_array_add(search->counting, stmt);
        FOR_EACH_BLOCK (inner, stmt) {
            bool had_passed = search->passed;
            search_block(search, inner);
            search->skipped |= stmt->kind != STMT_BLOCK && search->passed && !had_passed;
        }
        g_ptr_array_remove(search->counting, stmt);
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
    return !search->sees_earlier_run;
}

/* Makes the stage require that no other pointer leads into scratch. Where data decides the sizes in a batch, that
 * cannot be tested on entry, and the sizes are taken not to lie in the matrix that each turn overwrites. */
static bool rule_out_other_names(const Search *search)
{
    const Sweep *sweep = search->sweep;
    Expr *apart = scratch_is_apart(sweep->planner->plan);
    if (apart)
        stmt_append(sweep->setup, stmt_require(apart, "a scratch array overlaps one that the kernel uses elsewhere"));
    return apart || !search->other_names_after;
}

unsigned later_needs(const Sweep *sweep, const Channel *channel, bool loads_inside)
{
    const Planner *planner = sweep->planner;
    for (int back = 0; back < channel->turns; back++)
        if (!is_scratch(sweep, element_in_turn(channel, back)) || channel->own->type->kind == TYPE_POINTER)
            return NEEDS_ALL;
    Stmt *body = stmt_duplicate(sweep->ir, planner->body);
    widen_indices(sweep->ir, body, &(IndexRules){0});
    GHashTable *flat = split_subscripts(sweep->ir, body, &(IndexRules){0});
    Search search = {sweep,
                     channel,
                     effects_of(sweep->ir, body, body),
                     flat,
                     ir_list(sweep->ir),
                     .holds = expr_bool(sweep->ir, true)};
    search_block(&search, body);
    if (!search.passed || search.needs & NEEDS_ALL || (search.repeated && !repeats_alike(&search, loads_inside)))
        return NEEDS_ALL;
    /* One row costs less to store than to test. */
    if (search.other_names && (channel->dimension[ROWS] < 0 || !rule_out_other_names(&search)))
        return NEEDS_ALL;
    if (!expr_is_integer(search.holds, true))
        stmt_append(sweep->setup,
                    stmt_require(search.holds, "the last row of a scratch matrix is read from before its start"));
    return search.needs;
}
