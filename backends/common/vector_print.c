/* Prints the operations of vector code, through the hooks of the C printer. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_text.h"

#include <string.h>

enum { MAX_UNROLLED_PARTS = 20 };

const char *vector_text(const Dialect *dialect, const Expr *expr)
{
    return c_operand(dialect->printer, expr);
}

/* The format in which an operation that depends on the sign sees a register. Narrow lanes fit the signed one. */
static Format signed_format(const Dialect *dialect, const Type *type)
{
    Format format = held_format(dialect, type);
    if (format.kind == 'u' && (type->is_signed || type->bytes < format.bytes))
        format.kind = 'i';
    return format;
}

static const char *signed_text(const Dialect *dialect, const Expr *expr)
{
    return converted_text(dialect, signed_format(dialect, expr->type), held_format(dialect, expr->type),
                          vector_text(dialect, expr));
}

static const char *from_signed(const Dialect *dialect, const Type *type, const char *text)
{
    return converted_text(dialect, held_format(dialect, type), signed_format(dialect, type), text);
}

static const char *splat_text(const Dialect *dialect, const Type *type, const Expr *scalar)
{
    const char *text = c_operand(dialect->printer, scalar);
    return TEXT(dialect, type->kind == TYPE_BOOL ? "ae_splat(%s, -(int)%s)" : "ae_splat(%s, %s)",
                held_name(dialect, type), text);
}

static const char *offsets_text(const Dialect *dialect, const Type *type)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "((%s){0", held_name(dialect, type));
    for (int lane = 1; lane < dialect->lanes; lane++)
        g_string_append_printf(text, ", %d", lane);
    return ir_own_string(dialect->ir, g_string_append(text, "})"));
}

/* Extends the low bits of each lane as `type` requires. */
static const char *wrapped_text(const Dialect *dialect, const Type *type, const char *text)
{
    Format held = held_format(dialect, type);
    int spare = 8 * (held.bytes - type->bytes);
    if (!spare)
        return text;
    if (!type->is_signed)
        return TEXT(dialect, "(%s & %d)", text, (int)type_max(type));
    return from_signed(dialect, type,
                       TEXT(dialect, "((%s)(%s << %d) >> %d)", format_name(dialect, signed_format(dialect, type)), text,
                            spare, spare));
}

static const char *conversion_text(const Dialect *dialect, const Type *type, const Expr *operand)
{
    const Type *from = operand->type;
    Format held = held_format(dialect, type);
    if (type->kind == TYPE_BOOL)
        return nonzero_mask(dialect, held_format(dialect, from), vector_text(dialect, operand));
    if (from->kind == TYPE_BOOL)
        return TEXT(dialect, "((%s)(%s & (%s)ae_splat(%s, 1)))", format_name(dialect, held),
                    resized_mask(dialect, held.bytes, vector_text(dialect, operand)),
                    format_name(dialect, (Format){'i', held.bytes}), format_name(dialect, held));
    if (type->kind == TYPE_FLOAT)
        return converted_text(dialect, held, signed_format(dialect, from), signed_text(dialect, operand));
    if (from->kind == TYPE_FLOAT) {
        const char *truncated = converted_text(dialect, signed_format(dialect, type), held_format(dialect, from),
                                               vector_text(dialect, operand));
        return wrapped_text(dialect, type, from_signed(dialect, type, truncated));
    }
    const char *text = held.bytes > held_format(dialect, from).bytes
                           ? converted_text(dialect, held, signed_format(dialect, from), signed_text(dialect, operand))
                           : converted_text(dialect, held, held_format(dialect, from), vector_text(dialect, operand));
    return type_contains(type, from) ? text : wrapped_text(dialect, type, text);
}

static const char *float_suffix(const Type *type)
{
    return type->bytes == 4 ? "ps" : "pd";
}

