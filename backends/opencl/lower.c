/* Rewrites what a tile does in ways that only the host has: following its pointers, and stopping. */
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "backends/common/views.h"
#include "backends/opencl/device_stage.h"

static ArrayUse *use_of(const DeviceStage *stage, const Array *array)
{
    guint position = 0;
    g_ptr_array_find(stage->stage->arrays, array, &position);
    return &stage->uses[position];
}

static int add_view(DeviceStage *stage, const Type *element, const char *name)
{
    Variable *pointer = variable_pointer(stage->ir, element, name);
    set_space(stage, pointer, "__global");
    g_ptr_array_add(stage->views, pointer);
    return (int)stage->views->len - 1;
}

static bool share_a_base(const Array *a, const Array *b)
{
    return !a->hoisted && !b->hoisted && a->table == b->table && (a->table || expr_equal(a->base, b->base));
}

/* The members of one struct share a view. */
static Expr *view_of(DeviceStage *stage, const Array *array)
{
    ArrayUse *use = use_of(stage, array);
    const Type *element = array->table ? NULL : array->element;
    FOR_EACH (Array, other, stage->stage->arrays)
        if (share_a_base(array, other)) {
            use->view = MAX(use->view, use_of(stage, other)->view);
            element = other->element == element ? element : NULL;
        }
    if (use->view < 0)
        use->view = add_view(stage, element, (array->table ? array->table : array)->base->variable->name);
    return expr_variable(stage->views->pdata[use->view]);
}

/* The distance in bytes from the start of the buffer to the base of a row. */
static Subscript row_subscript(DeviceStage *stage, const Array *table, Expr *row)
{
    Ir *ir = stage->ir;
    ArrayUse *use = use_of(stage, table);
    if (use->row_view < 0)
        use->row_view = add_view(stage, type_index(ir), ir_format(ir, "%s_rows", table->base->variable->name));
    Expr *base = expr_variable(stage->views->pdata[use->row_view]);
    Array offsets = {.name = table->name, .element = type_index(ir), .rank = 1, .read = true};
    Place place = place_of(expr_element(offsets.element, base, row));
    place.array = ir_intern(ir, ir_format(ir, "offsets %d", base->variable->id), &offsets, sizeof offsets);
    return (Subscript){expr_access(offsets.element, &place), expr_index(ir, 1), expr_index(ir, 0), 1};
}

/* From the top down, since the access to a row's table goes with the access to the row. */
static Expr *in_buffers(DeviceStage *stage, Expr *expr)
{
    const Array *array = expr->kind == EXPR_ACCESS ? expr->layout->array : NULL;
    if (!array || array->local) {
        Expr *operands[expr->count + 1];
        for (int i = 0; i < expr->count; i++)
            operands[i] = in_buffers(stage, expr->operands[i]);
        return expr_with_operands(expr, operands);
    }
    Place own = place_of(expr), place = own;
    Expr *indices[MAX_RANK];
    access_indices(expr, indices);
    place.base = view_of(stage, array);
    place.rank = array->rank;
    for (int d = 0, skipped = array->table != NULL; d < array->rank; d++) {
        Expr *index = in_buffers(stage, indices[d]);
        if (d < skipped) {
            place.subscripts[d] = row_subscript(stage, array->table, index);
            continue;
        }
        place.subscripts[d] = own.subscripts[d - skipped];
        place.subscripts[d].index = index;
    }
    return expr_access(expr->type, &place);
}

void use_buffers(DeviceStage *stage, Stmt *tile)
{
    FOR_EACH_STMT (stmt, tile)
        FOR_EACH_SLOT (slot, stmt)
            *slot = in_buffers(stage, *slot);
}

static Expr *drop_check(Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_CHECKED ? expr->operands[0] : expr;
}

static Stmt *failure(DeviceStage *stage, const Expr *checked)
{
    enum { MAX_SHOWN = 16 };
    guint position = stage->checks->len;
    if (!g_ptr_array_find(stage->checks, checked->check, &position))
        g_ptr_array_add(stage->checks, (void *)checked->check);
    Expr *arguments[1 + MAX_SHOWN] = {expr_index(stage->ir, position + 1), expr_index(stage->ir, 0)};
    int shown = MIN(checked->count - 2, MAX_SHOWN);
    for (int i = 0; i < shown; i++)
        arguments[1 + i] = expr_as_index(checked->operands[2 + i]);
    return stmt_evaluate(expr_call(type_void(stage->ir), "ae_fail", 1 + MAX(shown, 1), arguments));
}

/* Appends the tests that evaluating `expr` makes, in their order and under their conditions. */
static void append_tests(DeviceStage *stage, Stmt *into, Expr *expr)
{
    if (!expr || !expr_contains(expr, EXPR_CHECKED))
        return;
    if (expr->kind == EXPR_CHECKED) {
        append_tests(stage, into, expr->operands[1]);
        stmt_append(into, stmt_if(expr_not(expr->operands[1]), failure(stage, expr), NULL));
        append_tests(stage, into, expr->operands[0]);
        return;
    }
    for (int i = 0; i < expr->count; i++) {
        Expr *guard = expr_contains(expr->operands[i], EXPR_CHECKED) ? operand_guard(expr, i) : NULL;
        append_tests(stage, guard ? stmt_append(into, stmt_if(guard, NULL, NULL))->body : into, expr->operands[i]);
    }
}

/* What a loop evaluates after a turn. */
static void append_next_tests(DeviceStage *stage, Stmt *loop)
{
    Stmt *tests = stmt_block(stage->ir);
    if (loop->kind == STMT_WHILE) {
        append_tests(stage, tests, loop->value);
    } else if (!loop->canonical) {
        Expr *counter = expr_variable(loop->variable);
        Expr *next = expr_convert(counter->type, expr_add(expr_as_index(counter), loop->step));
        append_tests(stage, tests, loop->step);
        append_tests(stage, tests, expr_replace(loop->limit, loop->variable, next));
    }
    append_tests(stage, loop->body, loop->stop);
    if (!stmt_is_empty(tests))
        stmt_append(loop->body, loop->stop ? stmt_if(expr_not(loop->stop), tests, NULL) : tests);
}

static void test_block(DeviceStage *stage, Stmt *block)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(stage->ir);
    FOR_EACH (Stmt, stmt, statements) {
        append_tests(stage, block, stmt->value);
        append_tests(stage, block, stmt->target);
        if (stmt->limit)
            append_tests(stage, block, expr_replace(stmt->limit, stmt->variable, stmt->value));
        if (stmt->statements)
            test_block(stage, stmt);
        if (stmt->body)
            test_block(stage, stmt->body);
        if (stmt->otherwise)
            test_block(stage, stmt->otherwise);
        if (stmt_is_loop(stmt))
            append_next_tests(stage, stmt);
        stmt_append(block, stmt);
    }
}

void lower_checks(DeviceStage *stage, Stmt *tile)
{
    int rank = stage->stage->rank;
    test_block(stage, rank ? band_loop(tile, rank - 1)->body : tile);
    stmt_rewrite(tile, drop_check, NULL);
}

Stmt *guarded(const DeviceStage *stage, Stmt *code)
{
    if (!stage->checks->len)
        return code;
    Stmt *block = stmt_block(stage->ir);
    stmt_append(block, stmt_as_block(stage->ir, code));
    stmt_append(block, device_effect(stage->ir, "ae_stopped"));
    return block;
}
