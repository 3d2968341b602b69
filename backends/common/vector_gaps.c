/* Keeps loads from waiting for the stores with gaps that they span. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"

enum { MAX_WAITING = 8, MAX_COMPARED = 16 };

static bool is_strided_store(const VectorUnit *unit, const Stmt *stmt)
{
    return stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_STORE &&
           movement_of(unit, stmt->value) == MOVE_SHUFFLED;
}

static bool may_load_from(const Expr *expr, const Expr *store)
{
    int64_t distance, stride = movement_step(store)->integer / store->operands[1]->type->bytes;
    bool in_gaps = vector_op(expr) == VECTOR_LOAD && lie_in_step(store, expr, &distance) && distance % stride;
    for (int i = 0; i < (in_gaps ? 1 : expr->count); i++)
        if (may_load_from(expr->operands[i], store))
            return true;
    return expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, store->operands[1]);
}

static void append_after_what_it_needs(Stmt *stmt, Stmt *waiting, Stmt *into)
{
    bool passes = stmt->kind == STMT_DECLARE && waiting->statements->len < MAX_WAITING;
    FOR_EACH (Stmt, store, waiting->statements)
        passes = passes && !(stmt->value && may_load_from(stmt->value, store->value));
    if (!passes) {
        stmt_extend(into, waiting);
        g_ptr_array_set_size(waiting->statements, 0);
    }
    stmt_append(into, stmt);
}

/* No declaration can change it. */
static bool has_fixed_place(Ir *ir, const Expr *store)
{
    return has_known_address(store->operands[1], ir_table(ir)) &&
           (store->operands[0]->kind == EXPR_VARIABLE || vector_is_all(store->operands[0]));
}

Stmt *store_of_named_value(const Stmt *store, Stmt *into)
{
    Expr *const *old = store->value->operands;
    Expr *operands[] = {old[0], old[1], stmt_let(into, "result", old[2]), old[3]};
    return stmt_evaluate(vector_call(VECTOR_STORE, store->value->type, 4, operands));
}

void sink_stores(Ir *ir, const VectorUnit *unit, Stmt *code)
{
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        Stmt *rebuilt = stmt_block(ir), *waiting = stmt_block(ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (!is_strided_store(unit, stmt) || !has_fixed_place(ir, stmt->value)) {
                append_after_what_it_needs(stmt, waiting, rebuilt);
                continue;
            }
            Stmt *named = stmt_block(ir), *store = store_of_named_value(stmt, named);
            append_after_what_it_needs(named->statements->pdata[0], waiting, rebuilt);
            stmt_append(waiting, store);
        }
        stmt_extend(rebuilt, waiting);
        block->statements = rebuilt->statements;
    }
}

bool ends_in_sole_update(Ir *ir, const Stmt *code)
{
    const Stmt *last = stmt_is_empty(code) ? code : code->statements->pdata[code->statements->len - 1];
    if (last->kind != STMT_EVALUATE || vector_op(last->value) != VECTOR_STORE ||
        !vector_is_all(last->value->operands[0]))
        return false;
    FOR_EACH_STMT (stmt, code)
        if (stmt != last && (vector_stored(stmt) || stmt_is_loop(stmt)))
            return false;
    const Expr *access = vector_stored(last);
    return access->layout->array && access->layout->array->read && has_known_address(access, stmt_changed(ir, code));
}

void delay_stores(Ir *ir, Stmt *block)
{
    Stmt *rebuilt = stmt_block(ir), *stores = stmt_block(ir);
    FOR_EACH (Stmt, stmt, block->statements)
        if (vector_stored(stmt))
            stmt_append(stores, store_of_named_value(stmt, rebuilt));
        else
            stmt_append(rebuilt, stmt);
    stmt_extend(rebuilt, stores);
    block->statements = rebuilt->statements;
}

/* The vector that holds one byte of each pixel starts at the first pixel, and so ends before the next vector's. */
static bool leaves_gaps(const VectorUnit *unit, int lanes, const Expr *store)
{
    Movement movement = movement_of(unit, store);
    return movement == MOVE_SHUFFLED ? movement_step(store)->integer * lanes != unit->bytes
                                     : movement == MOVE_CONTIGUOUS && !vector_is_all(store->operands[0]);
}

bool next_vector_waits(const VectorUnit *unit, int lanes, const Stmt *code)
{
    int compared = 0;
    int64_t distance;
    FOR_EACH_EXPR (store, code) {
        if (vector_op(store) != VECTOR_STORE || !leaves_gaps(unit, lanes, store) || ++compared > MAX_COMPARED)
            continue;
        FOR_EACH_EXPR (load, code)
            if (vector_op(load) == VECTOR_LOAD && lie_in_step(store, load, &distance) && distance < 0 &&
                distance > -lanes)
                return true;
    }
    return false;
}
