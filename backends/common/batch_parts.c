/* Divides an iteration of a batch into what runs lane by lane and what runs in vectors. */
#include "backends/common/batch_parts.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "backends/common/locals.h"

static bool is_private(const Expr *access)
{
    return access->layout->array && access->layout->array->local;
}

static bool uses_only_opened(const Batch *batch, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_VARIABLE && g_hash_table_contains(batch->effects->changed, part->variable) &&
            (!g_hash_table_contains(batch->opened, part->variable) ||
             g_hash_table_contains(batch->effects->assigned, part->variable)))
            return false;
    return true;
}

static Expr *expand_unopened(Expr *expr, void *context)
{
    const Batch *batch = context;
    Expr *value = expr->kind == EXPR_VARIABLE && !g_hash_table_contains(batch->opened, expr->variable)
                      ? g_hash_table_lookup(batch->effects->definitions, expr->variable)
                      : NULL;
    value = value && effects_is_stable(batch->effects, value) ? expr_rewrite(value, expand_unopened, context) : NULL;
    return value && expr_is_small(value) ? value : expr;
}

Expr *batch_expanded(const Batch *batch, Expr *value)
{
    return expr_rewrite(value, expand_unopened, (void *)batch);
}

Expr *batch_fixed(const Batch *batch, Expr *value)
{
    value = batch_expanded(batch, value);
    return uses_only_opened(batch, value) && !expr_may_trap(value) ? value : NULL;
}

Spread *batch_spread(Batch *batch, Expr *value)
{
    FOR_EACH (Spread, spread, batch->spreads)
        if (expr_equal(spread->value, value))
            return spread;
    const Type *index = type_index(batch->ir);
    Spread *spread = IR_NEW(batch->ir, Spread, value, variable_new(index, "least"), variable_new(index, "most"), false);
    g_ptr_array_add(batch->spreads, spread);
    return spread;
}

Buffer *buffer_of(const Batch *batch, const Expr *access)
{
    FOR_EACH (Buffer, buffer, batch->buffers)
        if (access->kind == EXPR_ACCESS && expr_is_variable(access->operands[0], buffer->base))
            return buffer;
    return NULL;
}

Expr *buffer_element(const Batch *batch, const Buffer *buffer, Expr *row)
{
    Expr *one = expr_index(batch->ir, 1), *unknown = expr_index(batch->ir, 0);
    int64_t bytes = buffer->element->bytes;
    return expr_access(buffer->element,
                       &(Place){.base = expr_variable(buffer->base),
                                .rank = 2,
                                .subscripts = {{expr_collected(row), one, unknown, bytes * batch->width},
                                               {expr_variable(batch->lane), one, unknown, bytes}}});
}

/* A value that the lanes need ahead of their loops, and that those cannot change. */
static bool belongs_to_opening(const Batch *batch, const Stmt *stmt, bool before_loops)
{
    FOR_EACH_EXPR (expr, stmt)
        if (expr->kind == EXPR_VARIABLE && expr->variable->storage == STORAGE_OBJECT &&
            g_hash_table_contains(batch->effects->changed, expr->variable))
            return false;
    /* A constant may be a sentinel, which only the core knows how to hold. */
    if (stmt->kind == STMT_DECLARE && g_hash_table_contains(batch->effects->assigned, stmt->variable) && stmt->value &&
        is_sentinel(stmt->value))
        return false;
    if (before_loops)
        return !stmt_has_loop(stmt) && !effects_of(batch->ir, stmt, stmt)->stores->len;
    return stmt->kind == STMT_DECLARE && g_hash_table_contains(batch->effects->definitions, stmt->variable) &&
           uses_only_opened(batch, stmt->value) && effects_is_stable(batch->effects, stmt->value);
}

static bool belongs_to_core(const Batch *batch, const Stmt *root)
{
    FOR_EACH (Variable, variable, stmt_assigned_variables(batch->ir, root))
        if (list_has(stmt_assigned_variables(batch->ir, batch->loop), variable))
            return false;
    FOR_EACH_STMT (stmt, root)
        if ((stmt_is_loop(stmt) && (!stmt->canonical || stmt->stop)) ||
            (vector_stored(stmt) && !is_private(stmt->target)) || (stmt != root && declares_array(stmt)))
            return false;
    return true;
}

