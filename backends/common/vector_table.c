/* Computes ahead the vectors that spread a coefficient's members over the lanes, which every block needs again. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_block.h"

/* For all the tables of a loop. They are on the stack, and should stay in the nearest cache. */
enum { MAX_TABLE_BYTES = 44 << 10 };

typedef struct {
    const Blocking *blocking;
    Stmt *declarations, *fill;
    GPtrArray *loops; /* around the statement at hand, outermost first */
    GHashTable *changed;
    int64_t bytes;
} Tabulator;

static int64_t turns_of(const Stmt *loop)
{
    return loop->limit->integer - loop->value->integer;
}

/* Whether it depends on nothing but the counters of the loops around it. */
static bool is_fixed(const Tabulator *tabulator, Expr *access)
{
    FOR_EACH (Stmt, loop, tabulator->loops)
        access = expr_replace(access, loop->variable, loop->value);
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]))
            return false;
    FOR_EACH_PART (part, access)
        if (part->kind == EXPR_VARIABLE &&
            (g_hash_table_contains(tabulator->changed, part->variable) ||
             g_hash_table_contains(tabulator->blocking->interior.changed, part->variable)))
            return false;
    return access->layout->array && !access->layout->array->written && !access->layout->array->local;
}

static Expr *tabulate(Expr *expr, void *context)
{
    Tabulator *tabulator = context;
    const Blocking *blocking = tabulator->blocking;
    Ir *ir = blocking->ir;
    if (vector_op(expr) != VECTOR_PICK || expr->type->kind == TYPE_BOOL || !is_fixed(tabulator, expr->operands[1]))
        return expr;
    Expr *entry = expr_variable(blocking->block.phase);
    int64_t bytes = (int64_t)blocking->block.members.count * blocking->costs.lanes * expr->type->bytes;
    FOR_EACH (Stmt, loop, tabulator->loops) {
        entry = expr_add(expr_multiply(entry, expr_index(ir, turns_of(loop))),
                         expr_subtract(expr_variable(loop->variable), loop->value));
        bytes *= turns_of(loop);
        if (tabulator->bytes + bytes > MAX_TABLE_BYTES)
            return expr;
    }
    tabulator->bytes += bytes;

    Variable *table = variable_new(type_pointer(ir), "spread");
    table->storage = STORAGE_OBJECT;
    table->element = expr->type->lane;
    table->alignment = blocking->costs.unit->bytes;
    stmt_append(tabulator->declarations, stmt_declare(table, expr_index(ir, bytes)));
    Expr *element =
        expr_element(table->element, expr_variable(table), expr_multiply(entry, expr_index(ir, blocking->costs.lanes)));
    Expr *step = expr_index(ir, expr->type->bytes);
    Stmt *block = tabulator->fill;
    FOR_EACH (Stmt, loop, tabulator->loops)
        block = stmt_append(block, stmt_for(loop->variable, loop->value, loop->limit, NULL))->body;
    stmt_append(block, stmt_evaluate(vector_call(VECTOR_STORE, type_void(ir), 4,
                                                 (Expr *[]){vector_all(ir), element, expr, step})));
    return vector_call(VECTOR_LOAD, expr->type, 3, (Expr *[]){vector_all(ir), element, step});
}

static bool has_short_fixed_range(const Stmt *loop)
{
    return loop->canonical && !loop->stop && loop->value->kind == EXPR_INTEGER && loop->limit->kind == EXPR_INTEGER &&
           ABS(loop->value->integer) < MAX_TABLE_BYTES && ABS(loop->limit->integer) < MAX_TABLE_BYTES &&
           turns_of(loop) > 0;
}

/* Only picks that every iteration makes, since the table reads their memory in any case. */
static void tabulate_block(Tabulator *tabulator, Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (has_short_fixed_range(stmt)) {
            g_ptr_array_add(tabulator->loops, stmt);
            tabulate_block(tabulator, stmt->body);
            g_ptr_array_remove(tabulator->loops, stmt);
        } else if (!stmt->body && stmt->value && tabulator->loops->len) {
            stmt->value = expr_rewrite(stmt->value, tabulate, tabulator);
        }
    }
}

void tabulate_picks(const Blocking *blocking, Stmt *code, Stmt *declarations, Stmt *fill)
{
    Tabulator tabulator = {blocking, declarations, fill, ir_list(blocking->ir), stmt_changed(blocking->ir, code), 0};
    tabulate_block(&tabulator, code);
}
