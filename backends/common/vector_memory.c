/* Replaces memory traffic by variables, with what the stage's overlap test has made certain. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"

/* A long block forgets older loads and leaves later elements in memory, so that it takes linear time. */
enum { MAX_SHARED_LOADS = 64, MAX_PROMOTED = 16, MAX_GROUPED = 16 };

static bool is_object(const Expr *base)
{
    return base->kind == EXPR_VARIABLE && base->variable->storage == STORAGE_OBJECT;
}

bool accesses_may_overlap(const Expr *a, const Expr *b)
{
    const Array *first = a->layout->array, *second = b->layout->array;
    if (is_object(a->operands[0]) && is_object(b->operands[0]) && !expr_equal(a->operands[0], b->operands[0]))
        return false;
    return !first || !second || first == second || (first->local && second->local);
}

/* Its row may come from a table that the stage does not write. */
static bool has_plain_address(const Expr *element)
{
    for (int i = 0; i < element->count; i++) {
        const Expr *operand = element->operands[i];
        const Array *table = i == 0 && operand->kind == EXPR_ACCESS ? operand->layout->array : NULL;
        if (table ? table->written || table->local || !has_plain_address(operand) : expr_may_trap(operand))
            return false;
    }
    return true;
}

/* Whether the element stays the same throughout `scope`, and nothing else there can reach it. */
static bool is_promotable(Ir *ir, const Expr *element, const Stmt *scope)
{
    if (!has_plain_address(element))
        return false;
    FOR_EACH_EXPR (expr, scope)
        if (expr->kind == EXPR_ADDRESS ||
            (expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, element) && !expr_equal(expr, element)))
            return false;
    return !expr_uses_any(element, stmt_changed(ir, scope));
}

static bool mentions(const Stmt *stmt, const Expr *element)
{
    FOR_EACH_EXPR (expr, stmt)
        if (expr_equal(expr, element))
            return true;
    return false;
}

void promote_element(Expr *element, Stmt *block)
{
    Expr *variable = expr_variable(variable_new(element->type, "element"));
    Stmt *first_use = NULL;
    FOR_EACH (Stmt, stmt, block->statements)
        if (!first_use && mentions(stmt, element))
            first_use = stmt;
    FOR_EACH_STMT (loop, block)
        if (loop->parallel && mentions(loop, element))
            loop->parallel = false;
    stmt_exchange(block, element, variable);
    if (first_use && stmt_defined(first_use) == variable->variable && !expr_uses(first_use->value, variable->variable))
        *first_use = *stmt_declare(variable->variable, first_use->value);
    else
        g_ptr_array_insert(block->statements, 0, stmt_declare(variable->variable, element));
    stmt_append(block, stmt_assign(element, variable));
}

static Expr *find_promotable(Ir *ir, const Stmt *block, const Stmt *scope, GPtrArray *tried)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        Expr *element = vector_stored(stmt);
        if (!element || tried->len == MAX_PROMOTED ||
            g_ptr_array_find_with_equal_func(tried, element, expr_equal, NULL))
            continue;
        g_ptr_array_add(tried, element);
        if (is_promotable(ir, element, scope))
            return element;
    }
    return NULL;
}

static bool is_used_in_a_loop(const Stmt *block, const Expr *element)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if (stmt_has_loop(stmt) && mentions(stmt, element))
            return true;
    return false;
}

/* An element that the block itself stores to needs no test of whether its loops run. */
static void promote_in_block(Ir *ir, Stmt *block)
{
    GPtrArray *tried = ir_list(ir);
    for (Expr *element; (element = find_promotable(ir, block, block, tried));)
        if (is_used_in_a_loop(block, element))
            promote_element(element, block);
}

/* The loop moves into a branch that is taken if it runs at all. */
static void promote_around_loop(Ir *ir, Stmt *loop)
{
    GPtrArray *tried = ir_list(ir);
    Stmt *around = NULL;
    for (Expr *element; (element = find_promotable(ir, loop->body, loop, tried));) {
        if (!around) {
            Stmt *moved = ir_copy(ir, loop, sizeof *loop);
            Expr *runs = expr_binary(OP_LESS, loop->value, loop->limit);
            around = stmt_as_block(ir, moved);
            *loop = expr_is_integer(runs, true) ? *around : *stmt_if(runs, around, NULL);
            loop = moved;
        }
        promote_element(element, around);
    }
}

void promote_elements(Ir *ir, Stmt *block)
{
    if (!stmt_has_loop(block))
        return;
    promote_in_block(ir, block);
    GPtrArray *statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->body || stmt->kind == STMT_BLOCK)
            promote_elements(ir, stmt->body ? stmt->body : stmt);
        if (stmt->otherwise)
            promote_elements(ir, stmt->otherwise);
        if (stmt->canonical && !stmt->stop && !stmt->parallel)
            promote_around_loop(ir, stmt);
        if (stmt->kind == STMT_BLOCK)
            g_ptr_array_extend(statements, stmt->statements, NULL, NULL);
        else
            g_ptr_array_add(statements, stmt);
    }
    block->statements = statements;
}

