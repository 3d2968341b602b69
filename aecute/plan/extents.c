/* Works out the box that a stage uses of each array, for the overlap test and for moving data. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/summaries.h"

static bool is_fixed(const Model *model, const Expr *expr)
{
    return !expr_uses_any(expr, model->effects->changed) && !expr_contains(expr, EXPR_ACCESS);
}

static const char *why_unreachable(const Model *model, const Array *array)
{
    Ir *ir = model->ir;
    const Array *table = array->table;
    if (table && (table->table || table->rank != 1 || table->written || table->local))
        return ir_format(ir, "'%s' is reached through pointers that cannot be followed before the loop", array->name);
    if (!table && (array->base->kind != EXPR_VARIABLE || !is_fixed(model, array->base)))
        return ir_format(ir, "the pointer '%s' does not stay within one array that is known before the loop",
                         describe_expr(array->base));
    for (int d = 0; d < array->rank; d++)
        if (!is_fixed(model, array->strides[d]))
            return ir_format(ir, "the rows of '%s' change their length within the loop", array->name);
    return NULL;
}

/* Arrays of one family are not tested against each other, so the model must have told them apart. */
static const char *why_tangled(Model *model, const GPtrArray *examples)
{
    FOR_EACH (Access, written, examples)
        for (guint i = 0; written->array->written && i < examples->len; i++) {
            const Access *other = examples->pdata[i];
            if (other != written && effects_may_meet(model->effects, written->expr, other->expr))
                return ir_format(model->ir, "'%s' is written, and is also used with another type or shape",
                                 written->array->name);
        }
    return NULL;
}

static int family_of(const Expr *base)
{
    return base->variable->storage == STORAGE_OBJECT ? -1 : base->variable->id;
}

static void declare_box(Stmt *setup, Array *array)
{
    Ir *ir = array->element->ir;
    for (int d = 0; d < array->rank; d++) {
        array->first[d] =
            stmt_append(setup,
                        stmt_declare(variable_new(type_index(ir), ir_format(ir, "%s_first%d", array->name, d)), NULL))
                ->variable;
        array->last[d] =
            stmt_append(setup,
                        stmt_declare(variable_new(type_index(ir), ir_format(ir, "%s_last%d", array->name, d)), NULL))
                ->variable;
    }
    empty_box(setup, array);
}

/* Accesses that run in the same iterations are measured together. */
typedef struct {
    const Site *site;
    GPtrArray *accesses;
} Group;

static bool is_certain(const Access *access)
{
    return access->site.doubt < 0 && access->data_depth < 0;
}

static bool is_covered(const Model *model, const Access *access)
{
    FOR_EACH (Access, other, model->accesses)
        if (other->array == access->array && is_certain(other) &&
            (!other->site.loop || loop_encloses(other->site.loop, &access->site)) && access->data_depth < 0 &&
            isl_set_is_subset(access->cells, other->cells) == isl_bool_true)
            return true;
    return false;
}

/* Sets the array's kind of extent, as far as certainty goes. */
static GPtrArray *group_accesses(Model *model, Array *array)
{
    GPtrArray *groups = ir_list(model->ir);
    array->extent = EXTENT_EXACT;
    FOR_EACH (Access, access, model->accesses) {
        model_renew_budget(model);
        if (access->array != array || (!is_certain(access) && is_covered(model, access)))
            continue;
        if (!is_certain(access))
            array->extent = EXTENT_BOUND;
        Group *group = NULL;
        FOR_EACH (Group, known, groups)
            group = known->site->domain == access->site.domain ? known : group;
        if (!group)
            g_ptr_array_add(groups, group = IR_NEW(model->ir, Group, &access->site, ir_list(model->ir)));
        g_ptr_array_add(group->accesses, access);
    }
    return groups;
}

static Subscript subscript_of(const Access *access, int dimension)
{
    Subscript subscripts[MAX_RANK];
    access_subscripts(access->expr, subscripts);
    return subscripts[dimension];
}

