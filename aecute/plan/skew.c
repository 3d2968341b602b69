/* Slants the inner of two loops, for a wavefront in which an iteration needs one further right in the row above. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"

Draft *skewed_draft(const Draft *draft, int factor)
{
    Ir *ir = draft->planner->ir;
    Draft *skewed = ir_copy(ir, draft, sizeof *draft);
    skewed->core = stmt_duplicate(ir, draft->core);
    Stmt *outer = skewed->core->statements->pdata[0], *inner = outer->body->statements->pdata[0];
    Expr *slant = expr_multiply(expr_variable(outer->variable), expr_index(ir, factor));
    Variable *counter = variable_clone(inner->variable);
    counter->name = factor == 1 ? ir_format(ir, "%s_plus_%s", counter->name, outer->variable->name)
                                : ir_format(ir, "%s_plus_%d%s", counter->name, factor, outer->variable->name);
    stmt_replace(inner->body, inner->variable, expr_subtract(expr_variable(counter), slant));
    tidy_subscripts(inner->body);
    inner->variable = counter;
    inner->value = expr_collected(expr_add(inner->value, slant));
    inner->limit = expr_collected(expr_add(inner->limit, slant));
    skewed->model = model_build(draft->planner->isl, ir, skewed->core, draft->planner->assumptions, false);
    return skewed;
}
