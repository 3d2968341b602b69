/* Finds the runs of a control's statements that can be resident. */
#include "aecute/plan/residence.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/reshape.h"

enum { MOST_DIMENSIONS = 4, LARGEST_CELL = 16, LONGEST_UNROLLED = 8 };

typedef struct {
    Ir *ir;
    const Plan *plan;
    GHashTable *regions;
    Reshaper reshaper;
    GPtrArray *residences;
} Finder;

const Unwrapped *known_regions(Ir *ir, GHashTable *known, const Stage *stage)
{
    if (!g_hash_table_contains(known, stage))
        g_hash_table_insert(known, (void *)stage, unwrap_stage(ir, stage));
    return g_hash_table_lookup(known, stage);
}

/* The runtime's own functions scan the host's memory. */
static bool is_plain(const Stmt *code)
{
    FOR_EACH_EXPR (expr, code)
        if ((expr->kind == EXPR_ACCESS && expr->type->bytes > LARGEST_CELL) ||
            (expr->kind == EXPR_CALL && g_str_has_prefix(expr->function, "ae_") && type_is_integral(expr->type)))
            return false;
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants)
            return false;
    return true;
}

static const char *why_stage_cannot_reside(const Stage *stage)
{
    bool carries = stage->recurrence;
    for (int axis = 0; axis < stage->rank; axis++)
        carries |= stage->axes[axis].carries;
    if (stage->obstacle)
        return "has no plan";
    if (carries)
        return "has tiles that depend on each other";
    if (stage->guesses || stmt_has_loop(stage->setup) || stmt_has_loop(stage->finish) || !is_plain(stage->setup) ||
        !is_plain(stage->finish))
        return "needs work on the host at each launch";
    FOR_EACH (Array, array, stage->arrays) {
        if (array->summed || array->temporary)
            return "adds into an array, or needs a temporary one";
        if (array->rank > MOST_DIMENSIONS)
            return "has an array of too many dimensions";
    }
    return NULL;
}

bool stage_can_reside(const Stage *stage)
{
    return !why_stage_cannot_reside(stage);
}

static bool is_optional(const Stmt *stmt, void *unused)
{
    (void)unused;
    return stmt->kind == STMT_STAGE && stmt->stage->optional;
}

/* Outside a loop, a fused stage already keeps what its parts hand on. */
static bool is_movable(const Stmt *root)
{
    FOR_EACH_STMT (stmt, root)
        if (is_optional(stmt, NULL) ? !stmt_has_loop(root) : stmt->kind == STMT_STAGE && !stage_can_reside(stmt->stage))
            return false;
    return is_plain(root);
}

static GPtrArray *results_of(Ir *ir, const Stage *stage)
{
    Stmt *results = stmt_block(ir);
    stmt_append(results, stage->reductions->after);
    stmt_append(results, stage->finish);
    return stmt_assigned_variables(ir, results);
}

bool is_unknown(const Residence *residence, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_ACCESS &&
            (part->type->kind == TYPE_FLOAT || g_hash_table_contains(residence->unknown_cells, part)))
            return true;
    return expr_uses_any(expr, residence->unknown);
}

/* A flag that is set under an unknown condition is unknown. What else changes there is taken to go on changing. */
static void spread_unknown(const Residence *residence, const Stmt *stmt, bool guessed)
{
    bool follows = stmt->value && is_unknown(residence, stmt->value);
    bool sets_flag = stmt->kind == STMT_ASSIGN && stmt->value && stmt->value->kind == EXPR_INTEGER;
    if (stmt_defined(stmt) && (follows || (guessed && sets_flag)))
        g_hash_table_add(residence->unknown, stmt_defined(stmt));
    FOR_EACH_BLOCK (block, stmt)
        FOR_EACH (Stmt, inner, block->statements)
            spread_unknown(residence, inner, guessed || (follows && stmt->kind == STMT_IF));
}

