/* Chooses the shape of a loop's blocks: what a lane is, how many there are, and how many vectors and rows are jammed.
 */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_core.h"
#include "backends/common/vector_narrow.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

enum { MAX_ROWS = 4, MAX_VECTORS = 4, SHIFTED_VECTORS = 2, MAX_JAMMED_NODES = 256 };
/* A processor overlaps chains of this many turns by itself. */
enum { LONGEST_OVERLAPPED = 16 };

/* Of what a VECTOR_EACH does. The last is 1 in idle lanes, which neither traps nor takes long. */
static Expr *operand_in_lanes(const Expr *each, int which)
{
    Expr *mask = each->operands[0], *operand = each->operands[1]->operands[which];
    Expr *vector = vector_op(operand) == VECTOR_LANE ? operand->operands[0] : vector_splat(operand);
    if (vector_is_all(mask) || which < each->operands[1]->count - 1)
        return vector;
    return expr_select(mask, vector, vector_splat(expr_convert(operand->type, expr_index(mask->type->ir, 1))));
}

static Expr *call_in_lanes(Expr *expr, void *unused)
{
    (void)unused;
    if (vector_op(expr) != VECTOR_EACH || !has_library_form(expr->operands[1]))
        return expr;
    const Expr *call = expr->operands[1];
    Expr *operands[] = {operand_in_lanes(expr, 0), operand_in_lanes(expr, call->count - 1)};
    return expr_call(expr->type, call->function, call->count, operands);
}

/* A division of 32-bit integers is exact in doubles. */
static Expr *divide_in_lanes(Expr *expr, void *unused)
{
    (void)unused;
    Expr *scalar = vector_op(expr) == VECTOR_EACH ? expr->operands[1] : NULL;
    if (!scalar || scalar->type->bytes != 4 ||
        !(expr_is_binary(scalar, OP_DIVIDE) || expr_is_binary(scalar, OP_REMAINDER)))
        return expr;
    Expr *operands[] = {operand_in_lanes(expr, 0), operand_in_lanes(expr, 1)};
    Expr *quotient = vector_call(VECTOR_QUOTIENT, expr->type, 2, operands);
    return scalar->op == OP_DIVIDE ? quotient : expr_subtract(operands[0], expr_multiply(quotient, operands[1]));
}

static Lanes lanes_of(const Blocking *blocking, const LaneBody *body, Expr *active)
{
    Lanes lanes = {1, {body->members.position}, ir_table(blocking->ir), active};
    if (body->member_lanes)
        g_hash_table_insert(lanes.spread, body->members.member, expr_variable(body->member_lanes));
    for (guint i = 0; blocking->reductions && i < blocking->reductions->partials->len; i++)
        g_hash_table_insert(lanes.spread, blocking->reductions->partials->pdata[i],
                            expr_variable((blocking->unpacked ? blocking->unpacked : blocking->shares[0])->pdata[i]));
    return lanes;
}

/* A byte of a pixel of four is moved in place by lanes of a word, and takes many shuffles in narrower ones. */
static bool moves_pixel_bytes(const VectorUnit *unit, const Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if ((vector_op(expr) == VECTOR_LOAD || vector_op(expr) == VECTOR_STORE) && unit->isa == ISA_AVX512 &&
            expr->operands[1]->type->bytes == 1 && expr_is_integer(movement_step(expr), 4))
            return true;
    return false;
}

Stmt *vector_body(const Blocking *blocking, const LaneBody *body, Expr *active)
{
    Stmt *code = stmt_copy(blocking->ir, body->members.body);
    if (blocking->costs.lanes == 1)
        return code;
    Lanes lanes = lanes_of(blocking, body, active);
    const VectorUnit *unit = blocking->costs.unit;
    if (has_avx2(unit))
        name_checked_indices(blocking->ir, code);
    code = vectorize(blocking->ir, code, &lanes);
    if (body->first_lane)
        stmt_replace(code, body->first_lane, expr_variable(body->members.position));
    stmt_rewrite(code, divide_in_lanes, NULL);
    if (has_avx2(unit)) {
        if (blocking->approximates)
            stmt_rewrite(code, call_in_lanes, NULL);
        check_in_lanes(blocking->ir, unit, code);
        gather_words(blocking->ir, code);
    }
    drop_dead_code(blocking->ir, code, NULL);
    if (blocking->unpacked)
        pack_sums(blocking, code);
    if (blocking->widest <= 2)
        narrow_lanes(blocking->ir, blocking->costs.unit, blocking->widest, code);
    /* On a device, members may lie in buffers of their own. */
    if (blocking->costs.lanes && unit->isa != ISA_OPENCL)
        group_stores(blocking->ir, blocking->costs.lanes, has_avx2(unit) && blocking->widest >= 4, code);
    keep_fixed_loads(blocking->ir, blocking->costs.unit, code);
    if (blocking->costs.lanes && unit->isa == ISA_AVX512 && (blocking->widest == 2 || !moves_pixel_bytes(unit, code)))
        group_loads(blocking->ir, blocking->costs.lanes, code);
    sink_stores(blocking->ir, unit, code);
    if (blocking->may_turn && blocking->widest >= 4)
        turn_rows(blocking->ir, unit, blocking->costs.lanes, code);
    return code;
}

