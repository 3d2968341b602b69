/* The host's code for a wavefront: the recurrence's borders, and the loads and stores of its cells. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

void append_slice(const Wavefront *wavefront, Stmt *block, const Expr *expr, GHashTable *done)
{
    FOR_EACH_PART (part, expr) {
        Value *value = value_of(wavefront, part);
        if (!value || !value->operation || !g_hash_table_add(done, value))
            continue;
        append_slice(wavefront, block, value->operation, done);
        stmt_append(block, stmt_declare(value->variable, safe_operation(value, value->operation)));
    }
}

static Variable *counter_of(const Wavefront *wavefront, int axis)
{
    return axis ? wavefront->recurrence->column : wavefront->recurrence->row;
}

static FieldRole carried_role(int axis)
{
    return axis ? FIELD_DOWN : FIELD_ACROSS;
}

static Expr *offset_along(const Wavefront *wavefront, const Arguments *arguments, int axis)
{
    return expr_subtract(expr_variable(counter_of(wavefront, axis)), arguments->first[axis]);
}

static Stmt *loop_along(const Wavefront *wavefront, const Arguments *arguments, int axis, Stmt *body)
{
    return stmt_for(counter_of(wavefront, axis), arguments->first[axis], arguments->end[axis], body);
}

static void append_loop(const Wavefront *wavefront, const Arguments *arguments, int axis, Stmt *block, Stmt *body)
{
    if (!stmt_is_empty(body))
        stmt_append(block, loop_along(wavefront, arguments, axis, body));
}

static bool is_store(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->target && stmt->target->kind == EXPR_ACCESS;
}

/* The statements that enter a row or a column, and declare what it carries. */
static Stmt *enter_part(const Wavefront *wavefront, int axis, bool with_stores)
{
    const Recurrence *recurrence = wavefront->recurrence;
    Stmt *block = stmt_block(wavefront->ir);
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role == carried_role(axis))
            stmt_append(block, stmt_declare(field->value->variable, NULL));
    stmt_extend(block, stmt_duplicate(wavefront->ir, axis ? recurrence->enter_column : recurrence->enter_row));
    if (!with_stores)
        stmt_remove(block, is_store, NULL);
    return block;
}

static Stmt *pruned(Ir *ir, Stmt *block)
{
    drop_dead_code(ir, block, NULL);
    tidy(ir, block);
    return block;
}

void find_given_fields(const Wavefront *wavefront)
{
    FOR_EACH (Field, field, wavefront->fields) {
        if (field->role != FIELD_ACROSS && field->role != FIELD_DOWN)
            continue;
        Stmt *slice = enter_part(wavefront, field->role == FIELD_DOWN, false);
        stmt_append(slice, stmt_evaluate(expr_variable(field->value->variable)));
        FOR_EACH_EXPR (expr, pruned(wavefront->ir, slice))
            field->is_given |= expr->kind == EXPR_ACCESS;
    }
}

Stmt *entering(const Wavefront *wavefront, int axis, bool on_host, Expr *index)
{
    Stmt *block = enter_part(wavefront, axis, on_host);
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role == carried_role(axis) && field->is_given == on_host)
            stmt_append(block, stmt_assign(field_element(field, index), expr_variable(field->value->variable)));
    return pruned(wavefront->ir, block);
}

static Stmt *fetching(const Wavefront *wavefront, FieldRole role, Expr *index)
{
    Stmt *block = stmt_block(wavefront->ir);
    GHashTable *done = ir_table(wavefront->ir);
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role == role) {
            append_slice(wavefront, block, expr_variable(field->value->variable), done);
            stmt_append(block, stmt_assign(field_element(field, index), expr_variable(field->value->variable)));
        }
    return block;
}

