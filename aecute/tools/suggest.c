/* Proposes the inferred annotations, and keeps those with which the file, read and planned again, is no worse off. */
#include "aecute/tools/suggest.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/explain.h"
#include "aecute/plan/movement_text.h"
#include "aecute/tools/loop_edits.h"
#include "frontend/frontend.h"

#include <string.h>

/* What is kept or dropped as one: a space, its precedence, or the regions of one array. */
typedef struct Proposal {
    guint kernel;
    const LoopText *loop;
    AnnotationKind kind;
    const char *arguments;        /* a line for each statement */
    const struct Proposal *space; /* that it needs, or NULL */
    bool wanted;
} Proposal;

typedef struct {
    Ir *ir;
    const SourceFile *file;
    const GPtrArray *plans;
    ReadOptions options;
    GPtrArray *proposals; /* those of a loop together, and inner loops before outer ones */
} Suggester;

static const Stmt *loop_of(const Plan *plan, int origin)
{
    FOR_EACH_STMT (stmt, plan->kernel->body)
        if (stmt_is_loop(stmt) && stmt->origin == origin)
            return stmt;
    return NULL;
}

/* Whether the loop's body has such an annotation; one that names `array`, unless that is NULL. */
static bool declares(Ir *ir, const Stmt *loop, AnnotationKind kind, const char *array)
{
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (!stmt_is_annotation(stmt, kind))
            continue;
        if (!array)
            return true;
        FOR_EACH (Expr, region, stmt->arguments)
            if (region->kind == EXPR_ACCESS && g_str_equal(describe_whole_array(ir, describe_array(region)), array))
                return true;
    }
    return false;
}

static Proposal *add_proposal(Suggester *suggester, Proposal proposal, AnnotationKind kind, const char *arguments)
{
    proposal.kind = kind;
    proposal.arguments = arguments;
    Proposal *added = ir_copy(suggester->ir, &proposal, sizeof proposal);
    g_ptr_array_add(suggester->proposals, added);
    return added;
}

static void propose(Suggester *suggester, guint kernel, const Inference *inference)
{
    Ir *ir = suggester->ir;
    const Plan *plan = suggester->plans->pdata[kernel];
    const Stmt *loop = inference->counters ? loop_of(plan, inference->loops[inference->count - 1]) : NULL;
    if (!loop || !loop->text || !loop->text->editable)
        return;
    Proposal common = {.kernel = kernel, .loop = loop->text};
    if (!declares(ir, loop, ANNOTATION_SPACE, NULL))
        common.space = add_proposal(suggester, common, ANNOTATION_SPACE, inference->counters);
    if (inference->afters && !declares(ir, loop, ANNOTATION_AFTER, NULL) &&
        !declares(ir, loop, ANNOTATION_INDEPENDENT, NULL))
        add_proposal(suggester, common, inference->afters->len ? ANNOTATION_AFTER : ANNOTATION_INDEPENDENT,
                     join_texts(ir, inference->afters, "\n"));
    FOR_EACH (Enclosure, enclosure, inference->enclosures) {
        AnnotationKind kind = enclosure->writes ? ANNOTATION_WRITES : ANNOTATION_READS;
        if (!declares(ir, loop, kind, enclosure->array))
            add_proposal(suggester, common, kind, enclosure->text);
    }
}

static int inner_first(const void *left, const void *right)
{
    size_t a = (*(Proposal *const *)left)->loop->begin, b = (*(Proposal *const *)right)->loop->begin;
    return (a < b) - (a > b);
}

static bool encloses(const Stmt *outer, const Stmt *inner)
{
    FOR_EACH_STMT (stmt, outer->body)
        if (stmt == inner)
            return true;
    return false;
}

bool band_can_be_declared(const Stage *stage)
{
    for (int axis = 1; axis < stage->rank; axis++) {
        int depth = 0;
        FOR_EACH_STMT (loop, stage->original)
            depth += stmt_is_loop(loop) && encloses(loop, written_loop(stage, axis));
        if (depth != axis)
            return false;
    }
    return !stage->rank || written_loop(stage, 0)->origin == stage->draft->band[0]->stmt->origin;
}

/* For the user's own spaces, and for the stages that are in none. */
static void propose_for_kernel(Suggester *suggester, guint kernel)
{
    Ir *ir = suggester->ir;
    const Plan *plan = suggester->plans->pdata[kernel];
    const Planner *planner = plan->planner;
    GPtrArray *inferences = ir_list(ir);
    FOR_EACH (Space, space, planner->spaces)
        if (space->direct)
            g_ptr_array_add(inferences, IR_NEW(ir, Inference, .count = space->count, .loops = space->loops));
    FOR_EACH (Stage, stage, plan->stages) {
        Inference *inference = inference_for_stage(ir, stage);
        const Stmt *outermost = inference->count ? loop_of(plan, inference->loops[0]) : NULL;
        if (outermost && band_can_be_declared(stage) && !stmt_contains(outermost, STMT_ANNOTATION))
            g_ptr_array_add(inferences, inference);
    }
    infer_annotations(planner->isl, ir, planner->body, planner->assumptions, inferences, true);
    FOR_EACH (Inference, inference, inferences)
        propose(suggester, kernel, inference);
}

