/* Simplifies a loop's body for the iterations away from its borders. */
#include "backends/common/vector_interior.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

/* A border is at most this wide, apart from a radius. Larger expressions are not followed through variables. */
enum { MAX_BORDER = 32, MAX_FOLLOWED = 40 };
/* Added to a subscript so that its remainder is not negative. */
enum { MAX_PERIODS = 4 };

/* An integer as an index, provided that each of some other indices is at least 0. */
typedef struct {
    Expr *index;
    GPtrArray *provisos;
} Exact;

typedef struct {
    Ir *ir;
    Interior *interior;
    Varying varying;      /* from one column to the next */
    GHashTable *assigned; /* within the body */
    GHashTable *known;    /* from variables to the Exact values that they have at this point */
    GHashTable *moving;   /* the counters of the columns, the rows and the inner loops */
    GHashTable *radii;    /* the variables in the bounds of windows */
    GPtrArray *loops;     /* the enclosing canonical loops, outermost first */
    GPtrArray *assumed;   /* indices that are at least 0 in the interior */
} Simplifier;

static Expr *exact_index(Simplifier *simplifier, Expr *expr, GPtrArray *provisos);

/* `index` is the value of `expr` only while it fits that type. */
static Expr *unless_it_wraps(Simplifier *simplifier, Expr *expr, Expr *index, GPtrArray *provisos)
{
    Ir *ir = simplifier->ir;
    const Type *type = expr->type;
    if (index->kind == EXPR_INTEGER || type->bytes < 4 ||
        (type->bytes == 4 && !expr_uses_any(index, simplifier->moving)))
        return NULL;
    g_ptr_array_add(provisos, expr_subtract(index, expr_index(ir, type_min(type))));
    if (type->bytes == 4)
        g_ptr_array_add(provisos, expr_subtract(expr_index(ir, INT32_MAX), index));
    return index;
}

/* NULL if `expr` is not a sum, a product or a conversion of integers. */
static Expr *exact_operation(Simplifier *simplifier, Expr *expr, GPtrArray *provisos)
{
    bool converts = expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER &&
                    expr->operands[0]->type->bytes <= 8;
    bool negates = expr->kind == EXPR_UNARY && expr->op == OP_NEGATE;
    if (!converts && !negates && !(expr->kind == EXPR_BINARY && expr->op >= OP_ADD && expr->op <= OP_MULTIPLY))
        return NULL;
    Expr *index = exact_index(simplifier, expr->operands[0], provisos);
    if (negates)
        index = expr_unary(OP_NEGATE, index);
    else if (!converts)
        index = expr_binary(expr->op, index, exact_index(simplifier, expr->operands[1], provisos));
    bool fits = converts ? type_contains(expr->type, expr->operands[0]->type) ||
                               (expr->type->is_signed && expr->type->bytes == 8)
                         : expr->type->is_signed;
    return fits ? index : unless_it_wraps(simplifier, expr, index, provisos);
}

static Expr *exact_index(Simplifier *simplifier, Expr *expr, GPtrArray *provisos)
{
    const Exact *known = expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(simplifier->known, expr->variable) : NULL;
    if (known) {
        FOR_EACH (Expr, proviso, known->provisos)
            list_add_once(provisos, proviso);
        return known->index;
    }
    guint before = provisos->len;
    Expr *index = exact_operation(simplifier, expr, provisos);
    if (index)
        return index;
    g_ptr_array_set_size(provisos, (int)before);
    if (!expr->type->is_signed && expr->type->bytes == 8)
        g_ptr_array_add(provisos, expr_as_index(expr));
    return expr_as_index(expr);
}

static bool is_tracked(const Expr *expr)
{
    return expr->type->kind == TYPE_INTEGER && expr->type->bytes <= 8;
}

