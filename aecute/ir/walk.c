/* Searching and rewriting trees. */
#include "aecute/ir/walk.h"

static void *finish(GPtrArray *items)
{
    g_ptr_array_add(items, NULL);
    return g_ptr_array_free(items, false);
}

static void collect_statements(const Stmt *stmt, GPtrArray *found)
{
    if (!stmt)
        return;
    g_ptr_array_add(found, (Stmt *)stmt);
    for (guint i = 0; stmt->statements && i < stmt->statements->len; i++)
        collect_statements(stmt->statements->pdata[i], found);
    collect_statements(stmt->body, found);
    collect_statements(stmt->otherwise, found);
}

Stmt **stmt_descendants(const Stmt *root)
{
    GPtrArray *found = g_ptr_array_new();
    collect_statements(root, found);
    return finish(found);
}

static void collect_parts(const Expr *expr, GPtrArray *found)
{
    g_ptr_array_add(found, (Expr *)expr);
    for (int i = 0; i < expr->count; i++)
        collect_parts(expr->operands[i], found);
}

Expr **expr_parts(const Expr *root)
{
    GPtrArray *found = g_ptr_array_new();
    collect_parts(root, found);
    return finish(found);
}

Stmt **stmt_blocks(const Stmt *stmt)
{
    Stmt *blocks[] = {stmt->kind == STMT_BLOCK ? (Stmt *)stmt : stmt->body, stmt->otherwise, NULL};
    return g_memdup2(blocks, sizeof blocks);
}

Expr ***stmt_slots(const Stmt *stmt)
{
    Stmt *owner = (Stmt *)stmt;
    Expr **fixed[] = {&owner->value, &owner->target, &owner->limit, &owner->step, &owner->stop};
    guint arguments = stmt->arguments ? stmt->arguments->len : 0;
    Expr ***slots = g_new0(Expr **, G_N_ELEMENTS(fixed) + arguments + 1), ***next = slots;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (*fixed[i])
            *next++ = fixed[i];
    for (guint i = 0; i < arguments; i++)
        *next++ = (Expr **)&stmt->arguments->pdata[i];
    return slots;
}

Expr **stmt_expressions(const Stmt *root)
{
    GPtrArray *found = g_ptr_array_new();
    FOR_EACH_STMT (stmt, root)
        FOR_EACH_SLOT (slot, stmt)
            collect_parts(*slot, found);
    return finish(found);
}

static bool any_part(const Expr *expr, bool wanted(const Expr *part, const void *context), const void *context)
{
    if (wanted(expr, context))
        return true;
    for (int i = 0; i < expr->count; i++)
        if (any_part(expr->operands[i], wanted, context))
            return true;
    return false;
}

static bool is_the_variable(const Expr *part, const void *variable)
{
    return expr_is_variable(part, variable);
}

bool expr_uses(const Expr *expr, const Variable *variable)
{
    return any_part(expr, is_the_variable, variable);
}

static bool is_among(const Expr *part, const void *variables)
{
    return part->kind == EXPR_VARIABLE && g_hash_table_contains((GHashTable *)variables, part->variable);
}

bool expr_uses_any(const Expr *expr, GHashTable *variables)
{
    return any_part(expr, is_among, variables);
}

static bool is_of_kind(const Expr *part, const void *kind)
{
    return part->kind == *(const ExprKind *)kind;
}

bool expr_contains(const Expr *expr, ExprKind kind)
{
    return any_part(expr, is_of_kind, &kind);
}

static bool traps(const Expr *part, const void *unused)
{
    (void)unused;
    if (part->kind == EXPR_BINARY && part->op >= OP_DIVIDE && part->op <= OP_FLOOR_DIVIDE) {
        const Expr *divisor = part->operands[1];
        return type_is_integral(part->type) &&
               (divisor->kind != EXPR_INTEGER || divisor->integer == 0 || divisor->integer == -1);
    }
    return part->kind == EXPR_ACCESS || part->kind == EXPR_CHECKED;
}

bool expr_may_trap(const Expr *expr)
{
    return any_part(expr, traps, NULL);
}

bool stmt_contains(const Stmt *stmt, StmtKind kind)
{
    FOR_EACH_STMT (inner, stmt)
        if (inner->kind == kind)
            return true;
    return false;
}

bool stmt_has_loop(const Stmt *stmt)
{
    return stmt_contains(stmt, STMT_FOR) || stmt_contains(stmt, STMT_WHILE);
}

int stmt_reads(const Stmt *stmt, const Variable *variable)
{
    int reads = 0;
    FOR_EACH_EXPR (expr, stmt)
        reads += expr_is_variable(expr, variable);
    FOR_EACH_STMT (inner, stmt)
        reads -= inner->kind == STMT_ASSIGN && expr_is_variable(inner->target, variable);
    return reads;
}

GHashTable *stmt_changed(Ir *ir, const Stmt *stmt)
{
    GHashTable *changed = ir_table(ir);
    FOR_EACH_STMT (inner, stmt)
        if (stmt_defined(inner))
            g_hash_table_add(changed, stmt_defined(inner));
    return changed;
}

