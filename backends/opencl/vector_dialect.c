/* The vectoriser's operations as OpenCL's own vectors. A mask has the widest lanes, each 0 or -1. */
#include "backends/common/vector_unit.h"
#include "backends/opencl/dialect.h"

static const char *text_of(const Dialect *dialect, const Expr *expr)
{
    return c_operand(dialect->printer, expr);
}

static const char *integers_name(const Dialect *dialect, int bytes, bool is_signed)
{
    return type_name(dialect, type_vector(type_integer(dialect->ir, bytes, is_signed)));
}

/* Beyond the vectors of OpenCL; see <aecute/opencl_c/long_vectors.h>. */
static bool is_long(const Dialect *dialect)
{
    return dialect->lanes > 16;
}

static const char *built_in(const Dialect *dialect, const char *name)
{
    return is_long(dialect) ? TEXT(dialect, "ae_%s32", name) : name;
}

/* `how` is "convert" or "as". */
static const char *cast_text(const Dialect *dialect, const char *how, const char *type, const char *operand)
{
    if (!is_long(dialect))
        return TEXT(dialect, "%s_%s(%s)", how, type, operand);
    return TEXT(dialect, "__builtin_%s(%s, %s)", g_str_equal(how, "as") ? "astype" : "convertvector", operand, type);
}

static int lane_bytes(const Dialect *dialect, const Type *type)
{
    return type->kind == TYPE_BOOL ? dialect->widest : type->bytes;
}

/* A mask whose lanes have `from` bytes, with lanes of `to`. */
static const char *resized(const Dialect *dialect, int to, int from, const char *mask)
{
    return to == from ? mask : cast_text(dialect, "convert", integers_name(dialect, to, true), mask);
}

static const char *splat_text(const Dialect *dialect, const Type *type, const char *scalar)
{
    return TEXT(dialect, "((%s)(%s%s))", type_name(dialect, type), type->kind == TYPE_BOOL ? "-" : "", scalar);
}

static const char *selected_text(const Dialect *dialect, const Type *type, const Expr *mask, const char *then,
                                 const char *otherwise)
{
    return TEXT(dialect, "%s(%s, %s, %s)", built_in(dialect, "select"), otherwise, then,
                resized(dialect, lane_bytes(dialect, type), dialect->widest, text_of(dialect, mask)));
}

static const char *lane_text(const Dialect *dialect, const Expr *vector)
{
    if (vector_op(vector) == VECTOR_OFFSETS)
        return TEXT(dialect, "((%s)%d)", type_name(dialect, vector->type->lane), dialect->lane);
    const char *text =
        TEXT(dialect, is_long(dialect) ? "(%s)[%d]" : "(%s).s%x", c_expr(dialect->printer, vector), dialect->lane);
    return vector->type->kind == TYPE_BOOL ? TEXT(dialect, "(%s != 0)", text) : text;
}

/* The element that a load or a store has for the lane at hand. */
static const char *element_text(Dialect *dialect, const Expr *operation)
{
    Expr *bytes = expr_multiply(movement_step(operation), expr_index(dialect->ir, dialect->lane));
    return access_text(dialect, operation->operands[1], bytes);
}

/* Of a load, a VECTOR_EACH or the offsets. */
static const char *lane_by_lane(Dialect *dialect, const Expr *expr)
{
    VectorOp op = vector_op(expr);
    const Type *lane =
        expr->type->kind == TYPE_BOOL ? type_integer(dialect->ir, dialect->widest, true) : expr->type->lane;
    int outer = dialect->lane;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "((%s)(", type_name(dialect, expr->type));
    for (dialect->lane = 0; dialect->lane < dialect->lanes; dialect->lane++) {
        const char *scalar = op == VECTOR_OFFSETS ? TEXT(dialect, "%d", dialect->lane)
                             : op == VECTOR_LOAD  ? element_text(dialect, expr)
                                                  : text_of(dialect, expr->operands[1]);
        if (expr->type->kind == TYPE_BOOL)
            scalar = TEXT(dialect, "-(%s != 0)", scalar);
        if (op != VECTOR_OFFSETS && !vector_is_all(expr->operands[0]))
            scalar = TEXT(dialect, "%s ? %s : 0", lane_text(dialect, expr->operands[0]), scalar);
        g_string_append_printf(text, "%s(%s)(%s)", dialect->lane ? ", " : "", type_name(dialect, lane), scalar);
    }
    dialect->lane = outer;
    return ir_own_string(dialect->ir, g_string_append(text, "))"));
}