/* `first < second ? first : second`, or the same with `>`. */
static const char *extreme_text(const Dialect *dialect, bool least, const Expr *first, const Expr *second)
{
    const Type *type = first->type;
    Format format = signed_format(dialect, type);
    VectorIsa isa = dialect->unit->isa;
    if (isa == ISA_PORTABLE || (isa == ISA_AVX2 && format.kind != 'f' && format.bytes == 8))
        return from_signed(dialect, type,
                           TEXT(dialect, "ae_extreme(%s, %s, %s, %s)", format_name(dialect, format), least ? "<" : ">",
                                signed_text(dialect, first), signed_text(dialect, second)));
    const char *which = least ? "min" : "max";
    const char *instruction = format.kind == 'f' ? TEXT(dialect, "v%s%s", which, float_suffix(type))
                                                 : TEXT(dialect, "vp%s%c%c", which, format.kind == 'i' ? 's' : 'u',
                                                        size_letter(format.bytes));
    return TEXT(dialect, "ae_instruction2(\"%s\", %s, %s, %s)", instruction, held_name(dialect, type),
                vector_text(dialect, first), vector_text(dialect, second));
}

static const char *select_text(const Dialect *dialect, const Expr *expr)
{
    const Expr *condition = expr->operands[0], *then = expr->operands[1], *otherwise = expr->operands[2];
    bool is_strict = expr_is_binary(condition, OP_LESS) || expr_is_binary(condition, OP_GREATER);
    bool is_weak = expr_is_binary(condition, OP_LESS_EQUAL) || expr_is_binary(condition, OP_GREATER_EQUAL);
    if (expr->type->kind != TYPE_BOOL && (is_strict || (is_weak && expr->type->kind == TYPE_INTEGER)))
        for (int side = 0; side < 2; side++)
            if (expr_equal(condition->operands[side], then) && expr_equal(condition->operands[!side], otherwise))
                return extreme_text(dialect, (condition->op == OP_LESS || condition->op == OP_LESS_EQUAL) != side, then,
                                    otherwise);
    return selected_text(dialect, expr->type, vector_text(dialect, condition), vector_text(dialect, then),
                         vector_text(dialect, otherwise));
}

/* An idle lane's count may be anything. */
static const char *shift_count_text(const Dialect *dialect, const Expr *shift)
{
    const Expr *count = shift->operands[1];
    Format format =
        shift->op == OP_SHIFT_LEFT ? held_format(dialect, shift->type) : signed_format(dialect, shift->type);
    int largest = 8 * format.bytes - 1;
    if (vector_op(count) != VECTOR_SPLAT)
        return TEXT(dialect, "(%s & %d)",
                    converted_text(dialect, format, held_format(dialect, count->type), vector_text(dialect, count)),
                    largest);
    if (count->operands[0]->kind == EXPR_INTEGER)
        return TEXT(dialect, "%d", (int)(count->operands[0]->integer & largest));
    return TEXT(dialect, "(int)(%s & %d)", c_operand(dialect->printer, count->operands[0]), largest);
}

static const char *arguments_text(const Dialect *dialect, const Expr *call)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < call->count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", vector_text(dialect, call->operands[i]));
    return ir_own_string(dialect->ir, text);
}

static const char *instruction_text(const Dialect *dialect, const char *instruction, const Expr *expr)
{
    return TEXT(dialect, "ae_instruction%d(\"%s\", %s, %s)", expr->count, instruction, held_name(dialect, expr->type),
                arguments_text(dialect, expr));
}

/* gcc would multiply 16-bit lanes by a constant in a long run of shifts and sums. */
static bool is_uneven_factor(const Expr *factor)
{
    const Expr *scalar = vector_op(factor) == VECTOR_SPLAT ? factor->operands[0] : factor;
    return scalar->kind == EXPR_INTEGER && (scalar->integer & (scalar->integer - 1));
}