/* Of subscripts that differ by constants, only the two outermost matter. */
static bool is_between_others(const Group *group, const Access *access, int dimension)
{
    bool below = false, above = false;
    Expr *index = subscript_of(access, dimension).index;
    FOR_EACH (Access, other, group->accesses) {
        if (other == access || other->data_depth >= 0)
            continue;
        Expr *distance = expr_collected(expr_subtract(subscript_of(other, dimension).index, index));
        if (distance->kind != EXPR_INTEGER)
            continue;
        below |= distance->integer < 0 || (distance->integer == 0 && other->order < access->order);
        above |= distance->integer > 0 || (distance->integer == 0 && other->order < access->order);
    }
    return below && above;
}

/* Narrows `bounds` by the comparisons in `condition` that tie `index` to fixed values. */
static void bound_by_condition(const Model *model, Expr *condition, Expr *index, Interval *bounds)
{
    if (expr_is_binary(condition, OP_AND)) {
        bound_by_condition(model, condition->operands[0], index, bounds);
        bound_by_condition(model, condition->operands[1], index, bounds);
    } else if (expr_is_binary(condition, OP_GREATER_EQUAL)) {
        Expr *slack = expr_subtract(condition->operands[0], condition->operands[1]);
        Expr *first = expr_collected(expr_subtract(index, slack)), *last = expr_collected(expr_add(index, slack));
        bounds->first = is_fixed(model, first) ? expr_speculated(first) : bounds->first;
        bounds->last = is_fixed(model, last) ? expr_speculated(last) : bounds->last;
    }
}

static Expr *without_checks(const Model *model, Expr *index)
{
    FOR_EACH (Expr, leaf, polynomial_of(ring_new(model->ir), index)->ring->leaves)
        if (leaf->kind == EXPR_CHECKED)
            index = expr_subtract(index, leaf);
    return expr_collected(index);
}

/* The AE_SHAPE that `index` is checked against in the subscript `checked`; it need not be affine. */
static bool shape_of(const Model *model, Expr *index, Expr *checked, Interval *shape)
{
    *shape = (Interval){.nonempty = expr_bool(model->ir, true), .loose = true};
    FOR_EACH (Expr, leaf, polynomial_of(ring_new(model->ir), checked)->ring->leaves)
        if (leaf->kind == EXPR_CHECKED && leaf->check->of_shape)
            bound_by_condition(model, leaf->operands[1], without_checks(model, index), shape);
    return shape->first && shape->last;
}

/* All the values of an int bound nothing: such a box would overlap whatever lies near. */
static bool is_range_of_type(const Interval *interval)
{
    FOR_EACH_PART (part, expr_subtract(interval->last, interval->first))
        if (part->kind == EXPR_INTEGER && ABS(part->integer) >= INT32_MAX - UINT16_MAX &&
            ABS(part->integer) <= INT64_C(2) * UINT32_MAX)
            return true;
    return false;
}

/* Only then are the bounds that a check puts on a subscript the shape's own, which hold for other accesses too. */
static bool moves_by_itself(const Model *model, const Access *access, int dimension)
{
    Expr *index = without_checks(model, subscript_of(access, dimension).index);
    for (int d = 0; d < access->array->rank; d++) {
        Expr *other = without_checks(model, subscript_of(access, d).index);
        if (is_fixed(model, expr_collected(expr_add(index, other))) ||
            (d != dimension && is_fixed(model, expr_collected(expr_subtract(index, other)))))
            return false;
    }
    return true;
}

/* The extent that the user gave the dimension. A parameter's first one binds nobody, so it is only a last resort. */
static bool declared_range(const Model *model, const Access *access, int dimension, bool last_resort, Interval *range)
{
    Subscript subscript = subscript_of(access, dimension);
    /* The last subscript has the check for them all. */
    if (shape_of(model, subscript.index, subscript.index, range) ||
        (moves_by_itself(model, access, dimension) &&
         shape_of(model, subscript.index, subscript_of(access, access->array->rank - 1).index, range)))
        return true;
    /* An access that is known to lie within the shape has no check of its own. */
    FOR_EACH (Access, other, model->accesses)
        if (last_resort && other->array == access->array && moves_by_itself(model, other, dimension) &&
            shape_of(model, subscript_of(other, dimension).index, subscript_of(other, dimension).index, range))
            return true;
    const Expr *base = access->array->base;
    bool binding = base && (dimension > 0 || base->variable->storage == STORAGE_OBJECT);
    if (expr_is_integer(subscript.extent, 0) || !is_fixed(model, subscript.extent) || !(binding || last_resort))
        return false;
    range->first = expr_index(model->ir, 0);
    range->last = expr_plus(expr_speculated(subscript.extent), -1);
    return true;
}

