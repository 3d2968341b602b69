/* Proves that AE_INDEPENDENT and AE_AFTER cover the flow of values between iterations. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/dependences.h"
#include "aecute/model/scalars.h"
#include "aecute/model/symbols.h"
#include "aecute/model/witness.h"
#include "aecute/passes/passes.h"

#include <isl/id.h>
#include <isl/map.h>
#include <isl/val.h>

/* Throughout, a relation between iterations is a set over the symbols: the primed iteration is the earlier one. */
typedef struct {
    Prover *prover;
    const Iteration *iteration;
    const Stmt *claim; /* its first annotation */
    isl_set *ordered;  /* the pairs that the annotations order; NULL if data decides that */
} Precedence;

static int first_depth(const Iteration *iteration)
{
    return ((const Loop *)iteration->loops->pdata[0])->depth;
}

/* Loops within the space that it does not name are held at one iteration. */
static isl_set *others_equal(const Model *model, const Iteration *iteration)
{
    isl_set *equal = isl_pw_aff_domain(constant_value(model, 0));
    for (const Loop *loop = iteration->site->loop; loop && loop->depth >= first_depth(iteration); loop = loop->outer)
        if (!list_has(iteration->loops, loop))
            equal = isl_set_intersect(equal, counter_order(loop, OP_EQUAL));
    return equal;
}

/* Makes the counters, primed or plain, the dimensions of a set that has none. */
static isl_set *counters_as_dimensions(const Iteration *iteration, isl_set *set, bool primed)
{
    FOR_EACH (Loop, loop, iteration->loops)
        set = isl_set_flat_product(
            set, isl_set_from_pw_aff(primed ? symbol_primed_value(loop->counter) : symbol_value(loop->counter)));
    FOR_EACH (Loop, loop, iteration->loops)
        set = isl_set_project_out_param_id(set, isl_id_copy(primed ? loop->counter->primed : loop->counter->id));
    return set;
}

/* The inverse, for the last dimensions of the set. */
static isl_set *dimensions_as_counters(const Iteration *iteration, isl_set *set, bool primed)
{
    for (guint i = iteration->loops->len; set && i-- > 0;) {
        const Symbol *counter = ((const Loop *)iteration->loops->pdata[i])->counter;
        int symbols = set_symbol_count(set);
        set = isl_set_move_dims(set, isl_dim_param, symbols, isl_dim_set, isl_set_dim(set, isl_dim_set) - 1, 1);
        set = isl_set_set_dim_id(set, isl_dim_param, symbols, isl_id_copy(primed ? counter->primed : counter->id));
    }
    return set;
}

/* Of the primed iterations that a set relates to the plain symbols, the last. */
static isl_set *latest(const Iteration *iteration, isl_set *pairs)
{
    isl_set *candidates = set_without_primed(counters_as_dimensions(iteration, isl_set_from_params(pairs), true));
    return isl_set_params(dimensions_as_counters(iteration, isl_set_lexmax(candidates), true));
}

static bool is_certain(const Iteration *iteration, const Access *access)
{
    return access->cells && MAX(access->data_depth, access->site.doubt) < first_depth(iteration);
}

/* Where the primed iteration may write, or certainly writes, what the plain one reads afterwards. */
static isl_set *earlier_writers(Model *model, const Iteration *iteration, const Access *read, bool certainly)
{
    isl_set *writers = isl_set_empty(isl_space_params_alloc(model->isl, 0));
    FOR_EACH (Access, write, iteration->accesses)
        if (write->writes && write->array == read->array && (!certainly || is_certain(iteration, write)))
            writers =
                isl_set_union(writers, isl_set_params(precedes_on_element(model, write, read, first_depth(iteration))));
    return isl_set_intersect(writers, others_equal(model, iteration));
}

/* Where the primed iteration may be the last to write what the plain one reads at `read`, and is another one; or,
 * `certainly`, where it is. */
