/* Groups the accesses of a tile into regions, and bounds each by a box. */
#include "aecute/plan/regions.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/region_bounds.h"

#include <isl/map.h>

/* The accesses that will be one region. */
typedef struct {
    Region region;
    Bounds bounds[MAX_RANK], stored[MAX_RANK];
    unsigned counters[MAX_RANK]; /* a bit for each loop of the band whose counter is in a subscript */
    Expr *fixed[MAX_RANK];       /* the one index that all its accesses have in every iteration, or NULL */
    /* { [indices] } of a tile: those that it may use and may store, and those that it certainly uses and stores */
    isl_set *cells, *written, *surely_used, *surely_written;
} Group;

typedef struct {
    const Stage *stage;
    Model *model;
    Bounder *bounder;
    isl_set *context;  /* the tile is not empty */
    GPtrArray *groups; /* Group */
    bool apart;
} Grouper;

static bool is_shared_memory(const Expr *expr)
{
    return expr->kind == EXPR_ACCESS && expr->layout->array && !expr->layout->array->local;
}

void access_indices(const Expr *access, Expr **indices)
{
    Subscript subscripts[MAX_RANK];
    for (int d = 0, rank = access_subscripts(access, subscripts); d < rank; d++)
        indices[d] = subscripts[d].index;
}

/* Adds the origins of the accesses in `expr`, but for those to a table that only lead to a row. */
static void find_origins(const Expr *expr, GHashTable *origins)
{
    if (!is_shared_memory(expr)) {
        for (int i = 0; i < expr->count; i++)
            find_origins(expr->operands[i], origins);
        return;
    }
    Expr *indices[MAX_RANK] = {0};
    access_indices(expr, indices);
    for (int d = 0; d < MAX_RANK && indices[d]; d++)
        find_origins(indices[d], origins);
    g_hash_table_add(origins, GINT_TO_POINTER(expr->layout->origin));
}

static isl_set *tile_context(Model *model, const Stage *stage)
{
    Site site = model->outside;
    isl_set *context = isl_set_copy(site.domain);
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        isl_pw_aff *first = affine_value(model, expr_variable(axis->tile_first), &site);
        context = isl_set_intersect(
            context, isl_pw_aff_lt_set(first, affine_value(model, expr_variable(axis->tile_end), &site)));
    }
    return model_keep(model, context);
}

/* An index such as t % 2, which isl bounds only loosely, if every tile uses it; else NULL. */
static Expr *fixed_index(const Grouper *grouper, const Group *group, Expr *index)
{
    Expr *outside = effects_outside_form(grouper->model->effects, index);
    if (!outside || expr_contains(outside, EXPR_ACCESS) || expr_may_trap(outside) || !group->cells)
        return NULL;
    model_renew_budget(grouper->model);
    isl_set *unused = isl_set_subtract(isl_set_copy(grouper->context), isl_set_params(isl_set_copy(group->cells)));
    return set_is_empty(unused) ? outside : NULL;
}

/* What the setup declares one end of an axis to be. */
static Expr *band_bound(const Stage *stage, Variable *bound)
{
    FOR_EACH (Stmt, stmt, stage->setup->statements)
        if (stmt->kind == STMT_DECLARE && stmt->variable == bound && stmt->value &&
            !expr_contains(stmt->value, EXPR_ACCESS))
            return stmt->value;
    return expr_variable(bound);
}

/* Where the tile lies within the band. Boxes are found without this, which keeps their expressions short. */
static __isl_give isl_set *within_band(Model *model, const Stage *stage)
{
    Site site = model->outside;
    isl_set *within = isl_set_copy(site.domain);
    for (const Axis *axis = stage->axes; stage->draft && axis < stage->axes + stage->rank; axis++)
        for (int side = 0; side < 2; side++) {
            Expr *bound = band_bound(stage, side ? axis->end : axis->first);
            if (expr_contains(bound, EXPR_SELECT))
                continue;
            isl_pw_aff *band = affine_value(model, bound, &site);
            isl_pw_aff *tile = affine_value(model, expr_variable(side ? axis->tile_end : axis->tile_first), &site);
            within = isl_set_intersect(within, side ? isl_pw_aff_le_set(tile, band) : isl_pw_aff_ge_set(tile, band));
        }
    return within;
}

