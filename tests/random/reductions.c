/* Scalars that outlive an iteration: sums, extremes with their places, and last assignments. Each statement has scalars
 * of its own, which nothing else reads before the nest ends. */
#include "writer.h"

static const char *new_result(Writer *w, const char *stem, const Type *type, const char *initial)
{
    Scalar result = {fresh_name(w, stem), type, .assignable = false, .used = true};
    declare_ahead(w, type->name, result.name, initial);
    g_array_append_val(w->nest->results, result);
    return result.name;
}

static void write_fold(Writer *w, const Type *type)
{
    if (type->kind == KIND_BOUNDED)
        type = type_named("int32_t");
    const char *name = new_result(w, "fold", type, "1"), *update = assignment(w, type, true);
    line(w, "%s%s;", name, update);
    if (type->kind == KIND_REAL || type->kind == KIND_BOOLEAN)
        w->nest->carries = true;
    else if (g_str_has_prefix(update, " +="))
        g_ptr_array_add(w->nest->sums, (void *)name);
}

static void write_extreme(Writer *w, const Type *type)
{
    static const char *const comparisons[] = {">", "<", ">=", "<="};
    const char *comparison = ROLL_FROM(w->dice, comparisons);
    const char *best = new_result(w, "best", type, one_in(w->dice, 2) ? "1" : "0"), *value = fresh_name(w, "v");
    line(w, "%s %s%s;", type->name, value, assignment(w, type, false));
    int style = roll(w->dice, 6);
    if (style == 1) {
        line(w, "%s = %s %s %s ? %s : %s;", best, value, comparison, best, value, best);
    } else if (style == 2) {
        /* Here a NaN replaces the running value, and is replaced in turn. */
        line(w, "%s = %s %s %s ? %s : %s;", best, best, comparison, value, best, value);
        w->nest->carries |= type->kind == KIND_REAL;
    } else if (style == 3 && type->kind == KIND_REAL) {
        const char *suffix = g_str_equal(type->name, "float") ? "f" : "";
        line(w, "%s = fm%s%s(%s, fabs%s(%s));", best, *comparison == '>' ? "ax" : "in", suffix, best, suffix, value);
    } else {
        line(w, "if (%s %s %s) {", value, comparison, best);
        line(w, "    %s = %s;", best, value);
        for (int i = 0; style > 0 && i < w->counter_count; i++)
            line(w, "    %s = (int)%s;", new_result(w, "where", type_named("int"), "-1"), w->counters[i].name);
        line(w, "}");
    }
}

void write_reduction(Writer *w)
{
    const Type *type = roll_type(w);
    int choice = roll(w->dice, 6);
    if (choice < 2) {
        write_fold(w, type);
    } else if (choice < 5) {
        write_extreme(w, type);
    } else {
        const char *name = new_result(w, "last", type, "1");
        line(w, "if (%s)", condition(w, 1));
        line(w, "    %s%s;", name, assignment(w, type, false));
    }
}
