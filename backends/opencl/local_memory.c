/* Copies the regions that a group's work-items share into local memory. */
#include "aecute/ir/walk.h"
#include "backends/common/views.h"
#include "backends/opencl/device_stage.h"

enum { REGION_ALIGNMENT = 16 };

/* A dense copy of a region's box. */
typedef struct {
    const DeviceStage *stage;
    const Region *region;
    Expr *data, *first[MAX_RANK], *count[MAX_RANK], *pitch[MAX_RANK];
} Copy;

static bool is_reused_along(const Region *region, int axis)
{
    return axis >= 0 && (region->sharing[axis] == SHARING_HALO || region->sharing[axis] == SHARING_INVARIANT);
}

static bool is_worth_staging(const DeviceStage *stage, const Region *region)
{
    const Array *array = region->array;
    for (int d = 0; d < array->rank; d++)
        if (!region->first[d] || !region->last[d] || expr_contains(region->first[d], EXPR_ACCESS) ||
            expr_contains(region->last[d], EXPR_ACCESS))
            return false;
    return array->rank && !array->written && !array->table &&
           (is_reused_along(region, stage->column_axis) || is_reused_along(region, stage->row_axis));
}

static Expr *named(Stmt *block, const Region *region, const char *what, Expr *value)
{
    return stmt_let(block, ir_format(value->type->ir, "%s_%s", region->array->name, what), value);
}

/* Within the array's box, which is all that the buffer has; and empty if the array is absent. Returns its bytes. */
static Expr *declare_box(Copy *copy, Stmt *sizes)
{
    Ir *ir = copy->stage->ir;
    const Region *region = copy->region;
    const Array *array = region->array;
    Expr *zero = expr_index(ir, 0), *elements = expr_index(ir, 1);
    for (int d = array->rank - 1; d >= 0; d--) {
        copy->first[d] =
            named(sizes, region, "from", expr_binary(OP_MAX, region->first[d], expr_variable(array->first[d])));
        Expr *last = expr_binary(OP_MIN, region->last[d], expr_variable(array->last[d]));
        Expr *count = expr_binary(OP_MAX, expr_plus(expr_subtract(last, copy->first[d]), 1), zero);
        if (array->base->variable->storage != STORAGE_OBJECT)
            count = expr_select(expr_convert(type_bool(ir), array->base), count, zero);
        copy->count[d] = named(sizes, region, "count", count);
        copy->pitch[d] = elements;
        elements = expr_multiply(elements, copy->count[d]);
    }
    Expr *bytes = expr_multiply(elements, expr_index(ir, array->element->bytes));
    return expr_binary(OP_BIT_AND, expr_plus(bytes, REGION_ALIGNMENT - 1), expr_index(ir, -REGION_ALIGNMENT));
}

static Expr *in_copy(Expr *expr, void *context)
{
    const Copy *copy = context;
    if (accessed_region(copy->stage, expr) != copy->region)
        return expr;
    Place place = place_of(expr), local = {.base = copy->data, .rank = place.rank};
    for (int d = 0; d < place.rank; d++)
        local.subscripts[d] = (Subscript){expr_subtract(place.subscripts[d].index, copy->first[d]), copy->pitch[d],
                                          expr_index(copy->stage->ir, 0), expr->type->bytes};
    return expr_access(expr->type, &local);
}

/* Adjacent work-items load adjacent elements. */
static Stmt *fill_copy(Copy *copy, const Expr *example)
{
    Ir *ir = copy->stage->ir;
    int rank = copy->region->array->rank;
    Expr *indices[MAX_RANK];
    for (int d = 0; d < rank; d++)
        indices[d] = expr_variable(variable_new(type_index(ir), "at"));
    Expr *element = access_at(example, indices);
    Stmt *loops = stmt_assign(in_copy(element, copy), element);
    for (int d = rank - 1; d >= 0; d--) {
        int dimension = rank - 1 - d;
        Expr *item = dimension < 2 ? device_index(ir, "ae_item", dimension) : expr_index(ir, 0);
        Expr *items = dimension < 2 ? device_index(ir, "ae_items", dimension) : expr_index(ir, 1);
        if (rank == 1) {
            item = expr_add(expr_multiply(device_index(ir, "ae_item", 1), items), item);
            items = expr_multiply(items, device_index(ir, "ae_items", 1));
        }
        loops = strided_for(indices[d]->variable, expr_add(copy->first[d], item),
                            expr_add(copy->first[d], copy->count[d]), items, loops);
    }
    return loops;
}

static Expr *first_access(const DeviceStage *stage, const Stmt *tile, const Region *region)
{
    FOR_EACH_EXPR (expr, tile)
        if (accessed_region(stage, expr) == region)
            return expr;
    return NULL;
}

Stmt *stage_in_local_memory(DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    Stmt *sizes = stmt_block(ir), *fill = stmt_block(ir);
    Expr *used = expr_index(ir, 0);
    FOR_EACH (Region, region, stage->regions) {
        Expr *example = is_worth_staging(stage, region) ? first_access(stage, tile, region) : NULL;
        if (!example)
            continue;
        Variable *data = variable_pointer(ir, region->array->element, ir_format(ir, "%s_local", region->array->name));
        set_space(stage, data, "__local");
        Copy copy = {stage, region, .data = expr_variable(data)};
        stmt_append(fill, stmt_declare(data, used));
        used = stmt_let(sizes, "staged_bytes", expr_add(used, declare_box(&copy, sizes)));
        stmt_append(fill, fill_copy(&copy, example));
        stmt_rewrite(tile, in_copy, &copy);
    }
    if (stmt_is_empty(fill))
        return NULL;
    version->staging_sizes = sizes;
    version->staged_bytes = used;
    return fill;
}
