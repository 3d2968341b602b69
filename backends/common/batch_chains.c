/* Bounds the number of steps through which one value can pass in a batch's core. In general that is all of them; where
 * rows of cells hand values only down and right, it is about the rows plus the columns. */
#include "aecute/ir/walk.h"
#include "backends/common/batch_parts.h"
#include "backends/common/vector_tidy.h"

/* A loop around innermost loops. A value is *far* if it may have come from the end of one of those. */
typedef struct {
    Batch *batch;
    GHashTable *far; /* variables */
    GHashTable *far_loads;
    int64_t first_column, least_offset, greatest_offset; /* of the subscripts from the column at hand */
    bool holds;
} Rows;

typedef enum { CARRIES_NOTHING, CARRIES_AS_IT_IS, CARRIES_MOVED } Carrying;

static Expr *as_real(Expr *value)
{
    return expr_convert(type_float(value->type->ir, sizeof(double)), value);
}

static Expr *plus(Expr *a, double b)
{
    return expr_add(a, expr_real(a->type, b));
}

/* NULL if it depends on an outer loop. */
static Expr *most_turns(Batch *batch, const Stmt *loop)
{
    Expr *turns = batch_fixed(batch, expr_binary(OP_MAX, loop_trips(loop), expr_index(batch->ir, 0)));
    return turns ? as_real(expr_variable(batch_spread(batch, turns)->most)) : NULL;
}

static Carrying carries_far(const Rows *rows, const Expr *expr)
{
    if (expr->type->kind == TYPE_BOOL)
        return CARRIES_NOTHING;
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_ACCESS)
        return g_hash_table_contains(rows->far_loads, expr) ||
                       (!expr->count && g_hash_table_contains(rows->far, expr->variable))
                   ? CARRIES_AS_IT_IS
                   : CARRIES_NOTHING;
    Carrying most = CARRIES_NOTHING;
    for (int i = 0; i < expr->count; i++)
        most = MAX(most, carries_far(rows, expr->operands[i]));
    bool only_chooses = expr->kind == EXPR_SELECT || expr->kind == EXPR_CONVERT || expr_is_binary(expr, OP_MIN) ||
                        expr_is_binary(expr, OP_MAX);
    return most && !only_chooses ? CARRIES_MOVED : most;
}

/* `column` is NULL outside the innermost loops. */
static void place_accesses(Rows *rows, const Stmt *stmt, Variable *column)
{
    FOR_EACH_SLOT (slot, stmt)
        FOR_EACH_PART (access, *slot) {
            const Buffer *buffer = buffer_of(rows->batch, access);
            if (!buffer || !buffer->object)
                continue;
            Expr *here = column ? expr_variable(column) : expr_index(rows->batch->ir, rows->first_column - 1);
            const Expr *offset = expr_collected(expr_subtract(place_of(access).subscripts[0].index, here));
            if (offset->kind == EXPR_INTEGER) {
                rows->least_offset = MIN(rows->least_offset, offset->integer);
                rows->greatest_offset = MAX(rows->greatest_offset, offset->integer);
            } else {
                g_hash_table_add(rows->far_loads, access);
                rows->holds &= access != stmt->target;
            }
        }
}

static void place_block(Rows *rows, const Stmt *block, Variable *column)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        place_accesses(rows, stmt, column);
        FOR_EACH_BLOCK (inner, stmt)
            place_block(rows, inner, stmt->kind == STMT_FOR ? stmt->variable : column);
    }
}

/* What an innermost loop leaves in a scalar is far wherever else it is read, or if the next row finds it. */
static void find_far(Rows *rows, const Stmt *outer)
{
    Ir *ir = rows->batch->ir;
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, outer))
        g_hash_table_add(rows->far, variable);
    FOR_EACH_STMT (inner, outer->body)
        if (inner->kind == STMT_FOR)
            FOR_EACH (Variable, variable, stmt_assigned_variables(ir, inner))
                if (stmt_reads(outer, variable) > stmt_reads(inner, variable))
                    g_hash_table_add(rows->far, variable);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_STMT (stmt, outer->body) {
            Carrying carrying = stmt->value && !stmt->body ? carries_far(rows, stmt->value) : CARRIES_NOTHING;
            rows->holds &= !carrying || (carrying == CARRIES_AS_IT_IS && stmt_defined(stmt));
            grew |= carrying && stmt_defined(stmt) && g_hash_table_add(rows->far, stmt_defined(stmt));
        }
    }
}

/* Each turn of an innermost loop takes a value one column on. Only a change of loops can take it back, and no further
 * than the subscripts differ. NULL if the loop is not of that kind. */
static Expr *chain_through_rows(Batch *batch, const Stmt *outer)
{
    Rows rows = {batch, ir_table(batch->ir), expr_table(batch->ir), INT64_MAX, INT16_MAX, INT16_MIN, true};
    Expr *columns = as_real(expr_index(batch->ir, 0)), *turns = most_turns(batch, outer);
    int changes = 1;
    FOR_EACH_STMT (inner, outer->body) {
        if (inner->kind != STMT_FOR)
            continue;
        Expr *own = most_turns(batch, inner);
        if (!own || !turns || stmt_has_loop(inner->body) || inner->value->kind != EXPR_INTEGER ||
            ABS(inner->value->integer) > INT8_MAX)
            return NULL;
        rows.first_column = MIN(rows.first_column, inner->value->integer);
        columns = expr_add(columns, plus(own, (double)ABS(inner->value->integer)));
        changes += 2;
    }
    if (changes == 1)
        return NULL;
    place_block(&rows, outer->body, NULL);
    find_far(&rows, outer);
    double spread = (double)MAX(rows.greatest_offset - rows.least_offset, 0);
    return rows.holds ? plus(expr_add(columns, expr_multiply(turns, expr_real(turns->type, changes * (1 + spread)))), 2)
                      : NULL;
}

static Expr *chain_through(Batch *batch, const Stmt *block)
{
    Expr *steps = as_real(expr_index(batch->ir, 1));
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->kind == STMT_IF && stmt_has_loop(stmt))
            steps = expr_add(steps, expr_add(chain_through(batch, stmt->body), chain_through(batch, stmt->otherwise)));
        if (stmt->kind != STMT_FOR)
            continue;
        bool hands_on = stmt_assigned_variables(batch->ir, stmt)->len;
        FOR_EACH_STMT (inner, stmt)
            if (inner->value)
                FOR_EACH_PART (load, inner->value)
                    hands_on |= buffer_of(batch, load) && buffer_of(batch, load)->object;
        Expr *chain = hands_on ? chain_through_rows(batch, stmt) : as_real(expr_index(batch->ir, 1));
        Expr *turns = most_turns(batch, stmt);
        if (!chain)
            chain = expr_multiply(turns ? turns : expr_real(steps->type, INT32_MAX), chain_through(batch, stmt->body));
        steps = plus(expr_add(steps, chain), 1);
    }
    return steps;
}

Expr *longest_chain(Batch *batch)
{
    return chain_through(batch, batch->ragged);
}
