/* Lowers lvalues to locations, and reads and writes those. */
#include "frontend/lowering.h"

static Position position_or(const Lowering *l, const Node *source)
{
    return source ? node_position(source) : l->at;
}

static Location add_subscript(Lowering *l, Location location, const CType *element, Expr *index, Expr *extent)
{
    Place *place = &location.place;
    location.type = element;
    int dimensions = MAX(place->rank + 1, c_type_levels(element) + 1);
    if (!within_limit(l, location.source, dimensions, MAX_DIMENSIONS, "subscripts in one access"))
        return location;
    Subscript subscript = subscript_over(l, element, location.source);
    subscript.index = expr_as_index(index);
    subscript.extent = extent;
    place->subscripts[place->rank++] = subscript;
    return location;
}

Location location_element(Lowering *l, Location array, Expr *index)
{
    return add_subscript(l, array, array.type->inner, index, array_extent(l, array.type, array.source));
}

Location location_behind(Lowering *l, Expr *pointer, const CType *type, Expr *index, const Node *source)
{
    return add_subscript(l, object_location(pointer, type, source), type, index, expr_index(l->ir, 0));
}

/* Old code ends a struct with an array of one element and allocates more. */
static bool is_open_ended(const CType *record, const Field *field)
{
    const GPtrArray *fields = c_type_fields(record);
    return field->type->kind == C_ARRAY && field->type->count == 1 &&
           (record->is_union || field == fields->pdata[fields->len - 1]);
}

Location location_member(Lowering *l, Location record, const Field *field)
{
    Location member = record;
    member.type = field->type;
    if (is_open_ended(record.type, field)) {
        CType *open = ir_copy(l->ir, field->type, sizeof *open);
        open->count = 0;
        member.type = open;
    }
    member.place.offset += field->bit_offset / 8;
    member.first_bit = (int)(field->bit_offset % 8);
    member.width = field->width;
    const char **names = &member.place.members[member.place.rank];
    if (field->name)
        *names = ir_format(l->ir, "%s.%s", *names ? *names : "", field->name);
    return member;
}

Location location_as_array(Location location, const Type *scalar, int64_t count)
{
    location.type = c_type_array(c_type_of_scalar(scalar), count);

    return location;
}

Location location_pinned(Lowering *l, Location location)
{
    Place *place = &location.place;
    if (location.variable)
        return location;
    if (expr_contains(place->base, EXPR_ACCESS))
        place->base = emit_let(l, "pointer", place->base);
    for (int d = 0; d < place->rank; d++)
        if (expr_contains(place->subscripts[d].index, EXPR_ACCESS))
            place->subscripts[d].index = emit_let(l, "index", place->subscripts[d].index);
    return location;
}

Expr *location_address(Lowering *l, Location location)
{
    if (location.variable)
        return refuse_expression(l, location.source);
    if (!location.place.rank && !location.place.offset && !location.place.members[0])
        return location.place.base;
    return expr_at(expr_address(&location.place), position_or(l, location.source));
}

static Expr *scalar_at(Lowering *l, Location location)
{
    const CType *type = location.type;
    if (type->is_volatile)
        refuse(l, location.source,
               "a kernel cannot use volatile data, since it reorders and copies its accesses; take 'volatile' off, or "
               "copy the data before the kernel");
    else if (!c_type_is_scalar(type))
        refuse(l, location.source, "a kernel cannot use values of type '%s'; use C's standard arithmetic types",
               c_type_spelling(type));
    Expr *scalar = location.variable ? location.variable : expr_access(type->scalar, &location.place);
    return expr_at(scalar, position_or(l, location.source));
}

Expr *load(Lowering *l, Location location)
{
    if (location.type->kind == C_ARRAY)
        return location_address(l, location_element(l, location, expr_index(l->ir, 0)));
    Expr *scalar = scalar_at(l, location);
    return location.width ? load_bit_field(l, location) : scalar;
}

void store(Lowering *l, Location location, Expr *value)
{
    Expr *scalar = scalar_at(l, location);
    value = converted(location.type->scalar, value);
    if (location.width)
        store_bit_field(l, location, value);
    else
        emit(l, stmt_assign(scalar, value));
}

bool is_lvalue(const Node *node)
{
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return symbol_is_variable(node->symbol);
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_StringLiteral:
    case CXCursor_CompoundLiteralExpr:
        return true;
    default:
        return node_is_unary(node, CXUnaryOperator_Deref);
    }
}

static Location location_as_of(Lowering *l, Location location, guint mark)
{
    if (mark == block_mark(l))
        return location;
    location.place.base = value_as_of(l, location.place.base, mark);
    for (int d = 0; d < location.place.rank; d++)
        location.place.subscripts[d].index = value_as_of(l, location.place.subscripts[d].index, mark);
    return location;
}

