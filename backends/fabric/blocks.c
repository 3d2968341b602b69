/* Lowers the vectoriser's code to one PE operation for each of its own. Scalars and loads are operands where they are,
 * and a chain of operations works in its destination, so few intermediate results need blocks of their own. */
#include "backends/fabric/blocks.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/vector_varying.h"
#include "backends/common/views.h"
#include "backends/fabric/harmless.h"

enum { ALONG_ROWS = 1, ALONG_COLUMNS = 2 };

typedef struct {
    Expr *value;    /* in the lane at hand */
    bool strided;   /* its innermost stride is not 1 */
    bool is_unread; /* of a target: what is computed for it does not read it, so it may hold intermediate results */
} Operand;

typedef struct {
    Ir *ir;
    const Block *block;
    const Lanes *lanes;
    const BlockPlan *plan;
    bool thin; /* the block is one row or column of the lanes */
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
    return (Operand){expr_element(block->element, expr_variable(block), lowering->block->lane), false, true};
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
    return (Operand){.value =
                         expr_access(access->type, &(Place){.base = place.base, .rank = 1, .subscripts = {subscript}}),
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

/* A bit for each axis of the lanes along which the value may change. */
static unsigned varying_axes(const Lowering *lowering, const Expr *vector)
{
    unsigned axes = 0;
    VectorOp op = vector_op(vector);
    if (is_plain_load(vector))
        for (int axis = 0; axis < lowering->lanes->axes; axis++)
            axes |= (unsigned)!expr_is_integer(vector->operands[2 + axis], 0) << axis;
    else if (op == VECTOR_OFFSETS)
        axes = 1U << vector->operands[0]->integer;
    else if (vector->kind == EXPR_VARIABLE || (op && op != VECTOR_SPLAT))
        axes = ALONG_ROWS | ALONG_COLUMNS;
    else if (!op)
        for (int i = 0; i < vector->count; i++)
            axes |= varying_axes(lowering, vector->operands[i]);
    return axes;
}

/* Such as alpha * a[i][k], which is the same in all the columns of a row. */
static bool is_thin(const Lowering *lowering, const Expr *vector)
{
    return lowering->lanes->axes == 2 && !lowering->thin &&
           varying_axes(lowering, vector) != (ALONG_ROWS | ALONG_COLUMNS);
}

/* Computes it for one row or column only, in `holder`. */
static Operand compute_thin(Lowering *lowering, Operand holder, Expr *vector)
{
    const Block *whole = lowering->block;
    bool by_row = varying_axes(lowering, vector) == ALONG_ROWS;
    int first = by_row ? FIRST_COLUMN : FIRST_ROW;
    Expr *part[RECTANGLE_BOUNDS] = {whole->part[0], whole->part[1], whole->part[2], whole->part[3]};
    part[first + 1] = expr_plus(part[first], 1);
    Block block = block_part(lowering->out, whole, part);
    block.lane = by_row ? whole->row : whole->column;
    Lowering thin = *lowering;
    thin.block = &block;
    thin.thin = true;
    holder = whole_block(&thin, holder.value->operands[0]->variable);
    compute(&thin, holder, vector);
    return (Operand){.value = holder.value, by_row};
}

static Operand operand(Lowering *lowering, Expr *vector)
{
    if (vector->kind == EXPR_VARIABLE)
        return *(Operand *)g_hash_table_lookup(lowering->operands, vector->variable);
    if (vector_op(vector) == VECTOR_SPLAT)
        return (Operand){.value = settled(lowering, "scalar", vector->operands[0]), false};
    if (is_plain_load(vector))
        return memory_operand(lowering, vector->operands[1]);
    Operand result = temporary(lowering, vector->type->lane);
    if (is_thin(lowering, vector))
        return compute_thin(lowering, result, vector);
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

/* An integer's promotion, and a further conversion of that, are one operation. */
static Expr *without_promotion(Expr *vector, int i)
{
    Expr *inner = vector->operands[i];
    bool promotes = vector->kind == EXPR_CONVERT && inner->kind == EXPR_CONVERT && type_is_integral(inner->type) &&
                    type_is_integral(inner->operands[0]->type) && type_contains(inner->type, inner->operands[0]->type);
    return promotes ? inner->operands[0] : inner;
}

static bool is_multiply_add(const Lowering *lowering, const Expr *vector, int product)
{
    const Type *type = vector->type->lane;
    return lowering->plan->contracts && type->kind == TYPE_FLOAT && type->bytes == (int)sizeof(float) &&
           (expr_is_binary(vector, OP_ADD) || expr_is_binary(vector, OP_SUBTRACT)) &&
           expr_is_binary(vector->operands[product], OP_MULTIPLY);
}

/* The operation in one lane. The first operand that must be computed goes to `*spare`, if that may hold it. The operand
 * at `fused`, if any, is part of the same instruction. */
static Operand scalar_form(Lowering *lowering, Expr *vector, Operand *spare, int fused)
{
    Expr node = *vector;
    node.type = vector->type->lane;
    node.operands = ir_alloc(lowering->ir, vector->count * sizeof *node.operands);
    bool strided = false;
    for (int i = 0; i < vector->count; i++) {
        Expr *part = without_promotion(vector, i);
        Operand input = *spare;
        if (i == fused) {
            input = scalar_form(lowering, part, spare, -1);
        } else if (spare->is_unread && !spare->strided && spare->value->type == part->type->lane && !is_operand(part) &&
                   !is_thin(lowering, part)) {
            compute(lowering, *spare, part);
            spare->is_unread = false;
        } else {
            input = operand(lowering, part);
        }
        node.operands[i] = input.value;
        strided |= input.strided;
    }
    return (Operand){.value = expr_harmless(expr_node(node)), strided};
}

static void compute_operation(Lowering *lowering, Operand target, Expr *vector)
{
    int fused = is_multiply_add(lowering, vector, 1) ? 1 : is_multiply_add(lowering, vector, 0) ? 0 : -1;
    Operand spare = target, value = scalar_form(lowering, vector, &spare, fused);
    emit(lowering, NULL, target, value, fused < 0 ? vector : vector->operands[fused]);
}

static void compute_masked_load(Lowering *lowering, Operand target, Expr *load)
{
    Operand mask = operand(lowering, load->operands[0]), memory = memory_operand(lowering, load->operands[1]);
    Expr *value = expr_select(mask.value, memory.value, zero_of(memory.value->type));
    emit(lowering, NULL, target, (Operand){.value = value, mask.strided || memory.strided}, value);
}

static void compute(Lowering *lowering, Operand target, Expr *vector)
{
    guint kept = lowering->taken->len;
    VectorOp op = vector_op(vector);
    if (is_operand(vector)) {
        emit(lowering, NULL, target, operand(lowering, vector), target.value);
    } else if (op == VECTOR_OFFSETS) {
        Expr *offset = expr_convert(vector->type->lane, offset_along(lowering, (int)vector->operands[0]->integer));
        emit(lowering, NULL, target, (Operand){.value = offset, true}, target.value);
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
        Operand target = memory_operand(lowering, operands[1]);
        const Expr *base = place_of(operands[1]).base;
        target.is_unread =
            !operands[1]->layout->array && base->kind == EXPR_VARIABLE && !expr_uses(operands[2], base->variable);
        compute(lowering, target, operands[2]);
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
    Variable *home = g_hash_table_lookup(lowering->plan->homes, variable);
    bool is_fixed = !home && !g_hash_table_contains(lowering->assigned, variable);
    if (is_fixed && is_lasting(lowering, stmt->value)) {
        *holder = operand(lowering, stmt->value);
    } else {
        *holder = whole_block(lowering, home ? home : new_block(lowering, variable->type->lane, variable->name));
        if (is_fixed && is_thin(lowering, stmt->value))
            *holder = compute_thin(lowering, *holder, stmt->value);
        else
            compute(lowering, *holder, stmt->value);
    }
    g_hash_table_insert(lowering->operands, variable, holder);
}

static void lower_assignment(Lowering *lowering, const Stmt *stmt)
{
    Operand target = operand(lowering, stmt->target);
    target.is_unread = !expr_uses(stmt->value, stmt->target->variable);
    compute(lowering, target, stmt->value);
}

static void find_any(Lowering *lowering, Expr *any, const Expr *call)
{
    Operand mask = operand(lowering, call->operands[0]);
    emit(lowering, mask.value, (Operand){.value = any, mask.strided},
         (Operand){.value = expr_bool(lowering->ir, true), false}, any);
}

static Stmt *lower_body(const Lowering *lowering, const Stmt *body)
{
    Lowering inner = *lowering;
    inner.out = stmt_block(lowering->ir);
    FOR_EACH (Stmt, stmt, body->statements)
        lower_stmt(&inner, stmt);
    return inner.out;
}

typedef struct {
    Stmt *before;
    GHashTable *changed; /* within the branch */
} Lifter;

static Expr *lift_product(Expr *expr, void *context)
{
    const Lifter *lifter = context;
    bool is_product = expr_is_binary(expr, OP_MULTIPLY) && expr->type == type_index(expr->type->ir);
    if (!is_product || expr_may_trap(expr) || expr_contains(expr, EXPR_ACCESS) || expr_uses_any(expr, lifter->changed))
        return expr;
    return stmt_let(lifter->before, "offset", expr_speculated(expr));
}

/* Nearly every tap takes the branch, and from before it the products in subscripts can leave their loops. */
static void lift_products(Ir *ir, Stmt *before, const Stmt *taken)
{
    Lifter lifter = {before, stmt_changed(ir, taken)};
    FOR_EACH (Stmt, stmt, taken->statements)
        if (stmt->kind == STMT_DECLARE && stmt->value)
            stmt->value = expr_rewrite(stmt->value, lift_product, &lifter);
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
    Stmt *taken = stmt_block(lowering->ir);
    Block block = block_part(taken, lowering->block, part);
    inner.block = &block;
    stmt_extend(taken, lower_body(&inner, body));
    lift_products(lowering->ir, lowering->out, taken);
    stmt_append(lowering->out, stmt_if(has_lanes, taken, NULL));
}

static void lower_control(Lowering *lowering, const Stmt *stmt)
{
    Stmt *copy = ir_copy(lowering->ir, stmt, sizeof *stmt);
    Expr *question = vector_op(stmt->value) == VECTOR_ANY ? stmt->value : any_lane_goes_on(stmt);
    Expr *any = question ? stmt_let(lowering->out, "any", expr_bool(lowering->ir, false)) : NULL;
    if (question && question == stmt->value)
        find_any(lowering, copy->value = any, question);
    else if (question)
        copy->stop = expr_not(any);
    stmt_append(lowering->out, copy);
    copy->body = lower_body(lowering, stmt->body);
    if (stmt->otherwise)
        copy->otherwise = lower_body(lowering, stmt->otherwise);
    if (question && stmt_is_loop(stmt)) {
        Lowering inner = *lowering;
        inner.out = copy->body;
        stmt_append(inner.out, stmt_assign(any, expr_bool(lowering->ir, false)));
        find_any(&inner, any, question);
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
        lower_assignment(lowering, stmt);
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

int64_t allocate_blocks(Stmt *into, const Block *block, const GPtrArray *variables)
{
    int64_t lane_bytes = 0;
    FOR_EACH (Variable, variable, variables) {
        Expr *bytes = expr_index(variable->type->ir, variable->element->bytes);
        stmt_append(into, stmt_allocate(variable, expr_multiply(expr_multiply(block->rows, block->columns), bytes)));
        lane_bytes += variable->element->bytes;
    }
    return lane_bytes;
}

int64_t lower_to_blocks(Stmt *into, const Block *block, const Lanes *lanes, const Stmt *code, const BlockPlan *plan)
{
    Ir *ir = block->rows->type->ir;
    Lowering lowering = {ir,
                         block,
                         lanes,
                         plan,
                         false,
                         stmt_block(ir),
                         ir_list(ir),
                         ir_list(ir),
                         ir_list(ir),
                         ir_table(ir),
                         find_assigned(ir, code)};
    lower_stmt(&lowering, code);

    int64_t lane_bytes = allocate_blocks(into, block, lowering.blocks);
    stmt_extend(into, lowering.out);
    if (lowering.blocks->len)
        stmt_append(into, stmt_release(lowering.blocks->pdata[0]));
    return lane_bytes;
}
