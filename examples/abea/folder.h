/* A folder of reads, taken one read at a time. README.md has the format. */
#ifndef FOLDER_H
#define FOLDER_H

#include "abea.h"
#include "tsv.h"

/* Of the bases of one read, and of its events. */
enum { MOST_PER_READ = 1 << 24 };
enum { MODEL_FILE, READS_FILE, BASES_FILE, EVENTS_FILE, FILE_COUNT };

extern const char *const file_names[FILE_COUNT];

/* A row of reads.tsv. */
typedef struct {
    int number, bases, events;
    float scale, shift;
    const char *id; /* until the next row */
} Entry;

typedef struct {
    Level model[RANKS];
    Tsv reads, events;
    Lines bases;
    bool has_entry; /* false after the last read */
    Entry entry;    /* of the next read */
} Folder;

/* Takes over `files`; those that are NULL are opened at `path`. */
void folder_open(Folder *folder, const char *path, FILE *const files[FILE_COUNT]);
/* Takes the bases, in upper case, and the events of the entry, and moves to the next. */
void folder_take(Folder *folder, char *bases, float *events);
void folder_close(Folder *folder);

#endif
