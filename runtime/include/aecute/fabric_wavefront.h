/* What code generated for a recurrence needs on the fabric. Each PE has a strip of the columns, and the rows stream
 * through a chain of such PEs, from a moat at one end to a moat at the other. Like core.h, this includes no header of
 * the C library. */
#ifndef AECUTE_FABRIC_WAVEFRONT_H
#define AECUTE_FABRIC_WAVEFRONT_H

#include <aecute/fabric_stage.h>

/* A field is an array that the code names by its position. */
typedef enum {
    /* One element for each row. The first two travel along the chain, in the order of the fields. */
    AE_OF_ROW, /* the cells only read it */
    AE_ACROSS, /* each cell hands it to the next of its row */
    AE_ROW_NUMBER,
    /* One for each column. */
    AE_OF_COLUMN,
    AE_DOWN,
    AE_COLUMN_NUMBER,
    /* One for each cell, row by row. */
    AE_LOADED,
    AE_STORED,
    /* The box of one of the stage's arrays, dense. Every PE has all of it. */
    AE_TABLE,
    /* One for each lane of the vector operations. */
    AE_PARTIAL,
    AE_STAMP, /* the step that last set some partial results, counted from 1 */
    AE_TEMPORARY
} AeRole;

enum {
    AE_FIELD_SIGNED = 1,
    AE_FIELD_INTEGER = 2,
    AE_FIELD_NARROWS = 4,     /* `narrow_step` has it as a short */
    AE_FIELD_GIVEN = 8,       /* it passes across or down, and the host's `enter` starts it */
    AE_FIELD_RESULT = 16,     /* `leave` needs it */
    AE_FIELD_LAST_RESULT = 32 /* `leave` needs its last element */
};

typedef struct {
    AeRole role;
    int bytes, flags;
    int array; /* of a table: its position among the stage's arrays */
} AeField;

/* Code for a box of cells. Fields start at the box's first row, column or cell. On the host, `pe` is null. */
typedef void AeBoxCode(AePe *pe, const void *inputs, const AeTile *box, void *const *fields, void *totals);
#define AE_BOX_PARAMETERS                                                                    \
    AePe *ae_pe AE_UNUSED, const void *ae_inputs AE_UNUSED, const AeTile *ae_tile AE_UNUSED, \
        void *const *ae_fields AE_UNUSED, void *ae_totals AE_UNUSED

/* Vector operations on the cells of one anti-diagonal of a strip. Fields start at the first lane, and those of cells
 * have `pitch` elements from one lane to the next. */
typedef void AeStep(AePe *pe, const void *inputs, void *const *fields, ae_index lanes, ae_index pitch, int stamp);
#define AE_STEP_PARAMETERS                                                                    \
    AePe *ae_pe AE_UNUSED, const void *ae_inputs AE_UNUSED, void *const *ae_fields AE_UNUSED, \
        ae_index ae_count AE_UNUSED, ae_index ae_pitch AE_UNUSED, int ae_stamp AE_UNUSED

/* If the values that pass across and down are at most m in magnitude, a step makes none that exceeds m + reach, and
 * leaves them at most m + growth. `largest` has a magnitude for each field that the cells only read. */
typedef struct {
    ae_index reach, growth;
} AeRange;
typedef AeRange AeRangeCode(const void *inputs, const ae_index *largest);

/* How many operations a step has of each width. */
typedef struct {
    int narrow, word, single;
} AeStepCost;

typedef struct {
    const char *name;
    const AeField *fields;
    int field_count;
    int pe_inputs_bytes, totals_bytes;

    /* On the host. The first two cover the whole band, and all but `enter` may be null. */
    AeBoxCode *enter;   /* fills the fields of rows and columns that come from memory */
    AeBoxCode *leave;   /* disposes of the results among them */
    AeBoxCode *gather;  /* fills AE_LOADED */
    AeBoxCode *scatter; /* disposes of AE_STORED */
    void (*merge)(const void *inputs, void *totals, const void *partials);
    AeRangeCode *range;

    /* On PEs. Only `column`, `strip` and `step` are never null. */
    AeBoxCode *enter_row;      /* the left moat's, for one row: starts what is not given */
    AeBoxCode *enter_strip;    /* the same for a strip's columns, and its totals */
    AeBoxCode *column, *strip; /* scalar code for one column, and for several: these receive and send their rows */
    AeBoxCode *start_lanes, *merge_lanes;
    AeBoxCode *receive_totals, *send_totals; /* along the chain; the first merges them into the PE's own */
    AeStep *step, *narrow_step;              /* the second has 16 bits */
    int cell_operations;                     /* of `strip`, roughly */
    AeStepCost step_cost, narrow_step_cost;
} AeWavefront;

/* Runs the band. False, having done nothing, if its tables leave a PE no room for a column. */
_Bool ae_wavefront_launch(AeLaunch *launch, const AeWavefront *wavefront, const AeBand *band, const AeArray *arrays,
                          const void *inputs, const void *pe_inputs, void *totals);

/* Along the chain, a value takes whole wavelets. */
void ae_chain_send_word(AePe *pe, unsigned word);
unsigned ae_chain_receive_word(AePe *pe);

AE_INLINE void ae_chain_send(AePe *pe, const void *value, __SIZE_TYPE__ bytes)
{
    for (__SIZE_TYPE__ done = 0; done < bytes; done += AE_WAVELET_BYTES) {
        unsigned word = 0;
        __builtin_memcpy(&word, (const char *)value + done, bytes < sizeof word ? bytes : sizeof word);
        ae_chain_send_word(pe, word);
    }
}

AE_INLINE void ae_chain_receive(AePe *pe, void *value, __SIZE_TYPE__ bytes)
{
    for (__SIZE_TYPE__ done = 0; done < bytes; done += AE_WAVELET_BYTES) {
        unsigned word = ae_chain_receive_word(pe);
        __builtin_memcpy((char *)value + done, &word, bytes < sizeof word ? bytes : sizeof word);
    }
}

#define AE_SEND(T, value) ae_chain_send(ae_pe, &(T){value}, sizeof(T))
#define AE_RECEIVE(variable) ae_chain_receive(ae_pe, &(variable), sizeof(variable))

#endif
