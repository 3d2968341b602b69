/* What the commands share. */
#include "aecute/tools/tool.h"

bool tool_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: error: %s\n", g_get_prgname(), message);
    return false;
}

void tool_print_version(void)
{
    printf("%s %s\n", g_get_prgname(), AECUTE_VERSION);
}

bool tool_float_mode(const char *name, FloatMode *mode)
{
    static const char *const names[] = {[FP_STRICT] = "strict", [FP_CONTRACT] = "contract", [FP_FAST] = "fast"};
    for (*mode = FP_STRICT; *mode <= FP_FAST; ++*mode)
        if (!name || g_ascii_strcasecmp(name, names[*mode]) == 0)
            return true;
    return tool_error("--fp is '%s', but must be strict, contract or fast", name);
}

char *tool_path(const char *relative)
{
    g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(command ? command : ".");
    g_autofree char *prefix = g_path_get_dirname(directory);
    return g_build_filename(prefix, relative, NULL);
}
