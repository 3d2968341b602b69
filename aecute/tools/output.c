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
    GStatBuf written, read;
    if (g_stat(output, &written) != 0)
        return true;
    if (S_ISDIR(written.st_mode))
        return tool_error("cannot write '%s': %s", output, g_strerror(EISDIR));
    if (g_stat(input, &read) == 0 && written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        return tool_error("the output '%s' is the source file itself; name another with -o", output);
    return true;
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
        return write_and_close(stdout, path, text, length);
    /* Renaming would replace a device or a pipe, and a symbolic link rather than its file. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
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

bool output_write(const char *output, const char *input, const GString *host_text, const GPtrArray *device_files)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(Pending));
    g_array_set_clear_func(files, release_pending);
    g_autofree char *directory = g_path_get_dirname(output);
    bool is_stream = g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR);
    FOR_EACH (DeviceFile, file, device_files) {
        g_autofree char *path = g_build_filename(directory, file->name, NULL);
        if (!is_stream && !(output_is_allowed(path, input) && prepare(files, path, file->text, strlen(file->text))))
            return false;
    }
    if (!prepare(files, output, host_text->str, host_text->len))
        return false;
    for (guint i = 0; i < files->len; i++) {
        Pending *pending = &g_array_index(files, Pending, i);
        if (g_rename(pending->temporary, pending->path) != 0)
            return cannot_write(pending->path);
        g_clear_pointer(&pending->temporary, g_free);
    }
    return true;
}
