/* Bounds an array by what one iteration of the outermost loop may use, whatever the data within that iteration. A
 * window that the scores steer stays within its read, and that is known without computing any score. */
#include "aecute/plan/summaries.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/floors.h"
#include "aecute/plan/loads.h"

#include <isl/map.h>

typedef struct {
    const Draft *draft;
    Model *model; /* as for proofs, so with the conditions on data */
    const Loop *loop;
    GHashTable *certain; /* the loads that every iteration makes */
    GHashTable *covered; /* the origins of the accesses that its regions cover; or NULL */
} Summariser;

static Summariser summariser_for(const Draft *draft)
{
    Model *model = model_build(draft->planner->isl, draft->planner->ir, draft->core, NULL, true);
    const Loop *loop = model->loops->pdata[0];
    int position;
    const Space *space = space_of_loop(draft->planner->spaces, loop->stmt, &position);
    return (Summariser){draft, model, loop, certain_loads(model->effects, loop->stmt->body),
                        space ? space->covered : NULL};
}

static bool is_covered(const Summariser *summariser, const Access *access)
{
    return summariser->covered &&
           g_hash_table_contains(summariser->covered, GINT_TO_POINTER(access->expr->layout->origin));
}

/* The certain loads, and those in the subscripts of an access that a region covers: its bounds must read them too. */
static GHashTable *readable_for(const Summariser *summariser, const Access *access)
{
    GHashTable *readable = expr_table(summariser->model->ir);
    FOR_EACH (Symbol, symbol, summariser->model->symbols)
        FOR_EACH_PART (part, symbol->expr)
            if (g_hash_table_contains(summariser->certain, part))
                g_hash_table_add(readable, part);
    FOR_EACH_PART (part, effects_expand(summariser->model->effects, access->expr))
        if (part->kind == EXPR_ACCESS && is_covered(summariser, access))
            g_hash_table_add(readable, part);
    return readable;
}

/* For any value of one symbol, but those below its floor. */
static isl_set *without_symbol(const Model *model, isl_set *set, int position)
{
    int64_t least = floor_in(model->root, set_symbol(set, position)->expr);
    if (least != NO_FLOOR)
        set = isl_set_lower_bound_si(set, isl_dim_param, position, (int)least);
    return isl_set_project_out(set, isl_dim_param, position, 1);
}

/* For any values of the symbols that are not known at the top of the iteration, from those `loads`. */
static isl_set *known_at_top(const Summariser *summariser, isl_set *set, GHashTable *loads)
{
    set = isl_set_copy(set);
    for (int i = set_symbol_count(set); i-- > 0;) {
        const Symbol *symbol = set_symbol(set, i);
        if (symbol && (symbol->depth > 1 || !loads_only(symbol->expr, loads) ||
                       !symbol_is_fixed_in(summariser->model, symbol, summariser->loop)))
            set = without_symbol(summariser->model, set, i);
    }
    return model_keep(summariser->model, set);
}

static isl_set *cells_in_iteration(const Summariser *summariser, const Access *access)
{
    model_renew_budget(summariser->model);
    return known_at_top(summariser, access->cells, readable_for(summariser, access));
}

/* Whether the iteration may make the access, from certain loads alone: an optional array's offsets may be missing. */
static Expr *may_run(const Summariser *summariser, const Access *access)
{
    Model *model = summariser->model;
    isl_set *zero =
        isl_set_intersect_params(isl_set_from_pw_aff(constant_value(model, 0)), isl_set_copy(access->site.domain));
    Interval interval;
    return set_interval(model, known_at_top(summariser, model_keep(model, zero), summariser->certain), 0,
                        summariser->loop->body.domain, &interval)
               ? expr_speculated(interval.nonempty)
               : NULL;
}

