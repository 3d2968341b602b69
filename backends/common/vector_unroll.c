/* Unrolls what hides the layout of memory from the vectoriser: `p[i][d]` for three d, and `coarse[j / 2]`. */
#include "backends/common/vector_unroll.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/widen.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

enum { MAX_MEMBER_TURNS = 8, MAX_UNROLLED_NODES = 2500 };

static bool is_contiguous(const Varying *varying, const Expr *access, const Variable *counter)
{
    FOR_EACH_PART (part, access)
        if (part->kind == EXPR_VARIABLE && part->variable != counter && variable_varies(varying, part->variable))
            return false;
    const Expr *step = access_step(access, counter);
    return step && step->kind == EXPR_INTEGER && ABS(step->integer) <= access->type->bytes;
}

static bool walks_members(const Varying *varying, const Stmt *outer, const Stmt *inner)
{
    if (!inner->canonical || inner->stop || inner->value->kind != EXPR_INTEGER || inner->limit->kind != EXPR_INTEGER ||
        inner->limit->integer > inner->value->integer + MAX_MEMBER_TURNS || stmt_has_loop(inner->body))
        return false;
    int64_t nodes = 0;
    bool walks = false;
    FOR_EACH_EXPR (expr, inner->body) {
        nodes += inner->limit->integer - inner->value->integer;
        walks |= expr->kind == EXPR_ACCESS && expr_uses(expr, inner->variable) &&
                 !is_contiguous(varying, expr, outer->variable);
    }
    return walks && nodes <= MAX_UNROLLED_NODES;
}

static void simplify_copy(Ir *ir, Stmt *loop)
{
    tidy(ir, loop->body);
    name_values(ir, loop->body, TRUST_NOTHING);
    tidy(ir, loop->body);
    widen_indices(ir, stmt_as_block(ir, loop), &(IndexRules){0});
    drop_dead_code(ir, loop->body, NULL);
}

Stmt *with_members_unrolled(Ir *ir, const Stmt *loop)
{
    if (!stmt_has_loop(loop->body))
        return NULL;
    Stmt *copy = ir_copy(ir, loop, sizeof *loop);
    copy->body = stmt_copy(ir, loop->body);
    GPtrArray *roots = ir_list(ir);
    g_ptr_array_add(roots, loop->variable);
    Varying varying = varying_find(ir, copy->body, roots);
    bool unrolled = false;
    GPtrArray *innermost_first = ir_list(ir);
    FOR_EACH_STMT (inner, copy->body)
        if (inner->kind == STMT_FOR)
            g_ptr_array_insert(innermost_first, 0, inner);
    FOR_EACH (Stmt, inner, innermost_first) {
        if (!walks_members(&varying, loop, inner))
            continue;
        Stmt *turns = stmt_block(ir);
        for (int64_t turn = inner->value->integer; turn < inner->limit->integer; turn++)
            stmt_replace(stmt_append(turns, stmt_copy(ir, inner->body)), inner->variable, expr_index(ir, turn));
        *inner = *turns;
        varying = varying_find(ir, copy->body, roots);
        unrolled = true;
    }
    if (unrolled)
        simplify_copy(ir, copy);
    return unrolled ? copy : NULL;
}

typedef struct {
    Effects *effects; /* of the loop */
    Variable *counter;
    Expr *pair; /* the counter is 2 * pair + parity */
    int parity;
    int64_t least; /* of the counter, for no dividend to be negative */
    Stmt *halves;  /* declares them */
} Pairer;

