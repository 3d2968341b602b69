/* Streaming serves tiles whose regions are too large for a PE. A PE on the left edge has a host channel: it asks for
 * what it reads, sends back what it has stored, and takes its next tile when it is done with one. */
#pragma once

#include "job.h"
#include "peek.h"

enum { LINE_BYTES = 128 };

/* A request is a control wavelet that holds its kind, and above that a number of bytes within one line. Their address
 * follows, and in a store the bytes. A tile is answered with whether there is one, and then its bounds. */
enum { REQUEST_LOAD, REQUEST_STORE, REQUEST_TILE, REQUEST_KINDS };

/* The tiles that no PE has yet. */
typedef struct {
    Job *job;
    const AeTile *next, *end;
    Peeker peeker;
} Backlog;

/* stream.c, on a PE */

/* Of a PE's memory: the least that will do, and as much of `room` as is worth having. */
size_t ae_stream_least_bytes(void);
size_t ae_stream_bytes(double room);
/* `arrays` are the stage's, of which the PE uses only the types; NULL if it names none. */
AeStream *ae_stream_open(AePe *pe, size_t bytes, const AeArray *arrays);
/* False, after sending all that is stored, if there is none. */
bool ae_stream_next_tile(AeStream *stream, int rank, AeTile *tile);

/* stream_server.c, for a host channel. Its parameters point to a pointer to the Backlog. */
extern const AeProgram ae_stream_server;
