/* One pass: lay the tiles out, load each PE with what it owns, run, and write back what the tiles stored. */
#include "orders.h"
#include "report.h"
#include "stream.h"

#include <stdlib.h>
#include <string.h>

/* One region of all the PEs. */
typedef struct {
    Pass *pass;
    int region;
    int first_span;
} RegionAt;

static void *allocate(const Pass *pass, int count, size_t bytes)
{
    return ae_pool_allocate(pass->job->pool, (size_t)count * bytes);
}

static AeSpan *box_at(const RegionAt *at, AeSpan *spans, int x, int y)
{
    return spans + (ptrdiff_t)(y * at->pass->layout.mesh.width + x) * at->pass->job->span_count + at->first_span;
}

static RegionAt next_region(RegionAt at)
{
    return (RegionAt){at.pass, at.region + 1, at.first_span + region_array(at.pass->job, at.region)->rank};
}

#define FOR_EACH_REGION(at, pass) \
    for (RegionAt at = {pass, 0, 0}; at.region < (pass)->layout.region_count; at = next_region(at))

static bool is_used_as(const RegionAt *at, int use)
{
    return at->pass->job->stage->regions[at->region].use & use;
}

static bool is_loaded(const RegionAt *at)
{
    return is_used_as(at, AE_REGION_READ) && !at->pass->layout.shapes[at->region].summed;
}

static bool may_be_shared(const RegionAt *at)
{
    const Layout *layout = &at->pass->layout;
    const AeSharing *sharing = layout->stage->regions[at->region].sharing;
    bool shared = false;
    for (int axis = 0; axis < layout->rank; axis++)
        shared |= sharing[axis] == AE_HALO || sharing[axis] == AE_INVARIANT || sharing[axis] == AE_IRREGULAR;
    return shared && is_loaded(at) && !is_paneled(at->pass->job, at->region) &&
           layout->shapes[at->region].rank <= AE_BLOCK_LEVELS + 1;
}

/* Backwards in time: what the PEs need before the step along y is what the step along x must give them. */
static void share_region(const RegionAt *at, int most_rounds)
{
    Pass *pass = at->pass;
    const Layout *layout = &pass->layout;
    RegionShape *shape = &layout->shapes[at->region];
    for (int axis = ALONG_Y; axis >= ALONG_X; axis--) {
        Share *shares = pass->shares[at->region * FABRIC_AXES + axis] =
            allocate(pass, layout->mesh.count, sizeof(Share));
        ptrdiff_t step = axis == ALONG_X ? 1 : layout->mesh.width;
        for (int i = 0; i < line_count(&layout->mesh, axis); i++) {
            int x = axis == ALONG_X ? 0 : i, y = axis == ALONG_X ? i : 0;
            Line line = {box_at(at, pass->owned, x, y),
                         step * pass->job->span_count,
                         shape->rank,
                         &shares[y * layout->mesh.width + x],
                         step,
                         line_length(&layout->mesh, axis, i)};
            shape->rounds[axis] = (int)ae_max(shape->rounds[axis], ae_share_line(&line, most_rounds));
        }
    }
}

/* Moves the tiles that no PE can hold to the end, and leaves them out of the layout. Returns the least room of the
 * others. */
static double find_regions(Pass *pass, AeTile *tiles)
{
    Job *job = pass->job;
    Layout *layout = &pass->layout;
    double room = AE_PE_DATA_BYTES;
    pass->needed = allocate(pass, layout->mesh.count, (size_t)job->span_count * sizeof(AeSpan));
    int held = 0;
    for (int i = 0; i < layout->mesh.count; i++) {
        AeTile tile = tiles[i];
        double left = ae_job_regions(job, &tile, pass->needed + (ptrdiff_t)held * job->span_count);
        if (left < 0)
            continue;
        room = left < room ? left : room;
        tiles[i] = tiles[held];
        tiles[held++] = tile;
    }
    if (job->panel && held < layout->mesh.count) /* A line needs all its PEs. */
        held = 0;
    layout->mesh.count = pass->tile_count = held;
    layout->mesh.width = (int)ae_min(layout->mesh.width, held);
    return room;
}

