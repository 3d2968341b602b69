/* Expressions: typed, immutable, free of side effects, and shared freely. Every conversion is explicit. */
#pragma once

#include "aecute/ir/diagnostics.h"
#include "aecute/ir/type.h"

typedef struct Expr Expr;

typedef enum {
    STORAGE_VALUE,  /* a scalar that no pointer can reach */
    STORAGE_OBJECT, /* a declared array, struct or addressable scalar: the variable is its address, never assigned */
} Storage;

typedef struct {
    const char *name; /* the user's, or a hint; not unique */
    int id;
    const Type *type;
    Storage storage;
    const Type *element;  /* of an object or pointer: the one scalar type found there, or NULL if it is not known */
    int alignment;        /* of an object that the kernel declares */
    GPtrArray *constants; /* of a constant table that the kernel carries with it: Expr of type `element`, in order */
    const GPtrArray *contents; /* the same, of a small const table that stays in the user's memory; or NULL */
    bool is_spread;            /* an object that holds one array for each lane, and is too large for the stack */
    bool fits;                 /* the conversion that ends its initial value is known to lose nothing */
} Variable;

/* Both operands and the result have one type, except where said. Integer arithmetic is in int or wider, as in C. */
typedef enum {
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT, /* of a bool */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_FLOOR_DIVIDE, /* signed integers, by a positive divisor */
    OP_MIN,          /* integers */
    OP_MAX,
    OP_SHIFT_LEFT, /* the count has its own type */
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS, /* comparisons give a bool */
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND, /* of bools; the second operand is evaluated only if needed */
    OP_OR,
} Op;

typedef enum {
    EXPR_INTEGER, /* also a bool, or the null pointer */
    EXPR_REAL,
    EXPR_VARIABLE,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_SELECT,  /* condition, then, otherwise; only the chosen arm is evaluated */
    EXPR_CONVERT, /* as a cast in C */
    EXPR_CALL, /* a pure function: "sqrtf" and the like, known to compilers as __builtin_NAME, or the runtime's ae_NAME
                */
    EXPR_ACCESS,  /* the scalar at a place in memory; see place.h */
    EXPR_ADDRESS, /* the address of such a place */
    EXPR_CHECKED, /* value, condition, then the check's shown values: the value, but stops the program unless condition
                   */
    EXPR_SPAN,    /* in an annotation's subscripts only: first, last; no operands for AE_ALL */
} ExprKind;

/* What a failed EXPR_CHECKED tells the user. `message` is split by "%" where each shown value, an index, goes. */
typedef struct {
    Position at;
    const char *message;
    const char *summary; /* the same without the values */
    bool of_shape;
} Check;

typedef struct Layout Layout;

struct Expr {
    ExprKind kind;
    const Type *type;
    Position at;
    int count;
    Expr **operands;
    union {
        int64_t integer; /* sign- or zero-extended from its type */
        long double real;
        Variable *variable;
        Op op;
        const char *function;
        const Layout *layout;
        const Check *check;
    };
};

Variable *variable_new(const Type *type, const char *name);
/* A different variable of the same description. */
Variable *variable_clone(const Variable *variable);

/* The constructors fold integer constants and identities, and never regroup floating point. */
Expr *expr_integer(const Type *type, int64_t value);
Expr *expr_index(Ir *ir, int64_t value);
Expr *expr_bool(Ir *ir, bool value);
Expr *expr_real(const Type *type, long double value);
Expr *expr_variable(Variable *variable);
Expr *expr_unary(Op op, Expr *operand);
Expr *expr_binary(Op op, Expr *left, Expr *right);
Expr *expr_select(Expr *condition, Expr *then, Expr *otherwise);
Expr *expr_convert(const Type *type, Expr *operand);
Expr *expr_call(const Type *type, const char *function, int count, Expr *const *arguments);
/* A node of any kind, with nothing folded. The operands are copied. */
Expr *expr_node(Expr description);
Expr *expr_at(Expr *expr, Position at);
/* `expr` with other operands, folded again. */
Expr *expr_with_operands(Expr *expr, Expr *const *operands);

Expr *expr_add(Expr *left, Expr *right);
Expr *expr_subtract(Expr *left, Expr *right);
Expr *expr_multiply(Expr *left, Expr *right);
Expr *expr_plus(Expr *left, int64_t right);
Expr *expr_and(Expr *left, Expr *right);
Expr *expr_or(Expr *left, Expr *right);
Expr *expr_not(Expr *operand);
Expr *expr_as_index(Expr *operand);

bool op_is_comparison(Op op);
/* The comparison that holds with the operands exchanged. */
Op op_mirrored(Op op);
/* The comparison of integers that holds when this one does not. */
Op op_negated(Op op);
/* As in C; NULL for those that C lacks. */
const char *op_spelling(Op op);
/* C's: higher binds tighter. */
int op_precedence(Op op);

bool expr_is_integer(const Expr *expr, int64_t value);
bool expr_is_variable(const Expr *expr, const Variable *variable);
bool expr_is_binary(const Expr *expr, Op op);
/* The same tree, wherever it was written. With expr_hash, fit for a GHashTable. */
gboolean expr_equal(const void *left, const void *right);
guint expr_hash(const void *expr);
/* Keyed by expr_equal. */
GHashTable *expr_table(Ir *ir);
