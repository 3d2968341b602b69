/* The inspector: the slice of a stage that computes subscripts, run ahead of it to find the boxes that data decides. */
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/summaries.h"

typedef struct {
    Ir *ir;
    const Model *model;
    const GPtrArray *arrays;
    GHashTable *boxes;   /* the set of their variables */
    Effects *effects;    /* of the copy */
    GPtrArray *recorded; /* accesses that are already in their boxes whenever the point in hand is reached */
} Inspector;

void empty_box(Stmt *block, const Array *array)
{
    Ir *ir = array->element->ir;
    for (int d = 0; d < array->rank; d++) {
        stmt_append(block, stmt_assign(expr_variable(array->first[d]), expr_index(ir, FAR_INDEX)));
        stmt_append(block, stmt_assign(expr_variable(array->last[d]), expr_index(ir, -FAR_INDEX)));
    }
}

void stretch_box(Stmt *block, const Array *array, int dimension, Expr *first, Expr *last)
{
    Expr *least = expr_variable(array->first[dimension]), *greatest = expr_variable(array->last[dimension]);
    stmt_append(block, stmt_assign(least, expr_binary(OP_MIN, least, first)));
    stmt_append(block, stmt_assign(greatest, expr_binary(OP_MAX, greatest, last)));
}

static const Array *array_of(const Inspector *inspector, const Expr *access)
{
    const Array *named = access->layout->array;
    return named ? named : g_hash_table_lookup(inspector->model->shapes, access_shape(access));
}

static void record(const Inspector *inspector, Stmt *out, Expr *expr)
{
    for (int i = 0; i < expr->count; i++) {
        if (!expr_contains(expr->operands[i], EXPR_ACCESS))
            continue;
        Expr *guard = operand_guard(expr, i);
        Stmt *into = guard ? stmt_append(out, stmt_if(guard, NULL, NULL))->body : out;
        guint known = inspector->recorded->len;
        record(inspector, into, expr->operands[i]);
        if (into != out)
            g_ptr_array_set_size(inspector->recorded, (int)known);
    }
    const Array *array = expr->kind == EXPR_ACCESS ? array_of(inspector, expr) : NULL;
    Subscript subscripts[MAX_RANK];
    if (!array || !list_has(inspector->arrays, array) ||
        g_ptr_array_find_with_equal_func(inspector->recorded, expr, expr_equal, NULL))
        return;
    bool stable = true;
    for (int d = 0, rank = access_subscripts(expr, subscripts); d < rank; d++) {
        stretch_box(out, array, d, subscripts[d].index, subscripts[d].index);
        stable = stable && effects_is_stable(inspector->effects, subscripts[d].index);
    }
    if (array->reach && g_hash_table_contains(inspector->boxes, array->reach->first[0])) {
        Place place = place_of(expr);
        Expr *offset = expr_collected(place_byte_offset(&place));
        stretch_box(out, array->reach, 0, offset, offset);
    }
    if (stable)
        g_ptr_array_add(inspector->recorded, expr);
}

/* What a loop that is not canonical evaluates after each turn, if that did not stop it. */
static void record_next_turn(const Inspector *inspector, Stmt *loop)
{
    Stmt *next = loop->body;
    if (loop->stop) {
        record(inspector, next, loop->stop);
        next = stmt_append(next, stmt_if(expr_not(loop->stop), NULL, NULL))->body;
    }
    if (loop->kind == STMT_WHILE && loop->value) {
        record(inspector, next, loop->value);
    } else if (loop->step && !loop->canonical) {
        record(inspector, next, loop->step);
        Expr *counter = expr_variable(loop->variable);
        record(inspector, next,
               expr_replace(loop->limit, loop->variable,
                            expr_convert(counter->type, expr_add(expr_as_index(counter), loop->step))));
    }
}

static void instrument(const Inspector *inspector, Stmt *block)
{
    guint known = inspector->recorded->len;
    GPtrArray *statements = block->statements;
    block->statements = ir_list(inspector->ir);
    FOR_EACH (Stmt, stmt, statements) {
        if (stmt->kind == STMT_ANNOTATION)
            continue;
        if (stmt->value)
            record(inspector, block, stmt->value);
        if (stmt->target)
            record(inspector, block, stmt->target);
        if (stmt->limit)
            record(inspector, block, expr_replace(stmt->limit, stmt->variable, stmt->value));
        FOR_EACH_BLOCK (inner, stmt)
            instrument(inspector, inner);
        /* The header is evaluated anew at every turn. */
        if (stmt_is_loop(stmt))
            record_next_turn(&(Inspector){inspector->ir, inspector->model, inspector->arrays, inspector->boxes,
                                          inspector->effects, ir_list(inspector->ir)},
                             stmt);
        if (stmt->kind != STMT_ASSIGN || stmt_defined(stmt) || effects_local_targets(inspector->effects, stmt->target))
            stmt_append(block, stmt);
    }
    g_ptr_array_set_size(inspector->recorded, (int)known);
}

