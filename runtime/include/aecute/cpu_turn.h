/* Moves some columns of a few rows to a buffer that has one vector for each column, and back. */
#ifndef AECUTE_CPU_TURN_H
#define AECUTE_CPU_TURN_H

#include <aecute/scalar.h>

/* `rows` is the first element of the first row, and `pitch` is in bytes. The buffer has room for a whole square,
 * however few the columns. What lies `ahead` bytes further on is prefetched. */
typedef void AeTurn(void *buffer, void *rows, ae_index pitch, ae_index columns, ae_index ahead);

/* By the bits of an element and the number of rows. Those that fill 32 bytes need AVX2, and the others AVX-512. */
AeTurn ae_turn_in32x8, ae_turn_in32x16, ae_turn_in64x4, ae_turn_in64x8;
AeTurn ae_turn_out32x8, ae_turn_out32x16, ae_turn_out64x4, ae_turn_out64x8;

#endif
