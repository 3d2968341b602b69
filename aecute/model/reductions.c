/* Splits the scalars that a nest assigns into partial results, and writes the code that joins those again. */
#include "aecute/model/reductions.h"

#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/passes.h"

enum { MAX_DEPTH = 8 };

typedef struct {
    Expr *partial, *total;
} Pair;

/* The iteration that a result comes from, for merging in any order. */
typedef struct {
    Pair counters[MAX_DEPTH];
} Origin;

typedef struct {
    Ir *ir;
    Reductions *reductions;
    Stmt *body;
    int depth;
    Variable *counters[MAX_DEPTH];
    GPtrArray *scalars;
} Splitter;

static Reductions *new_reductions(Ir *ir)
{
    return IR_NEW(ir, Reductions, ir_list(ir), ir_list(ir), stmt_block(ir), stmt_block(ir), stmt_block(ir),
                  stmt_block(ir), false);
}

static Pair new_pair(Reductions *reductions, const char *name, Expr *identity)
{
    Pair pair = {stmt_let(reductions->start, name, identity),
                 stmt_let(reductions->before, ir_format(identity->type->ir, "%s_total", name), identity)};
    g_ptr_array_add(reductions->partials, pair.partial->variable);
    g_ptr_array_add(reductions->totals, pair.total->variable);
    return pair;
}

static Expr *zero(const Type *type)
{
    return expr_convert(type, expr_index(type->ir, 0));
}

static Origin new_origin(const Splitter *splitter, const char *name)
{
    Origin origin;
    for (int d = 0; d < splitter->depth; d++)
        origin.counters[d] =
            new_pair(splitter->reductions, ir_format(splitter->ir, "%s_at_%s", name, splitter->counters[d]->name),
                     expr_index(splitter->ir, -INT64_MAX));
    return origin;
}

static Expr *is_set(const Splitter *splitter, const Origin *origin)
{
    return expr_binary(OP_NOT_EQUAL, origin->counters[0].total, expr_index(splitter->ir, -INT64_MAX));
}

/* Whether the partial's iteration is earlier (OP_LESS) or later (OP_GREATER) than the total's. */
static Expr *comes(const Splitter *splitter, const Origin *origin, Op order)
{
    Expr *result = expr_bool(splitter->ir, false);
    for (int d = splitter->depth; d-- > 0;) {
        Pair pair = origin->counters[d];
        result = expr_or(expr_binary(order, pair.partial, pair.total),
                         expr_and(expr_binary(OP_EQUAL, pair.partial, pair.total), result));
    }
    return result;
}

static void note_origin(const Splitter *splitter, const Origin *origin, Stmt *block)
{
    for (int d = 0; d < splitter->depth; d++)
        stmt_append(block, stmt_assign(origin->counters[d].partial, expr_variable(splitter->counters[d])));
}

/* Results that are taken or left together. */
typedef struct {
    Stmt *take, *give;
} Group;

static Group new_group(const Splitter *splitter, const Origin *origin, Expr *taken)
{
    Group group = {stmt_append(splitter->reductions->merge, stmt_if(taken, NULL, NULL))->body,
                   stmt_append(splitter->reductions->after, stmt_if(is_set(splitter, origin), NULL, NULL))->body};
    for (int d = 0; d < splitter->depth; d++)
        stmt_append(group.take, stmt_assign(origin->counters[d].total, origin->counters[d].partial));
    return group;
}

static void join_group(const Splitter *splitter, Group group, Variable *variable, Pair pair)
{
    stmt_append(group.take, stmt_assign(pair.total, pair.partial));
    stmt_append(group.give, stmt_assign(expr_variable(variable), pair.total));
    stmt_replace(splitter->body, variable, pair.partial);
}

static Expr *fold_identity(const Type *type, Op op)
{
    Ir *ir = type->ir;
    if (op == OP_ADD && type->kind == TYPE_FLOAT)
        return expr_real(type, -0.0L);
    return expr_convert(type, expr_index(ir, op == OP_MULTIPLY ? 1 : op == OP_BIT_AND ? -1 : 0));
}

static void split_fold(const Splitter *splitter, const Scalar *scalar)
{
    Reductions *reductions = splitter->reductions;
    Expr *running = expr_variable(scalar->variable);
    const Type *type = fold_type(running->type);
    Pair pair = new_pair(reductions, scalar->variable->name, fold_identity(type, scalar->op));
    FOR_EACH (Stmt, update, scalar->updates) {
        update->target = pair.partial;
        update->value = refold(update->value, running, pair.partial);
    }
    stmt_append(reductions->merge, stmt_assign(pair.total, expr_binary(scalar->op, pair.total, pair.partial)));
    stmt_append(reductions->after,
                stmt_assign(running, expr_convert(running->type,
                                                  expr_binary(scalar->op, expr_convert(type, running), pair.total))));
    reductions->regroups_floats |= type->kind != TYPE_INTEGER;
}

/* As in C, and the vectoriser relies on it: its lanes hold true as -1. */
static Expr *promoted(Expr *value)
{
    const Type *type = value->type;
    return type_is_integral(type) && type->bytes < (int)sizeof(int)
               ? expr_convert(type_integer(type->ir, sizeof(int), true), value)
               : value;
}

