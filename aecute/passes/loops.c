/* Makes counting loops canonical: a 64-bit counter that goes up by one, from which the user's is computed. */
#include "aecute/ir/walk.h"
#include "aecute/passes/closed_forms.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"

/* With such a step, a 64-bit counter that wrapped past its limit would not come round again in any real time. */
enum { LONGEST_PLAIN_STEP = 1 << 10 };

typedef struct {
    Ir *ir;
    Stmt *root;
    const GPtrArray *unassuming;
} Counter;

/* The user's counter is first + step * n in the nth of `trips` iterations; all three have the index type, but for a
 * `first` that may lie beyond its range. */
typedef struct {
    Expr *first, *step, *trips;
    Expr *end; /* first + trips, if the step is 1 and that cannot overflow */
} Count;

Expr *loop_trips(const Stmt *loop)
{
    return expr_subtract(loop->limit, loop->value);
}

Stmt *require_not_negative(Expr *value, const char *reason)
{
    return stmt_require(expr_binary(OP_GREATER_EQUAL, value, expr_index(value->type->ir, 0)), reason);
}

static const Type *narrowest_type(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT && type_contains(expr->type, expr->operands[0]->type))
        expr = expr->operands[0];
    return expr->type;
}

static bool is_huge(const Type *type)
{
    return type->bytes == 8 && !type->is_signed;
}

static Expr *value_after(const Count *count, Expr *iterations)
{
    bool down = count->step->kind == EXPR_INTEGER && count->step->integer < 0;
    Expr *distance = expr_multiply(down ? expr_unary(OP_NEGATE, count->step) : count->step, iterations);
    return expr_binary(down ? OP_SUBTRACT : OP_ADD, count->first, expr_convert(count->first->type, distance));
}

static Expr *exit_value(const Count *count)
{
    if (count->end)
        return expr_binary(OP_MAX, count->first, count->end);
    Expr *trips = expr_binary(OP_MAX, count->trips, expr_index(count->trips->type->ir, 0));
    return value_after(count, trips);
}

/* Counts as if nothing wrapped, and appends to `conditions` what that takes. False if the loop goes the wrong way. */
static bool count_iterations(const Stmt *loop, Expr *first, Count *count, Stmt *conditions)
{
    Ir *ir = first->type->ir;
    const Type *type = loop->variable->type, *compared = loop->limit->type;
    Op compare = loop->compare;
    Expr *step = loop->step, *limit = expr_as_index(loop->limit), *one = expr_index(ir, 1);
    bool unit = expr_is_integer(step, 1) || expr_is_integer(step, -1);
    if (compare == OP_NOT_EQUAL && !unit)
        return false;
    if (compare == OP_NOT_EQUAL)
        compare = step->integer > 0 ? OP_LESS : OP_GREATER;
    bool up = compare == OP_LESS || compare == OP_LESS_EQUAL, strict = compare == OP_LESS || compare == OP_GREATER;
    const char *wraps = ir_format(ir, "the loop over '%s' wraps around", loop->variable->name);

    *count = (Count){expr_as_index(first), step, NULL, NULL};
    Expr *end = expr_plus(limit, strict ? 0 : up ? 1 : -1), *stride = up ? step : expr_unary(OP_NEGATE, step);
    Expr *distance = up ? expr_subtract(end, count->first) : expr_subtract(count->first, end);
    stmt_append(conditions, require_not_negative(expr_plus(stride, -1), wraps));
    stride = expr_binary(OP_MAX, stride, one);
    count->trips = expr_binary(OP_FLOOR_DIVIDE, expr_add(distance, expr_plus(stride, -1)), stride);
    count->end = expr_is_integer(step, 1) ? end : NULL;

    bool overflow_is_undefined = type->is_signed && type->bytes >= (int)sizeof(int);
    bool limit_fits = type_contains(type, narrowest_type(loop->limit));
    if (loop->compare == OP_NOT_EQUAL && (loop->stop || !overflow_is_undefined))
        stmt_append(conditions, require_not_negative(distance, wraps));
    if (is_huge(type) || !type_contains(compared, type))
        stmt_append(conditions, require_not_negative(count->first, wraps));
    if (is_huge(compared) &&
        !(type_contains(type_index(ir), narrowest_type(loop->limit)) && !narrowest_type(loop->limit)->is_signed))
        stmt_append(conditions, require_not_negative(limit, wraps));
    if (unit && strict && limit_fits)
        return true;
    int64_t least = MAX(type_min(type), type_min(compared));
    if (up && !overflow_is_undefined && type->bytes < 8)
        stmt_append(conditions,
                    require_not_negative(expr_subtract(expr_index(ir, type_max(type)), exit_value(count)), wraps));
    if (!up && (!overflow_is_undefined || least == 0))
        stmt_append(conditions, require_not_negative(expr_plus(exit_value(count), -least), wraps));
    return true;
}