static bool measure_dimension(Model *model, Array *array, const Access *access, int dimension, Stmt *setup)
{
    Interval interval, declared;
    bool bounded = value_interval(model, subscript_of(access, dimension).index, &access->site, &interval);
    bool exact = bounded && is_certain(access) && !interval.loose;
    if (!bounded || (!exact && is_range_of_type(&interval))) {
        if (!declared_range(model, access, dimension, true, &declared) ||
            !value_interval(model, expr_index(model->ir, 0), &access->site, &interval))
            return false;
        interval.first = declared.first;
        interval.last = declared.last;
    } else if (access->data_depth >= 0 && declared_range(model, access, dimension, false, &declared)) {
        interval.first = expr_binary(OP_MAX, interval.first, declared.first);
        interval.last = expr_binary(OP_MIN, interval.last, declared.last);
    } else if (!exact) {
        array->exists = false;
    }
    if (!exact)
        array->extent = EXTENT_BOUND;
    const Stmt *previous = setup->statements->pdata[setup->statements->len - 1];
    if (previous->kind != STMT_IF || !expr_equal(previous->value, interval.nonempty))
        previous = stmt_append(setup, stmt_if(interval.nonempty, NULL, NULL));
    stretch_box(previous->body, array, dimension, interval.first, interval.last);
    return true;
}

static void measure_array(Model *model, Array *array, Stmt *setup)
{
    declare_box(setup, array);
    array->exists = true;
    FOR_EACH (Group, group, group_accesses(model, array))
        for (int d = 0; d < array->rank; d++)
            FOR_EACH (Access, access, group->accesses)
                if (!is_between_others(group, access, d) && !measure_dimension(model, array, access, d, setup)) {
                    array->extent = EXTENT_UNKNOWN;
                    return;
                }
}

static bool measure_diagonal(Model *model, const Access *access, const Array *diagonals, int which, Stmt *setup)
{
    Interval interval;
    Expr *diagonal =
        expr_binary(which ? OP_ADD : OP_SUBTRACT, subscript_of(access, 1).index, subscript_of(access, 0).index);
    if (!value_interval(model, diagonal, &access->site, &interval))
        return false;
    Stmt *used = stmt_append(setup, stmt_if(interval.nonempty, NULL, NULL));
    stretch_box(used->body, diagonals, which, interval.first, interval.last);
    return true;
}

static bool has_slanted_loop(const Model *model)
{
    FOR_EACH (Loop, loop, model->loops)
        if (loop->stmt->canonical && !(is_fixed(model, loop->stmt->value) && is_fixed(model, loop->stmt->limit)))
            return true;
    return false;
}

/* Without them, each row of a triangle would seem as long as the longest, and so to overlap its neighbour. */
static void measure_diagonals(Model *model, Array *array, Stmt *setup)
{
    Ir *ir = model->ir;
    Expr *zero = expr_index(ir, 0);
    Array *diagonals = IR_NEW(ir, Array, .name = ir_format(ir, "%s_diagonal", array->name), .element = array->element,
                              .rank = 2, .strides = {zero, zero});
    Stmt *code = stmt_block(ir);
    declare_box(code, diagonals);
    FOR_EACH (Access, access, model->accesses)
        for (int which = 0; access->array == array && which < 2; which++)
            if (!measure_diagonal(model, access, diagonals, which, code))
                return;
    stmt_extend(setup, code);
    array->diagonals = diagonals;
}

static bool walks_a_diagonal(const Model *model, const Access *access)
{
    FOR_EACH (Loop, loop, model->loops) {
        int following = 0;
        for (int d = 0; loop->stmt->canonical && d < access->array->rank; d++)
            following += expr_uses(subscript_of(access, d).index, loop->stmt->variable);
        if (following > 1)
            return true;
    }
    return false;
}

