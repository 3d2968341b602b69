/* What a PE keeps during a stay. */
#pragma once

#include "stay.h"

/* Its part of a field. */
typedef struct {
    char *data;
    bool *stored;
    ae_index first[FIELD_RANK];
    ae_index pitch[FIELD_RANK];
    int32_t length[FIELD_RANK];
    uint32_t version; /* counts the stages that have written the field, on any PE */
} Holding;

/* What it knows of a use. */
typedef struct {
    ae_index origin;  /* of the view */
    uint32_t version; /* of the field, when its halo was last completed */
} Reading;

/* The host's answer about an address. */
typedef struct {
    int16_t field; /* or NONE: the host's memory is the only copy */
    bool loadable, storable;
    union {
        char value[LARGEST_CELL];
        int32_t index[FIELD_RANK]; /* from the first of the field's box */
    };
} Location;

/* A place in memory that the control uses. Every PE has the same cells, so all agree on when to communicate. */
typedef struct {
    uintptr_t address;
    char *copy; /* in the PE's part of the field, if it holds the element */
    char value[LARGEST_CELL];
    uint32_t version; /* of the field, when the value was right */
    uint32_t last_use;
    int16_t field;
    uint8_t bytes; /* 0 if the cell is free */
    bool owned, storable, dirty;
} Cell;

/* A control wavelet holds twice the cell's bytes, plus one of these. The address follows, and to write back, the value.
 */
enum { REQUEST_LOCATION, REQUEST_WRITE_BACK };

struct AeResident {
    AePe *pe;
    const Stay *stay;
    int position[FABRIC_AXES];
    const Word *words[FABRIC_AXES], *keys;
    Outcome *outcome;
    Holding *holdings;
    Reading *readings;
    AeView *views;
    char *partials;
    Cell *cells;
    int next_cell;
    uint32_t cell_uses;
};

static inline int field_number(const Stay *stay, const Field *field)
{
    int number = 0;
    while (stay->fields[number] != field)
        number++;
    return number;
}

/* resident.c: for each of the SHIFTS along an axis. */
void ae_shift_sockets(const AeResident *resident, int axis, int sockets[SHIFTS]);
/* relays.c: the ghosts of dimension `d` that the use reads, as far as the patch goes in the others. `axis` may be NONE.
 */
void ae_refresh_ghosts(const AeResident *resident, const Use *use, int axis, int d, const Patch *patch);
/* cells.c: tells the host of all the control's stores. */
void ae_resident_flush(AeResident *resident);