static unsigned band_counters_in(const Grouper *grouper, const Access *access, Expr *index)
{
    unsigned counters = 0;
    for (const Loop *loop = access->site.loop; loop; loop = loop->outer)
        if (loop->depth <= grouper->stage->rank && !grouper->stage->parts && loop->stmt->variable &&
            expr_uses(effects_expand(grouper->model->effects, index), loop->stmt->variable))
            counters |= 1U << loop->depth;
    return counters;
}

static Group *group_of(const Grouper *grouper, const Access *access)
{
    Model *model = grouper->model;
    const Array *array = access->expr->layout->array;
    Group *group = IR_NEW(model->ir, Group,
                          .region = {.array = array,
                                     .read = !access->writes,
                                     .written = access->writes,
                                     .follows_data = access->data_depth >= 0,
                                     .origins = ir_list(model->ir)});
    g_ptr_array_add(group->region.origins, GINT_TO_POINTER(access->expr->layout->origin));
    model_renew_budget(model);
    bool is_certain = access->site.doubt < 0 && set_data_depth(access->cells) < 0;
    isl_set *cells = set_projected(isl_set_copy(access->cells), 1, false);
    isl_set *none = model_keep(model, isl_set_empty(isl_space_set_alloc(model->isl, 0, array->rank)));
    group->cells = model_keep(model, isl_set_intersect_params(cells, isl_set_copy(grouper->context)));
    group->written = access->writes ? group->cells : none;
    group->surely_used = is_certain ? group->cells : none;
    group->surely_written = is_certain ? group->written : none;
    Expr *indices[MAX_RANK];
    access_indices(access->expr, indices);
    for (int d = 0; d < array->rank; d++) {
        group->bounds[d] = bounds_of(grouper->bounder, group->cells, d);
        group->fixed[d] = group->bounds[d].loose ? fixed_index(grouper, group, indices[d]) : NULL;
        if (group->fixed[d])
            group->bounds[d] = bounds_at(group->fixed[d]);
        group->stored[d] = group->bounds[d];
        group->counters[d] = band_counters_in(grouper, access, indices[d]);
    }
    return group;
}

static isl_set *united(const Model *model, isl_set *a, isl_set *b)
{
    model_renew_budget(model);
    return model_keep(model, isl_set_coalesce(isl_set_union(isl_set_copy(a), isl_set_copy(b))));
}

static void absorb(const Grouper *grouper, Group *group, const Group *other)
{
    const Array *array = group->region.array;
    for (int d = 0; d < array->rank; d++) {
        group->counters[d] |= other->counters[d];
        if (!group->region.written)
            group->stored[d] = other->stored[d];
        else if (other->region.written)
            bounds_extend(grouper->bounder, &group->stored[d], &other->stored[d]);
        if (!group->fixed[d] || !other->fixed[d] || !expr_equal(group->fixed[d], other->fixed[d]))
            group->fixed[d] = NULL;
    }
    group->region.read |= other->region.read;
    group->region.written |= other->region.written;
    group->region.follows_data |= other->region.follows_data;
    g_ptr_array_extend(group->region.origins, other->region.origins, NULL, NULL);
    for (int d = 0; d < array->rank; d++)
        bounds_extend(grouper->bounder, &group->bounds[d], &other->bounds[d]);
    bool is_sure = group->surely_used == group->cells && other->surely_used == other->cells;
    group->cells = united(grouper->model, group->cells, other->cells);
    group->surely_used = is_sure ? group->cells : united(grouper->model, group->surely_used, other->surely_used);
    group->written = united(grouper->model, group->written, other->written);
    group->surely_written = united(grouper->model, group->surely_written, other->surely_written);
}

