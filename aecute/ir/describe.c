/* Trees as a user would write them. */
#include "aecute/ir/describe.h"

#include "aecute/ir/place.h"

#include <inttypes.h>
#include <string.h>

enum { SELECT_PRECEDENCE = 3, UNARY_PRECEDENCE = 14, PRIMARY_PRECEDENCE = 15 };

static void put_expr(GString *text, const Expr *expr, int least_precedence);

static void put_call(GString *text, const char *function, int count, Expr *const *arguments)
{
    g_string_append_printf(text, "%s(", function);
    for (int i = 0; i < count; i++) {
        g_string_append(text, i ? ", " : "");
        put_expr(text, arguments[i], 0);
    }
    g_string_append_c(text, ')');
}

static void put_place(GString *text, const Expr *expr, bool with_indices)
{
    Place place = place_of(expr);
    if (place.base->kind == EXPR_ACCESS)
        put_place(text, place.base, with_indices);
    else
        put_expr(text, place.base, PRIMARY_PRECEDENCE);
    gsize named = text->len;
    for (int d = 0; d <= place.rank; d++) {
        if (place.members[d]) {
            g_string_append(text, place.members[d]);
            named = text->len;
        }
        if (d == 0 && place.rank && !place.members[0] && place.members[1] &&
            expr_is_integer(place.subscripts[0].index, 0) && expr_is_integer(place.subscripts[0].extent, 0)) {
            g_string_append(text, "->");
            place.members[1]++;
        } else if (d < place.rank) {
            g_string_append_c(text, '[');
            if (with_indices)
                put_expr(text, place.subscripts[d].index, 0);
            g_string_append_c(text, ']');
        }
    }
    if (!with_indices)
        g_string_truncate(text, named);
}

static const Expr *without_conversions(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT || expr->kind == EXPR_CHECKED)
        expr = expr->operands[0];
    return expr;
}

/* Compilers warn of `a + 1 & b` and `a && b || c`, and readers stumble. */
static void put_operand(GString *text, Op op, const Expr *operand, int least_precedence)
{
    operand = without_conversions(operand);
    bool on_bits = op >= OP_SHIFT_LEFT && op <= OP_BIT_XOR;
    bool unclear = (on_bits && operand->kind == EXPR_BINARY && operand->op != op) ||
                   (op == OP_OR && expr_is_binary(operand, OP_AND));
    put_expr(text, operand, unclear ? UNARY_PRECEDENCE : least_precedence);
}

static void put_binary(GString *text, const Expr *expr)
{
    if (!op_spelling(expr->op)) {
        put_call(text, expr->op == OP_MIN ? "min" : expr->op == OP_MAX ? "max" : "floor_divide", 2, expr->operands);
        return;
    }
    Op op = expr->op;
    const Expr *right = without_conversions(expr->operands[1]);
    bool is_negative = right->kind == EXPR_INTEGER && right->type->is_signed && right->integer < 0 &&
                       right->integer > type_min(right->type);
    if (op == OP_ADD && (is_negative || (right->kind == EXPR_UNARY && right->op == OP_NEGATE))) {
        op = OP_SUBTRACT;
        right = is_negative ? expr_integer(right->type, -right->integer) : right->operands[0];
    }
    put_operand(text, op, expr->operands[0], op_precedence(op));
    g_string_append_printf(text, " %s ", op_spelling(op));
    put_operand(text, op, right, op_precedence(op) + 1);
}

static void put_span(GString *text, const Expr *span)
{
    if (!span->count) {
        g_string_append(text, "AE_ALL");
        return;
    }
    const Expr *first = without_conversions(span->operands[0]), *last = without_conversions(span->operands[1]);
    if (expr_is_binary(first, OP_SUBTRACT) && expr_is_binary(last, OP_ADD) &&
        expr_equal(first->operands[0], last->operands[0]) && expr_equal(first->operands[1], last->operands[1]))
        put_call(text, "AE_AROUND", 2, first->operands);
    else
        put_call(text, "AE_SPAN", 2, span->operands);
}

static int precedence(const Expr *expr)
{
    if (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY)
        return op_precedence(expr->op);
    if (expr->kind == EXPR_SELECT)
        return SELECT_PRECEDENCE;
    return expr->kind == EXPR_ADDRESS ? UNARY_PRECEDENCE : PRIMARY_PRECEDENCE;
}

