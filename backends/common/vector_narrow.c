/* Narrows integer lanes to 8 or 16 bits. Sums, products and the like need only the low bits of their operands; the
 * other operations need operands that intervals prove to fit. */
#include "backends/common/vector_narrow.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_intervals.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

typedef struct {
    Ir *ir;
    const VectorUnit *unit;
    int bytes;
    GHashTable *intervals; /* of the variables */
    GHashTable *narrowed;  /* from variables to their replacements */
    bool failed;
} Narrower;

static const Type *narrow_type(const Narrower *narrower, bool is_signed)
{
    return type_vector(type_integer(narrower->ir, narrower->bytes, is_signed));
}

/* The narrow type that holds all the operands, and the result. */
static const Type *fitting_type(Narrower *narrower, const Expr *expr)
{
    Interval all = interval_of(narrower->intervals, expr->operands[0]);
    all = interval_hull(all, interval_of(narrower->intervals, expr->operands[expr->count - 1]));
    Interval signed_range = type_interval(narrow_type(narrower, true));
    signed_range.low += expr->kind == EXPR_CALL;
    bool is_signed = interval_within(all, signed_range);
    narrower->failed |=
        !is_signed && (expr->kind == EXPR_CALL || !interval_within(all, type_interval(narrow_type(narrower, false))));
    return narrow_type(narrower, is_signed);
}

static bool needs_only_low_bits(const Expr *expr)
{
    if (expr->kind == EXPR_CONVERT)
        return expr->type->kind != TYPE_BOOL;
    if (expr->kind == EXPR_BINARY)
        return (expr->op >= OP_ADD && expr->op <= OP_MULTIPLY) || expr->op == OP_SHIFT_LEFT ||
               (expr->op >= OP_BIT_AND && expr->op <= OP_BIT_XOR);
    return expr->kind != EXPR_CALL;
}

static bool is_wide(const Narrower *narrower, const Expr *expr)
{
    return expr->type->lane && expr->type->bytes > narrower->bytes;
}

/* x86 neither multiplies, divides nor shifts bytes, and shuffles them only in short runs. */
static bool suits_bytes(const Expr *expr)
{
    VectorOp op = vector_op(expr);
    if (op == VECTOR_LOAD || op == VECTOR_STORE)
        return expr_is_integer(expr->operands[expr->count - 1], 1);
    bool scales = expr->kind == EXPR_BINARY && ((expr->op >= OP_MULTIPLY && expr->op <= OP_FLOOR_DIVIDE) ||
                                                expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT);
    return !expr->type->lane || !scales;
}

static bool terms_fit(const Narrower *narrower, const Expr *sum)
{
    for (int i = 1; i < sum->count; i++)
        if (!interval_within(interval_of(narrower->intervals, sum->operands[i]),
                             type_interval(narrow_type(narrower, narrower->bytes == 2))))
            return false;
    return true;
}

static bool can_narrow(const Narrower *narrower, const Expr *expr)
{
    if (expr_is_binary(expr, OP_SHIFT_LEFT) || expr_is_binary(expr, OP_SHIFT_RIGHT))
        if (!interval_within(interval_of(narrower->intervals, expr->operands[1]), (Interval){0, 15}))
            return false;
    VectorOp op = vector_op(expr);
    if (op == VECTOR_EACH || op == VECTOR_SCATTER || (narrower->bytes == 1 && !suits_bytes(expr)))
        return false;
    if (op == VECTOR_ADD_UP)
        return terms_fit(narrower, expr);
    if (!is_wide(narrower, expr))
        return op != VECTOR_STORE || !is_wide(narrower, expr->operands[2]);
    return expr->type->kind == TYPE_INTEGER && expr->type->bytes == 4 &&
           (!op || op == VECTOR_SPLAT || op == VECTOR_OFFSETS) &&
           (expr->kind != EXPR_VARIABLE || g_hash_table_contains(narrower->narrowed, expr->variable));
}

