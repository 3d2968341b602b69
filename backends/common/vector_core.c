/* Builds the code around the core of an inner loop. In outline:
 *
 *     if (the guards pass somewhere) {
 *         values that all those iterations share
 *         if (the checks hold there, and its arrays are apart) { the iterations before, as written; the core }
 *     }
 *     the rest, as written */
#include "backends/common/vector_core.h"

#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/turns.h"
#include "backends/common/vector_tidy.h"

typedef struct {
    Effects *tile;
    const VectorUnit *unit;
    const Stmt *outer;
    Stmt *whole;   /* the loop, without what its iterations share */
    int64_t turns; /* at most, or -1 */
    Expr *done;    /* the iterations before this one have run */
} Finder;

/* Gives the loop's bounds variables, and returns the block that runs if it has iterations and `holds`. */
static Stmt *if_it_runs(Stmt *loop, Expr *holds, Stmt *into)
{
    if (loop->value->count)
        loop->value = stmt_let(into, "first", loop->value);
    if (loop->limit->count)
        loop->limit = stmt_let(into, "end", loop->limit);
    return stmt_append(into, stmt_if(expr_and(expr_binary(OP_LESS, loop->value, loop->limit), holds), NULL, NULL))
        ->body;
}

static bool take_invariants(Effects *tile, const Stmt *whole, Stmt *loop, Stmt *into)
{
    bool opened = hoist_invariants(tile, whole, loop, into);
    open_unsigned_guards(tile->ir, loop);
    widen_indices(tile->ir, stmt_as_block(tile->ir, loop), &(IndexRules){0});
    drop_dead_code(tile->ir, loop->body, NULL);
    return opened;
}

void append_as_written(Ir *ir, const Stmt *loop, Expr *first, Expr *end, Stmt *into)
{
    Stmt *copy = stmt_copy(ir, loop);
    copy->value = first;
    copy->limit = end;
    copy->parallel = false;
    copy->reason = "Outside the core, one iteration at a time";
    Expr *runs = expr_binary(OP_LESS, first, end);
    stmt_append(into, stmt_if(vector_call(VECTOR_RARELY, runs->type, 1, &runs), copy, NULL));
}

/* Narrows `core->loop`, and puts it in `into`. Returns whether that, or what it keeps, is a gain; false also if the
 * loop cannot be parallel. */
static bool append_core(const Finder *finder, Core *core, Stmt *into)
{
    Ir *ir = finder->tile->ir;
    Stmt *loop = core->loop;
    Expr *guards = assume_guards(ir, finder->unit, loop);
    into = if_it_runs(loop, guards, into);
    bool gains = take_invariants(finder->tile, finder->whole, loop, into);
    Expr *checks = assume_checks(ir, loop);
    into = if_it_runs(loop, checks, into);
    Expr *apart = loop->parallel ? expr_bool(ir, true) : independence_condition(finder->tile, loop);
    loop->parallel = apart && !carried_scalar(classify_scalars(ir, loop->body));
    if (!loop->parallel)
        return false;

    into = stmt_append(into, stmt_if(apart, NULL, NULL))->body;
    const Stmt *whole = finder->whole;
    if (!expr_equal(loop->value, whole->value))
        append_as_written(ir, whole, whole->value, loop->value, into);
    if (finder->outer && !finder->outer->parallel)
        core->slides = keep_sliding_values(finder->tile, finder->outer, finder->turns, core, into);
    stmt_append(into, loop);
    stmt_append(into, stmt_assign(finder->done, loop->limit));
    core->is_whole = expr_equal(loop->value, whole->value) && expr_equal(loop->limit, whole->limit) &&
                     expr_is_integer(expr_and(expr_and(guards, checks), apart), true);
    return gains || core->slides || !core->is_whole || !whole->parallel;
}

static bool has_checks(const Stmt *loop)
{
    FOR_EACH_EXPR (expr, loop)
        if (expr->kind == EXPR_CHECKED)
            return true;
    return false;
}

/* Where a pointer leads is known only from code that defines it, and the core works on copies. */
static Effects *together(const Effects *tile, const Stmt *code)
{
    Stmt *both = stmt_block(tile->ir);
    stmt_append(both, (Stmt *)tile->root);
    stmt_append(both, stmt_duplicate(tile->ir, code));
    return effects_of(tile->ir, both, both);
}

static bool declares_pointer(const Stmt *loop)
{
    FOR_EACH_STMT (stmt, loop)
        if (stmt_defined(stmt) && stmt_defined(stmt)->type->kind == TYPE_POINTER && !stmt_defined(stmt)->constants)
            return true;
    return false;
}

bool find_core(Effects *tile, const VectorUnit *unit, const Stmt *loop, const Stmt *outer, Core *core)
{
    Ir *ir = tile->ir;
    /* The rows of a parallel nest are better served by an interior, which they share. */
    bool is_row = loop->parallel && (!outer || outer->parallel);
    if (stmt_contains(loop, STMT_EVALUATE) || (is_row && !has_checks(loop)) ||
        carried_scalar(classify_scalars(ir, loop->body)))
        return false;
    Finder finder = {tile, unit, outer, stmt_copy(ir, loop), most_turns(tile, loop), NULL};
    *core = (Core){.code = stmt_block(ir), .before = stmt_block(ir)};
    Stmt *runs = if_it_runs(finder.whole, expr_bool(ir, true), core->code);
    bool gains = take_invariants(together(tile, finder.whole), finder.whole, finder.whole, runs);
    if (declares_pointer(finder.whole))
        return false;
    finder.tile = core->tile = together(tile, runs);
    finder.done = stmt_let(runs, "done", finder.whole->value);
    core->loop = stmt_copy(ir, finder.whole);
    gains |= append_core(&finder, core, runs);
    if (!core->is_whole)
        append_as_written(ir, finder.whole, finder.done, finder.whole->limit, runs);
    return gains && core->loop->parallel;
}
