/* The host's end of a resident control's loads and stores. */
#include "resident.h"

#include "runtime/core/footprint.h"
#include "runtime/fabric/target/peek.h"

#include <string.h>

typedef enum { MISSES, IS_ELEMENT, STRADDLES } Meeting;

static Meeting meet_box(const AeArray *array, const void *base, uintptr_t address, int bytes, ae_index *index)
{
    Hull hull;
    ae_index offset = (ae_index)(address - (uintptr_t)base);
    if (ae_array_hull(array, &hull) != HULL_FOUND || offset + bytes <= hull.begin || offset >= hull.end)
        return MISSES;
    if (!ae_array_nests(array))
        return STRADDLES;
    offset -= hull.begin;
    if (bytes == array->bytes && ae_array_locate(array, offset, index))
        return IS_ELEMENT;
    for (ae_index start = offset - array->bytes + 1; start < offset + bytes; start++)
        if (ae_array_locate(array, start, index))
            return STRADDLES;
    return MISSES;
}

/* Rows of a table that is only read may repeat, so several meetings count as a straddle. */
static Meeting meet(const AeArray *array, uintptr_t address, int bytes, ae_index *index)
{
    if (!array->table)
        return meet_box(array, array->base, address, bytes, index);
    AeSpan rows = spans_met((AeSpan){array->dimensions->first, array->dimensions->last},
                            (AeSpan){array->table->dimensions->first, array->table->dimensions->last});
    Meeting found = MISSES;
    for (ae_index row = rows.first; row <= rows.last; row++) {
        ae_index within[FIELD_RANK] = {row};
        Meeting meeting = meet_box(array, ae_row_base(array, row), address, bytes, within);
        if (meeting == MISSES)
            continue;
        found = found == MISSES ? meeting : STRADDLES;
        memcpy(index, within, sizeof within);
    }
    return found;
}

/* A store must reach every copy of the place, so it may have only one, and no table of rows may change. */
static Location locate(const Stay *stay, uintptr_t address, int bytes)
{
    Location location = {.field = NONE, .loadable = true, .storable = true};
    for (int i = 0; i < stay->field_count; i++) {
        const KeptArray *kept = &stay->fields[i]->kept;
        ae_index index[FIELD_RANK] = {0};
        if (kept->array.table && meet(&kept->table, address, bytes, index) != MISSES)
            location.storable = false;
        Meeting meeting = meet(&kept->array, address, bytes, index);
        if (meeting == MISSES)
            continue;
        if (meeting == STRADDLES || location.field != NONE)
            location.storable = false;
        if (meeting == STRADDLES) {
            location.loadable &= !(kept->array.flags & AE_ARRAY_WRITTEN) && !stay->fields[i]->has_cells;
            stay->fields[i]->straddled = true;
            continue;
        }
        location.field = (int16_t)i;
        location.storable &= !stay->fields[i]->straddled;
        stay->fields[i]->has_cells = true;
        for (int d = 0; d < kept->array.rank; d++)
            location.index[d] = (int32_t)(index[d] - kept->box[d].first);
    }
    return location;
}

static void write_back(AePe *host, Stay *stay, const Location *location, uintptr_t address, int bytes)
{
    char value[LARGEST_CELL];
    ae_receive_block(host, 0, AE_BYTES, ae_run(value, (size_t)bytes));
    if (location->field == NONE) {
        ae_store_bytes(&stay->stores, (char *)address, value, (size_t)bytes);
        return;
    }
    Note *note = stay_allocate(stay, 1, sizeof *note);
    *note = (Note){.next = stay->notes, stay->fields[location->field]};
    for (int d = 0; d < note->field->kept.array.rank; d++)
        note->box[d].first = note->box[d].last = note->field->kept.box[d].first + location->index[d];
    stay->notes = note;
}

static void answer(AePe *host, AeWavelet request)
{
    Stay *stay = *(Stay *const *)host->parameters;
    uintptr_t address = 0;
    int bytes = (int)request.bits / 2;
    ae_receive_block(host, 0, AE_BYTES, ae_run(&address, sizeof address));
    Location location = locate(stay, address, bytes);
    if (request.bits % 2 == REQUEST_WRITE_BACK) {
        write_back(host, stay, &location, address, bytes);
        return;
    }
    if (location.field == NONE)
        ae_peek_bytes(&(Peeker){0}, location.value, (const void *)address, (size_t)bytes);
    ae_send_block(host, 0, AE_BYTES, ae_run(&location, sizeof location));
}

static void serve(AePe *host)
{
    ae_serve(host, 0, answer);
}

static const AeSocket server_socket = {"host", AE_RECEIVES_AND_SENDS};
const AeProgram ae_cell_server = {"cell server", serve, &server_socket, 1};
