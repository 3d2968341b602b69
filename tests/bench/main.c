/* The benchmark's command line. It prints Markdown; docs/benchmarks.md gives the method. */
#include "tests/bench/cases.h"
#include "tests/bench/convolution.h"
#include "tests/bench/sections/sections.h"
#include "tests/bench/summary.h"
#include "tests/bench/support.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

/* Halide's schedules need a few whole vectors and rows inside the border of the largest radius. */
enum { SMALLEST_SIDE = 256 };

static const struct {
    const char *name;
    Section *run;
} SECTIONS[] = {
    {"convolution", section_convolution},
    {"threads", section_threads},
    {"unlisted", section_unlisted},
    {"colour", section_colour},
    {"memory", section_memory},
    {"fabric", section_fabric},
    {"generation", section_generation},
    {"launch", section_launch},
    {"large", section_large},
    {"cell", section_cell},
    {"opencl", section_opencl},
};

/* The sections that are programs of their own. */
static const char *const PROGRAMS[] = {SECTION_PROGRAMS NULL};
static const char *const ON_REQUEST[] = {SECTIONS_ON_REQUEST NULL};

static char *section_names(void)
{
    GString *names = g_string_new("The sections are");
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        g_string_append_printf(names, "%s %s", i ? "," : "", SECTIONS[i].name);
    for (const char *const *name = PROGRAMS; *name; name++)
        g_string_append_printf(names, ", %s%s", *name, g_strv_contains(ON_REQUEST, *name) ? " (only if named)" : "");
    return g_string_free(g_string_append_c(names, '.'), FALSE);
}

static Section *section_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++)
        if (!strcmp(SECTIONS[i].name, name))
            return SECTIONS[i].run;
    return NULL;
}

static void run_section(const char *name, const Settings *settings, const char *data)
{
    Section *section = section_named(name);
    if (section) {
        section(settings);
        return;
    }
    g_autofree char *program = g_strconcat(PROGRAM_DIR "/bench-", name, NULL);
    int status = 0;
    fflush(stdout);
    if (!g_spawn_sync(NULL, (char **)COMMAND(program, data), NULL, 0, NULL, NULL, NULL, NULL, &status, NULL) || status)
        fail("the section %s failed", name);
}

static void add_synthetic_pictures(GArray *pictures, int only_width)
{
#define PICTURE(radius, height, width) {height, width, NULL},
    const Picture all[] = {WITH_EACH_SIZE(PICTURE, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (!only_width || all[i].width == only_width)
            g_array_append_val(pictures, all[i]);
    if (!pictures->len)
        fail("no synthetic picture is %d wide", only_width);
}

static void add_real_pictures(GArray *pictures, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        Picture picture = picture_in_file(paths->pdata[i]);
        if (MIN(picture.height, picture.width) >= SMALLEST_SIDE)
            g_array_append_val(pictures, picture);
        else
            fprintf(stderr, "bench: skipping %s, which has a side below %d\n", picture.path, SMALLEST_SIDE);
    }
}

static void describe_machine(void)
{
    g_autofree char *processors = NULL;
    g_file_get_contents("/proc/cpuinfo", &processors, NULL, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("model name\\s*: (.*)", processors ? processors : "", 0, 0);
    printf("Machine: %s, %u cores. gcc %s.\n", g_strv_length(parts) > 1 ? parts[1] : "unknown processor",
           g_get_num_processors(), __VERSION__);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    Settings settings = {.scratch = SCRATCH_DIR};
    g_autofree char *data = NULL, *summary = section_names();
    int width = 0;
    const GOptionEntry options[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "Also measure on the images, sequences and signals in DIR", "DIR"},
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Of the synthetic pictures, take only this one", "512|1999|4096"},
        {"radius", 0, 0, G_OPTION_ARG_INT, &settings.radius, "Take only this radius", "1|2|3|4|5|7"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[SECTION...]");
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, options, NULL);
    GError *error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        fail("%s", error->message);
    if (settings.radius < 0 || settings.radius == 6 || settings.radius > 7)
        fail("no table has radius %d", settings.radius);
    for (int i = 1; i < argc; i++)
        if (!section_named(argv[i]) && !g_strv_contains(PROGRAMS, argv[i]))
            fail("there is no section '%s'. %s", argv[i], summary);

    g_autoptr(GArray) pictures = settings.pictures = g_array_new(FALSE, FALSE, sizeof(Picture));
    add_synthetic_pictures(pictures, width);
    g_autoptr(GPtrArray) paths = data ? find_files(data, "(?i)\\.(png|jpe?g)$") : NULL;
    if (paths)
        add_real_pictures(pictures, paths);

    /* The original loop, run on the host, must not pass for generated code. */
    g_setenv("AECUTE_FALLBACK", "error", TRUE);
    describe_machine();
    summary_begin();
    for (int i = 1; i < argc; i++)
        run_section(argv[i], &settings, data);
    for (size_t i = 0; argc == 1 && i < G_N_ELEMENTS(SECTIONS); i++)
        SECTIONS[i].run(&settings);
    for (const char *const *name = PROGRAMS; argc == 1 && *name; name++)
        if (!g_strv_contains(ON_REQUEST, *name))
            run_section(*name, &settings, data);
    summary_print();
    return 0;
}
