/* Builds and prints the statements that only PE code has. */
#include "backends/fabric/dialect.h"

#include "aecute/ir/place.h"
#include "backends/fabric/unplanned.h"

#include <string.h>

static const char charge[] = "ae_charge", vector[] = "AE_VECTOR", allocate[] = "ae_reserve", release[] = "ae_release";
static const char describe[] = "ae_lanes", within[] = "ae_within";
/* Told from a user's variables of the same names by their addresses. */
static const char row_name[] = "ae_row", column_name[] = "ae_column", lane_name[] = "ae_lane";

static const char *const cost_names[] = {"AE_SCALAR",         "AE_INTEGER_MULTIPLY", "AE_FLOAT_DIVIDE",
                                         "AE_INTEGER_DIVIDE", "AE_DOUBLE",           "AE_MATH"};
static const char *const width_names[] = {"AE_WIDTH_NARROW", "AE_WIDTH_WORD", "AE_WIDTH_SINGLE"};

enum { BLOCK, MASK, TARGET, VALUE, COST, WIDTH, VECTOR_OPERANDS };

static Expr *lane_variable(Ir *ir, const char *name)
{
    Variable *variable = variable_new(type_index(ir), name);
    variable->name = name;
    return expr_variable(variable);
}

bool is_call(const Expr *expr, const char *function)
{
    return expr && expr->kind == EXPR_CALL && strcmp(expr->function, function) == 0;
}

Block block_part(Stmt *into, const Block *block, Expr *const part[RECTANGLE_BOUNDS])
{
    Block result = *block;
    memcpy(result.part, part, sizeof result.part);
    Expr *fields[] = {part[FIRST_ROW], part[END_ROW], part[FIRST_COLUMN], part[END_COLUMN], block->columns};
    const Type *type = type_scalar(block->rows->type->ir, TYPE_VOID, 0, false, "AeLanes");
    result.descriptor =
        stmt_let(into, block->descriptor ? "part" : "block", expr_call(type, describe, G_N_ELEMENTS(fields), fields));
    return result;
}

Block block_new(Stmt *into, Expr *rows, Expr *columns)
{
    Ir *ir = rows->type->ir;
    Expr *zero = expr_index(ir, 0);
    Block block = {.rows = rows,
                   .columns = columns,
                   .row = lane_variable(ir, row_name),
                   .column = lane_variable(ir, column_name),
                   .lane = lane_variable(ir, lane_name)};
    return block_part(into, &block, (Expr *[]){zero, rows, zero, columns});
}

/* A missing bound is `false`, which no index is. */
Expr *expr_within(Ir *ir, Expr *const bounds[RECTANGLE_BOUNDS])
{
    Expr *operands[RECTANGLE_BOUNDS];
    for (int i = 0; i < RECTANGLE_BOUNDS; i++)
        operands[i] = bounds[i] ? bounds[i] : expr_bool(ir, false);
    return expr_call(type_bool(ir), within, RECTANGLE_BOUNDS, operands);
}

bool within_bounds(const Expr *condition, Expr *bounds[RECTANGLE_BOUNDS])
{
    if (!is_call(condition, within))
        return false;
    for (int i = 0; i < RECTANGLE_BOUNDS; i++)
        bounds[i] = condition->operands[i]->type->kind == TYPE_BOOL ? NULL : condition->operands[i];
    return true;
}

static bool is_float_extreme(const char *function)
{
    return strcmp(function, "fminf") == 0 || strcmp(function, "fmaxf") == 0;
}

Width operation_width(const Expr *expr)
{
    const Type *type = expr->type;
    switch (expr->kind) {
    case EXPR_UNARY:
    case EXPR_BINARY:
        type = expr->operands[0]->type;
        if (type->kind == TYPE_FLOAT)
            return expr->op == OP_ADD || expr->op == OP_SUBTRACT ? WIDTH_WORD : WIDTH_SINGLE;
        return type->bytes <= 2 && expr->op != OP_MULTIPLY ? WIDTH_NARROW : WIDTH_SINGLE;
    case EXPR_SELECT:
        return type->bytes <= 2 ? WIDTH_NARROW : WIDTH_SINGLE;
    case EXPR_CALL:
        return is_float_extreme(expr->function) ? WIDTH_WORD : WIDTH_SINGLE;
    case EXPR_CONVERT:
        return WIDTH_SINGLE;
    default:
        return type->bytes <= 2 ? WIDTH_NARROW : type->bytes == 4 ? WIDTH_WORD : WIDTH_SINGLE;
    }
}

static Stmt *stmt_call(Ir *ir, const char *function, int count, Expr *const *operands)
{
    return stmt_evaluate(expr_call(type_void(ir), function, count, operands));
}

static Stmt *stmt_charge(Ir *ir, const Work *work)
{
    Expr *counts[COSTS];
    for (Cost cost = 0; cost < COSTS; cost++)
        counts[cost] = expr_index(ir, work->operations[cost]);
    return stmt_call(ir, charge, COSTS, counts);
}

