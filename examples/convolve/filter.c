/* Reads weights from text. The named filters are texts too. */
#include "filter.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WITH_EACH_FILTER(FILTER)                                                    \
    FILTER("blur", "1 1 1 1 1 \n 1 1 1 1 1 \n 1 1 1 1 1 \n 1 1 1 1 1 \n 1 1 1 1 1") \
    FILTER("gaussian", "  1   6  15  20  15   6   1 \n"                             \
                       "  6  36  90 120  90  36   6 \n"                             \
                       " 15  90 225 300 225  90  15 \n"                             \
                       " 20 120 300 400 300 120  20 \n"                             \
                       " 15  90 225 300 225  90  15 \n"                             \
                       "  6  36  90 120  90  36   6 \n"                             \
                       "  1   6  15  20  15   6   1")                               \
    FILTER("sharpen", "0 -1 0 \n -1 5 -1 \n 0 -1 0")                                \
    FILTER("edge", "-1 -1 -1 \n -1 8 -1 \n -1 -1 -1")                               \
    FILTER("emboss", "-2 -1 0 \n -1 1 1 \n 0 1 2")                                  \
    FILTER("sobel", "-1 0 1 \n -2 0 2 \n -1 0 1 \n divisor 2 \n offset 128")        \
    FILTER("identity", "1")

enum { LARGEST_FILE = 1 << 20 };
static const double LARGEST_NUMBER = 1e18;
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf", SEPARATORS[] = " \t,;\"";

typedef struct {
    const char *path;
    int line;
    int rows, side;
    double divisor, offset; /* NaN until they are given. */
    double weights[LARGEST_SIDE * LARGEST_SIDE];
} Parser;

#define FAIL_AT(parser, format, ...) errx(EXIT_FAILURE, "%s:%d: " format, (parser)->path, (parser)->line, __VA_ARGS__)

static double parse_number(const Parser *parser, const char *word)
{
    char *end;
    double value = strtod(word, &end);
    if (*end || isnan(value))
        FAIL_AT(parser, "'%.40s' is not a number", word);
    if (fabs(value) > LARGEST_NUMBER)
        FAIL_AT(parser, "%.40s is too large", word);
    return value;
}

static void parse_setting(Parser *parser, const char *name, double *setting, char **rest)
{
    const char *word = strtok_r(NULL, SEPARATORS, rest);
    if (!word || strtok_r(NULL, SEPARATORS, rest))
        FAIL_AT(parser, "'%s' takes one number", name);
    if (!isnan(*setting))
        FAIL_AT(parser, "'%s' is given twice", name);
    *setting = parse_number(parser, word);
    if (fabs(parser->divisor) < 1 / LARGEST_NUMBER)
        FAIL_AT(parser, "cannot divide by %.40s", word);
}

static void parse_row(Parser *parser, const char *word, char **rest)
{
    double row[LARGEST_SIDE];
    int count = 0;
    for (; word; word = strtok_r(NULL, SEPARATORS, rest)) {
        if (count == LARGEST_SIDE)
            FAIL_AT(parser, "a row may have at most %d weights", LARGEST_SIDE);
        row[count++] = parse_number(parser, word);
    }
    if (parser->rows == 0)
        parser->side = count;
    if (count != parser->side)
        FAIL_AT(parser, "this row has %d weights, but the first has %d", count, parser->side);
    if (count % 2 == 0)
        FAIL_AT(parser, "this row has %d weights; it takes an odd number to have a centre", count);
    if (parser->rows == parser->side)
        FAIL_AT(parser, "one row too many: the weights must form a square, here %d by %d", count, count);
    memcpy(&parser->weights[(size_t)parser->rows++ * count], row, count * sizeof *row);
}

static void parse_line(Parser *parser, char *line)
{
    line[strcspn(line, "#")] = '\0';
    char *rest;
    const char *word = strtok_r(line, SEPARATORS, &rest);
    if (!word)
        return;
    if (!strcasecmp(word, "divisor"))
        parse_setting(parser, word, &parser->divisor, &rest);
    else if (!strcasecmp(word, "offset"))
        parse_setting(parser, word, &parser->offset, &rest);
    else
        parse_row(parser, word, &rest);
}

/* The sum keeps the picture's brightness. Weights that are meant to cancel may be rounded, so a small sum is none. */
static double usual_divisor(const double *weights, int count)
{
    double sum = 0, magnitude = 0;
    for (int i = 0; i < count; i++) {
        sum += weights[i];
        magnitude += fabs(weights[i]);
    }
    return sum > magnitude / 100 ? sum : 1;
}

static void parse(Filter *filter, const char *path, char *text)
{
    Parser parser = {.path = path, .divisor = NAN, .offset = NAN};
    if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        text += strlen(BYTE_ORDER_MARK);
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        parser.line++;
        parse_line(&parser, line);
    }
    if (parser.rows == 0)
        errx(EXIT_FAILURE, "%s: the file holds no weights", path);
    if (parser.rows < parser.side)
        FAIL_AT(&parser, "the file ends after %d of %d rows: the weights must form a square", parser.rows, parser.side);

    int count = parser.side * parser.side;
    double divisor = isnan(parser.divisor) ? usual_divisor(parser.weights, count) : parser.divisor;
    filter->radius = parser.side / 2;
    filter->offset = isnan(parser.offset) ? 0 : (float)parser.offset;
    for (int i = 0; i < count; i++)
        filter->weights[i] = (float)(parser.weights[i] / divisor);
}

static void read_text(char text[LARGEST_FILE + 1], const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOENT)
        errx(EXIT_FAILURE, "%s: no such file, and not one of the kernels %s", path, filter_names());
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    size_t length = fread(text, 1, LARGEST_FILE + 1, file);
    if (ferror(file))
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    if (memchr(text, '\0', length))
        errx(EXIT_FAILURE, "%s: a kernel file must be text in ASCII or UTF-8", path);
    if (length > LARGEST_FILE)
        errx(EXIT_FAILURE, "%s: a kernel file may have at most %d bytes", path, LARGEST_FILE);
    text[length] = '\0';
}

static const char *named_text(const char *wanted)
{
#define RETURN_IF_WANTED(name, text) \
    if (!strcasecmp(wanted, name))   \
        return text;
    WITH_EACH_FILTER(RETURN_IF_WANTED)
    return NULL;
}

void filter_load(Filter *filter, const char *name_or_path)
{
    static char text[LARGEST_FILE + 1];
    const char *named = named_text(name_or_path);
    if (named)
        snprintf(text, sizeof text, "%s", named);
    else
        read_text(text, name_or_path);
    parse(filter, name_or_path, text);
}

const char *filter_names(void)
{
#define COMMA_AND_NAME(name, text) ", " name
    return &WITH_EACH_FILTER(COMMA_AND_NAME)[strlen(", ")];
}
