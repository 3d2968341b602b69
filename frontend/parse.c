/* Runs libclang on the user's file, with those of the compiler's flags that change what the source means. */
#include "frontend/parse.h"

#include <signal.h>
#include <string.h>

const char *keep_string(CXString string)
{
    const char *text = g_intern_string(clang_getCString(string));
    clang_disposeString(string);
    return text;
}

Position position_of(CXSourceLocation location)
{
    CXFile file;
    unsigned line, column;
    clang_getFileLocation(location, &file, &line, &column, NULL);
    return (Position){file ? keep_string(clang_getFileName(file)) : NULL, (int)line, (int)column};
}

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(flag, *prefixes))
        prefixes++;
    return *prefixes;
}

/* Others are left out, since clang takes a flag that only gcc knows for an error. */
static void add_user_flags(GPtrArray *arguments, char *const *flags)
{
    static const char *const with_value[] = {"-I",      "-D",         "-U",        "-include",  "-imacros", "-isystem",
                                             "-iquote", "-idirafter", "-isysroot", "--sysroot", NULL};
    static const char *const alone[] = {"-std=",
                                        "--std=",
                                        "-ansi",
                                        "-pthread",
                                        "-nostdinc",
                                        "-trigraphs",
                                        "-funsigned-char",
                                        "-fsigned-char",
                                        "-fno-unsigned-char",
                                        "-fno-signed-char",
                                        "-fshort-enums",
                                        "-fshort-wchar",
                                        "-fpack-struct",
                                        "-fms-extensions",
                                        "-fgnu89-inline",
                                        "--target=",
                                        "-march=",
                                        "-msse",
                                        "-mssse3",
                                        "-mavx512",
                                        "-mfma",
                                        "-mbmi",
                                        "-mpopcnt",
                                        NULL};
    static const char *const exactly[] = {"-mavx", "-mavx2", NULL};
    static const char *const for_other_tools[] = {"-Xlinker", "-Xassembler", "-o", "-MF", "-MT", "-MQ", NULL};
    for (; flags && *flags; flags++) {
        char *flag = *flags;
        if (g_strv_contains(for_other_tools, flag) && flags[1]) {
            flags++;
        } else if (g_strv_contains(with_value, flag) && flags[1]) {
            g_ptr_array_add(arguments, flag);
            g_ptr_array_add(arguments, *++flags);
        } else if (starts_with_any(flag, with_value) || starts_with_any(flag, alone) ||
                   g_strv_contains(exactly, flag) || g_str_has_prefix(flag, "-Wp,-D") ||
                   g_str_has_prefix(flag, "-Wp,-U")) {
            g_ptr_array_add(arguments, flag);
        } else if (strcmp(flag, "-fopenmp") == 0 || g_str_has_prefix(flag, "-fopenmp=")) {
            /* The flag itself would hide the loops under OpenMP's pragmas. */
            g_ptr_array_add(arguments, (char *)"-D_OPENMP=201511");
        }
    }
}

static void report_notes(CXDiagnostic error, Diagnostics *diagnostics)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(error);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        const char *text = keep_string(clang_getDiagnosticSpelling(note));
        bool concerns_macros = g_str_has_prefix(text, "expanded from") || g_str_has_prefix(text, "(skipping");
        if (!concerns_macros && !strstr(text, "-fbracket-depth"))
            diagnostics_note(diagnostics, position_of(clang_getDiagnosticLocation(note)), "%s", text);
        clang_disposeDiagnostic(note);
    }
}

/* Compilers pass over a null byte, so it counts only in a file that has errors too. */
static bool is_binary(CXTranslationUnit unit, const char *path)
{
    size_t length = 0;
    const char *text = clang_getFileContents(unit, clang_getFile(unit, path), &length);
    return text && memchr(text, '\0', length);
}

