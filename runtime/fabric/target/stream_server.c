/* The host's end of a stream. */
#include "stream.h"

static void send_tile(AePe *host, Backlog *backlog)
{
    uint32_t found = backlog->next < backlog->end;
    AeTile tile = found ? *backlog->next++ : (AeTile){0};
    ae_send(host, 0, AE_U32, &found);
    for (int i = 0; found && i < 2; i++)
        ae_send_block(host, 0, AE_BYTES,
                      ae_run(i ? tile.end : tile.first, (size_t)backlog->job->tiling.band->rank * sizeof(ae_index)));
}

static void answer(AePe *host, AeWavelet request)
{
    Backlog *backlog = *(Backlog *const *)host->parameters;
    size_t bytes = request.bits / REQUEST_KINDS;
    if (request.bits == REQUEST_TILE) {
        send_tile(host, backlog);
        return;
    }
    uint32_t halves[2];
    for (int half = 0; half < 2; half++)
        ae_receive(host, 0, AE_U32, &halves[half]);
    char *address = AE_ADDRESS(0, (uint64_t)halves[1] << 32 | halves[0]), line[LINE_BYTES] = {0};
    if (request.bits % REQUEST_KINDS == REQUEST_LOAD) {
        ae_peek_bytes(&backlog->peeker, line, address, bytes);
        ae_send_block(host, 0, AE_BYTES, ae_run(line, bytes));
    } else {
        ae_receive_block(host, 0, AE_BYTES, ae_run(line, bytes));
        ae_store_bytes(&backlog->job->stores, address, line, bytes);
    }
}

static void serve(AePe *host)
{
    ae_serve(host, 0, answer);
}

static const AeSocket server_socket = {"host", AE_RECEIVES_AND_SENDS};
const AeProgram ae_stream_server = {"stream server", serve, &server_socket, 1};
