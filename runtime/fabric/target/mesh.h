/* The PEs that a generated program runs on, and the three movements that join them: shifts between neighbours,
 * multicasts from the first PE of a line, and a tree that reduces to PE (0, 0). */
#pragma once

#include <aecute/fabric.h>
#include <aecute/fabric_stage.h>

enum { ALONG_X, ALONG_Y, FABRIC_AXES };

/* A shift's socket is 2 * axis, plus 1 if it goes back; it sends that way, and receives what comes that way. A PE has
 * only as many of these as it needs, which keeps it within its queues. */
enum {
    SOCKET_RIGHT,
    SOCKET_LEFT,
    SOCKET_UP,
    SOCKET_DOWN,
    SOCKET_ROW,
    SOCKET_COLUMN,
    SOCKET_PARENT,
    SOCKET_LOW_CHILD,
    SOCKET_HIGH_CHILD,
    SOCKET_REST_OF_ROW, /* in column 0 */
    SOCKET_HOST,        /* of PE (0, 0), in a mesh that reduces */
    SOCKETS,
    SOCKET_STREAM = SOCKET_PARENT, /* to the host, in a mesh that does not */
};

enum { PE_FIRST, PE_OF_FIRST_COLUMN, PE_INNER, PE_KINDS };

typedef struct {
    int count, width; /* of the PEs, which fill rows from (0, 0) */
    bool shifts[FABRIC_AXES];
    bool reduces;
    const AeProgram *server; /* or NULL: runs on the host, for PE (0, 0) if the mesh reduces and else for column 0 */
    const void *server_parameters;

    AeSocket sockets[PE_KINDS][SOCKETS]; /* ae_mesh_place fills these in */
    AeProgram programs[PE_KINDS];
} Mesh;

/* How many of `size` cover `whole`. Both are positive. */
static inline ae_index parts(ae_index whole, ae_index size)
{
    return (whole - 1) / size + 1;
}

static inline ae_index span_length(AeSpan span)
{
    return span.last - span.first + 1;
}

static inline AeSpan spans_met(AeSpan a, AeSpan b)
{
    return (AeSpan){ae_max(a.first, b.first), ae_min(a.last, b.last)};
}

static inline bool span_is_empty(AeSpan span)
{
    return span.last < span.first;
}

/* Rows (ALONG_X) or columns. */
static inline int line_count(const Mesh *mesh, int axis)
{
    return axis == ALONG_X ? (int)parts(mesh->count, mesh->width) : mesh->width;
}

/* How many PEs lie in the row (ALONG_X) or column at `position`. */
static inline int line_length(const Mesh *mesh, int axis, int position)
{
    return (int)(axis == ALONG_X ? ae_min(mesh->width, mesh->count - position * mesh->width)
                                 : parts(mesh->count - position, mesh->width));
}

static inline AeRectangle mesh_rectangle(const Mesh *mesh)
{
    return (AeRectangle){0, 0, mesh->width, line_count(mesh, ALONG_X)};
}

/* The tree of a line is a binary one over positions 1 and up, each at the middle of its subtree, and its root sends to
 * position 0. So no PE has more than two children in it, and no value travels further than the line is long. */
static inline int subtree_root(AeSpan positions)
{
    return (int)(positions.first + positions.last) / 2;
}

/* routes.c: places `main` on the PEs and the server on the host, and paints the routes that the mesh asks for. */
void ae_mesh_place(AeFabric *fabric, Mesh *mesh, const char *name, void (*main)(AePe *pe), const void *parameters);

/* movements.c, on a PE. All the PEs concerned must make the same calls in the same order. */

/* Of one dimension of a block in a PE's memory. */
typedef struct {
    int32_t offset, length;
} Piece;

/* What PEs are told is made of these. */
typedef ae_index Word;

static inline Word piece_word(Piece piece)
{
    return (Word)piece.offset << 32 | piece.length;
}

static inline Piece word_piece(Word word)
{
    return (Piece){(int32_t)(word >> 32), (int32_t)(word & INT32_MAX)};
}

/* A box of a dense array. */
typedef struct {
    void *data;
    int element_bytes, rank;
    const ae_index *pitch;
    Piece pieces[AE_BLOCK_LEVELS + 1];
} Patch;

/* In a round of shifts: each of these pieces, in this order. Forwards is towards higher positions. */
enum { SEND_FORWARDS, SEND_BACK, RECEIVE_FORWARDS, RECEIVE_BACK, SHIFTS };

AeBlock ae_patch_block(AePe *pe, const Patch *patch);
/* One round: each word is the piece of the patch's `dimension` that moves on that socket. */
void ae_shift(AePe *pe, Patch patch, int dimension, const Word round[SHIFTS], const int sockets[SHIFTS]);
/* From the first PE of each row (ALONG_X) or column. */
void ae_multicast(AePe *pe, const Mesh *mesh, int axis, AeBlock block);
/* From PE (0, 0) to all. */
void ae_broadcast(AePe *pe, const Mesh *mesh, AeBlock block);
/* Leaves the merged `totals` of all in PE (0, 0)'s. `spare` is as large. Without `merge`, their bits are ored. */
void ae_reduce(AePe *pe, const Mesh *mesh, AeBlock totals, void *spare, AeMerge *merge, const void *inputs);
