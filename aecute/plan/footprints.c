/* Which elements of an array an iteration of a pipeline's member owns, and whose elements it touches. */
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/pipeline.h"
#include "aecute/plan/reach.h"

enum { MOST_OWNED_ELEMENTS = 16 };

Stmt *loop_of_axis(const Stmt *tile, int axis)
{
    Stmt *loop = tile->statements->pdata[0];
    return axis ? loop_of_axis(loop->body, axis - 1) : loop;
}

static Variable *own_counter(const Stage *stage, int axis)
{
    return stage->draft->band[axis]->stmt->variable;
}

static GPtrArray *accesses_of(const Use *use, bool writes_only)
{
    const Model *model = use->member->stage->draft->model;
    GPtrArray *accesses = ir_list(model->ir);
    FOR_EACH (Access, access, model->accesses)
        if (access->array == use->array && (access->writes || !writes_only))
            g_ptr_array_add(accesses, access);
    return accesses;
}

/* The values, over some accesses, of one subscript less `scale` times a counter, which may be NULL. */
static bool reach_of_all(const Stage *stage, const GPtrArray *accesses, int d, int64_t scale, Variable *counter,
                         Reach *all)
{
    Model *model = stage->draft->model;
    *all = (Reach){0};
    FOR_EACH (Access, access, accesses) {
        Expr *distance = index_on(access->expr, d);
        if (counter)
            distance = expr_subtract(distance, expr_multiply(expr_index(model->ir, scale), expr_variable(counter)));
        Reach reach;
        if (!find_reach(model, access, distance, stage->rank, &reach))
            return false;
        reach_extend(all, &reach);
    }
    return all->least;
}

static bool is_constant(const Reach *reach)
{
    return reach->least->kind == EXPR_INTEGER && reach->most->kind == EXPR_INTEGER;
}

int64_t owned_elements(const Flow *flow)
{
    int64_t count = 1;
    for (int d = 0; d < flow_array(flow)->rank; d++)
        count = MIN(count * flow->dimensions[d].scale, MOST_OWNED_ELEMENTS + 1);
    return count;
}

void find_dimensions(const Pipeline *pipeline, const Use *writer)
{
    const Stage *stage = writer->member->stage;
    const GPtrArray *writes = accesses_of(writer, true);
    int axes = 0;
    for (int d = 0; writes->len && d < writer->array->rank; d++) {
        Expr *index = index_on(((const Access *)writes->pdata[0])->expr, d);
        int own = followed_axis(stage, index);
        if (own == MAX_AXES)
            return;
        Variable *counter = own < 0 ? NULL : own_counter(stage, own);
        const Expr *slope = counter ? expr_slope(index, counter) : expr_index(pipeline->ir, 1);
        Reach reach;
        if (!slope || slope->kind != EXPR_INTEGER || slope->integer <= 0 || slope->integer > MOST_OWNED_ELEMENTS ||
            !reach_of_all(stage, writes, d, slope->integer, counter, &reach) || !is_constant(&reach))
            return;
        int64_t length = reach.most->integer - reach.least->integer + 1;
        writer->flow->dimensions[d] =
            (Dimension){counter ? axes++ : -1, counter ? slope->integer : length, reach.least->integer};
    }
    writer->flow->regular = axes == pipeline->rank && owned_elements(writer->flow) <= MOST_OWNED_ELEMENTS;
}

bool match_axes(const Pipeline *pipeline, const Use *use)
{
    Member *member = use->member;
    const Access *access = accesses_of(use, false)->pdata[0];
    unsigned taken = 0;
    for (int d = 0; d < use->array->rank; d++) {
        int axis = use->flow->dimensions[d].axis, own = followed_axis(member->stage, index_on(access->expr, d));
        if (axis < 0)
            continue;
        member->own_axis[axis] = own < 0 || own == MAX_AXES ? axis : own;
        taken |= 1U << member->own_axis[axis];
    }
    return taken == (1U << pipeline->rank) - 1;
}

