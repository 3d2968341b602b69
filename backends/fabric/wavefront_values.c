/* Takes a recurrence's cell apart into single operations. Branches become selections, and what might fault where the
 * source does not go is made safe. */
#include "backends/fabric/wavefront_flatten.h"

#include "aecute/ir/walk.h"
#include "backends/common/locals.h"
#include "backends/fabric/harmless.h"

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

Value *add_value(Wavefront *wavefront, Variable *variable, Expr *operation, unsigned depends)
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

Value *value_for(Flattener *flattener, Expr *operation)
{
    Value *value = g_hash_table_lookup(flattener->known, operation);
    if (!value) {
        value = add_value(flattener->wavefront, variable_new(operation->type, "value"), operation,
                          dependences_of(flattener->wavefront, operation));
        g_hash_table_insert(flattener->known, operation, value);
    }
    return value;
}

Expr *atom_of(Flattener *flattener, Expr *operation)
{
    return is_atom(operation) ? operation : expr_variable(value_for(flattener, operation)->variable);
}

Expr *atom_binary(Flattener *flattener, Op op, Expr *left, Expr *right)
{
    return atom_of(flattener, expr_binary(op, left, right));
}

static Expr *negation(Flattener *flattener, Expr *condition)
{
    return atom_of(flattener, expr_not(condition));
}

Expr *atom_select(Flattener *flattener, Expr *condition, Expr *then, Expr *otherwise)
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
                return atom_binary(flattener, (order->op >= OP_GREATER) == !i ? OP_MAX : OP_MIN, then, otherwise);
    return atom_select(flattener, condition, then, otherwise);
}

static Point narrowed(Flattener *flattener, Point point, Expr *condition)
{
    return (Point){point.atoms, atom_binary(flattener, OP_AND, point.guard, condition)};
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

static Expr *check(Flattener *flattener, Expr *guard, Expr *checked)
{
    Expr **operands = ir_copy(flattener->ir, checked->operands, checked->count * sizeof *operands);
    Wavefront *wavefront = flattener->wavefront;
    bool is_for_host = !dependences_of(wavefront, guard) && is_separable(wavefront, operands[1]);
    operands[1] = atom_binary(flattener, OP_OR, negation(flattener, guard), operands[1]);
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

/* Of an operation of the source, whose operands are atoms. */
static Expr *evaluate(Flattener *flattener, Expr *guard, Expr *operation)
{
    Expr *const *operands = operation->operands;
    if (operation->kind == EXPR_ACCESS)
        return flatten_load(flattener, guard, operation);
    if (operation->kind == EXPR_CHECKED)
        return check(flattener, guard, operation);
    if (operation->kind == EXPR_SELECT)
        return choice_or_extreme(flattener, operands[0], operands[1], operands[2]);
    if (divides_integers(operation))
        operation = expr_binary(operation->op, operands[0],
                                atom_select(flattener, guard, operands[1], expr_integer(operands[1]->type, 1)));
    flattener->failed |= operation->kind == EXPR_ADDRESS;
    Value *value = value_for(flattener, operation);
    value->is_speculative |= !is_true(guard);
    return expr_variable(value->variable);
}

static bool implies(const Flattener *flattener, const Expr *guard, const Expr *other)
{
    const Value *value = value_of(flattener->wavefront, guard);
    return is_true(other) || expr_equal(guard, other) ||
           (value && value->operation && expr_is_binary(value->operation, OP_AND) &&
            implies(flattener, value->operation->operands[0], other));
}

typedef struct {
    Expr *guard, *atom;
} Result;

/* A macro such as MAX repeats under a guard what it has just evaluated without one. */
static Expr *evaluate_once(Flattener *flattener, Expr *guard, Expr *operation)
{
    GPtrArray *results = g_hash_table_lookup(flattener->results, operation);
    if (!results)
        g_hash_table_insert(flattener->results, operation, results = ir_list(flattener->ir));
    FOR_EACH (Result, result, results)
        if (implies(flattener, guard, result->guard))
            return result->atom;
    Expr *atom = evaluate(flattener, guard, operation);
    g_ptr_array_add(results, IR_NEW(flattener->ir, Result, guard, atom));
    return atom;
}

static Expr *flatten(Flattener *flattener, Point point, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && g_hash_table_contains(point.atoms, expr->variable))
        return g_hash_table_lookup(point.atoms, expr->variable);
    if (expr->kind == EXPR_ACCESS) {
        Expr *access = flatten_place(flattener, point, expr);
        return after_stores(flattener, access, evaluate_once(flattener, point.guard, access));
    }
    Expr *operands[expr->count + 1];
    flatten_operands(flattener, point, expr, operands);
    Expr *operation = expr_with_operands(expr, operands);
    return is_atom(operation) ? operation : evaluate_once(flattener, point.guard, operation);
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
                            (is_partial ? atom_select : choice_or_extreme)(flattener, condition,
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
        flatten_store(flattener, point.guard, flatten_place(flattener, point, stmt->target), value);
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
    Flattener flattener = {wavefront, ir, expr_table(ir), expr_table(ir), ir_table(ir), false};
    flatten_stmt(&flattener, (Point){wavefront->next, expr_bool(ir, true)}, recurrence->cell);
    return !flattener.failed;
}
