/* Lowers the vectoriser's code to one PE operation for each of its own. Scalars and loads are operands where they are,
 * and an operation writes straight to its destination, so only intermediate results need blocks of their own. */
#include "backends/fabric/blocks.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/vector_varying.h"
#include "backends/common/views.h"

typedef struct {
    Expr *value;  /* in the lane at hand */
    bool strided; /* its innermost stride is not 1 */
} Operand;

typedef struct {
    Ir *ir;
    const Block *block;
    const Lanes *lanes;
    Stmt *out;
    GPtrArray *blocks;        /* Variable: all that need allocating */
    GPtrArray *spare, *taken; /* of those, the ones for intermediate results */
    GHashTable *operands;     /* a varying Variable to its Operand */
    GHashTable *assigned;     /* variables after their declaration, and the bases of stores */
} Lowering;

static void compute(Lowering *lowering, Operand target, Expr *vector);
static void lower_stmt(Lowering *lowering, const Stmt *stmt);

static Variable *new_block(Lowering *lowering, const Type *element, const char *name)
{
    Variable *block = variable_pointer(lowering->ir, element, name);
    g_ptr_array_add(lowering->blocks, block);
    return block;
}

static Operand whole_block(const Lowering *lowering, Variable *block)
{
    return (Operand){expr_element(block->element, expr_variable(block), lowering->block->lane), false};
}

/* It is free again after the present statement. */
static Operand temporary(Lowering *lowering, const Type *element)
{
    Variable *block = NULL;
    FOR_EACH (Variable, spare, lowering->spare)
        if (spare->element == element)
            block = spare;
    if (!g_ptr_array_remove(lowering->spare, block))
        block = new_block(lowering, element, "temporary");
    g_ptr_array_add(lowering->taken, block);
    return whole_block(lowering, block);
}

/* Frees the temporaries that were taken after the first `kept`. */
static void free_temporaries(Lowering *lowering, guint kept)
{
    while (lowering->taken->len > kept)
        g_ptr_array_add(lowering->spare, g_ptr_array_steal_index(lowering->taken, lowering->taken->len - 1));
}

/* A constant, or a variable that keeps the value. */
static Expr *settled(Lowering *lowering, const char *name, Expr *scalar)
{
    bool changes = scalar->kind == EXPR_VARIABLE && g_hash_table_contains(lowering->assigned, scalar->variable);
    return scalar->count || changes ? stmt_let(lowering->out, name, scalar) : scalar;
}

static Expr *offset_along(const Lowering *lowering, int axis)
{
    return axis == lowering->lanes->axes - 1 ? lowering->block->column : lowering->block->row;
}

/* The elements of a load or a store. */
static Operand memory_operand(Lowering *lowering, const Expr *access)
{
    Place place = place_of(access);
    Subscript *only = &place.subscripts[0];
    bool in_elements = place.rank == 1 && !place.offset && expr_is_integer(subscript_stride(only), access->type->bytes);
    Expr *first = in_elements ? only->index : place_byte_offset(&place), *step = NULL;
    Expr *position = settled(lowering, "first", first);
    for (int axis = 0; axis < lowering->lanes->axes; axis++) {
        step = index_step(first, lowering->lanes->counters[axis]);
        position = expr_add(position, expr_multiply(offset_along(lowering, axis), settled(lowering, "step", step)));
    }
    Subscript subscript = {position, expr_index(lowering->ir, 1), expr_index(lowering->ir, 0),
                           in_elements ? access->type->bytes : 1};
    return (Operand){expr_access(access->type, &(Place){.base = place.base, .rank = 1, .subscripts = {subscript}}),
                     !expr_is_integer(step, in_elements ? 1 : access->type->bytes)};
}

static bool is_plain_load(const Expr *vector)
{
    return vector_op(vector) == VECTOR_LOAD && vector_is_all(vector->operands[0]);
}

static bool is_operand(const Expr *vector)
{
    return vector->kind == EXPR_VARIABLE || vector_op(vector) == VECTOR_SPLAT || is_plain_load(vector);
}

static Operand operand(Lowering *lowering, Expr *vector)
{
    if (vector->kind == EXPR_VARIABLE)
        return *(Operand *)g_hash_table_lookup(lowering->operands, vector->variable);
    if (vector_op(vector) == VECTOR_SPLAT)
        return (Operand){settled(lowering, "scalar", vector->operands[0]), false};
    if (is_plain_load(vector))
        return memory_operand(lowering, vector->operands[1]);
    Operand result = temporary(lowering, vector->type->lane);
    compute(lowering, result, vector);
    return result;
}

