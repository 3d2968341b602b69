/* Drafts border loops and flat loops again, in the terms of the grids that they belong to. */
#include "aecute/plan/reshape.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/grid.h"
#include "aecute/plan/residence.h"

enum { MOST_PARTS = 12 };

static bool pitches_change(const Grid *grid, GHashTable *changed)
{
    for (int d = 0; d < grid->rank; d++)
        if (expr_uses_any(grid->pitches[d], changed))
            return true;
    return false;
}

/* A guess, since no result rests on it: they have one name, or are pointers that may be swapped. */
static bool may_be_one(const Array *flat, const Array *other, GHashTable *changed)
{
    if (flat->hoisted || flat->table || other->rank < 2 || other->table || flat->element != other->element)
        return false;
    return g_str_equal(flat->name, other->name) ||
           (expr_uses_any(flat->base, changed) && expr_uses_any(other->base, changed));
}

static bool find_grid(Ir *ir, const Stmt *code, const Stage *stage, Grid *grid)
{
    GHashTable *changed = stmt_changed(ir, code);
    FOR_EACH (Array, flat, stage->arrays)
        FOR_EACH_STMT (stmt, code)
            for (guint i = 0; stmt->kind == STMT_STAGE && i < stmt->stage->arrays->len; i++) {
                const Array *other = stmt->stage->arrays->pdata[i];
                if (may_be_one(flat, other, changed) && describe_grid(stmt->stage, other, grid) &&
                    !pitches_change(grid, changed))
                    return true;
            }
    return false;
}

static Stmt *stmt_stage(Ir *ir, Stage *stage)
{
    return IR_NEW(ir, Stmt, .kind = STMT_STAGE, .at = stage->at, .stage = stage);
}

/* NULL if the new loop cannot be resident. */
static Stage *redraft(const Plan *plan, const Stage *stage, const Stmt *loop)
{
    Stage *result = build_stage(draft_stage(plan->planner, loop), loop);
    result->number = stage->number;
    result->at = stage->at;
    return result->rank && stage_can_reside(result) ? result : NULL;
}

/* As the user would have written it, so that the passes know what cannot wrap. */
static Stmt *user_loop(const Type *type, const char *name, Expr *first, Expr *end)
{
    Stmt *loop = stmt_for(variable_new(type, name), expr_convert(type, first), expr_convert(type, end), NULL);
    loop->canonical = false;
    return loop;
}

static Expr *divides(Expr *divisor, Expr *value)
{
    Expr *zero = expr_integer(value->type, 0);
    return expr_and(expr_binary(OP_GREATER, divisor, zero),
                    expr_binary(OP_EQUAL, expr_binary(OP_REMAINDER, value, divisor), zero));
}

/* Only the launch can tell whether the loop covers whole rows. */
static Stmt *as_nest(const Plan *plan, Stage *stage, const Stmt *loop, const Grid *grid)
{
    Ir *ir = plan->planner->ir;
    const Type *type = loop->variable->type;
    if (stage->rank != 1 || !expr_is_integer(loop->step, 1) || type->kind != TYPE_INTEGER ||
        type->bytes < (int)sizeof(int) || (loop->compare != OP_LESS && loop->compare != OP_LESS_EQUAL))
        return NULL;
    Expr *first = expr_as_index(loop->value), *end = expr_plus(expr_as_index(loop->limit), loop->compare != OP_LESS);
    Expr *const *pitches = grid->pitches, *trips = expr_subtract(end, first);
    const Expr *beyond_a_row = expr_collected(expr_subtract(trips, pitches[grid->rank - 2]));
    if (beyond_a_row->kind == EXPR_INTEGER && beyond_a_row->integer <= 0)
        return NULL;
    Expr *whole = expr_and(expr_and(divides(pitches[0], first), divides(pitches[0], end)),
                           expr_binary(OP_GREATER, trips, pitches[0]));
    Stmt *nest =
        user_loop(type, "row", expr_binary(OP_DIVIDE, first, pitches[0]), expr_binary(OP_DIVIDE, end, pitches[0]));
    Stmt *inner = nest;
    Expr *index = expr_multiply(expr_variable(nest->variable), expr_convert(type, pitches[0]));
    for (int d = 1; d < grid->rank; d++) {
        whole = expr_and(whole, divides(pitches[d], pitches[d - 1]));
        inner = stmt_append(inner->body, user_loop(type, d + 1 < grid->rank ? "row" : "column", expr_index(ir, 0),
                                                   expr_binary(OP_DIVIDE, pitches[d - 1], pitches[d])));
        index = expr_add(index, expr_multiply(expr_variable(inner->variable), expr_convert(type, pitches[d])));
    }
    stmt_append(inner->body, stmt_declare(loop->variable, index));
    stmt_extend(inner->body, stmt_duplicate(ir, loop->body));
    Stage *rows = redraft(plan, stage, nest);
    if (rows && expr_is_integer(whole, true))
        return stmt_stage(ir, rows);
    return rows && !expr_is_integer(whole, false) ? stmt_if(whole, stmt_stage(ir, rows), stmt_stage(ir, stage)) : NULL;
}

