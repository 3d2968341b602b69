/* Places the PPE's waits for queued launches. */
#include "backends/cell/settling.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/plan/weights.h"
#include "backends/common/locals.h"

static const char settle[] = "ae_cell_settle";

static Stmt *stmt_settle(Ir *ir)
{
    return stmt_evaluate(expr_call(type_void(ir), settle, 0, NULL));
}

/* Whether its address can be computed ahead of the statement, whatever that evaluates. */
static bool has_plain_address(const Expr *access)
{
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]))
            return false;
    return true;
}

static Stmt *stmt_touch(Ir *ir, const Expr *access, bool writes)
{
    Place place = place_of(access);
    Expr *operands[] = {expr_speculated(expr_address(&place)), expr_index(ir, access->type->bytes),
                        expr_bool(ir, writes)};
    return stmt_evaluate(expr_call(type_void(ir), "ae_cell_touch", 3, operands));
}

/* Appends what must come before the statement's own expressions. Returns whether there is anything. */
static bool add_waits(Ir *ir, Stmt *block, const Stmt *stmt)
{
    guint before = block->statements->len;
    FOR_EACH_SLOT (slot, stmt)
        FOR_EACH_PART (part, *slot) {
            if (part->kind != EXPR_ACCESS)
                continue;
            if (stmt_is_loop(stmt) || !has_plain_address(part)) {
                stmt_append(block, stmt_settle(ir));
                return true;
            }
            stmt_append(block, stmt_touch(ir, part, part == stmt->target));
        }
    return block->statements->len > before;
}

static bool uses_memory(const Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if (expr->kind == EXPR_ACCESS)
            return true;
    return false;
}

/* The guard reads tables of rows, and weights read the bounds of loops. */
static bool is_launched_from_memory(Ir *ir, const Stage *stage)
{
    if (stage->obstacle)
        return false;
    FOR_EACH (Array, array, stage->arrays)
        if (array->table)
            return true;
    return iteration_weight(ir, stage, variable_new(type_index(ir), "iteration"));
}

static bool has_arrays(const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if (declares_array(stmt))
            return true;
    return false;
}

static void settle_in(Ir *ir, Stmt *block, bool settles_at_end)
{
    settles_at_end |= has_arrays(block) && stmt_contains(block, STMT_STAGE);
    GPtrArray *statements = block->statements;
    block->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        bool is_leaf = stmt->kind == STMT_STAGE || (stmt_is_loop(stmt) && !stmt_contains(stmt, STMT_STAGE));
        if (!is_leaf) {
            bool waits = add_waits(ir, block, stmt);
            FOR_EACH_BLOCK (inner, stmt)
                settle_in(ir, inner, waits && stmt_is_loop(stmt));
        } else if (stmt->kind == STMT_STAGE ? is_launched_from_memory(ir, stmt->stage) : uses_memory(stmt)) {
            stmt_append(block, stmt_settle(ir));
        }
        stmt_append(block, stmt);
    }
    if (settles_at_end)
        stmt_append(block, stmt_settle(ir));
}

static Stmt *settled_copy(Ir *ir, const Stmt *code)
{
    Stmt *copy = code ? stmt_as_block(ir, stmt_duplicate(ir, code)) : NULL;
    if (copy)
        settle_in(ir, copy, false);
    return copy;
}

void insert_settling(Ir *ir, const Plan *plan)
{
    settle_in(ir, plan->control, true);
    FOR_EACH (Stage, stage, plan->stages) {
        Stmt *original = stmt_block(ir);
        stmt_append(original, stmt_settle(ir));
        stmt_extend(original, stmt_as_block(ir, stage->original));
        stage->original = original;
        if (stage->obstacle)
            continue;
        stage->setup = settled_copy(ir, stage->setup);
        stage->inspect = settled_copy(ir, stage->inspect);
        stage->finish = settled_copy(ir, stage->finish);
        if (has_arrays(stage->setup))
            stmt_append(stage->finish, stmt_settle(ir));
        stage->reductions->before = settled_copy(ir, stage->reductions->before);
        stage->reductions->after = settled_copy(ir, stage->reductions->after);
    }
}

static bool is_settling(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_EVALUATE && stmt->value->kind == EXPR_CALL && g_str_equal(stmt->value->function, settle);
}

Stmt *unsettled_original(Ir *ir, const Stage *stage)
{
    Stmt *copy = stmt_duplicate(ir, stage->original);
    stmt_remove(copy, is_settling, NULL);
    return copy;
}
