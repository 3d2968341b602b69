/* The simulator's totals, in a kernel's entry of AECUTE_REPORT. */
#pragma once

#include <aecute/core.h>
#include <aecute/fabric.h>

/* Adds all that the fabric has done since it was cleared, so call it once before each ae_fabric_clear. */
void ae_fabric_report(AeLaunch *launch, const AeFabric *fabric);
