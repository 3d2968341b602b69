/* A plan in the user's terms: the metadata, what became of each claim, the tiles and what moves. */
#include "aecute/plan/explain.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/dependences.h"
#include "aecute/model/scalars.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/movement_text.h"
#include "aecute/plan/regions.h"

typedef struct {
    Ir *ir;
    GString *text;
    const char *label;           /* of the lines so far */
    const GPtrArray *inferences; /* one for each stage */
    StageExplainer *explainer;
} Page;

Inference *inference_for_stage(Ir *ir, const Stage *stage)
{
    int count = written_loop(stage, 0)->kind == STMT_FOR ? MAX(stage->rank, 1) : 0;
    int *loops = ir_alloc(ir, MAX_AXES * sizeof *loops);
    for (int axis = 0; axis < count; axis++)
        loops[axis] = written_loop(stage, axis)->origin;
    return IR_NEW(ir, Inference, .count = count, .loops = loops);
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

static void put_lines(Page *page, const char *label, const GPtrArray *lines)
{
    FOR_EACH (char, line, lines)
        put(page, label, "%s", line);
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
                put(page, labels[verdict], "%s%s%s%s", finding->text, finding->subjects->len ? " " : "",
                    join_texts(page->ir, finding->subjects, ", "),
                    verdict == VERDICT_CHECKED ? ", as the program runs" : "");
}

static void put_requirements(Page *page, const Stmt *block)
{
    GPtrArray *reasons = ir_list(page->ir);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_REQUIRE)
            add_text(reasons, ir_format(page->ir, "a fallback if %s", stmt->reason));
    put_lines(page, "checked", reasons);
}

static void put_space(Page *page, const Stage *stage)
{
    for (int axis = 0; axis < MAX(stage->rank, 1); axis++) {
        const Stmt *loop = written_loop(stage, axis);
        if (loop->kind == STMT_WHILE) {
            put(page, "I", "the turns of a loop that does not count");
            return;
        }
        const char *name = loop->variable->name;
        if (loop->text && !loop->text->sees(loop->text, name) && g_str_has_suffix(name, "_index")) {
            put(page, "I", "%s counts the steps of the pointer, from 0", name);
            continue;
        }
        put(page, "I", "%s from %s while %s %s %s%s", name, describe_expr(loop->value), name,
            op_spelling(loop->compare), describe_expr(loop->limit),
            expr_is_integer(loop->step, 1) ? "" : ir_format(page->ir, ", in steps of %s", describe_expr(loop->step)));
    }
}

static bool rests_on_promise(const Stage *stage)
{
    int position;
    const Space *space = space_of_loop(stage->draft->planner->spaces, written_loop(stage, 0), &position);
    return space && space_promises(space, position);
}

static void put_precedence(Page *page, const Stage *stage, const Inference *inference)
{
    bool parallel = stage->rank && stage->draft->band[0]->stmt->parallel;
    if (inference->afters && inference->afters->len)
        put(page, "R", "(%s) after (%s)", inference->counters, join_texts(page->ir, inference->afters, "), ("));
    else if (!inference->afters && parallel && rests_on_promise(stage))
        put(page, "R", "empty, as declared");
    else if (inference->afters || parallel || stage->draft->summed->len)
        put(page, "R", "empty");
    else
        put(page, "R", "source order");
}

static void put_partition(Page *page, const Stage *stage)
{
    if (!stage->rank)
        put(page, "P", "one tile%s%s", stage->obstacle ? ", since " : "", stage->obstacle ? stage->obstacle : "");
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        const char *extent = expr_is_integer(axis->requested, 0)
                                 ? "sized at run time"
                                 : ir_format(page->ir, "of %s", describe_expr(axis->requested));
        put(page, "P", "%s in tiles %s%s", axis->name, extent, axis->carries ? "; each waits for the one before" : "");
    }
    if (stage->rank && stage->obstacle)
        put(page, "P", "not used, since %s", stage->obstacle);
}

static void put_versions(Page *page, const Stage *stage)
{
    GPtrArray *names = ir_list(page->ir);
    FOR_EACH (Version, version, stage->versions)
        add_text(names, version->name ? version->name : "any other values");
    if (names->len > 1)
        put(page, "versions", "%s", join_texts(page->ir, names, "; "));
}

static bool is_users(Ir *ir, const Stage *stage, const Variable *variable)
{
    return is_cell(stage, variable) || list_has(stmt_assigned_variables(ir, stage->original), variable);
}

static void put_movement(Page *page, const Stage *stage)
{
    static const char *const labels[] = {"moves in", "moves out", "in, out"};
    const GPtrArray *regions = stage_regions(page->ir, stage);
    for (Direction direction = MOVES_IN; direction <= MOVES_BOTH; direction++)
        put_lines(page, labels[direction], describe_movement(page->ir, stage, regions, direction));
    GPtrArray *names = ir_list(page->ir);
    if (stage->rank)
        FOR_EACH (Variable, variable, stmt_assigned_variables(page->ir, stage->reductions->after))
            if (is_users(page->ir, stage, variable))
                add_text(names, variable->name);
    if (names->len)
        put(page, "reduced", "%s, from each tile's part%s", join_texts(page->ir, names, ", "),
            stage->reductions->regroups_floats ? "; rounding may differ" : "");
}

