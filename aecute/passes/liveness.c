/* Which values are still needed: drops the others, and narrows the scope of those that no iteration hands on. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

static void add_uses(GHashTable *set, const Expr *expr, GHashTable *except)
{
    if (expr->kind == EXPR_VARIABLE && !(except && g_hash_table_contains(except, expr->variable)))
        g_hash_table_add(set, expr->variable);
    for (int i = 0; i < expr->count; i++)
        add_uses(set, expr->operands[i], except);
}

/* Those of the statement itself, not of its body. */
static void add_own_uses(GHashTable *set, const Stmt *stmt, GHashTable *except)
{
    FOR_EACH_SLOT (slot, stmt)
        if (slot != &stmt->target || !stmt_defined(stmt))
            add_uses(set, *slot, except);
}

static void add_key(void *key, void *value, void *set)
{
    (void)value;
    g_hash_table_add(set, key);
}

static GHashTable *copy_set(GHashTable *set)
{
    GHashTable *copy = g_hash_table_new(NULL, NULL);
    g_hash_table_foreach(set, add_key, copy);
    return copy;
}

/* `set` holds the variables that are certainly assigned; those that `stmt` adds to it are also listed in `added`. */
static void find_exposed(const Stmt *stmt, GHashTable *exposed, GHashTable *set, GPtrArray *added);

/* Returns what the block assigns, and leaves `set` as it was. */
static GPtrArray *find_exposed_if_run(const Stmt *block, const Expr *last, GHashTable *exposed, GHashTable *set)
{
    GPtrArray *added = g_ptr_array_new();
    find_exposed(block, exposed, set, added);
    if (last)
        add_uses(exposed, last, set);
    FOR_EACH (Variable, variable, added)
        g_hash_table_remove(set, variable);
    return added;
}

static void find_exposed(const Stmt *stmt, GHashTable *exposed, GHashTable *set, GPtrArray *added)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (Stmt, inner, stmt->statements)
            find_exposed(inner, exposed, set, added);
        return;
    }
    if (stmt->kind == STMT_FOR)
        add_uses(exposed, stmt->value, set);
    else
        add_own_uses(exposed, stmt, set);
    if (stmt_defined(stmt) && g_hash_table_add(set, stmt_defined(stmt)))
        g_ptr_array_add(added, stmt_defined(stmt));
    if (stmt->kind == STMT_FOR) {
        add_uses(exposed, stmt->limit, set);
        add_uses(exposed, stmt->step, set);
    }
    if (!stmt->body)
        return;
    g_autoptr(GPtrArray) then = find_exposed_if_run(stmt->body, stmt->stop, exposed, set);
    if (!stmt->otherwise)
        return;
    g_autoptr(GPtrArray) otherwise = find_exposed_if_run(stmt->otherwise, NULL, exposed, set);
    FOR_EACH (Variable, variable, then)
        if (list_has(otherwise, variable) && g_hash_table_add(set, variable))
            g_ptr_array_add(added, variable);
}

GHashTable *exposed_variables(Ir *ir, const Stmt *block)
{
    GHashTable *exposed = ir_table(ir);
    g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
    g_ptr_array_unref(find_exposed_if_run(block, NULL, exposed, set));
    return exposed;
}

/* First, whatever the order of statements: what can affect a result at all? This finds sums that nobody reads. */
typedef struct {
    GHashTable *needed;  /* variables */
    GHashTable *objects; /* declared here: a store to one matters only if it is read */
    GHashTable *kept;    /* statements */
} Marks;

static bool has_effect(const Marks *marks, const Stmt *stmt)
{
    if (stmt_defined(stmt))
        return g_hash_table_contains(marks->needed, stmt_defined(stmt)) && !stmt->declares;
    if (stmt->kind == STMT_ASSIGN) {
        const Expr *base = stmt->target->operands[0];
        return base->kind != EXPR_VARIABLE || !g_hash_table_contains(marks->objects, base->variable) ||
               g_hash_table_contains(marks->needed, base->variable);
    }
    return stmt->kind > STMT_FOR;
}

static bool mark(Marks *marks, Stmt *stmt)
{
    bool kept = has_effect(marks, stmt);
    for (guint i = stmt->statements ? stmt->statements->len : 0; i-- > 0;)
        kept |= mark(marks, stmt->statements->pdata[i]);
    kept |= stmt->body && mark(marks, stmt->body);
    kept |= stmt->otherwise && mark(marks, stmt->otherwise);
    if (kept && g_hash_table_add(marks->kept, stmt)) {
        add_own_uses(marks->needed, stmt, NULL);
        if (stmt->kind == STMT_FOR)
            g_hash_table_add(marks->needed, stmt->variable);
    }
    return kept;
}

