/* The rules that a command must obey by itself, and the message when one is broken. */
#include "machine.h"

#include "runtime/core/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 200, UNMAPPED_BYTES = 4096 };

static void describe(char text[TEXT_BYTES], const Spe *spe, const Command *command)
{
    const char *verb = is_signal(command)                   ? "sndsig"
                       : command->opcode == MFC_BARRIER_CMD ? "barrier"
                       : is_get(command)                    ? "get"
                                                            : "put";
    const char *order = command->opcode & MFC_FENCE_ENABLE ? "f" : command->opcode & MFC_BARRIER_ENABLE ? "b" : "";
    uintptr_t local = (uintptr_t)command->local - (uintptr_t)spe->local_store;
    size_t depth = ae_fiber_depth(spe->fiber, command->local);
    if (local >= AE_LOCAL_STORE)
        local = depth && depth <= AE_LOCAL_STORE ? AE_LOCAL_STORE - depth : (uintptr_t)command->local;
    snprintf(text, TEXT_BYTES, "SPE %d, command %llu, mfc_%s%s%s(ls 0x%llx, ea 0x%llx, size %u, tag %u)", spe->number,
             (unsigned long long)command->number, verb, command->opcode & MFC_LIST_ENABLE ? "l" : "", order,
             (unsigned long long)local, (unsigned long long)command->address, command->size, command->tag);
}

void ae_mfc_fault(const Spe *spe, const Command *command, const char *rule, const Spe *other_spe, const Command *other)
{
    char first[TEXT_BYTES], second[TEXT_BYTES] = "";
    describe(first, spe, command);
    if (other)
        describe(second, other_spe, other);
    ae_stop("%s: %s%s%s", first, rule, other ? " " : "", second);
}

static void require(const Spe *spe, const Command *command, const char *broken)
{
    if (broken)
        ae_mfc_fault(spe, command, broken, NULL, NULL);
}

/* Data lies in what the program has allocated, or on its stack, which may grow down as far as that. */
static const char *misplaced(const Spe *spe, const char *local, size_t bytes)
{
    uintptr_t offset = (uintptr_t)local - (uintptr_t)spe->local_store;
    size_t depth = ae_fiber_depth(spe->fiber, local);
    if (depth >= bytes && depth)
        return depth > AE_LOCAL_STORE - spe->used ? "the stack has overflowed into the rest of the local store" : NULL;
    if (offset >= AE_LOCAL_STORE)
        return "it uses memory that is outside this SPE's local store";
    if (offset < spe->image->code_bytes || offset + bytes > spe->used)
        return "it reaches beyond the data in the local store";
    return NULL;
}

static const char *malformed(const Spe *spe, const Piece *piece)
{
    unsigned bytes = piece->bytes;
    uint64_t local = (uintptr_t)piece->local;
    if (bytes > MFC_MAX_DMA_SIZE)
        return "a transfer has at most 16384 bytes";
    if (bytes % QUADWORD && (bytes > QUADWORD || bytes & (bytes - 1)))
        return "a transfer has 1, 2, 4 or 8 bytes, or a multiple of 16";
    if (bytes >= QUADWORD && (piece->address | local) % QUADWORD)
        return "both ends of a transfer of 16 bytes or more must be aligned to 16";
    if (bytes < QUADWORD && piece->address % bytes)
        return "a small transfer must be aligned to its size";
    if ((piece->address ^ local) % QUADWORD)
        return "the two ends of a small transfer must agree in their low 4 bits";
    if (piece->address < UNMAPPED_BYTES || piece->address > UINTPTR_MAX - bytes)
        return "there is no memory at that effective address";
    return misplaced(spe, piece->local, bytes);
}

static const char *malformed_list(const Spe *spe, const Command *command)
{
    if (command->size % sizeof *command->list)
        return "a list's size is in bytes, 8 for each element";
    if (command->size > MFC_MAX_DMA_LIST_SIZE)
        return "a list has at most 2048 elements";
    if ((uintptr_t)command->list % sizeof *command->list)
        return "a list must be aligned to 8";
    if ((uintptr_t)command->local % QUADWORD)
        return "the buffer of a list must be aligned to 16";
    return misplaced(spe, (const char *)command->list, command->size);
}

static const char *malformed_element(const Spe *spe, mfc_list_element_t element, const Piece *piece)
{
    if (element.notify)
        return "the model has no stall-and-notify";
    if (element.reserved)
        return "its reserved bits must be 0";
    if ((uint64_t)element.eal + element.size > 1ULL << 32)
        return "it crosses a 4 GiB boundary, and a list has one upper address word";
    return piece->bytes ? malformed(spe, piece) : NULL;
}

static void add_piece(Command *command, Piece piece)
{
    if (piece.bytes)
        command->pieces[command->count++] = piece;
    command->bytes += piece.bytes;
}

static void decode_list(const Spe *spe, Command *command, unsigned elements)
{
    char *cursor = command->local;
    for (unsigned i = 0; i < elements; i++) {
        mfc_list_element_t element = command->list[i];
        Piece piece = {cursor + element.eal % QUADWORD, mfc_hl2ea(mfc_ea2h(command->address), element.eal),
                       element.size};
        const char *broken = malformed_element(spe, element, &piece);
        if (broken) {
            char text[TEXT_BYTES];
            snprintf(text, sizeof text, "element %u (eal 0x%x, size %u): %s", i, mfc_ea2l(piece.address), piece.bytes,
                     broken);
            require(spe, command, text);
        }
        add_piece(command, piece);
        cursor += (size_t)(piece.bytes + QUADWORD - 1) / QUADWORD * QUADWORD;
    }
}

static int compare_addresses(const void *a, const void *b)
{
    uint64_t left = ((const Piece *)a)->address, right = ((const Piece *)b)->address;
    return (left > right) - (left < right);
}

Spe *ae_signal_target(uint64_t address, AeChannel *channel)
{
    for (int i = 0; i < 2 * AE_CELL_SPES; i++) {
        Spe *spe = ae_cell.spes[i / 2];
        *channel = i % 2 ? AE_CHANNEL_SIGNAL2 : AE_CHANNEL_SIGNAL1;
        if (spe && address == (uintptr_t)&spe->signal_areas[i % 2][3])
            return spe;
    }
    return NULL;
}

void ae_mfc_decode(const Spe *spe, Command *command)
{
    AeChannel channel;
    bool is_list = command->opcode & MFC_LIST_ENABLE;
    if (command->tag >= AE_MFC_TAGS)
        require(spe, command, "tags are 0 to 31");
    if (is_signal(command) && !ae_signal_target(command->address, &channel))
        require(spe, command, "there is no signal register at that effective address");
    Piece whole = {command->local, command->address, command->size};
    if (command->size)
        require(spe, command, is_list ? malformed_list(spe, command) : malformed(spe, &whole));

    unsigned elements = is_list ? command->size / (unsigned)sizeof *command->list : 1;
    command->pieces = ae_allocate(2 * (size_t)elements + 1, sizeof(Piece));
    if (is_list)
        decode_list(spe, command, elements);
    else
        add_piece(command, whole);
    command->by_address = memcpy(command->pieces + elements, command->pieces, (size_t)command->count * sizeof(Piece));
    qsort(command->by_address, (size_t)command->count, sizeof(Piece), compare_addresses);
}
