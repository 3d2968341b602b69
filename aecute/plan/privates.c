/* Gives each iteration its own copy of the scratch arrays that all of them reuse. */
#include "aecute/plan/privates.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/dependences.h"
#include "aecute/model/symbols.h"
#include "aecute/passes/cells.h"
#include "aecute/plan/interchange.h"
#include "aecute/plan/reach.h"

/* The copies lie on a thread's stack. Larger arrays have inner loops that are long enough to be stages themselves. */
enum { MOST_PRIVATE_BYTES = 128 << 10, ALIGNMENT = 64 };

/* The arrays behind one pointer, such as the members of a struct. */
typedef struct {
    Variable *base;
    GPtrArray *arrays;
    int depth; /* of the loop whose body declares the copy */
} Copy;

static bool is_under_a_branch(const Stmt *loop, const Stmt *stmt)
{
    FOR_EACH_STMT (branch, loop)
        if (branch->kind == STMT_IF)
            FOR_EACH_STMT (inner, branch)
                if (inner == stmt)
                    return true;
    return false;
}

/* Data may decide the bounds of its loops, if it is fixed for the iteration. */
static bool is_certain_in(const Loop *loop, const Access *write)
{
    return write->data_depth <= loop->depth &&
           (write->site.doubt < 0 ||
            (write->site.doubt <= loop->depth && !is_under_a_branch(loop->stmt, write->site.stmt)));
}

static bool reads_only_own_stores(Model *model, const Loop *loop, const Array *array)
{
    FOR_EACH (Access, read, model->accesses) {
        if (read->array != array)
            continue;
        if (!loop_encloses(loop, &read->site))
            return false;
        model_renew_budget(model);
        isl_set *cells = read->writes ? NULL : set_with_ranges(model, isl_set_copy(read->cells));
        FOR_EACH (Access, write, model->accesses)
            if (cells && write->writes && write->array == array && is_certain_in(loop, write) &&
                isl_set_is_empty(cells) == isl_bool_false)
                cells = isl_set_subtract(cells,
                                         set_without_primed(precedes_on_element(model, write, read, loop->depth + 1)));
        if (!read->writes && !set_is_empty(cells))
            return false;
    }
    return true;
}

static bool is_reused_by(const Model *model, const Loop *loop, const Array *array)
{
    FOR_EACH (Access, access, model->accesses)
        if (access->array == array && access->writes && access->data_depth < 0 &&
            expr_uses(effects_expand(model->effects, access->expr), loop->stmt->variable))
            return false;
    return true;
}

/* The outer loops that are each alone in the body of the one before. */
static GPtrArray *perfect_nest(const Draft *draft)
{
    GPtrArray *nest = ir_list(draft->planner->ir);
    for (const Stmt *body = draft->core; body->statements->len == 1 && nest->len < MAX_AXES;) {
        Loop *loop = model_loop(draft->model, body->statements->pdata[0]);
        if (!loop || !loop->stmt->canonical)
            break;
        g_ptr_array_add(nest, loop);
        body = loop->stmt->body;
    }
    return nest;
}

/* The innermost loop of the nest that could have the copy, or 0. */
static int depth_of_copy(const Draft *draft, const GPtrArray *nest, const Copy *copy)
{
    for (int depth = (int)nest->len; depth > draft->rank; depth--) {
        bool fits = true;
        FOR_EACH (Array, array, copy->arrays)
            fits = fits && is_reused_by(draft->model, nest->pdata[depth - 1], array) &&
                   reads_only_own_stores(draft->model, nest->pdata[depth - 1], array);
        if (fits)
            return depth;
    }
    return 0;
}

/* Sets `*apart` if some of them are dead only where that holds. */
static GPtrArray *find_copies(const Whereabouts *where, const Draft *draft, int highest_rank, Expr **apart)
{
    Ir *ir = draft->planner->ir;
    GPtrArray *copies = ir_list(ir), *nest = perfect_nest(draft);
    GHashTable *seen = ir_table(ir);
    FOR_EACH (Array, first, draft->model->arrays) {
        if (!first->written || first->local || !first->base || first->base->kind != EXPR_VARIABLE ||
            !g_hash_table_add(seen, first->base->variable))
            continue;
        Copy copy = {first->base->variable, ir_list(ir), 0};
        Fate fate = FATE_DEAD;
        int uses = stmt_reads(draft->core, copy.base);
        FOR_EACH (Access, access, draft->model->accesses) {
            if (!access->array->base || !expr_is_variable(access->array->base, copy.base))
                continue;
            uses--;
            if (fate != FATE_NEEDED && !list_has(copy.arrays, access->array))
                fate = access->array->rank > highest_rank ? FATE_NEEDED : fate_of(where, draft, access->array);
            list_add_once(copy.arrays, access->array);
        }
        FOR_EACH (Cell, cell, draft->cells)
            uses += expr_uses(cell->access, copy.base);
        if (fate == FATE_NEEDED || uses > 0 || !(copy.depth = depth_of_copy(draft, nest, &copy)) ||
            (fate == FATE_DEAD_IF_APART && !(*apart = scratch_is_apart(where->plan))))
            continue;
        g_ptr_array_add(copies, ir_copy(ir, &copy, sizeof copy));
    }
    return copies;
}