/* `model` is the operation as it is charged. */
static void emit(Lowering *lowering, Expr *mask, Operand target, Operand value, const Expr *model)
{
    Cost cost = operation_cost(model);
    VectorOperation operation = {mask, target.value, value.value, cost == COST_FREE ? COST_SCALAR : cost,
                                 target.strided || value.strided ? WIDTH_SINGLE : operation_width(model)};
    stmt_append(lowering->out, stmt_vector(lowering->block, &operation));
}

static Expr *resolve_lane(Expr *expr, void *lowering)
{
    if (vector_op(expr) != VECTOR_LANE)
        return expr;
    Expr *vector = expr->operands[0];
    if (vector_op(vector) == VECTOR_OFFSETS)
        return expr_convert(expr->type, offset_along(lowering, (int)vector->operands[0]->integer));
    return operand(lowering, vector).value;
}

/* Gives `code` a variable of its own in place of one of the block's. */
static Variable *take_over(Stmt *code, const Expr *position, const char *name)
{
    Variable *own = variable_new(position->type, name);
    stmt_replace(code, position->variable, expr_variable(own));
    return own;
}

/* Runs the scalar `code`, which it takes over, in each lane of `mask`. */
static void for_each_lane(Lowering *lowering, Expr *mask, Stmt *code)
{
    const Block *block = lowering->block;
    if (!vector_is_all(mask))
        code = stmt_if(operand(lowering, mask).value, code, NULL);
    code = stmt_as_block(lowering->ir, code);
    stmt_rewrite(code, resolve_lane, lowering);
    if (lowering->lanes->axes == 1)
        stmt_replace(code, block->lane->variable, block->column);
    Variable *lane = take_over(code, block->lane, "lane");
    Variable *row = take_over(code, block->row, "row"), *column = take_over(code, block->column, "column");
    if (lowering->lanes->axes == 2) {
        Expr *position = expr_add(expr_multiply(expr_variable(row), block->columns), expr_variable(column));
        stmt_replace(code, lane, position);
    }
    code = stmt_for(column, block->part[FIRST_COLUMN], block->part[END_COLUMN], code);
    stmt_append(lowering->out,
                lowering->lanes->axes == 1 ? code : stmt_for(row, block->part[FIRST_ROW], block->part[END_ROW], code));
}

static Expr *zero_of(const Type *type)
{
    return expr_convert(type, expr_index(type->ir, 0));
}

/* The operation on scalars, defined for whatever idle lanes hold. */
static Expr *harmless(const Expr *vector, Expr **operands)
{
    Expr node = *vector;
    const Type *type = node.type = vector->type->lane;
    node.operands = operands;
    if (type->kind != TYPE_INTEGER || vector->kind == EXPR_SELECT || vector->kind == EXPR_CONVERT)
        return expr_node(node);
    const Type *wrapping = type_integer(type->ir, type->bytes, false);
    if (vector->kind == EXPR_CALL) /* abs */
        return expr_select(expr_binary(OP_LESS, operands[0], zero_of(type)),
                           expr_convert(type, expr_unary(OP_NEGATE, expr_convert(wrapping, operands[0]))), operands[0]);
    if (node.op == OP_SHIFT_LEFT || node.op == OP_SHIFT_RIGHT)
        operands[1] = expr_binary(OP_BIT_AND, operands[1], expr_integer(operands[1]->type, 8 * type->bytes - 1));
    if (node.op != OP_NEGATE && node.op != OP_SHIFT_LEFT && (node.op < OP_ADD || node.op > OP_MULTIPLY))
        return expr_node(node);
    for (int i = 0; i < (node.op == OP_SHIFT_LEFT ? 1 : node.count); i++)
        operands[i] = expr_convert(wrapping, operands[i]);
    node.type = wrapping;
    return expr_convert(type, expr_node(node));
}

/* An integer's promotion, and a further conversion of that, are one operation. */
static Expr *without_promotion(Expr *vector, int i)
{
    Expr *inner = vector->operands[i];
    bool promotes = vector->kind == EXPR_CONVERT && inner->kind == EXPR_CONVERT && type_is_integral(inner->type) &&
                    type_is_integral(inner->operands[0]->type) && type_contains(inner->type, inner->operands[0]->type);
    return promotes ? inner->operands[0] : inner;
}

