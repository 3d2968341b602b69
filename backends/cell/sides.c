/* Prints what the PPE program and the SPE program both have of a stage. */
#include "aecute/ir/walk.h"
#include "backends/cell/stage.h"

static void print_if_used(const Side *side, const GPtrArray *used, const Variable *variable, const char *value)
{
    const Variable *lowered = variable ? g_hash_table_lookup(side->stage->lowering.lowered, variable) : NULL;
    variable = lowered ? lowered : variable;
    if (variable && list_has(used, variable))
        print_variable(side->printer, variable, value);
}

void print_parameters(const Side *side, const Stmt *code)
{
    const CellStage *stage = side->stage;
    Ir *ir = stage->site->ir;
    const GPtrArray *used = stmt_free_variables(ir, code);
    FOR_EACH (Variable, input, stage->inputs)
        print_if_used(
            side, used, input,
            ir_format(ir, "((const %s *)ae_inputs)->%s", side->inputs->type, record_field(side->inputs, input)));
    for (int i = 0; i < stage->site->stage->rank; i++) {
        const Axis *axis = &stage->site->stage->axes[i];
        print_if_used(side, used, axis->tile_first, ir_format(ir, "ae_tile->first[%d]", i));
        print_if_used(side, used, axis->tile_end, ir_format(ir, "ae_tile->end[%d]", i));
    }
    for (guint i = 0; i < stage->regions->len; i++) {
        const View *view = &stage->views[i];
        print_if_used(side, used, view->data, ir_format(ir, "ae_views[%u].data", i));
        print_if_used(side, used, view->stored, ir_format(ir, "ae_views[%u].stored", i));
        print_if_used(side, used, view->origin, ir_format(ir, "ae_views[%u].origin", i));
        for (int d = 0; view->pitch[d]; d++)
            print_if_used(side, used, view->pitch[d], ir_format(ir, "ae_views[%u].pitch[%d]", i, d));
    }
}

static const char *c_bound(const Side *side, guint position)
{
    const Expr *bound = side->stage->bounds->pdata[position];
    return expr_is_integer(bound, INT64_MAX)    ? "AE_NO_BOUND"
           : expr_is_integer(bound, -INT64_MAX) ? "-AE_NO_BOUND"
                                                : c_expr(side->printer, bound);
}

static void print_access(const Side *side)
{
    const CellStage *stage = side->stage;
    Ir *ir = stage->site->ir;
    Stmt *uses = stmt_block(ir);
    stmt_append(uses, stmt_evaluate(stage->local_bytes));
    FOR_EACH (Expr, bound, stage->bounds)
        stmt_append(uses, stmt_evaluate(bound));
    print_blank(side->printer);
    print_comment(side->printer, "Access: the box of each region of a tile.");
    print_open(side->printer, "static ae_index %s_access(AE_ACCESS_PARAMETERS)", side->prefix);
    print_parameters(side, uses);
    guint position = 0;
    FOR_EACH (Region, region, stage->regions)
        for (int d = 0; d < region->array->rank; d++, position++)
            print_line(side->printer, "ae_bounds[%u] = (AeBounds){%s, %s}; %s", position, c_bound(side, 2 * position),
                       c_bound(side, 2 * position + 1), c_comment(ir, region->name));
    print_line(side->printer, "return %s;", c_expr(side->printer, stage->local_bytes));
    print_close(side->printer);
}

Side print_shared(const CellStage *stage, Printer *printer, const char *prefix)
{
    Ir *ir = stage->site->ir;
    Side side = {stage, printer, prefix, NULL, NULL};
    side.inputs = print_record(printer, ir_format(ir, "%s_inputs", prefix), stage->inputs);
    side.totals = print_record(printer, ir_format(ir, "%s_totals", prefix), stage->reductions.totals);
    print_access(&side);
    return side;
}
