/* Keeps what an inner loop computes from the position in a sliding window alone. With
 *
 *     for (each band) { top += moved; for (j = ...) { level = model[rank[top + j]]; ... } }
 *
 * all levels but one were gathered for the band before. Each is now computed once, as it enters the window, and the
 * inner loop loads them from an array, in order. Nothing is computed that the source would not compute. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_core.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

/* When the window reaches the end of an array, it is computed afresh at the start. */
enum { WINDOWS_IN_AN_ARRAY = 8, MAX_WINDOW = 512, MAX_KEPT_BYTES = 24 };

typedef struct {
    Ir *ir;
    Effects *outer;
    GHashTable *moving; /* the variables that differ between turns of the outer loop, for one position */
    Variable *counter, *position;
    Expr *offset; /* position - counter */

    GHashTable *placed; /* the variables that depend on the position */
    Stmt *slice;        /* computes and stores the kept values for one position */
    GHashTable *loads;  /* from each kept value to its element */
    GPtrArray *arrays;  /* Variable */
    Expr *origin;       /* the position of their first elements */
} Slider;

static bool moves(const Slider *slider, const Expr *expr)
{
    if (expr_uses_any(expr, slider->moving))
        return true;
    FOR_EACH_PART (load, expr)
        for (guint i = 0; load->kind == EXPR_ACCESS && i < slider->outer->stores->len; i++)
            if (effects_may_meet(slider->outer, load, slider->outer->stores->pdata[i]))
                return true;
    return false;
}

static bool stmt_moves(const Slider *slider, const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        FOR_EACH_SLOT (slot, inner)
            if (moves(slider, *slot) || vector_stored(inner))
                return true;
    return false;
}

static void add_changed(GHashTable *set, const Stmt *stmt)
{
    FOR_EACH_STMT (inner, stmt)
        if (stmt_defined(inner))
            g_hash_table_add(set, stmt_defined(inner));
}

/* Outside the inner loop, only a variable with one value can stay. */
static void find_moving_outside(const Slider *slider, const Stmt *code)
{
    Effects *effects = effects_of(slider->ir, code, code);
    FOR_EACH_STMT (stmt, code) {
        Variable *variable = stmt_defined(stmt);
        const Expr *value = g_hash_table_lookup(effects->definitions, variable);
        if (variable && (!value || moves(slider, value)))
            g_hash_table_add(slider->moving, variable);
    }
}

static void find_moving_inside(const Slider *slider, const Stmt *body)
{
    for (guint known = 0; known < g_hash_table_size(slider->moving);) {
        known = g_hash_table_size(slider->moving);
        FOR_EACH (Stmt, stmt, body->statements)
            if (stmt_moves(slider, stmt))
                add_changed(slider->moving, stmt);
    }
}

/* The terms of a subscript that move, as an offset of the counter; or NULL. */
static Expr *offset_in(const Slider *slider, Expr *index, GHashTable *changed)
{
    const Expr *step = index_step(index, slider->counter);
    if (!step || step->kind != EXPR_INTEGER || !step->integer)
        return NULL;
    Ring *ring = ring_new(slider->ir);
    const Polynomial *sum = polynomial_of(ring, expr_replace(index, slider->counter, expr_index(slider->ir, 0)));
    Expr *offset = expr_index(slider->ir, 0);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const Polynomial *alone = polynomial_term(ring, *term);
        Expr *part = polynomial_expr(alone);
        if (!moves(slider, part))
            continue;
        if (term->coefficient % step->integer || expr_may_trap(part) || expr_uses_any(part, changed))
            return NULL;
        offset = expr_add(offset, polynomial_expr(polynomial_divide(alone, step->integer)));
    }
    return offset->kind == EXPR_INTEGER ? NULL : expr_collected(offset);
}

static Expr *use_position(Expr *expr, void *context)
{
    const Slider *slider = context;
    if (expr->kind != EXPR_ACCESS)
        return expr;
    Place place = place_of(expr);
    Expr *counter = expr_subtract(expr_variable(slider->position), slider->offset);
    for (int d = 0; d < place.rank; d++) {
        Expr *index = expr_collected(expr_replace(place.subscripts[d].index, slider->counter, counter));
        if (!moves(slider, index))
            place.subscripts[d].index = index;
    }
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static bool is_plain_load(const Slider *slider, const Expr *expr)
{
    const Expr *step = expr->kind == EXPR_ACCESS ? access_step(expr, slider->position) : NULL;
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_VARIABLE && part->variable != slider->position &&
            g_hash_table_contains(slider->placed, part->variable))
            return false;
    return step && step->kind == EXPR_INTEGER && ABS(step->integer) <= expr->type->bytes;
}

