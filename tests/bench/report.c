/* Reads what a program wrote to AECUTE_REPORT. */
#include "tests/bench/report.h"

#include "tests/bench/support.h"

json_t *read_report(const char *path)
{
    json_error_t error;
    json_t *report = json_load_file(path, 0, &error);
    if (!report)
        fail("%s: %s", path, error.text);
    return report;
}

double reported(const json_t *report, const char *field)
{
    double sum = 0;
    size_t i;
    json_t *kernel;
    json_array_foreach(json_object_get(report, "kernels"), i, kernel) sum +=
        json_number_value(json_object_get(kernel, field));
    if (sum == 0)
        fail("the report has no %s", field);
    return sum;
}
