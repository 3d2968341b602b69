/* The three PE programs. Each has one parameter, an int: how many values it handles. */
#ifndef PROGRAMS_H
#define PROGRAMS_H

#include <aecute/pe.h>

/* Sends 3 * i - 5 for each i on "out". */
extern const AeProgram maker;
/* Receives all the values on "in" into the symbol "values", and then sends their squares on "out". */
extern const AeProgram squarer;
/* Receives values on "in" into "values", and counts them in "received". */
extern const AeProgram collector;

#endif
