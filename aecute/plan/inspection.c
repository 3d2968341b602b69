/* Chooses how each box that data decides is found: by the inspector, by a scan, or by asking what memory exists. */
#include "aecute/plan/draft.h"

/* Each holds Arrays. */
typedef struct {
    GPtrArray *needed;         /* the setup inspects them */
    GPtrArray *loosely_needed; /* the same, but past conditions on the stage's own results */
    GPtrArray *scanned;
    GPtrArray *narrowed; /* loosely, if the guard fails */
    GPtrArray *probed;   /* tables whose boxes stay bounds */
} Choices;

static bool is_table(const Stage *stage, const Array *array)
{
    FOR_EACH (Array, rows, stage->arrays)
        if (rows->table == array)
            return true;
    return false;
}

/* The index arrays of a scan that bounds the array, if they will have boxes of this kind or better; else NULL. */
static GPtrArray *scan_sources(Model *model, const Array *array, const Choices *choices, ExtentKind kind)
{
    GPtrArray *sources = arrays_to_scan_for(model, array);
    if (sources)
        FOR_EACH (Array, indices, sources)
            if (indices == array || (indices->extent > kind && !list_has(choices->needed, indices)))
                return NULL;
    return sources;
}

/* A scan is quicker than the inspector, which is then left for when the guard fails. */
static void prefer_scans(Model *model, Stage *stage, const Choices *choices)
{
    GPtrArray *relied_on = ir_list(model->ir);
    FOR_EACH (Array, array, choices->scanned)
        g_ptr_array_extend(relied_on, arrays_to_scan_for(model, array), NULL, NULL);
    FOR_EACH (Array, array, choices->needed) {
        bool is_plain = array->base && array->element->kind != TYPE_POINTER && !list_has(relied_on, array);
        GPtrArray *sources = is_plain ? scan_sources(model, array, choices, EXTENT_EXACT) : NULL;
        if (!sources || !sources->len)
            continue;
        g_ptr_array_extend(relied_on, sources, NULL, NULL);
        g_ptr_array_remove(choices->needed, array);
        g_ptr_array_add(choices->scanned, array);
        g_ptr_array_add(stage->inspected, array);
    }
}

/* False if there is no way. */
static bool choose_for(const Draft *draft, Stage *stage, const Choices *choices, Array *array)
{
    Ir *ir = draft->planner->ir;
    GPtrArray *alone = ir_list(ir);
    g_ptr_array_add(alone, array);
    /* The guard reads a table of rows, so it must know that all of it exists. */
    bool unknown = array->extent == EXTENT_UNKNOWN, table = is_table(stage, array);
    if (build_inspector(draft, draft->core, alone)) {
        g_ptr_array_add(unknown || table ? choices->needed : stage->inspected, array);
        return true;
    }
    bool loosely = (unknown || !array->exists) && build_loose_inspector(draft, alone, !unknown);
    if (unknown && !loosely && !scan_sources(draft->model, array, choices, EXTENT_BOUND))
        return false;
    if (unknown)
        g_ptr_array_add(loosely ? choices->loosely_needed : choices->scanned, array);
    else if (loosely && !table)
        g_ptr_array_add(choices->narrowed, array);
    if (table)
        g_ptr_array_add(choices->probed, array);
    stage->guesses |= unknown || table;
    return true;
}

/* A row whose entry cannot be read is not used. An entry beyond the table's end that can be is at worst a false alarm
 * for the guard, since the boxes of rows are only bounds. */
static void keep_readable_entries(Array *table, Stmt *setup)
{
    Expr *first = stmt_let(setup, "readable_first", readable_end(table, false));
    stmt_append(setup, stmt_assign(expr_variable(table->last[0]), readable_end(table, true)));
    stmt_append(setup, stmt_assign(expr_variable(table->first[0]), first));
    table->extent = EXTENT_EXACT;
}

/* The runtime follows every entry within the box of the rows. */
static void keep_rows_in_tables(const Stage *stage, Stmt *out)
{
    FOR_EACH (Array, rows, stage->arrays) {
        if (!rows->table || rows->extent == EXTENT_EXACT)
            continue;
        Expr *first = expr_variable(rows->first[0]), *last = expr_variable(rows->last[0]);
        stmt_append(out, stmt_assign(first, expr_binary(OP_MAX, first, expr_variable(rows->table->first[0]))));
        stmt_append(out, stmt_assign(last, expr_binary(OP_MIN, last, expr_variable(rows->table->last[0]))));
    }
}

static void complete_setup(const Draft *draft, Stage *stage, const Choices *choices)
{
    if (choices->needed->len)
        stmt_append(stage->setup, build_inspector(draft, draft->core, choices->needed));
    FOR_EACH (Array, array, choices->needed)
        array->extent = EXTENT_EXACT;
    if (choices->loosely_needed->len)
        stmt_append(stage->setup, build_loose_inspector(draft, choices->loosely_needed, false));
    FOR_EACH (Array, array, choices->loosely_needed) {
        array->extent = EXTENT_BOUND;
        array->exists = false;
    }
    bound_by_scans(draft->model, choices->scanned, stage->setup);
    FOR_EACH (Array, table, choices->probed)
        keep_readable_entries(table, stage->setup);
    keep_rows_in_tables(stage, stage->setup);
}

const char *inspect_arrays(const Draft *draft, Stage *stage)
{
    Ir *ir = draft->planner->ir;
    Choices choices = {ir_list(ir), ir_list(ir), ir_list(ir), ir_list(ir), ir_list(ir)};
    stage->inspected = ir_list(ir);
    FOR_EACH (Array, array, stage->arrays)
        if ((array->extent != EXTENT_EXACT || array->reach) && !choose_for(draft, stage, &choices, array))
            return ir_format(ir, "the extent of '%s' cannot be known before the loop; add AE_SHAPE(%s, ...)",
                             array->name, array->name);
    prefer_scans(draft->model, stage, &choices);
    complete_setup(draft, stage, &choices);
    stage->inspect = stage->inspected->len ? build_inspector(draft, draft->core, stage->inspected) : NULL;
    if (choices.narrowed->len) {
        stmt_append(stage->inspect = stmt_as_block(ir, stage->inspect),
                    build_loose_inspector(draft, choices.narrowed, true));
        keep_rows_in_tables(stage, stage->inspect);
    }
    return NULL;
}
