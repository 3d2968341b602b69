/* Narrows a loop to the iterations in which its guards and checks come out the usual way. */
#include "aecute/ir/walk.h"
#include "aecute/passes/widen.h"
#include "backends/common/vector_core.h"
#include "backends/common/vector_tidy.h"

enum { MAX_ASSUMED = 16 };

typedef struct {
    Ir *ir;
    Stmt *loop;
    Effects *effects;   /* of the loop */
    GPtrArray *assumed; /* indices that are at least 0 in the iterations that are left */
    int accesses;       /* in the body */
    GPtrArray *inner;   /* Stmt: the inner loops in whose every turn a comparison is to hold, innermost first */
} Narrower;

static bool compares_integers(const Expr *expr)
{
    const Type *type = expr->kind == EXPR_BINARY && op_is_comparison(expr->op) ? expr->operands[0]->type : NULL;
    return type && type->kind == TYPE_INTEGER && (type->bytes < 8 || (type->bytes == 8 && type->is_signed));
}

/* The least by which one side exceeds the other, if that is the counter times a constant plus what is known ahead of
 * the loop; else NULL. */
static Expr *excess_of(const Narrower *narrower, const Expr *comparison, int side)
{
    Expr *difference = expr_subtract(widened_index(narrower->effects, comparison->operands[side]),
                                     widened_index(narrower->effects, comparison->operands[!side]));
    FOR_EACH (Stmt, inner, narrower->inner) {
        const Expr *slope = index_step(difference, inner->variable);
        if (slope && slope->kind == EXPR_INTEGER && slope->integer)
            difference = expr_replace(difference, inner->variable,
                                      slope->integer > 0 ? inner->value : expr_plus(inner->limit, -1));
    }
    difference = expr_collected(difference);
    const Expr *step = index_step(difference, narrower->loop->variable);
    Expr *rest = expr_replace(difference, narrower->loop->variable, expr_index(narrower->ir, 0));
    bool known = !expr_may_trap(rest) && !expr_uses_any(rest, narrower->effects->changed);
    return known && step && step->kind == EXPR_INTEGER ? difference : NULL;
}

static int count_accesses(const Stmt *stmt)
{
    int accesses = 0;
    FOR_EACH_EXPR (expr, stmt)
        accesses += expr->kind == EXPR_ACCESS;
    return accesses;
}

/* Whether the comparison is there for the sake of `arm`: that is most of the work, or has a subscript like it. */
static bool protects(const Narrower *narrower, Expr *difference, const Stmt *arm)
{
    if (!expr_uses(difference, narrower->loop->variable))
        return false;
    FOR_EACH_EXPR (access, arm)
        for (int i = 1; access->kind == EXPR_ACCESS && i < access->count; i++)
            FOR_EACH_PART (part, difference)
                if (part->kind == EXPR_VARIABLE && part->variable != narrower->loop->variable &&
                    expr_uses(access->operands[i], part->variable))
                    return true;
    return 2 * count_accesses(arm) > narrower->accesses;
}

/* Assumes what comparisons it can towards this outcome. With an `arm`, only those that protect it. */
static void assume(const Narrower *narrower, Expr *condition, bool outcome, const Stmt *arm)
{
    Expr *const *operands = condition->operands;
    if (condition->kind == EXPR_VARIABLE) {
        Expr *definition = g_hash_table_lookup(narrower->effects->definitions, condition->variable);
        if (definition && !expr_uses_any(definition, narrower->effects->assigned))
            assume(narrower, definition, outcome, arm);
    } else if (condition->kind == EXPR_CONVERT || (condition->kind == EXPR_UNARY && condition->op == OP_NOT)) {
        assume(narrower, operands[0], outcome == (condition->kind == EXPR_CONVERT), arm);
    } else if (expr_is_binary(condition, outcome ? OP_AND : OP_OR)) {
        assume(narrower, operands[0], outcome, arm);
        assume(narrower, operands[1], outcome, arm);
    } else if (compares_integers(condition) && condition->op < OP_EQUAL) {
        Op op = outcome ? condition->op : op_negated(condition->op);
        Expr *index = excess_of(narrower, condition, op < OP_GREATER);
        if (!index || narrower->assumed->len == MAX_ASSUMED || (arm && !protects(narrower, index, arm)))
            return;
        g_ptr_array_add(narrower->assumed, expr_collected(expr_plus(index, -(op == OP_LESS || op == OP_GREATER))));
    } else if (expr_is_binary(condition, OP_NOT_EQUAL) && expr_is_integer(operands[1], 0)) {
        assume(narrower, operands[0], outcome, arm);
    }
}

