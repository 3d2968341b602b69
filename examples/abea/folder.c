/* Reads a folder's files side by side, and checks that they agree. */
#include "folder.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

const char *const file_names[FILE_COUNT] = {"model.tsv", "reads.tsv", "reads.fasta", "events.tsv"};

static const char *const model_columns[] = {"kmer", "level_mean", "level_stdv", "log_stdv", NULL};
static const char *const read_columns[] = {"read", "id", "n_bases", "n_events", "scale", "shift", NULL};
static const char *const event_columns[] = {"read", "mean", NULL};

static int rank_in(const Tsv *model)
{
    const char *kmer = model->fields[0];
    if (strspn(kmer, "ACGTacgt") != KMER || kmer[KMER])
        lines_fail(&model->lines, "'kmer' is '%.40s', not %d of the letters A, C, G and T", kmer, KMER);
    int rank = 0;
    for (int i = 0; i < KMER; i++)
        rank = 4 * rank + base_code((char)toupper(kmer[i]));
    return rank;
}

static void read_model(Lines lines, Level levels[RANKS])
{
    Tsv model = tsv_open(lines, model_columns);
    bool seen[RANKS] = {false};
    int rows = 0;
    for (; tsv_next(&model); rows++) {
        int rank = rank_in(&model);
        if (seen[rank])
            lines_fail(&model.lines, "%s has a row already", model.fields[0]);
        seen[rank] = true;
        levels[rank] = (Level){tsv_float(&model, 1), tsv_float(&model, 2), tsv_float(&model, 3)};
        if (levels[rank].deviation <= 0)
            lines_fail(&model.lines, "'level_stdv' is %.40s, and must be above 0", model.fields[2]);
    }
    if (rows != RANKS)
        lines_fail(&model.lines, "the file ends after %d of the %d k-mers", rows, RANKS);
    lines_close(&model.lines);
}

/* The other two files are always one line ahead, at the start of this entry's part. */
static void next_entry(Folder *folder)
{
    Tsv *reads = &folder->reads;
    folder->has_entry = tsv_next(reads);
    if (folder->has_entry)
        folder->entry = (Entry){.number = tsv_count(reads, 0, INT_MAX),
                                .id = reads->fields[1],
                                .bases = tsv_count(reads, 2, MOST_PER_READ),
                                .events = tsv_count(reads, 3, MOST_PER_READ),
                                .scale = tsv_float(reads, 4),
                                .shift = tsv_float(reads, 5)};
    else if (folder->bases.text || folder->events.lines.text)
        lines_fail(folder->bases.text ? &folder->bases : &folder->events.lines,
                   "another read starts here, but %s ends at line %ld", reads->lines.path, reads->lines.line);
}

void folder_open(Folder *folder, const char *path, FILE *const files[FILE_COUNT])
{
    Lines lines[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        lines[i] = lines_open(path, file_names[i], files[i]);
    read_model(lines[MODEL_FILE], folder->model);
    folder->reads = tsv_open(lines[READS_FILE], read_columns);
    folder->events = tsv_open(lines[EVENTS_FILE], event_columns);
    folder->bases = lines[BASES_FILE];
    tsv_next(&folder->events);
    lines_next(&folder->bases);
    next_entry(folder);
}

static void check_title(const Folder *folder)
{
    const Lines *reads = &folder->reads.lines;
    const char *title = folder->bases.text, *id = folder->entry.id;
    if (!title)
        lines_fail(&folder->bases, "the file ends before '>%.80s', which %s:%ld lists", id, reads->path, reads->line);
    const char *name = title + 1 + strspn(title + 1, " \t");
    if (*title != '>' || strncasecmp(name, id, strlen(id)) != 0 || isgraph((unsigned char)name[strlen(id)]))
        lines_fail(&folder->bases, "found '%.80s' in place of '>%.80s', which %s:%ld lists", title, id, reads->path,
                   reads->line);
}

static void check_count(const Folder *folder, const Lines *lines, long line, const char *what, long found, int listed)
{
    const Lines *reads = &folder->reads.lines;
    Lines at = {.path = lines->path, .line = line};
    if (found != listed)
        lines_fail(&at, "read %d has %ld %s from here on, but %s:%ld says %d", folder->entry.number, found, what,
                   reads->path, reads->line, listed);
}

static void take_bases(Folder *folder, char *bases)
{
    Lines *lines = &folder->bases;
    check_title(folder);
    long title_line = lines->line, found = 0;
    while (lines_next(lines) && *lines->text != '>')
        for (const unsigned char *letter = (unsigned char *)lines->text; *letter; letter++) {
            if (isblank(*letter))
                continue;
            if (!isalpha(*letter))
                lines_fail(lines, isgraph(*letter) ? "'%c' is not a base" : "the byte %#x is not a base", *letter);
            if (found++ < folder->entry.bases)
                bases[found - 1] = (char)toupper(*letter);
        }
    check_count(folder, lines, title_line, "bases", found, folder->entry.bases);
}

static void take_events(Folder *folder, float *events)
{
    Tsv *table = &folder->events;
    long first_line = table->lines.line, found = 0;
    for (; table->lines.text && tsv_count(table, 0, INT_MAX) == folder->entry.number; tsv_next(table))
        if (found++ < folder->entry.events)
            events[found - 1] = tsv_float(table, 1);
    check_count(folder, &table->lines, first_line, "events", found, folder->entry.events);
}

void folder_take(Folder *folder, char *bases, float *events)
{
    take_bases(folder, bases);
    take_events(folder, events);
    next_entry(folder);
}

void folder_close(Folder *folder)
{
    lines_close(&folder->reads.lines);
    lines_close(&folder->events.lines);
    lines_close(&folder->bases);
}
