/* The loads and stores of a resident control. The first use of an address asks the host where it lies. If that is in a
 * field, its owner tells the others the value, and every PE that holds the element stores to it; otherwise all PEs keep
 * the value, and the host gets it when the cell is given up. So a loop that returns to the same places has no traffic
 * with the host. */
#include "resident.h"

#include <string.h>

static bool is_first(const AeResident *resident)
{
    return resident->pe->x == 0 && resident->pe->y == 0;
}

static void request(const AeResident *resident, int kind, Cell *cell)
{
    ae_send_control(resident->pe, SOCKET_HOST, 2U * cell->bytes + (uint32_t)kind);
    ae_send_block(resident->pe, SOCKET_HOST, AE_BYTES, ae_run(&cell->address, sizeof cell->address));
}

static void release(const AeResident *resident, Cell *cell)
{
    if (cell->bytes && cell->dirty && is_first(resident)) {
        request(resident, REQUEST_WRITE_BACK, cell);
        ae_send_block(resident->pe, SOCKET_HOST, AE_BYTES, ae_run(cell->value, cell->bytes));
    }
    *cell = (Cell){0};
}

void ae_resident_flush(AeResident *resident)
{
    for (int i = 0; i < resident->stay->cell_capacity; i++)
        release(resident, &resident->cells[i]);
}

static void find_copy(const AeResident *resident, Cell *cell, const int32_t *index)
{
    const Field *field = resident->stay->fields[cell->field];
    const Holding *holding = &resident->holdings[cell->field];
    ae_index offsets[FIELD_RANK] = {0}, position = 0;
    for (int d = 0; d < field->kept.array.rank; d++) {
        offsets[d] = field->kept.box[d].first + index[d] - holding->first[d];
        ae_charge(resident->pe, AE_INTEGER_MULTIPLY + 9LL * AE_SCALAR);
        if (offsets[d] < 0 || offsets[d] >= holding->length[d])
            return;
        position += offsets[d] * holding->pitch[d];
    }
    cell->copy = holding->data + position * cell->bytes;
    cell->owned = true;
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        int d = field->dimension[axis];
        Piece owned = d == NONE ? (Piece){0} : word_piece(resident->words[axis][field->word[axis] + OWNED_PIECE]);
        cell->owned &= d == NONE ? resident->position[axis] == 0
                                 : offsets[d] >= owned.offset && offsets[d] < owned.offset + owned.length;
    }
}

static void locate(AeResident *resident, Cell *cell)
{
    Location location = {0};
    if (is_first(resident)) {
        request(resident, REQUEST_LOCATION, cell);
        ae_receive_block(resident->pe, SOCKET_HOST, AE_BYTES, ae_run(&location, sizeof location));
    }
    ae_broadcast(resident->pe, &resident->stay->mesh, ae_run(&location, sizeof location));
    if (!location.loadable)
        ae_resident_give_up(resident);
    cell->field = location.field;
    cell->storable = location.storable;
    if (cell->field == NONE)
        memcpy(cell->value, location.value, cell->bytes);
    else
        find_copy(resident, cell, location.index);
}

/* Takes the place of any cell that it overlaps, or else of the one that was used longest ago. */
static Cell *add_cell(AeResident *resident, uintptr_t address, int bytes)
{
    Cell *oldest = resident->cells;
    for (Cell *cell = resident->cells; cell < resident->cells + resident->stay->cell_capacity; cell++) {
        if (cell->address < address + (uintptr_t)bytes && address < cell->address + cell->bytes)
            release(resident, cell);
        oldest = cell->last_use < oldest->last_use ? cell : oldest;
        ae_charge(resident->pe, 8LL * AE_SCALAR);
    }
    release(resident, oldest);
    *oldest = (Cell){.address = address, .bytes = (uint8_t)bytes};
    locate(resident, oldest);
    return oldest;
}

/* A loop comes back to its cells in the order in which it made them, so the search starts after the last one found. */
static Cell *find_cell(AeResident *resident, const void *address, int bytes)
{
    int capacity = resident->stay->cell_capacity;
    Cell *cell = NULL;
    for (int i = 0; i < capacity && !cell; i++) {
        Cell *tried = &resident->cells[(resident->next_cell + i) % capacity];
        cell = tried->address == (uintptr_t)address && tried->bytes == bytes ? tried : NULL;
        ae_charge(resident->pe, 3LL * AE_SCALAR);
    }
    cell = cell ? cell : add_cell(resident, (uintptr_t)address, bytes);
    resident->next_cell = (int)(cell - resident->cells) + 1;
    cell->last_use = ++resident->cell_uses;
    ae_charge(resident->pe, 8LL * AE_SCALAR);
    return cell;
}

static void fetch_from_owner(const AeResident *resident, Cell *cell)
{
    char spare[LARGEST_CELL];
    AeBlock value = ae_run(memset(cell->value, 0, sizeof cell->value), cell->bytes);
    if (cell->owned)
        memcpy(cell->value, cell->copy, cell->bytes);
    ae_reduce(resident->pe, &resident->stay->mesh, value, spare, NULL, NULL);
    ae_broadcast(resident->pe, &resident->stay->mesh, value);
    cell->version = resident->holdings[cell->field].version;
}

void *ae_resident_load(AeResident *resident, const void *address, void *value, int bytes, bool apart)
{
    Cell *cell = find_cell(resident, address, bytes);
    if (cell->field != NONE && apart && (resident->stay->fields[cell->field]->kept.array.flags & AE_ARRAY_WRITTEN))
        ae_resident_give_up(resident);
    if (cell->field != NONE && cell->version != resident->holdings[cell->field].version)
        fetch_from_owner(resident, cell);
    return memcpy(value, cell->value, (size_t)bytes);
}

void ae_resident_store(AeResident *resident, const void *address, const void *value, int bytes)
{
    Cell *cell = find_cell(resident, address, bytes);
    if (!cell->storable)
        ae_resident_give_up(resident);
    memcpy(cell->value, value, (size_t)bytes);
    cell->dirty = true;
    if (cell->field != NONE) /* A ghost of the element is not a copy that this PE knows of. */
        cell->version = resident->holdings[cell->field].version += resident->stay->fields[cell->field]->has_ghosts;
    if (cell->copy)
        memcpy(cell->copy, value, (size_t)bytes);
}
