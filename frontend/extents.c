/* The sizes of arrays. libclang's types do not hold those known only at run time, but the declaration or cast from
 * which a type comes has them as children, innermost first. A level counts arrays from the innermost, 0. */
#include "frontend/lowering.h"

typedef struct {
    const Node *size;
    const Node *owner;   /* the declaration or cast */
    const Node *outside; /* the first declaration on the way there that was made outside the kernel */
} SizeSource;

static bool is_declarator(const Node *node)
{
    return clang_isDeclaration(node->kind) || node->kind == CXCursor_CStyleCastExpr ||
           node->kind == CXCursor_CompoundLiteralExpr;
}

/* How many of the children describe the type. */
static int type_children(const Node *declarator)
{
    return declarator->count - (!clang_isDeclaration(declarator->kind) || node_initializer(declarator));
}

static bool is_size(const Node *child)
{
    return node_is_expression(child) && c_type_is_integer(child->type);
}

static const Node *varying_child(const Node *node, int count)
{
    for (int i = node_is_binary(node, CXBinaryOperator_Comma); i < count; i++)
        if (c_type_varies(node->children[i]->type))
            return node->children[i];
    return NULL;
}

static const Node *own_size(const Node *declarator, int level)
{
    const CType *outermost = declarator->type;
    while (outermost->kind != C_ARRAY)
        outermost = outermost->inner;
    int sized_levels = c_type_levels(outermost) - (outermost->clang.kind == CXType_IncompleteArray);
    int index = type_children(declarator) - (sized_levels - level);
    return index >= 0 && index < declarator->count && is_size(declarator->children[index]) ? declarator->children[index]
                                                                                           : NULL;
}

static bool is_outside(const Lowering *l, const Node *declaration)
{
    return declaration->function == l->kernel->function && !node_contains(l->kernel, declaration) && !l->frame->call;
}

static SizeSource find_size(const Lowering *l, const Node *node, int level)
{
    SizeSource found = {0};
    while (node && !found.size) {
        node = node_unwrap(node);
        if (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_TypeRef) {
            node = node->symbol->declaration;
        } else if (is_declarator(node)) {
            if (!found.outside && node->symbol && is_outside(l, node))
                found.outside = node;
            const Node *base = varying_child(node, type_children(node)); /* a typedef's name, or typeof's operand */
            if (!base || level >= c_type_levels(base->type))
                found.size = own_size(node, level);
            found.owner = node;
            node = base ? base : varying_child(node, node->count);
        } else {
            node = varying_child(node, node->count);
        }
    }
    return found;
}

/* Where the size cannot be computed again, the compiler still knows it. */
static Expr *capture_size(Lowering *l, const Node *declaration, int level)
{
    const char *name = declaration->symbol->name;
    const char *array = declaration->kind == CXCursor_TypedefDecl ? ir_format(l->ir, "(*(%s *)1)", name) : name;
    for (const CType *type = declaration->type; type->kind != C_ARRAY || c_type_levels(type->inner) != level;
         type = type->inner)
        array = ir_format(l->ir, "%s[0]", array);
    const char *text =
        ir_format(l->ir, "(long long)(sizeof %s / (sizeof %s[0] + (sizeof %s[0] == 0)))", array, array, array);
    return capture(l, variable_new(type_index(l->ir), ir_format(l->ir, "%s_extent", name)), text);
}

Expr *array_extent(Lowering *l, const CType *array, const Node *source)
{
    if (!array->is_variable)
        return expr_index(l->ir, array->count);
    int level = c_type_levels(array->inner);
    SizeSource found = find_size(l, source, level);
    if (!found.size) {
        refuse(l, source, "the size of this variable-length array is not known here; give the array a name first");
        return expr_index(l->ir, 1);
    }
    Expr *extent = g_hash_table_lookup(found.outside ? l->outside : l->frame->sizes, found.size);
    if (extent)
        return extent;
    if (!found.outside || can_recompute(l, found.size))
        return expr_as_index(lower_value(l, found.size));
    extent = capture_size(l, found.outside, level);
    g_hash_table_insert(l->outside, (Node *)found.size, extent);
    return extent;
}

Subscript subscript_over(Lowering *l, const CType *type, const Node *source)
{
    Expr *zero = expr_index(l->ir, 0);
    Subscript subscript = {zero, expr_index(l->ir, 1), zero, 1};
    for (; type->is_variable; type = type->inner) {
        Expr *extent = array_extent(l, type, source);
        if (extent->kind == EXPR_INTEGER && extent->integer > 0 && extent->integer <= INT32_MAX / subscript.bytes)
            subscript.bytes *= extent->integer;
        else
            subscript.pitch = expr_multiply(subscript.pitch, extent);
    }
    subscript.bytes *= type->bytes;
    return subscript;
}

Expr *size_in_bytes(Lowering *l, const CType *type, const Node *source)
{
    Subscript subscript = subscript_over(l, type, source);
    return subscript_stride(&subscript);
}

static bool reads_only_settled_variables(const Lowering *l, const Node *size)
{
    FOR_EACH_NODE (node, l->unit, size)
        if (node->kind == CXCursor_DeclRefExpr && node->symbol->last_write)
            return false;
    return true;
}

void fix_sizes(Lowering *l, const Node *declaration)
{
    if (!c_type_varies(declaration->type))
        return;
    for (int i = 0; i < type_children(declaration); i++) {
        const Node *size = declaration->children[i];
        if (!is_size(size))
            continue;
        Expr *extent = expr_as_index(lower_value(l, size));
        if (expr_contains(extent, EXPR_ACCESS) || !reads_only_settled_variables(l, size))
            extent = emit_let(l, ir_format(l->ir, "%s_extent", declaration->symbol->name), extent);
        g_hash_table_insert(l->frame->sizes, (Node *)size, extent);
    }
}

/* A helper's parameter has none: the array that it is given has its own. */
Expr *parameter_extent(Lowering *l, const Node *pointer)
{
    pointer = node_strip(pointer);
    const Symbol *symbol = pointer->kind == CXCursor_DeclRefExpr ? pointer->symbol : NULL;
    const Node *parameter = symbol ? symbol->declaration : NULL;
    if (!parameter || parameter->kind != CXCursor_ParmDecl || parameter->type->kind != C_ARRAY ||
        !is_outside(l, parameter) || symbol->last_write || symbol->address_taken)
        return expr_index(l->ir, 0);
    if (!parameter->type->is_variable)
        return expr_index(l->ir, parameter->type->count);
    const Node *size = find_size(l, parameter, c_type_levels(parameter->type->inner)).size;
    return size && can_recompute(l, size) ? expr_as_index(lower_value(l, size)) : expr_index(l->ir, 0);
}
