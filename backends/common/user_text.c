/* Copies stretches of the user's file, reading just enough C to find the preprocessor's directives. */
#include "backends/common/user_text.h"

#include <stdbool.h>
#include <string.h>

static bool is_line_break(char character)
{
    return character == '\n' || character == '\r';
}

static bool starts_with(const char *next, const char *end, const char *prefix)
{
    return (size_t)(end - next) >= strlen(prefix) && memcmp(next, prefix, strlen(prefix)) == 0;
}

/* Past one character, or a backslash together with the character or line break that it escapes. */
static const char *skip_character(const char *next, const char *end)
{
    if (starts_with(next, end, "\\\r\n"))
        return next + 3;
    return next + (*next == '\\' && next + 1 < end ? 2 : 1);
}

/* Up to `stop` or the end of the line. */
static const char *skip_until(const char *next, const char *end, char stop)
{
    while (next < end && *next != stop && !is_line_break(*next))
        next = skip_character(next, end);
    return next;
}

/* Past a comment, a literal or a character. */
static const char *skip_item(const char *next, const char *end)
{
    if (starts_with(next, end, "//"))
        return skip_until(next, end, '\n');
    if (starts_with(next, end, "/*")) {
        for (next += 2; next < end && !starts_with(next, end, "*/");)
            next++;
        return next < end ? next + 2 : end;
    }
    if (*next == '"' || *next == '\'') {
        const char *close = skip_until(next + 1, end, *next);
        return close + (close < end && *close == *next);
    }
    return skip_character(next, end);
}

static const char *skip_blanks(const char *next, const char *end)
{
    while (next < end && ((g_ascii_isspace(*next) && !is_line_break(*next)) || starts_with(next, end, "/*") ||
                          starts_with(next, end, "\\\n") || starts_with(next, end, "\\\r")))
        next = skip_item(next, end);
    return next;
}

/* Past a logical line and the first character of its line break. */
static const char *skip_line(const char *next, const char *end)
{
    while (next < end && !is_line_break(*next))
        next = skip_item(next, end);
    return next + (next < end);
}

/* What follows the # if the line is a directive, or NULL. */
static const char *directive_of(const char *line, const char *end)
{
    const char *first = skip_blanks(line, end);
    return first < end && *first == '#' ? skip_blanks(first + 1, end) : NULL;
}

/* What follows the word, or NULL if another stands there. */
static const char *after_word(const char *next, const char *end, const char *word)
{
    return next && starts_with(next, end, word) ? skip_blanks(next + strlen(word), end) : NULL;
}

static bool copy_redirected_include(GString *output, const char *line, const char *end, const char *directory)
{
    const char *open = after_word(directive_of(line, end), end, "include");
    const char *close = open && open < end && *open == '"' ? memchr(open + 1, '"', end - open - 1) : NULL;
    if (!close)
        return false;
    g_autofree char *name = g_strndup(open + 1, close - open - 1);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    if (g_path_is_absolute(name) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_string_append_len(output, line, open - line);
    /* A header's name has no escapes, but either pair of delimiters will do for an absolute path. */
    g_string_append_printf(output, strchr(path, '"') ? "<%s>" : "\"%s\"", path);
    g_string_append_len(output, close + 1, end - close - 1);
    return true;
}

void user_text_copy(GString *output, const char *begin, const char *end, const char *source_directory)
{
    for (const char *line = begin, *next; line < end; line = next) {
        next = skip_line(line, end);
        if (!source_directory || !copy_redirected_include(output, line, next, source_directory))
            g_string_append_len(output, line, next - line);
    }
}

/* An include brings in statements of the kernel, and most pragmas belong to one of its loops. */
static bool outlasts_kernel(const char *directive, const char *end)
{
    const char *pragma = after_word(directive, end, "pragma");
    if (!pragma)
        return directive && !after_word(directive, end, "include");
    return after_word(pragma, end, "push_macro") || after_word(pragma, end, "pop_macro") ||
           after_word(after_word(pragma, end, "GCC"), end, "diagnostic") ||
           after_word(after_word(pragma, end, "clang"), end, "diagnostic");
}

void user_text_blank(GString *output, const char *begin, const char *end)
{
    for (const char *line = begin, *next; line < end; line = next) {
        next = skip_line(line, end);
        if (outlasts_kernel(directive_of(line, next), next)) {
            g_string_append_len(output, line, next - line);
            continue;
        }
        /* Spaces on the last line keep the columns of what follows. */
        for (const char *character = line; character < next; character++)
            if (is_line_break(*character))
                g_string_append_c(output, *character);
            else if (next == end)
                g_string_append_c(output, ' ');
    }
}
