/* Gives each innermost loop of a tile's general code a fast way. That asks the runtime for windows on what the loop
 * uses, a strip of turns at a time, and runs vectors on them. The loop as it was takes the turns that are refused. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/windows.h"
#include "backends/cell/dialect.h"
#include "backends/cell/stage.h"
#include "backends/cell/straighten.h"
#include "backends/common/vector_tile.h"

enum {
    FEW_TURNS = 16,    /* such a loop counts as part of the body around it */
    SHORT_TURNS = 128, /* such a loop is a single strip */
    MAX_COPIES = 2,    /* of a body in a block of vectors, since memory sets the pace of a stream */
};

static const char placeholder[] = "fast way";

typedef struct {
    CellStage *stage;
    Ir *ir;
    GPtrArray *fast_ways; /* Stmt: lowered already, so a placeholder with its number stands for each */
} Streamer;

/* One loop, or one strip of it. */
typedef struct {
    const Stmt *loop;
    Expr *first, *end;
    GPtrArray *windows;  /* Window */
    GPtrArray *pointers; /* Variable: those through which it reaches scratch */
    GPtrArray *guesses;  /* Expr: the loads in the windows' bounds that it may never make */
} Stream;

/* INT64_MAX if that is not a constant. */
static int64_t turns_of(const Stmt *loop)
{
    const Expr *turns = loop->canonical ? expr_collected(loop_trips(loop)) : NULL;
    return turns && turns->kind == EXPR_INTEGER ? turns->integer : INT64_MAX;
}

static bool is_innermost(const Stmt *loop)
{
    if (!loop->canonical || loop->stop || turns_of(loop) <= FEW_TURNS)
        return false;
    FOR_EACH_STMT (inner, loop->body)
        if (stmt_is_loop(inner) && turns_of(inner) > FEW_TURNS)
            return false;
    return true;
}

static bool is_band_loop(const Stage *stage, const Stmt *loop)
{
    bool found = false;
    for (int axis = 0; axis < stage->rank; axis++)
        found |= expr_uses(loop->value, stage->axes[axis].tile_first);
    for (guint i = 0; stage->parts && i < stage->parts->len; i++)
        found |= is_band_loop(stage->parts->pdata[i], loop);
    return found;
}

/* From vectors or from views. A tile's box fits wherever the band alone moves it. */
static bool may_gain(const Streamer *streamer, const Stream *stream)
{
    if (!stream->loop->parallel && !stream->windows->len && !stream->pointers->len)
        return false;
    bool gains = !is_band_loop(streamer->stage->site->stage, stream->loop) || stream->pointers->len;
    FOR_EACH (Window, window, stream->windows)
        gains |= window->is_bounded && region_is_irregular(window->region);
    return gains;
}

/* False if the loop uses memory that cannot be in the local store. */
static bool find_pointers(const Streamer *streamer, Stream *stream)
{
    const CellStage *stage = streamer->stage;
    GHashTable *changed = stmt_changed(streamer->ir, stream->loop);
    FOR_EACH_EXPR (expr, stream->loop->body) {
        const Array *array = expr->kind == EXPR_ACCESS ? expr->layout->array : NULL;
        if (expr->kind == EXPR_CALL && g_str_has_prefix(expr->function, "AE_SCRATCH"))
            return false;
        if (expr->kind != EXPR_ACCESS || (array && !array->local && stage->regions->len))
            continue;
        Variable *base = expr->operands[0]->kind == EXPR_VARIABLE ? expr->operands[0]->variable : NULL;
        if (base && list_has(stage->lowering.native, base))
            continue;
        if (!base || base->constants || !stage->needs_scratch || g_hash_table_contains(changed, base))
            return false;
        list_add_once(stream->pointers, base);
    }
    return true;
}

/* Members of a struct may share a window, so each asks for what all need. */
static GPtrArray *windows_of(const Streamer *streamer, const Stream *stream)
{
    const GPtrArray *regions = streamer->stage->regions;
    if (!regions->len)
        return ir_list(streamer->ir);
    GPtrArray *windows = loop_windows(streamer->ir, regions, stream->loop, stream->first, stream->end, stream->guesses);
    FOR_EACH (Window, window, windows)
        FOR_EACH (Window, other, windows)
            if (regions_are_alike(window->region, other->region))
                window_extend(window, other);
    return windows;
}

static bool is_guessed_from(const Streamer *streamer, const Stream *stream, const Region *region)
{
    FOR_EACH (Expr, guess, stream->guesses)
        if (region_of(streamer->stage->regions, guess) == region)
            return true;
    return false;
}

static bool must_be_resident(const Streamer *streamer, const Stream *stream, const Window *window)
{
    return !window->is_bounded || !window->region->array->rank || is_guessed_from(streamer, stream, window->region);
}