/* 1 or -1 if the lanes' elements are adjacent, upwards or downwards; else 0. */
static int direction_of(const Expr *operation)
{
    const Expr *access = operation->operands[1], *step = movement_step(operation);
    bool adjacent = step->kind == EXPR_INTEGER && ABS(step->integer) == access->type->bytes && is_aligned(access);
    return !adjacent ? 0 : step->integer > 0 ? 1 : -1;
}

static const char *lowest_pointer(Dialect *dialect, const Expr *operation)
{
    int lowest = direction_of(operation) < 0 ? dialect->lanes - 1 : 0;
    return pointer_text(dialect, operation->operands[1],
                        expr_multiply(movement_step(operation), expr_index(dialect->ir, lowest)));
}

static const char *in_memory_order(const Dialect *dialect, const Expr *operation, const char *text)
{
    if (direction_of(operation) > 0)
        return text;
    if (is_long(dialect))
        return TEXT(dialect, "AE_REVERSED(%s)", text);
    return TEXT(dialect, "(%s).s%s", text, &"fedcba9876543210"[16 - dialect->lanes]);
}

static const char *load_text(Dialect *dialect, const Expr *load)
{
    if (!direction_of(load))
        return lane_by_lane(dialect, load);
    const char *text =
        in_memory_order(dialect, load, TEXT(dialect, "vload%d(0, %s)", dialect->lanes, lowest_pointer(dialect, load)));
    if (load->type->kind == TYPE_BOOL)
        text = resized(dialect, dialect->widest, 1, TEXT(dialect, "%s != (uchar)0", text));
    if (vector_is_all(load->operands[0]))
        return text;
    return TEXT(dialect, "(%s(%s) ? %s : %s)", built_in(dialect, "all"), text_of(dialect, load->operands[0]), text,
                lane_by_lane(dialect, load));
}

static const char *pick_text(Dialect *dialect, const Expr *pick)
{
    Expr *number = pick->operands[0], *access = pick->operands[1];
    const char *text = NULL;
    for (int64_t member = pick->operands[2]->integer - 1; member >= 0; member--) {
        const char *element = splat_text(
            dialect, pick->type, access_text(dialect, access, expr_index(dialect->ir, member * access->type->bytes)));
        Expr *is_member = expr_binary(OP_EQUAL, number, vector_splat(expr_integer(number->type->lane, member)));
        text = text ? selected_text(dialect, pick->type, is_member, element, text) : element;
    }
    return text;
}

static const char *extract_text(const Dialect *dialect, const Expr *vector, const Expr *index)
{
    const char *indices = type_name(dialect, type_integer(dialect->ir, lane_bytes(dialect, vector->type), false));
    const char *lanes = text_of(dialect, vector), *lane = text_of(dialect, index);
    const char *text = dialect->has_long_vectors ? TEXT(dialect, "(%s)[%s]", lanes, lane)
                                                 : TEXT(dialect, "shuffle(%s, (%s2)(%s)).s0", lanes, indices, lane);
    return vector->type->kind == TYPE_BOOL ? TEXT(dialect, "(%s != 0)", text) : text;
}

static const char *shuffle_text(const Dialect *dialect, const Expr *shuffle)
{
    g_autoptr(GString) sources = g_string_new(NULL);
    for (int i = 2; i < shuffle->count; i++)
        g_string_append_printf(sources, "%s%d", i > 2 ? ", " : "", (int)shuffle->operands[i]->integer);
    const char *first = text_of(dialect, shuffle->operands[0]), *second = text_of(dialect, shuffle->operands[1]);
    if (dialect->has_long_vectors)
        return TEXT(dialect, "__builtin_shufflevector(%s, %s, %s)", first, second, sources->str);
    return TEXT(dialect, "shuffle2(%s, %s, (%s)(%s))", first, second,
                integers_name(dialect, shuffle->type->bytes, false), sources->str);
}

