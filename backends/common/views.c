/* Rewrites a tile's code to use a device's own memory. */
#include "backends/common/views.h"

#include "aecute/ir/walk.h"

typedef struct {
    Ir *ir;
    const GPtrArray *regions;
    const View *views;
} Viewer;

Variable *variable_pointer(Ir *ir, const Type *element, const char *name)
{
    Variable *pointer = variable_new(type_pointer(ir), name);
    pointer->element = element;
    return pointer;
}

View *views_new(Ir *ir, const GPtrArray *regions)
{
    View *views = ir_alloc(ir, regions->len * sizeof *views);
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        views[i].data = variable_pointer(ir, region->array->element, region->name);
        views[i].stored = variable_pointer(ir, type_bool(ir), ir_format(ir, "%s_stored", region->name));
        views[i].origin = variable_new(type_index(ir), ir_format(ir, "%s_origin", region->name));
        for (int d = 0; d + 1 < region->array->rank; d++)
            views[i].pitch[d] = variable_new(type_index(ir), ir_format(ir, "%s_pitch", region->name));
    }
    return views;
}

bool region_is_marked(const Region *region)
{
    return region->written && !region->written_whole;
}

static const View *view_of(const Viewer *viewer, const Region *region)
{
    guint position = 0;
    g_ptr_array_find((GPtrArray *)viewer->regions, region, &position);
    return &viewer->views[position];
}

static const Region *accessed_region(const Viewer *viewer, const Expr *expr)
{
    return expr && expr->kind == EXPR_ACCESS ? region_of(viewer->regions, expr) : NULL;
}

/* From the top down, since the access to a row's table goes with the access to the row. */
static Expr *in_views(const Viewer *viewer, Expr *expr)
{
    const Region *region = accessed_region(viewer, expr);
    if (!region) {
        Expr *operands[expr->count + 1];
        for (int i = 0; i < expr->count; i++)
            operands[i] = in_views(viewer, expr->operands[i]);
        return expr_with_operands(expr, operands);
    }
    const View *view = view_of(viewer, region);
    Expr *indices[MAX_RANK], *position = expr_variable(view->origin);
    access_indices(expr, indices);
    for (int d = 0; d < region->array->rank; d++) {
        Expr *index = in_views(viewer, indices[d]);
        position = expr_add(position, view->pitch[d] ? expr_multiply(index, expr_variable(view->pitch[d])) : index);
    }
    return expr_element(expr->type, expr_variable(view->data), position);
}

/* The mark comes first, while the subscripts still have the values that the store finds. */
static void rewrite_block(const Viewer *viewer, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(viewer->ir);
    FOR_EACH (Stmt, stmt, statements) {
        const Region *stored = accessed_region(viewer, stmt->target);
        FOR_EACH_SLOT (slot, stmt)
            *slot = in_views(viewer, *slot);
        if (stored && region_is_marked(stored)) {
            Expr *marks = expr_variable(view_of(viewer, stored)->stored), *mark = expr_bool(viewer->ir, true);
            stmt_append(block,
                        stmt_assign(expr_element(mark->type, marks, place_of(stmt->target).subscripts[0].index), mark));
        }
        stmt_append(block, stmt);
    }
}

void use_views(Ir *ir, Stmt *tile, const GPtrArray *regions, const View *views)
{
    FOR_EACH_STMT (stmt, tile)
        if (stmt->kind == STMT_BLOCK)
            rewrite_block(&(Viewer){ir, regions, views}, stmt);
}
