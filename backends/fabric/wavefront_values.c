/* Takes a recurrence's cell apart into single operations. Branches become selections, and what might fault where the
 * source does not go is made safe. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/regions.h"
#include "backends/common/locals.h"
#include "backends/common/views.h"
#include "backends/fabric/harmless.h"

typedef struct {
    Wavefront *wavefront;
    Ir *ir;
    GHashTable *known;  /* an operation to its Value */
    GHashTable *tables; /* an Array to the variable that points to a PE's copy */
    bool failed;
} Flattener;

/* A point in the cell. */
typedef struct {
    GHashTable *atoms; /* by Variable */
    Expr *guard;       /* it is reached */
} Point;

Value *value_of(const Wavefront *wavefront, const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(wavefront->values, expr->variable) : NULL;
}

unsigned dependences_of(const Wavefront *wavefront, const Expr *expr)
{
    unsigned depends = 0;
    FOR_EACH_PART (part, expr)
        depends |= value_of(wavefront, part) ? value_of(wavefront, part)->depends : 0;
    return depends;
}

Expr *safe_operation(const Value *value, Expr *operation)
{
    return value->is_speculative ? expr_harmless(operation) : operation;
}

static Expr *expand(Expr *expr, void *wavefront)
{
    const Value *value = value_of(wavefront, expr);
    return value && value->operation ? safe_operation(value, closed_form(wavefront, value->operation)) : expr;
}

Expr *closed_form(const Wavefront *wavefront, Expr *atom)
{
    return expr_rewrite(atom, expand, (void *)wavefront);
}

static Value *add_value(Wavefront *wavefront, Variable *variable, Expr *operation, unsigned depends)
{
    Value *value = IR_NEW(wavefront->ir, Value, variable, operation, .depends = depends);
    g_hash_table_insert(wavefront->values, variable, value);
    return value;
}

static bool is_atom(const Expr *expr)
{
    if (expr->kind != EXPR_CONVERT)
        return !expr->count && expr->kind != EXPR_CALL;
    const Type *from = expr->operands[0]->type, *to = expr->type;
    return to->kind == TYPE_INTEGER && type_is_integral(from) && (to->bytes > 1 || type_contains(to, from)) &&
           is_atom(expr->operands[0]);
}

static Value *named(Flattener *flattener, Expr *operation)
{
    Value *value = g_hash_table_lookup(flattener->known, operation);
    if (!value) {
        value = add_value(flattener->wavefront, variable_new(operation->type, "value"), operation,
                          dependences_of(flattener->wavefront, operation));
        g_hash_table_insert(flattener->known, operation, value);
    }
    return value;
}

static Expr *atom_of(Flattener *flattener, Expr *operation)
{
    return is_atom(operation) ? operation : expr_variable(named(flattener, operation)->variable);
}

static Expr *binary(Flattener *flattener, Op op, Expr *left, Expr *right)
{
    return atom_of(flattener, expr_binary(op, left, right));
}

static Expr *negation(Flattener *flattener, Expr *condition)
{
    return atom_of(flattener, expr_not(condition));
}

static Expr *choice(Flattener *flattener, Expr *condition, Expr *then, Expr *otherwise)
{
    return expr_equal(then, otherwise) ? then : atom_of(flattener, expr_select(condition, then, otherwise));
}

/* `if (a > b) b = a` is a maximum. */
static Expr *choice_or_extreme(Flattener *flattener, Expr *condition, Expr *then, Expr *otherwise)
{
    const Value *test = value_of(flattener->wavefront, condition);
    const Expr *order = test && test->operation && test->operation->kind == EXPR_BINARY ? test->operation : NULL;
    if (order && order->op >= OP_LESS && order->op <= OP_GREATER_EQUAL && then->type->kind == TYPE_INTEGER)
        for (int i = 0; i < 2; i++)
            if (expr_equal(order->operands[i], then) && expr_equal(order->operands[!i], otherwise))
                return binary(flattener, (order->op >= OP_GREATER) == !i ? OP_MAX : OP_MIN, then, otherwise);
    return choice(flattener, condition, then, otherwise);
}

static Expr *zero_of(const Type *type)
{
    return expr_convert(type, expr_index(type->ir, 0));
}

static bool is_true(const Expr *guard)
{
    return expr_is_integer(guard, true);
}

static Point narrowed(Flattener *flattener, Point point, Expr *condition)
{
    return (Point){point.atoms, binary(flattener, OP_AND, point.guard, condition)};
}