static isl_set *flows_into(Model *model, const Iteration *iteration, const Access *read, bool certainly)
{
    bool last_hides_others = true;
    FOR_EACH (Access, write, iteration->accesses)
        if (write->writes && write->array == read->array)
            last_hides_others = last_hides_others && is_certain(iteration, write);
    model_renew_budget(model);
    isl_set *flows = earlier_writers(model, iteration, read, false);
    if (certainly || last_hides_others)
        flows = isl_set_intersect(latest(iteration, flows), others_equal(model, iteration));
    if (certainly && !last_hides_others)
        flows = isl_set_intersect(flows, earlier_writers(model, iteration, read, true));
    return isl_set_intersect(flows, runs_before(model, iteration->site->loop, first_depth(iteration), false));
}

static isl_set *both_exist(const Iteration *iteration)
{
    isl_set *domain = iteration->site->domain;
    return isl_set_intersect(set_primed(isl_set_copy(domain), first_depth(iteration)), isl_set_copy(domain));
}

/* The pairs that one AE_AFTER names; NULL if data decides. */
static isl_set *named_pairs(Model *model, const Iteration *iteration, const Site *after)
{
    isl_set *pairs = others_equal(model, iteration);
    for (guint i = 0; i < iteration->counters->len; i++) {
        isl_set *earlier = set_primed(isl_set_from_pw_aff(affine_value(model, iteration->counters->pdata[i], after)),
                                      first_depth(iteration));
        isl_set *named = isl_set_from_pw_aff(affine_value(model, after->stmt->arguments->pdata[i], after));
        pairs = isl_set_intersect(pairs, isl_set_params(isl_set_intersect(earlier, named)));
    }
    return set_data_depth(pairs) >= first_depth(iteration) ? isl_set_free(pairs) : pairs;
}

static void refuse_later_predecessor(const Precedence *precedence, const Site *after, isl_set *pairs)
{
    const Iteration *iteration = precedence->iteration;
    Model *model = precedence->prover->model;
    isl_set *wrong = isl_set_intersect(isl_set_copy(pairs), both_exist(iteration));
    wrong = model_keep(
        model, isl_set_subtract(wrong, runs_before(model, iteration->site->loop, first_depth(iteration), false)));
    Witness witness;
    if (isl_set_is_empty(wrong) == isl_bool_false && find_witness(model, iteration, wrong, true, &witness))
        diagnostics_error(precedence->prover->diagnostics, after->stmt->at,
                          "AE_AFTER must name an earlier iteration, but at %s%s it names %s, which the loop runs %s",
                          witness.iteration, witness.inputs, witness.earlier,
                          g_str_equal(witness.iteration, witness.earlier) ? "just then" : "later");
}

static isl_set *transitive_closure(const Iteration *iteration, isl_set *pairs)
{
    int count = (int)iteration->loops->len;
    isl_set *flat =
        counters_as_dimensions(iteration, counters_as_dimensions(iteration, isl_set_from_params(pairs), true), false);
    isl_map *steps =
        isl_map_move_dims(isl_map_from_range(set_without_primed(flat)), isl_dim_in, 0, isl_dim_out, 0, count);
    flat = isl_set_flatten(isl_map_wrap(isl_map_transitive_closure(steps, NULL)));
    return isl_set_params(dimensions_as_counters(iteration, dimensions_as_counters(iteration, flat, false), true));
}

static void read_claims(Precedence *precedence)
{
    Model *model = precedence->prover->model;
    const Iteration *iteration = precedence->iteration;
    isl_set *steps = isl_set_empty(isl_space_params_alloc(model->isl, 0));
    FOR_EACH (Site, mark, model->marks) {
        bool after = stmt_is_annotation(mark->stmt, ANNOTATION_AFTER);
        if (mark->stmt->origin != iteration->space->origin ||
            !(after || stmt_is_annotation(mark->stmt, ANNOTATION_INDEPENDENT)))
            continue;
        precedence->claim = precedence->claim ? precedence->claim : mark->stmt;
        if (!after)
            continue;
        model_renew_budget(model);
        isl_set *pairs = named_pairs(model, iteration, mark);
        if (pairs)
            refuse_later_predecessor(precedence, mark, pairs);
        steps = isl_set_union(steps, pairs);
    }
    model_renew_budget(model);
    precedence->ordered =
        model_keep(model, iteration->space->independent || !steps ? steps : transitive_closure(iteration, steps));
}

