/* The pragmas around a file's generated code. */
#include "backends/common/printer.h"

/* Inlined helpers and specialised values give comparisons with a fixed result, and code that is wrong only on paths
 * that never run; vector macros nest. The user's own compiler still warns about the source, in the plain build. */
static const char *const gcc_warnings[] = {"address",
                                           "aggressive-loop-optimizations",
                                           "array-bounds",
                                           "bool-compare",
                                           "bool-operation",
                                           "char-subscripts",
                                           "div-by-zero",
                                           "maybe-uninitialized",
                                           "overflow",
                                           "shadow",
                                           "shift-count-negative",
                                           "shift-count-overflow",
                                           "shift-negative-value",
                                           "shift-overflow",
                                           "sign-compare",
                                           "stringop-overflow",
                                           "tautological-compare",
                                           "type-limits",
                                           "uninitialized",
                                           NULL};
static const char *const clang_warnings[] = {"array-bounds",
                                             "char-subscripts",
                                             "constant-logical-operand",
                                             "division-by-zero",
                                             "integer-overflow",
                                             "overlength-strings",
                                             "self-assign",
                                             "shadow",
                                             "shift-count-negative",
                                             "shift-count-overflow",
                                             "shift-negative-value",
                                             "shift-overflow",
                                             "tautological-compare",
                                             "xor-used-as-pow",
                                             NULL};

/* A project's rules of style are for its own text. Both compilers know these. */
static const char *const style_warnings[] = {"bad-function-cast",
                                             "cast-align",
                                             "cast-qual",
                                             "conversion",
                                             "declaration-after-statement",
                                             "double-promotion",
                                             "float-conversion",
                                             "float-equal",
                                             "sign-conversion",
                                             "switch-default",
                                             "vla",
                                             NULL};

static void print_silenced(Printer *printer, const char *const *warnings)
{
    for (; *warnings; warnings++)
        print_line(printer, "#pragma GCC diagnostic ignored \"-W%s\"", *warnings);
}

static void print_clang_rules(Printer *printer, FloatMode mode)
{
    /* Under -ffp-contract=fast clang fuses in spite of contract(off), unless operations may trap. */
    static const char *const rules[] = {[FP_STRICT] = "contract(off) exceptions(maytrap)",
                                        [FP_CONTRACT] = "contract(fast)",
                                        [FP_FAST] = "contract(fast) reassociate(on)"};
    print_line(printer, "#pragma float_control(precise, on, push)");
    print_line(printer, "#pragma clang fp %s", rules[mode]);
}

static void print_gcc_rules(Printer *printer, FloatMode mode)
{
    print_line(printer, "#pragma GCC push_options");
    print_line(printer,
               "#pragma GCC optimize(\"no-fast-math\", \"no-unsafe-math-optimizations\", \"no-reciprocal-math\")");
    print_line(printer, "#pragma GCC optimize(\"no-finite-math-only\", \"no-cx-limited-range\", \"fp-contract=%s\")",
               mode == FP_STRICT ? "off" : "fast");
    print_line(printer, "#pragma GCC optimize(%s)",
               mode == FP_FAST ? "\"associative-math\", \"no-signed-zeros\", \"no-trapping-math\""
                               : "\"no-associative-math\", \"signed-zeros\"");
}

void print_prologue(Printer *printer, FloatMode float_mode)
{
    print_line(printer, "#pragma GCC diagnostic push");
    print_silenced(printer, style_warnings);
    print_line(printer, "#ifdef __clang__");
    print_clang_rules(printer, float_mode);
    print_silenced(printer, clang_warnings);
    print_line(printer, "#else");
    print_gcc_rules(printer, float_mode);
    print_silenced(printer, gcc_warnings);
    print_line(printer, "#endif");
}

void print_epilogue(Printer *printer)
{
    print_line(printer, "#ifdef __clang__");
    print_line(printer, "#pragma float_control(pop)");
    print_line(printer, "#else");
    print_line(printer, "#pragma GCC pop_options");
    print_line(printer, "#endif");
    print_line(printer, "#pragma GCC diagnostic pop");
}
