/* How alignments are scored. Every error ends the program with a message that names its cause. */
#pragma once

#include "align.h"
#include "sequences.h"

#include <stdbool.h>

enum { MAX_SCORE = 1000000 }; /* the magnitude of any one score or cost */

typedef struct {
    Scoring scoring;
    const char *matrix_path;      /* or NULL */
    int matrix[LETTERS][LETTERS]; /* the file's, or else made of `match` and `mismatch` */
    bool known[LETTERS];          /* the letters that the matrix can score */
    int highest;                  /* in the matrix, and at least 0 */
} Scheme;

/* Fills in the rest from `scoring` and `matrix_path`. */
void scheme_complete(Scheme *scheme);
/* That all their letters can be scored, and that no score can overflow. */
void scheme_check(const Scheme *scheme, const Sequences *queries, const Sequences *refs);

/* False unless all of `text` is a whole number from `least` to MAX_SCORE. */
bool parse_score(const char *text, int least, int *score);
