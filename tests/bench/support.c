/* Stopping with a message, finding files and running other programs. */
#include "tests/bench/support.h"

#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "bench: %s\n", message);
    exit(EXIT_FAILURE);
}

static void collect_files(const char *folder, const char *pattern, GPtrArray *found)
{
    GError *error = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    if (!entries)
        fail("%s", error->message);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                collect_files(path, pattern, found);
        } else if (g_regex_match_simple(pattern, name, G_REGEX_RAW, 0)) {
            g_ptr_array_add(found, g_steal_pointer(&path));
        }
    }
}

static int compare_paths(const void *left, const void *right)
{
    return g_strcmp0(*(char *const *)left, *(char *const *)right);
}

GPtrArray *find_files(const char *folder, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    collect_files(folder, pattern, found);
    g_ptr_array_sort(found, compare_paths);
    return found;
}

char *run_command(const char *const *command)
{
    char *output = NULL;
    int status = 0;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        fail("%s: %s", g_strjoinv(" ", (char **)command), error->message);
    return output;
}
