/* What the files that lower one kernel share. Lowering appends statements to the current block and returns pure
 * expressions. After an error it goes on with stand-in values, so that every error is found. */
#pragma once

#include "aecute/ir/kernel.h"
#include "aecute/ir/walk.h"
#include "frontend/arithmetic.h"
#include "frontend/effects.h"
#include "frontend/jumps.h"
#include "frontend/syntax.h"

/* docs/language.md states these. */
enum {
    MAX_NESTING = 1000,
    MAX_LOOP_DEPTH = 32,
    MAX_CALL_DEPTH = 64,
    MAX_DIMENSIONS = 8,
    MAX_INLINED_NODES = 200000,
    MAX_STATEMENTS = 100000,
    MAX_LABELS = 256,
};

#define MISPLACED_PREFIX "%s must follow AE_KERNEL(name) or another prefix, before the kernel's statement"

/* Something that can be assigned or whose parts can be reached: a value variable, or a place in memory. */
typedef struct {
    const CType *type;
    Expr *variable;
    Place place;
    int first_bit, width; /* of a bit-field, within the bytes at `place` */
    const Node *source;   /* gives the position, and the sizes of variable-length arrays */
} Location;

/* The kernel's own function, or one call of a helper. */
typedef struct Frame {
    struct Frame *caller;
    const Node *call, *definition; /* NULL for the kernel's own */
    int calls, nesting;            /* how deep its body lies */
    GHashTable *variables;         /* Symbol -> Expr, nearly always a variable */
    GHashTable *callees;           /* Symbol of a parameter -> Symbol of the function that was passed */
    GHashTable *sizes;             /* Node of an array's size -> its value when the array was declared */
    GHashTable *labels;            /* Symbol -> Label */
    Label *exit, *loop_end, *turn_end;
    GPtrArray *cases; /* of the innermost switch */
    Location result;
} Frame;

/* A user's counter that a loop computes from a counter of its own. */
typedef struct {
    Variable *counter;
    Expr *inverse; /* the loop's counter, from the user's */
} DerivedCounter;

typedef struct {
    Ir *ir;
    Unit *unit;
    Diagnostics *diagnostics;
    const Node *kernel;
    Frame *frame;
    Stmt *block;
    Position at; /* of the statement being lowered */

    Stmt *prologue;          /* what the kernel computes again, or builds, instead of capturing it */
    GHashTable *outside;     /* Symbol or Node -> Expr, for what is not declared in a frame */
    GHashTable *specialized; /* the set of Symbol that must be captured as they are */
    GPtrArray *captures;     /* Capture */
    GHashTable *captured;    /* Variable -> Symbol */
    GHashTable *derived;     /* the user's Variable -> DerivedCounter */

    bool in_region; /* spans are allowed */
    int loops, redeclarations, inlined_nodes, statements, labels;
    bool refused;
    bool abandoned; /* a limit was passed: nothing more is inlined, expanded or reported */
} Lowering;

