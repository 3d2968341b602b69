/* Builds and prints the operations that only SPE code has. */
#include "backends/cell/dialect.h"

#include <string.h>

const VectorUnit spu_unit = {"128-bit vectors", ISA_PORTABLE,    .bytes = 16,
                             .registers = 128,  .max_copies = 8, .max_nodes = 160};

static const char work[] = "AE_WORK", region_read[] = "AE_REGION_READ", region_write[] = "AE_REGION_WRITE",
                  memory_read[] = "AE_MEMORY_READ", memory_write[] = "AE_MEMORY_WRITE";

/* The operands of a charge follow those of Cost. */
enum { MISPREDICTIONS = COSTS, MOVES, CHARGE_OPERANDS };

static Expr *expr_number(Ir *ir, int number)
{
    return expr_integer(type_integer(ir, 4, true), number);
}

Expr *expr_region_access(const Type *type, int region, int rank, Expr *const *indices, Expr *value)
{
    Ir *ir = type->ir;
    Expr *operands[MAX_RANK + 2] = {expr_number(ir, region), value};
    int count = value ? 2 : 1;
    for (int d = 0; d < MAX(rank, 1); d++)
        operands[count++] = rank ? indices[d] : expr_index(ir, 0);
    return expr_call(type, value ? region_write : region_read, count, operands);
}

Expr *expr_region_peek(const Type *type, int region, int rank, Expr *const *indices)
{
    const Expr *read = expr_region_access(type, region, rank, indices, NULL);
    return expr_call(type, "AE_RESIDENT_READ", read->count, read->operands);
}

Expr *expr_memory_access(const Type *type, Expr *address, Expr *value)
{
    if (!value)
        return expr_call(type, memory_read, 1, &address);
    bool is_long_double = g_str_has_prefix(type->spelling, "long double");
    return expr_call(type, memory_write, 3, (Expr *[]){expr_bool(type->ir, is_long_double), value, address});
}

Expr *expr_strip_turns(Ir *ir)
{
    return expr_call(type_index(ir), "AE_STRIP_TURNS", 0, NULL);
}

Expr *expr_is_resident(Ir *ir, int region)
{
    return expr_call(type_bool(ir), "AE_IS_RESIDENT", 1, (Expr *[]){expr_number(ir, region)});
}

Expr *expr_window(int region, const Window *window, Expr *turns)
{
    Ir *ir = window->first[0]->type->ir;
    Expr *operands[4 + 2 * MAX_RANK] = {expr_number(ir, region), expr_bool(ir, window->read), turns,
                                        expr_number(ir, window->accesses)};
    int count = 4;
    for (int d = 0; d < window->region->array->rank; d++) {
        operands[count++] = window->first[d];
        operands[count++] = window->last[d];
    }
    return expr_call(type_bool(ir), "AE_WINDOW", count, operands);
}

Expr *expr_is_local(Expr *address)
{
    return expr_call(type_bool(address->type->ir), "AE_IS_LOCAL", 1, &address);
}

Stmt *stmt_view_field(Variable *variable, ViewField field, int region, int dimension)
{
    static const char *const functions[] = {"AE_VIEW_DATA", "AE_VIEW_MARKS", "AE_VIEW_ORIGIN", "AE_VIEW_PITCH"};
    Expr *operands[] = {expr_number(variable->type->ir, region), expr_number(variable->type->ir, dimension)};
    return stmt_declare(variable, expr_call(variable->type, functions[field], field == VIEW_PITCH ? 2 : 1, operands));
}

Stmt *stmt_local_pointer(Variable *variable, Expr *address)
{
    return stmt_declare(variable, expr_call(variable->type, "AE_SCRATCH_POINTER", 1, &address));
}

static Stmt *stmt_reserve(const char *function, Variable *variable, Expr *bytes)
{
    return stmt_declare(variable, expr_call(variable->type, function, 1, &bytes));
}

static Stmt *stmt_release(const char *function, Variable *variable)
{
    return stmt_evaluate(expr_call(type_void(variable->type->ir), function, 1, (Expr *[]){expr_variable(variable)}));
}

static Stmt *reserve_local(Variable *variable, Expr *bytes)
{
    return stmt_reserve("AE_LOCAL_RESERVE", variable, bytes);
}

