/* What the generator adds, if it is given -DAECUTE_SURVEY, to a launch: it samples the iteration space and the regions,
 * for aecute-compare's pictures, and marks them in AECUTE_TRACE. */
#ifndef AECUTE_SURVEY_H
#define AECUTE_SURVEY_H

#include <aecute/core.h>

enum { AE_SURVEY_SIDE = 32, AE_SURVEY_REGIONS = 16 };

typedef struct {
    int array;                                            /* its place among the stage's */
    ae_index first[2][AE_MAX_RANK], last[2][AE_MAX_RANK]; /* for the iteration, then for its tile */
} AeSurveyedRegion;

typedef struct {
    const AeLaunch *launch;
    const AeBand *band; /* null if this launch is passed over */
    int probe;          /* the samples come first, then the iteration, then its tile */
    _Bool sampling;
    _Bool inside[AE_SURVEY_SIDE * AE_SURVEY_SIDE];
    AeTile iteration, tile;
    int region_count;
    AeSurveyedRegion regions[AE_SURVEY_REGIONS];
} AeSurvey;

/* Before the tiles run. A launch is surveyed if it is well above the `largest` of the stage so far. */
void ae_survey_begin(AeSurvey *survey, AeLaunch *launch, const AeBand *band, float *largest);
/* After they have run, gives boxes of iterations one by one. While survey->sampling, the caller sets
 * survey->inside[survey->probe] if the box meets the space. Otherwise it gives each dimension of each region. */
_Bool ae_survey_next(AeSurvey *survey, AeTile *box);
void ae_survey_region(AeSurvey *survey, int region, int array, int dimension, ae_index first, ae_index last);
/* `facts` are what the generator knows of the stage: keys and values in turn, and then a null pointer. */
void ae_survey_end(AeSurvey *survey, const AeArray *arrays, const char *const *facts);

#endif
