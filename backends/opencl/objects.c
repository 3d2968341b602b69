/* The arrays that a tile declares. OpenCL has no arrays of variable length and little private memory, so unless they
 * are few and fixed, each work-item gets room for them in global memory. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/locals.h"
#include "backends/opencl/device_stage.h"

enum { MAX_PRIVATE_BYTES = 2048, OBJECT_ALIGNMENT = 64 };

bool follows_pointers(const Stmt *tile)
{
    FOR_EACH_EXPR (expr, tile) {
        const Expr *base = expr->kind == EXPR_ACCESS ? expr->operands[0] : NULL;
        if (base && expr->layout->array && expr->layout->array->local &&
            (base->kind != EXPR_VARIABLE || base->variable->storage != STORAGE_OBJECT))
            return true;
    }
    return false;
}

/* A pointer leads into one address space, so where it may lead to a constant table, that becomes an array too. */
static void copy_tables(Ir *ir, Stmt *tile)
{
    if (!follows_pointers(tile))
        return;
    FOR_EACH_STMT (block, tile)
        for (guint at = 0; block->statements && at < block->statements->len; at++) {
            Stmt *stmt = block->statements->pdata[at];
            if (stmt->kind != STMT_DECLARE || !stmt->variable->constants)
                continue;
            Variable *table = stmt->variable, *object = variable_clone(table);
            object->constants = NULL;
            *stmt = *stmt_declare(object, expr_index(ir, (int64_t)table->constants->len * table->element->bytes));
            stmt_replace(block, table, expr_variable(object));
            for (guint i = 0; i < table->constants->len; i++)
                g_ptr_array_insert(block->statements, (int)++at,
                                   stmt_assign(expr_element(table->element, expr_variable(object), expr_index(ir, i)),
                                               table->constants->pdata[i]));
        }
}

static bool stores_to_shared_memory(const Stmt *stmt, void *unused)
{
    (void)unused;
    const Array *array = stmt->target && stmt->target->kind == EXPR_ACCESS ? stmt->target->layout->array : NULL;
    return array && !array->local;
}

static Stmt *stretch(Expr *most, const Stmt *declaration)
{
    return stmt_assign(most, expr_binary(OP_MAX, most, expr_as_index(declaration->value)));
}

/* What the whole band does to work out the sizes that change from one iteration to the next. NULL if that needs the
 * stage's own results. */
static Stmt *sizing_slice(const DeviceStage *stage, Stmt *tile, const GPtrArray *changing, Expr *most)
{
    Ir *ir = stage->ir;
    const Stage *source = stage->stage;
    FOR_EACH_STMT (block, tile)
        for (guint at = 0; block->statements && at < block->statements->len; at++)
            if (list_has(changing, block->statements->pdata[at])) {
                g_ptr_array_insert(block->statements, (int)at, stretch(most, block->statements->pdata[at]));
                at++;
            }
    stmt_remove(tile, stores_to_shared_memory, NULL);
    Stmt *slice = stmt_duplicate(ir, source->reductions->start);
    stmt_extend(slice, tile);
    for (const Axis *axis = source->axes; axis < source->axes + source->rank; axis++) {
        stmt_replace(slice, axis->tile_first, expr_variable(axis->first));
        stmt_replace(slice, axis->tile_end, expr_variable(axis->end));
    }
    GPtrArray *live = ir_list(ir);
    g_ptr_array_add(live, most->variable);
    drop_dead_code(ir, slice, live);
    FOR_EACH_EXPR (load, slice) {
        const Array *array = load->kind == EXPR_ACCESS ? load->layout->array : NULL;
        if (array && array->written && !array->local)
            return NULL;
    }
    return stmt_copy(ir, slice);
}

const char *measure_objects(DeviceStage *stage)
{
    Ir *ir = stage->ir;
    Stmt *tile = stmt_copy(ir, general_tile(stage->stage)), *sizes = stmt_block(ir);
    copy_tables(ir, tile);
    Expr *most = stmt_let(sizes, "object_bytes", expr_index(ir, 1));
    GHashTable *changed = stmt_changed(ir, tile);
    GPtrArray *changing = ir_list(ir);
    int64_t private_bytes = 0;
    FOR_EACH_STMT (stmt, tile) {
        if (!declares_array(stmt) || is_tile_array(stage->stage, tile, stmt))
            continue;
        private_bytes += stmt->value->kind == EXPR_INTEGER ? stmt->value->integer : MAX_PRIVATE_BYTES + 1;
        if (expr_uses_any(stmt->value, changed) || expr_may_trap(stmt->value))
            g_ptr_array_add(changing, stmt);
        else
            stmt_append(sizes, stretch(most, stmt));
    }
    if (private_bytes <= MAX_PRIVATE_BYTES)
        return NULL;
    Stmt *slice = changing->len ? sizing_slice(stage, tile, changing, most) : stmt_block(ir);
    if (!slice)
        return ir_format(ir, "the size of the local array '%s' cannot be known before the loop",
                         ((Stmt *)changing->pdata[0])->variable->name);
    stmt_append(sizes, slice);
    stmt_append(sizes, stmt_assign(most, rounded_up(most, OBJECT_ALIGNMENT)));
    stmt_extend(stage->stage->setup, sizes);
    stage->object_bytes = most->variable;
    return NULL;
}

void place_objects(const DeviceStage *stage, Stmt *tile)
{
    copy_tables(stage->ir, tile);
    FOR_EACH_STMT (stmt, tile)
        if (stage->object_bytes && declares_array(stmt))
            stmt->value = expr_variable(stage->object_bytes);
}

int count_scratch_objects(const DeviceStage *stage)
{
    int most = 0;
    FOR_EACH (DeviceVersion, version, stage->versions)
        for (Form form = 0; form < FORMS; form++) {
            int count = 0;
            if (version->code[form])
                FOR_EACH_STMT (stmt, version->code[form])
                    count += declares_array(stmt) && stmt->value->kind != EXPR_INTEGER;
            most = MAX(most, count);
        }
    return most;
}
