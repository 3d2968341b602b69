/* Declares variables, and finds the one that a name means. */
#include "frontend/lowering.h"

Variable *variable_for(const char *name, const CType *type, Storage storage)
{
    Variable *variable = variable_new(storage == STORAGE_OBJECT ? type_pointer(type->scalar->ir) : type->scalar, name);
    variable->storage = storage;
    if (storage == STORAGE_OBJECT)
        variable->element = c_type_element(type);
    else if (type->kind == C_POINTER)
        variable->element = c_type_element(type->inner);
    return variable;
}

Location object_location(Expr *object, const CType *type, const Node *source)
{
    return (Location){.type = type, .place.base = object, .source = source};
}

static Location location_of_variable(Expr *variable, const CType *type, const Node *source)
{
    if (variable->kind == EXPR_VARIABLE && variable->variable->storage == STORAGE_OBJECT)
        return object_location(variable, type, source);
    return (Location){.type = type, .variable = variable, .source = source};
}

Location variable_location(Lowering *l, const Node *mention)
{
    Expr *variable = g_hash_table_lookup(l->frame->variables, mention->symbol);
    return location_of_variable(variable ? variable : outside_variable(l, mention), mention->type, mention);
}

Expr *variable_value(Lowering *l, const Node *mention)
{
    Expr *constant =
        g_hash_table_contains(l->frame->variables, mention->symbol) ? NULL : constant_variable(l, mention->symbol);
    return constant ? constant : load(l, variable_location(l, mention));
}

Location declare_object(Lowering *l, const char *name, const CType *type, const Node *source)
{
    Variable *object = variable_for(name, type, STORAGE_OBJECT);
    object->alignment = type->alignment;
    emit(l, stmt_declare(object, size_in_bytes(l, type, source)));
    return object_location(expr_variable(object), type, source);
}

static void bind(Lowering *l, const Node *declaration, Expr *variable)
{
    g_hash_table_insert(l->frame->variables, declaration->symbol, variable);
}

static Location declare_named_object(Lowering *l, const Node *declaration, const CType *type)
{
    Location object = declare_object(l, declaration->symbol->name, type, declaration);
    bind(l, declaration, object.place.base);
    return object;
}

void declare_scalar(Lowering *l, const Node *declaration, const CType *type, Expr *value)
{
    if (declaration->symbol->address_taken) {
        Location object = declare_named_object(l, declaration, type);
        if (value)
            store(l, object, value);
    } else if (value && l->in_region && expr_contains(value, EXPR_SPAN) && !declaration->symbol->last_write) {
        bind(l, declaration, value); /* a helper that computes a subscript works on spans too */
    } else {
        Variable *variable = variable_for(declaration->symbol->name, type, STORAGE_VALUE);
        emit(l, stmt_declare(variable, value ? converted(type->scalar, value) : NULL));
        bind(l, declaration, expr_variable(variable));
    }
}

static bool is_mentioned_in(const Symbol *symbol, const Node *node)
{
    return symbol->mentions->len && node_contains(node, symbol->mentions->pdata[0]);
}

static void declare_variable(Lowering *l, const Node *declaration)
{
    const CType *type = declaration->type;
    const Node *initializer = node_initializer(declaration);
    if (c_type_is_scalar(type) || type->kind == C_UNSUPPORTED) {
        bool is_plain = initializer && initializer->kind != CXCursor_InitListExpr &&
                        !is_mentioned_in(declaration->symbol, initializer);
        declare_scalar(l, declaration, type, is_plain ? lower_value(l, initializer) : NULL);
        if (initializer && !is_plain) {
            Expr *variable = g_hash_table_lookup(l->frame->variables, declaration->symbol);
            initialize(l, location_of_variable(variable, type, declaration), initializer);
        }
        return;
    }
    Expr *table = initializer && type->kind == C_ARRAY && type->is_const
                      ? constant_table(l, declaration->symbol->name, type, initializer)
                      : NULL;
    if (table) {
        bind(l, declaration, table);
        return;
    }
    Location object = declare_named_object(l, declaration, type);
    if (initializer)
        initialize(l, object, initializer);
}

void lower_declaration(Lowering *l, const Node *declaration)
{
    bool is_automatic = declaration->kind == CXCursor_VarDecl && !declaration->symbol->is_static;
    if (is_automatic || declaration->kind == CXCursor_TypedefDecl)
        fix_sizes(l, declaration);
    if (is_automatic)
        declare_variable(l, declaration);
}
