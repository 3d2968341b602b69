/* Finds transfers that overlap with no order between them, and buffers that change while in flight. */
#include "machine.h"

#include "runtime/core/record.h"

#include <stdlib.h>
#include <string.h>

typedef enum { IN_LOCAL_STORE, IN_MEMORY } Side;

/* Walks the overlaps of two commands on one side. */
typedef struct {
    const Command *commands[2];
    Side side;
    int next[2];
} Overlaps;

static const Piece *piece_at(const Overlaps *walk, int which)
{
    const Command *command = walk->commands[which];
    return &(walk->side == IN_MEMORY ? command->by_address : command->pieces)[walk->next[which]];
}

static uint64_t begin_of(const Piece *piece, Side side)
{
    return side == IN_MEMORY ? piece->address : (uintptr_t)piece->local;
}

/* Gives the part of the first command that the second shares. */
static bool next_overlap(Overlaps *walk, Piece *shared)
{
    while (walk->next[0] < walk->commands[0]->count && walk->next[1] < walk->commands[1]->count) {
        const Piece *a = piece_at(walk, 0), *b = piece_at(walk, 1);
        uint64_t a_begin = begin_of(a, walk->side), a_end = a_begin + a->bytes;
        uint64_t b_begin = begin_of(b, walk->side), b_end = b_begin + b->bytes;
        uint64_t begin = ae_max_unsigned(a_begin, b_begin), end = ae_min_unsigned(a_end, b_end);
        walk->next[b_end < a_end]++;
        if (begin < end) {
            *shared = (Piece){a->local + (begin - a_begin), a->address + (begin - a_begin), (unsigned)(end - begin)};
            return true;
        }
    }
    return false;
}

static bool meet(const Command *a, const Command *b, Side side)
{
    bool is_written = side == IN_MEMORY ? !is_get(a) || !is_get(b) : is_get(a) || is_get(b);
    return is_written && next_overlap(&(Overlaps){{a, b}, side, {0}}, &(Piece){0});
}

bool ae_mfc_conflict(const Command *a, const Command *b)
{
    return meet(a, b, IN_LOCAL_STORE) || meet(a, b, IN_MEMORY);
}

static void spoil(Command *get, const Command *put)
{
    Piece *grown = realloc(get->spoilt, (size_t)(get->spoilt_count + get->count + put->count) * sizeof(Piece));
    if (!grown)
        ae_stop("out of memory");
    get->spoilt = grown;
    Overlaps walk = {{get, put}, IN_MEMORY, {0}};
    while (next_overlap(&walk, &get->spoilt[get->spoilt_count]))
        get->spoilt_count++;
}

static void check_pair(const Spe *spe, Command *command, const Spe *other_spe, Command *other)
{
    if (spe == other_spe && meet(command, other, IN_LOCAL_STORE))
        ae_mfc_fault(spe, command, "in the local store it overlaps, with no order between them,", other_spe, other);
    if (!meet(command, other, IN_MEMORY))
        return;
    if (is_get(command) && spe->tolerates_races)
        spoil(command, other);
    else if (is_get(other) && other_spe->tolerates_races)
        spoil(other, command);
    else
        ae_mfc_fault(spe, command, "in main memory it overlaps, with no order between them,", other_spe, other);
}

void ae_mfc_check_races(const Spe *spe, Command *command)
{
    for (int i = 1; !is_get(command) && i < command->count; i++)
        if (command->by_address[i - 1].address + command->by_address[i - 1].bytes > command->by_address[i].address)
            ae_mfc_fault(spe, command, "two of its elements overlap in main memory", NULL, NULL);
    for (int i = 0; i < AE_CELL_SPES; i++) {
        const Spe *other = ae_cell.spes[i];
        for (int j = 0; other && j < other->pending_count; j++)
            if (!other->pending[j]->moved)
                check_pair(spe, command, other, other->pending[j]);
    }
}

static size_t list_bytes(const Command *command)
{
    return command->list ? command->size : 0;
}

void ae_mfc_watch(Command *command)
{
    char *next = command->snapshot = ae_allocate(list_bytes(command) + (is_get(command) ? 0 : command->bytes) + 1, 1);
    if (command->list)
        next = mempcpy(next, command->list, command->size);
    for (const Piece *piece = command->pieces; piece < command->pieces + command->count; piece++)
        if (is_get(command))
            memset(piece->local, AE_POISON, piece->bytes);
        else
            next = mempcpy(next, piece->local, piece->bytes);
}

static bool is_poison(const Piece *piece)
{
    return (unsigned char)*piece->local == AE_POISON && memcmp(piece->local, piece->local + 1, piece->bytes - 1) == 0;
}

void ae_mfc_check_watched(const Spe *spe, const Command *command)
{
    if (command->list && memcmp(command->snapshot, command->list, command->size) != 0)
        ae_mfc_fault(spe, command, "its list was changed while it was in flight", NULL, NULL);
    const char *next = command->snapshot + list_bytes(command);
    for (const Piece *piece = command->pieces; piece < command->pieces + command->count; piece++) {
        if (is_get(command) ? !is_poison(piece) : memcmp(next, piece->local, piece->bytes) != 0)
            ae_mfc_fault(spe, command, "its buffer was written while it was in flight", NULL, NULL);
        next += is_get(command) ? 0 : piece->bytes;
    }
}