typedef struct {
    const Grid *grid;
    Effects *of_loop, *of_kernel;
} Splitter;

/* Opens the sums and products that cannot wrap. */
static Expr *widened(Expr *expr)
{
    const Type *type = expr->type;
    bool is_exact = type->kind == TYPE_INTEGER && (type->is_signed || type->bytes == 8);
    if (is_exact && expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER &&
        (type->bytes == 8 || type_contains(type, expr->operands[0]->type)))
        return widened(expr->operands[0]);
    if (is_exact && expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY)
        return expr_binary(expr->op, widened(expr->operands[0]), widened(expr->operands[1]));
    return expr_as_index(expr);
}

/* Any split gives the same address. This one leaves `*index` within a row, if the user's did. */
static const Polynomial *take_rows(const Polynomial **index, const Polynomial *pitch)
{
    Ring *ring = pitch->ring;
    const Polynomial *rows = polynomial_constant(ring, 0);
    for (int i = 0; i < (*index)->count; i++) {
        Term term = (*index)->terms[i], part;
        if (!term.degree && !pitch->terms[0].degree)
            term.coefficient -= term.coefficient % pitch->terms[0].coefficient;
        if (term.coefficient && term_divide(&term, &pitch->terms[0], &part))
            rows = polynomial_add(rows, 1, polynomial_term(ring, part));
    }
    const Polynomial *rest = polynomial_add(*index, -1, polynomial_multiply(rows, pitch));
    if (rest && rest->count == 1 && !rest->terms[0].degree && rest->terms[0].coefficient < 0) {
        rows = polynomial_add(rows, -1, polynomial_constant(ring, 1));
        rest = polynomial_add(rest, 1, pitch);
    }
    *index = rest;
    return rows;
}

static Expr *split_at_pitches(Expr *expr, void *context)
{
    const Splitter *splitter = context;
    if (expr->kind != EXPR_ACCESS || expr->layout->rank != 1 || expr->layout->bytes[0] != expr->type->bytes)
        return expr;
    Place place = place_of(expr);
    Expr *flat = effects_expand(splitter->of_loop, place.subscripts[0].index);
    if (!expr_is_integer(place.subscripts[0].pitch, 1) || place.members[0] || place.members[1] ||
        !expr_uses_any(flat, splitter->of_loop->changed))
        return expr;
    Ring *ring = ring_new(expr->type->ir);
    const Polynomial *index = polynomial_of(ring, widened(effects_expand(splitter->of_kernel, flat)));
    Expr *const *pitches = splitter->grid->pitches;
    for (place.rank = 0; place.rank < splitter->grid->rank; place.rank++) {
        const Polynomial *pitch = polynomial_of(ring, pitches[place.rank]), *along = index;
        if (place.rank + 1 < splitter->grid->rank && (!pitch->count || !(along = take_rows(&index, pitch)) || !index))
            return expr;
        Expr *extent = place.rank + 1 == splitter->grid->rank ? pitches[place.rank - 1] : expr_index(ring->ir, 0);
        place.subscripts[place.rank] =
            (Subscript){polynomial_expr(along), pitches[place.rank], extent, expr->type->bytes};
    }
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static Stmt *innermost_body(Stmt *loop)
{
    Stmt *only = loop->body->statements->len == 1 ? loop->body->statements->pdata[0] : NULL;
    return only && only->kind == STMT_FOR && only->declares && !only->stop ? innermost_body(only) : loop->body;
}

static bool is_part(const Stmt *stmt)
{
    return stmt->kind != STMT_DECLARE;
}

guint count_parts(Ir *ir, const Stmt *body)
{
    guint parts = 0;
    FOR_EACH (Stmt, stmt, body->statements) {
        if (is_part(stmt) ? stmt_assigned_variables(ir, stmt)->len : stmt->variable->storage == STORAGE_OBJECT)
            return 1;
        parts += is_part(stmt);
    }
    return parts && parts <= MOST_PARTS ? parts : 1;
}

/* Then it does not matter which of them comes last to a corner. */
static bool store_one_constant(Ir *ir, Stmt *loop)
{
    const Expr *value = NULL;
    FOR_EACH (Stmt, stmt, innermost_body(loop)->statements) {
        if (stmt->value && expr_contains(stmt->value, EXPR_ACCESS))
            return false;
        if (!is_part(stmt))
            continue;
        if (stmt->kind != STMT_ASSIGN || (value && !expr_equal(value, stmt->value)) ||
            expr_uses_any(stmt->value, stmt_changed(ir, loop)))
            return false;
        for (int i = 1; i < stmt->target->count; i++)
            if (expr_contains(stmt->target->operands[i], EXPR_ACCESS))
                return false;
        value = stmt->value;
    }
    return true;
}

static bool stores_cells(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->hoisted && array->written)
            return true;
    return false;
}

