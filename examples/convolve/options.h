/* What the examples' command lines share. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <err.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* Stops the program with a message unless `text` is a number in the range. */
static inline int number_for(const char *option, const char *text, int least, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        errx(EXIT_USAGE, "%s is '%s', but must be a whole number from %d to %d", option, text, least, most);
    return (int)number;
}

#endif