static void compute_operation(Lowering *lowering, Operand target, Expr *vector)
{
    Expr **operands = ir_alloc(lowering->ir, vector->count * sizeof *operands);
    bool strided = false;
    for (int i = 0; i < vector->count; i++) {
        Operand input = operand(lowering, without_promotion(vector, i));
        operands[i] = input.value;
        strided |= input.strided;
    }
    emit(lowering, NULL, target, (Operand){harmless(vector, operands), strided}, vector);
}

static void compute_masked_load(Lowering *lowering, Operand target, Expr *load)
{
    Operand mask = operand(lowering, load->operands[0]), memory = memory_operand(lowering, load->operands[1]);
    Expr *value = expr_select(mask.value, memory.value, zero_of(memory.value->type));
    emit(lowering, NULL, target, (Operand){value, mask.strided || memory.strided}, value);
}

static void compute(Lowering *lowering, Operand target, Expr *vector)
{
    guint kept = lowering->taken->len;
    VectorOp op = vector_op(vector);
    if (is_operand(vector)) {
        emit(lowering, NULL, target, operand(lowering, vector), target.value);
    } else if (op == VECTOR_OFFSETS) {
        Expr *offset = expr_convert(vector->type->lane, offset_along(lowering, (int)vector->operands[0]->integer));
        emit(lowering, NULL, target, (Operand){offset, true}, target.value);
    } else if (op == VECTOR_LOAD) {
        compute_masked_load(lowering, target, vector);
    } else if (op == VECTOR_EACH) {
        for_each_lane(lowering, vector->operands[0], stmt_assign(target.value, vector->operands[1]));
    } else {
        compute_operation(lowering, target, vector);
    }
    free_temporaries(lowering, kept);
}

static void lower_store(Lowering *lowering, Expr *const *operands)
{
    if (vector_is_all(operands[0])) {
        compute(lowering, memory_operand(lowering, operands[1]), operands[2]);
        return;
    }
    Operand mask = operand(lowering, operands[0]), value = operand(lowering, operands[2]);
    value.strided |= mask.strided;
    emit(lowering, mask.value, memory_operand(lowering, operands[1]), value,
         expr_select(mask.value, value.value, operands[1]));
}

/* Whether the operand keeps its value for as long as a variable that is never assigned would. */
static bool is_lasting(const Lowering *lowering, const Expr *vector)
{
    /* Only a view is certain to have one name. */
    if (!is_operand(vector) || (is_plain_load(vector) && vector->operands[1]->layout->array))
        return false;
    const Expr *holder = is_plain_load(vector) ? place_of(vector->operands[1]).base : vector;
    return vector_op(vector) == VECTOR_SPLAT ||
           (holder->kind == EXPR_VARIABLE && !g_hash_table_contains(lowering->assigned, holder->variable));
}

static void lower_declaration(Lowering *lowering, const Stmt *stmt)
{
    Variable *variable = stmt->variable;
    Operand *holder = ir_alloc(lowering->ir, sizeof *holder);
    if (!g_hash_table_contains(lowering->assigned, variable) && is_lasting(lowering, stmt->value)) {
        *holder = operand(lowering, stmt->value);
    } else {
        *holder = whole_block(lowering, new_block(lowering, variable->type->lane, variable->name));
        compute(lowering, *holder, stmt->value);
    }
    g_hash_table_insert(lowering->operands, variable, holder);
}

static void find_any(Lowering *lowering, Expr *any, const Expr *call)
{
    Operand mask = operand(lowering, call->operands[0]);
    emit(lowering, mask.value, (Operand){any, mask.strided}, (Operand){expr_bool(lowering->ir, true), false}, any);
}

static Stmt *lower_body(const Lowering *lowering, const Stmt *body)
{
    Lowering inner = *lowering;
    inner.out = stmt_block(lowering->ir);
    FOR_EACH (Stmt, stmt, body->statements)
        lower_stmt(&inner, stmt);
    return inner.out;
}

