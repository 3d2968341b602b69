/* Finds the values that depend only on the sums of a lane's counters and those of inner loops, and gives them windows.
 */
#include "backends/fabric/windows.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/vector.h"
#include "backends/common/views.h"
#include "backends/fabric/dialect.h"

enum { ROWS, COLUMNS, AXES };

typedef struct {
    Ir *ir;
    const Stmt *axes[AXES]; /* the lanes' loops; that of the rows may be NULL */
    Effects *of_nest, *of_tile;
    GPtrArray *loops;  /* Stmt: those around the statement at hand, with their bounds in terms of inputs */
    GHashTable *reads; /* from a value to its element of a window, which is filled only if all `loops` run */
    Windows windows;
} Finder;

/* The inner loop that slides along one axis: the value depends on the lane's counter + sign * this one's. */
typedef struct {
    const Stmt *loop; /* NULL if there is none */
    int sign;
} Slide;

/* What `expr` gains if the lane's counter grows by 1 and the slide takes that back. False if that is not a constant. */
static bool find_gain(const Expr *expr, const Variable *counter, Slide slide, int64_t *gain)
{
    int64_t gains[2] = {0};
    bool any = false;
    for (int i = 0; i < expr->count; i++) {
        if (!find_gain(expr->operands[i], counter, slide, &gains[i > 0]))
            return false;
        any |= gains[i > 0] != 0;
    }
    *gain = expr_is_variable(expr, counter) - slide.sign * expr_is_variable(expr, slide.loop->variable);
    if (!any || expr->type->kind != TYPE_INTEGER)
        return !any;
    if (expr->kind == EXPR_CONVERT && expr->type->bytes >= 4 && expr->type->bytes <= expr->operands[0]->type->bytes)
        *gain = gains[0];
    else if (expr_is_binary(expr, OP_ADD) || expr_is_binary(expr, OP_SUBTRACT))
        *gain = expr->op == OP_ADD ? gains[0] + gains[1] : gains[0] - gains[1];
    else
        return false;
    return true;
}

static bool pair_with_axis(const Finder *finder, const Expr *value, const Stmt *loop, Slide *slides)
{
    for (int axis = 0; axis < AXES; axis++)
        for (int sign = -1; finder->axes[axis] && !slides[axis].loop && sign <= 1; sign += 2) {
            int64_t gain;
            if (find_gain(value, finder->axes[axis]->variable, (Slide){loop, sign}, &gain) && !gain) {
                slides[axis] = (Slide){loop, sign};
                return true;
            }
        }
    return false;
}

/* The value where no slide has moved it; NULL unless it slides, and depends on nothing else that changes. */
static Expr *find_slides(const Finder *finder, Expr *value, Slide *slides)
{
    Expr *at_rest = value;
    FOR_EACH (Stmt, loop, finder->loops) {
        if (!expr_uses(value, loop->variable))
            continue;
        if (!pair_with_axis(finder, value, loop, slides))
            return NULL;
        at_rest = expr_replace(at_rest, loop->variable, expr_index(finder->ir, 0));
    }
    Expr *rest = at_rest;
    for (int axis = 0; axis < AXES; axis++) {
        if (finder->axes[axis] && !expr_uses(value, finder->axes[axis]->variable))
            return NULL;
        if (finder->axes[axis])
            rest = expr_replace(rest, finder->axes[axis]->variable,
                                expr_variable(variable_clone(finder->axes[axis]->variable)));
    }
    bool is_fixed = !expr_uses_any(rest, finder->of_nest->changed) && effects_is_stable(finder->of_nest, rest);
    return at_rest != value && is_fixed ? at_rest : NULL;
}

/* Of one axis of a window. */
typedef struct {
    Expr *first, *length;
    Expr *filled, *read; /* the positions along it, for the fill and for the taps */
} Side;

static Side side_of(Finder *finder, int axis, Slide slide, Window *window)
{
    const Stmt *lanes = finder->axes[axis];
    Expr *zero = window->margins[axis] = expr_index(finder->ir, 0), *moved = zero, *least = zero;
    if (!lanes)
        return (Side){zero, expr_index(finder->ir, 1), zero, zero};
    if (slide.loop) {
        Expr *sign = expr_index(finder->ir, slide.sign);
        window->margins[axis] = expr_binary(OP_MAX, expr_collected(expr_plus(loop_trips(slide.loop), -1)), zero);
        moved = expr_multiply(sign, expr_variable(slide.loop->variable));
        least = expr_multiply(sign, slide.sign > 0 ? slide.loop->value : expr_plus(slide.loop->limit, -1));
    }
    Stmt *before = finder->windows.before;
    Expr *first = stmt_let(before, "window_from", expr_collected(expr_add(lanes->value, least)));
    Expr *length = expr_add(expr_binary(OP_MAX, loop_trips(lanes), zero), window->margins[axis]);
    Expr *counter = expr_variable(lanes->variable);
    return (Side){first, stmt_let(before, "window_length", length), expr_subtract(counter, first),
                  expr_subtract(expr_add(counter, moved), first)};
}

/* Whether the taps run at all. If they do, they read every element of the window. */
static Expr *taps_run(const Finder *finder)
{
    Expr *all = expr_bool(finder->ir, true);
    for (int axis = 0; axis < AXES; axis++)
        if (finder->axes[axis])
            all = expr_and(all, expr_binary(OP_LESS, finder->axes[axis]->value, finder->axes[axis]->limit));
    FOR_EACH (Stmt, loop, finder->loops)
        all = expr_and(all, expr_binary(OP_LESS, loop->value, loop->limit));
    return all;
}

