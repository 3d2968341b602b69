/* Copies clang's tree, and notes what the file does to each name. */
#include "frontend/syntax.h"

#include "frontend/parse.h"

typedef struct {
    Unit *unit;
    Function *function;
    Node *parent;
    GPtrArray *pending; /* the children read so far, of every node under construction */
} Builder;

static guint hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean equal_cursors(const void *left, const void *right)
{
    return clang_equalCursors(*(const CXCursor *)left, *(const CXCursor *)right) != 0;
}

static Symbol *symbol_for(Unit *unit, CXCursor declaration)
{
    CXCursor cursor = clang_getCanonicalCursor(declaration);
    Symbol *symbol = g_hash_table_lookup(unit->symbols, &cursor);
    if (!symbol) {
        symbol = IR_NEW(unit->ir, Symbol, .name = keep_string(clang_getCursorSpelling(cursor)), .cursor = cursor,
                        .mentions = ir_list(unit->ir), .is_static = clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1);
        g_hash_table_insert(unit->symbols, &symbol->cursor, symbol);
    }
    return symbol;
}

static bool declares_name(enum CXCursorKind kind)
{
    return kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl || kind == CXCursor_FunctionDecl ||
           kind == CXCursor_TypedefDecl || kind == CXCursor_EnumConstantDecl;
}

static void note_declaration(Builder *builder, Node *node)
{
    Symbol *symbol = node->symbol = symbol_for(builder->unit, node->cursor);
    if (!symbol->declaration || clang_isCursorDefinition(node->cursor))
        symbol->declaration = node;
    if (!node->parent)
        return;
    GPtrArray *namesakes = g_hash_table_lookup(builder->function->locals, symbol->name);
    if (!namesakes)
        g_hash_table_insert(builder->function->locals, (char *)symbol->name, namesakes = ir_list(builder->unit->ir));
    g_ptr_array_add(namesakes, node);
}

/* A label's cursor depends on where it was reached from, so the label is known by its place in its function. */
static Symbol *label_for(Builder *builder, CXCursor label)
{
    CXSourceLocation at = clang_getCursorLocation(label);
    const char *key = g_intern_string(ir_format(builder->unit->ir, "label %u", at.int_data));
    Symbol *symbol = g_hash_table_lookup(builder->function->locals, key);
    if (!symbol) {
        symbol = IR_NEW(builder->unit->ir, Symbol, .name = keep_string(clang_getCursorSpelling(label)), .cursor = label,
                        .mentions = ir_list(builder->unit->ir));
        g_hash_table_insert(builder->function->locals, (char *)key, symbol);
    }
    return symbol;
}

static void note_mention(Node *node, Symbol *symbol)
{
    node->symbol = symbol;
    g_ptr_array_add(symbol->mentions, node);
}

static bool is_directly_in_switch(const Node *label)
{
    const Node *holder = label->parent;
    while (holder->kind == CXCursor_CaseStmt || holder->kind == CXCursor_DefaultStmt)
        holder = holder->parent;
    return (holder->kind == CXCursor_CompoundStmt ? holder->parent : holder)->kind == CXCursor_SwitchStmt;
}

static void note_node(Builder *builder, Node *node)
{
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_TypeRef:
        note_mention(node, symbol_for(builder->unit, clang_getCursorReferenced(node->cursor)));
        break;
    case CXCursor_LabelRef:
        note_mention(node, label_for(builder, clang_getCursorReferenced(node->cursor)));
        builder->function->has_jumps = true;
        break;
    case CXCursor_LabelStmt:
        node->symbol = label_for(builder, node->cursor);
        node->symbol->declaration = node;
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        builder->function->has_jumps |= !is_directly_in_switch(node);
        break;
    case CXCursor_ForStmt:
        g_ptr_array_add(builder->function->loops, node);
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        node->op = clang_getCursorBinaryOperatorKind(node->cursor);
        break;
    case CXCursor_UnaryOperator:
        node->op = clang_getCursorUnaryOperatorKind(node->cursor);
        break;
    default:
        if (declares_name(node->kind))
            note_declaration(builder, node);
    }
}

/* libclang gives an array parameter, and whatever is computed from one, the type that was written. */
static bool is_decayed(const Node *node)
{
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return node->symbol->cursor.kind == CXCursor_ParmDecl;
    case CXCursor_ParenExpr:
    case CXCursor_GenericSelectionExpr:
        return node_unwrap(node)->type->kind == C_POINTER;
    case CXCursor_UnaryOperator:
        return node->children[0]->type->kind == C_POINTER &&
               (node->op != CXUnaryOperator_Deref || node->children[0]->type->inner->kind == C_POINTER);
    case CXCursor_UnexposedExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
    case CXCursor_StmtExpr:
        return true;
    default:
        return false;
    }
}

