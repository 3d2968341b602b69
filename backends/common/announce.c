/* Has the host's code tell the runtime of each byte that it touches. */
#include "backends/common/announce.h"

#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"

static Expr *announced(Expr *access, const char *function)
{
    Ir *ir = access->type->ir;
    Place place = place_of(access);
    Expr *arguments[] = {expr_address(&place), expr_index(ir, access->type->bytes)};
    return expr_access(access->type, &(Place){.base = expr_call(type_pointer(ir), function, 2, arguments)});
}

static Expr *announce_load(Expr *expr, void *function)
{
    if (expr->kind == EXPR_CALL && g_str_equal(expr->function, "ae_peek")) {
        Expr *address = expr_call(expr->operands[0]->type, function, 2, expr->operands);
        return expr_with_operands(expr, (Expr *[]){address, expr->operands[1]});
    }
    const Expr *base = expr->kind == EXPR_ACCESS ? expr->operands[0] : NULL;
    if (!base || base->kind == EXPR_CALL || (base->kind == EXPR_VARIABLE && base->variable->constants))
        return expr;
    return announced(expr, function);
}

void announce_accesses(Stmt *code, const char *before_load, const char *before_store)
{
    if (!code)
        return;
    stmt_rewrite(code, announce_load, (void *)before_load);
    FOR_EACH_STMT (stmt, code)
        if (stmt->target && stmt->target->kind == EXPR_ACCESS) {
            Expr *call = stmt->target->operands[0];
            Place place = {.base = expr_call(call->type, before_store, call->count, call->operands)};
            stmt->target = expr_access(stmt->target->type, &place);
        }
}
