/* Bounds the indices of a loop's accesses by interval arithmetic on the values that hold when the loop is entered. */
#include "aecute/plan/windows.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/loads.h"

/* Inclusive, in the index type. Both are NULL if there are no bounds. */
typedef struct {
    Expr *first, *last;
} Range;

typedef struct {
    Ir *ir;
    const GPtrArray *regions;
    Effects *effects;
    GHashTable *counters; /* Variable to Range */
    GHashTable *loaded;   /* the set of accesses that every turn makes */
    GPtrArray *windows, *guesses;
} Finder;

static Expr *extreme(Op op, Expr *a, Expr *b)
{
    Expr *difference = expr_collected(expr_subtract(a, b));
    if (difference->kind != EXPR_INTEGER)
        return expr_binary(op, a, b);
    return (difference->integer < 0) == (op == OP_MIN) ? a : b;
}

static Range hull(Range a, Range b)
{
    return a.first && b.first ? (Range){extreme(OP_MIN, a.first, b.first), extreme(OP_MAX, a.last, b.last)}
                              : (Range){0};
}

static bool is_in_region(const Expr *access)
{
    const Array *array = access->layout->array;
    return array && !array->local && !array->table;
}

/* The value in terms that hold before the loop, or NULL. */
static Expr *on_entry(const Finder *finder, Expr *expr)
{
    Expr *value = effects_outside_form(finder->effects, expr);
    if (!value || expr_contains(value, EXPR_CHECKED))
        return NULL;
    Expr *total = expr_speculated(value);
    if (loads_only(value, finder->loaded))
        return expr_as_index(total);
    FOR_EACH_PART (part, total)
        if (part->kind == EXPR_ACCESS && !is_in_region(part))
            return NULL;
    FOR_EACH_PART (part, total)
        if (part->kind == EXPR_ACCESS)
            g_ptr_array_add(finder->guesses, part);
    return expr_as_index(total);
}

static Range scaled(Range range, Expr *factor)
{
    Expr *a = expr_multiply(range.first, factor), *b = expr_multiply(range.last, factor);
    if (factor->kind == EXPR_INTEGER)
        return factor->integer < 0 ? (Range){b, a} : (Range){a, b};
    return hull((Range){a, a}, (Range){b, b});
}

static Range binary_range(Op op, Range a, Range b)
{
    bool is_point = expr_equal(b.first, b.last);
    switch (op) {
    case OP_ADD:
    case OP_MIN:
    case OP_MAX:
        return (Range){expr_binary(op, a.first, b.first), expr_binary(op, a.last, b.last)};
    case OP_SUBTRACT:
        return (Range){expr_subtract(a.first, b.last), expr_subtract(a.last, b.first)};
    case OP_MULTIPLY:
        return is_point ? scaled(a, b.first) : expr_equal(a.first, a.last) ? scaled(b, a.first) : (Range){0};
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
    case OP_SHIFT_RIGHT:
        if (is_point && b.first->kind == EXPR_INTEGER && b.first->integer > 0)
            return (Range){expr_binary(op, a.first, b.first), expr_binary(op, a.last, b.first)};
        return (Range){0};
    default:
        return (Range){0};
    }
}

/* Arithmetic in it has the values of mathematics, wherever the program is defined. */
static bool is_exact(const Type *type)
{
    return type->kind == TYPE_INTEGER && type->is_signed && type->bytes >= (int)sizeof(int);
}

static Range range_of(const Finder *finder, Expr *expr);

static Range variable_range(const Finder *finder, const Variable *variable)
{
    const Range *counter = g_hash_table_lookup(finder->counters, variable);
    Expr *value = g_hash_table_lookup(finder->effects->definitions, variable);
    if (counter || !value)
        return counter ? *counter : (Range){0};
    Range range = range_of(finder, variable->fits && value->kind == EXPR_CONVERT ? value->operands[0] : value);
    /* Kept, or a chain of definitions that each use the last one twice would take exponential time. */
    g_hash_table_insert(finder->counters, (Variable *)variable, ir_copy(finder->ir, &range, sizeof range));
    return range;
}

