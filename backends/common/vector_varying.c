/* Finds the values that differ between iterations, and those among them that no vector can hold. */
#include "backends/common/vector_varying.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"

bool variable_varies(const Varying *varying, const Variable *variable)
{
    return g_hash_table_contains(varying->varying, variable);
}

bool expr_varies(const Varying *varying, const Expr *expr)
{
    return expr && expr_uses_any(expr, varying->varying);
}

bool stmt_diverges(const Varying *varying, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR && (variable_varies(varying, stmt->variable) || expr_varies(varying, stmt->limit)))
        return true;
    return stmt->body && (expr_varies(varying, stmt->value) || expr_varies(varying, stmt->stop));
}

int variable_depth(const Varying *varying, const Variable *variable)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(varying->depths, variable));
}

/* A variable that only some iterations assign differs, whatever they assign. */
static void propagate(const Varying *varying, const Stmt *stmt, int depth)
{
    int inner_depth = depth + stmt_diverges(varying, stmt);
    Variable *defined = stmt_defined(stmt);
    if (defined) {
        bool declares = stmt->kind == STMT_DECLARE || (stmt->kind == STMT_FOR && stmt->declares);
        if (declares)
            g_hash_table_insert(varying->depths, defined, GINT_TO_POINTER(depth));
        if (expr_varies(varying, stmt->value) || expr_varies(varying, stmt->step) ||
            (!declares && inner_depth > variable_depth(varying, defined)))
            g_hash_table_add(varying->varying, defined);
    }
    if (stmt->statements)
        FOR_EACH (Stmt, inner, stmt->statements)
            propagate(varying, inner, depth);
    if (stmt->body)
        propagate(varying, stmt->body, inner_depth);
    if (stmt->otherwise)
        propagate(varying, stmt->otherwise, inner_depth);
}

Varying varying_find(Ir *ir, const Stmt *body, const GPtrArray *roots)
{
    Varying varying = {ir_table(ir), ir_table(ir)};
    FOR_EACH (Variable, root, roots)
        g_hash_table_add(varying.varying, root);
    guint known;
    do {
        known = g_hash_table_size(varying.varying);
        propagate(&varying, body, 0);
    } while (g_hash_table_size(varying.varying) > known);
    return varying;
}

static bool is_spread(const Lanes *lanes, const Variable *variable)
{
    return lanes->spread && g_hash_table_contains(lanes->spread, variable);
}

Varying varying_in_lanes(Ir *ir, const Stmt *body, const Lanes *lanes)
{
    GPtrArray *roots = ir_list(ir);
    for (int axis = 0; axis < lanes->axes; axis++)
        g_ptr_array_add(roots, lanes->counters[axis]);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, body))
        if (is_spread(lanes, variable))
            g_ptr_array_add(roots, variable);
    return varying_find(ir, body, roots);
}

static bool fits_a_lane(const Type *type)
{
    return type_is_integral(type) ? type->bytes <= 8
                                  : type->kind == TYPE_FLOAT && (type->bytes == 4 || type->bytes == 8);
}

static const char *misfit(const Type *type, const char *name)
{
    if (type->kind == TYPE_POINTER)
        return ir_format(type->ir, "the pointer '%s' differs from one iteration to the next", name);
    return ir_format(type->ir, "'%s' has type %s, which vectors do not hold", name, type->spelling);
}

/* The base of an access is used lane by lane, so it needs no vector. */
static const char *expr_obstacle(const Varying *varying, const Expr *expr, bool is_base)
{
    if (!is_base && !fits_a_lane(expr->type) && expr_varies(varying, expr))
        return misfit(expr->type, describe_expr(expr));
    for (int i = 0; i < expr->count; i++) {
        const char *obstacle = expr_obstacle(varying, expr->operands[i], expr->kind == EXPR_ACCESS && i == 0);
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

static const char *stmt_obstacle(Ir *ir, const Varying *varying, const Stmt *stmt)
{
    const Variable *defined = stmt_defined(stmt);
    if (stmt->kind > STMT_FOR)
        return "it calls a function for its effect";
    if (stmt->kind == STMT_DECLARE && defined->storage == STORAGE_OBJECT && !defined->constants)
        return ir_format(ir, "each iteration has its own array '%s'", defined->name);
    if (defined && variable_varies(varying, defined) && !fits_a_lane(defined->type))
        return misfit(defined->type, defined->name);
    if (vector_stored(stmt) && !fits_a_lane(stmt->target->type))
        return misfit(stmt->target->type, describe_expr(stmt->target));
    FOR_EACH_SLOT (slot, stmt) {
        const char *obstacle = expr_obstacle(varying, *slot, false);
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

const char *vector_obstacle(Ir *ir, const Stmt *body, const Lanes *lanes)
{
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, body))
        if (!is_spread(lanes, variable))
            return ir_format(ir, "all iterations assign '%s'", variable->name);
    Varying varying = varying_in_lanes(ir, body, lanes);
    FOR_EACH_STMT (stmt, body) {
        const char *obstacle = stmt_obstacle(ir, &varying, stmt);
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

GHashTable *vector_assigned(Ir *ir, const Stmt *body)
{
    GHashTable *assigned = ir_table(ir);
    FOR_EACH_STMT (stmt, body)
        if (stmt_defined(stmt) && stmt->kind != STMT_DECLARE && !stmt->declares)
            g_hash_table_add(assigned, stmt_defined(stmt));
    return assigned;
}
