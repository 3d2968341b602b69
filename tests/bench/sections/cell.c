/* The Cell's modelled figures: traffic and overlap, planned transfers against the software cache, and scaling. */
#include "tests/bench/report.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/support.h"
#include "tests/bench/table.h"

#include <aecute/cell_model.h>

enum { SIDE = 4096 };

typedef struct {
    double cycles, bytes, work, stall;
    char *output;
} Figures;

static Figures run_on_cell(const Settings *settings, int spes, gboolean cache_only, const char *const *command)
{
    g_autofree char *path = g_build_filename(settings->scratch, "report.json", NULL);
    g_autofree char *report_setting = g_strconcat("AECUTE_REPORT=", path, NULL);
    g_autofree char *spes_setting = g_strdup_printf("AECUTE_SPES=%d", spes);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "env", report_setting, spes_setting,
                            cache_only ? "AECUTE_CELL_CACHE_ONLY=1" : "AECUTE_CELL_CACHE_ONLY=0", NULL);
    g_strv_builder_addv(builder, (const char **)command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    char *output = run_command((const char *const *)words);
    json_t *report = read_report(path);
    Figures figures = {reported(report, "cycles"), reported(report, "bytes_in") + reported(report, "bytes_out"),
                       reported(report, "work_cycles"), reported(report, "stall_cycles"), output};
    json_decref(report);
    return figures;
}

static double gigabytes_a_second(Figures figures)
{
    return figures.bytes / figures.cycles * AE_CELL_MEGAHERTZ / 1000;
}

static double milliseconds(Figures figures)
{
    return figures.cycles / AE_CELL_MEGAHERTZ / 1000;
}

static void measure_convolution(const Settings *settings)
{
    Table *table = table_new("Cell, 4096x4096 grey pixels: modelled, not measured",
                             "Radius|8 SPEs, ms|Against 1 SPE|Bytes against the least|GB/s|Stalled|Not working");
    for (int radius = 1; radius <= 7; radius += radius == 3 ? 4 : 1) {
        if (settings->radius && settings->radius != radius)
            continue;
        g_autofree char *radius_text = g_strdup_printf("%d", radius);
        const char *const *command = COMMAND(ONCE_ON_CELL, "4096", radius_text, "1");
        Figures one = run_on_cell(settings, 1, FALSE, command),
                all = run_on_cell(settings, AE_CELL_SPES, FALSE, command);
        double inner = SIDE - 2 * radius, least = sizeof(float) * ((double)SIDE * SIDE + inner * inner);
        table_text(table, "%d", radius);
        table_number(table, milliseconds(all), "");
        table_number(table, one.cycles / all.cycles, "x");
        table_text(table, "%.3fx", all.bytes / least);
        table_number(table, gigabytes_a_second(all), "");
        table_text(table, "%.1f%%", 100 * all.stall / (AE_CELL_SPES * all.cycles));
        table_text(table, "%.1f%%", 100 - 100 * all.work / (AE_CELL_SPES * all.cycles));
        g_free(one.output);
        g_free(all.output);
    }
    table_finish(table);
}

/* A program of the tests, which prints hashes of its results. */
typedef struct {
    char *executable, *expected;
    const char *size;
} Program;

static Program build_program(const Settings *settings, const char *name, const char *size)
{
    g_autofree char *source = g_strdup_printf(SOURCE_DIR "/tests/programs/run/%s.c", name);
    g_autofree char *include = g_strconcat("-I", SOURCE_DIR, "/aecute/include", NULL);
    Program program = {g_build_filename(settings->scratch, name, NULL), NULL, size};
    g_free(run_command(COMMAND("gcc", "-O2", "-ffp-contract=off", include, source, "-lm", "-o", program.executable)));
    program.expected = run_command(COMMAND(program.executable, size));
    g_free(run_command(COMMAND(AECUTE_CC, "--target=cell", "-O2", source, "-lm", "-o", program.executable)));
    return program;
}

static Figures run_program(const Settings *settings, const Program *program, int spes, gboolean cache_only)
{
    Figures figures = run_on_cell(settings, spes, cache_only, COMMAND(program->executable, program->size));
    if (!g_str_equal(figures.output, program->expected))
        fail("%s differs from its plain build", program->executable);
    g_clear_pointer(&figures.output, g_free);
    return figures;
}

static void free_program(Program *program)
{
    g_free(program->executable);
    g_free(program->expected);
}

static void measure_cache(const Settings *settings)
{
    static const char *const cases[][3] = {{"closest_to_mean", "512", "512x546 bytes, radii 1 and 3"},
                                           {"matvec", "2048", "2048x2560 floats"},
                                           {"bit_reverse", "1048576", "2^20 complex floats"}};
    Table *table = table_new("Cell, 8 SPEs, planned transfers against the software cache alone: modelled, not measured",
                             "Program|Data|Planned, ms|GB/s|Cache alone, ms|Ratio");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Program program = build_program(settings, cases[i][0], cases[i][1]);
        Figures planned = run_program(settings, &program, AE_CELL_SPES, FALSE);
        Figures cached = run_program(settings, &program, AE_CELL_SPES, TRUE);
        table_text(table, "%s", cases[i][0]);
        table_text(table, "%s", cases[i][2]);
        table_number(table, milliseconds(planned), "");
        table_number(table, gigabytes_a_second(planned), "");
        table_number(table, milliseconds(cached), "");
        table_number(table, cached.cycles / planned.cycles, "x");
        free_program(&program);
    }
    table_finish(table);
}

static void measure_fractal(const Settings *settings)
{
    Table *table =
        table_new("Cell, the fractal up to 3,145,728 segments: modelled, not measured", "SPEs|ms|Speed-up|GB/s");
    Program program = build_program(settings, "fractal", "1048576");
    double alone = 0;
    for (int spes = 1; spes <= AE_CELL_SPES; spes += spes < 4 ? 1 : 2) {
        Figures figures = run_program(settings, &program, spes, FALSE);
        alone = spes == 1 ? figures.cycles : alone;
        table_text(table, "%d", spes);
        table_number(table, milliseconds(figures), "");
        table_number(table, alone / figures.cycles, "x");
        table_number(table, gigabytes_a_second(figures), "");
    }
    free_program(&program);
    table_finish(table);
}

static void measure_movement(const Settings *settings)
{
    static const char *const cases[][3] = {{"gotoh_rows", "16000", "A recurrence, 16,000x19,200"},
                                           {"align_batch", "20000", "A ragged batch of 20,000 pairs"},
                                           {"spmv_csr", "200000", "Streams, 200,000 rows"},
                                           {"harris", "2000", "Fused stages, 2000x4009"}};
    Table *table = table_new("Cell, other kinds of movement: modelled, not measured",
                             "Program|Kind|8 SPEs, ms|Against 1 SPE|MB to and from memory|Stalled");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Program program = build_program(settings, cases[i][0], cases[i][1]);
        Figures one = run_program(settings, &program, 1, FALSE);
        Figures all = run_program(settings, &program, AE_CELL_SPES, FALSE);
        table_text(table, "%s", cases[i][0]);
        table_text(table, "%s", cases[i][2]);
        table_number(table, milliseconds(all), "");
        table_number(table, one.cycles / all.cycles, "x");
        table_number(table, all.bytes / 1e6, "");
        table_text(table, "%.1f%%", 100 * all.stall / (AE_CELL_SPES * all.cycles));
        free_program(&program);
    }
    table_finish(table);
}

void section_cell(const Settings *settings)
{
    measure_convolution(settings);
    measure_cache(settings);
    measure_fractal(settings);
    measure_movement(settings);
}
