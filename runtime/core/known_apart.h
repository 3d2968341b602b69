/* Remembers arrays with tables of rows that have passed the overlap test. Comparing their rows with those of last time
 * takes a small part of the time that sorting them does. */
#pragma once

#include <aecute/core.h>

#include <stdbool.h>

typedef struct AeKnownApart KnownApart;

/* The kernel's, which no other thread can use until it is put back. NULL if there is no memory. */
KnownApart *ae_known_apart_take(AeLaunch *launch);
void ae_known_apart_put_back(AeLaunch *launch, KnownApart *known);

/* Whether these very arrays, with the same rows, have been kept. Their tables must be readable. */
bool ae_known_apart_has(KnownApart *known, const AeArray *const *arrays, int count);
/* Keeps those that were last asked about, perhaps in place of older ones. */
void ae_known_apart_keep(KnownApart *known);