static const char *conversion_text(const Dialect *dialect, const Type *type, const Expr *operand)
{
    const char *text = text_of(dialect, operand);
    if (type->kind == TYPE_BOOL)
        return resized(dialect, dialect->widest, operand->type->bytes,
                       TEXT(dialect, "(%s != %s)", text, splat_text(dialect, operand->type, "0")));
    return cast_text(dialect, "convert", type_name(dialect, type),
                     operand->type->kind == TYPE_BOOL ? TEXT(dialect, "-%s", text) : text);
}

/* Signed lanes are computed as unsigned ones, which wrap. `left` may be NULL. */
static const char *wrapping_text(const Dialect *dialect, const Type *type, const char *left, Op op, const char *right)
{
    if (type->kind != TYPE_INTEGER || !type->is_signed)
        return TEXT(dialect, "(%s %s %s)", left ? left : "", op_spelling(op), right);
    const char *bits = integers_name(dialect, type->bytes, false);
    return cast_text(dialect, "as", type_name(dialect, type),
                     TEXT(dialect, "%s %s %s", left ? cast_text(dialect, "as", bits, left) : "", op_spelling(op),
                          cast_text(dialect, "as", bits, right)));
}

static const char *binary_text(const Dialect *dialect, const Expr *expr)
{
    const Type *type = expr->operands[0]->type;
    const char *left = text_of(dialect, expr->operands[0]), *right = text_of(dialect, expr->operands[1]);
    if (expr->operands[1]->type != type)
        right = cast_text(dialect, "convert", type_name(dialect, type), right);
    switch (expr->op) {
    case OP_MIN:
    case OP_MAX:
        return TEXT(dialect, "%s(%s, %s)", built_in(dialect, expr->op == OP_MIN ? "min" : "max"), left, right);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_SHIFT_LEFT:
        return wrapping_text(dialect, type, left, expr->op, right);
    default:
        break;
    }
    const char *text = TEXT(dialect, "(%s %s %s)", left,
                            expr->op == OP_AND  ? "&"
                            : expr->op == OP_OR ? "|"
                                                : op_spelling(expr->op),
                            right);
    return op_is_comparison(expr->op) ? resized(dialect, dialect->widest, lane_bytes(dialect, type), text) : text;
}

static const char *operation_text(Dialect *dialect, const Expr *expr)
{
    Expr *const *operands = expr->operands;
    switch (vector_op(expr)) {
    case VECTOR_SPLAT:
        return splat_text(dialect, expr->type, text_of(dialect, operands[0]));
    case VECTOR_OFFSETS:
    case VECTOR_EACH:
        return lane_by_lane(dialect, expr);
    case VECTOR_ANY:
        return TEXT(dialect, "%s(%s)", built_in(dialect, "any"), c_expr(dialect->printer, operands[0]));
    case VECTOR_RARELY:
        return TEXT(dialect, "(%s)", c_expr(dialect->printer, operands[0]));
    case VECTOR_LOAD:
        return load_text(dialect, expr);
    case VECTOR_LANE:
        return lane_text(dialect, operands[0]);
    case VECTOR_EXTRACT:
        return extract_text(dialect, operands[0], operands[1]);
    case VECTOR_SHUFFLE:
        return shuffle_text(dialect, expr);
    case VECTOR_PICK:
        return pick_text(dialect, expr);
    case VECTOR_QUOTIENT:
        return TEXT(dialect, "ae_quotient(%s, double%d, %s, %s)", type_name(dialect, expr->type), dialect->lanes,
                    text_of(dialect, operands[0]), text_of(dialect, operands[1]));
    default:
        if (!g_str_has_suffix(expr->function, "abs"))
            g_error("OpenCL has no vector form of %s", expr->function);
        return cast_text(dialect, "as", type_name(dialect, expr->type),
                         TEXT(dialect, "%s(%s)", built_in(dialect, "abs"), text_of(dialect, operands[0])));
    }
}