/* A 64-bit counter that goes up, with nothing required of its bounds but that they are not far apart. */
static bool count_from_first(const Stmt *loop, Expr *first, Count *count)
{
    Ir *ir = first->type->ir;
    if (first->type->bytes != 8 || loop->limit->type != first->type || loop->compare > OP_LESS_EQUAL ||
        loop->step->kind != EXPR_INTEGER || loop->step->integer < 1 || loop->step->integer > LONGEST_PLAIN_STEP ||
        loop->stop)
        return false;
    Expr *distance = expr_as_index(expr_subtract(loop->limit, first));
    distance = expr_plus(distance, loop->step->integer - (loop->compare == OP_LESS));
    Expr *trips = expr_select(expr_binary(loop->compare, first, loop->limit),
                              expr_binary(OP_FLOOR_DIVIDE, distance, loop->step), expr_index(ir, 0));
    *count = (Count){first, loop->step, trips, NULL};
    return true;
}

/* Whether the counter runs over numbers of any size, such as candidates for primes, and not over subscripts. Those may
 * only take its distance from the start. */
static bool counts_numbers(Effects *effects, const Stmt *loop)
{
    GHashTable *start = ir_table(effects->ir);
    FOR_EACH_PART (part, loop->value)
        if (part->kind == EXPR_VARIABLE && part->type->bytes == 8)
            g_hash_table_add(start, part->variable);
    if (!g_hash_table_size(start) || expr_uses_any(loop->value, stmt_changed(effects->ir, effects->root)))
        return false;
    FOR_EACH_EXPR (access, loop->body) {
        Expr *expanded = access->kind == EXPR_ACCESS ? effects_expand(effects, access) : NULL;
        if (expanded && expr_uses(expanded, loop->variable) && !expr_uses_any(expanded, start))
            return false;
    }
    return true;
}

/* `for (unsigned i = n - 1; i != -1u; i--)` wraps only to end. */
static bool count_down_past_zero(const Stmt *loop, Expr *first, Count *count)
{
    const Type *type = first->type;
    if (type->is_signed || loop->compare != OP_NOT_EQUAL || !expr_is_integer(loop->step, -1) ||
        !expr_equal(loop->limit, expr_integer(type, -1)))
        return false;
    Expr *trips = expr_as_index(expr_plus(first, 1));
    *count = (Count){expr_plus(trips, -1), loop->step, trips, NULL};
    return true;
}

/* Whether the conditions hold, or can be tested before the stage. */
static bool are_acceptable(const Counter *counter, const Stmt *loop, const Stmt *conditions)
{
    Effects *effects = NULL;
    FOR_EACH (Stmt, condition, conditions->statements) {
        if (expr_is_integer(condition->value, true))
            continue;
        condition->origin = loop->origin;
        if (expr_is_integer(condition->value, false) ||
            (counter->unassuming && list_has(counter->unassuming, GINT_TO_POINTER(loop->origin))))
            return false;
        effects = effects ? effects : effects_of(counter->ir, counter->root, counter->root);
        const Expr *tested = effects_expand(effects, condition->value);
        if (expr_contains(tested, EXPR_ACCESS) && !effects_outside_form(effects, condition->value))
            return false;
    }
    return true;
}