static bool summarise_access(const Summariser *summariser, const Access *access, const Array *box, int rank, Stmt *out)
{
    Ir *ir = summariser->model->ir;
    isl_set *cells = cells_in_iteration(summariser, access);
    Expr *runs = may_run(summariser, access);
    Subscript subscripts[MAX_RANK];
    access_subscripts(access->expr, subscripts);
    for (int d = 0; runs && d < rank; d++) {
        Interval interval;
        const Expr *extent = subscripts[d].extent;
        if (!set_interval(summariser->model, cells, d, summariser->loop->body.domain, &interval)) {
            if (d == 0 || expr_is_integer(extent, 0) || expr_uses_any(extent, summariser->model->effects->changed))
                return false;
            interval = (Interval){runs, expr_index(ir, 0), expr_plus(subscripts[d].extent, -1), true};
        }
        Expr *used = expr_speculated(interval.nonempty);
        stretch_box(stmt_append(out, stmt_if(expr_equal(used, runs) ? used : expr_and(runs, used), NULL, NULL))->body,
                    box, d, expr_speculated(interval.first), expr_speculated(interval.last));
    }
    return runs;
}

static GPtrArray *accesses_to(const Summariser *summariser, const Array *array)
{
    GPtrArray *accesses = ir_list(summariser->model->ir);
    FOR_EACH (Access, access, summariser->model->accesses)
        if (g_hash_table_lookup(summariser->draft->model->shapes, access_shape(access->expr)) == array)
            g_ptr_array_add(accesses, access);
    return accesses;
}

