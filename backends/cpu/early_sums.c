/* Splits the sums of a loop that runs in order:
 *
 *     for each few iterations {
 *         for each of them, in parallel { what comes before the sum; the turns that the first of them has }
 *         for each of them, in order { the other turns; what comes after }
 *     } */
#include "backends/cpu/early_sums.h"

#include "aecute/ir/walk.h"
#include "aecute/model/dependences.h"
#include "aecute/plan/draft.h"
#include "backends/common/locals.h"
#include "backends/common/pieces.h"
#include "backends/common/vector_tidy.h"

enum { TOGETHER = 16, FEWEST_TURNS = 32 };

typedef struct {
    Ir *ir;
    Stmt *outer, *sum;
    Stmt *before, *after; /* the rest of the body */
    int64_t growth;       /* of the sum's limit, from one iteration to the next */
    GPtrArray *kept;      /* Variable: what `before` declares and later code uses */
} Split;

/* Integer sums have lanes of their own. */
static bool is_chain(Ir *ir, const Stmt *loop)
{
    if (!loop->canonical || loop->stop || loop->parallel || stmt_has_loop(loop->body))
        return false;
    const Expr *turns = expr_collected(loop_trips(loop));
    GHashTable *declared = stmt_changed(ir, loop);
    bool is_real = false;
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, loop))
        is_real |= variable->type->kind == TYPE_FLOAT;
    FOR_EACH (Stmt, stmt, loop->body->statements)
        is_real |=
            vector_stored(stmt) && stmt->target->type->kind == TYPE_FLOAT && has_known_address(stmt->target, declared);
    return is_real && (turns->kind != EXPR_INTEGER || turns->integer >= FEWEST_TURNS);
}

static bool has_steady_bounds(Split *split)
{
    GHashTable *changed = stmt_changed(split->ir, split->outer->body);
    const Stmt *sum = split->sum;
    const Expr *growth = index_step(sum->limit, split->outer->variable);
    split->growth = growth && growth->kind == EXPR_INTEGER ? growth->integer : -1;
    return split->growth >= 0 && !expr_uses(sum->value, split->outer->variable) && !expr_may_trap(sum->value) &&
           !expr_may_trap(sum->limit) && !expr_uses_any(sum->value, changed) && !expr_uses_any(sum->limit, changed);
}

/* What moves ahead must leave alone the scalars that iterations hand on. */
static bool can_keep_scalars(Split *split)
{
    Ir *ir = split->ir;
    Stmt *early = stmt_block(ir), *late = stmt_as_block(ir, split->sum);
    stmt_extend(early, split->before);
    stmt_append(early, split->sum);
    stmt_extend(late, split->after);
    const GPtrArray *carried = stmt_assigned_variables(ir, split->outer);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, early))
        if (list_has(carried, variable))
            return false;
    if (!(split->kept = numbers_handed_on(ir, split->before, late)))
        return false;
    /* Each needs a value by then. */
    FOR_EACH (Stmt, stmt, split->before->statements)
        if (stmt->kind == STMT_DECLARE && !stmt->value && list_has(split->kept, stmt->variable))
            return false;
    return true;
}

/* A check that fails must stop the program where the source would. */
static bool find_split(Split *split)
{
    const Stmt *outer = split->outer;
    if (!outer->canonical || outer->stop || outer->parallel || expr_may_trap(outer->limit))
        return false;
    FOR_EACH_STMT (stmt, outer->body)
        if (declares_array(stmt))
            return false;
    FOR_EACH_EXPR (expr, outer->body)
        if (expr->kind == EXPR_CHECKED)
            return false;
    FOR_EACH (Stmt, stmt, outer->body->statements)
        if (!split->sum && stmt_has_loop(stmt))
            split->sum = stmt;
        else
            stmt_append(split->sum ? split->after : split->before, stmt);
    return split->sum && is_chain(split->ir, split->sum) && has_steady_bounds(split) && can_keep_scalars(split);
}

