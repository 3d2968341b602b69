/* The model's symbols. */
#include "aecute/model/symbols.h"

#include "aecute/ir/walk.h"

#include <isl/id.h>
#include <isl/val.h>

static void release_id(void *id)
{
    isl_id_free(id);
}

static Symbol *new_symbol(Model *model, Symbol description)
{
    Ir *ir = model->ir;
    Symbol *symbol = ir_copy(ir, &description, sizeof description);
    int number = ir_next_id(ir);
    symbol->id = ir_own(ir, isl_id_alloc(model->isl, ir_format(ir, "s%d", number), symbol), release_id);
    symbol->primed = ir_own(ir, isl_id_alloc(model->isl, ir_format(ir, "s%d'", number), symbol), release_id);
    g_ptr_array_add(model->symbols, symbol);
    return symbol;
}

/* The outermost statement around the site in which nothing changes what `expr` reads, and the depth of its value. */
static const Stmt *find_scope(Model *model, const Expr *expr, const Site *site, int *depth)
{
    const Stmt *scope = model->root;
    *depth = 0;
    if (!effects_is_stable(model->effects, expr)) {
        scope = site->stmt;
        *depth = site_depth(site);
        for (const Loop *loop = site->loop; loop && effects_is_stable(loop->effects, expr); loop = loop->outer) {
            scope = loop->stmt;
            *depth = loop->depth - 1;
        }
    }
    FOR_EACH_PART (part, expr) {
        const Declared *declared =
            part->kind == EXPR_VARIABLE ? g_hash_table_lookup(model->variables, part->variable) : NULL;
        if (declared)
            *depth = MAX(*depth, declared->depth);
    }
    return scope;
}

Declared *symbols_declare(Model *model, Variable *variable, const Site *site)
{
    Declared *declared = IR_NEW(model->ir, Declared, .site = *site, .depth = site_depth(site));
    const Expr *value = g_hash_table_lookup(model->effects->definitions, variable);
    if (value)
        find_scope(model, value, site, &declared->depth);
    g_hash_table_insert(model->variables, variable, declared);
    return declared;
}

Symbol *symbol_for_counter(Model *model, Expr *counter, int depth)
{
    return new_symbol(model, (Symbol){.kind = SYMBOL_COUNTER, .expr = counter, .depth = depth});
}

static bool can_be_input(const Model *model, const Expr *expr)
{
    if (expr_uses_any(expr, model->effects->changed) || expr_contains(expr, EXPR_ACCESS) ||
        expr_contains(expr, EXPR_CHECKED))
        return false;
    /* A 64-bit seed or time stamp must not fail the test that sizes have to pass. */
    return expr->type->bytes < 8 || model->for_proofs || g_hash_table_contains(model->addressing, expr);
}

Symbol *symbol_for(Model *model, Expr *expr, const Site *site)
{
    expr = effects_expand(model->effects, expr);
    int depth;
    const Stmt *scope = find_scope(model, expr, site, &depth);
    GHashTable *known = g_hash_table_lookup(model->scopes, scope);
    if (!known)
        g_hash_table_insert(model->scopes, (void *)scope, known = expr_table(model->ir));
    Symbol *symbol = g_hash_table_lookup(known, expr);
    if (!symbol) {
        bool constant = scope == model->root && !expr_uses_any(expr, model->effects->changed);
        SymbolKind kind = constant && can_be_input(model, expr) ? SYMBOL_INPUT : SYMBOL_DATA;
        symbol = new_symbol(model, (Symbol){.kind = kind, .expr = expr, .depth = depth, .constant = constant});
        g_hash_table_insert(known, expr, symbol);
    }
    return symbol;
}

bool symbol_is_fixed_in(const Model *model, const Symbol *symbol, const Loop *loop)
{
    FOR_EACH_PART (part, symbol->expr) {
        const Declared *declared =
            part->kind == EXPR_VARIABLE ? g_hash_table_lookup(model->variables, part->variable) : NULL;
        if (declared && !declared->counter && site_depth(&declared->site) >= loop->depth)
            return false;
    }
    return effects_is_stable(loop->effects, symbol->expr);
}

static isl_set *everywhere(isl_ctx *isl)
{
    return isl_set_universe(isl_space_params_alloc(isl, 0));
}

static isl_pw_aff *value_of_id(isl_id *id)
{
    return isl_pw_aff_param_on_domain_id(everywhere(isl_id_get_ctx(id)), isl_id_copy(id));
}

isl_pw_aff *constant_value(const Model *model, int64_t value)
{
    return isl_pw_aff_val_on_domain(everywhere(model->isl), isl_val_int_from_si(model->isl, value));
}

