/* The model's symbols, and the operations on sets that depend on what they stand for. */
#pragma once

#include "aecute/model/model.h"

/* Where a condition comes out one way. */
typedef struct {
    bool found, exact;
    isl_set *where;
} Outcome;

/* What the model knows of a variable that its block declares. */
typedef struct {
    Site site;
    int depth; /* as for a symbol */
    Symbol *counter;
    isl_pw_aff *value;
    Outcome outcomes[2][2]; /* of a bool: by outcome, and by whether data takes part */
} Declared;

Declared *symbols_declare(Model *model, Variable *variable, const Site *site);
Symbol *symbol_for_counter(Model *model, Expr *counter, int depth);
/* The symbol that stands for `expr` at a site, the same wherever it certainly has the same value. */
Symbol *symbol_for(Model *model, Expr *expr, const Site *site);
/* Whether it can be evaluated at the top of the body of `loop`, from counters and from what lies outside the block. */
bool symbol_is_fixed_in(const Model *model, const Symbol *symbol, const Loop *loop);
/* As a function; defined only within the range of its type, where that is narrow or unsigned. */
__isl_give isl_pw_aff *symbol_value(const Symbol *symbol);
__isl_give isl_pw_aff *symbol_primed_value(const Symbol *symbol);
__isl_give isl_pw_aff *constant_value(const Model *model, int64_t value);
/* Where `value` is within the range of `type`. */
__isl_give isl_set *within_type(__isl_take isl_pw_aff *value, const Type *type);

/* NULL for a parameter that the set does not constrain. */
Symbol *set_symbol(__isl_keep isl_set *set, int position);
int set_symbol_count(__isl_keep isl_set *set);
bool set_is_primed(__isl_keep isl_set *set, int position);
/* Adds what the types of its symbols imply. */
__isl_give isl_set *set_with_ranges(const Model *model, __isl_take isl_set *set);
/* The same for a second iteration: renames the symbols of at least this depth. */
__isl_give isl_set *set_primed(__isl_take isl_set *set, int depth);
/* For some values of the symbols of at least this depth, primed or not; and of all data symbols, unless they are kept.
 */
__isl_give isl_set *set_projected(__isl_take isl_set *set, int depth, bool keep_data);
__isl_give isl_set *set_without_primed(__isl_take isl_set *set);
/* The greatest depth among its data symbols, or -1. */
int set_data_depth(__isl_keep isl_set *set);
