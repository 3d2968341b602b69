/* Divides a kernel into sequential control and stages. */
#include "aecute/plan/plan.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/proofs.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/interchange.h"
#include "aecute/plan/steering.h"

/* A launch costs about as much as this many iterations of a short loop. */
enum { FEWEST_ITERATIONS_FOR_A_LAUNCH = 64 };

/* How much a block gains from being control around stages. */
typedef enum {
    GAIN_NONE,
    GAIN_DEEP_ROWS, /* parallel innermost loops under further control: one stage can vectorise them with one launch */
    GAIN_ROWS,      /* parallel innermost loops */
    GAIN_NESTS,
} Gain;

static Gain plan_block(Planner *planner, Stmt *block);

static Gain gain_of(const Stage *stage)
{
    if (!stage->rank)
        return GAIN_NONE;
    const Stmt *loop = stage->draft->band[0]->stmt;
    if (stmt_has_loop(loop->body) || stmt_contains(loop, STMT_ANNOTATION))
        return GAIN_NESTS;
    const Expr *trips = loop_trips(loop);
    return trips->kind == EXPR_INTEGER && trips->integer < FEWEST_ITERATIONS_FOR_A_LAUNCH ? GAIN_NONE : GAIN_ROWS;
}

/* Makes a copy of the loop control around the stages in its body. */
static Gain plan_inside(Planner *planner, const Stmt *loop, Stmt **control)
{
    *control = stmt_duplicate(planner->ir, loop);
    guint assumed = planner->assumptions->len;
    if (loop->variable)
        g_ptr_array_add(planner->counters, loop->variable);
    /* Its sign saves the model many cases. */
    if (loop->variable && loop->value->kind == EXPR_INTEGER && loop->step->kind == EXPR_INTEGER &&
        loop->step->integer > 0 && loop->value->type->is_signed && loop->value->type->bytes == (int)sizeof(int))
        g_ptr_array_add(planner->assumptions,
                        expr_binary(OP_GREATER_EQUAL, expr_variable(loop->variable), loop->value));
    Gain gain = plan_block(planner, (*control)->body);
    g_ptr_array_remove(planner->counters, loop->variable);
    g_ptr_array_set_size(planner->assumptions, (int)assumed);
    return gain;
}

static bool is_outside_its_spaces(const Planner *planner, const Stmt *loop)
{
    int position;
    return stmt_contains(loop, STMT_ANNOTATION) && !space_of_loop(planner->spaces, loop, &position);
}

static bool has_obstacle(const Stmt *control)
{
    FOR_EACH_STMT (stmt, control)
        if (stmt->kind == STMT_STAGE && stmt->stage->obstacle)
            return true;
    return false;
}

static Gain become_stage(Stmt *loop, Stage *stage)
{
    *loop = (Stmt){.kind = STMT_STAGE, .at = loop->at, .stage = stage};
    return gain_of(stage);
}

static Gain become_control(Stmt *loop, const Stmt *control, const char *reason, Gain inside)
{
    *loop = *control;
    loop->reason = reason;
    return inside == GAIN_ROWS ? GAIN_DEEP_ROWS : inside;
}

static Gain plan_drafted(Planner *planner, Stmt *loop, Draft *draft)
{
    Stmt *control;
    Stage *stage = draft->rank || !stmt_has_loop(loop->body) ? build_stage(draft, loop) : NULL;
    if (stage && !(stage->obstacle && stmt_has_loop(loop->body)))
        return become_stage(loop, stage);

    Gain inside = plan_inside(planner, loop, &control);
    const GPtrArray *loops = draft->model->loops;
    if (!stage && inside >= GAIN_ROWS && !steers_a_window(draft))
        return become_control(loop, control, loops->len ? why_in_order(draft, loops->pdata[0]) : NULL, inside);
    stage = stage ? stage : build_stage(draft, loop);
    if (stage->obstacle && (inside || !has_obstacle(control)))
        return become_control(loop, control, stage->obstacle, inside);
    return become_stage(loop, stage);
}