/* Regions share a statement while it fits on a line. */
static GPtrArray *statements_for(Ir *ir, const GPtrArray *proposals, int room)
{
    GPtrArray *statements = ir_list(ir);
    const Proposal *previous = NULL;
    const char *arguments = NULL;
    FOR_EACH (Proposal, proposal, proposals) {
        const char *name = annotation_name(proposal->kind);
        const char *longer = previous && previous->kind == proposal->kind
                                 ? ir_format(ir, "%s, %s", arguments, proposal->arguments)
                                 : NULL;
        bool joins = longer && (int)(strlen(name) + strlen(longer) + strlen("();")) <= room;
        arguments = joins ? longer : proposal->arguments;
        g_ptr_array_set_size(statements, (int)statements->len - joins);
        for (const char *line = arguments; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL)
            g_ptr_array_add(statements, ir_format(ir, "%s(%.*s);", name, (int)strcspn(line, "\n"), line));
        previous = proposal;
    }
    return statements;
}

static bool is_live(const Proposal *proposal)
{
    return proposal->wanted && (!proposal->space || proposal->space->wanted);
}

static GPtrArray *wanted_edits(Ir *ir, const Suggester *suggester)
{
    GPtrArray *edits = ir_list(ir), *of_loop = ir_list(ir);
    Proposal *const *all = (Proposal **)suggester->proposals->pdata;
    for (guint i = 0; i < suggester->proposals->len; i++) {
        const LoopText *loop = all[i]->loop;
        if (is_live(all[i]))
            g_ptr_array_add(of_loop, all[i]);
        if (!of_loop->len || (i + 1 < suggester->proposals->len && all[i + 1]->loop == loop))
            continue;
        add_to_loop(ir, suggester->file, loop, statements_for(ir, of_loop, room_in_loop(ir, suggester->file, loop)),
                    edits);
        g_ptr_array_set_size(of_loop, 0);
    }
    return edits;
}

/* The claims that are not proved. */
static guint open_claims(const Plan *plan)
{
    guint count = 0;
    FOR_EACH (Space, space, plan->planner->spaces)
        FOR_EACH (Finding, finding, space->findings)
            count += finding->verdict == VERDICT_CHECKED || finding->verdict == VERDICT_PROMISED
                         ? finding->subjects->len
                         : 0;
    return count;
}

static int parallel_loops(const Stage *stage)
{
    int count = 0;
    FOR_EACH (Loop, loop, stage->draft->model->loops)
        count += loop->stmt->parallel;
    return count;
}

static bool is_no_worse(const Plan *plan, const Plan *before)
{
    if (!plan || plan->stages->len != before->stages->len || open_claims(plan) > open_claims(before))
        return false;
    for (guint i = 0; i < plan->stages->len; i++) {
        const Stage *stage = plan->stages->pdata[i], *old = before->stages->pdata[i];
        if (stage->rank < old->rank || (stage->obstacle && !old->obstacle) ||
            parallel_loops(stage) < parallel_loops(old))
            return false;
    }
    return true;
}

/* Reads the file with all that is wanted, and plans the kernels that some of these proposals belong to. */
static bool passes(const Suggester *suggester, Proposal *const *proposals, guint count)
{
    Ir *ir = ir_new();
    Diagnostics *diagnostics = diagnostics_new(ir);
    g_autoptr(GString) text = text_with_edits(suggester->file, wanted_edits(ir, suggester));
    const SourceFile *file = frontend_read_text(ir, suggester->file->path, text, suggester->options.compiler_flags,
                                                suggester->options.include_directory, diagnostics);
    bool passed = file && !diagnostics_count(diagnostics) && file->kernels->len == suggester->plans->len;
    for (guint i = 0; passed && i < count; i++) {
        guint kernel = proposals[i]->kernel;
        const Plan *before = suggester->plans->pdata[kernel];
        if (i == 0 || kernel != proposals[i - 1]->kernel)
            passed =
                is_no_worse(plan_kernel(ir, file->kernels->pdata[kernel], before->float_mode, diagnostics), before);
    }
    ir_free(ir);
    return passed;
}

/* Nearly all are right, so they are tried together, and halved until those that are not stand alone. */
static void keep_what_passes(const Suggester *suggester, Proposal *const *proposals, guint count)
{
    bool any = false;
    for (guint i = 0; i < count; i++) {
        proposals[i]->wanted = true;
        any |= is_live(proposals[i]);
    }
    if (!any || passes(suggester, proposals, count))
        return;
    for (guint i = 0; i < count; i++)
        proposals[i]->wanted = false;
    if (count > 1) {
        keep_what_passes(suggester, proposals, count / 2);
        keep_what_passes(suggester, proposals + count / 2, count - count / 2);
    }
}

GString *suggest_annotations(Ir *ir, const SourceFile *file, const GPtrArray *plans, ReadOptions options)
{
    Suggester suggester = {ir, file, plans, options, ir_list(ir)};
    for (guint kernel = 0; kernel < plans->len; kernel++)
        propose_for_kernel(&suggester, kernel);
    g_ptr_array_sort(suggester.proposals, inner_first);
    keep_what_passes(&suggester, (Proposal **)suggester.proposals->pdata, suggester.proposals->len);
    return patch_for_edits(file, wanted_edits(ir, &suggester));
}
