/* Names values, so that a variable in a subscript stands for one expression and a derived pointer for one place. */
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"
#include "aecute/passes/row_tables.h"
#include "aecute/passes/snapshots.h"

/* Throughout, `known` maps a variable to an expression that has its value at the current point. */
typedef struct {
    Ir *ir;
    GHashTable *assigned;    /* but for the counters of the loops that are being walked */
    GHashTable *definitions; /* of the variables that are never assigned */
    bool tables_fixed;
    GHashTable *fixed_loads;
    GHashTable *kept; /* or NULL */
} Namer;

static void name_block(Namer *namer, Stmt *block, GHashTable *known);

static GHashTable *copy_table(GHashTable *table)
{
    GHashTable *copy = g_hash_table_new(NULL, NULL);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, table);
    for (void *key, *value; g_hash_table_iter_next(&entries, &key, &value);)
        g_hash_table_insert(copy, key, value);
    return copy;
}

static gboolean mentions(void *key, void *value, void *variable)
{
    return key == variable || expr_is_variable(value, variable);
}

static void forget(GHashTable *known, const GPtrArray *variables)
{
    FOR_EACH (Variable, variable, variables)
        g_hash_table_foreach_remove(known, mentions, variable);
}

static bool is_timeless(const Namer *namer, const Expr *expr)
{
    return !expr_uses_any(expr, namer->assigned) && !expr_contains(expr, EXPR_ACCESS);
}

/* The same, but for loads of what the whole block leaves alone, such as `img->w`. */
static bool is_repeatable(const Namer *namer, const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (part->kind == EXPR_ACCESS && !g_hash_table_contains(namer->fixed_loads, part))
            return false;
    return !expr_uses_any(expr, namer->assigned);
}

static Expr *let(Namer *namer, Stmt *out, const char *name, Expr *value)
{
    if (value->count == 0 && is_timeless(namer, value))
        return value;
    Expr *named = stmt_let(out, name, value);
    g_hash_table_insert(namer->definitions, named->variable, value);
    return named;
}

/* `c ? &a[i] : &a[j]` is `&a[c ? i : j]`. */
static Expr *select_address(Expr *condition, Expr *then, Expr *otherwise)
{
    Expr *const *arms_within = otherwise->operands;
    Expr *joined =
        otherwise->kind == EXPR_SELECT ? select_address(arms_within[0], arms_within[1], arms_within[2]) : NULL;
    otherwise = joined ? joined : otherwise;
    Expr *model = then->kind == EXPR_ADDRESS ? then : otherwise;
    if (model->kind != EXPR_ADDRESS)
        return NULL;
    Place place = place_of(model), arms[2];
    for (int i = 0; i < 2; i++) {
        Expr *arm = i ? otherwise : then;
        arms[i] = place;
        if (arm->kind == EXPR_ADDRESS) {
            arms[i] = place_of(arm);
            if (!expr_equal(arms[i].base, place.base) || !expr_equal(access_shape(arm), access_shape(model)))
                return NULL;
        } else if (expr_equal(arm, place.base) && place.offset == 0) {
            for (int d = 0; d < place.rank; d++)
                arms[i].subscripts[d].index = expr_index(arm->type->ir, 0);
        } else {
            return NULL;
        }
    }
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = expr_select(condition, arms[0].subscripts[d].index, arms[1].subscripts[d].index);
    return expr_address(&place);
}

static bool is_table_entry(const Namer *namer, const Expr *pointer)
{
    if (pointer->kind != EXPR_ACCESS || !namer->tables_fixed)
        return false;
    Place place = place_of(pointer);
    for (int d = 0; d < place.rank; d++)
        if (place.subscripts[d].index->kind != EXPR_INTEGER)
            return true;
    return false;
}

/* The pointer in terms that no later statement changes. */
static Expr *freeze_pointer(Namer *namer, Stmt *out, const char *name, Expr *pointer)
{
    if (pointer->kind == EXPR_SELECT) {
        Expr *joined = select_address(pointer->operands[0], pointer->operands[1], pointer->operands[2]);
        pointer = joined ? joined : pointer;
    }
    if (pointer->kind != EXPR_ADDRESS && !is_table_entry(namer, pointer))
        return let(namer, out, name, pointer);
    Expr *operands[1 + 3 * MAX_RANK] = {freeze_pointer(namer, out, name, pointer->operands[0])};
    for (int i = 1; i < pointer->count; i++) {
        Expr *operand = pointer->operands[i];
        bool kept = is_timeless(namer, operand) && expr_is_small(operand);
        operands[i] = kept ? operand : let(namer, out, ir_format(namer->ir, "%s_at", name), operand);
    }
    return expr_with_operands(pointer, operands);
}

static void name_definition(Namer *namer, Stmt *out, Stmt *stmt, GHashTable *known)
{
    Variable *variable = stmt_defined(stmt);
    bool single = !g_hash_table_contains(namer->assigned, variable);
    Expr *value = stmt->value;
    if (!single)
        g_hash_table_foreach_remove(known, mentions, variable);
    bool derived = value->kind == EXPR_ADDRESS || value->kind == EXPR_SELECT || is_table_entry(namer, value);
    if (variable->type->kind == TYPE_POINTER && derived) {
        stmt->value = freeze_pointer(namer, out, variable->name, value);
    } else if (value->count == 0) {
        bool stays = !single || (namer->kept && g_hash_table_contains(namer->kept, variable));
        if (value->kind == EXPR_VARIABLE && (value->variable == variable || (stays && !is_timeless(namer, value))))
            return;
    } else if (single) {
        g_hash_table_insert(namer->definitions, variable, value);
        return;
    } else if (variable->type->kind == TYPE_INTEGER && !expr_uses_any(value, namer->assigned)) {
        stmt->value = let(namer, out, variable->name, value);
    } else {
        return;
    }
    g_hash_table_insert(known, variable, stmt->value);
}

