/* Bounds an array by what one iteration of the outermost loop may use, whatever the data within that iteration. A
 * window that the scores steer stays within its read, and that is known without computing any score. */
#include "aecute/plan/summaries.h"

#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"

typedef struct {
    Model *model; /* as for proofs, so with the conditions on data */
    const Loop *loop;
    GHashTable *readable; /* the set of loads, expanded, that may be made at the top of the loop's body */
} Summariser;

static void note_readable(const Summariser *summariser, Expr *expr)
{
    bool lazy = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
    for (int i = 0; i < (lazy ? 1 : expr->count); i++)
        note_readable(summariser, expr->operands[i]);
    if (expr->kind == EXPR_ACCESS && !expr_contains(expr, EXPR_SPAN))
        g_hash_table_add(summariser->readable, effects_expand(summariser->model->effects, expr));
}

/* Those that every iteration makes, and those in the bounds of its regions. */
static void find_readable(const Summariser *summariser)
{
    FOR_EACH (Stmt, stmt, summariser->loop->stmt->body->statements)
        FOR_EACH_SLOT (slot, stmt) {
            if (stmt->kind != STMT_ANNOTATION && (!stmt_is_loop(stmt) || stmt->canonical))
                note_readable(summariser, *slot);
            for (int i = 1; stmt->kind == STMT_ANNOTATION && i < (*slot)->count; i++)
                note_readable(summariser, (*slot)->operands[i]);
        }
}

static bool is_known_at_top(const Summariser *summariser, const Symbol *symbol)
{
    FOR_EACH_PART (part, symbol->expr)
        if (part->kind == EXPR_CHECKED ||
            (part->kind == EXPR_ACCESS && !g_hash_table_contains(summariser->readable, part)))
            return false;
    return symbol->depth <= 1 && symbol_is_fixed_in(summariser->model, symbol, summariser->loop);
}

static bool values_in_iteration(const Summariser *summariser, Expr *index, const Site *site, Interval *interval)
{
    Model *model = summariser->model;
    model_renew_budget(model);
    isl_set *values =
        isl_set_intersect_params(isl_set_from_pw_aff(affine_value(model, index, site)), isl_set_copy(site->domain));
    for (int i = set_symbol_count(values); i-- > 0;) {
        const Symbol *symbol = set_symbol(values, i);
        if (symbol && !is_known_at_top(summariser, symbol))
            values = isl_set_project_out(values, isl_dim_param, i, 1);
    }
    return set_interval(model, model_keep(model, values), 0, summariser->loop->body.domain, interval);
}

static bool summarise_access(const Summariser *summariser, const Access *access, const Array *array, Stmt *out)
{
    Ir *ir = summariser->model->ir;
    Subscript subscripts[MAX_RANK];
    for (int d = 0, rank = access_subscripts(access->expr, subscripts); d < rank; d++) {
        Interval interval;
        const Expr *extent = subscripts[d].extent;
        if (!values_in_iteration(summariser, subscripts[d].index, &access->site, &interval)) {
            if (d == 0 || expr_is_integer(extent, 0) || expr_uses_any(extent, summariser->model->effects->changed))
                return false;
            interval = (Interval){expr_bool(ir, true), expr_index(ir, 0), expr_plus(subscripts[d].extent, -1), true};
        }
        stretch_box(stmt_append(out, stmt_if(expr_speculated(interval.nonempty), NULL, NULL))->body, array, d,
                    expr_speculated(interval.first), expr_speculated(interval.last));
    }
    return true;
}

static bool has_region(const Loop *loop, const Access *access)
{
    FOR_EACH (Stmt, stmt, loop->stmt->body->statements)
        if (stmt_is_annotation(stmt, ANNOTATION_WRITES) ||
            (stmt_is_annotation(stmt, ANNOTATION_READS) && !access->writes))
            FOR_EACH (Expr, region, stmt->arguments)
                if (expr_equal(region->operands[0], access->expr->operands[0]) && region->count > 1 &&
                    (region->operands[1]->kind != EXPR_SPAN || region->operands[1]->count))
                    return true;
    return false;
}

static Summary *summary_of(const Summariser *summariser, const Draft *draft, Array *array)
{
    Ir *ir = draft->planner->ir;
    Summary *summary = IR_NEW(ir, Summary, summariser->loop->stmt->variable, stmt_block(ir), true);
    FOR_EACH (Access, access, summariser->model->accesses) {
        if (g_hash_table_lookup(draft->model->shapes, access_shape(access->expr)) != array)
            continue;
        if (!loop_encloses(summariser->loop, &access->site) ||
            !summarise_access(summariser, access, array, summary->stretch))
            return NULL;
        summary->exists &= has_region(summariser->loop, access);
    }
    return summary;
}

/* Whether it has to follow a recurrence, and so costs much of what the stage does. */
static bool is_dear(const Stmt *slice, const Array *array)
{
    FOR_EACH_STMT (stmt, slice) {
        const Variable *assigned = stmt_defined(stmt);
        bool of_box = array->reach && (assigned == array->reach->first[0] || assigned == array->reach->last[0]);
        for (int d = 0; d < array->rank; d++)
            of_box |= assigned == array->first[d] || assigned == array->last[d];
        if (stmt->kind == STMT_ASSIGN && !of_box)
            return true;
    }
    return false;
}

void summarise_arrays(Draft *draft, const Stage *stage)
{
    Ir *ir = draft->planner->ir;
    const Loop *outermost = draft->model->loops->len ? draft->model->loops->pdata[0] : NULL;
    if (!outermost || !outermost->stmt->canonical || outermost->stmt->stop)
        return;
    Summariser summariser = {0};
    draft->summaries = ir_table(ir);
    FOR_EACH (Array, array, stage->arrays) {
        if (array->extent != EXTENT_UNKNOWN || array->table || array->element->kind == TYPE_POINTER)
            continue;
        GPtrArray *alone = ir_list(ir);
        g_ptr_array_add(alone, array);
        const Stmt *slice = build_inspector(draft, draft->core, alone);
        if (slice && !is_dear(slice, array))
            continue;
        if (!summariser.model) {
            Model *model = model_build(draft->planner->isl, ir, draft->core, NULL, true);
            summariser = (Summariser){model, model->loops->pdata[0], expr_table(ir)};
            find_readable(&summariser);
        }
        Summary *summary = summary_of(&summariser, draft, array);
        if (!summary)
            continue;
        array->reach = NULL;
        array->exists = summary->exists;
        g_hash_table_insert(draft->summaries, array, summary);
        slice = build_inspector(draft, draft->core, alone);
        array->extent = !slice ? EXTENT_UNKNOWN : summary->exists ? EXTENT_EXACT : EXTENT_BOUND;
        if (slice)
            stmt_extend(stage->setup, slice);
        if (!slice || !summary->exists)
            g_hash_table_remove(draft->summaries, array);
    }
}
