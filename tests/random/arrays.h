/* A kernel's arrays: their choice, their declarations, and the code that fills them. */
#pragma once

#include "writer.h"

void choose_arrays(Writer *w);
/* Whether the first two arrays are pointers of one type, to memory of one shape. */
bool can_swap(const Writer *w);
/* Declares `name` as a pointer to this array's data. */
const char *pointer_declaration(Writer *w, const Array *array, const char *name);
/* What the array needs at file scope; may be empty. */
const char *file_declaration(Writer *w, const Array *array);
const char *parameter_declaration(Writer *w, const Array *array);
const char *shape_annotation(Writer *w, const Array *array);
/* An expression that fills the array and gives the kernel's argument. */
const char *input_expression(Writer *w, const Array *array, bool compared);
