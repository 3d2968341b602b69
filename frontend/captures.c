/* Joins a kernel to the variables that it uses and does not declare. */
#include "frontend/arguments.h"
#include "frontend/liveness.h"
#include "frontend/lowering.h"

#include <string.h>

/* Each is written out in full in the prefixes, so chains of them stay short. */
enum { MAX_REDECLARATION_DEPTH = 6, MAX_RECOMPUTED_NODES = 40 };

Expr *capture(Lowering *l, Variable *variable, const char *text)
{
    g_ptr_array_add(l->captures, IR_NEW(l->ir, Capture, .variable = variable, .text = text, .live = true));
    return expr_variable(variable);
}

/* Whether an integer variable has the value at the kernel's start that it had at `earlier`. */
static bool is_unchanged_since(const Lowering *l, const Node *earlier)
{
    const Symbol *symbol = earlier->symbol;
    bool is_settled = !symbol->last_write || (symbol->last_write < earlier->order && !earlier->function->has_jumps);
    return is_settled && !symbol->is_static && !symbol->address_taken && !earlier->type->is_volatile &&
           symbol_is_visible(symbol, l->kernel);
}

static bool is_simple_arithmetic(Lowering *l, const Node *node)
{
    int64_t divisor;
    node = node_unwrap(node);
    if (!c_type_is_integer(node->type))
        return false;
    if (is_constant(node))
        return true;
    if (node->kind == CXCursor_DeclRefExpr)
        return is_unchanged_since(l, node);
    if (node_is_implicit_cast(node) || node->kind == CXCursor_CStyleCastExpr ||
        node_is_unary(node, CXUnaryOperator_Minus))
        return is_simple_arithmetic(l, node_last_child(node));
    if (node_is_binary(node, CXBinaryOperator_Div) || node_is_binary(node, CXBinaryOperator_Shr))
        return is_constant(node->children[1]) && node_integer(node->children[1], &divisor) && divisor > 0 &&
               is_simple_arithmetic(l, node->children[0]);
    return (node_is_binary(node, CXBinaryOperator_Add) || node_is_binary(node, CXBinaryOperator_Sub) ||
            node_is_binary(node, CXBinaryOperator_Mul)) &&
           is_simple_arithmetic(l, node->children[0]) && is_simple_arithmetic(l, node->children[1]);
}

bool can_recompute(Lowering *l, const Node *expression)
{
    return expression->last - expression->order < MAX_RECOMPUTED_NODES && is_simple_arithmetic(l, expression);
}

/* What is declared outside is lowered before the kernel's first statement, where no frame's variables exist. */
static Expr *declare_in_prologue(Lowering *l, const Node *declaration)
{
    Frame *frame = l->frame;
    Stmt *block = l->block;
    Position at = l->at;
    l->frame = frame_new(l->ir);
    l->block = l->prologue;
    l->at = node_position(declaration);
    const Node *initializer = node_initializer(declaration);
    Expr *variable;
    if (declaration->symbol->is_static) {
        Location object = declare_object(l, declaration->symbol->name, declaration->type, declaration);
        g_hash_table_insert(l->outside, declaration->symbol, variable = object.place.base);
        initialize(l, object, initializer);
    } else {
        l->redeclarations++;
        Expr *value = lower_value(l, initializer);
        l->redeclarations--;
        variable = emit_let(l, declaration->symbol->name, value);
    }
    l->frame = frame;
    l->block = block;
    l->at = at;
    return variable;
}

/* Declaring `side = 2 * k + 1` again inside the kernel lets the proofs see how the two are related. */
static bool should_redeclare(Lowering *l, const Symbol *symbol)
{
    const Node *initializer = node_initializer(symbol->declaration);
    return initializer && !symbol->is_static && !symbol->last_write && !symbol->address_taken &&
           !symbol->declaration->type->is_volatile && !g_hash_table_contains(l->specialized, symbol) &&
           !initializer->function->has_jumps && l->redeclarations < MAX_REDECLARATION_DEPTH &&
           !(symbol->mentions->len && node_contains(initializer, symbol->mentions->pdata[0])) &&
           can_recompute(l, initializer);
}

static Expr *capture_symbol(Lowering *l, const Node *mention)
{
    Symbol *symbol = mention->symbol;
    bool is_value = c_type_is_scalar(mention->type) && !symbol->address_taken &&
                    (!symbol->is_static || (symbol->is_counter && c_type_is_integer(mention->type)));
    Variable *variable = variable_for(symbol->name, mention->type, is_value ? STORAGE_VALUE : STORAGE_OBJECT);
    g_hash_table_insert(l->captured, variable, symbol);
    if (!is_value && clang_Cursor_getStorageClass(symbol->cursor) == CX_SC_Register)
        refuse(l, mention, "the kernel needs the address of '%s'; take 'register' off its declaration", symbol->name);
    const CType *behind = mention->type->inner;
    if (behind && strstr(c_type_spelling(behind), "__va_list"))
        refuse(l, mention, "a kernel cannot read variable arguments; copy them from '%s' to an array before it",
               symbol->name);
    bool is_own_address = is_value || mention->type->kind == C_ARRAY;
    return capture(l, variable, is_own_address ? symbol->name : ir_format(l->ir, "&%s", symbol->name));
}