isl_set *within_type(isl_pw_aff *value, const Type *type)
{
    if (!value)
        return NULL;
    isl_ctx *isl = isl_pw_aff_get_ctx(value);
    isl_val *end =
        isl_val_2exp(isl_val_int_from_si(isl, type->kind == TYPE_BOOL ? 1 : 8 * type->bytes - type->is_signed));
    isl_val *least = type->is_signed ? isl_val_neg(isl_val_copy(end)) : isl_val_zero(isl);
    isl_set *above = isl_pw_aff_ge_set(isl_pw_aff_copy(value), isl_pw_aff_val_on_domain(everywhere(isl), least));
    return isl_set_intersect(above, isl_pw_aff_lt_set(value, isl_pw_aff_val_on_domain(everywhere(isl), end)));
}

isl_pw_aff *symbol_value(const Symbol *symbol)
{
    isl_pw_aff *value = value_of_id(symbol->id);
    const Type *type = symbol->expr->type;
    if (type->bytes <= 2)
        return isl_pw_aff_intersect_domain(value, within_type(isl_pw_aff_copy(value), type));
    return type->is_signed ? value : isl_pw_aff_intersect_domain(value, isl_pw_aff_nonneg_set(isl_pw_aff_copy(value)));
}

isl_pw_aff *symbol_primed_value(const Symbol *symbol)
{
    return value_of_id(symbol->primed);
}

int set_symbol_count(isl_set *set)
{
    return set ? isl_set_dim(set, isl_dim_param) : 0;
}

static Symbol *parameter_symbol(isl_set *set, int position)
{
    isl_id *id = isl_set_get_dim_id(set, isl_dim_param, position);
    Symbol *symbol = isl_id_get_user(id);
    isl_id_free(id);
    return symbol;
}

Symbol *set_symbol(isl_set *set, int position)
{
    return isl_set_involves_dims(set, isl_dim_param, position, 1) == isl_bool_true ? parameter_symbol(set, position)
                                                                                   : NULL;
}

bool set_is_primed(isl_set *set, int position)
{
    return isl_set_find_dim_by_id(set, isl_dim_param, parameter_symbol(set, position)->primed) == position;
}

isl_set *set_with_ranges(const Model *model, isl_set *set)
{
    /* Gathered apart, since an intersection may put the parameters in another order. */
    isl_set *ranges = everywhere(model->isl);
    for (int i = 0; i < set_symbol_count(set); i++) {
        const Symbol *symbol = parameter_symbol(set, i);
        if (symbol->kind == SYMBOL_COUNTER)
            continue;
        isl_pw_aff *value = value_of_id(set_is_primed(set, i) ? symbol->primed : symbol->id);
        if (symbol->kind == SYMBOL_INPUT && symbol->expr->type->bytes == 8) {
            ranges = isl_set_intersect(ranges,
                                       isl_pw_aff_le_set(isl_pw_aff_copy(value), constant_value(model, INPUT_LIMIT)));
            ranges = isl_set_intersect(ranges,
                                       isl_pw_aff_ge_set(isl_pw_aff_copy(value), constant_value(model, -INPUT_LIMIT)));
        }
        ranges = isl_set_intersect(ranges, within_type(value, symbol->expr->type));
    }
    return isl_set_intersect_params(set, ranges);
}

isl_set *set_primed(isl_set *set, int depth)
{
    for (int i = set_symbol_count(set); set && i-- > 0;) {
        const Symbol *symbol = parameter_symbol(set, i);
        if (symbol->depth >= depth)
            set = isl_set_set_dim_id(set, isl_dim_param, i, isl_id_copy(symbol->primed));
    }
    return set;
}

isl_set *set_projected(isl_set *set, int depth, bool keep_data)
{
    for (int i = set_symbol_count(set); set && i-- > 0;) {
        const Symbol *symbol = parameter_symbol(set, i);
        if (symbol->depth >= depth || (symbol->kind == SYMBOL_DATA && !keep_data))
            set = isl_set_project_out(set, isl_dim_param, i, 1);
    }
    return set;
}

isl_set *set_without_primed(isl_set *set)
{
    for (int i = set_symbol_count(set); set && i-- > 0;)
        if (set_is_primed(set, i))
            set = isl_set_project_out(set, isl_dim_param, i, 1);
    return set;
}

int set_data_depth(isl_set *set)
{
    int depth = set ? -1 : INT_MAX;
    for (int i = set_symbol_count(set); i-- > 0;) {
        const Symbol *symbol = set_symbol(set, i);
        if (symbol && symbol->kind == SYMBOL_DATA)
            depth = MAX(depth, symbol->depth);
    }
    return depth;
}
