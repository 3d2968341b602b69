/* Keeps loads that do not change in a loop: dear vectors, shared values and the pointers to rows. Each lane of such a
 * vector loads when it first needs to, since the element may not exist otherwise. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

#include <string.h>

/* Each takes two registers. */
enum { MAX_KEPT = 8 };
enum { MAX_NAMED = 16 };

typedef struct {
    Ir *ir;
    const VectorUnit *unit;
    const Stmt *loop;
    GHashTable *changed; /* in the loop */
    Stmt *before;        /* ahead of the loop */
    Stmt *here;          /* ahead of the statement at hand */
    int *kept;
    GHashTable *values; /* from the loads that are made ahead of the loop to their variables */
    bool is_certain;    /* the loop reaches the statement at hand */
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
    if (!is_dear_and_fixed(hoister, expr))
        return expr;
    Expr *known = g_hash_table_lookup(hoister->values, expr);
    if (known || *hoister->kept == MAX_KEPT)
        return known ? known : expr;
    ++*hoister->kept;
    if (hoister->is_certain && vector_is_all(expr->operands[0])) {
        g_hash_table_insert(hoister->values, expr, known = stmt_let(hoister->before, "kept", expr));
        return known;
    }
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
    const Stmt *loop = hoister->loop;
    const Expr *turns = loop->canonical && block == loop->body ? loop_trips(loop) : NULL;
    FOR_EACH (Stmt, stmt, block->statements) {
        hoister->here = rebuilt;
        hoister->is_certain = turns && turns->kind == EXPR_INTEGER && turns->integer > 0;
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
                keep_loads_of(
                    &(Hoister){ir, unit, stmt, stmt_changed(ir, stmt), rebuilt, NULL, &kept, expr_table(ir), false},
                    stmt->body);
            stmt_append(rebuilt, stmt);
        }
        block->statements = rebuilt->statements;
    }
}

typedef struct {
    GHashTable *changed, *names;
    Stmt *into;
} Namer;

static Expr *with_common_parts(const Namer *namer, Expr *scalar);

static Expr *with_common_operands(const Namer *namer, Expr *expr)
{
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = i && (expr_is_lazy(expr) || expr->kind == EXPR_CHECKED)
                          ? expr->operands[i]
                          : with_common_parts(namer, expr->operands[i]);
    return expr_with_operands(expr, operands);
}

/* Names the parts of a scalar that load or divide and are the same in every block. What all iterations of a parallel
 * loop load, none of them stores. */
static Expr *with_common_parts(const Namer *namer, Expr *scalar)
{
    if (!expr_may_trap(scalar))
        return scalar;
    if (expr_uses_any(scalar, namer->changed))
        return with_common_operands(namer, scalar);
    if (!g_hash_table_contains(namer->names, scalar) && g_hash_table_size(namer->names) < MAX_NAMED)
        g_hash_table_insert(namer->names, scalar,
                            stmt_let(namer->into, scalar->type->kind == TYPE_POINTER ? "row" : "common", scalar));
    Expr *name = g_hash_table_lookup(namer->names, scalar);
    return name ? name : scalar;
}

/* Only whole vectors are certain to work out their address. */
static Expr *use_common_loads(Expr *expr, void *namer)
{
    VectorOp op = vector_op(expr);
    if (op == VECTOR_SPLAT)
        return vector_splat(with_common_parts(namer, expr->operands[0]));
    if ((op != VECTOR_LOAD && op != VECTOR_STORE && op != VECTOR_STREAM) || !vector_is_all(expr->operands[0]))
        return expr;
    Expr *operands[expr->count];
    memcpy(operands, expr->operands, sizeof operands);
    operands[1] = with_common_operands(namer, operands[1]);
    return expr_with_operands(expr, operands);
}

void name_common_loads(const Blocking *blocking, Stmt *code, Stmt *into)
{
    const Members *members = &blocking->block.members;
    if (members->count > 1)
        return;
    Namer namer = {stmt_changed(blocking->ir, code), expr_table(blocking->ir), into};
    g_hash_table_add(namer.changed, members->position);
    FOR_EACH (Stmt, stmt, code->statements)
        if (!stmt->body && stmt->value)
            stmt->value = expr_rewrite(stmt->value, use_common_loads, &namer);
}
