/* Lowers expressions: their effects become statements, and what is left is pure. */
#include "frontend/lowering.h"

Expr *refuse_expression(Lowering *l, const Node *node)
{
    if (node->kind == CXCursor_GenericSelectionExpr)
        refuse(l, node,
               "the choice of this _Generic cannot be told, since several of its arms have the same type; write the "
               "chosen arm, or select among functions and call the result");
    else if (node->type->kind == C_UNSUPPORTED)
        refuse(l, node, "a kernel cannot use values of type '%s'; use C's standard arithmetic types",
               c_type_spelling(node->type));
    else if (node->type->kind == C_FUNCTION)
        refuse(l, node, "a kernel cannot keep the address of a function; call the function by its name");
    else
        refuse(l, node, "a kernel cannot use this extension of C; write the expression in standard C");
    return zero_of(c_type_is_scalar(node->type) ? node->type->scalar : type_pointer(l->ir));
}

void lower_values(Lowering *l, int count, Node *const *nodes, Expr **values)
{
    g_autofree guint *marks = g_new(guint, count + 1);
    for (int i = 0; i < count; i++) {
        values[i] = lower_value(l, nodes[i]);
        marks[i] = block_mark(l);
    }
    for (int i = count - 2; i >= 0; i--)
        values[i] = value_as_of(l, values[i], marks[i]);
}

const Node *enter_statement_expression(Lowering *l, const Node *node)
{
    const Node *block = node->children[0], *last = node_last_child(block);
    if (last && !node_is_expression(last))
        last = NULL;
    for (int i = 0; i < block->count - (last != NULL); i++)
        lower_statement(l, block->children[i]);
    return last;
}

/* A value that is computed only on one path. If `pure` is NULL it needs its statements. */
typedef struct {
    Stmt *statements;
    Expr *value, *pure;
} Arm;

static Arm lower_arm(Lowering *l, const Node *node, const Type *type)
{
    Stmt *outer = open_block(l);
    Expr *value = converted(type, lower_value(l, node));
    Stmt *statements = close_block(l, outer);
    return (Arm){statements, value, without_prelude(statements, value)};
}

static Arm pure_arm(Lowering *l, Expr *value)
{
    return (Arm){stmt_block(l->ir), value, value};
}

static Expr *choose(Lowering *l, const Type *type, Expr *condition, Arm then, Arm otherwise)
{
    if (then.pure && otherwise.pure)
        return expr_select(condition, then.pure, otherwise.pure);
    Expr *chosen = expr_variable(emit(l, stmt_declare(variable_new(type, "chosen"), NULL))->variable);
    stmt_append(then.statements, stmt_assign(chosen, then.value))->at = l->at;
    stmt_append(otherwise.statements, stmt_assign(chosen, otherwise.value))->at = l->at;
    emit(l, stmt_if(condition, then.statements, otherwise.statements));
    return chosen;
}

static Expr *lower_conditional(Lowering *l, const Node *node)
{
    const Type *type = node->type->scalar;
    Expr *condition = lower_condition(l, node->children[0]);
    if (condition->kind == EXPR_INTEGER)
        return converted(type, lower_value(l, node->children[condition->integer ? 1 : 2]));
    Arm then = lower_arm(l, node->children[1], type);
    return choose(l, type, condition, then, lower_arm(l, node->children[2], type));
}

static Expr *lower_logical(Lowering *l, const Node *node)
{
    bool is_and = node->op == CXBinaryOperator_LAnd;
    Expr *left = lower_condition(l, node->children[0]);
    if (expr_is_integer(left, !is_and))
        return left;
    Arm right = lower_arm(l, node->children[1], type_bool(l->ir));
    if (right.pure)
        return expr_binary(is_and ? OP_AND : OP_OR, left, right.pure);
    return choose(l, left->type, is_and ? left : expr_not(left), right, pure_arm(l, expr_bool(l->ir, !is_and)));
}

/* GNU's `a ?: b` shows its first operand three times. */
static bool is_short_conditional(const Node *node)
{
    return node->count == 4 &&
           clang_equalCursors(node_strip(node->children[0])->cursor, node_strip(node->children[2])->cursor);
}

static Expr *lower_unexposed(Lowering *l, const Node *node)
{
    const Type *type = node->type->scalar;
    if (node_is_implicit_cast(node))
        return converted(type, lower_value(l, node->children[0]));
    if (is_short_conditional(node)) {
        Expr *first = shared(l, "first", lower_value(l, node->children[0]));
        return choose(l, type, truth_of(first), pure_arm(l, converted(type, first)),
                      lower_arm(l, node->children[3], type));
    }
    return lower_literal(l, node); /* offsetof and the like */
}