static bool box_exists(const Flattener *flattener, const Array *array)
{
    const GPtrArray *inspected = flattener->wavefront->stage->inspected;
    bool is_exact = array->extent == EXTENT_EXACT || (inspected && list_has(inspected, array));
    return !array->table && (array->exists || (array->rank == 1 && is_exact));
}

/* A look-up: the PEs hold the array, because data decides each subscript that varies, and not by row or column alone.
 */
static bool is_look_up(const Flattener *flattener, const Array *array, const Expr *access, Expr *const *indices)
{
    unsigned depends = dependences_of(flattener->wavefront, access);
    bool may_be = (depends & ON_PE) || (depends & ON_POSITION) == ON_POSITION;
    for (int d = 0; d < array->rank && !(depends & ON_PE); d++) {
        unsigned of_index = dependences_of(flattener->wavefront, indices[d]);
        may_be &= !of_index || (of_index & ON_MEMORY);
    }
    return may_be && !array->written && box_exists(flattener, array);
}

static Expr *table_pointer(Flattener *flattener, const Array *array)
{
    Expr *pointer = g_hash_table_lookup(flattener->tables, array);
    if (pointer)
        return pointer;
    Field *field = add_field(flattener->wavefront, FIELD_TABLE, array->element, array->name);
    field->table = array;
    field->value = add_value(flattener->wavefront, field->pointer, NULL, ON_TABLE);
    field->value->field = field;
    g_hash_table_insert(flattener->tables, (void *)array, pointer = expr_variable(field->pointer));
    return pointer;
}

/* Each subscript is clamped, so the load needs no guard. The host works out those that it can for a row or a column. */
static Expr *look_up(Flattener *flattener, const Array *array, Expr *const *indices)
{
    Ir *ir = flattener->ir;
    Expr *zero = expr_index(ir, 0), *pitch = expr_index(ir, 1), *position = NULL;
    for (int d = array->rank; d-- > 0;) {
        Expr *first = expr_variable(array->first[d]), *last = expr_variable(array->last[d]);
        Expr *index = binary(flattener, OP_MAX, binary(flattener, OP_MIN, indices[d], last), first);
        Expr *offset = binary(flattener, OP_MULTIPLY, binary(flattener, OP_SUBTRACT, index, first), pitch);
        unsigned depends = dependences_of(flattener->wavefront, offset);
        if (!(depends & ON_PE) && (depends & ON_POSITION) != ON_POSITION) {
            Value *part = named(flattener, expr_convert(type_integer(ir, 2, false), offset));
            part->is_fetched = true;
            part->variable->name = ir_format(ir, "%s_offset", array->name);
            offset = expr_as_index(expr_variable(part->variable));
        }
        position = position ? binary(flattener, OP_ADD, position, offset) : offset;
        Expr *length = atom_of(flattener, expr_plus(binary(flattener, OP_SUBTRACT, last, first), 1));
        pitch = binary(flattener, OP_MULTIPLY, pitch, length);
    }
    return atom_of(flattener,
                   expr_element(array->element, table_pointer(flattener, array), position ? position : zero));
}

/* Where the array's box exists, that is the better guard for a load: it varies no more than the subscripts do. */
static Expr *fetch(Flattener *flattener, Expr *guard, Expr *access, Expr *const *indices)
{
    const Array *array = access->layout->array;
    if (!is_true(guard) && box_exists(flattener, array)) {
        guard = expr_bool(flattener->ir, true);
        for (int d = 0; d < array->rank; d++)
            guard = expr_and(guard, expr_and(expr_binary(OP_GREATER_EQUAL, indices[d], expr_variable(array->first[d])),
                                             expr_binary(OP_LESS_EQUAL, indices[d], expr_variable(array->last[d]))));
    }
    Value *load = named(flattener, expr_select(guard, access, zero_of(access->type)));
    load->is_fetched = true;
    load->depends |= ON_MEMORY | (array->written ? ON_WRITTEN_MEMORY : 0);
    load->variable->name = array->name;
    flattener->failed |= (load->depends & ON_PE) != 0;
    return expr_variable(load->variable);
}

/* A cell sees its own stores. */
static Expr *after_stores(Flattener *flattener, const Expr *access, Expr *const *indices, Expr *loaded)
{
    FOR_EACH (Store, store, flattener->wavefront->stores) {
        if (store->access->layout->array != access->layout->array)
            continue;
        Expr *stored_at[MAX_RANK], *same = store->guard;
        access_indices(store->access, stored_at);
        for (int d = 0; d < access->layout->array->rank; d++)
            if (!expr_equal(indices[d], stored_at[d]))
                same = binary(flattener, OP_AND, same, binary(flattener, OP_EQUAL, indices[d], stored_at[d]));
        loaded = choice(flattener, same, store->value, loaded);
    }
    return loaded;
}

