/* Normalises a loop and models it, and moves what that had to assume to the front, as requirements. */
#include "aecute/plan/draft.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

#include <isl/val.h>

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
    /* Only an unrolled loop leaves its own declarations beside it. */
    if (stmt_contains(after, STMT_DECLARE) || stmt_contains(after, STMT_REQUIRE) || draft->core->statements->len > 1)
        FOR_EACH (Stmt, stmt, draft->core->statements)
            if (stmt->kind == STMT_DECLARE || stmt_contains(after, STMT_REQUIRE)) {
                stmt_extend(draft->core, after);
                return;
            }
    stmt_extend(after, draft->finish);
    draft->finish = after;
}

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
        stmt_append(draft->setup, stmt_require(modest, ir_format(ir, "'%s' is too large for a bound or a subscript",
                                                                 describe_expr(symbol->expr))));
    }
}

/* Where data decides whether a site is reached, a test for all that may reach it could fail for no reason: `a[i - 1]`
 * under a mask that is never set at 0. An upper limit of a type, or a sum of sizes, is in no such danger. */
static bool may_fail_needlessly(Expr *value, const Site *site)
{
    const Polynomial *polynomial = polynomial_of(ring_new(value->type->ir), value);
    bool subtracts = false;
    for (int i = 0; i < polynomial->count; i++) {
        if (polynomial->terms[i].degree == 0 && polynomial->terms[i].coefficient >= INT32_MAX / 2)
            return false;
        subtracts |= polynomial->terms[i].coefficient < 0;
    }
    return subtracts && site->doubt >= 0;
}

/* Appends to `tests` a requirement that `value` is not negative wherever the site is reached. */
static bool lift(Model *model, Expr *value, const Site *site, const char *reason, Stmt *tests)
{
    model_renew_budget(model);
    isl_set *violated = isl_pw_aff_lt_set(affine_value(model, value, site), constant_value(model, 0));
    if (set_is_empty(set_with_ranges(model, isl_set_intersect(violated, isl_set_copy(site->domain)))))
        return true;
    Interval least;
    if (may_fail_needlessly(value, site) || !polynomial_least(model, value, site, &least))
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

static Expr *drop_lifted_check(Expr *expr, void *lifted)
{
    return expr->kind == EXPR_CHECKED && g_hash_table_contains(lifted, expr->check) ? expr->operands[0] : expr;
}

static bool is_requirement(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_REQUIRE;
}

/* A check that is lifted stays in the original, so if it fails it is the fallback that stops the program. */
static bool lift_requirements(Draft *draft, GHashTable *required)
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
    FOR_EACH (Site, site, model->marks) {
        const Expr *checked = g_hash_table_lookup(model->checks, site);
        Stmt *own = stmt_block(ir);
        if (!checked) {
            if (site->stmt->kind == STMT_REQUIRE &&
                !lift_condition(model, site->stmt->value, site, site->stmt->reason, tests))
                return false;
        } else if (site->doubt < 0 && !g_hash_table_contains(kept, checked->check) &&
                   lift_condition(model, checked->operands[1], site, checked->check->summary, own)) {
            g_hash_table_add(lifted, (void *)checked->check);
            stmt_extend(tests, own);
        } else {
            g_hash_table_add(kept, (void *)checked->check);
            g_hash_table_remove(lifted, checked->check);
        }
    }
    require_modest_inputs(draft, model, required);
    stmt_extend(draft->setup, tests);
    stmt_remove(draft->core, is_requirement, NULL);
    stmt_rewrite(draft->core, drop_lifted_check, lifted);
    return true;
}

