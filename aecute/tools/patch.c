/* Writes edits as a unified patch. Lines keep their own endings, so it applies byte for byte. */
#include "aecute/tools/patch.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

/* A hunk in the making. */
typedef struct {
    const SourceFile *file;
    GString *lines;
    size_t begin, reached; /* in the old text */
    int old_count, new_count;
} Hunk;

size_t line_begin(const SourceFile *file, size_t offset)
{
    while (offset && file->text[offset - 1] != '\n')
        offset--;
    return offset;
}

size_t line_end(const SourceFile *file, size_t offset)
{
    const char *newline = memchr(file->text + offset, '\n', file->length - offset);
    return newline ? (size_t)(newline + 1 - file->text) : file->length;
}

static int compare_edits(const void *left, const void *right)
{
    const Edit *a = *(Edit *const *)left, *b = *(Edit *const *)right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static GString *edited_part(const SourceFile *file, size_t begin, size_t end, Edit *const *edits, guint count)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count; begin = edits[i++]->end) {
        g_string_append_len(text, file->text + begin, (gssize)(edits[i]->begin - begin));
        g_string_append(text, edits[i]->text);
    }
    return g_string_append_len(text, file->text + begin, (gssize)(end - begin));
}

GString *text_with_edits(const SourceFile *file, GPtrArray *edits)
{
    g_ptr_array_sort(edits, compare_edits);
    return edited_part(file, 0, file->length, (Edit **)edits->pdata, edits->len);
}

static void put_lines(Hunk *hunk, char mark, const SourceFile *from, size_t begin, size_t end)
{
    for (size_t next; begin < end; begin = next) {
        next = line_end(from, begin);
        g_string_append_c(hunk->lines, mark);
        g_string_append_len(hunk->lines, from->text + begin, (gssize)(next - begin));
        if (from->text[next - 1] != '\n')
            g_string_append(hunk->lines, "\n\\ No newline at end of file\n");
        hunk->old_count += mark != '+';
        hunk->new_count += mark != '-';
    }
}

static size_t context_begin(const SourceFile *file, size_t offset)
{
    offset = line_begin(file, offset);
    for (int i = 0; i < CONTEXT_LINES && offset; i++)
        offset = line_begin(file, offset - 1);
    return offset;
}

static size_t context_end(const SourceFile *file, size_t offset)
{
    for (int i = 0; i < CONTEXT_LINES; i++)
        offset = line_end(file, offset);
    return offset;
}

/* Adds the edits that touch the lines of the first, and returns how many those are. */
static guint put_change(Hunk *hunk, Edit *const *edits, guint available)
{
    const SourceFile *file = hunk->file;
    size_t begin = line_begin(file, edits[0]->begin), end = line_end(file, edits[0]->end);
    guint count = 1;
    while (count < available && line_begin(file, edits[count]->begin) < end)
        end = line_end(file, edits[count++]->end);
    g_autoptr(GString) text = edited_part(file, begin, end, edits, count);
    const SourceFile changed = {.text = text->str, .length = text->len};
    size_t kept = line_end(file, begin) - begin;
    if (kept != line_end(&changed, 0) || memcmp(file->text + begin, text->str, kept) != 0)
        kept = 0;
    /* With more context before it than after, patch would look for the hunk at the end of the file alone. */
    if (!hunk->lines->len)
        hunk->begin = hunk->reached = context_begin(file, begin + kept);
    put_lines(hunk, ' ', file, hunk->reached, begin + kept);
    put_lines(hunk, '-', file, begin + kept, end);
    put_lines(hunk, '+', &changed, kept, text->len);
    hunk->reached = end;
    return count;
}

/* An awkward name is quoted as in C, which both patch and git read. */
static char *name_in_patch(const char *path)
{
    while (g_str_has_prefix(path, "./"))
        path += 1 + strspn(path + 1, "/");
    g_autofree char *escaped = g_strescape(path, NULL);
    return g_strdup_printf(strpbrk(escaped, "\\ ") ? "\"%s\"" : "%s", escaped);
}

GString *patch_for_edits(const SourceFile *file, GPtrArray *edits)
{
    g_ptr_array_sort(edits, compare_edits);
    GString *patch = g_string_new(NULL);
    g_autofree char *name = name_in_patch(file->path);
    if (edits->len)
        g_string_printf(patch, "--- %s\n+++ %s\n", name, name);
    Edit *const *all = (Edit **)edits->pdata;
    size_t counted = 0;
    int line = 1, growth = 0;
    for (guint next = 0; next < edits->len;) {
        g_autoptr(GString) lines = g_string_new(NULL);
        Hunk hunk = {.file = file, .lines = lines};
        do
            next += put_change(&hunk, all + next, edits->len - next);
        while (next < edits->len && context_begin(file, all[next]->begin) <= context_end(file, hunk.reached));
        put_lines(&hunk, ' ', file, hunk.reached, context_end(file, hunk.reached));
        for (; counted < hunk.begin; line++)
            counted = line_end(file, counted);
        g_string_append_printf(patch, "@@ -%d,%d +%d,%d @@\n", line, hunk.old_count, line + growth, hunk.new_count);
        g_string_append_len(patch, lines->str, (gssize)lines->len);
        growth += hunk.new_count - hunk.old_count;
    }
    return patch;
}