/* The checks of the first row or column: if any cell fails one, so does one of these. */
static Stmt *checking(const Wavefront *wavefront, const Arguments *arguments, int axis)
{
    Stmt *block = stmt_block(wavefront->ir);
    GHashTable *done = ir_table(wavefront->ir);
    FOR_EACH (Expr, check, wavefront->checks)
        append_slice(wavefront, block, check, done);
    stmt_replace(block, counter_of(wavefront, !axis), arguments->first[!axis]);
    return block;
}

static Stmt *enter_code(const Wavefront *wavefront, const Arguments *arguments)
{
    Stmt *code = stmt_block(wavefront->ir);
    for (int axis = 1; axis >= 0; axis--) {
        Expr *index = offset_along(wavefront, arguments, axis);
        append_loop(wavefront, arguments, axis, code, checking(wavefront, arguments, axis));
        append_loop(wavefront, arguments, axis, code,
                    fetching(wavefront, axis ? FIELD_OF_COLUMN : FIELD_OF_ROW, index));
        append_loop(wavefront, arguments, axis, code, entering(wavefront, axis, true, index));
    }
    return code;
}

/* The ends of the rows are a share of the partial results of their own. */
static Stmt *leave_code(const Wavefront *wavefront, const Arguments *arguments)
{
    Ir *ir = wavefront->ir;
    Stmt *loops = stmt_block(ir), *code = stmt_duplicate(ir, wavefront->stage->reductions->start);
    for (int axis = 0; axis < 2; axis++) {
        const Stmt *part = axis ? wavefront->recurrence->leave_column : wavefront->recurrence->leave_row;
        Stmt *body = stmt_block(ir);
        FOR_EACH (Field, field, wavefront->fields)
            if (field->role == carried_role(axis) && stmt_reads(part, field->value->variable))
                stmt_append(body, stmt_declare(field->value->variable,
                                               field_element(field, offset_along(wavefront, arguments, axis))));
        stmt_extend(body, stmt_duplicate(ir, part));
        append_loop(wavefront, arguments, axis, loops, body);
    }
    stmt_extend(code, loops);
    stmt_extend(code, stmt_duplicate(ir, wavefront->stage->reductions->merge));
    return stmt_is_empty(loops) ? NULL : code;
}

static Stmt *storing(const Wavefront *wavefront, Expr *index)
{
    Stmt *block = stmt_block(wavefront->ir);
    FOR_EACH (Store, store, wavefront->stores) {
        Stmt *taken = stmt_block(wavefront->ir);
        append_slice(wavefront, taken, store->access, ir_table(wavefront->ir));
        stmt_append(taken, stmt_assign(store->access, field_element(store->field, index)));
        stmt_append(block, store->mark ? stmt_if(field_element(store->mark, index), taken, NULL) : taken);
    }
    return block;
}

static Stmt *for_each_cell(const Wavefront *wavefront, const Arguments *arguments, Stmt *body)
{
    if (stmt_is_empty(body))
        return NULL;
    return stmt_as_block(wavefront->ir, loop_along(wavefront, arguments, 0, loop_along(wavefront, arguments, 1, body)));
}

void host_routines(const Wavefront *wavefront, const Arguments *arguments, Routine routines[HOST_ROUTINES])
{
    Expr *width = expr_subtract(arguments->end[1], arguments->first[1]);
    Expr *cell =
        expr_add(expr_multiply(offset_along(wavefront, arguments, 0), width), offset_along(wavefront, arguments, 1));
    routines[ENTER] = (Routine){"enter", "What the columns and the rows start with.", enter_code(wavefront, arguments)};
    routines[LEAVE] =
        (Routine){"leave", "What becomes of the rows' and the columns' ends.", leave_code(wavefront, arguments)};
    routines[GATHER] = (Routine){"gather", "What the cells of a box load.",
                                 for_each_cell(wavefront, arguments, fetching(wavefront, FIELD_LOADED, cell))};
    routines[SCATTER] = (Routine){"scatter", "What the cells of a box store.",
                                  for_each_cell(wavefront, arguments, storing(wavefront, cell))};
}
