/* A recurrence as a chain of rows. At each step every row runs one cell, a column behind the row above, so the cells of
 * a step are independent. What passes across stays in the row's registers. What passes down shifts along the chain,
 * through local memory where the next row is another work-item's. */
#include "aecute/ir/walk.h"
#include "aecute/plan/recurrence.h"
#include "backends/opencl/device_stage.h"

typedef struct {
    DeviceStage *stage;
    Ir *ir;
    int rows; /* of one work-item */
    Expr *item, *items;
    Expr *first[2], *end[2]; /* of the strip that the chain is in */
    Expr *step;
    /* Expr: for each value, an array with an element for each row. `down` has one more, for the row after. */
    GPtrArray *across, *down, *partials;
    GPtrArray *links; /* Expr: for each value that passes down, two elements for each work-item; or NULL */
} Chain;

static GPtrArray *values_of(Ir *ir, const GPtrArray *carried)
{
    GPtrArray *values = ir_list(ir);
    FOR_EACH (Carried, one, carried)
        g_ptr_array_add(values, one->value);
    return values;
}

static GPtrArray *declare_registers(Ir *ir, const GPtrArray *variables, int count, Stmt *into)
{
    GPtrArray *arrays = ir_list(ir);
    FOR_EACH (Variable, variable, variables)
        g_ptr_array_add(arrays, private_array(variable->type, ir_format(ir, "%s_rows", variable->name), count, into));
    return arrays;
}

/* Appends a loop over the work-item's rows from the last, which is unrolled, and returns its body. */
static Stmt *for_each_row(const Chain *chain, Stmt *into, Expr **row)
{
    Stmt *loop = counting_loop(chain->ir, "behind", chain->rows, stmt_block(chain->ir));
    if (chain->links)
        stmt_append(into, device_effect(chain->ir, "ae_unrolled"));
    stmt_append(into, loop);
    *row = stmt_let(loop->body, "own",
                    expr_subtract(expr_index(chain->ir, chain->rows - 1), expr_variable(loop->variable)));
    return loop->body;
}

static void append_if_equal(Stmt *into, Expr *left, Expr *right, Stmt *code)
{
    stmt_append(into, stmt_if(expr_binary(OP_EQUAL, left, right), code, NULL));
}

/* The cell, with what it needs at the sides of the strip. */
static Stmt *cell_code(const Chain *chain)
{
    Ir *ir = chain->ir;
    const Stage *source = chain->stage->stage;
    Expr *at[2] = {expr_variable(source->recurrence->row), expr_variable(source->recurrence->column)};
    Stmt *code = stmt_block(ir);
    for (int axis = 0; axis < 2; axis++)
        append_if_equal(code, at[axis], chain->first[axis], recurrence_fetch(ir, source, axis, chain->first[axis]));
    stmt_append(code, stmt_copy(ir, source->recurrence->cell));
    for (int axis = 1; axis >= 0; axis--)
        append_if_equal(code, expr_plus(at[axis], 1), chain->end[axis],
                        recurrence_deliver(ir, source, axis, chain->end[axis]));
    FOR_EACH_STMT (stmt, code)
        stmt->reason = NULL;
    use_buffers(chain->stage, code);
    lower_checks(chain->stage, code);
    return code;
}

static void append_step(const Chain *chain, Stmt *into)
{
    Ir *ir = chain->ir;
    const Recurrence *recurrence = chain->stage->recurrence;
    const GPtrArray *partials = chain->stage->stage->reductions->partials;
    GPtrArray *across = values_of(ir, recurrence->across), *down = values_of(ir, recurrence->down);
    Expr *own, *row = expr_variable(recurrence->row), *column = expr_variable(recurrence->column);
    Stmt *body = for_each_row(chain, into, &own), *turn = stmt_block(ir), *busy = stmt_block(ir);
    Expr *place = stmt_let(turn, "place", expr_add(expr_multiply(chain->item, expr_index(ir, chain->rows)), own));
    stmt_append(turn, stmt_declare(recurrence->row, expr_add(chain->first[0], place)));
    stmt_append(turn, stmt_declare(recurrence->column, expr_subtract(expr_add(chain->first[1], chain->step), place)));

    declare_from_arrays(busy, across, chain->across, own);
    declare_from_arrays(busy, down, chain->down, own);
    declare_from_arrays(busy, partials, chain->partials, own);
    stmt_append(busy, cell_code(chain));
    store_in_arrays(busy, across, chain->across, own);
    store_in_arrays(busy, down, chain->down, expr_plus(own, 1));
    store_in_arrays(busy, partials, chain->partials, own);
    Expr *inside = expr_and(
        expr_binary(OP_LESS, row, chain->end[0]),
        expr_and(expr_binary(OP_GREATER_EQUAL, column, chain->first[1]), expr_binary(OP_LESS, column, chain->end[1])));
    stmt_append(turn, stmt_if(inside, busy, NULL));
    stmt_extend(body, stmt_copy(ir, chain->links ? stmt_as_block(ir, guarded(chain->stage, turn)) : turn));
}