/* Whether the rows that flat indexing suggested overlap whenever there are several: then they are no rows. */
static bool rows_always_overlap(Model *model, const Array *array)
{
    int inner = array->rank - 1;
    if (array->strides[inner]->kind != EXPR_INTEGER)
        return false;
    model_renew_budget(model);
    isl_set *cells = NULL;
    FOR_EACH (Access, access, model->accesses) {
        if (access->array != array)
            continue;
        if (access->data_depth >= 0 || !access->cells)
            return isl_set_free(cells);
        isl_set *own = set_projected(isl_set_copy(access->cells), 1, false);
        cells = cells ? isl_set_coalesce(isl_set_union(cells, own)) : own;
    }
    cells = model_keep(model, cells);
    isl_pw_aff *spans[2];
    for (int d = 0; d < 2; d++)
        spans[d] = isl_pw_aff_sub(isl_set_dim_max(isl_set_copy(cells), inner - d),
                                  isl_set_dim_min(isl_set_copy(cells), inner - d));
    Site outside = {model->root, NULL, model_keep(model, isl_set_params(isl_set_copy(cells))), -1, false};
    isl_pw_aff *pitch = affine_value(model, array->strides[inner - 1], &outside);
    pitch = isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(pitch)), pitch);
    isl_pw_aff *width = isl_pw_aff_scale_val(spans[0], isl_val_int_from_si(model->isl, array->strides[inner]->integer));
    isl_set *several = isl_set_intersect(isl_pw_aff_ge_set(spans[1], constant_value(model, 1)),
                                         isl_pw_aff_ge_set(isl_pw_aff_copy(width), constant_value(model, 1)));
    isl_set *fitting = isl_set_intersect(isl_pw_aff_lt_set(width, pitch), isl_set_copy(several));
    bool never_fit = set_is_empty(fitting);
    return !set_is_empty(several) && never_fit;
}

/* Returns NULL after making `rules` more careful, if they assumed too much. */
static Draft *attempt(const Planner *planner, const Stmt *loop, IndexRules *rules, GPtrArray *whole)
{
    Ir *ir = planner->ir;
    Draft *draft = IR_NEW(ir, Draft, .planner = planner, .setup = stmt_block(ir), .core = stmt_block(ir),
                          .finish = stmt_block(ir), .summed = ir_list(ir));
    Stmt *block = stmt_as_block(ir, stmt_copy(ir, loop));
    substitute_outer_definitions(planner, block);
    simplify(ir, block, NULL, true);
    draft->cells = hoist_cells(ir, block, draft->setup, draft->finish);
    make_loops_canonical(ir, block, rules->may_require);
    unroll_for_objects(ir, block);
    tidy(ir, block);
    divide(draft, block);

    Stmt *core = draft->core;
    simplify(ir, core, NULL, true);
    if (replace_walking_pointers(ir, core))
        simplify(ir, core, NULL, true);
    widen_indices(ir, core, rules);
    GHashTable *required = expr_table(ir);
    if (!lift_requirements(draft, required)) {
        g_assert(rules->may_require);
        rules->may_require = false;
        return NULL;
    }
    GHashTable *old_shapes = split_subscripts(ir, core, rules);
    tidy(ir, core);
    drop_dead_code(ir, core, NULL);
    if (core->statements->len == 1)
        tighten_nest(ir, core->statements->pdata[0]);

    draft->model = model_build(planner->isl, ir, core, planner->assumptions, false);
    GHashTable *judged = ir_table(ir);
    guint known = whole->len;
    FOR_EACH (Access, access, draft->model->accesses) {
        Expr *flat = access->writes ? g_hash_table_lookup(old_shapes, access_shape(access->expr)) : NULL;
        if (flat && g_hash_table_add(judged, access->array) && rows_always_overlap(draft->model, access->array))
            g_ptr_array_add(whole, GINT_TO_POINTER(access->expr->layout->origin));
    }
    require_modest_inputs(draft, draft->model, required);
    return whole->len == known ? draft : NULL;
}

Draft *draft_stage(const Planner *planner, const Stmt *loop)
{
    GPtrArray *whole = ir_list(planner->ir);
    IndexRules rules = {.may_require = true, .counters = planner->counters, .whole = whole};
    Draft *draft;
    while (!(draft = attempt(planner, loop, &rules, whole)))
        continue;
    choose_band(draft);
    return draft;
}