static const char *binary_text(const Dialect *dialect, const Expr *expr)
{
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    const char *spelling = expr->op == OP_AND ? "&" : expr->op == OP_OR ? "|" : op_spelling(expr->op);
    if (expr->op == OP_MULTIPLY && has_avx2(dialect->unit) && held_format(dialect, expr->type).bytes == 2 &&
        (is_uneven_factor(left) || is_uneven_factor(right)))
        return instruction_text(dialect, "vpmullw", expr);
    switch (expr->op) {
    case OP_MIN:
    case OP_MAX:
        return extreme_text(dialect, expr->op == OP_MIN, left, right);
    case OP_SHIFT_LEFT:
        return TEXT(dialect, "(%s << %s)", vector_text(dialect, left), shift_count_text(dialect, expr));
    case OP_SHIFT_RIGHT:
        return from_signed(dialect, expr->type,
                           TEXT(dialect, "(%s >> %s)", signed_text(dialect, left), shift_count_text(dialect, expr)));
    case OP_DIVIDE:
    case OP_REMAINDER:
        return from_signed(
            dialect, expr->type,
            TEXT(dialect, "(%s %s %s)", signed_text(dialect, left), spelling, signed_text(dialect, right)));
    default:
        break;
    }
    if (!op_is_comparison(expr->op))
        return TEXT(dialect, "(%s %s %s)", vector_text(dialect, left), spelling, vector_text(dialect, right));
    Format own = {'i', held_format(dialect, left->type).bytes};
    const char *mask = TEXT(dialect, "((%s)(%s %s %s))", format_name(dialect, own), signed_text(dialect, left),
                            spelling, signed_text(dialect, right));
    return converted_text(dialect, held_format(dialect, expr->type), own, mask);
}

/* The immediate operand of the instructions that round, which also keeps them from raising "inexact". */
static int rounding_mode(const char *function)
{
    return g_str_has_prefix(function, "floor")   ? 9
           : g_str_has_prefix(function, "ceil")  ? 10
           : g_str_has_prefix(function, "trunc") ? 11
                                                 : 12;
}

static const char *abs_text(const Dialect *dialect, const Expr *call)
{
    Format format = signed_format(dialect, call->type);
    const char *name = held_name(dialect, call->type), *operand = vector_text(dialect, call->operands[0]);
    if (dialect->unit->isa == ISA_AVX512 || (dialect->unit->isa == ISA_AVX2 && format.bytes < 8))
        return TEXT(dialect, "ae_instruction1(\"vpabs%c\", %s, %s)", size_letter(format.bytes), name, operand);
    return TEXT(dialect, "ae_abs(%s, %s, %s)", name, format_name(dialect, format), operand);
}

static const char *call_text(const Dialect *dialect, const Expr *call)
{
    const char *function = call->function, *name = held_name(dialect, call->type);
    const char *bits = format_name(dialect, (Format){'i', call->type->bytes});
    const char *instruction = math_instruction(dialect->unit, function);
    if (call->type->kind == TYPE_INTEGER)
        return abs_text(dialect, call);
    if (g_str_has_prefix(function, "fmin") || g_str_has_prefix(function, "fmax"))
        return TEXT(dialect, "ae_extreme_number(%s, %s, %s)", name, function[2] == 'i' ? "<" : ">",
                    arguments_text(dialect, call));
    if (g_str_has_prefix(function, "fabs"))
        return TEXT(dialect, "ae_copysign(%s, %s, %s, (%s){0})", name, bits, arguments_text(dialect, call), name);
    if (g_str_has_prefix(function, "copysign"))
        return TEXT(dialect, "ae_copysign(%s, %s, %s)", name, bits, arguments_text(dialect, call));
    int bytes = dialect->lanes * call->type->bytes;
    if (has_library_form(call))
        return TEXT(dialect, "ae_library%d(%s, %c, %d, %s, %s)", call->count, name,
                    bytes == 64   ? 'e'
                    : bytes == 32 ? 'd'
                                  : 'b',
                    dialect->lanes, function, arguments_text(dialect, call));
    if (!instruction)
        return TEXT(dialect, "ae_call%d(%s, __builtin_%s, %s)", call->count, name, function,
                    arguments_text(dialect, call));
    instruction = TEXT(dialect, "%s%s", instruction, float_suffix(call->type));
    if (call->count == 1 && !g_str_has_prefix(function, "sqrt"))
        return TEXT(dialect, "ae_round(\"%s\", %d, %s, %s)", instruction, rounding_mode(function), name,
                    arguments_text(dialect, call));
    return instruction_text(dialect, instruction, call);
}

static const char *quotient_text(const Dialect *dialect, const Expr *expr)
{
    const char *text =
        TEXT(dialect, "ae_quotient(%s, ae_f64x%d, %s, %s)", format_name(dialect, signed_format(dialect, expr->type)),
             dialect->lanes, signed_text(dialect, expr->operands[0]), signed_text(dialect, expr->operands[1]));
    return from_signed(dialect, expr->type, text);
}