static Expr *narrow(Narrower *narrower, Expr *expr);

/* As in fixed point, where a product of 16-bit values has more bits until it is shifted. */
static bool is_scaled_product(const Narrower *narrower, const Expr *expr)
{
    if (narrower->bytes != 2 || !has_avx2(narrower->unit) || !is_wide(narrower, expr) || !expr->type->is_signed ||
        !expr_is_binary(expr, OP_SHIFT_RIGHT) || !expr_is_binary(expr->operands[0], OP_MULTIPLY))
        return false;
    const Expr *product = expr->operands[0];
    Interval shift = interval_of(narrower->intervals, expr->operands[1]),
             range = type_interval(narrow_type(narrower, true));
    Interval exact = interval_of(narrower->intervals, product);
    return shift.low == shift.high && shift.low > 0 && shift.low < 16 && !interval_within(exact, range) &&
           !interval_within(exact, type_interval(narrow_type(narrower, false))) &&
           interval_within(interval_of(narrower->intervals, product->operands[0]), range) &&
           interval_within(interval_of(narrower->intervals, product->operands[1]), range);
}

static Expr *scaled_product(Narrower *narrower, Expr *expr)
{
    Expr *factors[] = {narrow(narrower, expr->operands[0]->operands[0]),
                       narrow(narrower, expr->operands[0]->operands[1])};
    if (narrower->failed)
        return expr;
    const Type *type = narrow_type(narrower, false);
    int64_t shift = interval_of(narrower->intervals, expr->operands[1]).low;
    Expr *high = vector_call(VECTOR_HIGH_PRODUCT, type, 2, factors), *low = expr_multiply(factors[0], factors[1]);
    return expr_binary(OP_BIT_OR, expr_binary(OP_SHIFT_LEFT, high, vector_splat(expr_integer(type->lane, 16 - shift))),
                       expr_binary(OP_SHIFT_RIGHT, low, vector_splat(expr_integer(type->lane, shift))));
}

/* A byte of a value that is scaled down by up to 8 bits lies within its low 16. Returns the shift, or 0. */
static int shift_to_byte(const Narrower *narrower, const Expr *expr)
{
    if (narrower->bytes != 2 || expr->kind != EXPR_CONVERT || expr->type->bytes != 1 ||
        expr->type->kind != TYPE_INTEGER)
        return 0;
    const Expr *scaled = expr->operands[0];
    if (!is_wide(narrower, scaled) || scaled->kind != EXPR_BINARY)
        return 0;
    Interval by = interval_of(narrower->intervals, scaled->operands[1]);
    bool divides = scaled->op == OP_DIVIDE && interval_of(narrower->intervals, scaled->operands[0]).low >= 0;
    for (int shift = 1; shift <= 8 && by.low == by.high; shift++)
        if (divides ? by.low == 1 << shift : scaled->op == OP_SHIFT_RIGHT && by.low == shift)
            return shift;
    return 0;
}

static Expr *shifted_to_byte(Narrower *narrower, Expr *expr)
{
    Expr *low = narrow(narrower, expr->operands[0]->operands[0]);
    if (narrower->failed)
        return expr;
    Expr *shift = vector_splat(expr_integer(low->type->lane, shift_to_byte(narrower, expr)));
    return expr_convert(expr->type, expr_binary(OP_SHIFT_RIGHT, low, shift));
}

