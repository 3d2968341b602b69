/* The memory of a plan's own arrays. A device may still be using it when a stage returns, so all of it lasts until the
 * launch ends. */
#include "runtime/core/record.h"

#include <stdint.h>
#include <stdlib.h>

enum { ALIGNMENT = 128 };

typedef struct AeTemporary {
    struct AeTemporary *earlier;
    int slot;
    ae_index bytes;
    _Alignas(ALIGNMENT) char memory[];
} Temporary;

void *ae_launch_temporary(AeLaunch *launch, int slot, ae_index bytes)
{
    Temporary *latest = launch->temporaries;
    while (latest && latest->slot != slot)
        latest = latest->earlier;
    if (latest && latest->bytes >= bytes)
        return latest->memory;
    /* Doubling bounds what a growing loop leaves behind. */
    bytes = latest && bytes < 2 * latest->bytes ? 2 * latest->bytes : bytes;
    bytes = bytes > 0 ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : 0;
    Temporary *temporary = bytes < PTRDIFF_MAX / 2 ? aligned_alloc(ALIGNMENT, sizeof *temporary + (size_t)bytes) : NULL;
    if (!temporary)
        return NULL;
    *temporary = (Temporary){launch->temporaries, slot, bytes};
    launch->temporaries = temporary;
    return temporary->memory;
}

void ae_free_temporaries(AeLaunch *launch)
{
    while (launch->temporaries) {
        Temporary *earlier = launch->temporaries->earlier;
        free(launch->temporaries);
        launch->temporaries = earlier;
    }
}
