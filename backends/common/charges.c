/* Counts operations by kind. The arithmetic of subscripts counts, and so do loads and stores on a core with
 * registers. Both arms of a select count. An integer's width is free to change, and an index counts as 32 bits. */
#include "backends/common/charges.h"

#include "aecute/ir/place.h"

#include <string.h>

static bool is_real(const Type *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX;
}

static bool is_double(const Type *type)
{
    return is_real(type) && type->bytes > 4;
}

static Cost call_cost(const Expr *call)
{
    static const char *const plain[] = {"abs", "labs", "llabs", "fabsf", "fminf", "fmaxf", "fmaf", "copysignf", NULL};
    static const char *const doubles[] = {"fabs", "fmin", "fmax", "fma", "copysign", "sqrt", NULL};
    if (g_str_has_prefix(call->function, "AE_")) /* a macro of the runtime, which charges for itself */
        return COST_FREE;
    if (g_strv_contains(plain, call->function))
        return COST_SCALAR;
    if (g_strv_contains(doubles, call->function))
        return COST_DOUBLE;
    return strcmp(call->function, "sqrtf") == 0 ? COST_FLOAT_DIVIDE : COST_MATH;
}

static Cost arithmetic_cost(const Expr *expr)
{
    const Type *type = expr->operands[0]->type;
    if (is_double(type))
        return COST_DOUBLE;
    if (expr->op >= OP_DIVIDE && expr->op <= OP_FLOOR_DIVIDE)
        return is_real(type) ? COST_FLOAT_DIVIDE : COST_INTEGER_DIVIDE;
    return expr->op == OP_MULTIPLY && !is_real(type) ? COST_INTEGER_MULTIPLY : COST_SCALAR;
}

static Cost conversion_cost(const Type *to, const Type *from)
{
    if (is_double(to) || is_double(from))
        return COST_DOUBLE;
    return is_real(to) || is_real(from) || to->kind == TYPE_BOOL ? COST_SCALAR : COST_FREE;
}

Cost operation_cost(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_UNARY:
    case EXPR_BINARY:
        return arithmetic_cost(expr);
    case EXPR_SELECT:
    case EXPR_CHECKED:
        return COST_SCALAR;
    case EXPR_CONVERT:
        return conversion_cost(expr->type, expr->operands[0]->type);
    case EXPR_CALL:
        return call_cost(expr);
    default:
        return COST_FREE;
    }
}

Expr *index_without_displacement(Expr *index)
{
    bool is_sum = expr_is_binary(index, OP_ADD) || expr_is_binary(index, OP_SUBTRACT);
    return is_sum && index->operands[1]->kind == EXPR_INTEGER ? index_without_displacement(index->operands[0]) : index;
}

/* The work of one block so far. */
typedef struct {
    const Charger *charger;
    int64_t lanes; /* of the vector code at hand */
    Work work;
} Tally;

static void count(Tally *tally, const Expr *expr, int64_t times);

static void count_operands(Tally *tally, const Expr *expr, int first, int end, int64_t times)
{
    for (int i = first; i < end; i++)
        count(tally, expr->operands[i], times);
}

/* Scaling by the size of an element is part of addressing. */
static void count_place(Tally *tally, const Expr *access, int64_t times)
{
    Place place = place_of(access);
    int terms = 0;
    count(tally, place.base, times);
    for (int d = 0; d < place.rank; d++) {
        const Subscript *subscript = &place.subscripts[d];
        bool is_scaled = subscript->bytes == access->type->bytes || subscript->bytes == 1;
        Expr *term = expr_multiply(subscript->index, is_scaled ? subscript->pitch : subscript_stride(subscript));
        count(tally, tally->charger->unit ? index_without_displacement(term) : term, times);
        terms += term->kind != EXPR_INTEGER;
    }
    tally->work.operations[COST_SCALAR] += MAX(terms - 1, 0) * times;
    tally->work.moves += access->kind == EXPR_ACCESS ? times : 0;
}

/* Beyond the one access that names the place. Each lane that moves alone has an address, an access and a shuffle. */
static void count_movement(Tally *tally, const Expr *operation, int64_t times)
{
    Movement movement = movement_of(tally->charger->unit, operation);
    if (movement == MOVE_REVERSED) {
        tally->work.moves += times;
    } else if (movement != MOVE_CONTIGUOUS) {
        tally->work.moves += (2 * tally->lanes - 1) * times;
        tally->work.operations[COST_SCALAR] += tally->lanes * times;
    }
}