static Expr *kept(const Slider *slider, Expr *value)
{
    Expr *element = g_hash_table_lookup(slider->loads, value);
    if (element)
        return element;
    Variable *array = variable_new(type_pointer(slider->ir), "window");
    array->storage = STORAGE_OBJECT;
    array->element = value->type;
    array->alignment = value->type->bytes;
    g_ptr_array_add(slider->arrays, array);
    Place place = place_of(expr_element(value->type, expr_variable(array),
                                        expr_subtract(expr_variable(slider->position), slider->origin)));
    place.array =
        IR_NEW(slider->ir, Array, .name = array->name, .element = value->type, .base = place.base, .rank = 1,
               .strides = {expr_index(slider->ir, value->type->bytes)}, .read = true, .written = true, .local = true);
    element = expr_access(value->type, &place);
    stmt_append(slider->slice, stmt_assign(element, value));
    g_hash_table_insert(slider->loads, value, element);
    return element;
}

/* Replaces its largest parts that depend on the position alone. Of one that is not `certain`, only variables. */
static Expr *with_kept_parts(const Slider *slider, Expr *expr, bool certain)
{
    if (!expr_uses_any(expr, slider->placed) || expr_is_variable(expr, slider->position) || is_plain_load(slider, expr))
        return expr;
    if ((certain || !expr->count) && !moves(slider, expr) && expr->type->kind != TYPE_POINTER)
        return kept(slider, expr);
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = with_kept_parts(slider, expr->operands[i],
                                      certain && expr->kind != EXPR_CHECKED && (i == 0 || !expr_is_lazy(expr)));
    return expr_with_operands(expr, operands);
}

static void divide_body(const Slider *slider, const Stmt *body)
{
    FOR_EACH (Stmt, stmt, body->statements) {
        if (!stmt_moves(slider, stmt)) {
            stmt_append(slider->slice, stmt_duplicate(slider->ir, stmt));
            FOR_EACH_EXPR (expr, stmt)
                if (expr->kind == EXPR_VARIABLE && g_hash_table_contains(slider->placed, expr->variable))
                    add_changed(slider->placed, stmt);
            /* A variable may have another value from here on. */
            if (stmt->kind != STMT_DECLARE)
                g_hash_table_remove_all(slider->loads);
            continue;
        }
        FOR_EACH_STMT (inner, stmt)
            FOR_EACH_SLOT (slot, inner)
                *slot = with_kept_parts(slider, *slot, inner == stmt && !stmt_is_loop(stmt));
    }
}

/* Whether vectors would do some of it lane by lane, and all that it keeps is little. */
static bool is_worth_keeping(const Slider *slider)
{
    int bytes = 0;
    FOR_EACH (Variable, array, slider->arrays)
        bytes += array->element->bytes;
    bool is_dear = stmt_has_loop(slider->slice);
    FOR_EACH_EXPR (expr, slider->slice)
        is_dear |= expr_uses_any(expr, slider->placed) &&
                   (expr->kind == EXPR_ACCESS ? !is_plain_load(slider, expr) : expr_is_serial(expr));
    return is_dear && bytes && bytes <= MAX_KEPT_BYTES;
}

