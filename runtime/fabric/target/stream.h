/* Streaming: a PE on the left edge asks the host for what it reads, and sends it what it stores, as wavelets. This
 * serves tiles whose regions are too large for a PE, or may reach into memory that does not exist. */
#pragma once

#include "job.h"

/* Of a PE's memory. */
size_t ae_stream_bytes(void);
AeStream *ae_stream_open(AePe *pe, int socket);

/* For a host channel. Its parameters point to a pointer to the Job, and its one socket both receives and sends. */
extern const AeProgram ae_stream_server;