/* `bounds` are of the lanes' counters, which hold the first lane's values. */
static void lower_rectangle(Lowering *lowering, Expr *const *bounds, const Stmt *body)
{
    static const char *const names[] = {"first_row", "end_row", "first_column", "end_column"};
    const Lanes *lanes = lowering->lanes;
    Expr *part[RECTANGLE_BOUNDS], *has_lanes = expr_bool(lowering->ir, true);
    for (int i = 0; i < RECTANGLE_BOUNDS; i++) {
        Expr *counter = expr_variable(lanes->counters[i < FIRST_COLUMN ? 0 : lanes->axes - 1]);
        part[i] = lowering->block->part[i];
        if (bounds[i])
            part[i] = stmt_let(
                lowering->out, names[i],
                expr_binary(i % 2 ? OP_MIN : OP_MAX, part[i], expr_collected(expr_subtract(bounds[i], counter))));
        if (i % 2 && (bounds[i - 1] || bounds[i]))
            has_lanes = expr_and(has_lanes, expr_binary(OP_LESS, part[i - 1], part[i]));
    }
    Lowering inner = *lowering;
    Stmt *taken = stmt_append(lowering->out, stmt_if(has_lanes, NULL, NULL))->body;
    Block block = block_part(taken, lowering->block, part);
    inner.block = &block;
    stmt_extend(taken, lower_body(&inner, body));
}

static void lower_control(Lowering *lowering, const Stmt *stmt)
{
    Stmt *copy = ir_copy(lowering->ir, stmt, sizeof *stmt);
    bool asks_any = vector_op(stmt->value) == VECTOR_ANY;
    if (asks_any) {
        copy->value = stmt_let(lowering->out, "any", expr_bool(lowering->ir, false));
        find_any(lowering, copy->value, stmt->value);
    }
    stmt_append(lowering->out, copy);
    copy->body = lower_body(lowering, stmt->body);
    if (stmt->otherwise)
        copy->otherwise = lower_body(lowering, stmt->otherwise);
    if (asks_any && stmt->kind == STMT_WHILE) {
        Lowering inner = *lowering;
        inner.out = copy->body;
        stmt_append(inner.out, stmt_assign(copy->value, expr_bool(lowering->ir, false)));
        find_any(&inner, copy->value, stmt->value);
    }
}

static void lower_stmt(Lowering *lowering, const Stmt *stmt)
{
    Expr *bounds[RECTANGLE_BOUNDS];
    if (stmt->kind == STMT_BLOCK)
        stmt_extend(lowering->out, lower_body(lowering, stmt));
    else if (within_bounds(stmt->value, bounds))
        lower_rectangle(lowering, bounds, stmt->body);
    else if (stmt->body)
        lower_control(lowering, stmt);
    else if (stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_STORE)
        lower_store(lowering, stmt->value->operands);
    else if (stmt->kind == STMT_EVALUATE)
        for_each_lane(lowering, stmt->value->operands[0],
                      stmt_assign(stmt->value->operands[1], stmt->value->operands[2]));
    else if (stmt->kind == STMT_DECLARE && stmt->variable->type->lane)
        lower_declaration(lowering, stmt);
    else if (stmt->kind == STMT_ASSIGN && stmt->target->type->lane)
        compute(lowering, operand(lowering, stmt->target), stmt->value);
    else
        stmt_append(lowering->out, ir_copy(lowering->ir, stmt, sizeof *stmt));
    free_temporaries(lowering, 0);
}

static GHashTable *find_assigned(Ir *ir, const Stmt *code)
{
    GHashTable *assigned = vector_assigned(ir, code);
    FOR_EACH_STMT (stmt, code) {
        const Expr *base = vector_stored(stmt) ? place_of(vector_stored(stmt)).base : NULL;
        if (base && base->kind == EXPR_VARIABLE)
            g_hash_table_add(assigned, base->variable);
    }
    return assigned;
}

int64_t lower_to_blocks(Stmt *into, const Block *block, const Lanes *lanes, const Stmt *code, const Stmt *afterwards)
{
    Ir *ir = block->rows->type->ir;
    Lowering lowering = {ir,          block,       lanes,        stmt_block(ir),         ir_list(ir),
                         ir_list(ir), ir_list(ir), ir_table(ir), find_assigned(ir, code)};
    lower_stmt(&lowering, code);
    if (!stmt_is_empty(afterwards))
        for_each_lane(&lowering, vector_all(ir), stmt_duplicate(ir, afterwards));

    int64_t lane_bytes = 0;
    FOR_EACH (Variable, variable, lowering.blocks) {
        Expr *count = expr_multiply(block->rows, block->columns);
        stmt_append(into, stmt_allocate(variable, expr_multiply(count, expr_index(ir, variable->element->bytes))));
        lane_bytes += variable->element->bytes;
    }
    stmt_extend(into, lowering.out);
    if (lowering.blocks->len)
        stmt_append(into, stmt_release(lowering.blocks->pdata[0]));
    return lane_bytes;
}
