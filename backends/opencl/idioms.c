/* Pieces of IR that the shapes share. */
#include "aecute/ir/walk.h"
#include "backends/common/views.h"
#include "backends/common/wavefront_block.h"
#include "backends/opencl/device_stage.h"

void set_space(const DeviceStage *stage, Variable *pointer, const char *space)
{
    g_hash_table_insert(stage->spaces, pointer, (char *)space);
}

Expr *device_index(Ir *ir, const char *name, int number)
{
    return expr_call(type_index(ir), name, 1, (Expr *[]){expr_integer(type_integer(ir, 4, true), number)});
}

Stmt *device_effect(Ir *ir, const char *name)
{
    return stmt_evaluate(expr_call(type_void(ir), name, 0, NULL));
}

bool is_device_effect(const Stmt *stmt, const char *name)
{
    return stmt->kind == STMT_EVALUATE && stmt->value->kind == EXPR_CALL && g_str_equal(stmt->value->function, name);
}

Stmt *general_tile(const Stage *stage)
{
    return ((const Version *)stage->versions->pdata[stage->versions->len - 1])->tile;
}

Stmt *band_loop(Stmt *tile, int axis)
{
    Stmt *loop = tile->statements->pdata[0];
    return axis ? band_loop(loop->body, axis - 1) : loop;
}

bool is_rectangular(const Stmt *loop, const Axis *axis)
{
    return expr_is_variable(loop->value, axis->tile_first) && expr_is_variable(loop->limit, axis->tile_end);
}

Stmt *strided_for(Variable *counter, Expr *first, Expr *end, Expr *step, Stmt *body)
{
    Stmt *loop = stmt_for(counter, first, end, body);
    loop->step = step;
    loop->canonical = false;
    return loop;
}

Stmt *as_share(const DeviceStage *stage, Stmt *code)
{
    const Reductions *reductions = stage->stage->reductions;
    return reductions->partials->len ? reductions_share(stage->ir, reductions, stmt_as_block(stage->ir, code)) : code;
}

const Region *accessed_region(const DeviceStage *stage, const Expr *expr)
{
    bool is_shared = expr->kind == EXPR_ACCESS && list_has(stage->stage->arrays, expr->layout->array);
    return is_shared ? region_of(stage->regions, expr) : NULL;
}

Expr *access_at(const Expr *example, Expr *const *indices)
{
    Place place = place_of(example);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = indices[d];
    return expr_access(example->type, &place);
}

Expr *rounded_up(Expr *bytes, int alignment)
{
    return expr_binary(OP_BIT_AND, expr_plus(bytes, alignment - 1), expr_index(bytes->type->ir, -alignment));
}

Expr *private_array(const Type *element, const char *name, int64_t count, Stmt *into)
{
    Variable *array = variable_pointer(element->ir, element, name);
    array->storage = STORAGE_OBJECT;
    stmt_append(into, stmt_declare(array, expr_index(element->ir, count * element->bytes)));
    return expr_variable(array);
}

Stmt *counting_loop(Ir *ir, const char *name, int64_t count, Stmt *into)
{
    return stmt_append(into,
                       stmt_for(variable_new(type_index(ir), name), expr_index(ir, 0), expr_index(ir, count), NULL));
}

Expr *local_array(const DeviceStage *stage, LocalBytes *taken, const Type *element, const char *name, LocalBytes bytes,
                  Stmt *into)
{
    enum { ALIGNMENT = 8 };
    Ir *ir = stage->ir;
    Variable *pointer = variable_pointer(ir, element, name);
    set_space(stage, pointer, "__local");
    Expr *offset = expr_plus(expr_multiply(device_index(ir, "ae_items", 0), expr_index(ir, taken->each)), taken->fixed);
    stmt_append(into, stmt_declare(pointer, offset));
    taken->fixed += (bytes.fixed + ALIGNMENT - 1) & -ALIGNMENT;
    taken->each += (bytes.each + ALIGNMENT - 1) & -ALIGNMENT;
    return expr_variable(pointer);
}

Expr *local_memory(Ir *ir)
{
    return expr_call(type_pointer(ir), "ae_local_memory", 0, NULL);
}

bool is_local_memory(const Expr *pointer)
{
    return expr_equal(pointer, local_memory(pointer->type->ir));
}

Expr *element_at(Expr *array, Expr *index)
{
    return expr_element(array->variable->element, array, index);
}

void declare_from_arrays(Stmt *into, const GPtrArray *variables, const GPtrArray *arrays, Expr *index)
{
    for (guint i = 0; i < variables->len; i++)
        stmt_append(into, stmt_declare(variables->pdata[i], element_at(arrays->pdata[i], index)));
}

void store_in_arrays(Stmt *into, const GPtrArray *variables, const GPtrArray *arrays, Expr *index)
{
    for (guint i = 0; i < variables->len; i++)
        stmt_append(into, stmt_assign(element_at(arrays->pdata[i], index), expr_variable(variables->pdata[i])));
}

const Expr *stored_by(const Stmt *stmt)
{
    if (is_device_effect(stmt, "ae_add") || is_device_effect(stmt, "ae_raise"))
        return stmt->value->operands[0];
    return stmt->target && stmt->target->kind == EXPR_ACCESS ? stmt->target : NULL;
}
