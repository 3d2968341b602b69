/* Builds the tiles of a fused stage: joins members into nests. */
#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/fused_buffers.h"

/* A member, or the storing of what one has defined in a buffer. */
typedef struct {
    const Member *member;
    const Use *stored; /* NULL for the member itself */
    Stmt *stores;
} Step;

/* Steps that share one nest. */
typedef struct {
    GPtrArray *steps;
    const Member *like; /* has its bounds */
    Margins halo;
    Variable *counters[MAX_AXES];
    Stage *stage;
} Part;

typedef struct {
    Ir *ir;
    const Pipeline *pipeline;
    Stage *stage;
    Buffers buffers;
    GPtrArray *parts;
    GPtrArray *private_flows; /* those that no iteration hands on to another */
} Builder;

Stmt *tile_of_part(const Stage *stage, const Stmt *tile, guint part)
{
    return ((Stmt *)tile->statements->pdata[tile->statements->len - stage->parts->len + part])->body;
}

GHashTable *widest_parts(Ir *ir, const Stmt *tile)
{
    GHashTable *bounds = ir_table(ir);
    FOR_EACH (Stmt, stmt, tile->statements) {
        bool is_clipped = expr_is_binary(stmt->value, OP_MAX) || expr_is_binary(stmt->value, OP_MIN);
        if (stmt->kind == STMT_DECLARE)
            g_hash_table_insert(bounds, stmt->variable, is_clipped ? stmt->value->operands[0] : stmt->value);
    }
    return bounds;
}

static const Stmt *general_tile(const Member *member)
{
    const GPtrArray *versions = member->stage->versions;
    return ((const Version *)versions->pdata[versions->len - 1])->tile;
}

static Stmt *loop_on(const Member *member, int axis)
{
    return loop_of_axis(general_tile(member), member->own_axis[axis]);
}

static Expr *with_indices(const Expr *access, Expr *const *indices, GHashTable *arrays)
{
    Place place = place_of(access);
    Subscript subscripts[MAX_RANK];
    int skipped = access_subscripts(access, subscripts) - place.rank;
    if (skipped)
        place.base = with_indices(place.base, indices, NULL);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = indices[skipped + d];
    place.array = arrays ? g_hash_table_lookup(arrays, place.array) : place.array;
    place.origin = 0;
    return expr_at(expr_access(access->type, &place), access->at);
}

/* Copies an iteration's own elements from the member's array, which will be the buffer, to the stage's. */
static Stmt *own_stores(const Builder *builder, const Use *use)
{
    const Expr *example = NULL;
    FOR_EACH_EXPR (expr, general_tile(use->member))
        example = is_access_to(expr, use->flow) ? expr : example;
    Stmt *stores = stmt_block(builder->ir);
    for (int64_t element = 0; example && element < owned_elements(use->flow); element++) {
        Expr *indices[MAX_RANK] = {0};
        int64_t rest = element;
        for (int d = use->array->rank; d-- > 0; rest /= use->flow->dimensions[d].scale) {
            const Dimension *dimension = &use->flow->dimensions[d];
            Expr *at = dimension->axis < 0 ? expr_index(builder->ir, 0)
                                           : expr_variable(loop_on(use->member, dimension->axis)->variable);
            indices[d] = expr_plus(expr_multiply(expr_index(builder->ir, dimension->scale), at),
                                   dimension->offset + rest % dimension->scale);
        }
        stmt_append(stores, stmt_assign(with_indices(example, indices, builder->buffers.merged),
                                        with_indices(example, indices, NULL)));
    }
    return stores;
}

static const Use *use_in_step(const Step *step, const Flow *flow)
{
    if (step->stored)
        return step->stored->flow == flow ? step->stored : NULL;
    FOR_EACH (Use, use, step->member->uses)
        if (use->flow == flow)
            return use;
    return NULL;
}

/* Whether one of the two may touch an element that the other writes in another iteration. */
static bool steps_conflict(const Builder *builder, const Step *a, const Step *b)
{
    int rank = builder->pipeline->rank;
    FOR_EACH (Flow, flow, builder->pipeline->flows) {
        const Use *one = use_in_step(a, flow), *other = use_in_step(b, flow);
        if (one && other && (one->array->written || other->array->written) &&
            !(margins_are_zero(&one->reach, rank) && margins_are_zero(&other->reach, rank)))
            return true;
    }
    return false;
}