static void find_varying(Ir *ir, Residence *residence)
{
    residence->varying = stmt_changed(ir, residence->code);
    residence->unknown = ir_table(ir);
    residence->unknown_cells = expr_table(ir);
    FOR_EACH_STMT (stmt, residence->code) {
        if (stmt->kind != STMT_STAGE)
            continue;
        FOR_EACH_STMT (store, stmt->stage->finish)
            if (store->target && store->target->kind == EXPR_ACCESS)
                g_hash_table_add(residence->unknown_cells, store->target);
        FOR_EACH (Variable, result, results_of(ir, stmt->stage)) {
            g_hash_table_add(residence->varying, result);
            if (stmt->stage->reductions->totals->len &&
                !list_has(stmt_assigned_variables(ir, stmt->stage->finish), result))
                g_hash_table_add(residence->unknown, result);
        }
    }
    for (guint before = G_MAXUINT; before != g_hash_table_size(residence->unknown);) {
        before = g_hash_table_size(residence->unknown);
        spread_unknown(residence, residence->code, false);
    }
}

static bool is_short(const Stmt *loop)
{
    return loop->value->kind == EXPR_INTEGER && loop->limit->kind == EXPR_INTEGER &&
           ABS(loop->limit->integer - loop->value->integer) <= LONGEST_UNROLLED;
}

/* Whether an outermost loop gives every turn other elements, as the pivot of an elimination does. */
static bool never_repeats(const Stmt *stmt, const Visit *visit)
{
    if (stmt->kind == STMT_FOR && !is_short(stmt))
        FOR_EACH (Expr, key, visit->key)
            if (expr_is_variable(key, stmt->variable))
                return true;
    if (stmt_is_loop(stmt))
        return false;
    FOR_EACH_BLOCK (block, stmt)
        FOR_EACH (Stmt, inner, block->statements)
            if (never_repeats(inner, visit))
                return true;
    return false;
}

/* Returns why there can be no residence, or NULL. */
static const char *find_visits(const Finder *finder, Residence *residence)
{
    Ir *ir = finder->ir;
    int count = 0;
    FOR_EACH_STMT (stmt, residence->code) {
        if (stmt->kind != STMT_STAGE)
            continue;
        bool is_part = g_hash_table_contains(finder->reshaper.parts, stmt->stage);
        if (is_part && !g_hash_table_contains(finder->regions, stmt->stage))
            g_hash_table_insert(finder->regions, stmt->stage,
                                IR_NEW(ir, Unwrapped, stmt->stage, stage_regions_apart(ir, stmt->stage)));
        Visit *visit =
            visit_stage(ir, stmt->stage, known_regions(ir, finder->regions, stmt->stage)->regions, residence->varying);
        bool follows_data = !visit;
        for (guint i = 0; visit && i < visit->key->len; i++)
            follows_data |= expr_uses_any(visit->key->pdata[i], residence->unknown);
        if (follows_data || never_repeats(residence->code, visit))
            return ir_format(ir, "the elements that line %d uses depend on %s", stmt->stage->at.line,
                             follows_data ? "data" : "the loop's counter");
        visit->is_part = is_part;
        g_hash_table_insert(residence->visits, stmt->stage, visit);
        count++;
    }
    return count > 1 || (count && stmt_has_loop(residence->code)) ? NULL : "there is only one launch";
}

/* What the run declares is declared ahead of it instead. */
static void hoist_declarations(Stmt *place, Stmt *ahead)
{
    FOR_EACH (Stmt, stmt, place->statements) {
        if (stmt->kind != STMT_DECLARE)
            continue;
        stmt_append(ahead, stmt_declare(stmt->variable, stmt->variable->constants ? stmt->value : NULL));
        if (stmt->value && !stmt->variable->constants)
            *stmt = *stmt_assign(expr_variable(stmt->variable), stmt->value);
        else
            g_ptr_array_remove(place->statements, stmt);
    }
}

static Residence *draft_residence(const Finder *finder, Stmt *run)
{
    Ir *ir = finder->ir;
    Residence *residence = IR_NEW(ir, Residence, .line = ((const Stmt *)run->statements->pdata[0])->at.line,
                                  .place = run, .code = stmt_duplicate(ir, run), .visits = ir_table(ir));
    hoist_declarations(residence->code, stmt_block(ir));
    stmt_remove(residence->code, is_optional, NULL);
    reshape_stages(finder->plan, residence->code, &finder->reshaper);
    find_varying(ir, residence);
    return residence;
}

