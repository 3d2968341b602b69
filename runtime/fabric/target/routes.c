/* The colors and routes of a pass: a color pair for each direction of shift, a color for the multicasts along each
 * axis, and a pair between the left edge and the host. */
#include "routes.h"

#include "pe_program.h"

static const struct {
    const char *partner, *sending, *receiving;
} shifts[] = {
    [SOCKET_RIGHT] = {"right, between PEs", "[CXR|R]", "[L|LXC]"},
    [SOCKET_LEFT] = {"left, between PEs", "[CXL|L]", "[R|RXC]"},
    [SOCKET_UP] = {"up, between PEs", "[CXU|U]", "[D|DXC]"},
    [SOCKET_DOWN] = {"down, between PEs", "[CXD|D]", "[U|UXC]"},
};

static const struct {
    const char *first, *others;
} multicasts[FABRIC_AXES] = {{"[C>R]", "[L>CR|R]"}, {"[C>U]", "[D>CU|U]"}};

static AeRectangle line_rectangle(const Layout *layout, int axis, int position)
{
    int length = line_length(layout, axis, position);
    return axis == ALONG_X ? (AeRectangle){0, position, length, 1} : (AeRectangle){position, 0, 1, length};
}

static int add_partner(AeFabric *fabric, int color, const char *name)
{
    int partner = ae_fabric_color(fabric, name);
    ae_fabric_pair(fabric, color, partner);
    return partner;
}

static bool shifts_along(const Layout *layout, int axis)
{
    for (int i = 0; i < layout->region_count; i++)
        if (layout->shapes[i].rounds[axis])
            return true;
    return false;
}

static void paint_shift(AeFabric *fabric, const Layout *layout, int socket, int color)
{
    int axis = socket / 2, partner = add_partner(fabric, color, shifts[socket].partner);
    for (int i = 0; i < line_count(layout, axis); i++) {
        ae_fabric_route(fabric, line_rectangle(layout, axis, i), partner, shifts[socket].sending);
        ae_fabric_route(fabric, line_rectangle(layout, axis, i), color, shifts[socket].receiving);
    }
}

static void paint_multicast(AeFabric *fabric, const Layout *layout, int axis, int color)
{
    int dx = axis == ALONG_X, dy = axis == ALONG_Y;
    for (int i = 0; i < line_count(layout, axis) && line_length(layout, axis, i) > 1; i++) {
        AeRectangle line = line_rectangle(layout, axis, i);
        ae_fabric_route(fabric, (AeRectangle){line.x, line.y, 1, 1}, color, multicasts[axis].first);
        ae_fabric_route(fabric, (AeRectangle){line.x + dx, line.y + dy, line.width - dx, line.height - dy}, color,
                        multicasts[axis].others);
    }
}

static void paint_streams(AeFabric *fabric, const Layout *layout, int color)
{
    AeRectangle edge = {0, 0, 1, layout->count}, host = {-1, 0, 1, layout->count};
    int partner = add_partner(fabric, color, "host, over the edge");
    ae_fabric_bind(fabric, host, ae_stage_sockets[SOCKET_HOST].name, color);
    ae_fabric_route(fabric, edge, partner, "[CXL]");
    ae_fabric_route(fabric, edge, color, "[LXC]");
    ae_fabric_route(fabric, host, partner, "[CXR]");
    ae_fabric_route(fabric, host, color, "[RXC]");
}

void ae_paint_routes(AeFabric *fabric, const Layout *layout)
{
    for (int socket = 0; socket < SOCKETS; socket++) {
        int color = ae_fabric_color(fabric, ae_stage_sockets[socket].name);
        for (int y = 0; y < line_count(layout, ALONG_X); y++)
            ae_fabric_bind(fabric, line_rectangle(layout, ALONG_X, y), ae_stage_sockets[socket].name, color);
        if (socket < SOCKET_ROW && shifts_along(layout, socket / 2))
            paint_shift(fabric, layout, socket, color);
        else if (socket == SOCKET_ROW || socket == SOCKET_COLUMN)
            paint_multicast(fabric, layout, socket - SOCKET_ROW, color);
        else if (socket == SOCKET_HOST && layout->streamed)
            paint_streams(fabric, layout, color);
    }
}
