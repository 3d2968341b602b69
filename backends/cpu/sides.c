/* Has a stage's tiles run the statements of an iteration separately. The iterations are independent, so that is right
 * as long as the statements keep their order and share nothing but memory. */
#include "backends/cpu/sides.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/pipeline.h"
#include "aecute/plan/reshape.h"

/* Every side repeats the declarations, by when an earlier one may have changed what they load. */
static bool declares_a_load(const Stmt *body)
{
    FOR_EACH (Stmt, stmt, body->statements)
        if (stmt->kind == STMT_DECLARE && stmt->value && expr_may_trap(stmt->value))
            return true;
    return false;
}

static bool makes_access(const Stmt *code, const Access *access)
{
    FOR_EACH_EXPR (expr, code)
        if (expr->kind == EXPR_ACCESS && expr->layout->origin == access->expr->layout->origin)
            return true;
    return false;
}

/* All but those that are known to belong to other sides. */
static GPtrArray *accesses_of_side(const Model *model, const Stmt *body, const Stmt *side)
{
    GPtrArray *accesses = ir_list(model->ir);
    FOR_EACH (Access, access, model->accesses)
        if (makes_access(side, access) || !makes_access(body, access))
            g_ptr_array_add(accesses, access);
    return accesses;
}

Sides *split_into_sides(Ir *ir, Stage *stage)
{
    Stmt *body = loop_of_axis(((const Version *)stage->versions->pdata[0])->tile, stage->rank - 1)->body;
    guint count = count_parts(ir, body);
    if (count < 2 || declares_a_load(body) || stage->versions->len > 1)
        return NULL;
    Expr *chosen = stmt_let(stage->setup, "sides", expr_index(ir, (1 << count) - 1));
    Sides *sides = IR_NEW(ir, Sides, chosen->variable, ir_list(ir));
    g_ptr_array_add(stage->inputs, sides->chosen);
    Stmt *split = stmt_block(ir);
    FOR_EACH (Stmt, stmt, body->statements) {
        if (stmt->kind == STMT_DECLARE) {
            stmt_append(split, stmt);
            continue;
        }
        Expr *bit = expr_binary(OP_BIT_AND, chosen, expr_index(ir, 1 << sides->footprints->len));
        stmt_append(split, stmt_if(expr_binary(OP_NOT_EQUAL, bit, expr_index(ir, 0)), stmt, NULL));
        g_ptr_array_add(sides->footprints, footprint_of(ir, stage, accesses_of_side(stage->draft->model, body, stmt)));
    }
    *body = *split;
    return sides;
}
