/* The loads and stores of a recurrence's cell: which the host makes, and which are look-ups in a table on the PE. */
#include "backends/fabric/wavefront_flatten.h"

#include "aecute/ir/walk.h"
#include "aecute/plan/regions.h"

static bool is_exact(const Flattener *flattener, const Array *array)
{
    const GPtrArray *inspected = flattener->wavefront->stage->inspected;
    return !array->table && (array->extent == EXTENT_EXACT || (inspected && list_has(inspected, array)));
}

static bool box_exists(const Flattener *flattener, const Array *array)
{
    return (array->exists && !array->table) || (array->rank == 1 && is_exact(flattener, array));
}

static bool has_one_access(const Flattener *flattener, const Array *array)
{
    const Version *only = flattener->wavefront->stage->versions->pdata[0];
    const Expr *first = NULL;
    FOR_EACH_EXPR (expr, only->tile) {
        if (expr->kind != EXPR_ACCESS || expr->layout->array != array)
            continue;
        if (first && !expr_equal(first, expr))
            return false;
        first = expr;
    }
    return true;
}

/* Every row meets every column, so a matrix that has a subscript for each is used at all four corners of its box. */
static bool uses_corners(const Flattener *flattener, const Array *array, const Expr *guard, Expr *const *indices)
{
    if (array->rank != 2 || !is_true(guard) || !is_exact(flattener, array))
        return false;
    unsigned first = dependences_of(flattener->wavefront, indices[0]),
             second = dependences_of(flattener->wavefront, indices[1]);
    return !(first & second & ON_POSITION) && !((first | second) & ON_PE) && has_one_access(flattener, array);
}

/* A look-up: the PEs hold the array, because data decides each subscript that varies, and not by row or column alone.
 */
static bool is_look_up(const Flattener *flattener, const Expr *guard, const Expr *access, Expr *const *indices)
{
    const Array *array = access->layout->array;
    unsigned depends = dependences_of(flattener->wavefront, access);
    bool may_be = (depends & ON_PE) || (depends & ON_POSITION) == ON_POSITION;
    for (int d = 0; d < array->rank && !(depends & ON_PE); d++) {
        unsigned of_index = dependences_of(flattener->wavefront, indices[d]);
        may_be &= !of_index || (of_index & ON_MEMORY);
    }
    return may_be && !array->written &&
           (box_exists(flattener, array) || uses_corners(flattener, array, guard, indices));
}

static Expr *table_pointer(Flattener *flattener, const Array *array)
{
    Expr *pointer = g_hash_table_lookup(flattener->tables, array);
    if (pointer)
        return pointer;
    Field *field = add_field(flattener->wavefront, FIELD_TABLE, array->element, array->name);
    field->table = array;
    field->value = add_value(flattener->wavefront, field->pointer, NULL, ON_TABLE);
    field->value->field = field;
    g_hash_table_insert(flattener->tables, (void *)array, pointer = expr_variable(field->pointer));
    return pointer;
}

static bool is_for_host(const Flattener *flattener, const Expr *expr)
{
    unsigned depends = dependences_of(flattener->wavefront, expr);
    return !(depends & ON_PE) && (depends & ON_POSITION) != ON_POSITION;
}

/* The host works out the parts of a subscript that belong to a row or to a column, as in `table[24 * a[i] + b[j]]`. */
static void fetch_terms(const Flattener *flattener, const Expr *index)
{
    FOR_EACH_PART (part, index) {
        Value *value = value_of(flattener->wavefront, part);
        if (!value || !value->operation || !(value->depends & ON_MEMORY))
            continue;
        if (is_for_host(flattener, part))
            value->is_fetched = true;
        else if (expr_is_binary(value->operation, OP_ADD))
            fetch_terms(flattener, value->operation);
    }
}

static Expr *table_offset(Flattener *flattener, const Array *array, Expr *index, Expr *pitch)
{
    Expr *offset = atom_binary(flattener, OP_MULTIPLY, index, pitch);
    if (!is_for_host(flattener, offset))
        return offset;
    Value *part = value_for(flattener, expr_convert(type_integer(flattener->ir, 2, false), offset));
    part->is_fetched = true;
    part->variable->name = ir_format(flattener->ir, "%s_offset", array->name);
    return expr_as_index(expr_variable(part->variable));
}

