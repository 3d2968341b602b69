/* On hardware the runtime's core is the PPE's alone, so an SPE reports a failed check by itself. */
#include <aecute/scalar.h>

#ifdef AECUTE_CELL_SDK
#include <stdio.h>
#include <stdlib.h>

void ae_check_failed(const char *where, const char *message, ...)
{
    fprintf(stderr, "%s: error: %s\n", where, message);
    exit(EXIT_FAILURE);
}
#endif
