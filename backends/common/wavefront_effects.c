/* Runs the cell of a recurrence on symbols. */
#include "backends/common/wavefront_effects.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/vector_tidy.h"

/* Of one result, written out in full. */
enum { MAX_PARTS = 3000 };
/* A loop in the cell, such as one over the coordinates of a point, may turn this often. */
enum { MAX_TURNS = 16 };

/* Two variables follow a place through the branches. */
typedef struct {
    Expr *access;
    Variable *value, *happened;
} Target;

typedef struct {
    Ir *ir;
    CellEffects effects;
    GPtrArray *targets;
    GPtrArray *assigned; /* Variable: all so far */
    GHashTable *initial; /* the values of the targets' variables before any store */
} Runner;

/* What holds on one way through the cell. */
typedef struct {
    Runner *runner;
    GHashTable *values, *certain;
} Path;

static Expr *zero_of(const Type *type)
{
    return expr_convert(type, expr_index(type->ir, 0));
}

static Expr *current(const Path *path, Variable *variable)
{
    Expr *value = g_hash_table_lookup(path->values, variable);
    if (!value)
        value = g_hash_table_lookup(path->runner->initial, variable);
    return value ? value : expr_variable(variable);
}

static bool count_down(const Expr *expr, int *allowed)
{
    for (int i = 0; i < expr->count; i++)
        if (!count_down(expr->operands[i], allowed))
            return false;
    return --*allowed >= 0;
}

/* The float that a double is a copy of, or NULL. */
static Expr *as_float(Expr *value)
{
    const Type *single = type_float(value->type->ir, sizeof(float));
    if (value->type->kind != TYPE_FLOAT || value->type->bytes != sizeof(double))
        return NULL;
    if (value->kind == EXPR_REAL)
        return (float)value->real == value->real ? expr_real(single, value->real) : NULL;
    return value->kind == EXPR_CONVERT && value->operands[0]->type == single ? value->operands[0] : NULL;
}

/* The same operation on floats, if its operands from `first` on are copies of floats; or NULL. */
static Expr *on_floats(const Expr *expr, int first)
{
    Expr *operands[3] = {NULL};
    for (int i = 0; i < expr->count; i++)
        if (!(operands[i] = i < first ? expr->operands[i] : as_float(expr->operands[i])))
            return NULL;
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_SELECT ? expr_select(operands[0], operands[1], operands[2])
                                         : expr_binary(expr->op, operands[0], operands[1]);
    return expr_call(type_float(expr->type->ir, sizeof(float)), ir_format(expr->type->ir, "%sf", expr->function),
                     expr->count, operands);
}

/* A call of fabs where fabsf was meant would halve the lanes. Some operations round nothing, and a double has digits
 * enough that one sum, product, quotient or root of floats rounds through it as it would at once. */
static Expr *keep_to_floats(Expr *expr, void *unused)
{
    (void)unused;
    static const char *const exact[] = {"fabs", "fmin", "fmax", NULL};
    Expr *inner = expr->kind == EXPR_CONVERT ? expr->operands[0] : expr, *narrow = NULL;
    if (inner != expr && expr->type == type_float(expr->type->ir, sizeof(float))) {
        bool rounds_once = inner->kind == EXPR_BINARY
                               ? inner->op <= OP_DIVIDE
                               : inner->kind == EXPR_CALL && g_str_equal(inner->function, "sqrt");
        narrow = rounds_once ? on_floats(inner, 0) : as_float(inner);
    } else if (expr->kind == EXPR_SELECT || (expr->kind == EXPR_BINARY && op_is_comparison(expr->op)) ||
               (expr->kind == EXPR_CALL && g_strv_contains(exact, expr->function))) {
        narrow = on_floats(expr, expr->kind == EXPR_SELECT);
    }
    return narrow ? expr_convert(expr->type, narrow) : expr;
}

/* With every spelling of a minimum or a maximum as that operation. */
static Expr *tidied(Runner *runner, Expr *expr)
{
    if (!count_down(expr, &(int){MAX_PARTS})) {
        runner->effects.obstacle = "its body is too large";
        return zero_of(expr->type);
    }
    Stmt *holder = stmt_evaluate(expr_rewrite(expr, keep_to_floats, NULL));
    tidy(runner->ir, stmt_as_block(runner->ir, holder));
    return holder->value;
}

static Expr *look_up(Expr *expr, void *context)
{
    const Path *path = context;
    if (expr->kind == EXPR_VARIABLE)
        return current(path, expr->variable);
    if (expr->kind == EXPR_ACCESS)
        FOR_EACH (Target, target, path->runner->targets) {
            if (expr_equal(target->access, expr))
                return expr_select(current(path, target->happened), current(path, target->value), expr);
            if (target->access->layout->array == expr->layout->array)
                path->runner->effects.obstacle = "it reads an array after it has stored to it";
        }
    return expr;
}

static void copy_entry(void *key, void *value, void *into)
{
    g_hash_table_insert(into, key, value);
}

static gboolean is_missing_from(void *key, void *value, void *table)
{
    (void)value;
    return !g_hash_table_contains(table, key);
}

/* What both arms of a choice evaluate is certain. */
static void note_common(GHashTable *certain, GHashTable *then, GHashTable *otherwise)
{
    g_hash_table_foreach_remove(then, is_missing_from, otherwise);
    g_hash_table_foreach(then, copy_entry, certain);
}

