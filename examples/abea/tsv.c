/* Reads lines and tab-separated rows. */
#include "tsv.h"

#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

Lines lines_open(const char *folder, const char *name, FILE *file)
{
    Lines lines = {.file = file};
    if (asprintf(&lines.path, "%s/%s", folder, name) < 0 || (!file && !(lines.file = fopen(lines.path, "r"))))
        err(EXIT_FAILURE, "%s/%s", folder, name);
    return lines;
}

void lines_close(Lines *lines)
{
    fclose(lines->file);
    free(lines->path);
    free(lines->buffer);
}

void lines_fail(const Lines *lines, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    errx(EXIT_FAILURE, "%s:%ld: %s", lines->path, lines->line ? lines->line : 1, message);
}

static char *without(const char *padding, char *text)
{
    text += strspn(text, padding);
    for (size_t length = strlen(text); length && strchr(padding, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

bool lines_next(Lines *lines)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    for (ssize_t length; (length = getline(&lines->buffer, &lines->capacity, lines->file)) >= 0;) {
        char *text = lines->buffer;
        lines->line++;
        if (memchr(text, '\0', length))
            lines_fail(lines, "this is not plain text: unpack the file, or save it as UTF-8");
        if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
            text += strlen(byte_order_mark);
        lines->text = without(" \r\n", text);
        if (strchr(lines->text, '\r'))
            lines_fail(lines, "a line ends in a carriage return alone; save the file with LF or CRLF");
        if (lines->text[strspn(lines->text, " \t")])
            return true;
    }
    if (!feof(lines->file))
        err(EXIT_FAILURE, "%s", lines->path);
    lines->text = NULL;
    return false;
}

/* Spreadsheets put quotes around text. */
static char *next_field(char **rest)
{
    return without(" \"", strsep(rest, "\t"));
}

Tsv tsv_open(Lines lines, const char *const *names)
{
    Tsv table = {.lines = lines, .names = names};
    if (!lines_next(&table.lines))
        lines_fail(&table.lines, "the file is empty; it should start with a header");
    for (char *rest = table.lines.text; rest; table.width++) {
        char *name = next_field(&rest);
        for (int column = 0; names[column]; column++) {
            if (strcasecmp(name, names[column]) != 0)
                continue;
            if (table.fields[column])
                lines_fail(&table.lines, "the header has two columns '%s'", names[column]);
            table.fields[column] = name;
            table.positions[column] = table.width;
        }
    }
    for (int column = 0; names[column]; column++)
        if (!table.fields[column])
            lines_fail(&table.lines, "the header has no column '%s'; columns are separated by tabs", names[column]);
    return table;
}

bool tsv_next(Tsv *table)
{
    if (!lines_next(&table->lines))
        return false;
    int width = 0;
    for (char *rest = table->lines.text; rest; width++) {
        char *field = next_field(&rest);
        if (width >= table->width && *field)
            lines_fail(&table->lines, "the row has more than the header's %d columns", table->width);
        for (int column = 0; table->names[column]; column++)
            if (table->positions[column] == width)
                table->fields[column] = field;
    }
    for (int column = 0; table->names[column]; column++)
        if (table->positions[column] >= width || !*table->fields[column])
            lines_fail(&table->lines, "the row has no '%s'", table->names[column]);
    return true;
}

int tsv_count(const Tsv *table, int column, int most)
{
    char *text = table->fields[column], *end;
    double value = strtod(text, &end);
    if (*end || !(value >= 0 && value <= most) || value != (int)value)
        lines_fail(&table->lines, "'%s' is '%.40s', not a whole number from 0 to %d", table->names[column], text, most);
    return (int)value;
}

float tsv_float(const Tsv *table, int column)
{
    char *text = table->fields[column], *end;
    float value = strtof(text, &end);
    if (*end || !isfinite(value))
        lines_fail(&table->lines, "'%s' is '%.40s', not a finite number such as 1.5", table->names[column], text);
    return value;
}
