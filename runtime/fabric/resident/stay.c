/* Runs a stay: plans it, loads each PE with what it owns, and at the end writes back what was stored. */
#include "stay.h"

#include "runtime/core/json.h"
#include "runtime/fabric/target/report.h"

#include <stdarg.h>
#include <string.h>

/* With three buffers that rotate, each place in the code has three cells. */
enum { CELLS_FOR_A_PLACE = 3, MOST_CELLS = 64 };

/* What the copies of one symbol need. */
typedef struct {
    Stay *stay;
    const Field *field;
    int axis;
    void *state;
    Outcome outcome;
} Transfer;

bool ae_stay_refuse(Stay *stay, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!stay->refusal[0])
        vsnprintf(stay->refusal, sizeof stay->refusal, format, arguments);
    va_end(arguments);
    return false;
}

static void measure(Stay *stay)
{
    for (int i = 0; i < stay->phase_count; i++) {
        Phase *phase = stay->phases[i];
        const AeFabricStage *stage = phase->cue.stage;
        phase->key_word = stay->key_words;
        stay->key_words += phase->cue.key_length;
        stay->most_regions = (int)ae_max(stay->most_regions, stage->region_count);
        stay->most_totals_bytes = (int)ae_max(stay->most_totals_bytes, stage->totals_bytes);
    }
    stay->cell_capacity = (int)ae_min((ae_index)CELLS_FOR_A_PLACE * stay->residence->cell_count, MOST_CELLS);
}

static bool lay_out(Stay *stay, bool folded)
{
    if (!ae_stay_align(stay, folded))
        return false;
    ae_stay_add_ghosts(stay);
    if (ae_stay_plan_halos(stay)) {
        stay->refusal[0] = '\0';
        return true;
    }
    ae_stay_remove_ghosts(stay);
    return false;
}

/* A stage that runs along whole rows may suit the others only if they are cut into rows too. */
static bool plan(Stay *stay, const void *state)
{
    if (!ae_stay_rehearse(stay, state) || !ae_stay_find_fields(stay))
        return false;
    measure(stay);
    return lay_out(stay, false) || (!stay->folded && lay_out(stay, true));
}

/* Returns the elements that the PE holds. */
static size_t find_boxes(const Stay *stay, const Field *field, int x, int y, AeSpan *held, AeSpan *owned)
{
    for (int d = 0; d < FIELD_RANK; d++)
        held[d] = owned[d] = d < field->kept.array.rank ? field->extent[d] : (AeSpan){0, 0};
    bool owns = true;
    for (int axis = 0; axis < FABRIC_AXES; axis++) {
        int position = position_of(stay, axis, x, y), d = field->dimension[axis];
        owns &= d != NONE || position == 0;
        if (d != NONE) {
            held[d] = field->held[axis][position];
            owned[d] = owned_span(field, axis, position);
        }
    }
    owned[0] = owns ? owned[0] : (AeSpan){0, -1};
    size_t elements = 1;
    for (int d = 0; d < FIELD_RANK; d++)
        elements *= (size_t)span_length(held[d]);
    return elements;
}

static void place(Stay *stay, Stay *const *server_parameters)
{
    AeFabric *fabric = stay->device->fabric;
    Mesh *mesh = &stay->mesh;
    mesh->server = stay->cell_capacity ? &ae_cell_server : NULL;
    mesh->server_parameters = server_parameters;
    mesh->reduces |= mesh->server != NULL;
    for (int i = 0; i < stay->phase_count; i++)
        mesh->reduces |= stay->phases[i]->cue.stage->merge != NULL;
    ae_mesh_place(fabric, mesh, stay->residence->name, ae_resident_main, stay);
    AeRectangle all = mesh_rectangle(mesh);
    ae_fabric_symbol(fabric, all, COMMON, outcome_offset(stay) + sizeof(Outcome));
    for (int axis = 0; axis < FABRIC_AXES; axis++)
        ae_fabric_symbol(fabric, all, TABLE(axis), (size_t)stay->word_count[axis] * sizeof(Word));
    for (int pe = 0; pe < mesh->count; pe++)
        for (int i = 0; i < stay->field_count; i++) {
            const Field *field = stay->fields[i];
            AeSpan held[FIELD_RANK], owned[FIELD_RANK];
            AeRectangle where = {pe % mesh->width, pe / mesh->width, 1, 1};
            size_t elements = find_boxes(stay, field, where.x, where.y, held, owned);
            ae_fabric_symbol(fabric, where, field->symbol, elements * (field->kept.array.bytes + field->marked));
        }
}

