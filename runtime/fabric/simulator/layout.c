/* The layout: colors, and which program runs on which PE with which color on each socket. */
#include "simulator.h"

#include <string.h>

Site *ae_sim_site(const AeFabric *fabric, int x, int y)
{
    bool inside = x >= -1 && x <= fabric->machine.width && y >= 0 && y < fabric->machine.height;
    return inside ? *grid_cell(fabric, x, y) : NULL;
}

bool ae_sim_check_rectangle(AeFabric *fabric, AeRectangle where)
{
    const AeMachine *machine = &fabric->machine;
    if (where.x >= -1 && where.y >= 0 && where.width >= 0 && where.height >= 0 &&
        where.width <= machine->width + 1 - where.x && where.height <= machine->height - where.y)
        return true;
    ae_sim_fault(fabric, AE_FAULT_USAGE, NULL, "the rectangle of %dx%d PEs at (%d, %d) is not within the %dx%d fabric",
                 where.width, where.height, where.x, where.y, machine->width, machine->height);
    return false;
}

static void add_site(AeFabric *fabric, int x, int y)
{
    Site *site = ae_pool_allocate(&fabric->layout_pool, sizeof *site);
    site->fabric = fabric;
    site->x = x;
    site->y = y;
    site->is_host = x < 0 || x == fabric->machine.width;
    *grid_cell(fabric, x, y) = *fabric->last_site = site;
    fabric->last_site = &site->next;
    if (site->is_host && ++fabric->host_channels > AE_HOST_CHANNELS)
        ae_sim_fault(fabric, AE_FAULT_EXHAUSTED, site, "is one too many: the host has %d channels", AE_HOST_CHANNELS);
}

bool ae_sim_claim(AeFabric *fabric, AeRectangle where)
{
    if (fabric->fault || !ae_sim_check_rectangle(fabric, where))
        return false;
    for (int y = where.y; y < where.y + where.height; y++)
        for (int x = where.x; x < where.x + where.width; x++)
            if (!*grid_cell(fabric, x, y))
                add_site(fabric, x, y);
    return !fabric->fault;
}

bool ae_sim_check_color(AeFabric *fabric, int color)
{
    if (color >= 0 && color < fabric->color_count)
        return true;
    ae_sim_fault(fabric, AE_FAULT_USAGE, NULL, "%d is not a color that ae_fabric_color gave", color);
    return false;
}

int ae_fabric_color(AeFabric *fabric, const char *name)
{
    if (fabric->color_count == AE_COLORS) {
        ae_sim_fault(fabric, AE_FAULT_EXHAUSTED, NULL, "color '%s' is one too many: a router has %d", name, AE_COLORS);
        return NO_COLOR;
    }
    fabric->color_names[fabric->color_count] = name;
    fabric->partners[fabric->color_count] = NO_COLOR;
    return fabric->color_count++;
}

void ae_fabric_pair(AeFabric *fabric, int color, int partner)
{
    if (!ae_sim_check_color(fabric, color) || !ae_sim_check_color(fabric, partner))
        return;
    if (color == partner || fabric->partners[color] != NO_COLOR || fabric->partners[partner] != NO_COLOR) {
        ae_sim_fault(fabric, AE_FAULT_USAGE, NULL, "colors '%s' and '%s' cannot be paired: each has one other partner",
                     fabric->color_names[color], fabric->color_names[partner]);
        return;
    }
    fabric->partners[color] = partner;
    fabric->partners[partner] = color;
}

static bool has_queues_for(const Site *site, const AeProgram *program)
{
    int inputs = 0, outputs = 0;
    const char *first_without = NULL;
    for (int i = 0; i < program->socket_count; i++) {
        inputs += program->sockets[i].direction != AE_SENDS;
        outputs += program->sockets[i].direction != AE_RECEIVES;
        if (!first_without && (inputs > AE_QUEUES || outputs > AE_QUEUES))
            first_without = program->sockets[i].name;
    }
    if (first_without)
        ae_sim_fault(
            site->fabric, AE_FAULT_EXHAUSTED, site,
            "has no queue for socket '%s': program '%s' needs %d input and %d output queues, and a core has %d of each",
            first_without, program->name, inputs, outputs, AE_QUEUES);
    return !first_without;
}

void ae_fabric_place(AeFabric *fabric, AeRectangle where, const AeProgram *program, const void *parameters)
{
    if (!ae_sim_claim(fabric, where))
        return;
    FOR_EACH_SITE (site, fabric, where) {
        if (site->program) {
            ae_sim_fault(fabric, AE_FAULT_TWO_PROGRAMS, site, "cannot also run '%s'", program->name);
            return;
        }
        if (!has_queues_for(site, program))
            return;
        site->program = program;
        site->parameters = parameters;
        for (int i = 0; i < MAX_SOCKETS; i++)
            site->socket_colors[i] = NO_COLOR;
    }
}

static int find_socket(const AeProgram *program, const char *name)
{
    for (int i = 0; program && i < program->socket_count; i++)
        if (program->sockets[i].name == name || !strcmp(program->sockets[i].name, name))
            return i;
    return -1;
}

static void bind_site(Site *site, const char *name, int color)
{
    AeFabric *fabric = site->fabric;
    int socket = find_socket(site->program, name);
    if (socket < 0) {
        ae_sim_fault(fabric, AE_FAULT_USAGE, site, "has no socket '%s'", name);
        return;
    }
    const AeSocket *sockets = site->program->sockets;
    for (int other = 0; other < site->program->socket_count; other++)
        if (other != socket && site->socket_colors[other] == color &&
            (sockets[other].direction & sockets[socket].direction))
            ae_sim_fault(fabric, AE_FAULT_USAGE, site, "binds sockets '%s' and '%s' to color '%s', which has one queue",
                         sockets[other].name, name, fabric->color_names[color]);
    site->socket_colors[socket] = color;
}

void ae_fabric_bind(AeFabric *fabric, AeRectangle where, const char *socket, int color)
{
    if (!ae_sim_claim(fabric, where) || !ae_sim_check_color(fabric, color))
        return;
    FOR_EACH_SITE (site, fabric, where)
        bind_site(site, socket, color);
}
