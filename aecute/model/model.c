/* Builds the model: walks a block, and records its loops and accesses with their domains. */
#include "aecute/model/model.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/affine.h"
#include "aecute/model/symbols.h"

#include <isl/options.h>

enum { OPERATIONS_PER_QUESTION = 400000, MAX_DOMAIN_DISJUNCTS = 8 };

static void release_context(void *isl)
{
    isl_ctx_free(isl);
}

isl_ctx *model_context(Ir *ir)
{
    isl_ctx *isl = isl_ctx_alloc();
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(isl, OPERATIONS_PER_QUESTION);
    return ir_own(ir, isl, release_context);
}

void model_renew_budget(const Model *model)
{
    isl_ctx_reset_operations(model->isl);
    isl_ctx_reset_error(model->isl);
}

static void release_set(void *set)
{
    isl_set_free(set);
}

isl_set *model_keep(const Model *model, isl_set *set)
{
    return ir_own(model->ir, set, release_set);
}

bool set_is_empty(isl_set *set)
{
    bool empty = isl_set_is_empty(set) == isl_bool_true;
    isl_set_free(set);
    return empty;
}

int site_depth(const Site *site)
{
    return site->loop ? site->loop->depth : 0;
}

Loop *model_loop(const Model *model, const Stmt *stmt)
{
    FOR_EACH (Loop, loop, model->loops)
        if (loop->stmt == stmt)
            return loop;
    return NULL;
}

bool loop_encloses(const Loop *loop, const Site *site)
{
    const Loop *around = site->loop;
    while (around && around != loop)
        around = around->outer;
    return around;
}

int access_subscripts(const Expr *access, Subscript subscripts[MAX_RANK])
{
    Place place = place_of(access);
    int rank = place.base->kind == EXPR_ACCESS ? access_subscripts(place.base, subscripts) : 0;
    for (int d = 0; d < place.rank && rank < MAX_RANK; d++)
        subscripts[rank++] = place.subscripts[d];
    return rank;
}

int array_private_depth(const Model *model, const Access *access)
{
    int depth = INT_MAX;
    const GPtrArray *objects = effects_local_targets(model->effects, access->expr);
    for (guint i = 0; objects && i < objects->len; i++) {
        const Declared *declared = g_hash_table_lookup(model->variables, objects->pdata[i]);
        depth = declared ? MIN(depth, declared->depth) : depth;
    }
    return depth == INT_MAX ? -1 : depth;
}

static Array *array_for(Model *model, const Expr *access)
{
    Expr *shape = access_shape(access);
    Array *array = g_hash_table_lookup(model->shapes, shape);
    if (array)
        return array;
    Place place = place_of(access);
    Subscript subscripts[MAX_RANK];
    array = IR_NEW(model->ir, Array, .name = describe_array(access), .element = access->type, .offset = place.offset,
                   .rank = access_subscripts(access, subscripts), .extent = EXTENT_UNKNOWN,
                   .local = effects_local_targets(model->effects, access));
    if (place.base->kind == EXPR_ACCESS)
        array->table = array_for(model, place.base);
    else
        array->base = place.base;
    for (int d = 0; d < array->rank; d++)
        array->strides[d] =
            array->table && d < array->table->rank ? expr_index(model->ir, 0) : subscript_stride(&subscripts[d]);
    g_hash_table_insert(model->shapes, shape, array);
    g_ptr_array_add(model->arrays, array);
    return array;
}

/* A counter whose bounds are data is data too, as far as a user's promise goes. */
static int deciding_data_depth(isl_set *indices, const Site *site)
{
    int depth = set_data_depth(indices);
    for (const Loop *loop = site->loop; loop && indices; loop = loop->outer) {
        int position = isl_set_find_dim_by_id(indices, isl_dim_param, loop->counter->id);
        if (loop->data_bounds && position >= 0 && set_symbol(indices, position))
            depth = MAX(depth, set_data_depth(loop->body.domain));
    }
    return depth;
}

