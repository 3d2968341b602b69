/* What the files of the wavefront share. The cell becomes a graph of single operations with no branches. The host
 * evaluates its loads and addresses, and the PEs the rest; *fields* carry values between the two, as
 * <aecute/fabric_wavefront.h> describes. */
#pragma once

#include "aecute/plan/recurrence.h"
#include "backends/fabric/dialect.h"
#include "backends/fabric/wavefront.h"

/* What a value depends on. */
enum { ON_ROW = 1, ON_COLUMN = 2, ON_MEMORY = 4, ON_WRITTEN_MEMORY = 8, ON_EARLIER_CELLS = 16, ON_TABLE = 32 };
enum { ON_POSITION = ON_ROW | ON_COLUMN, ON_PE = ON_EARLIER_CELLS | ON_TABLE };

/* As AeRole. */
typedef enum {
    FIELD_OF_ROW,
    FIELD_ACROSS,
    FIELD_ROW_NUMBER,
    FIELD_OF_COLUMN,
    FIELD_DOWN,
    FIELD_COLUMN_NUMBER,
    FIELD_LOADED,
    FIELD_STORED,
    FIELD_TABLE,
    FIELD_PARTIAL,
    FIELD_STAMP,
    FIELD_TEMPORARY,
} FieldRole;

typedef struct Value Value;

typedef struct {
    FieldRole role;
    const char *name;
    const Type *type;
    Variable *pointer, *narrow_pointer; /* the second is NULL unless it has 16 bits in the narrow step */
    Value *value;                       /* that it holds as a cell begins; may be NULL */
    const Array *table;
    bool is_given; /* it is carried and starts from memory, so the host enters it */
    /* The cell sets it to `next`, unless that is NULL, if `guard` holds. */
    Expr *next, *guard;
} Field;

/* An *atom* is a constant, an input or a value's variable, under any conversions that are free. */
struct Value {
    Variable *variable;
    Expr *operation; /* on atoms; NULL for what the cell is given */
    unsigned depends;
    bool is_fetched;     /* PEs get it from the host */
    bool is_speculative; /* it may be evaluated where the source does not */
    Field *field;
};

typedef struct {
    Expr *guard, *access, *value; /* atoms, and an access whose operands are */
    Field *field, *mark;          /* `mark` is NULL if every cell stores */
} Store;

/* A partial result that takes a function of the position where a guard holds. Until the end, only a stamp notes where.
 */
typedef struct {
    Variable *partial;
    Expr *value; /* of the counters and inputs */
    Field *stamp;
} Stamped;

struct Wavefront {
    Ir *ir;
    const Stage *stage;
    const Recurrence *recurrence;
    GHashTable *values; /* by Variable */
    GHashTable *next;   /* each carried value and partial result, to the atom that the cell leaves in it */
    GPtrArray *stores;  /* Store */
    GPtrArray *checks;  /* atoms: checks that fail for a whole row or a whole column, if at all */
    GPtrArray *fields, *stamped;
    Stmt *
        range; /* declares `reach` and `growth` of an AeRange, from the inputs and `largest`; NULL if nothing narrows */
    Expr *reach, *growth;
    Variable *largest;
    const Record *inputs, *pe_inputs, *totals;
};

/* A function of the generated code. */
typedef struct {
    const char *name, *about;
    Stmt *code; /* NULL if there is no need for it */
} Routine;

/* The box that a routine covers, and the arguments of a step. */
typedef struct {
    Expr *first[2], *end[2];
    Expr *pitch, *stamp;
    Block block; /* of a step's lanes */
    Stmt *block_declaration;
} Arguments;

/* wavefront_values.c */
/* Fills in the wavefront up to `checks`; false if the cell does not suit. */
bool find_values(Wavefront *wavefront);
/* NULL unless the expression is a value's variable. */
Value *value_of(const Wavefront *wavefront, const Expr *expr);
unsigned dependences_of(const Wavefront *wavefront, const Expr *expr);
/* One tree, of the counters and inputs, for an atom that depends on nothing else. */
Expr *closed_form(const Wavefront *wavefront, Expr *atom);
/* The value's operation, defined for whatever its operands hold. */
Expr *safe_operation(const Value *value, Expr *operation);

