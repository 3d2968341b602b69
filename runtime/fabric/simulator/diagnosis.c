/* Puts faults into words, and finds out why a run has come to a stop. */
#include "simulator.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void say_list(AeFabric *fabric, const char *format, va_list arguments)
{
    size_t length = strlen(fabric->diagnosis);
    (void)vsnprintf(fabric->diagnosis + length, sizeof fabric->diagnosis - length, format, arguments);
}

__attribute__((format(printf, 2, 3))) static void say(AeFabric *fabric, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(fabric, format, arguments);
    va_end(arguments);
}

static void say_site(const Site *site)
{
    say(site->fabric, "%s (%d, %d)", site->is_host ? "host channel" : "PE", site->x, site->y);
    if (site->program)
        say(site->fabric, " '%s'", site->program->name);
}

void ae_sim_fault(AeFabric *fabric, AeFault fault, const Site *site, const char *format, ...)
{
    if (fabric->fault)
        return;
    fabric->fault = fault;
    if (site) {
        say_site(site);
        say(fabric, " ");
    }
    va_list arguments;
    va_start(arguments, format);
    say_list(fabric, format, arguments);
    va_end(arguments);
}

const char *ae_sim_type_name(AeType type)
{
    static const char *const names[] = {"AE_I16", "AE_U16", "AE_F16",   "AE_I32",
                                        "AE_U32", "AE_F32", "AE_BYTES", "AE_CONTROL"};
    return type <= AE_CONTROL ? names[type] : "an unknown type";
}

/* The socket on which the site's program uses the color, or NULL. */
static const char *socket_for(const Site *site, int color, AeDirection direction)
{
    for (int i = 0; site->program && i < site->program->socket_count; i++)
        if (site->socket_colors[i] == color && (site->program->sockets[i].direction & direction))
            return site->program->sockets[i].name;
    return NULL;
}

const char *ae_sim_describe_color(const Site *site, int color, AeDirection direction, ColorText *room)
{
    const char *socket =
        socket_for(site, site->rules[color].crossed ? site->fabric->partners[color] : color, direction);
    socket = socket ? socket : socket_for(site, color, direction);
    (void)snprintf(room->text, sizeof room->text, socket ? "color '%s' (socket '%s')" : "color '%s'",
                   site->fabric->color_names[color], socket);
    return room->text;
}

static void say_sender(const Buffer *queue)
{
    const Buffer *source = ae_sim_source_of(queue);
    say_site(source->site);
    say(source->site->fabric, " sent on socket '%s'", socket_for(source->site, source->color, AE_SENDS));
}

void ae_sim_reject_type(const AeTransfer *transfer, AeType sent)
{
    Site *site = transfer->core->site;
    ae_sim_fault(site->fabric, AE_FAULT_TYPE, site, "receives %s on socket '%s' (color '%s'), but it is %s that ",
                 ae_sim_type_name(transfer->type), site->program->sockets[transfer->socket].name,
                 site->fabric->color_names[transfer->queue->color], ae_sim_type_name(sent));
    say_sender(transfer->queue);
}

/* These end a line, and return the site that is waited for, or NULL at the end of the chain. */

static const Site *explain_obstacle(const Buffer *buffer)
{
    const Buffer *queue = ae_sim_obstacle_of(buffer);
    AeFabric *fabric = queue->site->fabric;
    say_site(queue->site);
    if (queue->capacity)
        return queue->site;
    say(fabric, ", where no program receives color '%s'", fabric->color_names[queue->color]);
    return NULL;
}

static const Site *explain_receive(AeFabric *fabric, const Buffer *queue)
{
    if (!queue) {
        say(fabric, ", and no rule there delivers that color to the core");
        return NULL;
    }
    const Buffer *source = ae_sim_source_of(queue), *stuck = ae_sim_stuck_before(queue, source);
    if (stuck) {
        say(fabric, ", in a multicast that is held up by ");
        return explain_obstacle(stuck);
    }
    say(fabric, source->kind == BUFFER_OUTPUT ? " from " : ", and nothing sends that color into the router of ");
    say_site(source->site);
    return source->kind == BUFFER_OUTPUT ? source->site : NULL;
}

static const Site *explain_wait(const Site *site)
{
    AeFabric *fabric = site->fabric;
    const AeTransfer *transfer = site->core->awaited;
    say(fabric, "\n  ");
    say_site(site);
    say(fabric, " waits to %s on socket '%s' (color '%s')", transfer->sends ? "send" : "receive",
        site->program->sockets[transfer->socket].name, fabric->color_names[site->socket_colors[transfer->socket]]);
    if (!transfer->sends)
        return explain_receive(fabric, transfer->queue);
    say(fabric, " to ");
    return explain_obstacle(transfer->queue);
}

/* A long chain is shown by its start and its end, where the cause is. */
void ae_sim_explain_deadlock(Site *first)
{
    enum { SHOWN = 16 };
    AeFabric *fabric = first->fabric;
    uint64_t cycle = fabric->latest > fabric->agenda.now ? fabric->latest : fabric->agenda.now;
    ae_sim_fault(fabric, AE_FAULT_DEADLOCK, NULL, "deadlock at cycle %llu:", (unsigned long long)cycle);
    size_t cut = 0;
    int waits = 0;
    for (const Site *site = first; site;) {
        if (++waits == SHOWN)
            cut = strlen(fabric->diagnosis);
        if (waits > SHOWN) {
            fabric->diagnosis[cut] = '\0';
            say(fabric, "\n  ... and %d more, until", waits - SHOWN);
        }
        site->core->mark = MARK_EXPLAINED;
        site = explain_wait(site);
        if (site && (!site->core || site->core->mark == MARK_EXPLAINED)) {
            say(fabric, site->core ? ", which closes the circle" : ", which has finished");
            site = NULL;
        }
    }
}

static void explain_undelivered(AeFabric *fabric, const Buffer *buffer)
{
    const Buffer *queue = ae_sim_obstacle_of(buffer);
    unsigned left = queue->count;
    const Buffer *source = ae_sim_source_of(queue);
    for (const Buffer *on_the_way = queue; on_the_way != source;) {
        on_the_way = (const Buffer *)on_the_way->feeder;
        left += on_the_way->count;
    }
    ae_sim_fault(fabric, AE_FAULT_UNDELIVERED, queue->site, "%s %u wavelet%s of %s that ",
                 queue->capacity ? "never received the last" : "has no socket to receive the", left,
                 left == 1 ? "" : "s", COLOR_AT(queue->site, queue->color, AE_RECEIVES));
    say_sender(queue);
}

void ae_sim_diagnose(AeFabric *fabric)
{
    Site *waiting = NULL;
    for (Site *site = fabric->sites; site; site = site->next)
        if (site->core && !site->core->serving)
            waiting = site;
    if (waiting)
        ae_sim_explain_deadlock(waiting);
    for (const Buffer *buffer = fabric->buffers; buffer && !fabric->fault; buffer = buffer->next)
        if (buffer->count)
            explain_undelivered(fabric, buffer);
}