/* As from one border of a grid to the other. */
static bool copies_within(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (!array->hoisted && array->read && array->written && array->rank > stage->rank)
            return true;
    return false;
}

static Stmt *as_borders(const Plan *plan, const Stage *stage, Stmt *loop, const Grid *grid, GHashTable *parts)
{
    Ir *ir = plan->planner->ir;
    guint count = count_parts(ir, innermost_body(loop));
    Stmt *control = stmt_block(ir);
    for (guint wanted = 0; wanted < count; wanted++) {
        Stmt *own = stmt_duplicate(ir, loop), *body = innermost_body(own);
        guint part = 0;
        FOR_EACH (Stmt, stmt, body->statements)
            if (count > 1 && is_part(stmt) && part++ != wanted)
                g_ptr_array_remove(body->statements, stmt);
        if (grid)
            stmt_rewrite(own, split_at_pitches, &(Splitter){grid, effects_of(ir, own, own), plan->planner->effects});
        Stage *result = redraft(plan, stage, own);
        if (!result || stores_cells(result))
            return NULL;
        if ((count > 1 || copies_within(stage)) && !store_one_constant(ir, loop))
            g_hash_table_add(parts, result);
        stmt_append(control, stmt_stage(ir, result));
    }
    return control;
}

static bool has_flat_array(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (!array->hoisted && array->rank == 1)
            return true;
    return false;
}

static Stmt *reshape(const Plan *plan, const Stmt *code, Stage *stage, GHashTable *parts)
{
    int highest = 0, own = 0;
    FOR_EACH_STMT (stmt, code)
        highest = stmt->kind == STMT_STAGE ? MAX(highest, stmt->stage->rank) : highest;
    Stmt *loop = stage->original->statements->len == 1 ? stage->original->statements->pdata[0] : NULL;
    FOR_EACH_STMT (stmt, stage->original)
        own += stmt_is_loop(stmt);
    if (own >= highest || !loop || loop->kind != STMT_FOR || loop->stop)
        return NULL;
    Grid grid;
    bool has_grid = find_grid(plan->planner->ir, code, stage, &grid);
    bool is_flat = has_grid && has_flat_array(stage);
    Stmt *nest = is_flat && loop->declares ? as_nest(plan, stage, loop, &grid) : NULL;
    if (nest || (!is_flat && !copies_within(stage) && count_parts(plan->planner->ir, innermost_body(loop)) < 2))
        return nest;
    return as_borders(plan, stage, loop, has_grid ? &grid : NULL, parts);
}

void reshape_stages(const Plan *plan, Stmt *code, const Reshaper *reshaper)
{
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_STAGE && !g_hash_table_contains(reshaper->replacements, stmt->stage))
            g_hash_table_insert(reshaper->replacements, stmt->stage, reshape(plan, code, stmt->stage, reshaper->parts));
    FOR_EACH_STMT (stmt, code) {
        const Stmt *replacement =
            stmt->kind == STMT_STAGE ? g_hash_table_lookup(reshaper->replacements, stmt->stage) : NULL;
        if (replacement)
            *stmt = *stmt_duplicate(plan->planner->ir, replacement);
    }
}
