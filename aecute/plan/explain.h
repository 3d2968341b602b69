/* A plan in the user's terms. */
#pragma once

#include "aecute/model/inference.h"
#include "aecute/plan/plan.h"

/* An Inference for each stage, in order: for its band, or else for its outermost loop. `count` is 0 if it has none. */
GPtrArray *plan_inferences(Ir *ir, const Plan *plan);
/* Whether the user has put the stage's outermost loop into an AE_SPACE. */
bool stage_is_annotated(const Stage *stage);

/* A back end's own sentences about a stage. */
typedef GPtrArray *StageExplainer(Ir *ir, const Stage *stage);
/* The text of `aecute-gen --explain`. `explainer` may be NULL. */
const char *plan_explain(Ir *ir, const Plan *plan, StageExplainer *explainer);
