/* Orders a cell's operations, as scalar or as vector code. A result goes straight to the field that will hold it once
 * nothing needs the old value, and temporaries are used again. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"

static int uses_left(const Schedule *schedule, const Variable *variable)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(schedule->uses, variable));
}

static void add_uses(Schedule *schedule, const Expr *expr)
{
    FOR_EACH_PART (part, expr) {
        const Value *value = value_of(schedule->wavefront, part);
        if (!value)
            continue;
        int uses = uses_left(schedule, value->variable);
        g_hash_table_insert(schedule->uses, value->variable, GINT_TO_POINTER(uses + 1));
        if (!uses && !value->field)
            add_uses(schedule, value->operation);
    }
}

static void drop_uses(Schedule *schedule, const Expr *expr)
{
    FOR_EACH_PART (part, expr) {
        if (!value_of(schedule->wavefront, part))
            continue;
        int uses = uses_left(schedule, part->variable) - 1;
        g_hash_table_insert(schedule->uses, part->variable, GINT_TO_POINTER(uses));
        if (!uses && g_hash_table_contains(schedule->held, part->variable))
            g_ptr_array_add(schedule->spare, g_hash_table_lookup(schedule->held, part->variable));
    }
}

Schedule schedule_new(Wavefront *wavefront, Stmt *out, const Block *block, bool is_narrow)
{
    Ir *ir = wavefront->ir;
    Schedule schedule = {wavefront,    out,          block,       is_narrow,           ir_table(ir),
                         ir_table(ir), ir_table(ir), ir_list(ir), .held = ir_table(ir)};
    FOR_EACH (Field, field, wavefront->fields) {
        add_uses(&schedule, field->guard);
        if (field->next)
            add_uses(&schedule, field->next);
        if (field->role == FIELD_TEMPORARY)
            g_ptr_array_add(schedule.spare, field);
        if (field->role == FIELD_TABLE)
            g_hash_table_insert(schedule.places, field->pointer, expr_variable(field->pointer));
    }
    return schedule;
}

bool schedule_can_compute(const Schedule *schedule, const Expr *atom)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_ptr_array_add(needed, (void *)atom);
    for (guint i = 0; i < needed->len; i++)
        FOR_EACH_PART (part, needed->pdata[i]) {
            const Value *value = value_of(schedule->wavefront, part);
            if (!value || g_hash_table_contains(schedule->places, value->variable))
                continue;
            if (value->field)
                return false;
            list_add_once(needed, value->operation);
        }
    return true;
}

static Expr *read_place(Expr *expr, void *context)
{
    const Schedule *schedule = context;
    Expr *place = expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(schedule->places, expr->variable) : NULL;
    return place ? expr_convert(expr->type, place) : expr;
}

/* In 16 bits, unless it is a mask or lies in memory of its own type. */
static const Type *stored_type(const Schedule *schedule, const Type *type)
{
    return schedule->is_narrow && type->kind == TYPE_INTEGER ? type_integer(type->ir, 2, true) : type;
}

/* The cells of an anti-diagonal lie a row apart. */
static bool is_strided(const Schedule *schedule, const Expr *expr)
{
    FOR_EACH (Field, field, schedule->wavefront->fields)
        if ((field->role == FIELD_LOADED || field->role == FIELD_STORED) && expr_uses(expr, field->pointer))
            return true;
    return false;
}

/* `model` is the operation as it is charged. */
static Width width_of(const Schedule *schedule, const Expr *model, const Expr *target, const Expr *value)
{
    if (is_strided(schedule, target) || is_strided(schedule, value) || operation_cost(model) == COST_INTEGER_MULTIPLY)
        return WIDTH_SINGLE;
    if (model->kind == EXPR_CONVERT && operation_cost(model) == COST_FREE && !schedule->is_narrow)
        return target->type->bytes == model->operands[0]->type->bytes ? operation_width(target) : WIDTH_SINGLE;
    return schedule->is_narrow && model->kind != EXPR_CALL ? WIDTH_NARROW : operation_width(model);
}

/* A look-up or a check goes lane by lane. */
static void emit_by_lane(Schedule *schedule, Expr *target, Expr *value)
{
    const Block *block = schedule->block;
    Variable *lane = variable_new(block->lane->type, "lane");
    Stmt *body = stmt_as_block(schedule->wavefront->ir, stmt_assign(target, value));
    stmt_replace(body, block->lane->variable, expr_variable(lane));
    stmt_append(schedule->out, stmt_for(lane, block->part[FIRST_COLUMN], block->part[END_COLUMN], body));
    schedule->of_width[WIDTH_SINGLE] += 4;
}

/* Assignments under one guard share a branch. */
static Stmt *branch_for(Schedule *schedule, Expr *guard)
{
    const GPtrArray *statements = schedule->out->statements;
    Stmt *last = statements->len ? statements->pdata[statements->len - 1] : NULL;
    if (last && last->kind == STMT_IF && expr_equal(last->value, guard))
        return last->body;
    schedule->operations++;
    return stmt_append(schedule->out, stmt_if(guard, NULL, NULL))->body;
}

