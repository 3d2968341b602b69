/* Shifts, multicasts and reductions, as a PE takes part in them. It starts all the transfers of a round before it
 * waits, so queues of depth 1 are enough. */
#include "mesh.h"

#include <string.h>

/* Up to this size, sending word by word is quicker than setting a transfer up. */
enum { LARGEST_SCALAR_MESSAGE = AE_VECTOR_SETUP / AE_SCALAR * AE_WAVELET_BYTES };

/* Rows that follow each other form one run. */
AeBlock ae_patch_block(AePe *pe, const Patch *patch)
{
    AeBlock block = ae_run(patch->data, (size_t)patch->element_bytes);
    for (int d = patch->rank - 1; d >= 0; d--) {
        ae_index stride = patch->pitch[d] * patch->element_bytes;
        Piece piece = patch->pieces[d];
        block.first = (char *)block.first + piece.offset * stride;
        if (!block.levels && (ae_index)block.bytes == stride) {
            block.bytes *= (size_t)piece.length;
        } else if (piece.length != 1) {
            block.counts[block.levels] = (size_t)piece.length;
            block.strides[block.levels++] = stride;
        }
        ae_charge(pe, AE_INTEGER_MULTIPLY + 2LL * AE_SCALAR);
    }
    return block;
}

void ae_shift(AePe *pe, Patch patch, int dimension, const Word round[SHIFTS], const int sockets[SHIFTS])
{
    AeTransfer *transfers[SHIFTS] = {0};
    for (int i = 0; i < SHIFTS; i++) {
        patch.pieces[dimension] = word_piece(round[i]);
        ae_charge(pe, 2LL * AE_SCALAR);
        if (patch.pieces[dimension].length)
            transfers[i] = (i < RECEIVE_FORWARDS ? ae_start_send : ae_start_receive)(pe, sockets[i], AE_BYTES,
                                                                                     ae_patch_block(pe, &patch));
    }
    for (int i = 0; i < SHIFTS; i++)
        ae_wait(pe, transfers[i]);
}

/* A message has one shape at both ends. */
static void pass_message(AePe *pe, int socket, AeBlock message, bool sends)
{
    if (message.levels || message.bytes > LARGEST_SCALAR_MESSAGE) {
        (sends ? ae_send_block : ae_receive_block)(pe, socket, AE_U32, message);
        return;
    }
    for (size_t at = 0; at < message.bytes; at += AE_WAVELET_BYTES) {
        size_t bytes = (size_t)ae_min(AE_WAVELET_BYTES, (ae_index)(message.bytes - at));
        uint32_t word = 0;
        if (sends) {
            ae_send(pe, socket, AE_U32, memcpy(&word, (char *)message.first + at, bytes));
        } else {
            ae_receive(pe, socket, AE_U32, &word);
            memcpy((char *)message.first + at, &word, bytes);
        }
    }
}

void ae_multicast(AePe *pe, const Mesh *mesh, int axis, AeBlock block)
{
    int position = axis == ALONG_X ? pe->x : pe->y, line = axis == ALONG_X ? pe->y : pe->x;
    ae_charge(pe, 2LL * AE_SCALAR);
    if (line_length(mesh, axis, line) > 1)
        pass_message(pe, SOCKET_ROW + axis, block, position == 0);
}

void ae_broadcast(AePe *pe, const Mesh *mesh, AeBlock block)
{
    if (pe->x == 0)
        ae_multicast(pe, mesh, ALONG_Y, block);
    ae_multicast(pe, mesh, ALONG_X, block);
}

typedef struct {
    AeBlock totals;
    char *spare;
    AeMerge *merge;
    const void *inputs;
} Reduction;

static void merge_from(AePe *pe, int socket, const Reduction *reduction)
{
    size_t bytes = reduction->totals.bytes;
    pass_message(pe, socket, ae_run(reduction->spare, bytes), false);
    if (reduction->merge) {
        reduction->merge(pe, reduction->inputs, reduction->totals.first, reduction->spare);
        return;
    }
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)reduction->totals.first)[i] |= (unsigned char)reduction->spare[i];
    if (bytes > LARGEST_SCALAR_MESSAGE)
        ae_charge_vector(pe, (long long)bytes / 2, AE_WIDTH_NARROW);
    else
        ae_charge(pe, parts((ae_index)bytes, AE_WAVELET_BYTES) * AE_SCALAR);
}

/* Which children a PE has is a constant of its code. */
static void reduce_line(AePe *pe, int position, int length, int last_socket, const Reduction *reduction)
{
    if (position == 0) {
        if (length > 1)
            merge_from(pe, last_socket, reduction);
        return;
    }
    AeSpan subtree = {1, length - 1};
    for (int root; (root = subtree_root(subtree)) != position;)
        subtree = position < root ? (AeSpan){subtree.first, root - 1} : (AeSpan){root + 1, subtree.last};
    if (subtree.first < position)
        merge_from(pe, SOCKET_LOW_CHILD, reduction);
    if (subtree.last > position)
        merge_from(pe, SOCKET_HIGH_CHILD, reduction);
    pass_message(pe, SOCKET_PARENT, reduction->totals, true);
}

void ae_reduce(AePe *pe, const Mesh *mesh, AeBlock totals, void *spare, AeMerge *merge, const void *inputs)
{
    const Reduction reduction = {totals, spare, merge, inputs};
    reduce_line(pe, pe->x, line_length(mesh, ALONG_X, pe->y), SOCKET_REST_OF_ROW, &reduction);
    if (pe->x == 0)
        reduce_line(pe, pe->y, line_length(mesh, ALONG_Y, 0), SOCKET_HIGH_CHILD, &reduction);
}
