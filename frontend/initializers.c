/* Initialisers. libclang shows them as they were written, so designators and left-out braces are worked out here
 * (C11 6.7.9). */
#include "frontend/lowering.h"

#include <string.h>

/* A part of the object: the whole, or a member or element of its parent. */
typedef struct Part {
    const struct Part *parent;
    const CType *type;
    int64_t index; /* among the parent's fields or elements */
    int64_t first_bit, bits;
} Part;

/* A scalar, a struct given by one expression, or an array given by a string. */
typedef struct {
    const Part *part;
    const Node *value;
} Item;

typedef struct {
    Lowering *l;
    GPtrArray *items;
    int64_t end_bit; /* of the items so far */
} Reader;

static bool is_aggregate(const CType *type)
{
    return type->kind == C_ARRAY || type->kind == C_RECORD;
}

/* NULL past the end. */
static const Part *part_within(Ir *ir, const Part *parent, int64_t index)
{
    const CType *type = parent->type;
    if (type->kind == C_ARRAY && index < type->count)
        return IR_NEW(ir, Part, parent, type->inner, index, parent->first_bit + 8 * index * type->inner->bytes,
                      8 * type->inner->bytes);
    if (type->kind != C_RECORD || index >= c_type_fields(type)->len)
        return NULL;
    const Field *field = c_type_fields(type)->pdata[index];
    return IR_NEW(ir, Part, parent, field->type, index, parent->first_bit + field->bit_offset,
                  field->width ? field->width : 8 * field->type->bytes);
}

/* The part that is initialised next, within the braces that belong to `whole`. */
static const Part *part_after(Ir *ir, const Part *part, const Part *whole)
{
    for (; part != whole; part = part->parent) {
        const Part *next = part->parent->type->is_union ? NULL : part_within(ir, part->parent, part->index + 1);
        if (next)
            return next;
    }
    return NULL;
}

/* A later initialiser of a part replaces the earlier ones. */
static void forget(Reader *reader, const Part *part)
{
    for (guint i = part->first_bit < reader->end_bit ? reader->items->len : 0; i-- > 0;) {
        const Part *old = ((const Item *)reader->items->pdata[i])->part;
        if (old->first_bit >= part->first_bit && old->first_bit + old->bits <= part->first_bit + part->bits)
            g_ptr_array_remove_index(reader->items, i);
    }
}

static bool is_string_for(const Node *value, const CType *type)
{
    return type->kind == C_ARRAY && type->inner->kind == C_ARITHMETIC &&
           node_strip(value)->kind == CXCursor_StringLiteral;
}

static bool is_struct_for(const Node *value, const CType *type)
{
    return type->kind == C_RECORD && value->type->kind == C_RECORD &&
           clang_equalCursors(clang_getTypeDeclaration(type->clang), clang_getTypeDeclaration(value->type->clang));
}

static void read_list(Reader *reader, const Part *whole, const Node *list);

/* Returns the part that took the value: with braces left out, the first one inside `part` that can. */
static const Part *read_value(Reader *reader, const Part *part, const Node *value)
{
    Ir *ir = reader->l->ir;
    if (value->kind == CXCursor_InitListExpr) {
        forget(reader, part);
        read_list(reader, part, value);
        return part;
    }
    while (is_aggregate(part->type) && !is_string_for(value, part->type) && !is_struct_for(value, part->type)) {
        const Part *first = part_within(ir, part, 0);
        if (!first)
            return part;
        part = first;
    }
    forget(reader, part);
    g_ptr_array_add(reader->items, IR_NEW(ir, Item, part, value));
    reader->end_bit = MAX(reader->end_bit, part->first_bit + part->bits);
    return part;
}

static const Part *designated_member(Ir *ir, const Part *record, const Node *designator)
{
    const GPtrArray *fields = c_type_fields(record->type);
    for (guint i = 0; i < fields->len; i++)
        if (clang_equalCursors(((const Field *)fields->pdata[i])->cursor,
                               clang_getCursorReferenced(designator->cursor)))
            return part_within(ir, record, i);
    return NULL;
}

/* GNU's [first ... last] has the same children as [first][last]. */
static bool is_range(const Lowering *l, const CType *array, const Node *first, const Node *last)
{
    if (!node_is_expression(last))
        return false;
    CXFile file;
    unsigned from, to;
    clang_getFileLocation(clang_getCursorLocation(first->cursor), &file, NULL, NULL, &from);
    clang_getFileLocation(clang_getCursorLocation(last->cursor), NULL, NULL, NULL, &to);
    const char *text = file && from < to ? clang_getFileContents(l->unit->clang, file, NULL) : NULL;
    return array->inner->kind != C_ARRAY || (text && g_strstr_len(text + from, to - from, "..."));
}

/* The children of `designation` from `next` on are designators within `part`, and then the value. */
static const Part *read_designation(Reader *reader, const Part *part, const Node *designation, int next)
{
    Lowering *l = reader->l;
    if (!part || next == designation->count - 1)
        return part ? read_value(reader, part, node_last_child(designation)) : NULL;
    const Node *designator = designation->children[next++];
    if (part->type->kind == C_RECORD)
        return read_designation(reader, designated_member(l->ir, part, designator), designation, next);
    int64_t first = 0;
    node_integer(designator, &first);
    int64_t last = first;
    if (next < designation->count - 1 && is_range(l, part->type, designator, designation->children[next])) {
        node_integer(designation->children[next++], &last);
        if (!is_constant(node_last_child(designation)))
            refuse(l, designator, "a range of elements can only be given a constant here; fill them in a loop");
    }
    const Part *taken = NULL;
    for (int64_t i = first; i <= last; i++)
        taken = read_designation(reader, part_within(l->ir, part, i), designation, next);
    return taken;
}

