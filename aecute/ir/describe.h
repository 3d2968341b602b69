/* Trees as a user would write them, for messages and dumps. Conversions are left out, so this is not for compilers. */
#pragma once

#include "aecute/ir/stmt.h"

const char *describe_expr(const Expr *expr);
/* The array of an access, without its subscripts: "in", "img->px", "points[].x". */
const char *describe_array(const Expr *access);
/* The same without the members of its elements: "points" for "points[].x". */
const char *describe_whole_array(Ir *ir, const char *array);
const char *describe_stmt(Ir *ir, const Stmt *stmt);

/* Unless an equal one is there. */
void add_text(GPtrArray *texts, const char *text);
const char *join_texts(Ir *ir, const GPtrArray *texts, const char *separator);
