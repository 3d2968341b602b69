/* The host's side of the fabric simulator: lay programs and routes out on a mesh of processing elements (PEs), load
 * their memories, run, and read the results. <aecute/pe.h> is the side that the programs see.
 *
 * The first fault sticks: later calls do nothing, so it is enough to test the result of ae_fabric_run. Names, programs
 * and parameters are not copied and must outlive the layout. One thread at a time may use a fabric. */
#pragma once

#include <aecute/pe.h>

#include <stdio.h>

typedef struct AeFabric AeFabric;

typedef struct {
    int width, height;
    int router_depth, output_depth, input_depth; /* wavelets in a router's buffer for a color, and in a core's queues */
} AeMachine;

/* Columns x to x + width - 1 of rows y to y + height - 1. Columns -1 and `machine.width` are the host's: a program
 * placed there streams wavelets through that row's edge, at the rate of one host channel, and has no memory limit. */
typedef struct {
    int x, y, width, height;
} AeRectangle;

typedef enum {
    AE_NO_FAULT,
    AE_FAULT_MACHINE,      /* a size or depth is malformed or out of range */
    AE_FAULT_USAGE,        /* an unknown name, a malformed rule, a rectangle outside the fabric */
    AE_FAULT_TWO_PROGRAMS, /* on one PE */
    AE_FAULT_TWO_RULES,    /* for one color on one router */
    AE_FAULT_ROUTE,        /* it leads nowhere, or off the edge */
    AE_FAULT_UNBOUND,      /* a socket has no color */
    AE_FAULT_EXHAUSTED,    /* too many colors, queues, transfers or host channels */
    AE_FAULT_MEMORY,       /* a PE's memory or stack is exceeded */
    AE_FAULT_TYPE,         /* a value is received as another type */
    AE_FAULT_DEADLOCK,     /* a program waits for ever */
    AE_FAULT_UNDELIVERED,  /* every program has finished, and wavelets are left */
} AeFault;

/* The link that leaves PE (x, y) by a port. */
typedef struct {
    int x, y;
    char port; /* L, R, D or U */
    uint64_t wavelets;
} AeLinkLoad;

typedef struct {
    int x, y;
    size_t bytes; /* the most that it has held at once */
} AeMemoryLoad;

/* Totals since the fabric was made or cleared. All cycles are modelled. In each cycle of a run, a PE that has a program
 * works, stalls or is idle. */
typedef struct {
    uint64_t cycles;      /* from the start of each run until its last program finishes */
    uint64_t work_cycles; /* the charges of all PEs, without their waiting */
    uint64_t host_cycles; /* of loads and reads, which `cycles` leaves out */
    uint64_t bytes_in, bytes_out;
    uint64_t hops;         /* wavelets that crossed a link between routers */
    uint64_t stall_cycles; /* in which PEs waited for a transfer */
    uint64_t idle_cycles;  /* in which their programs had ended, or served and had nothing to do */
    uint64_t wavelets;     /* that programs sent */
    int pes;               /* that have run a program */
    AeLinkLoad busiest_link;
    AeMemoryLoad fullest_pe;
} AeFabricTotals;

/* With NULL, the machine is the default one as changed by AECUTE_FABRIC=WxH and AECUTE_FABRIC_DEPTH=n. A bad machine is
 * a fault of the fabric that is returned. */
AeFabric *ae_fabric_new(const AeMachine *machine);
void ae_fabric_free(AeFabric *fabric);
/* Forgets the layout, the memories, the totals, and any fault but the machine's. Quicker than a new fabric. */
void ae_fabric_clear(AeFabric *fabric);
AeMachine ae_fabric_machine(const AeFabric *fabric);

/* Layout */

int ae_fabric_color(AeFabric *fabric, const char *name);
/* Makes two colors partners, so that a rule for one can take its input from the other. */
void ae_fabric_pair(AeFabric *fabric, int color, int partner);
/* A rule is "[INPUT>OUTPUTS]", of the ports C (the core), L and R (x - 1, x + 1), D and U (y - 1, y + 1). With X for >,
 * the input is what arrives on the partner. "P|" before the input, or "|P" after the outputs, turns port P off along
 * the rectangle's edge on that side. So "[CXR|R]" and "[L|LXC]" on a pair pass values from each PE to the next. */
void ae_fabric_route(AeFabric *fabric, AeRectangle where, int color, const char *rule);
/* The program finds `parameters` in its AePe: constants that stand for those compiled into its code. */
void ae_fabric_place(AeFabric *fabric, AeRectangle where, const AeProgram *program, const void *parameters);
void ae_fabric_bind(AeFabric *fabric, AeRectangle where, const char *socket, int color);
/* Gives each PE `bytes` of zeroed memory, which keep their values from run to run. */
void ae_fabric_symbol(AeFabric *fabric, AeRectangle where, const char *symbol, size_t bytes);

/* Between runs. Each call is one host transaction. `data` holds the whole symbol of each PE, x varying fastest. */

void ae_fabric_load(AeFabric *fabric, AeRectangle where, const char *symbol, const void *data);
void ae_fabric_read(AeFabric *fabric, AeRectangle where, const char *symbol, void *data);
/* Copies any part of one PE's symbol, which is at `memory`, and returns how many bytes that was. */
typedef size_t AeCopy(int x, int y, void *memory, size_t bytes, void *context);
/* The same for data that is not packed. PEs without the symbol are passed over. */
void ae_fabric_load_with(AeFabric *fabric, AeRectangle where, const char *symbol, AeCopy *copy, void *context);
void ae_fabric_read_with(AeFabric *fabric, AeRectangle where, const char *symbol, AeCopy *copy, void *context);

/* Starts every program at cycle 0, and returns when nothing can move any more: false if there is a fault. Memory can be
 * read after a fault too. */
bool ae_fabric_run(AeFabric *fabric);

AeFault ae_fabric_fault(const AeFabric *fabric);
/* Names the PEs, colors and sockets concerned; "" without a fault. A deadlock has a line for each wait. */
const char *ae_fabric_diagnosis(const AeFabric *fabric);
AeFabricTotals ae_fabric_totals(const AeFabric *fabric);
/* Writes, as a JSON object of bounded size, where those totals arose, and the routes of a corner of the fabric. */
void ae_fabric_write_map(const AeFabric *fabric, FILE *file);

/* The runs between these calls are one job: they bear its name in AECUTE_TRACE, and share a progress line. */
void ae_fabric_begin(AeFabric *fabric, const char *name);
void ae_fabric_end(AeFabric *fabric);
