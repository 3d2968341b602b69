/* Statements in C. */
#include "aecute/ir/walk.h"
#include "backends/common/printer_state.h"

static void print_object(Printer *printer, const Stmt *declaration)
{
    const Variable *object = declaration->variable;
    Ir *ir = printer->ir;
    const Type *element = object->element ? object->element : type_integer(ir, 1, false);
    Expr *bytes = expr_plus(expr_as_index(declaration->value), element->bytes - 1);
    Expr *count = expr_binary(OP_DIVIDE, bytes, expr_index(ir, element->bytes));
    const char *length = c_value_for(printer, NULL, expr_binary(OP_MAX, count, expr_index(ir, 1)));
    const char *aligned =
        object->alignment > element->bytes ? ir_format(ir, " __attribute__((__aligned__(%d)))", object->alignment) : "";
    print_line(printer, "%s[%s]%s;", c_declaration(printer, c_type(printer, element), c_name_unread(printer, object)),
               length, aligned);
}

static void print_declaration(Printer *printer, const Stmt *stmt)
{
    const Variable *variable = stmt->variable;
    if (variable->constants)
        return;
    if (variable->storage == STORAGE_OBJECT)
        print_object(printer, stmt);
    else if (stmt->value)
        print_variable(printer, variable, c_value_for(printer, variable, stmt->value));
    else /* Generated code may copy a value that the source never uses, which must not be indeterminate. */
        print_variable(printer, variable, variable->type->lane ? "{0}" : "0");
}

static const char *target_text(Printer *printer, const Expr *target)
{
    const char *hooked = printer->hooks.expr ? printer->hooks.expr(printer, target, printer->hooks.context) : NULL;
    if (hooked)
        return hooked;
    return target->kind == EXPR_VARIABLE ? c_name_unread(printer, target->variable) : c_plain_expr(printer, target);
}

/* Whether `target op= operand` says the same. A hook must see the whole operation. */
static bool is_update(const Printer *printer, const Stmt *assignment)
{
    const Expr *value = assignment->value;
    return !printer->hooks.expr && value->kind == EXPR_BINARY && value->op <= OP_BIT_XOR && op_spelling(value->op) &&
           expr_equal(value->operands[0], assignment->target);
}

static void print_assignment(Printer *printer, const Stmt *stmt)
{
    const char *target = target_text(printer, stmt->target);
    const Variable *variable = stmt->target->kind == EXPR_VARIABLE ? stmt->target->variable : NULL;
    if (is_update(printer, stmt))
        print_line(printer, "%s %s= %s;", target, op_spelling(stmt->value->op),
                   c_value_for(printer, NULL, stmt->value->operands[1]));
    else
        print_line(printer, "%s = %s;", target, c_value_for(printer, variable, stmt->value));
}

static bool is_only_if(const Stmt *block)
{
    return block->statements->len == 1 && ((Stmt *)block->statements->pdata[0])->kind == STMT_IF;
}

/* Closes the `if` that is open. */
static void print_branches(Printer *printer, const Stmt *stmt)
{
    print_stmt(printer, stmt->body);
    while (stmt->otherwise && !printer->hooks.stmt && is_only_if(stmt->otherwise)) {
        stmt = stmt->otherwise->statements->pdata[0];
        print_reopen(printer, "else if (%s)", c_expr(printer, stmt->value));
        print_stmt(printer, stmt->body);
    }
    if (stmt->otherwise && !stmt_is_empty(stmt->otherwise)) {
        print_reopen(printer, "else");
        print_stmt(printer, stmt->otherwise);
    }
    print_close(printer);
}

/* Closes the loop that is open. */
static void print_loop_body(Printer *printer, const Stmt *loop)
{
    print_stmt(printer, loop->body);
    if (loop->stop) {
        print_line(printer, "if (%s)", c_expr(printer, loop->stop));
        print_line(printer, "    break;");
    }
    print_close(printer);
}

static const char *step_text(Printer *printer, const char *counter, const Expr *step)
{
    if (expr_is_integer(step, 1) || expr_is_integer(step, -1))
        return ir_format(printer->ir, "%s%s", counter, step->integer > 0 ? "++" : "--");
    const char *amount = step->kind == EXPR_INTEGER ? c_value_for(printer, NULL, step) : c_expr(printer, step);
    return ir_format(printer->ir, "%s += %s", counter, amount);
}

static void print_for(Printer *printer, const Stmt *loop)
{
    const char *first = c_value_for(printer, loop->variable, loop->value);
    /* The counter's name is given within the loop's scope, and ends with it. */
    printer->depth++;
    const char *start = loop->declares ? c_declarator(printer, loop->variable) : c_name(printer, loop->variable);
    Expr *counter = expr_convert(loop->limit->type, expr_variable(loop->variable));
    const char *condition = c_binary(printer, loop->compare, counter, loop->limit);
    const char *step = step_text(printer, c_name(printer, loop->variable), loop->step);
    printer->depth--;
    print_open(printer, "for (%s = %s; %s; %s)", start, first, condition, step);
    print_loop_body(printer, loop);
}

static bool declares_something(const Stmt *block)
{
    for (guint i = 0; i < block->statements->len; i++)
        if (((Stmt *)block->statements->pdata[i])->kind == STMT_DECLARE)
            return true;
    return false;
}

static void print_statements(Printer *printer, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        bool is_scope = stmt->kind == STMT_BLOCK && declares_something(stmt);
        if (is_scope)
            print_open_block(printer);
        print_stmt(printer, stmt);
        if (is_scope)
            print_close(printer);
    }
}

void print_plain_stmt(Printer *printer, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_BLOCK:
        print_statements(printer, stmt);
        break;
    case STMT_DECLARE:
        print_declaration(printer, stmt);
        break;
    case STMT_ASSIGN:
        print_assignment(printer, stmt);
        break;
    case STMT_IF:
        print_open(printer, "if (%s)", c_expr(printer, stmt->value));
        print_branches(printer, stmt);
        break;
    case STMT_WHILE:
        print_open(printer, "while (%s)", c_expr(printer, stmt->value));
        print_loop_body(printer, stmt);
        break;
    case STMT_FOR:
        print_for(printer, stmt);
        break;
    case STMT_EVALUATE:
        print_line(printer, "%s%s;", stmt->value->type->kind == TYPE_VOID ? "" : "(void)",
                   c_operand(printer, stmt->value));
        break;
    case STMT_ANNOTATION:
        break;
    case STMT_REQUIRE:
    case STMT_STAGE:
        g_error("no hook printed a requirement or a stage");
    }
}

void print_stmt(Printer *printer, const Stmt *stmt)
{
    if (stmt && !(printer->hooks.stmt && printer->hooks.stmt(printer, stmt, printer->hooks.context)))
        print_plain_stmt(printer, stmt);
}