static bool report_errors(CXTranslationUnit unit, const char *path, Diagnostics *diagnostics)
{
    bool found = false, binary = is_binary(unit, path);
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit); i < count; i++) {
        CXDiagnostic error = clang_getDiagnostic(unit, i);
        bool is_error = clang_getDiagnosticSeverity(error) >= CXDiagnostic_Error;
        found |= is_error;
        if (is_error && !binary) {
            diagnostics_error(diagnostics, position_of(clang_getDiagnosticLocation(error)), "%s",
                              keep_string(clang_getDiagnosticSpelling(error)));
            report_notes(error, diagnostics);
        }
        clang_disposeDiagnostic(error);
    }
    if (found && binary)
        diagnostics_error(diagnostics, (Position){0}, "'%s' holds null bytes; C source must be text in ASCII or UTF-8",
                          path);
    return found;
}

static void release_unit(void *unit)
{
    clang_disposeTranslationUnit(unit);
}

/* libclang recovers from its own crashes, but from a stack overflow only if its handler has another stack. */
static enum CXErrorCode parse_guarded(CXIndex index, const SourceFile *file, const GPtrArray *arguments,
                                      CXTranslationUnit *unit)
{
    enum { HANDLER_STACK_BYTES = 1 << 18 };
    g_autofree void *memory = g_malloc(HANDLER_STACK_BYTES);
    stack_t usual;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = HANDLER_STACK_BYTES}, &usual);
    struct sigaction handler;
    sigaction(SIGSEGV, NULL, &handler);
    handler.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &handler, NULL);

    struct CXUnsavedFile contents = {file->path, file->text, file->length};
    enum CXErrorCode result =
        clang_parseTranslationUnit2(index, file->path, (const char *const *)arguments->pdata, (int)arguments->len,
                                    &contents, file->text != NULL, CXTranslationUnit_None, unit);
    sigaltstack(&usual, NULL);
    return result;
}

/* libclang tells the byte order only by the name of the architecture. */
static void describe_machine(Ir *ir, CXTranslationUnit unit)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(unit);
    bool is_big_endian = g_regex_match_simple("^((powerpc|ppc|mips)(64)?|s390x|sparc(v9|64)?|m68k|\\w*(_be|eb\\w*))-",
                                              keep_string(clang_TargetInfo_getTriple(target)), 0, 0);
    type_set_machine(ir, clang_TargetInfo_getPointerWidth(target) / CHAR_BIT, is_big_endian);
    clang_TargetInfo_dispose(target);
}

CXTranslationUnit parse_file(Ir *ir, const SourceFile *file, char *const *compiler_flags, const char *include_directory,
                             Diagnostics *diagnostics)
{
    /* Warnings are the business of the user's compiler, also those that clang makes errors and gcc does not. */
    const char *const fixed[] = {"-xc", "-D__AECUTE__=1", "-Wno-everything", "-resource-dir", CLANG_RESOURCE_DIRECTORY,
                                 "-I", include_directory, "-idirafter",
                                 ir_format(ir, "%s/aecute-openmp", include_directory),
                                 /* The GNU C library gives these to gcc alone. */
                                 "-DCMPLX(x,y)=__builtin_complex((double)(x),(double)(y))",
                                 "-DCMPLXF(x,y)=__builtin_complex((float)(x),(float)(y))",
                                 "-DCMPLXL(x,y)=__builtin_complex((long double)(x),(long double)(y))"};
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(arguments, (char *)fixed[i]);
    add_user_flags(arguments, compiler_flags);

    CXIndex index = ir_own(ir, clang_createIndex(false, false), clang_disposeIndex);
    CXTranslationUnit unit = NULL;
    enum CXErrorCode result = parse_guarded(index, file, arguments, &unit);
    if (result == CXError_Crashed) {
        diagnostics_error(diagnostics, (Position){0},
                          "clang gave up on '%s', as it does far past the limit of %d levels of nested statements and "
                          "expressions in a file",
                          file->path, MAX_FILE_NESTING);
        return NULL;
    }
    if (result != CXError_Success) {
        g_ptr_array_add(arguments, NULL);
        g_autofree char *flags = g_strjoinv(" ", (char **)arguments->pdata + G_N_ELEMENTS(fixed));
        diagnostics_error(diagnostics, (Position){0}, "clang cannot parse '%s'%s%s", file->path,
                          *flags ? "; check these flags: " : "", flags);
        return NULL;
    }
    ir_own(ir, unit, release_unit);
    describe_machine(ir, unit);
    return report_errors(unit, file->path, diagnostics) ? NULL : unit;
}