const char *vector_expr_text(Dialect *dialect, const Expr *expr)
{
    Expr *const *operands = expr->operands;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return splat_text(dialect, expr->type, text_of(dialect, expr_integer(expr->type->lane, expr->integer)));
    case EXPR_UNARY:
        if (expr->op == OP_NEGATE)
            return wrapping_text(dialect, expr->type, NULL, OP_NEGATE, text_of(dialect, operands[0]));
        return TEXT(dialect, "(~%s)", text_of(dialect, operands[0]));
    case EXPR_BINARY:
        return binary_text(dialect, expr);
    case EXPR_SELECT:
        return selected_text(dialect, expr->type, operands[0], text_of(dialect, operands[1]),
                             text_of(dialect, operands[2]));
    case EXPR_CONVERT:
        return conversion_text(dialect, expr->type, operands[0]);
    default:
        return operation_text(dialect, expr);
    }
}

/* `stored` holds the values of a store; a scatter computes its own. */
static void print_lane_stores(Dialect *dialect, const Expr *operation, const Expr *stored)
{
    Printer *printer = dialect->printer;
    Expr *const *operands = operation->operands;
    for (dialect->lane = 0; dialect->lane < dialect->lanes; dialect->lane++)
        print_line(printer, "%s%s = %s;",
                   vector_is_all(operands[0]) ? "" : TEXT(dialect, "if %s ", lane_text(dialect, operands[0])),
                   stored ? element_text(dialect, operation) : c_expr(printer, operands[1]),
                   stored ? lane_text(dialect, stored) : c_expr(printer, operands[2]));
}

static void print_whole_store(Dialect *dialect, const Expr *store, const Expr *value)
{
    const Expr *access = store->operands[1];
    const char *text = c_expr(dialect->printer, value), *pointer = lowest_pointer(dialect, store);
    if (value->type->kind == TYPE_BOOL)
        text = cast_text(dialect, "convert", integers_name(dialect, 1, false),
                         TEXT(dialect, "-%s", text_of(dialect, value)));
    text = in_memory_order(dialect, store, text);
    if (vector_op(store) == VECTOR_STREAM)
        print_line(dialect->printer, "ae_stream(%s, %d, %s, %s, %s);", type_name(dialect, access->type), dialect->lanes,
                   pointer, text, c_expr(dialect->printer, store->operands[4]));
    else
        print_line(dialect->printer, "vstore%d(%s, 0, %s);", dialect->lanes, text, pointer);
}

static void print_store(Dialect *dialect, const Expr *store)
{
    Printer *printer = dialect->printer;
    const Expr *mask = store->operands[0], *value = store->operands[2];
    if (vector_is_all(mask) && direction_of(store)) {
        print_whole_store(dialect, store, value);
        return;
    }
    Expr *stored = expr_variable(variable_new(value->type, "stored"));
    print_open_block(printer);
    print_variable(printer, stored->variable, c_expr(printer, value));
    if (direction_of(store)) {
        print_open(printer, "if (%s(%s))", built_in(dialect, "all"), c_expr(printer, mask));
        print_whole_store(dialect, store, stored);
        print_reopen(printer, "else");
    }
    print_lane_stores(dialect, store, stored);
    if (direction_of(store))
        print_close(printer);
    print_close(printer);
}

void print_vector_effect(Dialect *dialect, const Expr *call)
{
    switch (vector_op(call)) {
    case VECTOR_SCATTER:
        print_lane_stores(dialect, call, NULL);
        break;
    case VECTOR_PREFETCH:
        print_line(dialect->printer, "ae_prefetch(%s);", pointer_text(dialect, call->operands[0], NULL));
        break;
    case VECTOR_KEEP:
        break;
    case VECTOR_SHAPE:
        dialect->lanes = (int)call->operands[0]->integer;
        dialect->widest = (int)call->operands[1]->integer;
        break;
    default:
        print_store(dialect, call);
    }
}
