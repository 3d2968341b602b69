/* A compiler keeps the branch between two loads, since it cannot know that both elements exist. */
#pragma once

#include "aecute/ir/stmt.h"

/* In place, on scalar code: a choice between two elements at a fixed distance becomes one load from a chosen offset. */
void choose_offsets(Stmt *code);