/* Whether it can be evaluated ahead of the loops: arithmetic is in 64 bits, which sizes do not overflow. */
static bool is_invariant(const Simplifier *simplifier, const Expr *expr)
{
    FOR_EACH_PART (part, expr) {
        bool computes = part->kind == EXPR_UNARY || part->kind == EXPR_BINARY;
        if (!type_is_integral(part->type) || part->kind == EXPR_CALL ||
            (computes && (part->type != type_index(simplifier->ir) || part->op > OP_MAX)))
            return false;
    }
    return !expr_may_trap(expr) && !expr_uses_any(expr, simplifier->interior->changed) &&
           !expr_uses_any(expr, simplifier->moving);
}

/* The least that an index can be in the inner loops: factor * the counter of `range`, if any, + rest. */
typedef struct {
    InteriorRange *range;
    int64_t factor;
    Expr *rest;
} Least;

/* 0 unless the index is a constant multiple of the counter plus what does not depend on it. */
static int64_t factor_of(Expr *index, const Variable *counter)
{
    const Expr *step = index_step(index, counter);
    return step && step->kind == EXPR_INTEGER ? step->integer : 0;
}

static bool find_least(const Simplifier *simplifier, Expr *index, Least *least)
{
    for (guint i = simplifier->loops->len; i-- > 0;) {
        const Stmt *loop = simplifier->loops->pdata[i];
        int64_t factor = factor_of(index, loop->variable);
        if (factor) {
            Expr *extreme = factor > 0 ? loop->value : expr_plus(loop->limit, -1);
            Expr *change = expr_subtract(extreme, expr_variable(loop->variable));
            index = expr_add(index, expr_multiply(expr_index(simplifier->ir, factor), change));
        }
    }
    *least = (Least){.rest = expr_collected(index)};
    InteriorRange *ranges[] = {&simplifier->interior->columns, &simplifier->interior->rows};
    for (int i = 0; i < 2 && ranges[i]->loop && !least->range; i++) {
        Variable *counter = ranges[i]->loop->variable;
        int64_t factor = factor_of(least->rest, counter);
        if (factor)
            *least = (Least){ranges[i], factor,
                             expr_collected(expr_replace(least->rest, counter, expr_index(simplifier->ir, 0)))};
    }
    return is_invariant(simplifier, least->rest);
}

static Expr *floor_divided(Expr *dividend, int64_t divisor)
{
    return expr_binary(OP_FLOOR_DIVIDE, dividend, expr_index(dividend->type->ir, divisor));
}

/* Of two that differ by a constant, only the lesser says anything. */
static void add_assumption(Simplifier *simplifier, const Least *least)
{
    Expr *index = least->rest;
    if (least->range)
        index = expr_add(index, expr_multiply(expr_index(simplifier->ir, least->factor),
                                              expr_variable(least->range->loop->variable)));
    for (guint i = 0; i < simplifier->assumed->len; i++) {
        const Expr *excess = expr_collected(expr_subtract(index, simplifier->assumed->pdata[i]));
        if (excess->kind == EXPR_INTEGER) {
            if (excess->integer < 0)
                simplifier->assumed->pdata[i] = index;
            return;
        }
    }
    g_ptr_array_add(simplifier->assumed, index);
}

/* Narrows the interior to where all of these indices are at least 0, if that can be said. */
static bool assume(Simplifier *simplifier, const GPtrArray *indices)
{
    Least least[indices->len + 1];
    for (guint i = 0; i < indices->len; i++)
        if (!find_least(simplifier, indices->pdata[i], &least[i]) ||
            (!least[i].range && least[i].rest->kind == EXPR_INTEGER && least[i].rest->integer < 0))
            return false;
    for (guint i = 0; i < indices->len; i++)
        add_assumption(simplifier, &least[i]);
    return true;
}

static void narrow_interior(Simplifier *simplifier, Expr *assumed)
{
    Least least;
    find_least(simplifier, assumed, &least);
    InteriorRange *range = least.range;
    if (!range)
        simplifier->interior->holds = expr_and(
            simplifier->interior->holds, expr_binary(OP_GREATER_EQUAL, least.rest, expr_index(simplifier->ir, 0)));
    else if (least.factor > 0)
        range->first = expr_binary(OP_MAX, range->first,
                                   expr_collected(expr_unary(OP_NEGATE, floor_divided(least.rest, least.factor))));
    else
        range->end =
            expr_binary(OP_MIN, range->end, expr_collected(expr_plus(floor_divided(least.rest, -least.factor), 1)));
}

