/* Runs the stencil in a process of its own, and reads its report. */
#include "tests/bench/simulator/stencil_rows.h"

#include "tests/bench/report.h"
#include "tests/bench/support.h"

enum { POINTS_ALONG_A_PE = 8 };

Table *stencil_table(void)
{
    return table_new("Simulating ten steps of a generated 5-point stencil, with 8x8 points on each PE",
                     "Fabric|PEs in use|Modelled cycles|Hops, millions|Seconds|Million hops a second|Peak memory, GB");
}

void add_stencil_row(Table *table, int width, int height)
{
    const char *path = SCRATCH_DIR "/stencil.json";
    g_autofree char *fabric = g_strdup_printf("AECUTE_FABRIC=%dx%d", width, height);
    g_autofree char *report_setting = g_strconcat("AECUTE_REPORT=", path, NULL);
    g_autofree char *columns = g_strdup_printf("%d", POINTS_ALONG_A_PE * width);
    g_autofree char *rows = g_strdup_printf("%d", POINTS_ALONG_A_PE * height);
    g_autofree char *kibibytes = run_command(COMMAND("env", fabric, report_setting, STENCIL_ON_FABRIC, columns, rows));
    json_t *report = read_report(path);
    double hops = reported(report, "hops") / 1e6, seconds = reported(report, "seconds");
    table_text(table, "%dx%d", width, height);
    table_text(table, "%.0f", reported(report, "pes"));
    table_text(table, "%.0f", reported(report, "cycles"));
    table_number(table, hops, "");
    table_number(table, seconds, "");
    table_number(table, hops / seconds, "");
    table_number(table, g_ascii_strtod(kibibytes, NULL) * 1024 / 1e9, "");
    json_decref(report);
}
