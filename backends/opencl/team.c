/* A team: the work-items of a group go through an iteration in step, each with the same scalars. They share out its
 * parallel loops, the first one alone makes the other stores, and the iteration's arrays are in local memory. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/locals.h"
#include "backends/opencl/barriers.h"
#include "backends/opencl/device_stage.h"
#include "backends/opencl/flatten.h"

/* A constant loop that is shorter is not worth a barrier. The arrays may take half of the least local memory that a
 * device has. */
enum { FEWEST_SHARED_TURNS = 16, MAX_ARRAY_BYTES = 16 << 10 };

typedef struct {
    DeviceStage *stage;
    Ir *ir;
    LocalBytes *taken;
    Stmt *prologue;
    Pending pending;
    Expr *item, *failed; /* the second is in local memory, and NULL until it is needed */
} Team;

static bool is_long(const Stmt *loop)
{
    const Expr *trips = loop->canonical ? expr_collected(loop_trips(loop)) : NULL;
    return stmt_is_loop(loop) && (!trips || trips->kind != EXPR_INTEGER || trips->integer >= FEWEST_SHARED_TURNS);
}

static bool is_shared(const Stmt *loop)
{
    return loop->parallel && loop->canonical && !loop->stop && is_long(loop);
}

static bool has_any(const Stmt *code, bool test(const Stmt *))
{
    FOR_EACH_STMT (stmt, code)
        if (test(stmt))
            return true;
    return false;
}

static bool stores(const Stmt *stmt)
{
    return stored_by(stmt);
}

typedef struct {
    int shared, serial; /* the deepest nests of long loops, with and without one that is shared */
    GPtrArray *arrays;  /* Stmt: the declarations that all work-items reach */
} Survey;

static void survey(Survey *found, Stmt *stmt, int depth, bool within_shared, bool in_step)
{
    depth += is_long(stmt);
    within_shared |= is_shared(stmt);
    if (in_step && declares_array(stmt))
        g_ptr_array_add(found->arrays, stmt);
    in_step = in_step && !within_shared && has_any(stmt, is_shared);
    if (!in_step && is_long(stmt))
        *(within_shared ? &found->shared : &found->serial) = MAX(depth, within_shared ? found->shared : found->serial);
    FOR_EACH_BLOCK (block, stmt)
        FOR_EACH (Stmt, inner, block->statements)
            survey(found, inner, depth, within_shared, in_step);
}

static Expr *local_for(const Team *team, const Variable *variable, bool for_each_item)
{
    int bytes = variable->type->bytes;
    return local_array(team->stage, team->taken, variable->type, ir_format(team->ir, "%s_shared", variable->name),
                       for_each_item ? (LocalBytes){0, bytes} : (LocalBytes){bytes, 0}, team->prologue);
}

static void run_in_step(Team *team, Stmt *out, Stmt *stmt)
{
    note_accesses(&team->pending, out, stmt, false);
    stmt_append(out, stmt);
}

static Expr *is_first_item(const Team *team)
{
    return expr_binary(OP_EQUAL, team->item, expr_index(team->ir, 0));
}

/* A work-item that fails a check must still reach the barriers, so it tells the others, and all leave together. */
static void run_apart(Team *team, Stmt *out, Stmt *code, bool alone)
{
    Ir *ir = team->ir;
    const Type *flag = type_integer(ir, 4, true);
    bool may_fail = has_any(code, is_jump_out);
    if (may_fail && !team->failed) {
        team->failed = element_at(local_for(team, variable_new(flag, "failed"), false), expr_index(ir, 0));
        stmt_append(team->prologue,
                    stmt_if(is_first_item(team), stmt_assign(team->failed, expr_integer(flag, 0)), NULL));
        stmt_append(team->prologue, device_effect(ir, "ae_barrier"));
    }
    FOR_EACH_STMT (stmt, code)
        if (is_jump_out(stmt)) {
            Stmt *both = stmt_as_block(ir, stmt_evaluate(expr_call(type_void(ir), "ae_raise", 1, &team->failed)));
            stmt_append(both, jump_out(ir));
            *stmt = *both;
        }
    note_accesses(&team->pending, out, code, alone);
    code = guarded(team->stage, code);
    stmt_append(out, alone ? stmt_if(is_first_item(team), code, NULL) : code);
    if (may_fail)
        run_in_step(team, out, stmt_if(expr_convert(type_bool(ir), team->failed), jump_out(ir), NULL));
}

static void run_alone(Team *team, Stmt *out, Stmt *stmt)
{
    Stmt *code = stmt_as_block(team->ir, stmt), *received = stmt_block(team->ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(team->ir, stmt)) {
        Expr *mailbox = element_at(local_for(team, variable, false), expr_index(team->ir, 0));
        stmt_append(code, stmt_assign(mailbox, expr_variable(variable)));
        stmt_append(received, stmt_assign(expr_variable(variable), mailbox));
    }
    run_apart(team, out, code, true);
    if (!stmt_is_empty(received))
        run_in_step(team, out, received);
}

