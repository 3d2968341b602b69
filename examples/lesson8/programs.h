/* The three PE programs. Each has the socket "row", and one parameter, an int: the length of the query. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <aecute/pe.h>

/* Bases are int16_t: 1 to 4, or this, which matches nothing. */
enum { NO_BASE = 0 };

/* Starts each row with a score of 0 and that row's base, from the symbol "query". */
extern const AeProgram left_moat;
/* Computes the column of the symbol "base". It leaves each row's score in "scores", an int16_t, and the cycle at which
 * it finished the row in "cycles", a uint32_t. */
extern const AeProgram column;
/* Absorbs what leaves the last column. */
extern const AeProgram right_moat;

#endif
