/* Where all iterations of a tile run one long loop over shared data, as in a product of matrices, a group takes that
 * loop in strips, and has each strip's data in local memory. All work-items must reach the barriers, so one that is
 * beyond the tile repeats the last iteration there, and leaves out only what follows the loop. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/locals.h"
#include "backends/common/vector_jam.h"
#include "backends/common/vector_tidy.h"
#include "backends/opencl/device_stage.h"

enum { STRIP = 16 };

static const char STRIPS[] = "Strips of the loop that all work-items share";

typedef struct {
    const DeviceStage *stage;
    Stmt *tile;
    GHashTable *changed;
    Stmt *iteration;    /* the body of the last axis that carries nothing */
    Stmt *block, *loop; /* within it: the shared loop, and the block that holds it */
    Expr *strip;        /* the loop's first counter in a strip */
} Stripper;

static bool is_fixed(const Stripper *stripper, const Expr *expr)
{
    return !expr_uses_any(expr, stripper->changed) && !expr_may_trap(expr);
}

static bool is_long_and_shared(const Stripper *stripper, const Stmt *loop)
{
    if (!loop->canonical || loop->stop || !is_fixed(stripper, loop->value) || !is_fixed(stripper, loop->limit))
        return false;
    const Expr *trips = expr_collected(loop_trips(loop));
    return trips->kind != EXPR_INTEGER || trips->integer > STRIP;
}

static bool can_be_repeated(const Stripper *stripper, const Stmt *code)
{
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_EVALUATE || declares_array(stmt) ||
            (stmt->target && stmt->target->kind == EXPR_ACCESS) ||
            list_has(stripper->stage->stage->reductions->partials, stmt_defined(stmt)))
            return false;
    return true;
}

static bool find_loop(Stripper *stripper)
{
    const Stage *stage = stripper->stage->stage;
    int rank = stage->rank - stage->axes[stage->rank - 1].carries;
    for (int index = 0; index < rank; index++)
        if (stage->axes[index].carries || !is_rectangular(band_loop(stripper->tile, index), &stage->axes[index]))
            return false;
    Stmt *block = stripper->iteration = band_loop(stripper->tile, rank - 1)->body;
    promote_elements(stripper->stage->ir, block);
    stripper->changed = stmt_changed(stripper->stage->ir, stripper->tile);
    for (Stmt *only; block->statements->len == 1; block = only->body ? only->body : only) {
        only = block->statements->pdata[0];
        if (only->kind != STMT_BLOCK &&
            (only->kind != STMT_IF || !stmt_is_empty(only->otherwise) || !is_fixed(stripper, only->value)))
            break;
    }
    stripper->block = block;
    FOR_EACH (Stmt, stmt, block->statements) {
        if (!can_be_repeated(stripper, stmt))
            return false;
        if (is_long_and_shared(stripper, stripper->loop = stmt))
            return true;
    }
    return false;
}

/* Over a strip of the whole tile; NULL if that is not known ahead. */
static Expr *extreme(const Stripper *stripper, Expr *index, bool greatest)
{
    FOR_EACH_STMT (loop, stripper->tile) {
        const Expr *slope =
            loop->canonical && expr_uses(index, loop->variable) ? expr_slope(index, loop->variable) : NULL;
        if (!slope || slope->kind != EXPR_INTEGER)
            continue;
        Expr *first = loop == stripper->loop ? stripper->strip : loop->value;
        Expr *end = loop == stripper->loop ? expr_binary(OP_MIN, expr_plus(first, STRIP), loop->limit) : loop->limit;
        index = expr_replace(index, loop->variable, (slope->integer > 0) == greatest ? expr_plus(end, -1) : first);
    }
    return is_fixed(stripper, index) ? expr_collected(index) : NULL;
}

/* False unless the loop walks the region, and the box of a strip is known. */
static bool find_box(const Stripper *stripper, const Region *region, Expr **first, Expr **last)
{
    bool walks = false;
    FOR_EACH_EXPR (expr, stripper->loop->body) {
        if (accessed_region(stripper->stage, expr) != region)
            continue;
        Place place = place_of(expr);
        for (int d = 0; d < place.rank; d++) {
            Expr *least = extreme(stripper, place.subscripts[d].index, false);
            Expr *greatest = extreme(stripper, place.subscripts[d].index, true);
            if (!least || !greatest)
                return false;
            first[d] = first[d] && !expr_equal(first[d], least) ? expr_binary(OP_MIN, first[d], least) : least;
            last[d] = last[d] && !expr_equal(last[d], greatest) ? expr_binary(OP_MAX, last[d], greatest) : greatest;
        }
        walks |= expr_uses(expr, stripper->loop->variable);
    }
    return walks;
}

/* Whether a work-item would walk along memory by itself, rather than beside its neighbours. */
static bool is_uncoalesced(const Stripper *stripper, const Region *region)
{
    FOR_EACH_EXPR (expr, stripper->loop->body) {
        const Expr *step =
            accessed_region(stripper->stage, expr) == region ? access_step(expr, stripper->loop->variable) : NULL;
        if (step && expr_is_integer(step, expr->type->bytes))
            return true;
    }
    return false;
}

