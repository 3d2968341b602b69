/* The modelled cycles of the example's alignments on the fabric, and the time that simulating them takes. */
#include "tests/bench/report.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *query, *reference; /* files */
} Problem;

static void add_row(Table *table, Problem problem, const char *gap_open, const char *fabric)
{
    const char *path = SCRATCH_DIR "/alignment.json";
    g_autofree char *size = g_strconcat("AECUTE_FABRIC=", fabric, NULL),
                    *report_setting = g_strconcat("AECUTE_REPORT=", path, NULL);
    g_autofree char *expected =
        run_command(COMMAND(ALIGN_PLAIN, problem.query, problem.reference, "--gap-open", gap_open));
    g_autofree char *found = run_command(COMMAND("env", size, report_setting, ALIGN_ON_FABRIC, problem.query,
                                                 problem.reference, "--gap-open", gap_open));
    if (!g_str_equal(found, expected))
        fail("%s: the fabric gives %s, and plain C %s", problem.name, found, expected);
    json_t *report = read_report(path);
    table_text(table, "%s", problem.name);
    table_text(table, "%s", g_str_equal(gap_open, "1") ? "linear" : "affine");
    table_text(table, "%s", fabric);
    static const char *const fields[] = {"pes", "cycles", "host_cycles", "bytes_in", "bytes_out"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        table_text(table, "%.0f", reported(report, fields[i]));
    table_number(table, reported(report, "seconds"), "");
    json_decref(report);
}

static void add_lesson(Table *table)
{
    Problem lesson = {"16 x 32, as in lesson8", SCRATCH_DIR "/query.fa", SCRATCH_DIR "/reference.fa"};
    if (!g_file_set_contents(lesson.query, ">query\nACGTACGTACGTACGT\n", -1, NULL) ||
        !g_file_set_contents(lesson.reference, ">reference\nACGTACGTACGTACGTACGTACGTACGTACGT\n", -1, NULL))
        fail("cannot write in %s", SCRATCH_DIR);
    add_row(table, lesson, "1", "64x64");
}

static void add_mitochondria(Table *table, const char *data)
{
    g_autoptr(GPtrArray) paths = data ? find_files(data, "^mt_.*\\.fa$") : NULL;
    if (!paths || paths->len < 2) {
        fputs("bench: skipping the mitochondria, which need two files mt_*.fa in the folder of --data\n", stderr);
        return;
    }
    Problem mitochondria = {"Mitochondria", paths->pdata[0], paths->pdata[1]};
    add_row(table, mitochondria, "1", "64x1");
    add_row(table, mitochondria, "3", "64x1");
    add_row(table, mitochondria, "1", "64x64");
}

int main(int argc, char **argv)
{
    Table *table =
        table_new("Local alignment on the fabric: cycles are modelled, not measured",
                  "Problem|Gaps|Fabric|PEs|Modelled cycles|Host cycles|Bytes in|Bytes out|Seconds to simulate");
    add_lesson(table);
    add_mitochondria(table, argc > 1 ? argv[1] : NULL);
    table_finish(table);
    return 0;
}
