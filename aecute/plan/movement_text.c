/* Describes the boxes that a tile uses. A bound is shown only if it is simple. */
#include "aecute/plan/movement_text.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/regions.h"

#include <string.h>

enum { LONGEST_BOUND = 32 };

const Stmt *written_loop(const Stage *stage, int axis)
{
    FOR_EACH_STMT (loop, stage->original)
        if (axis < stage->draft->rank && stmt_is_loop(loop) && loop->origin == stage->draft->band[axis]->stmt->origin)
            return loop;
    return stage->original->statements->pdata[0];
}

bool is_cell(const Stage *stage, const Variable *variable)
{
    FOR_EACH (Cell, cell, stage->draft->cells)
        if (cell->scalar == variable)
            return true;
    return false;
}

/* A bound is `nonempty ? bound : value that makes the box empty`, or the least or greatest of several such. */
static Expr *where_not_empty(Expr *bound)
{
    if (expr_is_binary(bound, OP_MIN) || expr_is_binary(bound, OP_MAX)) {
        Expr *left = where_not_empty(bound->operands[0]), *right = where_not_empty(bound->operands[1]);
        return expr_equal(left, right) ? left : expr_binary(bound->op, left, right);
    }
    const Expr *empty = bound->kind == EXPR_SELECT ? bound->operands[2] : NULL;
    if (empty && empty->kind == EXPR_INTEGER && (ABS(empty->integer) == 1 || ABS(empty->integer) == INT64_MAX))
        return bound->operands[1];
    return bound;
}

static Expr *collect_terms(Expr *expr, void *unused)
{
    (void)unused;
    return expr->type == type_index(expr->type->ir) ? expr_collected(expr) : expr;
}

/* In terms of the first and the last value of the user's counters in the tile; NULL if it cannot be. */
static Expr *in_tile_terms(Ir *ir, const Stage *stage, Expr *bound)
{
    for (int index = 0; index < stage->rank; index++) {
        const Axis *axis = &stage->axes[index];
        if (!expr_uses(bound, axis->tile_first) && !expr_uses(bound, axis->tile_end))
            continue;
        if (!expr_is_integer(written_loop(stage, index)->step, 1))
            return NULL;
        Expr *first = expr_variable(variable_new(type_index(ir), ir_format(ir, "%s_first", axis->name)));
        Expr *last = expr_variable(variable_new(type_index(ir), ir_format(ir, "%s_last", axis->name)));
        bound = expr_replace(expr_replace(bound, axis->tile_first, first), axis->tile_end, expr_plus(last, 1));
    }
    FOR_EACH_STMT (stmt, stage->setup)
        if (stmt->kind == STMT_DECLARE && !is_cell(stage, stmt->variable) && expr_uses(bound, stmt->variable))
            return NULL;
    return expr_rewrite(bound, collect_terms, NULL);
}

static const char *describe_bound(Ir *ir, const Stage *stage, Expr *bound)
{
    bound = bound && expr_is_small(bound) ? where_not_empty(bound) : NULL;
    bound = bound && !expr_contains(bound, EXPR_SELECT) ? in_tile_terms(ir, stage, bound) : NULL;
    const char *text = bound ? describe_expr(bound) : NULL;
    return text && strlen(text) <= LONGEST_BOUND && !strstr(text, "floor_divide") ? text : NULL;
}

/* `model->move[i]` has a subscript for `model` too, which is 0. */
static bool starts_with_arrow(const Array *array)
{
    const char *base = array->base && array->base->kind == EXPR_VARIABLE ? array->base->variable->name : NULL;
    return base && g_str_has_prefix(array->name, base) && g_str_has_prefix(array->name + strlen(base), "->");
}

