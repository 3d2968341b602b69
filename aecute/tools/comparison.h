/* Holds each target's build of a program against its plain build. */
#pragma once

#include "aecute/tools/trial.h"

/* `targets` holds Backends. Returns what `aecute-compare --json` prints, or NULL after an error. With `surveys`, the
 * builds can be traced for pictures afterwards. */
json_t *compare_targets(const Trial *trial, const GPtrArray *targets, bool surveys);
