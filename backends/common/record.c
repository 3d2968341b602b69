/* Structs that carry variables from one generated function to another. */
#include "aecute/ir/walk.h"
#include "backends/common/printer_state.h"

Record *print_record(Printer *printer, const char *type, const GPtrArray *variables)
{
    Ir *ir = printer->ir;
    Record *record = IR_NEW(ir, Record, type, ir_list(ir), ir_list(ir));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    print_blank(printer);
    print_line(printer, "typedef struct {");
    FOR_EACH (Variable, variable, variables) {
        if (variable->constants)
            continue;
        const char *name = c_identifier(ir, variable->name);
        char *field = ir_format(ir, "ae_%s", name);
        if (!g_hash_table_add(taken, field))
            field = ir_format(ir, "ae%u_%s", record->fields->len, name);
        g_ptr_array_add(record->variables, variable);
        g_ptr_array_add(record->fields, field);
        print_line(printer, "    %s;", c_declaration(printer, c_type(printer, variable->type), field));
    }
    if (!record->fields->len)
        print_line(printer, "    char ae_unused;");
    print_line(printer, "} %s;", type);
    return record;
}

const char *record_field(const Record *record, const Variable *variable)
{
    guint index;
    return g_ptr_array_find(record->variables, variable, &index) ? record->fields->pdata[index] : NULL;
}

const char *c_record_value(Printer *printer, const Record *record)
{
    GString *text = g_string_new(record->fields->len ? "{" : "{0");
    for (guint i = 0; i < record->fields->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", c_name(printer, record->variables->pdata[i]));
    return ir_own_string(printer->ir, g_string_append_c(text, '}'));
}

static const char *field_text(const Printer *printer, const Record *record, const char *owner, guint index)
{
    return ir_format(printer->ir, "%s%s", owner, (char *)record->fields->pdata[index]);
}

void print_record_unpack(Printer *printer, const Record *record, const char *owner)
{
    for (guint i = 0; i < record->fields->len; i++)
        print_variable(printer, record->variables->pdata[i], field_text(printer, record, owner, i));
}

void print_record_load(Printer *printer, const Record *record, const char *owner)
{
    for (guint i = 0; i < record->fields->len; i++)
        print_line(printer, "%s = %s;", c_name_unread(printer, record->variables->pdata[i]),
                   field_text(printer, record, owner, i));
}

void print_record_store(Printer *printer, const Record *record, const char *owner)
{
    for (guint i = 0; i < record->fields->len; i++)
        print_line(printer, "%s = %s;", field_text(printer, record, owner, i),
                   c_name(printer, record->variables->pdata[i]));
}

void print_record_unpack_for(Printer *printer, const Record *record, const char *owner, const Stmt *user)
{
    const GPtrArray *mentioned = stmt_free_variables(printer->ir, user);
    for (guint i = 0; i < record->fields->len; i++)
        if (list_has(mentioned, record->variables->pdata[i]))
            print_variable(printer, record->variables->pdata[i], field_text(printer, record, owner, i));
}

void print_record_merge(Printer *printer, const Record *totals, const Reductions *reductions, const char *into,
                        const char *from)
{
    Record partials = *totals;
    partials.variables = reductions->partials;
    print_record_unpack(printer, totals, into);
    print_record_unpack(printer, &partials, from);
    print_stmt(printer, reductions->merge);
    print_record_store(printer, totals, into);
}