static bool is_declaration(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE || (stmt->kind == STMT_FOR && stmt->declares);
}

static GPtrArray *outer_variables(Ir *ir, const Stmt *stmt, bool read_too)
{
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    FOR_EACH_STMT (inner, stmt)
        if (is_declaration(inner))
            g_hash_table_add(skipped, inner->variable);
    GPtrArray *found = ir_list(ir);
    if (read_too)
        FOR_EACH_EXPR (expr, stmt)
            if (expr->kind == EXPR_VARIABLE && g_hash_table_add(skipped, expr->variable))
                g_ptr_array_add(found, expr->variable);
    FOR_EACH_STMT (inner, stmt)
        if (stmt_defined(inner) && g_hash_table_add(skipped, stmt_defined(inner)))
            g_ptr_array_add(found, stmt_defined(inner));
    return found;
}

GPtrArray *stmt_free_variables(Ir *ir, const Stmt *stmt)
{
    return outer_variables(ir, stmt, true);
}

GPtrArray *stmt_assigned_variables(Ir *ir, const Stmt *stmt)
{
    return outer_variables(ir, stmt, false);
}

Expr *expr_rewrite(Expr *expr, Rewriter *rewriter, void *context)
{
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = expr_rewrite(expr->operands[i], rewriter, context);
    return rewriter(expr_with_operands(expr, operands), context);
}

void stmt_rewrite(Stmt *stmt, Rewriter *rewriter, void *context)
{
    FOR_EACH_STMT (inner, stmt)
        FOR_EACH_SLOT (slot, inner)
            *slot = expr_rewrite(*slot, rewriter, context);
}

/* Not a Rewriter: a node may fold to a variable from a replacement, which must not be replaced in its turn. */
Expr *expr_substitute(Expr *expr, GHashTable *values)
{
    Expr *value = expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(values, expr->variable) : NULL;
    if (value)
        return expr->at.file ? expr_at(value, expr->at) : value;
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = expr_substitute(expr->operands[i], values);
    return expr_with_operands(expr, operands);
}

void stmt_substitute(Stmt *stmt, GHashTable *values)
{
    FOR_EACH_STMT (inner, stmt) {
        FOR_EACH_SLOT (slot, inner)
            *slot = expr_substitute(*slot, values);
        const Expr *value = inner->variable ? g_hash_table_lookup(values, inner->variable) : NULL;
        if (value && value->kind == EXPR_VARIABLE)
            inner->variable = value->variable;
    }
}

Expr *expr_replace(Expr *expr, Variable *variable, Expr *value)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(values, variable, value);
    return expr_substitute(expr, values);
}

void stmt_replace(Stmt *stmt, Variable *variable, Expr *value)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(values, variable, value);
    stmt_substitute(stmt, values);
}

Stmt *stmt_duplicate(Ir *ir, const Stmt *stmt)
{
    if (!stmt)
        return NULL;
    Stmt *copy = ir_copy(ir, stmt, sizeof *stmt);
    if (stmt->statements) {
        copy->statements = ir_list(ir);
        FOR_EACH (Stmt, inner, stmt->statements)
            stmt_append(copy, stmt_duplicate(ir, inner));
    }
    if (stmt->arguments) {
        copy->arguments = ir_list(ir);
        g_ptr_array_extend(copy->arguments, stmt->arguments, NULL, NULL);
    }
    copy->body = stmt_duplicate(ir, stmt->body);
    copy->otherwise = stmt_duplicate(ir, stmt->otherwise);
    return copy;
}

Stmt *stmt_copy(Ir *ir, const Stmt *stmt)
{
    Stmt *copy = stmt_duplicate(ir, stmt);
    g_autoptr(GHashTable) clones = g_hash_table_new(NULL, NULL);
    FOR_EACH_STMT (inner, copy)
        if (is_declaration(inner))
            g_hash_table_insert(clones, inner->variable, expr_variable(variable_clone(inner->variable)));
    stmt_substitute(copy, clones);
    return copy;
}

void stmt_remove(Stmt *stmt, bool unwanted(const Stmt *stmt, void *context), void *context)
{
    FOR_EACH_STMT (block, stmt) {
        if (block->kind != STMT_BLOCK)
            continue;
        guint kept = 0;
        FOR_EACH (Stmt, inner, block->statements)
            if (!unwanted(inner, context))
                block->statements->pdata[kept++] = inner;
        g_ptr_array_set_size(block->statements, (int)kept);
    }
}

static bool is_statement_of_kind(const Stmt *stmt, void *kind)
{
    return stmt->kind == *(StmtKind *)kind;
}

void stmt_remove_kind(Stmt *stmt, StmtKind kind)
{
    stmt_remove(stmt, is_statement_of_kind, &kind);
}

static Expr *replace_first_by_second(Expr *expr, void *pair)
{
    Expr **exprs = pair;
    return expr_equal(expr, exprs[0]) ? exprs[1] : expr;
}

void stmt_exchange(Stmt *stmt, Expr *old, Expr *replacement)
{
    stmt_rewrite(stmt, replace_first_by_second, (Expr *[]){old, replacement});
}