Stmt *stmt_vector(const Block *block, const VectorOperation *operation)
{
    Ir *ir = block->rows->type->ir;
    Expr *operands[] = {[BLOCK] = block->descriptor,
                        [MASK] = operation->mask ? operation->mask : expr_bool(ir, true),
                        [TARGET] = operation->target,
                        [VALUE] = operation->value,
                        [COST] = expr_index(ir, operation->cost),
                        [WIDTH] = expr_index(ir, operation->width)};
    return stmt_call(ir, vector, VECTOR_OPERANDS, operands);
}

Stmt *stmt_allocate(Variable *variable, Expr *bytes)
{
    return stmt_declare(variable, expr_call(variable->type, allocate, 1, &bytes));
}

Stmt *stmt_release(Variable *variable)
{
    return stmt_call(variable->type->ir, release, 1, (Expr *[]){expr_variable(variable)});
}

/* A real PE's memory is laid out when its program is built, and a descriptor is part of an operation's set-up. */
static bool is_prepaid(const Stmt *stmt)
{
    return stmt->kind == STMT_EVALUATE || is_call(stmt->value, allocate) || is_call(stmt->value, describe);
}

void charge_pe_code(Ir *ir, Stmt *block)
{
    insert_charges(ir, block, &(Charger){stmt_charge, is_prepaid, NULL});
}

static void print_charge(Printer *printer, const Expr *call)
{
    g_autoptr(GString) sum = g_string_new(NULL);
    for (Cost cost = 0; cost < COSTS; cost++) {
        int64_t count = call->operands[cost]->integer;
        if (count && sum->len)
            g_string_append(sum, " + ");
        if (count > 1)
            g_string_append_printf(sum, "%" G_GINT64_FORMAT " * ", count);
        if (count)
            g_string_append(sum, cost_names[cost]);
    }
    if (sum->len)
        print_line(printer, "ae_charge(ae_pe, %s);", sum->str);
}

static void print_vector(Printer *printer, Expr *const *operands)
{
    Cost cost = (Cost)operands[COST]->integer;
    const char *guard = expr_is_integer(operands[MASK], true)
                            ? ""
                            : ir_format(printer_ir(printer), "if (%s) ", c_expr(printer, operands[MASK]));
    print_line(printer, "%s(%s, %s, %s%s = %s);", cost == COST_SCALAR ? "AE_VECTOR" : "AE_EMULATED_VECTOR",
               c_expr(printer, operands[BLOCK]),
               cost == COST_SCALAR ? width_names[operands[WIDTH]->integer] : cost_names[cost], guard,
               c_expr(printer, operands[TARGET]), c_expr(printer, operands[VALUE]));
}

/* The position of the array that an access streams, or -1. */
static int streamed_array(const Stage *streamed, const Expr *expr)
{
    /* Without arrays, the number only chooses a window. */
    if (streamed && is_one_stream(streamed) && expr && expr->kind == EXPR_ACCESS && expr->layout->array)
        return expr->layout->origin;
    guint position;
    bool found = streamed && expr && expr->kind == EXPR_ACCESS &&
                 g_ptr_array_find(streamed->arrays, expr->layout->array, &position);
    return found ? (int)position : -1;
}

static bool print_dialect_stmt(Printer *printer, const Stmt *stmt, void *context)
{
    int array = streamed_array(context, stmt->target);
    if (array >= 0)
        print_line(printer, "AE_STREAM_WRITE(%s, %d, %s, %s);", c_type(printer, stmt->target->type), array,
                   c_address(printer, stmt->target), c_expr(printer, stmt->value));
    else if (stmt->kind != STMT_EVALUATE)
        return false;
    else if (is_call(stmt->value, charge))
        print_charge(printer, stmt->value);
    else if (is_call(stmt->value, vector))
        print_vector(printer, stmt->value->operands);
    else
        print_line(printer, "ae_release(ae_pe, %s);", c_expr(printer, stmt->value->operands[0]));
    return true;
}

static const char *dialect_expr(Printer *printer, const Expr *expr, void *context)
{
    Ir *ir = printer_ir(printer);
    int array = streamed_array(context, expr);
    if (array >= 0)
        return ir_format(ir, "AE_STREAM_READ(%s, %d, %s)", c_type(printer, expr->type), array,
                         c_address(printer, expr));
    if (is_call(expr, allocate))
        return ir_format(ir, "ae_reserve(ae_pe, (__SIZE_TYPE__)%s)", c_operand(printer, expr->operands[0]));
    if (expr->kind == EXPR_CALL && g_str_has_prefix(expr->function, "AE_")) /* a macro that takes a region's number */
        return ir_format(ir, "%s(%d)", expr->function, (int)expr->operands[0]->integer);
    const char *name = expr->kind == EXPR_VARIABLE ? expr->variable->name : NULL;
    return name == row_name || name == column_name || name == lane_name ? name : NULL;
}

PrinterHooks dialect_hooks(const Stage *streamed)
{
    return (PrinterHooks){.expr = dialect_expr, .stmt = print_dialect_stmt, .context = (void *)streamed};
}
