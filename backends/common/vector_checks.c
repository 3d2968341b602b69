/* Tests the checks of gathers and scatters in vectors, so that each lane is left with a plain load or store. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

enum { WORD_BYTES = 4, MAX_INDICES = 32 };

static bool has_lanes(const Expr *scalar)
{
    FOR_EACH_PART (part, scalar)
        if (vector_op(part) == VECTOR_LANE)
            return true;
    return false;
}

/* A sum or a product of the lanes at hand, as a vector; NULL if it is anything else. */
static Expr *in_all_lanes(Expr *scalar)
{
    if (!has_lanes(scalar))
        return expr_may_trap(scalar) ? NULL : vector_splat(scalar);
    if (vector_op(scalar) == VECTOR_LANE)
        return scalar->operands[0];
    if (scalar->kind == EXPR_CONVERT && scalar->operands[0]->type->kind == TYPE_INTEGER) {
        Expr *operand = in_all_lanes(scalar->operands[0]);
        return operand ? expr_convert(type_vector(scalar->type), operand) : NULL;
    }
    bool is_sum = scalar->kind == EXPR_BINARY && scalar->op >= OP_ADD && scalar->op <= OP_MULTIPLY;
    Expr *left = is_sum ? in_all_lanes(scalar->operands[0]) : NULL,
         *right = left ? in_all_lanes(scalar->operands[1]) : NULL;
    return right ? expr_binary(scalar->op, left, right) : NULL;
}

/* The lanes in which an index is negative. If one narrow vector decides that, they need not be widened. */
static Expr *where_negative(Expr *index, bool may_widen)
{
    Ir *ir = index->type->ir;
    const Type *word = type_integer(ir, WORD_BYTES, true);
    const Polynomial *sum = polynomial_of(ring_new(ir), index);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        Expr *leaf = term->degree == 1 ? sum->ring->leaves->pdata[term->leaves[0]] : NULL;
        Expr *lane = leaf && leaf->kind == EXPR_CONVERT ? leaf->operands[0] : NULL;
        Expr *rest = polynomial_expr(polynomial_add(sum, -1, polynomial_term(sum->ring, *term)));
        if (!lane || vector_op(lane) != VECTOR_LANE || !type_contains(word, lane->type) || has_lanes(rest) ||
            expr_may_trap(rest))
            continue;
        /* A bound beyond the range of int becomes its end, and a lane there is taken to fail. */
        Expr *bound = expr_binary(OP_FLOOR_DIVIDE, rest, expr_index(ir, ABS(term->coefficient)));
        bound = term->coefficient > 0 ? expr_plus(expr_unary(OP_NEGATE, bound), -1) : expr_plus(bound, 1);
        bound = expr_binary(OP_MAX, expr_binary(OP_MIN, bound, expr_index(ir, INT32_MAX)), expr_index(ir, INT32_MIN));
        return expr_binary(term->coefficient > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL,
                           expr_convert(type_vector(word), lane->operands[0]), vector_splat(expr_convert(word, bound)));
    }
    Expr *indices = may_widen ? in_all_lanes(index) : NULL;
    return indices ? expr_binary(OP_LESS, indices, vector_splat(expr_index(ir, 0))) : NULL;
}

/* Checks with one mask, made together ahead of the first. Only if a lane may fail are they made lane by lane. */
typedef struct {
    Expr *mask;
    Expr *sum, *zero; /* of their values: within the branch, and after it, where it stands for each of them */
    Stmt *branch;
    GPtrArray *indices;  /* that must not be negative */
    GHashTable *changed; /* since the branch */
} Checks;

typedef struct {
    Stmt *into;
    bool may_widen; /* the unit multiplies 64-bit lanes */
    Checks checks;  /* the latest; its mask may be NULL */
    Expr *mask;     /* of the operation at hand */
} Checker;

static bool find_indices(const Checker *checker, const Expr *condition, GPtrArray *indices)
{
    if (expr_is_binary(condition, OP_AND))
        return find_indices(checker, condition->operands[0], indices) &&
               find_indices(checker, condition->operands[1], indices);
    if (!expr_is_binary(condition, OP_GREATER_EQUAL) || condition->operands[0]->type != type_index(condition->type->ir))
        return false;
    g_ptr_array_add(indices, expr_collected(expr_subtract(condition->operands[0], condition->operands[1])));
    return where_negative(indices->pdata[indices->len - 1], checker->may_widen);
}

/* Of two that differ by a constant, only the lesser says anything. */
static void add_index(GPtrArray *indices, Expr *index)
{
    for (guint i = 0; i < indices->len; i++) {
        const Expr *excess = expr_collected(expr_subtract(index, indices->pdata[i]));
        if (excess->kind == EXPR_INTEGER) {
            indices->pdata[i] = excess->integer < 0 ? index : indices->pdata[i];
            return;
        }
    }
    g_ptr_array_add(indices, index);
}

