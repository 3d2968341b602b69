/* Keeps dear loads that do not change in an inner loop. Each lane loads when it first needs to, since the element may
 * not exist otherwise. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

/* Each takes two registers. */
enum { MAX_KEPT = 8 };

typedef struct {
    Ir *ir;
    const VectorUnit *unit;
    const Stmt *loop;
    GHashTable *changed; /* in the loop */
    Stmt *before;        /* ahead of the loop */
    Stmt *here;          /* ahead of the statement at hand */
    int *kept;
} Hoister;

static bool is_dear_and_fixed(const Hoister *hoister, const Expr *expr)
{
    if (vector_op(expr) != VECTOR_LOAD || movement_of(hoister->unit, expr) < MOVE_SHUFFLED ||
        expr_uses_any(expr->operands[1], hoister->changed))
        return false;
    FOR_EACH_STMT (stmt, hoister->loop)
        if (vector_stored(stmt) && reads_what_is_stored(expr->operands[1], vector_stored(stmt)))
            return false;
    return true;
}

static Expr *keep_load(Expr *expr, void *context)
{
    Hoister *hoister = context;
    if (*hoister->kept == MAX_KEPT || !is_dear_and_fixed(hoister, expr))
        return expr;
    ++*hoister->kept;
    Expr *value = stmt_let(hoister->before, "kept", vector_zero(expr->type->lane));
    Expr *lacking = stmt_let(hoister->before, "lacking", vector_all(hoister->ir));
    Expr *mask = expr->operands[0];
    Expr *is_needed = mask_any(mask_and(mask, lacking));
    Stmt *load =
        stmt_append(hoister->here, stmt_if(vector_call(VECTOR_RARELY, is_needed->type, 1, &is_needed), NULL, NULL))
            ->body;
    stmt_append(load, stmt_assign(value, vector_is_all(mask) ? expr : expr_select(mask, expr, value)));
    stmt_append(load, stmt_assign(lacking, expr_and(lacking, expr_not(mask))));
    return value;
}

static void keep_loads_of(Hoister *hoister, Stmt *block)
{
    Stmt *rebuilt = stmt_block(hoister->ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        hoister->here = rebuilt;
        if (!stmt->body && stmt->value)
            stmt->value = expr_rewrite(stmt->value, keep_load, hoister);
        if (stmt->body && vector_op(stmt->value) != VECTOR_RARELY)
            keep_loads_of(hoister, stmt->body);
        if (stmt->otherwise)
            keep_loads_of(hoister, stmt->otherwise);
        stmt_append(rebuilt, stmt);
    }
    block->statements = rebuilt->statements;
}

/* Outer loops come first. */
void keep_fixed_loads(Ir *ir, const VectorUnit *unit, Stmt *code)
{
    int kept = 0;
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        Stmt *rebuilt = stmt_block(ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (stmt_is_loop(stmt))
                keep_loads_of(&(Hoister){ir, unit, stmt, stmt_changed(ir, stmt), rebuilt, NULL, &kept}, stmt->body);
            stmt_append(rebuilt, stmt);
        }
        block->statements = rebuilt->statements;
    }
}
