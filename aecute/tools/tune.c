/* Builds the program, has its tiles searched, and says how to keep the result. */
#include "aecute/tools/tune.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/movement_text.h"
#include "aecute/tools/suggest.h"
#include "aecute/tools/tile_search.h"
#include "aecute/tools/tool.h"
#include "frontend/frontend.h"

#include <string.h>

/* The build has shown any errors already. */
static GPtrArray *plans_of(const Trial *trial)
{
    Ir *ir = trial->ir;
    FloatMode mode;
    tool_float_mode(trial->fp, &mode);
    GPtrArray *flags = ir_list(ir), *plans = ir_list(ir);
    command_add_roles(flags, trial->line, ROLE_COMPILE);
    g_ptr_array_add(flags, NULL);
    Diagnostics *diagnostics = diagnostics_new(ir);
    FOR_EACH (Argument, argument, trial->line->arguments) {
        const SourceFile *file =
            argument->role != ROLE_SOURCE
                ? NULL
                : frontend_read(ir, argument->text, (char **)flags->pdata, tool_path(ir, "include"), diagnostics);
        FOR_EACH (Kernel, kernel, file ? file->kernels : ir_list(ir)) {
            Plan *plan = plan_kernel(ir, kernel, mode, diagnostics);
            if (plan)
                g_ptr_array_add(plans, plan);
        }
    }
    return plans;
}

static int line_of_loop(const Plan *plan, int origin)
{
    FOR_EACH_STMT (stmt, plan->kernel->body)
        if (stmt_is_loop(stmt) && stmt->origin == origin)
            return stmt->at.line;
    return plan->kernel->at.line;
}

/* AE_TILE has an extent for each counter of the space, and a stage that is in none needs one declared. */
static const char *annotation_for(Ir *ir, const Plan *plan, const Stage *stage, TileSize size)
{
    int position;
    const Stmt *innermost = written_loop(stage, stage->rank - 1);
    const Space *space = space_of_loop(plan->planner->spaces, innermost, &position);
    if (!space && !band_can_be_declared(stage))
        return ir_format(ir, "  %s:%d: these loops are reordered, so only AECUTE_TILE can set their tiles\n",
                         plan->kernel->at.file, stage->at.line);
    GPtrArray *counters = ir_list(ir);
    for (int axis = 0; axis < stage->rank; axis++)
        g_ptr_array_add(counters, (char *)stage->axes[axis].name);
    size.count = space ? MIN(space->count, MAX_EXTENTS) : stage->rank;
    return ir_format(ir, "  %s:%d: at the top of this loop's body: %sAE_TILE(%s);\n", plan->kernel->at.file,
                     line_of_loop(plan, space ? space->loops[space->count - 1] : innermost->origin),
                     space ? "" : ir_format(ir, "AE_SPACE(%s); ", join_texts(ir, counters, ", ")),
                     tile_size_text(ir, size, ", "));
}

static const char *cost_text(Ir *ir, const Tuned *tuned, double cost)
{
    return tuned->is_modelled ? ir_format(ir, "%s modelled cycles", tool_count(ir, cost)) : tool_duration(ir, cost);
}

static void append_advice(Ir *ir, GString *text, const Tuned *tuned, const GPtrArray *plans)
{
    if (!tuned->best.count) {
        g_string_append_printf(text, "%s: it runs as one tile, so there is nothing to tune\n", tuned->name);
        return;
    }
    g_string_append_printf(text, "%s: %s with tiles of %s", tuned->name, cost_text(ir, tuned, tuned->best_cost),
                           tile_size_text(ir, tuned->best, "x"));
    if (tuned->has_gained)
        g_string_append_printf(text, ", against %s with the usual %s: %.2fx\n", cost_text(ir, tuned, tuned->usual_cost),
                               tile_size_text(ir, tuned->usual, "x"), tuned->usual_cost / tuned->best_cost);
    else
        g_string_append(text, ", the usual ones; no others were clearly better\n");
    GPtrArray *lines = ir_list(ir);
    FOR_EACH (Plan, plan, plans)
        FOR_EACH (Stage, stage, plan->stages)
            if (stage->rank && g_str_equal(plan->kernel->name, tuned->name))
                add_text(lines, annotation_for(ir, plan, stage, tuned->best));
    g_string_append(text, join_texts(ir, lines, ""));
}

static bool print_advice(const Trial *trial, const GPtrArray *results)
{
    Ir *ir = trial->ir;
    const GPtrArray *plans = plans_of(trial);
    g_autoptr(GString) text = g_string_new(NULL);
    GPtrArray *settings = ir_list(ir);
    FOR_EACH (Tuned, tuned, results) {
        append_advice(ir, text, tuned, plans);
        if (tuned->best.count)
            add_text(settings, ir_format(ir, "%s:%s", tuned->name, tile_size_text(ir, tuned->best, "x")));
    }
    if (settings->len)
        g_string_append_printf(text, "Or, with no rebuild:\nAECUTE_TILE=%s\n", join_texts(ir, settings, ","));
    tool_end_progress();
    return tool_print(text->str, text->len);
}

bool tune(Ir *ir, char **words)
{
    const char *target = NULL, *ignored;
    Trial trial = {.ir = ir, .arguments = trial_split_arguments(words)};
    const OwnOption options[] = {{"--tune", &ignored, true},
                                 {"--target", &target, false},
                                 {"--fp", &trial.fp, false},
                                 {"--cc", &trial.compiler, false},
                                 {0}};
    const Backend *backend = NULL;
    if (!(trial.line = command_line_parse(ir, words, options)) || !(backend = tool_backend(target)) ||
        !trial_open(&trial))
        return false;
    /* The usual tiles are those that the source asks for. */
    g_unsetenv("AECUTE_TILE");
    tool_progress("building for %s", backend->name);
    if (!trial_finish_build(&trial, backend->name,
                            trial_start_build(&trial, backend->name, (const char *const[]){NULL})))
        return false;
    const GPtrArray *results = tile_search(&trial, backend->name);
    return results && print_advice(&trial, results);
}
