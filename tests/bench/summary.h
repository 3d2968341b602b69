/* One table of every benchmark against its peers, and against the floor that the project sets for it. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include <glib.h>

/* Sections, which may be other processes, then leave their figures in a file that the environment names. */
void summary_begin(void);
/* Takes the figures from a finished table, whose cells come row by row, the headings first. */
void summary_take(const char *title, guint columns, char *const *cells, guint count);
void summary_print(void);

#endif
