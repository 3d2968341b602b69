/* Finds a source's entry in a compilation database. */
#include "aecute/tools/compile_commands.h"

#include "aecute/tools/cc_arguments.h"
#include "aecute/tools/json.h"
#include "aecute/tools/tool.h"

#include <string.h>

static const char *within(Ir *ir, const char *folder, const char *path)
{
    return g_path_is_absolute(path) ? path : ir_format(ir, "%s/%s", folder, path);
}

/* Returns NULL if the entry has no command. */
static char **words_of(Ir *ir, const json_t *entry, const char *folder)
{
    g_auto(GStrv) split = NULL;
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; json_is_string(json_array_get(arguments, i)); i++)
        g_ptr_array_add(given, (char *)json_string_value(json_array_get(arguments, i)));
    if (!given->len && g_shell_parse_argv(text_at(entry, "command"), NULL, &split, NULL))
        for (char **word = split; *word; word++)
            g_ptr_array_add(given, *word);

    GPtrArray *words = ir_list(ir);
    FOR_EACH (char, word, given)
        g_ptr_array_add(words,
                        *word == '@' ? ir_format(ir, "@%s", within(ir, folder, word + 1)) : ir_format(ir, "%s", word));
    g_ptr_array_add(words, NULL);
    return given->len ? (char **)words->pdata : NULL;
}

static void add_flag(Ir *ir, GPtrArray *flags, const Argument *argument, const char *folder)
{
    static const char *const with_path[] = {"-I",       "-isystem",  "-iquote",    "-idirafter", "-include",
                                            "-imacros", "-isysroot", "--sysroot=", "--sysroot"};
    for (size_t i = 0; i < G_N_ELEMENTS(with_path); i++) {
        if (!g_str_has_prefix(argument->text, with_path[i]))
            continue;
        const char *path = argument->value ? argument->value : argument->text + strlen(with_path[i]);
        /* A file for -include that is not there is looked for like any header. */
        if (g_file_test(within(ir, folder, path), G_FILE_TEST_EXISTS))
            path = within(ir, folder, path);
        command_add(flags, ir_format(ir, "%.*s", (int)strcspn(with_path[i], "="), with_path[i]), path, NULL);
        return;
    }
    command_add_argument(flags, argument);
}

static GPtrArray *flags_of(Ir *ir, char *const *words, const char *folder)
{
    const char *target = NULL;
    const CommandLine *line = command_line_parse(ir, words + 1, (const OwnOption[]){{"--target", &target, false}, {0}});
    if (!line)
        return NULL;
    GPtrArray *flags = ir_list(ir);
    /* To clang it names a machine. */
    if (target && !g_str_has_suffix(words[0], "aecute-cc"))
        command_add(flags, ir_format(ir, "--target=%s", target), NULL);
    FOR_EACH (Argument, argument, line->arguments)
        if (argument->role == ROLE_COMPILE)
            add_flag(ir, flags, argument, folder);
    return flags;
}

static GPtrArray *search(Ir *ir, const json_t *entries, const char *database, const char *source)
{
    const char *home = ir_own(ir, g_path_get_dirname(database), g_free);
    FOR_EACH_JSON (entry, entries) {
        const char *folder = within(ir, home, text_at(entry, "directory"));
        if (!tool_is_same_file(within(ir, folder, text_at(entry, "file")), source))
            continue;
        char *const *words = words_of(ir, entry, folder);
        if (words)
            return flags_of(ir, words, folder);
        tool_error("the entry for '%s' in '%s' has no \"arguments\" and no well-formed \"command\"", source, database);
        return NULL;
    }
    tool_error("'%s' has no entry for '%s'", database, source);
    return NULL;
}

GPtrArray *compile_commands_flags(Ir *ir, const char *database, const char *source)
{
    if (g_file_test(database, G_FILE_TEST_IS_DIR))
        database = ir_format(ir, "%s/compile_commands.json", database);
    g_autofree char *text = NULL;
    g_autoptr(GError) unreadable = NULL;
    if (!g_file_get_contents(database, &text, NULL, &unreadable)) {
        tool_error("%s", unreadable->message);
        return NULL;
    }
    json_error_t error;
    g_autoptr(json_t) entries = json_loads(tool_skip_byte_order_mark(text), 0, &error);
    if (!entries)
        tool_error("'%s' is not JSON: line %d: %s", database, error.line, error.text);
    return entries ? search(ir, entries, database, source) : NULL;
}
