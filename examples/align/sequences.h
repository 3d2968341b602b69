/* The records of a FASTA or FASTQ file. Every error ends the program with a message that names its cause. */
#pragma once

#include <stddef.h>

/* Where a record's name and letters start. */
typedef struct {
    size_t name;
    int start, length;
} Record;

typedef struct {
    const char *path;
    size_t count;
    Record *records;
    char *names;
    char *codes; /* of all the records, end to end */
} Sequences;

/* From 0 for A to 25 for Z, in either case, then *; or -1. */
int code_of_letter(int letter);
char letter_of_code(int code);

/* The file may be gzipped, and "-" is standard input. */
Sequences sequences_read(const char *path);
/* One record of made-up DNA. The same `length` bases are changed at random, once in about `change_every`. */
Sequences sequences_sample(const char *name, int length, unsigned change_every);
void sequences_free(Sequences *sequences);

const char *record_name(const Sequences *sequences, size_t record);