bool fits_lanes(const Blocking *blocking, const Stmt *code)
{
    return widest_lane(code) <= MAX(blocking->widest, 2);
}

bool is_repeatable(const Blocking *blocking)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    int stores = 0;
    FOR_EACH_STMT (stmt, blocking->loop->body)
        if (vector_stored(stmt)) {
            if (!stmt->target->layout->array || stmt->target->layout->array->local)
                return false;
            g_hash_table_add(written, (void *)stmt->target->layout->array);
            stores++;
        }
    FOR_EACH_EXPR (expr, blocking->loop->body)
        stores -= expr->kind == EXPR_ACCESS && g_hash_table_contains(written, expr->layout->array);
    return !blocking->reductions && stores == 0;
}

/* The array that iterations may add to at the same place, which the plan allows between tiles but lanes cannot do. */
static const Array *contended_array(const Stmt *loop)
{
    FOR_EACH_STMT (stmt, loop->body) {
        const Array *array = vector_stored(stmt) ? stmt->target->layout->array : NULL;
        if (array && array->summed && !has_elements_of_its_own(loop, stmt->target))
            return array;
    }
    return NULL;
}

static InteriorRange whole_range(const Blocking *blocking, const Stmt *loop)
{
    return (InteriorRange){loop, resolved(&blocking->costs, loop->value), resolved(&blocking->costs, loop->limit),
                           loop->value, loop->limit};
}

static LaneBody interior_body(const Blocking *blocking, Interior *interior)
{
    Stmt *scalar = simplify_for_interior(blocking->ir, blocking->loop->body, interior);
    merge_stores(blocking->ir, scalar);
    LaneBody body = {0};
    if (split_members(blocking->ir, scalar, blocking->loop->variable, &body.members)) {
        body.phase = variable_new(type_index(blocking->ir), "phase");
        if (stmt_reads(body.members.body, body.members.member))
            body.member_lanes = variable_new(type_vector(body.members.member->type), "member");
    } else {
        body.members = (Members){1, blocking->loop->variable, NULL, scalar};
    }
    return body;
}

/* The most vectors that some inner loop needs from one turn to the next. */
static int carried_vectors(const Blocking *blocking, const Stmt *code)
{
    int most = 0;
    FOR_EACH_STMT (loop, code) {
        int carried = 0;
        if (stmt_is_loop(loop))
            FOR_EACH (Variable, variable, stmt_free_variables(blocking->ir, loop))
                carried += variable->type->lane && variable != blocking->single.member_lanes;
        most = MAX(most, carried);
    }
    return MAX(most, blocking->reductions ? (int)blocking->reductions->partials->len : 0);
}

static int affordable_copies(const Blocking *blocking, const Stmt *code)
{
    FOR_EACH_STMT (loop, code)
        if (any_lane_goes_on(loop) && !may_turn_idle(loop))
            return 1;
    const VectorUnit *unit = blocking->costs.unit;
    int carried = carried_vectors(blocking, code);
    int copies = MIN(unit->registers * 3 / 4 / MAX(carried, 1), unit->max_nodes / code_size(&blocking->costs, code));
    return CLAMP(copies, 1, unit->max_copies);
}

static double loads_in(const Blocking *blocking, Stmt *code)
{
    Costs costs = blocking->costs;
    costs.loads_only = true;
    share_loads(blocking->ir, code);
    return code_cost(&costs, code);
}

