/* Finds regions for an iteration's accesses: the accesses themselves if they are few, else a box around them. */
#include "aecute/model/enclosure.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/model/members.h"
#include "aecute/model/symbols.h"
#include "aecute/model/witness.h"
#include "aecute/passes/polynomial.h"

#include <string.h>

/* More points than the first are better said by a box, and more than the second even by a loose one. */
enum { FEW_POINTS = 3, MOST_POINTS = 9, LONGEST_SUBSCRIPT = 56 };

typedef struct {
    const Prover *prover;
    const Iteration *iteration;
    Stmt *block;           /* the iteration's, in the source */
    Effects *own, *kernel; /* of that block, and of the whole source */
    const LoopText *scope; /* NULL if any name will do */
    GHashTable *quotients; /* the set of divisions that are known to leave no remainder */
} Encloser;

/* Signed sums and products cannot overflow, so they may as well be computed in the index type, where terms collect. */
static Expr *open_sums(Expr *expr, void *unused)
{
    const Expr *narrow =
        expr->kind == EXPR_CONVERT && expr->type == type_index(expr->type->ir) ? expr->operands[0] : NULL;
    if (!narrow || narrow->kind != EXPR_BINARY || narrow->op > OP_MULTIPLY || narrow->type->kind != TYPE_INTEGER ||
        !narrow->type->is_signed)
        return expr;
    return expr_binary(narrow->op, open_sums(expr_as_index(narrow->operands[0]), unused),
                       open_sums(expr_as_index(narrow->operands[1]), unused));
}

/* The value of the user's counter, which is the first thing that a canonical loop declares. */
static Expr *user_counter(const Model *model, const Loop *loop)
{
    const Stmt *first =
        loop->stmt->canonical && !stmt_is_empty(loop->stmt->body) ? loop->stmt->body->statements->pdata[0] : NULL;
    if (!first || first->kind != STMT_DECLARE || !first->variable->fits || !first->value)
        return loop->counter->expr;
    return effects_expand(model->effects,
                          first->value->kind == EXPR_CONVERT ? first->value->operands[0] : first->value);
}

/* A loop that does not count up by one has a counter of its own, which the user's gives again. */
static Expr *in_user_counters(const Encloser *encloser, Expr *expr)
{
    const Model *model = encloser->prover->model;
    for (const Loop *loop = encloser->iteration->site->loop; loop && expr; loop = loop->outer) {
        Variable *counter = loop->counter->expr->variable;
        if (!expr_uses(expr, counter))
            continue;
        Expr *user = user_counter(model, loop);
        if (expr_is_variable(user, counter))
            continue;
        Expr *slope = expr_slope(user, counter);
        if (!slope || slope->kind != EXPR_INTEGER || slope->integer == 0)
            return NULL;
        /* In terms of a stand-in of the same name, so that like terms collect. */
        Expr *name = expr_variable(variable_clone(counter)),
             *first = expr_replace(user, counter, expr_index(model->ir, 0));
        Expr *steps = slope->integer > 0 ? expr_subtract(name, first) : expr_subtract(first, name);
        Expr *multiple = expr_slope(expr, counter);
        int64_t stride = ABS(slope->integer);
        Expr *quotient = expr_binary(OP_DIVIDE, steps, expr_index(model->ir, stride));
        g_hash_table_add(encloser->quotients, quotient);
        if (multiple && multiple->kind == EXPR_INTEGER && multiple->integer % stride == 0)
            expr = expr_add(expr_multiply(expr_index(model->ir, multiple->integer / stride), steps),
                            expr_replace(expr, counter, expr_index(model->ir, 0)));
        else
            expr = expr_replace(expr, counter, quotient);
    }
    return expr ? expr_collected(expr_rewrite(expr, open_sums, NULL)) : NULL;
}

/* Whether it means the same as text, at the top of the block. */
static bool is_writable(const Encloser *encloser, const Expr *expr)
{
    FOR_EACH_PART (part, expr) {
        if (part->kind == EXPR_CHECKED || (part->kind == EXPR_BINARY && !op_spelling(part->op)) ||
            part->kind == EXPR_REAL || part->kind == EXPR_CALL ||
            (part->kind == EXPR_CONVERT && part->type->bytes < MIN(part->operands[0]->type->bytes, (int)sizeof(int))))
            return false;
        if (part->kind != EXPR_VARIABLE || !encloser->scope)
            continue;
        g_autofree char *name = g_strndup(part->variable->name, strcspn(part->variable->name, ".[-"));
        if (!encloser->scope->sees(encloser->scope, name))
            return false;
    }
    return true;
}

static bool is_fit_subscript(const Encloser *encloser, const Expr *index)
{
    return index && is_writable(encloser, index) && strlen(describe_expr(index)) <= LONGEST_SUBSCRIPT;
}