static bool is_unmarked(const Stmt *stmt, void *kept)
{
    return !g_hash_table_contains(kept, stmt);
}

static void drop_useless(Stmt *block, GHashTable *live)
{
    g_autoptr(GHashTable) needed = copy_set(live);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT)
            g_hash_table_add(objects, stmt->variable);
    guint before;
    do {
        before = g_hash_table_size(kept);
        mark(&(Marks){needed, objects, kept}, block);
    } while (g_hash_table_size(kept) > before);
    stmt_remove(block, is_unmarked, kept);
}

/* Then backwards through the statements. `live` is what is live after them, and becomes what is live before. */
static void sweep_block(Ir *ir, Stmt *block, GHashTable *live);

/* Declares in the block the variables whose values neither enter nor leave it. */
static void localise(Ir *ir, Stmt *block, GHashTable *live_before, GHashTable *live_after)
{
    GHashTable *locals = ir_table(ir);
    Stmt *declarations = stmt_block(ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, block))
        if (!g_hash_table_contains(live_before, variable) && !g_hash_table_contains(live_after, variable)) {
            Variable *local = stmt_append(declarations, stmt_declare(variable_clone(variable), NULL))->variable;
            g_hash_table_insert(locals, variable, expr_variable(local));
        }
    if (stmt_is_empty(declarations))
        return;
    stmt_substitute(block, locals);
    stmt_extend(declarations, block);
    block->statements = declarations->statements;
}

static void sweep_scope(Ir *ir, Stmt *block, GHashTable *live_after, GHashTable *live_before)
{
    g_autoptr(GHashTable) live = copy_set(live_after);
    sweep_block(ir, block, live);
    localise(ir, block, live, live_after);
    g_hash_table_foreach(live, add_key, live_before);
}

static void sweep_loop(Ir *ir, Stmt *loop, GHashTable *live)
{
    Expr *first = loop->value;
    if (loop->kind == STMT_FOR && !loop->declares && !g_hash_table_contains(live, loop->variable)) {
        stmt_replace(loop, loop->variable, expr_variable(variable_clone(loop->variable)));
        loop->value = first;
        loop->declares = true;
    }
    g_hash_table_foreach(exposed_variables(ir, loop->body), add_key, live);
    FOR_EACH_SLOT (slot, loop)
        if (slot != &loop->value || loop->kind == STMT_WHILE)
            add_uses(live, *slot, NULL);
    sweep_scope(ir, loop->body, live, live);
    if (loop->kind == STMT_FOR)
        g_hash_table_remove(live, loop->variable);
    add_uses(live, first, NULL);
}

/* Returns whether the statement stays. */
static bool sweep(Ir *ir, Stmt *stmt, GHashTable *live)
{
    if (stmt_is_loop(stmt)) {
        sweep_loop(ir, stmt, live);
        return true;
    }
    Variable *variable = stmt_defined(stmt);
    if (variable && !g_hash_table_remove(live, variable) && variable->storage == STORAGE_VALUE) {
        stmt->value = NULL;
        return stmt->kind == STMT_DECLARE;
    }
    if (stmt->kind == STMT_IF) {
        g_autoptr(GHashTable) after = copy_set(live);
        g_hash_table_remove_all(live);
        sweep_scope(ir, stmt->body, after, live);
        sweep_scope(ir, stmt->otherwise, after, live);
    }
    add_own_uses(live, stmt, NULL);
    if (stmt->kind == STMT_BLOCK || stmt->kind == STMT_ANNOTATION)
        sweep_block(ir, stmt->body ? stmt->body : stmt, live);
    return true;
}

static void sweep_block(Ir *ir, Stmt *block, GHashTable *live)
{
    for (guint i = block->statements->len; i-- > 0;)
        if (!sweep(ir, block->statements->pdata[i], live))
            g_ptr_array_remove_index(block->statements, i);
}

void drop_dead_code(Ir *ir, Stmt *block, const GPtrArray *live)
{
    GHashTable *results = ir_table(ir);
    FOR_EACH (Variable, variable, live ? live : stmt_assigned_variables(ir, block))
        g_hash_table_add(results, variable);
    sweep_scope(ir, block, results, ir_table(ir));
    drop_useless(block, results);
}
