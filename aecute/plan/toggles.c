/* Frees a loop over rows of the integers that say which of two rows is which, such as `current = 1 - current`. */
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/sweep.h"

/* The constant that the kernel gives a variable just before the loop, or else the variable. */
static Expr *initial_value(const Planner *planner, const Stmt *rows, Variable *variable)
{
    Expr *found = NULL;
    FOR_EACH_STMT (block, planner->body) {
        Expr *value = expr_variable(variable);
        for (guint i = 0; block->statements && i < block->statements->len; i++) {
            const Stmt *stmt = block->statements->pdata[i];
            if (stmt_is_loop(stmt) && stmt->origin == rows->origin)
                found = found ? expr_variable(variable) : value;
            if (g_hash_table_contains(stmt_changed(planner->ir, stmt), variable))
                value = !stmt->body && stmt->value && stmt->value->kind == EXPR_INTEGER ? stmt->value
                                                                                        : expr_variable(variable);
        }
    }
    return found ? found : expr_variable(variable);
}

/* What the integers hold after one row, given `held`; those that depend on more than each other are left out. */
static GHashTable *after_a_row(Ir *ir, const Stmt *rows, const GPtrArray *toggles, GHashTable *held)
{
    GHashTable *next = ir_table(ir), *changed = stmt_changed(ir, rows);
    FOR_EACH (Variable, toggle, toggles)
        g_hash_table_insert(next, toggle, g_hash_table_lookup(held, toggle));
    FOR_EACH (Stmt, stmt, rows->body->statements) {
        bool known = !stmt->body && stmt_defined(stmt) && stmt->value && !expr_may_trap(stmt->value);
        if (known)
            FOR_EACH_PART (part, stmt->value)
                known = known && (part->kind != EXPR_VARIABLE || g_hash_table_contains(next, part->variable) ||
                                  !g_hash_table_contains(changed, part->variable));
        Expr *value = known ? expr_substitute(stmt->value, next) : NULL;
        FOR_EACH_STMT (inner, stmt)
            g_hash_table_remove(next, stmt_defined(inner));
        if (value && expr_is_small(value))
            g_hash_table_insert(next, stmt_defined(stmt), value);
    }
    return next;
}

/* `c - (c - v)` and `(v ^ c) ^ c`. */
static Expr *undone(Expr *expr)
{
    Expr *inner = expr->kind == EXPR_BINARY ? expr->operands[expr->op == OP_SUBTRACT] : NULL;
    if (!inner || (expr->op != OP_SUBTRACT && expr->op != OP_BIT_XOR) || !expr_is_binary(inner, expr->op))
        return expr;
    int constant = expr->op == OP_BIT_XOR;
    return expr_equal(expr->operands[constant], inner->operands[constant]) ? inner->operands[!constant] : expr;
}

Expr *is_odd_row(const Stmt *rows, Expr *row)
{
    Ir *ir = row->type->ir;
    Expr *turns = expr_collected(expr_subtract(row, rows->value));
    return expr_binary(OP_NOT_EQUAL, expr_binary(OP_BIT_AND, turns, expr_index(ir, 1)), expr_index(ir, 0));
}

Stmt *close_toggles(const Planner *planner, Stmt *rows)
{
    Ir *ir = planner->ir;
    GPtrArray *toggles = ir_list(ir);
    GHashTable *even = ir_table(ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, rows))
        if (variable->type->kind != TYPE_POINTER && type_is_integral(variable->type)) {
            g_ptr_array_add(toggles, variable);
            g_hash_table_insert(even, variable, initial_value(planner, rows, variable));
        }
    GHashTable *odd = after_a_row(ir, rows, toggles, even);
    FOR_EACH (Variable, toggle, toggles)
        if (!g_hash_table_contains(odd, toggle))
            g_ptr_array_remove(toggles, toggle);
    GHashTable *again = after_a_row(ir, rows, toggles, odd);
    Stmt *starts = stmt_block(ir), *results = stmt_block(ir), *assignments = stmt_block(ir);
    FOR_EACH (Variable, toggle, toggles) {
        Expr *first = g_hash_table_lookup(even, toggle), *third = g_hash_table_lookup(again, toggle);
        if (!third || !expr_equal(undone(third), first))
            continue;
        Expr *second = g_hash_table_lookup(odd, toggle);
        Variable *running = variable_clone(toggle);
        stmt_replace(rows->body, toggle, expr_variable(running));
        stmt_append(starts,
                    stmt_declare(running, expr_select(is_odd_row(rows, expr_variable(rows->variable)), second, first)));
        stmt_append(assignments, stmt_assign(expr_variable(toggle), stmt_let(results, toggle->name, second)));
    }
    if (stmt_is_empty(starts))
        return results;
    stmt_extend(starts, rows->body);
    rows->body = starts;
    simplify(ir, rows->body, NULL, TRUST_TABLES);
    stmt_extend(results, assignments);
    return results;
}
