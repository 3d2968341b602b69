/* Prints the IR as readable C that draws no warnings. The text needs <aecute/scalar.h> and nothing else.
 * print_* functions append whole lines; c_* functions return text that the arena owns. */
#pragma once

#include "aecute/plan/plan.h"

typedef struct Printer Printer;

/* How another dialect takes over chosen nodes. A hook that is NULL, or returns NULL or false, leaves the node alone. */
typedef struct {
    /* Also asked about the targets of assignments. The text must bind as tightly as a call does. */
    const char *(*expr)(Printer *printer, const Expr *expr, void *context);
    bool (*stmt)(Printer *printer, const Stmt *stmt, void *context);
    const char *(*type)(Printer *printer, const Type *type, void *context);
    /* Names that the dialect needs for itself, besides C's keywords and those that start with ae_ or AE_. */
    bool (*reserves)(const char *name);
    void *context;
    /* The type with which a variable is declared. */
    const char *(*variable_type)(Printer *printer, const Variable *variable, void *context);
} PrinterHooks;

Printer *printer_new(Ir *ir);
Ir *printer_ir(const Printer *printer);
const char *printer_text(const Printer *printer);
size_t printer_length(const Printer *printer);
/* At file scope: removes and returns the text from `start` on, for a file that is included in its place. */
const char *printer_cut(Printer *printer, size_t start);
/* Returns the hooks that were in force, for the caller to put back. */
PrinterHooks printer_set_hooks(Printer *printer, PrinterHooks hooks);

/* Indented, unless it is a preprocessor directive. */
void print_line(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Safe for any text. */
void print_comment(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Put one before each definition at file scope: the constant tables that it uses are inserted there. */
void print_blank(Printer *printer);
/* "head {", and a new scope for names. At file scope the brace has a line of its own. */
void print_open(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void print_open_block(Printer *printer);
/* "} head {" */
void print_reopen(Printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Casts to void the variables of the scope that nothing has read, and prints "}". */
void print_close(Printer *printer);

/* A block's statements go into the current scope. Annotations print nothing; requirements and stages need a hook. */
void print_stmt(Printer *printer, const Stmt *stmt);
/* The same, without asking the hook about `stmt` itself. */
void print_plain_stmt(Printer *printer, const Stmt *stmt);
/* Declares a scalar, or for an object its address, with the value of the C text `value`. */
void print_variable(Printer *printer, const Variable *variable, const char *value);

/* Fit to be an argument or an initialiser. */
const char *c_expr(Printer *printer, const Expr *expr);
/* In parentheses unless it binds as tightly as a cast. */
const char *c_operand(Printer *printer, const Expr *expr);
/* The same, without asking the hook about `expr` itself, and binding as tightly as a call: what a hook may return. */
const char *c_plain_expr(Printer *printer, const Expr *expr);
/* Where an EXPR_ACCESS or EXPR_ADDRESS points, as a `void *`. It may be computed from a null base. */
const char *c_address(Printer *printer, const Expr *access);
const char *c_type(Printer *printer, const Type *type);
/* "float *in", for parameters and the like. The name lasts until the current scope closes, and hides no other. */
const char *c_declarator(Printer *printer, const Variable *variable);
/* Counts as reading the variable. */
const char *c_name(Printer *printer, const Variable *variable);
/* A string literal, and a comment, of any bytes. */
const char *c_comment(Ir *ir, const char *text);
const char *c_string(Ir *ir, const char *text);
/* `hint` with only the characters that an identifier may have. */
const char *c_identifier(Ir *ir, const char *hint);

/* A struct that carries variables from one function to another. Constant tables need no carrying and are left out. */
typedef struct {
    const char *type;
    GPtrArray *variables; /* Variable */
    GPtrArray *fields;    /* char *: their names in the struct, which start with ae_ */
} Record;

/* Prints the definition of the struct type `type`. Pointers are `void *` in it. */
Record *print_record(Printer *printer, const char *type, const GPtrArray *variables);
const char *record_field(const Record *record, const Variable *variable);
/* "{h, w, in}" */
const char *c_record_value(Printer *printer, const Record *record);
/* `owner` is "name." or "pointer->". These declare the variables from the fields, assign them from the fields, and
 * assign the fields from them. */
void print_record_unpack(Printer *printer, const Record *record, const char *owner);
void print_record_load(Printer *printer, const Record *record, const char *owner);
void print_record_store(Printer *printer, const Record *record, const char *owner);
/* Declares only the variables that `user` mentions. */
void print_record_unpack_for(Printer *printer, const Record *record, const char *owner, const Stmt *user);
/* Merges the partials in one record of the totals' type into the totals in another. */
void print_record_merge(Printer *printer, const Record *totals, const Reductions *reductions, const char *into,
                        const char *from);

/* Around all the generated code of a file, after which the compiler's own settings hold again. They fix the rules of
 * floating point, and silence the warnings that inlining and specialising correct code provoke. */
void print_prologue(Printer *printer, FloatMode float_mode);
void print_epilogue(Printer *printer);
