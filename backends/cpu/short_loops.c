/* Unrolls loops over the members of an element, in scalar code. */
#include "backends/cpu/short_loops.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_order.h"
#include "backends/common/vector_tidy.h"

enum { MOST_MEMBERS = 4 };

/* The store along the members that is all of the loop's effect, or NULL. */
static const Stmt *sole_store(const Stmt *loop)
{
    if (!is_free_loop(loop) || loop->loads_ahead || loop->value->kind != EXPR_INTEGER ||
        loop->limit->kind != EXPR_INTEGER || loop->limit->integer > loop->value->integer + MOST_MEMBERS)
        return NULL;
    const Stmt *store = NULL;
    FOR_EACH (Stmt, stmt, loop->body->statements) {
        if (store || (stmt->kind != STMT_DECLARE && !vector_stored(stmt)))
            return NULL;
        store = vector_stored(stmt) ? stmt : NULL;
    }
    const Expr *step = store ? access_step(store->target, loop->variable) : NULL;
    return step && expr_is_integer(step, store->target->type->bytes) &&
                   !expr_uses_any(store->target, stmt_changed(step->type->ir, loop->body))
               ? store
               : NULL;
}

bool load_members_first(Ir *ir, Stmt *code)
{
    bool found = false;
    FOR_EACH_STMT (loop, code) {
        if (loop->kind != STMT_FOR || !sole_store(loop))
            continue;
        Stmt *unrolled = stmt_block(ir), *stores = stmt_block(ir);
        for (int64_t turn = loop->value->integer; turn < loop->limit->integer; turn++) {
            Stmt *copy = stmt_copy(ir, loop->body);
            stmt_replace(copy, loop->variable, expr_index(ir, turn));
            Stmt *store = g_ptr_array_steal_index(copy->statements, copy->statements->len - 1);
            stmt_extend(unrolled, copy);
            stmt_append(stores, stmt_assign(store->target, stmt_let(unrolled, "member", store->value)));
        }
        stmt_extend(unrolled, stores);
        *loop = *unrolled;
        found = true;
    }
    return found;
}