static Range composite_range(const Finder *finder, Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE)
        return variable_range(finder, expr->variable);
    if (!is_exact(expr->type))
        return (Range){0};
    if (expr->kind == EXPR_SELECT)
        return hull(range_of(finder, expr->operands[1]), range_of(finder, expr->operands[2]));
    if (expr->kind == EXPR_CHECKED)
        return range_of(finder, expr->operands[0]);
    if (expr->kind == EXPR_CONVERT) {
        const Type *from = expr->operands[0]->type;
        if (from->kind == TYPE_BOOL)
            return (Range){expr_index(finder->ir, 0), expr_index(finder->ir, 1)};
        bool widens = from->kind == TYPE_INTEGER && from->bytes + !from->is_signed <= expr->type->bytes;
        return widens ? range_of(finder, expr->operands[0]) : (Range){0};
    }
    if (expr->kind != EXPR_BINARY && !(expr->kind == EXPR_UNARY && expr->op == OP_NEGATE))
        return (Range){0};
    Range a = range_of(finder, expr->operands[0]), b = expr->count > 1 ? range_of(finder, expr->operands[1]) : a;
    if (!a.first || !b.first)
        return (Range){0};
    return expr->count > 1 ? binary_range(expr->op, a, b) : scaled(a, expr_index(finder->ir, -1));
}

static Range range_of(const Finder *finder, Expr *expr)
{
    /* Sums are opened even if they are fixed, so that like terms collect. */
    bool is_sum = expr_is_binary(expr, OP_ADD) || expr_is_binary(expr, OP_SUBTRACT) ||
                  (expr->kind == EXPR_CONVERT && is_exact(expr->operands[0]->type));
    Range range = is_sum ? composite_range(finder, expr) : (Range){0};
    Expr *value = range.first ? NULL : on_entry(finder, expr);
    if (value || !is_sum)
        range = value ? (Range){value, value} : composite_range(finder, expr);
    if (!range.first || !expr_is_small(range.first) || !expr_is_small(range.last))
        return (Range){0};
    return (Range){expr_collected(range.first), expr_collected(range.last)};
}

void window_extend(Window *window, const Window *other)
{
    window->read |= other->read;
    window->written |= other->written;
    window->accesses += window->region == other->region ? other->accesses : 0;
    window->is_bounded &= other->is_bounded;
    for (int d = 0; window->is_bounded && d < window->region->array->rank; d++) {
        Range range = hull((Range){window->first[d], window->last[d]}, (Range){other->first[d], other->last[d]});
        window->first[d] = range.first;
        window->last[d] = range.last;
        window->is_bounded = expr_is_small(range.first) && expr_is_small(range.last);
    }
}

static void add_window(const Finder *finder, const Window *added)
{
    FOR_EACH (Window, window, finder->windows)
        if (window->region == added->region) {
            window_extend(window, added);
            return;
        }
    g_ptr_array_add(finder->windows, ir_copy(finder->ir, added, sizeof *added));
}

/* From the top down, since the access to a row's table goes with the access to the row. */
static void add_accesses(const Finder *finder, Expr *expr, bool is_stored)
{
    const Region *region = region_of(finder->regions, expr);
    if (!region) {
        for (int i = 0; i < expr->count; i++)
            add_accesses(finder, expr->operands[i], false);
        return;
    }
    Window window = {.region = region, .read = !is_stored, .written = is_stored, .accesses = 1, .is_bounded = true};
    Expr *indices[MAX_RANK];
    access_indices(expr, indices);
    for (int d = 0; d < region->array->rank; d++) {
        Range range = range_of(finder, indices[d]);
        window.first[d] = range.first;
        window.last[d] = range.last;
        window.is_bounded &= range.first != NULL;
        add_accesses(finder, indices[d], false);
    }
    add_window(finder, &window);
}

static void add_counter(const Finder *finder, Variable *counter, Expr *first, Expr *end)
{
    Range range = first && end ? (Range){first, expr_collected(expr_plus(end, -1))} : (Range){0};
    g_hash_table_insert(finder->counters, counter, ir_copy(finder->ir, &range, sizeof range));
}

GPtrArray *loop_windows(Ir *ir, const GPtrArray *regions, const Stmt *loop, Expr *first, Expr *end, GPtrArray *guesses)
{
    Effects *effects = effects_of(ir, loop, loop);
    Finder finder = {ir, regions, effects, ir_table(ir), certain_loads(effects, loop->body), ir_list(ir), guesses};
    add_counter(&finder, loop->variable, first, end);
    FOR_EACH_STMT (stmt, loop->body) {
        if (stmt->canonical)
            add_counter(&finder, stmt->variable, range_of(&finder, stmt->value).first,
                        range_of(&finder, stmt->limit).last);
        FOR_EACH_SLOT (slot, stmt)
            add_accesses(&finder, *slot, slot == &stmt->target);
    }
    return finder.windows;
}
