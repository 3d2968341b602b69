/* Copies the regions that a group's work-items share into local memory. */
#include "aecute/ir/walk.h"
#include "backends/opencl/dense_copy.h"

enum { REGION_ALIGNMENT = 16 };

typedef struct {
    const DeviceStage *stage;
    const Region *region;
    const Copy *copy;
} Redirection;

static Expr *in_copy(Expr *expr, void *context)
{
    const Redirection *to = context;
    return accessed_region(to->stage, expr) == to->region ? copy_element(to->copy, expr) : expr;
}

bool can_be_staged(const Region *region)
{
    return region->array->rank && !region->array->written && !region->array->table;
}

Staging staging_new(Ir *ir)
{
    return (Staging){stmt_block(ir), stmt_block(ir), stmt_block(ir), expr_index(ir, 0),
                     expr_variable(variable_new(type_bool(ir), "fits"))};
}

void stage_box(const DeviceStage *stage, Staging *staging, const Region *region, Expr *const *first, Expr *const *last,
               Stmt *user)
{
    Ir *ir = stage->ir;
    Expr *example = NULL, *element;
    FOR_EACH_EXPR (expr, user)
        example = !example && accessed_region(stage, expr) == region ? expr : example;
    if (!example)
        return;
    const Copy *copy = copy_new(region->array, "local", first, last, staging->sizes);
    set_space(stage, copy->data->variable, "__local");
    stmt_append(staging->pointers, stmt_declare(copy->data->variable, staging->bytes));
    Expr *bytes = rounded_up(copy_bytes(copy), REGION_ALIGNMENT);
    staging->bytes = stmt_let(staging->sizes, "staged_bytes", expr_add(staging->bytes, bytes));

    /* Adjacent work-items load adjacent elements. */
    Expr *columns = device_index(ir, "ae_items", 0);
    Expr *item = expr_add(expr_multiply(device_index(ir, "ae_item", 1), columns), device_index(ir, "ae_item", 0));
    Stmt *loop = copy_loop(copy, item, expr_multiply(device_index(ir, "ae_items", 1), columns), example, &element);
    stmt_append(loop->body, stmt_assign(copy_element(copy, element), element));
    stmt_append(staging->fill, loop);
    stmt_rewrite(user, in_copy, &(Redirection){stage, region, copy});
}

bool is_reused(const DeviceStage *stage, const Region *region)
{
    int axes[] = {stage->column_axis, stage->row_axis};
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++)
        if (axes[i] >= 0 && (region->sharing[axes[i]] == SHARING_HALO || region->sharing[axes[i]] == SHARING_INVARIANT))
            return true;
    return false;
}

bool has_box(const Region *region)
{
    for (int d = 0; d < region->array->rank; d++)
        if (!region->first[d] || !region->last[d] || expr_contains(region->first[d], EXPR_ACCESS) ||
            expr_contains(region->last[d], EXPR_ACCESS))
            return false;
    return true;
}

Staging stage_regions_of_tile(const DeviceStage *stage, Stmt *tile)
{
    Staging staging = staging_new(stage->ir);
    FOR_EACH (Region, region, stage->regions)
        if (can_be_staged(region) && is_reused(stage, region) && has_box(region))
            stage_box(stage, &staging, region, region->first, region->last, tile);
    return staging;
}

Stmt *staging_code(Ir *ir, const Staging *staging)
{
    Stmt *code = stmt_duplicate(ir, staging->sizes);
    Expr *room = expr_call(type_index(ir), "ae_staging_room", 0, NULL);
    stmt_append(code, stmt_declare(staging->fits->variable, expr_binary(OP_LESS_EQUAL, staging->bytes, room)));
    stmt_extend(code, staging->pointers);
    stmt_append(code, stmt_if(staging->fits, staging->fill, NULL))->reason = "Load into local memory";
    stmt_append(code, device_effect(ir, "ae_barrier"));
    return code;
}