static size_t load_common(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)x, (void)y, (void)bytes;
    const Transfer *transfer = context;
    const Stay *stay = transfer->stay;
    for (int i = 0; i < stay->phase_count; i++) {
        const Phase *phase = stay->phases[i];
        memcpy((Word *)memory + phase->key_word, phase->cue.key, (size_t)phase->cue.key_length * sizeof(Word));
    }
    memcpy((char *)memory + state_offset(stay), transfer->state, (size_t)stay->residence->state_bytes);
    return outcome_offset(stay);
}

static size_t load_table(int x, int y, void *memory, size_t bytes, void *context)
{
    const Transfer *transfer = context;
    if (position_of(transfer->stay, 1 - transfer->axis, x, y) > 0)
        return 0;
    ae_stay_write_table(transfer->stay, transfer->axis, position_of(transfer->stay, transfer->axis, x, y), memory);
    return bytes;
}

/* False if they have nothing in common. */
static bool meet_boxes(const Field *field, const AeSpan *owned, const AeSpan *box, AeSpan *part)
{
    bool any = !span_is_empty(owned[0]);
    for (int d = 0; d < field->kept.array.rank; d++) {
        part[d] = spans_met(spans_met(owned[d], box[d]), (AeSpan){field->kept.box[d].first, field->kept.box[d].last});
        any &= !span_is_empty(part[d]);
    }
    return any;
}

/* A control that loads may do so anywhere. */
static size_t load_field(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)bytes;
    const Transfer *transfer = context;
    const Field *field = transfer->field;
    AeSpan held[FIELD_RANK], owned[FIELD_RANK], part[FIELD_RANK];
    find_boxes(transfer->stay, field, x, y, held, owned);
    if (!meet_boxes(field, owned, transfer->stay->residence->loads ? owned : field->read, part))
        return 0;
    return ae_gather(&field->kept.array, held, part, memory, (Usage){0});
}

static void load(Transfer *transfer)
{
    const Stay *stay = transfer->stay;
    AeFabric *fabric = stay->device->fabric;
    AeRectangle all = mesh_rectangle(&stay->mesh);
    ae_fabric_load_with(fabric, (AeRectangle){0, 0, 1, 1}, COMMON, load_common, transfer);
    for (transfer->axis = 0; transfer->axis < FABRIC_AXES; transfer->axis++)
        ae_fabric_load_with(fabric, all, TABLE(transfer->axis), load_table, transfer);
    for (int i = 0; i < stay->field_count; i++) {
        transfer->field = stay->fields[i];
        if (stay->residence->loads || (transfer->field->kept.array.flags & AE_ARRAY_READ))
            ae_fabric_load_with(fabric, all, transfer->field->symbol, load_field, transfer);
    }
}

static size_t read_common(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)x, (void)y;
    Transfer *transfer = context;
    const Stay *stay = transfer->stay;
    memcpy(&transfer->outcome, (char *)memory + outcome_offset(stay), sizeof(Outcome));
    if (transfer->outcome.finished)
        memcpy(transfer->state, (char *)memory + state_offset(stay), (size_t)stay->residence->state_bytes);
    return bytes - state_offset(stay);
}

static bool box_contains(const Field *field, const AeSpan *outer, const AeSpan *inner)
{
    for (int d = 0; d < field->kept.array.rank; d++)
        if (inner[d].first < outer[d].first || inner[d].last > outer[d].last)
            return false;
    return true;
}

