/* Recognises a product by how its operands are reused, and builds the block of it that stays in registers. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_tidy.h"
#include "backends/cpu/product.h"

/* Fewer rows or columns than this, if that is known, do not repay packing. */
enum { FEWEST_ROWS = 12, MOST_OPERANDS = 6, MOST_ROWS = 6, MOST_NODES = 120 };

static bool is_contiguous(const Expr *access, const Variable *counter)
{
    const Expr *step = access->kind == EXPR_ACCESS ? access_step(access, counter) : NULL;
    return step && expr_is_integer(step, access->type->bytes);
}

/* A bound that moves by at most one from row to row leaves no gap between the columns that the rows use. */
static bool is_gentle(Expr *bound, Variable *row)
{
    if (expr_is_binary(bound, OP_MIN) || expr_is_binary(bound, OP_MAX))
        return is_gentle(bound->operands[0], row) && is_gentle(bound->operands[1], row);
    const Expr *slope = expr_slope(bound, row);
    return slope && slope->kind == EXPR_INTEGER && ABS(slope->integer) <= 1 && !expr_may_trap(bound);
}

/* The columns are the axis along which the results lie, if the two can change places. */
static bool choose_axes(Product *product)
{
    const Summation *summation = product->summation;
    int rank = summation->stage->rank;
    const Stmt *outer = summation->band[rank - 2], *inner = summation->band[rank - 1];
    Costs costs = {.definitions = stage_definitions(summation->ir, summation->stage)};
    for (int axis = rank - 2; axis < rank; axis++) {
        int64_t turns = constant_turns(&costs, summation->band[axis]);
        if (turns >= 0 && turns < FEWEST_ROWS)
            return false;
    }
    bool exchanges = false;
    FOR_EACH_STMT (stmt, summation->after)
        exchanges |= vector_stored(stmt) && is_contiguous(stmt->target, outer->variable);
    exchanges &= !expr_uses(inner->value, outer->variable) && !expr_uses(inner->limit, outer->variable);
    product->rows = exchanges ? inner : outer;
    product->columns = exchanges ? outer : inner;
    return is_gentle(inner->value, outer->variable) && is_gentle(inner->limit, outer->variable);
}

/* Adds the largest parts of `expr` that are operands, of those that every turn evaluates. */
static void find_operands(Product *product, Expr *expr, GHashTable *changed)
{
    bool in_row = expr_uses(expr, product->rows->variable), in_column = expr_uses(expr, product->columns->variable);
    if (!expr_contains(expr, EXPR_ACCESS))
        return;
    if (!(in_row && in_column) && !expr_uses_any(expr, changed) && expr->type->kind != TYPE_BOOL) {
        FOR_EACH (Operand, known, product->operands)
            if (expr_equal(known->value, expr))
                return;
        g_ptr_array_add(product->operands, IR_NEW(expr->type->ir, Operand, expr, in_column, NULL));
        return;
    }
    for (int i = 0; expr->kind != EXPR_ACCESS && i < (expr_is_lazy(expr) ? 1 : expr->count); i++)
        find_operands(product, expr->operands[i], changed);
}

static Expr *with_operands(const Product *product, Expr *expr, Expr *const *replacements)
{
    for (guint i = 0; i < product->operands->len; i++)
        if (expr_equal(((const Operand *)product->operands->pdata[i])->value, expr))
            return replacements[i];
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = with_operands(product, expr->operands[i], replacements);
    return expr_with_operands(expr, operands);
}

static Stmt *turn_with(const Product *product, Expr *const *replacements)
{
    Stmt *body = stmt_duplicate(product->summation->ir, product->summation->sum->body);
    FOR_EACH_STMT (stmt, body)
        FOR_EACH_SLOT (slot, stmt)
            *slot = with_operands(product, *slot, replacements);
    return body;
}

static bool is_plain_number(const Type *type)
{
    return (type->kind == TYPE_FLOAT || type->kind == TYPE_INTEGER) && type->bytes <= 8;
}

/* fma, fmin, fmax, and absolute values. */
static bool is_cheap(const char *function)
{
    return g_regex_match_simple("^(fm(a|in|ax)f?|fabsf?|l*abs)$", function, 0, 0);
}

/* Lanes beyond the columns compute too, so a turn must do nothing but arithmetic on its operands. Sets `widest`. */
static bool runs_on_operands_alone(Product *product)
{
    Ir *ir = product->summation->ir;
    Expr *values[MOST_OPERANDS];
    Lanes lanes = {1, {product->columns->variable}, ir_table(ir), NULL};
    for (guint i = 0; i < product->operands->len; i++) {
        const Operand *operand = product->operands->pdata[i];
        if (!is_plain_number(operand->value->type))
            return false;
        values[i] = expr_variable(variable_new(operand->value->type, "operand"));
        if (operand->of_column)
            g_hash_table_insert(lanes.spread, values[i]->variable,
                                expr_variable(variable_new(type_vector(values[i]->type), "operand")));
    }
    FOR_EACH (Variable, kept, product->summation->kept)
        g_hash_table_insert(lanes.spread, kept, expr_variable(variable_new(type_vector(kept->type), kept->name)));
    Stmt *body = turn_with(product, values);
    int nodes = 0;
    FOR_EACH_EXPR (expr, body)
        if (expr_may_trap(expr) || expr_is_variable(expr, product->columns->variable) || ++nodes > MOST_NODES)
            return false;
    if (vector_obstacle(ir, body, &lanes))
        return false;
    Stmt *code = vectorize(ir, body, &lanes);
    FOR_EACH_EXPR (expr, code)
        if (expr->kind == EXPR_CALL && (vector_op(expr) ? vector_op(expr) == VECTOR_EACH : !is_cheap(expr->function)))
            return false;
    product->widest = MAX(widest_lane(code), (int)sizeof(int));
    return true;
}

