/* Has a tile reach its arrays through the device's buffers, rather than through the host's pointers. */
#include "aecute/ir/walk.h"
#include "backends/common/views.h"
#include "backends/opencl/device_stage.h"

static ArrayUse *use_of(const DeviceStage *stage, const Array *array)
{
    guint position = 0;
    g_ptr_array_find(stage->stage->arrays, array, &position);
    return &stage->uses[position];
}

static int add_view(DeviceStage *stage, const Type *element, const char *name)
{
    Variable *pointer = variable_pointer(stage->ir, element, name);
    set_space(stage, pointer, "__global");
    g_ptr_array_add(stage->views, pointer);
    return (int)stage->views->len - 1;
}

static bool share_a_base(const Array *a, const Array *b)
{
    return !a->hoisted && !b->hoisted && a->table == b->table && (a->table || expr_equal(a->base, b->base));
}

/* The members of one struct share a view. */
static Expr *view_of(DeviceStage *stage, const Array *array)
{
    ArrayUse *use = use_of(stage, array);
    const Type *element = array->table ? NULL : array->element;
    FOR_EACH (Array, other, stage->stage->arrays)
        if (share_a_base(array, other)) {
            use->view = MAX(use->view, use_of(stage, other)->view);
            element = other->element == element ? element : NULL;
        }
    if (use->view < 0)
        use->view = add_view(stage, element, (array->table ? array->table : array)->base->variable->name);
    return expr_variable(stage->views->pdata[use->view]);
}

/* The distance in bytes from the start of the buffer to the base of a row. */
static Subscript row_subscript(DeviceStage *stage, const Array *table, Expr *row)
{
    Ir *ir = stage->ir;
    ArrayUse *use = use_of(stage, table);
    if (use->row_view < 0)
        use->row_view = add_view(stage, type_index(ir), ir_format(ir, "%s_rows", table->base->variable->name));
    Expr *base = expr_variable(stage->views->pdata[use->row_view]);
    Array offsets = {.name = table->name, .element = type_index(ir), .rank = 1, .read = true};
    Place place = place_of(expr_element(offsets.element, base, row));
    place.array = ir_intern(ir, ir_format(ir, "offsets %d", base->variable->id), &offsets, sizeof offsets);
    return (Subscript){expr_access(offsets.element, &place), expr_index(ir, 1), expr_index(ir, 0), 1};
}

/* From the top down, since the access to a row's table goes with the access to the row. */
static Expr *in_buffers(DeviceStage *stage, Expr *expr)
{
    const Array *array = expr->kind == EXPR_ACCESS ? expr->layout->array : NULL;
    if (!array || array->local) {
        Expr *operands[expr->count + 1];
        for (int i = 0; i < expr->count; i++)
            operands[i] = in_buffers(stage, expr->operands[i]);
        return expr_with_operands(expr, operands);
    }
    Place own = place_of(expr), place = own;
    Expr *indices[MAX_RANK];
    access_indices(expr, indices);
    place.base = view_of(stage, array);
    place.rank = array->rank;
    for (int d = 0, skipped = array->table != NULL; d < array->rank; d++) {
        Expr *index = in_buffers(stage, indices[d]);
        if (d < skipped) {
            place.subscripts[d] = row_subscript(stage, array->table, index);
            continue;
        }
        place.subscripts[d] = own.subscripts[d - skipped];
        place.subscripts[d].index = index;
    }
    return expr_access(expr->type, &place);
}

void use_buffers(DeviceStage *stage, Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile)
        FOR_EACH_SLOT (slot, stmt)
            *slot = in_buffers(stage, *slot);
}
