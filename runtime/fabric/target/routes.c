/* The programs, colors and routes of a mesh: a color pair for each direction of shift, a color for the multicasts along
 * each axis, a pair to and from the host, and the rest for the edges of the tree. */
#include "mesh.h"

#include <string.h>

enum { DIRECTIONS = 2 * FABRIC_AXES, TREE_COLORS = AE_COLORS - 2 * DIRECTIONS - FABRIC_AXES - 2 };

/* An edge meets at most its sibling and one edge of each level above, and in column 0 that of its row. */
_Static_assert(AE_MAX_WIDTH <= 1 << (TREE_COLORS - 2) && AE_MAX_HEIGHT <= 1 << (TREE_COLORS - 2), "too few colors");

static const char *const socket_names[SOCKETS] = {"right",  "left",      "up",         "down",        "row", "column",
                                                  "parent", "low child", "high child", "rest of row", "host"};
static const char *const tree_names[TREE_COLORS] = {"tree 1", "tree 2", "tree 3", "tree 4",  "tree 5",  "tree 6",
                                                    "tree 7", "tree 8", "tree 9", "tree 10", "tree 11", "tree 12"};

static const struct {
    const char *partner, *sending, *receiving;
    const char *first, *between, *last; /* of an edge of the tree that runs this way */
} directions[DIRECTIONS] = {
    [SOCKET_RIGHT] = {"right, between PEs", "[CXR|R]", "[L|LXC]", "[C>R]", "[L>R]", "[L>C]"},
    [SOCKET_LEFT] = {"left, between PEs", "[CXL|L]", "[R|RXC]", "[C>L]", "[R>L]", "[R>C]"},
    [SOCKET_UP] = {"up, between PEs", "[CXU|U]", "[D|DXC]", "[C>U]", "[D>U]", "[D>C]"},
    [SOCKET_DOWN] = {"down, between PEs", "[CXD|D]", "[U|UXC]", "[C>D]", "[U>D]", "[U>C]"},
};

/* Lines of one length that lie side by side. */
typedef struct {
    AeFabric *fabric;
    int axis;
    int first, count, length;
} Lines;

static AeRectangle across(const Lines *lines, int position, int length)
{
    return lines->axis == ALONG_X ? (AeRectangle){position, lines->first, length, lines->count}
                                  : (AeRectangle){lines->first, position, lines->count, length};
}

/* Only the last row can be short, so there are at most two lengths. Returns how many. */
static int find_lines(AeFabric *fabric, const Mesh *mesh, int axis, Lines lines[2])
{
    int found = 0;
    for (int i = 0; i < line_count(mesh, axis); i++) {
        int length = line_length(mesh, axis, i);
        if (found && lines[found - 1].length == length)
            lines[found - 1].count++;
        else
            lines[found++] = (Lines){fabric, axis, i, 1, length};
    }
    return found;
}

static int add_partner(AeFabric *fabric, int color, const char *name)
{
    int partner = ae_fabric_color(fabric, name);
    ae_fabric_pair(fabric, color, partner);
    return partner;
}

static void describe_programs(Mesh *mesh, const char *name, void (*main)(AePe *pe))
{
    for (int kind = 0; kind < PE_KINDS; kind++) {
        AeSocket *sockets = mesh->sockets[kind];
        for (int i = 0; i < SOCKETS; i++)
            sockets[i] = (AeSocket){socket_names[i], i > SOCKET_PARENT ? AE_RECEIVES : AE_RECEIVES_AND_SENDS};
        sockets[SOCKET_ROW].direction = kind == PE_INNER ? AE_RECEIVES : AE_SENDS;
        sockets[SOCKET_COLUMN].direction = kind == PE_FIRST ? AE_SENDS : AE_RECEIVES_AND_SENDS;
        sockets[SOCKET_PARENT].direction = AE_SENDS;
        int count = !mesh->reduces ? SOCKET_PARENT : kind == PE_INNER ? SOCKET_REST_OF_ROW : SOCKET_HOST;
        if (mesh->server && kind <= (mesh->reduces ? PE_FIRST : PE_OF_FIRST_COLUMN))
            sockets[count++] = (AeSocket){socket_names[SOCKET_HOST], AE_RECEIVES_AND_SENDS};
        mesh->programs[kind] = (AeProgram){name, main, sockets, count};
    }
}

/* `colors` has one for each socket. */
static void place_kind(AeFabric *fabric, AeRectangle where, const AeProgram *program, const void *parameters,
                       const int *colors)
{
    ae_fabric_place(fabric, where, program, parameters);
    for (int i = 0; i < program->socket_count; i++) {
        const char *name = program->sockets[i].name;
        ae_fabric_bind(fabric, where, name, colors[name == socket_names[SOCKET_HOST] ? SOCKET_HOST : i]);
    }
}

static void paint_lines(const Lines *lines, bool shifts, const int *colors, const int *partners)
{
    AeFabric *fabric = lines->fabric;
    if (lines->length == 1)
        return;
    int forwards = 2 * lines->axis, multicast = colors[SOCKET_ROW + lines->axis];
    for (int way = forwards; shifts && way <= forwards + 1; way++) {
        ae_fabric_route(fabric, across(lines, 0, lines->length), partners[way], directions[way].sending);
        ae_fabric_route(fabric, across(lines, 0, lines->length), colors[way], directions[way].receiving);
    }
    ae_fabric_route(fabric, across(lines, 0, 1), multicast, directions[forwards].first);
    ae_fabric_route(fabric, across(lines, 1, lines->length - 1), multicast,
                    lines->axis == ALONG_X ? "[L>CR|R]" : "[D>CU|U]");
}

