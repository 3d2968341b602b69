/* One launch of a recurrence. Its columns are cut into strips. As many strips as there are PEs form a chain, through
 * which the rows go in one pass or several; then the next strips take the PEs over. */
#pragma once

#include <aecute/fabric.h>
#include <aecute/fabric_wavefront.h>

enum { MOATS = 2, LONGEST_PASS = 60000 /* rows: stamps have 16 bits */, SLIDING_STEPS = 64 };

/* The memories that hold fields, each a symbol. */
typedef enum { IN_LEFT_MOAT, IN_RIGHT_MOAT, IN_STRIP, IN_CELLS, HOMES } Home;
extern const char *const ae_home_symbols[HOMES];

typedef struct {
    bool is_vector;
    ae_index width, first_width; /* of the strips */
    ae_index strips;
    ae_index rows; /* of a pass */
} Shape;

typedef struct {
    const AeWavefront *code;
    const AeArray *arrays;
    AeTile whole;
    AeMachine machine;
    bool has_host_moats; /* on a fabric that cannot spare PEs for them */
    int most_strips;     /* in a chain */
    Shape shape;

    /* What a PE's program is built with. */
    ae_index first_strip;
    int strips;
    ae_index first_row, end_row;
    ptrdiff_t *offsets[HOMES]; /* for each field; -1 if it is not there */
    ae_index *largest;         /* magnitude in each field that is only read */
    bool may_narrow;
    AeRange range;
} Chain;

static inline ae_index extent_of(const AeTile *box, int axis)
{
    return box->end[axis] - box->first[axis];
}

static inline bool travels(const AeField *field)
{
    return field->role == AE_OF_ROW || field->role == AE_ACROSS;
}

static inline bool is_last_pass(const Chain *chain)
{
    return chain->end_row == chain->whole.end[0];
}

#define FOR_EACH_FIELD(f, field, code)            \
    for (int f = 0; f < (code)->field_count; f++) \
        for (const AeField *field = &(code)->fields[f]; field; field = NULL)

/* fields.c */
/* Of an integer field; an unsigned value beyond the range becomes the largest. */
ae_index ae_field_get(const AeField *field, const void *elements, ae_index at);
void ae_field_put(const AeField *field, void *elements, ae_index at, ae_index value);
/* The greatest magnitude, cut to a value that is far beyond 16 bits. */
ae_index ae_field_magnitude(const AeField *field, const void *elements, ae_index count);
ae_index ae_table_elements(const AeArray *array);
void ae_table_copy(const AeArray *array, char *dense);

/* shape.c */
/* Fills in the chain from `machine` to `shape`; false if no shape fits a PE. `requests` has an extent, or 0, for each
 * axis. */
bool ae_chain_choose_shape(Chain *chain, AeMachine machine, const ae_index *requests);
/* Returns the size of a symbol of the chain that starts at `first_strip`. `offsets` may be NULL. */
size_t ae_chain_lay_out(const Chain *chain, const Shape *shape, ae_index first_strip, Home home, ptrdiff_t *offsets);
/* A moat and a strip start with the PE's inputs. A strip's totals come next. */
size_t ae_chain_totals_offset(const Chain *chain);
/* How many elements of a field the vector operations of a strip need in memory of their own. */
ae_index ae_chain_lane_elements(const AeField *field, ae_index width, bool narrow);
/* Whether the right moat of that chain keeps a field's value for every row, and not just for the last or for none. */
bool ae_chain_keeps_rows(const Chain *chain, const Shape *shape, ae_index first_strip, const AeField *field);
/* Whether a strip sends its totals on to the next. The host reads those of the others. */
bool ae_chain_passes_totals(const Chain *chain, int position);
/* The cells of the present pass that belong to position 1, 2, ... of the chain. */
AeTile ae_chain_box(const Chain *chain, int position);
/* The chain runs to and fro along the fabric's rows. Position 0 is the left moat. */
AeRectangle ae_chain_site(const Chain *chain, int position);
int ae_chain_position(const Chain *chain, int x, int y);

/* programs.c. Each has the chain as its parameters. */
extern const AeProgram ae_left_moat, ae_strip, ae_right_moat;

/* diagonals.c */
/* Runs a box in vector operations. `fields` has those of the strip's symbols. */
void ae_run_diagonals(AePe *pe, const void *inputs, const AeTile *box, void *const *fields, void *totals);
bool ae_range_suits_16_bits(AeRange range, ae_index magnitude);