typedef struct {
    const Namer *namer;
    GHashTable *declared; /* in the branch */
    bool failed;
} Export;

static Expr *export_variable(Expr *expr, void *context)
{
    Export *export = context;
    if (export->failed || expr->kind != EXPR_VARIABLE || !g_hash_table_contains(export->declared, expr->variable))
        return expr;
    Expr *value = g_hash_table_lookup(export->namer->definitions, expr->variable);
    if (value && is_repeatable(export->namer, value))
        value = expr_rewrite(value, export_variable, export);
    else
        export->failed = true;
    export->failed = export->failed || !expr_is_small(value);
    return export->failed ? expr : value;
}

/* What a branch knows of `variable`, in terms that are still in scope after it; or NULL. */
static Expr *exported(const Namer *namer, GHashTable *declared, GHashTable *known, const Variable *variable)
{
    Expr *value = g_hash_table_lookup(known, variable);
    if (!value || !is_timeless(namer, value))
        return NULL;
    Export export = {namer, declared, false};
    value = expr_rewrite(value, export_variable, &export);
    return export.failed ? NULL : value;
}

static void name_branches(Namer *namer, Stmt *out, Stmt *branch, GHashTable *known)
{
    g_autoptr(GHashTable) if_true = copy_table(known);
    g_autoptr(GHashTable) if_false = copy_table(known);
    name_block(namer, branch->body, if_true);
    name_block(namer, branch->otherwise, if_false);
    GPtrArray *assigned = stmt_assigned_variables(namer->ir, branch);
    forget(known, assigned);
    stmt_append(out, branch);
    if (!is_repeatable(namer, branch->value))
        return;
    GHashTable *declared = stmt_changed(namer->ir, branch);
    FOR_EACH (Variable, variable, assigned) {
        Expr *then = exported(namer, declared, if_true, variable),
             *otherwise = exported(namer, declared, if_false, variable);
        if (!then || !otherwise)
            continue;
        if (variable->type->kind == TYPE_INTEGER)
            g_hash_table_insert(known, variable,
                                let(namer, out, variable->name, expr_select(branch->value, then, otherwise)));
        else if ((then = select_address(branch->value, then, otherwise)))
            g_hash_table_insert(known, variable, freeze_pointer(namer, out, variable->name, then));
    }
}

static void name_loop(Namer *namer, Stmt *loop, GHashTable *known)
{
    Expr *first = loop->kind == STMT_FOR ? expr_substitute(loop->value, known) : NULL;
    forget(known, stmt_assigned_variables(namer->ir, loop));
    FOR_EACH_SLOT (slot, loop)
        *slot = expr_substitute(*slot, known);
    loop->value = first ? first : loop->value;

    g_autoptr(GHashTable) within = copy_table(known);
    bool counter_assigned = first && g_hash_table_remove(namer->assigned, loop->variable);
    name_block(namer, loop->body, within);
    if (counter_assigned)
        g_hash_table_add(namer->assigned, loop->variable);
}

static void name_statement(Namer *namer, Stmt *out, Stmt *stmt, GHashTable *known)
{
    if (stmt_is_loop(stmt)) {
        name_loop(namer, stmt, known);
        stmt_append(out, stmt);
        return;
    }
    g_autoptr(GHashTable) within = stmt->kind == STMT_ANNOTATION ? copy_table(known) : NULL;
    if (within)
        name_block(namer, stmt->body, within);
    FOR_EACH_SLOT (slot, stmt)
        if (slot != &stmt->target || !stmt_defined(stmt))
            *slot = expr_substitute(*slot, within ? within : known);
    if (stmt->kind == STMT_IF) {
        name_branches(namer, out, stmt, known);
        return;
    }
    if (stmt_defined(stmt) && stmt->value && stmt_defined(stmt)->storage == STORAGE_VALUE)
        name_definition(namer, out, stmt, known);
    stmt_append(out, stmt);
}

static void name_block(Namer *namer, Stmt *block, GHashTable *known)
{
    GPtrArray *statements = block->statements;
    block->statements = ir_list(namer->ir);
    FOR_EACH (Stmt, stmt, statements)
        name_statement(namer, block, stmt, known);
}

void name_values(Ir *ir, Stmt *block, Trust trust)
{
    choose_among_rows(ir, block);
    Effects *effects = effects_of(ir, block, block);
    Namer namer = {ir, effects->assigned, ir_table(ir), trust >= TRUST_TABLES, expr_table(ir), NULL};
    FOR_EACH (Expr, store, effects->stores)
        namer.tables_fixed = namer.tables_fixed && store->type->kind != TYPE_POINTER;
    if (trust == TRUST_FIXED)
        FOR_EACH_EXPR (load, block)
            if (load->kind == EXPR_ACCESS && !expr_uses_any(load, effects->changed) && effects_is_stable(effects, load))
                g_hash_table_add(namer.fixed_loads, load);
    name_block(&namer, block, ir_table(ir));
}

void name_values_keeping(Ir *ir, Stmt *block, GHashTable *kept)
{
    Namer namer = {ir, effects_of(ir, block, block)->assigned, ir_table(ir), false, expr_table(ir), kept};
    name_block(&namer, block, ir_table(ir));
}
