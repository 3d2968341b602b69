/* C literals that give exactly the value and the type of a constant. */
#include "backends/common/printer_state.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *integer_suffix(const Type *type)
{
    if (type->bytes < (int)sizeof(int))
        return "";
    if (type->bytes == 16 || strstr(type->spelling, "long long"))
        return type->is_signed ? "LL" : "ULL";
    if (strstr(type->spelling, "long"))
        return type->is_signed ? "L" : "UL";
    return type->is_signed ? "" : "u";
}

const char *c_integer_literal(const Expr *constant)
{
    const Type *type = constant->type;
    const char *suffix = integer_suffix(type);
    if (!type->is_signed)
        return ir_format(type->ir, "%llu%s", (unsigned long long)constant->integer, suffix);
    /* The magnitude of the most negative value is not a literal of its type. */
    if (constant->integer == type_min(type) && type->bytes >= (int)sizeof(int))
        return ir_format(type->ir, "(%lld%s - 1)", (long long)constant->integer + 1, suffix);
    return ir_format(type->ir, "%lld%s", (long long)constant->integer, suffix);
}

static long double read_back(const char *digits, int bytes)
{
    return bytes == 4 ? strtof(digits, NULL) : bytes == 8 ? strtod(digits, NULL) : strtold(digits, NULL);
}

/* The tools never set LC_NUMERIC, so the decimal point is C's. */
static const char *shortest_digits(Ir *ir, long double value, int bytes)
{
    char digits[64];
    for (int precision = FLT_DIG; precision <= LDBL_DECIMAL_DIG; precision++) {
        g_snprintf(digits, sizeof digits, "%.*Lg", precision, value);
        if (read_back(digits, bytes) == value)
            break;
    }
    return ir_format(ir, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

const char *c_real_literal(const Expr *constant)
{
    const Type *type = constant->type;
    int bytes = type->kind == TYPE_COMPLEX ? type->bytes / 2 : type->bytes;
    long double value = bytes == 4 ? (float)constant->real : bytes == 8 ? (double)constant->real : constant->real;
    const char *suffix = bytes == 4 ? "f" : bytes == 8 ? "" : "l";
    const char *sign = signbit(value) ? "-" : "";
    if (isnan(value))
        return ir_format(type->ir, "%s__builtin_nan%s(\"\")", sign, suffix);
    if (isinf(value))
        return ir_format(type->ir, "%s__builtin_inf%s()", sign, suffix);
    return ir_format(type->ir, "%s%s", shortest_digits(type->ir, value, bytes), suffix);
}

const char *c_string(Ir *ir, const char *text)
{
    bool is_utf8 = g_utf8_validate(text, -1, NULL);
    GString *literal = g_string_new("\"");
    for (const char *next = text; *next; next++) {
        bool in_trigraph = next[0] == '?' && next > text && next[-1] == '?';
        if (*next == '"' || *next == '\\' || in_trigraph)
            g_string_append_printf(literal, "\\%c", *next);
        else if (g_ascii_isprint(*next) || (*next & 0x80 && is_utf8))
            g_string_append_c(literal, *next);
        else
            g_string_append_printf(literal, "\\%03o", (unsigned char)*next);
    }
    return ir_own_string(ir, g_string_append_c(literal, '"'));
}
