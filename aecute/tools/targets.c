/* The list of targets. */
#include "aecute/tools/tool.h"
#include "backends/cell/cell.h"
#include "backends/cpu/cpu.h"
#include "backends/fabric/fabric.h"
#include "backends/opencl/opencl.h"

/* From CMake: for each runtime that was built, its target's name and then its flags. */
#include "link_flags.h"

/* The first is the default. */
static const Backend *const backends[] = {&cpu_backend, &fabric_backend, &cell_backend, &opencl_backend, NULL};

const Backend *const *tool_backends(void)
{
    return backends;
}

const Backend *tool_backend(const char *target)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; backends[i]; i++) {
        if (!target || g_ascii_strcasecmp(target, backends[i]->name) == 0)
            return backends[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", backends[i]->name);
    }
    tool_error("unknown target '%s'; the targets are: %s", target, names->str);
    return NULL;
}

const char *const *tool_link_flags(const Backend *backend)
{
    for (size_t i = 0; link_flags[i]; i++)
        if (g_str_equal(link_flags[i][0], backend->name))
            return link_flags[i] + 1;
    return NULL;
}