static void put_guards(Page *page, const Stage *stage)
{
    put_requirements(page, stage->setup);
    GPtrArray *written = ir_list(page->ir);
    FOR_EACH (Array, array, stage->arrays)
        if (array->written && !array->temporary)
            add_text(written, describe_whole_array(page->ir, array->name));
    if (written->len)
        put(page, "checked", "a fallback if '%s' overlaps other memory in use",
            join_texts(page->ir, written, "' or '"));
    if (stmt_has_loop(stage->setup))
        put(page, "checked", "subscripts that data decides are read ahead for their range");
}

/* Only where nothing around it is parallel, and nothing else holds the loop back. */
static const char *reduction_hint(Ir *ir, const Stage *stage, const Loop *loop)
{
    for (const Loop *outer = loop->outer; outer; outer = outer->outer)
        if (outer->stmt->parallel)
            return "";
    const Stmt *stmt = loop->stmt;
    const char *sums = stmt->canonical && !stmt->stop ? scalars_to_reduce(ir, stmt->body) : NULL;
    if (!sums || loop_conflict(stage->draft->model, loop, (Leave){0}).source)
        return "";
    return ir_format(ir, "; AE_REDUCE(%s) would free it, if the rounding may change", sums);
}

static const char *order_of_loop(Ir *ir, const Stage *stage, const Loop *loop)
{
    const Stmt *stmt = loop->stmt;
    if (stmt->parallel)
        return "parallel";
    if (loop->depth <= stage->rank && stage->draft->summed->len) {
        GPtrArray *names = ir_list(ir);
        FOR_EACH (Array, array, stage->draft->summed)
            add_text(names, describe_whole_array(ir, array->name));
        return ir_format(ir, "parallel between tiles, which add into copies of '%s'", join_texts(ir, names, "', '"));
    }
    return ir_format(ir, "%s, since %s%s", loop->depth <= stage->rank ? "a wavefront of tiles" : "in order",
                     stmt->reason, reduction_hint(ir, stage, loop));
}

static void put_loops(Page *page, const Stage *stage)
{
    GPtrArray *lines = ir_list(page->ir);
    FOR_EACH (Loop, loop, stage->draft->model->loops)
        add_text(lines, ir_format(page->ir, "%s (line %d): %s", loop->stmt->text ? loop->stmt->variable->name : "loop",
                                  loop->stmt->at.line, order_of_loop(page->ir, stage, loop)));
    put_lines(page, "loops", lines);
}

static void put_vectors(Page *page, const Stage *stage)
{
    if (page->explainer && !stage->obstacle)
        put_lines(page, "vectors", page->explainer(page->ir, stage));
}

static void put_stage(Page *page, const Stage *stage)
{
    put_heading(page, ir_format(page->ir, "stage %d, line %d", stage->number, stage->at.line));
    if (stage->remarks)
        put_lines(page, "fusion", stage->remarks);
    if (stage->optional) {
        put_vectors(page, stage);
        return;
    }
    const Inference *inference = page->inferences->pdata[stage->number - 1];
    put_space(page, stage);
    put_precedence(page, stage, inference);
    put_partition(page, stage);
    for (int writes = 0; writes < 2; writes++) {
        GPtrArray *regions = ir_list(page->ir);
        FOR_EACH (Enclosure, enclosure, inference->enclosures)
            if (enclosure->writes == writes)
                add_text(regions, enclosure->text);
        put_lines(page, writes ? "Mw" : "Mr", regions);
    }
    if (!stage->obstacle) {
        put_guards(page, stage);
        put_movement(page, stage);
        put_versions(page, stage);
    }
    put_loops(page, stage);
    put_vectors(page, stage);
}

static void put_control_loop(Page *page, const Stmt *loop)
{
    Ir *ir = page->ir;
    int first = INT_MAX, last = 0;
    FOR_EACH_STMT (stmt, loop)
        if (stmt->kind == STMT_STAGE && !stmt->stage->optional) {
            first = MIN(first, stmt->stage->number);
            last = stmt->stage->number;
        }
    const char *name = loop->text ? ir_format(ir, "%s ", loop->variable->name) : "";
    put_heading(page, first < last
                          ? ir_format(ir, "loop %saround stages %d to %d, line %d", name, first, last, loop->at.line)
                          : ir_format(ir, "loop %saround stage %d, line %d", name, last, loop->at.line));
    put(page, "in order", "since %s", loop->reason ? loop->reason : "its parts are parallel");
}

const char *plan_explain(Ir *ir, const Plan *plan, StageExplainer *explainer)
{
    const Planner *planner = plan->planner;
    GPtrArray *inferences = ir_list(ir);
    FOR_EACH (Stage, stage, plan->stages)
        if (!stage->optional)
            g_ptr_array_add(inferences, inference_for_stage(ir, stage));
    infer_annotations(planner->isl, ir, planner->body, planner->assumptions, inferences, false);

    Page page = {ir, g_string_new(NULL), NULL, inferences, explainer};
    g_string_append_printf(page.text, "kernel %s (%s:%d)\n", plan->kernel->name, plan->kernel->at.file,
                           plan->kernel->at.line);
    put_requirements(&page, plan->entry);
    put_findings(&page, plan->findings);
    FOR_EACH (Space, space, planner->spaces) {
        put_heading(&page, ir_format(ir, "space, line %d", space->at.line));
        put_lines(&page, "declared", space->annotations);
        put_findings(&page, space->findings);
    }
    FOR_EACH_STMT (stmt, plan->control) {
        if (stmt->kind == STMT_STAGE)
            put_stage(&page, stmt->stage);
        else if (stmt_is_loop(stmt) && stmt_contains(stmt, STMT_STAGE))
            put_control_loop(&page, stmt);
    }
    return ir_own_string(ir, page.text);
}
