/* The code that the PEs of a wavefront run. A PE's timing depends on when it sends, so each charge stands between the
 * sends and receives that its work stands between. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "backends/common/views.h"

#include <string.h>

static const char send[] = "AE_SEND", receive[] = "AE_RECEIVE";

static bool print_wavefront_stmt(Printer *printer, const Stmt *stmt, void *context)
{
    const Expr *call = stmt->kind == STMT_EVALUATE ? stmt->value : NULL;
    if (call && g_str_equal(call->function, send))
        print_line(printer, "AE_SEND(%s, %s);", c_type(printer, call->operands[0]->type),
                   c_expr(printer, call->operands[0]));
    else if (call && g_str_equal(call->function, receive))
        print_line(printer, "AE_RECEIVE(%s);", c_expr(printer, call->operands[0]));
    else
        return dialect_hooks(NULL).stmt(printer, stmt, context);
    return true;
}

PrinterHooks wavefront_hooks(void)
{
    PrinterHooks hooks = dialect_hooks(NULL);
    hooks.stmt = print_wavefront_stmt;
    return hooks;
}

static void append_message(Stmt *block, const char *function, Expr *value)
{
    stmt_append(block, stmt_evaluate(expr_call(type_void(value->type->ir), function, 1, &value)));
}

/* Moves the statements of `work`, with their charge, to the end of `block`. */
static void append_charged(Ir *ir, Stmt *block, Stmt *work)
{
    charge_pe_code(ir, work);
    stmt_extend(block, work);
    work->statements = ir_list(ir);
}

/* Gives the partial results that a stamp stands for their values at a cell, counted within the box, if `is_set`. */
static Stmt *restoring(const Wavefront *wavefront, const Arguments *arguments, const Field *stamp, Expr *is_set,
                       Expr *row, Expr *column)
{
    Stmt *taken = stmt_block(wavefront->ir);
    stmt_append(taken, stmt_declare(wavefront->recurrence->row, expr_add(arguments->first[0], row)));
    stmt_append(taken, stmt_declare(wavefront->recurrence->column, expr_add(arguments->first[1], column)));
    FOR_EACH (Stamped, stamped, wavefront->stamped)
        if (stamped->stamp == stamp)
            stmt_append(taken, stmt_assign(expr_variable(stamped->partial), stamped->value));
    return stmt_if(is_set, taken, NULL);
}

/* Scalar code for a box, which is a share of the partial results. */
typedef struct {
    Wavefront *wavefront;
    Expr *width;
    Stmt *code, *row_body, *ending;
    Expr *row, *column, *cell; /* counted within the box */
    Schedule schedule;
} Scalar;

static Expr *scalar_place(const Scalar *scalar, const Field *field)
{
    switch (field->role) {
    case FIELD_OF_COLUMN:
    case FIELD_DOWN:
        return field_element(field, scalar->column);
    case FIELD_LOADED:
    case FIELD_STORED:
        return field_element(field, scalar->cell);
    case FIELD_PARTIAL:
        return expr_variable(field->value->variable);
    default:
        return NULL;
    }
}

static void give_place(Schedule *schedule, const Field *field, Expr *place)
{
    if (field->value)
        g_hash_table_insert(schedule->places, field->value->variable, place);
    if (field->next || field->role == FIELD_STAMP)
        g_hash_table_insert(schedule->targets, (void *)field, place);
}

/* In scalar code a stamp is the number of a cell. */
static void give_stamps(Scalar *scalar, const Arguments *arguments, Stmt *prelude)
{
    Ir *ir = scalar->wavefront->ir;
    scalar->schedule.stamp = scalar->cell;
    FOR_EACH (Field, field, scalar->wavefront->fields) {
        if (field->role != FIELD_STAMP)
            continue;
        Expr *stamp = stmt_let(prelude, field->name, expr_index(ir, -1));
        give_place(&scalar->schedule, field, stamp);
        bool is_column = expr_is_integer(scalar->width, 1);
        stmt_append(scalar->ending,
                    restoring(scalar->wavefront, arguments, field,
                              expr_binary(OP_GREATER_EQUAL, stamp, expr_index(ir, 0)),
                              is_column ? stamp : expr_binary(OP_DIVIDE, stamp, scalar->width),
                              is_column ? scalar->column : expr_binary(OP_REMAINDER, stamp, scalar->width)));
    }
}

