/* Marks the accesses of a stage's original that go to the host. */
#include "backends/fabric/unplanned.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/single.h"

static bool is_own(const Expr *pointer, GHashTable *declared)
{
    const Variable *variable = pointer->kind == EXPR_VARIABLE ? pointer->variable : NULL;
    return variable &&
           (variable->constants || (variable->storage == STORAGE_OBJECT && g_hash_table_contains(declared, variable)));
}

/* Not if a pointer might lead into the PE's own memory, nor for the padding that a long double must leave alone. */
static bool can_stream(const Stmt *tile, GHashTable *declared)
{
    int own = 0, accessed = 0;
    FOR_EACH_EXPR (expr, tile) {
        own += is_own(expr, declared);
        accessed += expr->kind == EXPR_ACCESS && is_own(expr->operands[0], declared);
        if (expr->kind == EXPR_ACCESS && expr->type->kind != TYPE_INTEGER &&
            expr->type->bytes >= (int)sizeof(long double))
            return false;
    }
    return own == accessed;
}

typedef struct {
    GHashTable *declared;
    const Array *host;
} Marker;

static Expr *mark_access(Expr *expr, void *context)
{
    const Marker *marker = context;
    if (expr->kind != EXPR_ACCESS || is_own(expr->operands[0], marker->declared))
        return expr;
    Place place = place_of(expr);
    place.array = marker->host;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

const Stage *as_one_stream(Ir *ir, const Stage *stage)
{
    Stmt *tile = stmt_duplicate(ir, stage->original);
    Marker marker = {stmt_changed(ir, tile), IR_NEW(ir, Array, .name = "the host's memory")};
    if (stage->optional || !can_stream(tile, marker.declared))
        return stage;
    stmt_rewrite(tile, mark_access, &marker);
    return single_tile(ir, stage, tile);
}

bool is_one_stream(const Stage *stage)
{
    return !stage->draft && !stage->optional && !stage->arrays->len && !stage->rank;
}