/* Whether the statement only stretches boxes over values that rise or fall steadily with the counter. */
static bool is_steady(const Inspector *inspector, const Stmt *stmt, Variable *counter)
{
    if (stmt->kind == STMT_IF) {
        FOR_EACH (Stmt, inner, stmt->body->statements)
            if (!is_steady(inspector, inner, counter))
                return false;
        return !expr_uses(stmt->value, counter) && stmt_is_empty(stmt->otherwise);
    }
    return stmt->kind == STMT_ASSIGN && g_hash_table_contains(inspector->boxes, stmt_defined(stmt)) &&
           expr_is_small(stmt->value) && expr_slope(stmt->value->operands[1], counter);
}

/* Such statements need run only for the first and the last iteration. */
static void shorten_loops(const Inspector *inspector, Stmt *block)
{
    Ir *ir = inspector->ir;
    GPtrArray *statements = block->statements;
    block->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        FOR_EACH_BLOCK (inner, stmt)
            shorten_loops(inspector, inner);
        stmt_append(block, stmt);
        if (!stmt->canonical || stmt->stop)
            continue;
        Effects *effects = effects_of(ir, stmt->body, inspector->effects->root);
        Stmt *kept = stmt_block(ir), *ends = stmt_block(ir);
        FOR_EACH (Stmt, inner, stmt->body->statements) {
            bool movable = is_steady(inspector, inner, stmt->variable);
            FOR_EACH_EXPR (part, inner)
                if (movable &&
                    (part->kind == EXPR_ACCESS ||
                     (part->kind == EXPR_VARIABLE && !g_hash_table_contains(inspector->boxes, part->variable))))
                    movable = !expr_uses_any(part, effects->changed) && effects_is_stable(effects, part);
            if (!movable) {
                stmt_append(kept, inner);
                continue;
            }
            stmt_replace(stmt_append(ends, stmt_duplicate(ir, inner)), stmt->variable, stmt->value);
            stmt_replace(stmt_append(ends, stmt_duplicate(ir, inner)), stmt->variable, expr_plus(stmt->limit, -1));
        }
        stmt->body = kept;
        stmt_append(block, stmt_if(expr_binary(OP_LESS, stmt->value, stmt->limit), ends, NULL));
    }
}

static bool reads_results(const Inspector *inspector, const Expr *load)
{
    const Array *array = load->kind == EXPR_ACCESS ? array_of(inspector, load) : NULL;
    return array && array->written && !array->local;
}

/* Whether running it where the stage would not can do no more than stretch boxes. */
static bool is_harmless(const Inspector *inspector, const Stmt *branch)
{
    FOR_EACH (Variable, variable, stmt_assigned_variables(inspector->ir, branch))
        if (!g_hash_table_contains(inspector->boxes, variable))
            return false;
    FOR_EACH_STMT (stmt, branch) {
        if ((stmt_is_loop(stmt) && !stmt->canonical) || (stmt->kind == STMT_ASSIGN && !stmt_defined(stmt)))
            return false;
        FOR_EACH_SLOT (slot, stmt)
            if (stmt->kind != STMT_IF && expr_may_trap(*slot))
                return false;
    }
    return true;
}

static Expr *without_traps(Expr *expr, void *inspector)
{
    if (expr->kind == EXPR_CHECKED)
        return expr->operands[0];
    const Array *array = expr->kind == EXPR_ACCESS ? array_of(inspector, expr) : NULL;
    bool is_index = expr->type->kind == TYPE_INTEGER && expr->type->bytes <= (int)sizeof(int64_t);
    return array && is_index && !array->written && !array->local ? peeked(expr) : expr;
}

static bool depends_on_results(const Inspector *inspector, Effects *effects, Expr *condition)
{
    FOR_EACH_PART (part, effects_expand(effects, condition))
        if (reads_results(inspector, part))
            return true;
    return false;
}

/* Makes harmless the branches that only load indices or check them. */
static void peek_in_branches(const Inspector *inspector, Stmt *slice)
{
    Effects *effects = effects_of(inspector->ir, slice, slice);
    FOR_EACH_STMT (stmt, slice) {
        if (stmt->kind != STMT_IF)
            continue;
        bool is_decided_late = depends_on_results(inspector, effects, stmt->value);
        FOR_EACH_BLOCK (arm, stmt)
            if (is_decided_late)
                stmt_rewrite(arm, without_traps, (void *)inspector);
    }
}