/* The counter plus a constant, if `expr` halves that or takes its parity; else NULL. */
static const Expr *distance_halved(const Pairer *pairer, const Expr *expr)
{
    bool by_two = (expr_is_binary(expr, OP_DIVIDE) || expr_is_binary(expr, OP_REMAINDER)) &&
                  expr_is_integer(expr->operands[1], 2);
    bool by_bit = (expr_is_binary(expr, OP_SHIFT_RIGHT) || expr_is_binary(expr, OP_BIT_AND)) &&
                  expr_is_integer(expr->operands[1], 1);
    if (expr->type->kind != TYPE_INTEGER || expr->type->bytes > 8 || (!by_two && !by_bit))
        return NULL;
    const Expr *distance = expr_collected(
        expr_subtract(widened_index(pairer->effects, expr->operands[0]), expr_variable(pairer->counter)));
    return distance->kind == EXPR_INTEGER && ABS(distance->integer) < INT16_MAX ? distance : NULL;
}

static Expr *use_pair(Expr *expr, void *context)
{
    Pairer *pairer = context;
    const Expr *distance = distance_halved(pairer, expr);
    if (!distance)
        return expr;
    pairer->least = MAX(pairer->least, -distance->integer);
    int64_t rest = distance->integer + pairer->parity;
    if (expr->op == OP_REMAINDER || expr->op == OP_BIT_AND)
        return expr_integer(expr->type, rest & 1);
    Expr *half = stmt_let(pairer->halves, "half", expr_convert(expr->type, expr_plus(pairer->pair, rest >> 1)));
    half->variable->fits = true;
    return half;
}

/* `seen` is the set of variables that have been followed. */
static bool halves_counter(const Pairer *pairer, const Expr *expr, GHashTable *seen)
{
    FOR_EACH_PART (part, expr) {
        const Expr *value =
            part->kind == EXPR_VARIABLE ? g_hash_table_lookup(pairer->effects->definitions, part->variable) : NULL;
        if (value ? g_hash_table_add(seen, part->variable) && halves_counter(pairer, value, seen)
                  : distance_halved(pairer, part) != NULL)
            return true;
    }
    return false;
}

static bool halves_a_subscript(const Pairer *pairer, const Stmt *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_EXPR (access, loop->body)
        if (access->kind == EXPR_ACCESS && halves_counter(pairer, access, seen))
            return true;
    return false;
}

bool find_paired_core(Ir *ir, const Stmt *loop, Core *core)
{
    Pairer pairer = {effects_of(ir, loop, loop),
                     loop->variable,
                     expr_variable(variable_new(type_index(ir), "pair")),
                     0,
                     -INT16_MAX,
                     NULL};
    if (!halves_a_subscript(&pairer, loop))
        return false;
    Expr *two = expr_index(ir, 2);
    Stmt *body = stmt_block(ir);
    for (; pairer.parity < 2; pairer.parity++) {
        Stmt *turn = pairer.halves = stmt_block(ir), *own = stmt_duplicate(ir, loop->body);
        stmt_rewrite(own, use_pair, &pairer);
        stmt_extend(turn, own);
        stmt_replace(turn, loop->variable, expr_plus(expr_multiply(two, pairer.pair), pairer.parity));
        stmt_extend(body, stmt_copy(ir, turn));
    }
    *core = (Core){.code = stmt_block(ir), .before = stmt_block(ir), .is_paired = true};
    Expr *first = stmt_let(core->code, "first", loop->value), *end = stmt_let(core->code, "end", loop->limit);
    Expr *lowest = expr_binary(OP_MAX, first, expr_index(ir, pairer.least));
    Expr *first_pair = stmt_let(core->code, "first_pair", expr_binary(OP_FLOOR_DIVIDE, expr_plus(lowest, 1), two));
    Expr *end_pair =
        stmt_let(core->code, "end_pair", expr_binary(OP_MAX, first_pair, expr_binary(OP_FLOOR_DIVIDE, end, two)));
    append_as_written(ir, loop, first, expr_binary(OP_MIN, end, expr_multiply(two, first_pair)), core->code);
    core->loop = stmt_append(core->code, stmt_for(pairer.pair->variable, first_pair, end_pair, body));
    core->loop->parallel = true;
    simplify_copy(ir, core->loop);
    append_as_written(ir, loop, expr_multiply(two, end_pair), end, core->code);
    return true;
}