/* Up to the start of a row. `prelude` holds what comes before the rows. */
static void begin_rows(Scalar *scalar, const Arguments *arguments, Stmt *prelude)
{
    Wavefront *wavefront = scalar->wavefront;
    Ir *ir = wavefront->ir;
    Schedule *schedule = &scalar->schedule;
    *schedule = schedule_new(wavefront, stmt_block(ir), NULL, false);
    scalar->ending = stmt_block(ir);
    give_stamps(scalar, arguments, prelude);
    Expr *rows = stmt_let(prelude, "rows", expr_subtract(arguments->end[0], arguments->first[0]));
    Stmt *loop = stmt_append(prelude, stmt_for(scalar->row->variable, expr_index(ir, 0), rows, NULL));
    scalar->code = stmt_block(ir);
    scalar->row_body = loop->body;
    append_charged(ir, scalar->code, prelude);

    g_hash_table_insert(schedule->places, wavefront->recurrence->row, expr_add(arguments->first[0], scalar->row));
    g_hash_table_insert(schedule->places, wavefront->recurrence->column, expr_add(arguments->first[1], scalar->column));
    FOR_EACH (Field, field, wavefront->fields)
        if (scalar_place(scalar, field))
            give_place(schedule, field, scalar_place(scalar, field));
}

static Stmt *end_rows(const Scalar *scalar)
{
    Ir *ir = scalar->wavefront->ir;
    stmt_extend(scalar->ending, stmt_duplicate(ir, scalar->wavefront->stage->reductions->merge));
    append_charged(ir, scalar->code, scalar->ending);
    return scalar->code;
}

static Expr *receive_field(const Scalar *scalar, const Field *field)
{
    Variable *variable = variable_new(field->type, field->name);
    stmt_append(scalar->row_body, stmt_declare(variable, NULL));
    append_message(scalar->row_body, receive, expr_variable(variable));
    return expr_variable(variable);
}

static Expr *counter(Ir *ir, const char *name)
{
    return expr_variable(variable_new(type_index(ir), name));
}

static Expr *outgoing(const Field *field)
{
    return field->next ? field->next : expr_variable(field->value->variable);
}

/* Does all the work towards `expr` that needs nothing more from the row. */
static void compute_ahead(Schedule *schedule, Expr *expr, GHashTable *seen)
{
    FOR_EACH_PART (part, expr) {
        const Value *value = value_of(schedule->wavefront, part);
        if (!value || value->field || !g_hash_table_add(seen, (void *)value))
            continue;
        if (schedule_can_compute(schedule, part))
            schedule_compute(schedule, part);
        else
            compute_ahead(schedule, value->operation, seen);
    }
}

/* The wave advances by the time from a receive to the send of the same field, so all other work goes before or after.
 */
static Stmt *column_code(Wavefront *wavefront, const Arguments *arguments)
{
    Ir *ir = wavefront->ir;
    Scalar scalar = {wavefront, expr_index(ir, 1), .row = counter(ir, "row"), .column = expr_index(ir, 0)};
    scalar.cell = scalar.row;
    begin_rows(&scalar, arguments, stmt_duplicate(ir, wavefront->stage->reductions->start));
    Schedule *schedule = &scalar.schedule;
    Field *const *fields = (Field **)wavefront->fields->pdata;
    guint travelling = 0, sent = 0;
    while (travelling < wavefront->fields->len && field_travels(fields[travelling]))
        travelling++;
    for (guint received = 0; received < travelling;) {
        for (guint i = sent; i < travelling; i++)
            compute_ahead(schedule, outgoing(fields[i]), ir_table(ir));
        append_charged(ir, scalar.row_body, schedule->out);
        g_hash_table_insert(schedule->places, fields[received]->value->variable,
                            receive_field(&scalar, fields[received]));
        for (received++; sent < received && schedule_can_compute(schedule, outgoing(fields[sent])); sent++) {
            Expr *value = schedule_compute(schedule, outgoing(fields[sent]));
            append_charged(ir, scalar.row_body, schedule->out);
            append_message(scalar.row_body, send, value);
            schedule_note_sent(schedule, fields[sent]);
        }
    }
    schedule_updates(schedule);
    append_charged(ir, scalar.row_body, schedule->out);
    return end_rows(&scalar);
}

static bool numbers_cells(const Wavefront *wavefront)
{
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role == FIELD_LOADED || field->role == FIELD_STORED || field->role == FIELD_STAMP)
            return true;
    return false;
}