/* Takes both ways of each branch that leads only to harmless statements, since the data that decides it may not be
 * there yet. The boxes are then only bounds. */
static void take_all_branches(const Inspector *inspector, Stmt *slice)
{
    Effects *effects = effects_of(inspector->ir, slice, slice);
    FOR_EACH_STMT (stmt, slice) {
        if (stmt->kind != STMT_IF || !is_harmless(inspector, stmt))
            continue;
        bool depends = depends_on_results(inspector, effects, stmt->value);
        FOR_EACH_STMT (inner, stmt)
            if (depends && inner->kind == STMT_IF && (inner == stmt || expr_may_trap(inner->value))) {
                Stmt *both = stmt_block(inspector->ir);
                stmt_append(both, inner->body);
                stmt_append(both, inner->otherwise);
                *inner = *both;
            }
    }
}

/* Returns the arrays that have none. If there are no such, nothing else is left in the loop. */
static GPtrArray *insert_summaries(const Draft *draft, const GPtrArray *arrays, Stmt *code)
{
    Ir *ir = draft->planner->ir;
    GPtrArray *others = ir_list(ir);
    Stmt *stretches = stmt_block(ir), *outermost = NULL;
    FOR_EACH (Array, array, arrays) {
        const Summary *summary = draft->summaries ? g_hash_table_lookup(draft->summaries, array) : NULL;
        FOR_EACH_STMT (loop, code)
            if (summary && loop->kind == STMT_FOR && loop->variable == summary->counter)
                outermost = loop;
        if (summary && outermost)
            stmt_extend(stretches, stmt_duplicate(ir, summary->stretch));
        else
            g_ptr_array_add(others, array);
    }
    if (outermost && others->len)
        stmt_extend(stretches, outermost->body);
    if (outermost)
        outermost->body = stretches;
    return others;
}

typedef enum { EXACTLY, LOOSELY, BY_PEEKING } Manner;

static Stmt *slice_for(const Draft *draft, const Stmt *core, const GPtrArray *arrays, Manner manner)
{
    Ir *ir = draft->planner->ir;
    Stmt *slice = stmt_block(ir), *copy = stmt_duplicate(ir, core);
    /* Where pointers lead is found on demand, when the copy may be half rebuilt. */
    Inspector inspector = {ir, draft->model, arrays, ir_table(ir), effects_of(ir, copy, core), ir_list(ir)};
    GPtrArray *results = ir_list(ir);
    GPtrArray *measured = ir_list(ir);
    FOR_EACH (Array, array, arrays) {
        g_ptr_array_add(measured, array);
        /* Only the guard of the whole stage needs a reach. */
        if (array->reach && core == draft->core)
            g_ptr_array_add(measured, array->reach);
    }
    FOR_EACH (Array, array, measured) {
        empty_box(slice, array);
        for (int d = 0; d < 2 * array->rank; d++) {
            g_ptr_array_add(results, d % 2 ? array->last[d / 2] : array->first[d / 2]);
            g_hash_table_add(inspector.boxes, results->pdata[results->len - 1]);
        }
    }
    GPtrArray *assigned = stmt_assigned_variables(ir, copy);
    inspector.arrays = insert_summaries(draft, arrays, copy);
    tidy(ir, copy);
    instrument(&inspector, copy);
    FOR_EACH (Variable, variable, assigned)
        stmt_replace(copy, variable, stmt_let(slice, variable->name, expr_variable(variable)));
    drop_dead_code(ir, copy, results);
    if (manner == BY_PEEKING)
        peek_in_branches(&inspector, copy);
    if (manner != EXACTLY) {
        take_all_branches(&inspector, copy);
        tidy(ir, copy);
        drop_dead_code(ir, copy, results);
    }
    shorten_loops(&inspector, copy);
    stmt_extend(slice, copy);
    tidy(ir, slice);
    drop_dead_code(ir, slice, results);

    FOR_EACH_EXPR (load, slice)
        if (reads_results(&inspector, load))
            return NULL;
    strip_for_printing(slice);
    return stmt_copy(ir, slice);
}

Stmt *build_inspector(const Draft *draft, const Stmt *core, const GPtrArray *arrays)
{
    return slice_for(draft, core, arrays, EXACTLY);
}

Stmt *build_loose_inspector(const Draft *draft, const GPtrArray *arrays, bool may_peek)
{
    Stmt *slice = slice_for(draft, draft->core, arrays, LOOSELY);
    return slice || !may_peek ? slice : slice_for(draft, draft->core, arrays, BY_PEEKING);
}