static void recount(Ir *ir, Stmt *out, Stmt *loop, const Count *count)
{
    Variable *user = loop->variable, *inner = loop->declares ? user : variable_clone(user);
    Variable *counter = variable_new(type_index(ir), user->name);
    Expr *value = count->end ? expr_variable(counter) : value_after(count, expr_variable(counter));
    inner->fits = true;

    Stmt *body = stmt_block(ir);
    stmt_append(body, stmt_declare(inner, expr_convert(user->type, value)));
    stmt_replace(loop->body, user, expr_variable(inner));
    stmt_extend(body, loop->body);
    Stmt *canonical =
        stmt_for(counter, count->end ? count->first : expr_index(ir, 0), count->end ? count->end : count->trips, body);
    canonical->at = loop->at;
    canonical->origin = loop->origin;
    canonical->text = loop->text;
    canonical->stop = loop->stop;

    Stmt *after = stmt_block(ir);
    if (!loop->declares)
        stmt_append(after, stmt_assign(expr_variable(user), expr_convert(user->type, exit_value(count))));
    if (!loop->declares && loop->stop) {
        Variable *stopped =
            stmt_append(out, stmt_declare(variable_new(type_bool(ir), "stopped"), expr_bool(ir, false)))->variable;
        Stmt *leave =
            stmt_append(body, stmt_if(loop->stop, stmt_assign(expr_variable(stopped), expr_bool(ir, true)), NULL));
        stmt_append(leave->body, stmt_assign(expr_variable(user), expr_variable(inner)));
        after = stmt_as_block(ir, stmt_if(expr_not(expr_variable(stopped)), after, NULL));
    }
    stmt_append(out, canonical);
    if (!loop->stop)
        close_forms(ir, canonical, out);
    stmt_extend(out, after);
}

static bool append_canonical(const Counter *counter, Stmt *out, Stmt *loop)
{
    Ir *ir = counter->ir;
    if (loop->variable->type->kind != TYPE_INTEGER || loop->limit->type->kind != TYPE_INTEGER ||
        loop->variable->type->bytes > 8 || loop->limit->type->bytes > 8 ||
        (loop->stop && expr_uses(loop->stop, loop->variable)))
        return false;
    Effects *effects = effects_of(ir, loop, counter->root);
    if (!effects_outside_form(effects, loop->limit) || !effects_outside_form(effects, loop->step))
        return false;
    /* C evaluates the step only after an iteration. */
    if (expr_may_trap(loop->step))
        return false;
    Stmt *before = stmt_block(ir), *conditions = stmt_block(ir);
    Expr *first = loop->value;
    if (!effects_outside_form(effects, first))
        first = stmt_let(before, ir_format(ir, "first_%s", loop->variable->name), first);
    Count count;
    if (!count_down_past_zero(loop, first, &count) &&
        !(counts_numbers(effects, loop) && count_from_first(loop, first, &count))) {
        if (!count_iterations(loop, first, &count, conditions))
            return false;
        if (are_acceptable(counter, loop, conditions))
            stmt_extend(before, conditions);
        else if (!count_from_first(loop, first, &count))
            return false;
    }
    stmt_extend(out, before);
    recount(ir, out, loop, &count);
    return true;
}

static void count_block(const Counter *counter, Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements)
        FOR_EACH_BLOCK (inner, stmt)
            count_block(counter, inner);
    Stmt *out = stmt_block(counter->ir);
    FOR_EACH (Stmt, stmt, block->statements)
        if (stmt->kind != STMT_FOR || stmt->canonical || !append_canonical(counter, out, stmt))
            stmt_append(out, stmt);
    block->statements = out->statements;
}

void make_loops_canonical(Ir *ir, Stmt *block, const GPtrArray *unassuming)
{
    count_block(&(Counter){ir, block, unassuming}, block);
}

static bool can_sink(Effects *effects, const Stmt *stmt, bool loads_too)
{
    return stmt->kind == STMT_DECLARE && g_hash_table_contains(effects->definitions, stmt->variable) &&
           (loads_too || !expr_may_trap(stmt->value)) && effects_is_stable(effects, stmt->value);
}

void tighten_nest(Ir *ir, Stmt *loop)
{
    Effects *effects = effects_of(ir, loop, loop);
    while (loop->kind == STMT_FOR && !stmt_is_empty(loop->body)) {
        GPtrArray *statements = loop->body->statements;
        Stmt *inner = statements->pdata[statements->len - 1], *sunk = stmt_block(ir);
        if (inner->kind != STMT_FOR || !inner->canonical || inner->stop)
            return;
        bool annotated = stmt_contains(inner, STMT_ANNOTATION);
        for (guint i = 0; i + 1 < statements->len; i++)
            if (!can_sink(effects, stmt_append(sunk, statements->pdata[i]), annotated))
                return;
        Expr *first = effects_expand(effects, inner->value), *end = effects_expand(effects, inner->limit);
        GHashTable *declared = stmt_changed(ir, sunk);
        if (expr_uses_any(first, declared) || expr_uses_any(end, declared))
            return;
        inner->value = first;
        inner->limit = end;
        stmt_extend(sunk, inner->body);
        inner->body = sunk;
        loop->body = stmt_as_block(ir, inner);
        loop = inner;
    }
}
