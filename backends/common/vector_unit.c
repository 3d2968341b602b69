/* What a vector unit can do, and the cost model that chooses among ways to run a loop. */
#include "backends/common/vector_unit.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

#include <string.h>

enum { MAX_SHUFFLED_STRIDE = 4, GUESSED_TURNS = 64, MAX_RESOLVED_PARTS = 64 };
enum { BRANCH_COST = 3, DIVISION_COST = 6, CALL_COST = 24, TURN_COST = 5 };

bool has_avx2(const VectorUnit *unit)
{
    return unit->isa == ISA_AVX2 || unit->isa == ISA_AVX512;
}

Expr *movement_step(const Expr *operation)
{
    return operation->operands[vector_op(operation) == VECTOR_LOAD ? 2 : 3];
}

Movement movement_of(const VectorUnit *unit, const Expr *operation)
{
    const Expr *step = movement_step(operation);
    int bytes = operation->operands[1]->type->bytes;
    bool masked = !vector_is_all(operation->operands[0]);
    bool has_masks = unit->isa == ISA_AVX512 || (unit->isa == ISA_AVX2 && bytes >= 4);
    bool loads = vector_op(operation) == VECTOR_LOAD;
    if (step->kind != EXPR_INTEGER || step->integer % bytes || (masked && !has_masks))
        return MOVE_BY_LANE;
    int64_t stride = step->integer / bytes;
    if (stride == 1 || stride == -1)
        return stride == 1 ? MOVE_CONTIGUOUS : MOVE_REVERSED;
    bool can_shuffle = unit->isa == ISA_AVX512 || (loads && !masked && unit->isa != ISA_PORTABLE);
    int longest = MAX_SHUFFLED_STRIDE * (loads && unit->isa == ISA_AVX512 && bytes < 8 ? 2 : 1);
    return can_shuffle && stride > 1 && stride <= longest ? MOVE_SHUFFLED : MOVE_BY_LANE;
}

bool moves_by_lane(const VectorUnit *unit, const Stmt *code)
{
    FOR_EACH_EXPR (expr, code) {
        VectorOp op = vector_op(expr);
        if (op == VECTOR_EACH || op == VECTOR_SCATTER ||
            ((op == VECTOR_LOAD || op == VECTOR_STORE) && movement_of(unit, expr) == MOVE_BY_LANE))
            return true;
    }
    return false;
}

int word_bytes(int widest)
{
    return MIN(widest, 4);
}

static int widest_in(const Expr *expr)
{
    if (vector_op(expr) == VECTOR_LANE)
        return 0;
    int widest = expr->type->lane ? expr->type->bytes : 0;
    for (int i = 0; i < expr->count; i++) {
        int operand = widest_in(expr->operands[i]);
        widest = MAX(widest, operand);
    }
    return widest;
}

int widest_lane(const Stmt *code)
{
    int widest = 2;
    FOR_EACH_STMT (stmt, code)
        FOR_EACH_SLOT (slot, stmt) {
            int bytes = widest_in(*slot);
            widest = MAX(widest, bytes);
        }
    return widest;
}

const char *math_instruction(const VectorUnit *unit, const char *function)
{
    static const struct {
        const char *function, *avx2, *avx512;
    } instructions[] = {{"sqrt", "vsqrt", "vsqrt"},      {"floor", "vround", "vrndscale"},
                        {"ceil", "vround", "vrndscale"}, {"trunc", "vround", "vrndscale"},
                        {"rint", "vround", "vrndscale"}, {"fma", "vfmadd231", "vfmadd231"}};
    for (size_t i = 0; unit->isa != ISA_PORTABLE && i < G_N_ELEMENTS(instructions); i++) {
        const char *name = instructions[i].function;
        if (g_str_has_prefix(function, name) && (!function[strlen(name)] || strcmp(function + strlen(name), "f") == 0))
            return unit->isa == ISA_AVX2 ? instructions[i].avx2 : instructions[i].avx512;
    }
    return NULL;
}