/* Notes the boxes that the phases which have run stored whole, beside the elements that the control stored. */
static void note_whole_stores(Stay *stay, const Outcome *outcome)
{
    for (int i = 0; i < stay->phase_count; i++)
        FOR_EACH_USE (use, stay->phases[i]) {
            if (!(outcome->has_run[i / 32] >> i % 32 & 1) || !use_is(use, AE_REGION_WRITTEN) ||
                use_is(use, AE_REGION_MARKED))
                continue;
            AeSpan stored[FIELD_RANK];
            AeTile whole = ae_whole_tile(stay->phases[i]);
            ae_use_spans(stay->phases[i], use, &whole, true, stored);
            const Note *same = stay->notes;
            while (same && !(same->field == use->field && box_contains(use->field, same->box, stored)))
                same = same->next;
            if (same)
                continue;
            Note *note = stay_allocate(stay, 1, sizeof *note);
            *note = (Note){.next = stay->notes, use->field};
            memcpy(note->box, stored, sizeof note->box);
            stay->notes = note;
        }
}

static size_t read_field(int x, int y, void *memory, size_t bytes, void *context)
{
    const Transfer *transfer = context;
    const Field *field = transfer->field;
    Stay *stay = transfer->stay;
    AeSpan held[FIELD_RANK], owned[FIELD_RANK], part[FIELD_RANK];
    size_t elements = find_boxes(stay, field, x, y, held, owned), total = 0;
    for (const Note *note = stay->notes; note; note = note->next)
        if (note->field == field && meet_boxes(field, owned, note->box, part))
            total += ae_scatter(&stay->stores, &field->kept.array, held, part, memory, NULL);
    if (field->marked && meet_boxes(field, owned, owned, part))
        total = ae_scatter(&stay->stores, &field->kept.array, held, part, memory, (bool *)memory + bytes - elements);
    return total;
}

/* The control may have stored between the scratch arrays that share a field. */
static void read_fields(Transfer *transfer)
{
    Stay *stay = transfer->stay;
    note_whole_stores(stay, &transfer->outcome);
    for (int i = 0; i < stay->field_count; i++) {
        transfer->field = stay->fields[i];
        if (transfer->field->is_needed || transfer->field->has_cells || !stay->residence->is_last)
            ae_fabric_read_with(stay->device->fabric, mesh_rectangle(&stay->mesh), transfer->field->symbol, read_field,
                                transfer);
    }
}

/* A local array whose size the key does not fix may outgrow a PE. Any other fault is the product's. */
static bool run(Stay *stay, void *state)
{
    AeFabric *fabric = stay->device->fabric;
    Transfer transfer = {.stay = stay, .state = state};
    place(stay, &transfer.stay);
    load(&transfer);
    stay->stores.logged = true;
    if (ae_fabric_run(fabric))
        ae_fabric_read_with(fabric, (AeRectangle){0, 0, 1, 1}, COMMON, read_common, &transfer);
    else if (ae_fabric_fault(fabric) != AE_FAULT_MEMORY)
        ae_stop("%s failed on the fabric: %s", stay->residence->name, ae_fabric_diagnosis(fabric));
    bool finished = transfer.outcome.finished;
    ae_stores_end(&stay->stores, !finished);
    stay->stores.logged = false;
    if (finished)
        read_fields(&transfer);
    if (stay->heaviest)
        ae_report_tiling(stay->launch, &stay->heaviest->band, stay->tile_size);
    ae_fabric_report(stay->launch, fabric);
    ae_report_add(stay->launch, "passes", 1);
    ae_report_add(stay->launch, finished ? "stays" : "abandoned_stays", 1);
    ae_report_add(stay->launch, "streamed_tiles", 0);
    ae_report_tiles(stay->launch, stay->mesh.count);
    return finished || ae_stay_refuse(stay, "the PEs met a launch or an access that was not foreseen, and gave up");
}

static void write_refusal(FILE *file, const void *context)
{
    const Stay *stay = context;
    ae_json_string(file, stay->refusal);
}

bool ae_fabric_reside(AeLaunch *launch, const AeResidence *residence, void *state)
{
    if (launch->verifying || launch->fell_back)
        return false;
    Stay stay = {.launch = launch, .residence = residence, .device = ae_device_acquire(residence->name)};
    bool done = plan(&stay, state) && run(&stay, state);
    if (!done)
        ae_report_heaviest(launch, "not_resident", 1, write_refusal, &stay);
    ae_device_release(stay.device);
    return done;
}
