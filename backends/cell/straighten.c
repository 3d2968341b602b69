/* Fits vector code to an SPU. */
#include "backends/cell/straighten.h"

#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/cell/dialect.h"
#include "backends/common/hoist.h"
#include "backends/common/vector_tidy.h"

/* In nodes, of what replaces one loop. The program shares the local store with the data. */
enum { MAX_UNROLLED = 1200, FEW_TURNS = 4 };

static bool is_worth_unrolling(const Stmt *loop)
{
    if (loop->kind != STMT_FOR || !loop->canonical || loop->stop || loop->value->kind != EXPR_INTEGER ||
        loop->limit->kind != EXPR_INTEGER || stmt_has_loop(loop->body))
        return false;
    bool has_vectors = false;
    double nodes = 0;
    FOR_EACH_EXPR (expr, loop->body) {
        if (vector_op(expr) == VECTOR_SHAPE) /* which ends with its block */
            return false;
        has_vectors |= expr->type->lane != NULL;
        nodes += expr->count > 0;
    }
    double turns = (double)loop->limit->integer - (double)loop->value->integer;
    return (has_vectors || (loop->parallel && turns <= FEW_TURNS)) && nodes * turns <= MAX_UNROLLED;
}

static void append_turns(Ir *ir, Stmt *block, const Stmt *loop)
{
    for (int64_t turn = loop->value->integer; turn < loop->limit->integer; turn++) {
        Stmt *body = stmt_copy(ir, loop->body);
        stmt_replace(body, loop->variable, expr_index(ir, turn));
        tidy_subscripts(body);
        stmt_extend(block, body);
    }
}

void unroll_short_loops(Ir *ir, Stmt *code)
{
    if (code->body)
        unroll_short_loops(ir, code->body);
    if (code->otherwise)
        unroll_short_loops(ir, code->otherwise);
    if (code->kind != STMT_BLOCK)
        return;
    GPtrArray *statements = code->statements;
    code->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        unroll_short_loops(ir, stmt);
        if (is_worth_unrolling(stmt))
            append_turns(ir, code, stmt);
        else
            stmt_append(code, stmt);
    }
}

typedef struct {
    Stmt *block;          /* receives the declarations */
    GHashTable *assigned; /* anywhere in it */
    GHashTable *uses;     /* Expr to how often it is computed */
    GHashTable *names;    /* Expr to the variable that holds it */
} Sharer;

static bool is_steady(const Sharer *sharer, const Expr *expr)
{
    bool is_splat = vector_op(expr) == VECTOR_SPLAT && expr->operands[0]->kind == EXPR_ACCESS;
    if (!is_splat && (expr->kind != EXPR_BINARY || expr->type != type_index(expr->type->ir)))
        return false;
    FOR_EACH_PART (part, expr) {
        const Array *array = part->kind == EXPR_ACCESS ? part->layout->array : NULL;
        if (part->kind == EXPR_CALL && part != expr) /* it may belong to one lane */
            return false;
        if (part->kind == EXPR_ACCESS && (!is_splat || !array || array->written || array->local))
            return false;
    }
    return !expr_uses_any(expr, sharer->assigned) && (is_splat || !expr_may_trap(expr));
}

/* How many of its first operands are always evaluated. */
static int eager_operands(const Expr *expr)
{
    return expr_is_lazy(expr) || expr->kind == EXPR_CHECKED ? 1 : expr->count;
}

static void count_uses(const Sharer *sharer, Expr *expr)
{
    int uses = is_steady(sharer, expr) ? GPOINTER_TO_INT(g_hash_table_lookup(sharer->uses, expr)) + 1 : 0;
    if (uses)
        g_hash_table_insert(sharer->uses, expr, GINT_TO_POINTER(uses));
    for (int i = 0; uses <= 1 && i < eager_operands(expr); i++)
        count_uses(sharer, expr->operands[i]);
}

/* A constant term stays where it is, as the displacement of an address. */
static Expr *shared(const Sharer *sharer, Expr *expr)
{
    Expr *name = g_hash_table_lookup(sharer->names, expr), *operands[expr->count + 1];
    if (name)
        return name;
    for (int i = 0; i < expr->count; i++)
        operands[i] = i < eager_operands(expr) ? shared(sharer, expr->operands[i]) : expr->operands[i];
    Expr *value = expr_with_operands(expr, operands);
    if (GPOINTER_TO_INT(g_hash_table_lookup(sharer->uses, expr)) < 2 || index_without_displacement(expr) != expr)
        return value;
    name = stmt_let(sharer->block, value->type->lane ? "spread" : "place", value);
    g_hash_table_insert(sharer->names, expr, name);
    return name;
}

/* Names each index, and each splat of an element, that it computes more than once. */
static void share_in_block(Ir *ir, Stmt *block)
{
    Sharer sharer = {block, ir_table(ir), expr_table(ir), expr_table(ir)};
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind != STMT_DECLARE && stmt_defined(stmt))
            g_hash_table_add(sharer.assigned, stmt_defined(stmt));
    GPtrArray *statements = block->statements;
    FOR_EACH (Stmt, stmt, statements)
        if (!stmt->body)
            FOR_EACH_SLOT (slot, stmt)
                count_uses(&sharer, *slot);
    block->statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, statements) {
        if (stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_SHAPE)
            g_hash_table_remove_all(sharer.names);
        if (!stmt->body)
            FOR_EACH_SLOT (slot, stmt)
                *slot = shared(&sharer, *slot);
        stmt_append(block, stmt);
    }
}

Stmt *finished_for_spu(Ir *ir, Stmt *code)
{
    code = stmt_as_block(ir, code);
    unroll_short_loops(ir, code);
    hoist_indices(ir, code);
    FOR_EACH_STMT (block, code)
        if (block->kind == STMT_BLOCK)
            share_in_block(ir, block);
    insert_charges(ir, code, &spu_charger);
    return code;
}