/* What bounds a window, unless it is the size that the range grows with. */
static bool is_radius(const Simplifier *simplifier, const InteriorRange *range, const Variable *variable)
{
    const Polynomial *end = polynomial_of(ring_new(simplifier->ir), range->whole_end);
    for (const Term *term = end->terms; term < end->terms + end->count; term++)
        if (term->degree && term->coefficient > 0 && expr_uses(end->ring->leaves->pdata[term->leaves[0]], variable))
            return false;
    return g_hash_table_contains(simplifier->radii, variable);
}

/* Whether, with the counter at `bound`, the index is a few elements or radii from 0. */
static bool vanishes_near(const Simplifier *simplifier, const Least *least, Expr *bound)
{
    Expr *index =
        expr_collected(expr_add(least->rest, expr_multiply(expr_index(simplifier->ir, least->factor), bound)));
    FOR_EACH_PART (part, index)
        if (part->kind == EXPR_VARIABLE && !is_radius(simplifier, least->range, part->variable))
            return false;
    return ABS(index_constant(index)) <= MAX_BORDER;
}

static bool moves_with_window(const Simplifier *simplifier, Expr *index)
{
    FOR_EACH (Stmt, loop, simplifier->loops) {
        const Expr *turns = expr_collected(loop_trips(loop));
        if (turns->kind == EXPR_INTEGER && turns->integer <= MAX_BORDER && factor_of(index, loop->variable))
            return true;
    }
    return false;
}

/* 1 or -1 if `difference` changes sign only near an end of the loop, and has that sign in its interior; else 0. */
static int interior_sign(const Simplifier *simplifier, Expr *difference)
{
    Least least, negated;
    if (!find_least(simplifier, difference, &least) || !least.range ||
        !find_least(simplifier, expr_unary(OP_NEGATE, difference), &negated) || negated.range != least.range)
        return 0;
    bool near_first = vanishes_near(simplifier, &least, least.range->whole_first) &&
                      vanishes_near(simplifier, &negated, least.range->whole_first);
    /* A window's tap is only ever compared with a border, even if the loop's bound does not show it. */
    bool near_end = (vanishes_near(simplifier, &least, least.range->whole_end) &&
                     vanishes_near(simplifier, &negated, least.range->whole_end)) ||
                    (!near_first && moves_with_window(simplifier, difference));
    if (near_first == near_end)
        return 0;
    return near_first == (least.factor > 0) ? 1 : -1;
}

static Expr *simplify_comparison(Simplifier *simplifier, Expr *expr)
{
    GPtrArray *provisos = ir_list(simplifier->ir);
    Expr *left = exact_index(simplifier, expr->operands[0], provisos);
    Expr *difference = expr_subtract(left, exact_index(simplifier, expr->operands[1], provisos));
    int sign = interior_sign(simplifier, difference);
    if (!sign)
        return expr;
    Expr *zero = expr_index(simplifier->ir, 0), *outcome;
    bool holds_at_zero = true;
    if (op_is_comparison(expr->op)) {
        outcome = expr_binary(expr->op, expr_index(simplifier->ir, sign), zero);
        holds_at_zero = expr_equal(outcome, expr_binary(expr->op, zero, zero));
    } else {
        outcome = expr->operands[(expr->op == OP_MIN) == (sign > 0)];
    }
    g_ptr_array_add(provisos, expr_plus(sign > 0 ? difference : expr_unary(OP_NEGATE, difference), -!holds_at_zero));
    return assume(simplifier, provisos) ? outcome : expr;
}

