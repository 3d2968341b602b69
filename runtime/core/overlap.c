/* The guard before a stage: no written array may overlap another, or itself. Hulls settle most launches. */
#include "runtime/core/footprint.h"
#include "runtime/core/known_apart.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Steps of exact search that one guard may take, and for each row besides. Past them it assumes an overlap. */
enum { BUDGET = 1 << 18, BUDGET_FOR_A_ROW = 64 };

/* So few are sorted on the stack, which keeps a tiny launch cheap. */
enum { FEW_PIECES = 64 };
/* So few are tested sooner than they are looked up. */
enum { FEW_ROWS = 16 };

/* An array or one of its rows, at its real addresses. */
typedef struct {
    Hull hull;
    const AeArray *array;
    ae_index origin; /* where the whole box begins; a short row's hull may begin later */
} Piece;

static bool is_written(const AeArray *array)
{
    return array->flags & AE_ARRAY_WRITTEN;
}

/* `second` is NULL if the extent of `first` is to blame. Returns false. */
static bool blame(AeLaunch *launch, const AeArray *first, const AeArray *second)
{
    bool exchange = second && !is_written(first);
    launch->culprits[exchange] = first;
    launch->culprits[!exchange] = second;
    return false;
}

static Hull placed(Hull hull, const void *base)
{
    /* Dropping a pointer's tag, if it has one, leaves room for the sums. */
    ae_index address = (ae_index)((uintptr_t)base & (HULL_LIMIT / 8 - 1));
    return (Hull){hull.begin + address, hull.end + address};
}

/* An empty reach has not been measured. */
static Hull within_reach(const AeArray *array, Hull hull)
{
    if (!(array->flags & AE_ARRAY_REACH) || array->dimensions[array->rank].first > array->dimensions[array->rank].last)
        return hull;
    const AeDimension *reach = &array->dimensions[array->rank];
    return placed((Hull){reach->first, reach->last + array->bytes}, array->base);
}

static bool hulls_meet(Hull a, Hull b)
{
    return a.begin < b.end && b.begin < a.end;
}

static bool must_be_apart(const AeArray *a, const AeArray *b)
{
    return (is_written(a) || is_written(b)) && (a == b || !a->family || a->family != b->family);
}

static bool pieces_meet(const Piece *a, const Piece *b, ae_index *budget)
{
    return ae_boxes_meet(a->array, b->array, b->origin - a->origin, budget);
}

/* Widens the hull of one row to that of all. Returns whether each row lies wholly outside the hull of those before. */
static bool span_rows(const AeArray *array, Hull *hull)
{
    Hull relative = *hull;
    bool apart = true;
    *hull = (Hull){INT64_MAX, INT64_MIN};
    for (ae_index row = array->dimensions[0].first; row <= array->dimensions[0].last; row++) {
        const char *base = ae_row_base(array, row);
        if (!base)
            continue;
        Hull next = placed(relative, base);
        apart &= !hulls_meet(next, *hull);
        *hull = (Hull){ae_min(hull->begin, next.begin), ae_max(hull->end, next.end)};
    }
    return apart;
}

/* Trims the hull of the box to the columns that the diagonals leave of one row. Returns whether there are any. */
static bool trim_to_row(const AeArray *array, ae_index row, Hull *hull)
{
    if (!(array->flags & AE_ARRAY_DIAGONALS))
        return true;
    const AeDimension *columns = &array->dimensions[1], *diagonals = &array->dimensions[array->rank];
    ae_index first = ae_max(columns->first, ae_max(diagonals[0].first + row, diagonals[1].first - row));
    ae_index last = ae_min(columns->last, ae_min(diagonals[0].last + row, diagonals[1].last - row));
    if (first <= last && columns->stride > 0) {
        hull->begin += (first - columns->first) * columns->stride;
        hull->end -= (columns->last - last) * columns->stride;
    }
    return first <= last;
}

static Piece *add_pieces(Piece *next, const Piece *whole)
{
    const AeArray *array = whole->array;
    if (!array->table) {
        *next = *whole;
        return next + 1;
    }
    Hull relative = {0};
    ae_array_hull(array, &relative);
    ae_index first = array->dimensions[0].first, last = array->dimensions[0].last;
    bool descends = (uintptr_t)ae_row_base(array, first) > (uintptr_t)ae_row_base(array, last);
    for (ae_index i = 0; i <= last - first; i++) {
        ae_index row = descends ? last - i : first + i;
        Hull hull = placed(relative, ae_row_base(array, row));
        Piece piece = {hull, array, hull.begin};
        if (ae_row_base(array, row) && trim_to_row(array, row, &piece.hull))
            *next++ = piece;
    }
    return next;
}

