/* The host's side of a recurrence: it lays each chain out, loads it, runs its passes and collects the results. */
#include "chain.h"

#include "runtime/fabric/target/device.h"
#include "runtime/fabric/target/report.h"

#include <string.h>

typedef struct {
    Chain chain;
    AeLaunch *launch;
    AeFabric *fabric;
    const void *inputs, *pe_inputs;
    void *totals;
    void **whole; /* by field: the host's copy of those of rows, columns and tables */
    Pool *pool;
} Host;

static ae_index host_elements(const Chain *chain, const AeField *field)
{
    if (travels(field))
        return extent_of(&chain->whole, 0);
    if (field->role == AE_OF_COLUMN || field->role == AE_DOWN)
        return extent_of(&chain->whole, 1);
    return field->role == AE_TABLE ? ae_table_elements(&chain->arrays[field->array]) : 0;
}

static void note_magnitude(Chain *chain, int f, const void *elements, ae_index count)
{
    const AeField *field = &chain->code->fields[f];
    if (chain->code->narrow_step && (field->flags & AE_FIELD_INTEGER))
        chain->largest[f] = ae_max(chain->largest[f], ae_field_magnitude(field, elements, count));
}

static void find_range(Host *host)
{
    Chain *chain = &host->chain;
    if (chain->code->narrow_step) {
        chain->range = chain->code->range(host->inputs, chain->largest);
        chain->may_narrow = ae_range_suits_16_bits(chain->range, 0);
    }
}

static void enter(Host *host)
{
    Chain *chain = &host->chain;
    FOR_EACH_FIELD(f, field, chain->code)
    {
        host->whole[f] = ae_pool_allocate(host->pool, (size_t)(host_elements(chain, field) * field->bytes));
        if (field->role == AE_TABLE)
            ae_table_copy(&chain->arrays[field->array], host->whole[f]);
    }
    chain->code->enter(NULL, host->inputs, &chain->whole, host->whole, NULL);
    FOR_EACH_FIELD(f, field, chain->code)
    {
        int axis = field->role == AE_COLUMN_NUMBER;
        if (field->role == AE_ROW_NUMBER || field->role == AE_COLUMN_NUMBER)
            note_magnitude(chain, f, (ae_index[]){chain->whole.first[axis], chain->whole.end[axis]}, 2);
        else
            note_magnitude(chain, f, host->whole[f], host_elements(chain, field));
    }
    find_range(host);
}

static char port_towards(AeRectangle from, AeRectangle to)
{
    return (char)(to.x > from.x ? 'R' : to.x < from.x ? 'L' : to.y > from.y ? 'U' : 'D');
}

/* Every program sends and receives on one color, and between routers the wavelets travel on its partner. */
static void route(const Host *host, int position, int color, int partner)
{
    const Chain *chain = &host->chain;
    AeRectangle here = ae_chain_site(chain, position);
    char sending[] = "[CX?]", receiving[] = "[?XC]";
    if (position <= chain->strips) {
        sending[3] = port_towards(here, ae_chain_site(chain, position + 1));
        ae_fabric_route(host->fabric, here, partner, sending);
    }
    if (position > 0) {
        receiving[1] = port_towards(here, ae_chain_site(chain, position - 1));
        ae_fabric_route(host->fabric, here, color, receiving);
    }
}

static void lay_out(Host *host)
{
    Chain *chain = &host->chain;
    size_t bytes[HOMES];
    for (Home home = 0; home < HOMES; home++)
        bytes[home] = ae_chain_lay_out(chain, &chain->shape, chain->first_strip, home, chain->offsets[home]);
    int color = ae_fabric_color(host->fabric, "row"), partner = ae_fabric_color(host->fabric, "row between PEs");
    ae_fabric_pair(host->fabric, color, partner);
    for (int position = 0; position < chain->strips + MOATS; position++) {
        static const AeProgram *const programs[] = {&ae_left_moat, &ae_right_moat, &ae_strip};
        Home home = !position ? IN_LEFT_MOAT : position > chain->strips ? IN_RIGHT_MOAT : IN_STRIP;
        AeRectangle here = ae_chain_site(chain, position);
        ae_fabric_place(host->fabric, here, programs[home], chain);
        ae_fabric_bind(host->fabric, here, "row", color);
        ae_fabric_symbol(host->fabric, here, ae_home_symbols[home], bytes[home]);
        if (home == IN_STRIP)
            ae_fabric_symbol(host->fabric, here, ae_home_symbols[IN_CELLS], bytes[IN_CELLS]);
        route(host, position, color, partner);
    }
}

