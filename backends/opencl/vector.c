/* The shape `vector`: a work-item runs a tile with the shared vectoriser's code. */
#include "aecute/ir/walk.h"
#include "backends/common/batch.h"
#include "backends/common/vector_parts.h"
#include "backends/common/wavefront.h"
#include "backends/opencl/device_stage.h"

enum { RECURRENCE_BUFFER_BYTES = 80 << 10 };

static const VectorUnit units[] = {
    [FORM_WIDE_VECTORS] = {"64-byte vectors", ISA_OPENCL, .bytes = 64, .registers = 32, .max_copies = 16,
                           .max_nodes = 256},
    [FORM_VECTORS] = {"32-byte vectors", ISA_OPENCL, .bytes = 32, .registers = 16, .max_copies = 8, .max_nodes = 160},
};

/* One launch serves either unit. */
static void note_choices(DeviceVersion *version, const VectorTile *vectors)
{
    if (!version->notes->len)
        version->notes = vectors->notes;
    version->lanes = MAX(version->lanes, vectors->lanes);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        version->multiples[axis] = MAX(version->multiples[axis], vectors->multiples[axis]);
        version->largest[axis] = MAX(version->largest[axis], vectors->largest[axis]);
    }
}

static Expr *batch_memory(Expr *bytes, Expr **allowed)
{
    Ir *ir = bytes->type->ir;
    *allowed =
        expr_and(*allowed, expr_binary(OP_LESS_EQUAL, bytes, expr_call(bytes->type, "ae_staging_room", 0, NULL)));
    return local_memory(ir);
}

static void try_as_batch(const DeviceStage *stage, DeviceVersion *version, Stmt *tile, const VectorUnit *unit,
                         VectorTile *vectors)
{
    vectorize_batch(stage->ir, stage->stage, &(Version){.tile = tile}, unit, batch_memory, vectors);
    FOR_EACH_STMT (stmt, vectors->code)
        if (stmt->kind == STMT_DECLARE && stmt->value && is_local_memory(stmt->value)) {
            stmt_replace(vectors->code, stmt->variable, stmt->value);
            version->is_batch = true;
        }
}

static Stmt *as_wavefront(DeviceStage *stage, DeviceVersion *version, const VectorUnit *unit)
{
    VectorTile vectors = vectorize_recurrence(stage->ir, stage->stage, unit, RECURRENCE_BUFFER_BYTES);
    note_choices(version, &vectors);
    use_buffers(stage, vectors.code);
    return vectors.code;
}

static Stmt *vectorized(const DeviceStage *stage, DeviceVersion *version, Stmt *tile, const VectorUnit *unit)
{
    Ir *ir = stage->ir;
    Variable *streaming = variable_new(type_bool(ir), "streaming");
    VectorTile vectors =
        vectorize_parts(vectorize_version, ir, stage->stage, &(Version){.tile = tile}, unit, expr_variable(streaming));
    try_as_batch(stage, version, tile, unit, &vectors);
    note_choices(version, &vectors);
    if (!stmt_reads(vectors.code, streaming))
        return vectors.code;
    Stmt *code = stmt_block(ir);
    stmt_append(code, stmt_declare(streaming, expr_call(streaming->type, "ae_streaming", 0, NULL)));
    stmt_append(code, vectors.code);
    stmt_append(code, stmt_if(expr_variable(streaming), device_effect(ir, "ae_fence"), NULL));
    return code;
}

static Stmt *with_private_sums(const DeviceStage *stage, DeviceVersion *version, Stmt *tile, const VectorUnit *unit)
{
    Stmt *atomic = stmt_copy(stage->ir, tile);
    add_atomically(atomic);
    PrivateSums sums = sum_privately(stage, tile);
    stmt_append(sums.start, vectorized(stage, version, tile, unit));
    stmt_extend(sums.start, sums.merge);
    stmt_append(sums.sizes, stmt_if(sums.fit, sums.start, atomic))->reason = "Sum in private copies, if they are small";
    return sums.sizes;
}

Stmt *vector_code(DeviceStage *stage, DeviceVersion *version, Stmt *tile, Form form)
{
    Stmt *code = stage->recurrence                   ? as_wavefront(stage, version, &units[form])
                 : count_summed_arrays(stage->stage) ? with_private_sums(stage, version, tile, &units[form])
                                                     : vectorized(stage, version, tile, &units[form]);
    code = stmt_as_block(stage->ir, code);
    lower_checks(stage, code);
    return guarded(stage, code);
}