/* Plans the loop twice, if it is parallel where `apart` holds. Returns GAIN_NONE, with the loop as it was, if not. */
static Gain plan_both_ways(Planner *planner, Stmt *loop, Draft *in_order, Expr *apart)
{
    Stmt *parallel = stmt_duplicate(planner->ir, loop), *serial = stmt_duplicate(planner->ir, loop);
    g_ptr_array_add(planner->assumptions, apart);
    Draft *draft = draft_stage(planner, parallel);
    Stage *stage = draft->rank && !draft->carries[0] ? build_stage(draft, parallel) : NULL;
    g_ptr_array_remove(planner->assumptions, apart);
    if (!stage || stage->obstacle || !gain_of(stage))
        return GAIN_NONE;
    *loop = *stmt_if(apart, parallel, serial);
    plan_drafted(planner, serial, in_order);
    return become_stage(parallel, stage);
}

static Gain plan_loop(Planner *planner, Stmt *loop)
{
    Stmt *control;
    g_hash_table_insert(planner->unplanned, loop, stmt_duplicate(planner->ir, loop));
    if (is_outside_its_spaces(planner, loop)) {
        Draft *whole = draft_stage(planner, loop);
        Stage *window = steers_a_window(whole) ? build_stage(whole, loop) : NULL;
        if (window && !window->obstacle)
            return become_stage(loop, window);
        plan_inside(planner, loop, &control);
        return become_control(loop, control, "no AE_SPACE names its counter", GAIN_NESTS);
    }
    Draft *draft = with_sums_inside(draft_stage(planner, loop));
    const Stmt *pieces = cut_around_pivot(draft, loop);
    if (pieces) {
        *loop = *stmt_if(expr_bool(planner->ir, true), (Stmt *)pieces, NULL);
        return plan_block(planner, loop->body);
    }
    Expr *apart = when_parts_lie_apart(draft);
    Gain gain = apart ? plan_both_ways(planner, loop, draft, apart) : GAIN_NONE;
    return gain ? gain : plan_drafted(planner, loop, draft);
}

static Gain greater_gain(Gain a, Gain b)
{
    return a > b ? a : b;
}

static Gain plan_block(Planner *planner, Stmt *block)
{
    Gain most = GAIN_NONE;
    const Stmt *whole = block_as_loop(planner->ir, block);
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt_is_loop(stmt))
            most = greater_gain(most, plan_loop(planner, stmt));
        else if (stmt->kind == STMT_IF)
            FOR_EACH_BLOCK (arm, stmt)
                most = greater_gain(most, plan_block(planner, arm));
    }
    Stage *stage = stage_for_window(planner, whole, block);
    if (!stage)
        return most;
    g_ptr_array_set_size(block->statements, 0);
    become_stage(stmt_append(block, stmt_duplicate(planner->ir, whole)), stage);
    return GAIN_NONE;
}

/* Takes the prefixes but AE_SHAPE out of the body. */
static void read_prefixes(Planner *planner, Plan *plan, Stmt *body, Diagnostics *diagnostics)
{
    Ir *ir = planner->ir;
    Effects *effects = effects_of(ir, body, body);
    FOR_EACH (Stmt, stmt, body->statements) {
        if (stmt->kind != STMT_ANNOTATION || stmt->annotation <= ANNOTATION_SHAPE)
            continue;
        g_ptr_array_remove(body->statements, stmt);
        Expr *subject = effects_expand(effects, stmt->arguments->pdata[0]);
        if (stmt->annotation == ANNOTATION_SPECIALIZE) {
            g_ptr_array_add(planner->specializations, stmt);
        } else if (stmt->annotation == ANNOTATION_SCRATCH) {
            FOR_EACH (Expr, pointer, stmt->arguments)
                if (!expr_uses_any(pointer, effects->assigned))
                    g_ptr_array_add(planner->scratch, pointer->kind == EXPR_ADDRESS ? pointer->operands[0] : pointer);
        } else if (stmt_is_empty(stmt->body) && !effects_is_stable(effects, subject)) {
            diagnostics_error(diagnostics, stmt->at,
                              "AE_ASSUME takes a fact about values that stay fixed, but the kernel changes '%s'",
                              describe_expr(subject));
        } else {
            stmt_extend(plan->entry, stmt->body);
            stmt_append(plan->entry, stmt_require(subject, ir_format(ir, "AE_ASSUME(%s) is false",
                                                                     describe_expr(stmt->arguments->pdata[0]))));
            if (stmt_is_empty(stmt->body))
                g_ptr_array_add(planner->assumptions, subject);
        }
    }
}

static bool bounds_a_loop(const Planner *planner, const Variable *variable)
{
    FOR_EACH_STMT (loop, planner->body)
        if (loop->kind == STMT_FOR && (expr_uses(effects_expand(planner->effects, loop->value), variable) ||
                                       expr_uses(effects_expand(planner->effects, loop->limit), variable)))
            return true;
    return false;
}

