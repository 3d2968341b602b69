/* Text, names, types and scopes for the files that write a kernel. */
#include "writer.h"
#include "kernel.h"

static const Type types[] = {
    {"float", KIND_REAL, 0},       {"double", KIND_REAL, 0},    {"int", KIND_BOUNDED, 20},
    {"uint32_t", KIND_WORD, 32},   {"uint8_t", KIND_NARROW, 8}, {"int16_t", KIND_NARROW, 15},
    {"int32_t", KIND_TOTAL, 31},   {"uint64_t", KIND_WORD, 64}, {"int8_t", KIND_NARROW, 7},
    {"uint16_t", KIND_NARROW, 16}, {"int64_t", KIND_TOTAL, 63}, {"_Bool", KIND_BOOLEAN, 1},
};

const char *text(Writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *formatted = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(w->strings, formatted);
}

const char *plus(Writer *w, const char *expression, int offset)
{
    return offset ? text(w, "%s %c %d", expression, offset < 0 ? '-' : '+', ABS(offset)) : expression;
}

const char *fresh_name(Writer *w, const char *stem)
{
    return text(w, "%s%d", stem, ++w->last_name);
}

void line(Writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(w->text, "%*s", 4 * w->indent, "");
    g_string_append_vprintf(w->text, format, arguments);
    va_end(arguments);
    g_string_append(w->text, w->refused ? " " REFUSED_MARK "\n" : "\n");
    w->refused = false;
}

const Type *roll_type(Writer *w)
{
    enum { COMMON_TYPES = 5 };
    if (w->theme && !one_in(w->dice, 3))
        return w->theme;
    int choices = one_in(w->dice, 2) ? (int)G_N_ELEMENTS(types) : COMMON_TYPES;
    return &types[roll(w->dice, choices)];
}

const Type *type_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(types[i].name, name))
            return &types[i];
    g_assert_not_reached();
}

const char *size_name(Size size)
{
    static const char *const names[] = {"n", "m", "k", "length"};
    return names[size];
}

int largest(Size size)
{
    static const int values[] = {LARGEST_N, LARGEST_M, LARGEST_K, 2 * (LARGEST_N + LARGEST_M + LARGEST_K + MARGIN)};
    return values[size];
}

void add_scalar(Writer *w, const char *name, const Type *type, bool assignable)
{
    g_assert(w->scalar_count < MAX_SCALARS);
    w->scalars[w->scalar_count++] = (Scalar){name, type, assignable, false};
}

void drop_scalars(Writer *w, int first)
{
    for (int i = first; i < w->scalar_count; i++)
        if (!w->scalars[i].used)
            line(w, "(void)%s;", w->scalars[i].name);
    w->scalar_count = first;
}

void declare_ahead(Writer *w, const char *type, const char *name, const char *initial)
{
    if (!initial) {
        g_string_append_printf(w->declarations, "    %s %s;\n", type, name);
        return;
    }
    g_string_append_printf(w->declarations, "    %s %s = %s;\n", type, name, initial);
    g_string_append_printf(w->results, "    show(\"%s\", %s);\n", name, name);
}
