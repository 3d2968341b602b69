/* The two ends of a stream. The PE caches what it has read; a store goes straight through, so that the host writes
 * exactly the bytes that the program does. */
#include "stream.h"

#include "runtime/core/footprint.h"

#include <string.h>

enum { LINE_BYTES = 128, LINE_BITS = 6, LINES = 1 << LINE_BITS, LARGEST_ELEMENT = sizeof(long double _Complex) };

/* Follows a control wavelet, which holds twice the array's position, plus 1 for a store. A store's value comes next. */
typedef uint64_t Address;

/* What the host answers a read with, before the bytes: the part of the address's line that it may read. */
typedef struct {
    uint16_t first, end;
} Part;

typedef struct {
    Address address;
    Part part;
    char bytes[LINE_BYTES];
} CacheLine;

struct AeStream {
    AePe *pe;
    int socket;
    CacheLine lines[LINES];
};

size_t ae_stream_bytes(void)
{
    return sizeof(AeStream);
}

AeStream *ae_stream_open(AePe *pe, int socket)
{
    AeStream *stream = ae_reserve(pe, sizeof *stream);
    stream->pe = pe;
    stream->socket = socket;
    return stream;
}

/* Hashed, so that rows whose pitch is a power of two do not all meet in one line. */
static CacheLine *line_for(AeStream *stream, Address address)
{
    ae_charge(stream->pe, AE_INTEGER_MULTIPLY + 8LL * AE_SCALAR);
    return &stream->lines[(uint32_t)(address / LINE_BYTES * 0x9E3779B1U) >> (32 - LINE_BITS)];
}

/* The bytes from `address` to `end` that lie in one line. */
static Part part_of(Address address, Address end)
{
    Address first = address % LINE_BYTES;
    return (Part){(uint16_t)first, (uint16_t)ae_min((ae_index)(first + end - address), LINE_BYTES)};
}

static void fetch(AeStream *stream, CacheLine *line, int array, Address address, Part wanted)
{
    struct {
        Address address;
        uint32_t bytes;
    } __attribute__((packed)) request = {address, (uint32_t)(wanted.end - wanted.first)};
    ae_send_control(stream->pe, stream->socket, 2 * (uint32_t)array);
    ae_send_block(stream->pe, stream->socket, AE_BYTES, ae_run(&request, sizeof request));
    ae_receive(stream->pe, stream->socket, AE_U32, &line->part);
    ae_receive_block(stream->pe, stream->socket, AE_BYTES,
                     ae_run(line->bytes + line->part.first, (size_t)(line->part.end - line->part.first)));
    line->address = address - wanted.first;
}

void *ae_stream_read(AeStream *stream, int array, const void *address, void *value, int bytes)
{
    Address start = (uintptr_t)address, end = start + (Address)bytes;
    for (Address at = start; at < end;) {
        CacheLine *line = line_for(stream, at);
        Part wanted = part_of(at, end);
        if (line->address != at - wanted.first || wanted.first < line->part.first || wanted.end > line->part.end)
            fetch(stream, line, array, at, wanted);
        memcpy((char *)value + (at - start), line->bytes + wanted.first, (size_t)(wanted.end - wanted.first));
        at += (Address)(wanted.end - wanted.first);
    }
    return value;
}

void ae_stream_write(AeStream *stream, int array, const void *address, const void *value, int bytes)
{
    struct {
        Address address;
        char value[LARGEST_ELEMENT];
    } request = {(uintptr_t)address, {0}};
    memcpy(request.value, value, (size_t)bytes);
    for (Address at = request.address, end = at + (Address)bytes; at < end;) {
        CacheLine *line = line_for(stream, at);
        Part changed = part_of(at, end);
        if (line->address == at - changed.first)
            memcpy(line->bytes + changed.first, request.value + (at - request.address),
                   (size_t)(changed.end - changed.first));
        at += (Address)(changed.end - changed.first);
    }
    ae_send_control(stream->pe, stream->socket, 2 * (uint32_t)array + 1);
    ae_send_block(stream->pe, stream->socket, AE_BYTES, ae_run(&request, sizeof request.address + (size_t)bytes));
}

/* Gives as much of the line as certainly exists. */
static void answer_read(AePe *host, const AeArray *array, Address address)
{
    uint32_t bytes = 0;
    ae_receive_block(host, 0, AE_BYTES, ae_run(&bytes, sizeof bytes));
    Part part = part_of(address, address + bytes);
    ae_index line = (ae_index)(address - part.first);
    Hull hull = ae_array_existing(array);
    AeSpan existing = {(intptr_t)array->base + hull.begin, (intptr_t)array->base + hull.end - 1};
    if (existing.first <= (ae_index)address && (ae_index)(address + bytes - 1) <= existing.last)
        part =
            (Part){(uint16_t)ae_max(existing.first - line, 0), (uint16_t)ae_min(existing.last + 1 - line, LINE_BYTES)};
    ae_send(host, 0, AE_U32, &part);
    ae_send_block(host, 0, AE_BYTES, ae_run(AE_ADDRESS(line, part.first), (size_t)(part.end - part.first)));
}

static void answer(AePe *host, AeWavelet request)
{
    Job *job = *(Job *const *)host->parameters;
    const AeArray *array = &job->arrays[request.bits / 2];
    Address address = 0;
    ae_receive_block(host, 0, AE_BYTES, ae_run(&address, sizeof address));
    if (request.bits % 2 == 0) {
        answer_read(host, array, address);
        return;
    }
    char value[LARGEST_ELEMENT];
    ae_receive_block(host, 0, AE_BYTES, ae_run(value, array->bytes));
    ae_store_element(&job->stores, array, AE_ADDRESS(address, 0), value);
}

static void serve(AePe *host)
{
    ae_serve(host, 0, answer);
}

static const AeSocket server_socket = {"host", AE_RECEIVES_AND_SENDS};
const AeProgram ae_stream_server = {"stream server", serve, &server_socket, 1};
