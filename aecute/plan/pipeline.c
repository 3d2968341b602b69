/* Decides whether consecutive stages can be fused, with which halos, and which of their arrays need no memory. */
#include "aecute/plan/pipeline.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/reach.h"

const Array *flow_array(const Flow *flow)
{
    return ((const Use *)flow->uses->pdata[0])->array;
}

bool margins_are_zero(const Margins *margins, int rank)
{
    for (int axis = 0; axis < rank; axis++)
        if (!expr_is_integer(margins->before[axis], 0) || !expr_is_integer(margins->after[axis], 0))
            return false;
    return true;
}

static bool is_box(const Stage *stage)
{
    const Stmt *tile = ((const Version *)stage->versions->pdata[0])->tile;
    for (int axis = 0; axis < stage->rank; axis++) {
        const Stmt *loop = loop_of_axis(tile, axis);
        if (!expr_is_variable(loop->value, stage->axes[axis].tile_first) ||
            !expr_is_variable(loop->limit, stage->axes[axis].tile_end))
            return false;
    }
    return true;
}

const char *why_never_fused(const Stage *stage)
{
    if (stage->obstacle || !stage->rank || stage->draft->summed->len || stage->draft->rolled)
        return "its iterations are not independent";
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->axes[axis].carries)
            return "its iterations are not independent";
    if (!is_box(stage))
        return "its iterations do not form a box";
    if (stmt_has_loop(stage->setup) || stage->guesses)
        return "it must read data to find the extent of an array";
    FOR_EACH (Array, array, stage->arrays)
        if (array->written && (array->hoisted || array->temporary || array->element->kind == TYPE_POINTER))
            return "it stores pointers, or to a fixed place";
    return NULL;
}

