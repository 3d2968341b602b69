/* Markdown tables, filled cell by cell and printed with their columns aligned. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <glib.h>

typedef struct Table Table;

/* The headings are separated by '|'. */
Table *table_new(const char *title, const char *headings);

G_GNUC_PRINTF(2, 3) void table_text(Table *table, const char *format, ...);

/* Three significant digits, then the suffix. NaN, which stands for what was not measured, gives a dash. */
void table_number(Table *table, double value, const char *suffix);

/* Prints the table, unless it has no rows, and frees it. */
void table_finish(Table *table);

/* Prints again the tables that another program printed in this form. */
void table_reprint(const char *markdown);

#endif