/* The load within conversions, or NULL. */
static const Expr *load_of(const Expr *value)
{
    while (value->kind == EXPR_CONVERT)
        value = value->operands[0];
    return value->kind == EXPR_ACCESS ? value : NULL;
}

static bool is_gather(const Finder *finder, const Expr *load)
{
    for (int axis = 0; axis < AXES; axis++)
        if (finder->axes[axis] && !access_step(load, finder->axes[axis]->variable))
            return true;
    return false;
}

/* Returns the element that the taps read. */
static Expr *add_window(Finder *finder, Expr *at_rest, const Slide *slides)
{
    Ir *ir = finder->ir;
    const Type *type = at_rest->type;
    Window *window = IR_NEW(ir, Window, .data = variable_pointer(ir, type, "window"),
                            .gathers = is_gather(finder, load_of(at_rest)));
    Side y = side_of(finder, ROWS, slides[ROWS], window), x = side_of(finder, COLUMNS, slides[COLUMNS], window);
    Expr *data = expr_variable(window->data), *count = expr_multiply(y.length, x.length);
    Stmt *fill = stmt_assign(expr_element(type, data, expr_add(expr_multiply(y.filled, x.length), x.filled)), at_rest);
    Nest *nest = IR_NEW(ir, Nest,
                        .inner = stmt_for(finder->axes[COLUMNS]->variable, x.first, expr_add(x.first, x.length), fill));
    nest->outer = finder->axes[ROWS]
                      ? stmt_for(finder->axes[ROWS]->variable, y.first, expr_add(y.first, y.length), nest->inner)
                      : nest->inner;
    stmt_append(finder->windows.before, stmt_allocate(window->data, expr_multiply(count, expr_index(ir, type->bytes))));
    stmt_append(finder->windows.before, stmt_if(taps_run(finder), nest->outer, NULL));
    g_ptr_array_add(finder->windows.fills, nest);
    g_ptr_array_add(finder->windows.sizes, window);
    return expr_element(type, data, expr_add(expr_multiply(y.read, x.length), x.read));
}

static Expr *read_windows(Finder *finder, Expr *expr)
{
    Expr *value =
        expr->kind == EXPR_ACCESS || expr->kind == EXPR_CONVERT ? effects_expand(finder->of_nest, expr) : NULL;
    Slide slides[AXES] = {0};
    const Expr *load = value ? load_of(value) : NULL;
    Expr *at_rest = load && (load != value || is_gather(finder, load)) ? find_slides(finder, value, slides) : NULL;
    if (at_rest && !g_hash_table_contains(finder->reads, value))
        g_hash_table_insert(finder->reads, value, add_window(finder, at_rest, slides));
    if (at_rest)
        return g_hash_table_lookup(finder->reads, value);
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++) {
        bool is_certain = i == 0 || !(expr_is_lazy(expr) || expr->kind == EXPR_CHECKED);
        operands[i] = is_certain ? read_windows(finder, expr->operands[i]) : expr->operands[i];
    }
    return expr_with_operands(expr, operands);
}

static Expr *from_inputs(const Finder *finder, Expr *bound)
{
    Expr *outside = effects_outside_form(finder->of_tile, bound);
    return outside && !expr_may_trap(outside) ? outside : NULL;
}

/* Only what every tap evaluates. */
static void search(Finder *finder, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if ((stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN) && stmt->value && finder->loops->len)
            stmt->value = read_windows(finder, stmt->value);
        if (!stmt->canonical || stmt->stop)
            continue;
        Stmt *loop = ir_copy(finder->ir, stmt, sizeof *stmt);
        if (!(loop->value = from_inputs(finder, stmt->value)) || !(loop->limit = from_inputs(finder, stmt->limit)))
            continue;
        g_ptr_array_add(finder->loops, loop);
        search(finder, stmt->body);
        g_ptr_array_remove(finder->loops, loop);
        g_hash_table_remove_all(finder->reads);
    }
}

Windows open_windows(Ir *ir, const Stmt *tile, const Nest *nest)
{
    Finder finder = {.ir = ir,
                     .axes = {nest->outer == nest->inner ? NULL : nest->outer, nest->inner},
                     .of_nest = effects_of(ir, nest->outer, tile),
                     .of_tile = effects_of(ir, tile, tile),
                     .loops = ir_list(ir),
                     .reads = expr_table(ir),
                     .windows = {stmt_block(ir), ir_list(ir), ir_list(ir)}};
    search(&finder, nest->inner->body);
    if (finder.windows.fills->len)
        drop_dead_code(ir, nest->inner->body, NULL);
    return finder.windows;
}

/* The same load, from subscripts that are variables of `block`: through those the interior's simplifier finds linear
 * ones. */
static Expr *with_named_subscripts(Stmt *block, Expr *value)
{
    if (value->kind == EXPR_CONVERT)
        return expr_convert(value->type, with_named_subscripts(block, value->operands[0]));
    if (value->kind != EXPR_ACCESS)
        return value;
    Place place = place_of(value);
    place.base = with_named_subscripts(block, place.base);
    for (int d = 0; d < place.rank; d++)
        if (expr_contains(place.subscripts[d].index, EXPR_CONVERT))
            place.subscripts[d].index = stmt_let(block, "index", place.subscripts[d].index);
    return expr_access(value->type, &place);
}

Stmt *fill_for_interior(Ir *ir, const Nest *fill)
{
    const Stmt *store = fill->inner->body->statements->pdata[0];
    Stmt *body = stmt_block(ir);
    Expr *value = with_named_subscripts(body, store->value);
    stmt_append(body, stmt_assign(store->target, value));
    return body;
}
