/* What the files of the C printer share. */
#pragma once

#include "aecute/ir/place.h"
#include "backends/common/printer.h"

/* A variable's name, while its scope is open. */
typedef struct {
    const Variable *variable;
    const char *name;
    int depth;
    bool read;
} Binding;

struct Printer {
    Ir *ir;
    GString *text;
    size_t definition_start; /* of the current definition at file scope */
    int depth;
    PrinterHooks hooks;
    GPtrArray *bindings;  /* Binding, innermost last */
    GHashTable *bound;    /* Variable -> Binding */
    GHashTable *taken;    /* their names */
    GHashTable *suffixes; /* a name -> the suffix to try first when it is taken */
    GHashTable *tables;   /* Variable.constants -> the name of the table */
};

/* The variable's name, without counting as a read. */
const char *c_name_unread(Printer *printer, const Variable *variable);
/* Releases the names of the innermost scope. */
void printer_end_scope(Printer *printer);
/* `value`, converted to the C type with which `variable` is declared. */
const char *c_value_for(Printer *printer, const Variable *variable, const Expr *value);
/* `left op right`, for an operator that C has, without building a node that might be folded. */
const char *c_binary(Printer *printer, Op op, const Expr *left, const Expr *right);
/* The place's distance from its base in units of `bytes`, or NULL if that may not be a whole number. */
Expr *place_distance_in(const Place *place, int64_t bytes);
/* "float *name" */
const char *c_declaration(const Printer *printer, const char *type, const char *name);
/* Of an EXPR_INTEGER or EXPR_REAL, exactly. */
const char *c_integer_literal(const Expr *constant);
const char *c_real_literal(const Expr *constant);
