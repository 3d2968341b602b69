/* Making a failing kernel small. */
#pragma once

#include "judge.h"

/* Mutes all that it can in `recipe` while the same fault shows, in at most `builds` builds, and updates `verdict`.
 * The caller frees the recipe's new table. */
void shrink(const Setup *setup, Recipe *recipe, Verdict *verdict, int builds);
