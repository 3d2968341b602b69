/* Reads substitution matrices in the layout of NCBI's and EMBOSS's files, and checks sequences against them. */
#include "scheme.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = " \t\r\n,;\"", BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

typedef struct {
    Scheme *scheme;
    int line;
    int columns[LETTERS], count; /* the codes in the heading */
    bool has_row[LETTERS];
} Reader;

#define FAIL(reader, format, ...) \
    errx(EXIT_FAILURE, "%s:%d: " format, (reader)->scheme->matrix_path, (reader)->line, __VA_ARGS__)

bool parse_score(const char *text, int least, int *score)
{
    char *end;
    long value = strtol(text, &end, 10);
    *score = (int)value;
    return end != text && !*end && value >= least && value <= MAX_SCORE;
}

static int read_letter(const Reader *reader, const char *word, bool *seen)
{
    int code = word[1] ? -1 : code_of_letter((unsigned char)word[0]);
    if (code < 0)
        FAIL(reader, "expected one letter of a substitution matrix, found '%.20s'", word);
    if (seen[code])
        FAIL(reader, "the letter %c comes twice", letter_of_code(code));
    seen[code] = true;
    return code;
}

static void read_row(Reader *reader, const char *label, char *rest)
{
    int row = read_letter(reader, label, reader->has_row), found = 0;
    if (!reader->scheme->known[row])
        FAIL(reader, "%c has a row but no column", letter_of_code(row));
    for (const char *word; (word = strtok_r(NULL, SEPARATORS, &rest)); found++)
        if (found < reader->count &&
            !parse_score(word, -MAX_SCORE, &reader->scheme->matrix[row][reader->columns[found]]))
            FAIL(reader, "'%.20s' is not a whole number from %d to %d", word, -MAX_SCORE, MAX_SCORE);
    if (found != reader->count)
        FAIL(reader, "the row of %c has %d scores, but there are %d columns", letter_of_code(row), found,
             reader->count);
}

static void read_line(Reader *reader, char *line)
{
    if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        line += strlen(BYTE_ORDER_MARK);
    line[strcspn(line, "#")] = '\0';
    char *rest, *word = strtok_r(line, SEPARATORS, &rest);
    if (word && reader->count) {
        read_row(reader, word, rest);
        return;
    }
    for (; word; word = strtok_r(NULL, SEPARATORS, &rest))
        reader->columns[reader->count++] = read_letter(reader, word, reader->scheme->known);
}

static void read_matrix(Scheme *scheme)
{
    FILE *file = fopen(scheme->matrix_path, "r");
    if (!file)
        err(EXIT_FAILURE, "cannot open %s", scheme->matrix_path);
    Reader reader = {.scheme = scheme};
    for (char line[4096]; reader.line++, fgets(line, sizeof line, file);) {
        if (!strchr(line, '\n') && !feof(file))
            FAIL(&reader, "this is not a line of text of under %zu bytes", sizeof line);
        for (char *rest = line; rest;)
            read_line(&reader, strsep(&rest, "\r"));
    }
    if (ferror(file))
        err(EXIT_FAILURE, "cannot read %s", scheme->matrix_path);
    fclose(file);
    if (!reader.count)
        errx(EXIT_FAILURE, "%s holds no substitution matrix", scheme->matrix_path);
    for (int code = 0; code < LETTERS; code++)
        if (scheme->known[code] && !reader.has_row[code])
            errx(EXIT_FAILURE, "%s: %c has a column but no row", scheme->matrix_path, letter_of_code(code));
}

/* Letters that the matrix lacks score as X, the unknown residue, if it has that. */
static void extend_matrix(Scheme *scheme)
{
    int unknown = code_of_letter('X');
    for (int code = 0; scheme->known[unknown] && code < LETTERS; code++) {
        if (scheme->known[code])
            continue;
        memcpy(scheme->matrix[code], scheme->matrix[unknown], sizeof scheme->matrix[code]);
        for (int row = 0; row < LETTERS; row++)
            scheme->matrix[row][code] = scheme->matrix[row][unknown];
        scheme->known[code] = true;
    }
}

void scheme_complete(Scheme *scheme)
{
    if (scheme->matrix_path) {
        read_matrix(scheme);
        extend_matrix(scheme);
    }
    for (int row = 0; row < LETTERS; row++)
        for (int column = 0; column < LETTERS; column++) {
            int *score = &scheme->matrix[row][column];
            if (!scheme->matrix_path)
                *score = row == column ? scheme->scoring.match : scheme->scoring.mismatch;
            if (*score > scheme->highest)
                scheme->highest = *score;
        }
}

/* Returns the length of the longest record. */
static int check_letters(const Scheme *scheme, const Sequences *sequences)
{
    int longest = 0;
    for (size_t r = 0; r < sequences->count; r++) {
        Record record = sequences->records[r];
        const char *codes = sequences->codes + record.start;
        for (int i = 0; scheme->matrix_path && i < record.length; i++)
            if (!scheme->known[(int)codes[i]])
                errx(EXIT_FAILURE, "%s: record '%s' has %c at position %d, and %s has no scores for that letter",
                     sequences->path, record_name(sequences, r), letter_of_code(codes[i]), i + 1, scheme->matrix_path);
        if (record.length > longest)
            longest = record.length;
    }
    return longest;
}

void scheme_check(const Scheme *scheme, const Sequences *queries, const Sequences *refs)
{
    int m = check_letters(scheme, queries), n = check_letters(scheme, refs), shorter = m < n ? m : n;
    if ((long long)shorter * scheme->highest > INT_MAX)
        errx(EXIT_FAILURE, "%d letters at up to %d each could score more than %d; use smaller scores", shorter,
             scheme->highest, INT_MAX);
}