/* The words in which a register of narrow lanes holds its sums. */
static const char *words_name(const Dialect *dialect, const Expr *sums)
{
    int bytes = 8 / sums->type->bytes;
    return TEXT(dialect, "ae_u%dx%d", 8 * bytes, dialect->unit->bytes / bytes);
}

static const char *any_text(const Dialect *dialect, const Expr *mask)
{
    const char *text = vector_text(dialect, mask);
    if (dialect->unit->isa == ISA_AVX512)
        return TEXT(dialect, "(%s != 0)", mask_bits(dialect, text));
    return TEXT(dialect, "ae_any%d(%s)", dialect->lanes * dialect->mask_bytes, text);
}

/* Copies of a plain load, one for each lane, are short; anything more is better as a loop. */
static bool is_plain_gather(const Expr *scalar)
{
    int parts = 0;
    FOR_EACH_PART (part, scalar)
        parts += part->count > 0;
    return scalar->kind == EXPR_ACCESS && parts <= MAX_UNROLLED_PARTS && !expr_contains(scalar, EXPR_CHECKED);
}

static const char *each_text(const Dialect *dialect, const Expr *each)
{
    Expr *mask = each->operands[0], *scalar = each->operands[1], *origin, *indices;
    int scale;
    if (!is_hardware_gather(dialect->unit, each, &origin, &indices, &scale))
        return each_lane_text(dialect, each->type, mask, c_expr(dialect->printer, scalar), is_plain_gather(scalar));
    return TEXT(dialect, "ae_gather_avx512(\"vpgatherd%c\", %s, %s, %s, %d, %s)", size_letter(scalar->type->bytes),
                held_name(dialect, each->type), c_address(dialect->printer, origin), vector_text(dialect, indices),
                scale, vector_is_all(mask) ? "-1" : mask_bits(dialect, vector_text(dialect, mask)));
}

static const char *operation_text(const Dialect *dialect, const Expr *expr)
{
    Expr *const *operands = expr->operands;
    switch (vector_op(expr)) {
    case VECTOR_SPLAT:
        return splat_text(dialect, expr->type, operands[0]);
    case VECTOR_OFFSETS:
        return offsets_text(dialect, expr->type);
    case VECTOR_ANY:
        return any_text(dialect, operands[0]);
    case VECTOR_RARELY:
        return TEXT(dialect, "__builtin_expect(%s, 0)", vector_text(dialect, operands[0]));
    case VECTOR_LOAD:
        return load_text(dialect, expr);
    case VECTOR_EACH:
        return each_text(dialect, expr);
    case VECTOR_LANE:
        return vector_op(operands[0]) == VECTOR_OFFSETS
                   ? "ae_lane"
                   : lane_text(dialect, expr->type, vector_text(dialect, operands[0]), "ae_lane");
    case VECTOR_EXTRACT:
        return lane_text(dialect, expr->type, vector_text(dialect, operands[0]), c_expr(dialect->printer, operands[1]));
    case VECTOR_PICK:
        return pick_text(dialect, expr);
    case VECTOR_SHUFFLE:
        return shuffle_text(dialect, expr);
    case VECTOR_ADD_UP:
        return TEXT(dialect, "ae_add_%s(%s, %s, %s)", expr->count == 2 ? "bytes" : "products",
                    held_name(dialect, expr->type), words_name(dialect, operands[0]), arguments_text(dialect, expr));
    case VECTOR_TOTAL:
        return TEXT(dialect, "((%s)ae_total(%s, %s))", expr->type->spelling, words_name(dialect, operands[0]),
                    arguments_text(dialect, expr));
    case VECTOR_HIGH_PRODUCT:
        return instruction_text(dialect, "vpmulhw", expr);
    case VECTOR_QUOTIENT:
        return quotient_text(dialect, expr);
    default:
        return call_text(dialect, expr);
    }
}