static Expr *take_check(Expr *check, Checker *checker)
{
    Ir *ir = check->type->ir;
    GPtrArray *indices = ir_list(ir);
    if (check->kind != EXPR_CHECKED || !expr_is_integer(check->operands[0], 0) || expr_contains(check, EXPR_ACCESS) ||
        !find_indices(checker, check->operands[1], indices))
        return check;
    const Type *word = type_integer(ir, WORD_BYTES, true);
    Checks *checks = &checker->checks;
    if (!checks->mask || !expr_equal(checks->mask, checker->mask) || expr_uses_any(check, checks->changed) ||
        expr_uses_any(checks->mask, checks->changed) || checks->indices->len > MAX_INDICES) {
        *checks = (Checks){checker->mask, stmt_let(checker->into, "checks", expr_index(ir, 0)), NULL, NULL, ir_list(ir),
                           ir_table(ir)};
        checks->branch = stmt_append(checker->into, stmt_if(expr_bool(ir, false), NULL, NULL));
        checks->zero = stmt_let(checker->into, "checked", checks->sum);
    }
    Expr *zeros = vector_call(VECTOR_EACH, type_vector(word), 2, (Expr *[]){checks->mask, expr_convert(word, check)});
    Expr *zero = vector_call(VECTOR_EXTRACT, word, 2,
                             (Expr *[]){stmt_let(checks->branch->body, "zeros", zeros), expr_index(ir, 0)});
    stmt_append(checks->branch->body, stmt_assign(checks->sum, expr_add(checks->sum, expr_as_index(zero))));
    FOR_EACH (Expr, index, indices)
        add_index(checks->indices, index);
    Expr *fails = NULL;
    FOR_EACH (Expr, index, checks->indices)
        fails = fails ? expr_or(fails, where_negative(index, true)) : where_negative(index, true);
    Expr *any = mask_any(mask_and(checks->mask, fails));
    checks->branch->value = vector_call(VECTOR_RARELY, any->type, 1, &any);
    return checks->zero;
}

/* A region's check may hold a shape's. */
static Expr *take_inner_check(Expr *expr, void *checker)
{
    return expr->kind == EXPR_CHECKED && take_check(expr, checker) != expr ? expr->operands[0] : expr;
}

/* `mask` is that of the operation whose lanes all evaluate `expr`, or NULL outside one. */
static Expr *without_checks(Checker *checker, Expr *expr, Expr *mask)
{
    if (mask && expr->kind == EXPR_CHECKED) {
        checker->mask = mask;
        Expr *operands[expr->count];
        for (int i = 0; i < expr->count; i++)
            operands[i] = expr_rewrite(expr->operands[i], take_inner_check, checker);
        return take_check(expr_with_operands(expr, operands), checker);
    }
    bool opens = vector_op(expr) == VECTOR_EACH || vector_op(expr) == VECTOR_SCATTER;
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = i > 0 && expr_is_lazy(expr) && !expr->type->lane
                          ? expr->operands[i]
                          : without_checks(checker, expr->operands[i], opens && i > 0 ? expr->operands[0] : mask);
    return expr_with_operands(expr, operands);
}

void check_in_lanes(Ir *ir, const VectorUnit *unit, Stmt *code)
{
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        Checker checker = {.into = stmt_block(ir), .may_widen = unit->isa == ISA_AVX512};
        FOR_EACH (Stmt, stmt, block->statements) {
            if (!stmt->body && stmt->value && expr_contains(stmt->value, EXPR_CHECKED))
                stmt->value = without_checks(&checker, stmt->value, NULL);
            stmt_append(checker.into, stmt);
            if (stmt->body)
                checker.checks.mask = NULL;
            else if (checker.checks.mask && stmt_defined(stmt))
                g_hash_table_add(checker.checks.changed, stmt_defined(stmt));
        }
        block->statements = checker.into->statements;
    }
}

static Expr *use_name(Expr *expr, void *names)
{
    Expr *name = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(names, expr) : NULL;
    return name ? name : expr;
}

/* `is_checked`: it is part of a subscript that has a check. */
static void name_loads(Expr *expr, bool is_checked, GHashTable *names, Stmt *into)
{
    if (is_checked && expr->kind == EXPR_ACCESS && expr->type->kind == TYPE_INTEGER &&
        !expr_contains(expr, EXPR_CHECKED)) {
        if (!g_hash_table_contains(names, expr))
            g_hash_table_insert(names, expr, stmt_let(into, "index", expr));
        return;
    }
    is_checked |= expr->kind == EXPR_ACCESS && expr_contains(expr, EXPR_CHECKED);
    for (int i = 0; i < (expr_is_lazy(expr) || expr->kind == EXPR_CHECKED ? 1 : expr->count); i++)
        name_loads(expr->operands[i], is_checked, names, into);
}

void name_checked_indices(Ir *ir, Stmt *body)
{
    FOR_EACH_STMT (block, body) {
        if (block->kind != STMT_BLOCK)
            continue;
        Stmt *into = stmt_block(ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            g_autoptr(GHashTable) names = g_hash_table_new(expr_hash, expr_equal);
            if (!stmt->body && stmt->kind != STMT_BLOCK)
                FOR_EACH_SLOT (slot, stmt)
                    name_loads(*slot, false, names, into);
            if (stmt->target)
                g_hash_table_remove(names, stmt->target);
            if (g_hash_table_size(names))
                stmt_rewrite(stmt, use_name, names);
            stmt_append(into, stmt);
        }
        block->statements = into->statements;
    }
}
