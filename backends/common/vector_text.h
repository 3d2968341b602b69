/* What the files that print vectors share. A register holds integers as unsigned, so that they wrap, and in lanes of at
 * least a word, extended as their own type would be. The lanes of a mask are each 0 or -1. */
#pragma once

#include "backends/common/vector_print.h"

typedef struct {
    Printer *printer;
    Ir *ir;
    const VectorUnit *unit;
    int lanes, mask_bytes; /* 0 outside vector code */
    PrinterHooks outer;    /* get the nodes that have nothing to do with vectors */
} Dialect;

/* Lanes as C has them: `kind` is 'u', 'i' or 'f'. */
typedef struct {
    char kind;
    int bytes;
} Format;

#define TEXT(dialect, ...) ir_format((dialect)->ir, __VA_ARGS__)

/* Of a lane of this type in memory, and in a register. */
Format stored_format(const Type *type);
Format held_format(const Dialect *dialect, const Type *type);
/* "ae_f32x16" */
const char *format_name(const Dialect *dialect, Format format);
const char *held_name(const Dialect *dialect, const Type *type);
/* The letter by which x86 names integers of that many bytes. */
char size_letter(int bytes);

/* Converts each lane of `text` as C would. */
const char *converted_text(const Dialect *dialect, Format to, Format from, const char *text);
/* `text` is a mask; the result has lanes of `bytes`. */
const char *resized_mask(const Dialect *dialect, int bytes, const char *text);
/* A bit for each lane of the mask `text`, with AVX-512. */
const char *mask_bits(const Dialect *dialect, const char *text);
/* The mask of the lanes of `text` that are not 0. */
const char *nonzero_mask(const Dialect *dialect, Format format, const char *text);
const char *selected_text(const Dialect *dialect, const Type *type, const char *mask, const char *then,
                          const char *otherwise);
/* A register whose lane `ae_lane` is the scalar `text`, where `mask` is set. */
const char *each_lane_text(const Dialect *dialect, const Type *type, const Expr *mask, const char *text, bool unrolled);
/* The scalar in a lane of the register `text`. */
const char *lane_text(const Dialect *dialect, const Type *type, const char *text, const char *lane);
const char *vector_text(const Dialect *dialect, const Expr *expr);

/* Of the element that lies `elements` past the access. */
const char *address_text(const Dialect *dialect, const Expr *access, int elements);
const char *load_text(const Dialect *dialect, const Expr *load);
const char *pick_text(const Dialect *dialect, const Expr *pick);
const char *shuffle_text(const Dialect *dialect, const Expr *shuffle);
void print_store(const Dialect *dialect, const Expr *store);
/* Opens a scope that runs with each `ae_lane` in which `mask` is set. */
void print_open_lanes(const Dialect *dialect, const Expr *mask);
