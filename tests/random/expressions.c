/* Random expressions, from patterns whose holes are filled left to right.
 *
 *     $r a real     $c a condition   $T the type wanted      $f the suffix of its <math.h> functions
 *     $u a word     $n a constant    $H the kernel's helper
 *
 * Integers have a budget of bits: $s has the same, $a one less, $h half, $m four more, and $w the most. Only functions
 * with exact results are called, since a compiler may fold the others differently from the C library. */
#include "writer.h"

enum { FEWEST_BITS = 7, MOST_BITS = 30 };

static const char *const real_patterns[] = {
    "($r + $r)",
    "($r + $r)",
    "($r - $r)",
    "($r * $r)",
    "($r * $r + $r)",
    "($r * $n)",
    "($r / $r)",
    "($r + $w)",
    "(-$r)",
    "($c ? $r : $r)",
    "LARGER($r, $r)",
    "SMALLER($r, $r)",
    "fabs$f($r)",
    "sqrt$f(fabs$f($r))",
    "floor$f($r)",
    "rint$f($r)",
    "round$f($r)",
    "($T)$r",
    "($T)$w",
    "($T)$u",
    "blend($r, $r, $c)",
    "($T)$H($r, $w)",
    /* The sum hides which zero the function chose, which C leaves open. */
    "(fmax$f($r, $r) + 0.0$f)",
    "(fmin$f($r, $r) + 0.0$f)",
};

static const char *const word_patterns[] = {
    "($u + $u)",
    "($u + $u)",
    "($u - $u)",
    "($u * $u)",
    "($u * $n + $u)",
    "($u ^ $u)",
    "($u & $u)",
    "($u | $u)",
    "(~$u)",
    "(-$u)",
    "($u >> $n)",
    "($u << $n)",
    "($u >> ($w & 31))",
    "($u << ($w & 31))",
    "($u / $n)",
    "($u % $n)",
    "QUOTIENT($u, $u)",
    "($u + $w)",
    "($c ? $u : $u)",
    "LARGER($u, $u)",
    "SMALLER($u, $u)",
    "($T)$w",
    "($T)fmin(fabs($r), 4e9)",
};

static const struct {
    const char *pattern;
    int least_bits;
} integer_patterns[] = {
    {"($m / 16)", 0},
    {"($m >> 4)", 0},
    {"($m >> 4)", 0},
    {"($a + $a)", 8},
    {"($a + $a)", 8},
    {"($a - $a)", 8},
    {"($h * $h)", 14},
    {"($h * $n + $h)", 16},
    {"($a ^ $a)", 8},
    {"($a | $a)", 8},
    {"($w & 127)", 0},
    {"(~$a)", 8},
    {"(-$s)", 0},
    {"abs($s)", 0},
    {"($w % 101)", 0},
    {"($s / -$n)", 0},
    {"QUOTIENT($s, $w)", 0},
    {"REMAINDER($s, $w)", 0},
    {"($c ? $s : $s)", 0},
    {"LARGER($s, $s)", 0},
    {"SMALLER($s, $s)", 0},
    {"clamp($w, -9, 120)", 0},
    {"(+$c)", 0},
    {"(int8_t)$w", 0},
    {"(uint8_t)$u", 8},
    {"(int16_t)$u", 15},
    {"(int)((int64_t)$w * $w % 1009)", 10},
    {"to_integer($r)", 0},
    {"(int)fmin$f(fmax$f($r, -99), 99)", 0},
    {"count_bits($u)", 0},
};

static const char *const condition_patterns[] = {
    "($w > $w)",  "($r < $r)",  "($r > $n)",  "($r >= $r)", "($r != $r)",      "($r == $r)",
    "($w <= $w)", "($w == $w)", "($u < $u)",  "($w < $u)",  "(($w & 1) != 0)", "($w % 3 == 0)",
    "(!$w)",      "(!$c)",      "($c && $c)", "($c || $c)",
};

/* What is being written: reals and words have a type, integers a budget. */
typedef struct {
    const Type *type;
    int bits, depth;
} Want;

static const char *real_or_word(Writer *w, Kind kind, Want outer);

static const char *constant(Writer *w, const Type *type)
{
    static const char *const reals[] = {"1.0", "0.5", "3.0", "0.1", "1.25", "0.7"};
    if (type && type->kind == KIND_REAL)
        return text(w, "%s%s", ROLL_FROM(w->dice, reals), g_str_equal(type->name, "float") ? "f" : "");
    return text(w, "%d", 1 + roll(w->dice, 9));
}

static const char *hole(Writer *w, char letter, Want want)
{
    switch (letter) {
    case 'r':
        return real_or_word(w, KIND_REAL, want);
    case 'u':
        return real_or_word(w, KIND_WORD, want);
    case 'c':
        return condition(w, want.depth);
    case 'n':
        return constant(w, want.type);
    case 'T':
        g_assert(want.type);
        return want.type->name;
    case 'f':
        return want.type && g_str_equal(want.type->name, "float") ? "f" : "";
    case 'H':
        return w->has_helper ? text(w, "helper_%u", w->number) : "scale";
    case 's':
        return integer(w, want.bits, want.depth);
    case 'a':
        return integer(w, want.bits - 1, want.depth);
    case 'h':
        return integer(w, want.bits / 2, want.depth);
    case 'm':
        return integer(w, MIN(want.bits + 4, MOST_BITS), want.depth);
    default:
        return integer(w, MOST_BITS, want.depth);
    }
}

static const char *expand(Writer *w, const char *pattern, Want want)
{
    g_autoptr(GString) result = g_string_new(NULL);
    want.depth--;
    for (const char *c = pattern; *c; c++) {
        if (*c == '$')
            g_string_append(result, hole(w, *++c, want));
        else
            g_string_append_c(result, *c);
    }
    return text(w, "%s", result->str);
}

