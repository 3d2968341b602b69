/* Reads what <aecute/survey.h> leaves in a trace. */
#pragma once

#include "aecute/tools/json.h"

/* The last survey of each stage, with the events of its launch, each as [track, begin, end, ...]: "tiles" go on with
 * their first and end corners, and "spans" with a name. "tracks" names some by number. Times are in microseconds. The
 * trace is then removed. */
json_t *surveys_read(const char *trace);