static void count_vector_operation(Tally *tally, const Expr *expr, int64_t times)
{
    Work *work = &tally->work;
    switch (vector_op(expr)) {
    case VECTOR_SHAPE:
        tally->lanes = expr->operands[0]->integer;
        return;
    case VECTOR_OFFSETS:
    case VECTOR_PREFETCH:
    case VECTOR_KEEP:
        return;
    case VECTOR_LOAD:
    case VECTOR_STORE:
    case VECTOR_STREAM:
        count_movement(tally, expr, times);
        count_operands(tally, expr, 0, vector_op(expr) == VECTOR_LOAD ? 2 : 3, times);
        return;
    case VECTOR_EACH:
    case VECTOR_SCATTER:
        work->moves += tally->lanes * times;
        count(tally, expr->operands[0], times);
        count_operands(tally, expr, 1, expr->count, tally->lanes * times);
        return;
    case VECTOR_QUOTIENT:
        work->operations[COST_INTEGER_DIVIDE] += times;
        break;
    default: /* a shuffle, unless it makes a constant */
        work->moves += expr->operands[0]->kind == EXPR_INTEGER || expr->operands[0]->kind == EXPR_REAL ? 0 : times;
    }
    count_operands(tally, expr, 0, expr->count, times);
}

/* Doubles that are summed between floats take a pair. */
static int64_t registers_for(const Tally *tally, const Expr *expr)
{
    if (!tally->charger->unit || !expr->type->lane || !expr->count)
        return 1;
    return MAX(tally->lanes * MAX(expr->type->bytes, expr->operands[0]->type->bytes) / tally->charger->unit->bytes, 1);
}

static void count(Tally *tally, const Expr *expr, int64_t times)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_ACCESS || expr->kind == EXPR_ADDRESS) {
        count_place(tally, expr, times);
    } else if (tally->charger->unit && vector_op(expr)) {
        count_vector_operation(tally, expr, times);
    } else {
        Cost cost = operation_cost(expr);
        if (cost != COST_FREE)
            tally->work.operations[cost] +=
                cost == COST_MATH && expr->type->lane ? tally->lanes * times : registers_for(tally, expr) * times;
        count_operands(tally, expr, 0, expr->kind == EXPR_CHECKED ? 2 : expr->count, times);
    }
}

/* An operation puts its result where it belongs. Anything else is a copy, which only registers make free. */
static void count_assignment(Tally *tally, const Expr *value)
{
    count(tally, value, 1);
    while (value->kind == EXPR_CONVERT && operation_cost(value) == COST_FREE)
        value = value->operands[0];
    tally->work.operations[COST_SCALAR] += !tally->charger->unit && operation_cost(value) == COST_FREE;
}

static void count_branch(Tally *tally, const Expr *condition)
{
    count(tally, condition, 1);
    *(tally->charger->unit ? &tally->work.moves : &tally->work.operations[COST_SCALAR]) += condition != NULL;
}

/* What comes with every entry to the body, besides its statements. A loop is expected to go on, and an `if` to fail. */
static Tally entry_of(const Tally *outer, const Stmt *stmt)
{
    Tally tally = {.charger = outer->charger, .lanes = outer->lanes, .work.mispredictions = !stmt_is_loop(stmt)};
    if (!stmt_is_loop(stmt))
        return tally;
    count_branch(&tally, stmt->stop);
    count_branch(&tally, stmt->kind == STMT_FOR ? stmt->limit : stmt->value);
    count(&tally, stmt->step, 1);
    if (stmt->kind == STMT_FOR && tally.charger->unit)
        tally.work.operations[COST_SCALAR] += 2; /* the step and the comparison */
    return tally;
}

static void charge_block(Ir *ir, Stmt *block, Tally tally);

static void count_stmt(Ir *ir, Tally *tally, Stmt *stmt)
{
    if (tally->charger->is_prepaid(stmt))
        return;
    if (stmt->kind == STMT_BLOCK) {
        int64_t lanes = tally->lanes;
        FOR_EACH (Stmt, inner, stmt->statements)
            count_stmt(ir, tally, inner);
        tally->lanes = lanes;
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_WHILE) {
        count_branch(tally, stmt->value);
    } else if (stmt->value) {
        count_assignment(tally, stmt->value);
        count(tally, stmt->kind == STMT_FOR ? stmt->limit : stmt->target, 1);
    }
    tally->work.mispredictions += stmt_is_loop(stmt);
    if (stmt->body)
        charge_block(ir, stmt->body, entry_of(tally, stmt));
    if (stmt->otherwise && !stmt_is_empty(stmt->otherwise))
        charge_block(ir, stmt->otherwise, (Tally){.charger = tally->charger, .lanes = tally->lanes});
}

static void charge_block(Ir *ir, Stmt *block, Tally tally)
{
    count_stmt(ir, &tally, block);
    g_ptr_array_insert(block->statements, 0, tally.charger->charge(ir, &tally.work));
}

void insert_charges(Ir *ir, Stmt *block, const Charger *charger)
{
    charge_block(ir, block, (Tally){.charger = charger, .lanes = 1});
}
