/* C's types, with typedefs resolved. Unlike the IR's they know arrays, structs and what a pointer points to. */
#pragma once

#include "aecute/ir/type.h"

#include <clang-c/Index.h>

typedef enum { C_VOID, C_ARITHMETIC, C_POINTER, C_ARRAY, C_RECORD, C_FUNCTION, C_UNSUPPORTED } CKind;

typedef struct {
    Ir *ir;
    GHashTable *known;
} CTypes;

typedef struct CType CType;
struct CType {
    CKind kind;
    const Type *scalar; /* of a number or a pointer; int for the others, so that lowering can go on after an error */
    const CType *inner; /* what a pointer points to, or an array's element */
    int64_t count;      /* of an array; 0 if it is not given or not constant */
    int64_t bytes;      /* 0 if it is not known or not constant */
    int alignment;
    bool is_variable; /* an array whose size is known only at run time */
    bool is_union, is_const, is_volatile;
    CTypes *types;
    CXType clang;
    GPtrArray *fields;
};

typedef struct {
    const char *name; /* NULL for an anonymous struct or union */
    CXCursor cursor;
    const CType *type;
    int64_t bit_offset;
    int width; /* of a bit-field, or 0 */
} Field;

const CType *c_type_from_clang(CTypes *types, CXType type);
const CType *c_type_of_scalar(const Type *scalar);
const CType *c_type_pointer(const CType *pointee);
const CType *c_type_array(const CType *element, int64_t count);

/* Field, without the unnamed bit-fields. */
const GPtrArray *c_type_fields(const CType *record);
bool c_type_is_scalar(const CType *type);
bool c_type_is_integer(const CType *type);
/* The type that is left when all of an array's subscripts are given. */
const CType *c_type_innermost(const CType *type);
/* The one scalar type that an object of this type holds, or NULL. */
const Type *c_type_element(const CType *type);
/* How many arrays are met on the way through arrays and pointers, and whether one has a run-time size. */
int c_type_levels(const CType *type);
bool c_type_varies(const CType *type);
/* The bits of an object that are not padding. */
int64_t c_type_value_bits(const CType *type);
const char *c_type_spelling(const CType *type);
