/* Lays the arrays that each iteration declares side by side, so that one element of all lanes is a vector. */
#include "aecute/ir/walk.h"
#include "backends/common/locals.h"
#include "backends/common/vector_block.h"

/* There is room for the most lanes that elements of 4 bytes give. */
enum { MOST_BYTES = 16 << 20, ROOM = 16 };

typedef struct {
    GHashTable *arrays; /* from an iteration's Variable to the Expr for all lanes' */
    Expr *lane;
} Spreader;

static Expr *in_own_lane(Expr *expr, void *context)
{
    const Spreader *spreader = context;
    Expr *base = expr->kind == EXPR_ACCESS ? expr->operands[0] : NULL;
    Expr *array = base && base->kind == EXPR_VARIABLE ? g_hash_table_lookup(spreader->arrays, base->variable) : NULL;
    if (!array || expr->type != array->variable->element || expr->layout->rank == MAX_RANK)
        return expr;
    Ir *ir = expr->type->ir;
    Place place = place_of(expr);
    place.base = array;
    place.offset *= ROOM;
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].bytes *= ROOM;
    place.subscripts[place.rank++] =
        (Subscript){spreader->lane, expr_index(ir, 1), expr_index(ir, 0), expr->type->bytes};
    place.members[place.rank] = NULL;
    return expr_at(expr_access(expr->type, &place), expr->at);
}

static bool is_replaced(const Stmt *stmt, void *arrays)
{
    return stmt->kind == STMT_DECLARE && g_hash_table_contains(arrays, stmt->variable);
}

/* Nests of loops are left to batch.h. */
static bool can_spread(const Blocking *blocking, const Stmt *body)
{
    bool has_arrays = false;
    FOR_EACH_STMT (stmt, body) {
        if (stmt_is_loop(stmt) && stmt_has_loop(stmt->body))
            return false;
        if (!declares_array(stmt))
            continue;
        const Type *element = stmt->variable->element;
        if (!element || element->bytes < 4 || expr_may_trap(stmt->value) ||
            expr_uses_any(stmt->value, blocking->interior.changed) || !list_has(body->statements, stmt))
            return false;
        has_arrays = true;
    }
    return has_arrays;
}

bool spread_arrays(Blocking *blocking, LaneBody *body)
{
    Ir *ir = blocking->ir;
    if (!has_avx2(blocking->costs.unit) || body->members.count > 1 || !can_spread(blocking, body->members.body))
        return false;
    Variable *first_lane = variable_new(type_index(ir), "first_lane");
    Spreader spreader = {ir_table(ir), expr_subtract(expr_variable(body->members.position), expr_variable(first_lane))};
    Stmt *code = stmt_duplicate(ir, body->members.body), *declarations = stmt_block(ir);
    Expr *zero = expr_index(ir, 0), *total = zero;
    FOR_EACH (Stmt, stmt, code->statements) {
        if (!declares_array(stmt))
            continue;
        Variable *array = variable_clone(stmt->variable);
        array->is_spread = true;
        g_hash_table_insert(spreader.arrays, stmt->variable, expr_variable(array));
        Expr *bytes =
            expr_binary(OP_MIN, expr_as_index(expr_speculated(stmt->value)), expr_index(ir, MOST_BYTES / ROOM + 1));
        total = expr_add(total, bytes);
        stmt_append(declarations, stmt_declare(array, expr_multiply(bytes, expr_index(ir, ROOM))));
    }
    stmt_remove(code, is_replaced, spreader.arrays);
    stmt_rewrite(code, in_own_lane, &spreader);
    FOR_EACH (Variable, variable, stmt_free_variables(ir, code))
        if (g_hash_table_contains(spreader.arrays, variable))
            return false;
    Expr *fits = expr_binary(OP_LESS_EQUAL, total, expr_index(ir, MOST_BYTES / ROOM));
    FOR_EACH (Stmt, declaration, declarations->statements)
        declaration->value = expr_select(fits, expr_binary(OP_MAX, declaration->value, zero), zero);
    blocking->interior.holds = expr_and(blocking->interior.holds, fits);
    body->members.body = code;
    body->first_lane = first_lane;
    body->arrays = declarations;
    return true;
}
