/* Runs the front end on source text. */
#include "tests/frontend/reading.h"

#include "aecute/ir/describe.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

int reading_start(void **state)
{
    Ir *ir = ir_new();
    *state = IR_NEW(ir, Reading, .ir = ir, .folder = ir_own(ir, g_dir_make_tmp("aecute-XXXXXX", NULL), g_free));
    return 0;
}

int reading_finish(void **state)
{
    Reading *reading = *state;
    GDir *folder = g_dir_open(reading->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_remove(ir_format(reading->ir, "%s/%s", reading->folder, name));
    g_dir_close(folder);
    int status = g_rmdir(reading->folder);
    ir_free(reading->ir);
    return status;
}

const char *write_file(Reading *reading, const char *name, const char *text)
{
    const char *path = ir_format(reading->ir, "%s/%s", reading->folder, name);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

SourceFile *read_source(Reading *reading, const char *text, const char *flags)
{
    Ir *ir = reading->ir;
    reading->path = write_file(reading, "it's a \"test\".c", text);
    g_auto(GStrv) words = g_strsplit(g_strstrip(ir_format(ir, "-include aecute.h %s", flags)), " ", -1);
    Diagnostics *diagnostics = diagnostics_new(ir);
    SourceFile *file = frontend_read(ir, reading->path, words, INCLUDE_DIRECTORY, diagnostics);
    char *errors;
    size_t length;
    FILE *stream = open_memstream(&errors, &length);
    diagnostics_print(diagnostics, stream);
    assert_int_equal(fclose(stream), 0);
    reading->errors = ir_own(ir, errors, free);
    return file;
}

Kernel *read_kernel(Reading *reading, const char *text)
{
    const SourceFile *file = read_source(reading, text, "");
    assert_string_equal(reading->errors, "");
    assert_true(file->kernels->len);
    return file->kernels->pdata[0];
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in '%.2000s'", part, text);
}

const char *describe_body(Reading *reading, const Kernel *kernel)
{
    GString *line = g_string_new("");
    FOR_EACH (Stmt, stmt, kernel->body->statements) {
        g_auto(GStrv) words = g_strsplit_set(describe_stmt(reading->ir, stmt), " \n", -1);
        for (char **word = words; *word; word++)
            if (**word)
                g_string_append_printf(line, "%s%s", line->len ? " " : "", *word);
    }
    return ir_own_string(reading->ir, line);
}