/* As many sums as leave registers for a row of the panel, a broadcast operand and a product. */
static void choose_block(Product *product, int column_operands)
{
    const VectorUnit *unit = product->summation->unit;
    int kept = (int)product->summation->kept->len;
    product->lanes = unit->bytes / product->widest;
    product->strip = STRIP_BYTES / product->widest;
    product->block_vectors = unit->registers > 16 && kept == 1 && column_operands == 1 ? 4 : 2;
    int spare = unit->registers - product->block_vectors * column_operands - (unit->isa == ISA_PORTABLE ? 4 : 2);
    product->block_rows = CLAMP(spare / (product->block_vectors * kept), 1, MOST_ROWS);
}

Product *product_of(Summation *summation)
{
    Ir *ir = summation->ir;
    Product *product = IR_NEW(ir, Product, .summation = summation, .operands = ir_list(ir));
    if (summation->stage->rank < 2 || !choose_axes(product))
        return NULL;
    GHashTable *changed = stmt_changed(ir, summation->sum->body);
    FOR_EACH (Variable, kept, summation->kept)
        g_hash_table_add(changed, kept);
    FOR_EACH (Stmt, stmt, summation->sum->body->statements)
        if (stmt->value)
            find_operands(product, stmt->value, changed);
    int of_columns = 0;
    FOR_EACH (Operand, operand, product->operands) {
        of_columns += operand->of_column;
        FOR_EACH_PART (part, operand->value)
            if (part->kind == EXPR_CHECKED)
                return NULL;
    }
    if (!of_columns || product->operands->len > MOST_OPERANDS || !runs_on_operands_alone(product))
        return NULL;
    choose_block(product, of_columns);
    return product;
}

bool is_read_in_place(const Product *product, const Operand *operand)
{
    return !operand->of_column && (is_contiguous(operand->value, product->summation->sum->variable) ||
                                   !expr_uses(operand->value, product->rows->variable));
}

Expr *plane_index(const Product *product, const Frame *frame, Expr *row)
{
    return expr_add(expr_multiply(expr_subtract(row, frame->rows.first), frame->plane_pitch),
                    expr_subtract(expr_variable(product->columns->variable), frame->columns.first));
}

Expr *packed_element(const Product *product, const Frame *frame, const Operand *operand, Expr *row)
{
    Expr *turn = expr_subtract(expr_variable(product->summation->sum->variable), frame->turns.first);
    if (!operand->of_column)
        return array_at(operand->packed,
                        expr_add(expr_multiply(expr_subtract(row, frame->rows.first), frame->row_pitch), turn));
    Expr *column = expr_subtract(expr_variable(product->columns->variable), frame->strip.first);
    return array_at(operand->packed, expr_add(expr_multiply(turn, expr_index(turn->type->ir, product->strip)), column));
}

/* Rows beyond the last do its work again, and store the same values. */
Stmt *block_code(const Product *product, const Frame *frame, int vectors, Expr *last_row)
{
    const Summation *summation = product->summation;
    Ir *ir = summation->ir;
    Variable *rows = product->rows->variable, *columns = product->columns->variable;
    Stmt *body = stmt_block(ir);
    Expr *row = stmt_let(body, "row", expr_binary(OP_MIN, expr_variable(rows), last_row)), *values[MOST_OPERANDS];
    for (guint i = 0; i < product->operands->len; i++) {
        const Operand *operand = product->operands->pdata[i];
        values[i] = operand->packed ? packed_element(product, frame, operand, row) : operand->value;
    }
    Stmt *turn = turn_with(product, values);
    stmt_replace(turn, rows, row);
    stmt_extend(body, run_turns(summation, plane_index(product, frame, row), frame->turns, turn));

    Stmt *code = vectorize(ir, body, &(Lanes){1, {columns}, ir_table(ir), NULL});
    Expr *always = expr_bool(ir, true);
    code = jam(ir, code, &(Jam){columns, vectors, product->lanes, NULL, false}, &always);
    code = jam(ir, code, &(Jam){rows, product->block_rows, 1, NULL, false}, &always);
    share_loads(ir, code);
    keep_shared_loads(code);
    Expr *shape[] = {expr_index(ir, product->lanes), expr_index(ir, product->widest)};
    g_ptr_array_insert(code->statements, 0, stmt_evaluate(vector_call(VECTOR_SHAPE, type_void(ir), 2, shape)));
    return code;
}