static Expr *lower_sizeof(Lowering *l, const Node *node)
{
    Expr *constant = evaluate(node);
    if (constant)
        return constant;
    const Node *operand = node->children[0];
    if (node->count == 1 && operand->type->is_variable)
        return expr_convert(node->type->scalar, size_in_bytes(l, operand->type, operand));
    refuse(l, node, "the size of this type cannot be told; write it as a product, such as n * sizeof(float)");
    return zero_of(node->type->scalar);
}

static Expr *lower_rvalue(Lowering *l, const Node *node)
{
    switch (node->kind) {
    case CXCursor_DeclRefExpr: /* an enumerator */
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_ImaginaryLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return lower_literal(l, node);
    case CXCursor_GenericSelectionExpr:
        return is_constant(node_last_child(node)) ? lower_literal(l, node) : refuse_expression(l, node);
    case CXCursor_UnaryExpr:
        return lower_sizeof(l, node);
    case CXCursor_UnexposedExpr:
        return lower_unexposed(l, node);
    case CXCursor_CStyleCastExpr:
        return converted(node->type->scalar, lower_value(l, node_last_child(node)));
    case CXCursor_ConditionalOperator:
        return lower_conditional(l, node);
    case CXCursor_UnaryOperator:
        return lower_unary(l, node);
    case CXCursor_BinaryOperator:
        if (node->op == CXBinaryOperator_LAnd || node->op == CXBinaryOperator_LOr)
            return converted(node->type->scalar, lower_logical(l, node));
        return lower_binary(l, node);
    case CXCursor_CallExpr:
        return lower_call(l, node).variable;
    case CXCursor_StmtExpr: {
        const Node *last = enter_statement_expression(l, node);
        return last ? lower_value(l, last) : refuse_expression(l, node);
    }
    default:
        return refuse_expression(l, node);
    }
}

Expr *lower_value(Lowering *l, const Node *node)
{
    node = node_unwrap(node);
    if (node->kind == CXCursor_DeclRefExpr && is_lvalue(node))
        return variable_value(l, node);
    if (is_lvalue(node))
        return load(l, lower_location(l, node));
    if (!c_type_is_scalar(node->type))
        return refuse_expression(l, node);
    return node_is_write(node) ? lower_write(l, node, true) : lower_rvalue(l, node);
}

Expr *lower_condition(Lowering *l, const Node *node)
{
    return truth_of(lower_value(l, node));
}

static Stmt *effects_of(Lowering *l, const Node *node, bool can_run)
{
    Stmt *outer = open_block(l);
    if (node && can_run)
        lower_effects(l, node);
    return close_block(l, outer);
}

/* Either arm may be NULL. */
static void lower_conditional_effects(Lowering *l, const Node *test, const Node *then, const Node *otherwise)
{
    Expr *condition = lower_condition(l, test);
    Stmt *first = effects_of(l, then, !expr_is_integer(condition, false));
    Stmt *second = effects_of(l, otherwise, !expr_is_integer(condition, true));
    if (!stmt_is_empty(first))
        emit(l, stmt_if(condition, first, second));
    else if (!stmt_is_empty(second))
        emit(l, stmt_if(expr_not(condition), second, NULL));
}

void lower_effects(Lowering *l, const Node *node)
{
    node = node_strip(node);
    if (node_is_write(node) && node->type->kind != C_RECORD) {
        lower_write(l, node, false);
    } else if (node_is_binary(node, CXBinaryOperator_Comma)) {
        lower_effects(l, node->children[0]);
        lower_effects(l, node->children[1]);
    } else if (node_is_binary(node, CXBinaryOperator_LAnd)) {
        lower_conditional_effects(l, node->children[0], node->children[1], NULL);
    } else if (node_is_binary(node, CXBinaryOperator_LOr)) {
        lower_conditional_effects(l, node->children[0], NULL, node->children[1]);
    } else if (node->kind == CXCursor_ConditionalOperator) {
        lower_conditional_effects(l, node->children[0], node->children[1], node->children[2]);
    } else if (node->kind == CXCursor_CStyleCastExpr) {
        lower_effects(l, node_last_child(node));
    } else if (node->kind == CXCursor_StmtExpr) {
        lower_statement(l, node->children[0]);
    } else if (node->kind == CXCursor_CallExpr) {
        lower_call(l, node);
    } else if (node->kind == CXCursor_DeclRefExpr && !node->type->is_volatile) {
        return;
    } else if (node->type->kind == C_RECORD) {
        lower_location(l, node);
    } else {
        lower_value(l, node);
    }
}