static void record_access(Model *model, Expr *expr, const Site *site, bool writes, Stmt *annotation)
{
    GPtrArray *list = annotation ? model->regions : model->accesses;
    Access *access =
        IR_NEW(model->ir, Access, expr, array_for(model, expr), writes, *site, list->len, annotation, NULL, 0, false);
    model_renew_budget(model);
    Subscript subscripts[MAX_RANK];
    isl_set *indices = isl_set_universe(isl_space_set_alloc(model->isl, 0, 0));
    for (int d = 0, rank = access_subscripts(expr, subscripts); d < rank; d++)
        indices = isl_set_flat_product(indices, isl_set_from_pw_aff(affine_value(model, subscripts[d].index, site)));
    access->data_depth = deciding_data_depth(indices, site);
    access->cells = model_keep(model, isl_set_intersect_params(indices, isl_set_copy(site->domain)));
    if (!annotation)
        *(writes ? &access->array->written : &access->array->read) = true;
    g_ptr_array_add(list, access);
}

/* Takes `condition`. */
static Site site_within(Model *model, const Site *site, isl_set *condition, bool exact)
{
    Site inside = *site;
    inside.doubt = exact ? MAX(site->doubt, MIN(set_data_depth(condition), site_depth(site))) : site_depth(site);
    if (isl_set_plain_is_universe(condition) == isl_bool_true) {
        isl_set_free(condition);
        return inside;
    }
    isl_set *domain = model_keep(model, isl_set_coalesce(isl_set_intersect(isl_set_copy(site->domain), condition)));
    if (domain && isl_set_n_basic_set(domain) <= MAX_DOMAIN_DISJUNCTS)
        inside.domain = domain;
    else
        inside.doubt = site_depth(site);
    return inside;
}

bool names_counter(const Model *model, const Expr *expr)
{
    if (expr->kind == EXPR_VARIABLE)
        return type_is_integral(expr->type) && g_hash_table_contains(model->effects->changed, expr->variable);
    for (int i = 0; expr->kind != EXPR_ACCESS && i < expr->count; i++)
        if (names_counter(model, expr->operands[i]))
            return true;
    return false;
}

static Site site_if(Model *model, const Site *site, Expr *condition, bool outcome)
{
    bool exact = true;
    model_renew_budget(model);
    isl_set *where = affine_condition(model, condition, outcome, site, false, &exact);
    bool analysable = exact && set_data_depth(where) < 0;
    Site inside = site_within(model, site, where, exact);
    inside.ties |=
        (!analysable || inside.doubt > site->doubt) && names_counter(model, effects_expand(model->effects, condition));
    return inside;
}

static Site *add_mark(Model *model, const Site *site)
{
    Site *mark = ir_copy(model->ir, site, sizeof *site);
    g_ptr_array_add(model->marks, mark);
    return mark;
}

static void visit_expr(Model *model, Expr *expr, const Site *site, bool writes)
{
    bool lazy = expr->kind == EXPR_SELECT || expr_is_binary(expr, OP_AND) || expr_is_binary(expr, OP_OR);
    for (int i = 0; i < expr->count; i++) {
        if (!lazy || i == 0) {
            visit_expr(model, expr->operands[i], site, false);
        } else if (expr_contains(expr->operands[i], EXPR_ACCESS)) {
            Site arm = site_if(model, site, expr->operands[0], i == 1 && !expr_is_binary(expr, OP_OR));
            visit_expr(model, expr->operands[i], &arm, false);
        }
    }
    if (expr->kind == EXPR_ACCESS)
        record_access(model, expr, site, writes, NULL);
    else if (expr->kind == EXPR_CHECKED)
        g_hash_table_insert(model->checks, add_mark(model, site), expr);
}

static void visit_block(Model *model, Stmt *block, Site site, Stmt *annotation);

static void visit_loop(Model *model, Stmt *stmt, const Site *site, Stmt *annotation)
{
    Ir *ir = model->ir;
    int depth = site_depth(site) + 1;
    Variable *counter = stmt->canonical ? stmt->variable : variable_new(type_index(ir), "turn");
    Loop *loop = IR_NEW(ir, Loop, .stmt = stmt, .outer = site->loop, .depth = depth, .body = *site,
                        .counter = symbol_for_counter(model, expr_variable(counter), depth),
                        .effects = effects_of(ir, stmt, model->root));
    loop->body.loop = loop;
    g_ptr_array_add(model->loops, loop);
    if (stmt->kind == STMT_FOR && !annotation)
        visit_expr(model, stmt->value, site, false);
    if (stmt->declares)
        symbols_declare(model, stmt->variable, &loop->body)->counter = stmt->canonical ? loop->counter : NULL;
    if (stmt->canonical) {
        if (!annotation)
            visit_expr(model, stmt->limit, site, false);
        model_renew_budget(model);
        isl_set *range = affine_range(model, loop);
        loop->data_bounds = set_data_depth(range) >= 0;
        loop->body = site_within(model, &loop->body, range, !stmt->stop);
    } else {
        loop->body.doubt = depth;
    }
    loop->first_access = model->accesses->len;
    FOR_EACH_SLOT (slot, stmt)
        if (slot == &stmt->stop || (!stmt->canonical && (slot != &stmt->value || stmt->kind == STMT_WHILE)))
            visit_expr(model, *slot, &loop->body, false);
    visit_block(model, stmt->body, loop->body, annotation);
    loop->end_access = model->accesses->len;
}

