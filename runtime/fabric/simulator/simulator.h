/* The simulator's state, shared by its files. A wavelet passes through a chain of buffers: the sender's output queue, a
 * buffer in each router on its route, and the input queue of each receiver. Transfers fill and drain the two ends. */
#pragma once

#include <aecute/fabric.h>

#include "agenda.h"
#include "coroutine.h"
#include "memory.h"

typedef enum { PORT_CORE, PORT_LEFT, PORT_RIGHT, PORT_DOWN, PORT_UP, PORTS } Port;
#define PORT_LETTERS "CLRDU"

enum { MAX_SOCKETS = 2 * AE_QUEUES, NO_COLOR = -1 };

typedef struct Site Site;
typedef struct Core Core;
typedef struct Pipe Pipe;

/* One direction of a link or a ramp. */
typedef struct {
    uint64_t free; /* the cycle from which it can take another wavelet */
    uint64_t wavelets : 56;
    uint64_t colors : 8; /* that share it */
} Link;

typedef struct {
    uint32_t bits;
    uint8_t type, bytes;
} Slot;

typedef enum { BUFFER_OUTPUT, BUFFER_ROUTER, BUFFER_INPUT } BufferKind;

typedef struct Buffer Buffer;
struct Buffer {
    Task task; /* passes the first wavelet on to the outputs */
    uint8_t latency;
    bool slow;         /* its link is a host channel */
    bool feeder_waits; /* for room */
    uint8_t taken;     /* bytes already received of the first wavelet */
    uint8_t kind, color;
    uint16_t capacity, first, count;
    bool is_crowded;        /* the last wavelet but one arrives just a cycle before the last */
    uint64_t arrival;       /* of the last wavelet */
    uint64_t refill;        /* the cycle from which the slot that was emptied last can be filled */
    Link *link;             /* that wavelets arrive on; NULL for an output queue */
    Task *feeder, *drainer; /* a buffer, or at the two ends the present transfer, if any */
    Buffer *output;         /* the first; NULL for an input queue */
    Buffer *sibling;        /* the next output of its feeder */
    Site *site;
    Pipe *pipe;   /* of a queue at either end of one */
    Buffer *next; /* of the run */
    Slot slots[];
};

struct AeTransfer {
    Task task;
    bool sends, started, done, is_awaited;
    bool any_type; /* it receives one wavelet, and takes that one's type and size */
    AeType type;
    Buffer *queue;
    Core *core;
    char *run;    /* the block's present run */
    size_t moved; /* bytes of that run */
    size_t left;  /* bytes of the block */
    uint64_t end; /* the cycle after its last wavelet, once done */
    int socket;
    AeBlock block;
    size_t position[AE_BLOCK_LEVELS];
};

typedef enum { MARK_NONE, MARK_FOLLOWED, MARK_ALIVE, MARK_EXPLAINED } Mark;

/* A running program. */
struct Core {
    AePe pe;
    Coroutine *coroutine;
    AeTransfer *awaited;
    Core *next_ready;
    struct Wires *wires; /* the site's */
    Site *site;
    uint64_t stalled, idle; /* cycles */
    uint64_t traced;        /* the cycle up to which the trace has it */
    int track;              /* in the trace, or 0 */
    Mark mark;              /* of the search for a deadlock */
    bool serving;
    struct {
        bool present;
        uint16_t bits;
        int socket;
        AeType type;
    } half;              /* a 16-bit value that waits for another to share its wavelet */
    AeTransfer blocking; /* for what the core does itself */
    AeTransfer beside[AE_TRANSFERS];
};

typedef struct {
    bool present, crossed;
    uint8_t input;   /* a Port */
    uint8_t outputs; /* a bit for each Port */
} Rule;

/* A symbol or an allocation. Each is a heap block of its own, so that a sanitizer sees a program leave it. */
typedef struct Memory {
    struct Memory *next;
    const char *symbol;
    size_t bytes;
    void *data;
} Memory;

/* The wiring of a site, which each run makes anew. */
typedef struct Wires {
    Link arriving[PORTS], down_ramp;
    Buffer *inputs[MAX_SOCKETS], *outputs[MAX_SOCKETS]; /* by socket; NULL where no route serves it */
    Buffer *routers[AE_COLORS];
} Wires;

/* What a site has done since the fabric was cleared. */
typedef struct {
    uint64_t work, stall; /* cycles */
    uint64_t arrived[PORTS];
    size_t most_bytes;
} Usage;

/* A PE, or a host channel, that the layout mentions. */
struct Site {
    AeFabric *fabric;
    Site *next;
    int x, y;
    bool is_host;
    const AeProgram *program;
    const void *parameters;
    int socket_colors[MAX_SOCKETS];
    Rule rules[AE_COLORS];
    Memory *symbols, *allocations; /* newest first */
    size_t used_bytes;
    Usage usage;

    Wires *wires;
    Core *core; /* NULL unless the program is running */
};

/* The line that tells a terminal how a long simulation is going. */
typedef struct {
    bool wanted, visible;
    int countdown;          /* of the steps until it looks at the clock */
    double started, shown;  /* seconds: when the present run began, and when the line was last written */
    double earlier_seconds; /* of all earlier runs */
} Progress;

struct AeFabric {
    AeMachine machine;
    Site **grid; /* with the host's columns */
    Site *sites, **last_site;
    int color_count, host_channels;
    const char *color_names[AE_COLORS];
    int partners[AE_COLORS];
    Pool layout_pool, run_pool;

