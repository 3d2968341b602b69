/* Probes a stage's space and regions, and marks the findings in the trace. */
#include "runtime/core/record.h"
#include "runtime/core/timeline.h"

#include <aecute/survey.h>

#include <math.h>

enum { SAMPLES = AE_SURVEY_SIDE * AE_SURVEY_SIDE, EVENTS_OF_A_LAUNCH = 60000 };

static void write_nothing(FILE *file, const void *unused)
{
    (void)unused;
    fputs("{}", file);
}

void ae_survey_begin(AeSurvey *survey, AeLaunch *launch, const AeBand *band, float *largest)
{
    float iterations = (float)ae_band_iterations(band), before;
    __atomic_load(largest, &before, __ATOMIC_RELAXED);
    survey->band = NULL;
    launch->surveying = launch->tracing;
    if (!launch->tracing || iterations <= 1.5 * before)
        return;
    __atomic_store(largest, &iterations, __ATOMIC_RELAXED);
    *survey = (AeSurvey){.launch = launch, .band = band, .probe = -1};
    for (int axis = 0; axis < AE_MAX_AXES; axis++)
        launch->tile_size[axis] = 0;
    ae_timeline_mark("survey begins", write_nothing, NULL, EVENTS_OF_A_LAUNCH);
}

/* The samples lie in a grid over the first two axes, and in the middle of any others. */
static AeTile sample_at(const AeBand *band, int sample)
{
    AeTile box = {0};
    for (int axis = 0; axis < band->rank; axis++) {
        int step = axis == 0 ? sample / AE_SURVEY_SIDE : axis == 1 ? sample % AE_SURVEY_SIDE : AE_SURVEY_SIDE / 2;
        double extent = (double)band->axes[axis].end - (double)band->axes[axis].first;
        box.first[axis] = band->axes[axis].first + (ae_index)((step + 0.5) / AE_SURVEY_SIDE * extent);
        box.end[axis] = box.first[axis] + 1;
    }
    return box;
}

/* The sample inside the space that is nearest to its centre of mass. */
static int central_sample(const AeSurvey *survey)
{
    int count = 0, rows = 0, columns = 0, best = 0;
    for (int i = 0; i < SAMPLES; i++)
        if (survey->inside[i]) {
            count++;
            rows += i / AE_SURVEY_SIDE;
            columns += i % AE_SURVEY_SIDE;
        }
    double nearest = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        int row = i / AE_SURVEY_SIDE, column = i % AE_SURVEY_SIDE;
        double distance = hypot(row * count - rows, column * count - columns);
        if (survey->inside[i] && distance < nearest) {
            nearest = distance;
            best = i;
        }
    }
    return best;
}

static AeTile tile_around(const AeSurvey *survey, const AeTile *iteration)
{
    AeTile tile = {0};
    for (int axis = 0; axis < survey->band->rank; axis++) {
        const AeAxis *whole = &survey->band->axes[axis];
        ae_index size = survey->launch->tile_size[axis] ? survey->launch->tile_size[axis] : whole->end - whole->first;
        tile.first[axis] = whole->first + (iteration->first[axis] - whole->first) / size * size;
        tile.end[axis] = tile.first[axis] + ae_min(size, whole->end - tile.first[axis]);
    }
    return tile;
}

bool ae_survey_next(AeSurvey *survey, AeTile *box)
{
    if (!survey->band || ++survey->probe > SAMPLES + 1)
        return false;
    survey->sampling = survey->probe < SAMPLES;
    if (survey->sampling)
        *box = sample_at(survey->band, survey->probe);
    else if (survey->probe == SAMPLES)
        *box = survey->iteration = sample_at(survey->band, central_sample(survey));
    else
        *box = survey->tile = tile_around(survey, &survey->iteration);
    return true;
}

void ae_survey_region(AeSurvey *survey, int region, int array, int dimension, ae_index first, ae_index last)
{
    if (region >= AE_SURVEY_REGIONS)
        return;
    survey->region_count = region + 1;
    survey->regions[region].array = array;
    survey->regions[region].first[survey->probe - SAMPLES][dimension] = first;
    survey->regions[region].last[survey->probe - SAMPLES][dimension] = last;
}

typedef struct {
    const AeSurvey *survey;
    const AeArray *arrays;
    const char *const *facts;
} Findings;

static void write_field(FILE *file, const char *name, const ae_index *values, int count)
{
    fprintf(file, ", \"%s\": ", name);
    ae_json_integers(file, values, count);
}

/* Each box is a list of [first, last], clipped to the array's. */
static void write_region(FILE *file, const AeSurveyedRegion *region, const AeArray *array)
{
    static const char *const names[] = {"iteration", "tile", "array"};
    for (int box = 0; box < 3; box++) {
        fprintf(file, "%s\"%s\": [", box ? ", " : "{", names[box]);
        for (int d = 0; d < array->rank; d++) {
            AeDimension whole = array->dimensions[d];
            ae_index first = box < 2 ? ae_max(region->first[box][d], whole.first) : whole.first;
            ae_index last = box < 2 ? ae_min(region->last[box][d], whole.last) : whole.last;
            fprintf(file, "%s[%lld, %lld]", d ? ", " : "", first, last);
        }
        fputc(']', file);
    }
    fputc('}', file);
}

static void write_findings(FILE *file, const void *context)
{
    const Findings *findings = context;
    const AeSurvey *survey = findings->survey;
    const AeKernel *kernel = survey->launch->record->kernel;
    int rank = survey->band->rank;
    fputs("{\"kernel\": ", file);
    ae_json_string(file, kernel->name);
    fputs(", \"file\": ", file);
    ae_json_string(file, kernel->file);
    fputs(", \"facts\": [", file);
    for (const char *const *fact = findings->facts; *fact; fact++) {
        fputs(fact > findings->facts ? ", " : "", file);
        ae_json_string(file, *fact);
    }
    fputs("], \"axes\": [", file);
    for (const AeAxis *axis = survey->band->axes; axis < survey->band->axes + rank; axis++)
        fprintf(file, "%s{\"first\": %lld, \"end\": %lld, \"carries\": %s}", axis > survey->band->axes ? ", " : "",
                axis->first, axis->end, axis->carries ? "true" : "false");
    fputs("], \"inside\": \"", file);
    for (int i = 0; i < SAMPLES; i++)
        fputc('0' + survey->inside[i], file);
    fputc('"', file);
    write_field(file, "tile_size", survey->launch->tile_size, rank);
    write_field(file, "iteration", survey->iteration.first, rank);
    write_field(file, "tile_first", survey->tile.first, rank);
    write_field(file, "tile_end", survey->tile.end, rank);
    fputs(", \"regions\": [", file);
    for (int i = 0; i < survey->region_count; i++) {
        fputs(i ? ", " : "", file);
        write_region(file, &survey->regions[i], &findings->arrays[survey->regions[i].array]);
    }
    fputs("]}", file);
}

void ae_survey_end(AeSurvey *survey, const AeArray *arrays, const char *const *facts)
{
    if (survey->band)
        ae_timeline_mark("survey", write_findings, &(Findings){survey, arrays, facts}, 0);
}