/* In the form that reads as AE_AROUND, if it is centred on a counter. */
static void centre_on_counter(const Model *model, Expr **bounds)
{
    const Type *type = type_index(model->ir);
    Expr *width = expr_collected(expr_subtract(bounds[1], bounds[0]));
    FOR_EACH_PART (centre, bounds[0]) {
        if (centre->kind != EXPR_VARIABLE || centre->type != type || !names_counter(model, centre))
            continue;
        Expr *above = expr_collected(expr_subtract(bounds[1], centre)), *operands[] = {centre, above};
        if (!expr_uses(above, centre->variable) &&
            expr_is_integer(expr_collected(expr_subtract(width, expr_add(above, above))), 0)) {
            bounds[0] = expr_node((Expr){EXPR_BINARY, type, .count = 2, .operands = operands, .op = OP_SUBTRACT});
            bounds[1] = expr_node((Expr){EXPR_BINARY, type, .count = 2, .operands = operands, .op = OP_ADD});
            return;
        }
    }
}

static Expr *span_for(const Encloser *encloser, isl_set *cells, int dimension)
{
    Model *model = encloser->prover->model;
    const Site *site = encloser->iteration->site;
    Expr *bounds[2];
    for (int greatest = 0; greatest < 2; greatest++) {
        bounds[greatest] =
            in_user_counters(encloser, set_affine_bound(model, cells, dimension, site->domain, greatest));
        if (!is_fit_subscript(encloser, bounds[greatest]))
            return expr_node((Expr){.kind = EXPR_SPAN, .type = type_index(model->ir)});
    }
    if (g_str_equal(describe_expr(bounds[0]), describe_expr(bounds[1])))
        return bounds[0];
    centre_on_counter(model, bounds);
    return expr_node((Expr){EXPR_SPAN, type_index(model->ir), .count = 2, .operands = bounds});
}

/* Of the values that data decides, only what can be read at the top of the block can be a bound. */
static isl_set *cells_of_iteration(const Model *model, const Iteration *iteration, const Access *access)
{
    isl_set *cells = set_projected(isl_set_copy(access->cells), site_depth(iteration->site) + 1, true);
    for (int i = set_symbol_count(cells); cells && i-- > 0;) {
        const Symbol *symbol = set_symbol(cells, i);
        if (symbol && symbol->kind == SYMBOL_DATA && !symbol_is_fixed_in(model, symbol, iteration->site->loop))
            cells = isl_set_project_out(cells, isl_dim_param, i, 1);
    }
    return cells;
}

/* `left / 8 * 8` arises where a loop's step was taken for the pitch of a flat array. */
static Expr *cancel_division(Expr *expr, void *quotients)
{
    const Expr *quotient = expr_is_binary(expr, OP_MULTIPLY) ? expr->operands[0] : NULL;
    bool cancels = quotient && expr_is_binary(quotient, OP_DIVIDE) && g_hash_table_contains(quotients, quotient) &&
                   expr_equal(quotient->operands[1], expr->operands[1]);
    return cancels ? quotient->operands[0] : expr;
}

/* Of accesses to one array, at least one. */
static Expr *box_around(const Encloser *encloser, const GPtrArray *accesses)
{
    Model *model = encloser->prover->model;
    model_renew_budget(model);
    const Access *example = accesses->pdata[0];
    isl_set *cells = cells_of_iteration(model, encloser->iteration, example);
    for (guint i = 1; i < accesses->len; i++)
        cells =
            isl_set_coalesce(isl_set_union(cells, cells_of_iteration(model, encloser->iteration, accesses->pdata[i])));
    model_keep(model, cells);
    Expr *indices[MAX_RANK];
    for (int d = 0; d < example->array->rank; d++)
        indices[d] = span_for(encloser, cells, d);
    return expr_rewrite(with_indices(encloser->prover, example->expr, indices), cancel_division, encloser->quotients);
}

static Expr *drop_check(Expr *expr, void *unused)
{
    (void)unused;
    return expr->kind == EXPR_CHECKED ? expr->operands[0] : expr;
}

/* `expr` with the subscripts that it has at the top of the block; NULL if they vary within it. */
static Expr *at_top(const Encloser *encloser, Expr *expr)
{
    if (expr->kind != EXPR_ACCESS)
        return effects_outside_form(encloser->own, expr);
    Place place = place_of(expr);
    if (!(place.base = at_top(encloser, place.base)))
        return NULL;
    for (int d = 0; d < place.rank; d++) {
        Expr *index = effects_outside_form(encloser->own, expr_rewrite(place.subscripts[d].index, drop_check, NULL));
        if (index && !is_writable(encloser, index))
            index = effects_expand(encloser->kernel, index);
        if (!is_fit_subscript(encloser, index))
            return NULL;
        place.subscripts[d].index = index;
    }
    return expr_access(expr->type, &place);
}

