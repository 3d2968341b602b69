/* Copies between the user's arrays and dense views. A view holds the elements of the box `held`. */
#pragma once

#include "mesh.h"

/* The stores into the user's memory, which can be taken back if they are logged. */
typedef struct {
    bool logged;
    struct Undo *newest;
} Stores;

/* Which elements of an array a stage uses. */
typedef struct {
    const AeRegion *region; /* may be NULL */
    const void *inputs;
    const AeTile *band;
} Usage;

/* These move `part` of the view, and return how many bytes that is. Unless `usage` tells which exist, the elements are
 * peeked at. With `stored`, only those that it marks are written; those of a summed array are added. */
size_t ae_gather(const AeArray *array, const AeSpan *held, const AeSpan *part, char *view, Usage usage);
size_t ae_scatter(Stores *stores, const AeArray *array, const AeSpan *held, const AeSpan *part, const char *view,
                  const bool *stored);
void ae_store_element(Stores *stores, const AeArray *array, char *address, const char *value);
void ae_store_bytes(Stores *stores, char *address, const char *value, size_t bytes);
/* How many bytes a store changes of each `*part` of an element, which comes as the whole and may be made smaller. */
size_t ae_significant_bytes(const AeArray *array, size_t *part);
/* Ends the log, after taking its stores back or not. */
void ae_stores_end(Stores *stores, bool take_back);
/* In wrapping arithmetic, since the element need not exist. */
char *ae_element_address(const AeArray *array, const ae_index *index);
