/* Plans a nest within a tile as a stage of its own, and runs that as one tile. */
#include "backends/common/nested_recurrences.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/plan/nested.h"
#include "backends/common/wavefront.h"

enum { BUFFER_BYTES = 32 << 10, LINE_BYTES = 64 };

static void declare_edges(Ir *ir, const Stage *stage, MemorySource *source, Stmt *sizes, Stmt *block, Expr **allowed)
{
    Expr *used = expr_index(ir, 0), *memory = expr_variable(variable_new(type_pointer(ir), "edges"));
    Stmt *pointers = stmt_block(ir);
    FOR_EACH (Array, array, stage->arrays) {
        if (!array->temporary)
            continue;
        Subscript offset = {used, expr_index(ir, 1), expr_index(ir, 0), LINE_BYTES};
        stmt_append(pointers, stmt_declare(array->base->variable,
                                           expr_address(&(Place){.base = memory, .rank = 1, .subscripts = {offset}})));
        Expr *lines =
            expr_binary(OP_DIVIDE, expr_variable(array->last[0]), expr_index(ir, LINE_BYTES / array->element->bytes));
        used = stmt_let(sizes, "lines", expr_add(used, expr_plus(lines, 1)));
    }
    stmt_append(block,
                stmt_declare(memory->variable, source(expr_multiply(used, expr_index(ir, LINE_BYTES)), allowed)));
    stmt_extend(block, pointers);
}

static Stmt *as_one_tile(Ir *ir, const Nested *nested, const Stmt *code, MemorySource *source, const Stmt *loop)
{
    const Stage *stage = nested->stage;
    Stmt *whole = stmt_block(ir), *run = stmt_block(ir);
    Expr *pays = nested->holds;
    for (const Axis *axis = stage->axes; axis < stage->axes + stage->rank; axis++) {
        Expr *first = expr_variable(axis->first), *end = expr_variable(axis->end);
        pays = expr_and(expr_binary(OP_GREATER_EQUAL, expr_subtract(end, first), expr_index(ir, SHORTEST_NESTED_SIDE)),
                        pays);
        stmt_append(run, stmt_declare(axis->tile_first, first));
        stmt_append(run, stmt_declare(axis->tile_end, end));
    }
    stmt_extend(whole, stage->setup);
    declare_edges(ir, stage, source, whole, run, &pays);
    const Reductions *reductions = stage->reductions;
    stmt_extend(run, reductions->before);
    stmt_extend(run, reductions->start);
    stmt_append(run, (Stmt *)code);
    stmt_extend(run, reductions->merge);
    stmt_extend(run, reductions->after);
    stmt_extend(run, stage->finish);
    stmt_append(whole, stmt_if(pays, run, stmt_copy(ir, loop)));
    return whole;
}

void nest_recurrences(Ir *ir, const Stage *stage, const VectorUnit *unit, MemorySource *source, Stmt *block,
                      VectorTile *tile)
{
    GHashTable *replacements = ir_table(ir);
    FOR_EACH_STMT (loop, block) {
        const Nested *nested = plan_nested_recurrence(ir, stage, block, loop);
        VectorTile inner = nested ? vectorize_recurrence(ir, nested->stage, unit, BUFFER_BYTES) : (VectorTile){0};
        if (inner.lanes <= 1)
            continue;
        g_hash_table_insert(replacements, loop, as_one_tile(ir, nested, inner.code, source, loop));
        tile->lanes = MAX(tile->lanes, inner.lanes);
        g_ptr_array_extend(tile->notes, inner.notes, NULL, NULL);
    }
    FOR_EACH_STMT (loop, block)
        if (g_hash_table_contains(replacements, loop))
            *loop = *(Stmt *)g_hash_table_lookup(replacements, loop);
}
