/* Rewrites code for an SPU. */
#include "backends/cell/lowering.h"

#include "aecute/ir/walk.h"
#include "backends/cell/dialect.h"

/* For all the small objects of a function together. */
enum { SMALL_BYTES = 4096 };

int region_number(const GPtrArray *regions, const Region *region)
{
    guint number = 0;
    g_ptr_array_find((GPtrArray *)regions, region, &number);
    return (int)number;
}

Lowering lowering_new(Ir *ir, const char *prefix, const GPtrArray *regions)
{
    return (Lowering){ir, prefix, ir_table(ir), ir_table(ir), ir_list(ir), regions, false};
}

static const Type *lowered_type(const Type *type)
{
    bool is_word = type && (type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER);
    return is_word ? type_integer(type->ir, type->bytes, type->is_signed) : type;
}

static Variable *native_copy(Lowering *lowering, const Variable *variable)
{
    Variable *copy = variable_clone(variable);
    copy->element = lowered_type(variable->element);
    if (!variable->constants)
        return copy;
    copy->name = ir_format(lowering->ir, "%s_%s", lowering->prefix, variable->name);
    copy->constants = ir_list(lowering->ir);
    FOR_EACH (Expr, constant, variable->constants)
        g_ptr_array_add(copy->constants, lowered_expr(lowering, constant));
    return copy;
}

Variable *lowered_variable(Lowering *lowering, Variable *variable)
{
    if (lowered_type(variable->type) == variable->type)
        return variable;
    Variable *lowered = g_hash_table_lookup(lowering->lowered, variable);
    bool is_native = list_has(lowering->native, variable);
    if (lowered && is_native == (lowered->type == variable->type))
        return lowered;
    lowered = is_native ? native_copy(lowering, variable) : variable_new(lowered_type(variable->type), variable->name);
    lowered->fits = variable->fits;
    g_hash_table_insert(lowering->lowered, variable, lowered);
    g_hash_table_insert(lowering->originals, lowered, variable);
    return lowered;
}

GPtrArray *lowered_variables(Lowering *lowering, const GPtrArray *variables)
{
    GPtrArray *lowered = ir_list(lowering->ir);
    FOR_EACH (Variable, variable, variables)
        g_ptr_array_add(lowered, lowered_variable(lowering, variable));
    return lowered;
}

static Place lowered_place(Lowering *lowering, const Expr *access)
{
    Place place = place_of(access);
    place.base = lowered_expr(lowering, place.base);
    for (int d = 0; d < place.rank; d++) {
        place.subscripts[d].index = lowered_expr(lowering, place.subscripts[d].index);
        place.subscripts[d].pitch = lowered_expr(lowering, place.subscripts[d].pitch);
        place.subscripts[d].extent = expr_index(lowering->ir, 0);
    }
    return place;
}

static Expr *effective_address(Lowering *lowering, const Expr *access)
{
    Place place = lowered_place(lowering, access);
    return expr_add(place.base, expr_convert(place.base->type, place_byte_offset(&place)));
}

static bool is_native(const Lowering *lowering, const Expr *access)
{
    const Expr *base = access->operands[0];
    return base->kind == EXPR_VARIABLE && list_has(lowering->native, base->variable);
}

/* Reads the element, or if `value` is given writes it. */
static Expr *access_call(Lowering *lowering, const Expr *access, Expr *value)
{
    const Type *type = lowered_type(access->type);
    const Region *region = lowering->regions->len ? region_of(lowering->regions, access) : NULL;
    lowering->calls_runtime = true;
    if (!region)
        return expr_memory_access(type, effective_address(lowering, access), value);
    Expr *indices[MAX_RANK];
    access_indices(access, indices);
    for (int d = 0; d < region->array->rank; d++)
        indices[d] = lowered_expr(lowering, indices[d]);
    return expr_region_access(type, region_number(lowering->regions, region), region->array->rank, indices, value);
}

