/* Unroll and jam. */
#include "backends/common/vector_jam.h"

#include "aecute/ir/walk.h"
#include "backends/common/locals.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"
#include "backends/common/vector_widen.h"

/* Of the stack, for the copies of an array that each iteration declares. */
enum { MAX_OWN_BYTES = 256 << 10 };

typedef struct {
    Ir *ir;
    const Jam *how;
    Varying varying;                /* between copies */
    GHashTable *changed;            /* by the body, and the counter */
    GHashTable *staggered;          /* from loops to the direction in which they walk the rows */
    GHashTable *values[MAX_COPIES]; /* what each copy has for a variable */
} Jammer;

/* The copies from `first` to `last` are at work. */
typedef struct {
    int first, last;
} Copies;

static void jam_block(Jammer *jammer, Copies copies, const Stmt *block, Stmt *into);

/* 1 or -1 if a turn of `inner` moves the access as a turn of `outer` does, or back; else 0. */
static int walking_direction(const Expr *access, const Variable *outer, const Variable *inner)
{
    Expr *outer_step = access_step(access, outer), *inner_step = access_step(access, inner);
    if (!outer_step || !inner_step || expr_is_integer(outer_step, 0))
        return 0;
    if (expr_is_integer(expr_collected(expr_subtract(outer_step, inner_step)), 0))
        return 1;
    return expr_is_integer(expr_collected(expr_add(outer_step, inner_step)), 0) ? -1 : 0;
}

static Expr *has_enough_turns(const Stmt *loop, int copies)
{
    Expr *turns = expr_collected(loop_trips(loop));
    return expr_binary(OP_GREATER_EQUAL, turns, expr_index(turns->type->ir, copies - 1));
}

static int stagger_direction(const Jammer *jammer, const Stmt *loop)
{
    const Jam *how = jammer->how;
    if (!how->staggers || !loop->canonical || loop->stop)
        return 0;
    Expr *enough = has_enough_turns(loop, how->copies);
    if (expr_is_integer(enough, false) || expr_may_trap(enough) || expr_uses_any(loop->value, jammer->changed) ||
        expr_uses_any(loop->limit, jammer->changed))
        return 0;
    int direction = 0;
    bool is_scalar = true;
    FOR_EACH_EXPR (expr, loop->body)
        is_scalar = is_scalar && !expr->type->lane;
    FOR_EACH_EXPR (expr, loop->body)
        if (!direction && (is_scalar ? expr->kind == EXPR_ACCESS : vector_op(expr) == VECTOR_LOAD))
            direction = walking_direction(is_scalar ? expr : expr->operands[1], how->counter, loop->variable);
    return direction;
}

static void find_staggered(Jammer *jammer, const Stmt *block, GPtrArray *loops)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        int direction = stagger_direction(jammer, stmt);
        if (direction) {
            g_hash_table_insert(jammer->staggered, stmt, GINT_TO_POINTER(direction));
            g_ptr_array_add(loops, stmt);
        } else if (stmt->body) {
            find_staggered(jammer, stmt->body, loops);
        }
    }
}

static void rename_in(Jammer *jammer, Copies copies, Variable *variable)
{
    Expr *clone = expr_variable(variable_clone(variable));
    for (int copy = copies.first; copy <= copies.last; copy++)
        g_hash_table_insert(jammer->values[copy], variable, clone);
}

/* One instance of a statement, for all of `copies`. */
static Stmt *append_instance(Jammer *jammer, Copies copies, const Stmt *stmt, Stmt *into)
{
    if (stmt->kind == STMT_DECLARE)
        rename_in(jammer, copies, stmt->variable);
    Stmt *instance = stmt->kind == STMT_DECLARE ? stmt_duplicate(jammer->ir, stmt) : stmt_copy(jammer->ir, stmt);
    stmt_substitute(instance, jammer->values[copies.first]);
    return stmt_append(into, instance);
}

static void jam_control(Jammer *jammer, Copies copies, const Stmt *stmt, Stmt *into)
{
    if (stmt->declares)
        rename_in(jammer, copies, stmt->variable);
    Stmt head = *stmt;
    head.body = stmt_block(jammer->ir);
    head.otherwise = stmt->otherwise ? stmt_block(jammer->ir) : NULL;
    Stmt *shared = stmt_append(into, stmt_duplicate(jammer->ir, &head));
    stmt_substitute(shared, jammer->values[copies.first]);
    jam_block(jammer, copies, stmt->body, shared->body);
    if (stmt->otherwise)
        jam_block(jammer, copies, stmt->otherwise, shared->otherwise);
}

/* The copy that leads is at `turn`, and each of the others is one turn behind the one before. */
static void jam_turn(Jammer *jammer, const Stmt *loop, Expr *turn, Copies ranks, Stmt *into)
{
    int last = jammer->how->copies - 1;
    bool forwards = GPOINTER_TO_INT(g_hash_table_lookup(jammer->staggered, loop)) > 0;
    for (int rank = ranks.first; rank <= ranks.last; rank++)
        g_hash_table_insert(jammer->values[forwards ? rank : last - rank], loop->variable, expr_plus(turn, -rank));
    jam_block(jammer, forwards ? ranks : (Copies){last - ranks.last, last - ranks.first}, loop->body, into);
}