/* Whether a mention of a variable only reads a number from it, so that its address goes nowhere. */
static bool only_reads(const Node *mention)
{
    const Node *part = mention;
    for (;;) {
        const Node *user = part->parent;
        if (user->kind == CXCursor_ParenExpr || user->kind == CXCursor_MemberRefExpr)
            part = user;
        else if (part->type->kind == C_ARRAY && node_is_implicit_cast(user) &&
                 user->parent->kind == CXCursor_ArraySubscriptExpr)
            part = user->parent;
        else
            return user->kind == CXCursor_UnaryExpr || (node_is_implicit_cast(user) && part->type->kind != C_ARRAY);
    }
}

/* Tables are often left without const. */
static bool never_changes(const Symbol *symbol)
{
    if (symbol->declaration->type->is_const)
        return true;
    FOR_EACH (Node, mention, symbol->mentions)
        if (!only_reads(mention))
            return false;
    return clang_getCursorLinkage(symbol->cursor) != CXLinkage_External;
}

static Expr *unnameable_variable(Lowering *l, const Node *mention)
{
    const Symbol *symbol = mention->symbol;
    const Node *declaration = symbol->declaration, *initializer = node_initializer(declaration);
    if (initializer && symbol->is_static && never_changes(symbol)) {
        Expr *table = constant_table(l, symbol->name, declaration->type, initializer);
        return table ? table : declare_in_prologue(l, declaration);
    }
    if (declaration->parent && !clang_Cursor_hasVarDeclExternalStorage(declaration->cursor))
        refuse(l, mention,
               "the static variable '%s' cannot be reached from where the kernel starts; move its declaration "
               "to file scope, above the kernel's function",
               symbol->name);
    else if (symbol->file_scope_from && symbol->file_scope_from < l->kernel->order)
        refuse(l, mention, "the global '%s' is hidden by another '%s' where the kernel starts; rename one of them",
               symbol->name, symbol->name);
    else
        refuse(l, mention,
               "the global '%s' is not yet declared where the kernel starts; move its declaration above '%s'",
               symbol->name, l->kernel->function->root->symbol->name);
    return expr_variable(variable_for(symbol->name, mention->type, STORAGE_OBJECT));
}

static Expr *captured_variable(Lowering *l, const Node *mention)
{
    enum { SMALL_TABLE_BYTES = 1024 };
    Expr *variable = capture_symbol(l, mention);
    const Node *declaration = mention->symbol->declaration;
    const Node *initializer = declaration ? node_initializer(declaration) : NULL;
    if (!initializer || declaration->type->kind != C_ARRAY || !declaration->type->is_const ||
        declaration->type->bytes > SMALL_TABLE_BYTES || variable->kind != EXPR_VARIABLE)
        return variable;
    const Expr *table = constant_table(l, mention->symbol->name, declaration->type, initializer);
    variable->variable->contents = table ? table->variable->constants : NULL;
    return variable;
}

Expr *outside_variable(Lowering *l, const Node *mention)
{
    Symbol *symbol = mention->symbol;
    Expr *variable = g_hash_table_lookup(l->outside, symbol);
    if (variable)
        return variable;
    if (!symbol_is_visible(symbol, l->kernel))
        variable = unnameable_variable(l, mention);
    else if (should_redeclare(l, symbol))
        variable = declare_in_prologue(l, symbol->declaration);
    else
        variable = captured_variable(l, mention);
    g_hash_table_insert(l->outside, symbol, variable);
    return variable;
}

/* C that counts as a use of what `node` mentions, if a compiler might otherwise call that unused; or NULL. */
static const char *mention_text(const Lowering *l, const Node *node)
{
    const Symbol *symbol = node->symbol;
    if (node->kind == CXCursor_TypeRef) {
        bool is_local = symbol->cursor.kind == CXCursor_TypedefDecl && symbol->declaration;
        return is_local && symbol_is_visible(symbol, l->kernel) ? ir_format(l->ir, "(%s *)0", symbol->name) : NULL;
    }
    if (node->kind != CXCursor_DeclRefExpr)
        return NULL;
    if (symbol_is_variable(symbol))
        return !node->type->is_volatile && symbol_is_visible(symbol, l->kernel) ? symbol->name : NULL;
    bool is_static_function = symbol->cursor.kind == CXCursor_FunctionDecl &&
                              clang_getCursorLinkage(symbol->cursor) == CXLinkage_Internal &&
                              !clang_Location_isInSystemHeader(clang_getCursorLocation(symbol->cursor));
    return is_static_function ? symbol->name : NULL;
}

void list_captures(Lowering *l, Kernel *kernel)
{
    const GPtrArray *used = stmt_free_variables(l->ir, kernel->body);
    const GPtrArray *assigned = stmt_assigned_variables(l->ir, kernel->body);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    kernel->captures = ir_list(l->ir);
    FOR_EACH (Capture, captured, l->captures) {
        if (!list_has(used, captured->variable))
            continue;
        Symbol *symbol = g_hash_table_lookup(l->captured, captured->variable);
        captured->assigned = list_has(assigned, captured->variable);
        captured->live = !captured->assigned || is_live_after(symbol, l->kernel);
        int64_t value;
        if (symbol && !g_hash_table_contains(l->specialized, symbol) && is_small_constant(symbol, &value))
            captured->passed = expr_integer(captured->variable->type, value);
        g_ptr_array_add(kernel->captures, captured);
        g_hash_table_add(listed, symbol);
    }
    kernel->mentions = ir_list(l->ir);
    FOR_EACH_NODE (node, l->unit, l->kernel) {
        const char *text = node->symbol && !g_hash_table_contains(listed, node->symbol) ? mention_text(l, node) : NULL;
        if (text && g_hash_table_add(listed, node->symbol))
            g_ptr_array_add(kernel->mentions, (char *)text);
    }
}
