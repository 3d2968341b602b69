/* Memory that faults at a stray access, with or without a sanitizer. Define _DEFAULT_SOURCE before any include. */
#ifndef PAGES_H
#define PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static inline void protect(void *pages, size_t count, int access)
{
    if (mprotect(pages, count * page_size(), access) != 0)
        abort();
}

/* Zeroed pages between two that cannot be touched. */
static inline void *fenced_pages(size_t count)
{
    char *all = mmap(NULL, (count + 2) * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        abort();
    protect(all + page_size(), count, PROT_READ | PROT_WRITE);
    return all + page_size();
}

/* Zeroed bytes of which the last is the last that can be touched. */
static inline void *before_fence(size_t bytes)
{
    size_t count = bytes / page_size() + 1;
    return (char *)fenced_pages(count) + count * page_size() - bytes;
}

#endif
