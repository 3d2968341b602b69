/* Builds loops, branches and local buffers. */
#include "backends/common/pieces.h"

#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "backends/common/vector.h"

enum { BUFFER_ALIGNMENT = 64, MOST_HANDED_ON = 6 };

Stmt *append_loop(Stmt *into, Expr *counter, Expr *first, Expr *end)
{
    return stmt_append(into, stmt_for(counter->variable, first, end, NULL))->body;
}

Stmt *append_strided_loop(Stmt *into, Expr *counter, Expr *first, Expr *end, int64_t stride)
{
    Stmt *loop = stmt_append(into, stmt_for(counter->variable, first, end, NULL));
    loop->step = expr_index(counter->type->ir, stride);
    loop->canonical = stride == 1;
    return loop->body;
}

Stmt *append_branch(Stmt *into, Expr *condition)
{
    return stmt_append(into, stmt_if(condition, NULL, NULL));
}

Expr *new_counter(Ir *ir, const char *name)
{
    return expr_variable(variable_new(type_index(ir), name));
}

Variable *append_buffer(Stmt *into, const char *name, const Type *element, int64_t count)
{
    Variable *buffer = variable_new(type_pointer(element->ir), name);
    buffer->storage = STORAGE_OBJECT;
    buffer->element = element;
    buffer->alignment = BUFFER_ALIGNMENT;
    stmt_append(into, stmt_declare(buffer, expr_index(element->ir, count * element->bytes)));
    return buffer;
}

Expr *buffer_at(const Variable *buffer, Expr *index)
{
    return expr_element(buffer->element, expr_variable((Variable *)buffer), index);
}

const Array *buffer_as_array(Variable *buffer)
{
    return IR_NEW(buffer->type->ir, Array, .name = buffer->name, .element = buffer->element,
                  .base = expr_variable(buffer), .read = true, .written = true);
}

Expr *array_at(const Array *array, Expr *index)
{
    Place place = place_of(expr_element(array->element, array->base, index));
    place.array = array;
    return expr_access(array->element, &place);
}

GPtrArray *numbers_handed_on(Ir *ir, const Stmt *before, const Stmt *later)
{
    GPtrArray *numbers = ir_list(ir);
    GHashTable *declared = stmt_changed(ir, before);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, later)) {
        if (!g_hash_table_contains(declared, variable))
            continue;
        if ((variable->type->kind != TYPE_FLOAT && variable->type->kind != TYPE_INTEGER) || variable->type->bytes > 8)
            return NULL;
        g_ptr_array_add(numbers, variable);
    }
    return numbers->len <= MOST_HANDED_ON ? numbers : NULL;
}

void append_update(Stmt *into, Op op, Expr *target, Expr *value)
{
    stmt_append(into, stmt_assign(target, expr_binary(op, target, value)));
}

Stmt *vector_shape(Ir *ir, int lanes, int widest)
{
    return stmt_evaluate(
        vector_call(VECTOR_SHAPE, type_void(ir), 2, (Expr *[]){expr_index(ir, lanes), expr_index(ir, widest)}));
}