/* Appends to `into` the block that stands for the run, if that can be resident. */
static Residence *try_run(const Finder *finder, Stmt *run, Stmt *into)
{
    Residence *residence = draft_residence(finder, run);
    if (find_visits(finder, residence))
        return NULL;
    hoist_declarations(run, into);
    stmt_append(into, run);
    g_ptr_array_add(finder->residences, residence);
    return residence;
}

static void search_block(const Finder *finder, Stmt *block);

/* Each loop by itself; and with `deeper`, what lies within the statements that cannot be resident. */
static void search_each(const Finder *finder, const Stmt *run, Stmt *into, bool deeper)
{
    FOR_EACH (Stmt, stmt, run->statements) {
        if (stmt_is_loop(stmt) && run->statements->len > 1 && try_run(finder, stmt_as_block(finder->ir, stmt), into))
            continue;
        stmt_append(into, stmt);
        if (deeper)
            FOR_EACH_BLOCK (inner, stmt)
                search_block(finder, inner);
    }
}

/* Of the movable statements from `first` on, the one after the last that holds a stage. */
static guint end_of_run(const GPtrArray *statements, guint first)
{
    guint end = first;
    for (guint i = first; i < statements->len && is_movable(statements->pdata[i]); i++)
        if (stmt_contains(statements->pdata[i], STMT_STAGE))
            end = i + 1;
    return end;
}

static void search_block(const Finder *finder, Stmt *block)
{
    Ir *ir = finder->ir;
    const GPtrArray *statements = block->statements;
    block->statements = ir_list(ir);
    for (guint i = 0; i < statements->len;) {
        Stmt *first = statements->pdata[i], *run = stmt_block(ir);
        bool is_replaced = i && is_optional(statements->pdata[i - 1], NULL) && !stmt_has_loop(first);
        guint end = stmt_contains(first, STMT_STAGE) && !is_replaced ? end_of_run(statements, i) : i;
        bool is_run = end > i;
        do
            stmt_append(run, statements->pdata[i++]);
        while (i < end);
        if (!is_run || !try_run(finder, run, block)) {
            search_each(finder, run, block, !is_replaced);
            continue;
        }
        Stmt whole = *run;
        run->statements = ir_list(ir);
        search_each(finder, &whole, run, false);
    }
}

static bool holds(const Stmt *outer, const Stmt *inner)
{
    FOR_EACH_STMT (stmt, outer)
        if (stmt == inner)
            return true;
    return false;
}

static bool is_last(const Stmt *control, const Stmt *place)
{
    bool passed = false;
    FOR_EACH_STMT (stmt, control) {
        passed |= stmt == place;
        bool uses_memory = stmt->kind == STMT_STAGE;
        FOR_EACH_SLOT (slot, stmt)
            uses_memory |= expr_contains(*slot, EXPR_ACCESS);
        if (passed ? uses_memory && !holds(place, stmt) : stmt_is_loop(stmt) && holds(stmt, place))
            return false;
    }
    return true;
}

GPtrArray *find_residences(Ir *ir, const Plan *plan, GHashTable *regions)
{
    Finder finder = {ir, plan, regions, {ir_table(ir), ir_table(ir)}, ir_list(ir)};
    search_block(&finder, plan->control);
    FOR_EACH (Residence, residence, finder.residences)
        residence->is_last = is_last(plan->control, residence->place);
    return finder.residences;
}

const char *why_not_resident(Ir *ir, const Plan *plan, Stmt *loop)
{
    FOR_EACH_STMT (stmt, loop) {
        const char *reason =
            stmt->kind == STMT_STAGE && !stmt->stage->optional ? why_stage_cannot_reside(stmt->stage) : NULL;
        if (reason)
            return ir_format(ir, "stage %d %s", stmt->stage->number, reason);
    }
    if (!is_plain(loop))
        return "it has local arrays or large values, or scans memory";
    Finder finder = {ir, plan, ir_table(ir), {ir_table(ir), ir_table(ir)}, NULL};
    return find_visits(&finder, draft_residence(&finder, stmt_as_block(ir, loop)));
}