static void emit(Schedule *schedule, Expr *guard, Expr *target, Expr *value, const Expr *model)
{
    bool is_masked = !expr_is_integer(guard, true);
    value = expr_convert(target->type, value);
    if (!schedule->block) {
        stmt_append(is_masked ? branch_for(schedule, guard) : schedule->out, stmt_assign(target, value));
        schedule->operations += !is_masked;
    } else if (model->kind == EXPR_ACCESS || model->kind == EXPR_CHECKED) {
        emit_by_lane(schedule, target, value);
    } else {
        Cost cost = operation_cost(model);
        value = is_masked ? expr_select(guard, value, target) : value;
        Width width = width_of(schedule, is_masked ? value : model, target, value);
        VectorOperation operation = {NULL, target, value, cost == COST_FREE ? COST_SCALAR : cost, width};
        stmt_append(schedule->out, stmt_vector(schedule->block, &operation));
        schedule->of_width[width]++;
    }
}

static Expr *temporary_for(Schedule *schedule, const Variable *variable)
{
    const Type *type = stored_type(schedule, variable->type);
    Field *temporary = NULL;
    FOR_EACH (Field, spare, schedule->spare)
        temporary = spare->type == type ? spare : temporary;
    if (!g_ptr_array_remove(schedule->spare, temporary))
        temporary = add_field(schedule->wavefront, FIELD_TEMPORARY, type, "temporary");
    g_hash_table_insert(schedule->held, (void *)variable, temporary);
    return field_element(temporary, schedule->block->lane);
}

static bool is_free(const Schedule *schedule, const Field *field)
{
    return !field->value || !uses_left(schedule, field->value->variable);
}

/* The target of a field that is waiting for just this value, which then waits no longer; or NULL. */
static Expr *final_place(Schedule *schedule, const Value *value)
{
    FOR_EACH (Field, field, schedule->wavefront->fields) {
        Expr *target = g_hash_table_lookup(schedule->targets, field);
        if (!target || !field->next || !expr_is_variable(field->next, value->variable) ||
            !expr_is_integer(field->guard, true) || !is_free(schedule, field))
            continue;
        if (field->role == FIELD_STORED && uses_left(schedule, value->variable) > 1)
            continue;
        g_hash_table_remove(schedule->targets, field);
        drop_uses(schedule, field->next);
        return target;
    }
    return NULL;
}

/* Gives `variable` a new place, with the value of `code`. */
static void define(Schedule *schedule, Variable *variable, Expr *place, Expr *code, const Expr *model, bool is_uniform)
{
    if (!place && schedule->block && !is_uniform)
        place = temporary_for(schedule, variable);
    if (place) {
        emit(schedule, expr_bool(schedule->wavefront->ir, true), place, code, model);
    } else {
        place = stmt_let(schedule->out, variable->name, code);
        schedule->operations++;
    }
    g_hash_table_insert(schedule->places, variable, place);
}

Expr *schedule_compute(Schedule *schedule, Expr *atom)
{
    FOR_EACH_PART (part, atom) {
        const Value *value = value_of(schedule->wavefront, part);
        if (!value || g_hash_table_contains(schedule->places, value->variable))
            continue;
        Expr *code = schedule_compute(schedule, value->operation);
        drop_uses(schedule, value->operation);
        bool is_uniform = !value->depends;
        define(schedule, value->variable, is_uniform ? NULL : final_place(schedule, value),
               schedule->is_narrow && !is_uniform ? code : safe_operation(value, code), value->operation, is_uniform);
    }
    return expr_rewrite(atom, read_place, schedule);
}

void schedule_note_sent(Schedule *schedule, const Field *field)
{
    if (field->next)
        drop_uses(schedule, field->next);
}

static void update(Schedule *schedule, const Field *field)
{
    Expr *target = g_hash_table_lookup(schedule->targets, field), *guard = schedule_compute(schedule, field->guard);
    if (field->next) {
        emit(schedule, guard, target, schedule_compute(schedule, field->next), field->next);
        drop_uses(schedule, field->next);
    } else {
        emit(schedule, guard, target, schedule->stamp, schedule->stamp);
    }
    drop_uses(schedule, field->guard);
    g_hash_table_remove(schedule->targets, field);
}

/* A field waits while others need its old value. Where all wait, as in a swap, one old value is copied. */
static void update_next(Schedule *schedule)
{
    const Field *waiting = NULL;
    FOR_EACH (Field, field, schedule->wavefront->fields) {
        if (!g_hash_table_contains(schedule->targets, field))
            continue;
        if (is_free(schedule, field) || g_hash_table_lookup(schedule->places, field->value->variable) !=
                                            g_hash_table_lookup(schedule->targets, field)) {
            update(schedule, field);
            return;
        }
        waiting = waiting ? waiting : field;
    }
    Expr *old = expr_variable(waiting->value->variable);
    define(schedule, old->variable, NULL, read_place(old, schedule), old, false);
}

void schedule_updates(Schedule *schedule)
{
    FOR_EACH (Field, field, schedule->wavefront->fields)
        if (g_hash_table_contains(schedule->targets, field) && field->next)
            schedule_compute(schedule, field->next);
    FOR_EACH (Field, field, schedule->wavefront->fields)
        if (g_hash_table_contains(schedule->targets, field))
            schedule_compute(schedule, field->guard);
    while (g_hash_table_size(schedule->targets))
        update_next(schedule);
}
