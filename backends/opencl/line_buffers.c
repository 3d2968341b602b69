/* Streams the regions that iterations read through a sliding window, so that each element is loaded once. The window
 * is a shift register, and the rows above its newest are in line buffers. The last two loops of the band become:
 *
 *     for each row, from early enough to fill the lines
 *         for each column, from early enough to fill the windows { slide the windows; if in the tile, the body } */
#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/views.h"
#include "backends/opencl/device_stage.h"

enum { LINE = 1024, MAX_WINDOW = 1024, MAX_LINE_BYTES = 256 << 10 };
enum { ROWS, COLUMNS };

typedef struct {
    const DeviceStage *stage;
    const Stmt *loops[2]; /* there may be none for rows */
    GHashTable *changed;  /* within them */
    int64_t line_bytes;
} Stream;

typedef struct {
    const Stream *stream;
    const Region *region;
    const Expr *example;
    int dimensions[2];           /* of the array, that follow the loops; -1 if none follows the rows */
    int64_t first[2], extent[2]; /* relative to the counters */
    Expr *registers, *lines;
} Window;

static Expr *counter_of(const Stream *stream, int side)
{
    return expr_variable(stream->loops[side]->variable);
}

/* The least or the greatest value of an index within the body's loops, if that is a constant. */
static bool find_extreme(const Stream *stream, Expr *index, bool greatest, int64_t *extreme)
{
    FOR_EACH_STMT (loop, stream->loops[COLUMNS]->body) {
        const Expr *slope =
            loop->canonical && expr_uses(index, loop->variable) ? expr_slope(index, loop->variable) : NULL;
        if (slope && slope->kind == EXPR_INTEGER)
            index = expr_collected(expr_replace(
                index, loop->variable, (slope->integer > 0) == greatest ? expr_plus(loop->limit, -1) : loop->value));
    }
    index = expr_collected(index);
    *extreme = index->kind == EXPR_INTEGER ? index->integer : 0;
    return index->kind == EXPR_INTEGER && ABS(*extreme) < INT32_MAX;
}

static bool stretch_window(Window *window, int side, Expr *index)
{
    int64_t first, last;
    Expr *distance = expr_collected(expr_subtract(index, counter_of(window->stream, side)));
    if (!find_extreme(window->stream, distance, false, &first) || !find_extreme(window->stream, distance, true, &last))
        return false;
    if (window->extent[side]) {
        last = MAX(last, window->first[side] + window->extent[side] - 1);
        first = MIN(first, window->first[side]);
    }
    window->first[side] = first;
    window->extent[side] = last - first + 1;
    return last >= first && window->extent[side] <= MAX_WINDOW;
}

static bool take_access(Window *window, const Expr *access)
{
    const Stream *stream = window->stream;
    Place place = place_of(access);
    for (int d = 0; !window->example && d < place.rank; d++)
        for (int side = ROWS; side <= COLUMNS; side++)
            if (stream->loops[side] && expr_uses(place.subscripts[d].index, stream->loops[side]->variable))
                window->dimensions[side] = d;
    window->example = window->example ? window->example : access;
    for (int d = 0; d < place.rank; d++) {
        Expr *index = place.subscripts[d].index;
        bool fits = d == window->dimensions[COLUMNS] ? stretch_window(window, COLUMNS, index)
                    : d == window->dimensions[ROWS]
                        ? stretch_window(window, ROWS, index)
                        : expr_equal(index, place_of(window->example).subscripts[d].index) &&
                              !expr_uses_any(index, stream->changed) && !expr_may_trap(index);
        if (!fits)
            return false;
    }
    return true;
}

static int64_t line_bytes(const Window *window)
{
    return (window->extent[ROWS] - 1) * (LINE + window->extent[COLUMNS]) * window->example->type->bytes;
}

static Window *find_window(Stream *stream, const Region *region)
{
    Window window = {stream, region, .dimensions = {-1, -1}};
    if (region->array->written || region->array->table)
        return NULL;
    FOR_EACH_EXPR (expr, stream->loops[COLUMNS]->body)
        if (accessed_region(stream->stage, expr) == region && !take_access(&window, expr))
            return NULL;
    window.extent[ROWS] = MAX(window.extent[ROWS], 1);
    int64_t size = window.extent[ROWS] * window.extent[COLUMNS];
    if (window.dimensions[COLUMNS] == window.dimensions[ROWS] || size < 2 || size > MAX_WINDOW ||
        stream->line_bytes + line_bytes(&window) > MAX_LINE_BYTES)
        return NULL;
    stream->line_bytes += line_bytes(&window);
    return ir_copy(stream->stage->ir, &window, sizeof window);
}

static Expr *declare_array(const Window *window, const char *what, int64_t bytes, Stmt *outside)
{
    const Type *type = window->example->type;
    return private_array(type, ir_format(type->ir, "%s_%s", window->region->array->name, what), bytes / type->bytes,
                         outside);
}

static Expr *element(const Window *window, Expr *array, Expr *row, Expr *column)
{
    int64_t pitch = window->extent[COLUMNS] + (array == window->lines ? LINE : 0);
    Expr *index = expr_add(expr_multiply(row, expr_index(column->type->ir, pitch)), column);
    return expr_element(window->example->type, array, expr_collected(index));
}

