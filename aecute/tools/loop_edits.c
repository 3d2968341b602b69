/* Lays out new statements in a loop: braces, indentation and line endings follow the text around them. */
#include "aecute/tools/loop_edits.h"

#include <string.h>

enum { LINE_WIDTH = 100, TAB_WIDTH = 4 };

static size_t after_blanks(const SourceFile *file, size_t offset)
{
    while (offset < file->length && (file->text[offset] == ' ' || file->text[offset] == '\t'))
        offset++;
    return offset;
}

static size_t before_blanks(const SourceFile *file, size_t offset)
{
    while (offset && (file->text[offset - 1] == ' ' || file->text[offset - 1] == '\t'))
        offset--;
    return offset;
}

static const char *indentation_at(Ir *ir, const SourceFile *file, size_t offset)
{
    size_t begin = line_begin(file, offset);
    return ir_format(ir, "%.*s", (int)(after_blanks(file, begin) - begin), file->text + begin);
}

static const char *newline_near(const SourceFile *file, size_t offset)
{
    size_t end = line_begin(file, line_end(file, offset));
    return end >= 2 && file->text[end - 2] == '\r' ? "\r\n" : "\n";
}

/* Where the line's ending begins, if only blanks and comments lie between; else SIZE_MAX. */
static size_t end_of_quiet_line(const SourceFile *file, size_t offset)
{
    size_t end = line_end(file, offset);
    while (end > offset && (file->text[end - 1] == '\n' || file->text[end - 1] == '\r'))
        end--;
    if (file->text[end - 1] == '\\')
        return SIZE_MAX;
    while ((offset = after_blanks(file, offset)) < end) {
        const char *rest = file->text + offset;
        if (end - offset >= 2 && memcmp(rest, "//", 2) == 0)
            break;
        const char *close = end - offset >= 4 && memcmp(rest, "/*", 2) == 0
                                ? g_strstr_len(rest + 2, (gssize)(end - offset - 2), "*/")
                                : NULL;
        if (!close)
            return SIZE_MAX;
        offset = (size_t)(close + 2 - file->text);
    }
    return end;
}

/* That of the body's first line, if it has a line of its own; else one step more than the loop's. */
static const char *inner_indentation(Ir *ir, const SourceFile *file, const LoopText *loop)
{
    const char *outer = indentation_at(ir, file, loop->begin);
    size_t line = loop->braced ? line_end(file, loop->body_begin) : line_begin(file, loop->body_begin);
    for (; line > loop->begin && after_blanks(file, line) + 1 < loop->body_end; line = line_end(file, line))
        if (!strchr("#\r\n", file->text[after_blanks(file, line)]))
            return indentation_at(ir, file, line);
    size_t length = strlen(outer), step = length && length % TAB_WIDTH ? 2 : TAB_WIDTH;
    return strchr(outer, '\t') ? ir_format(ir, "%s\t", outer) : ir_format(ir, "%s%*s", outer, (int)step, "");
}

int room_in_loop(Ir *ir, const SourceFile *file, const LoopText *loop)
{
    int room = LINE_WIDTH;
    for (const char *blank = inner_indentation(ir, file, loop); *blank; blank++)
        room -= *blank == '\t' ? TAB_WIDTH : 1;
    return room;
}

/* Puts `text` after the comments that end the line at `offset`; or else there, with the rest on a new line. */
static Edit *insertion(Ir *ir, const SourceFile *file, size_t offset, const char *text, const char *new_line)
{
    size_t end = end_of_quiet_line(file, offset);
    if (end != SIZE_MAX)
        return IR_NEW(ir, Edit, end, end, text);
    return IR_NEW(ir, Edit, offset, after_blanks(file, offset), ir_format(ir, "%s%s", text, new_line));
}

void add_to_loop(Ir *ir, const SourceFile *file, const LoopText *loop, const GPtrArray *statements, GPtrArray *edits)
{
    const char *newline = newline_near(file, loop->begin);
    const char *outer = ir_format(ir, "%s%s", newline, indentation_at(ir, file, loop->begin));
    const char *inner = ir_format(ir, "%s%s", newline, inner_indentation(ir, file, loop));
    GString *lines = g_string_new(NULL);
    FOR_EACH (char, statement, statements)
        g_string_append_printf(lines, "%s%s", inner, statement);
    if (!loop->braced)
        g_ptr_array_add(edits, IR_NEW(ir, Edit, loop->header_end, loop->header_end, " {"));
    Edit *top =
        insertion(ir, file, loop->braced ? loop->annotations_end : loop->header_end, ir_own_string(ir, lines), inner);
    g_ptr_array_add(edits, top);

    size_t closing = loop->body_end - 1, blanks = before_blanks(file, closing);
    if (!loop->braced) {
        size_t end = end_of_quiet_line(file, loop->body_end);
        end = end == SIZE_MAX ? loop->body_end : end;
        g_ptr_array_add(edits, IR_NEW(ir, Edit, end, end, ir_format(ir, "%s}", outer)));
    } else if (line_begin(file, closing) <= loop->body_begin && file->text[closing] == '}' && blanks > top->end) {
        g_ptr_array_add(edits, IR_NEW(ir, Edit, blanks, closing, outer));
    }
}