bool has_library_form(const Expr *call)
{
    static const char *const names[] = {"acos",  "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos",
                                        "cosh",  "erf",   "erfc", "exp",   "exp2", "expm1", "hypot", "log",  "log10",
                                        "log1p", "log2",  "pow",  "sin",   "sinh", "tan",   "tanh",  NULL};
    if (call->kind != EXPR_CALL || call->type->kind != TYPE_FLOAT || call->type->bytes > 8)
        return false;
    g_autofree char *name = g_strndup(call->function, strlen(call->function) - (call->type->bytes == 4));
    return g_strv_contains(names, name);
}

bool is_hardware_gather(const VectorUnit *unit, const Expr *each, Expr **origin, Expr **indices, int *scale)
{
    const Expr *access = each->operands[1];
    if (unit->isa != ISA_AVX512 || access->kind != EXPR_ACCESS || access->type->bytes < 4)
        return false;
    Ir *ir = access->type->ir;
    Place place = place_of(access);
    const Polynomial *sum = polynomial_of(ring_new(ir), place_byte_offset(&place));
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const Expr *leaf = term->degree == 1 ? sum->ring->leaves->pdata[term->leaves[0]] : NULL;
        const Expr *lane = leaf && leaf->kind == EXPR_CONVERT ? leaf->operands[0] : NULL;
        if (!lane || vector_op(lane) != VECTOR_LANE || lane->type->kind != TYPE_INTEGER ||
            !type_contains(type_integer(ir, 4, true), lane->type) || term->coefficient < 1 || 8 % term->coefficient)
            continue;
        *origin = expr_element(type_integer(ir, 1, false), place.base,
                               polynomial_expr(polynomial_add(sum, -1, polynomial_term(sum->ring, *term))));
        *indices = lane->operands[0];
        *scale = (int)term->coefficient;
        FOR_EACH_PART (part, *origin)
            if (part != *origin && (vector_op(part) || expr_may_trap(part)))
                return false;
        return true;
    }
    return false;
}

static Expr *resolve_variable(Expr *expr, void *costs)
{
    Expr *value =
        expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(((Costs *)costs)->definitions, expr->variable) : NULL;
    return value ? value : expr;
}

Expr *resolved(const Costs *costs, Expr *index)
{
    for (int parts = 0; parts < MAX_RESOLVED_PARTS && expr_uses_any(index, costs->definitions);) {
        index = expr_rewrite(index, resolve_variable, (Costs *)costs);
        FOR_EACH_PART (part, index)
            parts += part->kind == EXPR_VARIABLE;
    }
    return index;
}

int64_t constant_turns(const Costs *costs, const Stmt *loop)
{
    if (!loop->canonical)
        return -1;
    const Expr *turns = expr_collected(resolved(costs, loop_trips(loop)));
    return turns->kind == EXPR_INTEGER ? MAX(turns->integer, 0) : -1;
}

double likely_turns(const Costs *costs, const Stmt *loop)
{
    int64_t turns = constant_turns(costs, loop);
    bool takes_pieces =
        loop->kind == STMT_FOR && loop->step->kind == EXPR_INTEGER && loop->step->integer > GUESSED_TURNS / 2;
    return takes_pieces ? 1 : turns < 0 ? GUESSED_TURNS : (double)turns;
}

static double movement_cost(const Costs *costs, const Expr *operation)
{
    bool masked = !vector_is_all(operation->operands[0]);
    /* gcc takes many steps to widen or narrow less than half a vector without AVX2. */
    bool is_sliver =
        costs->unit->isa == ISA_PORTABLE && 2 * costs->lanes * operation->operands[1]->type->bytes < costs->unit->bytes;
    switch (movement_of(costs->unit, operation)) {
    case MOVE_CONTIGUOUS:
        return is_sliver ? 2 * costs->lanes : 1 + masked;
    case MOVE_REVERSED:
        return 2 + 2 * masked;
    case MOVE_SHUFFLED:
        if (costs->unit->isa == ISA_AVX512 && movement_step(operation)->integer * costs->lanes == costs->unit->bytes)
            return 2 + masked;
        return (2.0 + masked) * (double)movement_step(operation)->integer / operation->operands[1]->type->bytes;
    default:
        return costs->lanes * (masked ? 3 + BRANCH_COST : vector_op(operation) == VECTOR_LOAD ? 2 : 4);
    }
}

