/* Notices when threads cost more time than they save. */
#include "runtime/cpu/contention.h"

#include "runtime/core/clock.h"

#include <math.h>
#include <stdatomic.h>

/* Losses are borne for some time slices, in which the system may give each thread a processor of its own. While they
 * keep coming back each rest is longer, until they are a small part of the whole. */
static const double LOSS_BORNE_SECONDS = 0.05, SHORTEST_REST_SECONDS = 0.02, LONGEST_REST_SECONDS = 1;

/* Launches that race here only miscount a little. */
static _Atomic double net_loss, rest_seconds, rest_until;

void ae_contention_observe(double elapsed, double worked)
{
    double loss = fmax(net_loss + elapsed - worked, 0);
    if (loss > LOSS_BORNE_SECONDS) {
        double now = ae_seconds();
        bool came_back = now - rest_until < LONGEST_REST_SECONDS;
        rest_seconds = came_back ? fmin(4 * rest_seconds, LONGEST_REST_SECONDS) : SHORTEST_REST_SECONDS;
        rest_until = now + rest_seconds;
        loss = 0;
    }
    atomic_store_explicit(&net_loss, loss, memory_order_relaxed);
}

bool ae_is_contended(void)
{
    return ae_seconds() < rest_until;
}