/* Leaves the merged results in the first slots. A group's size is a power of two. */
static void merge_in_halves(Team *team, Stmt *out, const Reductions *reductions, const GPtrArray *slots)
{
    Ir *ir = team->ir;
    Expr *one = expr_index(ir, 1), *half = stmt_let(out, "half", device_index(ir, "ae_items", 0));
    Stmt *merge = stmt_block(ir), *loop = stmt_append(out, stmt_while(expr_bool(ir, true), NULL));
    loop->stop = expr_binary(OP_LESS_EQUAL, half, one);
    declare_from_arrays(merge, reductions->totals, slots, team->item);
    declare_from_arrays(merge, reductions->partials, slots, expr_add(team->item, half));
    stmt_extend(merge, reductions->merge);
    store_in_arrays(merge, reductions->totals, slots, team->item);
    append_barrier(&team->pending, loop->body);
    stmt_append(loop->body, stmt_assign(half, expr_binary(OP_SHIFT_RIGHT, half, one)));
    run_in_step(team, loop->body, stmt_if(expr_binary(OP_LESS, team->item, half), stmt_copy(ir, merge), NULL));
}

static void share_loop(Team *team, Stmt *out, Stmt *loop)
{
    Ir *ir = team->ir;
    const Reductions *reductions = stmt_assigned_variables(ir, loop)->len ? reductions_split(ir, loop, 1) : NULL;
    *loop = *strided_for(loop->variable, expr_add(loop->value, team->item), loop->limit,
                         device_index(ir, "ae_items", 0), loop->body);
    if (!reductions) {
        run_apart(team, out, loop, false);
        return;
    }
    GPtrArray *slots = ir_list(ir);
    FOR_EACH (Variable, partial, reductions->partials)
        g_ptr_array_add(slots, local_for(team, partial, true));
    Stmt *block = stmt_append(out, stmt_block(ir)), *share = stmt_duplicate(ir, reductions->start);
    stmt_extend(block, reductions->before);
    stmt_append(share, loop);
    store_in_arrays(share, reductions->partials, slots, team->item);
    run_apart(team, block, share, false);
    merge_in_halves(team, block, reductions, slots);
    Stmt *results = stmt_block(ir);
    declare_from_arrays(results, reductions->partials, slots, expr_index(ir, 0));
    stmt_extend(results, reductions->merge);
    stmt_extend(results, reductions->after);
    run_in_step(team, block, stmt_copy(ir, results));
}

static void run_block(Team *team, Stmt *block);

/* A branch or a loop that all work-items take alike. */
static void run_around(Team *team, Stmt *out, Stmt *stmt)
{
    Ir *ir = team->ir;
    Stmt header = *stmt;
    header.body = header.otherwise = stmt_block(ir);
    note_accesses(&team->pending, out, &header, false);
    Pending entered = pending_new(ir);
    pending_join(&entered, &team->pending);
    run_block(team, stmt->body);
    /* The next turn's mailboxes count as well as the user's memory. */
    if (stmt_is_loop(stmt))
        await_for(&team->pending, stmt->body, stmt, false);
    Pending left = team->pending;
    team->pending = entered;
    if (stmt->otherwise)
        run_block(team, stmt->otherwise);
    pending_join(&team->pending, &left);
    stmt_append(out, stmt);
}

static void run_block(Team *team, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(team->ir);
    FOR_EACH (Stmt, stmt, statements) {
        if (is_shared(stmt))
            share_loop(team, block, stmt);
        else if (has_any(stmt, is_shared) && stmt->kind == STMT_BLOCK)
            run_block(team, stmt_append(block, stmt));
        else if (has_any(stmt, is_shared))
            run_around(team, block, stmt);
        else if (has_any(stmt, stores))
            run_alone(team, block, stmt);
        else
            run_in_step(team, block, stmt);
    }
}

static bool is_listed(const Stmt *stmt, void *list)
{
    return list_has(list, stmt);
}

/* False if they cannot be there. */
static bool move_to_local_memory(Team *team, Stmt *tile, GPtrArray *arrays)
{
    if (arrays->len && follows_pointers(tile))
        return false;
    int64_t bytes = 0;
    FOR_EACH (Stmt, declaration, arrays)
        if (declaration->value->kind != EXPR_INTEGER || (bytes += declaration->value->integer) > MAX_ARRAY_BYTES)
            return false;
    stmt_remove(tile, is_listed, arrays);
    place_objects(team->stage, tile);
    FOR_EACH (Stmt, declaration, arrays) {
        Variable *array = declaration->variable;
        stmt_replace(tile, array,
                     local_array(team->stage, team->taken, array->element, array->name,
                                 (LocalBytes){declaration->value->integer, 0}, team->prologue));
    }
    return true;
}

Stmt *team_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile)
{
    Ir *ir = stage->ir;
    int rank = stage->stage->rank;
    for (int axis = 0; axis < rank; axis++) {
        if (stage->stage->axes[axis].carries || stage->stage->parts)
            return NULL;
        band_loop(tile, axis)->parallel = false;
    }
    Survey found = {.arrays = ir_list(ir)};
    survey(&found, rank ? band_loop(tile, rank - 1)->body : tile, 0, false, true);
    Team team = {stage, ir, &version->team_bytes, stmt_block(ir), pending_new(ir), device_index(ir, "ae_item", 0),
                 NULL};
    /* With a band, a work-item for each iteration is better than a team that mostly waits for one. */
    if (found.shared <= (rank ? found.serial : 0) || !move_to_local_memory(&team, tile, found.arrays))
        return NULL;
    version->prefers_team = found.arrays->len;
    lower_checks(stage, tile);
    /* A short loop would seem long once its bounds are conditional. */
    FOR_EACH_STMT (stmt, tile)
        stmt->parallel = is_shared(stmt);
    flatten_branches(ir, tile, is_shared);
    add_atomically(tile);
    run_block(&team, tile);
    stmt_append(team.prologue, guarded(stage, tile));
    return team.prologue;
}
