/* Lowers calls: helpers are inlined, the library's pure functions are kept, and the rest is refused. */
#include "frontend/lowering.h"

typedef struct {
    const Node *parameter;
    Expr *value;     /* a scalar, */
    Location object; /* or a copy of a struct, */
    Symbol *callee;  /* or a function */
    guint mark;
} Argument;

static Location scalar_result(const Node *call, Expr *value)
{
    return (Location){.type = call->type, .variable = value, .source = call};
}

static Location stand_in(Lowering *l, const Node *call)
{
    if (call->type->kind == C_RECORD)
        return object_location(zero_of(type_pointer(l->ir)), call->type, call);
    return scalar_result(call, zero_of(call->type->scalar));
}

/* The function that `node` names, directly or as a helper's parameter; or NULL. */
static Symbol *named_function(const Lowering *l, const Node *node)
{
    node = node_strip(node);
    while (node_is_unary(node, CXUnaryOperator_Deref) || node_is_unary(node, CXUnaryOperator_AddrOf))
        node = node_strip(node->children[0]);
    if (node->kind != CXCursor_DeclRefExpr)
        return NULL;
    if (node->symbol->cursor.kind == CXCursor_FunctionDecl)
        return node->symbol;
    return g_hash_table_lookup(l->frame->callees, node->symbol);
}

static const CType *parameter_type(const Node *parameter)
{
    const CType *type = parameter->type;
    return type->kind == C_ARRAY ? c_type_pointer(type->inner) : type->kind == C_FUNCTION ? c_type_pointer(type) : type;
}

static void lower_argument(Lowering *l, const Node *node, Argument *argument)
{
    const Node *parameter = argument->parameter;
    if (parameter->type->kind == C_RECORD) {
        argument->object = declare_object(l, parameter->symbol->name, parameter->type, node);
        initialize(l, argument->object, node);
        return;
    }
    if (!parameter->symbol->last_write && !parameter->symbol->address_taken)
        argument->callee = named_function(l, node);
    if (!argument->callee)
        argument->value = lower_value(l, node);
}

/* Argument; NULL if they do not match the parameters. */
static GPtrArray *lower_arguments(Lowering *l, const Node *call, const Node *definition)
{
    GPtrArray *arguments = ir_list(l->ir);
    for (int i = 0; i < definition->count; i++)
        if (definition->children[i]->kind == CXCursor_ParmDecl)
            g_ptr_array_add(arguments, IR_NEW(l->ir, Argument, .parameter = definition->children[i]));
    if ((int)arguments->len != call->count - 1 || clang_Cursor_isVariadic(definition->cursor)) {
        refuse(l, call, "a kernel can only call '%s' with one argument for each of a fixed list of parameters",
               definition->symbol->name);
        return NULL;
    }
    for (guint i = 0; i < arguments->len; i++) {
        Argument *argument = arguments->pdata[i];
        lower_argument(l, call->children[i + 1], argument);
        argument->mark = block_mark(l);
    }
    for (guint i = arguments->len; i-- > 0;) {
        Argument *argument = arguments->pdata[i];
        if (argument->value)
            argument->value = value_as_of(l, argument->value, argument->mark);
    }
    return arguments;
}

static void bind_parameters(Lowering *l, const GPtrArray *arguments)
{
    FOR_EACH (Argument, argument, arguments) {
        const Node *parameter = argument->parameter;
        if (argument->value)
            declare_scalar(l, parameter, parameter_type(parameter), argument->value);
        else if (argument->callee)
            g_hash_table_insert(l->frame->callees, parameter->symbol, argument->callee);
        else
            g_hash_table_insert(l->frame->variables, parameter->symbol, argument->object.place.base);
    }
    FOR_EACH (Argument, argument, arguments)
        fix_sizes(l, argument->parameter);
}

static Expr *value_of_path(Ir *ir, const Stmt *block, const Variable *result);

/* The value that a statement gives `result`, if it does nothing else; or NULL. */
static Expr *value_given_by(Ir *ir, const Stmt *stmt, const Variable *result)
{
    if (stmt && stmt->kind == STMT_ASSIGN)
        return stmt_defined(stmt) == result ? stmt->value : NULL;
    Expr *then = stmt && stmt->kind == STMT_IF ? value_of_path(ir, stmt->body, result) : NULL;
    Expr *otherwise = then ? value_of_path(ir, stmt->otherwise, result) : NULL;
    return otherwise ? expr_select(stmt->value, then, otherwise) : NULL;
}

static Expr *value_of_path(Ir *ir, const Stmt *block, const Variable *result)
{
    Expr *value = value_given_by(ir, block_last(block), result);
    if (!value)
        return NULL;
    Stmt *prelude = stmt_block(ir);
    stmt_extend(prelude, block);
    g_ptr_array_set_size(prelude->statements, (int)prelude->statements->len - 1);
    return without_prelude(prelude, value);
}

/* Emits the body, and returns the result without its variable where the last statement alone gives it. */
static Expr *emit_with_result(Lowering *l, Stmt *body, Expr *result)
{
    Expr *value = value_given_by(l->ir, block_last(body), result->variable);
    Stmt *last = value ? g_ptr_array_steal_index(body->statements, body->statements->len - 1) : NULL;
    if (!value || stmt_assigns(body, result->variable)) {
        emit(l, stmt_declare(result->variable, NULL));
        value = result;
        if (last)
            stmt_append(body, last);
    }
    stmt_extend(l->block, body);
    return value;
}

