/* A plan in the user's terms: the metadata, what became of each claim, the tiles and what moves. */
#include "aecute/plan/explain.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/cells.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/regions.h"

typedef struct {
    Ir *ir;
    GString *text;
    const char *label; /* of the lines so far */
} Page;

static const Stmt *outermost_loop(const Stage *stage)
{
    return stage->original->statements->pdata[0];
}

GPtrArray *plan_inferences(Ir *ir, const Plan *plan)
{
    GPtrArray *all = ir_list(ir), *wanted = ir_list(ir);
    FOR_EACH (Stage, stage, plan->stages) {
        int *loops = ir_alloc(ir, MAX_AXES * sizeof *loops);
        loops[0] = outermost_loop(stage)->origin;
        for (int axis = 1; axis < stage->rank; axis++)
            loops[axis] = stage->draft->band[axis]->stmt->origin;
        int count = outermost_loop(stage)->kind == STMT_FOR ? MAX(stage->rank, 1) : 0;
        Inference *inference = IR_NEW(ir, Inference, .count = count, .loops = loops);
        g_ptr_array_add(all, inference);
        if (count)
            g_ptr_array_add(wanted, inference);
    }
    const Planner *planner = plan->planner;
    infer_annotations(planner->isl, ir, planner->body, planner->assumptions, wanted);
    return all;
}

bool stage_is_annotated(const Stage *stage)
{
    int position;
    return space_of_loop(stage->draft->planner->spaces, outermost_loop(stage), &position);
}

G_GNUC_PRINTF(3, 4) static void put(Page *page, const char *label, const char *format, ...)
{
    g_string_append_printf(page->text, "    %-10s", g_strcmp0(label, page->label) ? label : "");
    page->label = label;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(page->text, format, arguments);
    va_end(arguments);
    g_string_append_c(page->text, '\n');
}

static void put_heading(Page *page, const char *heading)
{
    g_string_append_printf(page->text, "  %s\n", heading);
    page->label = NULL;
}

static void put_findings(Page *page, const GPtrArray *findings)
{
    static const char *const labels[] = {"proved", "checked", "promised", "unused"};
    for (Verdict verdict = VERDICT_PROVED; verdict <= VERDICT_UNUSED; verdict++)
        FOR_EACH (Finding, finding, findings)
            if (finding->verdict == verdict)
                put(page, labels[verdict], "%s%s", finding->text,
                    verdict == VERDICT_CHECKED ? ", as the program runs" : "");
}

static void put_requirements(Page *page, const Stmt *block, const char *when)
{
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_REQUIRE)
            put(page, "checked", "%s; a fallback if %s", when, stmt->reason);
}

static void put_space(Page *page, const Stage *stage)
{
    const Stmt *loop = outermost_loop(stage);
    for (int axis = 0; axis < MAX(stage->rank, 1); axis++) {
        FOR_EACH_STMT (inner, stage->original)
            if (axis && stmt_is_loop(inner) && inner->origin == stage->draft->band[axis]->stmt->origin)
                loop = inner;
        if (loop->kind == STMT_WHILE) {
            put(page, "I", "the turns of a loop that does not count");
            return;
        }
        const char *name = loop->variable->name;
        put(page, "I", "%s from %s while %s %s %s%s", name, describe_expr(loop->value), name,
            op_spelling(loop->compare), describe_expr(loop->limit),
            expr_is_integer(loop->step, 1) ? "" : ir_format(page->ir, ", in steps of %s", describe_expr(loop->step)));
    }
}

static void put_precedence(Page *page, const Stage *stage, const Inference *inference)
{
    if (inference->counters && inference->precedence_known && inference->afters->len) {
        FOR_EACH (char, after, inference->afters)
            put(page, "R", "(%s) after (%s)", inference->counters, after);
    } else if (inference->counters && inference->precedence_known) {
        put(page, "R", "empty: no value flows from one iteration to another");
    } else {
        put(page, "R", stage->rank && stage->draft->band[0]->stmt->parallel ? "empty, as promised" : "source order");
    }
}

static void put_partition(Page *page, const Stage *stage)
{
    if (!stage->rank)
        put(page, "P", "one tile%s%s", stage->obstacle ? ", since " : "", stage->obstacle ? stage->obstacle : "");
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        const char *extent =
            expr_is_integer(axis->requested, 0) ? "a size chosen at run time" : describe_expr(axis->requested);
        put(page, "P", "%s in tiles of %s%s", axis->name, extent,
            axis->carries ? "; each waits for the one before" : "");
    }
    if (!stage->obstacle)
        FOR_EACH (Version, version, stage->versions)
            if (version->name)
                put(page, "versions", "%s", version->name);
}