static Scalar *newest_unused(Writer *w)
{
    for (int i = w->scalar_count - 1; i >= 0; i--)
        if (w->scalars[i].assignable && !w->scalars[i].used)
            return &w->scalars[i];
    return NULL;
}

/* Unused scalars come first and recent ones next, so that most of what is computed reaches a result. */
static Scalar *roll_scalar(Writer *w)
{
    int choices = one_in(w->dice, 3) ? w->scalar_count : MIN(w->scalar_count, 2);
    Scalar *rolled = &w->scalars[w->scalar_count - 1 - roll(w->dice, choices)], *unused = newest_unused(w);
    Scalar *scalar = unused ? unused : rolled;
    scalar->used = true;
    return scalar;
}

/* An element, a scalar or a counter, and its type; NULL when a constant should stand here. */
static const char *variable(Writer *w, const Type **type)
{
    int choice = roll(w->dice, 12);
    if (choice == 0)
        return NULL;
    if (choice == 1 && w->counter_count > 0) {
        const Counter *counter = &w->counters[roll(w->dice, w->counter_count)];
        *type = type_named("int8_t");
        return counter->is_int ? counter->name : text(w, "(int)%s", counter->name);
    }
    Array *array = choice > (newest_unused(w) ? 8 : 3) ? roll_array(w, READ) : NULL;
    if (array) {
        *type = array->type;
        return element(w, array, READ);
    }
    const Scalar *scalar = roll_scalar(w);
    *type = scalar->type;
    return scalar->name;
}

static const char *typed_leaf(Writer *w, const Type *wanted)
{
    const Type *type;
    const char *name = variable(w, &type);
    if (!name)
        return wanted->kind == KIND_REAL ? constant(w, wanted) : text(w, "%su", constant(w, wanted));
    if (type->kind == wanted->kind)
        return name;
    return text(w, type->kind == KIND_REAL ? "(%s)to_integer(%s)" : "(%s)%s", wanted->name, name);
}

static const char *integer_leaf(Writer *w, int bits)
{
    const Type *type;
    const char *name = variable(w, &type);
    if (!name)
        return constant(w, NULL);
    if (type->kind == KIND_REAL)
        return text(w, "to_integer(%s)", name);
    if (type->bits <= bits)
        return name;
    return text(w, one_in(w->dice, 2) ? "(int)(%s %% 97)" : "(int8_t)%s", name);
}

static bool goes_deeper(Writer *w, int depth)
{
    return roll(w->dice, 4) > 0 && depth > 0;
}

static const char *real_or_word(Writer *w, Kind kind, Want outer)
{
    Want want = outer;
    if (!want.type || want.type->kind != kind)
        want.type = w->theme->kind == kind ? w->theme : type_named(kind == KIND_REAL ? "float" : "uint32_t");
    enter_part(w->dice);
    const char *result;
    if (!goes_deeper(w, want.depth)) {
        result = typed_leaf(w, want.type);
    } else {
        /* Half of the operations are the plain arithmetic at the start of each table. */
        int all = kind == KIND_REAL ? G_N_ELEMENTS(real_patterns) : G_N_ELEMENTS(word_patterns);
        int choices = one_in(w->dice, 2) ? all : 6;
        result = expand(w, (kind == KIND_REAL ? real_patterns : word_patterns)[roll(w->dice, choices)], want);
    }
    leave_part(w->dice);
    return result;
}

const char *integer(Writer *w, int bits, int depth)
{
    enter_part(w->dice);
    int choices = one_in(w->dice, 2) ? (int)G_N_ELEMENTS(integer_patterns) : 8;
    int choice = roll(w->dice, choices);
    const char *result = goes_deeper(w, depth) && bits >= integer_patterns[choice].least_bits
                             ? expand(w, integer_patterns[choice].pattern, (Want){NULL, bits, depth})
                             : integer_leaf(w, bits);
    leave_part(w->dice);
    return result;
}

const char *condition(Writer *w, int depth)
{
    enum { COMPOUND_PATTERNS = 3 };
    enter_part(w->dice);
    int choice = roll(w->dice, (int)G_N_ELEMENTS(condition_patterns) - (depth > 0 ? 0 : COMPOUND_PATTERNS));
    const char *result = expand(w, condition_patterns[choice], (Want){NULL, MOST_BITS, depth});
    leave_part(w->dice);
    return result;
}

const char *value_for(Writer *w, const Type *type, int depth)
{
    switch (type->kind) {
    case KIND_REAL:
    case KIND_WORD:
        return real_or_word(w, type->kind, (Want){type, MOST_BITS, depth});
    case KIND_BOOLEAN:
        return condition(w, depth - 1);
    case KIND_NARROW:
        return integer(w, MOST_BITS, depth);
    default:
        return integer(w, type_named("int")->bits, depth);
    }
}

const char *assignment(Writer *w, const Type *type, bool compound)
{
    static const char *const operators[] = {"+", "+", "-", "*", "^", "|"};
    static const int operator_count[] = {
        [KIND_REAL] = 4, [KIND_WORD] = 6, [KIND_NARROW] = 6, [KIND_BOOLEAN] = 3, [KIND_TOTAL] = 3};
    int depth = 1 + roll(w->dice, 3);
    if (!compound || type->kind == KIND_BOUNDED)
        return text(w, " = %s", value_for(w, type, depth));
    const char *symbol = operators[roll(w->dice, operator_count[type->kind])];
    if (type->kind == KIND_NARROW || type->kind == KIND_TOTAL)
        return text(w, " %s= %s", symbol, integer(w, type->kind == KIND_TOTAL ? FEWEST_BITS : 14, depth));
    return text(w, " %s= %s", symbol, value_for(w, type, depth));
}
