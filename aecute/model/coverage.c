/* Proves that declared regions cover what an iteration reads and writes, and that accesses keep to an AE_SHAPE. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/dependences.h"
#include "aecute/model/enclosure.h"
#include "aecute/model/symbols.h"
#include "aecute/model/witness.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/val.h>

/* Stands in for a pitch on which nothing else depends. */
enum { WIDE_PITCH = 1000 };

typedef struct {
    Prover *prover;
    const Iteration *iteration;
    AnnotationKind kind;
    int depth;
    GPtrArray *regions; /* Access */
} Claim;

/* `p[i].x` and `p[i].y` are one array to the user; `p->x` and `p->y` are two. */
static bool is_other_member(const Expr *region, const Expr *access)
{
    Place place = place_of(region);
    return expr_equal(region->operands[0], access->operands[0]) && place.rank && !place.members[0] &&
           !expr_is_integer(place.subscripts[0].index, 0) && members_differ(region, access);
}

static const Loop *outermost_span(const Claim *claim, const Access *region)
{
    const Loop *loop = region->site.loop;
    while (loop && loop->depth > claim->depth + 1)
        loop = loop->outer;
    return loop && loop->depth > claim->depth ? loop : NULL;
}

/* A radius is taken not to be negative: `AE_AROUND(x, k)` is meant to hold x. */
static isl_set *spans_not_empty(const Claim *claim, const Access *region)
{
    Model *model = claim->prover->model;
    isl_set *sensible = isl_set_copy(claim->iteration->site->domain);
    for (const Loop *span = region->site.loop; span && span->depth > claim->depth; span = span->outer) {
        isl_set *filled = isl_pw_aff_lt_set(affine_value(model, span->stmt->value, &span->body),
                                            affine_value(model, span->stmt->limit, &span->body));
        bool constant = !set_is_empty(isl_set_copy(filled));
        for (int i = 0; i < set_symbol_count(filled); i++)
            constant = constant && (!set_symbol(filled, i) || set_symbol(filled, i)->constant);
        if (constant)
            sensible = isl_set_intersect(sensible, isl_set_copy(filled));
        isl_set_free(filled);
    }
    return sensible;
}

isl_set *without_own_writes(const Model *model, const Iteration *iteration, const Access *read, isl_set *cells)
{
    int depth = site_depth(iteration->site);
    FOR_EACH (Access, write, iteration->accesses)
        if (write->writes && write->array == read->array && write->data_depth <= depth &&
            !set_is_empty(isl_set_copy(cells)))
            cells = isl_set_subtract(cells, set_without_primed(precedes_on_element(model, write, read, depth + 1)));
    return cells;
}

static bool is_plain(const Symbol *symbol)
{
    const Expr *value = symbol->expr;
    return symbol->kind == SYMBOL_COUNTER ||
           (symbol->constant && (value->kind == EXPR_VARIABLE || value->kind == EXPR_ACCESS));
}

/* Whether every point of the set can really occur, as far as the iteration's own code goes. Other symbols are tied to
 * one another in ways that the model cannot see. */
static bool is_analysable(const Claim *claim, const Access *access)
{
    isl_set *own = isl_set_gist_params(isl_set_copy(access->cells), isl_set_copy(claim->iteration->site->domain));
    bool analysable = own;
    for (int i = 0; i < set_symbol_count(own); i++) {
        const Symbol *symbol = set_symbol(own, i);
        analysable = analysable && (!symbol || is_plain(symbol) || symbol->expr->type->kind == TYPE_BOOL);
    }
    isl_set_free(own);
    for (const Loop *loop = access->site.loop; loop && loop->depth > claim->depth; loop = loop->outer)
        analysable = analysable && loop->stmt->canonical && !loop->stmt->stop;
    return analysable && !access->site.ties;
}

/* The elements as byte offsets, for the given sizes. */
static isl_set *flattened(const Claim *claim, const Array *array, isl_set *cells, isl_set *sizes)
{
    Model *model = claim->prover->model;
    cells = isl_set_intersect_params(cells, isl_set_copy(sizes));
    isl_space *space = isl_set_get_space(cells);
    isl_aff *offset = isl_aff_zero_on_domain_space(space);
    int64_t least = 1;
    for (int d = array->rank; d-- > 0;) {
        isl_set *values = isl_set_intersect_params(
            isl_set_from_pw_aff(affine_value(model, array->strides[d], claim->iteration->site)), isl_set_copy(sizes));
        isl_val *stride = isl_set_dim_max_val(set_projected(values, 0, false), 0);
        bool known = isl_val_is_int(stride) == isl_bool_true && !isl_val_is_zero(stride) &&
                     isl_val_cmp_si(stride, INT32_MAX) < 0;
        least = known ? isl_val_get_num_si(stride) : MIN(ABS(least), INT32_MAX) * WIDE_PITCH;
        isl_val_free(stride);
        offset = isl_aff_set_coefficient_val(offset, isl_dim_in, d, isl_val_int_from_si(model->isl, least));
    }
    return isl_set_apply(cells, isl_map_from_aff(offset));
}

