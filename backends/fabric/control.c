/* Prints a resident control. */
#include "backends/fabric/control.h"

#include "aecute/ir/walk.h"
#include "backends/common/launch.h"
#include "backends/fabric/dialect.h"

/* One of the two versions, while it is printed. */
typedef struct {
    const Control *control;
    bool is_rehearsal;
} Printing;

/* A PE has the constant tables among its own data. */
static bool is_cell(const Expr *expr)
{
    const Expr *base = expr && expr->kind == EXPR_ACCESS ? expr->operands[0] : NULL;
    return base && !(base->kind == EXPR_VARIABLE && base->variable->constants);
}

static const char *control_expr(Printer *printer, const Expr *expr, void *context)
{
    const Printing *printing = context;
    Ir *ir = printer_ir(printer);
    bool apart = is_call(expr, LOAD_APART);
    const Expr *access = apart ? expr->operands[0] : expr;
    if (printing->is_rehearsal && access->kind == EXPR_ACCESS)
        return ir_format(ir, "AE_REHEARSED_LOAD(%s, %s)", c_type(printer, access->type), c_address(printer, access));
    if (is_cell(access))
        return ir_format(ir, "AE_RESIDENT_LOAD(%s, %s, %d)", c_type(printer, access->type), c_address(printer, access),
                         apart);
    return apart ? c_plain_expr(printer, access) : NULL;
}

static void print_launch_of(Printer *printer, const Printing *printing, Expr *const *operands)
{
    Ir *ir = printer_ir(printer);
    const Visit *visit = printing->control->launches->pdata[operands[0]->integer];
    const FabricStage *stage = g_hash_table_lookup(printing->control->kernel->stages, visit->stage);
    const char *key = visit->key->len ? "" : "0";
    for (guint i = 0; i < visit->key->len; i++)
        key = ir_format(ir, "%s%s(ae_index)%s%s", key, i ? ", " : "",
                        operands[1 + i]->type->kind == TYPE_POINTER ? "(__INTPTR_TYPE__)" : "",
                        c_operand(printer, operands[1 + i]));
    print_comment(printer, "Stage %d, line %d.", visit->stage->number, visit->stage->at.line);
    print_open_block(printer);
    print_line(printer, "%s ae_inputs = %s;", stage->inputs->type, c_record_value(printer, stage->inputs));
    print_line(printer, "const ae_index ae_key[] = {%s};", key);
    print_line(printer, "const AeCue ae_cue = {&%s, &ae_inputs, ae_key, %u};", stage->site->prefix, visit->key->len);
    if (printing->is_rehearsal) {
        print_open(printer, "if (ae_rehearse_is_new(ae_rehearsal, &ae_cue))");
        print_stmt(printer, rehearsed_inspection(ir, visit));
        print_arrays_and_band(stage->site);
        print_line(printer, "if (!ae_rehearse_stage(ae_rehearsal, &ae_cue, &ae_band, ae_arrays, %u, %d))",
                   visit->stage->arrays->len, visit->is_part ? visit->stage->number : 0);
        print_line(printer, "    return 0;");
        print_close(printer);
    } else {
        print_line(printer, "%s ae_totals = %s;", stage->totals->type, c_record_value(printer, stage->totals));
        print_line(printer, "ae_resident_stage(ae_resident, &ae_cue, &ae_totals);");
        print_record_load(printer, stage->totals, "ae_totals.");
    }
    print_close(printer);
}

static bool print_control_stmt(Printer *printer, const Stmt *stmt, void *context)
{
    const Printing *printing = context;
    const Expr *value = stmt->value;
    if (is_cell(stmt->target)) {
        print_line(printer, "AE_%s_STORE(%s, %s, %s);", printing->is_rehearsal ? "REHEARSED" : "RESIDENT",
                   c_type(printer, stmt->target->type), c_address(printer, stmt->target), c_expr(printer, value));
    } else if (stmt->kind == STMT_REQUIRE) {
        print_line(printer, "if (%s)", c_expr(printer, expr_not(stmt->value)));
        print_line(printer, "    %s;", printing->is_rehearsal ? "return 0" : "ae_resident_give_up(ae_resident)");
    } else if (is_call(value, LAUNCH_STAGE)) {
        print_launch_of(printer, printing, value->operands);
    } else if (is_call(value, COUNT_TURNS)) {
        print_line(printer, "AeTurns ae_turns%d = {0, 0, 0};", (int)value->operands[0]->integer);
    } else if (is_call(value, TAKE_TURN)) {
        print_line(printer, "if (!ae_rehearse_turn(ae_rehearsal, &ae_turns%d))", (int)value->operands[0]->integer);
        print_line(printer, "    break;");
    } else {
        return dialect_hooks(NULL).stmt(printer, stmt, NULL);
    }
    return true;
}

