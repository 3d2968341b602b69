/* Types, literals, memory and statements in OpenCL C. */
#include "backends/opencl/dialect.h"
#include "backends/common/locals.h"

#include "aecute/ir/walk.h"
#include "backends/common/printer_state.h"

#include <math.h>

const char *type_name(const Dialect *dialect, const Type *type)
{
    static const char *const integers[] = {"char", "short", "int", "long"};
    if (type->kind == TYPE_VOID)
        return "void";
    if (type->kind == TYPE_COMPLEX)
        return type->bytes == 8 ? "AeComplexFloat" : "AeComplexDouble";
    if (is_wide(type))
        return type->kind == TYPE_FLOAT ? "AeExtended" : "AeWide";
    bool is_mask = type->lane && type->kind == TYPE_BOOL;
    const char *name =
        type->kind == TYPE_FLOAT
            ? type->bytes == 4 ? "float" : "double"
            : TEXT(dialect, "%s%s", is_mask || (type->kind == TYPE_INTEGER && type->is_signed) ? "" : "u",
                   integers[g_bit_nth_lsf(is_mask ? dialect->widest : type->bytes, -1)]);
    return type->lane ? TEXT(dialect, "%s%d", name, dialect->lanes) : name;
}

const char *element_name(const Dialect *dialect, const Variable *pointer)
{
    return pointer->element ? type_name(dialect, pointer->element) : "uchar";
}

static const char *variable_space(const Dialect *dialect, const Expr *expr)
{
    if (expr->kind != EXPR_VARIABLE)
        return NULL;
    return expr->variable->constants ? "__constant" : g_hash_table_lookup(dialect->stage->spaces, expr->variable);
}

/* Only the tile's own arrays are reached through a pointer that is a value. */
const char *space_of(const Dialect *dialect, const Expr *access)
{
    const char *space = variable_space(dialect, access->operands[0]);
    return space ? space : dialect->stage->object_bytes ? "__global" : "__private";
}

static const char *base_text(const Dialect *dialect, const Expr *base)
{
    if (!variable_space(dialect, base))
        return TEXT(dialect, "(size_t)%s", c_operand(dialect->printer, base));
    return base->variable->constants ? g_hash_table_lookup(dialect->tables, base->variable->constants)
                                     : c_name(dialect->printer, base->variable);
}

/* If the base is. The rows of a table are counted in bytes, but are bases themselves. */
bool is_aligned(const Expr *access)
{
    Place place = place_of(access);
    int64_t bits = place.offset, bytes = access->type->bytes / (access->type->kind == TYPE_COMPLEX ? 2 : 1);
    for (int d = place.array && place.array->table; d < place.rank; d++)
        bits |= place.subscripts[d].bytes;
    return !(bits & (bytes - 1));
}

/* NULL unless the base is a pointer to such elements. */
static const char *index_text(const Dialect *dialect, const Expr *access, Expr *bytes)
{
    Place place = place_of(access);
    if (!variable_space(dialect, place.base) || place.base->variable->element != access->type ||
        (bytes && bytes->kind != EXPR_INTEGER))
        return NULL;
    place.offset += bytes ? bytes->integer : 0;
    Expr *index = place_distance_in(&place, access->type->bytes);
    return index ? c_value_for(dialect->printer, NULL, index) : NULL;
}

static const char *offset_text(const Dialect *dialect, const Expr *access, Expr *bytes)
{
    Place place = place_of(access);
    Expr *offset = place_byte_offset(&place);
    return c_value_for(dialect->printer, NULL, bytes ? expr_add(offset, bytes) : offset);
}

const char *access_text(Dialect *dialect, const Expr *access, Expr *bytes)
{
    const char *base = base_text(dialect, access->operands[0]), *index = index_text(dialect, access, bytes);
    if (index)
        return TEXT(dialect, "%s[%s]", base, index);
    return TEXT(dialect, "%s(%s, %s, %s, %s)", is_aligned(access) ? "AE_AT" : "AE_PACKED", space_of(dialect, access),
                type_name(dialect, access->type), base, offset_text(dialect, access, bytes));
}

const char *pointer_text(Dialect *dialect, const Expr *access, Expr *bytes)
{
    return TEXT(dialect, "&%s", access_text(dialect, access, bytes));
}

static const char *literal_text(const Dialect *dialect, const Expr *constant)
{
    const Type *type = constant->type;
    if (type->kind == TYPE_POINTER)
        return TEXT(dialect, "%lluUL", (unsigned long long)constant->integer);
    if (constant->kind == EXPR_REAL)
        return isfinite(constant->real)
                   ? NULL
                   : TEXT(dialect, "((%s)%s%s)", type_name(dialect, type), signbit(constant->real) ? "-" : "",
                          isnan(constant->real) ? "NAN" : "INFINITY");
    /* `long long` is reserved for 128 bits. */
    g_autoptr(GString) text = g_string_new(c_integer_literal(constant));
    if (!g_string_replace(text, "LL", "L", 0))
        return NULL;
    return TEXT(dialect, text->str[0] == '-' ? "(%s)" : "%s", text->str);
}

