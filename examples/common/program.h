/* What the example programs share: their command lines, memory and a clock. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_USAGE = 2 };

/* getopt_long, but it ends the program at a mistake, and after -h. `index` may be null. */
static inline int next_option(int argc, char **argv, const struct option *known, int *index, void print_help(void))
{
    int option = getopt_long(argc, argv, "h", known, index);
    if (option == '?')
        exit(EXIT_USAGE); /* getopt_long has said what is wrong */
    if (option == 'h') {
        print_help();
        exit(EXIT_SUCCESS);
    }
    return option;
}

/* The one file that follows the options. It ends the program if there is none, or more. */
static inline const char *output_operand(int argc, char **argv)
{
    if (argc - optind != 1)
        errx(EXIT_USAGE, "expected one file, OUT; see --help");
    return argv[optind];
}

/* Stops the program with a message unless `text` is a number in the range. */
static inline int number_for(const char *option, const char *text, int least, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        errx(EXIT_USAGE, "%s is '%s', but must be a whole number from %d to %d", option, text, least, most);
    return (int)number;
}

/* Zeroed. It ends the program when memory is short. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
