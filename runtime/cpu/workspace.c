/* Each thread's workspaces. */
#include <aecute/core.h>
#include <aecute/cpu_workspace.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { ALIGNMENT = 4096 };

typedef struct {
    void *start;
    ae_index bytes;
} Block;

static _Thread_local Block blocks[AE_WORKSPACES];
static pthread_key_t owner;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void release(void *own)
{
    for (Block *block = own; block < (Block *)own + AE_WORKSPACES; block++) {
        free(block->start);
        *block = (Block){0};
    }
}

static bool has_key;

static void create_key(void)
{
    has_key = true;
    if (pthread_key_create(&owner, release))
        ae_stop("there is no key left for a thread's workspace");
}

/* Once a library is unloaded, a thread that ends must not call into it. */
__attribute__((destructor)) static void delete_key(void)
{
    if (has_key)
        pthread_key_delete(owner);
}

void *ae_cpu_workspace(AeWorkspace workspace, ae_index bytes)
{
    Block *block = &blocks[workspace];
    if (bytes <= block->bytes)
        return block->start;
    pthread_once(&once, create_key);
    pthread_setspecific(owner, blocks);
    free(block->start);
    block->bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    block->start = aligned_alloc(ALIGNMENT, (size_t)block->bytes);
    if (!block->start)
        ae_stop("there is no memory for the %lld bytes that a tile works in", (long long)bytes);
    return block->start;
}
