/* Chooses, by cost, the loops of a tile whose iterations become lanes. */
#include "backends/common/vector_tile.h"

#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/passes/turns.h"
#include "aecute/plan/draft.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_order.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_unroll.h"
#include "backends/common/vector_varying.h"

/* Vectors must beat scalar code by this much on paper, since the compiler improves that too. */
static const double MARGIN = 1.25;
/* A larger body stays scalar, so that compiling it three times over is no burden. */
enum { MAX_VECTOR_NODES = 6000 };
/* The width of a tile whose rows share columns, in blocks. A third loop walks each strip down through memory. */
enum { STRIP_BLOCKS = 2, LAYERED_STRIP_BLOCKS = 16 };
enum { LONGEST_SHORT_LOOP = 512, FEWEST_WORTH_MERGING = 16 };

typedef struct {
    Ir *ir;
    const Stage *stage;
    Costs costs;
    Expr *streaming;
    Stmt *band[MAX_AXES];
    Effects *effects;    /* of the tile's code, before any choice is applied */
    GHashTable *outers;  /* from each loop to the innermost around it */
    GHashTable *choices; /* from the loops that are replaced to their Blocking */
    GHashTable *cores;   /* from those of them that have one to their Core */
    GHashTable *ahead;   /* from a loop to the declarations that the cores within it need ahead of it */
    GPtrArray *refusals; /* char * */
    const Blocking *band_choice;
    VectorTile result;
} Chooser;

static int axis_of(const Chooser *chooser, const Stmt *loop)
{
    for (int axis = 0; loop && axis < chooser->stage->rank; axis++)
        if (chooser->band[axis] == loop)
            return axis;
    return -1;
}

static bool merges_repeats(Ir *ir, const Stmt *loop)
{
    FOR_EACH (Scalar, scalar, classify_scalars(ir, loop->body))
        if (scalar->role != ROLE_EXTREME &&
            (scalar->role != ROLE_RECORD || scalar->variable->type->kind != TYPE_INTEGER))
            return false;
    return true;
}

/* Gives the blocking the loop and its reductions. Outside the band they are split here, on a copy. */
static void take_loop(const Chooser *chooser, Stmt *loop, bool is_axis, Blocking *blocking)
{
    blocking->loop = loop;
    blocking->merges_repeats = blocking->is_short && merges_repeats(chooser->ir, loop);
    if (stmt_assigned_variables(chooser->ir, loop)->len == 0)
        return;
    if (is_axis) {
        blocking->reductions = chooser->stage->reductions;
        return;
    }
    Stmt *copy = stmt_copy(chooser->ir, loop);
    blocking->reductions = reductions_split(chooser->ir, copy, 1);
    blocking->loop = copy;
}

static bool uses_local_array(const Stmt *loop)
{
    FOR_EACH_EXPR (expr, loop)
        if (expr->kind == EXPR_ACCESS && (!expr->layout->array || expr->layout->array->local))
            return true;
    return false;
}

static double blocked_cost(const Chooser *chooser, const Stmt *loop, const Blocking *blocking)
{
    int lanes = blocking->costs.lanes;
    int64_t turns = constant_turns(&chooser->costs, loop);
    /* Too short a loop would run as scalars all the same. */
    if (turns >= 0 && turns * blocking->block.members.count < lanes)
        return G_MAXDOUBLE;
    double cost = lane_cost(blocking) * MARGIN * (likely_turns(&chooser->costs, loop) + lanes / 2.0);
    /* A short loop's vectors wait for the scalar stores just before it, and the scalar loads after it for them. */
    if (turns >= 0 && turns < 2 * (int64_t)lanes && uses_local_array(loop))
        return G_MAXDOUBLE;
    if (blocking->reductions && axis_of(chooser, loop) < 0)
        cost += 3.0 * MIN(lanes, FEWEST_WORTH_MERGING) * blocking->reductions->partials->len;
    return cost;
}

static bool is_too_large(const Stmt *loop)
{
    int nodes = 0;
    FOR_EACH_EXPR (expr, loop)
        nodes++;
    return nodes > MAX_VECTOR_NODES;
}

static const char *refusal(const Chooser *chooser, Stmt *loop, Blocking *blocking, double *cost)
{
    if (is_too_large(loop))
        return "its body is too large";
    const char *obstacle = plan_lanes(blocking);
    if (obstacle)
        return obstacle;
    double in_lanes = blocked_cost(chooser, loop, blocking);
    if (in_lanes >= *cost)
        return in_lanes == G_MAXDOUBLE ? "it has too few iterations"
                                       : "too much of its work would be done one lane at a time";
    *cost = in_lanes;
    return NULL;
}

