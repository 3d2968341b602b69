/* What each benchmark should reach. */
#ifndef BENCH_GOALS_H
#define BENCH_GOALS_H

typedef struct {
    const char *benchmark, *measure;
    const char *floor; /* as its figures are written; after "<" it is the most allowed, and it may be empty */
    const char *table; /* how the title starts */
    const char *columns,
        *rows; /* regular expressions: for the start of a heading, and for a row's cells with | after each */
} Goal;

/* Ends with one that has no benchmark. */
extern const Goal GOALS[];

#endif