static Expr *with_peeks(const Streamer *streamer, const Stream *stream, Expr *expr)
{
    Expr *operands[expr->count + MAX_RANK];
    if (!g_ptr_array_find_with_equal_func(stream->guesses, expr, expr_equal, NULL)) {
        for (int i = 0; i < expr->count; i++)
            operands[i] = with_peeks(streamer, stream, expr->operands[i]);
        return expr_with_operands(expr, operands);
    }
    const Region *region = region_of(streamer->stage->regions, expr);
    access_indices(expr, operands);
    for (int d = 0; d < region->array->rank; d++)
        operands[d] = with_peeks(streamer, stream, operands[d]);
    return expr_region_peek(expr->type, region_number(streamer->stage->regions, region), region->array->rank, operands);
}

/* What holds for all strips alike. */
static Expr *can_start(const Streamer *streamer, const Stream *stream)
{
    Expr *can = expr_binary(OP_GREATER, expr_strip_turns(streamer->ir), expr_index(streamer->ir, 0));
    FOR_EACH (Window, window, stream->windows)
        if (must_be_resident(streamer, stream, window))
            can =
                expr_and(can, expr_is_resident(streamer->ir, region_number(streamer->stage->regions, window->region)));
    FOR_EACH (Variable, pointer, stream->pointers)
        can = expr_and(can, expr_is_local(expr_variable(pointer)));
    return can;
}

static Expr *are_granted(const Streamer *streamer, const Stream *stream)
{
    Expr *granted = expr_bool(streamer->ir, true), *turns = expr_collected(expr_subtract(stream->end, stream->first));
    FOR_EACH (Window, window, stream->windows)
        if (!must_be_resident(streamer, stream, window))
            granted =
                expr_and(granted, expr_window(region_number(streamer->stage->regions, window->region), window, turns));
    return with_peeks(streamer, stream, granted);
}

