/* On a busy machine, a thread that waits for a processor holds up the whole team for a time slice, which can be a
 * thousand times the launch. After repeated losses, short launches do without the other threads for a while. */
#pragma once

#include <stdbool.h>

/* After a team's launch: how long it took, and for how long its threads worked in all. */
void ae_contention_observe(double elapsed, double worked);
bool ae_is_contended(void);
