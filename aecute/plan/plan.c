/* Splits a kernel into control and stages. */
#include "aecute/plan/plan.h"

#include "aecute/ir/walk.h"

static bool is_annotation(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_ANNOTATION;
}

Plan *plan_kernel(Ir *ir, Kernel *kernel, FloatMode float_mode, Diagnostics *diagnostics)
{
    (void)diagnostics;
    Plan *plan = IR_NEW(ir, Plan, kernel, float_mode, stmt_block(ir), stmt_block(ir), ir_list(ir));
    stmt_remove(kernel->body, is_annotation, NULL);
    Stage *stage = IR_NEW(ir, Stage, .number = 1, .at = kernel->at, .original = kernel->body,
                          .obstacle = "it has not been analysed");
    g_ptr_array_add(plan->stages, stage);
    stmt_append(plan->control, IR_NEW(ir, Stmt, .kind = STMT_STAGE, .stage = stage));
    return plan;
}
