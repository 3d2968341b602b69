/* The functions of <math.h>, <complex.h> and <stdlib.h>, and the compilers' built-ins, that a kernel may call. */
#include "frontend/lowering.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_ARGUMENTS = 6 };

typedef struct {
    Lowering *l;
    const Node *node;
    const char *name;
    Expr *arguments[MAX_ARGUMENTS];
} Call;

static Expr *keep(Call *call)
{
    return expr_call(call->node->type->scalar, call->name, call->node->count - 1, call->arguments);
}

/* Not every compiler has these as built-ins. */
static Expr *keep_in_runtime(Call *call)
{
    call->name = ir_format(call->l->ir, "ae_%s", call->name);
    return keep(call);
}

static Expr *first_argument(Call *call)
{
    return call->arguments[0];
}

static Expr *nothing(Call *call)
{
    return expr_index(call->l->ir, 0);
}

static Expr *make_complex(Call *call)
{
    return complex_of(call->node->type->scalar, call->arguments[0], call->arguments[1]);
}

/* Written out, so that the model can follow it through a subscript. */
static Expr *absolute(Call *call)
{
    Expr *x = shared(call->l, "x", call->arguments[0]);
    return expr_binary(OP_MAX, x, expr_unary(OP_NEGATE, x));
}

static Expr *real_argument(Call *call, int index)
{
    return shared(call->l, "x", call->arguments[index]);
}

static Expr *compare_magnitude(Op op, Expr *x, long double bound)
{
    return expr_binary(op, math_call(x->type, "fabs", 1, &x), expr_real(x->type, bound));
}

static Expr *unordered(Expr *x)
{
    return expr_binary(OP_NOT_EQUAL, x, x);
}

static Expr *normal(Expr *x)
{
    int bytes = x->type->bytes;
    long double smallest = bytes == sizeof(float) ? FLT_MIN : bytes == sizeof(double) ? DBL_MIN : LDBL_MIN;
    return expr_and(compare_magnitude(OP_GREATER_EQUAL, x, smallest), compare_magnitude(OP_LESS, x, INFINITY));
}

static Expr *with_sign_of(Expr *magnitude, Expr *x)
{
    return math_call(x->type, "copysign", 2, (Expr *[]){magnitude, x});
}

static Expr *is_nan(Call *call)
{
    return unordered(real_argument(call, 0));
}

static Expr *is_finite(Call *call)
{
    return compare_magnitude(OP_LESS, call->arguments[0], INFINITY);
}

static Expr *is_normal(Call *call)
{
    return normal(real_argument(call, 0));
}

/* The GNU C library gives -1 for negative infinity. */
static Expr *is_infinite(Call *call)
{
    Expr *x = real_argument(call, 0);
    return expr_subtract(promoted(expr_binary(OP_EQUAL, x, expr_real(x->type, INFINITY))),
                         promoted(expr_binary(OP_EQUAL, x, expr_real(x->type, -INFINITY))));
}

static Expr *sign_bit(Call *call)
{
    Expr *x = call->arguments[0];
    return expr_binary(OP_LESS, with_sign_of(expr_real(x->type, 1), x), zero_of(x->type));
}

/* The arguments are the codes for NaN, infinite, normal, subnormal and zero, and then the value. */
static Expr *classify(Call *call)
{
    Expr *const *codes = call->arguments, *x = real_argument(call, 5);
    Expr *small = expr_select(truth_of(x), codes[3], codes[4]);
    Expr *finite = expr_select(normal(x), codes[2], small);
    return expr_select(unordered(x), codes[0], expr_select(compare_magnitude(OP_EQUAL, x, INFINITY), codes[1], finite));
}

static Expr *compare_quietly(Call *call)
{
    Expr *x = real_argument(call, 0), *y = real_argument(call, 1);
    if (strcmp(call->name, "isunordered") == 0)
        return expr_or(unordered(x), unordered(y));
    if (strcmp(call->name, "islessgreater") == 0)
        return expr_or(arithmetic(OP_LESS, x, y), arithmetic(OP_GREATER, x, y));
    Op op = g_str_has_suffix(call->name, "equal") ? OP_LESS_EQUAL : OP_LESS;
    return arithmetic(g_str_has_prefix(call->name, "isless") ? op : op_mirrored(op), x, y);
}

static void store_result(Call *call, int argument, Expr *value)
{
    const Node *pointer = call->node->children[argument + 1];
    Location target = location_behind(call->l, call->arguments[argument], c_type_of_scalar(value->type),
                                      expr_index(call->l->ir, 0), pointer);
    store(call->l, target, value);
}

static Expr *split_exponent(Call *call)
{
    const Type *integer = type_integer(call->l->ir, sizeof(int), true);
    Expr *x = real_argument(call, 0);
    Expr *has_exponent = expr_and(truth_of(x), compare_magnitude(OP_LESS, x, INFINITY));
    Expr *exponent =
        emit_let(call->l, "exponent",
                 expr_select(has_exponent, expr_plus(math_call(integer, "ilogb", 1, &x), 1), zero_of(integer)));
    store_result(call, 1, exponent);
    return math_call(x->type, "scalbn", 2, (Expr *[]){x, expr_unary(OP_NEGATE, exponent)});
}