/* Where the unit has masks, one load is cheaper under a mask than the iterations outside the core would be. */
static void assume_for_arm(const Narrower *narrower, const VectorUnit *unit, Expr *condition, const Stmt *then,
                           const Stmt *otherwise)
{
    int margin = count_accesses(then) - count_accesses(otherwise);
    if (ABS(margin) > has_avx2(unit))
        assume(narrower, condition, margin > 0, margin > 0 ? then : otherwise);
}

/* A constant that `index`, which may be NULL, is at least; or INT64_MIN. */
static int64_t least_of(const Narrower *narrower, Expr *index, guint *which)
{
    int64_t least = INT64_MIN;
    for (guint i = 0; index && i < narrower->assumed->len; i++) {
        const Expr *excess = expr_collected(expr_subtract(index, narrower->assumed->pdata[i]));
        if (excess->kind == EXPR_INTEGER && excess->integer > least) {
            least = excess->integer;
            *which = i;
        }
    }
    return least;
}

/* A test for the first or the last iteration that is left takes that one out too. */
static void assume_unequal(const Narrower *narrower, const Expr *comparison)
{
    guint which;
    for (int side = 0; side < 2; side++)
        if (least_of(narrower, excess_of(narrower, comparison, side), &which) == 0)
            narrower->assumed->pdata[which] = expr_collected(expr_plus(narrower->assumed->pdata[which], -1));
}

static Expr *decide(Expr *expr, void *context)
{
    const Narrower *narrower = context;
    if (expr->kind == EXPR_CHECKED && expr_is_integer(expr->operands[1], true))
        return expr->operands[0];
    Expr *zero = expr_index(narrower->ir, 0);
    guint which;
    for (int side = 0; side < 2 && compares_integers(expr); side++) {
        int64_t least = least_of(narrower, excess_of(narrower, expr, side), &which);
        Expr *outcome = expr_binary(expr->op, expr_index(narrower->ir, side ? -1 : 1), zero);
        if (least > 0 || (least == 0 && expr_equal(outcome, expr_binary(expr->op, zero, zero))))
            return outcome;
    }
    return expr;
}

/* Returns the assumptions that do not depend on the counter. */
static Expr *narrow_bounds(const Narrower *narrower)
{
    Ir *ir = narrower->ir;
    Stmt *loop = narrower->loop;
    Expr *holds = expr_bool(ir, true), *zero = expr_index(ir, 0);
    for (guint i = 0, strongest = 0; i < narrower->assumed->len; i++) {
        Expr *index = narrower->assumed->pdata[i];
        if (least_of(narrower, index, &strongest) > 0 || strongest < i)
            continue;
        int64_t factor = index_step(index, loop->variable)->integer;
        Expr *rest = expr_speculated(expr_collected(expr_replace(index, loop->variable, zero)));
        Expr *bound = expr_binary(OP_FLOOR_DIVIDE, rest, expr_index(ir, MAX(ABS(factor), 1)));
        if (factor > 0)
            loop->value = expr_binary(OP_MAX, loop->value, expr_collected(expr_unary(OP_NEGATE, bound)));
        else if (factor < 0)
            loop->limit = expr_binary(OP_MIN, loop->limit, expr_collected(expr_plus(bound, 1)));
        else
            holds = expr_and(holds, expr_binary(OP_GREATER_EQUAL, rest, zero));
    }
    return holds;
}

static Expr *apply_assumptions(Narrower *narrower)
{
    Stmt *body = narrower->loop->body;
    if (narrower->assumed->len) {
        stmt_rewrite(body, decide, narrower);
        name_values(narrower->ir, body, TRUST_NOTHING);
        tidy(narrower->ir, body);
        tidy_subscripts(body);
        drop_dead_code(narrower->ir, body, NULL);
    }
    return narrow_bounds(narrower);
}

static Narrower narrower_for(Ir *ir, Stmt *loop)
{
    return (Narrower){ir, loop, effects_of(ir, loop, loop), ir_list(ir), count_accesses(loop->body), ir_list(ir)};
}

