/* Text files, read a line at a time. Every failure ends the program with a message that names the file and the line. */
#ifndef TSV_H
#define TSV_H

#include <stdbool.h>
#include <stdio.h>

enum { MOST_COLUMNS = 6 };

typedef struct {
    FILE *file;
    char *path, *buffer;
    size_t capacity;
    long line;  /* the number of the last that was read */
    char *text; /* of that line, without the space around it; NULL at the end of the file */
} Lines;

/* Tab-separated, under a header that names the columns. They may come in any order, and among others. */
typedef struct {
    Lines lines;
    const char *const *names;    /* of the wanted columns, up to a NULL */
    int width;                   /* of the header */
    int positions[MOST_COLUMNS]; /* of the wanted columns */
    char *fields[MOST_COLUMNS];  /* in the current row */
} Tsv;

/* Takes over `file`, or with NULL opens the file `name` in `folder`. */
Lines lines_open(const char *folder, const char *name, FILE *file);
void lines_close(Lines *lines);
/* Moves to the next line that is not blank. Returns false at the end of the file. */
bool lines_next(Lines *lines);
_Noreturn void lines_fail(const Lines *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));

Tsv tsv_open(Lines lines, const char *const *names);
bool tsv_next(Tsv *table);
/* A whole number from 0 to `most`. */
int tsv_count(const Tsv *table, int column, int most);
/* A finite number. */
float tsv_float(const Tsv *table, int column);

#endif
