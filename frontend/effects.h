/* What lowered statements do, and the edits to blocks that depend on it. */
#pragma once

#include "aecute/ir/stmt.h"

Stmt *block_at(const Stmt *block, guint index);
/* NULL if it is empty. */
Stmt *block_last(const Stmt *block);
void block_insert(Stmt *block, guint index, Stmt *stmt);
void block_insert_all(Stmt *block, guint index, const Stmt *statements);
/* Removes the statements from `first` up to `end`, and returns them as a block. */
Stmt *block_take(Ir *ir, Stmt *block, guint first, guint end);

/* Whether running `stmt` may change the value of `expr`. */
bool stmt_affects(const Stmt *stmt, const Expr *expr);
bool stmt_assigns(const Stmt *stmt, const Variable *variable);
bool stmt_mentions(const Stmt *stmt, const Variable *variable);
/* Whether it changes anything but what it declares. */
bool stmt_has_effects(Ir *ir, const Stmt *stmt);

/* If `prelude` only names values, returns `expr` written without those names. Else, or if that is large, NULL. */
Expr *without_prelude(const Stmt *prelude, Expr *expr);
/* Moves to the end of `to` those of the block's own declarations that `users` mentions, or all if it is NULL. Their
 * initial values stay as assignments. Objects of run-time size stay too: C lets no jump enter their scope. */
void hoist_declarations(Ir *ir, Stmt *block, Stmt *to, const Stmt *users);
bool declares_run_time_object(const Stmt *stmt);
