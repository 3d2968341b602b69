/* What the files that write a kernel share. Kernels are free of undefined behaviour by construction: each integer has
 * a known bound, and each counter a known distance from the ends of the arrays. */
#pragma once

#include "dice.h"

enum { MAX_DIMENSIONS = 3, MAX_ARRAYS = 5, MAX_COUNTERS = 12, MAX_SCALARS = 256 };

typedef enum {
    KIND_REAL,
    KIND_WORD,   /* unsigned and no narrower than int, so its arithmetic wraps */
    KIND_NARROW, /* narrower than int, so stores wrap */
    KIND_BOOLEAN,
    KIND_BOUNDED, /* signed; never beyond 2^20, and so never added to in place */
    KIND_TOTAL,   /* signed; takes terms so small that no kernel has enough of them to overflow it */
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    int bits; /* no magnitude exceeds 2^bits */
} Type;

/* The kernel's parameters that bound its loops. No loop runs to SIZE_LENGTH: any counter fits twice into it. */
typedef enum { SIZE_N, SIZE_M, SIZE_K, SIZE_LENGTH } Size;
enum { LARGEST_N = 24, LARGEST_M = 72, LARGEST_K = 4, MARGIN = 4 };

typedef enum {
    FORM_VLA,     /* a[i][j] */
    FORM_FLAT,    /* a[i * width + j] */
    FORM_POINTER, /* *(a + i * width + j) */
    FORM_STRUCTS, /* a[i * width + j].x */
    FORM_HANDLE,  /* a->data[i * a->pitch + j] */
    FORM_GLOBAL,  /* of fixed size */
    FORM_TABLE,   /* float ** */
} Form;

typedef struct {
    const char *name;
    const Type *type;
    Form form;
    int rank, members;
    Size sizes[MAX_DIMENSIONS];
    bool needs_shape;
} Array;

typedef struct {
    const char *name;
    bool is_unsigned, is_int;
    int step;
    Size size;
    int below, above; /* the counter lies from `below` to size - 1 - `above` */
    bool in_space;    /* its loop is inside the nest's iteration */
    /* A window is added to other counters. It has no size, and lies from `least` to `most`, which `last` bounds too. */
    bool window;
    int least, most;
    const char *last;
} Counter;

typedef struct {
    const char *name;
    const Type *type;
    bool assignable, used;
} Scalar;

typedef enum { READ = 1, WRITE = 2, UPDATE = READ | WRITE } Use;

typedef enum {
    MODE_PARALLEL,  /* outputs are used only at the iteration's own place */
    MODE_WAVEFRONT, /* they are also read at constant distances from it */
    MODE_FREE,      /* anything is read and written anywhere */
} Mode;

/* A band of loops, and what is known of its iteration so far. */
typedef struct {
    Mode mode;
    int rank, first_counter;
    bool inside;                   /* the whole band is open */
    int dimension[MAX_DIMENSIONS]; /* for each loop, the outputs' dimension that it runs along */
    int home[MAX_DIMENSIONS];      /* and what is added to its counter there */
    bool is_output[MAX_ARRAYS];
    GPtrArray *regions[WRITE + 1][MAX_ARRAYS]; /* by Use */
    bool undescribed[MAX_ARRAYS];              /* the regions do not cover the array's accesses */
    GPtrArray *predecessors, *sums;            /* arguments for AE_AFTER and AE_REDUCE */
    GArray *results;                           /* Scalar: readable once the nest ends */
    bool carries;                              /* values flow that the predecessors do not cover */
    const Array *victim;                       /* its regions for `victim_use` are false */
    Use victim_use;
} Nest;

typedef struct {
    Dice *dice;
    guint number;
    GStringChunk *strings;
    GString *text;                   /* the kernel's statement */
    GString *declarations, *results; /* what stands before it and after it */
    int indent, last_name;
    bool refused; /* the line being written holds an access that a false region may be blamed on */

    const Type *theme; /* the type of most things, as in real code */
    int margin;        /* by how much the extents exceed the sizes */
    bool has_helper;
    Array arrays[MAX_ARRAYS];
    Counter counters[MAX_COUNTERS];
    Scalar scalars[MAX_SCALARS];
    int array_count, counter_count, scalar_count;
    int trips; /* the most times that the current place can run */
    bool may_break;
    Nest *nest;
} Writer;

/* writer.c. The strings last as long as the writer. */
const char *text(Writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *plus(Writer *w, const char *expression, int offset);
const char *fresh_name(Writer *w, const char *stem);
void line(Writer *w, const char *format, ...) G_GNUC_PRINTF(2, 3);
const Type *roll_type(Writer *w);
const Type *type_named(const char *name);
const char *size_name(Size size);
int largest(Size size);
void add_scalar(Writer *w, const char *name, const Type *type, bool assignable);
/* Ends the scope of the scalars from number `first` on. */
void drop_scalars(Writer *w, int first);
/* Declares a variable ahead of the kernel, and prints it afterwards unless `initial` is NULL. */
void declare_ahead(Writer *w, const char *type, const char *name, const char *initial);

/* expressions.c */
const char *value_for(Writer *w, const Type *type, int depth);
/* An int whose magnitude is at most 2^bits, for 7 to 30 bits. */
const char *integer(Writer *w, int bits, int depth);
const char *condition(Writer *w, int depth);
/* What follows a target of this type in an assignment: " = value" or, if allowed, " += value" and the like. */
const char *assignment(Writer *w, const Type *type, bool compound);

/* accesses.c */
const char *extent(Writer *w, const Array *array, int dimension);
bool can_access(const Writer *w, const Array *array, Use use);
/* An array that can be accessed here, or NULL. */
Array *roll_array(Writer *w, Use use);
const char *element(Writer *w, Array *array, Use use);
/* An element at the counters plus constants, of the first member. An output's is `moved` along the band's loop `axis`.
 */
const char *plain_element(Writer *w, Array *array, Use use, int axis, int moved);

/* statements.c */
void write_statements(Writer *w, int count, int depth);
void write_store(Writer *w);
void write_local(Writer *w);

/* reductions.c */
void write_reduction(Writer *w);

/* loops.c. Each writes the head of a braced loop and adds its counter. */
void open_loop(Writer *w, Size size, int least_slack, bool unit_step);
void open_window(Writer *w);
void close_loop(Writer *w);

/* nests.c */
void write_nest(Writer *w, bool damaged);
