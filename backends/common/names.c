/* The C names and declarations of variables. A name is the user's wherever it can be, and never hides another. */
#include "backends/common/printer_state.h"

#include <string.h>

/* Those of every C standard and of GNU C, and the macros in lower case that compilers predefine. */
static bool is_keyword(const char *name)
{
    static const char keywords[] =
        " alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern"
        " false float for goto i386 if inline int linux long mips nullptr powerpc register restrict return short"
        " signed sizeof sparc static static_assert struct switch thread_local true typedef typeof typeof_unqual union"
        " unix unsigned void volatile while ";
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(keywords, word);
}

static bool has_reserved_prefix(const char *name)
{
    if (name[0] == '_')
        return name[1] == '_' || g_ascii_isupper(name[1]);
    return g_ascii_strncasecmp(name, "ae", 2) == 0 && (name[2] == '_' || g_ascii_isupper(name[2]));
}

const char *c_identifier(Ir *ir, const char *hint)
{
    GString *name = g_string_new(NULL);
    for (const char *next = hint; next && *next; next++) {
        if (g_ascii_isalnum(*next) || *next == '_' || *next & 0x80)
            g_string_append_c(name, *next);
        else if (name->len && next[1] && name->str[name->len - 1] != '_')
            g_string_append_c(name, '_');
    }
    if (!name->len || g_ascii_isdigit(name->str[0]))
        g_string_prepend_c(name, 'v');
    return ir_own_string(ir, name);
}

static bool is_available(const Printer *printer, const char *name)
{
    return !g_hash_table_contains(printer->taken, name) && !is_keyword(name) &&
           !(printer->hooks.reserves && printer->hooks.reserves(name));
}

static const char *new_name(Printer *printer, const char *hint)
{
    const char *stem = c_identifier(printer->ir, hint);
    if (has_reserved_prefix(stem))
        stem = ir_format(printer->ir, "user_%s", stem);
    if (is_available(printer, stem)) {
        g_hash_table_remove(printer->suffixes, stem);
        return stem;
    }
    /* Starting where the last search ended keeps the cost linear when thousands of variables share a name. */
    int suffix = MAX(2, GPOINTER_TO_INT(g_hash_table_lookup(printer->suffixes, stem)));
    const char *name;
    do
        name = ir_format(printer->ir, "%s_%d", stem, suffix++);
    while (!is_available(printer, name));
    g_hash_table_insert(printer->suffixes, (char *)stem, GINT_TO_POINTER(suffix));
    return name;
}

static Binding *binding_of(Printer *printer, const Variable *variable)
{
    Binding *binding = g_hash_table_lookup(printer->bound, variable);
    if (binding)
        return binding;
    binding = IR_NEW(printer->ir, Binding, variable, new_name(printer, variable->name), printer->depth, false);
    g_ptr_array_add(printer->bindings, binding);
    g_hash_table_insert(printer->bound, (Variable *)variable, binding);
    g_hash_table_add(printer->taken, (char *)binding->name);
    return binding;
}

void printer_end_scope(Printer *printer)
{
    GPtrArray *bindings = printer->bindings;
    while (bindings->len && ((Binding *)bindings->pdata[bindings->len - 1])->depth >= printer->depth) {
        Binding *binding = g_ptr_array_steal_index(bindings, bindings->len - 1);
        if (!binding->read)
            print_line(printer, "(void)%s;", binding->name);
        g_hash_table_remove(printer->bound, binding->variable);
        g_hash_table_remove(printer->taken, binding->name);
        g_hash_table_remove(printer->suffixes, binding->variable->name ? binding->variable->name : "");
    }
    printer->depth--;
}

/* Defines the table, the first time, before the definition that is being printed. */
static const char *table_name(Printer *printer, const Variable *variable)
{
    enum { VALUES_IN_A_LINE = 8 };
    char *name = g_hash_table_lookup(printer->tables, variable->constants);
    if (name)
        return name;
    name = ir_format(printer->ir, "ae_table%u_%s", g_hash_table_size(printer->tables) + 1,
                     c_identifier(printer->ir, variable->name));
    g_hash_table_insert(printer->tables, variable->constants, name);

    g_autoptr(GString) table = g_string_new(NULL);
    g_string_printf(table, "static %s const %s[] = {", c_type(printer, variable->element), name);
    for (guint i = 0; i < variable->constants->len; i++)
        g_string_append_printf(table, "%s%s,", i % VALUES_IN_A_LINE ? " " : "\n    ",
                               c_plain_expr(printer, variable->constants->pdata[i]));
    g_string_append(table, "\n};\n\n");
    g_string_insert(printer->text, (gssize)printer->definition_start, table->str);
    printer->definition_start += table->len;
    return name;
}

const char *c_name_unread(Printer *printer, const Variable *variable)
{
    return variable->constants ? table_name(printer, variable) : binding_of(printer, variable)->name;
}

const char *c_name(Printer *printer, const Variable *variable)
{
    if (!variable->constants)
        binding_of(printer, variable)->read = true;
    return c_name_unread(printer, variable);
}

const char *c_type(Printer *printer, const Type *type)
{
    const char *hooked = printer->hooks.type ? printer->hooks.type(printer, type, printer->hooks.context) : NULL;
    if (hooked)
        return hooked;
    if (type->kind == TYPE_INTEGER && type->bytes == 16)
        return type->is_signed ? "__int128_t" : "__uint128_t"; /* unlike __int128, silent under -pedantic */
    return type->spelling;
}

const char *c_declaration(const Printer *printer, const char *type, const char *name)
{
    return ir_format(printer->ir, "%s%s%s", type, g_str_has_suffix(type, "*") ? "" : " ", name);
}

const char *c_declarator(Printer *printer, const Variable *variable)
{
    const char *name = c_name_unread(printer, variable);
    if (printer->hooks.variable_type)
        return c_declaration(printer, printer->hooks.variable_type(printer, variable, printer->hooks.context), name);
    if (variable->element && !variable->type->lane)
        return c_declaration(printer, c_type(printer, variable->element), ir_format(printer->ir, "*%s", name));
    return c_declaration(printer, c_type(printer, variable->type), name);
}

void print_variable(Printer *printer, const Variable *variable, const char *value)
{
    print_line(printer, "%s = %s;", c_declarator(printer, variable), value);
}