/* wavefront_ends.c */
/* The stage's recurrence, in which what only the last row's cells store passes down instead, and is left with the
 * columns. The host would otherwise have to read it from every cell. */
const Recurrence *with_last_row_stored_late(Ir *ir, const Stage *stage);
/* Whether only the last row (axis 0), or the last column, uses the value as it leaves. */
bool leaves_only_last(const Wavefront *wavefront, int axis, const Variable *carried);

/* wavefront_fields.c */
void find_fields(Wavefront *wavefront);
Field *add_field(Wavefront *wavefront, FieldRole role, const Type *type, const char *name);
Expr *field_element(const Field *field, Expr *index);
bool field_travels(const Field *field);

/* wavefront_range.c */
/* Code that declares `*reach` and `*growth` of an AeRange, from the inputs and the array `largest`; or NULL if the cell
 * cannot run in 16 bits. */
Stmt *range_code(const Wavefront *wavefront, Variable *largest, Expr **reach, Expr **growth);

/* wavefront_host.c */
enum { ENTER, LEAVE, GATHER, SCATTER, HOST_ROUTINES };
void host_routines(const Wavefront *wavefront, const Arguments *arguments, Routine routines[HOST_ROUTINES]);
/* Declares the values that the expression needs, but for those in the set `done`, which it adds to. */
void append_slice(const Wavefront *wavefront, Stmt *block, const Expr *expr, GHashTable *done);
/* Sets `is_given`. */
void find_given_fields(const Wavefront *wavefront);
/* The host's share of `enter_row` or `enter_column`, or the PEs', with the results stored at `index` of their fields.
 */
Stmt *entering(const Wavefront *wavefront, int axis, bool on_host, Expr *index);

/* wavefront_pe.c */
enum {
    ENTER_ROW,
    ENTER_STRIP,
    COLUMN,
    STRIP,
    START_LANES,
    MERGE_LANES,
    RECEIVE_TOTALS,
    SEND_TOTALS,
    STEP,
    NARROW_STEP,
    PE_ROUTINES
};
typedef struct {
    int cell_operations;
    int of_width[2][WIDTH_SINGLE + 1]; /* of the step, and of the narrow step */
} Effort;
/* This adds the fields of temporaries. */
Effort pe_routines(Wavefront *wavefront, const Arguments *arguments, Routine routines[PE_ROUTINES]);
PrinterHooks wavefront_hooks(void);

/* wavefront_schedule.c: orders a cell's operations, and gives each result a place. */
typedef struct {
    Wavefront *wavefront;
    Stmt *out;
    const Block *block; /* NULL for scalar code */
    bool is_narrow;
    GHashTable *places;  /* a Variable to the Expr that holds it, once it is there */
    GHashTable *targets; /* a Field to the Expr that `schedule_updates` assigns */
    GHashTable *uses;    /* a Variable to how many of its uses are still to come */
    GPtrArray *spare;    /* Field: temporaries that hold nothing */
    GHashTable *held;    /* a Variable to the temporary that holds it */
    Expr *stamp;         /* of this step, or in scalar code of this cell */
    int operations, of_width[WIDTH_SINGLE + 1];
} Schedule;

/* The caller then fills in `targets`, and `places` for the values that have fields. */
Schedule schedule_new(Wavefront *wavefront, Stmt *out, const Block *block, bool is_narrow);
/* Whether all that the atom needs has a place. */
bool schedule_can_compute(const Schedule *schedule, const Expr *atom);
/* Appends the operations that it still needs, and returns where it is. */
Expr *schedule_compute(Schedule *schedule, Expr *atom);
/* The next value of a field that travels has been sent, and needs no place any more. */
void schedule_note_sent(Schedule *schedule, const Field *field);
/* Gives every field that has a target its next value. */
void schedule_updates(Schedule *schedule);
