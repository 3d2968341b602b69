/* Tells the runtime how much work each iteration of a ragged stage is. */
#include "backends/cpu/ragged.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/weights.h"

void print_inputs_of(StageSite *site, const Record *inputs, const Stmt *stmt)
{
    print_line(site->printer, "(void)ae_inputs;");
    FOR_EACH (Variable, variable, stmt_free_variables(site->ir, stmt)) {
        const char *field = record_field(inputs, variable);
        if (field)
            print_variable(site->printer, variable,
                           ir_format(site->ir, "((const %s *)ae_inputs)->%s", inputs->type, field));
    }
}

/* A tile may then run ahead of the others, to be timed, without changing how anything is summed. */
static bool can_be_probed(const Stage *stage)
{
    FOR_EACH (Array, array, stage->arrays)
        if (array->summed)
            return false;
    FOR_EACH_STMT (stmt, ((const Version *)stage->versions->pdata[0])->tile)
        if (stmt_is_loop(stmt) && !stmt->canonical)
            return stage->rank == 1 && !stage->axes[0].carries && !stage->reductions->totals->len;
    return false;
}

const char *print_weight(StageSite *site, const Record *inputs)
{
    Printer *printer = site->printer;
    Variable *counter = variable_new(type_index(site->ir), "counter");
    Expr *weight = iteration_weight(site->ir, site->stage, counter);
    if (!weight)
        return can_be_probed(site->stage) ? "0" : NULL;
    print_blank(printer);
    print_open(printer, "static double %s_weight(const void *ae_inputs, ae_index ae_counter)", site->prefix);
    print_inputs_of(site, inputs, stmt_evaluate(weight));
    print_variable(printer, counter, "ae_counter");
    print_line(printer, "return %s;", c_expr(printer, weight));
    print_close(printer);
    return ir_format(site->ir, "%s_weight", site->prefix);
}
