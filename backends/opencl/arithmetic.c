/* C's arithmetic on a device: what it needs there, and how its functions, division and complex numbers are written. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "backends/common/locals.h"
#include "backends/opencl/dialect.h"

#include <string.h>

typedef enum {
    FUNCTION_EXACT,       /* a built-in of the same name, which OpenCL defines to the last bit */
    FUNCTION_APPROXIMATE, /* one that it defines to within some units in the last place */
    FUNCTION_OURS,        /* ae_NAME in <aecute/opencl_c/scalar.h> */
    FUNCTION_COMPLEX,     /* ae_NAME and ae_NAMEf in <aecute/opencl_c/complex.h> */
    FUNCTION_WIDENED      /* there too, for doubles only; approximate */
} FunctionKind;

typedef struct {
    FunctionKind kind;
    const char *names;  /* each between spaces, without the suffix of a type */
    const char *device; /* if it has another name there */
} Function;

static const Function functions[] = {
    {FUNCTION_EXACT,
     " fabs sqrt ceil floor rint round trunc logb fmod remainder copysign nextafter fdim fmax fmin ldexp fma popcount "
     "clz ",
     NULL},
    {FUNCTION_EXACT, " nearbyint roundeven ", "rint"},
    {FUNCTION_APPROXIMATE,
     " acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 exp10 expm1 log log10 log1p log2 cbrt erf "
     "erfc"
     " lgamma tgamma atan2 pow hypot ",
     NULL},
    {FUNCTION_OURS, " lrint lround scalbn ilogb parity ctz ffs clrsb bswap16 bswap32 bswap64 ", NULL},
    {FUNCTION_OURS, " llrint ", "lrint"},
    {FUNCTION_OURS, " llround ", "lround"},
    {FUNCTION_OURS, " scalbln ", "scalbn"},
    {FUNCTION_COMPLEX, " complex conj cproj creal cimag ", NULL},
    {FUNCTION_WIDENED,
     " cabs carg cexp clog csqrt cpow ccos csin ctan cacos casin catan ccosh csinh ctanh cacosh casinh catanh ", NULL},
};

static const Function *function_named(const char *name, size_t length)
{
    g_autofree char *word = g_strdup_printf(" %.*s ", (int)length, name);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strstr(functions[i].names, word))
            return &functions[i];
    return NULL;
}

bool is_device_function(const char *name)
{
    return function_named(name, strlen(name));
}

/* Also gives its name on the device. NULL if it has none. */
static const Function *function_of(const Expr *call, const char **device)
{
    const char *name = call->function + (g_str_has_prefix(call->function, "ae_") ? strlen("ae_") : 0);
    size_t length = strlen(name);
    for (size_t cut = 0; cut <= 2 && cut < length; cut++) {
        const Function *function = strspn(name + length - cut, "fl") == cut ? function_named(name, length - cut) : NULL;
        if (function) {
            *device =
                function->device ? function->device : ir_format(call->type->ir, "%.*s", (int)(length - cut), name);
            return function;
        }
    }
    return NULL;
}

static int real_bytes(const Type *type)
{
    return type->kind == TYPE_FLOAT ? type->bytes : type->kind == TYPE_COMPLEX ? type->bytes / 2 : 0;
}

bool has_padding(const Type *type)
{
    return type->kind == TYPE_FLOAT && is_wide(type);
}

static const char *survey_type(DeviceStage *stage, const Type *type)
{
    int bytes = real_bytes(type);
    stage->needs |= (bytes == 4   ? NEEDS_FLOAT
                     : bytes == 8 ? NEEDS_DOUBLE
                                  : 0) |
                    (type->kind == TYPE_COMPLEX ? NEEDS_COMPLEX : 0);
    stage->needs |= is_wide(type) ? NEEDS_WIDE : 0;
    bool exists = !bytes || bytes == 4 || bytes == 8 || is_wide(type);
    return exists ? NULL : ir_format(stage->ir, "OpenCL has no arithmetic of the type '%s'", type->spelling);
}

static const char *survey_call(DeviceStage *stage, const Expr *call)
{
    const char *name;
    const Function *function = function_of(call, &name);
    if (!function)
        return ir_format(stage->ir, "OpenCL has no function '%s'",
                         call->function + (g_str_has_prefix(call->function, "ae_") ? strlen("ae_") : 0));
    stage->approximates |= function->kind == FUNCTION_APPROXIMATE || function->kind == FUNCTION_WIDENED;
    stage->needs |= function->kind == FUNCTION_WIDENED     ? NEEDS_DOUBLE
                    : g_str_equal(call->function, "sqrtf") ? NEEDS_FLOAT_DIVISION
                                                           : 0;
    return NULL;
}

const char *survey_arithmetic(DeviceStage *stage, const Stmt *code)
{
    const char *lack = NULL;
    FOR_EACH_EXPR (expr, code) {
        lack = lack ? lack : survey_type(stage, expr->type);
        if (!lack && !is_wide_computable(expr))
            lack = ir_format(stage->ir, "OpenCL has no arithmetic for '%s'", describe_expr(expr));
        lack = lack || expr->kind != EXPR_CALL ? lack : survey_call(stage, expr);
        if (expr_is_binary(expr, OP_DIVIDE) && real_bytes(expr->type) == 4)
            stage->needs |= expr->type->kind == TYPE_COMPLEX ? NEEDS_DOUBLE : NEEDS_FLOAT_DIVISION;
    }
    FOR_EACH_STMT (stmt, code)
        if (stmt->variable)
            lack = lack ? lack
                        : survey_type(stage, declares_array(stmt) && stmt->variable->element ? stmt->variable->element
                                                                                             : stmt->variable->type);
    return lack;
}

