/* Lowers annotations, and checks where they stand and what kind of arguments they have. */
#include "frontend/kernel_text.h"
#include "frontend/lowering.h"

#include <string.h>

/* A marker's children are the function, a 0, and then the user's arguments. */
enum { FIRST_ARGUMENT = 2 };

static bool find_kind(const Node *marker, AnnotationKind *kind)
{
    for (*kind = ANNOTATION_SPACE; *kind <= ANNOTATION_SPECIALIZE; ++*kind)
        if (strcmp(annotation_name(*kind), node_marker_name(marker)) == 0)
            return true;
    return false;
}

Expr *lower_integer_argument(Lowering *l, const Node *argument, const Node *call)
{
    argument = node_strip(argument);
    if (c_type_is_integer(argument->type))
        return promoted(lower_value(l, argument));
    refuse(l, argument, "%s takes integers, and this has the type '%s'", node_marker_name(call),
           c_type_spelling(argument->type));
    return expr_index(l->ir, 0);
}

Expr *lower_span(Lowering *l, const Node *call)
{
    AnnotationKind kind;
    if (find_kind(call, &kind)) {
        refuse(l, call, "%s must be a statement of its own, at the top of a loop's braced body", annotation_name(kind));
    } else if (!l->in_region) {
        refuse(l, call, "%s can only stand in a subscript of a region in AE_READS, AE_WRITES or AE_REDUCE",
               node_marker_name(call));
    } else if (call->count == FIRST_ARGUMENT) {
        return span_of_all(l->ir);
    } else {
        l->in_region = false; /* a bound is one integer */
        Expr *first = expr_as_index(lower_integer_argument(l, call->children[FIRST_ARGUMENT], call));
        Expr *second = expr_as_index(lower_integer_argument(l, node_last_child(call), call));
        l->in_region = true;
        if (strcmp(node_marker(call), "around") == 0)
            return span_between(expr_subtract(first, second), expr_add(first, second));
        return span_between(first, second);
    }
    return expr_index(l->ir, 0);
}

static void lower_scratch(Lowering *l, const Node *name, Stmt *annotation)
{
    Expr *address = NULL;
    if (name->type->kind == C_POINTER) {
        address = lower_value(l, name);
    } else if (is_lvalue(name)) {
        Location location = lower_location(l, name);
        address = location.variable ? NULL : location_address(l, location); /* nothing addresses a plain scalar */
    } else {
        refuse(l, name, "AE_SCRATCH takes the names of arrays and pointers");
    }
    if (address)
        g_ptr_array_add(annotation->arguments, expr_at(address, node_position(name)));
}

static void lower_specialization(Lowering *l, const Node *call, Stmt *annotation)
{
    const Node *subject = node_strip(call->children[FIRST_ARGUMENT]);
    if (!is_constant(subject) && (!is_lvalue(subject) || subject->type->kind != C_ARITHMETIC)) {
        refuse(l, subject, "the first argument of AE_SPECIALIZE must be a variable or a member that holds a number");
        return;
    }
    if (call->count == FIRST_ARGUMENT + 1)
        refuse(l, call, "AE_SPECIALIZE needs the values to specialise for, as in AE_SPECIALIZE(k, 1, 2, 3)");
    Expr *value = lower_value(l, subject);
    if (value->kind != EXPR_VARIABLE && value->kind != EXPR_ACCESS)
        return; /* it is constant already */
    g_ptr_array_add(annotation->arguments, value);
    for (int i = FIRST_ARGUMENT + 1; i < call->count; i++) {
        const Node *argument = call->children[i];
        Expr *constant = is_constant(argument) ? evaluate(argument) : NULL;
        if (!constant && is_constant(argument))
            constant = lower_value(l, argument);
        constant = constant ? converted(value->type, constant) : NULL;
        if (constant && !constant->count && constant->kind != EXPR_VARIABLE)
            g_ptr_array_add(annotation->arguments, expr_at(constant, node_position(argument)));
        else
            refuse(l, argument, "the values in AE_SPECIALIZE must be constants of the variable's type");
    }
}

static void lower_argument(Lowering *l, const Node *call, const Node *argument, Stmt *annotation)
{
    Expr *value;
    switch (annotation->annotation) {
    case ANNOTATION_READS:
    case ANNOTATION_WRITES:
    case ANNOTATION_REDUCE:
        lower_region(l, argument, annotation);
        return;
    case ANNOTATION_SCRATCH:
        lower_scratch(l, argument, annotation);
        return;
    case ANNOTATION_ASSUME:
        value = lower_condition(l, argument);
        break;
    case ANNOTATION_TILE:
        value = lower_integer_argument(l, argument, call);
        if (value->kind == EXPR_INTEGER && value->type->is_signed && value->integer < 0)
            refuse(l, argument, "a tile's extent cannot be negative; 0 lets the tool choose");
        break;
    default: /* a counter, which may be a pointer */
        value = argument->type->kind == C_POINTER || annotation->annotation == ANNOTATION_SPACE
                    ? lower_value(l, argument)
                    : lower_integer_argument(l, argument, call);
    }
    g_ptr_array_add(annotation->arguments, expr_at(value, node_position(argument)));
}