static void jam_staggered(Jammer *jammer, const Stmt *loop, Stmt *into)
{
    int last = jammer->how->copies - 1;
    for (int started = 0; started < last; started++)
        jam_turn(jammer, loop, expr_plus(loop->value, started), (Copies){0, started}, into);
    Expr *first = expr_plus(loop->value, last), *turns = expr_collected(expr_subtract(loop->limit, first));
    if (!expr_is_integer(turns, 0)) {
        Stmt *steady = stmt_append(into, stmt_for(variable_clone(loop->variable), first, loop->limit, NULL));
        jam_turn(jammer, loop, expr_variable(steady->variable), (Copies){0, last}, steady->body);
    }
    for (int finished = 1; finished <= last; finished++)
        jam_turn(jammer, loop, expr_plus(loop->limit, finished - 1), (Copies){finished, last}, into);
}

/* Each copy's lanes leave the loop when they will, and the loop ends with the last of all. */
static void jam_divergent(Jammer *jammer, Copies copies, const Stmt *loop, Stmt *into)
{
    Expr *any = expr_substitute(loop->value->operands[0], jammer->values[copies.first]);
    for (int copy = copies.first + 1; copy <= copies.last; copy++)
        any = expr_or(any, expr_substitute(loop->value->operands[0], jammer->values[copy]));
    jam_block(jammer, copies, loop->body, stmt_append(into, stmt_while(mask_any(any), NULL))->body);
}

static bool is_plain_value(const Expr *scalar)
{
    return !scalar->count || (!expr_may_trap(scalar) && scalar->type->kind == TYPE_FLOAT);
}

bool may_turn_idle(const Stmt *loop)
{
    FOR_EACH_STMT (stmt, loop->body)
        if (stmt->kind != STMT_BLOCK && !(stmt_defined(stmt) && !stmt->body && stmt_defined(stmt)->type->lane))
            return false;
    FOR_EACH_EXPR (expr, loop->body)
        if (vector_op(expr) == VECTOR_SPLAT ? !is_plain_value(expr->operands[0])
                                            : expr->kind == EXPR_ACCESS || vector_op(expr) == VECTOR_EACH)
            return false;
    return loop->kind == STMT_WHILE;
}

static bool is_shared(const Jammer *jammer, const Stmt *stmt)
{
    if (stmt->body)
        return !stmt_diverges(&jammer->varying, stmt);
    return stmt_defined(stmt) && !variable_varies(&jammer->varying, stmt_defined(stmt));
}

/* One copy after another, which keeps few values alive. */
static void jam_run(Jammer *jammer, Copies copies, GPtrArray *run, Stmt *into)
{
    for (int copy = copies.first; copy <= copies.last; copy++)
        FOR_EACH (Stmt, stmt, run)
            if (!is_shared(jammer, stmt))
                append_instance(jammer, (Copies){copy, copy}, stmt, into);
            else if (copy == copies.first)
                append_instance(jammer, copies, stmt, into);
    g_ptr_array_set_size(run, 0);
}

static void jam_block(Jammer *jammer, Copies copies, const Stmt *block, Stmt *into)
{
    g_autoptr(GPtrArray) run = g_ptr_array_new();
    FOR_EACH (Stmt, stmt, block->statements) {
        bool staggered = g_hash_table_contains(jammer->staggered, stmt);
        bool joins = any_lane_goes_on(stmt) && may_turn_idle(stmt);
        if (!staggered && !joins && (!is_shared(jammer, stmt) || stmt->kind == STMT_DECLARE)) {
            g_ptr_array_add(run, stmt);
            continue;
        }
        jam_run(jammer, copies, run, into);
        if (staggered)
            jam_staggered(jammer, stmt, into);
        else if (joins)
            jam_divergent(jammer, copies, stmt, into);
        else if (stmt->body)
            jam_control(jammer, copies, stmt, into);
        else
            append_instance(jammer, copies, stmt, into);
    }
    jam_run(jammer, copies, run, into);
}

Stmt *jam(Ir *ir, const Stmt *body, const Jam *how, Expr **requirement)
{
    Jammer jammer = {.ir = ir, .how = how, .changed = stmt_changed(ir, body), .staggered = ir_table(ir)};
    g_hash_table_add(jammer.changed, how->counter);
    GPtrArray *loops = ir_list(ir), *roots = ir_list(ir);
    if (how->copies > 1)
        find_staggered(&jammer, body, loops);
    FOR_EACH (Stmt, loop, loops) {
        g_ptr_array_add(roots, loop->variable);
        *requirement = expr_and(*requirement, has_enough_turns(loop, how->copies));
    }
    FOR_EACH_STMT (stmt, body)
        if (declares_array(stmt)) {
            g_ptr_array_add(roots, stmt->variable);
            Expr *room = expr_index(ir, MAX_OWN_BYTES / how->copies);
            *requirement = expr_and(*requirement, expr_binary(OP_LESS_EQUAL, expr_as_index(stmt->value), room));
        }
    g_ptr_array_add(roots, how->counter);
    if (how->shares)
        g_ptr_array_extend(roots, how->shares[0], NULL, NULL);
    jammer.varying = varying_find(ir, body, roots);

    for (int copy = 0; copy < how->copies; copy++) {
        GHashTable *values = jammer.values[copy] = ir_table(ir);
        g_hash_table_insert(values, how->counter, expr_plus(expr_variable(how->counter), copy * how->distance));
        for (guint i = 0; how->shares && i < how->shares[0]->len; i++)
            g_hash_table_insert(values, how->shares[0]->pdata[i], expr_variable(how->shares[copy]->pdata[i]));
    }
    Stmt *jammed = stmt_block(ir);
    jam_block(&jammer, (Copies){0, how->copies - 1}, body, jammed);
    tidy_subscripts(jammed);
    return jammed;
}