static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor unused, CXClientData data)
{
    (void)unused;
    if (clang_isAttribute(cursor.kind))
        return CXChildVisit_Continue;
    Builder *builder = data;
    Unit *unit = builder->unit;
    Node *parent = builder->parent;
    Node *node = IR_NEW(unit->ir, Node, .cursor = cursor, .kind = cursor.kind, .function = builder->function,
                        .type = c_type_from_clang(&unit->types, clang_getCursorType(cursor)), .parent = parent,
                        .order = (int)unit->nodes->len, .depth = parent ? parent->depth + 1 : 0);
    g_ptr_array_add(unit->nodes, node);
    note_node(builder, node);

    guint first = builder->pending->len;
    builder->parent = node;
    if (node->depth < MAX_FILE_NESTING)
        clang_visitChildren(cursor, add_node, builder);
    else if (!unit->too_deep)
        unit->too_deep = node;
    builder->parent = parent;
    node->count = (int)(builder->pending->len - first);
    if (node->count)
        node->children = ir_copy(unit->ir, builder->pending->pdata + first, node->count * sizeof(Node *));
    g_ptr_array_set_size(builder->pending, (int)first);
    g_ptr_array_add(builder->pending, node);

    node->last = (int)unit->nodes->len - 1;
    if (parent)
        parent->height = MAX(parent->height, node->height + 1);
    if (unit->too_deep)
        return CXChildVisit_Break;
    if (node->type->kind == C_ARRAY && is_decayed(node))
        node->type = c_type_pointer(node->type->inner);
    else if (node->type->kind == C_FUNCTION && node->kind == CXCursor_DeclRefExpr && is_decayed(node))
        node->type = c_type_pointer(node->type);
    return CXChildVisit_Continue;
}

static bool is_for_step(const Node *write)
{
    while (node_is_binary(write->parent, CXBinaryOperator_Comma) || write->parent->kind == CXCursor_ParenExpr)
        write = write->parent;
    const Node *loop = write->parent;
    return loop->kind == CXCursor_ForStmt && loop->count > 2 && write == loop->children[loop->count - 2];
}

static void note_use(const Node *mention)
{
    Symbol *symbol = mention->symbol;
    const Node *operand = mention;
    bool is_part = false;
    for (;; operand = operand->parent) {
        const Node *user = operand->parent;
        if (node_is_unary(user, CXUnaryOperator_Real) || node_is_unary(user, CXUnaryOperator_Imag))
            is_part = true;
        else if (node_unwrap(user) == user || !node_contains(operand, node_unwrap(user)))
            break;
    }
    const Node *user = operand->parent;
    if (node_is_write(user) && user->children[0] == operand) {
        symbol->last_write = mention->order;
        symbol->is_counter |= is_for_step(user);
        symbol->address_taken |= is_part;
    }
    symbol->address_taken |= node_is_unary(user, CXUnaryOperator_AddrOf) || user->kind == CXCursor_GCCAsmStmt;
}

static void read_declaration(Unit *unit, CXCursor cursor)
{
    Ir *ir = unit->ir;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Function *function = IR_NEW(ir, Function, .locals = ir_table(ir), .loops = ir_list(ir));
    add_node(cursor, cursor, &(Builder){unit, function, NULL, pending});
    function->root = pending->pdata[0];
    if (unit->too_deep)
        return;
    FOR_EACH_NODE (node, unit, function->root) {
        if (node->kind == CXCursor_DeclRefExpr)
            note_use(node);
        else if (node->kind == CXCursor_CallExpr && node_marker(node))
            g_ptr_array_add(unit->markers, node);
    }
}

static enum CXChildVisitResult visit_file_scope(CXCursor cursor, CXCursor unused, CXClientData data)
{
    (void)unused;
    Unit *unit = data;
    if (cursor.kind == CXCursor_VarDecl) {
        Symbol *symbol = symbol_for(unit, cursor);
        if (!symbol->file_scope_from)
            symbol->file_scope_from = (int)unit->nodes->len;
        read_declaration(unit, cursor);
    } else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
               !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        read_declaration(unit, cursor);
    }
    return CXChildVisit_Continue;
}

Unit *unit_read(Ir *ir, CXTranslationUnit clang)
{
    Unit *unit =
        IR_NEW(ir, Unit, .ir = ir, .clang = clang, .types = {ir, ir_table(ir)}, .nodes = ir_list(ir),
               .symbols = ir_own_table(ir, g_hash_table_new(hash_cursor, equal_cursors)), .markers = ir_list(ir));
    g_ptr_array_add(unit->nodes, NULL); /* so that an order is never 0 */
    clang_visitChildren(clang_getTranslationUnitCursor(clang), visit_file_scope, unit);
    return unit;
}

Node *symbol_definition(Unit *unit, Symbol *symbol)
{
    if (symbol->cursor.kind != CXCursor_FunctionDecl)
        return symbol->declaration;
    CXCursor definition = clang_getCursorDefinition(symbol->cursor);
    if (clang_Cursor_isNull(definition))
        return NULL;
    if (!symbol->declaration || symbol->declaration->parent)
        read_declaration(unit, definition);
    const Node *body = node_last_child(symbol->declaration);
    return body && body->kind == CXCursor_CompoundStmt ? symbol->declaration : NULL;
}

static const Node *scope_of(const Node *declaration)
{
    const Node *scope = declaration->parent;
    if (declaration->kind == CXCursor_ParmDecl)
        return scope;
    while (scope->parent && scope->kind != CXCursor_CompoundStmt && scope->kind != CXCursor_ForStmt)
        scope = scope->parent;
    return scope;
}

bool symbol_is_visible(const Symbol *symbol, const Node *site)
{
    const GPtrArray *namesakes = g_hash_table_lookup(site->function->locals, symbol->name);
    for (guint i = namesakes ? namesakes->len : 0; i-- > 0;) {
        const Node *declaration = namesakes->pdata[i];
        if (declaration->order < site->order && node_contains(scope_of(declaration), site))
            return declaration->symbol == symbol;
    }
    return symbol->file_scope_from && symbol->file_scope_from < site->order;
}

bool symbol_is_variable(const Symbol *symbol)
{
    return symbol->cursor.kind == CXCursor_VarDecl || symbol->cursor.kind == CXCursor_ParmDecl;
}
