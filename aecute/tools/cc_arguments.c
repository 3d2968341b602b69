/* Sorts the arguments of gcc and clang. */
#include "aecute/tools/cc_arguments.h"

#include "aecute/tools/tool.h"

#include <string.h>

enum { MAX_RESPONSE_DEPTH = 16 };

/* Lists of words, with a space on either side of each. */
static const char with_value[] =
    " -o -x -D -U -I -L -l -B -T -u -e -z -A -MF -MT -MQ -MJ -include -imacros -isystem -iquote -idirafter -iprefix"
    " -iwithprefix -iwithprefixbefore -isysroot -imultilib --sysroot -target -arch -Xlinker -Xassembler -Xpreprocessor"
    " -Xclang -mllvm --param -aux-info -dumpbase -dumpbase-ext -dumpdir -rpath -specs ";
static const char for_linker[] = " -T -u -e -z -s -r -Xlinker -rpath -static -shared -rdynamic -pie -no-pie -nostdlib"
                                 " -nostartfiles -nodefaultlibs ";

static bool is_among(const char *word, const char *list)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(list, spaced);
}

static Role role_of_option(const char *option)
{
    if (is_among(option, " -c -S -E "))
        return ROLE_STOP;
    if (g_str_has_prefix(option, "-o"))
        return ROLE_OUTPUT;
    if (g_str_has_prefix(option, "-l"))
        return ROLE_INPUT;
    if (g_str_has_prefix(option, "-M") || g_str_has_prefix(option, "-Wp,-M"))
        return ROLE_DEPENDENCIES;
    static const char *const prefixes[] = {"-L", "-Wl,", "-fuse-ld=", "-static-", "-shared-", "--ld-path=", "-rtlib="};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(option, prefixes[i]))
            return ROLE_LINK;
    return is_among(option, for_linker) ? ROLE_LINK : ROLE_COMPILE;
}

static bool expand(Ir *ir, char *const *words, GPtrArray *expanded, int depth)
{
    for (; *words; words++) {
        g_autofree char *text = NULL;
        if (**words != '@' || !g_file_get_contents(*words + 1, &text, NULL, NULL)) {
            g_ptr_array_add(expanded, ir_format(ir, "%s", *words));
            continue;
        }
        if (depth == MAX_RESPONSE_DEPTH)
            return tool_error("'%s' is nested in more than %d files of arguments", *words, MAX_RESPONSE_DEPTH);
        g_auto(GStrv) inner = NULL;
        g_autoptr(GError) error = NULL;
        if (!*g_strstrip(g_strdelimit(text, "\r", ' ')))
            continue;
        if (!g_shell_parse_argv(tool_skip_byte_order_mark(text), NULL, &inner, &error))
            return tool_error("cannot read the arguments in '%s': %s", *words + 1, error->message);
        if (!expand(ir, inner, expanded, depth + 1))
            return false;
    }
    return true;
}

static bool take_own_option(const OwnOption *option, const char *const **word)
{
    for (; option->name; option++) {
        const char *rest = g_str_has_prefix(**word, option->name) ? **word + strlen(option->name) : NULL;
        if (rest && (*rest == '=' || !*rest)) {
            *option->value = *rest ? rest + 1 : !option->is_flag && (*word)[1] ? *++*word : "";
            return true;
        }
    }
    return false;
}

static Argument *file_argument(Ir *ir, const char *path, const char *language)
{
    bool is_c = language ? strcmp(language, "c") == 0 && strcmp(path, "-") != 0 : g_str_has_suffix(path, ".c");
    return IR_NEW(ir, Argument, is_c ? ROLE_SOURCE : ROLE_INPUT, path, NULL, language);
}

CommandLine *command_line_parse(Ir *ir, char *const *words, const OwnOption *options)
{
    GPtrArray *expanded = ir_list(ir);
    if (!expand(ir, words, expanded, 0))
        return NULL;
    g_ptr_array_add(expanded, NULL);

    CommandLine *line = IR_NEW(ir, CommandLine, .arguments = ir_list(ir));
    const char *language = NULL;
    for (const char *const *word = (const char *const *)expanded->pdata; *word; word++) {
        if (take_own_option(options, &word))
            continue;
        const char *text = *word;
        bool has_value = is_among(text, with_value);
        if (has_value && !*++word) {
            tool_error("'%s' needs a value after it", text);
            return NULL;
        }
        if (text[0] != '-' || !text[1]) {
            g_ptr_array_add(line->arguments, file_argument(ir, text, language));
        } else if (text[1] == 'x') {
            language = has_value ? *word : text + 2;
            language = strcmp(language, "none") == 0 ? NULL : language;
        } else {
            g_ptr_array_add(line->arguments,
                            IR_NEW(ir, Argument, role_of_option(text), text, has_value ? *word : NULL, NULL));
        }
    }
    return line;
}

int command_line_count(const CommandLine *line, int roles)
{
    int count = 0;
    FOR_EACH (Argument, argument, line->arguments)
        count += (argument->role & roles) != 0;
    return count;
}

bool command_line_has(const CommandLine *line, const char *option)
{
    FOR_EACH (Argument, argument, line->arguments)
        if (strcmp(argument->text, option) == 0)
            return true;
    return false;
}

void command_add(GPtrArray *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        g_ptr_array_add(command, (char *)word);
    va_end(words);
}

/* The language that the last -x gave. */
static const char *language_in_force(const GPtrArray *command)
{
    for (guint i = command->len; i >= 2; i--)
        if (strcmp(command->pdata[i - 2], "-x") == 0)
            return command->pdata[i - 1];
    return "none";
}

void command_add_argument(GPtrArray *command, const Argument *argument)
{
    const char *language = argument->language ? argument->language : "none";
    bool is_file = argument->text[0] != '-' || !argument->text[1];
    if (is_file && strcmp(language, language_in_force(command)) != 0)
        command_add(command, "-x", language, NULL);
    command_add(command, argument->text, argument->value, NULL);
}

void command_add_roles(GPtrArray *command, const CommandLine *line, int roles)
{
    FOR_EACH (Argument, argument, line->arguments)
        if (argument->role & roles)
            command_add_argument(command, argument);
}