static bool may_meet(const Grouper *grouper, isl_set *a, isl_set *b)
{
    model_renew_budget(grouper->model);
    isl_set *both = isl_set_intersect(isl_set_copy(a), isl_set_copy(b));
    return !set_is_empty(isl_set_intersect_params(both, within_band(grouper->model, grouper->stage)));
}

static bool share_an_origin(const Region *a, const Region *b)
{
    for (guint i = 0; i < b->origins->len; i++)
        if (list_has(a->origins, b->origins->pdata[i]))
            return true;
    return false;
}

/* They must be one region if a store through one may be seen through the other, and had better be if they lie together.
 */
static bool belong_together(const Grouper *grouper, const Group *a, const Group *b)
{
    const Array *array = a->region.array;
    if (array != b->region.array)
        return false;
    bool near = true;
    for (int d = 0; d < array->rank; d++)
        near &= a->fixed[d] && b->fixed[d] ? expr_equal(a->fixed[d], b->fixed[d])
                                           : bounds_are_near(grouper->bounder, &a->bounds[d], &b->bounds[d]);
    for (int d = 0; d < array->rank; d++) /* Rows i and j of a triangle are not, though their bounds are tied. */
        near &= !a->counters[d] || !b->counters[d] || (a->counters[d] & b->counters[d]);
    if (near || share_an_origin(&a->region, &b->region))
        return true;
    if (grouper->apart && !(a->region.written && b->region.written))
        return false;
    return (a->region.written && may_meet(grouper, a->written, b->cells)) ||
           (b->region.written && may_meet(grouper, b->written, a->cells));
}

/* What joins a group may bring it within reach of others. */
static void add_group(const Grouper *grouper, Group *group)
{
    g_ptr_array_add(grouper->groups, group);
    for (guint i = 0; i < grouper->groups->len;) {
        Group *other = grouper->groups->pdata[i++];
        if (other == group || !belong_together(grouper, other, group))
            continue;
        absorb(grouper, other, group);
        g_ptr_array_remove(grouper->groups, group);
        group = other;
        i = 0;
    }
}

/* Everything between the least and the greatest index, on each dimension. */
static isl_set *bounding_box(isl_set *cells, int rank)
{
    isl_set *box = isl_set_from_params(isl_set_params(isl_set_copy(cells)));
    for (int d = 0; d < rank; d++) {
        isl_set *values = set_of_dimension(cells, d);
        isl_set *above = isl_set_apply(isl_set_copy(values), isl_map_lex_le(isl_set_get_space(values)));
        isl_set *below = isl_set_apply(isl_set_copy(values), isl_map_lex_ge(isl_set_get_space(values)));
        box = isl_set_flat_product(box, isl_set_coalesce(isl_set_intersect(above, below)));
        isl_set_free(values);
    }
    return box;
}

/* Whether the box of `cells`, whose bounds these are, is certainly stored. */
static bool is_stored_whole(const Grouper *grouper, const Group *group, isl_set *cells, const Bounds *bounds)
{
    const Region *region = &group->region;
    int rank = region->array->rank;
    for (int d = 0; d < rank; d++)
        if (!bounds[d].intervals || bounds[d].loose)
            return false;
    if (!region->written || region->array->summed || !cells)
        return false;
    model_renew_budget(grouper->model);
    /* With no dimension, a box cannot be empty. */
    isl_set *box = rank ? bounding_box(cells, rank) : isl_set_from_params(isl_set_copy(grouper->context));
    return set_is_empty(isl_set_subtract(box, isl_set_copy(group->surely_written)));
}

