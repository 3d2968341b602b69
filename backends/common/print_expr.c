/* Expressions in C. The text of each has the node's type, or that type's integer promotion. */
#include "aecute/ir/place.h"
#include "aecute/model/array.h"
#include "backends/common/printer_state.h"

/* On the scale of op_precedence. */
enum { SELECT = 3, PREFIX = 14, POSTFIX = 15 };

typedef struct {
    const char *text;
    int precedence;
} Code;

#define CODE(precedence, ...) ((Code){ir_format(printer->ir, __VA_ARGS__), precedence})

static Code code_of(Printer *printer, const Expr *expr);

static const char *bound_to(const Printer *printer, Code code, int precedence)
{
    return code.precedence < precedence ? ir_format(printer->ir, "(%s)", code.text) : code.text;
}

static Code cast(Printer *printer, const Type *type, Code operand)
{
    return CODE(PREFIX, "(%s)%s", c_type(printer, type), bound_to(printer, operand, PREFIX));
}

static Code literal_code(Printer *printer, const Expr *constant)
{
    const Type *type = constant->type;
    const char *text = constant->kind == EXPR_REAL ? c_real_literal(constant) : c_integer_literal(constant);
    if (type == type_index(type->ir) && (constant->integer == FAR_INDEX || constant->integer == -FAR_INDEX))
        text = constant->integer < 0 ? "-AE_FAR" : "AE_FAR";
    Code code = {text, text[0] == '-' ? PREFIX : POSTFIX};
    if (type->kind == TYPE_POINTER)
        return cast(printer, type,
                    constant->integer ? CODE(PREFIX, "(__UINTPTR_TYPE__)%s", text) : (Code){"0", POSTFIX});
    bool has_literals = type->kind == TYPE_FLOAT ? type->bytes >= 4 : type->kind != TYPE_COMPLEX && type->bytes <= 8;
    return has_literals ? code : cast(printer, type, code);
}

/* For a place where C converts an integer to the node's type anyway, so a suffix or a widening cast would be noise. */
static const Expr *without_implied_conversion(const Expr *expr)
{
    const Type *type = expr->type;
    if (type->kind != TYPE_INTEGER || type->lane)
        return expr;
    if (expr->kind == EXPR_INTEGER && expr->integer >= (type->is_signed ? -INT32_MAX : 0) && expr->integer <= INT32_MAX)
        return expr_integer(type_integer(type->ir, 4, true), expr->integer);
    if (expr->kind == EXPR_CONVERT && type->is_signed && type_contains(type, expr->operands[0]->type) &&
        expr->operands[0]->type->kind != TYPE_BOOL)
        return expr->operands[0];
    return expr;
}

static Code implied_code(Printer *printer, const Expr *expr)
{
    return code_of(printer, without_implied_conversion(expr));
}

/* Pointers are printed with their element's type, so those of different types must meet as `void *`. */
static Code untyped_code(Printer *printer, const Expr *expr)
{
    Code code = code_of(printer, expr);
    bool typed = expr->kind == EXPR_VARIABLE && expr->variable->element && !expr->type->lane;
    return typed ? cast(printer, expr->type, code) : code;
}

const char *c_value_for(Printer *printer, const Variable *variable, const Expr *value)
{
    if (value->kind == EXPR_VARIABLE && !value->variable->constants && variable &&
        value->variable->element == variable->element)
        return c_expr(printer, value);
    return untyped_code(printer, without_implied_conversion(value)).text;
}