G_GNUC_PRINTF(2, 3) static bool refuse(Pipeline *pipeline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pipeline->obstacle = ir_own(pipeline->ir, g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
    return false;
}

static const char *name_of(const Pipeline *pipeline, const Flow *flow)
{
    return describe_whole_array(pipeline->ir, flow_array(flow)->name);
}

static void share_cells(Pipeline *pipeline, const Stage *stage, GPtrArray *known)
{
    FOR_EACH (Cell, cell, stage->draft->cells) {
        Cell *same = NULL, *own = ir_copy(pipeline->ir, cell, sizeof *cell);
        own->access = expr_substitute(cell->access, pipeline->same_values);
        FOR_EACH (Cell, other, known)
            same = expr_equal(other->access, own->access) ? other : same;
        if (same) {
            g_hash_table_insert(pipeline->same_values, cell->scalar, expr_variable(same->scalar));
            list_add_once(pipeline->shared_cells, same);
        } else {
            g_ptr_array_add(known, own);
        }
    }
}

/* Whether pitches are equal may show only at run time. */
static Expr *without_pitches(Expr *shape)
{
    Place place = place_of(shape);
    for (int d = 0; d < place.rank; d++)
        if (place.subscripts[d].pitch->kind != EXPR_INTEGER)
            place.subscripts[d].pitch = expr_index(shape->type->ir, 0);
    return expr_access(shape->type, &place);
}

static void add_use(Pipeline *pipeline, Member *member, const Access *access)
{
    Ir *ir = pipeline->ir;
    Expr *shape = expr_substitute(access_shape(access->expr), pipeline->same_values);
    Flow *flow = NULL;
    FOR_EACH (Flow, known, pipeline->flows)
        if (expr_equal(without_pitches(known->shape), without_pitches(shape)) &&
            ((const Use *)known->uses->pdata[known->uses->len - 1])->member != member)
            flow = known;
    if (!flow)
        g_ptr_array_add(pipeline->flows, flow = IR_NEW(ir, Flow, .shape = shape, .uses = ir_list(ir)));
    Use *use = IR_NEW(ir, Use, .flow = flow, .member = member, .array = access->array);
    g_ptr_array_add(flow->uses, use);
    g_ptr_array_add(member->uses, use);
    flow->written |= access->array->written;
}

static void add_member(Pipeline *pipeline, const Stage *stage)
{
    Ir *ir = pipeline->ir;
    Member *member = IR_NEW(ir, Member, .stage = stage, .uses = ir_list(ir));
    for (int axis = 0; axis < MAX_AXES; axis++)
        member->halo.before[axis] = member->halo.after[axis] = expr_index(ir, 0);
    g_ptr_array_add(pipeline->members, member);
    GHashTable *seen = ir_table(ir);
    FOR_EACH (Access, access, stage->draft->model->accesses)
        if (!access->array->local && g_hash_table_add(seen, access->array))
            add_use(pipeline, member, access);
}

static bool is_handed_on(const Flow *flow)
{
    return flow->written && flow->uses->len > 1;
}

/* The overlap test takes it for granted that what one pointer leads to has been told apart. */
static bool are_tangled(const Expr *a, const Expr *b)
{
    return expr_equal(a->operands[0], b->operands[0]) && !members_differ(a, b);
}

static bool check_shapes(Pipeline *pipeline, const GPtrArray *cells)
{
    FOR_EACH (Flow, flow, pipeline->flows) {
        bool tangled = false;
        FOR_EACH (Flow, other, pipeline->flows)
            tangled |= other != flow && are_tangled(flow->shape, other->shape);
        FOR_EACH (Cell, cell, cells)
            tangled |= are_tangled(flow->shape, cell->access);
        if (tangled && flow->written)
            return refuse(pipeline, "they give '%s' different shapes", name_of(pipeline, flow));
    }
    return true;
}

/* All setups run before all tiles, and all finishes after them. */
static bool check_scalars(Pipeline *pipeline)
{
    Ir *ir = pipeline->ir;
    Stmt *finishes = stmt_block(ir);
    const Stage *previous = NULL;
    FOR_EACH (Member, member, pipeline->members) {
        const Stage *stage = member->stage;
        if (previous && previous->reductions->partials->len)
            return refuse(pipeline, "the loop at line %d has a reduction", previous->at.line);
        if (stage->rank != pipeline->rank)
            return refuse(pipeline, "they have different numbers of parallel loops");
        FOR_EACH (Variable, variable, stmt_assigned_variables(ir, finishes))
            if (stmt_reads(stage->setup, variable) || list_has(stage->inputs, variable) ||
                list_has(stmt_free_variables(ir, stage->reductions->before), variable) ||
                list_has(stmt_free_variables(ir, stage->reductions->after), variable))
                return refuse(pipeline, "the loop at line %d needs '%s' from an earlier one", stage->at.line,
                              variable->name);
        stmt_extend(finishes, stage->finish);
        previous = stage;
    }
    return true;
}

static bool check_connected(Pipeline *pipeline)
{
    GPtrArray *reached = ir_list(pipeline->ir);
    g_ptr_array_add(reached, pipeline->members->pdata[0]);
    for (guint i = 0; i < reached->len; i++)
        FOR_EACH (Use, use, ((Member *)reached->pdata[i])->uses)
            for (guint j = 0; use->flow->written && j < use->flow->uses->len; j++)
                list_add_once(reached, ((Use *)use->flow->uses->pdata[j])->member);
    return reached->len == pipeline->members->len || refuse(pipeline, "neither uses what the other stores");
}

static bool lay_out(Pipeline *pipeline, Flow *flow)
{
    FOR_EACH (Use, use, flow->uses)
        if (use->array->written && !flow->regular)
            find_dimensions(pipeline, use);
    return flow->regular ||
           refuse(pipeline, "an iteration stores to '%s' elsewhere than at its own place", name_of(pipeline, flow));
}

static bool orient(Pipeline *pipeline, Member *member)
{
    const Use *handed = NULL;
    FOR_EACH (Use, use, member->uses)
        handed = !handed && is_handed_on(use->flow) ? use : handed;
    if (!handed || !match_axes(pipeline, handed))
        return refuse(pipeline, "the loop at line %d does not walk the arrays as the others do",
                      member->stage->at.line);
    const Draft *draft = member->stage->draft;
    for (int axis = 0; axis < pipeline->rank; axis++) {
        const Stmt *loop = draft->band[member->own_axis[axis]]->stmt;
        Expr *first = effects_outside_form(draft->model->effects, loop->value);
        Expr *end = effects_outside_form(draft->model->effects, loop->limit);
        member->first[axis] = expr_substitute(expr_speculated(first), pipeline->same_values);
        member->end[axis] = expr_substitute(expr_speculated(end), pipeline->same_values);
    }
    return true;
}

static bool is_positive(Expr *value)
{
    value = expr_collected(value);
    return value->kind == EXPR_INTEGER && value->integer > 0;
}

/* The last one that stores all it reads, as a clearing of the whole image does; or else the first. */
static void choose_definer(const Pipeline *pipeline, Use *use, const GPtrArray *definers)
{
    for (guint i = definers->len; i-- > 0 && (!use->definer || reads_borders(use));) {
        use->definer = definers->pdata[i];
        find_overreach(pipeline, use);
    }
}

static bool measure_flow(Pipeline *pipeline, Flow *flow)
{
    GPtrArray *definers = ir_list(pipeline->ir);
    FOR_EACH (Use, use, flow->uses) {
        if (!measure_use(pipeline, use))
            return refuse(pipeline, "an iteration of the loop at line %d uses distant elements of '%s'",
                          use->member->stage->at.line, name_of(pipeline, flow));
        if (use->defines)
            g_ptr_array_add(definers, use);
        else
            choose_definer(pipeline, use, definers);
    }
    return true;
}

static Expr *at_least(Expr *known, Expr *needed)
{
    return expr_equal(known, needed) ? known : expr_is_integer(known, 0) ? needed : expr_binary(OP_MAX, known, needed);
}

/* The stores that a use may see are those from its definer on. */
static void widen_writers(const Pipeline *pipeline, const Use *use)
{
    bool visible = !use->definer || reads_borders(use);
    FOR_EACH (Use, earlier, use->flow->uses) {
        if (earlier == use)
            return;
        visible |= earlier == use->definer;
        Margins *halo = &earlier->member->halo;
        const Margins *own = &use->member->halo;
        for (int axis = 0; visible && earlier->array->written && axis < pipeline->rank; axis++) {
            halo->before[axis] = at_least(halo->before[axis], expr_add(own->before[axis], use->reach.before[axis]));
            halo->after[axis] = at_least(halo->after[axis], expr_add(own->after[axis], use->reach.after[axis]));
        }
    }
}

static bool find_halos(Pipeline *pipeline)
{
    for (guint i = pipeline->members->len; i-- > 0;) {
        const Member *member = pipeline->members->pdata[i];
        for (int axis = 0; axis < pipeline->rank; axis++)
            if (is_positive(expr_plus(expr_add(member->halo.before[axis], member->halo.after[axis]), -WIDEST_HALOS)))
                return refuse(pipeline, "too much of the loop at line %d would be computed again in each tile",
                              member->stage->at.line);
        FOR_EACH (Use, use, member->uses)
            if (is_handed_on(use->flow) && !use->defines)
                widen_writers(pipeline, use);
    }
    return true;
}

/* An array can stay in memory if no tile touches another's elements, and in a buffer if its old values are not needed.
 */
static bool place_flow(Pipeline *pipeline, Flow *flow)
{
    const Use *first = flow->uses->pdata[0];
    if (!is_handed_on(flow)) {
        if (margins_are_zero(&first->member->halo, pipeline->rank))
            return true;
        if (!lay_out(pipeline, flow) || !measure_flow(pipeline, flow))
            return false;
    }
    bool stays_home = true, is_defined = true, has_borders = false;
    int writers = 0;
    FOR_EACH (Use, use, flow->uses) {
        stays_home &=
            margins_are_zero(&use->member->halo, pipeline->rank) && margins_are_zero(&use->reach, pipeline->rank);
        is_defined &= use->defines || use->definer;
        has_borders |= reads_borders(use);
        writers += use->array->written;
    }
    /* What lies beyond the only writer's elements stays as it is, so it can be read from memory at any time. */
    flow->buffered = is_defined && (!has_borders || writers == 1);
    flow->only_if_dropped = has_borders && stays_home;
    return flow->buffered || stays_home ||
           refuse(pipeline, "a tile would need old values of '%s' beyond its own", name_of(pipeline, flow));
}

Pipeline *pipeline_new(Ir *ir, const GPtrArray *stages, GHashTable *same_values)
{
    Pipeline *pipeline =
        IR_NEW(ir, Pipeline, .ir = ir, .rank = ((const Stage *)stages->pdata[0])->rank, .members = ir_list(ir),
               .flows = ir_list(ir), .same_values = same_values, .shared_cells = ir_list(ir));
    GPtrArray *cells = ir_list(ir);
    FOR_EACH (Stage, stage, stages) {
        share_cells(pipeline, stage, cells);
        add_member(pipeline, stage);
    }
    bool fusable = check_shapes(pipeline, cells) && check_connected(pipeline) && check_scalars(pipeline);
    FOR_EACH (Flow, flow, pipeline->flows)
        fusable = fusable && (!is_handed_on(flow) || lay_out(pipeline, flow));
    FOR_EACH (Member, member, pipeline->members)
        fusable = fusable && orient(pipeline, member);
    FOR_EACH (Flow, flow, pipeline->flows)
        fusable = fusable && (!is_handed_on(flow) || measure_flow(pipeline, flow));
    fusable = fusable && find_halos(pipeline);
    FOR_EACH (Flow, flow, pipeline->flows)
        fusable = fusable && (!flow->written || place_flow(pipeline, flow));
    return pipeline;
}
