/* The report of a program that the benchmark has run. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <jansson.h>

/* The caller releases it. */
json_t *read_report(const char *path);
/* The sum of a field over the kernels, which must not be 0. */
double reported(const json_t *report, const char *field);

#endif
