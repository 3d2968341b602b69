/* Gives the loops of a batch one range for all lanes, and copies ahead what they would gather again and again. */
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "backends/common/batch_parts.h"

/* A loop around the statement in hand. */
typedef struct Around {
    const struct Around *outer;
    const Stmt *loop;
    Expr *first, *end; /* fixed, or NULL */
} Around;

typedef struct {
    Batch *batch;
    const Around *around;
    Expr *reached; /* fixed; NULL where that cannot be said */
} Stager;

static bool differs(const Batch *batch, const Expr *expr)
{
    return expr_uses_any(expr, batch->opened);
}

/* The one loop around whose counter the value follows; NULL if there are none or several. */
static const Around *followed_loop(const Stager *stager, Expr *value)
{
    const Around *followed = NULL;
    for (const Around *around = stager->around; around; around = around->outer)
        if (expr_uses(value, around->loop->variable)) {
            if (followed)
                return NULL;
            followed = around;
        }
    return followed;
}

/* Loads are left where they are, so that only their subscripts need to be fixed. */
static Expr *without_loads(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_ACCESS && expr->kind != EXPR_CHECKED)
        return expr;
    return expr_call(expr->type, "loaded", expr->count, expr->operands);
}

static Expr *staged(const Stager *stager, Expr *expr)
{
    Batch *batch = stager->batch;
    Expr *value = batch_expanded(batch, expr);
    const Around *followed = followed_loop(stager, value);
    bool widens = expr->kind == EXPR_CONVERT && type_contains(expr->type, expr->operands[0]->type);
    if (!followed || !stager->around->outer || widens || !expr_contains(expr, EXPR_ACCESS) || !differs(batch, value) ||
        expr->type->kind == TYPE_POINTER || expr->type->kind == TYPE_BOOL ||
        !effects_is_stable(batch->effects, value) || expr_uses(value, batch->lane) ||
        !batch_fixed(batch,
                     expr_rewrite(expr_replace(value, followed->loop->variable, followed->first), without_loads, NULL)))
        return NULL;
    Buffer *buffer = NULL;
    FOR_EACH (Buffer, known, batch->buffers)
        if (known->value && expr_equal(known->value, value) && expr_equal(known->reached, stager->reached))
            buffer = known;
    if (!buffer) {
        Expr *end =
            differs(batch, followed->end) ? expr_variable(batch_spread(batch, followed->end)->most) : followed->end;
        buffer = IR_NEW(batch->ir, Buffer, variable_new(type_pointer(batch->ir), "gathered"), expr->type,
                        expr_subtract(end, followed->first), NULL, followed->loop->variable, value, followed->first,
                        followed->end, stager->reached);
        g_ptr_array_add(batch->buffers, buffer);
    }
    return buffer_element(batch, buffer, expr_subtract(expr_variable(buffer->counter), buffer->first));
}

static Stager stager_where(const Stager *stager, Expr *condition)
{
    Stager inner = *stager;
    Expr *fixed = stager->reached ? batch_fixed(stager->batch, condition) : NULL;
    inner.reached = fixed ? expr_and(stager->reached, fixed) : NULL;
    return inner;
}

static Expr *stage_expr(const Stager *stager, Expr *expr)
{
    Expr *copy = stager->reached && stager->around && expr->count ? staged(stager, expr) : NULL;
    if (copy || !expr->count)
        return copy ? copy : expr;
    Expr *operands[expr->count];
    for (int i = 0; i < expr->count; i++) {
        Expr *guard = operand_guard(expr, i);
        Stager inner = guard ? stager_where(stager, guard) : *stager;
        operands[i] = stage_expr(&inner, expr->operands[i]);
    }
    return expr_with_operands(expr, operands);
}

static Expr *reuse_staged(Expr *expr, void *table)
{
    Expr *copy = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(table, expr) : NULL;
    return copy ? copy : expr;
}

/* Macros such as MAX repeat, under a condition, a load that the body makes anyway. */
static void share_staged(const Stager *stager, Stmt *body)
{
    GHashTable *copies = expr_table(stager->batch->ir);
    FOR_EACH (Buffer, buffer, stager->batch->buffers)
        if (buffer->value && stager->reached && expr_equal(buffer->reached, stager->reached))
            g_hash_table_insert(
                copies, buffer->value,
                buffer_element(stager->batch, buffer, expr_subtract(expr_variable(buffer->counter), buffer->first)));
    stmt_rewrite(body, reuse_staged, copies);
}

