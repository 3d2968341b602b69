/* Markdown tables. */
#include "tests/bench/table.h"

#include "tests/bench/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct Table {
    const char *title;
    guint columns;
    GPtrArray *cells; /* Row by row, the headings first. */
};

Table *table_new(const char *title, const char *headings)
{
    g_auto(GStrv) names = g_strsplit(headings, "|", -1);
    Table *table = g_new(Table, 1);
    *table = (Table){title, g_strv_length(names), g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < table->columns; i++)
        table_text(table, "%s", names[i]);
    return table;
}

void table_text(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GString *cell = g_string_new(text);
    g_string_replace(cell, "|", "\\|", 0);
    g_ptr_array_add(table->cells, g_string_free(cell, FALSE));
}

void table_number(Table *table, double value, const char *suffix)
{
    if (isnan(value))
        table_text(table, "-");
    else
        table_text(table, "%.*f%s", value > 0 ? MAX(0, 2 - (int)floor(log10(value))) : 0, value, suffix);
}

static int cell_width(const Table *table, guint cell)
{
    return (int)g_utf8_strlen(table->cells->pdata[cell], -1);
}

static int column_width(const Table *table, guint column)
{
    int width = 0;
    for (guint cell = column; cell < table->cells->len; cell += table->columns)
        width = MAX(width, cell_width(table, cell));
    return width;
}

static void print_row(const Table *table, guint row)
{
    for (guint column = 0; column < table->columns; column++) {
        guint cell = row * table->columns + column;
        printf("| %s%*s ", (char *)table->cells->pdata[cell], column_width(table, column) - cell_width(table, cell),
               "");
    }
    puts("|");
}

static void print_rule(const Table *table)
{
    for (guint column = 0; column < table->columns; column++) {
        g_autofree char *dashes = g_strnfill(column_width(table, column) + 2, '-');
        printf("|%s", dashes);
    }
    puts("|");
}

void table_finish(Table *table)
{
    g_assert(table->cells->len % table->columns == 0);
    guint rows = table->cells->len / table->columns;
    if (rows > 1) {
        printf("\n### %s\n\n", table->title);
        print_row(table, 0);
        print_rule(table);
        for (guint row = 1; row < rows; row++)
            print_row(table, row);
        fflush(stdout);
        summary_take(table->title, table->columns, (char *const *)table->cells->pdata, table->cells->len);
    }
    g_ptr_array_unref(table->cells);
    g_free(table);
}

/* The cells of a row, between bars. */
static char *row_cells(const char *line)
{
    g_auto(GStrv) cells = g_regex_split_simple(" *\\| *", line + 1, 0, 0);
    g_autofree char *joined = g_strjoinv("|", cells);
    return g_strstrip(g_strndup(joined, strlen(joined) - 1));
}

void table_reprint(const char *markdown)
{
    g_auto(GStrv) lines = g_strsplit(markdown, "\n", -1);
    const char *title = "";
    Table *table = NULL;
    for (char **line = lines; *line; line++) {
        g_autofree char *text = **line == '|' ? row_cells(*line) : NULL;
        if (!text && table)
            table_finish(g_steal_pointer(&table));
        if (g_str_has_prefix(*line, "### ")) {
            title = *line + strlen("### ");
        } else if (text && !table) {
            table = table_new(title, text);
        } else if (text && !g_str_has_prefix(text, "--")) {
            g_auto(GStrv) cells = g_strsplit(text, "|", -1);
            for (char **cell = cells; *cell; cell++)
                table_text(table, "%s", *cell);
        }
    }
    if (table)
        table_finish(table);
}
