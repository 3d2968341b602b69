/* What the files of the back end know of one stage. */
#pragma once

#include "backends/common/backend.h"
#include "backends/common/views.h"
#include "backends/fabric/panels.h"
#include "backends/fabric/wavefront.h"

typedef struct {
    const struct FabricKernel *kernel;
    StageSite *site;
    Wavefront *wavefront;  /* may be NULL */
    const Stage *on_views; /* the stage as it uses the regions */
    GPtrArray *regions;    /* Region */
    const View *views;     /* one for each */
    guint view_count;
    const Panels *panels; /* may be NULL */
    const Record *inputs, *totals;
    Expr *allocated; /* the most bytes that a tile's code allocates, from the inputs and the tile's bounds */
    bool allocates_more;
    bool stores_less;  /* than it uses, and the runtime needs to know what */
    bool only_resides; /* the host never launches it */
} FabricStage;

/* Not a fused one: the separate stages stream in its place. */
static inline bool stage_streams(const FabricStage *stage)
{
    return !stage->only_resides && !stage->site->stage->parts;
}

/* pe_program.c: prints the records and the functions PREFIX_execute, PREFIX_execute_streamed and PREFIX_merge, and
 * fills in the stage from `inputs` on. */
void print_pe_program(FabricStage *stage);
/* Declares what `code` uses of the inputs, the tile's bounds and the views, from ae_inputs, ae_tile and ae_views. */
void print_arguments(const FabricStage *stage, const Stmt *code);

/* layout.c: prints the AeFabricStage PREFIX, with its regions and the functions that the host calls. */
void print_layout(const FabricStage *stage);
