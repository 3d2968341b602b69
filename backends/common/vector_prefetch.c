/* Fetches ahead what the hardware would not. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_tidy.h"

/* Far enough along a row to cover the latency of main memory. */
enum { PREFETCH_BYTES = 1280 };
/* The same for a single row, which takes all of the bandwidth. */
enum { LONE_ROW_BYTES = 4096 };

static void append_effect(Stmt *block, VectorOp op, int count, Expr *const *operands)
{
    stmt_append(block, stmt_evaluate(vector_call(op, type_void(operands[0]->type->ir), count, operands)));
}

static bool is_users(const Expr *access)
{
    return access->layout->array && !access->layout->array->local;
}

/* The access at the turn of the inner loops that lies furthest along the rows; NULL if that cannot be said up front. */
static Expr *leading_access(const Blocking *blocking, const Stmt *code, Expr *access)
{
    Expr *row_step = access_step(access, blocking->row_loop->variable);
    if (!row_step || expr_is_integer(row_step, 0))
        return NULL;
    FOR_EACH_STMT (loop, code)
        if (loop->canonical && expr_uses(access, loop->variable)) {
            Expr *step = access_step(access, loop->variable);
            access = expr_replace(access, loop->variable,
                                  step && expr_equal(step, row_step) ? expr_plus(loop->limit, -1) : loop->value);
        }
    return has_known_address(access, stmt_changed(blocking->ir, code)) ? access : NULL;
}

/* The same columns in the next group of rows. Blocks of members visit their lines out of order, and do better by
 * looking along the row. */
static Expr *needed_later(const Blocking *blocking, Expr *access)
{
    const Members *members = &blocking->block.members;
    Variable *counter = members->count > 1 ? members->position : blocking->row_loop->variable;
    int ahead = members->count > 1 ? PREFETCH_BYTES / access->type->bytes : blocking->rows;
    return expr_replace(access, counter, expr_plus(expr_variable(counter), ahead));
}

/* Rows that advance together are more streams than the hardware follows. */
static Stmt *with_next_rows(const Blocking *blocking, Stmt *code)
{
    Stmt *block = stmt_block(blocking->ir);
    GPtrArray *arrays = ir_list(blocking->ir);
    FOR_EACH_EXPR (load, code) {
        if (vector_op(load) != VECTOR_LOAD || !moves_whole_vectors(blocking, load) ||
            list_has(arrays, load->operands[1]->layout->array))
            continue;
        Expr *access = leading_access(blocking, code, load->operands[1]);
        if (access && access->layout->array) {
            g_ptr_array_add(arrays, (void *)access->layout->array);
            const Members *members = &blocking->block.members;
            /* A vector of elements is as many vectors of memory as they have members. */
            for (int member = 0; member < members->count; member++) {
                Expr *next = expr_plus(expr_variable(members->position), (int64_t)member * blocking->costs.lanes);
                Expr *line = expr_replace(needed_later(blocking, access), members->position, next);
                append_effect(block, VECTOR_PREFETCH, 1, &line);
            }
        }
    }
    stmt_extend(block, code);
    return block;
}

/* The hardware does not fetch ahead of masked loads. Returns the place further along the row that one wants, unless its
 * array is in the set `fetched`; or NULL. */
static Expr *later_column(const Blocking *blocking, const Expr *load, GHashTable *fetched)
{
    if (vector_op(load) != VECTOR_LOAD || vector_is_all(load->operands[0]) ||
        movement_of(blocking->costs.unit, load) != MOVE_CONTIGUOUS)
        return NULL;
    Variable *position = blocking->block.members.position;
    Expr *access = load->operands[1], *step = access_step(access, position);
    if (!step || step->kind != EXPR_INTEGER || step->integer <= 0 || !is_users(access))
        return NULL;
    if (!g_hash_table_add(fetched, access_shape(access)))
        return NULL;
    return expr_replace(access, position, expr_plus(expr_variable(position), LONE_ROW_BYTES / step->integer));
}

static Stmt *with_later_columns(const Blocking *blocking, const Stmt *code)
{
    Stmt *copy = stmt_duplicate(blocking->ir, code), *ahead = stmt_block(blocking->ir);
    GHashTable *fetched = expr_table(blocking->ir), *changed = stmt_changed(blocking->ir, code);
    FOR_EACH_STMT (block, copy) {
        if (block->kind != STMT_BLOCK)
            continue;
        Stmt *rebuilt = stmt_block(blocking->ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (stmt->value && !stmt->body)
                FOR_EACH_PART (load, stmt->value) {
                    Expr *line = later_column(blocking, load, fetched);
                    if (line)
                        append_effect(has_known_address(line, changed) ? ahead : rebuilt, VECTOR_PREFETCH, 1, &line);
                }
            stmt_append(rebuilt, stmt);
        }
        block->statements = rebuilt->statements;
    }
    stmt_extend(ahead, copy);
    return ahead;
}

Stmt *with_prefetches(const Blocking *blocking, Stmt *code)
{
    if (blocking->rows > 1)
        return with_next_rows(blocking, code);
    return has_avx2(blocking->costs.unit) && !blocking->is_short ? with_later_columns(blocking, code) : code;
}

/* The same place some turns of the outer loop later, if that walks through the user's array; else NULL. */
static Expr *in_later_row(const Blocking *blocking, Expr *access, GHashTable *changed)
{
    Variable *counter = blocking->outer->variable;
    const Expr *step = access_step(access, counter);
    if (!step || step->kind != EXPR_INTEGER || !step->integer || !has_known_address(access, changed) ||
        !is_users(access))
        return NULL;
    return expr_replace(access, counter, expr_plus(expr_variable(counter), PREFETCH_BYTES / ABS(step->integer) + 2));
}

/* Stores reach the cache in order, so one that misses holds up those that the next row is waiting to load. */
void prefetch_later_rows(const Blocking *blocking, const Stmt *code, Stmt *into)
{
    if (!blocking->outer->canonical || !has_avx2(blocking->costs.unit))
        return;
    GHashTable *changed = stmt_changed(blocking->ir, code);
    FOR_EACH (Stmt, stmt, code->statements) {
        Expr *access = stmt_is_scatter(stmt) ? NULL : vector_stored(stmt);
        Expr *later = access ? in_later_row(blocking, access, changed) : NULL;
        if (later)
            append_effect(into, VECTOR_PREFETCH, 2, (Expr *[]){later, expr_bool(blocking->ir, true)});
    }
}
