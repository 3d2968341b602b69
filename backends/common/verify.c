/* The code for AECUTE_VERIFY: a copy of a stage's original that announces its stores, and the comparison. */
#include "aecute/ir/walk.h"
#include "backends/common/launch.h"

typedef struct {
    GHashTable *loose; /* the copies of scalars that may differ by rounding */
    int objects;
} Announcer;

static bool may_round_otherwise(const StageSite *site)
{
    return site->plan->float_mode != FP_STRICT || site->stage->reductions->regroups_floats || site->approximates;
}

static bool is_loose(const StageSite *site, const Variable *variable)
{
    return variable->type->kind == TYPE_FLOAT && may_round_otherwise(site);
}

static bool print_announced(Printer *printer, const Stmt *stmt, void *context)
{
    Announcer *announcer = context;
    const Expr *target = stmt->kind == STMT_ASSIGN ? stmt->target : NULL;
    if (target && target->kind == EXPR_ACCESS)
        print_line(printer, "ae_verify_store(&ae_launch, %s, %s, %d);", c_address(printer, target),
                   c_kind(target->type), target->type->bytes);
    print_plain_stmt(printer, stmt);
    if (target && target->kind == EXPR_VARIABLE && g_hash_table_contains(announcer->loose, target->variable))
        print_line(printer, "ae_verify_magnitude(&ae_launch, %s);", c_expr(printer, target));
    if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants) {
        const char *object = c_name(printer, stmt->variable);
        print_line(printer, "ae_verify_local(&ae_launch, %d, %s, sizeof %s);", announcer->objects++, object, object);
    }
    return true;
}

GHashTable *print_expected_results(StageSite *site)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    GHashTable *expected = ir_table(ir);
    Announcer announcer = {ir_table(ir), 0};
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, site->stage->original)) {
        Variable *copy = variable_clone(variable);
        copy->name = ir_format(ir, "expected_%s", variable->name);
        g_hash_table_insert(expected, variable, expr_variable(copy));
        if (is_loose(site, variable))
            g_hash_table_add(announcer.loose, copy);
        print_variable(printer, copy, c_name(printer, variable));
    }
    Stmt *original = stmt_duplicate(ir, site->stage->original);
    stmt_substitute(original, expected);

    print_open(printer, "if (__builtin_expect(ae_launch.verifying, 0))");
    print_line(printer, "ae_verify_begin(&ae_launch);");
    PrinterHooks outer = printer_set_hooks(printer, (PrinterHooks){.stmt = print_announced, .context = &announcer});
    print_stmt(printer, original);
    printer_set_hooks(printer, outer);
    print_line(printer, "ae_verify_undo(&ae_launch);");
    print_close(printer);
    return expected;
}

/* The plan leaves out the scalars that nothing reads afterwards. */
static GPtrArray *resulting_scalars(const StageSite *site)
{
    Stmt *results = stmt_block(site->ir);
    stmt_append(results, site->stage->reductions->after);
    stmt_append(results, site->stage->finish);
    return stmt_assigned_variables(site->ir, results);
}

void print_comparison(StageSite *site, GHashTable *expected)
{
    Printer *printer = site->printer;
    print_open(printer, "if (__builtin_expect(ae_launch.verifying, 0))");
    FOR_EACH (Variable, variable, resulting_scalars(site)) {
        const Expr *copy = g_hash_table_lookup(expected, variable);
        if (!copy)
            continue;
        /* Through copies, so that the variables themselves can stay in registers. */
        const char *type = c_type(printer, variable->type);
        print_line(printer, "ae_verify_scalar(&ae_launch, %s, %s, %d, %d, &(%s){%s}, &(%s){%s});",
                   c_string(site->ir, variable->name), c_kind(variable->type), variable->type->bytes,
                   is_loose(site, variable), type, c_expr(printer, copy), type, c_name(printer, variable));
    }
    print_line(printer, "ae_verify_arrays(&ae_launch, ae_arrays, %u, %d);", site->stage->arrays->len,
               may_round_otherwise(site));
    print_close(printer);
}
