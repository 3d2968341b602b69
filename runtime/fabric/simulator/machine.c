/* Chooses the simulated machine, from the caller or the environment. */
#include "simulator.h"

#include <ctype.h>
#include <stdlib.h>

/* Reads digits, and saturates far beyond every limit. -1 if there are none. */
static int read_number(const char **text)
{
    enum { TOO_LARGE = 1000000 };
    int number = -1;
    for (; isdigit((unsigned char)**text); ++*text)
        number = number < 0 ? **text - '0' : number < TOO_LARGE ? 10 * number + **text - '0' : number;
    return number;
}

static bool has_size(const AeMachine *machine)
{
    return machine->width >= 1 && machine->width <= AE_MAX_WIDTH && machine->height >= 1 &&
           machine->height <= AE_MAX_HEIGHT;
}

static bool is_depth(int depth)
{
    return depth >= 1 && depth <= AE_MAX_DEPTH;
}

static void read_size(AeFabric *fabric, const char *text)
{
    AeMachine *machine = &fabric->machine;
    const char *rest = text;
    machine->width = read_number(&rest);
    bool joined = tolower((unsigned char)*rest) == 'x';
    rest += joined;
    machine->height = read_number(&rest);
    if (!joined || *rest || machine->width < 0 || machine->height < 0)
        ae_sim_fault(fabric, AE_FAULT_MACHINE, NULL, "AECUTE_FABRIC=%s is not a width and a height, such as 64x64",
                     text);
    else if (!has_size(machine))
        ae_sim_fault(fabric, AE_FAULT_MACHINE, NULL, "AECUTE_FABRIC=%s is out of range: a fabric has 1x1 to %dx%d PEs",
                     text, AE_MAX_WIDTH, AE_MAX_HEIGHT);
}

static void read_depth(AeFabric *fabric, const char *text)
{
    const char *rest = text;
    int depth = read_number(&rest);
    fabric->machine.router_depth = fabric->machine.output_depth = fabric->machine.input_depth = depth;
    if (*rest || !is_depth(depth))
        ae_sim_fault(fabric, AE_FAULT_MACHINE, NULL, "AECUTE_FABRIC_DEPTH=%s is not a number of wavelets from 1 to %d",
                     text, AE_MAX_DEPTH);
}

static void read_environment(AeFabric *fabric)
{
    const char *size = getenv("AECUTE_FABRIC"), *depth = getenv("AECUTE_FABRIC_DEPTH");
    fabric->machine =
        (AeMachine){AE_DEFAULT_WIDTH, AE_DEFAULT_HEIGHT, AE_ROUTER_DEPTH, AE_OUTPUT_DEPTH, AE_INPUT_DEPTH};
    if (size && *size)
        read_size(fabric, size);
    if (depth && *depth)
        read_depth(fabric, depth);
}

void ae_sim_choose_machine(AeFabric *fabric, const AeMachine *machine)
{
    if (!machine)
        read_environment(fabric);
    else if (!has_size(machine))
        ae_sim_fault(fabric, AE_FAULT_MACHINE, NULL, "a fabric has 1x1 to %dx%d PEs, not %dx%d", AE_MAX_WIDTH,
                     AE_MAX_HEIGHT, machine->width, machine->height);
    else if (!is_depth(machine->router_depth) || !is_depth(machine->output_depth) || !is_depth(machine->input_depth))
        ae_sim_fault(fabric, AE_FAULT_MACHINE, NULL, "each depth must be from 1 to %d wavelets", AE_MAX_DEPTH);
    else
        fabric->machine = *machine;
    if (fabric->fault)
        fabric->machine = (AeMachine){0};
}