static Expr *split_fraction(Call *call)
{
    Expr *x = real_argument(call, 0), *whole = emit_let(call->l, "whole", math_call(x->type, "trunc", 1, &x));
    store_result(call, 1, whole);
    Expr *is_whole = compare_magnitude(OP_EQUAL, x, INFINITY);
    return with_sign_of(expr_select(is_whole, zero_of(x->type), expr_subtract(x, whole)), x);
}

static Expr *sine_and_cosine(Call *call)
{
    Expr *x = real_argument(call, 0);
    store_result(call, 1, math_call(x->type, "sin", 1, &x));
    store_result(call, 2, math_call(x->type, "cos", 1, &x));
    return nothing(call);
}

/* The library's own functions are calls, which keep a loop from vectors. Every step here is exact, in any rounding
 * mode. */
static Expr *round_away(Call *call)
{
    Expr *x = real_argument(call, 0), *whole = emit_let(call->l, "whole", math_call(x->type, "trunc", 1, &x));
    Expr *goes_on = promoted(compare_magnitude(OP_GREATER_EQUAL, expr_subtract(x, whole), 0.5));
    return expr_convert(call->node->type->scalar, expr_add(whole, with_sign_of(expr_convert(x->type, goes_on), x)));
}

static Expr *round_to_integer(Call *call)
{
    return expr_convert(call->node->type->scalar, math_call(call->arguments[0]->type, "rint", 1, call->arguments));
}

static const struct {
    const char *names; /* each between spaces */
    const char *suffixes;
    int count;
    Expr *(*lower)(Call *call);
} functions[] = {
    {" acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 log log10 log1p log2 logb ilogb cbrt "
     "fabs sqrt erf erfc lgamma tgamma ceil floor rint trunc cabs carg "
     "creal cimag conj cproj cexp clog csqrt ccos csin ctan cacos casin catan ccosh csinh ctanh cacosh casinh catanh ",
     " f l ", 1, keep},
    {" roundl lroundl llroundl ", "", 1, keep},
    {" round lround llround ", " f ", 1, round_away},
    {" lrint llrint nearbyint ", " f l ", 1, round_to_integer},
    {" atan2 pow hypot fmod remainder copysign nextafter nexttoward fdim fmax fmin ldexp scalbn scalbln cpow ", " f l ",
     2, keep},
    {" fma ", " f l ", 3, keep},
    {" j0 j1 y0 y1 exp10 roundeven ", " f l ", 1, keep_in_runtime},
    {" jn yn ", " f l ", 2, keep_in_runtime},
    {" popcount parity clz ctz ffs clrsb ", " l ll ", 1, keep},
    {" bswap16 bswap32 bswap64 ", "", 1, keep},
    {" abs labs llabs imaxabs ", "", 1, absolute},
    {" complex ", "", 2, make_complex},
    {" isnan ", " f l ", 1, is_nan},
    {" isinf isinf_sign ", " f l ", 1, is_infinite},
    {" isfinite finite ", " f l ", 1, is_finite},
    {" isnormal ", "", 1, is_normal},
    {" signbit ", " f l ", 1, sign_bit},
    {" fpclassify ", "", 6, classify},
    {" isless islessequal isgreater isgreaterequal islessgreater isunordered ", "", 2, compare_quietly},
    {" frexp ", " f l ", 2, split_exponent},
    {" modf ", " f l ", 2, split_fraction},
    {" sincos ", " f l ", 3, sine_and_cosine},
    {" expect assume_aligned ", "", 2, first_argument},
    {" expect_with_probability assume_aligned ", "", 3, first_argument},
    {" unreachable ", "", 0, nothing},
    {" prefetch assume constant_p ", "", 1, nothing},
    {" prefetch ", "", 2, nothing},
    {" prefetch ", "", 3, nothing},
};

static bool has_word(const char *words, const char *word, size_t length)
{
    g_autofree char *spaced = g_strdup_printf(" %.*s ", (int)length, word);
    return strstr(words, spaced);
}

static bool is_named(const char *name, const char *names, const char *suffixes)
{
    size_t length = strlen(name);
    for (size_t cut = 0; cut <= 2 && cut < length; cut++)
        if (has_word(names, name, length - cut) && (!cut || has_word(suffixes, name + length - cut, cut)))
            return true;
    return false;
}

const char *library_name(const Symbol *callee)
{
    static const char prefix[] = "__builtin_";
    return callee->name + (g_str_has_prefix(callee->name, prefix) ? strlen(prefix) : 0);
}

/* C reserves the names of the functions of real numbers, even for a program that declares them itself. Any other
 * function that no system header declares is the user's own, defined in another file. */
static bool is_from_library(const Node *call, const Symbol *callee, Expr *lower(Call *call))
{
    if (library_name(callee) != callee->name ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(callee->cursor)))
        return true;
    return (lower == keep || lower == round_away || lower == round_to_integer) &&
           call->children[1]->type->scalar->kind == TYPE_FLOAT && call->type->scalar == call->children[1]->type->scalar;
}

Expr *lower_library_call(Lowering *l, const Node *node, const Symbol *callee)
{
    const char *name = library_name(callee);
    if (is_named(name, " inf huge_val nan ", " f l "))
        return evaluate(node);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (functions[i].count == node->count - 1 && is_named(name, functions[i].names, functions[i].suffixes) &&
            is_from_library(node, callee, functions[i].lower)) {
            Call call = {l, node, name, {0}};
            lower_values(l, node->count - 1, node->children + 1, call.arguments);
            return functions[i].lower(&call);
        }
    }
    return NULL;
}