static Stmt *release_local(Variable *variable)
{
    return stmt_release("AE_LOCAL_RELEASE", variable);
}

static Stmt *reserve_scratch(Variable *variable, Expr *bytes)
{
    return stmt_reserve("AE_SCRATCH_RESERVE", variable, bytes);
}

static Stmt *release_scratch(Variable *variable)
{
    return stmt_release("AE_SCRATCH_RELEASE", variable);
}

Allocator local_allocator(const GPtrArray *spared)
{
    return (Allocator){reserve_local, release_local, spared};
}

Allocator scratch_allocator(const GPtrArray *spared)
{
    return (Allocator){reserve_scratch, release_scratch, spared};
}

static Stmt *stmt_charge(Ir *ir, const Work *charged)
{
    Expr *counts[CHARGE_OPERANDS] = {
        [MISPREDICTIONS] = expr_index(ir, charged->mispredictions), [MOVES] = expr_index(ir, charged->moves)};
    for (Cost cost = 0; cost < COSTS; cost++)
        counts[cost] = expr_index(ir, charged->operations[cost]);
    return stmt_evaluate(expr_call(type_void(ir), work, CHARGE_OPERANDS, counts));
}

static bool is_prepaid(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT;
}

const Charger spu_charger = {stmt_charge, is_prepaid, &spu_unit};

static bool is_call(const Expr *expr, const char *function)
{
    return expr->kind == EXPR_CALL && strcmp(expr->function, function) == 0;
}

/* A misprediction holds up both pipelines. */
static void print_charge(Printer *printer, const Expr *call)
{
    static const char *const factors[COSTS] = {[COST_SCALAR] = "",
                                               [COST_INTEGER_MULTIPLY] = " * AE_SPU_MULTIPLY",
                                               [COST_FLOAT_DIVIDE] = " * AE_SPU_FLOAT_DIVIDE",
                                               [COST_INTEGER_DIVIDE] = " * AE_SPU_INTEGER_DIVIDE",
                                               [COST_DOUBLE] = " * AE_SPU_DOUBLE",
                                               [COST_MATH] = " * AE_SPU_MATH"};
    g_autoptr(GString) sum = g_string_new(NULL);
    for (Cost cost = 0; cost < COSTS; cost++)
        if (call->operands[cost]->integer)
            g_string_append_printf(sum, "%s%" G_GINT64_FORMAT "%s", sum->len ? " + " : "",
                                   call->operands[cost]->integer, factors[cost]);
    if (sum->len || call->operands[MOVES]->integer)
        print_line(printer, "AE_WORK(%s, %" G_GINT64_FORMAT ");", sum->len ? sum->str : "0",
                   call->operands[MOVES]->integer);
    if (call->operands[MISPREDICTIONS]->integer)
        print_line(printer, "AE_MISPREDICT(%" G_GINT64_FORMAT ");", call->operands[MISPREDICTIONS]->integer);
}

static const char *expr_hook(Printer *printer, const Expr *expr, void *context)
{
    (void)context;
    if (expr->kind != EXPR_CALL || !g_str_has_prefix(expr->function, "AE_") || vector_op(expr))
        return NULL;
    GString *text = g_string_new(expr->function);
    bool is_typed = g_str_has_suffix(expr->function, "_READ") || g_str_has_suffix(expr->function, "_WRITE");
    g_string_append_printf(text, "(%s%s", is_typed ? c_type(printer, expr->type) : "", is_typed ? ", " : "");
    for (int i = 0; i < expr->count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", c_expr(printer, expr->operands[i]));
    return ir_own_string(printer_ir(printer), g_string_append_c(text, ')'));
}

static bool stmt_hook(Printer *printer, const Stmt *stmt, void *context)
{
    (void)context;
    if (stmt->kind != STMT_EVALUATE || stmt->value->kind != EXPR_CALL ||
        !g_str_has_prefix(stmt->value->function, "AE_") || vector_op(stmt->value))
        return false;
    if (is_call(stmt->value, work))
        print_charge(printer, stmt->value);
    else
        print_line(printer, "%s;", c_expr(printer, stmt->value));
    return true;
}

PrinterHooks spu_hooks(void)
{
    return (PrinterHooks){.expr = expr_hook, .stmt = stmt_hook};
}
