/* What a recurrence does only in its last row or column, so that no more than that has to reach the host. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"

static Expr *last_along(const Stage *stage, int axis)
{
    return expr_plus(stage->draft->band[axis]->stmt->limit, -1);
}

static bool implies_last(const Stage *stage, int axis, const Expr *condition)
{
    Expr *const *operands = condition->operands;
    if (expr_is_binary(condition, OP_AND))
        return implies_last(stage, axis, operands[0]) || implies_last(stage, axis, operands[1]);
    return expr_is_binary(condition, OP_EQUAL) &&
           expr_is_variable(operands[0], axis ? stage->recurrence->column : stage->recurrence->row) &&
           expr_is_integer(expr_collected(expr_subtract(operands[1], last_along(stage, axis))), 0);
}

static bool runs_only_last(const Stage *stage, int axis, const Stmt *stmt)
{
    return stmt->kind == STMT_IF && stmt_is_empty(stmt->otherwise) && implies_last(stage, axis, stmt->value);
}

bool leaves_only_last(const Wavefront *wavefront, int axis, const Variable *carried)
{
    const Stmt *part = axis ? wavefront->recurrence->leave_column : wavefront->recurrence->leave_row;
    FOR_EACH (Stmt, stmt, part->statements)
        if (stmt_reads(stmt, carried) && !runs_only_last(wavefront->stage, axis, stmt))
            return false;
    return true;
}

/* Whether it does nothing but store in the last row, what it has not loaded from memory that changes. */
static bool stores_last_row(Ir *ir, const Stage *stage, const Stmt *stmt)
{
    if (!runs_only_last(stage, 0, stmt) || stmt_assigned_variables(ir, stmt)->len)
        return false;
    FOR_EACH_STMT (inner, stmt)
        FOR_EACH_SLOT (slot, inner)
            FOR_EACH_PART (part, *slot)
                if (part->kind == EXPR_ACCESS && !(slot == &inner->target && part == *slot) &&
                    (!part->layout->array || part->layout->array->written))
                    return false;
    return true;
}

static bool share_a_stored_array(const Stmt *stores, const Stmt *other)
{
    FOR_EACH_STMT (store, stores)
        FOR_EACH_EXPR (access, other)
            if (store->target && store->target->kind == EXPR_ACCESS && access->kind == EXPR_ACCESS &&
                access->layout->array == store->target->layout->array)
                return true;
    return false;
}

static bool is_carried(const Recurrence *recurrence, const Variable *variable)
{
    for (int axis = 0; axis < 2; axis++)
        FOR_EACH (Carried, carried, axis ? recurrence->across : recurrence->down)
            if (carried->value == variable)
                return true;
    return false;
}

/* Appends to `cell` the copies, which pass down, of the cell's values that `stores` uses; and makes it use those. */
static void keep_operands(Ir *ir, const Stage *stage, Recurrence *late, Stmt *cell, Stmt *stores)
{
    GHashTable *own = stmt_changed(ir, stage->recurrence->cell);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, stores)) {
        if (!g_hash_table_contains(own, variable) && !is_carried(stage->recurrence, variable))
            continue;
        Expr *kept = expr_variable(variable_new(variable->type, ir_format(ir, "%s_kept", variable->name)));
        g_ptr_array_add(late->down, IR_NEW(ir, Carried, kept->variable, NULL));
        stmt_append(late->enter_column, stmt_assign(kept, expr_convert(kept->type, expr_index(ir, 0))));
        stmt_append(cell, stmt_assign(kept, expr_variable(variable)));
        stmt_replace(stores, variable, kept);
    }
}

const Recurrence *with_last_row_stored_late(Ir *ir, const Stage *stage)
{
    const Recurrence *recurrence = stage->recurrence;
    Recurrence *late = ir_copy(ir, recurrence, sizeof *late);
    late->down = ir_list(ir);
    g_ptr_array_extend(late->down, recurrence->down, NULL, NULL);
    late->enter_column = stmt_duplicate(ir, recurrence->enter_column);
    late->cell = stmt_block(ir);
    late->leave_column = stmt_block(ir);
    FOR_EACH (Stmt, stmt, recurrence->cell->statements) {
        if (!stores_last_row(ir, stage, stmt)) {
            stmt_append(late->cell, stmt);
            continue;
        }
        Stmt *stores = stmt_append(late->leave_column, stmt_duplicate(ir, stmt));
        keep_operands(ir, stage, late, late->cell, stores);
        stmt_replace(stores, recurrence->row, last_along(stage, 0));
    }
    if (stmt_is_empty(late->leave_column) || share_a_stored_array(late->leave_column, late->cell))
        return recurrence;
    stmt_extend(late->leave_column, recurrence->leave_column);
    return late;
}