static const char *describe_box(Ir *ir, const Region *region)
{
    GString *text = g_string_new(region->array->name);
    for (int d = 0; d < region->array->rank; d++)
        if (region->first[d] && region->last[d])
            g_string_append_printf(text, "[%s .. %s]", describe_expr(expr_collected(region->first[d])),
                                   describe_expr(expr_collected(region->last[d])));
        else
            g_string_append(text, "[as data decides]");
    return ir_own_string(ir, text);
}

static void put_movement(Page *page, const Stage *stage)
{
    FOR_EACH (Region, region, stage_regions(page->ir, stage)) {
        GString *sharing = g_string_new(NULL);
        for (int axis = 0; axis < stage->rank; axis++)
            g_string_append_printf(sharing, "%s%s along %s", axis ? ", " : ": ", sharing_name(region->sharing[axis]),
                                   stage->axes[axis].name);
        put(page, "moves", "%s %s%s",
            !region->written ? "in"
            : region->read   ? "in and out"
                             : "out",
            describe_box(page->ir, region), ir_own_string(page->ir, sharing));
    }
    FOR_EACH (Cell, cell, stage->draft->cells)
        put(page, "moves", "%s %s, once", cell->written ? "in and out" : "in", describe_expr(cell->access));
    if (stage->rank)
        FOR_EACH (Variable, variable, stmt_assigned_variables(page->ir, stage->reductions->after))
            put(page, "reduced", "'%s', from each tile's part%s", variable->name,
                stage->reductions->regroups_floats && variable->type->kind != TYPE_INTEGER ? " (rounding may differ)"
                                                                                           : "");
}

static void put_guards(Page *page, const Stage *stage)
{
    put_requirements(page, stage->setup, "before the stage");
    GPtrArray *named = ir_list(page->ir);
    FOR_EACH (Array, array, stage->arrays)
        if (array->written && !g_ptr_array_find_with_equal_func(named, array->name, g_str_equal, NULL)) {
            g_ptr_array_add(named, (char *)array->name);
            put(page, "checked", "before the stage; a fallback if '%s' overlaps other memory that it uses",
                array->name);
        }
    if (stmt_has_loop(stage->setup))
        put(page, "checked",
            "the subscripts that data decides are read ahead to find their range; AE_SHAPE or a region saves that");
}

static void put_stage(Page *page, const Stage *stage, const Inference *inference, StageExplainer *explainer)
{
    put_heading(page, ir_format(page->ir, "stage %d, line %d", stage->number, stage->at.line));
    put_space(page, stage);
    put_precedence(page, stage, inference);
    put_partition(page, stage);
    for (int writes = 0; inference->counters && writes < 2; writes++)
        FOR_EACH (char, region, writes ? inference->writes : inference->reads)
            put(page, writes ? "Mw" : "Mr", "%s", region);
    if (!stage->obstacle) {
        put_guards(page, stage);
        put_movement(page, stage);
    }
    FOR_EACH (Loop, loop, stage->draft->model->loops) {
        const Stmt *stmt = loop->stmt;
        const char *over = stmt->variable ? ir_format(page->ir, " over %s", stmt->variable->name) : "";
        put(page, "loops", "line %d%s: %s%s", stmt->at.line, over, stmt->parallel ? "parallel" : "in order, since ",
            stmt->parallel ? "" : stmt->reason);
    }
    if (explainer && !stage->obstacle)
        FOR_EACH (char, sentence, explainer(page->ir, stage))
            put(page, "vectors", "%s", sentence);
}

const char *plan_explain(Ir *ir, const Plan *plan, StageExplainer *explainer)
{
    const Kernel *kernel = plan->kernel;
    Page page = {ir, g_string_new(NULL), NULL};
    g_string_append_printf(page.text, "kernel %s (%s:%d)\n", kernel->name, kernel->at.file, kernel->at.line);
    put_requirements(&page, plan->entry, "on entry");
    put_findings(&page, plan->findings);
    FOR_EACH (Space, space, plan->planner->spaces) {
        put_heading(&page, ir_format(ir, "space, line %d", space->at.line));
        FOR_EACH (char, annotation, space->annotations)
            put(&page, "declared", "%s", annotation);
        put_findings(&page, space->findings);
    }
    const GPtrArray *inferences = plan_inferences(ir, plan);
    FOR_EACH_STMT (stmt, plan->control) {
        if (stmt->kind == STMT_STAGE)
            put_stage(&page, stmt->stage, inferences->pdata[stmt->stage->number - 1], explainer);
        else if (stmt_is_loop(stmt))
            put_heading(&page, ir_format(ir, "control loop, line %d: in order, since %s", stmt->at.line,
                                         stmt->reason ? stmt->reason : "its parts are parallel"));
    }
    return ir_own_string(ir, page.text);
}