/* `base[index]`, or `*base` if there is no index. */
static Location lower_element(Lowering *l, const Node *node, const Node *base, const Node *index)
{
    const Node *array = node_strip(base);
    if (!base->type->inner)
        return object_location(refuse_expression(l, node), node->type, node);
    bool is_array = array->type->kind == C_ARRAY;
    Location start = is_array ? lower_location(l, array) : object_location(lower_value(l, base), base->type, node);
    guint mark = block_mark(l);
    Expr *position = index ? lower_value(l, index) : expr_index(l->ir, 0);
    start = location_as_of(l, start, mark);
    start.source = base;
    Location element = is_array ? location_element(l, start, position)
                                : add_subscript(l, start, base->type->inner, position, parameter_extent(l, base));
    element.source = node;
    return element;
}

/* libclang leaves out some of the anonymous members on the way. */
static bool find_member(Lowering *l, Location *location, CXCursor wanted)
{
    FOR_EACH (Field, field, c_type_fields(location->type)) {
        bool is_wanted = clang_equalCursors(field->cursor, wanted);
        if (!is_wanted && (field->name || field->type->kind != C_RECORD))
            continue;
        Location member = location_member(l, *location, field);
        if (is_wanted || find_member(l, &member, wanted)) {
            *location = member;
            return true;
        }
    }
    return false;
}

static Location lower_member(Lowering *l, const Node *node)
{
    const Node *base = node->children[0];
    Location location = base->type->kind == C_POINTER ? lower_element(l, node, base, NULL) : lower_location(l, base);
    if (location.type->kind != C_RECORD || !find_member(l, &location, clang_getCursorReferenced(node->cursor)))
        return object_location(refuse_expression(l, node), node->type, node);
    return location;
}

static Location lower_complex_part(Lowering *l, const Node *node)
{
    Location part = lower_location(l, node->children[0]);
    if (node->op == CXUnaryOperator_Imag)
        part.place.offset += node->type->bytes;
    part.type = node->type;
    if (part.place.base && part.place.base->kind == EXPR_VARIABLE)
        part.place.base->variable->element = NULL;
    return part;
}

static Location lower_string(Lowering *l, const Node *node)
{
    Expr *table = g_hash_table_lookup(l->outside, node);
    if (!table) {
        table = constant_table(l, "text", node->type, node);
        g_hash_table_insert(l->outside, (Node *)node, table);
    }
    return object_location(table, node->type, node);
}

static Location lower_struct_choice(Lowering *l, const Node *node)
{
    Location chosen = declare_object(l, "chosen", node->type, node);
    Expr *condition = lower_condition(l, node->children[0]);
    Stmt *arms[2];
    for (int arm = 0; arm < 2; arm++) {
        Stmt *outer = open_block(l);
        initialize(l, chosen, node->children[1 + arm]);
        arms[arm] = close_block(l, outer);
    }
    emit(l, stmt_if(condition, arms[0], arms[1]));
    return chosen;
}

static Location lower_struct_value(Lowering *l, const Node *node)
{
    if (node->kind == CXCursor_CallExpr)
        return lower_call(l, node);
    if (node->kind == CXCursor_ConditionalOperator)
        return lower_struct_choice(l, node);
    if (node_is_binary(node, CXBinaryOperator_Assign))
        return lower_struct_assignment(l, node);
    const Node *inner = NULL;
    if (node_is_binary(node, CXBinaryOperator_Comma))
        lower_effects(l, node->children[0]);
    if (node_is_implicit_cast(node) || node->kind == CXCursor_CStyleCastExpr ||
        node_is_binary(node, CXBinaryOperator_Comma))
        inner = node_last_child(node);
    else if (node->kind == CXCursor_StmtExpr)
        inner = enter_statement_expression(l, node);
    if (inner && inner->type->kind == C_RECORD)
        return lower_location(l, inner);
    return object_location(refuse_expression(l, node), node->type, node);
}

static Location find_location(Lowering *l, const Node *node)
{
    if (node_is_unary(node, CXUnaryOperator_Real) || node_is_unary(node, CXUnaryOperator_Imag))
        return lower_complex_part(l, node);
    if (!is_lvalue(node))
        return lower_struct_value(l, node);
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
        return variable_location(l, node);
    case CXCursor_ArraySubscriptExpr: {
        bool is_reversed = c_type_is_integer(node->children[0]->type);
        return lower_element(l, node, node->children[is_reversed], node->children[!is_reversed]);
    }
    case CXCursor_MemberRefExpr:
        return lower_member(l, node);
    case CXCursor_StringLiteral:
        return lower_string(l, node);
    case CXCursor_CompoundLiteralExpr: {
        Location object = declare_object(l, "literal", node->type, node);
        initialize(l, object, node_last_child(node));
        return object;
    }
    default:
        return lower_element(l, node, node->children[0], NULL);
    }
}

Location lower_location(Lowering *l, const Node *node)
{
    node = node_unwrap(node);
    Location location = find_location(l, node);
    location.source = node;
    /* A member or an element is volatile if what holds it is. */
    if (node->type->is_volatile && node->type->kind != C_ARRAY)
        location.type = node->type;
    return location;
}
