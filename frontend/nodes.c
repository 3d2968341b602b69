/* Questions about one node of the syntax tree. */
#include "frontend/parse.h"
#include "frontend/syntax.h"

#include <string.h>

Position node_position(const Node *node)
{
    /* clang places `a[i].x` at the member's name. */
    while (node->kind == CXCursor_MemberRefExpr && node->count)
        node = node->children[0];
    return position_of(clang_getCursorLocation(node->cursor));
}

bool node_contains(const Node *outer, const Node *inner)
{
    return inner->order >= outer->order && inner->order <= outer->last;
}

Node *node_last_child(const Node *node)
{
    return node->count ? node->children[node->count - 1] : NULL;
}

bool node_is_expression(const Node *node)
{
    return clang_isExpression(node->kind);
}

bool node_is_binary(const Node *node, enum CXBinaryOperatorKind op)
{
    return node->kind == CXCursor_BinaryOperator && node->op == (int)op;
}

bool node_is_unary(const Node *node, enum CXUnaryOperatorKind op)
{
    return node->kind == CXCursor_UnaryOperator && node->op == (int)op;
}

bool node_is_loop(const Node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

bool node_is_implicit_cast(const Node *node)
{
    return node->kind == CXCursor_UnexposedExpr && node->count == 1 && node_is_expression(node->children[0]);
}

bool node_is_write(const Node *node)
{
    if (node->kind == CXCursor_UnaryOperator)
        return node->op >= CXUnaryOperator_PostInc && node->op <= CXUnaryOperator_PreDec;
    return node->kind == CXCursor_CompoundAssignOperator || node_is_binary(node, CXBinaryOperator_Assign);
}

bool node_integer(const Node *node, int64_t *value)
{
    if (!c_type_is_integer(node->type) || node->type->bytes > 8)
        return false;
    CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
    if (!result)
        return false;
    bool found = clang_EvalResult_getKind(result) == CXEval_Int;
    if (found)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return found;
}

/* libclang does not mark the arm that _Generic chose, but no other arm can have given the result its type. */
static Node *generic_choice(const Node *selection)
{
    Node *chosen = NULL;
    for (int i = 1; i < selection->count; i++) {
        Node *arm = selection->children[i];
        if (!clang_equalTypes(clang_getCursorType(arm->cursor), clang_getCursorType(selection->cursor)))
            continue;
        if (chosen)
            return NULL;
        chosen = arm;
    }
    return chosen;
}

static Node *wrapped(const Node *node)
{
    int64_t choice;
    if (node->kind == CXCursor_ParenExpr || node_is_unary(node, CXUnaryOperator_Extension))
        return node->children[0];
    if (node->kind == CXCursor_GenericSelectionExpr)
        return generic_choice(node);
    bool may_choose = node->kind == CXCursor_UnexposedExpr && node->count == 3 &&
                      node->parent->kind != CXCursor_InitListExpr && node_is_expression(node->children[0]);
    if (may_choose && node_integer(node->children[0], &choice)) /* __builtin_choose_expr */
        return node->children[choice ? 1 : 2];
    return NULL;
}

Node *node_unwrap(const Node *node)
{
    for (const Node *inner; (inner = wrapped(node));)
        node = inner;
    return (Node *)node;
}

Node *node_strip(const Node *node)
{
    node = node_unwrap(node);
    while (node_is_implicit_cast(node))
        node = node_unwrap(node->children[0]);
    return (Node *)node;
}

Node *node_initializer(const Node *declaration)
{
    bool has_one = declaration->kind == CXCursor_VarDecl &&
                   !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration->cursor));
    return has_one ? node_last_child(declaration) : NULL;
}

Node *node_loop_body(const Node *loop)
{
    return loop->kind == CXCursor_DoStmt ? loop->children[0] : node_last_child(loop);
}

Symbol *node_callee(const Node *call)
{
    const Node *callee = node_strip(call->children[0]);
    return callee->kind == CXCursor_DeclRefExpr && !symbol_is_variable(callee->symbol) ? callee->symbol : NULL;
}

const char *node_marker(const Node *node)
{
    static const char prefix[] = "ae_marker_";
    if (node->kind == CXCursor_SwitchStmt)
        node = node->children[0];
    const Symbol *callee = node->kind == CXCursor_CallExpr ? node_callee(node) : NULL;
    return callee && g_str_has_prefix(callee->name, prefix) ? callee->name + strlen(prefix) : NULL;
}

const char *node_marker_name(const Node *marker)
{
    g_autofree char *upper = g_ascii_strup(node_marker(marker), -1);
    g_autofree char *name = g_strconcat("AE_", upper, NULL);
    return g_intern_string(name);
}

/* `text` follows the opening parenthesis of a for statement, as clang prints it. */
static int printed_parts(const char *text)
{
    int parts = 0, part = HAS_INITIALIZER;
    char quote = 0;
    for (int depth = 0; *text && (quote || depth || *text != ')'); text++) {
        if (quote) {
            if (*text == '\\')
                text++;
            else if (*text == quote)
                quote = 0;
        } else if (*text == ';' && !depth) {
            part <<= 1;
        } else if (*text != ' ') {
            parts |= part;
            depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
            if (*text == '"' || *text == '\'')
                quote = *text;
        }
    }
    return parts;
}

/* The tree does not say which parts of a for statement are missing, and inside macros neither do the tokens. The
 * function as clang prints it does: there each for statement begins a line, in the order of the tree. */
static void read_loops(Function *function)
{
    CXString printed = clang_getCursorPrettyPrinted(function->root->cursor, NULL);
    guint found = 0;
    for (const char *line = clang_getCString(printed); (line = strchr(line, '\n'));) {
        line += 1 + strspn(line + 1, " ");
        if (strncmp(line, "for (", strlen("for (")) == 0 && found++ < function->loops->len)
            ((Node *)function->loops->pdata[found - 1])->parts = printed_parts(line + strlen("for ("));
    }
    clang_disposeString(printed);
    if (found != function->loops->len)
        FOR_EACH (Node, loop, function->loops)
            loop->parts = 0;
    function->loops_read = true;
}

bool node_for_parts(const Node *loop, Node **initializer, Node **condition, Node **step)
{
    int parts = loop->count == 4 ? HAS_INITIALIZER | HAS_CONDITION | HAS_STEP : 0;
    if (loop->count == 2 || loop->count == 3) {
        if (!loop->function->loops_read)
            read_loops(loop->function);
        parts = loop->parts;
    }
    *initializer = *condition = *step = NULL;
    if (__builtin_popcount(parts) != loop->count - 1)
        return false;
    Node **next = loop->children;
    *initializer = parts & HAS_INITIALIZER ? *next++ : NULL;
    *condition = parts & HAS_CONDITION ? *next++ : NULL;
    *step = parts & HAS_STEP ? *next : NULL;
    return true;
}
