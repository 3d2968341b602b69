/* The arrays that a fused tile declares for what its parts hand on. */
#include "aecute/plan/fused_buffers.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/reach.h"

enum { LINE_BYTES = 64 };

typedef struct {
    const Flow *flow;
    Place place; /* with the index of its first element in each subscript */
} Buffer;

static Expr *round_up(Expr *value, int64_t multiple)
{
    Expr *factor = expr_index(value->type->ir, multiple);
    return expr_multiply(expr_binary(OP_FLOOR_DIVIDE, expr_plus(value, multiple - 1), factor), factor);
}

/* The halos of a flow's definers cover all its other uses. */
static Expr *widest_halo(const Flow *flow, int axis, bool before)
{
    Expr *widest = NULL;
    FOR_EACH (Use, use, flow->uses) {
        Expr *halo = (before ? use->member->halo.before : use->member->halo.after)[axis];
        if (use->defines)
            widest = !widest || expr_equal(widest, halo) ? halo : expr_binary(OP_MAX, widest, halo);
    }
    return widest;
}

/* In a cache, the tile's own first column starts a line, and a row is an odd number of lines, so that the rows of a
 * window fall into different sets. */
static void fit_to_lines(int64_t bytes, Expr *own, Expr *after, Expr **before, Expr **length)
{
    int64_t line = MAX(LINE_BYTES / bytes, 1);
    *before = round_up(*before, line);
    *length = expr_plus(round_up(expr_plus(expr_add(expr_add(*before, own), after), -line), 2 * line), line);
}

void add_buffer(Buffers *buffers, const Flow *flow)
{
    Ir *ir = flow->shape->type->ir;
    const Array *array = flow_array(flow);
    Variable *data = variable_new(type_pointer(ir), ir_format(ir, "%s_tile", array->name));
    data->storage = STORAGE_OBJECT;
    data->element = array->element;
    Array *local = IR_NEW(ir, Array, .name = array->name, .element = array->element, .base = expr_variable(data),
                          .rank = array->rank, .read = true, .written = true, .local = true);
    Buffer *buffer = IR_NEW(ir, Buffer, flow, {.base = local->base, .rank = array->rank, .array = local});
    Expr *count = expr_index(ir, 1), *pitch = count, *zero = expr_index(ir, 0);
    int64_t bytes = array->element->bytes;
    for (int d = array->rank; d-- > 0;) {
        const Dimension *dimension = &flow->dimensions[d];
        Expr *first = zero;
        Subscript *subscript = &buffer->place.subscripts[d];
        *subscript = (Subscript){NULL, pitch, zero, bytes};
        local->strides[d] = subscript_stride(subscript);
        if (dimension->axis >= 0) {
            const Axis *axis = &buffers->stage->axes[dimension->axis];
            Expr *own = expr_subtract(expr_variable(axis->tile_end), expr_variable(axis->tile_first));
            Expr *before = widest_halo(flow, dimension->axis, true), *after = widest_halo(flow, dimension->axis, false);
            Expr *length = expr_add(own, expr_add(before, after));
            if (buffers->style == FUSE_CACHED && dimension->axis == buffers->stage->rank - 1)
                fit_to_lines(array->element->bytes, own, after, &before, &length);
            first = expr_subtract(expr_variable(axis->tile_first), before);
            count = expr_multiply(count, length);
            pitch = dimension->axis ? stmt_let(buffers->declarations, ir_format(ir, "%s_pitch", array->name), count)
                                    : count;
        }
        subscript->index = expr_plus(expr_multiply(expr_index(ir, dimension->scale), first), dimension->offset);
        bytes *= dimension->scale;
    }
    stmt_append(buffers->declarations, stmt_declare(data, expr_multiply(count, expr_index(ir, bytes))));
    g_ptr_array_add(buffers->list, buffer);
}

/* Whether an element is among those that the use's definer stores. */
static Expr *is_defined(const Use *use, const Expr *access)
{
    Expr *inside = expr_bool(access->type->ir, true);
    for (int d = 0; d < use->array->rank; d++)
        for (int end = 0; end < 2; end++)
            if (use->overreaches[d][end])
                inside = expr_and(inside, expr_binary(end ? OP_LESS : OP_GREATER_EQUAL, index_on(access, d),
                                                      defined_bound(use->definer, d, end)));
    return inside;
}

static Expr *in_buffer(const Buffer *buffer, const Expr *access)
{
    Place place = buffer->place;
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = expr_subtract(index_on(access, d), place.subscripts[d].index);
    return expr_at(expr_access(access->type, &place), access->at);
}

static Expr *redirect(Expr *expr, void *context)
{
    const Buffers *buffers = context;
    const Array *array = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(buffers->merged, expr->layout->array) : NULL;
    if (!array)
        return expr;
    Place place = place_of(expr);
    place.array = array;
    Expr *in_memory = expr_at(expr_access(expr->type, &place), expr->at);
    FOR_EACH (Buffer, buffer, buffers->list)
        FOR_EACH (Use, use, buffer->flow->uses)
            if (use->array == expr->layout->array)
                return expr_select(is_defined(use, expr), in_buffer(buffer, expr), in_memory);
    return in_memory;
}

void redirect_to_buffers(const Buffers *buffers, Stmt *code)
{
    stmt_rewrite(code, redirect, (void *)buffers);
}