/* Whether a flat array's accesses are other than one window that moves along the rows and columns. */
static bool has_loose_corners(const Model *model, const Array *array)
{
    const Access *first = NULL;
    FOR_EACH (Access, access, model->accesses) {
        if (access->array != array || !expr_is_integer(subscript_of(access, array->rank - 1).extent, 0))
            continue;
        first = first ? first : access;
        if (walks_a_diagonal(model, access))
            return true;
        for (int d = 0; d < array->rank; d++)
            if (expr_collected(expr_subtract(subscript_of(access, d).index, subscript_of(first, d).index))->kind !=
                EXPR_INTEGER)
                return true;
    }
    return first && has_slanted_loop(model);
}

static void declare_reach(Array *array, Stmt *setup)
{
    Ir *ir = array->element->ir;
    array->reach = IR_NEW(ir, Array, .name = ir_format(ir, "%s_reach", array->name), .element = array->element,
                          .rank = 1, .strides = {expr_index(ir, 0)});
    declare_box(setup, array->reach);
}

/* One box serves all rows of a table, so rows of unequal lengths would seem to overlap their neighbours. */
static bool has_ragged_rows(Model *model, const Array *array)
{
    FOR_EACH (Access, access, model->accesses) {
        if (access->array != array)
            continue;
        model_renew_budget(model);
        for (const Loop *loop = access->site.loop; loop; loop = loop->outer)
            if (loop->data_bounds && access->data_depth > 0)
                return true;
    }
    return false;
}

/* A byte array for each pointer behind which cells lie, at constant offsets; one for each other cell. */
static void add_cells(const Draft *draft, Stage *stage)
{
    Ir *ir = draft->planner->ir;
    FOR_EACH (Cell, cell, draft->cells) {
        Place place = place_of(cell->access);
        Expr *offset = expr_speculated(place_byte_offset(&place));
        Array *array = NULL;
        FOR_EACH (Array, known, stage->arrays)
            if (known->hoisted && expr_equal(known->base, place.base) && known->written == cell->written)
                array = known;
        if (!array) {
            array = IR_NEW(ir, Array, .name = describe_array(cell->access), .element = type_integer(ir, 1, false),
                           .base = place.base, .rank = 1, .strides = {expr_index(ir, 1)}, .read = true,
                           .written = cell->written, .hoisted = true, .family = family_of(place.base),
                           .extent = EXTENT_BOUND);
            declare_box(stage->setup, array);
            g_ptr_array_add(stage->arrays, array);
        }
        Stmt *used = stmt_append(stage->setup, stmt_if(cell->used, NULL, NULL));
        stretch_box(used->body, array, 0, offset, expr_plus(offset, cell->access->type->bytes - 1));
    }
}

const char *measure_arrays(Draft *draft, Stage *stage)
{
    Model *model = draft->model;
    Ir *ir = model->ir;
    stage->arrays = ir_list(ir);
    GPtrArray *examples = ir_list(ir);
    FOR_EACH (Access, access, model->accesses)
        if (!access->array->local && !list_has(stage->arrays, access->array)) {
            g_ptr_array_add(stage->arrays, access->array);
            g_ptr_array_add(examples, access);
        }
    const char *obstacle = NULL;
    FOR_EACH (Array, array, stage->arrays) {
        obstacle = obstacle ? obstacle : why_unreachable(model, array);
        if (!obstacle && array->table && has_ragged_rows(model, array))
            obstacle = ir_format(ir, "the rows of '%s' have lengths that only the data knows", array->name);
    }
    if (obstacle || (obstacle = why_tangled(model, examples)))
        return obstacle;

    FOR_EACH (Array, array, stage->arrays) {
        array->family = array->table ? 0 : family_of(array->base);
        array->scratch =
            array->base && g_ptr_array_find_with_equal_func(draft->planner->scratch, array->base, expr_equal, NULL);
        for (int d = 0; d < array->rank; d++)
            array->strides[d] = expr_speculated(array->strides[d]);
        measure_array(model, array, stage->setup);
        if (array->table && array->rank > 1 && has_slanted_loop(model))
            measure_diagonals(model, array, stage->setup);
        if (!array->table && array->rank > 1 && has_loose_corners(model, array))
            declare_reach(array, stage->setup);
    }
    summarise_arrays(draft, stage);
    obstacle = inspect_arrays(draft, stage);
    add_cells(draft, stage);
    return obstacle;
}
