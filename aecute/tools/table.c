/* Lays out a comparison. Measured time and modelled cycles have columns of their own. */
#include "aecute/tools/table.h"

#include "aecute/tools/tool.h"
#include "aecute/tools/trial.h"

enum { COLUMNS = 8, COLUMNS_OF_WORDS = 3 };

static const char *speedup_text(Ir *ir, double speedup)
{
    int decimals = speedup < 0.01 ? 4 : speedup < 9.995 ? 2 : speedup < 99.95;
    return speedup > 0 ? ir_format(ir, "%.*fx", decimals, speedup) : "-";
}

static const char *fallbacks_text(Ir *ir, const json_t *kernel)
{
    double fallbacks = number_at(kernel, "fallbacks");
    return fallbacks > 0
               ? ir_format(ir, "%s of %s", tool_count(ir, fallbacks), tool_count(ir, number_at(kernel, "launches")))
               : "0";
}

static json_t *row_of(Ir *ir, const char *label, const json_t *target, const json_t *kernel)
{
    double cycles = number_at(kernel, "cycles"), bytes = number_at(kernel, "bytes_moved");
    const char *agreement = text_at(kernel, "agreement");
    return json_pack("[ssssssss]", label, text_at(target, "name"),
                     g_str_has_suffix(agreement, "differs") ? ir_own(ir, g_ascii_strup(agreement, -1), g_free)
                                                            : agreement,
                     cycles > 0 ? "-" : tool_duration(ir, number_at(kernel, "seconds")),
                     speedup_text(ir, number_at(kernel, "speedup")), cycles > 0 ? tool_count(ir, cycles) : "-",
                     bytes > 0 ? tool_count(ir, bytes) : "-",
                     g_str_equal(agreement, "reference") ? "-" : fallbacks_text(ir, kernel));
}

/* Two files may each have a kernel of one name. */
static const char *label_of(Ir *ir, const json_t *kernels, const json_t *kernel)
{
    FOR_EACH_JSON (other, kernels)
        if (other != kernel && g_str_equal(text_at(other, "name"), text_at(kernel, "name")))
            return ir_format(ir, "%s (%s)", text_at(kernel, "name"), text_at(kernel, "file"));
    return text_at(kernel, "name");
}

json_t *table_rows(Ir *ir, const json_t *comparison)
{
    const json_t *targets = json_object_get(comparison, "targets");
    g_autoptr(json_t) kernels = json_array();
    FOR_EACH_JSON (target, targets)
        FOR_EACH_JSON (kernel, json_object_get(target, "kernels"))
            if (!kernel_like(kernels, kernel))
                json_array_append(kernels, kernel);
    json_t *rows = json_pack("[[ssssssss]]", "kernel", "target", "agreement", "measured time", "speed-up",
                             "modelled cycles", "bytes moved", "fallbacks");
    FOR_EACH_JSON (kernel, kernels)
        FOR_EACH_JSON (target, targets) {
            const json_t *result = kernel_like(json_object_get(target, "kernels"), kernel);
            if (result)
                json_array_append_new(rows, row_of(ir, label_of(ir, kernels, kernel), target, result));
        }
    return rows;
}

/* "On cpu, fabric and cell, WORDS ", or "" if no target has the status. */
static const char *sentence_for(Ir *ir, const json_t *comparison, const char *status, const char *words)
{
    GPtrArray *names = ir_list(ir);
    FOR_EACH_JSON (target, json_object_get(comparison, "targets"))
        if (g_str_equal(text_at(target, "status"), status))
            g_ptr_array_add(names, (char *)text_at(target, "name"));
    const char *list = "";
    for (guint i = 0; i < names->len; i++)
        list = ir_format(ir, "%s%s%s", list, !i ? "" : i + 1 < names->len ? ", " : " and ", (char *)names->pdata[i]);
    return names->len ? ir_format(ir, "%s %s. ", words, list) : "";
}

const char *table_verdict(Ir *ir, const json_t *comparison)
{
    return g_strchomp(ir_format(ir, "%s%s%s",
                                sentence_for(ir, comparison, "differs", "Results DIFFER from the plain build's on"),
                                sentence_for(ir, comparison, "agrees", "Results agree with the plain build's on"),
                                sentence_for(ir, comparison, "skipped", "Skipped:")));
}

static void append_rows(GString *text, const json_t *rows)
{
    long widths[COLUMNS] = {0};
    FOR_EACH_JSON (row, rows)
        FOR_EACH_JSON (cell, row)
            widths[cell_index] = MAX(widths[cell_index], g_utf8_strlen(json_string_value(cell), -1));
    FOR_EACH_JSON (row, rows) {
        FOR_EACH_JSON (cell, row) {
            int padding = (int)(widths[cell_index] - g_utf8_strlen(json_string_value(cell), -1));
            bool is_words = cell_index < COLUMNS_OF_WORDS;
            g_string_append_printf(text, "%s%*s%s%*s", cell_index ? "  " : "", is_words ? 0 : padding, "",
                                   json_string_value(cell), is_words ? padding : 0, "");
        }
        g_string_append_c(text, '\n');
    }
}

const char *table_text(Ir *ir, const json_t *comparison)
{
    GString *text = g_string_new(NULL);
    g_autoptr(json_t) rows = table_rows(ir, comparison);
    append_rows(text, rows);
    g_string_append_c(text, '\n');
    FOR_EACH_JSON (target, json_object_get(comparison, "targets"))
        FOR_EACH_JSON (note, json_object_get(target, "notes"))
            g_string_append_printf(text, "%s: %s%s\n", text_at(target, "name"),
                                   g_str_equal(text_at(target, "status"), "skipped") ? "skipped: " : "",
                                   json_string_value(note));
    g_string_append_printf(text, "%s\n", table_verdict(ir, comparison));
    return ir_own_string(ir, text);
}
