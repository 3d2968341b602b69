/* Stopping with a message, finding files and running other programs. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <glib.h>

G_GNUC_PRINTF(1, 2) _Noreturn void fail(const char *format, ...);

/* The paths of the files in and below a folder whose names match the regular expression, sorted. */
GPtrArray *find_files(const char *folder, const char *pattern);

/* Runs a command that must succeed, and returns its output. */
char *run_command(const char *const *command);

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
