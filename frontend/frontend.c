/* Reads a file, finds its kernels and lowers each. */
#include "frontend/frontend.h"

#include "frontend/kernel_text.h"
#include "frontend/lowering.h"
#include "frontend/parse.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* clang recurses as deeply as the source nests, and its own thread would overflow. Only the pages in use cost memory.
 */
static const size_t STACK_BYTES = (size_t)1 << 28;

typedef struct {
    Ir *ir;
    SourceFile *file;
    char *const *compiler_flags;
    const char *include_directory;
    Diagnostics *diagnostics;
    GHashTable *names; /* interned name -> Kernel */
} Reading;

static const char *kernel_name(Ir *ir, const Node *call)
{
    const GArray *bytes = string_bytes(ir, node_strip(call->children[1]));
    return g_intern_string(ir_format(ir, "%.*s", (int)bytes->len, bytes->len ? bytes->data : ""));
}

static bool is_identifier(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && *c != '_' && !(*c & 0x80))
            return false;
    return *name && !g_ascii_isdigit(*name);
}

static bool claim_name(Reading *reading, Kernel *kernel)
{
    const Kernel *earlier = g_hash_table_lookup(reading->names, kernel->name);
    if (!is_identifier(kernel->name)) {
        diagnostics_error(reading->diagnostics, kernel->at,
                          "a kernel's name must be an identifier, as in AE_KERNEL(blur)");
    } else if (earlier) {
        diagnostics_error(reading->diagnostics, kernel->at,
                          "this file already has a kernel named '%s'; reports and AECUTE_TILE tell kernels apart by "
                          "name, so give this one another",
                          kernel->name);
        diagnostics_note(reading->diagnostics, earlier->at, "the first is here");
    } else {
        return g_hash_table_insert(reading->names, (char *)kernel->name, kernel);
    }
    return false;
}

static void read_kernel(Reading *reading, Unit *unit, const Node *call)
{
    Kernel *kernel = IR_NEW(reading->ir, Kernel, .name = kernel_name(reading->ir, call), .at = node_position(call));
    bool is_named = claim_name(reading, kernel);
    if (lower_kernel(unit, call->parent, kernel, reading->diagnostics) &&
        find_kernel_text(unit, call->parent, kernel, reading->diagnostics) && is_named)
        g_ptr_array_add(reading->file->kernels, kernel);
}

static void report_stray(Reading *reading, const Node *call)
{
    if (call->parent->kind == CXCursor_SwitchStmt)
        diagnostics_error(reading->diagnostics, node_position(call), MISPLACED_PREFIX, node_marker_name(call));
    else
        diagnostics_error(reading->diagnostics, node_position(call),
                          "%s is outside any kernel; put AE_KERNEL(name) before the outermost loop",
                          node_marker_name(call));
}

static void read_kernels(Reading *reading, Unit *unit)
{
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    const Node *covered = NULL;
    FOR_EACH (Node, call, unit->markers) {
        if (covered && node_contains(covered, call))
            continue;
        if (strcmp(node_marker(call), "kernel") == 0 && call->parent->kind == CXCursor_SwitchStmt) {
            read_kernel(reading, unit, call);
            covered = call->parent;
        } else {
            g_ptr_array_add(outside, call);
            covered = call;
        }
    }
    FOR_EACH (Node, call, outside)
        if (!call->function->inlined)
            report_stray(reading, call);
}

static void note_header(CXFile header, CXSourceLocation *includers, unsigned depth, CXClientData data)
{
    (void)includers;
    (void)depth;
    SourceFile *file = data;
    const char *path = keep_string(clang_getFileName(header));
    if (strcmp(path, file->path) != 0)
        list_add_once(file->headers, (char *)path);
}

static void *read_file(void *data)
{
    Reading *reading = data;
    CXTranslationUnit clang = parse_file(reading->ir, reading->file, reading->compiler_flags,
                                         reading->include_directory, reading->diagnostics);
    if (!clang)
        return NULL;
    SourceFile *file = reading->file;
    file->text = clang_getFileContents(clang, clang_getFile(clang, file->path), &file->length);
    clang_getInclusions(clang, note_header, file);
    Unit *unit = unit_read(reading->ir, clang);
    unit->file = file;
    if (unit->too_deep) {
        diagnostics_error(
            reading->diagnostics, node_position(unit->too_deep),
            "this is past the limit of %d levels of nested statements and expressions in a file; split it",
            MAX_FILE_NESTING);
        return NULL;
    }
    read_kernels(reading, unit);
    return file;
}

static SourceFile *read_on_large_stack(Reading *reading)
{
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    void *file = NULL;
    if (pthread_create(&thread, &attributes, read_file, reading) == 0)
        pthread_join(thread, &file);
    else
        file = read_file(reading); /* the address space is limited; all but absurd files need little of it */
    pthread_attr_destroy(&attributes);
    return file;
}

SourceFile *frontend_read(Ir *ir, const char *path, char *const *compiler_flags, const char *include_directory,
                          Diagnostics *diagnostics)
{
    /* libclang fails on these without a word. */
    int error = access(path, R_OK) ? errno : g_file_test(path, G_FILE_TEST_IS_DIR) ? EISDIR : 0;
    if (error) {
        diagnostics_error(diagnostics, (Position){0}, "cannot read '%s': %s", path, g_strerror(error));
        return NULL;
    }
    return frontend_read_text(ir, path, NULL, compiler_flags, include_directory, diagnostics);
}

SourceFile *frontend_read_text(Ir *ir, const char *path, const GString *text, char *const *compiler_flags,
                               const char *include_directory, Diagnostics *diagnostics)
{
    SourceFile *file =
        IR_NEW(ir, SourceFile, path, text ? text->str : NULL, text ? text->len : 0, ir_list(ir), ir_list(ir));
    return read_on_large_stack(&(Reading){ir, file, compiler_flags, include_directory, diagnostics, ir_table(ir)});
}