static void stage_block(const Stager *stager, Stmt *block)
{
    Batch *batch = stager->batch;
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->kind == STMT_FOR) {
            Around around = {stager->around, stmt, batch_fixed(batch, stmt->value), batch_fixed(batch, stmt->limit)};
            Stager inner = stager_where(stager, expr_binary(OP_LESS, stmt->value, stmt->limit));
            inner.around = &around;
            stage_block(&inner, stmt->body);
            share_staged(&inner, stmt->body);
            continue;
        }
        if (stmt->kind == STMT_IF) {
            Stager then = stager_where(stager, stmt->value), otherwise = stager_where(stager, expr_not(stmt->value));
            stage_block(&then, stmt->body);
            stage_block(&otherwise, stmt->otherwise);
        }
        if (stmt->value)
            stmt->value = stage_expr(stager, stmt->value);
    }
}

static Stmt *loop_over(Ir *ir, const Stmt *loop, Expr *first, Expr *end, Stmt *body)
{
    return stmt_copy(ir, stmt_for(loop->variable, first, end, body));
}

/* A variable of the opening that holds how often a loop turns. */
static Expr *turns_of(Batch *batch, Expr *first, Expr *end)
{
    Expr *turns = expr_binary(OP_MAX, expr_subtract(end, first), expr_index(batch->ir, 0));
    FOR_EACH (Stmt, stmt, batch->opening->statements)
        if (stmt->kind == STMT_DECLARE && stmt->value && expr_equal(stmt->value, expr_convert(batch->turn, turns)))
            return expr_variable(stmt->variable);
    batch_spread(batch, turns)->counts_turns = true;
    Expr *named = stmt_let(batch->opening, "turns", expr_convert(batch->turn, turns));
    g_hash_table_add(batch->opened, named->variable);
    return named;
}

/* While all lanes are at work they need no mask, so that part of a loop is a loop of its own. */
static Stmt *evened(Batch *batch, const Stmt *block, bool all_active)
{
    Ir *ir = batch->ir;
    Stmt *even = stmt_block(ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        Expr *end = stmt->kind == STMT_FOR ? batch_fixed(batch, stmt->limit) : NULL;
        if (!end || !differs(batch, end)) {
            Stmt *copy = stmt_append(even, ir_copy(ir, stmt, sizeof *stmt));
            copy->parallel = false;
            copy->limit = end ? end : stmt->limit;
            copy->body = stmt->body ? evened(batch, stmt->body, all_active && stmt->kind == STMT_FOR) : NULL;
            copy->otherwise = stmt->otherwise ? evened(batch, stmt->otherwise, false) : NULL;
            continue;
        }
        const Spread *spread = batch_spread(batch, end);
        Expr *least = expr_variable(spread->least), *first = stmt->value;
        if (all_active) {
            stmt_append(even, loop_over(ir, stmt, first, least, evened(batch, stmt->body, true)));
            first = expr_binary(OP_MAX, first, least);
        }
        Expr *turn = expr_subtract(expr_variable(stmt->variable), stmt->value);
        Expr *is_active = expr_binary(OP_LESS, expr_convert(batch->turn, turn), turns_of(batch, stmt->value, end));
        stmt_append(even, loop_over(ir, stmt, first, expr_variable(spread->most),
                                    stmt_if(is_active, evened(batch, stmt->body, false), NULL)));
    }
    return even;
}

bool even_out(Batch *batch)
{
    FOR_EACH_STMT (loop, batch->core) {
        if (loop->kind != STMT_FOR)
            continue;
        Expr *first = batch_expanded(batch, loop->value), *end = batch_expanded(batch, loop->limit);
        if (differs(batch, first) || (differs(batch, end) && !(batch_fixed(batch, first) && batch_fixed(batch, end))))
            return false;
        loop->value = first;
    }
    stage_block(&(Stager){batch, NULL, expr_bool(batch->ir, true)}, batch->core);
    batch->ragged = batch->core;
    batch->core = evened(batch, batch->core, true);
    /* The copies have variables of their own. */
    Stmt *all = stmt_block(batch->ir);
    const Stmt *parts[] = {batch->opening, batch->ragged, batch->core, batch->closing};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        stmt_extend(all, parts[i]);
    all = stmt_for(batch->loop->variable, batch->loop->value, batch->loop->limit, all);
    batch->effects = effects_of(batch->ir, all, all);
    g_hash_table_add(batch->effects->changed, batch->lane);
    return true;
}
