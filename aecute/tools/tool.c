/* What the commands share. */
#include "aecute/tools/tool.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

bool tool_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tool_end_progress();
    fprintf(stderr, "%s: error: %s\n", g_get_prgname(), message);
    return false;
}

void tool_print_version(void)
{
    printf("%s %s\n", g_get_prgname(), AECUTE_VERSION);
}

void tool_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tool_end_progress();
    /* A line that wrapped could not be erased. */
    fprintf(stderr, isatty(STDERR_FILENO) ? "%s: %.62s" : "%s: %s\n", g_get_prgname(), message);
}

void tool_end_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

const char *tool_duration(Ir *ir, double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    return ir_format(ir, "%.*f %s", seconds < 9.995 ? 2 : seconds < 99.95, seconds, units[unit]);
}

const char *tool_count(Ir *ir, double count)
{
    GString *text = g_string_new(ir_format(ir, "%.0f", count));
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return ir_own_string(ir, text);
}

bool tool_float_mode(const char *name, FloatMode *mode)
{
    static const char *const names[] = {[FP_STRICT] = "strict", [FP_CONTRACT] = "contract", [FP_FAST] = "fast"};
    for (*mode = FP_STRICT; *mode <= FP_FAST; ++*mode)
        if (!name || g_ascii_strcasecmp(name, names[*mode]) == 0)
            return true;
    return tool_error("--fp is '%s', but must be strict, contract or fast", name);
}

const char *tool_path(Ir *ir, const char *relative)
{
    g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(command ? command : ".");
    g_autofree char *prefix = g_path_get_dirname(directory);
    return ir_own(ir, g_build_filename(prefix, relative, NULL), g_free);
}

bool tool_has_runtime(Ir *ir, const Backend *backend)
{
    return g_file_test(tool_path(ir, ir_format(ir, "lib/libaecute_%s.a", backend->name)), G_FILE_TEST_EXISTS);
}

bool tool_can_read(const char *path)
{
    errno = EISDIR;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_DIR) ? NULL : fopen(path, "r");
    if (!file)
        return tool_error("cannot read '%s': %s", path, g_strerror(errno));
    fclose(file);
    return true;
}

bool tool_is_same_file(const char *first, const char *second)
{
    GStatBuf one, other;
    return g_stat(first, &one) == 0 && g_stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

const char *tool_skip_byte_order_mark(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return g_str_has_prefix(text, mark) ? text + strlen(mark) : text;
}

bool tool_print(const char *text, size_t length)
{
    return (fwrite(text, 1, length, stdout) == length && fflush(stdout) == 0) ||
           tool_error("cannot write to the standard output: %s", g_strerror(errno));
}
