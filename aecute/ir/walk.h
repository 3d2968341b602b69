/* Searching and rewriting trees. */
#pragma once

#include "aecute/ir/stmt.h"

/* NULL-terminated and parents first; the caller frees them. A stage's statements are not entered. */
Stmt **stmt_descendants(const Stmt *root);
Expr **stmt_expressions(const Stmt *root);
Expr **expr_parts(const Expr *root);
/* Each includes the root. */
#define FOR_EACH_STMT(name, stmt) FOR_EACH_OWNED(Stmt, name, stmt_descendants(stmt))
#define FOR_EACH_EXPR(name, stmt) FOR_EACH_OWNED(Expr, name, stmt_expressions(stmt))
#define FOR_EACH_PART(name, expr) FOR_EACH_OWNED(Expr, name, expr_parts(expr))

/* The blocks directly within a statement; of a block, itself. */
Stmt **stmt_blocks(const Stmt *stmt);
#define FOR_EACH_BLOCK(name, stmt) FOR_EACH_OWNED(Stmt, name, stmt_blocks(stmt))

/* Where a statement itself, not its body, holds expressions. */
Expr ***stmt_slots(const Stmt *stmt);
#define FOR_EACH_SLOT(name, stmt) FOR_EACH_OWNED(Expr *, name, stmt_slots(stmt))

bool expr_uses(const Expr *expr, const Variable *variable);
/* `variables` is a set. */
bool expr_uses_any(const Expr *expr, GHashTable *variables);
bool expr_contains(const Expr *expr, ExprKind kind);
/* Whether evaluating it where the source does not could fault or stop the program. */
bool expr_may_trap(const Expr *expr);
bool stmt_contains(const Stmt *stmt, StmtKind kind);
bool stmt_has_loop(const Stmt *stmt);
/* How often the value of `variable` is read. */
int stmt_reads(const Stmt *stmt, const Variable *variable);
/* The set of variables that are declared or assigned within, counters included. */
GHashTable *stmt_changed(Ir *ir, const Stmt *stmt);
/* In order of appearance, the variables declared outside that are mentioned within; or that are assigned within. */
GPtrArray *stmt_free_variables(Ir *ir, const Stmt *stmt);
GPtrArray *stmt_assigned_variables(Ir *ir, const Stmt *stmt);

/* Returns the replacement for a node whose operands are already rewritten, or the node. */
typedef Expr *Rewriter(Expr *expr, void *context);
Expr *expr_rewrite(Expr *expr, Rewriter *rewriter, void *context);
/* In place; the targets of assignments too. */
void stmt_rewrite(Stmt *stmt, Rewriter *rewriter, void *context);

/* `values` maps Variable to Expr. Where a variable is assigned, its replacement must be a variable. */
Expr *expr_substitute(Expr *expr, GHashTable *values);
void stmt_substitute(Stmt *stmt, GHashTable *values);
Expr *expr_replace(Expr *expr, Variable *variable, Expr *value);
void stmt_replace(Stmt *stmt, Variable *variable, Expr *value);
/* The same for every expression that equals `old`. */
void stmt_exchange(Stmt *stmt, Expr *old, Expr *replacement);

/* A deep copy, with new variables for those that it declares. */
Stmt *stmt_copy(Ir *ir, const Stmt *stmt);
/* The same, keeping the variables: for a copy that goes into another scope. */
Stmt *stmt_duplicate(Ir *ir, const Stmt *stmt);
/* Takes out of every block the statements for which `unwanted` holds. */
void stmt_remove(Stmt *stmt, bool unwanted(const Stmt *stmt, void *context), void *context);
void stmt_remove_kind(Stmt *stmt, StmtKind kind);