/* Appends the requirement that all its elements lie within that many bytes after its base. */
static Expr *bytes_of(const Copy *copy, Stmt *setup)
{
    Ir *ir = copy->base->type->ir;
    Expr *zero = expr_index(ir, 0), *most = expr_index(ir, MOST_PRIVATE_BYTES), *bytes = NULL;
    FOR_EACH (Array, array, copy->arrays) {
        Expr *end = expr_index(ir, array->offset + array->element->bytes), *modest = expr_bool(ir, array->offset >= 0);
        for (int d = 0; d < array->rank; d++) {
            Expr *last = expr_binary(OP_MAX, expr_variable(array->last[d]), zero), *stride = array->strides[d];
            modest = expr_and(modest, expr_and(expr_binary(OP_GREATER_EQUAL, expr_variable(array->first[d]), zero),
                                               expr_binary(OP_LESS, last, most)));
            modest = expr_and(modest, expr_and(expr_binary(OP_GREATER_EQUAL, stride, zero),
                                               expr_binary(OP_LESS_EQUAL, stride, most)));
            end = expr_add(end, expr_multiply(last, stride));
        }
        stmt_append(setup, stmt_require(modest, "the copies would be too large"));
        bytes = extreme_of(OP_MAX, bytes, end);
    }
    return stmt_let(setup, ir_format(ir, "%s_bytes", copy->base->name), bytes);
}

static void declare_copy(const Copy *copy, Expr *bytes, Stmt *core)
{
    Variable *object = variable_clone(copy->base);
    object->storage = STORAGE_OBJECT;
    object->alignment = ALIGNMENT;
    object->element = copy->arrays->len == 1 ? ((const Array *)copy->arrays->pdata[0])->element : NULL;
    stmt_replace(core, copy->base, expr_variable(object));
    Stmt *body = core;
    for (int depth = 0; depth < copy->depth; depth++)
        body = ((Stmt *)body->statements->pdata[body->statements->len - 1])->body;
    g_ptr_array_insert(body->statements, 0, stmt_declare(object, bytes));
}

/* The arrays themselves must still overlap nothing else. */
static void keep_for_the_guard(Stage *stage, const GPtrArray *copies)
{
    Ir *ir = stage->draft->planner->ir;
    GPtrArray *names = ir_list(ir);
    FOR_EACH (Copy, copy, copies)
        FOR_EACH (Array, array, copy->arrays) {
            Array *guarded = ir_copy(ir, array, sizeof *array);
            guarded->hoisted = guarded->scratch = true;
            g_ptr_array_add(stage->arrays, guarded);
            add_text(names, describe_whole_array(ir, array->name));
        }
    stage->remarks = ir_list(ir);
    add_text(stage->remarks, ir_format(ir, "each iteration has its own '%s', so the loop over '%s' is parallel",
                                       join_texts(ir, names, "', '"), stage->axes[stage->rank - 1].name));
    add_text(stage->remarks,
             ir_format(ir, "what follows runs instead if a written array overlaps another, or the copies exceed %d KiB",
                       MOST_PRIVATE_BYTES >> 10));
}

static Stage *build_with_copies(const Draft *draft, const Stmt *loop, const GPtrArray *copies, Expr *apart)
{
    Ir *ir = draft->planner->ir;
    Draft measured = *draft;
    Stage boxes = {.setup = stmt_duplicate(ir, draft->setup)};
    if (measure_arrays(&measured, &boxes))
        return NULL;
    measured.setup = boxes.setup;
    Stmt *core = stmt_duplicate(ir, draft->core);
    Expr *total = expr_index(ir, 0);
    FOR_EACH (Copy, copy, copies) {
        Expr *bytes = bytes_of(copy, measured.setup);
        declare_copy(copy, bytes, core);
        total = expr_add(total, bytes);
    }
    stmt_append(measured.setup, stmt_require(expr_binary(OP_LESS_EQUAL, total, expr_index(ir, MOST_PRIVATE_BYTES)),
                                             "the copies would be too large"));
    if (apart)
        stmt_append(measured.setup, stmt_require(apart, "a scratch array overlaps one that the kernel uses elsewhere"));
    Draft *private = redrafted(&measured, core);
    Stage *stage = private->rank > draft->rank && !private->carries[0] ? build_stage(private, loop) : NULL;
    if (!stage || stage->obstacle)
        return NULL;
    stage->optional = true;
    keep_for_the_guard(stage, copies);
    return stage;
}

Stage *with_private_scratch(const Whereabouts *where, const Stmt *stmt)
{
    const Planner *planner = where->plan->planner;
    const Stmt *loop = g_hash_table_lookup(planner->unplanned, stmt);
    if (!loop || loop->kind != STMT_FOR || !stmt_has_loop(loop->body) || !may_store_scratch(planner, loop))
        return NULL;
    /* Measuring a draft changes its arrays, so a stage's own cannot serve. */
    const Draft *draft = draft_stage(planner, loop);
    if (draft->rolled || draft->carries[0] || draft->carries[1])
        return NULL;
    /* Whole images that a loop's stages hand on are better left to fusion. */
    Expr *apart = NULL;
    const GPtrArray *copies = find_copies(where, draft, stmt->kind == STMT_STAGE ? MAX_RANK : 1, &apart);
    return copies->len ? build_with_copies(draft, loop, copies, apart) : NULL;
}