/* Between the host's copy of a field and a symbol's part of it. Returns the bytes. */
static size_t copy_part(const Host *host, Home home, int f, const AeTile *box, char *symbol, bool loads)
{
    const Chain *chain = &host->chain;
    const AeField *field = &chain->code->fields[f];
    if (chain->offsets[home][f] < 0)
        return 0;
    int axis = !travels(field);
    bool is_table = field->role == AE_TABLE;
    char *whole =
        (char *)host->whole[f] + (is_table ? 0 : (box->first[axis] - chain->whole.first[axis]) * field->bytes);
    char *part = symbol + chain->offsets[home][f];
    size_t bytes = (size_t)((is_table ? host_elements(chain, field) : extent_of(box, axis)) * field->bytes);
    memcpy(loads ? part : whole, loads ? whole : part, bytes);
    return bytes;
}

/* Of a field of which `leave` needs no more, if the box has it. `at` is where the symbol's part has it. */
static size_t read_last(const Host *host, Home home, int f, const AeTile *box, const char *symbol, ae_index at)
{
    const Chain *chain = &host->chain;
    const AeField *field = &chain->code->fields[f];
    int axis = !travels(field);
    if (chain->offsets[home][f] < 0 || box->end[axis] < chain->whole.end[axis])
        return 0;
    memcpy((char *)host->whole[f] + (extent_of(&chain->whole, axis) - 1) * field->bytes,
           symbol + chain->offsets[home][f] + at * field->bytes, (size_t)field->bytes);
    return (size_t)field->bytes;
}

/* The strips after the first get the inputs and the tables along the chain. */
static size_t load_home(const Host *host, Home home, int position, char *symbol)
{
    const AeWavefront *code = host->chain.code;
    AeTile box = ae_chain_box(&host->chain, position);
    size_t bytes = position == 1 ? (size_t)code->pe_inputs_bytes : 0;
    memcpy(symbol, host->pe_inputs, bytes);
    FOR_EACH_FIELD(f, field, code)
    if (field->role == AE_TABLE ? position == 1 : field->role != AE_DOWN || (field->flags & AE_FIELD_GIVEN))
        bytes += copy_part(host, home, f, &box, symbol, true);
    return bytes;
}

static size_t load_left_moat(int x, int y, void *symbol, size_t room, void *host)
{
    (void)x, (void)y, (void)room;
    return load_home(host, IN_LEFT_MOAT, 1, symbol);
}

static size_t load_strip(int x, int y, void *symbol, size_t room, void *context)
{
    (void)room;
    const Host *host = context;
    return load_home(host, IN_STRIP, ae_chain_position(&host->chain, x, y), symbol);
}

static size_t read_right_moat(int x, int y, void *symbol, size_t room, void *context)
{
    (void)x, (void)y, (void)room;
    const Host *host = context;
    const Chain *chain = &host->chain;
    AeTile box = ae_chain_box(chain, 1);
    size_t bytes = 0;
    FOR_EACH_FIELD(f, field, chain->code)
    bytes += ae_chain_keeps_rows(chain, &chain->shape, chain->first_strip, field)
                 ? copy_part(host, IN_RIGHT_MOAT, f, &box, symbol, false)
                 : read_last(host, IN_RIGHT_MOAT, f, &box, symbol, 0);
    return bytes;
}

static size_t read_strip(int x, int y, void *symbol, size_t room, void *context)
{
    (void)room;
    const Host *host = context;
    const AeWavefront *code = host->chain.code;
    int position = ae_chain_position(&host->chain, x, y);
    AeTile box = ae_chain_box(&host->chain, position);
    size_t bytes = 0;
    if (code->merge && !ae_chain_passes_totals(&host->chain, position)) {
        code->merge(host->inputs, host->totals, (char *)symbol + ae_chain_totals_offset(&host->chain));
        bytes = (size_t)code->totals_bytes;
    }
    FOR_EACH_FIELD(f, field, code)
    if (field->flags & AE_FIELD_RESULT)
        bytes += copy_part(host, IN_STRIP, f, &box, symbol, false);
    else if (field->flags & AE_FIELD_LAST_RESULT)
        bytes += read_last(host, IN_STRIP, f, &box, symbol, extent_of(&box, 1) - 1);
    return bytes;
}

static size_t move_cells(Host *host, int x, int y, char *symbol, AeRole role)
{
    Chain *chain = &host->chain;
    const AeWavefront *code = chain->code;
    AeTile box = ae_chain_box(chain, ae_chain_position(chain, x, y));
    ae_index cells = extent_of(&box, 0) * extent_of(&box, 1), bytes = 0;
    void *fields[code->field_count + 1];
    FOR_EACH_FIELD(f, field, code)
    {
        fields[f] = field->role == role ? symbol + chain->offsets[IN_CELLS][f] : NULL;
        bytes += field->role == role ? cells * field->bytes : 0;
    }
    (role == AE_LOADED ? code->gather : code->scatter)(NULL, host->inputs, &box, fields, NULL);
    FOR_EACH_FIELD(f, field, code)
    if (field->role == role && role == AE_LOADED)
        note_magnitude(chain, f, fields[f], cells);
    return (size_t)bytes;
}