static void put_box(Ir *ir, GString *text, const Stage *stage, const Region *region)
{
    g_string_append(text, describe_whole_array(ir, region->array->name));
    for (int d = starts_with_arrow(region->array); d < region->array->rank; d++) {
        const char *first = describe_bound(ir, stage, region->first[d]),
                   *last = describe_bound(ir, stage, region->last[d]);
        if (first && last && g_str_equal(first, last))
            g_string_append_printf(text, "[%s]", first);
        else if (first && last)
            g_string_append_printf(text, "[%s .. %s]", first, last);
        else
            g_string_append(text, region->first[d] && region->last[d] ? "[...]" : "[as data decides]");
    }
}

/* ": halo along y and x". That a tile has an element to itself goes without saying. */
static void put_sharing(Ir *ir, GString *text, const Stage *stage, const Region *region)
{
    static const char *const words[] = {[SHARING_HALO] = "halo",
                                        [SHARING_INVARIANT] = "the same",
                                        [SHARING_CARRIED] = "handed on",
                                        [SHARING_REDUCED] = "summed",
                                        [SHARING_IRREGULAR] = "irregular"};
    const char *separator = ": ";
    for (Sharing sharing = SHARING_HALO; sharing <= SHARING_IRREGULAR; sharing++) {
        GPtrArray *axes = ir_list(ir);
        for (int axis = 0; axis < stage->rank; axis++)
            if (region->sharing[axis] == sharing)
                add_text(axes, stage->axes[axis].name);
        if (axes->len) {
            g_string_append_printf(text, "%s%s along %s", separator, words[sharing], join_texts(ir, axes, " and "));
            separator = ", ";
        }
    }
}

static bool is_bounded(const Region *region)
{
    for (int d = 0; d < region->array->rank; d++)
        if (!region->first[d] || !region->last[d])
            return false;
    return true;
}

typedef struct {
    const char *array, *member; /* "bodies", ".position" */
    const char *box, *sharing;
    Direction direction;
} Move;

static Move *move_of(Ir *ir, const Stage *stage, const Region *region)
{
    GString *box = g_string_new(NULL), *sharing = g_string_new(NULL);
    put_box(ir, box, stage, region);
    if (is_bounded(region) || region->array->summed)
        put_sharing(ir, sharing, stage, region);
    const char *bracket = strrchr(region->array->name, ']');
    const char *member =
        bracket && bracket[1] == '.' ? ir_format(ir, ".%.*s", (int)strcspn(bracket + 2, "."), bracket + 2) : "";
    return IR_NEW(ir, Move, describe_whole_array(ir, region->array->name), member, ir_own_string(ir, box),
                  ir_own_string(ir, sharing),
                  !region->written ? MOVES_IN
                  : region->read   ? MOVES_BOTH
                                   : MOVES_OUT);
}

static bool members_move_alike(const GPtrArray *moves, const Move *move)
{
    FOR_EACH (Move, other, moves)
        if (g_str_equal(other->array, move->array) &&
            (other->direction != move->direction || !g_str_equal(other->box, move->box)))
            return false;
    return true;
}

GPtrArray *describe_movement(Ir *ir, const Stage *stage, const GPtrArray *regions, Direction direction)
{
    GPtrArray *moves = ir_list(ir), *lines = ir_list(ir), *cells = ir_list(ir);
    FOR_EACH (Region, region, regions)
        g_ptr_array_add(moves, move_of(ir, stage, region));
    FOR_EACH (Move, move, moves)
        if (move->direction == direction)
            add_text(lines, ir_format(ir, "%s%s%s", move->box, members_move_alike(moves, move) ? "" : move->member,
                                      move->sharing));
    FOR_EACH (Cell, cell, stage->draft->cells)
        if (direction == (cell->written ? MOVES_BOTH : MOVES_IN) && cell->access->type->kind != TYPE_POINTER)
            add_text(cells, describe_expr(cell->access));
    if (cells->len)
        add_text(lines, ir_format(ir, "%s: once for the stage", join_texts(ir, cells, ", ")));
    return lines;
}