static Expr *in_window(Expr *expr, void *context)
{
    const Window *window = context;
    if (accessed_region(window->stream->stage, expr) != window->region)
        return expr;
    Expr *within[2] = {expr_index(expr->type->ir, 0)};
    for (int side = window->dimensions[ROWS] < 0; side <= COLUMNS; side++)
        within[side] = expr_subtract(place_of(expr).subscripts[window->dimensions[side]].index,
                                     expr_plus(counter_of(window->stream, side), window->first[side]));
    return element(window, window->registers, within[ROWS], within[COLUMNS]);
}

/* The window's last corner, if the array's box has it: the buffer holds nothing else. */
static Expr *newest_element(const Window *window)
{
    const Array *array = window->region->array;
    Ir *ir = array->element->ir;
    Expr *indices[MAX_RANK], *exists = expr_bool(ir, true);
    if (array->base->variable->storage != STORAGE_OBJECT)
        exists = expr_convert(type_bool(ir), array->base);
    access_indices(window->example, indices);
    for (int side = window->dimensions[ROWS] < 0; side <= COLUMNS; side++)
        indices[window->dimensions[side]] =
            expr_plus(counter_of(window->stream, side), window->first[side] + window->extent[side] - 1);
    for (int d = 0; d < array->rank; d++)
        exists = expr_and(exists, expr_and(expr_binary(OP_GREATER_EQUAL, indices[d], expr_variable(array->first[d])),
                                           expr_binary(OP_LESS_EQUAL, indices[d], expr_variable(array->last[d]))));
    return expr_select(exists, access_at(window->example, indices), expr_convert(array->element, expr_index(ir, 0)));
}

/* `from` is the tile's first column. */
static Stmt *slide(const Window *window, Expr *from)
{
    Ir *ir = window->stream->stage->ir;
    int64_t rows = window->extent[ROWS], columns = window->extent[COLUMNS];
    Expr *registers = window->registers, *last = expr_index(ir, columns - 1);
    Stmt *block = stmt_block(ir);
    Expr *along =
        stmt_let(block, "along", expr_plus(expr_subtract(counter_of(window->stream, COLUMNS), from), columns - 1));
    Stmt *branch = stmt_append(block, stmt_if(expr_binary(OP_GREATER_EQUAL, along, expr_index(ir, 0)), NULL, NULL));
    branch->reason = ir_format(ir, "Slide the window over %s", window->region->name);

    Stmt *loop = counting_loop(ir, "row", rows, branch->body),
         *shift = counting_loop(ir, "column", columns - 1, loop->body);
    Expr *row = expr_variable(loop->variable), *column = expr_variable(shift->variable);
    stmt_append(shift->body, stmt_assign(element(window, registers, row, column),
                                         element(window, registers, row, expr_plus(column, 1))));
    stmt_append(branch->body,
                stmt_assign(element(window, registers, expr_index(ir, rows - 1), last), newest_element(window)));
    for (int step = 0; step < 2 && window->lines; step++) {
        loop = counting_loop(ir, "row", rows - 1, branch->body);
        row = expr_variable(loop->variable);
        Expr *kept = element(window, window->lines, row, along),
             *held = element(window, registers, expr_plus(row, step), last);
        stmt_append(loop->body, step ? stmt_assign(kept, held) : stmt_assign(held, kept));
    }
    return block;
}

int use_line_buffers(DeviceStage *stage, Stmt *tile, Stmt *outside)
{
    Ir *ir = stage->ir;
    int rank = stage->stage->rank;
    Stmt *loops[2] = {NULL, NULL};
    for (int axis = rank - 1;
         axis >= 0 && axis >= rank - 2 && is_rectangular(band_loop(tile, axis), &stage->stage->axes[axis]); axis--)
        loops[axis - (rank - 2)] = band_loop(tile, axis);
    if (!loops[COLUMNS])
        return 0;
    Stream stream = {stage, {loops[ROWS], loops[COLUMNS]}, stmt_changed(ir, loops[!loops[ROWS]]), 0};
    Stmt *turn = stmt_block(ir), *body = loops[COLUMNS]->body;
    int64_t lead[2] = {0, 0};
    FOR_EACH (Region, region, stage->regions) {
        Window *window = find_window(&stream, region);
        if (!window)
            continue;
        int64_t size = window->extent[ROWS] * window->extent[COLUMNS];
        window->registers = declare_array(window, "window", size * window->example->type->bytes, outside);
        window->lines = line_bytes(window) ? declare_array(window, "lines", line_bytes(window), outside) : NULL;
        stmt_rewrite(body, in_window, window);
        stmt_append(turn, slide(window, loops[COLUMNS]->value));
        for (int side = ROWS; side <= COLUMNS; side++)
            lead[side] = MAX(lead[side], window->extent[side] - 1);
    }
    if (stmt_is_empty(turn))
        return 0;
    Expr *in_tile = expr_bool(ir, true);
    for (int side = ROWS; side <= COLUMNS; side++) {
        if (loops[side])
            loops[side]->parallel = false;
        if (!lead[side])
            continue;
        in_tile = expr_and(in_tile, expr_binary(OP_GREATER_EQUAL, counter_of(&stream, side), loops[side]->value));
        loops[side]->value = expr_plus(loops[side]->value, -lead[side]);
    }
    stmt_append(turn, stmt_if(in_tile, body, NULL));
    loops[COLUMNS]->body = turn;
    return stream.line_bytes ? LINE : 0;
}