/* The functions of the C library whose width is that of `long`. */
static const char *lowered_function(const Expr *call)
{
    static const char *const of_long[] = {"labs", "lrint", "lrintf", "lrintl", "lround", "lroundf", "lroundl", NULL};
    bool widens = call->type->bytes == sizeof(int64_t) && g_strv_contains(of_long, call->function);
    return widens ? ir_format(call->type->ir, "l%s", call->function) : call->function;
}

Expr *lowered_expr(Lowering *lowering, Expr *expr)
{
    const Type *type = lowered_type(expr->type);
    if (expr->kind == EXPR_VARIABLE)
        return expr_variable(lowered_variable(lowering, expr->variable));
    if (expr->kind == EXPR_INTEGER)
        return expr_integer(type, expr->integer);
    if (expr->kind == EXPR_CONVERT)
        return expr_convert(type, lowered_expr(lowering, expr->operands[0]));
    if (expr->kind == EXPR_ADDRESS)
        return effective_address(lowering, expr);
    if (expr->kind == EXPR_ACCESS && !is_native(lowering, expr))
        return access_call(lowering, expr, NULL);
    if (expr->kind == EXPR_ACCESS) {
        Place place = lowered_place(lowering, expr);
        return expr_at(expr_access(type, &place), expr->at);
    }
    Expr *operands[expr->count + 1], copy = *expr;
    for (int i = 0; i < expr->count; i++)
        operands[i] = lowered_expr(lowering, expr->operands[i]);
    copy.type = type;
    copy.operands = operands;
    if (expr->kind == EXPR_CALL)
        copy.function = lowered_function(expr);
    return expr_node(copy);
}

Stmt *lowered_stmt(Lowering *lowering, const Stmt *stmt)
{
    Stmt *copy = stmt_duplicate(lowering->ir, stmt);
    FOR_EACH_STMT (inner, copy) {
        const Expr *target = inner->target;
        if (inner->kind == STMT_DECLARE && inner->variable->constants) {
            *inner = *stmt_block(lowering->ir);
        } else if (target && target->kind == EXPR_ACCESS && !is_native(lowering, target)) {
            *inner = *stmt_evaluate(access_call(lowering, target, lowered_expr(lowering, inner->value)));
        } else {
            inner->variable = inner->variable ? lowered_variable(lowering, inner->variable) : NULL;
            FOR_EACH_SLOT (slot, inner)
                *slot = lowered_expr(lowering, *slot);
        }
    }
    return copy;
}

/* Adds the variables whose value is used other than as the base of an access. */
static void find_escapes(const Expr *expr, GHashTable *escapes)
{
    if (expr->kind == EXPR_VARIABLE)
        g_hash_table_add(escapes, expr->variable);
    for (int i = expr->kind == EXPR_ACCESS && expr->operands[0]->kind == EXPR_VARIABLE; i < expr->count; i++)
        find_escapes(expr->operands[i], escapes);
}

typedef struct {
    GPtrArray *objects;
    GHashTable *refused;
    int64_t room;
} Selection;

static void consider(Selection *selection, Variable *object, int64_t bytes)
{
    if (!g_hash_table_add(selection->refused, object) || bytes > selection->room)
        return;
    selection->room -= selection->room < INT64_MAX ? bytes : 0;
    g_ptr_array_add(selection->objects, object);
}

GPtrArray *confined_objects(Ir *ir, const Stmt *code, bool small_only)
{
    Selection selection = {ir_list(ir), ir_table(ir), small_only ? SMALL_BYTES : INT64_MAX};
    FOR_EACH_STMT (stmt, code)
        FOR_EACH_SLOT (slot, stmt)
            find_escapes(*slot, selection.refused);
    FOR_EACH_STMT (stmt, code)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants)
            consider(&selection, stmt->variable, stmt->value->kind == EXPR_INTEGER ? stmt->value->integer : INT64_MAX);
    selection.room = SMALL_BYTES;
    FOR_EACH_EXPR (expr, code)
        if (expr->kind == EXPR_VARIABLE && expr->variable->constants)
            consider(&selection, expr->variable,
                     (int64_t)expr->variable->constants->len * expr->variable->element->bytes);
    return selection.objects;
}
