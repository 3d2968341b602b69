/* Normalises a loop and models it, and moves what that had to assume to the front, as requirements. */
#include "aecute/plan/draft.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"

#include "aecute/model/bounds.h"
#include "aecute/model/rows.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

enum { DEEPEST_ASSUMPTION = 7 };

/* Sizes that the control derives from others are written out, so that the model sees how they are related. */
static void substitute_outer_definitions(const Planner *planner, Stmt *block)
{
    GHashTable *values = ir_table(planner->ir);
    for (bool found = true; found;) {
        found = false;
        FOR_EACH (Variable, variable, stmt_free_variables(planner->ir, block)) {
            Expr *value = g_hash_table_lookup(planner->effects->definitions, variable);
            if (value && value->type->kind == TYPE_INTEGER && !expr_may_trap(value) &&
                !expr_contains(value, EXPR_CALL) && !expr_uses_any(value, planner->effects->assigned) &&
                !expr_uses_any(effects_expand(planner->effects, value), planner->effects->definitions))
                found |= g_hash_table_insert(values, variable, value);
        }
        stmt_substitute(block, values);
    }
}

/* What stands before and after the loop itself runs on the host. */
static void divide(Draft *draft, const Stmt *block)
{
    Ir *ir = draft->planner->ir;
    guint end = block->statements->len;
    while (end > 0 && !stmt_has_loop(block->statements->pdata[end - 1]))
        end--;
    Stmt *after = stmt_block(ir);
    bool leading = true;
    for (guint i = 0; i < block->statements->len; i++) {
        Stmt *stmt = block->statements->pdata[i];
        bool declares_scalar = stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_VALUE;
        leading = leading && (declares_scalar || stmt->kind == STMT_REQUIRE);
        stmt_append(i >= end ? after : leading && declares_scalar ? draft->setup : draft->core, stmt);
    }
    stmt_extend(after, draft->finish);
    draft->finish = after;
}

/* What earlier attempts have shown must not be assumed. */
typedef struct {
    IndexRules rules;
    GPtrArray *whole;      /* as in the rules */
    GPtrArray *unassuming; /* origins of loops */
} Caution;

static void require_modest_inputs(Draft *draft, const Model *model, GHashTable *required)
{
    Ir *ir = model->ir;
    FOR_EACH (Symbol, symbol, model->symbols) {
        if (symbol->kind != SYMBOL_INPUT || symbol->expr->type->bytes < 8 || !g_hash_table_add(required, symbol->expr))
            continue;
        Expr *value = expr_speculated(symbol->expr);
        Expr *modest = expr_binary(OP_LESS_EQUAL, value, expr_integer(value->type, INPUT_LIMIT));
        if (value->type->is_signed)
            modest = expr_and(expr_binary(OP_GREATER_EQUAL, value, expr_integer(value->type, -INPUT_LIMIT)), modest);
        const Expr *named = symbol->expr;
        while (named->kind == EXPR_CONVERT)
            named = named->operands[0];
        const char *subject =
            named->count ? "a value computed from the sizes" : ir_format(ir, "'%s'", describe_expr(named));
        stmt_append(draft->setup,
                    stmt_require(modest, ir_format(ir, "%s is too large for a bound or a subscript", subject)));
    }
}

/* A size that could reach the limit of its type is beyond any array that a mask would keep a loop from. */
static bool is_limit_of_type(Expr *value, const Site *site)
{
    const Polynomial *polynomial = polynomial_of(ring_new(value->type->ir), value);
    const Term *last = polynomial->count ? &polynomial->terms[polynomial->count - 1] : NULL;
    bool of_counter = site->stmt && site->stmt->kind == STMT_REQUIRE && site->stmt->origin;
    return last && last->degree == 0 && last->coefficient >= (of_counter ? INT8_MAX : INT32_MAX) / 2;
}

/* Appends to `tests` a requirement that `value` is not negative wherever the site is reached. Where data decides that,
 * the test could fail for no reason: think of `a[i - 1]` under a mask that is never set at 0. */
