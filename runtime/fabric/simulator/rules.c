/* Reads route rules, and paints them on the routers of a rectangle. */
#include "simulator.h"

#include <ctype.h>
#include <string.h>

/* Sets of ports. */
typedef struct {
    unsigned off_inputs, inputs, outputs, off_outputs;
    bool crossed;
} Notation;

static unsigned read_ports(const char **text)
{
    unsigned ports = 0;
    for (const char *letter; **text && (letter = strchr(PORT_LETTERS, toupper((unsigned char)**text))); ++*text)
        ports |= 1U << (letter - PORT_LETTERS);
    return ports;
}

static bool accept(const char **text, char symbol)
{
    bool found = toupper((unsigned char)**text) == symbol;
    *text += found;
    return found;
}

static bool read_rule(const char *text, Notation *rule)
{
    if (!accept(&text, '['))
        return false;
    rule->inputs = read_ports(&text);
    if (accept(&text, '|')) {
        rule->off_inputs = rule->inputs;
        rule->inputs = read_ports(&text);
    }
    rule->crossed = accept(&text, 'X');
    if (!rule->crossed && !accept(&text, '>'))
        return false;
    rule->outputs = read_ports(&text);
    if (accept(&text, '|'))
        rule->off_outputs = read_ports(&text);
    return accept(&text, ']') && !*text && __builtin_popcount(rule->inputs) == 1 && rule->outputs;
}

/* The ports of the site that lead out of the rectangle. */
static unsigned edge_ports(const Site *site, AeRectangle where)
{
    return (unsigned)(site->x == where.x) << PORT_LEFT |
           (unsigned)(site->x == where.x + where.width - 1) << PORT_RIGHT |
           (unsigned)(site->y == where.y) << PORT_DOWN | (unsigned)(site->y == where.y + where.height - 1) << PORT_UP;
}

void ae_fabric_route(AeFabric *fabric, AeRectangle where, int color, const char *rule)
{
    if (!ae_sim_claim(fabric, where) || !ae_sim_check_color(fabric, color))
        return;
    const char *name = fabric->color_names[color];
    Notation notation = {0};
    if (!read_rule(rule, &notation)) {
        ae_sim_fault(fabric, AE_FAULT_USAGE, NULL,
                     "the rule %s for color '%s' is malformed: write one input and its outputs, as in [L>CR]", rule,
                     name);
        return;
    }
    if (notation.crossed && fabric->partners[color] == NO_COLOR) {
        ae_sim_fault(fabric, AE_FAULT_USAGE, NULL, "the rule %s needs a partner for color '%s'", rule, name);
        return;
    }
    FOR_EACH_SITE (site, fabric, where) {
        unsigned edges = edge_ports(site, where), outputs = notation.outputs & ~(edges & notation.off_outputs);
        if (!outputs || (edges & notation.off_inputs & notation.inputs))
            continue;
        if (site->rules[color].present)
            ae_sim_fault(fabric, AE_FAULT_TWO_RULES, site,
                         "gets a second rule for %s, %s: on one router a color has one input",
                         COLOR_AT(site, color, AE_RECEIVES_AND_SENDS), rule);
        site->rules[color] = (Rule){true, notation.crossed, (uint8_t)__builtin_ctz(notation.inputs), (uint8_t)outputs};
    }
}
