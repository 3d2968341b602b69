/* The printer's text: lines, indentation and braces. */
#include "backends/common/printer_state.h"

#include <string.h>

enum { INDENT = 4 };

static void release_text(void *text)
{
    g_string_free(text, true);
}

static GHashTable *string_table(Ir *ir)
{
    return ir_own_table(ir, g_hash_table_new(g_str_hash, g_str_equal));
}

Printer *printer_new(Ir *ir)
{
    return IR_NEW(ir, Printer, .ir = ir, .text = ir_own(ir, g_string_new(NULL), release_text), .bindings = ir_list(ir),
                  .bound = ir_table(ir), .taken = string_table(ir), .suffixes = string_table(ir),
                  .tables = ir_table(ir));
}

Ir *printer_ir(const Printer *printer)
{
    return printer->ir;
}

const char *printer_text(const Printer *printer)
{
    return printer->text->str;
}

size_t printer_length(const Printer *printer)
{
    return printer->text->len;
}

const char *printer_cut(Printer *printer, size_t start)
{
    const char *text = ir_format(printer->ir, "%s", printer->text->str + start);
    g_string_truncate(printer->text, start);
    printer->definition_start = start;
    return text;
}

PrinterHooks printer_set_hooks(Printer *printer, PrinterHooks hooks)
{
    PrinterHooks previous = printer->hooks;
    printer->hooks = hooks;
    return previous;
}

/* Declares `text` as the result of a function's format and arguments. */
#define FORMATTED(text, format)                                  \
    va_list arguments;                                           \
    va_start(arguments, format);                                 \
    g_autofree char *text = g_strdup_vprintf(format, arguments); \
    va_end(arguments)

void print_line(Printer *printer, const char *format, ...)
{
    FORMATTED(line, format);
    g_string_append_printf(printer->text, "%*s%s\n", line[0] == '#' ? 0 : INDENT * printer->depth, "", line);
}

const char *c_comment(Ir *ir, const char *text)
{
    GString *comment = g_string_new("/* ");
    for (const char *next = text; *next; next++) {
        g_string_append_c(comment, g_ascii_iscntrl(*next) ? ' ' : *next);
        if (g_str_has_prefix(next, "*/") || g_str_has_prefix(next, "/*") || g_str_has_prefix(next, "??"))
            g_string_append_c(comment, ' ');
    }
    return ir_own_string(ir, g_string_append(comment, " */"));
}

void print_comment(Printer *printer, const char *format, ...)
{
    FORMATTED(text, format);
    print_line(printer, "%s", c_comment(printer->ir, text));
}

void print_blank(Printer *printer)
{
    g_string_append_c(printer->text, '\n');
    if (!printer->depth)
        printer->definition_start = printer->text->len;
}

void print_open_block(Printer *printer)
{
    print_line(printer, "{");
    printer->depth++;
}

/* Names given at file scope are the parameters of the function that follows. */
static void adopt_new_names(Printer *printer)
{
    for (guint i = printer->bindings->len; i-- > 0;) {
        Binding *binding = printer->bindings->pdata[i];
        if (binding->depth)
            break;
        binding->depth = 1;
    }
}

void print_open(Printer *printer, const char *format, ...)
{
    FORMATTED(head, format);
    if (printer->depth) {
        print_line(printer, "%s {", head);
        printer->depth++;
    } else {
        print_line(printer, "%s", head);
        adopt_new_names(printer);
        print_open_block(printer);
    }
}

void print_reopen(Printer *printer, const char *format, ...)
{
    FORMATTED(head, format);
    printer_end_scope(printer);
    print_line(printer, "} %s {", head);
    printer->depth++;
}

void print_close(Printer *printer)
{
    printer_end_scope(printer);
    print_line(printer, "}");
}
