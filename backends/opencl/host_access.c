/* While a kernel runs, the device may have newer data than the host, or a copy that the host makes stale. So the host's
 * part of the plan tells the runtime of each byte that it touches. */
#include "aecute/ir/walk.h"
#include "backends/common/announce.h"
#include "backends/common/locals.h"
#include "backends/opencl/device_stage.h"

static Stmt *runtime_call(Ir *ir, const char *function, int count, Expr *const *arguments)
{
    return stmt_evaluate(expr_call(type_void(ir), function, count, arguments));
}

static void announce(Stmt *code)
{
    announce_accesses(code, "ae_cl_before_load", "ae_cl_before_store");
}

Expr *with_announced_loads(Expr *expr)
{
    Stmt *holder = stmt_evaluate(expr);
    announce(holder);
    return holder->value;
}

/* What the device holds of an object must not be written back once the stack has other uses for its place. */
static void forget_objects(Ir *ir, Stmt *control)
{
    FOR_EACH_STMT (block, control)
        if (block->statements)
            FOR_EACH (Stmt, stmt, block->statements) {
                if (!declares_array(stmt))
                    continue;
                guint position = 0;
                g_ptr_array_find(block->statements, stmt, &position);
                Stmt *size = stmt_declare(variable_new(type_index(ir), "bytes"), expr_as_index(stmt->value));
                g_ptr_array_insert(block->statements, (int)position, size);
                stmt_append(block,
                            runtime_call(ir, "ae_cl_forget", 2,
                                         (Expr *[]){expr_variable(stmt->variable), expr_variable(size->variable)}));
            }
}

/* The guard and the runtime read tables of rows. */
static void announce_tables(Ir *ir, Stage *stage)
{
    GPtrArray *tables = ir_list(ir);
    FOR_EACH (Array, array, stage->arrays)
        if (array->table)
            list_add_once(tables, (void *)array->table);
    FOR_EACH (Array, table, tables)
        stmt_append(
            stage->setup,
            runtime_call(ir, "ae_cl_before_table", 4,
                         (Expr *[]){expr_address(&(Place){.base = table->base, .offset = table->offset}),
                                    expr_variable(table->first[0]), expr_variable(table->last[0]), table->strides[0]}));
}

void share_memory_with_device(Ir *ir, const Plan *plan)
{
    FOR_EACH (Stage, stage, plan->stages) {
        g_ptr_array_insert(stage->original->statements, 0, runtime_call(ir, "ae_cl_release", 0, NULL));
        if (stage->obstacle)
            continue;
        announce(stage->setup);
        announce(stage->inspect);
        announce(stage->finish);
        announce_tables(ir, stage);
    }
    forget_objects(ir, plan->control);
    announce(plan->control);
    g_ptr_array_insert(plan->control->statements, 0, runtime_call(ir, "ae_cl_enter_kernel", 0, NULL));
    stmt_append(plan->control, runtime_call(ir, "ae_cl_leave", 0, NULL));
}