static void print_version(Printer *printer, const Control *control, const Stmt *code, const char *state)
{
    print_record_unpack_for(printer, control->state, state, code);
    Printing printing = {control, code == control->rehearsal};
    PrinterHooks outer = printer_set_hooks(
        printer, (PrinterHooks){.expr = control_expr, .stmt = print_control_stmt, .context = &printing});
    print_stmt(printer, code);
    printer_set_hooks(printer, outer);
}

/* The fields of the state that the control assigns. */
static Record results_of(Ir *ir, const Control *control)
{
    Record results = {control->state->type, ir_list(ir), ir_list(ir)};
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, control->on_pes)) {
        g_ptr_array_add(results.variables, variable);
        g_ptr_array_add(results.fields, (char *)record_field(control->state, variable));
    }
    return results;
}

void print_pe_control(StageSite *site, Control *control)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    Stmt *both = stmt_block(ir);
    stmt_append(both, control->on_pes);
    stmt_append(both, control->rehearsal);
    control->state = print_record(printer, ir_format(ir, "%s_state", control->prefix), stmt_free_variables(ir, both));
    const char *state = ir_format(ir, "((%s *)ae_state)->", control->state->type);
    print_blank(printer);
    print_open(printer, "static void %s_control(AePe *ae_pe, AeResident *ae_resident, void *ae_state AE_UNUSED)",
               control->prefix);
    print_line(printer, "(void)ae_pe;");
    print_version(printer, control, control->on_pes, state);
    Record results = results_of(ir, control);
    print_record_store(printer, &results, state);
    print_close(printer);
}

void print_rehearsal(StageSite *site, const Control *control)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    print_blank(printer);
    print_comment(printer,
                  "The same control without its tiles, which finds the launches that the PEs must be ready for.");
    print_open(printer,
               "AE_REHEARSAL_CODE static _Bool %s_rehearse(AeRehearsal *ae_rehearsal, const void *ae_state AE_UNUSED)",
               control->prefix);
    print_version(printer, control, control->rehearsal,
                  ir_format(ir, "((const %s *)ae_state)->", control->state->type));
    print_line(printer, "return 1;");
    print_close(printer);

    GHashTable *cells = expr_table(ir);
    int loads = 0;
    FOR_EACH_EXPR (expr, control->on_pes)
        if (is_cell(expr)) {
            g_hash_table_add(cells, expr);
            loads++;
        }
    FOR_EACH_STMT (stmt, control->on_pes)
        loads -= is_cell(stmt->target);
    print_blank(printer);
    print_line(printer, "static const AeResidence %s = {", control->prefix);
    print_line(printer, "    %s, %s_rehearse, %s_control, sizeof(%s), %u, %d, %d,",
               c_string(ir, ir_format(ir, "%s, from line %d", site->plan->kernel->name, control->residence->line)),
               control->prefix, control->prefix, control->state->type, g_hash_table_size(cells), loads > 0,
               control->residence->is_last);
    print_line(printer, "};");
}

void print_stay(StageSite *site, const Control *control)
{
    Printer *printer = site->printer;
    const char *state = ir_format(site->ir, "%s_values", control->prefix);
    print_comment(printer, "On the PEs if the arrays can stay there, and else stage by stage.");
    print_line(printer, "%s %s = %s;", control->state->type, state, c_record_value(printer, control->state));
    print_open(printer, "if (ae_fabric_reside(&ae_launch, &%s, &%s))", control->prefix, state);
    Record results = results_of(site->ir, control);
    print_record_load(printer, &results, ir_format(site->ir, "%s.", state));
    print_reopen(printer, "else");
    print_plain_stmt(printer, control->residence->place);
    print_close(printer);
}
