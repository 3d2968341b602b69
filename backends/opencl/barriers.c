/* Two accesses need a barrier between them if they have one base, one stores, and different work-items may make them.
 */
#include "backends/opencl/barriers.h"

#include "aecute/ir/walk.h"
#include "backends/opencl/device_stage.h"

typedef struct {
    const Variable *base; /* NULL for any */
    bool stores, alone;
} Use;

Pending pending_new(Ir *ir)
{
    return (Pending){ir, ir_list(ir)};
}

static void add_use(Pending *pending, Use use)
{
    FOR_EACH (Use, known, pending->uses)
        if (known->base == use.base && known->stores == use.stores && known->alone == use.alone)
            return;
    g_ptr_array_add(pending->uses, ir_copy(pending->ir, &use, sizeof use));
}

void pending_join(Pending *pending, const Pending *other)
{
    FOR_EACH (Use, use, other->uses)
        add_use(pending, *use);
}

static void add_access(Pending *pending, const Expr *access, bool stores, bool alone)
{
    const Expr *base = access->operands[0];
    add_use(pending, (Use){base->kind == EXPR_VARIABLE ? base->variable : NULL, stores, alone});
}

static Pending uses_of(Ir *ir, const Stmt *code, bool alone)
{
    Pending found = pending_new(ir);
    FOR_EACH_EXPR (expr, code)
        if (expr->kind == EXPR_ACCESS)
            add_access(&found, expr, false, alone);
    FOR_EACH_STMT (stmt, code)
        if (stored_by(stmt))
            add_access(&found, stored_by(stmt), true, alone);
    return found;
}

void append_barrier(Pending *pending, Stmt *block)
{
    stmt_append(block, device_effect(pending->ir, "ae_barrier"));
    *pending = pending_new(pending->ir);
}

void await_for(Pending *pending, Stmt *block, const Stmt *stmt, bool alone)
{
    FOR_EACH (Use, next, uses_of(pending->ir, stmt, alone).uses)
        FOR_EACH (Use, made, pending->uses)
            if ((next->stores || made->stores) && !(next->alone && made->alone) &&
                (next->base == made->base || !next->base || !made->base)) {
                append_barrier(pending, block);
                return;
            }
}

void note_accesses(Pending *pending, Stmt *block, const Stmt *stmt, bool alone)
{
    await_for(pending, block, stmt, alone);
    Pending own = uses_of(pending->ir, stmt, alone);
    pending_join(pending, &own);
}

static void end_with_barrier(Ir *ir, Stmt *block)
{
    bool has_barrier = false;
    FOR_EACH_STMT (stmt, block)
        has_barrier |= is_device_effect(stmt, "ae_barrier");
    if (has_barrier && !is_device_effect(block->statements->pdata[block->statements->len - 1], "ae_barrier"))
        stmt_append(block, device_effect(ir, "ae_barrier"));
}

void close_branches(Ir *ir, Stmt *code)
{
    FOR_EACH_STMT (stmt, code) {
        if (stmt->kind == STMT_IF)
            FOR_EACH_BLOCK (branch, stmt)
                end_with_barrier(ir, branch);
        if (stmt->kind == STMT_BLOCK && stmt->statements->len == 2 &&
            is_device_effect(stmt->statements->pdata[1], "ae_label"))
            end_with_barrier(ir, stmt->statements->pdata[0]);
    }
}
