/* OpenCL C, as hooks of the C printer. Types have their fixed widths, and a bool is a uchar. A variable is a pointer
 * on the device only if it has an address space; any other pointer is a ulong. */
#pragma once

#include "backends/common/vector.h"
#include "backends/opencl/device_stage.h"

typedef struct {
    Ir *ir;
    Printer *printer;
    bool strict;
    const DeviceStage *stage; /* that is being printed */
    GHashTable *tables;       /* Variable.constants -> the name of the table */
    int scratch_objects;      /* so far in this kernel */
    bool has_long_vectors;    /* the form at hand is compiled by clang */
    int lanes, widest;        /* 0 outside vector code */
    int lane;                 /* at hand */
} Dialect;

#define TEXT(dialect, ...) ir_format((dialect)->ir, __VA_ARGS__)

/* With a printer of its own. */
Dialect *dialect_new(Ir *ir, bool strict);
/* At file scope: the constant tables that `code` uses and that are not printed yet. */
void print_tables(Dialect *dialect, const Stmt *code);

/* "uint", or for a vector "uint16". */
const char *type_name(const Dialect *dialect, const Type *type);
/* What a pointer on the device points to. */
const char *element_name(const Dialect *dialect, const Variable *pointer);
/* The scalar `bytes` past an access, and its address. */
const char *access_text(Dialect *dialect, const Expr *access, Expr *bytes);
const char *pointer_text(Dialect *dialect, const Expr *access, Expr *bytes);
const char *space_of(const Dialect *dialect, const Expr *access);
bool is_aligned(const Expr *access);

/* arithmetic.c: calls, complex numbers and division, of scalars or vectors. NULL leaves the node to the printer. */
const char *arithmetic_text(Dialect *dialect, const Expr *expr);
/* Whether it is a function that the code may call. */
bool is_device_function(const char *name);

/* names.c */
bool is_reserved_in_opencl(const char *name);

/* wide_numbers.c: __int128 and long double. */
bool is_wide(const Type *type);
/* False for the few operations on them that the device lacks, such as the functions of <math.h>. */
bool is_wide_computable(const Expr *expr);
/* NULL leaves the node to others. */
const char *wide_text(const Dialect *dialect, const Expr *expr);
const char *wide_initializer(const Dialect *dialect, const Expr *constant);

/* vector_dialect.c */
const char *vector_expr_text(Dialect *dialect, const Expr *expr);
void print_vector_effect(Dialect *dialect, const Expr *call);