static const char *expr_hook(Printer *printer, const Expr *expr, void *context)
{
    Dialect *dialect = context;
    if (expr->kind == EXPR_VARIABLE)
        return variable_space(dialect, expr) ? TEXT(dialect, "((ulong)(size_t)%s)", base_text(dialect, expr)) : NULL;
    const char *text = wide_text(dialect, expr);
    if (!text && !vector_op(expr))
        text = arithmetic_text(dialect, expr);
    if (text)
        return text;
    if (expr->type->lane || vector_op(expr))
        return vector_expr_text(dialect, expr);
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_REAL:
        return literal_text(dialect, expr);
    case EXPR_ACCESS:
        return access_text(dialect, expr, NULL);
    case EXPR_ADDRESS:
        return TEXT(dialect, "(%s + (ulong)(%s))", c_operand(printer, expr->operands[0]),
                    offset_text(dialect, expr, NULL));
    case EXPR_CONVERT:
        if (expr->type->kind == TYPE_BOOL ||
            (expr->type->kind != TYPE_POINTER && expr->operands[0]->type->kind != TYPE_POINTER))
            return NULL;
        return TEXT(dialect, "((%s)%s)", type_name(dialect, expr->type), c_operand(printer, expr->operands[0]));
    default:
        return NULL;
    }
}

static void print_object(Dialect *dialect, const Stmt *declaration)
{
    Printer *printer = dialect->printer;
    Variable *object = declaration->variable;
    const char *element = element_name(dialect, object);
    bool is_fixed = declaration->value->kind == EXPR_INTEGER;
    set_space(dialect->stage, object, is_fixed ? "__private" : "__global");
    if (!is_fixed) {
        print_variable(printer, object,
                       TEXT(dialect, "(__global %s *)(AE_OWN_SCRATCH + %d * %s)", element, dialect->scratch_objects++,
                            c_operand(printer, declaration->value)));
        return;
    }
    int64_t bytes = object->element ? object->element->bytes : 1;
    print_line(printer, "%s %s[%lld]%s;", element, c_name(printer, object),
               (long long)MAX((declaration->value->integer + bytes - 1) / bytes, 1),
               object->alignment > bytes ? TEXT(dialect, " __attribute__((aligned(%d)))", object->alignment) : "");
}

static bool is_local_pointer(const Dialect *dialect, const Stmt *declaration)
{
    const Expr *value = declaration->value;
    return value && (g_hash_table_contains(dialect->stage->spaces, declaration->variable) ||
                     (value->kind == EXPR_ADDRESS && is_local_memory(value->operands[0])));
}

/* Its value is its offset in local memory. */
static void print_local_pointer(Dialect *dialect, const Stmt *declaration)
{
    Variable *pointer = declaration->variable;
    set_space(dialect->stage, pointer, "__local");
    print_variable(dialect->printer, pointer,
                   TEXT(dialect, "(__local %s *)((__local char *)ae_staged + %s)", element_name(dialect, pointer),
                        c_operand(dialect->printer, declaration->value)));
}

static bool print_declaration(Dialect *dialect, const Stmt *stmt)
{
    Printer *printer = dialect->printer;
    Variable *variable = stmt->variable;
    if (declares_array(stmt))
        print_object(dialect, stmt);
    else if (is_local_pointer(dialect, stmt))
        print_local_pointer(dialect, stmt);
    else if (!stmt->value && (variable->type->lane || variable->type->kind == TYPE_COMPLEX || is_wide(variable->type)))
        print_variable(printer, variable, variable->type->lane ? "0" : "{0, 0}");
    else
        return false;
    return true;
}

static void print_atomic_sum(Dialect *dialect, const Expr *target, const Expr *addend)
{
    const Type *type = target->type;
    print_line(dialect->printer, "ae_add_%s((__global char *)%s, %s);",
               type->kind == TYPE_FLOAT ? type_name(dialect, type) : TEXT(dialect, "%d", 8 * type->bytes),
               pointer_text(dialect, target, NULL), c_expr(dialect->printer, addend));
}

/* The call has the check's number, then the values to show. */
static void print_failure(const Dialect *dialect, const Expr *call)
{
    const char *shown = c_expr(dialect->printer, call->operands[1]);
    for (int i = 2; i < call->count; i++)
        shown = TEXT(dialect, "%s, %s", shown, c_expr(dialect->printer, call->operands[i]));
    print_line(dialect->printer, "const long ae_shown[AE_SHOWN_VALUES] = {%s};", shown);
    print_line(dialect->printer, "ae_record_failure(ae_failure, %d, ae_shown);", (int)call->operands[0]->integer);
}