/* The access as the user wrote it, if it touches one element in each iteration; else NULL. */
static Expr *as_point(const Encloser *encloser, const Access *access)
{
    FOR_EACH_EXPR (written, encloser->block)
        if (written->kind == EXPR_ACCESS && written->layout->origin == access->expr->layout->origin)
            return g_str_equal(describe_array(written), access->array->name) ? at_top(encloser, written) : NULL;
    return NULL;
}

static bool is_loose(const Expr *box)
{
    FOR_EACH_PART (part, box)
        if ((part->kind == EXPR_SPAN && !part->count) || expr_is_binary(part, OP_REMAINDER))
            return true;
    return false;
}

/* Whether the box is a short run along one subscript, which these many points nearly fill. */
static bool is_run_of(const Expr *box, guint points)
{
    int spans = 0;
    const Expr *width = NULL;
    FOR_EACH_PART (part, box)
        if (part->kind == EXPR_SPAN) {
            spans++;
            width = part->count ? expr_collected(expr_subtract(part->operands[1], part->operands[0])) : NULL;
        }
    return spans == 1 && width && width->kind == EXPR_INTEGER && width->integer <= points;
}

static void enclose_array(const Encloser *encloser, const GPtrArray *accesses, GPtrArray *regions)
{
    Ir *ir = encloser->prover->model->ir;
    GPtrArray *points = ir_list(ir), *distinct = ir_list(ir), *others = ir_list(ir);
    FOR_EACH (Access, access, accesses) {
        Expr *point = distinct->len <= MOST_POINTS ? as_point(encloser, access) : NULL;
        if (point)
            add_text(distinct, describe_expr(point));
        g_ptr_array_add(point ? points : others, point ? (void *)point : access);
    }
    if (others->len || distinct->len > 1) {
        Expr *box = box_around(encloser, accesses);
        Expr *rest = !others->len ? NULL : points->len ? box_around(encloser, others) : box;
        if (distinct->len > (is_loose(box) ? MOST_POINTS : FEW_POINTS) ||
            (!is_loose(box) && is_run_of(box, distinct->len)) ||
            (rest && g_str_equal(describe_expr(rest), describe_expr(box)))) {
            g_ptr_array_add(regions, box);
            return;
        }
        if (rest)
            g_ptr_array_add(points, rest);
    }
    g_ptr_array_extend(regions, points, NULL, NULL);
}

static bool reads_own_writes(Model *model, const Iteration *iteration, const Access *read)
{
    FOR_EACH (Access, write, iteration->accesses)
        if (write->writes && write->array == read->array && write->site.doubt >= site_depth(iteration->site))
            return false;
    model_renew_budget(model);
    return set_is_empty(without_own_writes(model, iteration, read, isl_set_copy(read->cells)));
}

/* Pitches and extents are not part of a region's text. */
static bool has_writable_text(const Encloser *encloser, const Expr *region)
{
    if (region->kind != EXPR_ACCESS)
        return is_writable(encloser, region);
    Place place = place_of(region);
    for (int d = 0; d < place.rank; d++)
        if (!is_writable(encloser, place.subscripts[d].index))
            return false;
    return has_writable_text(encloser, place.base);
}

static Encloser encloser_for(const Prover *prover, const Iteration *iteration, bool for_source)
{
    Ir *ir = prover->model->ir;
    const Stmt *loop = iteration->site->loop->stmt;
    Encloser encloser = {prover,
                         iteration,
                         loop->body,
                         NULL,
                         effects_of(ir, prover->source, prover->source),
                         loop->text && (for_source || loop->text->editable) ? loop->text : NULL,
                         expr_table(ir)};
    FOR_EACH_STMT (written, prover->source)
        if (stmt_is_loop(written) && written->origin == loop->origin)
            encloser.block = written->body;
    encloser.own = effects_of(ir, encloser.block, prover->source);
    return encloser;
}

GPtrArray *enclosing_regions(const Prover *prover, const Iteration *iteration, const Access *example, bool for_source)
{
    Model *model = prover->model;
    Ir *ir = model->ir;
    const Encloser encloser = encloser_for(prover, iteration, for_source);
    const char *name = describe_whole_array(ir, example->array->name);
    GPtrArray *regions = ir_list(ir);
    FOR_EACH (Array, array, model->arrays) {
        if (array->element->kind == TYPE_POINTER || !g_str_equal(describe_whole_array(ir, array->name), name))
            continue;
        GPtrArray *accesses = ir_list(ir);
        FOR_EACH (Access, access, iteration->accesses)
            if (access->array == array && access->writes == example->writes &&
                array_private_depth(model, access) < site_depth(iteration->site) &&
                (access->writes || !reads_own_writes(model, iteration, access)))
                g_ptr_array_add(accesses, access);
        if (accesses->len)
            enclose_array(&encloser, accesses, regions);
    }
    FOR_EACH (Expr, region, regions)
        if (for_source && !has_writable_text(&encloser, region))
            return NULL;
    return describe_with_members_joined(ir, regions);
}