static Expr *through_local_pointer(Expr *expr, void *pointers)
{
    if (expr->kind != EXPR_ACCESS || expr->operands[0]->kind != EXPR_VARIABLE)
        return expr;
    Place place = place_of(expr);
    Variable *local = g_hash_table_lookup(pointers, place.base->variable);
    if (!local)
        return expr;
    place.base = expr_variable(local);
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static void use_local_pointers(const Streamer *streamer, const Stream *stream, Stmt *loop, Stmt *declarations)
{
    Lowering *lowering = &streamer->stage->lowering;
    GHashTable *locals = ir_table(streamer->ir);
    FOR_EACH (Variable, pointer, stream->pointers) {
        Variable *local = variable_pointer(streamer->ir, pointer->element, pointer->name);
        g_hash_table_insert(locals, pointer, local);
        g_ptr_array_add(lowering->native, local);
        stmt_append(declarations, stmt_local_pointer(lowered_variable(lowering, local),
                                                     lowered_expr(lowering, expr_variable(pointer))));
    }
    stmt_rewrite(loop, through_local_pointer, locals);
}

static void declare_if_used(Lowering *lowering, Stmt *block, const GPtrArray *used, Variable *variable, ViewField field,
                            int region, int dimension)
{
    variable = variable ? lowered_variable(lowering, variable) : NULL;
    if (variable && list_has(used, variable))
        stmt_append(block, stmt_view_field(variable, field, region, dimension));
}

static void declare_views(CellStage *stage, Stmt *block, const View *views, const Stmt *code)
{
    const GPtrArray *used = stmt_free_variables(stage->site->ir, code);
    for (int i = 0; i < (int)stage->regions->len; i++) {
        declare_if_used(&stage->lowering, block, used, views[i].data, VIEW_DATA, i, 0);
        declare_if_used(&stage->lowering, block, used, views[i].stored, VIEW_MARKS, i, 0);
        declare_if_used(&stage->lowering, block, used, views[i].origin, VIEW_ORIGIN, i, 0);
        for (int d = 0; d < MAX_RANK; d++)
            declare_if_used(&stage->lowering, block, used, views[i].pitch[d], VIEW_PITCH, i, d);
    }
}

/* A window may leave before the tile has stored all of it. */
static GPtrArray *with_marks(Ir *ir, const GPtrArray *regions)
{
    GPtrArray *marked = ir_list(ir);
    FOR_EACH (Region, region, regions) {
        Region *copy = ir_copy(ir, region, sizeof *copy);
        copy->written_whole = false;
        g_ptr_array_add(marked, copy);
    }
    return marked;
}

/* The partials of a band's loop are split already, and so cannot be shared out among lanes again. */
static Stmt *vectorised(const Streamer *streamer, const Stream *stream, Stmt *code)
{
    Ir *ir = streamer->ir;
    unroll_short_loops(ir, code);
    if (is_band_loop(streamer->stage->site->stage, stream->loop) && stmt_assigned_variables(ir, code)->len)
        return code;
    Stage alone = *streamer->stage->site->stage;
    alone.rank = 0;
    alone.reductions = &streamer->stage->reductions;
    VectorUnit unit = spu_unit;
    unit.max_copies = MAX_COPIES;
    return vectorize_version(ir, &alone, &(Version){.tile = code}, ir_copy(ir, &unit, sizeof unit),
                             expr_bool(ir, false))
        .code;
}

/* Returns its placeholder. */
static Stmt *add_fast_way(const Streamer *streamer, const Stream *stream)
{
    Ir *ir = streamer->ir;
    CellStage *stage = streamer->stage;
    Stmt *loop = stmt_duplicate(ir, stream->loop), *way = stmt_block(ir);
    loop->value = stream->first;
    loop->limit = stream->end;
    use_local_pointers(streamer, stream, loop, way);
    const View *views = views_new(ir, stage->regions);
    Stmt *code = on_views(&stage->lowering, loop, with_marks(ir, stage->regions), views);
    declare_views(stage, way, views, code);
    stmt_append(way, vectorised(streamer, stream, code));
    g_ptr_array_extend(stage->streamed, stream->windows, NULL, NULL);
    g_ptr_array_add(streamer->fast_ways, way);
    return stmt_evaluate(
        expr_call(type_void(ir), placeholder, 1, (Expr *[]){expr_index(ir, streamer->fast_ways->len - 1)}));
}

static Stmt *at_once(const Streamer *streamer, const Stream *stream, Stmt *loop)
{
    Expr *can = expr_and(can_start(streamer, stream), expr_binary(OP_LESS, stream->first, stream->end));
    return stmt_if(expr_and(can, are_granted(streamer, stream)), add_fast_way(streamer, stream), loop);
}

static Stmt *in_strips(const Streamer *streamer, Stream *stream, Stmt *loop)
{
    Stmt *block = stmt_block(streamer->ir), *strip = stmt_block(streamer->ir);
    Expr *next = loop->value = stmt_let(block, "next", loop->value);
    Expr *end = loop->limit = stmt_let(block, "end", loop->limit);
    Expr *reach = expr_binary(OP_MIN, expr_add(next, expr_strip_turns(streamer->ir)), end);
    Expr *strip_end = stmt_let(block, "strip_end", reach);
    stream->first = next;
    stream->end = strip_end;
    stream->windows = windows_of(streamer, stream);
    stmt_append(strip, add_fast_way(streamer, stream));
    stmt_append(strip, stmt_assign(next, strip_end));
    stmt_append(strip, stmt_assign(strip_end, reach));
    Stmt *strips = stmt_while(expr_and(expr_binary(OP_LESS, next, end), are_granted(streamer, stream)), strip);
    stmt_append(block, stmt_if(can_start(streamer, stream), strips, NULL));
    stmt_append(block, loop);
    return block;
}

static void stream_loop(const Streamer *streamer, Stmt *loop)
{
    Stream stream = {ir_copy(streamer->ir, loop, sizeof *loop),
                     loop->value,
                     loop->limit,
                     NULL,
                     ir_list(streamer->ir),
                     ir_list(streamer->ir)};
    stream.windows = windows_of(streamer, &stream);
    if (!find_pointers(streamer, &stream) || !may_gain(streamer, &stream))
        return;
    Stmt *slow = stmt_duplicate(streamer->ir, loop);
    bool is_short = turns_of(loop) <= SHORT_TURNS || !stream.windows->len;
    *loop = *(is_short && !expr_may_trap(loop_trips(loop)) ? at_once(streamer, &stream, slow)
                                                           : in_strips(streamer, &stream, slow));
}

static void stream_block(const Streamer *streamer, Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if (is_innermost(stmt))
            stream_loop(streamer, stmt);
        else
            FOR_EACH_BLOCK (inner, stmt)
                stream_block(streamer, inner);
}

Stmt *lowered_with_streams(CellStage *stage, Stmt *tile)
{
    Streamer streamer = {stage, stage->site->ir, ir_list(stage->site->ir)};
    stream_block(&streamer, tile);
    Stmt *lowered = lowered_stmt(&stage->lowering, tile);
    FOR_EACH_STMT (stmt, lowered)
        if (stmt->kind == STMT_EVALUATE && stmt->value->kind == EXPR_CALL &&
            g_str_equal(stmt->value->function, placeholder))
            *stmt = *(Stmt *)streamer.fast_ways->pdata[stmt->value->operands[0]->integer];
    return lowered;
}