/* "i - 1, j", if that is the primed iteration in all of `pairs`; else NULL. */
static const char *describe_distance(Model *model, const Iteration *iteration, isl_set *pairs)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (Expr, counter, iteration->counters) {
        isl_set *earlier =
            set_primed(isl_set_from_pw_aff(affine_value(model, counter, iteration->site)), first_depth(iteration));
        isl_set *later = isl_set_align_params(isl_set_from_pw_aff(affine_value(model, counter, iteration->site)),
                                              isl_set_get_space(earlier));
        earlier = isl_set_align_params(earlier, isl_set_get_space(later));
        isl_set *distance = isl_set_sum(earlier, isl_set_neg(later));
        distance = set_projected(isl_set_intersect_params(distance, isl_set_copy(pairs)), 0, false);
        isl_val *offset = isl_set_plain_get_val_if_fixed(
            model_keep(model, isl_set_detect_equalities(isl_set_coalesce(distance))), isl_dim_set, 0);
        bool uniform = isl_val_is_int(offset) == isl_bool_true;
        if (uniform)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   describe_expr(expr_plus(expr_as_index(counter), isl_val_get_num_si(offset))));
        isl_val_free(offset);
        if (!uniform) {
            g_string_free(text, true);
            return NULL;
        }
    }
    return ir_own_string(model->ir, text);
}

/* Whether data decides which of the array's elements an iteration uses; or, `or_whether`, if it uses them. */
static bool data_decides(const Iteration *iteration, const Array *array, bool or_whether)
{
    FOR_EACH (Access, access, iteration->accesses)
        if (access->array == array && (access->data_depth >= first_depth(iteration) || !access->cells ||
                                       (or_whether && access->site.doubt >= first_depth(iteration))))
            return true;
    return false;
}

/* Those that iterations write and share. */
static GPtrArray *written_arrays(const Model *model, const Iteration *iteration)
{
    GPtrArray *written = ir_list(model->ir);
    FOR_EACH (Access, access, iteration->accesses)
        if (access->writes && array_private_depth(model, access) < site_depth(iteration->site))
            list_add_once(written, access->array);
    return written;
}

/* The reads of the array that precedence must serve. */
static GPtrArray *reads_to_order(const Model *model, const Iteration *iteration, const Array *array)
{
    GPtrArray *reads = ir_list(model->ir);
    FOR_EACH (Access, read, iteration->accesses)
        if (!read->writes && read->array == array)
            g_ptr_array_add(reads, read);
    return is_accumulated(model, iteration->site->loop, array) ? ir_list(model->ir) : reads;
}

static bool is_reduced_by_leave(const Stmt *body, const Variable *variable)
{
    FOR_EACH_STMT (stmt, body)
        if (stmt_defined(stmt) == variable && !stmt->regroups)
            return false;
    return true;
}

static GPtrArray *scalars_to_order(const Model *model, const Iteration *iteration)
{
    Stmt *body = iteration->site->loop->stmt->body;
    GPtrArray *carried = ir_list(model->ir);
    FOR_EACH (Scalar, scalar, classify_scalars(model->ir, body))
        if (scalar->role == ROLE_CARRIED && !is_reduced_by_leave(body, scalar->variable))
            g_ptr_array_add(carried, scalar->variable);
    return carried;
}