static Expr *load_constant(Flattener *flattener, Expr *guard, const Expr *access)
{
    Place place = place_of(access);
    flattener->failed |= place.base->kind != EXPR_VARIABLE || !place.base->variable->constants;
    for (int d = 0; d < place.rank; d++)
        if (place.subscripts[d].index->kind != EXPR_INTEGER)
            place.subscripts[d].index =
                choice(flattener, guard, place.subscripts[d].index, expr_index(flattener->ir, 0));
    Value *load = named(flattener, expr_access(access->type, &place));
    load->depends |= ON_MEMORY;
    return expr_variable(load->variable);
}

static Expr *load(Flattener *flattener, Expr *guard, Expr *access)
{
    const Array *array = access->layout->array;
    if (!array || array->local)
        return load_constant(flattener, guard, access);
    Expr *indices[MAX_RANK];
    access_indices(access, indices);
    flattener->failed |= array->summed;
    if (is_look_up(flattener, array, access, indices))
        return look_up(flattener, array, indices);
    return after_stores(flattener, access, indices, fetch(flattener, guard, access, indices));
}

/* Whether a condition is a conjunction of some about the row and some about the column. */
static bool is_separable(const Wavefront *wavefront, const Expr *condition)
{
    const Value *value = value_of(wavefront, condition);
    if (value && value->operation && expr_is_binary(value->operation, OP_AND))
        return is_separable(wavefront, value->operation->operands[0]) &&
               is_separable(wavefront, value->operation->operands[1]);
    return (dependences_of(wavefront, condition) & ON_POSITION) != ON_POSITION;
}

static Expr *check(Flattener *flattener, Expr *guard, Expr *checked, Expr **operands)
{
    Wavefront *wavefront = flattener->wavefront;
    bool is_for_host = !dependences_of(wavefront, guard) && is_separable(wavefront, operands[1]);
    operands[1] = binary(flattener, OP_OR, negation(flattener, guard), operands[1]);
    Expr *result = atom_of(flattener, expr_with_operands(checked, operands));
    if (!is_for_host || (dependences_of(wavefront, result) & (ON_PE | ON_WRITTEN_MEMORY)))
        return result;
    g_ptr_array_add(wavefront->checks, result);
    return operands[0];
}

static bool divides_integers(const Expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op >= OP_DIVIDE && expr->op <= OP_FLOOR_DIVIDE &&
           expr->type->kind == TYPE_INTEGER &&
           !(expr->operands[1]->kind == EXPR_INTEGER && expr->operands[1]->integer > 0);
}

static Expr *flatten(Flattener *flattener, Point point, Expr *expr);

static void flatten_operands(Flattener *flattener, Point point, const Expr *expr, Expr **operands)
{
    for (int i = 0; i < expr->count; i++) {
        Point where = point;
        if (i && (expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR)))
            where = narrowed(flattener, point,
                             i == 2 || expr_is_binary(expr, OP_OR) ? negation(flattener, operands[0]) : operands[0]);
        operands[i] = flatten(flattener, where, expr->operands[i]);
    }
}

/* The load of a row's address stays within the access to the row, where only the host will see it. */
static Expr *flatten_place(Flattener *flattener, Point point, Expr *access)
{
    Expr *operands[access->count + 1];
    for (int i = 0; i < access->count; i++)
        operands[i] = !i && access->layout->array && access->layout->array->table
                          ? flatten_place(flattener, point, access->operands[0])
                          : flatten(flattener, point, access->operands[i]);
    return expr_with_operands(access, operands);
}

static Expr *flatten(Flattener *flattener, Point point, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && g_hash_table_contains(point.atoms, expr->variable))
        return g_hash_table_lookup(point.atoms, expr->variable);
    if (expr->kind == EXPR_ACCESS)
        return load(flattener, point.guard, flatten_place(flattener, point, expr));
    Expr *operands[expr->count + 1];
    flatten_operands(flattener, point, expr, operands);
    if (expr->kind == EXPR_CHECKED)
        return check(flattener, point.guard, expr, operands);
    if (expr->kind == EXPR_SELECT)
        return choice_or_extreme(flattener, operands[0], operands[1], operands[2]);
    if (divides_integers(expr))
        operands[1] = choice(flattener, point.guard, operands[1], expr_integer(operands[1]->type, 1));
    flattener->failed |= expr->kind == EXPR_ADDRESS;
    Expr *atom = atom_of(flattener, expr_with_operands(expr, operands));
    if (value_of(flattener->wavefront, atom) && !is_true(point.guard))
        value_of(flattener->wavefront, atom)->is_speculative = true;
    return atom;
}