/* A region may run on from one row into the next, which the subscripts do not show. */
static bool escapes_in_memory(const Claim *claim, const Access *access, isl_set *escaping, isl_set *covered,
                              const Witness *witness)
{
    if (!covered || !g_hash_table_contains(claim->prover->flat_shapes, access_shape(access->expr)))
        return true;
    return !set_is_empty(isl_set_subtract(flattened(claim, access->array, isl_set_copy(escaping), witness->sizes),
                                          flattened(claim, access->array, isl_set_copy(covered), witness->sizes)));
}

static void report(const Claim *claim, const Access *access, const Access *region, const Witness *witness)
{
    Diagnostics *diagnostics = claim->prover->diagnostics;
    const char *name = annotation_name(claim->kind), *verb = access->writes ? "writes" : "reads";
    const char *element = describe_element(claim->prover, access, witness);
    Position at = access->expr->at.file ? access->expr->at : access->site.stmt->at;
    if (claim->kind == ANNOTATION_SHAPE) {
        diagnostics_error(diagnostics, at, "the kernel %s %s%s, which is outside its AE_SHAPE", verb, element,
                          witness->inputs);
        diagnostics_note(diagnostics, region->annotation->at, "make the shape larger, or the loop shorter");
        return;
    }
    diagnostics_error(diagnostics, at, "iteration %s%s %s %s, which its %s does not cover", witness->iteration,
                      witness->inputs, verb, element, name);
    Ir *ir = claim->prover->model->ir;
    const char *array = describe_whole_array(ir, access->array->name);
    const GPtrArray *regions = enclosing_regions(claim->prover, claim->iteration, access, true);
    if (regions && regions->len)
        diagnostics_note(diagnostics, region->annotation->at, "for '%s', %s(%s) would be right", array, name,
                         join_texts(ir, regions, ", "));
    else
        diagnostics_note(diagnostics, region->annotation->at, "remove '%s' from %s, and its region is inferred",
                         describe_whole_array(ir, region->array->name), name);
}

static void check_at_run_time(const Claim *claim, const Access *access)
{
    Prover *prover = claim->prover;
    int space = claim->iteration->space ? claim->iteration->space->origin : 0;
    RuntimeCheck *check = NULL;
    FOR_EACH (RuntimeCheck, known, prover->checks)
        check = known->space == space && known->kind == claim->kind ? known : check;
    if (!check)
        g_ptr_array_add(prover->checks, check = IR_NEW(prover->model->ir, RuntimeCheck, space, claim->kind,
                                                       ir_table(prover->model->ir)));
    g_hash_table_add(check->origins, GINT_TO_POINTER(access->expr->layout->origin));
}

/* Whether some instance escapes whatever values the symbols outside `depth` have, so however they are related. */
static bool always_escapes(const Access *access, isl_set *escaping, int depth)
{
    if (MAX(access->site.doubt, set_data_depth(escaping)) >= depth || access->site.ties)
        return false;
    isl_set *runs = set_projected(isl_set_params(isl_set_copy(access->cells)), depth, true);
    return set_is_empty(isl_set_subtract(runs, set_projected(isl_set_params(isl_set_copy(escaping)), depth, true)));
}

/* In a flat array a symbol for a whole expression, or a ragged bound, may span rows, and then the subscripts cannot be
 * compared. */
static bool hides_rows(const Claim *claim, const Access *access, isl_set *escaping)
{
    for (int i = 0; i < set_symbol_count(escaping); i++) {
        const Symbol *symbol = set_symbol(escaping, i);
        if (symbol && symbol->expr->kind == EXPR_ACCESS && !symbol->constant && symbol->depth <= claim->depth)
            return g_hash_table_contains(claim->prover->flat_shapes, access_shape(access->expr));
        if (!symbol || symbol->expr->kind == EXPR_ACCESS)
            continue;
        FOR_EACH_PART (part, symbol->expr)
            if (expr_is_binary(part, OP_MULTIPLY) ||
                (part->kind == EXPR_VARIABLE && symbol->kind == SYMBOL_DATA && part != symbol->expr))
                return g_hash_table_contains(claim->prover->flat_shapes, access_shape(access->expr));
    }
    return false;
}

