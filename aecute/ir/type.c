/* The types of values. */
#include "aecute/ir/type.h"

const Type *type_scalar(Ir *ir, TypeKind kind, int bytes, bool is_signed, const char *spelling)
{
    Type type = {ir, kind, bytes, is_signed, g_intern_string(spelling), NULL};
    return ir_intern(ir, spelling, &type, sizeof type);
}

const Type *type_void(Ir *ir)
{
    return type_scalar(ir, TYPE_VOID, 0, false, "void");
}

const Type *type_bool(Ir *ir)
{
    return type_scalar(ir, TYPE_BOOL, 1, false, "_Bool");
}

static bool byte_order(Ir *ir, bool is_big_endian)
{
    return *(const bool *)ir_intern(ir, "byte order", &is_big_endian, sizeof is_big_endian);
}

void type_set_machine(Ir *ir, int pointer_bytes, bool is_big_endian)
{
    type_scalar(ir, TYPE_POINTER, pointer_bytes, false, "void *");
    byte_order(ir, is_big_endian);
}

bool type_is_big_endian(Ir *ir)
{
    return byte_order(ir, G_BYTE_ORDER == G_BIG_ENDIAN);
}

const Type *type_pointer(Ir *ir)
{
    return type_scalar(ir, TYPE_POINTER, sizeof(void *), false, "void *");
}

const Type *type_integer(Ir *ir, int bytes, bool is_signed)
{
    static const char *const spellings[][2] = {{"unsigned char", "signed char"},
                                               {"unsigned short", "short"},
                                               {"unsigned int", "int"},
                                               {"unsigned long long", "long long"},
                                               {"unsigned __int128", "__int128"}};
    return type_scalar(ir, TYPE_INTEGER, bytes, is_signed, spellings[g_bit_nth_lsf(bytes, -1)][is_signed]);
}

const Type *type_float(Ir *ir, int bytes)
{
    return type_scalar(ir, TYPE_FLOAT, bytes, true, bytes == 4 ? "float" : bytes == 8 ? "double" : "long double");
}

const Type *type_index(Ir *ir)
{
    return type_integer(ir, 8, true);
}

const Type *type_vector(const Type *lane)
{
    g_autofree char *key = g_strconcat("vector of ", lane->spelling, NULL);
    Type type = *lane;
    type.lane = lane;
    return ir_intern(lane->ir, key, &type, sizeof type);
}

bool type_is_integral(const Type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}

bool type_contains(const Type *wide, const Type *narrow)
{
    if (!type_is_integral(wide) || !type_is_integral(narrow))
        return false;
    if (wide->kind == TYPE_BOOL || narrow->kind == TYPE_BOOL)
        return narrow->kind == TYPE_BOOL;
    if (wide->is_signed == narrow->is_signed)
        return wide->bytes >= narrow->bytes;
    return wide->is_signed && wide->bytes > narrow->bytes;
}

int64_t type_min(const Type *type)
{
    return type->is_signed ? -type_max(type) - 1 : 0;
}

int64_t type_max(const Type *type)
{
    if (type->kind == TYPE_BOOL)
        return 1;
    return type->bytes >= 8 ? INT64_MAX : (INT64_C(1) << (8 * type->bytes - type->is_signed)) - 1;
}
