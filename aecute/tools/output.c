/* Writes each file under a temporary name, and renames them only when all are complete. */
#include "aecute/tools/output.h"

#include "aecute/tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *path, *temporary;
} Pending;

static void release_pending(void *data)
{
    Pending *pending = data;
    if (pending->temporary)
        g_unlink(pending->temporary);
    g_free(pending->temporary);
    g_free(pending->path);
}

static bool cannot_write(const char *path)
{
    return tool_error("cannot write '%s': %s", path, g_strerror(errno));
}

bool output_is_allowed(const char *output, const char *input)
{
    if (g_file_test(output, G_FILE_TEST_IS_DIR))
        return tool_error("cannot write '%s': %s", output, g_strerror(EISDIR));
    return !tool_is_same_file(output, input) ||
           tool_error("the output '%s' is the source file itself; name another", output);
}

bool output_is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

void output_add(Ir *ir, GPtrArray *outputs, const char *path, const char *text)
{
    g_ptr_array_add(outputs, IR_NEW(ir, Output, path, text, strlen(text)));
}

static bool write_and_close(FILE *stream, const char *path, const char *text, size_t length)
{
    if (!stream)
        return cannot_write(path);
    bool complete = fwrite(text, 1, length, stream) == length;
    return (fclose(stream) == 0 && complete) || cannot_write(path);
}

static bool prepare(GArray *files, const char *path, const char *text, size_t length)
{
    if (strcmp(path, "-") == 0)
        return tool_print(text, length);
    /* Renaming would replace a device or a pipe, and a symbolic link rather than its file. */
    if (output_is_stream(path))
        return write_and_close(fopen(path, "w"), path, text, length);
    char *resolved = realpath(path, NULL);
    Pending pending = {g_strdup(resolved ? resolved : path), NULL};
    free(resolved);
    pending.temporary = g_strconcat(pending.path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(pending.temporary, O_WRONLY, 0666);
    bool written = write_and_close(descriptor < 0 ? NULL : fdopen(descriptor, "w"), path, text, length);
    g_array_append_val(files, pending);
    return written;
}

bool output_write(const GPtrArray *outputs)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(Pending));
    g_array_set_clear_func(files, release_pending);
    FOR_EACH (Output, output, outputs)
        if (!prepare(files, output->path, output->text, output->length))
            return false;
    for (guint i = 0; i < files->len; i++) {
        Pending *pending = &g_array_index(files, Pending, i);
        if (g_rename(pending->temporary, pending->path) != 0)
            return cannot_write(pending->path);
        g_clear_pointer(&pending->temporary, g_free);
    }
    return true;
}