/* Where the source does not always look, the subscripts are clamped to the box. */
static Expr *look_up(Flattener *flattener, const Array *array, const Expr *guard, Expr *const *indices)
{
    Expr *pitch = expr_index(flattener->ir, 1), *position = expr_index(flattener->ir, 0);
    for (int d = array->rank; d-- > 0;) {
        Expr *first = expr_variable(array->first[d]), *last = expr_variable(array->last[d]), *index = indices[d];
        if (!is_for_host(flattener, index))
            fetch_terms(flattener, index);
        if (!is_true(guard))
            index = atom_binary(flattener, OP_MAX, atom_binary(flattener, OP_MIN, index, last), first);
        Expr *offset = table_offset(flattener, array, atom_binary(flattener, OP_SUBTRACT, index, first), pitch);
        position = atom_binary(flattener, OP_ADD, position, offset);
        Expr *length = atom_of(flattener, expr_plus(atom_binary(flattener, OP_SUBTRACT, last, first), 1));
        pitch = atom_binary(flattener, OP_MULTIPLY, pitch, length);
    }
    return atom_of(flattener, expr_element(array->element, table_pointer(flattener, array), position));
}

/* Where the array's box exists, that is the better guard for a load: it varies no more than the subscripts do. */
static Expr *fetch(Flattener *flattener, Expr *guard, Expr *access, Expr *const *indices)
{
    const Array *array = access->layout->array;
    if (!is_true(guard) && box_exists(flattener, array)) {
        guard = expr_bool(flattener->ir, true);
        for (int d = 0; d < array->rank; d++)
            guard = expr_and(guard, expr_and(expr_binary(OP_GREATER_EQUAL, indices[d], expr_variable(array->first[d])),
                                             expr_binary(OP_LESS_EQUAL, indices[d], expr_variable(array->last[d]))));
    }
    Value *load = value_for(flattener, expr_select(guard, access, zero_of(access->type)));
    load->is_fetched = true;
    load->depends |= ON_MEMORY | (array->written ? ON_WRITTEN_MEMORY : 0);
    load->variable->name = array->name;
    flattener->failed |= (load->depends & ON_PE) != 0;
    return expr_variable(load->variable);
}

Expr *after_stores(Flattener *flattener, const Expr *access, Expr *loaded)
{
    FOR_EACH (Store, store, flattener->wavefront->stores) {
        if (store->access->layout->array != access->layout->array)
            continue;
        Expr *indices[MAX_RANK], *stored_at[MAX_RANK], *same = store->guard;
        access_indices(access, indices);
        access_indices(store->access, stored_at);
        for (int d = 0; d < access->layout->array->rank; d++)
            if (!expr_equal(indices[d], stored_at[d]))
                same = atom_binary(flattener, OP_AND, same, atom_binary(flattener, OP_EQUAL, indices[d], stored_at[d]));
        loaded = atom_select(flattener, same, store->value, loaded);
    }
    return loaded;
}

static Expr *load_constant(Flattener *flattener, Expr *guard, const Expr *access)
{
    Place place = place_of(access);
    flattener->failed |= place.base->kind != EXPR_VARIABLE || !place.base->variable->constants;
    for (int d = 0; d < place.rank; d++)
        if (place.subscripts[d].index->kind != EXPR_INTEGER)
            place.subscripts[d].index =
                atom_select(flattener, guard, place.subscripts[d].index, expr_index(flattener->ir, 0));
    Value *load = value_for(flattener, expr_access(access->type, &place));
    load->depends |= ON_MEMORY;
    return expr_variable(load->variable);
}

Expr *flatten_load(Flattener *flattener, Expr *guard, Expr *access)
{
    const Array *array = access->layout->array;
    if (!array || array->local)
        return load_constant(flattener, guard, access);
    Expr *indices[MAX_RANK];
    access_indices(access, indices);
    flattener->failed |= array->summed;
    return is_look_up(flattener, guard, access, indices) ? look_up(flattener, array, guard, indices)
                                                         : fetch(flattener, guard, access, indices);
}

/* The host works the address out after the pass. Stores in a row to one place are one. */
void flatten_store(Flattener *flattener, Expr *guard, Expr *access, Expr *value)
{
    const Array *array = access->layout->array;
    flattener->failed |= !array || array->local || array->summed ||
                         (dependences_of(flattener->wavefront, access) & (ON_PE | ON_WRITTEN_MEMORY));
    if (flattener->failed)
        return;
    Store *last = NULL;
    FOR_EACH (Store, earlier, flattener->wavefront->stores)
        last = earlier->access->layout->array == array ? earlier : last;
    if (last && expr_equal(last->access, access)) {
        last->value = atom_select(flattener, guard, value, last->value);
        last->guard = atom_binary(flattener, OP_OR, last->guard, guard);
    } else {
        g_ptr_array_add(flattener->wavefront->stores, IR_NEW(flattener->ir, Store, guard, access, .value = value));
    }
}
