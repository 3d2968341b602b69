/* A PE's end of a stream. Each array has a window: the line that it used last. Behind those lie sets of lines, of which
 * the one used longest ago makes room, so a window may slide either way at any rate and each byte still comes once.
 * Stores gather in their line, and only the bytes that were stored go back. */
#include "stream.h"

#include <string.h>

enum { WAYS = 4, FEWEST_SETS = 8, MOST_SETS = 32, WINDOWS = 16, SECTOR_BYTES = 16 };

/* A bit for each byte of a line. */
typedef __uint128_t Mask;

typedef struct {
    Mask known, stored;
    uint64_t address, last_use;
    char bytes[LINE_BYTES];
} Line;

struct AeStream {
    AePe *pe;
    const AeArray *arrays;
    uint64_t uses;
    uint32_t sets;
    Line *windows[WINDOWS];
    Line lines[];
};

static size_t bytes_for(uint32_t sets)
{
    return sizeof(AeStream) + (size_t)sets * WAYS * sizeof(Line);
}

size_t ae_stream_least_bytes(void)
{
    return bytes_for(FEWEST_SETS);
}

size_t ae_stream_bytes(double room)
{
    uint32_t sets = MOST_SETS;
    while (sets > FEWEST_SETS && (double)bytes_for(sets) > room)
        sets /= 2;
    return bytes_for(sets);
}

AeStream *ae_stream_open(AePe *pe, size_t bytes, const AeArray *arrays)
{
    AeStream *stream = ae_reserve(pe, bytes);
    stream->pe = pe;
    stream->arrays = arrays;
    stream->sets = (uint32_t)((bytes - sizeof *stream) / (WAYS * sizeof(Line)));
    for (int i = 0; i < WINDOWS; i++)
        stream->windows[i] = stream->lines;
    return stream;
}

static Mask mask_of(size_t first, size_t bytes)
{
    return ~(Mask)0 >> (LINE_BYTES - bytes) << first;
}

static void request(const AeStream *stream, int kind, uint64_t address, size_t bytes)
{
    ae_send_control(stream->pe, SOCKET_STREAM, (uint32_t)(bytes * REQUEST_KINDS) + (uint32_t)kind);
    for (int half = 0; half < 2; half++)
        ae_send(stream->pe, SOCKET_STREAM, AE_U32, &(uint32_t){(uint32_t)(address >> 32 * half)});
}

static void send_stored(const AeStream *stream, Line *line)
{
    for (size_t first = 0, end; line->stored; first = end) {
        while (!(line->stored >> first & 1))
            first++;
        for (end = first; end < LINE_BYTES && (line->stored >> end & 1);)
            end++;
        ae_charge(stream->pe, 12LL * AE_SCALAR);
        request(stream, REQUEST_STORE, line->address + first, end - first);
        ae_send_block(stream->pe, SOCKET_STREAM, AE_BYTES, ae_run(line->bytes + first, end - first));
        line->stored &= ~mask_of(first, end - first);
    }
}

/* Hashed, so that rows whose pitch is a power of two do not all meet in one set. */
static Line *find_line(AeStream *stream, uint64_t address)
{
    uint32_t hash = (uint32_t)(address / LINE_BYTES * 0x9E3779B1U);
    Line *set = &stream->lines[((uint64_t)hash * stream->sets >> 32) * WAYS], *oldest = set;
    ae_charge(stream->pe, AE_INTEGER_MULTIPLY + 4LL * AE_SCALAR);
    for (Line *line = set; line < set + WAYS; line++) {
        ae_charge(stream->pe, 4LL * AE_SCALAR);
        if (line->address == address)
            return line;
        oldest = line->last_use < oldest->last_use ? line : oldest;
    }
    send_stored(stream, oldest);
    oldest->address = address;
    oldest->known = 0;
    return oldest;
}