static bool can_join(const Builder *builder, const Part *part, const Step *step, const Margins *halo)
{
    for (int axis = 0; axis < builder->pipeline->rank; axis++)
        if (!expr_equal(part->like->first[axis], step->member->first[axis]) ||
            !expr_equal(part->like->end[axis], step->member->end[axis]) ||
            !expr_equal(part->halo.before[axis], halo->before[axis]) ||
            !expr_equal(part->halo.after[axis], halo->after[axis]))
            return false;
    FOR_EACH (Step, other, part->steps)
        if (steps_conflict(builder, other, step))
            return false;
    return true;
}

static void add_step(Builder *builder, Step step, const Margins *halo)
{
    Ir *ir = builder->ir;
    Part *part = builder->parts->len ? builder->parts->pdata[builder->parts->len - 1] : NULL;
    if (!part || !can_join(builder, part, &step, halo)) {
        part = IR_NEW(ir, Part, .steps = ir_list(ir), .like = step.member, .halo = *halo);
        for (int axis = 0; axis < builder->pipeline->rank; axis++)
            part->counters[axis] = variable_clone(loop_on(step.member, axis)->variable);
        g_ptr_array_add(builder->parts, part);
    }
    g_ptr_array_add(part->steps, ir_copy(ir, &step, sizeof step));
}

/* A buffer is stored after the last member that writes it, and after any that can share that one's nest. */
static void add_stores_after(Builder *builder, guint position)
{
    const GPtrArray *members = builder->pipeline->members;
    const Margins *none = &((const Member *)members->pdata[members->len - 1])->halo;
    FOR_EACH (Flow, flow, builder->pipeline->flows) {
        guint last = 0;
        FOR_EACH (Use, use, flow->uses)
            if (use->array->written)
                g_ptr_array_find((GPtrArray *)members, use->member, &last);
        bool has_halo = !margins_are_zero(&((const Member *)members->pdata[last])->halo, builder->pipeline->rank);
        if (!flow->buffered || flow->dropped || position != (has_halo ? members->len - 1 : last))
            continue;
        FOR_EACH (Use, use, flow->uses)
            if (use->defines)
                add_step(builder, (Step){use->member, use, own_stores(builder, use)}, none);
    }
}

static void form_parts(Builder *builder)
{
    for (guint i = 0; i < builder->pipeline->members->len; i++) {
        const Member *member = builder->pipeline->members->pdata[i];
        add_step(builder, (Step){.member = member}, &member->halo);
        add_stores_after(builder, i);
    }
}

/* The member's tile for the values of `version`, or else its general one. */
static const Stmt *tile_for(const Builder *builder, const Member *member, const Version *version)
{
    FOR_EACH (Version, own, member->stage->versions)
        if (expr_equal(expr_substitute(own->when, builder->pipeline->same_values), version->when))
            return own->tile;
    return general_tile(member);
}

static Stmt *body_of(const Builder *builder, const Part *part, const Version *version)
{
    int rank = builder->pipeline->rank;
    Stmt *body = stmt_block(builder->ir);
    FOR_EACH (Step, step, part->steps) {
        const Stmt *own =
            step->stored ? step->stores : loop_of_axis(tile_for(builder, step->member, version), rank - 1)->body;
        Stmt *code = stmt_copy(builder->ir, own);
        for (int axis = 0; axis < rank; axis++)
            stmt_replace(code, loop_on(step->member, axis)->variable, expr_variable(part->counters[axis]));
        stmt_extend(body, code);
    }
    stmt_substitute(body, builder->pipeline->same_values);
    return body;
}

static bool part_uses(const Part *part, const Flow *flow)
{
    FOR_EACH (Step, step, part->steps)
        if (use_in_step(step, flow))
            return true;
    return false;
}

static bool is_private(const Builder *builder, const Flow *flow)
{
    const Part *only = NULL;
    FOR_EACH (Part, part, builder->parts) {
        if (part_uses(part, flow) && only)
            return false;
        only = part_uses(part, flow) ? part : only;
    }
    Version general = {.when = expr_bool(builder->ir, true)};
    return only && keep_in_iteration(builder->ir, body_of(builder, only, &general), flow, only->counters);
}

