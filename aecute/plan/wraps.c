/* Finds the subscripts that jump from one end of an array to the other, however they are written. */
#include "aecute/plan/wraps.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"

/* A subscript is tried with every input at this size, near the places where it might wrap. A short period is better
 * served by holding it whole. */
enum { TRIAL_SIZE = 101, TRIAL_REACH = 4, LEAST_JUMP = 31 };

/* Accesses to one array that wrap alike. */
typedef struct {
    const Array *real;
    Array *own; /* stands for it while the regions are found */
    Expr *actual[MAX_RANK];
} Kind;

typedef struct {
    Ir *ir;
    Effects *effects;
    GPtrArray *counters; /* Variable: of the canonical loops, outermost first */
    Variable *indices[MAX_RANK];
    GPtrArray *kinds;
} Unwrapper;

/* False unless the expression is a sum in which the counter has a constant factor. */
static bool find_factor(const Expr *expr, const Variable *counter, int64_t *factor)
{
    int64_t right = 0;
    *factor = expr_is_variable(expr, counter);
    if (*factor || !expr_uses(expr, counter))
        return true;
    if (expr->type->kind != TYPE_INTEGER || expr->type->bytes < (int)sizeof(int))
        return false;
    if (expr->kind == EXPR_CONVERT)
        return (expr->operands[0]->type->is_signed || expr->type->bytes <= expr->operands[0]->type->bytes) &&
               find_factor(expr->operands[0], counter, factor);
    if (!(expr_is_binary(expr, OP_ADD) || expr_is_binary(expr, OP_SUBTRACT)) ||
        !find_factor(expr->operands[0], counter, factor) || !find_factor(expr->operands[1], counter, &right))
        return false;
    *factor += expr->op == OP_ADD ? right : -right;
    return true;
}

/* Whether the expression sees the counters only through one sum of them, which it leaves in `*sum`. */
static bool has_one_sum(const Unwrapper *unwrapper, const Expr *expr, Expr **sum)
{
    Expr *own = expr_index(unwrapper->ir, 0);
    FOR_EACH (Variable, counter, unwrapper->counters) {
        int64_t factor;
        if (!find_factor(expr, counter, &factor)) {
            for (int i = 0; i < expr->count; i++)
                if (!has_one_sum(unwrapper, expr->operands[i], sum))
                    return false;
            return true;
        }
        own = expr_add(own, expr_multiply(expr_index(unwrapper->ir, factor), expr_variable(counter)));
    }
    if (!*sum && !expr_is_integer(own, 0))
        *sum = own;
    return expr_is_integer(own, 0) || expr_equal(own, *sum);
}

static Expr *at_trial_size(Expr *expr, void *index)
{
    bool is_input = expr->kind == EXPR_VARIABLE && expr->variable != index && expr->type->kind == TYPE_INTEGER;
    return is_input ? expr_integer(expr->type, TRIAL_SIZE) : expr;
}

static bool jumps_near(Expr *actual, Variable *index, int64_t place)
{
    const Expr *before = NULL;
    for (int64_t at = place - TRIAL_REACH; at <= place + TRIAL_REACH; at++) {
        const Expr *value = expr_replace(actual, index, expr_integer(index->type, at));
        if (before && value->kind == EXPR_INTEGER &&
            (value->integer > before->integer + LEAST_JUMP || value->integer < before->integer - LEAST_JUMP))
            return true;
        before = value->kind == EXPR_INTEGER && value->integer >= 0 && value->integer <= INT32_MAX ? value : NULL;
    }
    return false;
}

/* A guess, and no result rests on it: clamps and mirrors have small boxes as they are. */
static bool jumps(Expr *actual, Variable *index)
{
    actual = expr_rewrite(actual, at_trial_size, index);
    FOR_EACH_PART (part, actual)
        if (part->kind == EXPR_INTEGER && part->integer >= 0 && part->integer <= INT32_MAX &&
            jumps_near(actual, index, part->integer))
            return true;
    return jumps_near(actual, index, 0);
}

/* If the subscript wraps: replaces it by its sum of counters, and returns its value in terms of `index`, that sum. */
static Expr *unwrap_subscript(const Unwrapper *unwrapper, Expr **subscript, Variable *index)
{
    Expr *actual = effects_expand(unwrapper->effects, *subscript), *sum = NULL;
    if (expr_contains(actual, EXPR_ACCESS) || expr_contains(actual, EXPR_CHECKED) ||
        !has_one_sum(unwrapper, actual, &sum) || !sum)
        return NULL;
    bool is_first = true;
    FOR_EACH (Variable, counter, unwrapper->counters) {
        const Expr *slope = expr_slope(sum, counter);
        bool leads = is_first && expr_is_integer(slope, 1);
        is_first &= !leads;
        actual = expr_replace(actual, counter, leads ? expr_variable(index) : expr_index(unwrapper->ir, 0));
    }
    if (is_first || expr_uses_any(actual, unwrapper->effects->changed) || !jumps(actual, index))
        return NULL;
    *subscript = sum;
    return expr_speculated(actual);
}