/* Returns the line that holds `at`, and says whether the window has only slid there. */
static Line *move_window(AeStream *stream, int array, uint64_t at, bool *has_slid)
{
    Line **window = &stream->windows[array % WINDOWS];
    uint64_t address = at - at % LINE_BYTES;
    *has_slid = address - (*window)->address + LINE_BYTES <= 2ULL * LINE_BYTES;
    ae_charge(stream->pe, 7LL * AE_SCALAR);
    if ((*window)->address != address)
        *window = find_line(stream, address);
    (*window)->last_use = ++stream->uses;
    return *window;
}

static void fetch(const AeStream *stream, Line *line, size_t first, size_t end)
{
    char fresh[LINE_BYTES];
    request(stream, REQUEST_LOAD, line->address + first, end - first);
    ae_receive_block(stream->pe, SOCKET_STREAM, AE_BYTES, ae_run(fresh + first, end - first));
    for (size_t i = first; i < end; i++)
        if (!(line->known >> i & 1))
            line->bytes[i] = fresh[i];
    if (line->stored)
        ae_charge_vector(stream->pe, (long long)(end - first), AE_WIDTH_NARROW);
    line->known |= mask_of(first, end - first);
}

static size_t bytes_in_line(uint64_t at, uint64_t end)
{
    return (size_t)ae_min((ae_index)(end - at), (ae_index)(LINE_BYTES - at % LINE_BYTES));
}

/* A window that jumps, as a gather's does, takes only a sector. */
void *ae_stream_read(AeStream *stream, int array, const void *address, void *value, int bytes)
{
    uint64_t start = (uintptr_t)address, end = start + (uint64_t)bytes;
    for (uint64_t at = start, length; at < end; at += length) {
        bool has_slid;
        Line *line = move_window(stream, array, at, &has_slid);
        size_t first = at % LINE_BYTES;
        length = bytes_in_line(at, end);
        if (~line->known & mask_of(first, length))
            fetch(stream, line, has_slid ? 0 : first - first % SECTOR_BYTES,
                  has_slid ? LINE_BYTES
                           : (size_t)parts((ae_index)first + (ae_index)length, SECTOR_BYTES) * SECTOR_BYTES);
        memcpy((char *)value + (at - start), line->bytes + first, length);
    }
    return value;
}

static void write_bytes(AeStream *stream, int array, uint64_t start, const char *value, size_t bytes)
{
    for (uint64_t at = start, length; at < start + bytes; at += length) {
        bool has_slid;
        Line *line = move_window(stream, array, at, &has_slid);
        length = bytes_in_line(at, start + bytes);
        memcpy(line->bytes + at % LINE_BYTES, value + (at - start), length);
        line->stored |= mask_of(at % LINE_BYTES, length);
        line->known |= line->stored;
    }
}

void ae_stream_write(AeStream *stream, int array, const void *address, const void *value, int bytes)
{
    size_t part = (size_t)bytes,
           significant = stream->arrays ? ae_significant_bytes(&stream->arrays[array], &part) : part;
    for (size_t at = 0; at < (size_t)bytes; at += part)
        write_bytes(stream, array, (uintptr_t)address + at, (const char *)value + at, significant);
}

bool ae_stream_next_tile(AeStream *stream, int rank, AeTile *tile)
{
    uint32_t found = 0;
    ae_send_control(stream->pe, SOCKET_STREAM, REQUEST_TILE);
    ae_receive(stream->pe, SOCKET_STREAM, AE_U32, &found);
    for (int i = 0; found && i < 2; i++)
        ae_receive_block(stream->pe, SOCKET_STREAM, AE_BYTES,
                         ae_run(i ? tile->end : tile->first, (size_t)rank * sizeof(ae_index)));
    for (Line *line = stream->lines; !found && line < stream->lines + (size_t)stream->sets * WAYS; line++) {
        ae_charge(stream->pe, 3LL * AE_SCALAR);
        send_stored(stream, line);
    }
    return found;
}
