#include "aecute/model/proofs.h"
void prove_annotations(isl_ctx *isl, Ir *ir, Stmt *body, const GPtrArray *spaces, const GPtrArray *assumptions,
                       Diagnostics *diagnostics)
{
    (void)isl;
    (void)ir;
    (void)body;
    (void)spaces;
    (void)assumptions;
    (void)diagnostics;
}
