/* Finds the values that decide which elements a launch of a stage uses. */
#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/residence.h"

static bool loads(const Stmt *stmt)
{
    return stmt_defined(stmt) && stmt->value && expr_contains(stmt->value, EXPR_ACCESS);
}

/* Adds what follows from the set, in code that has no loop. What is loaded counts as a value of its own. */
static void spread(const Stmt *stmt, GHashTable *set, bool controlled)
{
    bool follows = controlled || (stmt->value && !loads(stmt) && expr_uses_any(stmt->value, set));
    if (follows && stmt_defined(stmt))
        g_hash_table_add(set, stmt_defined(stmt));
    FOR_EACH_BLOCK (block, stmt)
        FOR_EACH (Stmt, inner, block->statements)
            spread(inner, set, follows);
}

static void add_mention(GPtrArray *shape, Expr *expr)
{
    if (expr)
        g_ptr_array_add(shape, expr);
}

/* A cell that is only read may move from launch to launch, as source[t] does, if that cannot make it meet another. */
static GPtrArray *shape_of(Ir *ir, const Stage *stage, const GPtrArray *regions)
{
    GPtrArray *shape = ir_list(ir);
    bool stores_cells = false;
    FOR_EACH (Array, array, stage->arrays)
        stores_cells |= array->hoisted && array->written;
    FOR_EACH (Array, array, stage->arrays) {
        add_mention(shape, array->base);
        for (int d = 0; d < array->rank && (!array->hoisted || stores_cells); d++) {
            add_mention(shape, array->strides[d]);
            add_mention(shape, expr_variable(array->first[d]));
            add_mention(shape, expr_variable(array->last[d]));
        }
    }
    for (int axis = 0; axis < stage->rank; axis++) {
        add_mention(shape, expr_variable(stage->axes[axis].first));
        add_mention(shape, expr_variable(stage->axes[axis].end));
    }
    FOR_EACH (Region, region, regions)
        for (int d = 0; d < region->array->rank; d++) {
            add_mention(shape, region->first[d]);
            add_mention(shape, region->last[d]);
            add_mention(shape, region->actual[d]);
            add_mention(shape, region->first_stored[d]);
            add_mention(shape, region->last_stored[d]);
        }
    return shape;
}

static bool decides(Ir *ir, const Stage *stage, const GPtrArray *shape, Variable *variable)
{
    GHashTable *affected = ir_table(ir);
    g_hash_table_add(affected, variable);
    spread(stage->setup, affected, false);
    FOR_EACH (Expr, expr, shape)
        if (expr_uses_any(expr, affected))
            return true;
    return false;
}

static bool has_reals(const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->type->kind == TYPE_FLOAT)
            return true;
    return false;
}

/* If not, a counter that is converted to floating point has become mere data. */
static bool reals_may_decide(const Stage *stage, const GPtrArray *shape)
{
    FOR_EACH (Expr, expr, shape)
        if (has_reals(expr))
            return true;
    FOR_EACH_STMT (stmt, stage->setup)
        if (stmt->value && !loads(stmt) && stmt->value->type->kind != TYPE_FLOAT && has_reals(stmt->value))
            return true;
    return false;
}

/* The search for the remainders through which alone a stage sees a counter. */
typedef struct {
    Variable *counter;
    GHashTable *inner; /* the variables of the stage's own loops */
    bool reals_decide, in_setup;
    GPtrArray *remainders;
} Periodicity;

/* The period, if it is `% c` or `& (c - 1)` with c a power of two; else 0. */
static int64_t period_of(const Expr *expr)
{
    int64_t constant =
        expr->kind == EXPR_BINARY && expr->operands[1]->kind == EXPR_INTEGER ? expr->operands[1]->integer : 0;
    if (constant > 0 && expr->op == OP_REMAINDER)
        return constant;
    return constant > 0 && constant < INT32_MAX && expr->op == OP_BIT_AND && !(constant & (constant + 1)) ? constant + 1
                                                                                                          : 0;
}

static bool is_sum_with(const Expr *expr, const Variable *counter)
{
    if (!expr_uses(expr, counter) || expr->kind == EXPR_VARIABLE)
        return true;
    if (expr->kind == EXPR_CONVERT)
        return expr->type->kind == TYPE_INTEGER && expr->type->is_signed && expr->type->bytes >= (int)sizeof(int) &&
               is_sum_with(expr->operands[0], counter);
    return (expr_is_binary(expr, OP_ADD) || expr_is_binary(expr, OP_SUBTRACT)) &&
           is_sum_with(expr->operands[0], counter) && is_sum_with(expr->operands[1], counter);
}

/* Of a sum with the stage's own counters, the sign matters to `%` unless the remainder is only compared with 0. */
static Expr *remainder_key(const Periodicity *search, Expr *expr, bool only_tested)
{
    int64_t period = period_of(expr);
    if (!period || expr_contains(expr, EXPR_ACCESS) || expr_may_trap(expr))
        return NULL;
    if (!expr_uses_any(expr, search->inner))
        return expr;
    if ((period & (period - 1)) || !(only_tested || expr->op == OP_BIT_AND) ||
        !is_sum_with(expr->operands[0], search->counter))
        return NULL;
    Expr *counter = expr_as_index(expr_variable(search->counter));
    return expr_binary(OP_BIT_AND, counter, expr_integer(counter->type, period - 1));
}