/* A stage of its own, but for the tile's code. */
static void bound_part(Builder *builder, Part *part)
{
    Stage *stage = part->stage = ir_copy(builder->ir, builder->stage, sizeof *stage);
    for (int index = 0; index < stage->rank; index++) {
        Axis *axis = &stage->axes[index];
        const Axis *own = &part->like->stage->axes[part->like->own_axis[index]];
        Expr *from = expr_subtract(expr_variable(axis->tile_first), part->halo.before[index]);
        Expr *to = expr_add(expr_variable(axis->tile_end), part->halo.after[index]);
        Expr *first = part->like->first[index], *end = part->like->end[index];
        axis->first = stmt_let(stage->setup, own->first->name, first)->variable;
        axis->end = stmt_let(stage->setup, own->end->name, end)->variable;
        if (!expr_is_integer(part->halo.before[index], 0) || !expr_equal(first, builder->pipeline->first[index]))
            from = expr_binary(OP_MAX, from, first);
        if (!expr_is_integer(part->halo.after[index], 0) || !expr_equal(end, builder->pipeline->end[index]))
            to = expr_binary(OP_MIN, to, end);
        axis->tile_first = stmt_let(builder->buffers.declarations, own->tile_first->name, from)->variable;
        axis->tile_end = stmt_let(builder->buffers.declarations, own->tile_end->name, to)->variable;
    }
}

static Stmt *nest_of(const Builder *builder, const Part *part, const Version *version)
{
    Ir *ir = builder->ir;
    Stmt *nest = body_of(builder, part, version);
    FOR_EACH (Flow, flow, builder->private_flows)
        if (part_uses(part, flow))
            keep_in_iteration(ir, nest, flow, part->counters);
    scalarise_objects(ir, nest);
    redirect_to_buffers(&builder->buffers, nest);
    tidy(ir, nest);
    drop_dead_code(ir, nest, NULL);
    for (int axis = builder->pipeline->rank; axis-- > 0;) {
        Stmt *loop = ir_copy(ir, loop_on(part->like, axis), sizeof *loop);
        loop->variable = part->counters[axis];
        loop->value = expr_variable(part->stage->axes[axis].tile_first);
        loop->limit = expr_variable(part->stage->axes[axis].tile_end);
        loop->body = nest;
        nest = stmt_as_block(ir, loop);
    }
    /* An element that has become a scalar may now be carried by an inner loop. */
    FOR_EACH_STMT (loop, loop_of_axis(nest, builder->pipeline->rank - 1)->body)
        loop->parallel = loop->parallel && !carried_scalar(classify_scalars(ir, loop->body));
    return nest;
}

/* Those of the member that has most. */
static void add_versions(const Builder *builder)
{
    Ir *ir = builder->ir;
    Stage *stage = builder->stage;
    const GPtrArray *most = NULL;
    FOR_EACH (Member, member, builder->pipeline->members)
        most = !most || member->stage->versions->len > most->len ? member->stage->versions : most;
    stage->versions = ir_list(ir);
    FOR_EACH (Version, model, most) {
        Version *version = IR_NEW(ir, Version, expr_substitute(model->when, builder->pipeline->same_values),
                                  model->name, stmt_duplicate(ir, builder->buffers.declarations));
        FOR_EACH (Part, part, builder->parts) {
            Stmt *nest = nest_of(builder, part, version), *outer = loop_of_axis(nest, 0);
            if (stage->parts)
                stmt_append(version->tile, stmt_if(expr_binary(OP_LESS, outer->value, outer->limit), nest, NULL));
            else
                version->tile = nest;
        }
        g_ptr_array_add(stage->versions, version);
    }
}

bool build_fused_tiles(const Pipeline *pipeline, Stage *stage, GHashTable *merged, FusionStyle style)
{
    Ir *ir = pipeline->ir;
    Builder builder = {ir,          pipeline,   stage, {stage, style, merged, ir_list(ir), stmt_block(ir)},
                       ir_list(ir), ir_list(ir)};
    form_parts(&builder);
    FOR_EACH (Flow, flow, pipeline->flows) {
        if (flow->buffered && is_private(&builder, flow))
            g_ptr_array_add(builder.private_flows, flow);
        else if (flow->buffered)
            add_buffer(&builder.buffers, flow);
    }
    if (builder.parts->len == 1 && !builder.buffers.list->len) {
        ((Part *)builder.parts->pdata[0])->stage = stage;
    } else if (style == FUSE_POINTS) {
        return false;
    } else {
        GPtrArray *parts = ir_list(ir);
        FOR_EACH (Part, part, builder.parts) {
            bound_part(&builder, part);
            g_ptr_array_add(parts, part->stage);
        }
        stage->parts = parts;
    }
    add_versions(&builder);
    return true;
}