static void visit_block(Model *model, Stmt *block, Site site, Stmt *annotation)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        site.stmt = stmt;
        if (stmt_is_loop(stmt)) {
            visit_loop(model, stmt, &site, annotation);
            continue;
        }
        if (stmt->kind == STMT_ANNOTATION || stmt->kind == STMT_REQUIRE)
            add_mark(model, &site);
        else if (stmt->kind == STMT_EVALUATE && annotation)
            record_access(model, stmt->value, &site, annotation->annotation == ANNOTATION_WRITES, annotation);
        else if (!annotation)
            FOR_EACH_SLOT (slot, stmt)
                visit_expr(model, *slot, &site, slot == &stmt->target);

        if (stmt->kind == STMT_DECLARE) {
            symbols_declare(model, stmt->variable, &site);
        } else if (stmt->kind == STMT_IF) {
            visit_block(model, stmt->body, site_if(model, &site, stmt->value, true), annotation);
            if (!stmt_is_empty(stmt->otherwise))
                visit_block(model, stmt->otherwise, site_if(model, &site, stmt->value, false), annotation);
        } else if (stmt->kind == STMT_ANNOTATION) {
            visit_block(model, stmt->body, site, stmt);
        }
    }
}

/* Notes the terms of a bound or a subscript: if they are inputs, they are sizes. */
static void note_addressing(Model *model, Expr *expr)
{
    bool arithmetic = expr->kind == EXPR_UNARY || (expr->kind == EXPR_BINARY && expr->op <= OP_MAX &&
                                                   expr->op != OP_DIVIDE && expr->op != OP_REMAINDER);
    if (arithmetic && expr->type == type_index(model->ir))
        for (int i = 0; i < expr->count; i++)
            note_addressing(model, expr->operands[i]);
    if (expr->kind == EXPR_CONVERT && expr->operands[0]->type->kind == TYPE_INTEGER)
        note_addressing(model, expr->operands[0]);
    if (expr->kind != EXPR_INTEGER && !expr_uses_any(expr, model->effects->changed))
        g_hash_table_add(model->addressing, expr);
}

Model *model_build(isl_ctx *isl, Ir *ir, Stmt *block, const GPtrArray *assumptions, bool for_proofs)
{
    Model *model = IR_NEW(ir, Model, ir, isl, block, effects_of(ir, block, block), ir_list(ir), ir_list(ir),
                          ir_list(ir), ir_list(ir), ir_list(ir), ir_list(ir), ir_table(ir), {0}, for_proofs,
                          expr_table(ir), ir_table(ir), ir_table(ir), expr_table(ir));
    FOR_EACH_STMT (stmt, block)
        if (stmt->canonical) {
            note_addressing(model, effects_expand(model->effects, stmt->value));
            note_addressing(model, effects_expand(model->effects, stmt->limit));
        }
    FOR_EACH_EXPR (expr, block)
        for (int i = 1; expr->kind == EXPR_ACCESS && i < expr->count; i++)
            note_addressing(model, expr->operands[i]);

    model_renew_budget(model);
    Site site = {block, NULL, model_keep(model, isl_pw_aff_domain(constant_value(model, 0))), -1, false};
    for (guint i = 0; assumptions && i < assumptions->len; i++) {
        Site assumed = site_if(model, &site, assumptions->pdata[i], true);
        if (for_proofs || assumed.doubt < 0)
            site.domain = assumed.domain;
    }
    site.doubt = -1;
    model->outside = site;
    visit_block(model, block, site, NULL);
    return model;
}
