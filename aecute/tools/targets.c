/* The list of targets. */
#include "aecute/tools/tool.h"
#include "backends/cell/cell.h"
#include "backends/cpu/cpu.h"
#include "backends/fabric/fabric.h"
#include "backends/opencl/opencl.h"

/* The first is the default. */
static const struct {
    const char *name;
    const Backend *backend; /* NULL if this version lacks it */
} targets[] = {
    {"cpu", &cpu_backend},
    {"fabric", &fabric_backend},
    {"cell", &cell_backend},
    {"opencl", &opencl_backend},
};

const Backend *tool_backend(const char *target)
{
    g_autoptr(GString) available = g_string_new(NULL);
    bool known = false;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        bool chosen = !target || g_ascii_strcasecmp(target, targets[i].name) == 0;
        if (chosen && targets[i].backend)
            return targets[i].backend;
        known |= chosen;
        if (targets[i].backend)
            g_string_append_printf(available, "%s%s", available->len ? ", " : "", targets[i].name);
    }
    if (known)
        tool_error("the target '%s' is not built yet; the targets are: %s", target, available->str);
    else
        tool_error("unknown target '%s'; the targets are: %s", target, available->str);
    return NULL;
}