static bool find_remainders(const Periodicity *search, Expr *expr, bool only_tested)
{
    bool is_data = expr->type->kind == TYPE_FLOAT && !search->reals_decide && !expr_contains(expr, EXPR_ACCESS);
    if (is_data || !expr_uses(expr, search->counter) || (search->in_setup && expr->kind == EXPR_ACCESS))
        return true;
    Expr *key = remainder_key(search, expr, only_tested);
    if (key && !g_ptr_array_find_with_equal_func(search->remainders, key, expr_equal, NULL))
        g_ptr_array_add(search->remainders, key);
    if (key || expr->kind == EXPR_VARIABLE)
        return key;
    bool tests = (expr->kind == EXPR_CONVERT && expr->type->kind == TYPE_BOOL) ||
                 ((expr_is_binary(expr, OP_EQUAL) || expr_is_binary(expr, OP_NOT_EQUAL)) &&
                  expr_is_integer(expr->operands[1], 0));
    for (int i = 0; i < expr->count; i++)
        if (!find_remainders(search, expr->operands[i], tests))
            return false;
    return true;
}

static bool find_remainders_in(const Periodicity *search, const Stmt *code)
{
    FOR_EACH_STMT (stmt, code)
        FOR_EACH_SLOT (slot, stmt)
            if (stmt->kind != STMT_REQUIRE && stmt->kind != STMT_ANNOTATION && !find_remainders(search, *slot, false))
                return false;
    return true;
}

/* As in u[t % 2]: the boxes may be written in terms of t, but they repeat as the accesses do. NULL if they need not. */
static GPtrArray *periodic_key(Ir *ir, const Stage *stage, const GPtrArray *shape, Variable *counter)
{
    if (!stage->draft || counter->type->kind != TYPE_INTEGER)
        return NULL;
    FOR_EACH (Array, array, stage->arrays)
        if (array->hoisted && array->written)
            return NULL;
    Periodicity search = {counter, stmt_changed(ir, stage->draft->core), reals_may_decide(stage, shape), false,
                          ir_list(ir)};
    if (!find_remainders_in(&search, stage->draft->core))
        return NULL;
    search.in_setup = true;
    return find_remainders_in(&search, stage->draft->setup) ? search.remainders : NULL;
}

/* Of those that may vary, the ones that the setup is given or loads. */
static GPtrArray *find_candidates(Ir *ir, const Stage *stage, const GPtrArray *shape, GHashTable *varying)
{
    Stmt *all = stmt_duplicate(ir, stage->setup);
    FOR_EACH (Expr, expr, shape)
        stmt_append(all, stmt_evaluate(expr));
    GPtrArray *candidates = ir_list(ir);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, all))
        if (g_hash_table_contains(varying, variable))
            g_ptr_array_add(candidates, variable);
    FOR_EACH_STMT (stmt, stage->setup)
        if (loads(stmt))
            list_add_once(candidates, stmt_defined(stmt));
    return candidates;
}

static bool is_keyed(const Stmt *code, const Visit *visit, GHashTable *varying)
{
    FOR_EACH_EXPR (expr, code) {
        const Variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
        bool varies = g_hash_table_contains(varying, variable) &&
                      !g_ptr_array_find_with_equal_func(visit->key, expr, expr_equal, NULL);
        if (expr->kind == EXPR_ACCESS || expr->kind == EXPR_CALL || expr->kind == EXPR_CHECKED || varies ||
            g_hash_table_contains(visit->unkeyed, variable))
            return false;
    }
    return true;
}

Visit *visit_stage(Ir *ir, const Stage *stage, const GPtrArray *regions, GHashTable *varying)
{
    Visit *visit = IR_NEW(ir, Visit, .stage = stage, ir_list(ir), ir_table(ir));
    const GPtrArray *shape = shape_of(ir, stage, regions);
    FOR_EACH (Variable, variable, find_candidates(ir, stage, shape, varying)) {
        bool is_exact = decides(ir, stage, shape, variable);
        GPtrArray *remainders =
            is_exact && g_hash_table_contains(varying, variable) ? periodic_key(ir, stage, shape, variable) : NULL;
        if (remainders)
            g_ptr_array_extend(visit->key, remainders, NULL, NULL);
        if (remainders || !is_exact)
            g_hash_table_add(visit->unkeyed, variable);
        else if (variable->type->bytes <= 8 &&
                 (type_is_integral(variable->type) || variable->type->kind == TYPE_POINTER))
            g_ptr_array_add(visit->key, expr_variable(variable));
        else
            return NULL;
    }
    spread(stage->setup, visit->unkeyed, false);
    visit->inspect = stage->inspect && is_keyed(stage->inspect, visit, varying) ? stage->inspect : NULL;
    return visit;
}