/* Each is passed through the function `wrapper`, if that is not empty. */
static const char *arguments_text(const Dialect *dialect, const Expr *expr, const char *wrapper)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < expr->count; i++)
        g_string_append_printf(text, *wrapper ? "%s%s(%s)" : "%s%s%s", i ? ", " : "", wrapper,
                               c_expr(dialect->printer, expr->operands[i]));
    return ir_own_string(dialect->ir, text);
}

static const char *complex_call(const Dialect *dialect, const char *name, const Expr *expr)
{
    return TEXT(dialect, "ae_%s%s(%s)", name, real_bytes(expr->operands[0]->type) == 4 ? "f" : "",
                arguments_text(dialect, expr, ""));
}

/* The macros that make a float's quotient or root correctly rounded. */
static const char *rounded_call(const Dialect *dialect, const char *name, const Expr *expr)
{
    const Type *wide = type_float(dialect->ir, 8);
    if (!dialect->strict || expr->type->kind != TYPE_FLOAT || expr->type->bytes != 4)
        return NULL;
    return TEXT(dialect, "ae_%s(%s, %s, %s)", name, type_name(dialect, expr->type),
                type_name(dialect, expr->type->lane ? type_vector(wide) : wide), arguments_text(dialect, expr, ""));
}

static const char *call_text(const Dialect *dialect, const Expr *call)
{
    const char *name, *result = type_name(dialect, call->type);
    const Function *function = function_of(call, &name);
    if (!function)
        return NULL;
    if (g_str_equal(name, "creal") || g_str_equal(name, "cimag"))
        return TEXT(dialect, "(%s).%.2s", c_expr(dialect->printer, call->operands[0]), name + 1);
    if (function->kind == FUNCTION_COMPLEX)
        return complex_call(dialect, name, call);
    if (function->kind == FUNCTION_WIDENED && real_bytes(call->type) == 4)
        return TEXT(dialect, "%s(ae_%s(%s))", call->type->kind == TYPE_COMPLEX ? "ae_cnarrowed" : "convert_float", name,
                    arguments_text(dialect, call, "ae_cwidened"));
    const char *text = g_str_equal(name, "sqrt") ? rounded_call(dialect, name, call) : NULL;
    if (!text)
        text = TEXT(dialect, "%s%s(%s)", function->kind >= FUNCTION_OURS ? "ae_" : "", name,
                    arguments_text(dialect, call, ""));
    return call->type->kind == TYPE_INTEGER ? TEXT(dialect, "((%s)%s)", result, text) : text;
}

static const char *complex_conversion(const Dialect *dialect, const Type *type, const Expr *operand)
{
    const char *text = c_expr(dialect->printer, operand);
    if (operand->type->kind != TYPE_COMPLEX)
        return TEXT(dialect, "ae_complex%s(%s, 0)", type->bytes == 8 ? "f" : "", text);
    if (type->kind == TYPE_COMPLEX)
        return TEXT(dialect, "%s(%s)", type->bytes == 8 ? "ae_cnarrowed" : "ae_cwidened", text);
    if (type->kind == TYPE_BOOL)
        return TEXT(dialect, "((%s).re != 0 || (%s).im != 0)", text, text);
    return TEXT(dialect, "((%s)(%s).re)", type_name(dialect, type), text);
}

static const char *complex_text(const Dialect *dialect, const Expr *expr)
{
    static const char *const names[] = {
        [OP_NEGATE] = "cnegate",     [OP_COMPLEMENT] = "conj", [OP_ADD] = "cadd",     [OP_SUBTRACT] = "csubtract",
        [OP_MULTIPLY] = "cmultiply", [OP_DIVIDE] = "cdivide",  [OP_EQUAL] = "cequal", [OP_NOT_EQUAL] = "cequal"};
    if (expr->kind == EXPR_REAL)
        return complex_conversion(dialect, expr->type,
                                  expr_real(type_float(dialect->ir, expr->type->bytes / 2), expr->real));
    if (expr->kind == EXPR_CONVERT)
        return complex_conversion(dialect, expr->type, expr->operands[0]);
    if (expr->kind != EXPR_UNARY && expr->kind != EXPR_BINARY)
        return NULL;
    return TEXT(dialect, expr->op == OP_NOT_EQUAL ? "(!%s)" : "%s", complex_call(dialect, names[expr->op], expr));
}

const char *arithmetic_text(Dialect *dialect, const Expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return call_text(dialect, expr);
    if (expr->type->kind == TYPE_COMPLEX || (expr->count && expr->operands[0]->type->kind == TYPE_COMPLEX))
        return complex_text(dialect, expr);
    return expr_is_binary(expr, OP_DIVIDE) ? rounded_call(dialect, "divide", expr) : NULL;
}