/* The links take turns, so that one barrier serves a step. */
static void append_handover(const Chain *chain, Stmt *into)
{
    Ir *ir = chain->ir;
    Expr *slot = stmt_let(
        into, "slot",
        expr_add(expr_multiply(expr_binary(OP_BIT_AND, chain->step, expr_index(ir, 1)), chain->items), chain->item));
    Stmt *received = stmt_block(ir);
    for (guint i = 0; i < chain->links->len; i++) {
        Expr *link = chain->links->pdata[i], *down = chain->down->pdata[i];
        stmt_append(into, stmt_assign(element_at(link, slot), element_at(down, expr_index(ir, chain->rows))));
        stmt_append(received, stmt_assign(element_at(down, expr_index(ir, 0)), element_at(link, expr_plus(slot, -1))));
    }
    stmt_append(into, device_effect(ir, "ae_barrier"));
    stmt_append(into, stmt_if(expr_binary(OP_GREATER, chain->item, expr_index(ir, 0)), received, NULL));
}

/* Each row is a share of its own. */
static void start_rows(Chain *chain, Stmt *into)
{
    Ir *ir = chain->ir;
    const Recurrence *recurrence = chain->stage->recurrence;
    const Reductions *reductions = chain->stage->stage->reductions;
    chain->across = declare_registers(ir, values_of(ir, recurrence->across), chain->rows, into);
    chain->down = declare_registers(ir, values_of(ir, recurrence->down), chain->rows + 1, into);
    chain->partials = declare_registers(ir, reductions->partials, chain->rows, into);
    Expr *own;
    Stmt *body = for_each_row(chain, into, &own), *start = stmt_duplicate(ir, reductions->start);
    store_in_arrays(start, reductions->partials, chain->partials, own);
    stmt_extend(body, stmt_copy(ir, start));
}

static void merge_rows(const Chain *chain, Stmt *into)
{
    const Reductions *reductions = chain->stage->stage->reductions;
    Expr *own;
    Stmt *body = for_each_row(chain, into, &own), *share = stmt_block(chain->ir);
    for (guint i = 0; i < reductions->partials->len; i++)
        stmt_append(share, stmt_assign(expr_variable(reductions->partials->pdata[i]),
                                       element_at(chain->partials->pdata[i], own)));
    stmt_append(body, as_share(chain->stage, share));
}

static GPtrArray *declare_links(const Chain *chain, LocalBytes *local, Stmt *into)
{
    GPtrArray *links = ir_list(chain->ir);
    FOR_EACH (Variable, value, values_of(chain->ir, chain->stage->recurrence->down))
        g_ptr_array_add(links,
                        local_array(chain->stage, local, value->type, ir_format(chain->ir, "%s_link", value->name),
                                    (LocalBytes){0, 2 * (int64_t)value->type->bytes}, into));
    return links;
}

Stmt *systolic_code(DeviceStage *stage, int rows, LocalBytes *local)
{
    Ir *ir = stage->ir;
    const Axis *axes = stage->stage->axes;
    Chain chain = {stage,
                   ir,
                   rows,
                   local ? device_index(ir, "ae_item", 0) : expr_index(ir, 0),
                   local ? device_index(ir, "ae_items", 0) : expr_index(ir, 1),
                   {expr_variable(variable_new(type_index(ir), "top")), expr_variable(axes[1].tile_first)},
                   {NULL, expr_variable(axes[1].tile_end)},
                   .step = expr_variable(variable_new(type_index(ir), "step"))};
    Stmt *code = stmt_block(ir);
    chain.links = local ? declare_links(&chain, local, code) : NULL;
    Expr *height = expr_multiply(chain.items, expr_index(ir, rows)), *bottom = expr_variable(axes[0].tile_end);
    Stmt *strip = stmt_append(code, strided_for(chain.first[0]->variable, expr_variable(axes[0].tile_first), bottom,
                                                height, NULL))
                      ->body;
    chain.end[0] = stmt_let(strip, "bottom", expr_binary(OP_MIN, expr_add(chain.first[0], height), bottom));
    start_rows(&chain, strip);

    Expr *steps = expr_add(expr_subtract(chain.end[0], chain.first[0]), expr_subtract(chain.end[1], chain.first[1]));
    Stmt *loop = stmt_append(strip, stmt_for(chain.step->variable, expr_index(ir, 0), expr_plus(steps, -1), NULL));
    loop->reason = "A wavefront: each row runs one cell behind the row above";
    append_step(&chain, loop->body);
    if (local) {
        append_handover(&chain, loop->body);
        stmt_append(strip, device_effect(ir, "ae_barrier"));
    }
    merge_rows(&chain, strip);
    return code;
}
