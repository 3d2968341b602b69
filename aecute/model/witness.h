/* One concrete point of a set, in the user's names. */
#pragma once

#include "aecute/model/claims.h"

typedef struct {
    const char *iteration; /* "i = 2, j = 0" */
    const char *earlier;   /* the same for the primed iteration, if it was asked for */
    const char *inputs;    /* " (with n = 5)", or "" */
    int64_t element[MAX_RANK];
    isl_set *sizes; /* the values of the constant symbols; owned by the arena */
} Witness;

/* Small values are preferred, and positive sizes. False if none was found. */
bool find_witness(Model *model, const Iteration *iteration, __isl_keep isl_set *set, bool with_earlier,
                  Witness *witness);
/* The access with the witness's element for its subscripts: "in[3][0]". */
const char *describe_element(const Prover *prover, const Access *access, const Witness *witness);
/* The access as the user writes it, flat where it was, with these indices for the model's dimensions. */
Expr *with_indices(const Prover *prover, const Expr *access, Expr *const *indices);