static bool print_effect(Dialect *dialect, const Stmt *stmt)
{
    static const char *const lines[][2] = {{"ae_unrolled", "AE_UNROLLED"}, {"ae_independent", "AE_INDEPENDENT"}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (is_device_effect(stmt, lines[i][0])) {
            print_line(dialect->printer, "%s", lines[i][1]);
            return true;
        }
    if (vector_op(stmt->value))
        print_vector_effect(dialect, stmt->value);
    else if (is_device_effect(stmt, "ae_fail"))
        print_failure(dialect, stmt->value);
    else if (is_device_effect(stmt, "ae_jump"))
        print_line(dialect->printer, "goto ae_stopped%d;", (int)stmt->value->operands[0]->integer);
    else if (is_device_effect(stmt, "ae_label"))
        print_line(dialect->printer, "ae_stopped%d:;", (int)stmt->value->operands[0]->integer);
    else if (is_device_effect(stmt, "ae_add"))
        print_atomic_sum(dialect, stmt->value->operands[0], stmt->value->operands[1]);
    else
        return false;
    return true;
}

static bool stmt_hook(Printer *printer, const Stmt *stmt, void *context)
{
    Dialect *dialect = context;
    if (stmt->kind == STMT_BLOCK) {
        /* The shape of vectors lasts to the end of its block. */
        int lanes = dialect->lanes, widest = dialect->widest;
        print_plain_stmt(printer, stmt);
        dialect->lanes = lanes;
        dialect->widest = widest;
        return true;
    }
    if (stmt->reason)
        print_comment(printer, "%s", stmt->reason);
    if (stmt->kind == STMT_FOR && dialect->lanes)
        print_line(printer, "AE_ROLLED");
    if (stmt->target && stmt->target->kind == EXPR_ACCESS && has_padding(stmt->target->type)) {
        const char *target = c_expr(printer, stmt->target);
        print_line(printer, "ae_extended_store(%s, %s);", target, c_expr(printer, stmt->value));
        return true;
    }
    if (stmt->kind == STMT_DECLARE)
        return print_declaration(dialect, stmt);
    return stmt->kind == STMT_EVALUATE && print_effect(dialect, stmt);
}

static const char *type_hook(Printer *printer, const Type *type, void *dialect)
{
    (void)printer;
    return type_name(dialect, type);
}

static const char *variable_type_hook(Printer *printer, const Variable *variable, void *context)
{
    (void)printer;
    const Dialect *dialect = context;
    const char *space = g_hash_table_lookup(dialect->stage->spaces, variable);
    return space ? TEXT(dialect, "%s %s *", space, element_name(dialect, variable))
                 : type_name(dialect, variable->type);
}

Dialect *dialect_new(Ir *ir, bool strict)
{
    Dialect *dialect = IR_NEW(ir, Dialect, ir, printer_new(ir), strict, .tables = ir_table(ir));
    printer_set_hooks(dialect->printer, (PrinterHooks){.expr = expr_hook,
                                                       .stmt = stmt_hook,
                                                       .type = type_hook,
                                                       .reserves = is_reserved_in_opencl,
                                                       .context = dialect,
                                                       .variable_type = variable_type_hook});
    return dialect;
}

static const char *constant_text(const Dialect *dialect, const Expr *value)
{
    if (is_wide(value->type))
        return wide_initializer(dialect, value);
    if (value->type->kind != TYPE_COMPLEX)
        return c_expr(dialect->printer, value);
    if (value->kind == EXPR_REAL)
        return TEXT(dialect, "{%s, 0}", c_real_literal(value));
    if (value->kind == EXPR_CONVERT && value->operands[0]->type->kind == TYPE_COMPLEX)
        return constant_text(dialect, value->operands[0]);
    return TEXT(dialect, "{%s, %s}", constant_text(dialect, value->operands[0]),
                value->count > 1 ? constant_text(dialect, value->operands[1]) : "0");
}

void print_tables(Dialect *dialect, const Stmt *code)
{
    enum { VALUES_IN_A_LINE = 8 };
    FOR_EACH_EXPR (expr, code) {
        const Variable *table = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
        if (!table || !table->constants || g_hash_table_contains(dialect->tables, table->constants))
            continue;
        char *name = TEXT(dialect, "ae_table%u_%s", g_hash_table_size(dialect->tables) + 1,
                          c_identifier(dialect->ir, table->name));
        g_hash_table_insert(dialect->tables, table->constants, name);
        g_autoptr(GString) values = g_string_new(NULL);
        for (guint i = 0; i < table->constants->len; i++)
            g_string_append_printf(values, "%s%s,", i % VALUES_IN_A_LINE ? " " : "\n    ",
                                   constant_text(dialect, table->constants->pdata[i]));
        print_blank(dialect->printer);
        print_line(dialect->printer, "__constant %s %s[] = {%s\n};", element_name(dialect, table), name, values->str);
    }
}
