/* Unrolls the short loops that keep a small array in memory, or that walk a table of constants. */
#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

/* Loops over coordinates are always unrolled; those over the points of a lattice only if that leaves no such array. */
enum { FEW_TRIPS = 4, MOST_TRIPS = 27, STATEMENTS_IN_A_TRIP = 50 };
/* A loop that fills whole vectors is better left to become them. */
enum { LANES = 8 };

static const GPtrArray *contents_of(const Expr *access)
{
    const Expr *base = access->kind == EXPR_ACCESS ? access->operands[0] : NULL;
    if (!base || base->kind != EXPR_VARIABLE || base->variable->element != access->type)
        return NULL;
    return base->variable->constants ? base->variable->constants : base->variable->contents;
}

/* Known integers drop products and narrow lanes. Known floats do neither. */
static bool is_wanted_gone(const Expr *expr, GHashTable *declared, bool tables_too)
{
    const Expr *base = expr->kind == EXPR_ACCESS ? expr->operands[0] : NULL;
    if (contents_of(expr))
        return tables_too && type_is_integral(expr->type);
    return base && base->kind == EXPR_VARIABLE && base->variable->storage == STORAGE_OBJECT &&
           g_hash_table_contains(declared, base->variable);
}

static bool pays_to_unroll(const Stmt *loop, GHashTable *declared, int most_trips)
{
    const Expr *trips = loop_trips(loop);
    if (trips->kind != EXPR_INTEGER || trips->integer > most_trips || trips->integer % LANES == 0 || loop->stop ||
        stmt_is_empty(loop->body) || stmt_contains(loop, STMT_ANNOTATION))
        return false;
    int64_t statements = 0;
    FOR_EACH_STMT (stmt, loop)
        statements++;
    /* The user's counter is the first thing that a canonical loop declares. */
    const Stmt *first = loop->body->statements->pdata[0];
    FOR_EACH_EXPR (expr, loop->body)
        if (is_wanted_gone(expr, declared, most_trips > FEW_TRIPS) &&
            (expr_uses(expr, loop->variable) || expr_uses(expr, first->variable)))
            return statements * trips->integer <= (int64_t)most_trips * STATEMENTS_IN_A_TRIP;
    return false;
}

static bool unroll_short_loops(Ir *ir, Stmt *block, int most_trips)
{
    GHashTable *declared = stmt_changed(ir, block);
    GPtrArray *innermost_first = ir_list(ir);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_FOR && stmt->canonical && !list_has(block->statements, stmt))
            g_ptr_array_insert(innermost_first, 0, stmt);
    bool any = false;
    FOR_EACH (Stmt, loop, innermost_first) {
        if (!pays_to_unroll(loop, declared, most_trips))
            continue;
        Stmt *unrolled = stmt_block(ir);
        for (int64_t trip = 0; trip < loop_trips(loop)->integer; trip++)
            stmt_replace(stmt_append(unrolled, stmt_copy(ir, loop->body)), loop->variable,
                         expr_plus(loop->value, trip));
        *loop = *unrolled;
        declared = stmt_changed(ir, block);
        any = true;
    }
    return any;
}

static Expr *look_up_constant(Expr *expr, void *unused)
{
    (void)unused;
    const GPtrArray *contents = contents_of(expr);
    if (!contents)
        return expr;
    Place place = place_of(expr);
    const Expr *offset = place_byte_offset(&place);
    int bytes = expr->type->bytes;
    bool is_element = offset->kind == EXPR_INTEGER && offset->integer % bytes == 0 && offset->integer >= 0 &&
                      offset->integer / bytes < contents->len;
    return is_element ? contents->pdata[offset->integer / bytes] : expr;
}

static bool keeps_an_array(Ir *ir, const Stmt *block)
{
    GHashTable *declared = stmt_changed(ir, block);
    FOR_EACH_EXPR (expr, block)
        if (is_wanted_gone(expr, declared, false))
            return true;
    return false;
}

void unroll_for_objects(Ir *ir, Stmt *block)
{
    unroll_short_loops(ir, block, FEW_TRIPS);
    Stmt *trial = stmt_duplicate(ir, block);
    if (!unroll_short_loops(ir, trial, MOST_TRIPS))
        return;
    simplify(ir, trial, NULL, TRUST_TABLES);
    stmt_rewrite(trial, look_up_constant, NULL);
    simplify(ir, trial, NULL, TRUST_TABLES);
    if (!keeps_an_array(ir, trial))
        *block = *trial;
}
