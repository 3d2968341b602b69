/* Counts operations by kind. An operand in memory is free, but the arithmetic of its subscripts
 * is not. Both arms of a select count. An integer's width is free to change, and an index counts as 32 bits. */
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

static void count(Work *work, const Expr *expr);

/* Scaling by the size of an element is part of addressing. */
static void count_place(Work *work, const Expr *access)
{
    Place place = place_of(access);
    int terms = 0;
    count(work, place.base);
    for (int d = 0; d < place.rank; d++) {
        const Subscript *subscript = &place.subscripts[d];
        bool is_scaled = subscript->bytes == access->type->bytes || subscript->bytes == 1;
        Expr *term = expr_multiply(subscript->index, is_scaled ? subscript->pitch : subscript_stride(subscript));
        count(work, term);
        terms += term->kind != EXPR_INTEGER;
    }
    work->operations[COST_SCALAR] += MAX(terms - 1, 0);
}

static void count(Work *work, const Expr *expr)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_ACCESS || expr->kind == EXPR_ADDRESS) {
        count_place(work, expr);
        return;
    }
    Cost cost = operation_cost(expr);
    if (cost != COST_FREE)
        work->operations[cost]++;
    int evaluated = expr->kind == EXPR_CHECKED ? 2 : expr->count;
    for (int i = 0; i < evaluated; i++)
        count(work, expr->operands[i]);
}

/* An operation puts its result where it belongs; anything else is a move. */
static void count_assignment(Work *work, const Expr *value)
{
    count(work, value);
    while (value->kind == EXPR_CONVERT && operation_cost(value) == COST_FREE)
        value = value->operands[0];
    work->operations[COST_SCALAR] += operation_cost(value) == COST_FREE;
}

static void count_branch(Work *work, const Expr *condition)
{
    count(work, condition);
    work->operations[COST_SCALAR] += condition != NULL;
}

static void charge_block(Ir *ir, const Charger *charger, Stmt *block, Work work);

/* The work that comes with every turn, besides the body. */
static Work turn_of(const Stmt *loop)
{
    Work work = {0};
    count_branch(&work, loop->stop);
    count_branch(&work, loop->kind == STMT_FOR ? loop->limit : loop->value);
    count(&work, loop->step);
    return work;
}

static void count_stmt(Ir *ir, const Charger *charger, Work *work, Stmt *stmt)
{
    if (charger->is_prepaid(stmt))
        return;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            count_stmt(ir, charger, work, inner);
    } else if (stmt->kind == STMT_IF || stmt->kind == STMT_WHILE) {
        count_branch(work, stmt->value);
    } else if (stmt->value) {
        count_assignment(work, stmt->value);
        count(work, stmt->kind == STMT_FOR ? stmt->limit : stmt->target);
    }
    if (stmt->body)
        charge_block(ir, charger, stmt->body, stmt_is_loop(stmt) ? turn_of(stmt) : (Work){0});
    if (stmt->otherwise && !stmt_is_empty(stmt->otherwise))
        charge_block(ir, charger, stmt->otherwise, (Work){0});
}

static void charge_block(Ir *ir, const Charger *charger, Stmt *block, Work work)
{
    count_stmt(ir, charger, &work, block);
    g_ptr_array_insert(block->statements, 0, charger->charge(ir, &work));
}

void insert_charges(Ir *ir, Stmt *block, const Charger *charger)
{
    charge_block(ir, charger, block, (Work){0});
}
