/* The constants that every call in the file passes to the function around a kernel. */
#include "frontend/arguments.h"

#include "frontend/lowering.h"

enum { MAX_STEPS = 200 };

static bool value_of_symbol(const Symbol *symbol, int *steps, int64_t *value);

static bool value_of(const Node *node, int *steps, int64_t *value)
{
    if (--*steps < 0 || !c_type_is_integer(node->type))
        return false;
    const Node *inner = node_strip(node);
    return (is_constant(node) && node_integer(node, value)) ||
           (inner->kind == CXCursor_DeclRefExpr && value_of_symbol(inner->symbol, steps, value));
}

/* The call that `mention` is the callee of, or NULL. */
static const Node *call_through(const Node *mention)
{
    const Node *user = mention->parent;
    while (user->kind == CXCursor_ParenExpr || node_is_implicit_cast(user))
        user = user->parent;
    return user->kind == CXCursor_CallExpr && node_strip(user->children[0]) == mention ? user : NULL;
}

static bool value_of_parameter(const Node *parameter, int *steps, int64_t *value)
{
    const Node *function = parameter->parent;
    if (function != parameter->function->root || clang_getCursorLinkage(function->cursor) != CXLinkage_Internal)
        return false;
    int position = 1;
    for (int i = 0; function->children[i] != parameter; i++)
        position += function->children[i]->kind == CXCursor_ParmDecl;
    bool found = false;
    FOR_EACH (Node, mention, function->symbol->mentions) {
        const Node *call = call_through(mention);
        int64_t passed;
        if (!call || position >= call->count || !value_of(call->children[position], steps, &passed) ||
            (found && passed != *value))
            return false;
        *value = passed;
        found = true;
    }
    return found;
}

static bool value_of_symbol(const Symbol *symbol, int *steps, int64_t *value)
{
    const Node *declaration = symbol->declaration;
    if (!declaration || !symbol_is_variable(symbol) || symbol->last_write || symbol->address_taken ||
        symbol->is_static || declaration->type->is_volatile || !c_type_is_integer(declaration->type) ||
        declaration->type->scalar->kind != TYPE_INTEGER || declaration->function->has_jumps)
        return false;
    if (declaration->kind == CXCursor_ParmDecl)
        return value_of_parameter(declaration, steps, value);
    const Node *initializer = node_initializer(declaration);
    return initializer && value_of(initializer, steps, value);
}

bool is_small_constant(const Symbol *symbol, int64_t *value)
{
    int steps = MAX_STEPS;
    return value_of_symbol(symbol, &steps, value) && *value >= 2 && *value <= LARGEST_PASSED_CONSTANT;
}
