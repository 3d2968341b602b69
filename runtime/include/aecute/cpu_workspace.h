/* Memory for the arrays that a tile on the host's processor has to itself. */
#ifndef AECUTE_CPU_WORKSPACE_H
#define AECUTE_CPU_WORKSPACE_H

#include <aecute/scalar.h>

typedef enum {
    AE_WORKSPACE_FUSED,
    AE_WORKSPACE_PACKED,
    AE_WORKSPACE_BATCH,
    AE_WORKSPACE_SPREAD,
    AE_WORKSPACES
} AeWorkspace;

/* The calling thread's own, aligned to a cache line, and valid until it asks for the same workspace again. The thread
 * keeps it until it ends. Stops the program if there is no memory. */
void *ae_cpu_workspace(AeWorkspace workspace, ae_index bytes);

#endif