/* Where helpers only name values, the arguments are written without them. */
static void drop_prelude(Lowering *l, Stmt *annotation)
{
    GPtrArray *arguments = ir_list(l->ir);
    FOR_EACH (Expr, argument, annotation->arguments) {
        Expr *pure = without_prelude(annotation->body, argument);
        if (!pure)
            return;
        g_ptr_array_add(arguments, pure);
    }
    annotation->arguments = arguments;
    annotation->body = stmt_block(l->ir);
}

static void check_prelude(Lowering *l, const Node *call, const Stmt *prelude)
{
    if (stmt_has_effects(l->ir, prelude))
        refuse(l, call, "the arguments of %s have side effects, but an annotation is never run; remove them",
               node_marker_name(call));
    FOR_EACH_EXPR (part, prelude)
        if (part->kind == EXPR_SPAN)
            refuse(l, call, "a span cannot be followed through this computation; put it directly in the subscript");
}

static void emit_annotation(Lowering *l, const Node *call, AnnotationKind kind)
{
    Stmt *annotation = stmt_annotation(l->ir, kind, node_position(call));
    annotation->spelling = annotation_spelling(l->unit, call);
    Stmt *outer = open_block(l);
    if (kind == ANNOTATION_SHAPE)
        lower_shape(l, call, annotation);
    else if (kind == ANNOTATION_SPECIALIZE)
        lower_specialization(l, call, annotation);
    else
        for (int i = FIRST_ARGUMENT; i < call->count; i++)
            lower_argument(l, call, node_strip(call->children[i]), annotation);
    annotation->body = close_block(l, outer);
    if (!stmt_is_empty(annotation->body) && annotation->arguments->len)
        drop_prelude(l, annotation);
    check_prelude(l, call, annotation->body);
    if (annotation->arguments->len || kind == ANNOTATION_INDEPENDENT)
        emit(l, annotation);
}

static bool is_loop_body(const Node *node)
{
    return node_is_loop(node->parent) && node_loop_body(node->parent) == node;
}

static bool follows_only_declarations(const Node *call)
{
    for (Node *const *earlier = call->parent->children; *earlier != call; earlier++) {
        enum CXCursorKind kind = (*earlier)->kind;
        if (kind != CXCursor_DeclStmt && kind != CXCursor_NullStmt &&
            !(kind == CXCursor_CallExpr && node_marker(*earlier)))
            return false;
    }
    return true;
}

void lower_annotation(Lowering *l, const Node *call)
{
    AnnotationKind kind;
    const char *name = node_marker_name(call);
    if (!find_kind(call, &kind))
        lower_span(l, call);
    else if (is_loop_body(call))
        refuse(l, call,
               "%s has become the whole body of this loop, and the statement after it is no longer in the loop; put "
               "braces around both",
               name);
    else if (call->parent->kind != CXCursor_CompoundStmt || !is_loop_body(call->parent))
        refuse(l, call, "%s must stand at the top of a loop's braced body", name);
    else if (!follows_only_declarations(call))
        refuse(l, call, "%s must stand at the top of the loop's body, where only declarations may come before it",
               name);
    else if (stmt_has_effects(l->ir, l->block))
        refuse(l, call, "%s follows a declaration with side effects; move it above that declaration", name);
    else
        emit_annotation(l, call, kind);
}

/* A prefix is `switch (marker) default: statement`. */
static const Node *prefixed_statement(const Node *prefix)
{
    return prefix->children[1]->children[0];
}

static bool is_further_prefix(const Node *node)
{
    return node->kind == CXCursor_SwitchStmt && node_marker(node) && strcmp(node_marker(node), "kernel") != 0;
}

const Node *skip_prefixes(const Node *kernel)
{
    do
        kernel = prefixed_statement(kernel);
    while (is_further_prefix(kernel));
    return kernel;
}

const Node *lower_prefixes(Lowering *l, const Node *kernel)
{
    const Node *statement = skip_prefixes(kernel);
    for (const Node *prefix = prefixed_statement(kernel); prefix != statement; prefix = prefixed_statement(prefix))
        if (strcmp(node_marker(prefix), "specialize") == 0)
            g_hash_table_add(l->specialized, node_strip(prefix->children[0]->children[FIRST_ARGUMENT])->symbol);
    AnnotationKind kind;
    for (const Node *prefix = prefixed_statement(kernel); prefix != statement; prefix = prefixed_statement(prefix))
        if (find_kind(prefix, &kind))
            emit_annotation(l, prefix->children[0], kind);
    if (statement->kind == CXCursor_NullStmt)
        refuse(l, statement, "this semicolon makes the kernel an empty statement; prefixes take none");
    return statement;
}