static double call_cost(const Costs *costs, const Expr *call)
{
    if (strstr(call->function, "abs") || g_str_has_prefix(call->function, "copysign"))
        return 1;
    if (g_str_has_prefix(call->function, "fmin") || g_str_has_prefix(call->function, "fmax"))
        return 4;
    if (call->type->lane && math_instruction(costs->unit, call->function))
        return DIVISION_COST;
    if (call->type->lane && has_library_form(call))
        return 2 * CALL_COST;
    return (call->type->lane ? costs->lanes : 1) *
           (g_str_has_prefix(call->function, "sqrt") ? DIVISION_COST : CALL_COST);
}

/* Without AVX-512, much of the arithmetic of 64-bit integers is done lane by lane. */
static bool lacks_instruction(const Costs *costs, const Expr *expr)
{
    bool is_long = false;
    for (int i = 0; i < expr->count; i++)
        is_long |= expr->operands[i]->type->kind == TYPE_INTEGER && expr->operands[i]->type->bytes == 8;
    if (expr->kind == EXPR_CONVERT)
        return costs->unit->isa != ISA_AVX512 &&
               (expr->type->kind == TYPE_FLOAT ? is_long
                                               : expr->type->bytes == 8 && expr->operands[0]->type->kind == TYPE_FLOAT);
    if (expr->kind != EXPR_BINARY)
        return false;
    if (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER)
        return is_long;
    bool shifts_unevenly =
        (expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT) && vector_op(expr->operands[1]) != VECTOR_SPLAT;
    if (costs->unit->isa == ISA_PORTABLE)
        return shifts_unevenly || (is_long && (expr->op == OP_MULTIPLY || op_is_comparison(expr->op) ||
                                               expr->op == OP_MIN || expr->op == OP_MAX));
    return costs->unit->isa == ISA_AVX2 && is_long && expr->op == OP_MULTIPLY;
}

static double expr_cost(const Costs *costs, const Expr *expr);

static double operands_cost(const Costs *costs, const Expr *expr, int first)
{
    double cost = 0;
    for (int i = first; i < expr->count; i++)
        cost += expr_cost(costs, expr->operands[i]);
    return cost;
}

static bool is_power_of_two(const Expr *divisor)
{
    const Expr *scalar = vector_op(divisor) == VECTOR_SPLAT ? divisor->operands[0] : divisor;
    return scalar->kind == EXPR_INTEGER && scalar->integer > 0 && !(scalar->integer & (scalar->integer - 1));
}

static double operation_cost(const Costs *costs, const Expr *expr)
{
    if (expr->type->lane && lacks_instruction(costs, expr))
        return 4 * costs->lanes;
    /* SSE2 has no product of 32-bit integers. */
    if (expr->type->lane && costs->unit->isa == ISA_PORTABLE && expr_is_binary(expr, OP_MULTIPLY) &&
        expr->type->kind == TYPE_INTEGER && expr->type->bytes == 4)
        return 2 * costs->lanes;
    if (expr->kind == EXPR_CALL && !vector_op(expr))
        return call_cost(costs, expr);
    if (vector_op(expr) == VECTOR_QUOTIENT)
        return 3 * DIVISION_COST;
    if (expr->kind == EXPR_BINARY && expr->op >= OP_DIVIDE && expr->op <= OP_FLOOR_DIVIDE)
        return is_power_of_two(expr->operands[1]) ? 2 : DIVISION_COST;
    if (expr->kind == EXPR_CONVERT && !expr->type->lane && type_is_integral(expr->type))
        return 0;
    return expr->kind == EXPR_SELECT || (expr->type->lane && costs->lanes * expr->type->bytes > costs->unit->bytes) ? 2
                                                                                                                    : 1;
}

