/* Finds the fields of a wavefront: what a cell is given, and what it leaves. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "backends/common/views.h"

Field *add_field(Wavefront *wavefront, FieldRole role, const Type *type, const char *name)
{
    Ir *ir = wavefront->ir;
    Field *field = IR_NEW(ir, Field, role, name, type, variable_pointer(ir, type, name), .guard = expr_bool(ir, true));
    g_ptr_array_add(wavefront->fields, field);
    return field;
}

Expr *field_element(const Field *field, Expr *index)
{
    return expr_element(field->type, expr_variable(field->pointer), index);
}

bool field_travels(const Field *field)
{
    return field->role == FIELD_OF_ROW || field->role == FIELD_ACROSS;
}

static Field *hold(Wavefront *wavefront, FieldRole role, Value *value)
{
    value->field = add_field(wavefront, role, value->variable->type, value->variable->name);
    value->field->value = value;
    return value->field;
}

static Field *hold_state(Wavefront *wavefront, FieldRole role, Variable *variable)
{
    Field *field = hold(wavefront, role, g_hash_table_lookup(wavefront->values, variable));
    Expr *next = g_hash_table_lookup(wavefront->next, variable);
    field->next = expr_is_variable(next, variable) ? NULL : next;
    return field;
}

/* Turns `p = c ? v : p` into a guard and a value. */
static void find_guard(Wavefront *wavefront, Variable *partial, Expr **guard, Expr **next)
{
    const Value *value = value_of(wavefront, *next);
    const Expr *choice = value && value->operation && value->operation->kind == EXPR_SELECT ? value->operation : NULL;
    if (!choice || !expr_is_variable(choice->operands[2], partial))
        return;
    *guard = expr_and(*guard, choice->operands[0]);
    *next = choice->operands[1];
    find_guard(wavefront, partial, guard, next);
}

static Field *stamp_for(Wavefront *wavefront, Expr *guard)
{
    FOR_EACH (Stamped, stamped, wavefront->stamped)
        if (expr_equal(stamped->stamp->guard, guard))
            return stamped->stamp;
    Field *stamp = add_field(wavefront, FIELD_STAMP, type_integer(wavefront->ir, 2, false), "stamp");
    stamp->guard = guard;
    return stamp;
}

/* A guard of several conditions is a value too, so that it is worked out once. */
static Expr *as_atom(Wavefront *wavefront, Expr *guard, GHashTable *atoms)
{
    if (!expr_is_binary(guard, OP_AND))
        return guard;
    if (!g_hash_table_contains(atoms, guard)) {
        Expr *both = expr_and(as_atom(wavefront, guard->operands[0], atoms), guard->operands[1]);
        Value *value = IR_NEW(wavefront->ir, Value, variable_new(guard->type, "taken"), both,
                              .depends = dependences_of(wavefront, both));
        g_hash_table_insert(wavefront->values, value->variable, value);
        g_hash_table_insert(atoms, guard, expr_variable(value->variable));
    }
    return g_hash_table_lookup(atoms, guard);
}

static void hold_partials(Wavefront *wavefront)
{
    GHashTable *guards = expr_table(wavefront->ir);
    FOR_EACH (Variable, partial, wavefront->stage->reductions->partials) {
        Expr *guard = expr_bool(wavefront->ir, true), *next = g_hash_table_lookup(wavefront->next, partial);
        if (expr_is_variable(next, partial))
            continue;
        find_guard(wavefront, partial, &guard, &next);
        guard = as_atom(wavefront, guard, guards);
        if (!(dependences_of(wavefront, next) & ~ON_POSITION) && !stmt_reads(wavefront->recurrence->cell, partial)) {
            g_ptr_array_add(wavefront->stamped, IR_NEW(wavefront->ir, Stamped, partial, closed_form(wavefront, next),
                                                       stamp_for(wavefront, guard)));
        } else {
            Field *field = hold_state(wavefront, FIELD_PARTIAL, partial);
            field->guard = guard;
            field->next = next;
        }
    }
}

static void hold_stores(Wavefront *wavefront)
{
    FOR_EACH (Store, store, wavefront->stores) {
        const char *name = store->access->layout->array->name;
        store->field = add_field(wavefront, FIELD_STORED, store->value->type, name);
        store->field->next = store->value;
        if (!expr_is_integer(store->guard, true)) {
            store->mark =
                add_field(wavefront, FIELD_STORED, store->guard->type, ir_format(wavefront->ir, "%s_stored", name));
            store->mark->next = store->guard;
        }
    }
}

static FieldRole role_of_operand(const Value *value)
{
    if (value->depends == ON_EARLIER_CELLS && !value->operation)
        return FIELD_PARTIAL; /* that the cell reads and never sets */
    if (!value->operation)
        return value->depends == ON_ROW ? FIELD_ROW_NUMBER : FIELD_COLUMN_NUMBER;
    unsigned position = value->depends & ON_POSITION;
    return position == ON_POSITION ? FIELD_LOADED : position == ON_ROW ? FIELD_OF_ROW : FIELD_OF_COLUMN;
}

static void hold_operands(Wavefront *wavefront, const Expr *expr, GHashTable *seen)
{
    FOR_EACH_PART (part, expr) {
        Value *value = value_of(wavefront, part);
        if (!value || value->field || !g_hash_table_add(seen, value))
            continue;
        if (value->operation && !value->is_fetched)
            hold_operands(wavefront, value->operation, seen);
        else
            hold(wavefront, role_of_operand(value), value);
    }
}

/* How many operations lead to it, along the longest way. */
static int depth_of(const Wavefront *wavefront, const Expr *expr, GHashTable *depths)
{
    int deepest = 0;
    FOR_EACH_PART (part, expr) {
        Value *value = value_of(wavefront, part);
        if (!value || value->field)
            continue;
        if (!g_hash_table_contains(depths, value))
            g_hash_table_insert(depths, value, GINT_TO_POINTER(1 + depth_of(wavefront, value->operation, depths)));
        deepest = MAX(deepest, GPOINTER_TO_INT(g_hash_table_lookup(depths, value)));
    }
    return deepest;
}

/* What a PE can pass on soonest travels first. */
static int compare_fields(const void *left, const void *right, void *wavefront)
{
    const Field *a = *(Field *const *)left, *b = *(Field *const *)right;
    if (a->role != FIELD_ACROSS || b->role != FIELD_ACROSS)
        return (int)a->role - (int)b->role;
    g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
    return (a->next ? depth_of(wavefront, a->next, depths) : 0) - (b->next ? depth_of(wavefront, b->next, depths) : 0);
}

void find_fields(Wavefront *wavefront)
{
    FOR_EACH (Carried, carried, wavefront->recurrence->across)
        hold_state(wavefront, FIELD_ACROSS, carried->value);
    FOR_EACH (Carried, carried, wavefront->recurrence->down)
        hold_state(wavefront, FIELD_DOWN, carried->value);
    hold_partials(wavefront);
    hold_stores(wavefront);
    GHashTable *seen = ir_table(wavefront->ir);
    FOR_EACH (Field, field, wavefront->fields) {
        hold_operands(wavefront, field->guard, seen);
        if (field->next)
            hold_operands(wavefront, field->next, seen);
    }
    g_ptr_array_sort_with_data(wavefront->fields, compare_fields, wavefront);
}