static Stmt *strip_code(Wavefront *wavefront, const Arguments *arguments, Effort *effort)
{
    Ir *ir = wavefront->ir;
    Stmt *prelude = stmt_duplicate(ir, wavefront->stage->reductions->start), *work = stmt_block(ir);
    Expr *width = stmt_let(prelude, "width", expr_subtract(arguments->end[1], arguments->first[1]));
    Scalar scalar = {wavefront, width, .row = counter(ir, "row"), .column = counter(ir, "column")};
    scalar.cell = numbers_cells(wavefront) ? stmt_let(prelude, "cell", expr_index(ir, 0)) : NULL;
    begin_rows(&scalar, arguments, prelude);
    GPtrArray *messages = ir_list(ir);
    FOR_EACH (Field, field, wavefront->fields)
        if (field_travels(field)) {
            Expr *place = receive_field(&scalar, field);
            give_place(&scalar.schedule, field, place);
            g_ptr_array_add(messages, place);
        }
    schedule_updates(&scalar.schedule);
    if (scalar.cell)
        stmt_append(scalar.schedule.out, stmt_assign(scalar.cell, expr_plus(scalar.cell, 1)));
    effort->cell_operations = scalar.schedule.operations + 1 + (scalar.cell != NULL);
    stmt_append(work, stmt_for(scalar.column->variable, expr_index(ir, 0), width, scalar.schedule.out));
    append_charged(ir, scalar.row_body, work);
    FOR_EACH (Expr, place, messages)
        append_message(scalar.row_body, send, place);
    return end_rows(&scalar);
}

static Expr *lane_place(const Field *field, Expr *lane, Expr *pitch, bool is_narrow)
{
    if (is_narrow && field->narrow_pointer)
        return expr_element(field->narrow_pointer->element, expr_variable(field->narrow_pointer), lane);
    return field_element(field, field->role == FIELD_LOADED || field->role == FIELD_STORED ? expr_multiply(lane, pitch)
                                                                                           : lane);
}

static Stmt *step_code(Wavefront *wavefront, const Arguments *arguments, bool is_narrow, Effort *effort)
{
    Ir *ir = wavefront->ir;
    Stmt *code = stmt_duplicate(ir, arguments->block_declaration);
    Schedule schedule = schedule_new(wavefront, code, &arguments->block, is_narrow);
    schedule.stamp = arguments->stamp;
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role != FIELD_TABLE)
            give_place(&schedule, field, lane_place(field, arguments->block.lane, arguments->pitch, is_narrow));
    schedule_updates(&schedule);
    charge_pe_code(ir, code);
    memcpy(effort->of_width[is_narrow], schedule.of_width, sizeof schedule.of_width);
    return code;
}

/* Each lane is a share of the partial results. */
static Stmt *lanes_code(const Wavefront *wavefront, const Arguments *arguments, bool merges)
{
    Ir *ir = wavefront->ir;
    const Reductions *reductions = wavefront->stage->reductions;
    Expr *lane = counter(ir, "lane");
    Stmt *code = stmt_block(ir), *body = stmt_block(ir);
    stmt_extend(merges ? body : code, stmt_duplicate(ir, reductions->start));
    FOR_EACH (Field, field, wavefront->fields) {
        Expr *element = field_element(field, lane);
        if (field->role == FIELD_PARTIAL) {
            Expr *partial = expr_variable(field->value->variable);
            stmt_append(body, merges ? stmt_assign(partial, element) : stmt_assign(element, partial));
        } else if (field->role == FIELD_STAMP && merges) {
            Expr *step = expr_plus(expr_as_index(element), -1);
            stmt_append(body, restoring(wavefront, arguments, field,
                                        expr_binary(OP_NOT_EQUAL, expr_as_index(element), expr_index(ir, 0)),
                                        expr_subtract(step, lane), lane));
        } else if (field->role == FIELD_STAMP) {
            stmt_append(body, stmt_assign(element, expr_integer(field->type, 0)));
        }
    }
    if (merges)
        stmt_extend(body, stmt_duplicate(ir, reductions->merge));
    Expr *width = stmt_let(code, "width", expr_subtract(arguments->end[1], arguments->first[1]));
    stmt_append(code, stmt_for(lane->variable, expr_index(ir, 0), width, body));
    charge_pe_code(ir, code);
    return reductions->partials->len ? code : NULL;
}

