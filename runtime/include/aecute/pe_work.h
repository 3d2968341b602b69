/* A PE's memory and clock. Generated code includes this before the user's text, so it needs no header of the C library.
 */
#pragma once

#include <aecute/fabric_model.h>

typedef struct {
    __UINT64_TYPE__ cycle; /* the PE's timestamp counter */
    int x, y;
    const void *parameters;
} AePe;

void *ae_symbol(AePe *pe, const char *symbol);
/* Taken from the memory that the symbols leave. It lasts until it is released or the program ends. */
void *ae_reserve(AePe *pe, __SIZE_TYPE__ bytes);
/* Releases `memory` and all that was allocated after it. */
void ae_release(AePe *pe, void *memory);

/* Native code takes no modelled time, so a program says what it does, in the terms of <aecute/fabric_model.h>. Sends
 * and receives charge for themselves. */
static inline void ae_charge(AePe *pe, long long cycles)
{
    pe->cycle += (__UINT64_TYPE__)cycles;
}

static inline void ae_charge_vector(AePe *pe, long long elements, int width)
{
    ae_charge(pe, AE_VECTOR_SETUP + (elements + width - 1) / width);
}