static Expr *find_uses(const Grouper *grouper, Group *group)
{
    Model *model = grouper->model;
    Region *region = &group->region;
    model_renew_budget(model);
    const Array *array = region->array;
    bool exists = array->rank == 0 || (array->rank == 1 && !array->table && array->extent == EXTENT_EXACT);
    if (!region->read || exists || !group->cells ||
        (group->cells != group->surely_used && isl_set_is_subset(group->cells, group->surely_used) != isl_bool_true))
        return NULL;
    isl_set *element = isl_set_universe(isl_space_set_alloc(model->isl, 0, 0));
    for (int d = 0; d < region->array->rank; d++) {
        region->indices[d] = variable_new(type_index(model->ir), ir_format(model->ir, "index%d", d));
        const Symbol *index = symbol_for_counter(model, expr_variable(region->indices[d]), 0);
        element = isl_set_flat_product(element, isl_set_from_pw_aff(symbol_value(index)));
    }
    isl_set *when = isl_set_params(isl_set_intersect(element, isl_set_copy(group->cells)));
    isl_set *zero = model_keep(model, isl_set_intersect_params(isl_set_from_pw_aff(constant_value(model, 0)), when));
    Interval interval;
    return set_interval(model, zero, 0, grouper->context, &interval) && !interval.loose ? interval.nonempty : NULL;
}

static Sharing find_sharing(const Grouper *grouper, const Group *group, int axis)
{
    const Array *array = group->region.array;
    if (array->summed)
        return SHARING_REDUCED;
    if (group->region.written && grouper->stage->axes[axis].carries)
        return SHARING_CARRIED;
    const Bounds *following = NULL;
    for (int d = 0; d < array->rank; d++) {
        unsigned axes = group->bounds[d].axes;
        if (!(axes & 1U << axis))
            continue;
        if (following || axes != 1U << axis)
            return SHARING_IRREGULAR;
        following = &group->bounds[d];
    }
    if (!following)
        return SHARING_INVARIANT;
    return bounds_are_apart(grouper->bounder, following, axis) ? SHARING_PRIVATE : SHARING_HALO;
}

static Region *finish_region(const Grouper *grouper, Group *group, const GPtrArray *earlier)
{
    Region *region = &group->region;
    int namesakes = 0;
    FOR_EACH (Region, other, earlier)
        namesakes += g_str_equal(other->array->name, region->array->name);
    region->name =
        namesakes ? ir_format(grouper->model->ir, "%s #%d", region->array->name, namesakes + 1) : region->array->name;
    for (int d = 0; d < region->array->rank; d++) {
        bounds_as_expressions(&group->bounds[d], &region->first[d], &region->last[d]);
        if (region->written)
            bounds_as_expressions(&group->stored[d], &region->first_stored[d], &region->last_stored[d]);
    }
    region->written_whole = is_stored_whole(grouper, group, group->cells, group->bounds);
    region->stored_whole =
        region->written_whole || (region->read && is_stored_whole(grouper, group, group->written, group->stored));
    region->uses = find_uses(grouper, group);
    for (int axis = 0; axis < grouper->stage->rank; axis++)
        region->sharing[axis] = find_sharing(grouper, group, axis);
    return region;
}

static Stmt *general_tile(const Stage *stage)
{
    return ((const Version *)stage->versions->pdata[stage->versions->len - 1])->tile;
}

/* Whether the stage's own model knows that of values from outside its loops. */
static bool is_never_below(const Stage *stage, Expr *value, Expr *least)
{
    Model *model = stage->draft->model;
    model_renew_budget(model);
    return is_never_negative(model, expr_subtract(value, least), &model->outside);
}