static bool holds_a_choice(const Chooser *chooser, const Stmt *loop)
{
    FOR_EACH_STMT (inner, loop)
        if (g_hash_table_contains(chooser->choices, inner))
            return true;
    return false;
}

/* Whether each loop in `stmt` runs in lanes that load and store adjacent elements, or lies within one that does. */
static bool runs_along_rows(const Chooser *chooser, const Stmt *stmt)
{
    const Blocking *choice = g_hash_table_lookup(chooser->choices, stmt);
    if (choice || (stmt_is_loop(stmt) && !stmt_has_loop(stmt->body)))
        return choice && choice->costs.lanes > 1 &&
               !moves_by_lane(chooser->costs.unit, vector_body(choice, &choice->block, NULL));
    FOR_EACH_BLOCK (block, stmt)
        FOR_EACH (Stmt, inner, block->statements)
            if (!runs_along_rows(chooser, inner))
                return false;
    return true;
}

static bool is_short(const Chooser *chooser, const Stmt *loop)
{
    const Stmt *outer = g_hash_table_lookup(chooser->outers, loop);
    int64_t turns = outer && !outer->parallel && axis_of(chooser, loop) < 0 ? most_turns(chooser->effects, loop) : -1;
    return turns >= 0 && turns <= LONGEST_SHORT_LOOP;
}

/* For `part`, which is the loop, another form of it, or its core. */
static Blocking *new_blocking(const Chooser *chooser, const Stmt *loop, Stmt *part, Stmt *enclosing)
{
    Blocking *blocking =
        IR_NEW(chooser->ir, Blocking, .ir = chooser->ir, .tile = chooser->effects, .costs = chooser->costs,
               .row_loop = enclosing, .is_short = is_short(chooser, loop), .streaming = chooser->streaming);
    blocking->outer = g_hash_table_lookup(chooser->outers, loop);
    blocking->may_turn = has_avx2(chooser->costs.unit) && !runs_along_rows(chooser, loop->body);
    const Draft *draft = chooser->stage->draft;
    blocking->approximates = draft && draft->planner->float_mode == FP_FAST;
    take_loop(chooser, part, axis_of(chooser, loop) >= 0, blocking);
    return blocking;
}

static bool has_core(const Chooser *chooser, const Stmt *loop, Core *core)
{
    if (!loop->canonical || loop->stop || loop->loads_ahead || is_too_large(loop) ||
        (!loop->parallel && holds_a_choice(chooser, loop)))
        return false;
    bool is_plain = loop->parallel && !stmt_assigned_variables(chooser->ir, loop)->len;
    if (is_plain && find_paired_core(chooser->ir, loop, core))
        return true;
    /* The partial results of an axis are the tile's, which only whole blocks update. */
    return (is_plain || axis_of(chooser, loop) < 0) &&
           find_core(chooser->effects, chooser->costs.unit, loop, g_hash_table_lookup(chooser->outers, loop), core);
}

static bool choose_core(Chooser *chooser, Stmt *loop, double *cost)
{
    Core core;
    if (!has_core(chooser, loop, &core))
        return false;
    Blocking *blocking = new_blocking(chooser, loop, core.loop, NULL);
    blocking->tile = core.tile ? core.tile : blocking->tile;
    double of_core = *cost * (core.is_paired ? 2 : 1);
    if (refusal(chooser, loop, blocking, &of_core))
        return false;
    *cost = of_core / (core.is_paired ? 2 : 1);
    g_hash_table_insert(chooser->choices, loop, blocking);
    g_hash_table_insert(chooser->cores, loop, ir_copy(chooser->ir, &core, sizeof core));
    return true;
}

/* Inner loops come first, and `cost` is that of the best way to run them. */
static double consider_loop(const Costs *costs, Stmt *loop, Stmt *enclosing, double cost)
{
    Chooser *chooser = costs->context;
    if (choose_core(chooser, loop, &cost) || !is_free_loop(loop))
        return cost;
    Blocking *blocking = new_blocking(chooser, loop, loop, enclosing);
    const char *why_not = refusal(chooser, loop, blocking, &cost);
    bool has_members = !why_not && blocking->single.members.count > 1;
    Stmt *unrolled = has_members || is_too_large(loop) ? NULL : with_members_unrolled(chooser->ir, loop);
    Blocking *other = unrolled ? new_blocking(chooser, loop, unrolled, enclosing) : NULL;
    if (other && !refusal(chooser, loop, other, &cost)) {
        blocking = other;
        why_not = NULL;
    }
    if (why_not)
        g_ptr_array_add(chooser->refusals, ir_format(chooser->ir, "The loop over '%s' is not vectorised: %s (line %d).",
                                                     loop->variable->name, why_not, loop->at.line));
    if (!why_not || (!holds_a_choice(chooser, loop) && plan_scalar_jam(blocking)))
        g_hash_table_insert(chooser->choices, loop, blocking);
    return cost;
}