bool is_access_to(const Expr *expr, const Flow *flow)
{
    for (guint i = 0; expr->kind == EXPR_ACCESS && i < flow->uses->len; i++)
        if (((const Use *)flow->uses->pdata[i])->array == expr->layout->array)
            return true;
    return false;
}

typedef struct {
    const Flow *flow;
    Variable *const *counters;
    Variable *object;
    bool failed;
} Keeper;

static Expr *keep_element(Expr *expr, void *context)
{
    Keeper *keeper = context;
    if (!is_access_to(expr, keeper->flow))
        return expr;
    Ir *ir = expr->type->ir;
    Expr *position = expr_index(ir, 0);
    for (int d = 0; d < flow_array(keeper->flow)->rank; d++) {
        const Dimension *dimension = &keeper->flow->dimensions[d];
        Expr *scale = expr_index(ir, dimension->scale), *index = expr_plus(index_on(expr, d), -dimension->offset);
        if (dimension->axis >= 0) {
            Variable *counter = keeper->counters[dimension->axis];
            index = expr_collected(expr_subtract(index, expr_multiply(scale, expr_variable(counter))));
            keeper->failed |= expr_uses(index, counter);
        }
        position = expr_add(expr_multiply(position, scale), index);
    }
    return expr_at(expr_element(expr->type, expr_variable(keeper->object), expr_collected(position)), expr->at);
}

Variable *keep_in_iteration(Ir *ir, Stmt *body, const Flow *flow, Variable *const *counters)
{
    const Array *array = flow_array(flow);
    Keeper keeper = {flow, counters, variable_new(type_pointer(ir), array->name), false};
    keeper.object->storage = STORAGE_OBJECT;
    keeper.object->element = array->element;
    Stmt *kept = stmt_duplicate(ir, body);
    stmt_rewrite(kept, keep_element, &keeper);
    if (keeper.failed)
        return NULL;
    *body = *kept;
    Expr *bytes = expr_index(ir, owned_elements(flow) * array->element->bytes);
    g_ptr_array_insert(body->statements, 0, stmt_declare(keeper.object, bytes));
    return keeper.object;
}

void scalarise_objects(Ir *ir, Stmt *body)
{
    /* The loops of the block that it is given are left alone. */
    Stmt *around = stmt_block(ir);
    stmt_append(around, body);
    unroll_for_objects(ir, around);
    split_objects(ir, around);
}

static bool declares_no_value(const Stmt *stmt, void *variables)
{
    return stmt->kind == STMT_DECLARE && !stmt->value && g_hash_table_add(variables, stmt->variable);
}

/* With the elements as scalars that are read at the end, none may be read before it is assigned. */
static bool defines_all(const Pipeline *pipeline, const Use *use, Variable *const *counters)
{
    Ir *ir = pipeline->ir;
    const Stage *stage = use->member->stage;
    const Version *general = stage->versions->pdata[stage->versions->len - 1];
    Stmt *body = stmt_duplicate(ir, loop_of_axis(general->tile, stage->rank - 1)->body);
    GHashTable *known = stmt_changed(ir, body), *unset = ir_table(ir);
    Variable *object = keep_in_iteration(ir, body, use->flow, counters);
    if (!object)
        return false;
    for (int64_t i = 0; i < owned_elements(use->flow); i++)
        stmt_let(body, "final", expr_element(object->element, expr_variable(object), expr_index(ir, i)));
    scalarise_objects(ir, body);
    if (stmt_reads(body, object))
        return false;
    stmt_remove(body, declares_no_value, unset);
    GHashTable *exposed = exposed_variables(ir, body);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, body))
        if (g_hash_table_contains(unset, variable) && !g_hash_table_contains(known, variable) &&
            g_hash_table_contains(exposed, variable))
            return false;
    return true;
}

