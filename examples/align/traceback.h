/* The alignment that ends in a hit. */
#pragma once

#include "scheme.h"

/* Prints its CIGAR: M pairs two letters, I takes one from the query alone, and D from the reference alone. */
void print_cigar(const Scheme *scheme, const char *query, const char *ref, Hit hit);
