/* Lowers the regions of AE_READS, AE_WRITES, AE_REDUCE and AE_SHAPE to accesses whose subscripts hold spans. */
#include "frontend/lowering.h"

Expr *span_between(Expr *first, Expr *last)
{
    return expr_node((Expr){EXPR_SPAN, first->type, .count = 2, .operands = (Expr *[]){first, last}});
}

Expr *span_of_all(Ir *ir)
{
    return expr_node((Expr){.kind = EXPR_SPAN, .type = type_index(ir)});
}

static Expr *span_below(Expr *extent)
{
    return span_between(expr_index(extent->type->ir, 0), expr_plus(extent, -1));
}

/* One access for each scalar member, with every subscript that is left covered whole. */
static void add_scalars(Lowering *l, Location location, Stmt *annotation)
{
    const CType *type = location.type;
    if (!within_limit(l, location.source, (int)annotation->arguments->len, MAX_NESTING, "members in a region"))
        return;
    if (location.width) {
        for (int byte = 0; byte < bit_field_bytes(location); byte++)
            add_scalars(l, bit_field_byte(location, byte), annotation);
    } else if (type->kind == C_ARRAY) {
        Expr *extent = array_extent(l, type, location.source);
        bool is_bounded = annotation->annotation == ANNOTATION_SHAPE && !expr_is_integer(extent, 0);
        add_scalars(l, location_element(l, location, is_bounded ? span_below(extent) : span_of_all(l->ir)), annotation);
    } else if (type->kind == C_RECORD) {
        FOR_EACH (Field, field, c_type_fields(type))
            add_scalars(l, location_member(l, location, field), annotation);
    } else {
        g_ptr_array_add(annotation->arguments, load(l, location));
    }
}

static bool points_to_data(const CType *type)
{
    return type->kind == C_POINTER && type->inner->kind != C_VOID && type->inner->kind != C_FUNCTION &&
           (type->inner->bytes || type->inner->is_variable);
}

static Location whole_array_behind(Lowering *l, Expr *pointer, const CType *type, const Node *region)
{
    Location all = location_behind(l, pointer, type->inner, span_of_all(l->ir), region);
    all.place.subscripts[0].extent = parameter_extent(l, region);
    return all;
}

void lower_region(Lowering *l, const Node *region, Stmt *annotation)
{
    if (!is_lvalue(region) && !points_to_data(region->type)) {
        refuse(l, region, "%s takes regions, which are written as accesses, such as a[AE_SPAN(i - 1, i + 1)]",
               annotation_name(annotation->annotation));
        return;
    }
    bool outer = l->in_region;
    l->in_region = true;
    Location location = points_to_data(region->type)
                            ? whole_array_behind(l, lower_value(l, region), region->type, region)
                            : lower_location(l, region);
    while (points_to_data(c_type_innermost(location.type)) && !l->abandoned) {
        location = location.type->kind == C_ARRAY
                       ? location_element(l, location, span_of_all(l->ir))
                       : location_behind(l, load(l, location), location.type->inner, span_of_all(l->ir), region);
    }
    l->in_region = outer;
    /* A scalar that no pointer can reach is not memory. */
    if (!location.variable || annotation->annotation == ANNOTATION_REDUCE)
        add_scalars(l, location, annotation);
}

void lower_shape(Lowering *l, const Node *call, Stmt *annotation)
{
    const Node *array = node_strip(call->children[2]);
    if (call->count < 4 || (!points_to_data(array->type) && array->type->kind != C_ARRAY)) {
        refuse(l, array, "AE_SHAPE takes a pointer to data and then its extents, as in AE_SHAPE(p, rows, columns)");
        return;
    }
    if (!within_limit(l, call, call->count - 3, MAX_DIMENSIONS, "subscripts in one access"))
        return;
    Location location = array->type->kind == C_ARRAY
                            ? lower_location(l, array)
                            : (Location){.type = array->type, .variable = lower_value(l, array), .source = array};
    for (int next = 3; next < call->count;) {
        const CType *element = location.type->inner;
        Expr *index = span_below(expr_as_index(lower_integer_argument(l, call->children[next++], call)));
        /* A flat array takes all the extents that are left. */
        while (next < call->count && element->kind != C_ARRAY && !points_to_data(element)) {
            Expr *extent = expr_as_index(lower_integer_argument(l, call->children[next++], call));
            index = expr_add(expr_multiply(index, extent), span_below(extent));
        }
        if (location.type->kind == C_ARRAY) {
            location = location_element(l, location, index);
            continue;
        }
        if (!location.variable)
            add_scalars(l, location, annotation); /* the table of row pointers */
        location = location_behind(l, load(l, location), element, index, array);
    }
    add_scalars(l, location, annotation);
}
