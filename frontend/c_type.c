/* C's types, read from libclang once each. */
#include "frontend/c_type.h"

#include "frontend/parse.h"

static const Type *arithmetic_type(Ir *ir, CXType type)
{
    int bytes = (int)clang_Type_getSizeOf(type);
    switch (type.kind) {
    case CXType_Bool:
        return type_bool(ir);
    case CXType_Char_S:
    case CXType_Char_U:
        return type_scalar(ir, TYPE_INTEGER, 1, type.kind == CXType_Char_S, "char");
    case CXType_Long:
        return type_scalar(ir, TYPE_INTEGER, bytes, true, "long");
    case CXType_ULong:
        return type_scalar(ir, TYPE_INTEGER, bytes, false, "unsigned long");
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_LongLong:
    case CXType_Int128:
        return type_integer(ir, bytes, true);
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULongLong:
    case CXType_UInt128:
        return type_integer(ir, bytes, false);
    case CXType_Enum:
        return arithmetic_type(ir,
                               clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type))));
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
        return type_float(ir, bytes);
    case CXType_Complex: {
        const Type *part = arithmetic_type(ir, clang_getElementType(type));
        if (!part || part->kind != TYPE_FLOAT)
            return NULL;
        return type_scalar(ir, TYPE_COMPLEX, bytes, true, ir_format(ir, "%s _Complex", part->spelling));
    }
    default:
        return NULL;
    }
}

static void describe_array(CType *array)
{
    array->kind = C_ARRAY;
    array->inner = c_type_from_clang(array->types, clang_getArrayElementType(array->clang));
    array->count = MAX(clang_getArraySize(array->clang), 0);
    array->is_variable = array->clang.kind == CXType_VariableArray;
    array->bytes = array->count * array->inner->bytes;
    array->alignment = array->inner->alignment;
}

static void describe(CType *type)
{
    Ir *ir = type->types->ir;
    switch (type->clang.kind) {
    case CXType_Invalid:
    case CXType_Void:
        type->kind = C_VOID;
        type->bytes = 1; /* for GNU's arithmetic on void pointers */
        return;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        type->kind = C_FUNCTION;
        return;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        describe_array(type);
        return;
    case CXType_Pointer:
        type->kind = C_POINTER;
        type->scalar = type_pointer(ir);
        type->inner = c_type_from_clang(type->types, clang_getPointeeType(type->clang));
        break;
    case CXType_Record:
        type->kind = C_RECORD;
        type->is_union = clang_getTypeDeclaration(type->clang).kind == CXCursor_UnionDecl;
        break;
    default: {
        const Type *scalar = type->clang.kind == CXType_Unexposed ? NULL : arithmetic_type(ir, type->clang);
        if (!scalar)
            return;
        type->kind = C_ARITHMETIC;
        type->scalar = scalar;
    }
    }
    type->bytes = MAX(clang_Type_getSizeOf(type->clang), 0);
    type->alignment = (int)MAX(clang_Type_getAlignOf(type->clang), 1);
}

const CType *c_type_from_clang(CTypes *types, CXType type)
{
    type = clang_getCanonicalType(type);
    /* The first word is what clang_equalTypes compares; the second is the translation unit. */
    CType *known = g_hash_table_lookup(types->known, type.data[0]);
    if (!known) {
        known = IR_NEW(types->ir, CType, .kind = C_UNSUPPORTED, .scalar = type_integer(types->ir, sizeof(int), true),
                       .is_const = clang_isConstQualifiedType(type), .is_volatile = clang_isVolatileQualifiedType(type),
                       .types = types, .clang = type);
        g_hash_table_insert(types->known, type.data[0], known);
        describe(known);
    }
    return known;
}

const CType *c_type_of_scalar(const Type *scalar)
{
    return IR_NEW(scalar->ir, CType, .kind = C_ARITHMETIC, .scalar = scalar, .bytes = scalar->bytes,
                  .alignment = scalar->bytes);
}

const CType *c_type_pointer(const CType *pointee)
{
    Ir *ir = pointee->scalar->ir;
    return IR_NEW(ir, CType, .kind = C_POINTER, .scalar = type_pointer(ir), .inner = pointee,
                  .bytes = type_pointer(ir)->bytes, .alignment = type_pointer(ir)->bytes);
}

const CType *c_type_array(const CType *element, int64_t count)
{
    return IR_NEW(element->scalar->ir, CType, .kind = C_ARRAY, .scalar = element->scalar, .inner = element,
                  .count = count, .bytes = count * element->bytes, .alignment = element->alignment);
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData record)
{
    const CType *owner = record;
    CXType type = clang_getCursorType(cursor);
    const char *name = keep_string(clang_getCursorSpelling(cursor));
    if (!*name && clang_Cursor_isBitField(cursor))
        return CXVisit_Continue;
    if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type)) || !*name)
        name = NULL;
    g_ptr_array_add(owner->fields,
                    IR_NEW(owner->types->ir, Field, name, cursor, c_type_from_clang(owner->types, type),
                           clang_Cursor_getOffsetOfField(cursor), MAX(clang_getFieldDeclBitWidth(cursor), 0)));
    return CXVisit_Continue;
}

const GPtrArray *c_type_fields(const CType *record)
{
    if (!record->fields) {
        CType *filled = (CType *)record;
        filled->fields = ir_list(record->types->ir);
        clang_Type_visitFields(record->clang, add_field, filled);
    }
    return record->fields;
}

bool c_type_is_scalar(const CType *type)
{
    return type->kind == C_ARITHMETIC || type->kind == C_POINTER;
}

bool c_type_is_integer(const CType *type)
{
    return type->kind == C_ARITHMETIC && type_is_integral(type->scalar);
}

const CType *c_type_innermost(const CType *type)
{
    while (type->kind == C_ARRAY)
        type = type->inner;
    return type;
}

const Type *c_type_element(const CType *type)
{
    type = c_type_innermost(type);
    if (type->kind != C_RECORD)
        return c_type_is_scalar(type) ? type->scalar : NULL;
    const Type *shared = NULL;
    FOR_EACH (Field, field, c_type_fields(type)) {
        const Type *element = field->width ? NULL : c_type_element(field->type);
        if (!element || (shared && element != shared))
            return NULL;
        shared = element;
    }
    return shared;
}

int c_type_levels(const CType *type)
{
    int levels = 0;
    for (; type; type = type->inner)
        levels += type->kind == C_ARRAY;
    return levels;
}

bool c_type_varies(const CType *type)
{
    while (type && !type->is_variable)
        type = type->inner;
    return type;
}

int64_t c_type_value_bits(const CType *type)
{
    if (type->kind == C_ARRAY)
        return type->count * c_type_value_bits(type->inner);
    if (type->kind != C_RECORD)
        return 8 * type->bytes;
    int64_t bits = 0;
    FOR_EACH (Field, field, c_type_fields(type)) {
        int64_t own = field->width ? field->width : c_type_value_bits(field->type);
        bits = type->is_union ? MAX(bits, own) : bits + own;
    }
    return bits;
}

const char *c_type_spelling(const CType *type)
{
    return type->types ? keep_string(clang_getTypeSpelling(type->clang)) : type->scalar->spelling;
}