/* Returns the number of pieces. */
static ae_index split_into_rows(Piece *pieces, const Piece *wholes, int count)
{
    Piece *next = pieces;
    for (int i = 0; i < count; i++)
        next = add_pieces(next, &wholes[i]);
    return next - pieces;
}

/* A merge sort, since rows mostly come in long runs that are in order. `spare` has room for half the pieces. */
static void sort_pieces(Piece *pieces, ae_index count, Piece *spare)
{
    ae_index half = count / 2, sorted = 1;
    while (sorted < count && pieces[sorted - 1].hull.begin <= pieces[sorted].hull.begin)
        sorted++;
    if (sorted >= count)
        return;
    if (sorted < half)
        sort_pieces(pieces, half, spare);
    sort_pieces(pieces + half, count - half, spare);
    memcpy(spare, pieces, (size_t)half * sizeof *pieces);
    const Piece *left = spare, *right = pieces + half;
    for (Piece *next = pieces; left < spare + half; next++)
        *next = right < pieces + count && right->hull.begin < left->hull.begin ? *right++ : *left++;
}

/* The pieces whose hulls may reach the sweep's position. */
typedef struct {
    const Piece **pieces;
    ae_index count;
} Open;

/* Returns a piece that `next` overlaps, or NULL; and drops those that end before it. */
static const Piece *find_overlap(Open *open, const Piece *next, ae_index *budget)
{
    for (ae_index i = open->count - 1; i >= 0; i--) {
        const Piece *piece = open->pieces[i];
        if (piece->hull.end <= next->hull.begin)
            open->pieces[i] = open->pieces[--open->count];
        else if (must_be_apart(piece->array, next->array) && pieces_meet(piece, next, budget))
            return piece;
    }
    return NULL;
}

/* In order of address. Pieces that are only read are kept apart, so that rows which repeat cost nothing.
 * There must be room for twice the pieces. */
static bool sweep(AeLaunch *launch, Piece *pieces, ae_index count, const Piece **room)
{
    sort_pieces(pieces, count, pieces + count);
    Open written = {room, 0}, read = {room + count, 0};
    ae_index budget = BUDGET + count * BUDGET_FOR_A_ROW;
    for (const Piece *next = pieces; next < pieces + count; next++) {
        const Piece *other = find_overlap(&written, next, &budget);
        if (!other && is_written(next->array))
            other = find_overlap(&read, next, &budget);
        if (other)
            return blame(launch, other->array, next->array);
        Open *open = is_written(next->array) ? &written : &read;
        open->pieces[open->count++] = next;
    }
    return true;
}

static bool rows_disjoint(AeLaunch *launch, const Piece *wholes, int count)
{
    ae_index most = 0;
    for (int i = 0; i < count; i++)
        most += ae_max(ae_table_rows(wholes[i].array), 1);
    if (most <= FEW_PIECES) {
        Piece pieces[2 * FEW_PIECES];
        const Piece *room[2 * FEW_PIECES];
        return sweep(launch, pieces, split_into_rows(pieces, wholes, count), room);
    }
    Piece *pieces = malloc(2 * most * (sizeof(Piece) + sizeof(Piece *)));
    if (!pieces)
        return blame(launch, wholes->array, NULL);
    bool disjoint = sweep(launch, pieces, split_into_rows(pieces, wholes, count), (const Piece **)(pieces + 2 * most));
    free(pieces);
    return disjoint;
}

static bool is_plainly_nested(const AeArray *array)
{
    ae_index length = array->bytes;
    for (int d = array->rank - 1; d >= ae_first_strided(array); d--) {
        const AeDimension *dimension = &array->dimensions[d];
        if (dimension->stride < length)
            return false;
        length += dimension->stride * (dimension->last - dimension->first);
    }
    return true;
}

static bool needs_extent(const AeArray *array, const AeArray *arrays, int count)
{
    for (int i = 0; i < count; i++)
        if (must_be_apart(array, &arrays[i]) && !ae_array_is_empty(&arrays[i]))
            return true;
    return false;
}

