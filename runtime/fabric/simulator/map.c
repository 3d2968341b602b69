/* The fabric as data for a picture: how busy each part was, and the routes of one corner. */
#include "simulator.h"

#include "runtime/core/json.h"

enum { MOST_CELLS = 64, ROUTED_SIDE = 8, NO_PROGRAM = -1 };

/* The PEs in use, cut into cells. */
typedef struct {
    const AeFabric *fabric;
    int width, height, step_x, step_y;
} Map;

typedef enum { LAYER_WORK, LAYER_STALL, LAYER_WAVELETS } Layer;

static int parts(int whole, int size)
{
    return (whole + size - 1) / size;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static Map map_of(const AeFabric *fabric)
{
    Map map = {fabric, 1, 1, 1, 1};
    for (const Site *site = fabric->sites; site; site = site->next) {
        map.width = !site->is_host && site->x >= map.width ? site->x + 1 : map.width;
        map.height = site->y >= map.height ? site->y + 1 : map.height;
    }
    map.step_x = parts(map.width, MOST_CELLS);
    map.step_y = parts(map.height, MOST_CELLS);
    return map;
}

static long long cell_value(const Map *map, AeRectangle cell, Layer layer)
{
    double cycles = 0, whole = 0;
    uint64_t busiest = 0;
    bool has_program = false;
    FOR_EACH_SITE (site, map->fabric, cell) {
        for (Port port = PORT_LEFT; layer == LAYER_WAVELETS && port < PORTS; port++)
            busiest = ae_sim_departed(site, port) > busiest ? ae_sim_departed(site, port) : busiest;
        has_program |= site->program != NULL;
        cycles += (double)(layer == LAYER_WORK ? site->usage.work : site->usage.stall);
        whole += site->program ? (double)map->fabric->totals.cycles : 0;
    }
    if (layer == LAYER_WAVELETS)
        return (long long)busiest;
    return !has_program ? NO_PROGRAM : whole > 0 ? (long long)(100 * cycles / whole + 0.5) : 0;
}

static void write_layer(const Map *map, FILE *file, const char *name, Layer layer)
{
    fprintf(file, ", \"%s\": [", name);
    for (int y = 0; y < map->height; y += map->step_y)
        for (int x = 0; x < map->width; x += map->step_x) {
            AeRectangle cell = {x, y, smaller(map->step_x, map->width - x), map->step_y};
            fprintf(file, "%s%lld", x || y ? "," : "", cell_value(map, cell, layer));
        }
    fputc(']', file);
}

static void write_rule(const Site *site, int color, FILE *file)
{
    const Rule *rule = site ? &site->rules[color] : NULL;
    fputc('"', file);
    if (rule && rule->present) {
        fprintf(file, "%c%c", PORT_LETTERS[rule->input], rule->crossed ? 'X' : '>');
        for (Port port = PORT_CORE; port < PORTS; port++)
            if (rule->outputs & 1U << port)
                fputc(PORT_LETTERS[port], file);
    }
    fputc('"', file);
}

static void write_routes(const Map *map, FILE *file)
{
    int width = smaller(map->width, map->height <= ROUTED_SIDE / 2 ? 2 * ROUTED_SIDE : ROUTED_SIDE);
    int height = smaller(map->height, map->width <= ROUTED_SIDE / 2 ? 2 * ROUTED_SIDE : ROUTED_SIDE);
    fprintf(file, ", \"routes\": {\"width\": %d, \"height\": %d, \"colors\": [", width, height);
    for (int color = 0; color < map->fabric->color_count; color++) {
        fputs(color ? ", {\"name\": " : "{\"name\": ", file);
        ae_json_string(file, map->fabric->color_names[color]);
        fputs(", \"rules\": [", file);
        for (int pe = 0; pe < width * height; pe++) {
            fputs(pe ? "," : "", file);
            write_rule(ae_sim_site(map->fabric, pe % width, pe / width), color, file);
        }
        fputs("]}", file);
    }
    fputs("]}", file);
}

void ae_fabric_write_map(const AeFabric *fabric, FILE *file)
{
    Map map = map_of(fabric);
    fprintf(file, "{\"width\": %d, \"height\": %d, \"cycles\": %llu", map.width, map.height,
            (unsigned long long)fabric->totals.cycles);
    fprintf(file, ", \"columns\": %d, \"rows\": %d, \"step_x\": %d, \"step_y\": %d", parts(map.width, map.step_x),
            parts(map.height, map.step_y), map.step_x, map.step_y);
    write_layer(&map, file, "work", LAYER_WORK);
    write_layer(&map, file, "stall", LAYER_STALL);
    write_layer(&map, file, "wavelets", LAYER_WAVELETS);
    write_routes(&map, file);
    fputc('}', file);
}
