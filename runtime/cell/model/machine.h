/* The state of the model. One lock guards it all, and one SPE runs at a time: that whose clock is earliest. */
#pragma once

#include "fiber.h"

#include <aecute/cell_model.h>
#include <libspe2.h>
#include <spu_mfcio.h>

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef uint64_t Cycle;

enum { MAX_PENDING = 256, MAX_WORDS = 32, QUADWORD = 16 };

/* What one element of a transfer moves. */
typedef struct {
    char *local;
    uint64_t address;
    unsigned bytes;
} Piece;

/* A command that the program has not yet seen complete. */
typedef struct {
    unsigned opcode, tag, size;
    char *local;
    uint64_t address;
    const mfc_list_element_t *list;

    uint64_t number;
    uint64_t after_in_tag, after_all; /* it follows the commands with lower numbers: of its tag, and of any */
    int count;
    Piece *pieces, *by_address; /* the first are in the order of the local store */
    size_t bytes;
    char *snapshot; /* the list and the bytes to put, as they were at issue */
    Piece *spoilt;  /* the parts of a get that race with a put */
    int spoilt_count;
    bool moved; /* its data */
    Cycle finish;
} Command;

/* A mailbox or signal register, with the words that are on their way to it. */
typedef struct {
    struct {
        unsigned value;
        Cycle arrival;
    } words[MAX_WORDS];
    int count;
    bool ors;
} Channel;

typedef enum { SPE_STOPPED, SPE_READY, SPE_BLOCKED, SPE_POLLING } State;

typedef struct spe_context {
    int number;
    unsigned flags;
    State state;
    AeChannel awaited; /* while blocked */
    pthread_cond_t changed;
    Fiber *fiber;
    const AeSpuImage *image;
    unsigned long long arguments[2];
    int exit_code;
    bool has_run, tolerates_races;

    char *local_store;
    size_t used; /* by code and allocations */
    Channel channels[AE_CHANNELS];
    _Alignas(QUADWORD) unsigned signal_areas[2][4];

    Cycle clock, ports[2]; /* when the port is free: inward, outward */
    Command *pending[MAX_PENDING];
    int pending_count;
    uint64_t issued, tag_barriers[AE_MFC_TAGS], barrier;
    unsigned tag_mask;
    uint64_t dice;
} Spe;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* what the PPE waits on */
    Spe *spes[AE_CELL_SPES], *running;
    uint64_t turns; /* that SPEs have had */
    Cycle clock;    /* the PPE's */
    double memory_free;
    AeCellCounts counts;
} Machine;

extern Machine ae_cell;

static inline bool is_get(const Command *command)
{
    return (command->opcode & 0xE0) == MFC_GET_CMD;
}

static inline bool is_signal(const Command *command)
{
    return (command->opcode & 0xE0) == MFC_SNDSIG_CMD;
}

static inline bool is_ordered(const Command *earlier, const Command *later)
{
    return earlier->number < later->after_all || (earlier->tag == later->tag && earlier->number < later->after_in_tag);
}

static inline char *host_pointer(uint64_t address)
{
    return (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

/* schedule.c */

/* Runs SPEs until none is ready. */
void ae_cell_drive(void);
/* The running SPE, with its work added to its clock, once no other that is ready is earlier. */
Spe *ae_spe_enter(void);
/* Gives up the processor until the state is SPE_READY. */
void ae_spe_suspend(Spe *spe, State state);
/* Lets the clock reach `cycle`, waiting for a transfer or else for a word. */
void ae_spe_wait_until(Spe *spe, Cycle cycle, bool for_transfer);

/* channels.c */

int ae_channel_depth(AeChannel channel);
void ae_channel_deliver(Spe *spe, AeChannel channel, unsigned value, Cycle arrival);
/* The oldest word; its reader has it at `*clock`, which may advance. */
unsigned ae_channel_take(Spe *spe, AeChannel channel, Cycle *clock);

/* rules.c */

/* Stops the program, naming the transfer; and `other` with its SPE, if given. */
_Noreturn void ae_mfc_fault(const Spe *spe, const Command *command, const char *rule, const Spe *other_spe,
                            const Command *other);
/* Checks the command by itself, and fills in its pieces. */
void ae_mfc_decode(const Spe *spe, Command *command);
/* The SPE that has a signal register at this address, or NULL. */
Spe *ae_signal_target(uint64_t address, AeChannel *channel);

/* races.c */

/* Whether one of two commands of an SPE writes what the other uses. */
bool ae_mfc_conflict(const Command *a, const Command *b);
/* Against every transfer whose data has not moved. */
void ae_mfc_check_races(const Spe *spe, Command *command);
/* At issue, and when the data moves: that the program leaves the list and the buffer alone in between. */
void ae_mfc_watch(Command *command);
void ae_mfc_check_watched(const Spe *spe, const Command *command);

/* mfc.c */

/* When a program ends. */
void ae_mfc_finish(Spe *spe);

/* timing.c */

/* Waits for room in the queue, and sets the command's `finish`. */
void ae_mfc_time(Spe *spe, Command *command);

/* trace.c */

void ae_trace_span(const Spe *spe, const char *name, Cycle begin, Cycle end);
void ae_trace_transfer(const Spe *spe, const Command *command);
