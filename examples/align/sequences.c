/* Reads sequences with kseq and zlib, and checks what kseq would pass over in silence. */
#include "sequences.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <kseq.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";

typedef struct {
    const char *path;
    gzFile file;
} Source;

/* kseq takes an error for data, and zlib a file that is cut short for a whole one. */
static int read_bytes(Source *source, void *buffer, unsigned size)
{
    int count = gzread(source->file, buffer, size), error;
    gzerror(source->file, &error);
    if (error == Z_ERRNO)
        err(EXIT_FAILURE, "cannot read %s", source->path);
    if (error != Z_OK)
        errx(EXIT_FAILURE, "%s: the compressed data is damaged or cut short", source->path);
    /* It would also take a file whose lines end in CR alone for one long header. */
    char *text = buffer;
    for (int i = 0; i + 1 < count; i++)
        if (text[i] == '\r' && text[i + 1] != '\n' && text[i + 1] != '\r')
            text[i] = '\n';
    return count;
}

KSEQ_INIT(Source *, read_bytes) /* NOLINT: the library's own code */

/* Three arrays that grow as records are added. */
typedef struct {
    Sequences *sequences;
    FILE *records, *names, *codes;
    size_t sizes[3];
} Builder;

int code_of_letter(int letter)
{
    return isalpha(letter) ? toupper(letter) - 'A' : letter == '*' ? 'Z' - 'A' + 1 : -1;
}

char letter_of_code(int code)
{
    return ALPHABET[code];
}

static void builder_open(Builder *builder, Sequences *sequences)
{
    builder->sequences = sequences;
    builder->records = open_memstream((char **)&sequences->records, &builder->sizes[0]);
    builder->names = open_memstream(&sequences->names, &builder->sizes[1]);
    builder->codes = open_memstream(&sequences->codes, &builder->sizes[2]);
    if (!builder->records || !builder->names || !builder->codes)
        errx(EXIT_FAILURE, "out of memory");
}

static void builder_add(Builder *builder, const char *name, const char *codes, size_t length)
{
    size_t start = (size_t)ftell(builder->codes);
    if (length > INT_MAX - start)
        errx(EXIT_FAILURE, "%s has more than %d letters", builder->sequences->path, INT_MAX);
    Record record = {(size_t)ftell(builder->names), (int)start, (int)length};
    if (fwrite(&record, sizeof record, 1, builder->records) != 1 ||
        fwrite(name, strlen(name) + 1, 1, builder->names) != 1 || fwrite(codes, 1, length, builder->codes) != length)
        errx(EXIT_FAILURE, "out of memory");
    builder->sequences->count++;
}

static void builder_close(Builder *builder)
{
    if (fclose(builder->records) || fclose(builder->names) || fclose(builder->codes))
        errx(EXIT_FAILURE, "out of memory");
}

/* Returns the '>' or '@' that starts the next record, or 0. Between records kseq would skip any text at all. */
static int find_header(kseq_t *reader, const Sequences *sequences)
{
    if (reader->last_char)
        return reader->last_char;
    int byte = ks_getc(reader->f);
    if (byte == 0xEF && ks_getc(reader->f) == 0xBB && ks_getc(reader->f) == 0xBF)
        byte = ks_getc(reader->f);
    while (isspace(byte))
        byte = ks_getc(reader->f);
    if (byte == '>' || byte == '@')
        reader->last_char = byte;
    else if (byte != EOF && sequences->count)
        errx(EXIT_FAILURE, "%s: what follows record %zu does not start with '@' or '>'", sequences->path,
             sequences->count);
    else if (byte != EOF)
        errx(EXIT_FAILURE, "%s is neither FASTA nor FASTQ: it does not start with '>' or '@'", sequences->path);
    return reader->last_char;
}

/* In place, leaving out white space. Returns how many codes there are. */
static size_t encode(const kseq_t *reader, const char *path)
{
    size_t length = 0;
    for (size_t i = 0; i < reader->seq.l; i++) {
        int byte = (unsigned char)reader->seq.s[i], code = code_of_letter(byte);
        if (code >= 0)
            reader->seq.s[length++] = (char)code;
        else if (isgraph(byte))
            errx(EXIT_FAILURE, "%s: record '%s' has '%c' at position %zu, where a letter should be", path,
                 reader->name.s, byte, length + 1);
        else if (!isspace(byte))
            errx(EXIT_FAILURE, "%s is not sequence data: record '%s' has the byte 0x%02X at position %zu", path,
                 reader->name.s, (unsigned)byte, length + 1);
    }
    return length;
}

/* The first word of the header, also after "> ". */
static const char *name_of(kseq_t *reader)
{
    char *name = reader->name.l || !reader->comment.l ? reader->name.s : reader->comment.s;
    name += strspn(name, " \t");
    name[strcspn(name, " \t\r")] = '\0';
    return *name ? name : "*";
}

Sequences sequences_read(const char *path)
{
    Sequences sequences = {.path = strcmp(path, "-") ? path : "standard input"};
    Source source = {sequences.path, strcmp(path, "-") ? gzopen(path, "rb") : gzdopen(dup(STDIN_FILENO), "rb")};
    if (!source.file)
        err(EXIT_FAILURE, "cannot open %s", source.path);
    kseq_t *reader = kseq_init(&source);
    Builder builder;
    builder_open(&builder, &sequences);
    for (int mark; (mark = find_header(reader, &sequences)) && kseq_read(reader) != -1;) {
        const char *name = name_of(reader);
        size_t qualities = reader->qual.l, letters = reader->seq.l, length = encode(reader, source.path);
        /* kseq forgets the last header's mark only when it has read a line of qualities. */
        if ((mark == '@' && reader->last_char) || ((mark == '@' || qualities) && qualities != letters))
            errx(EXIT_FAILURE, "%s: record '%s' does not have one quality for each letter", source.path, name);
        builder_add(&builder, name, reader->seq.s, length);
    }
    builder_close(&builder);
    kseq_destroy(reader);
    gzclose(source.file);
    if (!sequences.count)
        errx(EXIT_FAILURE, "%s holds no FASTA or FASTQ record", source.path);
    return sequences;
}

static unsigned next_random(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return *state >> 16;
}

Sequences sequences_sample(const char *name, int length, unsigned change_every)
{
    enum { SUBSTITUTION = 0, INSERTION = 1, DELETION = 2, KINDS_OF_CHANGE = 3 };
    char codes[2 * length];
    size_t count = 0;
    unsigned bases = 1, changes = change_every;
    for (int i = 0; i < length; i++) {
        int base = code_of_letter("ACGT"[next_random(&bases) >> 14]);
        unsigned change = next_random(&changes) % (KINDS_OF_CHANGE * change_every);
        if (change == SUBSTITUTION || change == INSERTION)
            codes[count++] = (char)code_of_letter("ACGT"[next_random(&changes) >> 14]);
        if (change != SUBSTITUTION && change != DELETION)
            codes[count++] = (char)base;
    }
    Sequences sequences = {.path = name};
    Builder builder;
    builder_open(&builder, &sequences);
    builder_add(&builder, name, codes, count);
    builder_close(&builder);
    return sequences;
}

void sequences_free(Sequences *sequences)
{
    free(sequences->records);
    free(sequences->names);
    free(sequences->codes);
}

const char *record_name(const Sequences *sequences, size_t record)
{
    return sequences->names + sequences->records[record].name;
}
