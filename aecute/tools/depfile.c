/* Writes rules with the escapes of gcc's -MD. */
#include "aecute/tools/depfile.h"

#include <string.h>

static void append_path(GString *text, const char *path)
{
    for (size_t backslashes = 0; *path; backslashes = *path++ == '\\' ? backslashes + 1 : 0) {
        if (*path == ' ' || *path == '\t')
            for (size_t i = 0; i <= backslashes; i++)
                g_string_append_c(text, '\\');
        else if (strchr("#:$", *path))
            g_string_append_c(text, *path == '$' ? '$' : '\\');
        g_string_append_c(text, *path);
    }
}

const char *depfile_text(Ir *ir, const char *output, const SourceFile *source)
{
    GString *text = g_string_new(NULL);
    append_path(text, output);
    append_path(g_string_append(text, ": "), source->path);
    FOR_EACH (char, header, source->headers)
        append_path(g_string_append(text, " \\\n "), header);
    FOR_EACH (char, header, source->headers) {
        append_path(g_string_append_c(text, '\n'), header);
        g_string_append_c(text, ':');
    }
    return ir_own_string(ir, g_string_append_c(text, '\n'));
}
