/* Gathers the figures that goals.c names, and prints the range of each beside its floor. */
#include "tests/bench/summary.h"

#include "tests/bench/goals.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <stdio.h>

static const char VARIABLE[] = "BENCH_SUMMARY", PATH[] = SCRATCH_DIR "/summary.txt";

void summary_begin(void)
{
    remove(PATH);
    g_setenv(VARIABLE, PATH, TRUE);
}

static gboolean is_chosen_row(const Goal *goal, guint columns, char *const *row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint column = 0; column < columns; column++)
        g_string_append_printf(text, "%s|", row[column]);
    return g_regex_match_simple(goal->rows, text->str, 0, 0);
}

static void write_figures(FILE *file, const Goal *goal, guint columns, char *const *cells, guint count)
{
    gboolean found = FALSE;
    for (guint column = 0; column < columns; column++) {
        if (!g_regex_match_simple(goal->columns, cells[column], G_REGEX_ANCHORED, 0))
            continue;
        found = TRUE;
        for (guint row = columns; row < count; row += columns)
            if (g_ascii_isdigit(*cells[row + column]) && is_chosen_row(goal, columns, cells + row))
                fprintf(file, "%td %s\n", goal - GOALS, cells[row + column]);
    }
    if (!found)
        fail("the table '%s' has no column '%s'", goal->table, goal->columns);
}

void summary_take(const char *title, guint columns, char *const *cells, guint count)
{
    const char *path = g_getenv(VARIABLE);
    if (!path)
        return;
    FILE *file = fopen(path, "a");
    if (!file)
        fail("cannot write to %s", path);
    for (const Goal *goal = GOALS; goal->benchmark; goal++)
        if (g_str_has_prefix(title, goal->table))
            write_figures(file, goal, columns, cells, count);
    if (fclose(file))
        fail("cannot write to %s", path);
}

static void add_row(Table *table, const Goal *goal, char *const *lines)
{
    const char *least = NULL, *most = NULL;
    int cases = 0, misses = 0;
    double bound = g_ascii_strtod(goal->floor + (*goal->floor == '<'), NULL);
    for (char *figure; *lines; lines++) {
        if (!**lines || g_ascii_strtoll(*lines, &figure, 10) != goal - GOALS)
            continue;
        double value = g_ascii_strtod(++figure, NULL);
        least = least && g_ascii_strtod(least, NULL) <= value ? least : figure;
        most = most && g_ascii_strtod(most, NULL) >= value ? most : figure;
        misses += *goal->floor == '<' ? value > bound : value < bound;
        cases++;
    }
    if (!cases)
        return;
    table_text(table, "%s", goal->benchmark);
    table_text(table, "%s", goal->measure);
    table_text(table, "%s", least);
    table_text(table, "%s", most);
    table_text(table, *goal->floor == '<' ? "at most %s" : "%s",
               *goal->floor ? goal->floor + (*goal->floor == '<') : "-");
    table_text(table, *goal->floor ? "%d of %d" : "-", cases - misses, cases);
}

void summary_print(void)
{
    g_autofree char *text = NULL;
    g_unsetenv(VARIABLE);
    if (!g_file_get_contents(PATH, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    Table *table = table_new("Every benchmark against its peers and its floor",
                             "Benchmark|Measure|Least|Most|Floor|Cases that meet it");
    for (const Goal *goal = GOALS; goal->benchmark; goal++)
        add_row(table, goal, lines);
    table_finish(table);
}