/* Whether a block of `jammed` rows, two vectors wide, gets many of its `loads` for a vector by shuffling others. */
static bool gains_by_shifts(const Blocking *blocking, const LaneBody *body, const Stmt *jammed, bool delays,
                            double loads)
{
    Ir *ir = blocking->ir;
    if (stmt_has_loop(jammed) || body->members.count > 1)
        return false;
    Expr *requirement = expr_bool(ir, true);
    Jam columns = {body->members.position, SHIFTED_VECTORS, blocking->costs.lanes, NULL, false};
    Stmt *block = jam(ir, stmt_copy(ir, jammed), &columns, &requirement);
    if (delays)
        delay_stores(ir, block);
    double unshifted = loads_in(blocking, block);
    shift_loads(ir, blocking->costs.unit, blocking->costs.lanes, block);
    double shifted = loads_in(blocking, block);
    return shifted < unshifted && shifted < 0.65 * SHIFTED_VECTORS * loads;
}

/* Takes the rows if jamming them saves loads. */
static void plan_rows(Blocking *blocking, const Stmt *row_loop, int rows, int copies)
{
    Interior interior = blocking->interior;
    interior.rows = whole_range(blocking, row_loop);
    LaneBody body = interior_body(blocking, &interior);
    Lanes lanes = lanes_of(blocking, &body, NULL);
    if (vector_obstacle(blocking->ir, body.members.body, &lanes))
        return;
    Stmt *code = vector_body(blocking, &body, NULL);
    Expr *requirement = expr_bool(blocking->ir, true);
    Stmt *jammed = jam(blocking->ir, code, &(Jam){row_loop->variable, rows, 1, NULL, true}, &requirement);
    if (!fits_lanes(blocking, code))
        return;
    double loads = rows * loads_in(blocking, code);
    bool delays = blocking->loop->parallel && ends_in_sole_update(blocking->ir, code);
    blocking->shifts = copies >= rows * SHIFTED_VECTORS && gains_by_shifts(blocking, &body, jammed, delays, loads);
    /* With one load it is the stores that count, and those are aligned only row by row. */
    if (!blocking->shifts && (loads <= rows || loads_in(blocking, jammed) >= 0.8 * loads))
        return;
    blocking->row_loop = row_loop;
    blocking->rows = rows;
    blocking->interior = interior;
    blocking->block = body;
}

static bool can_jam_rows(const Blocking *blocking, const Stmt *row_loop, int rows)
{
    const Stmt *loop = blocking->loop;
    int64_t turns = constant_turns(&blocking->costs, row_loop);
    return row_loop->parallel && row_loop->canonical && !row_loop->stop && !blocking->reductions &&
           !expr_uses(loop->value, row_loop->variable) && !expr_uses(loop->limit, row_loop->variable) &&
           !expr_may_trap(loop->value) && !expr_may_trap(loop->limit) && (turns < 0 || turns >= rows) &&
           !contended_array(row_loop);
}

static void plan_copies(Blocking *blocking, const Stmt *row_loop, const Stmt *code)
{
    blocking->alternates = !blocking->reductions && !blocking->loop->loads_ahead &&
                           next_vector_waits(blocking->costs.unit, blocking->costs.lanes, code);
    /* More rows at once would be more streams than the hardware follows. */
    if (blocking->alternates || (stmt_has_loop(code) && turns_rows(vector_body(blocking, &blocking->single, NULL))))
        return;
    int copies = affordable_copies(blocking, code);
    bool has_loop = stmt_has_loop(code);
    int rows = copies >= (has_loop ? 2 * MAX_ROWS : MAX_ROWS) ? MAX_ROWS : 2;
    if (row_loop && copies >= 4 && blocking->costs.unit->isa != ISA_PORTABLE && can_jam_rows(blocking, row_loop, rows))
        plan_rows(blocking, row_loop, rows, copies);
    blocking->holds_ends = blocking->rows == 1 && can_hold_ends(blocking, code);
    if (blocking->holds_ends)
        return;
    /* Without a chain of dependent operations to hide, more vectors only save the loop's own instructions. */
    int useful = has_loop || blocking->reductions ? MAX_VECTORS : blocking->rows > 1 && !blocking->shifts ? 1 : 2;
    int64_t turns = constant_turns(&blocking->costs, blocking->loop);
    if (turns >= 0)
        useful = (int)CLAMP(turns / blocking->costs.lanes, 1, useful);
    blocking->vectors = CLAMP(copies / blocking->rows, 1, useful);
}