/* The host works the address out after the pass. Stores in a row to one place are one. */
static void store(Flattener *flattener, Expr *guard, Expr *access, Expr *value)
{
    const Array *array = access->layout->array;
    flattener->failed |= !array || array->local || array->summed ||
                         (dependences_of(flattener->wavefront, access) & (ON_PE | ON_WRITTEN_MEMORY));
    Store *last = NULL;
    FOR_EACH (Store, earlier, flattener->wavefront->stores)
        last = earlier->access->layout->array == array ? earlier : last;
    if (last && expr_equal(last->access, access)) {
        last->value = choice(flattener, guard, value, last->value);
        last->guard = binary(flattener, OP_OR, last->guard, guard);
    } else {
        g_ptr_array_add(flattener->wavefront->stores, IR_NEW(flattener->ir, Store, guard, access, .value = value));
    }
}

static void flatten_stmt(Flattener *flattener, Point point, const Stmt *stmt);

static void flatten_branches(Flattener *flattener, Point point, const Stmt *branch)
{
    Expr *condition = flatten(flattener, point, branch->value);
    const GPtrArray *assigned = stmt_assigned_variables(flattener->ir, branch);
    GHashTable *before = ir_table(flattener->ir), *then = ir_table(flattener->ir);
    FOR_EACH (Variable, variable, assigned)
        g_hash_table_insert(before, variable, g_hash_table_lookup(point.atoms, variable));
    flatten_stmt(flattener, narrowed(flattener, point, condition), branch->body);
    FOR_EACH (Variable, variable, assigned) {
        g_hash_table_insert(then, variable, g_hash_table_lookup(point.atoms, variable));
        g_hash_table_insert(point.atoms, variable, g_hash_table_lookup(before, variable));
    }
    if (branch->otherwise)
        flatten_stmt(flattener, narrowed(flattener, point, negation(flattener, condition)), branch->otherwise);
    FOR_EACH (Variable, variable, assigned) {
        bool is_partial = list_has(flattener->wavefront->stage->reductions->partials, variable);
        g_hash_table_insert(point.atoms, variable,
                            (is_partial ? choice : choice_or_extreme)(flattener, condition,
                                                                      g_hash_table_lookup(then, variable),
                                                                      g_hash_table_lookup(point.atoms, variable)));
    }
}

static void assign(Flattener *flattener, Point point, Variable *variable, Expr *expr)
{
    Expr *atom = expr ? flatten(flattener, point, expr) : zero_of(variable->type);
    Value *value = value_of(flattener->wavefront, atom);
    if (value && value->operation && !value->is_fetched && g_str_equal(value->variable->name, "value"))
        value->variable->name = variable->name;
    g_hash_table_insert(point.atoms, variable, atom);
}

static void flatten_stmt(Flattener *flattener, Point point, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            if (!flattener->failed)
                flatten_stmt(flattener, point, inner);
    } else if (stmt->kind == STMT_IF) {
        flatten_branches(flattener, point, stmt);
    } else if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_ACCESS) {
        Expr *value = flatten(flattener, point, stmt->value);
        store(flattener, point.guard, flatten_place(flattener, point, stmt->target), value);
    } else if ((stmt->kind != STMT_DECLARE && stmt->kind != STMT_ASSIGN) || declares_array(stmt)) {
        flattener->failed = true;
    } else if (stmt->kind == STMT_ASSIGN || !stmt->variable->constants) {
        assign(flattener, point, stmt_defined(stmt), stmt->value);
    }
}

static void add_state(Wavefront *wavefront, Variable *variable)
{
    add_value(wavefront, variable, NULL, ON_EARLIER_CELLS);
    g_hash_table_insert(wavefront->next, variable, expr_variable(variable));
}

bool find_values(Wavefront *wavefront)
{
    Ir *ir = wavefront->ir;
    const Recurrence *recurrence = wavefront->recurrence;
    add_value(wavefront, recurrence->row, NULL, ON_ROW);
    add_value(wavefront, recurrence->column, NULL, ON_COLUMN);
    FOR_EACH (Carried, carried, recurrence->across)
        add_state(wavefront, carried->value);
    FOR_EACH (Carried, carried, recurrence->down)
        add_state(wavefront, carried->value);
    FOR_EACH (Variable, partial, wavefront->stage->reductions->partials)
        add_state(wavefront, partial);
    Flattener flattener = {wavefront, ir, expr_table(ir), ir_table(ir), false};
    flatten_stmt(&flattener, (Point){wavefront->next, expr_bool(ir, true)}, recurrence->cell);
    return !flattener.failed;
}