static bool add_private_array(Batch *batch, const Stmt *declaration)
{
    Variable *object = declaration->variable, *base = variable_new(type_pointer(batch->ir), object->name);
    const Type *element = NULL;
    int accesses = 0;
    FOR_EACH_EXPR (expr, batch->loop)
        if (expr->kind == EXPR_ACCESS && expr_is_variable(expr->operands[0], object)) {
            if (element && element != expr->type)
                return false;
            element = expr->type;
            accesses++;
        }
    Expr *bytes = batch_fixed(batch, expr_as_index(declaration->value));
    if (!element || !bytes || accesses != stmt_reads(batch->loop, object))
        return false;
    Expr *most = bytes->kind == EXPR_INTEGER ? bytes : expr_variable(batch_spread(batch, bytes)->most);
    g_ptr_array_add(batch->buffers,
                    IR_NEW(batch->ir, Buffer, base, element,
                           expr_binary(OP_DIVIDE, most, expr_index(batch->ir, element->bytes)), .object = object));
    return true;
}

static Expr *into_buffer(Expr *expr, void *context)
{
    const Batch *batch = context;
    FOR_EACH (Buffer, buffer, batch->buffers) {
        if (expr->kind != EXPR_ACCESS || !expr_is_variable(expr->operands[0], buffer->object))
            continue;
        Place place = place_of(expr);
        int bytes = buffer->element->bytes;
        Expr *row = expr_index(batch->ir, place.offset / bytes);
        for (const Subscript *subscript = place.subscripts; subscript < place.subscripts + place.rank; subscript++)
            row = expr_add(row, expr_multiply(expr_multiply(subscript->index, subscript->pitch),
                                              expr_index(batch->ir, subscript->bytes / bytes)));
        return buffer_element(batch, buffer, row);
    }
    return expr;
}

static bool divide(Batch *batch)
{
    Stmt *pending = stmt_block(batch->ir);
    bool has_loops = false, is_closed = false;
    FOR_EACH (Stmt, stmt, stmt_duplicate(batch->ir, batch->loop->body)->statements) {
        if (declares_array(stmt)) {
            if (!add_private_array(batch, stmt))
                return false;
        } else if (!is_closed && belongs_to_opening(batch, stmt, !has_loops && stmt_is_empty(pending))) {
            stmt_append(batch->opening, stmt);
            if (stmt->kind == STMT_DECLARE)
                g_hash_table_add(batch->opened, stmt->variable);
        } else {
            stmt_append(pending, stmt);
            is_closed |= !belongs_to_core(batch, stmt);
            if (is_closed || !stmt_has_loop(stmt))
                continue;
            has_loops = true;
            stmt_extend(batch->core, pending);
            pending = stmt_block(batch->ir);
        }
    }
    batch->closing = pending;
    return has_loops && !stmt_assigned_variables(batch->ir, batch->opening)->len;
}

Batch *batch_of(Ir *ir, const Stmt *loop, int width)
{
    Batch *batch = IR_NEW(ir, Batch, ir, loop, effects_of(ir, loop, loop), stmt_block(ir), stmt_block(ir), NULL,
                          ir_table(ir), ir_list(ir), ir_list(ir), variable_new(type_index(ir), "lane"), width,
                          .turn = type_integer(ir, sizeof(int), true));
    g_hash_table_add(batch->opened, loop->variable);
    if (!divide(batch))
        return NULL;
    stmt_rewrite(batch->core, into_buffer, batch);
    stmt_rewrite(batch->closing, into_buffer, batch);
    return batch;
}

Varying batch_varying(const Batch *batch)
{
    GPtrArray *roots = ir_list(batch->ir);
    g_ptr_array_add(roots, batch->lane);
    FOR_EACH (Variable, variable, stmt_free_variables(batch->ir, batch->core))
        if (g_hash_table_contains(batch->opened, variable))
            g_ptr_array_add(roots, variable);
    /* Whatever changes is held in the lanes, so that all of it is narrowed alike. */
    FOR_EACH_STMT (stmt, batch->core)
        if (stmt->kind == STMT_ASSIGN && stmt_defined(stmt))
            g_ptr_array_add(roots, stmt_defined(stmt));
    return varying_find(batch->ir, batch->core, roots);
}