/* In the interior, (x + 1) % n is x + 1 and (x + n - 1) % n is x - 1. */
static Expr *simplify_remainder(Simplifier *simplifier, Expr *expr)
{
    GPtrArray *provisos = ir_list(simplifier->ir);
    Expr *index = exact_index(simplifier, expr->operands[0], provisos);
    Expr *period = exact_index(simplifier, expr->operands[1], provisos), *value = expr->operands[0];
    for (int periods = 0; periods <= MAX_PERIODS; periods++) {
        Expr *room = expr_plus(expr_subtract(period, index), -1);
        if (interior_sign(simplifier, index) > 0 && interior_sign(simplifier, room) > 0) {
            g_ptr_array_add(provisos, index);
            g_ptr_array_add(provisos, room);
            return assume(simplifier, provisos) ? value : expr;
        }
        index = expr_subtract(index, period);
        value = expr_subtract(value, expr->operands[1]);
    }
    return expr;
}

static bool is_linear(const Simplifier *simplifier, Expr *index)
{
    const Variable *counter = simplifier->interior->columns.loop->variable;
    FOR_EACH_PART (part, index)
        if (part->kind == EXPR_VARIABLE && part->variable != counter &&
            variable_varies(&simplifier->varying, part->variable))
            return false;
    return index_step(index, counter) != NULL;
}

/* A subscript or a bound, in terms of counters if that makes it linear. */
static Expr *simplify_index(Simplifier *simplifier, Expr *index)
{
    if (!expr_uses_any(index, simplifier->known))
        return index;
    GPtrArray *provisos = ir_list(simplifier->ir);
    Expr *exact = exact_index(simplifier, index, provisos);
    return is_linear(simplifier, exact) && assume(simplifier, provisos) ? expr_collected(exact) : index;
}

static Expr *simplify_node(Expr *expr, void *context)
{
    Simplifier *simplifier = context;
    if (expr->kind == EXPR_VARIABLE) {
        const Exact *known = g_hash_table_lookup(simplifier->known, expr->variable);
        if (known && known->index->kind == EXPR_INTEGER && known->provisos->len == 0)
            return expr_convert(expr->type, known->index);
    } else if (expr->kind == EXPR_ACCESS) {
        Place place = place_of(expr);
        for (int d = 0; d < place.rank; d++)
            place.subscripts[d].index = simplify_index(simplifier, place.subscripts[d].index);
        return expr_at(expr_access(expr->type, &place), expr->at);
    } else if (expr->kind == EXPR_BINARY && is_tracked(expr->operands[0])) {
        if (op_is_comparison(expr->op) || expr->op == OP_MIN || expr->op == OP_MAX)
            return simplify_comparison(simplifier, expr);
        if (expr->op == OP_REMAINDER)
            return simplify_remainder(simplifier, expr);
    }
    return expr;
}

static void learn(Simplifier *simplifier, Variable *variable, Expr *value)
{
    Exact exact = {.provisos = ir_list(simplifier->ir)};
    if (value && variable->storage == STORAGE_VALUE &&
        (is_tracked(value) || (value->kind == EXPR_INTEGER && value->type->kind == TYPE_BOOL)))
        exact.index = expr_collected(exact_index(simplifier, value, exact.provisos));
    int size = (int)exact.provisos->len;
    if (exact.index)
        FOR_EACH_PART (part, exact.index)
            size++;
    if (exact.index && size <= MAX_FOLLOWED && !expr_may_trap(exact.index) &&
        !expr_uses_any(exact.index, simplifier->assigned))
        g_hash_table_insert(simplifier->known, variable, ir_copy(simplifier->ir, &exact, sizeof exact));
    else
        g_hash_table_remove(simplifier->known, variable);
}

static void forget_changed(Simplifier *simplifier, const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        g_hash_table_remove(simplifier->known, stmt_defined(inner));
}

static void simplify_stmt(Simplifier *simplifier, const Stmt *stmt, Stmt *into);

