/* Infers annotations, with the machinery that proves them. */
#include "aecute/model/inference.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/scalars.h"
#include "aecute/model/witness.h"

#include <string.h>

static bool is_annotation(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_ANNOTATION;
}

static void add_text(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, (char *)text);
}

/* Puts an AE_SPACE into the nest; its origin is that of the innermost loop. */
static void mark_nest(Ir *ir, Stmt *body, const Inference *inference)
{
    Stmt *marker = stmt_annotation(ir, ANNOTATION_SPACE, (Position){0});
    marker->origin = inference->loops[inference->count - 1];
    FOR_EACH_STMT (loop, body) {
        if (loop->kind != STMT_FOR || loop->origin != inference->loops[marker->arguments->len])
            continue;
        g_ptr_array_add(marker->arguments, expr_variable(loop->variable));
        if (loop->origin == marker->origin) {
            g_ptr_array_insert(loop->body->statements, 0, marker);
            return;
        }
    }
}

/* Plain fields, such as `img->w`, and the tables that lead to rows go without saying. */
static void infer_regions(const Prover *prover, const Iteration *iteration, bool writes, GPtrArray *texts)
{
    Ir *ir = prover->model->ir;
    GPtrArray *arrays = ir_list(ir);
    FOR_EACH (Access, access, iteration->accesses)
        if (access->writes == writes && access->array->element->kind != TYPE_POINTER && access->array->rank &&
            array_private_depth(prover->model, access) < site_depth(iteration->site))
            list_add_once(arrays, access->array);
    FOR_EACH (Array, array, arrays) {
        const Expr *region = enclosing_region(prover, iteration, array, writes);
        Place place = place_of(region);
        bool is_field = place.rank == 1 && expr_is_integer(place.subscripts[0].index, 0) && place.members[1];
        if (place.base->kind == EXPR_VARIABLE && place.base->variable->constants)
            continue;
        if (!is_field)
            add_text(texts, describe_expr(region));
    }
}

static void infer_precedence(Model *model, const Iteration *iteration, Inference *inference)
{
    inference->precedence_known = !carried_scalar(classify_scalars(model->ir, iteration->site->loop->stmt->body));
    FOR_EACH (Access, access, iteration->accesses) {
        if (array_private_depth(model, access) >= site_depth(iteration->site) || !access->array->written)
            continue;
        bool written = false;
        FOR_EACH (Access, other, iteration->accesses)
            written = written || (other->writes && effects_may_meet(model->effects, access->expr, other->expr));
        if (!written || is_accumulated(model, iteration, access->array))
            continue;
        model_renew_budget(model);
        isl_set *flows = access->writes ? NULL : model_keep(model, flows_into(model, iteration, access));
        if (access->writes ? access->data_depth <= 0 : isl_set_is_empty(flows) == isl_bool_true)
            continue;
        const char *distance =
            flows && !data_decides(iteration, access->array) ? describe_distance(model, iteration, flows) : NULL;
        if (distance)
            add_text(inference->afters, distance);
        else
            inference->precedence_known = false;
    }
}

static const char *joined(Ir *ir, const GPtrArray *texts)
{
    g_autofree void **items = list_snapshot(texts);
    return ir_own(ir, g_strjoinv(", ", (char **)items), g_free);
}

static void infer(const Prover *prover, const Site *marker, Inference *inference)
{
    Ir *ir = prover->model->ir;
    Space *space = IR_NEW(ir, Space, .count = inference->count);
    memcpy(space->loops, inference->loops, inference->count * sizeof *space->loops);
    const Iteration *iteration = iteration_at(prover->model, marker, space);
    GPtrArray *names = ir_list(ir);
    FOR_EACH (Loop, loop, iteration->loops) {
        if (!loop->stmt->canonical)
            return;
        g_ptr_array_add(names, (char *)loop->stmt->variable->name);
    }
    inference->counters = joined(ir, names);
    infer_precedence(prover->model, iteration, inference);
    infer_regions(prover, iteration, false, inference->reads);
    infer_regions(prover, iteration, true, inference->writes);
}

void infer_annotations(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions,
                       const GPtrArray *inferences)
{
    Stmt *marked = stmt_duplicate(ir, body);
    stmt_remove(marked, is_annotation, NULL);
    FOR_EACH (Inference, inference, inferences) {
        inference->afters = ir_list(ir);
        inference->reads = ir_list(ir);
        inference->writes = ir_list(ir);
        mark_nest(ir, marked, inference);
    }
    const Prover *prover = prover_new(isl, ir, marked, assumptions, NULL);
    FOR_EACH (Site, mark, prover->model->marks)
        FOR_EACH (Inference, inference, inferences)
            if (stmt_is_annotation(mark->stmt, ANNOTATION_SPACE) &&
                mark->stmt->origin == inference->loops[inference->count - 1])
                infer(prover, mark, inference);
}

GPtrArray *inference_lines(Ir *ir, const Inference *inference)
{
    GPtrArray *lines = ir_list(ir);
    if (!inference->counters)
        return lines;
    g_ptr_array_add(lines, ir_format(ir, "AE_SPACE(%s);", inference->counters));
    if (inference->precedence_known && !inference->afters->len)
        g_ptr_array_add(lines, ir_format(ir, "AE_INDEPENDENT();"));
    for (guint i = 0; inference->precedence_known && i < inference->afters->len; i++)
        g_ptr_array_add(lines, ir_format(ir, "AE_AFTER(%s);", (char *)inference->afters->pdata[i]));
    if (inference->reads->len)
        g_ptr_array_add(lines, ir_format(ir, "AE_READS(%s);", joined(ir, inference->reads)));
    if (inference->writes->len)
        g_ptr_array_add(lines, ir_format(ir, "AE_WRITES(%s);", joined(ir, inference->writes)));
    return lines;
}
