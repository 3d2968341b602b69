/* Gives the lanes of a loop partial results of their own, and merges them after it. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_narrow.h"
#include "backends/common/vector_widen.h"

/* `merge`, from `partials` into `totals`, which are lists of Variable. */
static Stmt *merged(const Blocking *blocking, const GPtrArray *totals, const GPtrArray *partials, bool in_lanes)
{
    const Reductions *reductions = blocking->reductions;
    GHashTable *values = ir_table(blocking->ir);
    for (guint i = 0; i < totals->len; i++) {
        g_hash_table_insert(values, reductions->totals->pdata[i], expr_variable(totals->pdata[i]));
        g_hash_table_insert(values, reductions->partials->pdata[i], expr_variable(partials->pdata[i]));
    }
    Stmt *merge = stmt_copy(blocking->ir, reductions->merge);
    if (!in_lanes) {
        stmt_substitute(merge, values);
        return merge;
    }
    merge = vectorize(blocking->ir, merge, &(Lanes){.spread = values});
    /* Narrow partials are extremes, which always fit. */
    if (blocking->widest <= 2)
        narrow_lanes(blocking->ir, blocking->costs.unit, blocking->widest, merge);
    return merge;
}

/* Each step merges every lane with the one at a power of two from it, so the first ends up with the whole. */
static void merge_by_halves(const Blocking *blocking, Stmt *into)
{
    int lanes = blocking->costs.lanes;
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        GPtrArray *partners = ir_list(blocking->ir);
        FOR_EACH (Variable, share, blocking->shares[0]) {
            Expr *operands[2 + lanes];
            operands[0] = operands[1] = expr_variable(share);
            for (int lane = 0; lane < lanes; lane++)
                operands[2 + lane] = expr_index(blocking->ir, lane ^ distance);
            Expr *partner = vector_call(VECTOR_SHUFFLE, share->type, 2 + lanes, operands);
            g_ptr_array_add(partners, stmt_let(into, share->name, partner)->variable);
        }
        stmt_extend(into, merged(blocking, blocking->shares[0], partners, true));
    }
}

static void merge_lane(const Blocking *blocking, Expr *lane, Stmt *into)
{
    GPtrArray *scalars = ir_list(blocking->ir);
    FOR_EACH (Variable, share, blocking->shares[0]) {
        Expr *value = vector_call(VECTOR_EXTRACT, share->type->lane, 2, (Expr *[]){expr_variable(share), lane});
        g_ptr_array_add(scalars, stmt_let(into, share->name, value)->variable);
    }
    stmt_extend(into, merged(blocking, blocking->reductions->partials, scalars, false));
}

static void merge_lanes(const Blocking *blocking, Stmt *into)
{
    Ir *ir = blocking->ir;
    for (int copy = 1; copy < blocking->vectors; copy++)
        stmt_extend(into, merged(blocking, blocking->shares[0], blocking->shares[copy], true));
    bool has_masks = false;
    FOR_EACH (Variable, share, blocking->shares[0])
        has_masks |= share->type->kind == TYPE_BOOL;
    if (has_masks) {
        Variable *lane = variable_new(type_index(ir), "lane");
        Stmt *loop = stmt_append(into, stmt_for(lane, expr_index(ir, 0), expr_index(ir, blocking->costs.lanes), NULL));
        merge_lane(blocking, expr_variable(lane), loop->body);
    } else {
        merge_by_halves(blocking, into);
        merge_lane(blocking, expr_index(ir, 0), into);
    }
}

static void merge_packed_sums(const Blocking *blocking, Stmt *into)
{
    const GPtrArray *partials = blocking->reductions->partials;
    for (int copy = 0; copy < blocking->vectors; copy++)
        for (guint i = 0; i < partials->len; i++) {
            Expr *partial = expr_variable(partials->pdata[i]), *sums = expr_variable(blocking->shares[copy]->pdata[i]);
            stmt_append(into,
                        stmt_assign(partial, expr_add(partial, vector_call(VECTOR_TOTAL, partial->type, 1, &sums))));
        }
}

Stmt *with_shares(const Blocking *blocking, Stmt *code)
{
    Ir *ir = blocking->ir;
    Stmt *into = stmt_block(ir);
    Expr *shape[] = {expr_index(ir, blocking->costs.lanes), expr_index(ir, blocking->mask_bytes)};
    if (blocking->costs.lanes > 1)
        stmt_append(into, stmt_evaluate(vector_call(VECTOR_SHAPE, type_void(ir), 2, shape)));
    const GPtrArray *partials = blocking->reductions ? blocking->reductions->partials : NULL;
    for (int copy = 0; partials && copy < blocking->vectors; copy++)
        for (guint i = 0; i < partials->len; i++) {
            Variable *share = blocking->shares[copy]->pdata[i];
            stmt_append(into,
                        stmt_declare(share, blocking->unpacked ? vector_zero(share->type->lane)
                                                               : vector_splat(expr_variable(partials->pdata[i]))));
        }
    stmt_extend(into, stmt_as_block(ir, code));
    if (!partials)
        return into;

    guint first = into->statements->len;
    (blocking->unpacked ? merge_packed_sums : merge_lanes)(blocking, into);
    ((Stmt *)into->statements->pdata[first])->reason = "Merge the lanes' partial results";
    return into;
}
