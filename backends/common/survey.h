/* The code that <aecute/survey.h> describes. It goes around that which runs a stage's tiles. */
#pragma once

#include "backends/common/backend.h"

void print_survey_begin(StageSite *site);
void print_survey_end(StageSite *site);
