/* A comparison as one HTML file that needs no other. */
#pragma once

#include "aecute/tools/trial.h"

/* Runs each target's build once more, traced. Returns NULL after an error. */
const char *page_text(const Trial *trial, json_t *comparison);