static void read_list(Reader *reader, const Part *whole, const Node *list)
{
    Ir *ir = reader->l->ir;
    bool is_single = !is_aggregate(whole->type) || (list->count && is_string_for(list->children[0], whole->type));
    const Part *next = is_single ? whole : part_within(ir, whole, 0);
    for (int i = 0; i < list->count; i++) {
        const Node *child = list->children[i];
        bool is_designation = child->kind == CXCursor_UnexposedExpr && child->type->kind == C_VOID;
        const Part *taken = is_designation ? read_designation(reader, whole, child, 0)
                                           : (next ? read_value(reader, next, child) : NULL);
        next = taken ? part_after(ir, taken, whole) : NULL;
    }
}

static GPtrArray *read_items(Lowering *l, const CType *type, const Node *initializer)
{
    Reader reader = {l, ir_list(l->ir), 0};
    read_value(&reader, IR_NEW(l->ir, Part, .type = type, .bits = 8 * type->bytes), initializer);
    return reader.items;
}

/* The characters, and zeros to the end of the array. */
static GPtrArray *string_elements(Lowering *l, const Item *item)
{
    const CType *array = item->part->type;
    GPtrArray *elements = ir_list(l->ir);
    if (array->inner->bytes != 1) {
        refuse(l, item->value, "a kernel cannot use wide strings; write the characters as an array of integers");
        return elements;
    }
    const GArray *bytes = string_bytes(l->ir, node_strip(item->value));
    for (int64_t i = 0; i < array->count; i++)
        g_ptr_array_add(elements, expr_integer(array->inner->scalar, i < bytes->len ? bytes->data[i] : 0));
    return elements;
}

static Location part_location(Lowering *l, Location object, const Part *part)
{
    if (!part->parent)
        return object;
    Location parent = part_location(l, object, part->parent);
    if (parent.type->kind == C_ARRAY)
        return location_element(l, parent, expr_index(l->ir, part->index));
    return location_member(l, parent, c_type_fields(parent.type)->pdata[part->index]);
}

static void store_item(Lowering *l, Location object, const Item *item)
{
    Location target = part_location(l, object, item->part);
    if (target.type->kind == C_ARRAY) {
        int64_t index = 0;
        FOR_EACH (Expr, character, string_elements(l, item))
            store(l, location_element(l, target, expr_index(l->ir, index++)), character);
    } else if (target.type->kind == C_RECORD) {
        Location source = lower_location(l, item->value);
        copy_object(l, target, &source);
    } else {
        store(l, target, lower_value(l, item->value));
    }
}

/* Items that overlap, as in a union, are not counted on to fill anything. */
static bool fills(const GPtrArray *items, const CType *type)
{
    int64_t bits = 0;
    FOR_EACH (Item, item, items) {
        const Part *part = item->part;
        if (part->bits != 8 * part->type->bytes)
            return false; /* storing a bit-field reads its neighbours */
        bits += c_type_value_bits(part->type);
    }
    return bits == c_type_value_bits(type) && !type->is_variable;
}

void initialize(Lowering *l, Location object, const Node *initializer)
{
    const GPtrArray *items = read_items(l, object.type, initializer);
    if (!fills(items, object.type))
        copy_object(l, object, NULL);
    FOR_EACH (Item, item, items)
        if (!l->abandoned)
            store_item(l, object, item);
}

static Expr *constant_item(Lowering *l, const Item *item)
{
    const Node *value = item->value;
    if (item->part->type->kind != C_ARITHMETIC)
        return NULL;
    Expr *constant = value->type->bytes <= (int)sizeof(double) ? evaluate(value) : NULL;
    if (!constant) {
        Stmt *outer = open_block(l);
        constant = lower_value(l, value);
        close_block(l, outer);
    }
    constant = converted(item->part->type->scalar, constant);
    return constant->kind == EXPR_INTEGER || constant->kind == EXPR_REAL ? constant : NULL;
}

Expr *constant_table(Lowering *l, const char *name, const CType *type, const Node *initializer)
{
    Variable *table = variable_for(name, type, STORAGE_OBJECT);
    const Type *element = table->element;
    if (!element || !type->bytes || element->kind == TYPE_POINTER || !is_constant(initializer))
        return NULL;
    table->alignment = type->alignment;
    GPtrArray *constants = table->constants = ir_list(l->ir);
    Expr *zero = zero_of(element);
    for (int64_t i = 0; i < type->bytes / element->bytes; i++)
        g_ptr_array_add(constants, zero);
    FOR_EACH (Item, item, read_items(l, type, initializer)) {
        void **slot = &constants->pdata[item->part->first_bit / 8 / element->bytes];
        if (item->part->type->kind == C_ARRAY) {
            FOR_EACH (Expr, character, string_elements(l, item))
                *slot++ = character;
        } else if (!(*slot = constant_item(l, item))) {
            return NULL;
        }
    }
    return expr_variable(table);
}
