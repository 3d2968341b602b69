/* A PE's orders: the words that tell it its tile, its regions, and what to pass to its neighbours. A word that is the
 * same for a whole line of PEs is loaded into its first PE, and multicast. */
#pragma once

#include "panels.h"
#include "sharing.h"

/* The words are: first and end for each axis of the tile; then for each region, first and length for each dimension,
 * and if it is shared, for each axis of the fabric, the mode, the piece that is owned, and the pieces of each round. */

/* Which PEs have the same value of a word. The symbol ORDERS holds the inputs, which go to each column, then the words
 * of each reach in turn. */
typedef enum { REACH_COLUMN, REACH_ROW, REACH_ONE, REACHES } Reach;
#define ORDERS "the orders"
#define PARTIALS "the partial results"

typedef struct {
    int rank, element_bytes;
    AeKind kind;
    bool summed, is_shared;
    int rounds[FABRIC_AXES];
    Deal deal;
} RegionShape;

/* What the layout of a pass fixes, and the PEs have as constants of their code. */
typedef struct {
    const AeFabricStage *stage;
    int rank;
    Mesh mesh;
    Strips strips;
    bool streamed;
    size_t stream_bytes;
    const AeArray *arrays; /* for the types of their elements */
    int region_count;      /* 0 if streamed */
    RegionShape *shapes;
    ae_index panel, panel_count; /* 0 without panels */
    int word_count;
    unsigned char *reaches;       /* of each word */
    size_t sections[REACHES + 1]; /* where in ORDERS the words of each reach start, and where they end */
} Layout;

typedef struct {
    Job *job;
    Layout layout;
    const AeTile *tiles;
    int tile_count;         /* more than the PEs only if they stream */
    AeSpan *needed, *owned; /* the spans of each PE's regions, and of the parts that the host loads */
    Share **shares;         /* for each region and axis of the fabric, those of all PEs */
    Word *words;            /* of each PE in turn */
} Pass;

/* The PE memory that orders take with one round of shifts, and how many rounds fit with `room` bytes more. */
size_t ae_orders_least_bytes(const Job *job);
int ae_orders_most_rounds(const Job *job, double room);
/* Fills in the words, and their part of the layout. */
void ae_orders_write(Pass *pass);
/* Loads into ORDERS the sections for which this PE is the first. `context` is the pass. */
AeCopy ae_orders_load;

/* pe_program.c: gets the PE's orders, completes its regions from other PEs, and executes its tile. The parameters are
 * the pass's Layout. */
void ae_stage_main(AePe *pe);
