/* Puts the arrays that a tile declares itself in a device's memory, and finds how much of it they take. */
#include "backends/common/locals.h"

#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "backends/common/views.h"

bool declares_array(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants;
}

static Expr *size_of(const Stmt *declaration)
{
    Expr *bytes = expr_as_index(declaration->value);
    return expr_binary(OP_MAX, bytes, expr_index(bytes->type->ir, 0));
}

void allocate_locals(Stmt *tile, const Allocator *allocator)
{
    FOR_EACH_STMT (block, tile) {
        Variable *first = NULL;
        for (guint i = 0; block->kind == STMT_BLOCK && i < block->statements->len; i++) {
            Stmt *stmt = block->statements->pdata[i];
            if (!declares_array(stmt) || (allocator->spared && list_has(allocator->spared, stmt->variable)))
                continue;
            Variable *object = stmt->variable,
                     *pointer = variable_pointer(object->type->ir, object->element, object->name);
            block->statements->pdata[i] = allocator->allocate(pointer, size_of(stmt));
            stmt_replace(block, object, expr_variable(pointer));
            first = first ? first : pointer;
        }
        if (first)
            stmt_append(block, allocator->release(first));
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