/* Each comes with the hull of its box, relative to its base. */
static bool wholes_disjoint(AeLaunch *launch, Piece *wholes, int count)
{
    ae_index budget = BUDGET;
    bool rows_in_doubt = false;
    for (Piece *next = wholes; next < wholes + count; next++) {
        const AeArray *array = next->array;
        Hull hull = next->hull;
        if (array->table)
            rows_in_doubt |= !span_rows(array, &hull) && is_written(array);
        else
            hull = placed(hull, array->base);

        *next = (Piece){within_reach(array, hull), array, hull.begin};
        for (const Piece *earlier = wholes; earlier < next; earlier++) {
            if (!hulls_meet(earlier->hull, next->hull) || !must_be_apart(earlier->array, array))
                continue;
            if (array->table || earlier->array->table)
                rows_in_doubt = true;
            else if (pieces_meet(earlier, next, &budget))
                return blame(launch, earlier->array, array);
        }
    }
    return !rows_in_doubt || rows_disjoint(launch, wholes, count);
}

/* As span_rows, but only for rows that lie one after another. */
static bool span_ascending_rows(const AeArray *array, Hull *hull)
{
    ae_index first = array->dimensions[0].first, last = array->dimensions[0].last;
    const char *lowest = ae_row_base(array, first), *highest = ae_row_base(array, last);
    if (!lowest || (uintptr_t)lowest > (uintptr_t)highest)
        return false;
    /* A negative gap sets high bits, as a tag does. */
    uint64_t before = (uintptr_t)lowest, bits = before | (uintptr_t)highest, length = hull->end - hull->begin;
    for (ae_index row = first + 1; row <= last; row++) {
        uint64_t address = (uintptr_t)ae_row_base(array, row);
        bits |= address - before - length;
        before = address;
    }
    *hull = (Hull){placed(*hull, lowest).begin, placed(*hull, highest).end};
    return bits < HULL_LIMIT / 8;
}

/* Rows are mostly cut from one block, or allocated in turn. Then the hulls of whole tables settle the matter. */
static bool are_plainly_apart(const Piece *wholes, int count)
{
    Hull hulls[count + 1];
    for (int i = 0; i < count; i++) {
        const AeArray *array = wholes[i].array;
        hulls[i] = array->table ? wholes[i].hull : placed(wholes[i].hull, array->base);
        if (array->table && !span_ascending_rows(array, &hulls[i]))
            return false;
        for (int earlier = 0; earlier < i; earlier++)
            if (hulls_meet(hulls[earlier], hulls[i]) && must_be_apart(wholes[earlier].array, array))
                return false;
    }
    return true;
}

__attribute__((noinline)) static bool tables_disjoint(AeLaunch *launch, Piece *wholes, int count)
{
    if (are_plainly_apart(wholes, count))
        return true;
    KnownApart *known = ae_known_apart_take(launch);
    if (!known)
        return wholes_disjoint(launch, wholes, count);
    const AeArray *arrays[count + 1];
    for (int i = 0; i < count; i++)
        arrays[i] = wholes[i].array;
    bool disjoint = ae_known_apart_has(known, arrays, count);
    if (!disjoint && (disjoint = wholes_disjoint(launch, wholes, count)))
        ae_known_apart_keep(known);
    ae_known_apart_put_back(launch, known);
    return disjoint;
}

bool ae_arrays_disjoint(AeLaunch *launch, const AeArray *arrays, int count)
{
    Piece wholes[count + 1];
    int used = 0;
    ae_index rows = 0;
    for (const AeArray *array = arrays; array < arrays + count; array++) {
        Hull hull;
        HullStatus status = ae_array_hull(array, &hull);
        /* Nothing can be accessed through a null pointer, so an optional array that is absent overlaps nothing. */
        if (status == HULL_EMPTY || !(array->table ? array->table->base : array->base))
            continue;
        /* The inspector may have found that no row is ever reached. */
        if (array->table && ae_array_is_empty(array->table))
            continue;
        if (status == HULL_TOO_LARGE || (array->table && !(array->table->flags & AE_ARRAY_EXACT))) {
            if (needs_extent(array, arrays, count))
                return blame(launch, array, NULL);
            continue;
        }
        if (is_written(array) && !is_plainly_nested(array) && !ae_array_nests(array))
            return blame(launch, array, array);
        wholes[used++] = (Piece){hull, array, 0};
        rows += ae_table_rows(array);
    }
    return rows > FEW_ROWS ? tables_disjoint(launch, wholes, used) : wholes_disjoint(launch, wholes, used);
}
