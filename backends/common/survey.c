/* Prints the probes of a stage's space and regions, and what the plan says of them. */
#include "backends/common/survey.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/draft.h"
#include "aecute/plan/explain.h"
#include "aecute/plan/regions.h"

void print_survey_begin(StageSite *site)
{
    print_line(site->printer, "static float ae_largest;");
    print_line(site->printer, "AeSurvey ae_survey;");
    print_line(site->printer, "ae_survey_begin(&ae_survey, &ae_launch, &ae_band, &ae_largest);");
}

/* The band's loops alone, which are entered only within the space. */
static void print_sample(Printer *printer, const Stmt *block, int rank)
{
    const Stmt *loop = block->statements->len == 1 ? block->statements->pdata[0] : NULL;
    if (!rank || !loop || loop->kind != STMT_FOR) {
        print_line(printer, "ae_survey.inside[ae_survey.probe] = 1;");
        return;
    }
    print_variable(printer, loop->variable, c_expr(printer, loop->value));
    print_open(printer, "if (%s < %s)", c_name(printer, loop->variable), c_operand(printer, loop->limit));
    print_sample(printer, loop->body, rank - 1);
    print_close(printer);
}

static void print_regions(StageSite *site, const GPtrArray *regions)
{
    Printer *printer = site->printer;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        guint array = 0;
        g_ptr_array_find(site->stage->arrays, region->array, &array);
        for (int d = 0; d < region->array->rank; d++)
            print_line(printer, "ae_survey_region(&ae_survey, %u, %u, %d, %s, %s);", i, array, d,
                       region->first[d] ? c_expr(printer, region->first[d]) : "-AE_FAR",
                       region->last[d] ? c_expr(printer, region->last[d]) : "AE_FAR");
    }
}

static void print_fact(StageSite *site, const char *key, const char *value)
{
    print_line(site->printer, "    %s, %s,", c_string(site->ir, key), c_string(site->ir, value));
}

static void print_precedence(StageSite *site)
{
    const Planner *planner = site->plan->planner;
    GPtrArray *inferences = ir_list(site->ir);
    Inference *inference = inference_for_stage(site->ir, site->stage);
    g_ptr_array_add(inferences, inference);
    infer_annotations(planner->isl, site->ir, planner->body, planner->assumptions, inferences, false);
    if (!inference->afters)
        return;
    print_fact(site, "counters", inference->counters);
    FOR_EACH (char, predecessor, inference->afters)
        print_fact(site, "after", predecessor);
}

static void print_facts(StageSite *site, const GPtrArray *regions)
{
    const Stage *stage = site->stage;
    print_line(site->printer, "static const char *const ae_facts[] = {");
    print_fact(site, "stage", ir_format(site->ir, "%d", stage->number));
    print_fact(site, "line", ir_format(site->ir, "%d", stage->at.line));
    for (int axis = 0; axis < stage->rank; axis++)
        print_fact(site, "axis", stage->axes[axis].name);
    if (stage->optional)
        print_fact(site, "stands in", "");
    else if (stage->draft)
        print_precedence(site);
    FOR_EACH (Region, region, regions) {
        print_fact(site, "region", region->array->name);
        print_fact(site, "use", !region->written ? "read" : region->read ? "read and written" : "written");
        print_fact(site, "decided by", region->follows_data ? "data" : "counters");
    }
    print_line(site->printer, "    0};");
}

void print_survey_end(StageSite *site)
{
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    GPtrArray *regions = ir_list(site->ir);
    if (!stage->obstacle && stage->arrays->len)
        FOR_EACH (Region, region, stage_regions(site->ir, stage))
            if (region->array->rank && list_has(stage->arrays, region->array))
                g_ptr_array_add(regions, region);

    print_open(printer, "for (AeTile ae_box; ae_survey_next(&ae_survey, &ae_box);)");
    for (int axis = 0; axis < stage->rank; axis++) {
        print_variable(printer, stage->axes[axis].tile_first, ir_format(site->ir, "ae_box.first[%d]", axis));
        print_variable(printer, stage->axes[axis].tile_end, ir_format(site->ir, "ae_box.end[%d]", axis));
    }
    print_open(printer, "if (ae_survey.sampling)");
    const Version *general = stage->versions->pdata[stage->versions->len - 1];
    print_sample(printer, general->tile, stage->rank);
    print_reopen(printer, "else");
    print_regions(site, regions);
    print_close(printer);
    print_close(printer);
    print_facts(site, regions);
    print_line(printer, "ae_survey_end(&ae_survey, ae_arrays, ae_facts);");
}