/* Whether an inner loop walks down columns that every row of the tile walks down too. */
static bool rows_share_columns(const Blocking *blocking)
{
    FOR_EACH_STMT (inner, blocking->loop->body)
        if (inner->kind == STMT_FOR)
            FOR_EACH_EXPR (expr, inner->body)
                if (expr->kind == EXPR_ACCESS && expr_uses(expr, inner->variable) &&
                    expr_uses(expr, blocking->loop->variable) && !expr_uses(expr, blocking->row_loop->variable))
                    return true;
    return false;
}

static void note_shape(Chooser *chooser, const Stmt *loop, const Blocking *blocking)
{
    VectorTile *result = &chooser->result;
    int columns = axis_of(chooser, loop), rows = axis_of(chooser, blocking->row_loop);
    result->lanes = MAX(result->lanes, blocking->costs.lanes);
    if (columns >= 0)
        result->multiples[columns] = blocking->costs.lanes * blocking->vectors;
    if (rows >= 0)
        result->multiples[rows] = blocking->rows;
    if (columns >= 0 && rows >= 0 && rows_share_columns(blocking))
        result->largest[columns] =
            (chooser->stage->rank > 2 ? LAYERED_STRIP_BLOCKS : STRIP_BLOCKS) * result->multiples[columns];
}

static void note_choice(Chooser *chooser, const Stmt *loop, const Blocking *blocking)
{
    const char *name = loop->variable->name;
    int lanes = blocking->costs.lanes, members = blocking->block.members.count;
    GString *note = g_string_new(NULL);
    if (lanes == 1)
        g_string_printf(note, "The loop over '%s' runs %d iterations side by side as scalars", name, blocking->vectors);
    else
        g_string_printf(note, "The loop over '%s' runs in %d lanes", name, lanes);
    if (members > 1)
        g_string_append_printf(note, ", with the %d members of an element in adjacent lanes", members);
    if (lanes > 1 && blocking->vectors > 1)
        g_string_append_printf(note, ", %d vectors at a time", blocking->vectors);
    if (blocking->rows > 1)
        g_string_append_printf(note, ", and %d rows of '%s' share their loads", blocking->rows,
                               blocking->row_loop->variable->name);
    const Core *core = g_hash_table_lookup(chooser->cores, loop);
    if (core && core->is_paired)
        g_string_append(note, ", two iterations to a lane");
    else if (core && !core->is_whole)
        g_string_append(note, ", in the iterations that pass a test made ahead of it");
    if (core && core->slides)
        g_string_append(note, "; what depends only on the position in its window is computed once");
    g_string_append_printf(note, " (line %d).", loop->at.line);
    g_ptr_array_add(chooser->result.notes, ir_own_string(chooser->ir, note));
}

/* Merging lanes costs more than a short loop does. */
static Stmt *with_own_reductions(const Blocking *blocking, const Stmt *loop, Stmt *code)
{
    const Reductions *reductions = blocking->reductions;
    Stmt *split = stmt_block(blocking->ir);
    const Stmt *steps[] = {reductions->before, reductions->start, code, reductions->merge, reductions->after};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        stmt_extend(split, steps[i]);
    Expr *is_long = expr_binary(OP_GREATER_EQUAL, expr_collected(loop_trips(loop)),
                                expr_index(blocking->ir, MIN(blocking->costs.lanes, FEWEST_WORTH_MERGING)));
    return stmt_if(is_long, split, stmt_duplicate(blocking->ir, loop));
}

static Stmt *around_core(Chooser *chooser, const Stmt *loop, const Core *core, const Stmt *code)
{
    const Stmt *outer = g_hash_table_lookup(chooser->outers, loop);
    if (core->slides && !g_hash_table_contains(chooser->ahead, outer))
        g_hash_table_insert(chooser->ahead, (void *)outer, stmt_block(chooser->ir));
    if (core->slides)
        stmt_extend(g_hash_table_lookup(chooser->ahead, outer), core->before);
    *core->loop = *code;
    return core->code;
}

