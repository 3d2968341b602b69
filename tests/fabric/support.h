/* What the tests of the simulator share. */
#pragma once

#include <aecute/fabric.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PROGRAM(function, sockets) {#function, function, sockets, COUNT(sockets)}

static inline AeRectangle at(int x, int y)
{
    return (AeRectangle){x, y, 1, 1};
}

static inline AeFabric *fabric_of(int width, int height)
{
    return ae_fabric_new(&(AeMachine){width, height, AE_ROUTER_DEPTH, AE_OUTPUT_DEPTH, AE_INPUT_DEPTH});
}

static inline void assert_runs(AeFabric *fabric)
{
    ae_fabric_run(fabric);
    assert_string_equal(ae_fabric_diagnosis(fabric), "");
}

static inline void assert_says(const AeFabric *fabric, const char *words)
{
    if (!strstr(ae_fabric_diagnosis(fabric), words))
        fail_msg("\"%s\" is not in \"%s\"", words, ae_fabric_diagnosis(fabric));
}

/* Runs the fabric, and frees it. */
static inline void assert_faults(AeFabric *fabric, AeFault fault, const char *words)
{
    assert_false(ae_fabric_run(fabric));
    assert_says(fabric, words);
    assert_int_equal(ae_fabric_fault(fabric), fault);
    ae_fabric_free(fabric);
}
