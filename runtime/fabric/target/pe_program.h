/* The part of a PE's program that is the same for every stage. Its parameters are the pass's Layout. */
#pragma once

#include "orders.h"

/* Each both sends and receives. A shift's socket is 2 * axis, plus 1 if it goes back. */
enum {
    SOCKET_RIGHT,
    SOCKET_LEFT,
    SOCKET_UP,
    SOCKET_DOWN,
    SOCKET_ROW,
    SOCKET_COLUMN,
    SOCKET_HOST,
    SOCKETS,
};

extern const AeSocket ae_stage_sockets[SOCKETS];

/* Gets its orders, completes its regions from other PEs, and executes its tile. */
void ae_stage_main(AePe *pe);