/* Stretches the first `rank` dimensions of `box`. */
static Summary *summary_of(const Summariser *summariser, const Array *array, const Array *box, int rank)
{
    Ir *ir = summariser->model->ir;
    Summary *summary = IR_NEW(ir, Summary, summariser->loop->stmt->variable, stmt_block(ir), true);
    FOR_EACH (Access, access, accesses_to(summariser, array)) {
        if (!loop_encloses(summariser->loop, &access->site) ||
            !summarise_access(summariser, access, box, rank, summary->stretch))
            return NULL;
        summary->exists &= is_covered(summariser, access);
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

static const Stmt *inspector_for(const Draft *draft, Array *array)
{
    GPtrArray *alone = ir_list(draft->planner->ir);
    g_ptr_array_add(alone, array);
    return build_inspector(draft, draft->core, alone);
}

static void measure_by_summary(const Summariser *summariser, Array *array, Stmt *setup)
{
    const Draft *draft = summariser->draft;
    Summary *summary = summary_of(summariser, array, array, array->rank);
    if (!summary)
        return;
    array->reach = NULL;
    array->exists = summary->exists;
    g_hash_table_insert(draft->summaries, array, summary);
    const Stmt *slice = inspector_for(draft, array);
    array->extent = !slice ? EXTENT_UNKNOWN : summary->exists ? EXTENT_EXACT : EXTENT_BOUND;
    if (slice)
        stmt_extend(setup, slice);
    if (!slice || !summary->exists)
        g_hash_table_remove(draft->summaries, array);
}

/* The summary of the first dimension, for a box of its own, if a load places all of it; else NULL. */
static const Summary *slice_of(const Summariser *summariser, const Array *array, Array *box)
{
    Ir *ir = summariser->model->ir;
    *box = *array;
    box->first[0] = variable_new(type_index(ir), "slice_first");
    box->last[0] = variable_new(type_index(ir), "slice_last");
    const Summary *summary = summary_of(summariser, array, box, 1);
    if (summary)
        FOR_EACH (Stmt, branch, summary->stretch->statements)
            if (!expr_contains(((Stmt *)branch->body->statements->pdata[0])->value, EXPR_ACCESS))
                return NULL;
    return summary;
}

/* Iterations that write at a stride may well fill one another's gaps, as the channels of a recording do. */
static bool writes_densely(const Summariser *summariser, const Array *array)
{
    FOR_EACH (Access, access, accesses_to(summariser, array)) {
        const Stmt *loop = access->site.loop->stmt;
        const Expr *step = access->writes && array->rank == 1 && access->site.loop->depth == 2 && loop->canonical &&
                                   !stmt_has_loop(loop->body)
                               ? expr_slope(place_of(access->expr).subscripts[0].index, loop->variable)
                               : NULL;
        if (step && (step->kind != EXPR_INTEGER || ABS(step->integer) > 1))
            return false;
    }
    return true;
}

/* Otherwise it may well read the next slice, as a shift in place does, and the test would fail. A read that data
 * places, and a region checks, is taken to be of its own results. */
static bool reads_within_writes(const Summariser *summariser, const Array *array)
{
    isl_set *written = NULL;
    FOR_EACH (Access, access, accesses_to(summariser, array)) {
        isl_set *cells = access->writes ? isl_set_copy(cells_in_iteration(summariser, access)) : NULL;
        written = !written ? cells : cells ? isl_set_union(written, cells) : written;
    }
    isl_space *space = isl_set_get_space(written);
    isl_set *above = isl_set_apply(isl_set_copy(written), isl_map_lex_le(isl_space_copy(space)));
    isl_set *between =
        model_keep(summariser->model, isl_set_intersect(above, isl_set_apply(written, isl_map_lex_ge(space))));
    FOR_EACH (Access, access, accesses_to(summariser, array))
        if (!access->writes && !(is_covered(summariser, access) && expr_contains(access->expr, EXPR_CHECKED)) &&
            isl_set_is_subset(cells_in_iteration(summariser, access), between) != isl_bool_true)
            return false;
    return true;
}

bool keeps_to_slices(const Draft *draft, const Loop *loop, const Array *array)
{
    if (loop->depth > 1 || !array->rank || array->table || array->local || !stmt_has_loop(loop->stmt->body))
        return false;
    Summariser summariser = summariser_for(draft);
    Array box;
    return slice_of(&summariser, array, &box) && writes_densely(&summariser, array) &&
           reads_within_writes(&summariser, array);
}

static void require_slices_apart(const Summariser *summariser, const Array *array, Stmt *setup)
{
    Ir *ir = summariser->model->ir;
    Array box;
    const Summary *summary = slice_of(summariser, array, &box);
    const Stmt *loop = summariser->loop->stmt;
    Expr *slices = stmt_let(setup, "slices", expr_integer(type_pointer(ir), 0));
    Stmt *each = stmt_for(loop->variable, loop->value, loop->limit, NULL);
    stmt_append(each->body, stmt_declare(box.first[0], expr_index(ir, FAR_INDEX)));
    stmt_append(each->body, stmt_declare(box.last[0], expr_index(ir, -FAR_INDEX)));
    stmt_extend(each->body, summary->stretch);
    Expr *arguments[] = {slices, expr_variable(box.first[0]), expr_variable(box.last[0])};
    stmt_append(each->body, stmt_assign(slices, expr_call(slices->type, "ae_add_slice", 3, arguments)));
    stmt_append(setup, stmt_copy(ir, each));
    stmt_append(setup, stmt_require(expr_call(type_bool(ir), "ae_slices_are_apart", 1, &slices),
                                    ir_format(ir, "the parts of '%s' that two iterations use are interleaved",
                                              describe_whole_array(ir, array->name))));
}

void summarise_arrays(Draft *draft, const Stage *stage)
{
    const Loop *outermost = draft->model->loops->len ? draft->model->loops->pdata[0] : NULL;
    if (!outermost || !outermost->stmt->canonical || outermost->stmt->stop)
        return;
    Summariser summariser = {0};
    draft->summaries = ir_table(draft->planner->ir);
    FOR_EACH (Array, array, stage->arrays) {
        bool is_sliced = draft->sliced && list_has(draft->sliced, array);
        bool is_unknown = array->extent == EXTENT_UNKNOWN && !array->table && array->element->kind != TYPE_POINTER;
        const Stmt *slice = is_unknown ? inspector_for(draft, array) : NULL;
        bool wanted = is_unknown && (!slice || is_dear(slice, array));
        if ((wanted || is_sliced) && !summariser.model)
            summariser = summariser_for(draft);
        if (wanted)
            measure_by_summary(&summariser, array, stage->setup);
        if (is_sliced)
            require_slices_apart(&summariser, array, stage->setup);
    }
}