static void note_certain(GHashTable *certain, Expr *expr)
{
    if (!expr->count || !g_hash_table_add(certain, expr))
        return;
    for (int i = 0; i < (expr_is_lazy(expr) ? 1 : expr->count); i++)
        note_certain(certain, expr->operands[i]);
    if (expr->kind != EXPR_SELECT)
        return;
    g_autoptr(GHashTable) then = g_hash_table_new(expr_hash, expr_equal);
    g_autoptr(GHashTable) otherwise = g_hash_table_new(expr_hash, expr_equal);
    note_certain(then, expr->operands[1]);
    note_certain(otherwise, expr->operands[2]);
    note_common(certain, then, otherwise);
}

static Expr *evaluate(Path *path, Expr *expr)
{
    expr = tidied(path->runner, expr_rewrite(expr, look_up, path));
    note_certain(path->certain, expr);
    return expr;
}

static void set(Path *path, Variable *variable, Expr *value)
{
    g_hash_table_insert(path->values, variable, value);
    list_add_once(path->runner->assigned, variable);
    if (!g_hash_table_contains(path->runner->effects.names, value))
        g_hash_table_insert(path->runner->effects.names, value, (void *)variable->name);
}

static const Target *target_for(Path *path, Expr *access)
{
    Runner *runner = path->runner;
    Expr *operands[access->count];
    for (int i = 0; i < access->count; i++)
        operands[i] = evaluate(path, access->operands[i]);
    access = expr_with_operands(access, operands);
    FOR_EACH (Target, target, runner->targets) {
        if (expr_equal(target->access, access))
            return target;
        if (target->access->layout->array == access->layout->array)
            runner->effects.obstacle = "it stores to two elements of one array";
    }
    Target *target = IR_NEW(runner->ir, Target, access, variable_new(access->type, "stored"),
                            variable_new(type_bool(runner->ir), "stores"));
    g_hash_table_insert(runner->initial, target->value, zero_of(access->type));
    g_hash_table_insert(runner->initial, target->happened, expr_bool(runner->ir, false));
    g_ptr_array_add(runner->targets, target);
    return target;
}

static void run(Path *path, const Stmt *stmt);

static Path run_arm(const Path *path, const Stmt *arm)
{
    Path inner = {path->runner, ir_table(path->runner->ir), expr_table(path->runner->ir)};
    g_hash_table_foreach(path->values, copy_entry, inner.values);
    run(&inner, arm);
    return inner;
}

static void run_branch(Path *path, const Stmt *branch)
{
    Expr *condition = evaluate(path, branch->value);
    Path then = run_arm(path, branch->body), otherwise = run_arm(path, branch->otherwise);
    FOR_EACH (Variable, variable, path->runner->assigned) {
        Expr *first = current(&then, variable), *second = current(&otherwise, variable);
        set(path, variable,
            expr_equal(first, second) ? first : tidied(path->runner, expr_select(condition, first, second)));
    }
    note_common(path->certain, then.certain, otherwise.certain);
}

static void run_loop(Path *path, const Stmt *loop)
{
    const Expr *turns = loop->canonical && !loop->stop ? expr_collected(evaluate(path, loop_trips(loop))) : NULL;
    if (!turns || turns->kind != EXPR_INTEGER || turns->integer > MAX_TURNS) {
        path->runner->effects.obstacle = "each cell has a loop that is long, or whose length is not a constant";
        return;
    }
    Expr *first = evaluate(path, loop->value);
    for (int64_t turn = 0; turn < turns->integer; turn++) {
        set(path, loop->variable, expr_plus(first, turn));
        run(path, loop->body);
    }
}

static void run(Path *path, const Stmt *stmt)
{
    Runner *runner = path->runner;
    if (runner->effects.obstacle)
        return;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            run(path, inner);
    } else if (stmt->kind == STMT_IF) {
        run_branch(path, stmt);
    } else if (stmt_is_loop(stmt)) {
        run_loop(path, stmt);
    } else if (stmt->kind == STMT_EVALUATE) {
        runner->effects.obstacle = "it makes a call for its effect";
    } else if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_ACCESS) {
        Expr *value = evaluate(path, stmt->value);
        const Target *target = target_for(path, stmt->target);
        set(path, target->value, value);
        set(path, target->happened, expr_bool(runner->ir, true));
    } else if (stmt_defined(stmt) && stmt_defined(stmt)->storage == STORAGE_VALUE) {
        set(path, stmt_defined(stmt), stmt->value ? evaluate(path, stmt->value) : zero_of(stmt->variable->type));
    } else if (!stmt->variable->constants) {
        runner->effects.obstacle = "each cell has an array of its own";
    }
}

CellEffects cell_effects(Ir *ir, const Stmt *cell)
{
    Runner runner = {
        ir, {ir_table(ir), ir_list(ir), expr_table(ir), expr_table(ir), NULL}, ir_list(ir), ir_list(ir), ir_table(ir)};
    Path path = {&runner, runner.effects.results, runner.effects.certain};
    run(&path, cell);
    FOR_EACH (Target, target, runner.targets)
        g_ptr_array_add(runner.effects.stores, IR_NEW(ir, Store, target->access, current(&path, target->value),
                                                      current(&path, target->happened)));
    return runner.effects;
}
