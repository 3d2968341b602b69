/* The names that a variable cannot have in OpenCL C, besides those of C. */
#include "backends/opencl/dialect.h"

#include <string.h>

static bool has_word(const char *words, const char *word, size_t length)
{
    g_autofree char *spaced = g_strdup_printf(" %.*s ", (int)length, word);
    return strstr(words, spaced);
}

/* "float4x4" too, which is reserved. */
static bool has_width(const char *name)
{
    size_t stem = strcspn(name, G_CSET_DIGITS);
    return has_word(" char uchar short ushort int uint long ulong bool half float double quad vload vstore ", name,
                    stem) &&
           !name[stem + strspn(name + stem, G_CSET_DIGITS "x")];
}

/* Families of built-ins, and whatever may be a macro of some compiler. */
static bool looks_predefined(const char *name)
{
    static const char *const prefixes[] = {"cl_", "cles_", "_cl_", "as_", "convert_", "get_", "atom_", "atomic_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return g_str_has_suffix(name, "_t") || (strlen(name) > 2 && !name[strspn(name, G_CSET_A_2_Z G_CSET_DIGITS "_")]);
}

/* The printer frees a name by adding a number. */
static bool is_numbered(const char *name)
{
    const char *last = strrchr(name, '_');
    return last && last[1] && !last[1 + strspn(last + 1, G_CSET_DIGITS)];
}

bool is_reserved_in_opencl(const char *name)
{
    static const char words[] =
        " global local constant private generic kernel kernel_exec uniform pipe complex imaginary vec_step read_only"
        " write_only read_write barrier min max abs clamp select shuffle shuffle2 any all isnan M_PI_2 M_PI_4 M_SQRT1_2"
        " CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_3_0 ";
    return has_word(words, name, strlen(name)) || has_width(name) || is_device_function(name) ||
           (looks_predefined(name) && !is_numbered(name));
}
