/* Collects the phases of a stay, while the generated rehearsal runs through its control. */
#include "stay.h"

#include "runtime/core/footprint.h"
#include "runtime/fabric/target/peek.h"

#include <string.h>

/* Buffers that rotate with a period of up to six show all their phases twice in so many turns. */
enum { MOST_TURNS = 12, MOST_LAUNCHES = 1 << 16 };

static const char never_repeats[] = "its launches keep moving to other elements";

typedef struct Written {
    struct Written *earlier;
    const void *address;
    int bytes;
    char value[LARGEST_CELL];
} Written;

struct AeRehearsal {
    Stay *stay;
    Written *written; /* newest first */
    int launches;
    bool hopeless;
};

static Written *find_written(const AeRehearsal *rehearsal, const void *address, int bytes)
{
    Written *written = rehearsal->written;
    while (written && (written->address != address || written->bytes != bytes))
        written = written->earlier;
    return written;
}

void *ae_rehearse_load(AeRehearsal *rehearsal, const void *address, void *value, int bytes)
{
    const Written *written = find_written(rehearsal, address, bytes);
    if (written)
        memcpy(value, written->value, (size_t)bytes);
    else
        ae_peek_bytes(&(Peeker){0}, value, address, (size_t)bytes);
    return value;
}

void ae_rehearse_store(AeRehearsal *rehearsal, const void *address, const void *value, int bytes)
{
    Written *written = find_written(rehearsal, address, bytes);
    if (!written) {
        written = stay_allocate(rehearsal->stay, 1, sizeof *written);
        *written = (Written){.earlier = rehearsal->written, address, bytes};
        rehearsal->written = written;
    }
    memcpy(written->value, value, (size_t)bytes);
}

/* A loop that still brings new phases when it is cut short will go on doing so. */
bool ae_rehearse_turn(AeRehearsal *rehearsal, AeTurns *turns)
{
    if (turns->taken && rehearsal->stay->phase_count > turns->phases)
        turns->last_with_news = turns->taken;
    turns->phases = rehearsal->stay->phase_count;
    if (turns->taken++ < MOST_TURNS)
        return !rehearsal->hopeless;
    rehearsal->hopeless |= turns->last_with_news > MOST_TURNS - 2;
    return false;
}

void ae_keep_array(KeptArray *kept, const AeArray *array)
{
    kept->array = *array;
    kept->array.flags &= ~(AE_ARRAY_DIAGONALS | AE_ARRAY_REACH);
    kept->array.dimensions = kept->box;
    for (int d = 0; d < array->rank; d++)
        kept->box[d] = array->dimensions[d];
    if (!array->table)
        return;
    kept->table = *array->table;
    kept->table_box = array->table->dimensions[0];
    kept->table.dimensions = &kept->table_box;
    kept->array.table = &kept->table;
}

bool ae_rehearse_is_new(AeRehearsal *rehearsal, const AeCue *cue)
{
    const Stay *stay = rehearsal->stay;
    rehearsal->hopeless |= ++rehearsal->launches > MOST_LAUNCHES;
    for (int i = 0; i < stay->phase_count; i++) {
        const AeCue *known = &stay->phases[i]->cue;
        if (known->stage == cue->stage && !memcmp(known->key, cue->key, (size_t)cue->key_length * sizeof *cue->key))
            return false;
    }
    return true;
}

/* The overlap test reads tables of rows. */
static bool tables_exist(const AeArray *arrays, int count)
{
    for (const AeArray *array = arrays; array < arrays + count; array++) {
        const AeArray *table = array->table;
        Peeker peeker = {0};
        void *row;
        for (ae_index i = table ? table->dimensions->first : 0; table && i <= table->dimensions->last; i++)
            if (!ae_peek_bytes(&peeker, &row, ae_element_address(table, &i), sizeof row))
                return false;
    }
    return true;
}

static void *copy_of(const Stay *stay, const void *data, size_t bytes)
{
    return memcpy(stay_allocate(stay, 1, bytes + 1), data, bytes);
}

static bool add_phase(Stay *stay, const AeCue *cue, const AeBand *band, const AeArray *arrays, int loop)
{
    const AeFabricStage *stage = cue->stage;
    Phase *phase = stay->phases[stay->phase_count++] = stay_allocate(stay, 1, sizeof *phase);
    phase->cue = (AeCue){stage, copy_of(stay, cue->inputs, (size_t)stage->inputs_bytes),
                         copy_of(stay, cue->key, (size_t)cue->key_length * sizeof *cue->key), cue->key_length};
    phase->loop = loop;
    phase->band = (AeBand){.rank = band->rank, band->work};
    for (int axis = 0; axis < band->rank; axis++) {
        phase->band.axes[axis] = band->axes[axis];
        phase->empty |= band->axes[axis].end <= band->axes[axis].first;
    }
    phase->uses = stay_allocate(stay, stage->region_count + 1, sizeof *phase->uses);
    FOR_EACH_USE (use, phase) {
        use->region = &stage->regions[use - phase->uses];
        const AeArray *array = &arrays[use->region->array];
        if (array->rank > FIELD_RANK)
            return ae_stay_refuse(stay, "'%s' has too many dimensions", array->name);
        ae_keep_array(&use->kept, array);
        use->first_span = phase->span_count;
        use->number = stay->use_count++;
        phase->span_count += array->rank;
    }
    return true;
}

bool ae_rehearse_stage(AeRehearsal *rehearsal, const AeCue *cue, const AeBand *band, const AeArray *arrays, int count,
                       int loop)
{
    Stay *stay = rehearsal->stay;

    if (stay->phase_count == MOST_PHASES)
        return ae_stay_refuse(stay, "%s", never_repeats);
    if (cue->stage->allocates_more)
        return ae_stay_refuse(stay, "%s has local arrays of unknown size", cue->stage->name);
    if (!tables_exist(arrays, count) || !ae_arrays_disjoint(stay->launch, arrays, count))
        return ae_stay_refuse(stay, "the arrays of %s may overlap", cue->stage->name);
    return add_phase(stay, cue, band, arrays, loop);
}

bool ae_stay_rehearse(Stay *stay, const void *state)
{
    AeRehearsal rehearsal = {.stay = stay};
    if (!stay->residence->rehearse(&rehearsal, state))
        return ae_stay_refuse(stay, "a stage's requirements may not hold");
    if (rehearsal.hopeless)
        return ae_stay_refuse(stay, "%s", never_repeats);
    return stay->phase_count || ae_stay_refuse(stay, "no stage runs");
}