static void share_regions(Pass *pass, double room)
{
    Job *job = pass->job;
    Layout *layout = &pass->layout;
    size_t tile_bytes = (size_t)job->span_count * sizeof(AeSpan);
    pass->owned =
        memcpy(allocate(pass, layout->mesh.count, tile_bytes), pass->needed, (size_t)layout->mesh.count * tile_bytes);
    layout->strips = job->strips;
    layout->panel = job->panel;
    layout->panel_count = job->panel ? panel_count(job) : 0;
    layout->region_count = job->stage->region_count;
    layout->shapes = allocate(pass, layout->region_count, sizeof(RegionShape));
    pass->shares = allocate(pass, layout->region_count * FABRIC_AXES, sizeof(Share *));
    FOR_EACH_REGION (at, pass) {
        const AeArray *array = region_array(job, at.region);
        layout->shapes[at.region] =
            (RegionShape){.rank = array->rank, array->bytes, array->kind, array->flags & AE_ARRAY_SUMMED};
        if (is_paneled(job, at.region))
            layout->shapes[at.region].deal =
                ae_deal_panels(job, at.region, (int[]){layout->mesh.width, layout->mesh.count / layout->mesh.width});
        layout->shapes[at.region].is_shared = may_be_shared(&at);
        if (layout->shapes[at.region].is_shared)
            share_region(&at, ae_orders_most_rounds(job, room));
    }
}

static size_t elements_at(const RegionAt *at, int x, int y)
{
    const AeSpan *box = box_at(at, at->pass->needed, x, y);
    size_t elements = 1;
    for (int d = 0; d < at->pass->layout.shapes[at->region].rank; d++)
        elements *= (size_t)span_length(box[d]);
    return elements;
}

static void place(Pass *pass)
{
    AeFabric *fabric = pass->job->fabric;
    Layout *layout = &pass->layout;
    Mesh *mesh = &layout->mesh;
    FOR_EACH_REGION (at, pass)
        for (int axis = 0; axis < FABRIC_AXES; axis++)
            mesh->shifts[axis] |=
                layout->shapes[at.region].rounds[axis] > 0 ||
                (layout->shapes[at.region].deal.loaded && layout->shapes[at.region].deal.axis == axis);
    mesh->reduces = layout->stage->merge && !layout->streamed && mesh->count > 1;
    ae_mesh_place(fabric, mesh, layout->stage->name, ae_stage_main, layout);
    for (int pe = 0; pe < layout->mesh.count; pe++) {
        AeRectangle where = {pe % layout->mesh.width, pe / layout->mesh.width, 1, 1};
        ae_fabric_symbol(fabric, where, ORDERS, layout->sections[REACHES]);
        if (layout->stage->merge)
            ae_fabric_symbol(fabric, where, PARTIALS, (size_t)layout->stage->totals_bytes);
        FOR_EACH_REGION (at, pass) {
            size_t bytes = (size_t)layout->shapes[at.region].element_bytes + is_used_as(&at, AE_REGION_MARKED);
            int loaded = layout->shapes[at.region].deal.loaded;
            bytes *= loaded ? (size_t)loaded + SPARE_PANELS : 1;
            ae_fabric_symbol(fabric, where, layout->stage->regions[at.region].symbol,
                             bytes * elements_at(&at, where.x, where.y));
        }
    }
}

static size_t load_region(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)bytes;
    const RegionAt *at = context;
    const Pass *pass = at->pass;
    const Job *job = pass->job;
    const Deal *deal = &pass->layout.shapes[at->region].deal;
    if (deal->loaded)
        return ae_load_panels(job, at->region, deal, box_at(at, pass->needed, x, y), deal->axis == ALONG_X ? x : y,
                              memory);
    return ae_gather(region_array(job, at->region), box_at(at, pass->needed, x, y), box_at(at, pass->owned, x, y),
                     memory, (Usage){&job->stage->regions[at->region], job->inputs, &job->whole});
}

static size_t read_region(int x, int y, void *memory, size_t bytes, void *context)
{
    const RegionAt *at = context;
    Job *job = at->pass->job;
    const bool *stored = is_used_as(at, AE_REGION_MARKED) ? (bool *)memory + bytes - elements_at(at, x, y) : NULL;
    const AeSpan *box = box_at(at, at->pass->needed, x, y);
    const AeArray *array = region_array(job, at->region);
    AeSpan all[job->span_count + 1], *part = all + at->first_span;
    if (job->stage->stores)
        job->stage->stores(job->inputs, &at->pass->tiles[y * at->pass->layout.mesh.width + x], all);
    for (int d = 0; d < array->rank; d++)
        part[d] = job->stage->stores ? spans_met(part[d], box[d]) : box[d];
    return ae_scatter(&job->stores, array, box, part, memory, stored);
}