/* Masks have the width of what most of them compare and select: doubles are often only the sums between floats. */
static int mask_bytes_for(const Stmt *code, int widest)
{
    int wide = 0, narrow = 0;
    FOR_EACH_EXPR (expr, code) {
        bool compares = expr->kind == EXPR_BINARY && op_is_comparison(expr->op);
        const Type *type = compares ? expr->operands[0]->type : expr->type;
        if ((compares || expr->kind == EXPR_SELECT) && type->lane && type->kind != TYPE_BOOL)
            ++*(type->bytes == 8 ? &wide : &narrow);
        wide += vector_op(expr) == VECTOR_LOAD && expr->type->bytes == 8;
    }
    FOR_EACH_STMT (loop, code)
        if (any_lane_goes_on(loop) && widest_lane(loop) == 8)
            return widest;
    return widest == 8 && narrow >= wide ? 4 : widest;
}

/* Whether they are only sums and products on the way from one float to another. A pair of registers can then hold them,
 * and all else has twice the lanes. */
static bool doubles_are_only_summed(Ir *ir, const Stmt *code)
{
    GHashTable *assigned = vector_assigned(ir, code);
    FOR_EACH_EXPR (expr, code) {
        bool is_wide = false, is_real = true;
        for (int i = -1; i < expr->count; i++) {
            const Type *type = i < 0 ? expr->type : expr->operands[i]->type;
            is_wide |= type->lane && type->bytes == 8;
            is_real &= type->kind == TYPE_FLOAT;
        }
        bool is_simple = expr->kind == EXPR_VARIABLE ? !g_hash_table_contains(assigned, expr->variable)
                         : expr->kind == EXPR_BINARY ? expr->op <= OP_DIVIDE
                                                     : expr->kind == EXPR_CONVERT || vector_op(expr) == VECTOR_SPLAT;
        if (is_wide && !(is_real && is_simple))
            return false;
    }
    return true;
}

/* As the partial results, the members' numbers and spread arrays need. */
static int narrowest_lane(const Blocking *blocking)
{
    int bytes = blocking->single.member_lanes || blocking->single.arrays ? 4 : 1;
    for (guint i = 0; blocking->reductions && i < blocking->shares[0]->len; i++) {
        const Type *type = ((Variable *)blocking->shares[0]->pdata[i])->type;
        bytes = MAX(bytes, type->kind == TYPE_INTEGER ? type->bytes : MAX(type->bytes, 4));
    }
    return bytes;
}

/* In lanes of `packed`, or with NULL of the partials' own types. */
static void new_shares(Blocking *blocking, const Type *packed)
{
    blocking->unpacked = packed ? blocking->shares[0] : NULL;
    for (int copy = 0; blocking->reductions && copy < MAX_VECTORS; copy++) {
        blocking->shares[copy] = ir_list(blocking->ir);
        FOR_EACH (Variable, partial, blocking->reductions->partials)
            g_ptr_array_add(blocking->shares[copy],
                            variable_new(type_vector(packed ? packed : partial->type), partial->name));
    }
}

/* As plan_widths, or NULL. */
static Stmt *plan_packed_sums(Blocking *blocking)
{
    for (int bytes = 1; bytes <= 2; bytes++) {
        if (blocking->single.arrays || !can_pack_sums(blocking, bytes))
            continue;
        new_shares(blocking, type_integer(blocking->ir, bytes, false));
        blocking->widest = blocking->mask_bytes = bytes;
        Stmt *code = vector_body(blocking, &blocking->single, NULL);
        if (fits_lanes(blocking, code)) {
            blocking->costs.lanes = blocking->costs.unit->bytes / bytes;
            return code;
        }
        new_shares(blocking, NULL);
    }
    return NULL;
}

/* Returns the body as vector code, for no particular number of lanes. */
static Stmt *plan_widths(Blocking *blocking)
{
    const VectorUnit *unit = blocking->costs.unit;
    blocking->costs.lanes = 0;
    Stmt *packed = plan_packed_sums(blocking);
    if (packed)
        return packed;
    int narrowest = narrowest_lane(blocking);
    blocking->widest = MAX(narrowest, 4);
    Stmt *code = vector_body(blocking, &blocking->single, NULL);
    if (narrowest == 1 && has_avx2(unit) && narrow_lanes(blocking->ir, blocking->costs.unit, 1, code))
        blocking->widest = 1;
    else if (narrowest <= 2 && !moves_pixel_bytes(unit, code) &&
             narrow_lanes(blocking->ir, blocking->costs.unit, 2, code))
        blocking->widest = 2;
    else
        blocking->widest = MAX(blocking->widest, widest_lane(code));
    blocking->mask_bytes = mask_bytes_for(code, blocking->widest);
    bool pairs = unit->isa != ISA_AVX512 && unit->isa != ISA_OPENCL && narrowest <= 4 &&
                 doubles_are_only_summed(blocking->ir, code);
    blocking->costs.lanes = unit->bytes / (pairs ? MIN(blocking->widest, 4) : blocking->widest);
    return code;
}