/* The compiler may see other calls than the generator does, so each constant is tested too. */
static void assume_passed_constants(Planner *planner, Plan *plan)
{
    FOR_EACH (Capture, capture, plan->kernel->captures) {
        if (!capture->passed || !bounds_a_loop(planner, capture->variable))
            continue;
        g_hash_table_insert(planner->constants, capture->variable, capture->passed);
        stmt_append(
            plan->entry,
            stmt_require(expr_binary(OP_EQUAL, expr_variable(capture->variable), capture->passed),
                         ir_format(planner->ir, "'%s' is not the %s that every call passed when the code was generated",
                                   capture->variable->name, describe_expr(capture->passed))));
    }
}

/* The planner still needs to see where the spaces are, and their tiles. */
static bool is_settled(const Stmt *stmt, void *unused)
{
    (void)unused;
    if (stmt_is_annotation(stmt, ANNOTATION_SPACE))
        g_ptr_array_set_size(stmt->arguments, 0);
    return stmt->kind == STMT_ANNOTATION && stmt->annotation != ANNOTATION_SPACE && stmt->annotation != ANNOTATION_TILE;
}

void stand_in(Plan *plan, Stage *stage, Stmt *replaced, Stmt *into)
{
    Ir *ir = plan->planner->ir;
    Expr *has_run = stmt_let(into, "has_run", expr_bool(ir, false));
    stmt_append(stage->finish, stmt_assign(has_run, expr_bool(ir, true)));
    stmt_append(into, IR_NEW(ir, Stmt, .kind = STMT_STAGE, .at = stage->at, .stage = stage));
    stmt_append(into, stmt_if(expr_not(has_run), replaced, NULL));
    g_ptr_array_add(plan->stages, stage);
    stage->number = (int)plan->stages->len;
}

Plan *plan_kernel(Ir *ir, Kernel *kernel, FloatMode float_mode, Diagnostics *diagnostics)
{
    int earlier_errors = diagnostics_count(diagnostics);
    Stmt *body = stmt_duplicate(ir, kernel->body);
    Plan *plan = IR_NEW(ir, Plan, .kernel = kernel, .float_mode = float_mode, .entry = stmt_block(ir), .control = body,
                        .stages = ir_list(ir));
    Planner *planner = IR_NEW(ir, Planner, .ir = ir, .isl = model_context(ir), .assumptions = ir_list(ir),
                              .scratch = ir_list(ir), .specializations = ir_list(ir), .counters = ir_list(ir),
                              .unplanned = ir_table(ir), .constants = ir_table(ir));
    planner->float_mode = float_mode;
    read_prefixes(planner, plan, body, diagnostics);
    planner->spaces = find_spaces(ir, body, diagnostics);
    FOR_EACH_STMT (stmt, body)
        stmt->regroups |=
            float_mode == FP_FAST && stmt->kind == STMT_ASSIGN && stmt->target->type->kind != TYPE_INTEGER;

    GPtrArray *live = ir_list(ir);
    FOR_EACH (Capture, capture, kernel->captures)
        if (capture->assigned && capture->live)
            g_ptr_array_add(live, capture->variable);
    /* A store of bytes could change a table of pointers, and no guard has been tested yet. */
    bool tables_fixed = true;
    FOR_EACH (Expr, store, effects_of(ir, body, body)->stores)
        tables_fixed = tables_fixed && store->type->bytes > 1;
    simplify(ir, body, live, tables_fixed ? TRUST_TABLES : TRUST_NOTHING);

    plan->findings = prove_annotations(planner->isl, ir, body, planner->spaces, planner->assumptions, diagnostics);
    if (diagnostics_count(diagnostics) > earlier_errors)
        return NULL;
    stmt_remove(body, is_settled, NULL);
    drop_dead_code(ir, body, live);

    plan->planner = planner;
    planner->plan = plan;
    planner->body = stmt_duplicate(ir, body);
    planner->effects = effects_of(ir, planner->body, planner->body);
    assume_passed_constants(planner, plan);
    plan_block(planner, body);
    strip_for_printing(body);
    FOR_EACH_STMT (stmt, body)
        if (stmt->kind == STMT_STAGE) {
            g_ptr_array_add(plan->stages, stmt->stage);
            stmt->stage->number = (int)plan->stages->len;
        }
    return plan;
}