static const Array *array_of_kind(const Unwrapper *unwrapper, const Kind *wanted)
{
    FOR_EACH (Kind, kind, unwrapper->kinds) {
        bool same = kind->real == wanted->real;
        for (int d = 0; same && d < kind->real->rank; d++)
            same = kind->actual[d] && wanted->actual[d] ? expr_equal(kind->actual[d], wanted->actual[d])
                                                        : kind->actual[d] == wanted->actual[d];
        if (same)
            return kind->own;
    }
    Kind *kind = ir_copy(unwrapper->ir, wanted, sizeof *wanted);
    g_ptr_array_add(unwrapper->kinds, kind);
    return kind->own = ir_copy(unwrapper->ir, kind->real, sizeof *kind->own);
}

/* The row of a table is unwrapped with the access to that row, and never by itself. */
static Expr *unwrap_access(Expr *expr, void *context)
{
    const Unwrapper *unwrapper = context;
    Kind kind = {.real = expr->kind == EXPR_ACCESS ? expr->layout->array : NULL};
    if (!kind.real || kind.real->written || kind.real->local || expr->type->kind == TYPE_POINTER)
        return expr;
    int rows = kind.real->table != NULL;
    Place place = place_of(expr), table = rows ? place_of(place.base) : place;
    if (kind.real->rank != rows + place.rank || (rows && table.rank != 1))
        return expr;
    bool wraps = false;
    for (int d = 0; d < kind.real->rank; d++) {
        Subscript *subscript = d < rows ? &table.subscripts[d] : &place.subscripts[d - rows];
        kind.actual[d] = unwrap_subscript(unwrapper, &subscript->index, unwrapper->indices[d]);
        wraps |= kind.actual[d] != NULL;
    }
    if (!wraps)
        return expr;
    table.origin = place.origin = 0;
    if (rows)
        place.base = expr_access(place.base->type, &table);
    place.array = array_of_kind(unwrapper, &kind);
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static const Kind *kind_of(const Unwrapper *unwrapper, const Array *array)
{
    FOR_EACH (Kind, kind, unwrapper->kinds)
        if (kind->own == array)
            return kind;
    return NULL;
}

static Expr *name_real_array(Expr *expr, void *unwrapper)
{
    const Kind *kind = expr->kind == EXPR_ACCESS ? kind_of(unwrapper, expr->layout->array) : NULL;
    if (!kind)
        return expr;
    Place place = place_of(expr);
    place.array = kind->real;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

/* False if a region has no bounds of its own, since the array's no longer clip it. */
static bool restore_arrays(const Unwrapper *unwrapper, const GPtrArray *regions)
{
    FOR_EACH (Region, region, regions) {
        const Kind *kind = kind_of(unwrapper, region->array);
        for (int d = 0; kind && d < kind->real->rank; d++) {
            region->actual[d] = kind->actual[d];
            region->indices[d] = unwrapper->indices[d];
            region->array = kind->real;
            region->uses = NULL;
            if (region->follows_data || (region->actual[d] && !region->first[d]))
                return false;
        }
    }
    return true;
}

static Unwrapped *try_unwrapping(Ir *ir, const Stage *stage)
{
    Version *version = ir_copy(ir, stage->versions->pdata[stage->versions->len - 1], sizeof *version);
    Stmt *tile = version->tile = stmt_duplicate(ir, version->tile), *iteration = tile;
    Unwrapper unwrapper = {.ir = ir, effects_of(ir, tile, tile), ir_list(ir), .kinds = ir_list(ir)};
    FOR_EACH_STMT (stmt, tile)
        if (stmt->canonical)
            list_add_once(unwrapper.counters, stmt->variable);
    for (int d = 0; d < MAX_RANK; d++)
        unwrapper.indices[d] = variable_new(type_index(ir), "index");
    stmt_rewrite(tile, unwrap_access, &unwrapper);
    if (!unwrapper.kinds->len)
        return NULL;
    for (int axis = 0; axis < stage->rank; axis++)
        iteration = ((Stmt *)iteration->statements->pdata[0])->body;
    drop_dead_code(ir, iteration, NULL);

    Stage *copy = ir_copy(ir, stage, sizeof *stage);
    copy->versions = ir_list(ir);
    g_ptr_array_add(copy->versions, version);
    GPtrArray *regions = stage_regions(ir, copy);
    stmt_rewrite(tile, name_real_array, &unwrapper);
    return restore_arrays(&unwrapper, regions) ? IR_NEW(ir, Unwrapped, copy, regions) : NULL;
}

Unwrapped *unwrap_stage(Ir *ir, const Stage *stage)
{
    Unwrapped *unwrapped = stage->rank && !stage->parts ? try_unwrapping(ir, stage) : NULL;
    return unwrapped ? unwrapped : IR_NEW(ir, Unwrapped, stage, stage_regions(ir, stage));
}
