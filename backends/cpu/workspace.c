/* The arrays that the generator gives a tile, which are too large for a thread's stack. */
#include "backends/cpu/workspace.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/fusion.h"
#include "backends/common/locals.h"
#include "backends/common/views.h"

/* Half of the least second-level cache that is still common. */
enum { LINE_BYTES = 64, FUSED_TILE_BYTES = 384 << 10 };

/* The vectoriser takes any two local arrays to overlap. */
static Expr *as_distinct(Expr *expr, void *arrays)
{
    const Array *array = expr->kind == EXPR_ACCESS ? expr->layout->array : NULL;
    if (!array || !array->local || !array->base || array->base->kind != EXPR_VARIABLE)
        return expr;
    Array *distinct = g_hash_table_lookup(arrays, array->base->variable);
    if (!distinct)
        return expr;
    Place place = place_of(expr);
    place.array = distinct;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static Expr *whole_lines(Expr *bytes)
{
    Expr *line = expr_index(bytes->type->ir, LINE_BYTES);
    return expr_multiply(expr_binary(OP_FLOOR_DIVIDE, expr_plus(bytes, LINE_BYTES - 1), line), line);
}

static Expr *workspace_call(Workspace workspace, Expr *bytes)
{
    Ir *ir = bytes->type->ir;
    Expr *arguments[] = {expr_integer(type_integer(ir, sizeof(int), true), workspace), bytes};
    return expr_call(type_pointer(ir), "ae_cpu_workspace", 2, arguments);
}

Expr *batch_workspace(Expr *bytes, Expr **allowed)
{
    (void)allowed;
    return workspace_call(WORKSPACE_BATCH, bytes);
}

void move_to_workspace(Ir *ir, Stmt *block, Workspace workspace)
{
    Stmt *scalars = stmt_block(ir), *pointers = stmt_block(ir), *rest = stmt_block(ir);
    Variable *start = variable_pointer(ir, type_integer(ir, 1, false), "workspace");
    GHashTable *arrays = ir_table(ir);
    Expr *used = expr_index(ir, 0);
    GHashTable *bases = ir_table(ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        if (!declares_array(stmt)) {
            stmt_append(stmt->kind == STMT_DECLARE && stmt_is_empty(rest) ? scalars : rest, stmt);
            continue;
        }
        const Variable *object = stmt->variable;
        Variable *pointer = variable_pointer(ir, object->element, object->name);
        Place place = place_of(expr_element(start->element, expr_variable(start), used));
        stmt_append(pointers, stmt_declare(pointer, expr_address(&place)));
        g_hash_table_insert(arrays, stmt->variable,
                            IR_NEW(ir, Array, .name = object->name, .element = object->element,
                                   .base = expr_variable(pointer), .read = true, .written = true));
        g_hash_table_insert(bases, stmt->variable, expr_variable(pointer));
        used = stmt_let(scalars, ir_format(ir, "%s_end", object->name), expr_add(used, whole_lines(stmt->value)));
    }
    if (stmt_is_empty(pointers))
        return;
    stmt_append(scalars, stmt_declare(start, workspace_call(workspace, used)));
    stmt_extend(scalars, pointers);
    stmt_rewrite(rest, as_distinct, arrays);
    stmt_substitute(rest, bases);
    stmt_extend(scalars, rest);
    *block = *scalars;
}

void move_spread_arrays(Ir *ir, Stmt *code)
{
    FOR_EACH_STMT (block, code) {
        bool has_any = false;
        if (block->kind == STMT_BLOCK)
            FOR_EACH (Stmt, stmt, block->statements)
                has_any |= declares_array(stmt) && stmt->variable->is_spread;
        if (has_any)
            move_to_workspace(ir, block, WORKSPACE_SPREAD);
    }
}

/* What the tile's arrays take for each of its iterations, halos aside. */
static int64_t bytes_of_iteration(Ir *ir, const Stage *stage)
{
    enum { EXTENT = 1024 };
    const Stmt *tile = ((const Version *)stage->versions->pdata[0])->tile;
    GHashTable *values = ir_table(ir);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, tile))
        if (variable->type == type_index(ir))
            g_hash_table_insert(values, variable, expr_index(ir, 0));
    int64_t iterations = 1, bytes = 0;
    for (int axis = 0; axis < stage->rank; axis++, iterations *= EXTENT)
        g_hash_table_insert(values, stage->axes[axis].tile_end, expr_index(ir, EXTENT));
    FOR_EACH (Stmt, stmt, tile->statements) {
        const Expr *size = declares_array(stmt) ? expr_substitute(stmt->value, values) : NULL;
        bytes += size && size->kind == EXPR_INTEGER ? size->integer : 0;
    }
    return MAX(bytes / iterations, 1);
}

/* Of the first part, on both sides together. */
static int halo_along(Ir *ir, const Stage *stage, int index)
{
    enum { ASSUMED_HALO = 8 };
    const Axis *part = &((const Stage *)stage->parts->pdata[0])->axes[index], *own = &stage->axes[index];
    Expr *excess = expr_subtract(expr_subtract(expr_variable(part->tile_end), expr_variable(part->tile_first)),
                                 expr_subtract(expr_variable(own->tile_end), expr_variable(own->tile_first)));
    GHashTable *widest = widest_parts(ir, ((const Version *)stage->versions->pdata[0])->tile);
    excess = expr_collected(expr_substitute(excess, widest));
    return excess->kind == EXPR_INTEGER ? (int)excess->integer : ASSUMED_HALO;
}

/* Long rows suit main memory, and many rows make light of the halo. With none, one row stays in the first cache. */
void fit_fused_tile(Ir *ir, const Stage *stage, int *largest)
{
    enum { FEWEST_ROWS = 16, MOST_ROWS = 64, ROWS_FOR_A_HALO = 5, PLANES = 12, SHORTEST_ROW = 128, LONGEST_ROW = 4096 };
    int iterations = (int)(FUSED_TILE_BYTES / bytes_of_iteration(ir, stage)), inner = stage->rank - 1;
    int rows = inner ? CLAMP(ROWS_FOR_A_HALO * halo_along(ir, stage, inner - 1), FEWEST_ROWS, MOST_ROWS) : FEWEST_ROWS;
    for (int axis = 0; axis < inner - 1; axis++)
        iterations /= largest[axis] = axis == inner - 2 ? PLANES : 1;
    largest[inner] = CLAMP(iterations / rows / SHORTEST_ROW * SHORTEST_ROW, SHORTEST_ROW, LONGEST_ROW);
    if (inner)
        largest[inner - 1] = halo_along(ir, stage, inner - 1) ? CLAMP(iterations / largest[inner], rows, MOST_ROWS) : 1;
}