    Buffer *buffers, **last_buffer;
    Pipe *pipes;
    Core *ready, **last_ready; /* whose waits have ended */
    Core *spare_core;          /* of a program that has ended */
    uint64_t latest;           /* the cycle that any program has reached */
    Agenda agenda;
    Stacks stacks;
    uint64_t last_finish;
    int programs, finished; /* of the present run */

    const char *job; /* NULL outside one */
    uint64_t clock;  /* the cycles of all runs, loads and reads so far */
    Progress progress;

    AeFabricTotals totals;
    AeFault fault;
    char diagnosis[4096];
};

static inline Site **grid_cell(const AeFabric *fabric, int x, int y)
{
    return &fabric->grid[(size_t)y * (size_t)(fabric->machine.width + 2) + (size_t)(x + 1)];
}

typedef struct {
    int dx, dy;
    Port opposite;
    const char *name;
} Direction;
extern const Direction ae_sim_directions[PORTS];

/* machine.c */
void ae_sim_choose_machine(AeFabric *fabric, const AeMachine *machine);

/* layout.c */
/* NULL if the layout does not mention it, or it is off the fabric. */
Site *ae_sim_site(const AeFabric *fabric, int x, int y);
/* False, after a fault, if the rectangle is not on the fabric. */
bool ae_sim_check_rectangle(AeFabric *fabric, AeRectangle where);
/* Makes the rectangle's sites; false if there is a fault, new or old. */
bool ae_sim_claim(AeFabric *fabric, AeRectangle where);
bool ae_sim_check_color(AeFabric *fabric, int color);
#define FOR_EACH_SITE(site, fabric, where)                             \
    for (int y_ = (where).y; y_ < (where).y + (where).height; y_++)    \
        for (int x_ = (where).x; x_ < (where).x + (where).width; x_++) \
            for (Site *site = ae_sim_site(fabric, x_, y_); site; site = NULL)

/* symbols.c */
/* NULL after a fault. */
void *ae_sim_reserve(Site *site, Memory **list, const char *symbol, size_t bytes);
/* Up to and including `data`, or with NULL, all. */
void ae_sim_release(Site *site, Memory **list, const void *data);
Memory *ae_sim_find_symbol(const Site *site, const char *symbol);

/* wiring.c */
void ae_sim_wire(AeFabric *fabric);

/* network.c */
/* Does what is due in the present cycle, and returns how many tasks that was. */
size_t ae_sim_perform_cycle(AeFabric *fabric);

/* core.c */
void ae_sim_start(Site *site);
/* Lets the first of the cores that are ready go on. */
void ae_sim_resume_next(AeFabric *fabric);
/* Frees what the site's program holds, finished or not. */
void ae_sim_stop(Site *site);

/* diagnosis.c */
/* Keeps only the first fault. Unless `site` is NULL, the message follows the site's name. */
__attribute__((format(printf, 4, 5))) void ae_sim_fault(AeFabric *fabric, AeFault fault, const Site *site,
                                                        const char *format, ...);
/* "color 'east'", with the site's socket for it, if any. The text lasts until the end of the full expression. */
#define COLOR_AT(site, color, direction) ae_sim_describe_color(site, color, direction, &(ColorText){0})
typedef struct {
    char text[256];
} ColorText;
const char *ae_sim_describe_color(const Site *site, int color, AeDirection direction, ColorText *room);
void ae_sim_reject_type(const AeTransfer *transfer, AeType sent);
const char *ae_sim_type_name(AeType type);
/* The chain of waits from `first`, which must wait for ever. */
void ae_sim_explain_deadlock(Site *first);
/* When nothing can move: names a deadlock, or wavelets that are left. */
void ae_sim_diagnose(AeFabric *fabric);

/* waits.c */
/* The first buffer of the route that ends in `buffer`: an output queue, unless the route is broken. */
const Buffer *ae_sim_source_of(const Buffer *buffer);
/* The input queue that holds back the wavelets of `buffer`. */
const Buffer *ae_sim_obstacle_of(const Buffer *buffer);
/* The buffer between the two that has wavelets and is nearest to the input queue, or NULL. */
const Buffer *ae_sim_stuck_before(const Buffer *queue, const Buffer *source);
/* Between cycles, while other programs go on: names a deadlock, if there is one. */
void ae_sim_look_for_deadlock(AeFabric *fabric);

/* usage.c */
/* When a program ends, or is stopped; and then when the run does. */
void ae_sim_account_core(const Core *core);
void ae_sim_account_run(AeFabric *fabric);
/* How many wavelets have left the site by a port. */
uint64_t ae_sim_departed(const Site *site, Port port);

/* progress.c */
void ae_sim_progress_begin_run(AeFabric *fabric);
/* A step is about as much of the simulator's work as moving one wavelet. */
void ae_sim_progress_step(AeFabric *fabric, int steps);
void ae_sim_progress_end_run(AeFabric *fabric);

/* trace.c */
/* 0 if the site is not traced. */
int ae_sim_trace_track(const Site *site);
/* Up to the core's cycle. */
void ae_sim_trace_work(Core *core);
/* The same, and then the wait until `end`. */
void ae_sim_trace_wait(Core *core, const AeTransfer *transfer, uint64_t end);
/* Moves the fabric's clock on by what the host has done. */
void ae_sim_pass_time(AeFabric *fabric, const char *verb, const char *object, uint64_t cycles);
