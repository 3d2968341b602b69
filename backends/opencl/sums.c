/* Arrays that tiles only add to. Work-items that run together add atomically; one that has a whole tile first sums in
 * private copies, if they are small. */
#include "aecute/ir/walk.h"
#include "backends/opencl/dense_copy.h"

enum { PRIVATE_SUM_BYTES = 64 << 10 };

static Expr *identity(const Type *type)
{
    return type->kind == TYPE_FLOAT ? expr_real(type, -0.0L) : expr_integer(type, 0);
}

static Expr *drop_running_sum(Expr *expr, void *target)
{
    return expr_equal(expr, target) ? identity(expr->type) : expr;
}

static const Array *summed_array(const Expr *expr)
{
    const Array *array = expr && expr->kind == EXPR_ACCESS ? expr->layout->array : NULL;
    return array && array->summed ? array : NULL;
}

static Stmt *atomic_sum(Expr *target, Expr *addend)
{
    return stmt_evaluate(expr_call(type_void(target->type->ir), "ae_add", 2, (Expr *[]){target, addend}));
}

int count_summed_arrays(const Stage *stage)
{
    int count = 0;
    FOR_EACH (Array, array, stage->arrays)
        count += array->summed;
    return count;
}

void add_atomically(Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile)
        if (summed_array(stmt->target))
            *stmt = *atomic_sum(stmt->target, expr_rewrite(stmt->value, drop_running_sum, stmt->target));
}

static Expr *in_copy(Expr *expr, void *copy)
{
    return summed_array(expr) == ((Copy *)copy)->array ? copy_element(copy, expr) : expr;
}

/* The box may be only a bound, so the array is touched only where the copy changed. */
static Expr *has_changed(Expr *sum)
{
    const Type *type = sum->type;
    Expr *nonzero = expr_convert(type_bool(type->ir), sum);
    if (type->kind != TYPE_FLOAT)
        return nonzero;
    Expr *sign = expr_call(type, type->bytes == 4 ? "copysignf" : "copysign", 2, (Expr *[]){expr_real(type, 1), sum});
    return expr_or(nonzero, expr_binary(OP_GREATER, sign, expr_real(type, 0)));
}

PrivateSums sum_privately(const DeviceStage *stage, Stmt *tile)
{
    Ir *ir = stage->ir;
    PrivateSums sums = {stmt_block(ir), expr_bool(ir, true), stmt_block(ir), stmt_block(ir)};
    Expr *room = expr_index(ir, PRIVATE_SUM_BYTES / count_summed_arrays(stage->stage));
    Expr *zero = expr_index(ir, 0), *one = expr_index(ir, 1), *element;
    GPtrArray *done = ir_list(ir);
    FOR_EACH_EXPR (example, tile) {
        const Array *array = summed_array(example);
        if (!array || list_has(done, array))
            continue;
        g_ptr_array_add(done, (void *)array);
        Copy *copy = copy_new(array, "sums", NULL, NULL, sums.sizes);
        copy->data->variable->storage = STORAGE_OBJECT;
        sums.fit = expr_and(sums.fit, expr_binary(OP_LESS_EQUAL, copy_bytes(copy), room));
        stmt_append(sums.start, stmt_declare(copy->data->variable, room));
        Stmt *loop = stmt_append(sums.start, copy_loop(copy, zero, one, example, &element));
        stmt_append(loop->body, stmt_assign(copy_element(copy, element), identity(array->element)));
        loop = stmt_append(sums.merge, copy_loop(copy, zero, one, example, &element));
        Expr *sum = stmt_let(loop->body, "sum", copy_element(copy, element));
        stmt_append(loop->body, stmt_if(has_changed(sum), atomic_sum(element, sum), NULL));
        stmt_rewrite(tile, in_copy, copy);
    }
    return sums;
}
