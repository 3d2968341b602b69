/* A kernel's arrays: their choice, their declarations, and the code that fills them. */
#include "arrays.h"

static void roll_layout(Writer *w, Array *array)
{
    static const struct {
        int rank;
        Size sizes[MAX_DIMENSIONS];
    } shapes[] = {
        {1, {SIZE_M}},         {2, {SIZE_N, SIZE_M}}, {2, {SIZE_N, SIZE_M}}, {2, {SIZE_N, SIZE_M}},
        {2, {SIZE_N, SIZE_M}}, {2, {SIZE_N, SIZE_M}}, {2, {SIZE_M, SIZE_N}}, {2, {SIZE_N, SIZE_N}},
        {1, {SIZE_LENGTH}},    {1, {SIZE_LENGTH}},    {1, {SIZE_N}},         {3, {SIZE_K, SIZE_N, SIZE_M}},
    };
    static const Form forms[] = {FORM_VLA,     FORM_VLA,     FORM_VLA,    FORM_FLAT,   FORM_FLAT, FORM_FLAT,
                                 FORM_POINTER, FORM_STRUCTS, FORM_HANDLE, FORM_GLOBAL, FORM_TABLE};
    int shape = roll(w->dice, G_N_ELEMENTS(shapes));
    array->rank = shapes[shape].rank;
    memcpy(array->sizes, shapes[shape].sizes, sizeof array->sizes);
    array->form = ROLL_FROM(w->dice, forms);
    if ((array->form == FORM_TABLE && array->rank != 2) || (array->form == FORM_GLOBAL && array->rank > 2))
        array->form = FORM_FLAT;
    array->members = array->form == FORM_STRUCTS ? 1 + roll(w->dice, 3) : 1;
    array->type = roll_type(w);
}

void choose_arrays(Writer *w)
{
    w->array_count = 2 + roll(w->dice, MAX_ARRAYS - 1);
    enter_part(w->dice);
    for (int a = 0; a < w->array_count; a++) {
        Array *array = &w->arrays[a];
        enter_part(w->dice);
        if (a == 1 && one_in(w->dice, 2))
            *array = w->arrays[0];
        else
            roll_layout(w, array);
        leave_part(w->dice);
        array->name = array->form == FORM_GLOBAL ? text(w, "%c_%u", 'a' + a, w->number) : text(w, "%c", 'a' + a);
    }
    leave_part(w->dice);
}

static bool alike(const Array *a, const Array *b)
{
    return a->type == b->type && a->form == b->form && a->rank == b->rank && a->members == b->members &&
           memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0;
}

bool can_swap(const Writer *w)
{
    return alike(&w->arrays[0], &w->arrays[1]) && w->arrays[0].form != FORM_GLOBAL;
}

/* Arrays that can be swapped share their struct. */
static const Array *struct_owner(const Writer *w, const Array *array)
{
    return array == &w->arrays[1] && can_swap(w) ? &w->arrays[0] : array;
}

static const char *struct_name(Writer *w, const Array *array)
{
    return text(w, "struct %s_%u", struct_owner(w, array)->name, w->number);
}

static const char *brackets(Writer *w, const Array *array, int first)
{
    const char *result = "";
    for (int d = first; d < array->rank; d++)
        result = text(w, "%s[%s]", result, extent(w, array, d));
    return result;
}

static const char *element_count(Writer *w, const Array *array)
{
    const char *result = extent(w, array, 0);
    for (int d = 1; d < array->rank; d++)
        result = text(w, "%s * %s", result, extent(w, array, d));
    return result;
}

const char *pointer_declaration(Writer *w, const Array *array, const char *name)
{
    if (array->form == FORM_STRUCTS || array->form == FORM_HANDLE)
        return text(w, "%s *%s", struct_name(w, array), name);
    if (array->form == FORM_VLA && array->rank > 1)
        return text(w, "%s (*%s)%s", array->type->name, name, brackets(w, array, 1));
    return text(w, "%s %s%s", array->type->name, array->form == FORM_TABLE ? "**" : "*", name);
}

const char *file_declaration(Writer *w, const Array *array)
{
    const char *type = array->type->name;
    if (array->form == FORM_GLOBAL)
        return text(w, "static %s %s%s;\n", type, array->name, brackets(w, array, 0));
    if (struct_owner(w, array) != array)
        return "";
    if (array->form == FORM_STRUCTS)
        return text(w, "%s { %s %.*s; };\n", struct_name(w, array), type, 3 * array->members - 2, "x, y, z");
    if (array->form == FORM_HANDLE)
        return text(w, "%s { int pitch; %s *data; };\n", struct_name(w, array), type);
    return "";
}

const char *parameter_declaration(Writer *w, const Array *array)
{
    if (array->form == FORM_VLA)
        return text(w, "%s %s%s", array->type->name, array->name, brackets(w, array, 0));
    return pointer_declaration(w, array, array->name);
}

const char *shape_annotation(Writer *w, const Array *array)
{
    if (array->form == FORM_VLA || array->form == FORM_GLOBAL)
        return "";
    if (array->form == FORM_TABLE)
        return text(w, " AE_SHAPE(%s, %s, %s)", array->name, extent(w, array, 0), extent(w, array, 1));
    return text(w, " AE_SHAPE(%s%s, %s)", array->name, array->form == FORM_HANDLE ? "->data" : "",
                element_count(w, array));
}

const char *input_expression(Writer *w, const Array *array, bool compared)
{
    static const char *const contents[] = {[KIND_REAL] = "REALS",    [KIND_WORD] = "BITS",     [KIND_NARROW] = "BITS",
                                           [KIND_BOOLEAN] = "FLAGS", [KIND_BOUNDED] = "SMALL", [KIND_TOTAL] = "SMALL"};
    const char *type = array->type->name, *last = extent(w, array, array->rank - 1);
    const char *data =
        text(w, "input(%s, %s, sizeof(%s), %d * %s, %d)", array->form == FORM_GLOBAL ? array->name : "NULL",
             contents[array->type->kind], type, array->members, element_count(w, array), compared);
    if (array->form == FORM_TABLE)
        return text(w, "rows_of(%s, %s, %s * sizeof(%s))", data, extent(w, array, 0), last, type);
    if (array->form == FORM_HANDLE)
        return text(w, "&(%s){%s, %s}", struct_name(w, array), last, data);
    return data;
}