static size_t read_partials(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)x, (void)y;
    const Job *job = context;
    job->stage->merge(&(AePe){0}, job->inputs, job->totals, memory);
    return bytes;
}

static void report(const Pass *pass)
{
    AeLaunch *launch = pass->job->launch;
    ae_fabric_report(launch, pass->job->fabric);
    ae_report_add(launch, "passes", 1);
    ae_report_tiles(launch, pass->tile_count);
    ae_report_add(launch, "streamed_tiles", pass->layout.streamed ? pass->tile_count : 0);
}

static void run(Pass *pass)
{
    Job *job = pass->job;
    const AeFabricStage *stage = job->stage;
    const AeRectangle all = mesh_rectangle(&pass->layout.mesh);
    ae_orders_write(pass);
    place(pass);
    ae_fabric_load_with(job->fabric, all, ORDERS, ae_orders_load, pass);
    FOR_EACH_REGION (at, pass)
        if (is_loaded(&at))
            ae_fabric_load_with(job->fabric, all, stage->regions[at.region].symbol, load_region, &at);
    if (!ae_fabric_run(job->fabric))
        return;
    FOR_EACH_REGION (at, pass)
        if (is_used_as(&at, AE_REGION_WRITTEN))
            ae_fabric_read_with(job->fabric, all, stage->regions[at.region].symbol, read_region, &at);
    if (stage->merge)
        ae_fabric_read_with(job->fabric, pass->layout.mesh.reduces ? (AeRectangle){0, 0, 1, 1} : all, PARTIALS,
                            read_partials, job);
    report(pass);
    ae_fabric_clear(job->fabric);
}

typedef struct {
    double weight;
    AeTile tile;
} Weighed;

static int heavier_first(const void *one, const void *other)
{
    const Weighed *a = one, *b = other;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->tile.first[0] < b->tile.first[0] ? -1 : 1;
}

/* So that the last tiles to be taken are short, and the PEs finish together. */
static void sort_by_weight(const Pass *pass, AeTile *tiles, int count)
{
    const Job *job = pass->job;
    Weighed *weighed = allocate(pass, count, sizeof *weighed);
    for (int i = 0; i < count; i++) {
        weighed[i].tile = tiles[i];
        for (ae_index counter = tiles[i].first[0]; counter < tiles[i].end[0]; counter++)
            weighed[i].weight += job->stage->weigh(job->inputs, counter);
    }
    qsort(weighed, (size_t)count, sizeof *weighed, heavier_first);
    for (int i = 0; i < count; i++)
        tiles[i] = weighed[i].tile;
}

static void stream(Pass pass, AeTile *tiles, int count)
{
    Job *job = pass.job;
    if (job->stage->weigh)
        sort_by_weight(&pass, tiles, count);
    int pes = (int)ae_min(count, ae_job_streams(job));
    Backlog *backlog = &(Backlog){.job = job, tiles + pes, tiles + count};
    pass.tiles = tiles;
    pass.tile_count = count;
    pass.layout.mesh = (Mesh){.count = pes, .width = 1, .server = &ae_stream_server, .server_parameters = &backlog};
    pass.layout.streamed = true;
    pass.layout.stream_bytes = job->stream_bytes;
    pass.layout.arrays = job->arrays;
    run(&pass);
}

void ae_job_run_pass(Job *job, AeTile *tiles, int count, int width)
{
    const Pass blank = {.job = job, .layout = {.stage = job->stage, .rank = job->tiling.band->rank}};
    Pass pass = blank;
    pass.tiles = tiles;
    pass.layout.mesh.count = job->streamed ? 0 : count;
    pass.layout.mesh.width = width;
    double room = find_regions(&pass, tiles);
    if (pass.layout.mesh.count) {
        share_regions(&pass, room);
        run(&pass);
    }
    job->stranded = pass.layout.mesh.count < count && !job->can_stream;
    if (pass.layout.mesh.count < count && !job_has_failed(job))
        stream(blank, tiles + pass.layout.mesh.count, count - pass.layout.mesh.count);
    ae_pool_reset(job->pool);
}
