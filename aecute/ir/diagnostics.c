/* Errors in the user's file, printed with their line and a caret. */
#include "aecute/ir/diagnostics.h"

#include <string.h>

typedef struct {
    Position at;
    const char *text;
    GPtrArray *notes;
} Message;

struct Diagnostics {
    Ir *ir;
    GPtrArray *errors;
    Message *latest;
    GHashTable *seen;  /* interned texts of the errors */
    GHashTable *lines; /* interned file name -> GPtrArray of its lines */
};

Diagnostics *diagnostics_new(Ir *ir)
{
    return IR_NEW(ir, Diagnostics, .ir = ir, .errors = ir_list(ir), .seen = ir_table(ir), .lines = ir_table(ir));
}

G_GNUC_PRINTF(3, 0) static Message *new_message(Ir *ir, Position at, const char *format, va_list arguments)
{
    return IR_NEW(ir, Message, at, ir_own(ir, g_strdup_vprintf(format, arguments), g_free), ir_list(ir));
}

void diagnostics_error(Diagnostics *diagnostics, Position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Message *error = diagnostics->latest = new_message(diagnostics->ir, at, format, arguments);
    va_end(arguments);
    const char *key = g_intern_string(ir_format(diagnostics->ir, "%d:%d:%s", at.line, at.column, error->text));
    if (g_hash_table_add(diagnostics->seen, (void *)key))
        g_ptr_array_add(diagnostics->errors, error);
}

void diagnostics_note(Diagnostics *diagnostics, Position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(diagnostics->latest->notes, new_message(diagnostics->ir, at, format, arguments));
    va_end(arguments);
}

int diagnostics_count(const Diagnostics *diagnostics)
{
    return (int)diagnostics->errors->len;
}

static const char *source_line(const Diagnostics *diagnostics, Position at)
{
    const char *file = g_intern_string(at.file);
    GPtrArray *lines = g_hash_table_lookup(diagnostics->lines, file);
    if (!lines) {
        lines = ir_list(diagnostics->ir);
        g_hash_table_insert(diagnostics->lines, (void *)file, lines);
        char *text = NULL;
        g_file_get_contents(file, &text, NULL, NULL);
        for (char *line = ir_own(diagnostics->ir, text, g_free); line;) {
            char *end = strchr(line, '\n');
            line[strcspn(line, "\r\n")] = '\0';
            g_ptr_array_add(lines, line);
            line = end ? end + 1 : NULL;
        }
    }
    return at.line >= 1 && (guint)at.line <= lines->len ? lines->pdata[at.line - 1] : NULL;
}

static void print_message(const Diagnostics *diagnostics, const Message *message, const char *severity, FILE *stream)
{
    Position at = message->at;
    if (!at.file) {
        fprintf(stream, "%s: %s\n", severity, message->text);
        return;
    }
    fprintf(stream, "%s:%d:%d: %s: %s\n", at.file, at.line, at.column, severity, message->text);
    const char *line = source_line(diagnostics, at);
    if (!line)
        return;
    int start = g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0;
    fprintf(stream, "%5d | %s\n      | ", at.line, line + start);
    for (int i = start; i < at.column - 1 && line[i]; i++) {
        bool continues_character = (line[i] & 0xc0) == 0x80;
        if (!continues_character)
            fputc(line[i] == '\t' ? '\t' : ' ', stream);
    }
    fputs("^\n", stream);
}

/* What has no position, such as clang's word that it gave up, comes last. */
static int compare_positions(const void *left, const void *right)
{
    Position a = (*(Message *const *)left)->at, b = (*(Message *const *)right)->at;
    if (!a.file || !b.file)
        return !a.file - !b.file;
    int files = g_strcmp0(a.file, b.file);
    if (files)
        return files;
    return a.line != b.line ? a.line - b.line : a.column - b.column;
}

void diagnostics_print(const Diagnostics *diagnostics, FILE *stream)
{
    g_ptr_array_sort(diagnostics->errors, compare_positions);
    FOR_EACH (Message, error, diagnostics->errors) {
        print_message(diagnostics, error, "error", stream);
        FOR_EACH (Message, note, error->notes)
            print_message(diagnostics, note, "note", stream);
    }
}