/* A carried scalar flows from the iteration just before, as far out as it is carried. */
static isl_set *flows_through(Model *model, const Iteration *iteration, const Variable *scalar)
{
    int depth = site_depth(iteration->site);
    for (const Loop *loop = iteration->site->loop->outer;
         loop && loop->depth >= first_depth(iteration) &&
         g_hash_table_contains(exposed_variables(model->ir, loop->stmt->body), scalar);
         loop = loop->outer)
        depth = loop->depth;
    model_renew_budget(model);
    isl_set *earlier =
        isl_set_intersect(both_exist(iteration), runs_before(model, iteration->site->loop, depth, false));
    for (const Loop *loop = iteration->site->loop; loop && loop->depth >= first_depth(iteration); loop = loop->outer)
        if (loop->depth < depth || !list_has(iteration->loops, loop))
            earlier = isl_set_intersect(earlier, counter_order(loop, OP_EQUAL));
    return latest(iteration, earlier);
}

/* Takes `flows`. */
static bool add_predecessor(Model *model, const Iteration *iteration, isl_set *flows, isl_set *ordered,
                            GPtrArray *afters)
{
    flows = model_keep(model, ordered ? isl_set_subtract(flows, isl_set_copy(ordered)) : flows);
    if (isl_set_is_empty(flows) == isl_bool_true)
        return true;
    const char *distance = flows ? describe_distance(model, iteration, flows) : NULL;
    if (distance)
        add_text(afters, distance);
    return distance;
}

/* Flows are found within one array, and the same memory may be seen in two shapes. */
static bool meets_another_array(const Model *model, const Iteration *iteration, const Array *array)
{
    FOR_EACH (Access, write, iteration->accesses)
        if (write->writes && write->array == array)
            FOR_EACH (Access, other, iteration->accesses)
                if (other->array != array && effects_may_meet(model->effects, write->expr, other->expr))
                    return true;
    return false;
}

GPtrArray *needed_predecessors(Model *model, const Iteration *iteration, isl_set *ordered)
{
    GPtrArray *afters = ir_list(model->ir);
    FOR_EACH (Array, array, written_arrays(model, iteration)) {
        if (data_decides(iteration, array, false) || meets_another_array(model, iteration, array))
            return NULL;
        FOR_EACH (Access, read, reads_to_order(model, iteration, array))
            if (!add_predecessor(model, iteration, flows_into(model, iteration, read, false), ordered, afters))
                return NULL;
    }
    FOR_EACH (Variable, scalar, scalars_to_order(model, iteration))
        if (!add_predecessor(model, iteration, flows_through(model, iteration, scalar), ordered, afters))
            return NULL;
    return afters;
}

static const char *remedy(const Precedence *precedence)
{
    Model *model = precedence->prover->model;
    const GPtrArray *afters = needed_predecessors(model, precedence->iteration, precedence->ordered);
    bool independent = precedence->iteration->space->independent;
    if (!afters || !afters->len)
        return independent ? "remove AE_INDEPENDENT, and the precedence is inferred"
                           : "remove every AE_AFTER, and the precedence is inferred";
    return ir_format(model->ir, "%s AE_AFTER(%s);", independent ? "replace AE_INDEPENDENT by" : "add",
                     join_texts(model->ir, afters, "); AE_AFTER("));
}

