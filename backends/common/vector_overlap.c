/* Tests, made ahead of an inner loop, of what the model could not prove: rows that take turns, pointers that rotate. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_core.h"
#include "backends/common/vector_tidy.h"

/* More tests would cost a short loop what its vectors gain. Iterations that lie so near depend on one another. */
enum { MAX_TESTS = 24, MAX_USES = 128, NEAR = 32 };

typedef struct {
    const Expr *access;
    bool stores;
    Stmt range; /* the loop, with the bounds within which the access is made */
} Use;

typedef struct {
    Effects *tile;
    GHashTable *changed; /* by the loop's body */
    GPtrArray *uses;
} Tester;

static void find_uses_in(const Tester *tester, Expr *expr, const Stmt *range, bool stores)
{
    for (int i = 0; i < expr->count; i++) {
        Stmt arm = *range;
        if (i > 0 && expr_is_lazy(expr) && expr_contains(expr->operands[i], EXPR_ACCESS))
            narrow_to_outcome(tester->tile->ir, &arm, expr->operands[0], i == 1 && !expr_is_binary(expr, OP_OR));
        find_uses_in(tester, expr->operands[i], &arm, false);
    }
    if (expr->kind == EXPR_ACCESS)
        g_ptr_array_add(tester->uses, IR_NEW(tester->tile->ir, Use, expr, stores, *range));
}

static void find_uses(const Tester *tester, const Stmt *block, const Stmt *range)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        FOR_EACH_SLOT (slot, stmt)
            find_uses_in(tester, *slot, range, slot == &stmt->target);
        FOR_EACH_BLOCK (inner, stmt) {
            Stmt arm = *range;
            if (stmt->kind == STMT_IF && !stmt_is_empty(inner))
                narrow_to_outcome(tester->tile->ir, &arm, stmt->value, inner == stmt->body);
            find_uses(tester, inner, &arm);
        }
    }
}

/* The constant number of bytes from one iteration's element to the next's, if its place is known ahead; else NULL. */
static const Expr *known_step(const Tester *tester, const Use *use)
{
    if (!has_known_address(use->access, tester->changed))
        return NULL;
    const Expr *step = access_step(use->access, use->range.variable);
    return step && step->kind == EXPR_INTEGER ? step : NULL;
}

/* In bytes, from the element that `from` has in one iteration to that which `to` has in another. */
static Expr *distance_between(const Use *from, Expr *from_counter, const Use *to, Expr *to_counter)
{
    Place a = place_of(from->access), b = place_of(to->access);
    Expr *start = expr_replace(expr_speculated(place_byte_offset(&a)), from->range.variable, from_counter);
    Expr *end = expr_replace(expr_speculated(place_byte_offset(&b)), to->range.variable, to_counter);
    return expr_collected(expr_subtract(expr_add(expr_as_index(b.base), end), expr_add(expr_as_index(a.base), start)));
}

static Expr *counter_at_end(const Tester *tester, const Use *use, bool highest)
{
    return (known_step(tester, use)->integer > 0) == highest ? expr_plus(use->range.limit, -1) : use->range.value;
}

/* Whether all that `lower` touches lies below all that `upper` does. */
static Expr *lies_below(const Tester *tester, const Use *lower, const Use *upper)
{
    Expr *gap =
        distance_between(lower, counter_at_end(tester, lower, true), upper, counter_at_end(tester, upper, false));
    return expr_binary(OP_GREATER_EQUAL, gap, expr_index(tester->tile->ir, lower->access->type->bytes));
}

/* Whether the pointer only ever holds the start of one or another of the tile's own arrays. */
static bool names_whole_array(const Tester *tester, const Expr *access)
{
    GPtrArray *objects = effects_local_targets(tester->tile, access);
    FOR_EACH_EXPR (expr, tester->tile->root) {
        if (!objects || expr->kind != EXPR_ADDRESS || !effects_may_meet(tester->tile, expr, access))
            continue;
        Place place = place_of(expr);
        if (!expr_is_integer(place_byte_offset(&place), 0))
            return false;
    }
    return objects && access->operands[0]->kind == EXPR_VARIABLE &&
           !expr_uses_any(access->operands[0], tester->changed);
}

/* NULL if it cannot be told, or is plainly not so. In a `parallel` loop an iteration can only meet itself. */
static Expr *never_meet(const Tester *tester, const Use *store, const Use *other, bool parallel)
{
    Ir *ir = tester->tile->ir;
    Expr *base = store->access->operands[0], *other_base = other->access->operands[0], *zero = expr_index(ir, 0);
    if (!expr_equal(base, other_base) && names_whole_array(tester, store->access) &&
        names_whole_array(tester, other->access))
        return expr_binary(OP_NOT_EQUAL, expr_as_index(base), expr_as_index(other_base));
    const Expr *step = known_step(tester, store), *other_step = known_step(tester, other);
    if (!step || !other_step || ABS(step->integer) < store->access->type->bytes)
        return NULL;
    Expr *distance = distance_between(store, zero, other, zero);
    if (step->integer == other_step->integer && store->access->type == other->access->type) {
        if (parallel)
            return expr_binary(OP_NOT_EQUAL, distance, zero);
        if (distance->kind == EXPR_INTEGER && ABS(distance->integer) <= NEAR * ABS(step->integer))
            return distance->integer ? NULL : expr_bool(ir, true);
    }
    return expr_or(lies_below(tester, store, other), lies_below(tester, other, store));
}

/* A pointer that the loop declares may be a copy, of which the tile knows nothing. */
static bool lead_apart(const Tester *tester, const Expr *access, const Expr *other)
{
    return !expr_uses_any(access->operands[0], tester->changed) &&
           !expr_uses_any(other->operands[0], tester->changed) && !effects_may_meet(tester->tile, access, other);
}

static Expr *condition_for(Effects *tile, const Stmt *loop, bool parallel)
{
    Tester tester = {tile, stmt_changed(tile->ir, loop->body), ir_list(tile->ir)};
    find_uses(&tester, loop->body, loop);
    if (tester.uses->len > MAX_USES)
        return NULL;
    GHashTable *tests = expr_table(tile->ir);
    Expr *all = expr_bool(tile->ir, true);
    FOR_EACH (Use, store, tester.uses)
        FOR_EACH (Use, other, tester.uses) {
            if (!store->stores || (parallel && other->stores) || !accesses_may_overlap(store->access, other->access) ||
                lead_apart(&tester, store->access, other->access))
                continue;
            Expr *test = never_meet(&tester, store, other, parallel);
            if (!test || expr_is_integer(test, false) || g_hash_table_size(tests) == MAX_TESTS)
                return NULL;
            if (g_hash_table_add(tests, test))
                all = expr_and(all, test);
        }
    return all;
}

Expr *independence_condition(Effects *tile, const Stmt *loop)
{
    return condition_for(tile, loop, false);
}

Expr *repeatability_condition(Effects *tile, const Stmt *loop)
{
    return condition_for(tile, loop, true);
}
