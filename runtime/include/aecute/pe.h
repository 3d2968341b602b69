/* What a program on a processing element (PE) of the fabric simulator can do: send and receive on its sockets, and
 * through <aecute/pe_work.h> use its own memory and charge for its work. A call that is a fault does not return, and
 * ends the run. */
#pragma once

#include <aecute/pe_work.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A socket that does both takes an input queue and an output queue. */
typedef enum { AE_RECEIVES = 1, AE_SENDS = 2, AE_RECEIVES_AND_SENDS = 3 } AeDirection;

typedef struct {
    const char *name;
    AeDirection direction;
} AeSocket;

/* `main` is native code, on a stack of 128 KiB. It names a socket by its position in `sockets`. */
typedef struct {
    const char *name;
    void (*main)(AePe *pe);
    const AeSocket *sockets;
    int socket_count;
} AeProgram;

/* Communication. Values must be received as the type that they were sent as. */

typedef enum { AE_I16, AE_U16, AE_F16, AE_I32, AE_U32, AE_F32, AE_BYTES, AE_CONTROL } AeType;

typedef struct {
    uint32_t bits;
    AeType type; /* AE_CONTROL if the control bit is set */
    int bytes;   /* 2 in a half wavelet */
} AeWavelet;

/* One value of 16 or 32 bits. Two 16-bit values sent in a row on one socket share a wavelet; a lone one leaves as a
 * half wavelet when the program next communicates, or ends. */
void ae_send(AePe *pe, int socket, AeType type, const void *value);
void ae_receive(AePe *pe, int socket, AeType type, void *value);
void ae_send_control(AePe *pe, int socket, uint32_t bits);
/* The next wavelet, of whatever type. */
AeWavelet ae_receive_wavelet(AePe *pe, int socket);
/* Calls `handler`, unless it is NULL, for every wavelet that arrives. It never returns, and its waiting is no deadlock.
 */
_Noreturn void ae_serve(AePe *pe, int socket, void (*handler)(AePe *pe, AeWavelet wavelet));

enum { AE_BLOCK_LEVELS = 3 };

/* Runs of `bytes`, repeated at each of `levels` levels, innermost first: a run has none, a 2D block one. Beyond two
 * dimensions the set-up is charged for each 2D block. */
typedef struct {
    void *first;
    size_t bytes;
    int levels;
    size_t counts[AE_BLOCK_LEVELS];
    ptrdiff_t strides[AE_BLOCK_LEVELS]; /* in bytes */
} AeBlock;

static inline AeBlock ae_run(void *first, size_t bytes)
{
    return (AeBlock){.first = first, .bytes = bytes};
}

/* A block travels as its bytes in order, four to a wavelet, so the two ends may differ in shape. */
void ae_send_block(AePe *pe, int socket, AeType type, AeBlock block);
void ae_receive_block(AePe *pe, int socket, AeType type, AeBlock block);

/* The same, beside the core's work. The block is the transfer's until ae_wait. At most AE_TRANSFERS may have been
 * started and not waited for; one that needs the queue of an earlier one first waits until that is done. */
typedef struct AeTransfer AeTransfer;
AeTransfer *ae_start_send(AePe *pe, int socket, AeType type, AeBlock block);
AeTransfer *ae_start_receive(AePe *pe, int socket, AeType type, AeBlock block);
/* NULL is allowed. */
void ae_wait(AePe *pe, AeTransfer *transfer);
