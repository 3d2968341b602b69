/* Bounds `x[col[k]]` by one quick pass over `col`, which saves running the inspector at every launch. */
#include "aecute/ir/walk.h"
#include "aecute/model/bounds.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/draft.h"

/* What ae_greatest_index gives at most, and then the values are not known. */
#define UNKNOWN_INDEX (INT64_C(1) << 40)

typedef struct {
    Model *model;
    GHashTable *greatest; /* from each Array that is scanned to the result */
    Stmt *out;
} Scanner;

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
    Expr *arguments[] = {indices->base,
                         expr_index(ir, indices->offset),
                         indices->strides[0],
                         expr_variable(indices->first[0]),
                         expr_variable(indices->last[0]),
                         expr_index(ir, indices->element->bytes)};
    greatest = stmt_let(scanner->out, ir_format(ir, "%s_greatest", indices->name),
                        expr_call(type_index(ir), "ae_greatest_index", G_N_ELEMENTS(arguments), arguments));
    g_hash_table_insert(scanner->greatest, indices, greatest);
    return greatest;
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
        Expr *unknown = expr_binary(OP_EQUAL, greatest_in(scanner, indices), expr_index(model->ir, UNKNOWN_INDEX));
        below = expr_add(below, expr_select(unknown, reach, zero));
        above = expr_add(above, reach);
    }
    Interval rest;
    if (!value_interval(model, expr_collected(index), &access->site, &rest))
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
    bool is_plain = array->base && array->element->kind != TYPE_POINTER;
    return is_plain && bound_array(&(Scanner){model, NULL, NULL}, array, scanned) && scanned->len ? scanned : NULL;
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
