/* A plan in the user's terms. */
#pragma once

#include "aecute/model/inference.h"
#include "aecute/plan/plan.h"

/* To be filled in: for the stage's band, or else for its outermost loop. `count` is 0 if that loop does not count. */
Inference *inference_for_stage(Ir *ir, const Stage *stage);

/* A back end's own sentences about a stage. */
typedef GPtrArray *StageExplainer(Ir *ir, const Stage *stage);
/* The text of `aecute-gen --explain`. `explainer` may be NULL. */
const char *plan_explain(Ir *ir, const Plan *plan, StageExplainer *explainer);
