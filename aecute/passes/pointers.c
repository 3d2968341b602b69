/* Turns a pointer that walks through one array into an index into it. */
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"

/* The walk's unit: every step of a pointer from this source must have the same one. */
static bool find_unit(Effects *effects, const Stmt *block, const Expr *source, Subscript *unit)
{
    unit->bytes = 0;
    FOR_EACH_EXPR (expr, block) {
        if (expr->kind != EXPR_ADDRESS)
            continue;
        Place place = place_of(expr);
        const GPtrArray *sources = effects_sources(effects, place.base);
        if (sources->len != 1 || !expr_equal(sources->pdata[0], source))
            continue;
        const Subscript *step = &place.subscripts[0];
        if (place.rank != 1 || place.offset || place.members[0] || place.members[1] ||
            !expr_is_integer(step->pitch, 1) || (unit->bytes && unit->bytes != step->bytes))
            return false;
        *unit = *step;
    }
    return unit->bytes;
}

/* How many units `pointer` lies from `base`; it has been rewritten in terms of that. */
static Expr *index_from(const Expr *pointer, const Expr *base)
{
    if (expr_equal(pointer, base))
        return expr_index(base->type->ir, 0);
    if (pointer->kind == EXPR_SELECT) {
        Expr *then = index_from(pointer->operands[1], base), *otherwise = index_from(pointer->operands[2], base);
        return then && otherwise ? expr_select(pointer->operands[0], then, otherwise) : NULL;
    }
    return pointer->kind == EXPR_ADDRESS && expr_equal(pointer->operands[0], base)
               ? place_of(pointer).subscripts[0].index
               : NULL;
}

static bool replace_walkers(Effects *effects, Stmt *block, Expr *source, const GPtrArray *walkers)
{
    Ir *ir = effects->ir;
    Subscript unit;
    if (!find_unit(effects, block, source, &unit))
        return false;
    Stmt *copy = stmt_duplicate(ir, block);
    GHashTable *addresses = ir_table(ir), *indices = ir_table(ir);
    FOR_EACH (Variable, walker, walkers) {
        Variable *index = variable_new(type_index(ir), walker->name);
        unit.index = expr_variable(index);
        unit.extent = expr_index(ir, 0);
        Expr *address = expr_address(&(Place){.base = source, .rank = 1, .subscripts = {unit}});
        g_hash_table_insert(addresses, walker, address);
        g_hash_table_insert(indices, walker, index);
    }
    FOR_EACH_STMT (stmt, copy) {
        Variable *index = g_hash_table_lookup(indices, stmt_defined(stmt));
        FOR_EACH_SLOT (slot, stmt)
            *slot = index && slot == &stmt->target ? expr_variable(index) : expr_substitute(*slot, addresses);
        if (index && stmt->variable)
            stmt->variable = index;
        if (index && stmt->value && !(stmt->value = index_from(stmt->value, source)))
            return false;
    }
    block->statements = copy->statements;
    return true;
}

bool replace_walking_pointers(Ir *ir, Stmt *block)
{
    Effects *effects = effects_of(ir, block, block);
    GHashTable *by_source = expr_table(ir);
    GPtrArray *sources = ir_list(ir);
    FOR_EACH_STMT (stmt, block) {
        Variable *pointer = stmt->kind == STMT_DECLARE ? stmt->variable : NULL;
        if (!pointer || pointer->type->kind != TYPE_POINTER || pointer->storage != STORAGE_VALUE)
            continue;
        const GPtrArray *own = effects_sources(effects, expr_variable(pointer));
        Expr *source = own->len == 1 ? own->pdata[0] : NULL;
        if (!source || source->kind != EXPR_VARIABLE || g_hash_table_contains(effects->assigned, source->variable))
            continue;
        if (!g_hash_table_contains(by_source, source)) {
            g_hash_table_insert(by_source, source, ir_list(ir));
            g_ptr_array_add(sources, source);
        }
        g_ptr_array_add(g_hash_table_lookup(by_source, source), pointer);
    }
    bool replaced = false;
    FOR_EACH (Expr, source, sources)
        replaced |=
            replace_walkers(effects_of(ir, block, block), block, source, g_hash_table_lookup(by_source, source));
    return replaced;
}