/* The choice for an outer loop overrides those within it. */
static void apply_choices(Chooser *chooser, Stmt *stmt)
{
    Stmt *loop = stmt, *inner = stmt_is_loop(stmt) ? sole_inner_statement(stmt->body) : NULL;
    const Blocking *blocking = g_hash_table_lookup(chooser->choices, loop);
    const Blocking *within = g_hash_table_lookup(chooser->choices, inner);
    if (!blocking && inner && within && within->row_loop == stmt) {
        loop = inner;
        blocking = within;
    }
    if (!blocking) {
        if (stmt->statements)
            FOR_EACH (Stmt, child, stmt->statements)
                apply_choices(chooser, child);
        if (stmt->body)
            apply_choices(chooser, stmt->body);
        if (stmt->otherwise)
            apply_choices(chooser, stmt->otherwise);
        Stmt *ahead = g_hash_table_lookup(chooser->ahead, stmt);
        if (ahead) {
            stmt_append(ahead, ir_copy(chooser->ir, stmt, sizeof *stmt));
            *stmt = *ahead;
        }
        return;
    }
    note_choice(chooser, loop, blocking);
    note_shape(chooser, loop, blocking);
    const Core *core = g_hash_table_lookup(chooser->cores, loop);
    Stmt *code = blocked_loops(blocking);
    group_scatters(chooser->ir, code);
    if (blocking->reductions == chooser->stage->reductions)
        chooser->band_choice = blocking;
    else if (blocking->reductions)
        code = with_own_reductions(blocking, core ? core->loop : loop, with_shares(blocking, code));
    else
        code = with_shares(blocking, code);
    *stmt = core ? *around_core(chooser, loop, core, code) : *code;
}

GHashTable *stage_definitions(Ir *ir, const Stage *stage)
{
    GHashTable *definitions = ir_table(ir), *assigned = vector_assigned(ir, stage->setup);
    FOR_EACH (Stmt, stmt, stage->setup->statements)
        if (stmt->kind == STMT_DECLARE && stmt->value && stmt->variable->type == type_index(ir) &&
            !g_hash_table_contains(assigned, stmt->variable))
            g_hash_table_insert(definitions, stmt->variable, stmt->value);
    for (int axis = 0; axis < stage->rank; axis++) {
        g_hash_table_insert(definitions, stage->axes[axis].tile_first, expr_variable(stage->axes[axis].first));
        g_hash_table_insert(definitions, stage->axes[axis].tile_end, expr_variable(stage->axes[axis].end));
    }
    return definitions;
}

VectorTile vectorize_version(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                             Expr *streaming)
{
    Stmt *code = stmt_copy(ir, version->tile);
    Chooser chooser = {.ir = ir,
                       .stage = stage,
                       .costs = {.unit = unit, .lanes = 1, .definitions = stage_definitions(ir, stage)},
                       .streaming = streaming,
                       .outers = ir_table(ir),
                       .choices = ir_table(ir),
                       .cores = ir_table(ir),
                       .ahead = ir_table(ir),
                       .refusals = ir_list(ir),
                       .result = {.lanes = 1, .notes = ir_list(ir)}};
    for (int axis = 0; axis < stage->rank; axis++)
        chooser.band[axis] = sole_inner_statement(axis ? chooser.band[axis - 1]->body : code);
    FOR_EACH_STMT (stmt, code)
        stmt->reason = NULL;
    reorder_loops(ir, code, chooser.band, stage->rank);
    promote_elements(ir, code);
    chooser.effects = effects_of(ir, code, code);
    FOR_EACH_STMT (outer, code)
        if (stmt_is_loop(outer))
            FOR_EACH_STMT (inner, outer->body)
                if (stmt_is_loop(inner))
                    g_hash_table_insert(chooser.outers, inner, outer);

    Costs choosing = chooser.costs;
    choosing.improve = consider_loop;
    choosing.context = &chooser;
    code_cost(&choosing, code);
    apply_choices(&chooser, code);
    chooser.result.code = chooser.band_choice ? with_shares(chooser.band_choice, code) : code;

    if (chooser.result.lanes == 1 && chooser.refusals->len == 0)
        g_ptr_array_add(chooser.refusals, ir_format(ir, "Nothing is vectorised: no loop has independent iterations."));
    if (chooser.result.lanes == 1)
        g_ptr_array_extend(chooser.result.notes, chooser.refusals, NULL, NULL);
    return chooser.result;
}