/* A remainder such as (y + colour) % 2 is bounded tightly only if its operand is known to be a small natural number. */
static GPtrArray *known_signs(Ir *ir, const Stage *stage, const Stmt *tile)
{
    GPtrArray *facts = ir_list(ir);
    bool has_remainders = false;
    FOR_EACH_EXPR (expr, tile)
        has_remainders |= expr_is_binary(expr, OP_REMAINDER) && expr->operands[1]->kind == EXPR_INTEGER;
    if (!has_remainders || !stage->draft)
        return facts;
    Expr *zero = expr_index(ir, 0), *largest = expr_index(ir, INT32_MAX);
    FOR_EACH (Variable, input, stage->inputs)
        if (input->type->kind == TYPE_INTEGER && input->type->is_signed &&
            is_never_below(stage, expr_as_index(expr_variable(input)), zero))
            g_ptr_array_add(facts, expr_binary(OP_GREATER_EQUAL, expr_as_index(expr_variable(input)), zero));
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        if (is_never_below(stage, band_bound(stage, axis->first), zero))
            g_ptr_array_add(facts, expr_binary(OP_GREATER_EQUAL, expr_variable(axis->tile_first), zero));
        if (is_never_below(stage, largest, band_bound(stage, axis->end)))
            g_ptr_array_add(facts, expr_binary(OP_LESS_EQUAL, expr_variable(axis->tile_end), largest));
    }
    return facts;
}

static GPtrArray *find_regions(Ir *ir, const Stage *stage, bool apart)
{
    Stmt *tile = general_tile(stage);
    GHashTable *origins = ir_table(ir);
    FOR_EACH_STMT (stmt, tile)
        FOR_EACH_SLOT (slot, stmt)
            find_origins(*slot, origins);

    Grouper grouper = {.stage = stage,
                       .apart = apart,
                       .model = model_build(model_context(ir), ir, tile, known_signs(ir, stage, tile), false),
                       .groups = ir_list(ir)};
    model_renew_budget(grouper.model);
    grouper.context = tile_context(grouper.model, stage);
    grouper.bounder = bounder_new(grouper.model, stage, grouper.context);
    FOR_EACH (Access, access, grouper.model->accesses)
        if (is_shared_memory(access->expr) &&
            g_hash_table_contains(origins, GINT_TO_POINTER(access->expr->layout->origin)))
            add_group(&grouper, group_of(&grouper, access));

    GPtrArray *regions = ir_list(ir);
    FOR_EACH (Group, group, grouper.groups)
        g_ptr_array_add(regions, finish_region(&grouper, group, regions));
    return regions;
}

GPtrArray *stage_regions(Ir *ir, const Stage *stage)
{
    return find_regions(ir, stage, false);
}

GPtrArray *stage_regions_apart(Ir *ir, const Stage *stage)
{
    return find_regions(ir, stage, true);
}

/* A partial result starts anew in each tile and lane, so what it decides cannot be known ahead. */
static bool can_inspect(Ir *ir, const Stage *stage, const Array *array)
{
    GPtrArray *alone = ir_list(ir);
    g_ptr_array_add(alone, (Array *)array);
    const Stmt *slice = build_inspector(stage->draft, general_tile(stage), alone);
    FOR_EACH (Variable, partial, stage->reductions->partials)
        if (slice && stmt_reads(slice, partial))
            return false;
    return slice;
}

Stmt *tile_inspector(Ir *ir, const Stage *stage, const GPtrArray *regions)
{
    GPtrArray *arrays = ir_list(ir);
    FOR_EACH (Region, region, regions) {
        region->follows_data =
            region->follows_data && stage->rank && stage->draft && can_inspect(ir, stage, region->array);
        if (region->follows_data)
            list_add_once(arrays, (Array *)region->array);
    }
    return arrays->len ? build_inspector(stage->draft, general_tile(stage), arrays) : NULL;
}

const Region *region_of(const GPtrArray *regions, const Expr *access)
{
    if (!is_shared_memory(access))
        return NULL;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        if (region->array == access->layout->array &&
            list_has(region->origins, GINT_TO_POINTER(access->layout->origin)))
            return region;
    }
    g_error("a version of a tile has an access to %s that the general one lacks", access->layout->array->name);
}

const char *sharing_name(Sharing sharing)
{
    static const char *const names[] = {"private", "halo", "invariant", "carried", "reduced", "irregular"};
    return names[sharing];
}
