/* Copies memory page by page, after asking whether each can be read. */
#include "peek.h"

#include "runtime/core/footprint.h"

#include <stdint.h>

enum { SMALLEST_PAGE = 4096 };

/* Not by memcpy, in which a sanitizer would take the bytes between the user's objects for a fault. */
AE_READS_ANY_OBJECT static void copy(char *to, const volatile char *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        to[i] = from[i];
}

bool ae_peek_bytes(Peeker *peeker, void *to, const void *from, size_t bytes)
{
    bool whole = true;
    for (size_t done = 0, length; done < bytes; done += length) {
        uintptr_t address = (uintptr_t)from + done;
        ae_index page = (ae_index)(address - address % SMALLEST_PAGE);
        length = (size_t)ae_min((ae_index)(bytes - done), (ae_index)(SMALLEST_PAGE - address % SMALLEST_PAGE));
        if (!page || (page != peeker->page && !ae_is_readable(page))) {
            whole = false;
            continue;
        }
        peeker->page = page;
        copy((char *)to + done, (const char *)address, length);
    }
    return whole;
}