Expr *assume_guards(Ir *ir, const VectorUnit *unit, Stmt *loop)
{
    Narrower narrower = narrower_for(ir, loop);
    FOR_EACH_STMT (stmt, loop->body)
        if (stmt->kind == STMT_IF)
            assume_for_arm(&narrower, unit, stmt->value, stmt->body, stmt->otherwise);
    FOR_EACH_EXPR (expr, loop->body)
        if (expr->kind == EXPR_SELECT)
            assume_for_arm(&narrower, unit, expr->operands[0], stmt_evaluate(expr->operands[1]),
                           stmt_evaluate(expr->operands[2]));
    FOR_EACH_EXPR (expr, loop->body)
        if (compares_integers(expr) && expr->op >= OP_EQUAL)
            assume_unequal(&narrower, expr);
    return apply_assumptions(&narrower);
}

Expr *assume_checks(Ir *ir, Stmt *loop)
{
    Expr *holds = expr_bool(ir, true);
    /* A region's check may hold a shape's. */
    for (int round = 0; round < 2; round++) {
        Narrower narrower = narrower_for(ir, loop);
        FOR_EACH_STMT (inner, loop->body)
            if (inner->canonical)
                g_ptr_array_insert(narrower.inner, 0, inner);
        FOR_EACH_EXPR (expr, loop->body)
            if (expr->kind == EXPR_CHECKED)
                assume(&narrower, expr->operands[1], true, NULL);
        holds = expr_and(holds, apply_assumptions(&narrower));
    }
    return holds;
}

void narrow_to_outcome(Ir *ir, Stmt *loop, Expr *condition, bool outcome)
{
    Narrower narrower = narrower_for(ir, loop);
    assume(&narrower, condition, outcome, NULL);
    narrow_bounds(&narrower);
}

/* The int that `condition` compares, as unsigned, with a constant; or NULL. */
static Expr *tested_as_unsigned(Effects *effects, const Expr *condition)
{
    if (!expr_is_binary(condition, OP_LESS) || condition->operands[1]->kind != EXPR_INTEGER ||
        condition->operands[1]->type != type_integer(effects->ir, 4, false) ||
        condition->operands[1]->integer > INT32_MAX)
        return NULL;
    const Expr *value = condition->operands[0];
    if (value->kind == EXPR_VARIABLE)
        value = g_hash_table_lookup(effects->definitions, value->variable);
    bool converts =
        value && value->kind == EXPR_CONVERT && value->operands[0]->type == type_integer(effects->ir, 4, true);
    return converts && effects_is_stable(effects, value) ? value->operands[0] : NULL;
}

static Expr *both_tests(const Expr *condition, Expr *value)
{
    return expr_and(expr_binary(OP_GREATER_EQUAL, value, expr_integer(value->type, 0)),
                    expr_binary(OP_LESS, value, expr_convert(value->type, condition->operands[1])));
}

/* Within the guard, the unsigned value as a subscript is the signed one. */
static Expr *use_signed(Expr *expr, void *pair)
{
    Expr *const *exprs = pair,
                *operand = expr->kind == EXPR_CONVERT && expr->type->bytes == 8 ? expr->operands[0] : NULL;
    bool is_tested =
        operand && (expr_equal(operand, exprs[0]) || expr_equal(operand, expr_convert(exprs[0]->type, exprs[1])));
    return is_tested ? expr_convert(expr->type, exprs[1]) : expr;
}

static Expr *open_select(Expr *expr, void *effects)
{
    Expr *value = expr->kind == EXPR_SELECT ? tested_as_unsigned(effects, expr->operands[0]) : NULL;
    if (!value)
        return expr;
    Expr *pair[] = {expr->operands[0]->operands[0], value};
    return expr_select(both_tests(expr->operands[0], value), expr_rewrite(expr->operands[1], use_signed, pair),
                       expr->operands[2]);
}

void open_unsigned_guards(Ir *ir, Stmt *loop)
{
    Effects *effects = effects_of(ir, loop, loop);
    stmt_rewrite(loop->body, open_select, effects);
    FOR_EACH_STMT (branch, loop->body) {
        Expr *value = branch->kind == STMT_IF ? tested_as_unsigned(effects, branch->value) : NULL;
        if (!value)
            continue;
        stmt_rewrite(branch->body, use_signed, (Expr *[]){branch->value->operands[0], value});
        branch->value = both_tests(branch->value, value);
    }
}
