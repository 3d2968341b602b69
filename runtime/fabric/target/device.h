/* The program's one fabric, which the first launch starts. */
#pragma once

#include <aecute/fabric.h>

#include "runtime/fabric/simulator/memory.h"

typedef struct {
    AeFabric *fabric;
    Pool pool; /* for the host's own tables */
} Device;

/* Waits until no other thread has it. It is clear, and `name` stands for its runs in the trace. A bad AECUTE_FABRIC
 * stops the program. */
Device *ae_device_acquire(const char *name);
/* Clears it. */
void ae_device_release(Device *device);