/* The store that ends a block, but for the values that earlier merges have left after it; or NULL. */
static Stmt *last_store(const Stmt *block, guint merged)
{
    guint count = block->statements->len;
    Stmt *store = count > merged ? block->statements->pdata[count - 1 - merged] : NULL;
    if (!store || !vector_stored(store) || store->target->type->kind > TYPE_FLOAT)
        return NULL;
    for (guint later = count - merged; later < count; later++)
        if (reads_what_is_stored(((Stmt *)block->statements->pdata[later])->value, store->target))
            return NULL;
    return store;
}

/* Appends the branch to `into`, and after it the stores that end both of its arms. */
static void append_with_common_stores(Ir *ir, Stmt *branch, Stmt *into)
{
    Stmt *stores = stmt_block(ir);
    for (guint merged = 0; merged < MAX_GROUPED; merged++) {
        Stmt *then = last_store(branch->body, merged), *otherwise = last_store(branch->otherwise, merged);
        if (!then || !otherwise || !expr_equal(then->target, otherwise->target) ||
            expr_uses_any(then->target, stmt_changed(ir, branch)))
            break;
        Expr *chosen = stmt_let(into, "chosen", expr_convert(then->target->type, expr_index(ir, 0)));
        g_ptr_array_insert(stores->statements, 0, stmt_assign(then->target, chosen));
        then->target = otherwise->target = chosen;
    }
    stmt_append(into, branch);
    stmt_extend(into, stores);
}

void merge_stores(Ir *ir, Stmt *block)
{
    Stmt *rebuilt = stmt_block(ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        FOR_EACH_BLOCK (inner, stmt)
            merge_stores(ir, inner);
        if (stmt->kind == STMT_IF)
            append_with_common_stores(ir, stmt, rebuilt);
        else
            stmt_append(rebuilt, stmt);
    }
    block->statements = rebuilt->statements;
}

typedef struct {
    Stmt *block;
    GPtrArray *loads; /* Stmt: the declarations whose variables still equal their loads */
} Sharing;

static Expr *share_load(Expr *expr, void *context)
{
    Sharing *sharing = context;
    if (vector_op(expr) != VECTOR_LOAD)
        return expr;
    FOR_EACH (Stmt, load, sharing->loads)
        if (expr_equal(load->value, expr))
            return expr_variable(load->variable);
    if (sharing->loads->len == MAX_SHARED_LOADS)
        g_ptr_array_remove_index(sharing->loads, 0);
    Variable *variable = variable_new(expr->type, "loaded");
    g_ptr_array_add(sharing->loads, stmt_append(sharing->block, stmt_declare(variable, expr)));
    return expr_variable(variable);
}

bool reads_what_is_stored(const Expr *expr, const Expr *stored)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_ACCESS && accesses_may_overlap(part, stored))
            return true;
    return false;
}

static bool spoils(const Stmt *stmt, const Expr *load)
{
    if (vector_stored(stmt))
        return reads_what_is_stored(load, vector_stored(stmt));
    return stmt->body || (stmt_defined(stmt) && expr_uses(load, stmt_defined(stmt)));
}

void share_loads(Ir *ir, Stmt *block)
{
    Sharing sharing = {stmt_block(ir), ir_list(ir)};
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->body)
            share_loads(ir, stmt->body);
        else if (stmt->value)
            stmt->value = expr_rewrite(stmt->value, share_load, &sharing);
        if (stmt->otherwise)
            share_loads(ir, stmt->otherwise);
        stmt_append(sharing.block, stmt);
        FOR_EACH (Stmt, load, sharing.loads)
            if (spoils(stmt, load->value))
                g_ptr_array_remove(sharing.loads, load);
    }
    block->statements = sharing.block->statements;
}

bool has_elements_of_its_own(const Stmt *loop, const Expr *store)
{
    FOR_EACH_EXPR (expr, loop->body)
        if (expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, store) && !expr_equal(expr, store))
            return false;
    GHashTable *changed = stmt_changed(store->type->ir, loop->body);
    Place place = place_of(store);
    for (int d = 0; d < place.rank; d++) {
        Expr *index = place.subscripts[d].index, *step = index_step(index, loop->variable);
        if (step && step->kind == EXPR_INTEGER && step->integer && !expr_uses_any(index, changed) &&
            !expr_may_trap(index))
            return true;
    }
    return false;
}

/* Whether the scatters can wait until after `stmt`, or be joined by it. */
static bool can_wait(const Stmt *group, const Stmt *stmt)
{
    FOR_EACH (Stmt, scatter, group->statements)
        if (stmt->value && stmt_is_scatter(stmt)
                ? !expr_equal(stmt->value->operands[0], scatter->value->operands[0])
                : stmt->kind != STMT_DECLARE ||
                      (stmt->value && reads_what_is_stored(stmt->value, vector_stored(scatter))))
            return false;
    return group->statements->len < MAX_GROUPED;
}

void group_scatters(Ir *ir, Stmt *code)
{
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        Stmt *rebuilt = stmt_block(ir), *group = NULL;
        FOR_EACH (Stmt, stmt, block->statements) {
            if (group && !can_wait(group, stmt))
                group = NULL;
            if (!group && stmt_is_scatter(stmt))
                group = stmt_append(rebuilt, stmt_block(ir));
            if (group && stmt_is_scatter(stmt))
                stmt_append(group, stmt);
            else
                g_ptr_array_insert(rebuilt->statements, (int)rebuilt->statements->len - (group != NULL), stmt);
        }
        block->statements = rebuilt->statements;
    }
}
