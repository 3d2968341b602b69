/* Turns runs of bytes into DMA lists: an aligned middle, and ragged ends of 1, 2, 4 and 8 bytes. */
#include "spe.h"

enum { MOST_END_PIECES = 8, END_BYTES = (MOST_END_PIECES + 1) * QUADWORD };

void ae_batch_start(AeSpe *spe, Batch *batch, BatchSize capacity, unsigned tag)
{
    *batch = (Batch){.capacity = capacity, .tag = tag};
    batch->data = ae_local_reserve(spe, capacity.bytes);
    batch->list = ae_local_reserve(spe, capacity.elements * (ae_index)sizeof *batch->list);
    batch->uppers = ae_local_reserve(spe, capacity.elements * (ae_index)sizeof *batch->uppers);
}

int ae_batch_room(const Batch *batch)
{
    ae_index middles = batch->capacity.elements - batch->used.elements - MOST_END_PIECES - 2;
    return (int)ae_min(batch->capacity.bytes - batch->used.bytes - END_BYTES, middles * MFC_MAX_DMA_SIZE);
}

/* A long middle is cut between lines, and at each multiple of 4 GiB. */
static int piece_bytes(ae_address address, int bytes)
{
    if (address % QUADWORD == 0 && bytes >= QUADWORD) {
        int middle = ae_min_int(bytes / QUADWORD * QUADWORD, MFC_MAX_DMA_SIZE - (int)(address % AE_CELL_LINE));
        return (int)ae_min(middle, (1LL << 32) - mfc_ea2l(address));
    }
    int piece = QUADWORD / 2;
    while (piece > bytes || address % (unsigned)piece)
        piece /= 2;
    return piece;
}

/* How far into its first slot an image starts: the last piece of its first quadword is the first to lie in place. */
static int lead_of(ae_address address, int bytes)
{
    int lead = (int)(address % QUADWORD), head = ae_min_int(bytes, QUADWORD - lead);
    for (int done = piece_bytes(address, head); done < head; done += piece_bytes(address + done, head - done))
        lead += QUADWORD;
    return lead;
}

char *ae_batch_add(Batch *batch, ae_address address, int bytes)
{
    char *image = batch->data + batch->used.bytes + lead_of(address, bytes);
    for (int done = 0, piece; done < bytes; done += piece) {
        piece = piece_bytes(address + done, bytes - done);
        batch->list[batch->used.elements] = (mfc_list_element_t){.size = piece, .eal = mfc_ea2l(address + done)};
        batch->uppers[batch->used.elements++] = mfc_ea2h(address + done);
        batch->used.bytes += (int)round_up(piece, QUADWORD);
        AE_WORK(PIECE_CYCLES, 0);
    }
    return image;
}

void ae_batch_mirror(const Batch *batch, char *image, ae_address address, int bytes)
{
    char *slot = image - lead_of(address, bytes);
    for (int done = 0, piece; done < bytes; done += piece, slot += round_up(piece, QUADWORD)) {
        piece = piece_bytes(address + done, bytes - done);
        char *travelling = slot + (address + done) % QUADWORD;
        if (travelling == image + done)
            continue;
        if (batch->tag == TAG_PUT)
            memcpy(travelling, image + done, (size_t)piece);
        else
            memcpy(image + done, travelling, (size_t)piece);
        charge_copy(piece);
    }
}

void ae_batch_send(Batch *batch)
{
    char *data = batch->data;
    for (int first = 0, end = 0; !batch->is_sent && first < batch->used.elements; first = end) {
        char *start = data;
        for (; end < batch->used.elements && end - first < MFC_MAX_DMA_LIST_ELEMENTS &&
               batch->uppers[end] == batch->uppers[first];
             end++)
            data += round_up((int)batch->list[end].size, QUADWORD);
        ae_address upper = (ae_address)batch->uppers[first] << 32;
        unsigned list_bytes = (unsigned)(end - first) * (unsigned)sizeof *batch->list;
        if (batch->tag == TAG_PUT)
            mfc_putl(start, upper, &batch->list[first], list_bytes, batch->tag, 0, 0);
        else
            mfc_getl(start, upper, &batch->list[first], list_bytes, batch->tag, 0, 0);
    }
    batch->is_sent = batch->used.elements > 0;
}

void ae_batch_complete(Batch *batch)
{
    ae_batch_send(batch);
    if (batch->is_sent)
        wait_for_tag(batch->tag);
    batch->used = (BatchSize){0, 0};
    batch->is_sent = false;
}
