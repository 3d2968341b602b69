/* Turns the layout's rules and sockets into connected buffers, and finds the routes that lead nowhere. */
#include "simulator.h"

const Direction ae_sim_directions[PORTS] = {
    [PORT_LEFT] = {-1, 0, PORT_RIGHT, "left"},
    [PORT_RIGHT] = {1, 0, PORT_LEFT, "right"},
    [PORT_DOWN] = {0, -1, PORT_UP, "down"},
    [PORT_UP] = {0, 1, PORT_DOWN, "up"},
};

static Buffer *add_buffer(Site *site, BufferKind kind, int color, int depth)
{
    AeFabric *fabric = site->fabric;
    Buffer *buffer = ae_pool_allocate(&fabric->run_pool, sizeof *buffer + (size_t)depth * sizeof(Slot));
    buffer->site = site;
    buffer->kind = (uint8_t)kind;
    buffer->color = (uint8_t)color;
    buffer->capacity = (uint16_t)depth;
    buffer->drainer = kind == BUFFER_INPUT ? NULL : &buffer->task;
    *fabric->last_buffer = buffer;
    fabric->last_buffer = &buffer->next;
    return buffer;
}

static void connect(Buffer *from, Buffer *to, Link *link, int latency)
{
    Buffer **last = &from->output;
    while (*last)
        last = &(*last)->sibling;
    *last = to;
    to->feeder = &from->task;
    to->link = link;
    link->colors++;
    to->latency = (uint8_t)latency;
    to->slow = from->site != to->site && (from->site->is_host || to->site->is_host);
}

/* The buffer that takes what arrives at `port` on `color`, or NULL. */
static Buffer *taker(const Site *site, Port port, int color)
{
    int partner = site->fabric->partners[color];
    const Rule *own = &site->rules[color], *partners = partner == NO_COLOR ? NULL : &site->rules[partner];
    bool direct = own->present && !own->crossed && own->input == port;
    bool crossed = partners && partners->present && partners->crossed && partners->input == port;
    if (direct && crossed)
        ae_sim_fault(site->fabric, AE_FAULT_TWO_RULES, site, "has two rules that take %s from port %c",
                     COLOR_AT(site, color, AE_RECEIVES_AND_SENDS), PORT_LETTERS[port]);
    return direct ? site->wires->routers[color] : crossed ? site->wires->routers[partner] : NULL;
}

/* A color that no program receives has no input queue: a buffer without room stands for it. */
static void add_input_queue(Site *site, Buffer *router)
{
    int socket = site->program ? site->program->socket_count : 0;
    while (socket-- > 0)
        if (site->socket_colors[socket] == router->color && (site->program->sockets[socket].direction & AE_RECEIVES))
            break;
    Buffer *queue = add_buffer(site, BUFFER_INPUT, router->color, socket < 0 ? 0 : site->fabric->machine.input_depth);
    connect(router, queue, &site->wires->down_ramp, AE_RAMP_CYCLES);
    if (socket >= 0)
        site->wires->inputs[socket] = queue;
}

static void add_output_queues(Site *site)
{
    for (int socket = 0; site->program && socket < site->program->socket_count; socket++) {
        const AeSocket *declared = &site->program->sockets[socket];
        int color = site->socket_colors[socket];
        if (color == NO_COLOR) {
            ae_sim_fault(site->fabric, AE_FAULT_UNBOUND, site, "has no color bound to socket '%s'", declared->name);
            return;
        }
        Buffer *router = (declared->direction & AE_SENDS) ? taker(site, PORT_CORE, color) : NULL;
        if (router) {
            site->wires->outputs[socket] = add_buffer(site, BUFFER_OUTPUT, color, site->fabric->machine.output_depth);
            connect(site->wires->outputs[socket], router, &site->wires->arriving[PORT_CORE], AE_RAMP_CYCLES);
        }
    }
}

static void wire_inside(Site *site)
{
    AeFabric *fabric = site->fabric;
    site->wires = ae_pool_allocate(&fabric->run_pool, sizeof *site->wires);
    for (int color = 0; color < fabric->color_count; color++) {
        if (!site->rules[color].present)
            continue;
        site->wires->routers[color] = add_buffer(site, BUFFER_ROUTER, color, fabric->machine.router_depth);
        if (site->rules[color].outputs & 1U << PORT_CORE)
            add_input_queue(site, site->wires->routers[color]);
    }
    add_output_queues(site);
}

static void wire_link(Site *site, int color, Port port)
{
    AeFabric *fabric = site->fabric;
    const Direction *way = &ae_sim_directions[port];
    int x = site->x + way->dx, y = site->y + way->dy;
    Site *neighbour = ae_sim_site(fabric, x, y);
    Buffer *next = neighbour ? taker(neighbour, way->opposite, color) : NULL;
    if (next)
        connect(site->wires->routers[color], next, &neighbour->wires->arriving[way->opposite], AE_HOP_CYCLES);
    else if (!neighbour && (x < 0 || x >= fabric->machine.width || y < 0 || y >= fabric->machine.height))
        ae_sim_fault(fabric, AE_FAULT_ROUTE, site, "routes %s %s, off the edge of the fabric",
                     COLOR_AT(site, color, AE_SENDS), way->name);
    else
        ae_sim_fault(fabric, AE_FAULT_ROUTE, site, "routes %s %s, and no rule at (%d, %d) takes it from port %c",
                     COLOR_AT(site, color, AE_SENDS), way->name, x, y, PORT_LETTERS[way->opposite]);
}

void ae_sim_wire(AeFabric *fabric)
{
    fabric->buffers = NULL;
    fabric->last_buffer = &fabric->buffers;
    for (Site *site = fabric->sites; site; site = site->next)
        wire_inside(site);
    for (Site *site = fabric->sites; site; site = site->next)
        for (int color = 0; color < fabric->color_count; color++)
            for (Port port = PORT_LEFT; site->rules[color].present && port < PORTS; port++)
                if (site->rules[color].outputs & 1U << port)
                    wire_link(site, color, port);
}
