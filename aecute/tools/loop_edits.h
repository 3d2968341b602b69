/* Puts statements at the top of a loop's body, in the manner of the file. */
#pragma once

#include "aecute/tools/patch.h"

/* Appends Edits, which also give the body braces. Call it for inner loops before the loops around them. */
void add_to_loop(Ir *ir, const SourceFile *file, const LoopText *loop, const GPtrArray *statements, GPtrArray *edits);
/* The columns that a statement has there, if lines are not to grow long. */
int room_in_loop(Ir *ir, const SourceFile *file, const LoopText *loop);