static void put_expr(GString *text, const Expr *expr, int least_precedence)
{
    expr = without_conversions(expr);
    bool parenthesised = precedence(expr) < least_precedence;
    g_string_append(text, parenthesised ? "(" : "");
    switch (expr->kind) {
    case EXPR_INTEGER:
        if (expr->type->is_signed)
            g_string_append_printf(text, "%" PRId64, expr->integer);
        else
            g_string_append_printf(text, "%" PRIu64, (uint64_t)expr->integer);
        break;
    case EXPR_REAL:
        g_string_append_printf(text, "%Lg", expr->real);
        break;
    case EXPR_VARIABLE:
        g_string_append(text, expr->variable->name);
        break;
    case EXPR_UNARY:
        g_string_append(text, op_spelling(expr->op));
        put_expr(text, expr->operands[0], PRIMARY_PRECEDENCE);
        break;
    case EXPR_BINARY:
        put_binary(text, expr);
        break;
    case EXPR_SELECT:
        put_expr(text, expr->operands[0], SELECT_PRECEDENCE + 1);
        g_string_append(text, " ? ");
        put_expr(text, expr->operands[1], SELECT_PRECEDENCE + 1);
        g_string_append(text, " : ");
        put_expr(text, expr->operands[2], SELECT_PRECEDENCE);
        break;
    case EXPR_CALL:
        put_call(text, expr->function, expr->count, expr->operands);
        break;
    case EXPR_SPAN:
        put_span(text, expr);
        break;
    default:
        g_string_append(text, expr->kind == EXPR_ADDRESS ? "&" : "");
        put_place(text, expr, true);
    }
    g_string_append(text, parenthesised ? ")" : "");
}

const char *describe_expr(const Expr *expr)
{
    GString *text = g_string_new(NULL);
    put_expr(text, expr, 0);
    return ir_own_string(expr->type->ir, text);
}

const char *describe_array(const Expr *access)
{
    GString *text = g_string_new(NULL);
    put_place(text, access, false);
    return ir_own_string(access->type->ir, text);
}

const char *describe_whole_array(Ir *ir, const char *array)
{
    return ir_format(ir, "%.*s", (int)strcspn(array, "["), array);
}

void add_text(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, (char *)text);
}

const char *join_texts(Ir *ir, const GPtrArray *texts, const char *separator)
{
    g_autofree void **items = list_snapshot(texts);
    return ir_own(ir, g_strjoinv(separator, (char **)items), g_free);
}

static void put_stmt(GString *text, const Stmt *stmt, int indent);

static void put_body(GString *text, const Stmt *block, const Expr *stop, int indent)
{
    g_string_append(text, "{\n");
    FOR_EACH (Stmt, inner, block->statements)
        put_stmt(text, inner, indent + 4);
    if (stop)
        g_string_append_printf(text, "%*sif (%s) break;\n", indent + 4, "", describe_expr(stop));
    g_string_append_printf(text, "%*s}", indent, "");
}

static void put_declaration(GString *text, const Stmt *stmt)
{
    const Variable *variable = stmt->variable;
    if (variable->storage == STORAGE_OBJECT)
        g_string_append_printf(text, "char %s[%s];", variable->name, describe_expr(stmt->value));
    else if (stmt->value)
        g_string_append_printf(text, "%s %s = %s;", variable->type->spelling, variable->name,
                               describe_expr(stmt->value));
    else
        g_string_append_printf(text, "%s %s;", variable->type->spelling, variable->name);
}

static void put_stmt(GString *text, const Stmt *stmt, int indent)
{
    g_string_append_printf(text, "%*s", indent, "");
    switch (stmt->kind) {
    case STMT_BLOCK:
        put_body(text, stmt, NULL, indent);
        break;
    case STMT_DECLARE:
        put_declaration(text, stmt);
        break;
    case STMT_ASSIGN:
        g_string_append_printf(text, "%s = %s;", describe_expr(stmt->target), describe_expr(stmt->value));
        break;
    case STMT_IF:
    case STMT_WHILE:
        g_string_append_printf(text, "%s (%s) ", stmt->kind == STMT_IF ? "if" : "while", describe_expr(stmt->value));
        put_body(text, stmt->body, stmt->stop, indent);
        if (stmt->otherwise && !stmt_is_empty(stmt->otherwise)) {
            g_string_append(text, " else ");
            put_body(text, stmt->otherwise, NULL, indent);
        }
        break;
    case STMT_FOR:
        g_string_append_printf(text, "%sfor (%s = %s; %s %s %s; %s += %s) ", stmt->parallel ? "parallel " : "",
                               stmt->variable->name, describe_expr(stmt->value), stmt->variable->name,
                               op_spelling(stmt->compare), describe_expr(stmt->limit), stmt->variable->name,
                               describe_expr(stmt->step));
        put_body(text, stmt->body, stmt->stop, indent);
        break;
    case STMT_EVALUATE:
    case STMT_REQUIRE:
        g_string_append_printf(text, "%s%s;", stmt->kind == STMT_REQUIRE ? "require " : "", describe_expr(stmt->value));
        break;
    case STMT_ANNOTATION:
        put_call(text, annotation_name(stmt->annotation), (int)stmt->arguments->len, (Expr **)stmt->arguments->pdata);
        g_string_append_c(text, ';');
        break;
    case STMT_STAGE:
        g_string_append(text, "stage;");
    }
    g_string_append_c(text, '\n');
}

const char *describe_stmt(Ir *ir, const Stmt *stmt)
{
    GString *text = g_string_new(NULL);
    put_stmt(text, stmt, 0);
    return ir_own_string(ir, text);
}