static bool lift(Model *model, Expr *value, const Site *site, const char *reason, Stmt *tests)
{
    if (is_never_negative(model, value, site))
        return true;
    Interval least;
    bool adds_up;
    if (!polynomial_least(model, value, site, &least, &adds_up) ||
        (site->doubt >= 0 && !adds_up && !is_limit_of_type(value, site)))
        return false;
    Expr *holds =
        expr_or(expr_not(least.nonempty), expr_binary(OP_GREATER_EQUAL, least.first, expr_index(model->ir, 0)));
    if (expr_is_integer(holds, false))
        return false;
    FOR_EACH (Stmt, test, tests->statements)
        if (expr_equal(test->value, holds))
            return true;
    stmt_append(tests, stmt_require(holds, reason));
    return true;
}

static bool lift_condition(Model *model, const Expr *condition, const Site *site, const char *reason, Stmt *tests)
{
    if (expr_is_binary(condition, OP_AND))
        return lift_condition(model, condition->operands[0], site, reason, tests) &&
               lift_condition(model, condition->operands[1], site, reason, tests);
    if (!expr_is_binary(condition, OP_GREATER_EQUAL) || condition->operands[0]->type != type_index(model->ir))
        return expr_is_integer(condition, true);
    Expr *value = expr_collected(expr_subtract(condition->operands[0], condition->operands[1]));
    Expr *expanded = effects_expand(model->effects, value);
    return !expr_contains(expanded, EXPR_ACCESS) && !expr_uses_any(expanded, model->effects->assigned) &&
           lift(model, value, site, reason, tests);
}

/* Any other term is bounded only by its type, and a test of that would fail for a sound program. */
static bool is_affine_in_counters(const Model *model, const Expr *condition)
{
    if (condition->kind != EXPR_BINARY || condition->operands[0]->type->kind == TYPE_BOOL)
        return condition->count < 2 || (is_affine_in_counters(model, condition->operands[0]) &&
                                        is_affine_in_counters(model, condition->operands[1]));
    Expr *difference = expr_as_index(expr_subtract(condition->operands[0], condition->operands[1]));
    FOR_EACH (Expr, leaf, polynomial_of(ring_new(model->ir), difference)->ring->leaves)
        if (expr_uses_any(leaf, model->effects->changed) &&
            (leaf->kind != EXPR_VARIABLE || g_hash_table_contains(model->effects->definitions, leaf->variable)))
            return false;
    return true;
}

static Expr *drop_lifted_check(Expr *expr, void *lifted)
{
    return expr->kind == EXPR_CHECKED && g_hash_table_contains(lifted, expr->check) ? expr->operands[0] : expr;
}

/* Macros such as MAX repeat an access under a condition. */
static bool is_implied(const Model *model, const Site *site)
{
    FOR_EACH (Site, other, model->marks)
        if (site->doubt >= 0 && other->doubt < 0 && other->stmt->kind == STMT_REQUIRE &&
            expr_equal(other->stmt->value, site->stmt->value) &&
            isl_set_is_subset(site->domain, other->domain) == isl_bool_true)
            return true;
    return false;
}

/* A check that is lifted stays in the original, so if it fails it is the fallback that stops the program. */
static bool lift_requirements(Draft *draft, GHashTable *required, Caution *caution)
{
    Ir *ir = draft->planner->ir;
    bool checks = false;
    FOR_EACH_EXPR (expr, draft->core)
        checks |= expr->kind == EXPR_CHECKED;
    if (!checks && !stmt_contains(draft->core, STMT_REQUIRE))
        return true;
    Model *model = model_build(draft->planner->isl, ir, draft->core, draft->planner->assumptions, false);
    Stmt *tests = stmt_block(ir);
    GHashTable *lifted = ir_table(ir), *kept = ir_table(ir);
    guint known_to_wrap = g_hash_table_size(caution->rules.wrapping);
    bool assumed_too_much = false;
    FOR_EACH (Site, site, model->marks) {
        const Expr *checked = g_hash_table_lookup(model->checks, site);
        Stmt *own = stmt_block(ir);
        if (!checked) {
            if (site->stmt->kind == STMT_REQUIRE && !is_implied(model, site) &&
                !lift_condition(model, site->stmt->value, site, site->stmt->reason, tests)) {
                if (site->stmt->origin) {
                    g_ptr_array_add(caution->unassuming, GINT_TO_POINTER(site->stmt->origin));
                    return false;
                }
                g_hash_table_add(caution->rules.wrapping, (void *)g_intern_string(site->stmt->reason));
                assumed_too_much = true;
            }
        } else if (site->doubt < 0 && !g_hash_table_contains(kept, checked->check) &&
                   is_affine_in_counters(model, checked->operands[1]) &&
                   lift_condition(model, checked->operands[1], site, checked->check->summary, own)) {
            g_hash_table_add(lifted, (void *)checked->check);
            stmt_extend(tests, own);
        } else {
            g_hash_table_add(kept, (void *)checked->check);
            g_hash_table_remove(lifted, checked->check);
        }
    }
    if (assumed_too_much) {
        /* The first subscripts that may wrap cost only themselves; a second round gives up on all. */
        caution->rules.may_require = known_to_wrap == 0;
        return false;
    }
    require_modest_inputs(draft, model, required);
    stmt_extend(draft->setup, tests);
    stmt_remove_kind(draft->core, STMT_REQUIRE);
    stmt_rewrite(draft->core, drop_lifted_check, lifted);
    return true;
}