/* Takes `flows`. Returns whether the claim survives; `read` is NULL for a scalar. */
static bool prove_ordered(const Precedence *precedence, isl_set *flows, const Access *read, const Variable *scalar)
{
    Model *model = precedence->prover->model;
    const Iteration *iteration = precedence->iteration;
    isl_set *shown = isl_set_subtract(flows, isl_set_copy(precedence->ordered));
    shown = read ? isl_set_intersect_params(isl_set_copy(read->cells), shown) : shown;
    Witness witness;
    if (isl_set_is_empty(model_keep(model, shown)) != isl_bool_false ||
        !find_witness(model, iteration, shown, true, &witness))
        return true;

    Diagnostics *diagnostics = precedence->prover->diagnostics;
    Ir *ir = model->ir;
    const char *value =
        read ? describe_element(precedence->prover, read, &witness) : ir_format(ir, "'%s'", scalar->name);
    diagnostics_error(diagnostics, precedence->claim->at, "%s: iteration %s%s reads %s, which iteration %s wrote",
                      iteration->space->independent ? "AE_INDEPENDENT is false" : "AE_AFTER leaves out a predecessor",
                      witness.iteration, witness.inputs, value, witness.earlier);
    if (read)
        diagnostics_note(diagnostics, read->expr->at, "this is the read; %s", remedy(precedence));
    else
        diagnostics_note(diagnostics, precedence->claim->at, "%s", remedy(precedence));
    const char *sums = read ? NULL : scalars_to_reduce(ir, iteration->site->loop->stmt->body);
    if (sums)
        diagnostics_note(diagnostics, precedence->claim->at, "or, if the rounding may change, add AE_REDUCE(%s);",
                         sums);
    return false;
}

/* Where data only decides whether an access is made, the claim may hold whatever it decides. */
static bool holds_for_all_data(const Precedence *precedence, const Array *array)
{
    Model *model = precedence->prover->model;
    if (data_decides(precedence->iteration, array, false) || meets_another_array(model, precedence->iteration, array))
        return false;
    FOR_EACH (Access, read, reads_to_order(model, precedence->iteration, array))
        if (!set_is_empty(isl_set_subtract(flows_into(model, precedence->iteration, read, false),
                                           isl_set_copy(precedence->ordered))))
            return false;
    return true;
}

/* Only a flow that is certain can refute the claim. */
static void look_for_refutation(const Precedence *precedence, const Array *array)
{
    Model *model = precedence->prover->model;
    const Iteration *iteration = precedence->iteration;
    FOR_EACH (Access, write, iteration->accesses)
        if (write->array == array && write->writes && write->data_depth >= first_depth(iteration))
            return;
    FOR_EACH (Access, read, reads_to_order(model, iteration, array))
        if (is_certain(iteration, read) &&
            !prove_ordered(precedence, flows_into(model, iteration, read, true), read, NULL))
            return;
}

static void prove_array(const Precedence *precedence, const Array *array)
{
    Ir *ir = precedence->prover->model->ir;
    const Iteration *iteration = precedence->iteration;
    const char *claim = annotation_name(precedence->claim->annotation);
    if (precedence->ordered)
        look_for_refutation(precedence, array);
    if (precedence->ordered && (!data_decides(iteration, array, true) || holds_for_all_data(precedence, array)))
        add_finding(ir, iteration->space->findings, VERDICT_PROVED,
                    ir_format(ir, "%s covers the flow of values through", claim), array->name);
    else
        add_finding(ir, iteration->space->findings, VERDICT_PROMISED,
                    ir_format(ir, "%s holds, though data decides the use of", claim), array->name);
}

void prove_precedence(Prover *prover, const Iteration *iteration)
{
    Precedence precedence = {prover, iteration, NULL, NULL};
    int errors = diagnostics_count(prover->diagnostics);
    FOR_EACH (Loop, loop, iteration->loops)
        if (!loop->stmt->canonical || loop->stmt->stop) {
            add_finding(prover->model->ir, iteration->space->findings, VERDICT_UNUSED,
                        "its precedence: the loops run in order, since they cannot be counted or may end early", NULL);
            return;
        }
    read_claims(&precedence);
    if (!precedence.claim || diagnostics_count(prover->diagnostics) > errors)
        return;
    /* One error is enough, since its remedy covers every flow. */
    FOR_EACH (Array, array, written_arrays(prover->model, iteration))
        if (diagnostics_count(prover->diagnostics) == errors)
            prove_array(&precedence, array);
    FOR_EACH (Variable, scalar, scalars_to_order(prover->model, iteration))
        if (precedence.ordered && diagnostics_count(prover->diagnostics) == errors)
            prove_ordered(&precedence, flows_through(prover->model, iteration, scalar), NULL, scalar);
}