static double lane_by_lane_cost(const Costs *costs, const Expr *operation)
{
    Expr *origin, *indices;
    int scale;
    if (vector_op(operation) == VECTOR_EACH && is_hardware_gather(costs->unit, operation, &origin, &indices, &scale))
        return (vector_is_all(operation->operands[0]) ? 3 : 6) * costs->lanes;
    return costs->lanes *
           (2 + operands_cost(costs, operation, 1) + (vector_is_all(operation->operands[0]) ? 0 : BRANCH_COST));
}

static double expr_cost(const Costs *costs, const Expr *expr)
{
    VectorOp op = vector_op(expr);
    if (costs->loads_only)
        return op == VECTOR_LOAD ? 1 : operands_cost(costs, expr, 0);
    switch (op) {
    case VECTOR_SPLAT:
        return operands_cost(costs, expr, 0);
    case VECTOR_LOAD:
        return movement_cost(costs, expr);
    case VECTOR_STORE:
        return movement_cost(costs, expr) + expr_cost(costs, expr->operands[2]);
    case VECTOR_TURN_IN:
    case VECTOR_TURN_OUT:
        return TURN_COST * TURNED_COLUMNS;
    case VECTOR_EACH:
    case VECTOR_SCATTER:
        return lane_by_lane_cost(costs, expr);
    default:
        break;
    }
    if (expr->kind != EXPR_ACCESS)
        return expr->count ? operation_cost(costs, expr) + operands_cost(costs, expr, 0) : 0;
    /* The arithmetic of a subscript is mostly folded into the address. */
    double cost = 1;
    for (int i = 0; i < expr->count; i++)
        if (expr_contains(expr->operands[i], EXPR_ACCESS) || expr_contains(expr->operands[i], EXPR_CALL))
            cost += expr_cost(costs, expr->operands[i]);
        else if (expr_contains(expr->operands[i], EXPR_CHECKED))
            cost += BRANCH_COST;
    return cost;
}

static double cost_within(const Costs *costs, Stmt *stmt, Stmt *enclosing)
{
    double cost = 0;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            cost += cost_within(costs, inner, stmt->statements->len == 1 ? enclosing : NULL);
        return cost;
    }
    if (!stmt->canonical)
        FOR_EACH_SLOT (slot, stmt)
            cost += expr_cost(costs, *slot);
    if (!stmt->body)
        return cost;
    /* Some lane is likely to take each branch, and the slowest lane decides how long a loop runs. */
    bool diverges = vector_op(stmt->value) == VECTOR_ANY || any_lane_goes_on(stmt);
    double body = cost_within(costs, stmt->body, stmt_is_loop(stmt) ? stmt : NULL);
    if (vector_op(stmt->value) == VECTOR_RARELY)
        return body / GUESSED_TURNS + !costs->loads_only;
    if (stmt->kind == STMT_IF)
        return cost + (costs->loads_only ? 0 : BRANCH_COST) +
               (diverges ? body : (body + cost_within(costs, stmt->otherwise, NULL)) * 0.7);
    cost = (cost + body + !costs->loads_only) * likely_turns(costs, stmt) * (diverges ? 1.5 : 1);
    return costs->improve ? costs->improve(costs, stmt, enclosing, cost) : cost;
}

double code_cost(const Costs *costs, Stmt *code)
{
    return cost_within(costs, code, NULL);
}

int code_size(const Costs *costs, const Stmt *code)
{
    double size = 0;
    FOR_EACH_STMT (stmt, code) {
        size += stmt->body != NULL;
        if (!stmt->canonical)
            FOR_EACH_SLOT (slot, stmt)
                size += expr_cost(costs, *slot);
    }
    return (int)MIN(size, 1e6) + 1;
}