/* The arrays hold the positions from `have_first` up to `have_end`, and grow at one end to cover the core's. */
static void append_refill(const Slider *slider, int64_t capacity, const Core *core, Stmt *into)
{
    Ir *ir = slider->ir;
    Expr *zero = expr_index(ir, 0), *origin = slider->origin;
    Expr *have_first = stmt_let(core->before, "have_first", zero), *have_end = stmt_let(core->before, "have_end", zero);
    Expr *first = stmt_let(into, "window_first", expr_add(core->loop->value, slider->offset));
    Expr *end = stmt_let(into, "window_end", expr_add(core->loop->limit, slider->offset));
    Expr *from = stmt_let(into, "from", have_end), *to = stmt_let(into, "to", end);

    Expr *descends = expr_binary(OP_LESS, first, have_first);
    Expr *joins_below =
        expr_and(expr_binary(OP_GREATER_EQUAL, first, origin),
                 expr_and(expr_binary(OP_GREATER_EQUAL, end, have_first), expr_binary(OP_LESS_EQUAL, end, have_end)));
    Expr *leaves_above =
        expr_or(expr_binary(OP_GREATER, first, have_end), expr_binary(OP_GREATER, end, expr_plus(origin, capacity)));
    Stmt *below = stmt_block(ir), *afresh = stmt_block(ir);
    stmt_append(below, stmt_assign(to, have_first));
    stmt_append(afresh, stmt_assign(origin, expr_select(descends, expr_plus(end, -capacity), first)));
    stmt_append(afresh, stmt_assign(have_end, end));
    Stmt *turn = stmt_append(into, stmt_if(expr_or(descends, leaves_above), NULL, NULL))->body;
    stmt_append(turn, stmt_if(expr_and(descends, joins_below), below, afresh));
    stmt_append(turn, stmt_assign(from, first));
    stmt_append(turn, stmt_assign(have_first, first));
    stmt_append(into, stmt_assign(have_end, expr_binary(OP_MAX, have_end, end)));
    stmt_append(into, stmt_copy(ir, stmt_for(slider->position, from, to, slider->slice)))->reason =
        "What has entered the window since its last use";
}

static Slider slider_for(const Slider *around, Expr *offset, const Stmt *body)
{
    Ir *ir = around->ir;
    Slider slider = {ir,
                     around->outer,
                     ir_table(ir),
                     around->counter,
                     variable_new(type_index(ir), "position"),
                     offset,
                     ir_table(ir),
                     stmt_block(ir),
                     expr_table(ir),
                     ir_list(ir),
                     expr_variable(variable_new(type_index(ir), "origin"))};
    FOR_EACH (Variable, variable, stmt_free_variables(ir, body))
        if (g_hash_table_contains(around->moving, variable))
            g_hash_table_add(slider.moving, variable);
    g_hash_table_add(slider.placed, slider.position);
    return slider;
}

static bool slide(const Slider *around, Expr *offset, int64_t turns, const Core *core, Stmt *into)
{
    Ir *ir = around->ir;
    Stmt *body = stmt_duplicate(ir, core->loop->body);
    Slider slider = slider_for(around, offset, body);
    stmt_rewrite(body, use_position, &slider);
    find_moving_inside(&slider, body);
    divide_body(&slider, body);
    drop_dead_code(ir, slider.slice, NULL);
    if (!is_worth_keeping(&slider))
        return false;

    int64_t capacity = WINDOWS_IN_AN_ARRAY * turns;
    FOR_EACH (Variable, array, slider.arrays)
        stmt_append(core->before, stmt_declare(array, expr_index(ir, capacity * array->element->bytes)));
    stmt_append(core->before, stmt_declare(slider.origin->variable, expr_index(ir, 0)));
    append_refill(&slider, capacity, core, into);
    stmt_replace(body, slider.position, expr_add(expr_variable(slider.counter), offset));
    tidy_subscripts(body);
    drop_dead_code(ir, body, NULL);
    core->loop->body = body;
    return true;
}

bool keep_sliding_values(Effects *tile, const Stmt *outer, int64_t turns, Core *core, Stmt *into)
{
    Ir *ir = tile->ir;
    /* A back end's call may refill memory unseen. */
    if (turns <= 0 || turns > MAX_WINDOW || stmt_contains(outer, STMT_EVALUATE))
        return false;
    Slider around = {ir, effects_of(ir, outer, tile->root), ir_table(ir), core->loop->variable, .offset = NULL};
    find_moving_outside(&around, outer);
    find_moving_outside(&around, core->code);
    g_hash_table_add(around.moving, around.counter);
    GHashTable *changed = stmt_changed(ir, core->loop->body), *tried = expr_table(ir);
    bool slides = false;
    FOR_EACH_EXPR (access, core->loop->body)
        for (int i = 1; access->kind == EXPR_ACCESS && i < access->count; i += 3) {
            Expr *offset = offset_in(&around, access->operands[i], changed);
            if (offset && g_hash_table_add(tried, offset))
                slides |= slide(&around, offset, turns, core, into);
        }
    return slides;
}