/* Returns NULL after adding to `caution`, if it assumed too much. */
static Draft *attempt(const Planner *planner, const Stmt *loop, Caution *caution)
{
    const IndexRules *rules = &caution->rules;
    Ir *ir = planner->ir;
    Draft *draft = IR_NEW(ir, Draft, .planner = planner, .setup = stmt_block(ir), .core = stmt_block(ir),
                          .finish = stmt_block(ir), .summed = ir_list(ir));
    Stmt *block = stmt_as_block(ir, stmt_copy(ir, loop));
    substitute_outer_definitions(planner, block);
    if (planner->constants)
        stmt_substitute(block, planner->constants);
    simplify(ir, block, NULL, TRUST_TABLES);
    draft->cells = hoist_cells(ir, block, draft->setup, draft->finish);
    make_loops_canonical(ir, block, caution->unassuming);
    unroll_for_objects(ir, block);
    tidy(ir, block);
    divide(draft, block);

    Stmt *core = draft->core;
    simplify(ir, core, NULL, TRUST_TABLES);
    if (replace_walking_pointers(ir, core))
        simplify(ir, core, NULL, TRUST_TABLES);
    widen_indices(ir, core, rules);
    GHashTable *required = expr_table(ir);
    if (!lift_requirements(draft, required, caution))
        return NULL;
    GHashTable *old_shapes = split_subscripts(ir, core, rules);
    tidy(ir, core);
    drop_dead_code(ir, core, NULL);
    if (core->statements->len == 1)
        tighten_nest(ir, core->statements->pdata[0]);

    draft->model = model_build(planner->isl, ir, core, planner->assumptions, false);
    GHashTable *judged = ir_table(ir);
    guint known = caution->whole->len;
    FOR_EACH (Access, access, draft->model->accesses) {
        if (g_hash_table_contains(old_shapes, access_shape(access->expr)) && g_hash_table_add(judged, access->array) &&
            !has_credible_rows(draft->model, access->array))
            list_add_once(caution->whole, GINT_TO_POINTER(access->expr->layout->origin));
    }
    require_modest_inputs(draft, draft->model, required);
    return caution->whole->len == known ? draft : NULL;
}

/* Each requirement is a question about all the loops around it, and each of those may come to be drafted itself. */
static void assume_nothing_deep(Caution *caution, const Stmt *stmt, int depth)
{
    depth += stmt_is_loop(stmt);
    if (stmt_is_loop(stmt) && depth > DEEPEST_ASSUMPTION) {
        g_ptr_array_add(caution->unassuming, GINT_TO_POINTER(stmt->origin));
        caution->rules.may_require &= depth <= 2 * DEEPEST_ASSUMPTION;
    }
    FOR_EACH_BLOCK (block, stmt)
        for (guint i = 0; i < block->statements->len; i++)
            assume_nothing_deep(caution, block->statements->pdata[i], depth);
}

Draft *draft_stage(const Planner *planner, const Stmt *loop)
{
    GPtrArray *whole = ir_list(planner->ir);
    Caution caution = {
        {.may_require = true, .counters = planner->counters, .whole = whole, .wrapping = ir_table(planner->ir)},
        whole,
        ir_list(planner->ir)};
    assume_nothing_deep(&caution, loop, 0);
    Draft *draft;
    while (!(draft = attempt(planner, loop, &caution)))
        continue;
    choose_band(draft);
    return draft;
}