static Expr *extreme_of(Op op, Expr *a, Expr *b)
{
    const Type *type = a->type;
    if (type->kind == TYPE_FLOAT) {
        const char *suffix = type->bytes == 4 ? "f" : type->bytes == 8 ? "" : "l";
        return expr_call(type, ir_format(type->ir, "%s%s", op == OP_MIN ? "fmin" : "fmax", suffix), 2,
                         (Expr *[]){a, b});
    }
    return expr_convert(type, expr_binary(op, promoted(a), promoted(b)));
}

/* Taking the incoming value into account many times does no harm, so it serves as the identity. */
static void split_extreme(const Splitter *splitter, const Scalar *scalar)
{
    Expr *running = expr_variable(scalar->variable);
    Pair pair = new_pair(splitter->reductions, scalar->variable->name, running);
    Op op = scalar->role == ROLE_EXTREME ? scalar->op : scalar->op >= OP_GREATER ? OP_MAX : OP_MIN;
    stmt_replace(splitter->body, scalar->variable, pair.partial);
    stmt_append(splitter->reductions->merge, stmt_assign(pair.total, extreme_of(op, pair.total, pair.partial)));
    stmt_append(splitter->reductions->after, stmt_assign(running, pair.total));
}

static void split_record(const Splitter *splitter, const Scalar *record)
{
    GPtrArray *companions = ir_list(splitter->ir);
    FOR_EACH (Scalar, scalar, splitter->scalars)
        if (scalar->record == record)
            g_ptr_array_add(companions, scalar->variable);
    Variable *variable = record->variable;
    /* Equal floats differ in the sign of zero, so for them it matters which of two ties is kept. */
    if (!companions->len && variable->type->kind == TYPE_INTEGER) {
        split_extreme(splitter, record);
        return;
    }
    Pair pair = new_pair(splitter->reductions, variable->name, expr_variable(variable));
    Origin origin = new_origin(splitter, variable->name);
    bool first_wins = record->op == OP_LESS || record->op == OP_GREATER;
    Expr *better =
        expr_binary(record->op >= OP_GREATER ? OP_GREATER : OP_LESS, promoted(pair.partial), promoted(pair.total));
    Expr *tie = expr_and(expr_binary(OP_EQUAL, pair.partial, pair.total),
                         comes(splitter, &origin, first_wins ? OP_LESS : OP_GREATER));
    Group group = new_group(splitter, &origin, expr_or(better, tie));
    FOR_EACH (Stmt, branch, record->updates)
        note_origin(splitter, &origin, branch->body);
    join_group(splitter, group, variable, pair);
    FOR_EACH (Variable, companion, companions)
        join_group(splitter, group, companion, new_pair(splitter->reductions, companion->name, zero(companion->type)));
}

static bool always_assigns(const Splitter *splitter, const Scalar *scalar)
{
    FOR_EACH (Stmt, update, scalar->updates)
        if (list_has(splitter->body->statements, update))
            return true;
    return false;
}

/* Those that every iteration assigns share one group, `*always`. */
static void split_last(const Splitter *splitter, const Scalar *scalar, Group *always)
{
    bool unconditional = always_assigns(splitter, scalar);
    Group group = *always;
    if (!unconditional || !group.take) {
        Origin origin = new_origin(splitter, scalar->variable->name);
        group = new_group(splitter, &origin, comes(splitter, &origin, OP_GREATER));
        if (unconditional) {
            note_origin(splitter, &origin, splitter->body);
            *always = group;
        }
        FOR_EACH_STMT (block, splitter->body)
            for (guint i = 0; !unconditional && block->statements && i < block->statements->len; i++)
                if (list_has(scalar->updates, block->statements->pdata[i])) {
                    note_origin(splitter, &origin, block);
                    break;
                }
    }
    Variable *variable = scalar->variable;
    join_group(splitter, group, variable, new_pair(splitter->reductions, variable->name, zero(variable->type)));
}

Reductions *reductions_split(Ir *ir, Stmt *nest, int depth)
{
    Splitter splitter = {.ir = ir, .reductions = new_reductions(ir), .depth = depth};
    splitter.counters[0] = nest->variable;
    for (int d = 1; d < depth; d++) {
        nest = nest->body->statements->pdata[0];
        splitter.counters[d] = nest->variable;
    }
    splitter.body = nest->body;
    splitter.scalars = classify_scalars(ir, nest->body);
    Group always = {NULL, NULL};
    FOR_EACH (Scalar, scalar, splitter.scalars) {
        g_assert(scalar->role != ROLE_CARRIED);
        if (scalar->role == ROLE_FOLD)
            split_fold(&splitter, scalar);
        else if (scalar->role == ROLE_EXTREME)
            split_extreme(&splitter, scalar);
        else if (scalar->role == ROLE_RECORD)
            split_record(&splitter, scalar);
        else if (scalar->role == ROLE_LAST)
            split_last(&splitter, scalar, &always);
    }
    return splitter.reductions;
}

Reductions *reductions_single(Ir *ir, Stmt *block)
{
    Reductions *reductions = new_reductions(ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, block)) {
        Pair pair = new_pair(reductions, variable->name, expr_variable(variable));
        stmt_replace(block, variable, pair.partial);
        stmt_append(reductions->merge, stmt_assign(pair.total, pair.partial));
        stmt_append(reductions->after, stmt_assign(expr_variable(variable), pair.total));
    }
    return reductions;
}
