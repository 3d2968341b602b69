/* Labels and jumps, which stand in the IR only while a function is being lowered. Until then blocks hold no blocks. */
#pragma once

#include "aecute/ir/stmt.h"

typedef struct {
    int jumps;
    bool is_free; /* jumps to it may go backward, or enter statements */
} Label;

Label *label_new(Ir *ir);
Stmt *stmt_label(Ir *ir, Label *label);
Stmt *stmt_jump(Ir *ir, Label *label);
/* NULL if `stmt` is something else. */
Label *stmt_placed_label(const Stmt *stmt);
Label *stmt_jump_target(const Stmt *stmt);
void jump_redirect(Stmt *jump, Label *label);
bool stmt_has_jumps_or_labels(const Stmt *stmt);
bool has_free_labels(const Stmt *stmt);
int count_jumps(const Stmt *stmt, const Label *label);
bool block_ends_with_jump(const Stmt *block);
/* A bool, false at first, declared at `index` of the block. */
Expr *declare_flag(Ir *ir, Stmt *block, guint index, const char *name);

/* Replaces every jump by structured control. The block holds the labels of all its jumps. */
void resolve_jumps(Ir *ir, Stmt *block);
/* The first half of that: afterwards each jump goes forward, to a label in a block that encloses it. */
void untangle_jumps(Ir *ir, Stmt *root);
