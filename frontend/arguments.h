/* The constants that every call in the file passes to the function around a kernel. */
#pragma once

#include "frontend/syntax.h"

/* Every integer type holds it, so no conversion on the way can change it. */
enum { LARGEST_PASSED_CONSTANT = 64 };

/* Whether a parameter of a static function, or a variable, always holds one constant from 2 to that. */
bool is_small_constant(const Symbol *symbol, int64_t *value);