/* How many iterations on from its own the element lies that is `distance` from scale * counter. */
static Expr *in_iterations(Expr *distance, const Dimension *dimension)
{
    Expr *beyond = expr_plus(distance, -dimension->offset);
    return dimension->scale == 1
               ? beyond
               : expr_binary(OP_FLOOR_DIVIDE, beyond, expr_index(distance->type->ir, dimension->scale));
}

bool measure_use(const Pipeline *pipeline, Use *use)
{
    Ir *ir = pipeline->ir;
    const Stage *stage = use->member->stage;
    const GPtrArray *accesses = accesses_of(use, false);
    Variable *counters[MAX_AXES];
    Expr *zero = expr_index(ir, 0);
    for (int d = 0; d < use->array->rank; d++) {
        const Dimension *dimension = &use->flow->dimensions[d];
        int axis = dimension->axis;
        Variable *counter = axis < 0 ? NULL : (counters[axis] = own_counter(stage, use->member->own_axis[axis]));
        Reach reach;
        if (!reach_of_all(stage, accesses, d, dimension->scale, counter, &reach))
            return false;
        Expr *before = expr_binary(OP_MAX, expr_unary(OP_NEGATE, in_iterations(reach.least, dimension)), zero);
        Expr *after = expr_binary(OP_MAX, in_iterations(reach.most, dimension), zero);
        if (axis >= 0) {
            use->reach.before[axis] = expr_substitute(before, pipeline->same_values);
            use->reach.after[axis] = expr_substitute(after, pipeline->same_values);
        }
        if ((axis < 0 || use->array->written) && !(expr_is_integer(before, 0) && expr_is_integer(after, 0)))
            return false;
    }
    use->defines = use->array->written && defines_all(pipeline, use, counters);
    return true;
}

Expr *defined_bound(const Use *definer, int dimension, bool end)
{
    const Dimension *own = &definer->flow->dimensions[dimension];
    Expr *bound = (end ? definer->member->end : definer->member->first)[own->axis];
    return expr_plus(expr_multiply(expr_index(bound->type->ir, own->scale), bound), own->offset);
}

/* With the variables that the member's own model knows. */
static Expr *in_own_terms(const Pipeline *pipeline, const Member *member, Expr *expr)
{
    FOR_EACH (Variable, own, stmt_free_variables(pipeline->ir, member->stage->draft->core)) {
        const Expr *same = g_hash_table_lookup(pipeline->same_values, own);
        expr = same ? expr_replace(expr, same->variable, expr_variable(own)) : expr;
    }
    return expr;
}

static bool may_overreach(const Pipeline *pipeline, const Use *use, int d, bool end)
{
    const Member *member = use->member, *definer = use->definer->member;
    int axis = use->flow->dimensions[d].axis;
    Expr *apart = end ? expr_subtract(member->end[axis], definer->end[axis])
                      : expr_subtract(member->first[axis], definer->first[axis]);
    if (expr_collected(apart)->kind != EXPR_INTEGER)
        return false;
    Expr *bound = in_own_terms(pipeline, member, defined_bound(use->definer, d, end));
    FOR_EACH (Access, access, accesses_of(use, false)) {
        Expr *index = index_on(access->expr, d);
        Expr *room = end ? expr_subtract(expr_plus(bound, -1), index) : expr_subtract(index, bound);
        if (!is_never_negative(member->stage->draft->model, room, &access->site))
            return true;
    }
    return false;
}

void find_overreach(const Pipeline *pipeline, Use *use)
{
    for (int d = 0; d < use->array->rank; d++)
        for (int end = 0; use->flow->dimensions[d].axis >= 0 && end < 2; end++)
            use->overreaches[d][end] = may_overreach(pipeline, use, d, end);
}

bool reads_borders(const Use *use)
{
    for (int d = 0; d < use->array->rank; d++)
        if (use->overreaches[d][0] || use->overreaches[d][1])
            return true;
    return false;
}
