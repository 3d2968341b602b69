/* Splits a loop whose only dependences are loads ahead of its stores:
 *
 *     if (they are ahead) for each piece { copy what the piece loads; run the piece, on the copy } else as written */
#include "backends/cpu/early_loads.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "backends/common/pieces.h"
#include "backends/common/vector_tidy.h"

enum { PIECE = 512, FEWEST_TURNS = 24, MOST_COPIED = 4 };

typedef struct {
    Ir *ir;
    Stmt *loop;
    GHashTable *changed; /* by its body */
    GPtrArray *copied;   /* Expr */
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
    if (g_ptr_array_find_with_equal_func(split->copied, load, expr_equal, NULL))
        return true;
    Place from = place_of(store), to = place_of(load);
    Expr *ahead = expr_collected(expr_subtract(place_byte_offset(&to), place_byte_offset(&from)));
    ahead = expr_speculated(expr_replace(ahead, split->loop->variable, split->loop->value));
    Expr *zero = expr_index(split->ir, 0);
    split->are_ahead = expr_and(split->are_ahead, expr_binary(step->integer > 0 ? OP_GREATER : OP_LESS, ahead, zero));
    g_ptr_array_add(split->copied, load);
    return split->copied->len <= MOST_COPIED && !expr_is_integer(split->are_ahead, false);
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
    return split->copied->len;
}

static Stmt *in_pieces(const Split *split)
{
    Ir *ir = split->ir;
    const Stmt *loop = split->loop;
    Stmt *code = stmt_block(ir), *copying = stmt_block(ir), *body = stmt_duplicate(ir, loop->body);
    Expr *first = new_counter(ir, "piece"), *counter = expr_variable(loop->variable);
    Stmt *piece = append_strided_loop(code, first, loop->value, loop->limit, PIECE);
    Expr *end = stmt_let(piece, "piece_end", expr_binary(OP_MIN, expr_plus(first, PIECE), loop->limit));
    FOR_EACH (Expr, load, split->copied) {
        const Array *buffer = buffer_as_array(append_buffer(piece, "old", load->type, PIECE));
        /* The copy runs the same way as the array, so that neither is reversed. */
        bool ascends = access_step(load, loop->variable)->integer > 0;
        Expr *index = ascends ? expr_subtract(counter, first) : expr_subtract(expr_plus(first, PIECE - 1), counter);
        Expr *element = array_at(buffer, index);
        stmt_append(copying, stmt_assign(element, load));
        stmt_exchange(body, load, element);
    }
    for (int part = 0; part < 2; part++) {
        Stmt *free = stmt_append(piece, stmt_copy(ir, stmt_for(loop->variable, first, end, part ? body : copying)));
        free->at = loop->at;
        free->parallel = true;
    }
    return code;
}

bool load_early(Ir *ir, Stmt *tile)
{
    bool found = false;
    FOR_EACH_STMT (loop, tile) {
        Split split = {ir, loop, NULL, ir_list(ir), expr_bool(ir, true)};
        if (loop->kind != STMT_FOR || !find_split(&split))
            continue;
        Expr *is_long = expr_binary(OP_GREATER_EQUAL, expr_collected(loop_trips(loop)), expr_index(ir, FEWEST_TURNS));
        if (expr_is_integer(is_long, false))
            continue;
        *loop = *stmt_if(expr_and(is_long, split.are_ahead), in_pieces(&split), ir_copy(ir, loop, sizeof *loop));
        found = true;
    }
    return found;
}