static size_t load_cells(int x, int y, void *symbol, size_t room, void *host)
{
    (void)room;
    return move_cells(host, x, y, symbol, AE_LOADED);
}

static size_t read_cells(int x, int y, void *symbol, size_t room, void *host)
{
    (void)room;
    return move_cells(host, x, y, symbol, AE_STORED);
}

static AeRectangle all_pes(const Chain *chain)
{
    return (AeRectangle){0, 0, chain->machine.width, ae_chain_site(chain, chain->strips).y + 1};
}

static void run_pass(Host *host)
{
    const Chain *chain = &host->chain;
    AeFabric *fabric = host->fabric;
    ae_fabric_load_with(fabric, ae_chain_site(chain, 0), ae_home_symbols[IN_LEFT_MOAT], load_left_moat, host);
    if (chain->code->gather) {
        ae_fabric_load_with(fabric, all_pes(chain), ae_home_symbols[IN_CELLS], load_cells, host);
        find_range(host);
    }
    if (!ae_fabric_run(fabric))
        ae_stop("%s failed on the fabric: %s", chain->code->name, ae_fabric_diagnosis(fabric));
    if (chain->code->scatter)
        ae_fabric_read_with(fabric, all_pes(chain), ae_home_symbols[IN_CELLS], read_cells, host);
    ae_fabric_read_with(fabric, ae_chain_site(chain, chain->strips + 1), ae_home_symbols[IN_RIGHT_MOAT],
                        read_right_moat, host);
    ae_report_add(host->launch, "passes", 1);
    ae_report_tiles(host->launch, chain->strips);
}

/* What passes down stays on the PEs from pass to pass. */
static void run_chain(Host *host)
{
    Chain *chain = &host->chain;
    chain->strips = (int)ae_min(chain->shape.strips - chain->first_strip, chain->most_strips);
    lay_out(host);
    ae_fabric_load_with(host->fabric, all_pes(chain), ae_home_symbols[IN_STRIP], load_strip, host);
    for (chain->first_row = chain->whole.first[0]; chain->first_row < chain->whole.end[0];
         chain->first_row = chain->end_row) {
        chain->end_row = ae_min(chain->first_row + chain->shape.rows, chain->whole.end[0]);
        run_pass(host);
    }
    ae_fabric_read_with(host->fabric, all_pes(chain), ae_home_symbols[IN_STRIP], read_strip, host);
    ae_fabric_report(host->launch, host->fabric);
    ae_fabric_clear(host->fabric);
}

/* Entering may store, so it waits until some shape is known to fit; and then tells which is best. */
static bool run_band(Host *host, const AeBand *band)
{
    Chain *chain = &host->chain;
    const ae_index requests[] = {ae_tile_request(host->launch, &band->axes[0]),
                                 ae_tile_request(host->launch, &band->axes[1])};
    Chain trial = *chain;
    if (!ae_chain_choose_shape(&trial, ae_fabric_machine(host->fabric), (ae_index[]){1, 1}))
        return false;
    enter(host);
    ae_chain_choose_shape(chain, trial.machine, requests);
    ae_report_tiling(host->launch, band, (ae_index[]){chain->shape.rows, chain->shape.width});
    for (; chain->first_strip < chain->shape.strips; chain->first_strip += chain->most_strips)
        run_chain(host);
    if (chain->code->leave)
        chain->code->leave(NULL, host->inputs, &chain->whole, host->whole, host->totals);
    return true;
}

bool ae_wavefront_launch(AeLaunch *launch, const AeWavefront *wavefront, const AeBand *band, const AeArray *arrays,
                         const void *inputs, const void *pe_inputs, void *totals)
{
    const AeTile whole = {.first = {band->axes[0].first, band->axes[1].first},
                          .end = {band->axes[0].end, band->axes[1].end}};
    if (whole.end[0] <= whole.first[0] || whole.end[1] <= whole.first[1])
        return true;
    Device *device = ae_device_acquire(wavefront->name);
    Host host = {
        {wavefront, arrays, .whole = whole}, launch, device->fabric, inputs, pe_inputs, totals, .pool = &device->pool};
    size_t fields = (size_t)wavefront->field_count;
    host.whole = ae_pool_allocate(host.pool, fields * sizeof *host.whole);
    host.chain.largest = ae_pool_allocate(host.pool, fields * sizeof *host.chain.largest);
    for (Home home = 0; home < HOMES; home++)
        host.chain.offsets[home] = ae_pool_allocate(host.pool, fields * sizeof(ptrdiff_t));
    bool ran = run_band(&host, band);
    ae_device_release(device);
    return ran;
}
