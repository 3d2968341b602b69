/* Gives lanes to a loop whose only dependences are loads ahead of its stores:
 *
 *     if (they are ahead) the loop, with those loads first in its body; else the loop as written */
#include "backends/cpu/early_loads.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "backends/common/vector_tidy.h"

enum { MOST_LOADS = 8 };

typedef struct {
    Ir *ir;
    Stmt *loop;
    GHashTable *changed; /* by its body */
    GPtrArray *loads;    /* Expr: those that must be ahead */
    Expr *are_ahead;
} Split;

static bool is_certain_in(const Expr *expr, const Expr *load)
{
    for (int i = 0; i < (expr_is_lazy(expr) ? 1 : expr->count); i++)
        if (is_certain_in(expr->operands[i], load))
            return true;
    return expr_equal(expr, load);
}

static bool is_certain(const Stmt *body, const Expr *load)
{
    FOR_EACH (Stmt, stmt, body->statements)
        if (stmt->value && is_certain_in(stmt->value, load))
            return true;
    return false;
}

/* `load` is another access to the array that `store` walks along. */
static bool add_load(Split *split, const Expr *store, const Expr *step, Expr *load)
{
    const Expr *own_step = access_step(load, split->loop->variable);
    if (!expr_equal(load->operands[0], store->operands[0]) || load->type != store->type || !own_step ||
        !expr_equal(own_step, step) || !has_known_address(load, split->changed) || !is_certain(split->loop->body, load))
        return false;
    FOR_EACH_STMT (stmt, split->loop->body)
        if (vector_stored(stmt) && expr_equal(stmt->target, load))
            return false;
    if (g_ptr_array_find_with_equal_func(split->loads, load, expr_equal, NULL))
        return true;
    Place from = place_of(store), to = place_of(load);
    Expr *ahead = expr_collected(expr_subtract(place_byte_offset(&to), place_byte_offset(&from)));
    ahead = expr_speculated(expr_replace(ahead, split->loop->variable, split->loop->value));
    Expr *zero = expr_index(split->ir, 0);
    split->are_ahead = expr_and(split->are_ahead, expr_binary(step->integer > 0 ? OP_GREATER : OP_LESS, ahead, zero));
    g_ptr_array_add(split->loads, load);
    return split->loads->len <= MOST_LOADS && !expr_is_integer(split->are_ahead, false);
}

static bool find_split(Split *split)
{
    const Stmt *loop = split->loop;
    if (!loop->canonical || loop->stop || loop->parallel || stmt_has_loop(loop->body) || expr_may_trap(loop->value) ||
        expr_may_trap(loop->limit) || stmt_assigned_variables(split->ir, loop)->len)
        return false;
    split->changed = stmt_changed(split->ir, loop->body);
    FOR_EACH_STMT (stmt, loop->body) {
        const Expr *store = vector_stored(stmt), *step = store ? access_step(store, loop->variable) : NULL;
        if (!store)
            continue;
        if (!step || step->kind != EXPR_INTEGER || ABS(step->integer) != store->type->bytes ||
            !has_known_address(store, split->changed))
            return false;
        FOR_EACH_EXPR (expr, loop->body)
            if (expr->kind == EXPR_CHECKED || (expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, store) &&
                                               !expr_equal(expr, store) && !add_load(split, store, step, expr)))
                return false;
    }
    return split->loads->len;
}

static Stmt *with_loads_first(const Split *split)
{
    Stmt *loop = stmt_duplicate(split->ir, split->loop), *body = stmt_block(split->ir);
    FOR_EACH (Expr, load, split->loads)
        stmt_exchange(loop->body, load, stmt_let(body, "old", load));
    stmt_extend(body, loop->body);
    loop->body = body;
    loop->reason = NULL;
    loop->parallel = loop->loads_ahead = true;
    return stmt_copy(split->ir, loop);
}

bool load_early(Ir *ir, Stmt *tile)
{
    bool found = false;
    FOR_EACH_STMT (loop, tile) {
        Split split = {ir, loop, NULL, ir_list(ir), expr_bool(ir, true)};
        if (loop->kind != STMT_FOR || !find_split(&split))
            continue;
        Stmt *lanes = with_loads_first(&split);
        *loop = expr_is_integer(split.are_ahead, true)
                    ? *lanes
                    : *stmt_if(split.are_ahead, lanes, ir_copy(ir, loop, sizeof *loop));
        found = true;
    }
    return found;
}