static void note_covered(const Claim *claim, const Access *access, const Access *region)
{
    Space *space = claim->iteration->space;
    if (!space || region->array != access->array)
        return;
    space->covered = space->covered ? space->covered : ir_table(claim->prover->model->ir);
    g_hash_table_add(space->covered, GINT_TO_POINTER(access->expr->layout->origin));
}

/* VERDICT_UNUSED if no region names the array, or an error was reported. */
static Verdict prove_access(const Claim *claim, const Access *access)
{
    Model *model = claim->prover->model;
    const Access *named = NULL;
    isl_set *covered = NULL, *escaping = isl_set_copy(access->cells);
    bool analysable = is_analysable(claim, access), comparable = true, compared = false;
    FOR_EACH (Access, region, claim->regions) {
        if (region->array != access->array) {
            bool reshaped = expr_equal(region->expr->operands[0], access->expr->operands[0]) &&
                            !members_differ(region->expr, access->expr);
            comparable = comparable && !reshaped;
            named = reshaped || (claim->kind != ANNOTATION_SHAPE && is_other_member(region->expr, access->expr))
                        ? region
                        : named;
            continue;
        }
        named = region;
        isl_set *cells = set_projected(isl_set_copy(region->cells), claim->depth + 1, true);
        /* A subscript that is not affine in its spans, as in x[col[AE_ALL]], stands for more than it can be shown to.
         */
        if (region->whole || (region->data_depth > claim->depth && outermost_span(claim, region))) {
            isl_set_free(cells);
            isl_set_free(covered);
            isl_set_free(escaping);
            return region->whole ? VERDICT_PROVED : VERDICT_UNUSED;
        }
        analysable = analysable && is_analysable(claim, region);
        covered = compared ? isl_set_union(covered, cells) : cells;
        compared = true;
        escaping = isl_set_intersect_params(escaping, spans_not_empty(claim, region));
    }
    model_keep(model, covered);
    if (compared)
        escaping = isl_set_subtract(escaping, isl_set_copy(covered));
    if (named && claim->kind == ANNOTATION_READS)
        escaping = without_own_writes(model, claim->iteration, access, escaping);
    model_keep(model, escaping);
    if (!named)
        return VERDICT_UNUSED;
    note_covered(claim, access, named);
    if (set_is_empty(set_with_ranges(model, isl_set_copy(escaping))))
        return VERDICT_PROVED;

    Witness witness;
    /* The sizes that a kernel is given need not be related, so a shape is false only if it is too small for any. */
    bool refutable = claim->kind == ANNOTATION_SHAPE
                         ? access->site.doubt < 0 && always_escapes(access, escaping, 1)
                         : analysable || (!hides_rows(claim, access, escaping) &&
                                          always_escapes(access, escaping, claim->depth + 1));
    if (refutable && comparable && find_witness(model, claim->iteration, escaping, false, &witness) &&
        escapes_in_memory(claim, access, escaping, covered, &witness)) {
        report(claim, access, named, &witness);
        return VERDICT_UNUSED;
    }
    check_at_run_time(claim, access);
    return VERDICT_CHECKED;
}

void prove_regions(Prover *prover, const Iteration *iteration, AnnotationKind kind)
{
    Ir *ir = prover->model->ir;
    Claim claim = {prover, iteration, kind, site_depth(iteration->site), ir_list(ir)};
    FOR_EACH (Access, region, prover->model->regions)
        if (region->annotation->annotation == kind &&
            (!iteration->space || region->annotation->origin == iteration->space->origin))
            g_ptr_array_add(claim.regions, region);
    if (!claim.regions->len)
        return;
    GHashTable *checked = ir_table(ir);
    GPtrArray *judged = ir_list(ir);
    FOR_EACH (Access, access, iteration->accesses) {
        model_renew_budget(prover->model);
        Verdict verdict = kind == ANNOTATION_SHAPE || access->writes == (kind == ANNOTATION_WRITES)
                              ? prove_access(&claim, access)
                              : VERDICT_UNUSED;
        if (verdict != VERDICT_UNUSED)
            list_add_once(judged, access->array);
        if (verdict == VERDICT_CHECKED)
            g_hash_table_add(checked, access->array);
    }
    FOR_EACH (Array, array, judged)
        add_finding(ir, iteration->space ? iteration->space->findings : prover->findings,
                    g_hash_table_contains(checked, array) ? VERDICT_CHECKED : VERDICT_PROVED,
                    ir_format(ir, "%s covers the %s", annotation_name(kind),
                              kind == ANNOTATION_SHAPE   ? "accesses to"
                              : kind == ANNOTATION_READS ? "reads of"
                                                         : "writes to"),
                    array->name);
}