static bool has_halo(const DeviceStage *stage)
{
    FOR_EACH (Region, region, stage->regions)
        for (int axis = 0; axis < stage->stage->rank; axis++)
            if (can_be_staged(region) && region->sharing[axis] == SHARING_HALO)
                return true;
    return false;
}

/* Puts the loop in strips, which do not load their data yet, and leaves what follows it to the work-items that are
 * `inside` the tile. */
static void cut_loop(const Stripper *stripper, const Staging *staging, Stmt *staged, Expr *inside)
{
    Ir *ir = stripper->stage->ir;
    Stmt *loop = stripper->loop, *plain = ir_copy(ir, loop, sizeof *loop), *after = stmt_block(ir);
    *loop = *strided_for(stripper->strip->variable, plain->value, plain->limit, expr_index(ir, STRIP),
                         stmt_if(staging->fits, staged, plain));
    loop->reason = STRIPS;
    staged->value = plain->value = stripper->strip;
    staged->limit = plain->limit = expr_binary(OP_MIN, expr_plus(stripper->strip, STRIP), loop->limit);
    GPtrArray *statements = stripper->block->statements;
    while (statements->pdata[statements->len - 1] != loop)
        g_ptr_array_insert(after->statements, 0, g_ptr_array_steal_index(statements, statements->len - 1));
    stmt_append(stripper->block, stmt_if(inside, after, NULL));
}

/* Makes the loop of an axis the same for all work-items. Returns the variable that is this one's own iteration, or its
 * first of `rows`; it may be beyond the tile. */
static Variable *share_in_step(const Stripper *stripper, Stmt *loop, int dimension, int rows, Expr **inside)
{
    Ir *ir = stripper->stage->ir;
    Expr *turn = expr_variable(variable_new(type_index(ir), "turn")), *count = expr_index(ir, rows);
    Stmt *own = stmt_declare(variable_new(turn->type, "own"),
                             expr_add(turn, expr_multiply(device_index(ir, "ae_item", dimension), count)));
    Expr *clamped = expr_binary(OP_MIN, expr_variable(own->variable), expr_plus(loop->limit, -1));
    g_ptr_array_insert(stripper->iteration->statements, 0, stmt_declare(loop->variable, clamped));
    *inside = expr_and(*inside, expr_binary(OP_LESS, expr_variable(own->variable), loop->limit));
    Stmt *body = stmt_block(ir);
    stmt_append(body, own);
    stmt_append(body, loop->body);
    *loop = *strided_for(turn->variable, loop->value, loop->limit,
                         expr_multiply(device_index(ir, "ae_items", dimension), count), body);
    return own->variable;
}

/* After jamming, which would repeat them for each row. The first barrier keeps a repeated iteration from reading what
 * its owner stores. */
static void add_loads(const Stripper *stripper, const Staging *staging)
{
    Ir *ir = stripper->stage->ir;
    FOR_EACH_STMT (loop, stripper->iteration) {
        if (loop->reason != STRIPS)
            continue;
        Stmt *body = staging_code(ir, staging), *whole = stmt_block(ir);
        stmt_replace(body, stripper->strip->variable, expr_variable(loop->variable));
        stmt_extend(body, loop->body);
        stmt_append(body, device_effect(ir, "ae_barrier"));
        loop->body = body;
        stmt_append(whole, device_effect(ir, "ae_barrier"));
        stmt_append(whole, ir_copy(ir, loop, sizeof *loop));
        *loop = *whole;
    }
}

bool run_in_strips(const DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    Stripper stripper = {stage, tile, .strip = expr_variable(variable_new(type_index(ir), "strip"))};
    if (stage->checks->len || has_halo(stage) || !find_loop(&stripper))
        return false;
    Staging staging = staging_new(ir);
    Stmt *staged = stmt_copy(ir, stripper.loop);
    FOR_EACH (Region, region, stage->regions) {
        Expr *first[MAX_RANK] = {0}, *last[MAX_RANK] = {0};
        if (can_be_staged(region) && (is_reused(stage, region) || is_uncoalesced(&stripper, region)) &&
            find_box(&stripper, region, first, last))
            stage_box(stage, &staging, region, first, last, staged);
    }
    if (stmt_is_empty(staging.fill))
        return false;
    version->staging_sizes = stmt_duplicate(ir, staging.sizes);
    stmt_replace(version->staging_sizes, stripper.strip->variable, stripper.loop->value);
    version->staged_bytes = staging.bytes;

    Expr *inside = expr_bool(ir, true), *always = inside;
    Stmt *row_loop = stage->row_axis < 0 ? NULL : band_loop(tile, stage->row_axis);
    share_in_step(&stripper, band_loop(tile, stage->column_axis), 0, 1, &inside);
    Variable *row = row_loop ? share_in_step(&stripper, row_loop, 1, version->rows, &inside) : NULL;
    cut_loop(&stripper, &staging, staged, inside);
    if (version->rows > 1)
        *stripper.iteration = *jam(ir, stripper.iteration, &(Jam){row, version->rows, 1, NULL, false}, &always);
    add_loads(&stripper, &staging);
    return true;
}