static Location inline_body(Lowering *l, Frame *frame, const GPtrArray *arguments)
{
    const Node *call = frame->call;
    const char *name = frame->definition->symbol->name;
    if (call->type->kind == C_RECORD)
        frame->result = declare_object(l, name, call->type, call);
    else
        frame->result = scalar_result(call, expr_variable(variable_for(name, call->type, STORAGE_VALUE)));
    l->frame = frame;
    bind_parameters(l, arguments);
    Stmt *outer = open_block(l);
    lower_statement(l, node_last_child(frame->definition));
    place_label(l, frame->exit);
    Stmt *body = close_block(l, outer);
    l->frame = frame->caller;
    if (!l->refused)
        resolve_jumps(l->ir, body);
    if (c_type_is_scalar(call->type))
        return scalar_result(call, emit_with_result(l, body, frame->result.variable));
    stmt_extend(l->block, body);
    return frame->result;
}

static bool is_recursive(const Lowering *l, const Node *definition)
{
    for (const Frame *frame = l->frame; frame; frame = frame->caller)
        if (frame->definition == definition)
            return true;
    return definition == l->kernel->function->root;
}

static Location inline_call(Lowering *l, const Node *call, const Node *definition)
{
    definition->function->inlined = true;
    if (is_recursive(l, definition)) {
        refuse(l, call, "'%s' is recursive, and a kernel's helpers are inlined; write it as a loop",
               definition->symbol->name);
        return stand_in(l, call);
    }
    Frame *frame = frame_new(l->ir);
    frame->caller = l->frame;
    frame->call = call;
    frame->definition = definition;
    frame->calls = l->frame->calls + 1;
    frame->nesting = l->frame->nesting + call->depth;
    frame->exit = label_new(l->ir);
    l->inlined_nodes += definition->last - definition->order;
    bool fits = within_limit(l, call, frame->calls, MAX_CALL_DEPTH, "levels of calls") &&
                within_limit(l, call, l->inlined_nodes, MAX_INLINED_NODES, "operations in inlined helpers") &&
                within_limit(l, call, frame->nesting + definition->height, MAX_NESTING,
                             "levels of nested statements and expressions, with helpers inlined");
    const GPtrArray *arguments = fits ? lower_arguments(l, call, definition) : NULL;
    return arguments ? inline_body(l, frame, arguments) : stand_in(l, call);
}

static void refuse_call(Lowering *l, const Node *call, const char *name)
{
    static const char *const allocation[] = {"malloc", "calloc",        "realloc",        "free",
                                             "alloca", "aligned_alloc", "posix_memalign", NULL};
    static const char *const input_output[] = {
        "printf", "fprintf", "puts",  "fputs",  "putchar", "fputc",  "putc",   "scanf",  "fscanf", "getchar", "fgetc",
        "getc",   "fgets",   "fread", "fwrite", "fopen",   "fclose", "fflush", "perror", "read",   "write",   NULL};
    static const char *const locale_dependent[] = {"toupper", "tolower", NULL};
    static const char *const exits[] = {"exit", "_Exit", "abort", "trap", "longjmp", NULL};
    if (g_str_has_prefix(name, "__assert"))
        refuse(l, call,
               "a kernel cannot use assert, which prints and stops the program; use AE_ASSUME, move it out of the "
               "kernel, or build with -DNDEBUG");
    else if (g_str_has_prefix(name, "__ctype") || g_strv_contains(locale_dependent, name))
        refuse(l, call,
               "a kernel cannot use <ctype.h>, whose results depend on the locale; compare with the characters, or "
               "fill a table of 256 entries before the kernel");
    else if (g_strv_contains(allocation, name))
        refuse(l, call, "a kernel cannot call '%s': allocate before the kernel, or declare a local array", name);
    else if (g_strv_contains(input_output, name))
        refuse(l, call, "a kernel cannot do I/O: store the values in an array, and call '%s' outside the kernel", name);
    else if (g_strv_contains(exits, name))
        refuse(l, call, "a kernel cannot leave through '%s': set a flag, and test it after the kernel", name);
    else
        refuse(l, call,
               "a kernel cannot call '%s', whose body this file cannot see; define it here or in a header, or call "
               "it before the kernel and keep its results in an array",
               name);
}

static Expr *lower_known_call(Lowering *l, const Node *call, const Symbol *callee)
{
    Expr *value = lower_memory_call(l, call, library_name(callee));
    if (!value)
        value = lower_library_call(l, call, callee);
    return value ? converted(call->type->scalar, value) : NULL;
}

Location lower_call(Lowering *l, const Node *call)
{
    if (node_marker(call))
        return scalar_result(call, lower_span(l, call));
    Symbol *callee = named_function(l, call->children[0]);
    if (!callee) {
        refuse(l, call,
               "a kernel cannot call through a function pointer; call the function by its name, or choose "
               "among functions with if or switch");
        return stand_in(l, call);
    }
    const Node *definition = symbol_definition(l->unit, callee);

    if (!definition || clang_Location_isInSystemHeader(clang_getCursorLocation(definition->cursor))) {
        Expr *value = lower_known_call(l, call, callee);
        if (value)
            return scalar_result(call, value);
    }
    if (definition)
        return inline_call(l, call, definition);
    refuse_call(l, call, library_name(callee));
    return stand_in(l, call);
}
