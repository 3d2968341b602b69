/* Rewrites a tile's code to use the PE's own memory. */
#include "backends/fabric/views.h"

#include "aecute/ir/walk.h"
#include "backends/fabric/dialect.h"

typedef struct {
    Ir *ir;
    const GPtrArray *regions;
    const View *views;
} Viewer;

static Variable *pointer_to(Ir *ir, const Type *element, const char *name)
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
        views[i].data = pointer_to(ir, region->array->element, region->name);
        views[i].stored = pointer_to(ir, type_bool(ir), ir_format(ir, "%s_stored", region->name));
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

static bool declares_array(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants;
}

static Expr *size_of(const Stmt *declaration)
{
    Expr *bytes = expr_as_index(declaration->value);
    return expr_binary(OP_MAX, bytes, expr_index(bytes->type->ir, 0));
}

void allocate_locals(Stmt *tile)
{
    FOR_EACH_STMT (block, tile) {
        Variable *first = NULL;
        for (guint i = 0; block->kind == STMT_BLOCK && i < block->statements->len; i++) {
            Stmt *stmt = block->statements->pdata[i];
            if (!declares_array(stmt))
                continue;
            Variable *object = stmt->variable, *pointer = pointer_to(object->type->ir, object->element, object->name);
            block->statements->pdata[i] = stmt_allocate(pointer, size_of(stmt));
            stmt_replace(block, object, expr_variable(pointer));
            first = first ? first : pointer;
        }
        if (first)
            stmt_append(block, stmt_release(first));
    }
}

static bool is_known(const Expr *expr, GHashTable *known)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_VARIABLE && !g_hash_table_contains(known, part->variable))
            return false;
    return !expr_may_trap(expr);
}

static Expr *array_bytes(Ir *ir, const Stmt *stmt, GHashTable *known, bool *more)
{
    Expr *own = expr_index(ir, 0), *nested = own;
    if (stmt->body)
        nested = array_bytes(ir, stmt->body, known, more);
    if (stmt->otherwise)
        nested = expr_binary(OP_MAX, nested, array_bytes(ir, stmt->otherwise, known, more));
    for (guint i = 0; stmt->kind == STMT_BLOCK && i < stmt->statements->len; i++) {
        const Stmt *inner = stmt->statements->pdata[i];
        Expr *within = array_bytes(ir, inner, known, more);
        if (!expr_is_integer(within, 0))
            nested = expr_is_integer(nested, 0) ? within : expr_binary(OP_MAX, nested, within);
        if (declares_array(inner) && is_known(inner->value, known))
            own = expr_add(own, size_of(inner));
        else if (declares_array(inner))
            *more = true;
    }
    return expr_add(own, nested);
}

Expr *local_bytes(Ir *ir, const Stmt *tile, GHashTable *known, bool *more)
{
    GPtrArray *tables = ir_list(ir);
    int64_t table_bytes = 0;
    FOR_EACH_EXPR (expr, tile) {
        Place place = expr->kind == EXPR_ACCESS ? place_of(expr) : (Place){0};
        Variable *base = place.base && place.base->kind == EXPR_VARIABLE ? place.base->variable : NULL;
        if (base && base->constants && (!place.array || place.array->local) && !list_has(tables, base->constants)) {
            g_ptr_array_add(tables, base->constants);
            table_bytes += (int64_t)base->constants->len * base->element->bytes;
        }
    }
    return expr_plus(array_bytes(ir, tile, known, more), table_bytes);
}
