/* Vectorises the tile of a fused stage, one nest after another. */
#include "backends/common/vector_parts.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/plan/fusion.h"

VectorTile vectorize_parts(Vectorizer *vectorizer, Ir *ir, const Stage *stage, const Version *version,
                           const VectorUnit *unit, Expr *streaming)
{
    if (!stage->parts)
        return vectorizer(ir, stage, version, unit, streaming);
    VectorTile whole = {.code = stmt_duplicate(ir, version->tile), .lanes = 1, .notes = ir_list(ir)};
    for (guint i = 0; i < stage->parts->len; i++) {
        Stage part = *(const Stage *)stage->parts->pdata[i];
        part.reductions = stage->reductions;
        Stmt *nest = tile_of_part(stage, whole.code, i);
        VectorTile tile = vectorizer(ir, &part, &(Version){version->when, version->name, nest}, unit, streaming);
        *nest = *stmt_as_block(ir, tile.code);
        whole.lanes = MAX(whole.lanes, tile.lanes);
        for (int axis = 0; axis < stage->rank; axis++)
            whole.multiples[axis] = MAX(whole.multiples[axis], tile.multiples[axis]);
        FOR_EACH (char, note, tile.notes)
            add_text(whole.notes, note);
    }
    return whole;
}
