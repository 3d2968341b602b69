/* What the files of the back end know of one stage. All its code is lowered. */
#pragma once

#include "backends/cell/lowering.h"
#include "backends/common/backend.h"
#include "backends/common/views.h"

/* What runs a tile. */
typedef struct {
    Expr *when;
    const char *name; /* of the version, or NULL */
    GPtrArray *notes; /* char * */
    Stmt *code;
} TileCode;

typedef struct {
    const StageSite *site;
    Lowering lowering;
    GPtrArray *regions; /* Region, with the members of a struct next to each other */
    View *views;        /* one for each */
    Reductions reductions;
    GPtrArray *resident; /* TileCode for each version, with every region in the local store; or none */
    Stmt *anywhere;      /* the general version, with each region wherever it is */
    GPtrArray *streamed; /* Window: what its loops ask for, where they run on views */
    bool needs_scratch;
    int multiples[MAX_AXES];
    Expr *local_bytes; /* that a tile wants for its own arrays */
    GPtrArray *bounds; /* Expr: the first and last of each dimension of each region */
    GPtrArray *uses;   /* Expr: for each region its `uses`, or false */
    GPtrArray *inputs; /* Variable */
} CellStage;

/* One of the two programs, as a stage is printed into it. */
typedef struct {
    const CellStage *stage;
    Printer *printer;
    const char *prefix;
    const Record *inputs, *totals;
} Side;

/* prepare.c */
CellStage *cell_stage_new(const StageSite *site);
/* Whether the two are members of one struct, with the same bounds and the same use. */
bool regions_are_alike(const Region *a, const Region *b);
/* Whether only its array's box bounds some dimension. */
bool region_is_irregular(const Region *region);
/* Whether a recurrence writes it, and reads it only in the first or last row or column. */
bool is_read_at_border(const Stage *stage, const Region *region);
/* The axis along which the region hands on a recurrence's values, or -1. */
int edge_axis(const Stage *stage, const Region *region);

/* resident.c: sets `resident`, unless a tile needs more than its views and its own arrays. */
void add_resident_code(CellStage *stage);
/* A lowered copy of `code`, in which these views, which become native, stand for the regions. */
Stmt *on_views(Lowering *lowering, const Stmt *code, const GPtrArray *regions, const View *views);
/* Raises `local_bytes` to what the arrays of lowered code take. False if that leaves out some, whose sizes vary. */
bool want_local_bytes(CellStage *stage, const Stmt *code);

/* general.c: sets `anywhere`. */
void add_general_code(CellStage *stage);

/* streams.c: lowers a tile, and has its innermost loops run as vectors whenever views can hold what they use. */
Stmt *lowered_with_streams(CellStage *stage, Stmt *tile);

/* sides.c: prints what both programs have: the records, and PREFIX_access. */
Side print_shared(const CellStage *stage, Printer *printer, const char *prefix);
/* Declares what `code` uses of the inputs, the tile's bounds and the views, from ae_inputs, ae_tile and ae_views. */
void print_parameters(const Side *side, const Stmt *code);

/* spe_program.c: the text of the stage's file, which defines the AeSpeStage `name`. */
const char *spe_stage_text(const CellStage *stage, const char *name);
