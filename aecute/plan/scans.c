/* Bounds `x[col[k]]` by one quick pass over `col`, which saves running the inspector at every launch. */
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"
#include "runtime/include/aecute/scalar.h"

typedef struct {
    Model *model;
    GHashTable *greatest; /* from each Array that is scanned to the result */
    Stmt *out;
} Scanner;

Expr *readable_end(const Array *list, bool last)
{
    Ir *ir = list->element->ir;
    Expr *ends[] = {expr_variable(list->first[0]), expr_variable(list->last[0])};
    Expr *arguments[] = {expr_address(&(Place){.base = list->base, .offset = list->offset}), list->strides[0],
                         ends[last], ends[!last], expr_index(ir, last ? -1 : 1)};
    return expr_call(type_index(ir), "ae_readable_entry", G_N_ELEMENTS(arguments), arguments);
}

/* The array of which `leaf` is an element, if that is a plain list which the stage leaves alone. */
static Array *index_array(const Model *model, Expr *leaf)
{
    Expr *load = effects_expand(model->effects, leaf);
    while (load->kind == EXPR_CONVERT && (load->type->bytes == 8 || type_contains(load->type, load->operands[0]->type)))
        load = load->operands[0];
    if (load->kind != EXPR_ACCESS || load->type->kind != TYPE_INTEGER ||
        (load->type->bytes != 4 && load->type->bytes != 8))
        return NULL;
    Array *array = g_hash_table_lookup(model->shapes, access_shape(load));
    return array && array->rank == 1 && array->base && !array->written && !array->local ? array : NULL;
}

static Expr *greatest_in(const Scanner *scanner, Array *indices)
{
    Ir *ir = scanner->model->ir;
    Expr *greatest = g_hash_table_lookup(scanner->greatest, indices);
    if (greatest)
        return greatest;
    bool exists = indices->extent == EXTENT_EXACT;
    Expr *arguments[] = {indices->base,
                         expr_index(ir, indices->offset),
                         indices->strides[0],
                         exists ? expr_variable(indices->first[0]) : readable_end(indices, false),
                         exists ? expr_variable(indices->last[0]) : readable_end(indices, true),
                         expr_index(ir, indices->element->bytes)};
    greatest = stmt_let(scanner->out, ir_format(ir, "%s_greatest", indices->name),
                        expr_call(type_index(ir), "ae_greatest_index", G_N_ELEMENTS(arguments), arguments));
    g_hash_table_insert(scanner->greatest, indices, greatest);
    return greatest;
}

/* Products such as `y * w` are bounded term by term. */
static bool bound_polynomial(Model *model, Expr *index, const Site *site, Interval *bounds)
{
    Interval negated;
    bool adds_up;
    if (value_interval(model, index, site, bounds))
        return true;
    if (!polynomial_least(model, index, site, bounds, &adds_up) ||
        !polynomial_least(model, expr_unary(OP_NEGATE, index), site, &negated, &adds_up))
        return false;
    bounds->last = expr_unary(OP_NEGATE, negated.first);
    return true;
}

/* With no `out`, only says whether it could. */
static bool bound_subscript(const Scanner *scanner, const Access *access, int dimension, Expr *index,
                            GPtrArray *scanned)
{
    Model *model = scanner->model;
    Ring *ring = ring_new(model->ir);
    const Polynomial *sum = polynomial_of(ring, index);
    Expr *zero = expr_index(model->ir, 0), *below = zero, *above = zero;
    for (int i = 0; i < sum->count; i++) {
        const Term *term = &sum->terms[i];
        Array *indices = term->degree == 1 && term->coefficient > 0 && term->coefficient < UINT16_MAX
                             ? index_array(model, ring->leaves->pdata[term->leaves[0]])
                             : NULL;
        if (!indices)
            continue;
        list_add_once(scanned, indices);
        index = expr_subtract(index, polynomial_expr(polynomial_term(ring, *term)));
        if (!scanner->out)
            continue;
        Expr *factor = expr_index(model->ir, term->coefficient),
             *reach = expr_multiply(factor, greatest_in(scanner, indices));
        Expr *unknown = expr_binary(OP_EQUAL, greatest_in(scanner, indices), expr_index(model->ir, AE_UNKNOWN_INDEX));
        below = expr_add(below, expr_select(unknown, reach, zero));
        above = expr_add(above, reach);
    }
    Interval rest;
    if (!bound_polynomial(model, expr_collected(index), &access->site, &rest))
        return false;
    if (scanner->out)
        stretch_box(stmt_append(scanner->out, stmt_if(rest.nonempty, NULL, NULL))->body, access->array, dimension,
                    expr_subtract(rest.first, below), expr_add(rest.last, above));
    return true;
}

static bool bound_array(const Scanner *scanner, const Array *array, GPtrArray *scanned)
{
    FOR_EACH (Access, access, scanner->model->accesses) {
        Subscript subscripts[MAX_RANK];
        for (int d = 0, rank = access->array == array ? access_subscripts(access->expr, subscripts) : 0; d < rank; d++)
            if (!bound_subscript(scanner, access, d, subscripts[d].index, scanned))
                return false;
    }
    return true;
}

GPtrArray *arrays_to_scan_for(Model *model, const Array *array)
{
    GPtrArray *scanned = ir_list(model->ir);
    return bound_array(&(Scanner){model, NULL, NULL}, array, scanned) ? scanned : NULL;
}

void bound_by_scans(Model *model, const GPtrArray *arrays, Stmt *out)
{
    Scanner scanner = {model, ir_table(model->ir), out};
    FOR_EACH (Array, array, arrays) {
        empty_box(out, array);
        bound_array(&scanner, array, ir_list(model->ir));
        array->extent = EXTENT_BOUND;
        array->exists = false;
    }
}
