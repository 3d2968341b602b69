/* __int128 and long double, as calls of <aecute/opencl_c/wide.h>. */
#include "backends/opencl/dialect.h"

#include <float.h>
#include <string.h>

bool is_wide(const Type *type)
{
    if (type->kind == TYPE_FLOAT)
        return LDBL_MANT_DIG == 64 && g_str_equal(type->spelling, "long double");
    return type->kind == TYPE_INTEGER && type->bytes == 16;
}

const char *wide_initializer(const Dialect *dialect, const Expr *constant)
{
    if (constant->kind == EXPR_INTEGER)
        return TEXT(dialect, "{%#llxUL, %d}", (unsigned long long)constant->integer,
                    constant->type->is_signed && constant->integer < 0 ? -1 : 0);
    struct {
        unsigned long long digits;
        unsigned short top;
    } parts;
    memcpy(&parts, &constant->real, MIN(sizeof parts, sizeof constant->real));
    return TEXT(dialect, "{%#llxUL, %#x /* %Lg */}", parts.digits, parts.top, constant->real);
}

/* "extended", as in the names of functions. */
static const char *family(const Dialect *dialect, const Type *type)
{
    return type->kind != TYPE_FLOAT ? "wide" : is_wide(type) ? "extended" : type_name(dialect, type);
}

/* Integers of all widths are converted as wide ones. */
static const char *conversion_text(const Dialect *dialect, const Type *to, const Expr *operand)
{
    const Type *from = operand->type;
    const char *text = c_expr(dialect->printer, operand);
    bool is_signed = from->kind == TYPE_INTEGER && from->is_signed;
    if (from->kind != TYPE_FLOAT && !is_wide(from))
        text = TEXT(dialect, "ae_wide_of_%s(%s)", is_signed ? "signed" : "unsigned", text);
    const char *parts = TEXT(dialect, "ae_parts_of_%s(%s%s)", family(dialect, from), text,
                             from->kind == TYPE_FLOAT ? ""
                             : is_signed              ? ", 1"
                                                      : ", 0");
    if (to->kind == TYPE_BOOL)
        return TEXT(dialect, "(!ae_parts_are_zero(%s))", parts);
    if (from->kind == TYPE_FLOAT || to->kind == TYPE_FLOAT)
        text = TEXT(dialect, "ae_%s_of_parts(%s)", family(dialect, to), parts);
    return to->kind == TYPE_FLOAT || is_wide(to) ? text : TEXT(dialect, "((%s)(%s).low)", type_name(dialect, to), text);
}

static const char *operation_text(const Dialect *dialect, const Expr *expr)
{
    static const struct {
        const char *name;
        bool needs_sign;
    } operations[] = {[OP_NEGATE] = {"negate", false},
                      [OP_COMPLEMENT] = {"complement", false},
                      [OP_ADD] = {"add", false},
                      [OP_SUBTRACT] = {"subtract", false},
                      [OP_MULTIPLY] = {"multiply", false},
                      [OP_DIVIDE] = {"divide", true},
                      [OP_REMAINDER] = {"remainder", true},
                      [OP_MIN] = {"min", true},
                      [OP_MAX] = {"max", true},
                      [OP_SHIFT_LEFT] = {"shift_left", false},
                      [OP_SHIFT_RIGHT] = {"shift_right", true},
                      [OP_BIT_AND] = {"and", false},
                      [OP_BIT_OR] = {"or", false},
                      [OP_BIT_XOR] = {"xor", false},
                      [OP_LESS] = {"order", true}};
    const Type *type = expr->operands[0]->type;
    Op op = op_is_comparison(expr->op) ? OP_LESS : expr->op;
    const char *text = c_expr(dialect->printer, expr->operands[0]);
    if (expr->count > 1) {
        Expr *right = expr->operands[1];
        bool is_count = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
        text =
            TEXT(dialect, "%s, %s", text,
                 c_expr(dialect->printer, is_count ? expr_convert(type_integer(dialect->ir, 4, true), right) : right));
    }
    if (operations[op].needs_sign && type->kind == TYPE_INTEGER)
        text = TEXT(dialect, "%s, %d", text, type->is_signed);
    text = TEXT(dialect, "ae_%s_%s(%s)", family(dialect, type), operations[op].name, text);
    return op == OP_LESS ? TEXT(dialect, "(%s %s 0)", text, op_spelling(expr->op)) : text;
}

const char *wide_text(const Dialect *dialect, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
        return is_wide(expr->type)
                   ? TEXT(dialect, "((%s)%s)", type_name(dialect, expr->type), wide_initializer(dialect, expr))
                   : NULL;
    case EXPR_CONVERT:
        return is_wide(expr->type) || is_wide(expr->operands[0]->type)
                   ? conversion_text(dialect, expr->type, expr->operands[0])
                   : NULL;
    case EXPR_UNARY:
    case EXPR_BINARY:
        return is_wide(expr->operands[0]->type) ? operation_text(dialect, expr) : NULL;
    default:
        return NULL;
    }
}

bool is_wide_computable(const Expr *expr)
{
    bool has_wide_operand = false, is_complex = expr->type->kind == TYPE_COMPLEX;
    for (int i = 0; i < expr->count; i++) {
        has_wide_operand |= is_wide(expr->operands[i]->type);
        is_complex |= expr->operands[i]->type->kind == TYPE_COMPLEX;
    }
    if (!has_wide_operand && !is_wide(expr->type))
        return true;
    if (expr->kind == EXPR_BINARY)
        return is_wide(expr->operands[0]->type) && expr->op != OP_FLOOR_DIVIDE;
    return expr->kind != EXPR_CALL && !is_complex;
}
