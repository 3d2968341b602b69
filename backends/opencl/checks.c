/* Run-time checks. A device cannot stop the program, so a work-item records the failure and leaves its work undone. */
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "backends/common/vector.h"
#include "backends/opencl/device_stage.h"

static void append_tests(DeviceStage *stage, Stmt *into, Expr *expr);

Stmt *jump_out(Ir *ir)
{
    return device_effect(ir, "ae_jump");
}

bool is_jump_out(const Stmt *stmt)
{
    return is_device_effect(stmt, "ae_jump") && !stmt->value->count;
}

static Expr *drop_check(Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_CHECKED ? expr->operands[0] : expr;
}

static Stmt *failure(DeviceStage *stage, const Expr *checked)
{
    enum { MAX_SHOWN = 16 };
    guint position = stage->checks->len;
    if (!g_ptr_array_find(stage->checks, checked->check, &position))
        g_ptr_array_add(stage->checks, (void *)checked->check);
    Expr *arguments[1 + MAX_SHOWN] = {expr_index(stage->ir, position + 1), expr_index(stage->ir, 0)};
    int shown = MIN(checked->count - 2, MAX_SHOWN);
    for (int i = 0; i < shown; i++)
        arguments[1 + i] = expr_as_index(checked->operands[2 + i]);
    Stmt *block = stmt_block(stage->ir);
    stmt_append(block, stmt_evaluate(expr_call(type_void(stage->ir), "ae_fail", 1 + MAX(shown, 1), arguments)));
    stmt_append(block, jump_out(stage->ir));
    return block;
}

static Expr *in_lane(Expr *vector, Expr *lane)
{
    return vector_call(VECTOR_EXTRACT, vector->type->lane, 2, (Expr *[]){vector, lane});
}

static Expr *use_lane(Expr *expr, void *lane)
{
    return vector_op(expr) == VECTOR_LANE ? in_lane(expr->operands[0], lane) : expr;
}

/* The lanes of `mask` in which a scalar condition holds. */
static Expr *lanes_where(Expr *mask, Expr *condition, bool holds)
{
    if (vector_op(condition) != VECTOR_LANE)
        return vector_call(VECTOR_EACH, mask->type, 2, (Expr *[]){mask, holds ? condition : expr_not(condition)});
    Expr *lanes = holds ? condition->operands[0] : expr_unary(OP_NOT, condition->operands[0]);
    return vector_is_all(mask) ? lanes : expr_binary(OP_AND, mask, lanes);
}

/* Appends the tests of a scalar that each lane of `mask` evaluates. The first lane that fails is the one told. */
static void append_lane_tests(DeviceStage *stage, Stmt *into, Expr *mask, Expr *expr)
{
    Ir *ir = stage->ir;
    if (vector_op(expr) == VECTOR_LANE) {
        append_tests(stage, into, expr->operands[0]);
        return;
    }
    if (expr->kind != EXPR_CHECKED) {
        for (int i = 0; i < expr->count; i++) {
            Expr *guard = operand_guard(expr, i);
            if (expr_contains(expr->operands[i], EXPR_CHECKED))
                append_lane_tests(stage, into, guard ? lanes_where(mask, guard, true) : mask, expr->operands[i]);
        }
        return;
    }
    append_lane_tests(stage, into, mask, expr->operands[1]);
    Expr *failing = stmt_let(into, "failing", lanes_where(mask, expr->operands[1], false));
    Stmt *told = stmt_append(into, stmt_if(vector_call(VECTOR_ANY, type_bool(ir), 1, &failing), NULL, NULL))->body;
    Expr *lane = stmt_let(told, "lane", expr_index(ir, 0));
    stmt_append(told, stmt_while(expr_not(in_lane(failing, lane)), stmt_assign(lane, expr_plus(lane, 1))));
    stmt_rewrite(stmt_append(told, failure(stage, expr)), use_lane, lane);
    append_lane_tests(stage, into, mask, expr->operands[0]);
}

/* Appends the tests that evaluating `expr` makes, in their order and under their conditions. */
static void append_tests(DeviceStage *stage, Stmt *into, Expr *expr)
{
    if (!expr || !expr_contains(expr, EXPR_CHECKED))
        return;
    if (expr->kind == EXPR_CHECKED) {
        append_tests(stage, into, expr->operands[1]);
        stmt_append(into, stmt_if(expr_not(expr->operands[1]), failure(stage, expr), NULL));
        append_tests(stage, into, expr->operands[0]);
        return;
    }
    bool by_lane = vector_op(expr) == VECTOR_EACH || vector_op(expr) == VECTOR_SCATTER;
    for (int i = 0; i < expr->count; i++) {
        /* Vectors evaluate every operand. */
        Expr *guard =
            expr->type->lane || !expr_contains(expr->operands[i], EXPR_CHECKED) ? NULL : operand_guard(expr, i);
        if (by_lane && i > 0)
            append_lane_tests(stage, into, expr->operands[0], expr->operands[i]);
        else
            append_tests(stage, guard ? stmt_append(into, stmt_if(guard, NULL, NULL))->body : into, expr->operands[i]);
    }
}

/* What a loop evaluates after a turn. */
static void append_next_tests(DeviceStage *stage, Stmt *loop)
{
    Stmt *tests = stmt_block(stage->ir);
    if (loop->kind == STMT_WHILE) {
        append_tests(stage, tests, loop->value);
    } else if (!loop->canonical) {
        Expr *counter = expr_variable(loop->variable);
        Expr *next = expr_convert(counter->type, expr_add(expr_as_index(counter), loop->step));
        append_tests(stage, tests, loop->step);
        append_tests(stage, tests, expr_replace(loop->limit, loop->variable, next));
    }
    append_tests(stage, loop->body, loop->stop);
    if (!stmt_is_empty(tests))
        stmt_append(loop->body, loop->stop ? stmt_if(expr_not(loop->stop), tests, NULL) : tests);
}

static void test_block(DeviceStage *stage, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(stage->ir);
    FOR_EACH (Stmt, stmt, statements) {
        append_tests(stage, block, stmt->value);
        append_tests(stage, block, stmt->target);
        /* The band's loops stay perfectly nested, since their bounds hold no check. */
        if (stmt->limit)
            append_tests(stage, block, expr_replace(stmt->limit, stmt->variable, stmt->value));
        if (stmt->statements)
            test_block(stage, stmt);
        if (stmt->body)
            test_block(stage, stmt->body);
        if (stmt->otherwise)
            test_block(stage, stmt->otherwise);
        if (stmt_is_loop(stmt))
            append_next_tests(stage, stmt);
        stmt_append(block, stmt);
    }
}

void lower_checks(DeviceStage *stage, Stmt *code)
{
    test_block(stage, code);
    stmt_rewrite(code, drop_check, NULL);
}

Stmt *guarded(DeviceStage *stage, Stmt *code)
{
    Ir *ir = stage->ir;
    Expr *label = NULL;
    FOR_EACH_STMT (stmt, code)
        if (is_jump_out(stmt)) {
            label = label ? label : expr_index(ir, ++stage->labels);
            stmt->value = expr_call(type_void(ir), "ae_jump", 1, &label);
        }
    if (!label)
        return code;
    Stmt *block = stmt_block(ir);
    stmt_append(block, stmt_as_block(ir, code));
    stmt_append(block, stmt_evaluate(expr_call(type_void(ir), "ae_label", 1, &label)));
    return block;
}