static Stmt *charged_if_any(Ir *ir, Stmt *code)
{
    if (stmt_is_empty(code))
        return NULL;
    charge_pe_code(ir, code);
    return code;
}

static Stmt *enter_row_code(const Wavefront *wavefront, const Arguments *arguments)
{
    Stmt *code = entering(wavefront, 0, false, expr_index(wavefront->ir, 0));
    stmt_replace(code, wavefront->recurrence->row, arguments->first[0]);
    return charged_if_any(wavefront->ir, code);
}

static Stmt *enter_strip_code(const Wavefront *wavefront, const Arguments *arguments)
{
    const Reductions *reductions = wavefront->stage->reductions;
    Variable *column = wavefront->recurrence->column;
    Stmt *code = stmt_duplicate(wavefront->ir, reductions->start);
    for (guint i = 0; i < reductions->totals->len; i++)
        stmt_append(code, stmt_assign(expr_variable(reductions->totals->pdata[i]),
                                      expr_variable(reductions->partials->pdata[i])));
    Stmt *body = entering(wavefront, 1, false, expr_subtract(expr_variable(column), arguments->first[1]));
    if (!stmt_is_empty(body))
        stmt_append(code, stmt_for(column, arguments->first[1], arguments->end[1], body));
    return charged_if_any(wavefront->ir, code);
}

static Stmt *receive_totals_code(const Wavefront *wavefront)
{
    Ir *ir = wavefront->ir;
    const Reductions *reductions = wavefront->stage->reductions;
    Stmt *code = stmt_block(ir);
    FOR_EACH (Variable, partial, reductions->partials) {
        stmt_append(code, stmt_declare(partial, NULL));
        append_message(code, receive, expr_variable(partial));
    }
    append_charged(ir, code, stmt_duplicate(ir, reductions->merge));
    return reductions->totals->len ? code : NULL;
}

static Stmt *send_totals_code(const Wavefront *wavefront)
{
    Stmt *code = stmt_block(wavefront->ir);
    FOR_EACH (Variable, total, wavefront->stage->reductions->totals)
        append_message(code, send, expr_variable(total));
    return stmt_is_empty(code) ? NULL : code;
}

Effort pe_routines(Wavefront *wavefront, const Arguments *arguments, Routine routines[PE_ROUTINES])
{
    Ir *ir = wavefront->ir;
    Effort effort = {0};
    FOR_EACH (Field, field, wavefront->fields)
        if (wavefront->range && field->type->kind == TYPE_INTEGER &&
            (field->role < FIELD_LOADED || field->role == FIELD_PARTIAL))
            field->narrow_pointer = variable_pointer(ir, type_integer(ir, 2, true), field->name);
    routines[ENTER_ROW] =
        (Routine){"enter_row", "The left moat: what a row starts with.", enter_row_code(wavefront, arguments)};
    routines[ENTER_STRIP] = (Routine){"enter_strip", "What a strip's columns and its results start with.",
                                      enter_strip_code(wavefront, arguments)};
    routines[RECEIVE_TOTALS] = (Routine){"receive_totals", "Joins the results of the PEs before to this one's.",
                                         receive_totals_code(wavefront)};
    routines[SEND_TOTALS] = (Routine){"send_totals", "Passes them on.", send_totals_code(wavefront)};
    routines[COLUMN] = (Routine){"column", "A PE with one column: it passes each value on as soon as it can.",
                                 column_code(wavefront, arguments)};
    routines[STRIP] = (Routine){"strip", "A PE with a strip of columns, in scalar operations.",
                                strip_code(wavefront, arguments, &effort)};
    routines[START_LANES] =
        (Routine){"start_lanes", "Each lane has partial results of its own.", lanes_code(wavefront, arguments, false)};
    routines[MERGE_LANES] = (Routine){"merge_lanes", "Joins them to the PE's.", lanes_code(wavefront, arguments, true)};
    routines[STEP] = (Routine){"step", "One anti-diagonal of a strip, with a lane for each column.",
                               step_code(wavefront, arguments, false, &effort)};
    routines[NARROW_STEP] = (Routine){"narrow_step", "The same in 16 bits, for as long as the runtime's guard allows.",
                                      wavefront->range ? step_code(wavefront, arguments, true, &effort) : NULL};
    return effort;
}
