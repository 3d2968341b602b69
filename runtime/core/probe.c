/* Looks at memory that the program may never touch, and that therefore need not exist. */
#include "runtime/core/footprint.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No machine has smaller pages. */
enum { PAGE = 4096 };

/* Linux copies in the new mask before it looks at the action, so with an invalid one the call does nothing but tell
 * which of the two is at fault. Sandboxes that forbid process_vm_readv allow it. */
bool ae_is_readable(ae_index address)
{
    enum { INVALID_ACTION = -1, MASK_BYTES = _NSIG / 8 };
    void *page = AE_ADDRESS(0, address & -(ae_index)PAGE);
    return page && syscall(SYS_rt_sigprocmask, INVALID_ACTION, page, NULL, MASK_BYTES) < 0 && errno != EFAULT;
}

AE_READS_ANY_OBJECT ae_index ae_peek(const void *address, ae_index bytes)
{
    ae_index first = (intptr_t)address, last = (ae_index)((unsigned long long)first + (unsigned long long)bytes - 1);
    if (!ae_is_readable(first) || ((first ^ last) & -(ae_index)PAGE && !ae_is_readable(last)))
        return 0;
    return bytes == 1   ? AE_AT(uint8_t, address, 0)
           : bytes == 2 ? AE_AT(uint16_t, address, 0)
           : bytes == 4 ? (ae_index)AE_AT(uint32_t, address, 0)
                        : AE_AT(int64_t, address, 0);
}

ae_index ae_readable_entry(const void *origin, ae_index stride, ae_index from, ae_index to, ae_index step)
{
    /* A bound that reaches so far holds more strays than rows. */
    enum { MOST_ENTRIES = 1 << 26 };
    if ((to - from) * step < 0)
        return from;
    if ((to - from) * step > MOST_ENTRIES)
        return -step * AE_FAR;
    ae_index found = to + step, known_page = -1;
    bool readable = false, ended = false;
    for (ae_index entry = from; (to - entry) * step >= 0; entry += step) {
        const void *address = AE_ADDRESS(origin, entry * stride);
        ae_index page = (intptr_t)address & -(ae_index)PAGE;
        readable = page == known_page ? readable : ae_is_readable(page);
        known_page = page;
        if (readable && ended)
            return -step * AE_FAR;
        ended |= !readable && found != to + step;
        found = readable && found == to + step ? entry : found;
    }
    return found;
}