static const char *expr_hook(Printer *printer, const Expr *expr, void *context)
{
    const Dialect *dialect = context;
    if (expr->kind == EXPR_VARIABLE || (!expr->type->lane && !vector_op(expr)))
        return dialect->outer.expr ? dialect->outer.expr(printer, expr, dialect->outer.context) : NULL;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return splat_text(dialect, expr->type, expr_integer(expr->type->lane, expr->integer));
    case EXPR_UNARY:
        return TEXT(dialect, "(%s%s)", expr->op == OP_NEGATE ? "-" : "~", vector_text(dialect, expr->operands[0]));
    case EXPR_BINARY:
        return binary_text(dialect, expr);
    case EXPR_SELECT:
        return select_text(dialect, expr);
    case EXPR_CONVERT:
        return conversion_text(dialect, expr->type, expr->operands[0]);
    default:
        return operation_text(dialect, expr);
    }
}

static const char *type_hook(Printer *printer, const Type *type, void *dialect)
{
    (void)printer;
    return type->lane ? held_name(dialect, type) : NULL;
}

static void print_effect(Dialect *dialect, const Expr *call)
{
    Printer *printer = dialect->printer;
    Expr *const *operands = call->operands;
    switch (vector_op(call)) {
    case VECTOR_PREFETCH:
        print_line(printer, "ae_prefetch%s(%s);", call->count > 1 ? "_to_store" : "",
                   address_text(dialect, operands[0], 0));
        break;
    case VECTOR_TURN_IN:
    case VECTOR_TURN_OUT:
        print_line(printer, "%s%dx%d(%s, %s, %s, %s, %s);", call->function, 8 * operands[0]->type->bytes,
                   dialect->lanes, c_address(printer, operands[0]), c_address(printer, operands[1]),
                   c_expr(printer, operands[2]), c_expr(printer, operands[3]), c_expr(printer, operands[4]));
        break;
    case VECTOR_KEEP:
        print_line(printer, "ae_keep(%s);", c_expr(printer, operands[0]));
        break;
    case VECTOR_SHAPE:
        dialect->lanes = (int)operands[0]->integer;
        dialect->mask_bytes = (int)operands[1]->integer;
        break;
    default:
        print_store(dialect, call);
    }
}

/* A scatter, or a block of them with one mask, is one loop over the lanes. */
static bool print_scatters(const Dialect *dialect, const Stmt *stmt)
{
    const Stmt *block = stmt_as_block(dialect->ir, (Stmt *)stmt);
    const Expr *mask = NULL;
    FOR_EACH (Stmt, scatter, block->statements) {
        if (!stmt_is_scatter(scatter) || (mask && !expr_equal(mask, scatter->value->operands[0])))
            return false;
        mask = scatter->value->operands[0];
    }
    if (!mask)
        return false;
    print_open_lanes(dialect, mask);
    FOR_EACH (Stmt, scatter, block->statements)
        print_line(dialect->printer, "%s = %s;", c_expr(dialect->printer, scatter->value->operands[1]),
                   c_expr(dialect->printer, scatter->value->operands[2]));
    print_close(dialect->printer);
    return true;
}

static bool stmt_hook(Printer *printer, const Stmt *stmt, void *context)
{
    Dialect *dialect = context;
    if ((stmt->kind == STMT_BLOCK || stmt_is_scatter(stmt)) && print_scatters(dialect, stmt))
        return true;
    if (stmt->kind == STMT_BLOCK) {
        /* A shape lasts to the end of its block. */
        Dialect outer = *dialect;
        print_plain_stmt(printer, stmt);
        *dialect = outer;
        return true;
    }
    if (stmt->kind == STMT_EVALUATE && vector_op(stmt->value)) {
        print_effect(dialect, stmt->value);
        return true;
    }
    if (stmt->reason)
        print_comment(printer, "%s", stmt->reason);
    if (stmt->kind == STMT_FOR && dialect->lanes)
        print_line(printer, "AE_ROLLED");
    return dialect->outer.stmt && dialect->outer.stmt(printer, stmt, dialect->outer.context);
}

void print_vector_code(Printer *printer, const VectorUnit *unit, const Stmt *code)
{
    Dialect dialect = {.printer = printer, .ir = printer_ir(printer), .unit = unit};
    dialect.outer = printer_set_hooks(
        printer, (PrinterHooks){.expr = expr_hook, .stmt = stmt_hook, .type = type_hook, .context = &dialect});
    print_stmt(printer, code);
    printer_set_hooks(printer, dialect.outer);
}
