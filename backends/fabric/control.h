/* The parts of a kernel's control that run on the PEs: see <aecute/fabric_residence.h>. */
#pragma once

#include "aecute/plan/residence.h"
#include "backends/fabric/stage.h"

/* What the back end knows of one kernel. */
typedef struct FabricKernel {
    const struct FabricKernel *self;
    GHashTable *regions; /* for known_regions */
    GHashTable *stages;  /* Stage to FabricStage */
    GPtrArray *controls; /* Control */
} FabricKernel;

typedef struct {
    const Residence *residence;
    const FabricKernel *kernel;
    const char *prefix;
    Stmt *rehearsal, *on_pes;
    GPtrArray *launches; /* Visit: the statement that launches one holds its position here */
    const Record *state;
} Control;

/* control_code.c: fills in the two versions of the code. They have statements of their own, which are calls of these
 * names. */
void write_control(Ir *ir, Control *control);
#define LAUNCH_STAGE "ae_launch_stage" /* the launch's position, its key, and all else that it uses */
#define COUNT_TURNS "ae_count_turns"   /* a number for the loop that follows */
#define TAKE_TURN "ae_take_turn"       /* that number */
#define LOAD_APART "AE_APART"          /* an access, which must lie in no array that a stage writes */

/* What narrows the boxes of a launch that is new; possibly nothing. */
Stmt *rehearsed_inspection(Ir *ir, const Visit *visit);

/* control.c: prints the PEs' version; the rehearsal and the AeResidence; and the host's attempt to run that. */
void print_pe_control(StageSite *site, Control *control);
void print_rehearsal(StageSite *site, const Control *control);
void print_stay(StageSite *site, const Control *control);