static bool is_shift(Op op)
{
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

/* Whether compilers suggest parentheses that C does not need. */
static bool looks_ambiguous(Op op, const Expr *operand)
{
    if (operand->kind == EXPR_CONVERT && operand->type->kind == TYPE_BOOL)
        return op != OP_AND && op != OP_OR;
    if (operand->kind == EXPR_UNARY)
        return operand->op == OP_NOT && op != OP_AND && op != OP_OR;
    if (operand->kind != EXPR_BINARY || !op_spelling(operand->op))
        return false;
    if (op_is_comparison(op))
        return op_is_comparison(operand->op);
    if (op == OP_OR)
        return operand->op == OP_AND;
    return op >= OP_SHIFT_LEFT && op <= OP_BIT_XOR && operand->op != op;
}

static const char *operand_text(Printer *printer, Op op, const Expr *operand, int precedence)
{
    return bound_to(printer, untyped_code(printer, operand), looks_ambiguous(op, operand) ? POSTFIX : precedence);
}

static Code infix_code(Printer *printer, Op op, const Expr *left, const Expr *right)
{
    /* One operand must keep the type, for the other to be converted to. */
    const Expr *plain_right = without_implied_conversion(right);
    if (plain_right == right && !is_shift(op))
        left = without_implied_conversion(left);
    int precedence = op_precedence(op);
    const char *left_text = operand_text(printer, op, left, precedence);
    return CODE(precedence, "%s %s %s", left_text, op_spelling(op),
                operand_text(printer, op, plain_right, precedence + 1));
}

const char *c_binary(Printer *printer, Op op, const Expr *left, const Expr *right)
{
    return infix_code(printer, op, left, right).text;
}

/* The operators that C lacks are functions in <aecute/scalar.h>. */
static Code function_code(Printer *printer, const Expr *expr)
{
    const Type *type = expr->type, *result = type_index(printer->ir);
    const char *suffix = "";
    if (expr->op != OP_FLOOR_DIVIDE && !type->is_signed) {
        suffix = "_unsigned";
        result = type_integer(printer->ir, 8, false);
    } else if (expr->op != OP_FLOOR_DIVIDE && type->bytes <= 4) {
        suffix = "_int";
        result = type_integer(printer->ir, 4, true);
    }
    const char *name = expr->op == OP_MIN ? "min" : expr->op == OP_MAX ? "max" : "floor_divide";
    const char *left = implied_code(printer, expr->operands[0]).text;
    Code call = CODE(POSTFIX, "ae_%s%s(%s, %s)", name, suffix, left, implied_code(printer, expr->operands[1]).text);
    return type == result ? call : cast(printer, type, call);
}

static Code select_code(Printer *printer, const Expr *condition, const Expr *then, const Expr *otherwise)
{
    const char *first = bound_to(printer, code_of(printer, condition), SELECT + 1);
    const char *second = bound_to(printer, untyped_code(printer, then), SELECT + 1);
    return CODE(SELECT, "%s ? %s : %s", first, second, untyped_code(printer, otherwise).text);
}

static Code binary_code(Printer *printer, const Expr *expr)
{
    Expr *left = expr->operands[0], *right = expr->operands[1];
    if (op_spelling(expr->op))
        return infix_code(printer, expr->op, left, right);
    if (expr->type->bytes > 8 && expr->op != OP_FLOOR_DIVIDE)
        return select_code(printer, expr_binary(expr->op == OP_MIN ? OP_LESS : OP_GREATER, left, right), left, right);
    return function_code(printer, expr);
}

static Code unary_code(Printer *printer, const Expr *expr)
{
    Code operand = code_of(printer, expr->operands[0]);
    return CODE(PREFIX, "%s%s", op_spelling(expr->op),
                bound_to(printer, operand, operand.text[0] == '-' ? POSTFIX : PREFIX));
}

static Code conversion_code(Printer *printer, const Expr *expr)
{
    const Expr *operand = expr->operands[0];
    Code code = code_of(printer, operand);
    if (expr->type->kind == TYPE_BOOL)
        return CODE(op_precedence(OP_NOT_EQUAL), "%s != 0", bound_to(printer, code, op_precedence(OP_ADD)));
    if ((expr->type->kind == TYPE_POINTER) != (operand->type->kind == TYPE_POINTER))
        code = CODE(PREFIX, "(__UINTPTR_TYPE__)%s", bound_to(printer, code, PREFIX));
    return cast(printer, expr->type, code);
}

static Code call_code(Printer *printer, const Expr *call)
{
    GString *text = g_string_new(NULL);
    bool is_complete = g_str_has_prefix(call->function, "ae_") || g_str_has_prefix(call->function, "__builtin_");
    g_string_printf(text, "%s%s(", is_complete ? "" : "__builtin_", call->function);
    for (int i = 0; i < call->count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", untyped_code(printer, call->operands[i]).text);
    return (Code){ir_own_string(printer->ir, g_string_append_c(text, ')')), POSTFIX};
}

static Code checked_code(Printer *printer, const Expr *expr)
{
    Ir *ir = printer->ir;
    Position at = expr->check->at;
    const char *where = at.file ? ir_format(ir, "%s:%d:%d", at.file, at.line, at.column) : "aecute";
    const char *value = untyped_code(printer, expr->operands[0]).text;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "AE_CHECKED(%s, %s, %s, %s", value, c_expr(printer, expr->operands[1]), c_string(ir, where),
                    c_string(ir, expr->check->message));
    for (int i = 2; i < expr->count; i++)
        g_string_append_printf(text, ", %s", c_expr(printer, expr_as_index(expr->operands[i])));
    return (Code){ir_own_string(ir, g_string_append_c(text, ')')), POSTFIX};
}

Expr *place_distance_in(const Place *place, int64_t bytes)
{
    Place scaled = *place;
    if (place->offset % bytes)
        return NULL;
    scaled.offset /= bytes;
    for (int d = 0; d < place->rank; d++) {
        if (place->subscripts[d].bytes % bytes)
            return NULL;
        scaled.subscripts[d].bytes /= bytes;
    }
    return place_byte_offset(&scaled);
}

/* The offset, and a comment with the members that it stands for. */
static const char *offset_text(Printer *printer, const Place *place, const Expr *offset)
{
    const char *members = "";
    for (int d = 0; d <= place->rank; d++)
        if (place->members[d])
            members = ir_format(printer->ir, "%s%s", members, place->members[d]);
    const char *text = implied_code(printer, offset).text;
    return *members ? ir_format(printer->ir, "%s %s", text, c_comment(printer->ir, members)) : text;
}

static Code access_code(Printer *printer, const Expr *access)
{
    Place place = place_of(access);
    const char *base = bound_to(printer, code_of(printer, place.base), POSTFIX);
    bool typed = place.base->kind == EXPR_VARIABLE && place.base->variable->element == access->type;
    Expr *index = typed ? place_distance_in(&place, access->type->bytes) : NULL;
    if (index)
        return CODE(POSTFIX, "%s[%s]", base, offset_text(printer, &place, index));
    return CODE(POSTFIX, "AE_AT(%s, %s, %s)", c_type(printer, access->type), base,
                offset_text(printer, &place, place_byte_offset(&place)));
}

const char *c_address(Printer *printer, const Expr *access)
{
    Place place = place_of(access);
    const char *base = c_expr(printer, place.base);
    const char *offset = offset_text(printer, &place, place_byte_offset(&place));
    /* An object is never null, and compilers keep track of it better through pointers than through integers. */
    if (place.base->kind == EXPR_VARIABLE && place.base->variable->storage == STORAGE_OBJECT)
        return ir_format(printer->ir, "AE_WITHIN(%s, %s)", base, offset);
    return ir_format(printer->ir, "AE_ADDRESS(%s, %s)", base, offset);
}

static Code plain_code(Printer *printer, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
        return literal_code(printer, expr);
    case EXPR_VARIABLE:
        return (Code){c_name(printer, expr->variable), POSTFIX};
    case EXPR_UNARY:
        return unary_code(printer, expr);
    case EXPR_BINARY:
        return binary_code(printer, expr);
    case EXPR_SELECT:
        return select_code(printer, expr->operands[0], expr->operands[1], expr->operands[2]);
    case EXPR_CONVERT:
        return conversion_code(printer, expr);
    case EXPR_CALL:
        return call_code(printer, expr);
    case EXPR_ACCESS:
        return access_code(printer, expr);
    case EXPR_ADDRESS:
        return (Code){c_address(printer, expr), POSTFIX};
    case EXPR_CHECKED:
        return checked_code(printer, expr);
    case EXPR_SPAN:
        break;
    }
    g_error("a span stands outside an annotation");
}

static Code code_of(Printer *printer, const Expr *expr)
{
    const char *hooked = printer->hooks.expr ? printer->hooks.expr(printer, expr, printer->hooks.context) : NULL;
    return hooked ? (Code){hooked, POSTFIX} : plain_code(printer, expr);
}

const char *c_expr(Printer *printer, const Expr *expr)
{
    return code_of(printer, expr).text;
}

const char *c_operand(Printer *printer, const Expr *expr)
{
    return bound_to(printer, code_of(printer, expr), PREFIX);
}

const char *c_plain_expr(Printer *printer, const Expr *expr)
{
    return bound_to(printer, plain_code(printer, expr), POSTFIX);
}
