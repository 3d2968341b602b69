/* clang's tree, copied into one that can be walked in any direction, with what the whole file does to each name. */
#pragma once

#include "aecute/ir/kernel.h"
#include "frontend/c_type.h"
#include "frontend/parse.h"

typedef struct Node Node;

/* A variable, function, typedef, enumerator or label, however often it is declared. */
typedef struct {
    const char *name;
    CXCursor cursor;
    Node *declaration;   /* the one with the body or initialiser, if there is one; see symbol_definition */
    GPtrArray *mentions; /* Node, in order */
    int file_scope_from; /* the order of its first declaration outside functions, or 0 */
    int last_write;      /* the order of the last assignment to it, or 0 */
    bool is_static;      /* it lasts as long as the program */
    bool address_taken;
    bool is_counter; /* a for loop steps it */
    enum { CONSTANCY_UNKNOWN, CONSTANCY_CONSTANT, CONSTANCY_VARIABLE } constancy;
} Symbol;

/* A declaration at file scope, which is usually a function. */
typedef struct {
    Node *root;
    GHashTable *locals; /* interned name -> GPtrArray of the Node that declare it */
    GPtrArray *loops;   /* its for statements, in order */
    bool has_jumps;     /* goto, or a case label inside another statement */
    bool loops_read;    /* their `parts` are set */
    bool inlined;       /* into some kernel */
} Function;

enum { HAS_INITIALIZER = 1, HAS_CONDITION = 2, HAS_STEP = 4 };

struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    int op;            /* of an operator: a CXBinaryOperatorKind or CXUnaryOperatorKind */
    int parts;         /* of a for statement: HAS_... */
    const CType *type; /* an array parameter is a pointer here, but not in its declaration */
    Symbol *symbol;    /* that it declares or mentions */
    Function *function;
    Node *parent, **children;
    int count;
    int order, last;   /* its number and its last descendant's, parents first */
    int depth, height; /* nodes above it and below it */
};

typedef struct {
    Ir *ir;
    CXTranslationUnit clang;
    const SourceFile *file;
    CTypes types;
    GHashTable *symbols;
    GPtrArray *nodes;     /* by order */
    GPtrArray *markers;   /* the calls that annotations expand to */
    const Node *too_deep; /* where reading stopped, at MAX_FILE_NESTING */
} Unit;

Unit *unit_read(Ir *ir, CXTranslationUnit clang);
/* A function's definition or a variable's declaration, read on demand if a system header holds it; or NULL. */
Node *symbol_definition(Unit *unit, Symbol *symbol);
/* Whether the symbol's name means the symbol where `site` stands. */
bool symbol_is_visible(const Symbol *symbol, const Node *site);
bool symbol_is_variable(const Symbol *symbol);

/* Includes `root`. */
#define FOR_EACH_NODE(name, unit, root)     \
    for (Node *name = (Node *)(root); name; \
         name = name->order < (root)->last ? (Node *)(unit)->nodes->pdata[name->order + 1] : NULL)

Position node_position(const Node *node);
bool node_contains(const Node *outer, const Node *inner);
Node *node_last_child(const Node *node);
bool node_is_expression(const Node *node);
bool node_is_binary(const Node *node, enum CXBinaryOperatorKind op);
bool node_is_unary(const Node *node, enum CXUnaryOperatorKind op);
bool node_is_loop(const Node *node);
bool node_is_implicit_cast(const Node *node);
/* An assignment, an increment or a decrement, whose first child is what it changes. */
bool node_is_write(const Node *node);
/* Looks through parentheses, and the choices that are made at compile time. */
Node *node_unwrap(const Node *node);
/* The same, and through implicit conversions. */
Node *node_strip(const Node *node);
/* Of a variable's declaration, or NULL. */
Node *node_initializer(const Node *declaration);
Node *node_loop_body(const Node *loop);
/* The function that a call names, or NULL. */
Symbol *node_callee(const Node *call);
/* "reads" for AE_READS(...); NULL for what is not an annotation. A prefix is a switch, named for its call. */
const char *node_marker(const Node *node);
/* "AE_READS" */
const char *node_marker_name(const Node *marker);
/* The value of an integer constant expression. clang ignores side effects here. */
bool node_integer(const Node *node, int64_t *value);

/* The parts of a for statement, NULL where they are left out. False if they cannot be told apart. */
bool node_for_parts(const Node *loop, Node **initializer, Node **condition, Node **step);