typedef struct {
    Lines lines;
    const int *colors;
    uint16_t taken[AE_MAX_HEIGHT]; /* at each position, a bit for each of them */
} Tree;

static void paint_edge(Tree *tree, int child, int parent, int socket)
{
    const Lines *lines = &tree->lines;
    int low = (int)ae_min(child, parent), high = (int)ae_max(child, parent), way = 2 * lines->axis + (parent < child);
    unsigned taken = 0;
    for (int i = low; i <= high; i++)
        taken |= tree->taken[i];
    int free = __builtin_ctz(~taken), color = tree->colors[free];
    for (int i = low; i <= high; i++)
        tree->taken[i] |= 1U << free;
    ae_fabric_route(lines->fabric, across(lines, child, 1), color, directions[way].first);
    ae_fabric_route(lines->fabric, across(lines, low + 1, high - low - 1), color, directions[way].between);
    ae_fabric_route(lines->fabric, across(lines, parent, 1), color, directions[way].last);
    ae_fabric_bind(lines->fabric, across(lines, child, 1), socket_names[SOCKET_PARENT], color);
    ae_fabric_bind(lines->fabric, across(lines, parent, 1), socket_names[socket], color);
}

static void paint_subtree(Tree *tree, AeSpan positions, int parent, int socket)
{
    if (span_is_empty(positions))
        return;
    int root = subtree_root(positions);
    paint_edge(tree, root, parent, socket);
    paint_subtree(tree, (AeSpan){positions.first, root - 1}, root, SOCKET_LOW_CHILD);
    paint_subtree(tree, (AeSpan){root + 1, positions.last}, root, SOCKET_HIGH_CHILD);
}

/* The rows reach column 0 on the first color, so that column has the others. */
static void paint_trees(AeFabric *fabric, const Mesh *mesh, const Lines *rows, int lengths)
{
    int colors[TREE_COLORS];
    for (int i = 0; i < TREE_COLORS; i++)
        colors[i] = ae_fabric_color(fabric, tree_names[i]);
    for (int i = 0; i < lengths; i++)
        paint_subtree(&(Tree){.lines = rows[i], colors}, (AeSpan){1, rows[i].length - 1}, 0, SOCKET_REST_OF_ROW);
    Lines column = {fabric, ALONG_Y, 0, 1, line_length(mesh, ALONG_Y, 0)};
    paint_subtree(&(Tree){.lines = column, colors + 1}, (AeSpan){1, column.length - 1}, 0, SOCKET_HIGH_CHILD);
}

static void place_server(AeFabric *fabric, const Mesh *mesh, int color)
{
    int channels = mesh->reduces ? 1 : line_length(mesh, ALONG_Y, 0);
    AeRectangle edge = {0, 0, 1, channels}, host = {-1, 0, 1, channels};
    int partner = add_partner(fabric, color, "host, over the edge");
    ae_fabric_place(fabric, host, mesh->server, mesh->server_parameters);
    ae_fabric_bind(fabric, host, mesh->server->sockets[0].name, color);
    ae_fabric_route(fabric, edge, partner, "[CXL]");
    ae_fabric_route(fabric, edge, color, "[LXC]");
    ae_fabric_route(fabric, host, partner, "[CXR]");
    ae_fabric_route(fabric, host, color, "[RXC]");
}

void ae_mesh_place(AeFabric *fabric, Mesh *mesh, const char *name, void (*main)(AePe *pe), const void *parameters)
{
    /* No rule delivers a shift's partner to a core, so those colors serve the sockets that a PE's tree leaves unused.
     */
    int colors[SOCKETS], *partners = &colors[SOCKET_PARENT];
    for (int socket = 0; socket < SOCKET_PARENT; socket++)
        colors[socket] = ae_fabric_color(fabric, socket_names[socket]);
    for (int way = 0; way < DIRECTIONS; way++)
        partners[way] = add_partner(fabric, colors[way], directions[way].partner);
    colors[SOCKET_HOST] = ae_fabric_color(fabric, socket_names[SOCKET_HOST]);

    describe_programs(mesh, name, main);
    Lines rows[2], columns[2];
    int row_lengths = find_lines(fabric, mesh, ALONG_X, rows);
    int column_lengths = find_lines(fabric, mesh, ALONG_Y, columns);
    place_kind(fabric, (AeRectangle){0, 0, 1, 1}, &mesh->programs[PE_FIRST], parameters, colors);
    place_kind(fabric, (AeRectangle){0, 1, 1, line_count(mesh, ALONG_X) - 1}, &mesh->programs[PE_OF_FIRST_COLUMN],
               parameters, colors);
    for (int i = 0; i < row_lengths; i++) {
        place_kind(fabric, across(&rows[i], 1, rows[i].length - 1), &mesh->programs[PE_INNER], parameters, colors);
        paint_lines(&rows[i], mesh->shifts[ALONG_X], colors, partners);
    }
    for (int i = 0; i < column_lengths; i++)
        paint_lines(&columns[i], mesh->shifts[ALONG_Y], colors, partners);
    if (mesh->reduces)
        paint_trees(fabric, mesh, rows, row_lengths);
    if (mesh->server)
        place_server(fabric, mesh, colors[SOCKET_HOST]);
}
