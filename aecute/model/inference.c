/* Infers annotations, with the machinery that proves them. */
#include "aecute/model/inference.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/enclosure.h"

#include <string.h>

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

/* Plain fields such as `img->w`, constant tables, and the tables that lead to rows go without saying. */
static bool needs_region(const Model *model, const Iteration *iteration, const Access *access)
{
    Place place = place_of(access->expr);
    bool is_field = place.rank == 1 && expr_is_integer(place.subscripts[0].index, 0) && place.members[1];
    bool is_constant = place.base->kind == EXPR_VARIABLE && place.base->variable->constants;
    return !is_field && !is_constant && access->array->element->kind != TYPE_POINTER && access->array->rank &&
           array_private_depth(model, access) < site_depth(iteration->site);
}

static void infer_regions(const Prover *prover, const Iteration *iteration, bool writes, bool for_source,
                          GPtrArray *enclosures)
{
    Ir *ir = prover->model->ir;
    GPtrArray *arrays = ir_list(ir);
    FOR_EACH (Access, access, iteration->accesses) {
        if (access->writes != writes || !needs_region(prover->model, iteration, access))
            continue;
        const char *array = describe_whole_array(ir, access->array->name);
        guint known = arrays->len;
        add_text(arrays, array);
        const GPtrArray *regions =
            arrays->len > known ? enclosing_regions(prover, iteration, access, for_source) : NULL;
        if (regions && regions->len)
            g_ptr_array_add(enclosures, IR_NEW(ir, Enclosure, array, writes, join_texts(ir, regions, ", ")));
    }
}

static void infer(const Prover *prover, const Site *marker, Inference *inference, bool for_source)
{
    Ir *ir = prover->model->ir;
    Space *space = IR_NEW(ir, Space, .count = inference->count);
    memcpy(space->loops, inference->loops, inference->count * sizeof *space->loops);
    const Iteration *iteration = iteration_at(prover->model, marker, space);
    GPtrArray *names = ir_list(ir);
    bool counted = true;
    FOR_EACH (Loop, loop, iteration->loops) {
        counted = counted && loop->stmt->canonical && !loop->stmt->stop;
        g_ptr_array_add(names, (char *)loop->stmt->variable->name);
    }
    inference->counters = join_texts(ir, names, ", ");
    inference->afters = counted ? needed_predecessors(prover->model, iteration, NULL) : NULL;
    infer_regions(prover, iteration, false, for_source, inference->enclosures);
    infer_regions(prover, iteration, true, for_source, inference->enclosures);
}

void infer_annotations(isl_ctx *isl, Ir *ir, const Stmt *body, const GPtrArray *assumptions,
                       const GPtrArray *inferences, bool for_source)
{
    Stmt *marked = stmt_duplicate(ir, body);
    stmt_remove_kind(marked, STMT_ANNOTATION);
    FOR_EACH (Inference, inference, inferences) {
        inference->enclosures = ir_list(ir);
        if (inference->count)
            mark_nest(ir, marked, inference);
    }
    const Prover *prover = prover_new(isl, ir, marked, assumptions, NULL);
    FOR_EACH (Site, mark, prover->model->marks)
        FOR_EACH (Inference, inference, inferences)
            if (inference->count && stmt_is_annotation(mark->stmt, ANNOTATION_SPACE) &&
                mark->stmt->origin == inference->loops[inference->count - 1])
                infer(prover, mark, inference, for_source);
}
