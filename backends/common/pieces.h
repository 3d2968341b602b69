/* Small statements from which the vectorisers build their code. */
#pragma once

#include "aecute/ir/stmt.h"
#include "aecute/model/array.h"

/* Appends a canonical loop, and returns its body. */
Stmt *append_loop(Stmt *into, Expr *counter, Expr *first, Expr *end);
Stmt *append_strided_loop(Stmt *into, Expr *counter, Expr *first, Expr *end, int64_t stride);
Stmt *append_branch(Stmt *into, Expr *condition);
Expr *new_counter(Ir *ir, const char *name);
/* Declares a local array. */
Variable *append_buffer(Stmt *into, const char *name, const Type *element, int64_t count);
Expr *buffer_at(const Variable *buffer, Expr *index);
/* For a buffer that must count as distinct from the stage's arrays. */
const Array *buffer_as_array(Variable *buffer);
Expr *array_at(const Array *array, Expr *index);
/* The variables that `before` gives values and `later` uses; NULL if they are too many to wait in buffers, or no
 * numbers that lanes hold. */
GPtrArray *numbers_handed_on(Ir *ir, const Stmt *before, const Stmt *later);
/* Appends `target = target op value`. */
void append_update(Stmt *into, Op op, Expr *target, Expr *value);
/* Says how many lanes the vectors of a block have, and how many bytes the widest of them. */
Stmt *vector_shape(Ir *ir, int lanes, int widest);
