/* Gathers what the page shows into one JSON object, and puts that into the template with the scripts that draw it. */
#include "aecute/tools/page.h"

#include "aecute/tools/surveys.h"
#include "aecute/tools/table.h"
#include "aecute/tools/tool.h"

#include <stdlib.h>
#include <string.h>

static json_t *text_of_file(const char *path)
{
    g_autofree char *text = NULL;
    return json_text(g_file_get_contents(path, &text, NULL, NULL) ? tool_skip_byte_order_mark(text) : "");
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The host file comes first. */
static json_t *files_in(Ir *ir, const char *folder, const char *host_name)
{
    GPtrArray *names = ir_list(ir);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_equal(name, host_name))
            g_ptr_array_add(names, ir_format(ir, "%s", name));
    g_ptr_array_sort(names, by_name);
    g_ptr_array_insert(names, 0, (char *)host_name);
    json_t *files = json_array();
    FOR_EACH (char, name, names)
        json_array_append_new(files, json_pack("{so so}", "name", json_text(name), "text",
                                               text_of_file(ir_format(ir, "%s/%s", folder, name))));
    return files;
}

/* Generated afresh, since the builds that ran have the survey in them. */
static json_t *generated_from(const Trial *trial, const char *target, const char *source)
{
    Ir *ir = trial->ir;
    const char *folder = temporary_folder(ir), *explanation = ir_format(ir, "%s/explanation", trial->folder);
    g_autofree char *name = g_path_get_basename(source);
    GPtrArray *command = ir_list(ir);
    command_add(command, tool_path(ir, "bin/aecute-gen"), "--target", target, "--fp", trial->fp ? trial->fp : "strict",
                "--keep-includes", "--explain", source, "-o", ir_format(ir, "%s/%s", folder ? folder : "", name), "--",
                NULL);
    command_add_roles(command, trial->line, ROLE_COMPILE);
    if (!folder || process_wait(process_start(command, (Surroundings){.input = "/dev/null", .output = explanation})))
        return NULL;
    return json_pack("{so so so}", "source", json_text(source), "explanation", text_of_file(explanation), "files",
                     files_in(ir, folder, name));
}

/* A report gives the bytes of a name that is not UTF-8 as Latin-1. */
static bool has_kernel_in(const json_t *target, const char *source)
{
    FOR_EACH_JSON (kernel, json_object_get(target, "kernels"))
        if (g_str_equal(text_at(kernel, "file"), source) || !g_utf8_validate(source, -1, NULL))
            return true;
    return false;
}

static bool add_target(const Trial *trial, const json_t *target, json_t *data)
{
    const char *name = text_at(target, "name");
    tool_progress("drawing %s", name);
    const char *trace = ir_format(trial->ir, "%s/trace.json", trial->folder);
    g_autoptr(Run) run = trial_run(trial, name, "AECUTE_TRACE", trace);
    if (!run)
        return false;
    json_t *generated = json_array();
    json_object_set_new(json_object_get(data, "details"), name,
                        json_pack("{so so}", "surveys", surveys_read(trace), "generated", generated));
    FOR_EACH (Argument, source, trial->line->arguments) {
        if (source->role != ROLE_SOURCE || !has_kernel_in(target, source->text))
            continue;
        if (json_array_append_new(generated, generated_from(trial, name, source->text)) != 0)
            return false;
        json_object_set_new(json_object_get(data, "sources"),
                            ir_own(trial->ir, g_utf8_make_valid(source->text, -1), g_free), text_of_file(source->text));
    }
    return true;
}

/* Only a '<' could end the element that holds the data, and in JSON it can stand only within a string. */
static void append_data(GString *page, const json_t *data)
{
    char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(12));
    for (const char *next = text; *next; next++)
        if (*next == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c(page, *next);
    free(text);
}

static char *template_part(Ir *ir, const char *name)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(tool_path(ir, ir_format(ir, "share/aecute/page/%s", name)), &text, NULL, &error))
        tool_error("%s", error->message);
    return text;
}

/* A line "@NAME" of the template stands for the data, the table as text, or another file. */
static const char *fill_template(Ir *ir, const json_t *data, const json_t *comparison)
{
    g_autofree char *template = template_part(ir, "page.html");
    g_auto(GStrv) lines = g_strsplit(template ? template : "", "\n", -1);
    g_autoptr(GString) page = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (g_str_equal(*line, "@data")) {
            append_data(page, data);
            continue;
        }
        g_autofree char *part = **line != '@'                  ? g_strconcat(*line, "\n", NULL)
                                : g_str_equal(*line, "@table") ? g_markup_escape_text(table_text(ir, comparison), -1)
                                                               : template_part(ir, *line + 1);
        if (!part)
            return NULL;
        g_string_append(page, part);
    }
    return template ? ir_own_string(ir, g_steal_pointer(&page)) : NULL;
}

const char *page_text(const Trial *trial, json_t *comparison)
{
    g_autoptr(json_t) data =
        json_pack("{sO so ss s{} s{}}", "comparison", comparison, "rows", table_rows(trial->ir, comparison), "verdict",
                  table_verdict(trial->ir, comparison), "details", "sources");
    FOR_EACH_JSON (target, json_object_get(comparison, "targets"))
        if (target_index && !g_str_equal(text_at(target, "status"), "skipped") && !add_target(trial, target, data))
            return NULL;
    return fill_template(trial->ir, data, comparison);
}