static void start_plan(Blocking *blocking)
{
    blocking->interior = (Interior){.columns = whole_range(blocking, blocking->loop),
                                    .holds = expr_bool(blocking->ir, true),
                                    .changed = stmt_changed(blocking->ir, blocking->loop)};
    if (blocking->row_loop && !blocking->reductions)
        g_hash_table_add(blocking->interior.changed, blocking->row_loop->variable);
    blocking->row_loop = NULL;
    blocking->repeats = NULL;
    blocking->shifts = blocking->alternates = blocking->holds_ends = false;
    blocking->rows = blocking->vectors = 1;
}

const char *plan_lanes(Blocking *blocking)
{
    Ir *ir = blocking->ir;
    const Array *contended = contended_array(blocking->loop);
    if (contended)
        return ir_format(ir, "several iterations may add to one element of '%s'", contended->name);
    const Stmt *row_loop = blocking->row_loop;
    start_plan(blocking);
    new_shares(blocking, NULL);
    blocking->single = interior_body(blocking, &blocking->interior);
    if (blocking->loop->loads_ahead && has_borders(blocking))
        return "its borders would have to run in order with the rest";
    bool has_arrays = spread_arrays(blocking, &blocking->single);
    blocking->block = blocking->single;
    Lanes lanes = lanes_of(blocking, &blocking->single, NULL);
    const char *obstacle = vector_obstacle(ir, blocking->single.members.body, &lanes);
    if (obstacle)
        return obstacle;

    Stmt *code = plan_widths(blocking);
    if (has_arrays)
        return NULL;
    if (blocking->is_short && !blocking->loop->loads_ahead && blocking->single.members.count == 1 &&
        blocking->merges_repeats && !stmt_has_loop(code)) {
        Stmt interior = *blocking->loop;
        interior.body = blocking->single.members.body;
        blocking->repeats = repeatability_condition(blocking->tile, &interior);
    }
    if (!blocking->repeats)
        plan_copies(blocking, row_loop, code);
    return NULL;
}

double lane_cost(const Blocking *blocking)
{
    Stmt *code = vector_body(blocking, &blocking->block, NULL);
    share_loads(blocking->ir, code);
    return (code_cost(&blocking->costs, code) + 1) * blocking->block.members.count / blocking->costs.lanes;
}

/* How many floating-point values the inner loops that all iterations share carry from turn to turn. */
static int shared_chains(const Blocking *blocking)
{
    int chains = 0;
    bool in_memory = false;
    FOR_EACH_STMT (loop, blocking->loop->body) {
        if (!stmt_is_loop(loop))
            continue;
        if (!loop->canonical || loop->stop || stmt_has_loop(loop->body) ||
            expr_uses_any(loop_trips(loop), blocking->interior.changed))
            return 0;
        FOR_EACH (Variable, variable, stmt_assigned_variables(blocking->ir, loop))
            chains += variable->type->kind == TYPE_FLOAT;
        FOR_EACH (Stmt, stmt, loop->body->statements)
            in_memory |= !loop->parallel && likely_turns(&blocking->costs, loop) > LONGEST_OVERLAPPED &&
                         vector_stored(stmt) && stmt->target->type->kind == TYPE_FLOAT;
    }
    return chains ? chains : 2 * in_memory;
}

bool plan_scalar_jam(Blocking *blocking)
{
    blocking->row_loop = NULL;
    blocking->costs.lanes = 1;
    start_plan(blocking);
    const Stmt *loop = blocking->loop;
    blocking->block = blocking->single = (LaneBody){.members = {1, loop->variable, NULL, loop->body}};
    FOR_EACH_STMT (stmt, loop->body)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT &&
            (stmt->variable->constants || expr_may_trap(stmt->value) ||
             expr_uses_any(stmt->value, blocking->interior.changed) || blocking->costs.unit->registers > 32))
            return false;
    int chains = shared_chains(blocking);
    if (!chains || blocking->reductions || contended_array(loop))
        return false;
    int affordable = MAX_JAMMED_NODES / code_size(&blocking->costs, loop->body);
    blocking->vectors = MIN(MAX_COPIES / chains, affordable);
    return blocking->vectors >= 4;
}