/* The turns before `middle`, with the elements that they add to in variables. */
static Stmt *early_turns(const Split *split, Model *model, Expr *middle)
{
    Stmt *turns = stmt_duplicate(split->ir, split->sum);
    turns->limit = middle;
    Stmt *branch = stmt_if(expr_binary(OP_LESS, turns->value, middle), turns, NULL);
    const Loop *sum = model_loop(model, split->sum);
    GHashTable *changed = stmt_changed(split->ir, split->sum), *promoted = expr_table(split->ir);
    for (guint i = sum->first_access; i < sum->end_access; i++) {
        const Access *access = model->accesses->pdata[i];
        if (access->writes && list_has(split->sum->body->statements, access->site.stmt) &&
            has_known_address(access->expr, changed) && g_hash_table_add(promoted, access->expr) &&
            is_reached_only_so(model, sum, access))
            promote_element(access->expr, branch->body);
    }
    return branch;
}

static Stmt *in_two_parts(const Split *split, Model *model)
{
    Ir *ir = split->ir;
    const Stmt *outer = split->outer;
    Stmt *code = stmt_block(ir), *early = stmt_block(ir), *late = stmt_block(ir);
    Expr *top = new_counter(ir, "top"), *position = expr_subtract(expr_variable(outer->variable), top);
    Stmt *group = append_strided_loop(code, top, outer->value, outer->limit, TOGETHER);
    Expr *bottom = stmt_let(group, "bottom", expr_binary(OP_MIN, expr_plus(top, TOGETHER), outer->limit));
    Expr *middle = stmt_let(
        group, "middle", expr_binary(OP_MAX, split->sum->value, expr_replace(split->sum->limit, outer->variable, top)));
    stmt_extend(early, split->before);
    stmt_append(early, early_turns(split, model, middle));
    FOR_EACH (Variable, variable, split->kept) {
        Expr *element = array_at(
            buffer_as_array(append_buffer(group, ir_format(ir, "%s_early", variable->name), variable->type, TOGETHER)),
            position);
        stmt_append(early, stmt_assign(element, expr_variable(variable)));
        stmt_append(late, stmt_declare(variable, element));
    }
    if (split->growth)
        stmt_append(late, stmt_duplicate(ir, split->sum))->value = middle;
    stmt_extend(late, split->after);
    for (int part = 0; part < 2; part++) {
        Stmt *loop = stmt_append(group, stmt_copy(ir, stmt_for(outer->variable, top, bottom, part ? late : early)));
        loop->at = outer->at;
        loop->parallel = !part;
    }
    return code->statements->pdata[0];
}

bool start_sums_early(const Stage *stage, Stmt *tile)
{
    if (!stage->draft)
        return false;
    const Planner *planner = stage->draft->planner;
    Ir *ir = planner->ir;
    Model *model = NULL;
    GPtrArray *loops = ir_list(ir), *replacements = ir_list(ir);
    FOR_EACH_STMT (loop, tile) {
        Split split = {ir, loop, NULL, stmt_block(ir), stmt_block(ir), 0, NULL};
        bool is_within_another = false;
        FOR_EACH (Stmt, other, loops)
            FOR_EACH_STMT (inner, other)
                is_within_another |= inner == loop;
        if (is_within_another || loop->kind != STMT_FOR || !find_split(&split))
            continue;
        model = model ? model : model_build(planner->isl, ir, tile, planner->assumptions, false);
        if (!may_start_early(model, model_loop(model, loop), model_loop(model, split.sum), split.growth))
            continue;
        g_ptr_array_add(loops, loop);
        g_ptr_array_add(replacements, in_two_parts(&split, model));
    }
    for (guint i = 0; i < loops->len; i++)
        *(Stmt *)loops->pdata[i] = *(Stmt *)replacements->pdata[i];
    return loops->len;
}
