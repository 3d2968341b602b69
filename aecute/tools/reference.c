/* Programs print times and addresses too. What changes when the plain build runs again, more slowly, is no result. */
#include "aecute/tools/reference.h"

#include "aecute/tools/tool.h"

#include <string.h>

typedef struct {
    const char *begin, *end, *limit; /* the current line, with its newline; the end of the text */
} Lines;

static Lines lines_of(const Run *run)
{
    size_t length;
    const char *text = g_bytes_get_data(run->output, &length);
    text = length ? text : "";
    return (Lines){text, text, text + length};
}

/* Past the end, lines are empty. */
static bool next_line(Lines *lines)
{
    lines->begin = lines->end;
    const char *newline = memchr(lines->begin, '\n', (size_t)(lines->limit - lines->begin));
    lines->end = newline ? newline + 1 : lines->limit;
    return lines->end > lines->begin;
}

static bool is_same_line(Lines first, Lines second)
{
    return first.end - first.begin == second.end - second.begin &&
           memcmp(first.begin, second.begin, (size_t)(first.end - first.begin)) == 0;
}

/* From a little before the first byte at which it differs from `other`. */
static const char *excerpt(Ir *ir, Lines line, Lines other)
{
    enum { BEFORE = 30, MOST = 60 };
    if (line.begin == line.end)
        return "missing";
    g_autofree char *text = g_strndup(line.begin, (size_t)(line.end - line.begin));
    g_autofree char *other_text = g_strndup(other.begin, (size_t)(other.end - other.begin));
    size_t same = 0, length = strcspn(text, "\n");
    while (same < length && text[same] == other_text[same])
        same++;
    size_t first = same > BEFORE ? same - BEFORE : 0;
    text[MIN(first + MOST, length)] = '\0';
    g_autofree char *escaped = g_strescape(text + first, "\"\\");
    return ir_format(ir, "'%s%s%s'", first ? "..." : "", escaped, length - first > MOST ? "..." : "");
}

static const char *printed_difference(Reference *reference, const Run *run)
{
    Ir *ir = reference->trial->ir;
    Lines expected = lines_of(reference->run), again = lines_of(reference->delayed), found = lines_of(run);
    for (size_t number = 1; next_line(&expected) + next_line(&again) + next_line(&found) > 0; number++) {
        if (is_same_line(found, expected))
            continue;
        if (is_same_line(again, expected))
            return ir_format(ir, "line %zu of the output is %s, but the plain build's is %s", number,
                             excerpt(ir, found, expected), excerpt(ir, expected, found));
        if (!reference->unstable)
            reference->unstable = ir_format(
                ir, "lines of output that vary between its own runs are not compared, such as line %zu", number);
    }
    return NULL;
}

static const char *written_difference(Reference *reference, const Run *run)
{
    Ir *ir = reference->trial->ir;
    FOR_EACH (char, name, run->differing_files) {
        if (!list_has(reference->delayed->differing_files, name))
            return ir_format(ir, "the file '%s' is not as the plain build wrote it", name);
        reference->unstable = ir_format(ir, "the file '%s' varies between its own runs, and is not compared", name);
    }
    return NULL;
}

bool reference_compare(Reference *reference, const Run *run, const char **difference)
{
    *difference = NULL;
    if (g_bytes_equal(run->output, reference->run->output) && !run->differing_files->len)
        return true;
    if (!reference->delayed && !(reference->delayed = trial_run(reference->trial, "plain", "AECUTE_DELAY", "1")))
        return false;
    *difference = printed_difference(reference, run);
    if (!*difference)
        *difference = written_difference(reference, run);
    return true;
}

void reference_release(Reference *reference)
{
    g_clear_pointer(&reference->run, run_free);
    g_clear_pointer(&reference->delayed, run_free);
}