/* A wide value becomes a narrow unsigned one that has the same low bits. */
static Expr *narrow(Narrower *narrower, Expr *expr)
{
    /* The distance between two bytes fits one, though their difference does not. */
    if (narrower->bytes == 1 && expr->type->lane && expr_is_abs(expr) &&
        expr_is_binary(expr->operands[0], OP_SUBTRACT)) {
        Expr *const *ends = expr->operands[0]->operands;
        expr = expr_subtract(expr_binary(OP_MAX, ends[0], ends[1]), expr_binary(OP_MIN, ends[0], ends[1]));
    }
    if (is_scaled_product(narrower, expr))
        return scaled_product(narrower, expr);
    if (shift_to_byte(narrower, expr))
        return shifted_to_byte(narrower, expr);
    narrower->failed |= !can_narrow(narrower, expr);
    const Type *result = is_wide(narrower, expr) ? narrow_type(narrower, false) : expr->type;
    if (narrower->failed || (!expr->type->lane && !vector_op(expr)))
        return expr;
    if (expr->kind == EXPR_VARIABLE)
        return is_wide(narrower, expr) ? g_hash_table_lookup(narrower->narrowed, expr->variable) : expr;
    if (vector_op(expr) == VECTOR_SPLAT || expr->kind == EXPR_INTEGER)
        return expr->count ? vector_splat(expr_convert(result->lane, expr->operands[0]))
                           : expr_integer(result, expr->integer);

    bool exact = is_wide(narrower, expr->operands[0]) && !needs_only_low_bits(expr);
    const Type *working = exact ? fitting_type(narrower, expr) : NULL;
    Expr *operands[expr->count], node = *expr;
    for (int i = 0; i < expr->count; i++) {
        operands[i] = narrow(narrower, expr->operands[i]);
        if (working && vector_op(operands[i]) == VECTOR_SPLAT)
            operands[i] = vector_splat(expr_convert(working->lane, operands[i]->operands[0]));
        else if (working)
            operands[i] = expr_convert(working, operands[i]);
    }
    if (expr->kind == EXPR_CONVERT)
        return expr_convert(result, operands[0]);
    node.type = working && is_wide(narrower, expr) ? working : result;
    node.operands = operands;
    return node.type == result ? expr_node(node) : expr_convert(result, expr_node(node));
}

static Expr *use_distance(Expr *expr, void *declaration)
{
    Stmt *stmt = declaration;
    Expr *difference = expr_variable(stmt->variable);
    if (!expr_is_binary(expr, OP_MAX) || !expr_equal(expr->operands[0], difference) ||
        !expr_equal(expr->operands[1], expr_unary(OP_NEGATE, difference)))
        return expr;
    stmt->value = expr_call(expr->type, "abs", 1, &stmt->value);
    return difference;
}

/* abs(a - b) arrives as `d = a - b` and max(d, -d), of which intervals know less. */
static void restore_distances(Ir *ir, Stmt *code)
{
    GHashTable *assigned = vector_assigned(ir, code);
    const Type *ints = type_vector(type_integer(ir, 4, true));
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_DECLARE && stmt->variable->type == ints && stmt->value &&
            expr_is_binary(stmt->value, OP_SUBTRACT) && !g_hash_table_contains(assigned, stmt->variable) &&
            stmt_reads(code, stmt->variable) == 2)
            stmt_rewrite(code, use_distance, stmt);
}

bool narrow_lanes(Ir *ir, const VectorUnit *unit, int bytes, Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if (expr->type->lane && (expr->type->kind == TYPE_FLOAT || expr->type->bytes > 4))
            return false;
    Stmt *copy = stmt_duplicate(ir, code);
    restore_distances(ir, copy);
    Narrower narrower = {ir, unit, bytes, variable_intervals(ir, copy), ir_table(ir), false};
    if (!narrower.intervals)
        return false;
    FOR_EACH_STMT (stmt, copy) {
        if (stmt->kind == STMT_DECLARE && is_wide(&narrower, expr_variable(stmt->variable))) {
            Variable *variable = variable_new(narrow_type(&narrower, false), stmt->variable->name);
            g_hash_table_insert(narrower.narrowed, stmt->variable, expr_variable(variable));
            stmt->variable = variable;
        }
        FOR_EACH_SLOT (slot, stmt)
            *slot = narrow(&narrower, *slot);
    }
    if (!narrower.failed)
        *code = *copy;
    return !narrower.failed;
}