/* lowering.c */
/* Fills in the body, captures and mentions. `node` is the statement that AE_KERNEL begins. False if it is refused. */
bool lower_kernel(Unit *unit, const Node *node, Kernel *kernel, Diagnostics *diagnostics);
void refuse(Lowering *l, const Node *node, const char *format, ...) G_GNUC_PRINTF(3, 4);
void refuse_at(Lowering *l, Position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Returns whether `amount` is within `limit`; else refuses the kernel, which has more than that of `what`. */
bool within_limit(Lowering *l, const Node *node, int amount, int limit, const char *what);
Frame *frame_new(Ir *ir);
Stmt *emit(Lowering *l, Stmt *stmt);
/* Starts a new current block and returns the old one, which close_block takes; that returns the new one. */
Stmt *open_block(Lowering *l);
Stmt *close_block(Lowering *l, Stmt *outer);
guint block_mark(const Lowering *l);
/* A new variable that holds the value. */
Expr *emit_let(Lowering *l, const char *name, Expr *value);
/* The same unless it is a constant or a variable already, for a value that is used more than once. */
Expr *shared(Lowering *l, const char *name, Expr *value);
/* `value` as it was at `mark`, whatever has been emitted since. Later marks move. */
Expr *value_as_of(Lowering *l, Expr *value, guint mark);

/* variables.c */
Location variable_location(Lowering *l, const Node *mention);
Expr *variable_value(Lowering *l, const Node *mention);
void lower_declaration(Lowering *l, const Node *declaration);
/* Declares a scalar with this value. */
void declare_scalar(Lowering *l, const Node *declaration, const CType *type, Expr *value);
Location declare_object(Lowering *l, const char *name, const CType *type, const Node *source);
Variable *variable_for(const char *name, const CType *type, Storage storage);
Location object_location(Expr *object, const CType *type, const Node *source);

/* captures.c */
/* The variable that stands for one that no frame declares. */
Expr *outside_variable(Lowering *l, const Node *mention);
Expr *capture(Lowering *l, Variable *variable, const char *text);
/* Whether integer arithmetic that was evaluated before the kernel gives the same value when the kernel starts. */
bool can_recompute(Lowering *l, const Node *expression);
void list_captures(Lowering *l, Kernel *kernel);

/* constants.c */
/* NULL if clang cannot evaluate it. Side effects are ignored. */
Expr *evaluate(const Node *node);
Expr *lower_literal(Lowering *l, const Node *literal);
bool is_constant(const Node *node);
/* The value of a scalar that always has the same one, or NULL. */
Expr *constant_variable(Lowering *l, Symbol *symbol);
/* Without the final 0. */
const GArray *string_bytes(Ir *ir, const Node *literal);

/* extents.c. `source` is the expression or declaration from whose type `array` or `type` comes. */
Expr *array_extent(Lowering *l, const CType *array, const Node *source);
/* With an index of 0 and no extent. */
Subscript subscript_over(Lowering *l, const CType *type, const Node *source);
Expr *size_in_bytes(Lowering *l, const CType *type, const Node *source);
/* Evaluates the sizes in a declaration, which later assignments do not change. */
void fix_sizes(Lowering *l, const Node *declaration);
/* The first extent with which an array parameter was declared; 0 for any other pointer. */
Expr *parameter_extent(Lowering *l, const Node *pointer);

/* locations.c */
/* Of an lvalue, or of any expression whose value is a struct. */
Location lower_location(Lowering *l, const Node *node);
bool is_lvalue(const Node *node);
Location location_element(Lowering *l, Location array, Expr *index);
Location location_member(Lowering *l, Location record, const Field *field);
/* `pointer[index]`, for elements of `type`. */
Location location_behind(Lowering *l, Expr *pointer, const CType *type, Expr *index, const Node *source);
/* The same bytes as an array of `count` scalars. */
Location location_as_array(Location location, const Type *scalar, int64_t count);
/* The same place, however memory changes. */
Location location_pinned(Lowering *l, Location location);
Expr *location_address(Lowering *l, Location location);
/* An array gives the address of its first element. */
Expr *load(Lowering *l, Location location);
void store(Lowering *l, Location location, Expr *value);

/* bit_fields.c */
/* How many bytes hold a bit-field, and one of them. */
int bit_field_bytes(Location field);
Location bit_field_byte(Location field, int byte);
Expr *load_bit_field(Lowering *l, Location field);
void store_bit_field(Lowering *l, Location field, Expr *value);

/* aggregates.c */
/* The two do not overlap, unless they are the same. A NULL source gives zeros. */
void copy_object(Lowering *l, Location target, const Location *source);
/* Copies `count` elements of the arrays, the last first if `backward`. Without a source each scalar becomes `filler`,
 * or zero. */
void copy_elements(Lowering *l, Location target, const Location *source, Expr *filler, Expr *count, bool backward);

/* initializers.c */
void initialize(Lowering *l, Location object, const Node *initializer);
/* An object that the kernel carries with it; NULL unless the initialiser holds constants of one type alone. */
Expr *constant_table(Lowering *l, const char *name, const CType *type, const Node *initializer);

/* expressions.c */
Expr *lower_value(Lowering *l, const Node *node);
Expr *lower_condition(Lowering *l, const Node *node);
void lower_effects(Lowering *l, const Node *node);
/* Lowers them from left to right; each value is as it was before the next one's effects. */
void lower_values(Lowering *l, int count, Node *const *nodes, Expr **values);
/* Lowers all but the last statement of `({ ... })`, and returns that one, or NULL if it is no expression. */
const Node *enter_statement_expression(Lowering *l, const Node *node);
Expr *refuse_expression(Lowering *l, const Node *node);

/* operators.c */
Expr *lower_unary(Lowering *l, const Node *node);
Expr *lower_binary(Lowering *l, const Node *node);
/* An assignment, an increment or a decrement of a scalar. Returns its value if that `is_used`. */
Expr *lower_write(Lowering *l, const Node *node, bool is_used);
/* Returns the target. */
Location lower_struct_assignment(Lowering *l, const Node *node);

/* calls.c */
/* The result is in `variable` if it is a scalar, though it need not be a variable. */
Location lower_call(Lowering *l, const Node *call);

/* library.c and memory_functions.c: NULL if the function is not theirs. */
/* Its name without "__builtin_". */
const char *library_name(const Symbol *callee);
Expr *lower_library_call(Lowering *l, const Node *call, const Symbol *callee);
Expr *lower_memory_call(Lowering *l, const Node *call, const char *name);

/* statements.c */
void lower_statement(Lowering *l, const Node *node);
Stmt *lower_as_block(Lowering *l, const Node *node);
/* Emits the label if anything jumps to it. */
void place_label(Lowering *l, Label *label);
/* Whether a goto or a switch outside the statement leads into it. */
bool is_entered_sideways(const Lowering *l, const Node *statement);

/* switches.c */
void lower_switch(Lowering *l, const Node *node);
void lower_case(Lowering *l, const Node *node);

/* loops.c */
void lower_loop(Lowering *l, const Node *node);

/* annotations.c */
/* Returns the statement after the prefixes, and appends their annotations to the current block. */
const Node *lower_prefixes(Lowering *l, const Node *kernel);
const Node *skip_prefixes(const Node *kernel);
void lower_annotation(Lowering *l, const Node *call);
Expr *lower_span(Lowering *l, const Node *call);
/* An argument of an annotation, which must be an integer. */
Expr *lower_integer_argument(Lowering *l, const Node *argument, const Node *call);

/* regions.c */
void lower_region(Lowering *l, const Node *region, Stmt *annotation);
void lower_shape(Lowering *l, const Node *call, Stmt *annotation);
Expr *span_between(Expr *first, Expr *last);
Expr *span_of_all(Ir *ir);

/* spaces.c */
/* Checks each AE_SPACE against the loops around it, and the other annotations against it. */
void check_spaces(Lowering *l, Stmt *body);