static Stmt *simplified_block(Simplifier *simplifier, const Stmt *block)
{
    Stmt *into = stmt_block(simplifier->ir);
    simplify_stmt(simplifier, block, into);
    forget_changed(simplifier, block);
    return into;
}

/* A loop from x - r to x + r becomes one from -r to r, which is the same for every x. */
static void centre_loop(const Simplifier *simplifier, Stmt *loop, const InteriorRange *range)
{
    int64_t factor = range->loop ? factor_of(loop->value, range->loop->variable) : 0;
    if (!factor || expr_uses(expr_collected(loop_trips(loop)), range->loop->variable))
        return;
    Expr *centre = expr_multiply(expr_index(simplifier->ir, factor), expr_variable(range->loop->variable));
    Variable *offset = variable_clone(loop->variable);
    loop->body = stmt_duplicate(simplifier->ir, loop->body);
    stmt_replace(loop->body, loop->variable, expr_add(centre, expr_variable(offset)));
    loop->stop = loop->stop ? expr_replace(loop->stop, loop->variable, expr_add(centre, expr_variable(offset))) : NULL;
    loop->variable = offset;
    loop->value = expr_collected(expr_subtract(loop->value, centre));
    loop->limit = expr_collected(expr_subtract(loop->limit, centre));
}

static void simplify_loop(Simplifier *simplifier, Stmt *loop)
{
    if (loop->canonical) {
        loop->value = simplify_index(simplifier, loop->value);
        loop->limit = simplify_index(simplifier, loop->limit);
        centre_loop(simplifier, loop, &simplifier->interior->columns);
        centre_loop(simplifier, loop, &simplifier->interior->rows);
        g_hash_table_add(simplifier->moving, loop->variable);
        g_ptr_array_add(simplifier->loops, loop);
    }
    loop->body = simplified_block(simplifier, loop->body);
    g_ptr_array_remove(simplifier->loops, loop);
}

static void simplify_stmt(Simplifier *simplifier, const Stmt *stmt, Stmt *into)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            simplify_stmt(simplifier, inner, into);
        return;
    }
    if (stmt_is_loop(stmt))
        forget_changed(simplifier, stmt);
    Stmt *copy = ir_copy(simplifier->ir, stmt, sizeof *stmt);
    FOR_EACH_SLOT (slot, copy)
        if (slot != &copy->target || vector_stored(copy))
            *slot = expr_rewrite(*slot, simplify_node, simplifier);
    if (copy->kind == STMT_IF && copy->value->kind == EXPR_INTEGER) {
        simplify_stmt(simplifier, copy->value->integer ? copy->body : copy->otherwise, into);
        return;
    }
    stmt_append(into, copy);
    if (copy->kind == STMT_IF) {
        copy->body = simplified_block(simplifier, copy->body);
        copy->otherwise = simplified_block(simplifier, copy->otherwise);
    } else if (stmt_is_loop(copy)) {
        simplify_loop(simplifier, copy);
    } else if (stmt_defined(copy)) {
        learn(simplifier, stmt_defined(copy), copy->value);
    }
}

Stmt *simplify_for_interior(Ir *ir, const Stmt *body, Interior *interior)
{
    GPtrArray *roots = stmt_assigned_variables(ir, body);
    g_ptr_array_add(roots, interior->columns.loop->variable);
    Simplifier simplifier = {ir,
                             interior,
                             varying_find(ir, body, roots),
                             vector_assigned(ir, body),
                             ir_table(ir),
                             ir_table(ir),
                             ir_table(ir),
                             ir_list(ir),
                             ir_list(ir)};
    g_hash_table_add(simplifier.moving, interior->columns.loop->variable);
    if (interior->rows.loop)
        g_hash_table_add(simplifier.moving, interior->rows.loop->variable);
    simplifier.radii = window_radii(ir, body, interior);
    Stmt *simplified = simplified_block(&simplifier, body);
    FOR_EACH (Expr, assumed, simplifier.assumed)
        narrow_interior(&simplifier, assumed);
    drop_dead_code(ir, simplified, NULL);
    return simplified;
}
