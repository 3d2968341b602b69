/* The types of values. There are no structs or arrays here: those are memory, reached one scalar at a time. */
#pragma once

#include "aecute/ir/arena.h"

typedef enum { TYPE_VOID, TYPE_BOOL, TYPE_INTEGER, TYPE_FLOAT, TYPE_COMPLEX, TYPE_POINTER } TypeKind;

/* Interned: equal types are the same pointer. `long` and `long long` differ, as C's aliasing rules require. */
typedef struct Type Type;
struct Type {
    Ir *ir;
    TypeKind kind;
    int bytes;
    bool is_signed;
    const char *spelling; /* in C: "unsigned char", "float _Complex" */
    const Type *lane;     /* of a vector, whose other fields describe one lane; NULL for a scalar */
};

const Type *type_scalar(Ir *ir, TypeKind kind, int bytes, bool is_signed, const char *spelling);
const Type *type_void(Ir *ir);
const Type *type_bool(Ir *ir);
/* Pointers are untyped: each access says what it finds there. */
const Type *type_pointer(Ir *ir);
/* For a cross compiler, before the first use of that type. The machine is otherwise the generator's own. */
void type_set_machine(Ir *ir, int pointer_bytes, bool is_big_endian);
bool type_is_big_endian(Ir *ir);
const Type *type_integer(Ir *ir, int bytes, bool is_signed);
const Type *type_float(Ir *ir, int bytes);
/* Signed, 64 bits: the type of subscripts, pitches and the counters of canonical loops. */
const Type *type_index(Ir *ir);
/* One `lane` for each iteration that runs together. The printer decides how many those are. */
const Type *type_vector(const Type *lane);

/* Integers and _Bool. */
bool type_is_integral(const Type *type);
/* Whether every value of the integral type `narrow` is one of `wide`. */
bool type_contains(const Type *wide, const Type *narrow);
/* The range of an integral type, cut to that of int64_t. */
int64_t type_min(const Type *type);
int64_t type_max(const Type *type);
